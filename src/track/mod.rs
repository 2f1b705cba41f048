//! The one sampler of keys in time, for [`resample`](crate::Kernels::resample) and for clips.
//!
//! A [`Span`] brings a time within a track. A [`Timeline`] or [`EvenKeys`] finds its segment.
//! A [`Curve`] gives the keys around that, over the seam of a loop too, and evaluates segments in
//! batches.

mod curve;
mod floats;
mod precise;
mod resample;
mod segments;
mod span;
mod timeline;

pub use curve::{Around, Curve, Key, Quantity, as_key};
pub use floats::{CELLS, Cells, FloatSegments, StoredFloats};
pub use precise::PreciseTrack;
pub use resample::ResampleOptions;
pub use segments::{SegmentBatch, Segments};
pub use span::{Playhead, Span, Steps};
pub use timeline::{EvenKeys, Moment, Timeline, check_key_times};
