//! Playing clips: finding each character's place in its clip, and sampling the pose there.

pub mod calls;
pub mod cursor;
pub mod playback;
pub mod sampler;
pub mod times;
