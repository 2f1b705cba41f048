//! Splitting a view among jobs.

use crate::ffi::*;

/// The bytes from element 0 of a view to element first, which must not be inside a block. The
/// qk_*_start_at helpers use it to hand part of a view to a job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_view_offset(
    out_bytes: *mut usize,
    stride: usize,
    lanes: u32,
    element: u32,
    first: usize,
) -> qk_status {
    export!({
        *required_mut(out_bytes)? = block_offset(spacing(stride, lanes, element)?, first)?;
        Ok(())
    })
}
