//! The formulas of skeletons, clips and limbs.

pub mod affine;
pub mod curve;
pub mod transform;
pub mod two_bone;

pub use transform::Placement;
