//! Layers, and the call that takes a crowd from clips to skinning matrices.

mod animate;
mod blender;
mod curves;
mod frame;
mod layers;
mod precise;
mod prepared;
mod transition;

pub use crate::animation::pose::scratch_size;
pub use animate::{AnimateOptions, Outputs};
pub use curves::CurveOptions;
pub use layers::{BlendOptions, Layer, LayerMode, Source};
pub use prepared::Crowd;
pub use transition::{MovingPoses, Transitions, transition_size};
