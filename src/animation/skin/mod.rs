//! Skinning: palettes of matrices and of dual quaternions, and the vertices that they move.
//!
//! A mesh is skinned in runs of 64 vertices. `vertices` takes them from the caller's memory, and
//! `prepared` from a [`PreparedMesh`]. For each run, `skinner` blends the palette's `entries` into
//! `moved` vectors, which it then normalises and writes.

mod dual_blend;
mod dual_quats;
mod entries;
mod mesh;
mod method;
mod moved;
mod palette;
mod prepared;
mod skinner;
mod terms;
mod vertices;

pub use crate::animation::view::influences::{Influences, JointIndex, JointWeight};
pub use crate::animation::view::{DualQuat, DualQuatGridMut};
pub use mesh::{Vertices, VerticesMut};
pub use method::SkinningMethod;
pub(crate) use palette::Palette;
pub use palette::Skin;
pub use prepared::PreparedMesh;
