//! The one sampler of keys in time, for [`resample`](crate::Kernels::resample) and for clips.
//!
//! A [`Span`] brings a time within a track. A [`Timeline`] or [`EvenKeys`] finds its segment.
//! A [`Stencil`] names the keys around that, over the seam of a loop too. A [`SegmentBatch`]
//! evaluates a [`Curve`] through them, as a [`PreciseSegment`] does for positions in `f64`.
//!
//! `keys`, `recording` and `lost` deal with the repeats, gaps and lost keys of logs. `integrate`,
//! `smooth` (with `trend`) and `euler` are the other calls on one whole track.

mod curve;
mod euler;
mod integrate;
mod keys;
mod lost;
mod options;
mod precise;
mod recording;
mod resample;
mod segments;
mod smooth;
mod span;
mod stencil;
mod timeline;
mod trend;

pub use curve::{Around, Curve, Key, Quantity, as_key};
pub use options::ResampleOptions;
pub use precise::PreciseSegment;
pub use segments::{SegmentBatch, Segments};
pub use span::{Playhead, Span, Steps};
pub use stencil::Stencil;
pub use timeline::{EvenKeys, Moment, Timeline, check_key_times};
