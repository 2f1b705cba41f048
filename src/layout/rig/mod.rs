//! The memory of poses, matrices and indices.

mod ahead;
mod columns;
mod lookup;
mod matrices;
mod rows;

pub use ahead::Ahead;
pub use columns::{Across, grid_over, transpose_tiles};
pub use lookup::{Indices, Lookup};
pub use matrices::{Affine, Matrices, MatricesMut, Origin};
pub use rows::{load_part, store_part};
