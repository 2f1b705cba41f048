//! Making, lending from and freeing handles.

use crate::ffi::*;
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Checks `out`, then moves what `build` makes to the heap and writes its address there.
///
/// # Safety
/// `out` keeps the [pointer contract](crate::ffi) of an output.
pub(crate) unsafe fn create<T>(out: *mut *mut T, build: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: `out` is checked first, and by the pointer contract it is writable.
    unsafe {
        required(out)?;
        // `Box::new` would abort without memory. A boxed slice of one `T` has the layout of a
        // `Box<T>`, so `destroy` can free it as one.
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
        // SAFETY: the handle is the box that `create` gave away.
        drop(unsafe { Box::from_raw(handle) });
    }
}

/// Hands out an array that a handle owns.
///
/// # Safety
/// `out` and `out_count` keep the [pointer contract](crate::ffi) of outputs.
pub(crate) unsafe fn lend<T>(
    out: *mut *const T,
    out_count: *mut usize,
    values: &[T],
) -> Result<()> {
    // SAFETY: both pointers are checked first, and by the pointer contract they are writable.
    unsafe {
        required(out)?;
        *required_mut(out_count)? = values.len();
        out.write(values.as_ptr());
    }
    Ok(())
}

/// A handle that may be null.
///
/// # Safety
/// `handle` is null, or came from [`create`] with this `T` and is not destroyed during `'a`.
#[inline]
pub(crate) unsafe fn optional_handle<'a, T>(handle: *const T) -> Result<Option<&'a T>> {
    // SAFETY: by the pointer contract, the handle is null or alive.
    if handle.is_null() { Ok(None) } else { unsafe { required(handle) }.map(Some) }
}

/// Runs a fit. Without the `fit` feature its export stays, checks its arguments, and then fails.
macro_rules! fitted {
    ($fit:expr) => {{
        #[cfg(feature = "fit")]
        let model = $fit;
        #[cfg(not(feature = "fit"))]
        let model = Err(ErrorKind::FeatureDisabled.into());
        model
    }};
}
pub(crate) use fitted;
