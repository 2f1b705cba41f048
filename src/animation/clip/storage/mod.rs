//! The parts that a clip holds: its keys in each form, its length, and what kind of keys they are.

pub mod boxed;
pub mod bytes;
pub mod content;
pub mod entries;
pub mod frames;
pub mod keyed;
pub mod length;
pub mod motion;
pub mod pace;
mod position_segment;
pub mod positions;
pub mod tracks;
