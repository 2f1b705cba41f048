//! The kernels, averages and splines.

#[path = "../../examples/support/mod.rs"]
mod mocap;
#[path = "../../examples/compare/rebuild.rs"]
mod rebuild;
#[path = "../support/mod.rs"]
mod support;

mod averages;
mod bad_input;
mod buffers;
mod check_values;
#[cfg(feature = "doubles")]
mod double_averages;
#[cfg(feature = "doubles")]
mod double_fits;
#[cfg(feature = "doubles")]
mod double_tracks;
mod edge_cases;
mod euler_tracks;
mod fits;
mod formulas;
mod harness;
mod integration;
#[cfg(feature = "animation")]
mod lengths;
mod logs;
mod means;
mod medians;
mod plain_pointers;
#[cfg(feature = "animation")]
mod scales;
mod sets;
mod smoothing;
mod splines;
mod table;
#[cfg(feature = "animation")]
mod threads;
mod tracks;
mod views;
mod weights;
