//! Decides which of a clip's channels go into its stream and which are kept as tracks, and in what
//! form its root motion is stored.

use crate::animation::clip::Clip;
use crate::animation::clip::cooked::steps;
use crate::animation::clip::root_motion::heading::Turning;
use crate::animation::clip::storage::entries::Entries;
use crate::animation::clip::storage::keyed::Keyed;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::storage::tracks::{TrackKeys, Tracks};
use crate::track::{EvenKeys, Key};
use crate::types::{sort_by, try_extend, try_filled};
use crate::{Interpolation, Result};
use alloc::vec::Vec;

/// How a cooked clip holds its root motion.
#[derive(Clone, Copy, PartialEq)]
pub enum RootForm {
    /// The poses are stored on the spot, and any carrier as it plays. That follows the source
    /// between frames only if the split is linear, or if the frames step.
    Split,
    /// Translations are split, but both streams have the root joint's whole rotation. The heading
    /// is found as the clip plays.
    Twisting,
    /// The root joint and its parents are kept tracks, which are split as the clip plays.
    Kept,
}

impl RootForm {
    /// The forms to try, from the smallest and quickest. `on_steps` says whether the clip will be
    /// stored as frames that step.
    pub fn choices(clip: &Clip, tracks: &Tracks, on_steps: bool) -> &'static [Self] {
        let Some(travel) = &clip.travel else {
            return match &clip.motion {
                Motion::Cooked(cooked) if cooked.travel.is_some() && cooked.carrier.is_some() => {
                    &[Self::Twisting]
                }
                Motion::Cooked(cooked) if cooked.travel.is_some() => &[Self::Kept],
                _ => &[Self::Split],
            };
        };
        let needs_keeping = |track: TrackKeys<'_>| {
            (track.joint != travel.joint || track.steps())
                && travel.follows(track.joint)
                && track.moves()
        };
        match travel.split.turning {
            _ if on_steps => &[Self::Split],
            _ if tracks.keys().any(needs_keeping) => &[Self::Kept],
            Turning::Twist(_) if !travel.split.turns_in_steps => &[Self::Twisting, Self::Kept],
            _ => &[Self::Split, Self::Kept],
        }
    }
}

/// One channel of one joint of a clip that has frames.
struct FrameTrack<F> {
    joint: usize,
    entries: Entries,
    keys: EvenKeys,
    entry: F,
}

impl<F: Fn(usize) -> Key> Keyed for FrameTrack<F> {
    fn joint(&self) -> usize {
        self.joint
    }

    fn entries(&self) -> Entries {
        self.entries
    }

    fn key_count(&self) -> usize {
        self.keys.count
    }

    fn time(&self, key: usize) -> f64 {
        key as f64 / self.keys.rate
    }

    fn entry(&self, index: usize) -> Key {
        (self.entry)(index)
    }

    fn times_id(&self) -> usize {
        0
    }
}

/// The channels of a clip that could be kept as tracks. If the clip does not hold them as tracks
/// already, they are copied into `copy`.
pub fn keepable_tracks<'a>(clip: &'a Clip, copy: &'a mut Tracks) -> Result<&'a Tracks> {
    match &clip.motion {
        Motion::Tracks(tracks) => return Ok(tracks),
        Motion::Frames(frames) => {
            let (keys, interpolation) = frames.timing();
            let is_cubic = !matches!(interpolation, Interpolation::Step | Interpolation::Linear);
            for (joint, entries, entry) in frames.channels(clip.joints) {
                if is_cubic || clip.travel.as_ref().is_some_and(|travel| travel.follows(joint)) {
                    copy.push_copy(&FrameTrack { joint, entries, keys, entry })?;
                }
            }
        }
        Motion::Cooked(cooked) => {
            let kept = cooked.kept_tracks();
            // A file could have two tracks for one channel, of which the later plays.
            let mut steps_of = try_filled([None; 3], clip.joints)?;
            for track in steps::tracks(cooked.section(cooked.sections.steps)) {
                steps_of[track.joint()][track.entries().channel as usize] = Some(track);
            }
            for track in steps_of.iter().flatten().flatten() {
                if kept.find(track.joint(), track.entries().channel).is_none() {
                    copy.push_copy(track)?;
                }
            }
            kept.of_first(clip.joints).try_for_each(|track| copy.push_copy(&track))?;
        }
    }
    Ok(copy)
}

pub struct Layout<'a> {
    pub root: RootForm,
    /// The tracks that keep their own times and values.
    pub kept: Vec<TrackKeys<'a>>,
    /// The other tracks that move, which the stream must follow.
    pub streamed: Vec<TrackKeys<'a>>,
    /// For each joint, which channels are kept.
    pub exact: Vec<[bool; 3]>,
}

impl<'a> Layout<'a> {
    /// Keeps the tracks that `keeps` picks, and those that the form of root motion needs.
    pub fn new(
        clip: &Clip,
        tracks: &'a Tracks,
        root: RootForm,
        keeps: &dyn Fn(&TrackKeys<'_>) -> bool,
    ) -> Result<Self> {
        let exact = try_filled([false; 3], clip.joints)?;
        let mut layout = Self { root, kept: Vec::new(), streamed: Vec::new(), exact };
        let path = clip.travel.as_ref().filter(|_| root == RootForm::Kept);
        for track in tracks.keys().filter(TrackKeys::moves) {
            let is_kept = keeps(&track) || path.is_some_and(|path| path.follows(track.joint));
            layout.exact[track.joint][track.entries.channel as usize] = is_kept;
            let list = if is_kept { &mut layout.kept } else { &mut layout.streamed };
            try_extend(list, [track].into_iter())?;
        }
        Ok(layout)
    }
}

/// The key times of all the tracks, and any `more`, in rising order and without duplicates.
pub fn key_times<'a>(
    tracks: impl Iterator<Item = TrackKeys<'a>>,
    more: &[f64],
) -> Result<Vec<f64>> {
    let (mut times, mut last): (Vec<f64>, &[f64]) = (Vec::new(), &[]);
    try_extend(&mut times, more.iter().copied())?;
    for track in tracks {
        if core::mem::replace(&mut last, track.times) != track.times {
            try_extend(&mut times, track.times.iter().copied())?;
        }
    }
    sort_by(&mut times, f64::total_cmp)?;
    times.dedup();
    Ok(times)
}
