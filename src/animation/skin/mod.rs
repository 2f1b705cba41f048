//! Skinning: palettes of matrices and of dual quaternions, and the vertices that they move.

mod blend;
mod dual_quats;
mod entries;
mod mesh;
mod palette;
mod precise;
mod vertices;

pub use crate::animation::view::influences::{Influences, JointIndex, JointWeight};
pub use crate::animation::view::{DualQuat, DualQuatGridMut};
pub use mesh::{Vertices, VerticesMut};
pub(crate) use palette::Palette;
pub use palette::Skin;
pub use vertices::SkinningMethod;
