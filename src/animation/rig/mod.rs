//! Rigs: a skeleton with its names, its skins and its curves, stored as one file.

mod character;
mod file;
mod names;
mod partners;
mod parts;

pub(crate) use character::List;
pub use character::Rig;
pub use parts::{RigCurve, RigSkin};
