//! Learned models, chain IK and expressive IK.

mod blend;
mod chain;
mod joint;
mod limits;
mod posture;

pub use {blend::*, chain::*, joint::*, limits::*, posture::*};

use super::choices::choose;
use super::*;

/// A fit, which without its feature is an error. The arguments are checked either way.
macro_rules! fitted {
    ($fit:expr, $($unused:ident),+) => {{
        #[cfg(feature = "fit")]
        let model = $fit;
        #[cfg(not(feature = "fit"))]
        let (model, _) = (Err(ErrorKind::FeatureDisabled.into()), ($($unused,)+));
        model
    }};
}
use fitted;

/// Hands out an array that a handle owns. This needs the contract of every export.
unsafe fn lend<T>(out: *mut *const T, out_count: *mut usize, values: &[T]) -> Result<()> {
    // SAFETY: the caller vouches for both pointers.
    unsafe {
        required(out)?;
        *required_mut(out_count)? = values.len();
        out.write(values.as_ptr());
    }
    Ok(())
}

/// A handle that may be null. This needs the contract of every export.
unsafe fn optional_handle<'a, T>(handle: *const T) -> Result<Option<&'a T>> {
    // SAFETY: the caller vouches for the handle.
    if handle.is_null() { Ok(None) } else { unsafe { required(handle) }.map(Some) }
}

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
