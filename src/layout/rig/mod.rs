//! The memory of poses, matrices and indices.

mod affine;
mod ahead;
mod columns;
mod lookup;
mod matrices;
mod rows;

pub use affine::{PlainRow, store_affines};
pub use ahead::fetch_lines;
pub use columns::{Across, grid_over, transpose_tiles};
pub use lookup::{Indices, Lookup};
pub use matrices::{AffineGrid, AffineGridMut, Origin};
pub use rows::{load_part, store_part};
