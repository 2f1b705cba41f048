//! Layers, and the call that takes a crowd from clips to skinning matrices.

mod animate;
mod arguments;
mod batch;
mod blender;
mod curves;
mod double_translations;
mod frame;
mod layers;
mod prepared;
mod single;
mod transition;
mod writer;

pub use crate::animation::pose::scratch_size;
pub use arguments::{AnimateOptions, Outputs};
pub use curves::CurveOptions;
pub use layers::{BlendOptions, Layer, LayerMode, Source};
pub use prepared::Crowd;
pub use transition::{MovingPoses, Transitions, transition_size};
