//! Splitting a view among jobs.

use crate::ffi::*;

/// Writes to out_bytes the byte offset of element first in a view with this stride, lanes and
/// element type. first must be at the start of a block, or the status is QK_ERROR_INSIDE_BLOCK. The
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
