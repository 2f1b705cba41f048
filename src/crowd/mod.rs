//! Layers, and the call that takes a crowd from clips to skinning matrices.

mod animate;
mod blend;
mod layers;
mod mean;

pub use crate::skeleton::scratch::scratch_size;
pub use animate::{AnimateOptions, Outputs};
pub use layers::{BlendOptions, Layer, LayerMode, Source};
