//! Learned models, chain IK and expressive IK.

mod blend;
mod chain;
mod joint;
mod limits;
mod posture;

pub use {blend::*, chain::*, joint::*, limits::*, posture::*};

use super::choices::choose;
use super::rig::{create, destroy};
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
