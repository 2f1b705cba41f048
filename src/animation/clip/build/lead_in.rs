//! Loops whose keys start after time 0, as those of tools that count frames from 1 do.
//!
//! Holding the first key until its time would freeze such a loop once a lap. Artists make them in
//! two ways:
//!
//! - The last key repeats the first. The loop then starts at its first key.
//! - The last key is one frame short of repeating the first, and stands for the missing frame 0.
//!   The loop then starts at 0, and gets that frame.

use super::values::OwnedValues;
use crate::animation::clip::storage::length::LONGEST_LEAD_IN;
use crate::animation::clip::{ClipOptions, Track};
use crate::animation::pose::Channel;
use crate::kernel::Vector;
use crate::track::Key;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{try_collect, try_extend};
use crate::{Ends, Floats, Interpolation, Result};
use alloc::vec::Vec;

/// A seam that is wider than this many frames of a track's motion is travel, such as the root's.
const MOST_FRAMES_IN_SEAM: f64 = 4.0;
/// A loop whose seam is narrower than this share of one frame's motion is closed.
const CLOSED_SHARE: f64 = 0.3;

type Value = [f64; 4];

/// The time at which all of a loop's tracks start, if that is after 0 and the options chose no
/// start. Tracks that start at different times were timed on purpose, and are left as they are.
/// Tracks of one key never move, and do not count.
pub fn late_start(tracks: &[Track<'_>], options: &ClipOptions<'_>) -> Option<f64> {
    let moving = tracks.iter().filter(|track| track.key_count() > 1);
    let first = moving.clone().next()?.time(0);
    moving.clone().all(|track| track.time(0) == first).then_some(())?;
    let last = moving.map(|track| track.time(track.key_count() - 1)).fold(0.0, f64::max);
    let is_late = first > 0.0 && first < options.duration.unwrap_or(last) && last.is_finite();
    (is_late && options.ends == Ends::Loop && options.start.is_none()).then_some(first)
}

/// A part of a key in doubles.
fn part_of(track: &Track<'_>, key: usize, part: usize) -> Value {
    let index = track.index(key, part);
    if track.keys.are_double_translations() {
        let Vector { x, y, z } = track.keys.point(index);
        return [x, y, z, 0.0];
    }
    track.keys.get(index).to_array().map(f64::from)
}

fn dot(a: Value, b: Value) -> f64 {
    (0..4).map(|c| a[c] * b[c]).sum()
}

/// How a track meets itself at the end of a lap.
struct Meeting {
    first: Value,
    /// −1 if the last key is a rotation with the other sign than the first, and otherwise 1.
    sign: f64,
    /// The change from the last key to the first.
    seam: Value,
    /// The mean of the changes in one frame at the track's two ends.
    frame: Value,
    /// The larger of those two changes, in each component.
    widest: Value,
}

impl Meeting {
    /// It is `None` unless the track has keys at both ends of the span, whose start is also the
    /// length of the missing frame.
    fn of(track: &Track<'_>, [start, end]: [f64; 2]) -> Option<Self> {
        let last = track.key_count().checked_sub(1).filter(|&last| last > 0)?;
        ([track.time(0), track.time(last)] == [start, end]).then_some(())?;
        let first = part_of(track, 0, 0);
        let sign_of = |key: usize| {
            let is_rotation = track.keys.channel() == Channel::Rotation;
            if is_rotation && dot(part_of(track, key, 0), first) < 0.0 { -1.0 } else { 1.0 }
        };
        let change = |from: usize, to: usize, factor: f64| -> Value {
            let [a, b] = [from, to].map(|key| part_of(track, key, 0).map(|c| c * sign_of(key)));
            core::array::from_fn(|c| (b[c] - a[c]) * factor)
        };
        let [a, b] = [0, last - 1]
            .map(|key| change(key, key + 1, start / (track.time(key + 1) - track.time(key))));
        Some(Self {
            first,
            sign: sign_of(last),
            seam: change(last, 0, 1.0),
            frame: core::array::from_fn(|c| (a[c] + b[c]) / 2.0),
            widest: core::array::from_fn(|c| a[c].abs().max(b[c].abs())),
        })
    }

    /// Whether a component travels, and so does not come back to where it began. A rotation travels
    /// as a whole.
    fn travels(&self, channel: Channel, c: usize) -> bool {
        let [seam, widest] = [self.seam, self.widest].map(|own| {
            if channel == Channel::Rotation { dot(own, own).sqrt() } else { own[c].abs() }
        });
        seam > MOST_FRAMES_IN_SEAM * widest
    }
}

/// Whether checked tracks over a span lack the frame at time 0: their seam is about as wide as one
/// frame's motion. Rotations decide that if any move, since their sizes can be compared.
pub fn lacks_frame_zero(tracks: &[Track<'_>], span @ [start, end]: [f64; 2]) -> bool {
    if start > LONGEST_LEAD_IN || end <= 2.0 * MOST_FRAMES_IN_SEAM * start {
        return false;
    }
    let mut sums = [[0.0; 2]; 3];
    for (track, meeting) in tracks.iter().filter_map(|own| Some((own, Meeting::of(own, span)?))) {
        let channel = track.keys.channel();
        for c in (0..4).filter(|&c| !meeting.travels(channel, c)) {
            sums[channel as usize][0] += meeting.seam[c].abs();
            sums[channel as usize][1] += meeting.widest[c];
        }
    }
    // Motion this slow is an exporter's noise.
    let deciding = sums.into_iter().find(|&[_, frame]| frame > 1e-4);
    deciding.is_some_and(|[seam, frame]| seam > CLOSED_SHARE * frame)
}

/// Key times, which stay floats if they were, since steps allow for their rounding.
enum OwnedTimes {
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
}

/// The times and values of a track with a key added at time 0.
fn from_frame_zero(track: &Track<'_>, meeting: &Meeting) -> Result<(OwnedTimes, OwnedValues)> {
    let (count, channel) = (track.key_count(), track.keys.channel());
    let times = (0..count + 1).map(|key| key.checked_sub(1).map_or(0.0, |key| track.time(key)));
    let times = match track.times.is_double() {
        true => OwnedTimes::Doubles(try_collect(times)?),
        false => OwnedTimes::Floats(try_collect(times.map(|time| time as f32))?),
    };
    let added = |part: usize| -> Value {
        let [first, last] = [0, count - 1].map(|key| part_of(track, key, part));
        core::array::from_fn(|c| match meeting.travels(channel, c) {
            true if part == 0 => meeting.first[c] - meeting.frame[c],
            true => first[c],
            false => last[c] * meeting.sign,
        })
    };
    let parts = if track.interpolation == Interpolation::GltfCubic { &[1, 0, 2][..] } else { &[0] };
    let values = (0..(count + 1) * parts.len()).map(|index| {
        let (key, part) = (index / parts.len(), parts[index % parts.len()]);
        key.checked_sub(1).map_or_else(|| added(part), |key| part_of(track, key, part))
    });
    let values = match track.keys.are_double_translations() {
        true => OwnedValues::Doubles(try_collect(values.map(|[x, y, z, _]| [x, y, z]))?),
        false => {
            OwnedValues::Floats(try_collect(values.map(|own| Key::from(own.map(|c| c as f32))))?)
        }
    };
    Ok((times, values))
}

/// Calls `build` with the tracks, after giving each that covers the span a key at time 0.
pub fn with_frame_zero<T>(
    tracks: &[Track<'_>],
    span: [f64; 2],
    build: &dyn Fn(&[Track<'_>]) -> Result<T>,
) -> Result<T> {
    let mut longer = Vec::new();
    for track in tracks {
        let own = Meeting::of(track, span).map(|meeting| from_frame_zero(track, &meeting));
        try_extend(&mut longer, [own.transpose()?].into_iter())?;
    }
    build(&try_collect(tracks.iter().zip(&longer).map(|(track, own)| {
        let Some((times, values)) = own else { return *track };
        let times: Floats<'_> = match times {
            OwnedTimes::Floats(times) => times.into(),
            OwnedTimes::Doubles(times) => times.into(),
        };
        Track { times, keys: values.keys(track.keys.channel()), ..*track }
    }))?)
}
