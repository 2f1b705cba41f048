//! Rigs like real ones, against `f64` matrices: mirrored, scaled, under parents and with any axes.

#[path = "../../examples/support/mod.rs"]
mod motion_data;
#[path = "../support/mod.rs"]
mod support;

mod chains;
mod drift;
mod humanoid;
mod import;
mod kinematics;
mod limbs;
mod memory;
mod mirror;
mod recorded;
mod retarget;
mod rig;
mod skinning;
mod stored;
