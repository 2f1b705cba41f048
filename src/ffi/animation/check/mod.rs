//! The structs that C passes to animation calls.
//!
//! Each is declared beside its `checked` method, which makes the Rust value that it stands for.

mod aims;
mod chain;
mod clip;
mod joint_models;
mod kinematics;
mod layers;
mod limbs;
mod poses;
mod scratch;
mod skinning;
mod stages;
mod structs;
mod transitions;

pub(crate) use structs::*;
pub use {
    aims::*, chain::*, clip::*, joint_models::*, kinematics::*, layers::*, limbs::*, scratch::*,
    skinning::*, stages::*, transitions::*,
};
