//! Skinning: palettes of matrices and of dual quaternions, and the vertices that they move.

mod blend;
mod dual_quats;
mod entries;
mod mesh;
mod method;
mod palette;
mod vertices;

pub use crate::animation::view::influences::{Influences, JointIndex, JointWeight};
pub use crate::animation::view::{DualQuat, DualQuatGridMut};
pub use mesh::{Vertices, VerticesMut};
pub use method::SkinningMethod;
pub(crate) use palette::Palette;
pub use palette::Skin;
