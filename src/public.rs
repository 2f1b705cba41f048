//! The public modules that gather names from more than one feature.

/// Clips: keyed motion of a skeleton, and how a crowd plays it.
pub mod clip {
    pub use crate::animation::clip::*;
    #[cfg(feature = "cook")]
    pub use crate::cook::{CookError, CookInfo, CookOptions};
}

/// Inverse kinematics.
pub mod ik {
    pub use crate::animation::ik::*;
    #[cfg(feature = "learned")]
    pub use crate::learned::expressive::ExpressiveOptions;
}

/// Models that are learned from motion, after Johnson's *Exploiting Quaternions to Support
/// Expressive Interactive Character Motion*.
///
/// | model | learns | evaluated by |
/// | --- | --- | --- |
/// | [`JointModels`](crate::model::JointModels) | each joint's mean, spread and limit | [`within_limits`](crate::Kernels::within_limits), [`project_to_limits`](crate::Kernels::project_to_limits), [`random_poses`](crate::Kernels::random_poses), … |
/// | [`BlendSpace`](crate::model::BlendSpace) | a pose for any value of some inputs | [`blend_space_poses`](crate::Kernels::blend_space_poses), [`blend_space_weights`](crate::Kernels::blend_space_weights) |
/// | [`Eigenpostures`](crate::model::Eigenpostures) | the few ways in which joints move together | [`encode_postures`](crate::Kernels::encode_postures), [`decode_postures`](crate::Kernels::decode_postures), [`project_postures`](crate::Kernels::project_postures) |
///
/// Fitting is done once, in `f64`; it allocates, and returns an error if memory runs out. It needs
/// the `fit` feature, and its results may differ in their last bits between targets. A model is
/// immutable, and wholly described by its `parameters()`: floats from which `from_parameters`
/// rebuilds it bit for bit on any target, without that feature. The first float identifies the kind
/// of model, and the second the layout of the rest; later versions read every earlier layout.
///
/// In every grid a row is a frame, a query or a character, and a column is a joint.
pub mod model {
    pub use crate::animation::limits::{JointModel, JointModels, LimitOptions};
    #[cfg(feature = "learned")]
    pub use crate::learned::*;
    pub use crate::types::Projection;
}
