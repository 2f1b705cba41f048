//! The kernels' exports that do more than forward: they return values, or reshape their arguments.

mod averages;
mod averages_in_doubles;
mod copies;
mod fits;
mod offsets;

pub use {averages::*, averages_in_doubles::*, copies::*, fits::*, offsets::*};
