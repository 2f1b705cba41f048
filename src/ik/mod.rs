//! Inverse kinematics.

mod chain;
mod two_bone;

#[allow(unused_imports)]
pub use {chain::*, two_bone::*};
