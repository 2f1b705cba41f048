//! The element-wise operations.

mod algebra;
mod convert;
mod exponential;
mod geometry;
mod interpolate;
mod single;
mod spline;
mod vector_spline;
