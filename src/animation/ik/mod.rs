//! Inverse kinematics.

mod aim;
mod chain;
mod precise;
mod two_bone;
mod walk;

pub use {aim::*, chain::*, two_bone::*};
