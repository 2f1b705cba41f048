//! Inverse kinematics.

mod aim;
mod chain;
mod target_offsets;
mod two_bone;
mod walk;

pub use {aim::*, chain::*, two_bone::*};
