//! Splines: single segments in batches, and whole tracks.

mod resample;
mod rotations;
pub(crate) mod timeline;
mod vectors;

pub use resample::ResampleOptions;
