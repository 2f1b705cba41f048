//! Skeletons, their poses, and forward kinematics.

mod detail;
mod hierarchy;
mod importance;
mod kinematics;
mod matrices;
mod mirror;
mod model_additive;
mod model_rotations;
mod order;
mod reference;
mod retarget;
mod rows;
pub(crate) mod signature;
mod traversal;

pub use crate::animation::pose::{PoseBuffer, PoseChunk};
pub use crate::animation::view::{AffineGrid, AffineGridMut, Poses, PosesMut};
pub use crate::types::Transform;
pub use crate::view::{Transforms, TransformsMut};
pub(crate) use detail::Detail;
use hierarchy::Link;
pub use hierarchy::Skeleton;
pub use mirror::Mirror;
pub use order::JointOrder;
pub use retarget::{Retarget, RetargetOptions};
pub use traversal::KinematicsOptions;
pub(crate) use {
    matrices::{LocalPose, ModelMatrices},
    model_rotations::ModelRotations,
    traversal::Traversal,
};
