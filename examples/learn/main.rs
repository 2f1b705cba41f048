//! Learns joint limits, eigenpostures and a way of reaching from motion.
//!
//! `cargo run --release --example learn [-- [--out FOLDER] CLIP.bvh ...]`
//!
//! It prints `name x y z w σ1 σ2 σ3 ρ dof` for each joint: the mean, the deviations in half-angle
//! radians, the radius of the limit and the degrees of freedom. Then it compares three kinds of IK
//! on the last clip, having learned from the others, and draws three pictures.

#[path = "../support/mod.rs"]
mod mocap;
#[cfg(feature = "fit")]
mod pictures;
#[cfg(feature = "fit")]
mod reach;
#[cfg(feature = "fit")]
mod recording;
#[cfg(feature = "fit")]
mod report;

use std::process::ExitCode;

#[cfg(feature = "fit")]
use report::run;

#[cfg(not(feature = "fit"))]
fn run() -> Result<(), Box<dyn std::error::Error>> {
    Err("this example needs the `fit` feature".into())
}

fn main() -> ExitCode {
    mocap::exit::exit_code("learn", run())
}
