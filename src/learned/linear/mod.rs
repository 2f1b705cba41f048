//! The dense linear algebra of the fits, in `f64`.
//!
//! A fit reports a failed allocation as an error. The decompositions of general-purpose crates
//! allocate as they go and abort when they cannot, so these work in memory that they are given.

mod matrix;
mod principal;

pub use matrix::{Matrix, add_scaled};
pub use principal::principal_axes;
