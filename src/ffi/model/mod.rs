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
