//! What the library owns for the caller. The types and their accessors are in `generated`.

mod animation;
mod crowd;
mod models;
mod poses;
mod retargeting;

pub use {animation::*, crowd::*, models::*, poses::*, retargeting::*};

use super::{ErrorKind, Result, required, required_mut};

/// Checks `out`, then hands it what `build` makes. This needs the contract of every export.
pub(crate) unsafe fn create<T>(out: *mut *mut T, build: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        required(out)?;
        // `Box::new` would abort without memory. A box of one `T` has the layout of a box of it.
        let mut one = Vec::new();
        one.try_reserve_exact(1).map_err(|_| ErrorKind::OutOfMemory)?;
        one.push(build()?);
        out.write(Box::into_raw(one.into_boxed_slice()).cast());
    }
    Ok(())
}

/// # Safety
/// The handle is null, or came from [`create`] with this `T` and is not used again.
pub(crate) unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it is the box that `create` gave away.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// Hands out an array that a handle owns. This needs the contract of every export.
pub(crate) unsafe fn lend<T>(
    out: *mut *const T,
    out_count: *mut usize,
    values: &[T],
) -> Result<()> {
    // SAFETY: the caller vouches for both pointers.
    unsafe {
        required(out)?;
        *required_mut(out_count)? = values.len();
        out.write(values.as_ptr());
    }
    Ok(())
}
