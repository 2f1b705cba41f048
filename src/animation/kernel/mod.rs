//! The formulas that only animation needs. They follow the rules of [`crate::kernel`].

pub mod affine;
pub mod aim;
pub mod chain;
pub mod joint;
pub mod pelvis;
pub mod random;
pub mod skin;
pub mod transform;
pub mod transition;
pub mod two_bone;

pub use transform::Placement;
