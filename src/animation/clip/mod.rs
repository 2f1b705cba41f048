//! Clips: keyed motion of a skeleton, and how a crowd plays it.
//!
//! | module | job |
//! | --- | --- |
//! | `build` | makes a clip from the caller's frames or tracks |
//! | `storage` | the keys, and the other parts that a clip holds |
//! | `cooked` | the compressed form of the keys, and its file |
//! | `root_motion` | splits the root joint's motion between the character and the pose |
//! | `play` | samples each character's clip |
//! | `curves`, `markers` | the floats and the events that play with the joints |

mod build;
pub(crate) mod cooked;
pub(crate) mod curves;
mod keys;
mod markers;
mod options;
mod play;
pub(crate) mod root_motion;
pub(crate) mod storage;

pub use crate::animation::view::Indices;
use alloc::vec::Vec;
pub use curves::CurveTrack;
pub use keys::{Keys, Track};
#[cfg(feature = "capi")]
pub(crate) use markers::list_passed;
pub use markers::{Marker, PassedMarker};
pub use options::{ClipOptions, Heading, RootMotion};
pub use play::{calls::Velocities, playback::Playback, times::Times};
pub(crate) use play::{
    cursor::ClipCursor,
    sampler::{SampledPoses, Sampler},
};
pub(crate) use root_motion::steps::{BATCH, BATCH_GROUPS, Carriers, RigidGroups};
use storage::pace::LazyPace;
pub(crate) use storage::pace::Pace;

use crate::animation::kernel::Placement;
use crate::animation::skeleton::Skeleton;
use crate::animation::skeleton::signature::Signature;
use crate::simd::Isa;
use crate::track::{Playhead, Span};
use crate::view::Block;
use crate::{ErrorKind, Result};
use core::fmt;
use root_motion::travel::Travel;
use storage::boxed::Boxed;
use storage::content::Content;
use storage::length::{Length, Rounding};
use storage::motion::Motion;
use storage::positions::Positions;

/// The motion of every joint of a skeleton, relative to its parent. Once its curves and markers are
/// set it is immutable, so threads can share it. Sampling keeps no state, so a random seek costs
/// the same as playing forwards.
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
    /// The span of time in which the joints move. Float curves can make the clip longer than this.
    pub(crate) span: Span,
    pub(crate) length: Length,
    pub(crate) content: Content,
    /// A pose in blocks, which has the value of each channel that never changes. It is empty for a
    /// cooked clip.
    pub(crate) still: Vec<Block>,
    pub(crate) motion: Motion,
    pub(crate) positions: Positions,
    /// The root motion of a clip that is not cooked. A cooked clip has its own in `motion`.
    pub(crate) travel: Option<Boxed<Travel>>,
    /// Empty until [`Self::pace`] is first called.
    pub(crate) pace: LazyPace,
    /// The stored curves and markers of a clip that is not cooked. A cooked clip has them in its
    /// file.
    curves: Vec<u8>,
    markers: Vec<u8>,
    /// The skeleton that the clip was cooked for, if it is known.
    skeleton: Option<Signature>,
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
            pace: LazyPace::default(),
            curves,
            markers,
            skeleton: None,
        }
    }

    /// The number of joints.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// The time at which the clip starts, in seconds. See [`ClipOptions::start`].
    #[inline]
    pub fn start(&self) -> f64 {
        self.whole_span().start
    }

    /// The time at which the clip ends, in seconds. Unless its options set one, that is the last
    /// key of any joint or curve. A loop's period is this minus its start time.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.whole_span().end
    }

    /// The span that a clock loops or clamps over.
    #[inline(always)]
    pub(crate) fn whole_span(&self) -> &Span {
        self.length.longer.as_ref().unwrap_or(&self.span)
    }

    /// The span that holds both the joints' `span` and `times`, or `None` if the joints' span
    /// already does. A loop never starts before 0 for them, just as when joints have such keys.
    fn span_holding(&self, span: &Span, times: impl Iterator<Item = f64>) -> Option<Span> {
        let (mut whole, slack) = (*span, Rounding::of(span).per_lap());
        let [keeps_start, keeps_end] = self.length.chosen;
        let earliest = if self.loops() { span.start.min(0.0) } else { f64::MIN };
        for time in times.filter(|time| time.is_finite()) {
            if time < span.start - slack && !keeps_start {
                whole.start = whole.start.min(time.max(earliest));
            } else if time > span.end + slack && !keeps_end {
                whole.end = whole.end.max(time);
            }
        }
        (whole.start < span.start || whole.end > span.end).then_some(whole)
    }

    /// The playhead of the joints at a time on a character's clock. `double` says whether that
    /// clock is in doubles, which decides how much rounding is allowed for.
    #[inline(always)]
    pub(crate) fn playhead(&self, time: f64, double: bool) -> Playhead {
        let mut playhead = self.whole_span().playhead(time, double);
        if self.length.longer.is_some() {
            let held = playhead.time.max(self.span.start).min(self.span.end);
            (playhead.time, playhead.moving) = (held, playhead.moving && held == playhead.time);
        }
        playhead
    }

    /// The bytes of memory that the clip plays from. For a clip that was loaded in place, that
    /// includes the bytes which it shares.
    pub fn size(&self) -> usize {
        let travel = self.travel.as_deref().map_or(0, Travel::size);
        let beside = self.positions.size() + self.curves.len() + self.markers.len();
        let poses = size_of_val(&self.still[..]) + self.motion.size() + self.content.size();
        size_of::<Self>() + poses + travel + beside
    }

    /// Checks that the clip may be played on a skeleton. [`blend`](crate::Kernels::blend) and
    /// [`animate`](crate::Kernels::animate) do this themselves.
    ///
    /// Any clip needs the same number of joints. A cooked clip also needs a skeleton with the same
    /// parents, rest translations and rest scales as the one that it was cooked for, to within
    /// rounding, or the error is [`ErrorKind::WrongSkeleton`]. Rest rotations and the positions of
    /// roots may differ. An additive clip stores no bone lengths, so it needs only the same
    /// parents.
    pub fn check_skeleton(&self, skeleton: &Skeleton) -> Result<()> {
        ErrorKind::JointCountMismatch.unless_equal(skeleton.joint_count(), self.joints)?;
        ErrorKind::WrongSkeleton.unless(self.fits_as(skeleton, false))
    }

    /// Whether the clip suits a skeleton that has the right number of joints. A clip that `is_added`
    /// gives only differences, whatever it holds.
    #[inline(always)]
    pub(crate) fn fits_as(&self, skeleton: &Skeleton, is_added: bool) -> bool {
        let any_bones = || is_added || self.content.is_differences();
        self.skeleton.as_ref().is_none_or(|own| skeleton.identity.matches(own, any_bones))
    }

    #[inline]
    pub(crate) fn stored_curves(&self) -> &[u8] {
        match &self.motion {
            Motion::Cooked(cooked) => cooked.section(cooked.sections.curves),
            _ => &self.curves,
        }
    }

    #[inline]
    pub(crate) fn stored_markers(&self) -> &[u8] {
        match &self.motion {
            Motion::Cooked(cooked) => cooked.section(cooked.sections.markers),
            _ => &self.markers,
        }
    }

    /// Whether the clip holds poses or differences.
    #[inline(always)]
    pub(crate) fn content(&self) -> &Content {
        &self.content
    }

    /// Whether the clip is known to hold the differences of an additive layer, as one that was built
    /// with [`ClipOptions::additive`] is.
    pub fn is_additive(&self) -> bool {
        self.content.is_differences()
    }

    /// Whether the clip loops, instead of stopping at its ends.
    pub fn loops(&self) -> bool {
        self.span.ends == crate::Ends::Loop
    }

    /// Whether the clip has root motion.
    pub fn travels(&self) -> bool {
        self.travel.is_some() || matches!(&self.motion, Motion::Cooked(cooked) if cooked.travels())
    }

    /// The joint whose motion is taken out as the clip plays, if there is one.
    #[cfg(feature = "cook")]
    pub(crate) fn root_joint(&self) -> Option<usize> {
        match &self.motion {
            Motion::Cooked(cooked) => cooked.travel.as_ref().map(|travel| travel.joint()),
            _ => self.travel.as_ref().map(|travel| travel.joint),
        }
    }

    /// Where the root motion of a cooked clip has put the character since the start of the clip.
    /// Any other clip gives the identity.
    pub(crate) fn cooked_carrier(&self, isa: Isa, playhead: Playhead) -> Placement<f32> {
        match &self.motion {
            Motion::Cooked(cooked) => cooked.carrier(isa, playhead),
            _ => Placement::identity(),
        }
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
