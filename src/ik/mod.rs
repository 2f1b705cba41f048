//! Inverse kinematics.

mod chain;
mod two_bone;

pub use {chain::*, two_bone::*};
