//! Rigs like real ones, against `f64` matrices: mirrored, scaled, under parents and with any axes.

#[path = "../support/mod.rs"]
mod support;

mod chains;
mod drift;
mod import;
mod kinematics;
mod limbs;
mod memory;
mod rig;
mod skinning;
