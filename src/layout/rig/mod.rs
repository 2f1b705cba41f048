//! The memory of poses, matrices and indices.

mod ahead;
mod columns;
mod lookup;
mod matrices;
mod rows;

pub use ahead::fetch_lines;
pub use columns::{Across, grid_over, transpose_tiles, turn_joints};
pub use lookup::{Indices, Lookup};
pub use matrices::{Affine, AffineGrid, AffineGridMut, MatrixRows, Origin};
pub use rows::{load_part, store_part};
