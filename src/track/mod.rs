//! The calls on whole tracks, and the sampler that [`resample`](crate::Kernels::resample) and clips
//! share.
//!
//! Sampling has four steps:
//!
//! 1. A [`Span`] clamps or wraps the time into the track.
//! 2. A [`Timeline`] or [`EvenKeys`] finds the segment that holds it.
//! 3. A [`Stencil`] names the keys around that segment, across the seam of a loop if need be.
//! 4. A [`SegmentBatch`] evaluates a [`Curve`] through those keys.
//!
//! `keys`, `recording`, `lost` and `dropouts` deal with the repeated times, gaps and lost keys of
//! logs. `integrate`, `smooth` (with `trend` and `window`) and `euler` are the other calls on a whole track.
//! What holds values between kernels is generic over `precision`, and clips use it in `f32`.

mod curve;
mod dropouts;
mod euler;
mod integrate;
mod keys;
mod lost;
mod options;
mod precision;
mod recording;
mod resample;
mod segments;
mod smooth;
mod span;
mod stencil;
mod timeline;
mod trend;
mod window;

pub use curve::{Around, Curve, Key, Quantity, as_key};
pub use options::ResampleOptions;
pub use segments::{BATCH_SEGMENTS, SegmentBatch, Segments};
pub use span::{Playhead, Span, Steps};
pub use stencil::{Neighbour, Stencil};
pub use timeline::{EvenKeys, Moment, Timeline, check_key_times};
