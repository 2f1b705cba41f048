//! Skeletons, clips, layers and two-bone IK.

mod algebra;
mod animate;
mod clip;
mod kinematics;
mod layers;
mod playback;
mod poses;
mod scratch;
mod skeleton;
mod two_bone;

pub use {
    algebra::*, animate::*, clip::*, kinematics::*, layers::*, playback::*, poses::*, scratch::*,
    skeleton::*, two_bone::*,
};

use super::*;

/// Checks `out`, then hands it what `build` makes. This needs the contract of every export.
pub(super) unsafe fn create<T>(out: *mut *mut T, build: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        required(out)?;
        out.write(Box::into_raw(Box::new(build()?)));
    }
    Ok(())
}

/// # Safety
/// The handle is null, or came from [`create`] with this `T` and is not used again.
pub(super) unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: it is the box that `create` gave away.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// A struct that may grow, and is not optional. This needs the contract of every export.
unsafe fn read_struct<T: Growable>(pointer: *const T) -> Result<T> {
    ErrorKind::NullPointer.unless(!pointer.is_null())?;
    // SAFETY: the caller vouches for the struct.
    unsafe { read_options(pointer) }
}

/// Item `index` of an array of structs that may grow: their size is the first one's size field.
/// This needs the contract of every export.
unsafe fn read_item<T: Growable>(first: *const T, index: usize) -> Result<T> {
    // SAFETY: the caller vouches for that many structs, each of which starts with its size.
    unsafe {
        let size = *required(first.cast::<u32>())?;
        let item = first
            .wrapping_byte_add(index.checked_mul(size as usize).ok_or(ErrorKind::SizeOverflow)?);
        ErrorKind::StructSize.unless(*required(item.cast::<u32>())? == size)?;
        read_options(item)
    }
}

/// Declares structs to be [`Growable`].
macro_rules! growable {
    ($($name:ty),*) => {$(
        // SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
        unsafe impl Growable for $name {}
    )*};
}
use growable;
