//! The kernels' exports that do more than forward: they return values, or reshape their arguments.

mod averages;
mod copies;
mod fits;
mod offsets;

pub use {averages::*, copies::*, fits::*, offsets::*};
