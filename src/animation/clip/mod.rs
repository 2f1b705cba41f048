//! Clips: keyed motion of a skeleton, and how a crowd plays it.

mod build;
mod bytes;
mod carriers;
mod closing;
mod content;
pub(crate) mod cooked;
mod cue;
pub(crate) mod curves;
mod entries;
mod frames;
mod heading;
mod keys;
mod length;
mod lone;
mod lookahead;
mod markers;
mod options;
mod playback;
mod positions;
pub(crate) mod root_motion;
mod seam;
pub(crate) mod tracks;

pub use crate::animation::view::Indices;
pub(crate) use carriers::{BATCH, BATCH_GROUPS, Carriers, RigidGroups};
use content::Content;
pub(crate) use cue::Cue;
pub use curves::CurveTrack;
pub use keys::{Keys, Track};
pub(crate) use lookahead::Lookahead;
pub(crate) use markers::list_passed;
pub use markers::{Marker, PassedMarker};
pub use options::{ClipOptions, Heading, RootMotion};
pub use playback::{Playback, Velocities};

use crate::track::Span;
use crate::view::Block;
use core::fmt;

/// The motion of every joint of a skeleton, relative to its parent. Once it has its curves and
/// markers it is immutable, so threads can share it, and playing it keeps no state: any time
/// costs the same as the next.
///
/// ```
/// use quatkern::Ends;
/// use quatkern::clip::Clip;
/// use quatkern::skeleton::{Poses, Transform};
/// let frames = vec![Transform::IDENTITY; 121 * 31];
/// let clip = Clip::from_frames(Poses::new(&frames, 31)?, 30.0, &Ends::Loop.into())?;
/// assert_eq!((clip.joint_count(), clip.duration()), (31, 4.0));
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone)]
pub struct Clip {
    pub(crate) joints: usize,
    /// When the joints move. Float curves can make the clip longer than this.
    pub(crate) span: Span,
    pub(crate) length: length::Length,
    pub(crate) content: Content,
    /// The blocks of a pose, with the value of each channel that never changes. A cooked clip
    /// has none.
    pub(crate) still: Vec<Block>,
    pub(crate) motion: Motion,
    pub(crate) positions: positions::Positions,
    pub(crate) travel: Option<root_motion::Travel>,
    pub(crate) curves: bytes::Bytes,
    pub(crate) markers: bytes::Bytes,
}

#[derive(Clone)]
pub(crate) enum Motion {
    Frames(frames::Frames),
    Tracks(tracks::Tracks),
    Cooked(cooked::Cooked),
}

impl Clip {
    /// The most float curves in a clip.
    pub const MAX_CURVES: usize = 1_048_576;

    fn new(joints: usize, span: Span, still: Vec<Block>, motion: Motion) -> Self {
        let (positions, curves, markers, length) = Default::default();
        let content = Content::Unstated(None);
        Self {
            joints,
            span,
            length,
            content,
            still,
            motion,
            positions,
            travel: None,
            curves,
            markers,
        }
    }

    /// The number of joints.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// The bytes of memory that it plays from, with those that a clip loaded in place shares.
    pub fn size(&self) -> usize {
        let motion = match &self.motion {
            Motion::Frames(frames) => frames.size(),
            Motion::Tracks(tracks) => tracks.size(),
            Motion::Cooked(cooked) => cooked.bytes().len(),
        };
        let travel = self.travel.as_ref().map_or(0, root_motion::Travel::size);
        let beside = self.positions.size() + self.curves.owned_len() + self.markers.owned_len();
        let poses = size_of_val(&self.still[..]) + motion + self.content.size();
        size_of::<Self>() + poses + travel + beside
    }

    /// Whether it holds poses or differences.
    #[inline(always)]
    pub(crate) fn content(&self) -> &Content {
        &self.content
    }

    pub(crate) fn loops(&self) -> bool {
        self.span.ends == crate::Ends::Loop
    }

    /// Whether it has root motion.
    pub(crate) fn travels(&self) -> bool {
        self.travel.is_some() || matches!(&self.motion, Motion::Cooked(cooked) if cooked.travels())
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (joints, Span { end: duration, ends, .. }) = (&self.joints, self.whole_span());
        let mut text = f.debug_struct("Clip");
        text.field("joints", joints).field("duration", duration).field("ends", ends);
        text.finish_non_exhaustive()
    }
}
