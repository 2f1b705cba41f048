//! Views of the caller's poses, matrices, meshes and indices.

mod block_views;
mod dual_quats;
mod indices;
pub mod influences;
mod matrices;
mod matrix_row;
mod origin;
mod placements;
mod poses;
mod records;

pub use block_views::BlockRows;
pub use dual_quats::{DualQuat, DualQuatGridMut};
pub use indices::{Indices, Lookup};
pub use matrices::{AffineGrid, AffineGridMut};
pub use matrix_row::MatrixRow;
pub use origin::Origin;
pub use poses::{Poses, PosesMut};
pub use records::RecordRows;
