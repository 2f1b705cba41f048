//! Models that are learned from motion, after Johnson's *Exploiting Quaternions to Support
//! Expressive Interactive Character Motion*.
//!
//! | model | learns | evaluated by |
//! | --- | --- | --- |
//! | [`JointModels`] | each joint's mean, spread and limit | [`within_limits`](crate::Kernels::within_limits), [`project_to_limits`](crate::Kernels::project_to_limits), [`random_poses`](crate::Kernels::random_poses), … |
//! | [`BlendSpace`] | a pose for any value of some inputs | [`blend_space_poses`](crate::Kernels::blend_space_poses), [`blend_space_weights`](crate::Kernels::blend_space_weights) |
//! | [`Eigenpostures`] | the few ways in which joints move together | [`encode_postures`](crate::Kernels::encode_postures), [`decode_postures`](crate::Kernels::decode_postures), [`project_postures`](crate::Kernels::project_postures) |
//!
//! Fitting is done once, in `f64`; it allocates (no memory is an error), needs the `fit` feature,
//! and its bits may differ
//! between targets. A model is immutable, and wholly described by its `parameters()`: floats from
//! which `from_parameters` rebuilds it bit for bit on any target, without that feature. The first
//! says which model it is and the second which layout follows; later versions read every
//! earlier layout.
//!
//! In every grid a row is a frame, a query or a character, and a column is a joint.

mod blend;
#[cfg(feature = "fit")]
mod fitting;
mod joint;
mod parameters;
mod posture;
#[cfg(feature = "fit")]
mod principal;
mod table;

pub use crate::types::Projection;
#[cfg(feature = "fit")]
pub use blend::BlendSpaceFitOptions;
pub use blend::{BlendSpace, BlendSpaceInputs, BlendSpaceMethod, BlendSpaceOptions};
#[cfg(feature = "fit")]
pub use joint::JointFitOptions;
pub use joint::{JointModel, JointModels, LimitOptions};
#[cfg(feature = "fit")]
pub use posture::EigenpostureFitOptions;
pub use posture::Eigenpostures;
pub(crate) use table::FEW;
