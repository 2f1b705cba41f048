//! Importers for glTF, GLB, VRM, VRMA and BVH files, which are told apart by their contents.
//!
//! [`Model::read`] gives any of them as plain data, and from that a skeleton and clips.
//! [`bvh::read`] gives a BVH file's frames in doubles.

mod animation;
pub mod bvh;
mod error;
pub mod file;
mod gltf;
mod mesh;
mod model;
pub mod motion;
mod names;
mod reading;
mod rig;
pub mod rotation;
mod surface;

pub use animation::{Animation, Channel, Property};
pub use error::Error;
pub(crate) use error::quoted;
pub use mesh::{Mesh, Morph};
pub use model::{Curve, Format, Joint, Model, Skin};
pub use reading::{Contents, MAX_BYTES};
pub use surface::Surface;

/// The result of importing.
pub type Result<T> = std::result::Result<T, Error>;
