//! Root motion: the part of the root joint's motion that moves the character instead of the pose.
//!
//! The root joint's transform in model space is split in two. The *carrier* is a rigid transform
//! that says where the character is, and the pose keeps the remainder. A *step* is the carrier at
//! one time, relative to the carrier at an earlier time.

pub mod heading;
pub mod lone;
mod pace;
mod segment;
pub mod split;
pub mod steps;
pub mod travel;
