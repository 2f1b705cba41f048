//! Skinning.

mod palette;

pub use palette::{Palette, Skin};
