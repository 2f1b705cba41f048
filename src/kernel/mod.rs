//! Each formula once, generic over `Lanes`: values in, values out, no memory access.
//!
//! A lane's result never depends on another lane. A rare case may branch on `any` or `all`, but
//! is then merged by a select; an iteration freezes each lane as it converges.

pub mod average;
pub mod cubic;
pub mod curve;
pub mod eigen;
pub mod euler;
pub mod exponential;
pub mod fit;
pub mod geometry;
pub mod interpolate;
pub mod matrix;
mod quaternion;
pub mod scale;
pub mod spline;
mod vector;

pub use quaternion::Quaternion;
pub use vector::Vector;
