//! Skinning.

mod palette;
mod precise;

pub use palette::{Palette, Skin};
