//! The formulas of skeletons, clips and limbs.

pub mod transform;

pub use transform::Placement;
