//! The kernels, averages and splines.

#[path = "../support/mod.rs"]
mod support;
