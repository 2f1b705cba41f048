//! Skeletons, their poses, and forward kinematics.

mod hierarchy;
pub(crate) mod packed;
mod poses;
mod transforms;

pub use hierarchy::Skeleton;
pub use poses::{PoseBuffer, Poses, PosesMut};
pub use transforms::{Transform, Transforms, TransformsMut};
