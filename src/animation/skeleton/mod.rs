//! Skeletons, their poses, and forward kinematics.

mod detail;
mod hierarchy;
mod kinematics;
mod matrices;
mod mirror;
mod order;
mod precise;
mod reference;
mod retarget;

pub use crate::animation::pose::{PoseBuffer, PoseChunk};
pub use crate::animation::skin::Skin;
pub use crate::animation::view::{AffineGrid, AffineGridMut, Poses, PosesMut};
pub use crate::types::Transform;
pub use crate::view::{Transforms, TransformsMut};
pub(crate) use detail::Detail;
use hierarchy::Link;
pub use hierarchy::Skeleton;
pub use kinematics::KinematicsOptions;
pub use mirror::Mirror;
pub use order::JointOrder;
pub(crate) use precise::{PreciseKinematics, precise_blocks};
pub use retarget::{Retarget, RetargetOptions};
pub(crate) use {kinematics::Traversal, matrices::ModelMatrices};
