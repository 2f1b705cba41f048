//! Skeletons, their poses, and forward kinematics.

mod algebra;
mod hierarchy;
pub(crate) mod kinematics;
pub(crate) mod matrices;
pub(crate) mod packed;
mod poses;
pub(crate) mod scratch;
mod transforms;

pub use crate::layout::rig::{AffineGrid, AffineGridMut};
pub use hierarchy::Skeleton;
pub(crate) use hierarchy::{Link, check_joint_count};
pub use kinematics::KinematicsOptions;
pub use matrices::Skin;
pub use poses::{PoseBuffer, Poses, PosesMut};
pub use transforms::{Transform, Transforms, TransformsMut};
