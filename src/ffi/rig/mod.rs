//! Skeletons, clips, layers and two-bone IK.

mod poses;
mod skeleton;

pub use {poses::*, skeleton::*};

use super::*;

/// Checks `out`, then hands it what `build` makes. This needs the contract of every export.
unsafe fn create<T>(out: *mut *mut T, build: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        required(out)?;
        out.write(Box::into_raw(Box::new(build()?)));
    }
    Ok(())
}

/// # Safety
/// The handle is null, or came from [`create`] with this `T` and is not used again.
unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it is the box that `create` gave away.
        drop(unsafe { Box::from_raw(handle) });
    }
}
