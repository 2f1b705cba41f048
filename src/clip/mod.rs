//! Clips: keyed motion of a skeleton, and how a crowd plays it.

mod build;
mod cue;
mod even;
mod keyed;
mod keys;
mod playback;
mod travel;

pub use crate::layout::rig::Indices;
pub use build::{ClipOptions, Keys, Track};
pub(crate) use cue::Cue;
pub use playback::{Playback, Velocities};
pub use travel::RootMotion;

use crate::Ends;
use crate::layout::Block;
use core::fmt;

/// The motion of every joint of a skeleton, relative to its parent. It is immutable, so threads
/// can share it, and playing it keeps no state: any time costs the same as the next.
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
    joints: usize,
    duration: f64,
    ends: Ends,
    /// A packed pose, with the value of each channel that never changes.
    still: Vec<Block>,
    storage: Storage,
    travel: Option<Box<travel::Travel>>,
}

#[derive(Clone)]
enum Storage {
    Even(even::Frames),
    Keyed(keyed::Tracks),
}

/// A time as a clip sees it.
#[derive(Clone, Copy)]
struct Cursor {
    /// From 0 to the duration.
    time: f64,
    /// The whole loops before it.
    laps: f64,
    /// False where a clamped clip rests.
    moving: bool,
}

impl Clip {
    /// The number of joints.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// Seconds from time 0 to the last key, which for a loop is its period.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// For a finite time.
    #[inline(always)]
    fn cursor(&self, time: f64) -> Cursor {
        let period = self.duration;
        if self.ends != Ends::Loop || period == 0.0 {
            let clamped = time.clamp(0.0, period);
            return Cursor { time: clamped, laps: 0.0, moving: clamped == time };
        }
        // Truncating is quick on every CPU, and is as good as a remainder for any likely time.
        let quotient = time / period;
        let mut laps = f64::from(quotient as i32);
        let mut within = time - laps * period;
        if quotient.abs() > 1e9 {
            within = time % period;
            laps = ((time - within) / period).round();
        }
        if within < 0.0 {
            (within, laps) = (within + period, laps - 1.0);
        } else if within >= period {
            (within, laps) = (within - period, laps + 1.0);
        }
        Cursor { time: within.clamp(0.0, period), laps, moving: true }
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { joints, duration, ends, .. } = self;
        let mut text = f.debug_struct("Clip");
        text.field("joints", joints).field("duration", duration).field("ends", ends);
        text.finish_non_exhaustive()
    }
}
