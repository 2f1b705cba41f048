//! Translations that were given as doubles, kept beside the floats for outputs that are doubles.

use super::length::fills_loop;
use super::position_segment::PreciseSegment;
use crate::kernel::Vector;
use crate::track::{EvenKeys, Playhead, Span, Stencil, Timeline};
use crate::types::try_extend;
use crate::{Interpolation, Result};
use alloc::vec::Vec;

/// When a track's keys are.
#[derive(Clone, Copy)]
enum Timing {
    /// Evenly spaced from time 0, at this many keys a second.
    Even(f64),
    /// Listed in [`Positions::times`], starting at this index.
    Listed(usize),
}

#[derive(Clone, Copy)]
struct StoredTrack {
    joint: usize,
    interpolation: Interpolation,
    timing: Timing,
    keys: usize,
    first_point: usize,
}

#[derive(Clone, Default)]
pub struct Positions {
    tracks: Vec<StoredTrack>,
    times: Vec<f64>,
    /// Each key, and after it for glTF's cubic the tangent that arrives and the one that leaves.
    points: Vec<Vector<f64>>,
}

/// Reads `(key, part)` of a track. Part 0 is the value, part 1 the tangent that arrives, and part 2
/// the tangent that leaves.
pub type PartOfKey<'a> = &'a dyn Fn(usize, usize) -> Vector<f64>;

fn parts(interpolation: Interpolation) -> usize {
    if interpolation == Interpolation::GltfCubic { 3 } else { 1 }
}

impl Positions {
    /// Adds a joint's frames, which must have been checked. A joint that never moves keeps only
    /// one.
    pub fn push_frames(
        &mut self,
        joint: usize,
        interpolation: Interpolation,
        EvenKeys { rate, count }: EvenKeys,
        part: PartOfKey<'_>,
    ) -> Result<()> {
        let still = parts(interpolation) == 1 && (1..count).all(|key| part(key, 0) == part(0, 0));
        self.push(joint, interpolation, Timing::Even(rate), if still { 1 } else { count }, part)
    }

    /// Adds a joint's track, which must have been checked.
    pub fn push_track(
        &mut self,
        joint: usize,
        interpolation: Interpolation,
        times: impl ExactSizeIterator<Item = f64>,
        part: PartOfKey<'_>,
    ) -> Result<()> {
        let (timing, keys) = (Timing::Listed(self.times.len()), times.len());
        try_extend(&mut self.times, times)?;
        self.push(joint, interpolation, timing, keys, part)
    }

    fn push(
        &mut self,
        joint: usize,
        interpolation: Interpolation,
        timing: Timing,
        keys: usize,
        part: PartOfKey<'_>,
    ) -> Result<()> {
        let (first_point, parts) = (self.points.len(), parts(interpolation));
        try_extend(&mut self.points, (0..keys * parts).map(|i| part(i / parts, i % parts)))?;
        let track = StoredTrack { joint, interpolation, timing, keys, first_point };
        try_extend(&mut self.tracks, [track].into_iter())
    }

    /// The bytes of heap memory that the positions take.
    pub fn size(&self) -> usize {
        size_of_val(&self.tracks[..]) + size_of_val(&self.times[..]) + size_of_val(&self.points[..])
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty()
    }

    /// Each joint that has translations in doubles, with its position and velocity at the playhead.
    pub fn at(
        &self,
        span: &Span,
        playhead: Playhead,
    ) -> impl Iterator<Item = (usize, [Vector<f64>; 2])> {
        self.tracks.iter().map(move |track| (track.joint, self.on_track(track, span, playhead)))
    }

    fn on_track(&self, track: &StoredTrack, span: &Span, playhead: Playhead) -> [Vector<f64>; 2] {
        let &StoredTrack { interpolation, timing, keys: count, first_point, .. } = track;
        let time = |key: usize| match timing {
            Timing::Even(rate) => key as f64 / rate,
            Timing::Listed(first) => self.times[first + key],
        };
        let (timeline, steps) =
            (Timeline { time, keys: count }, interpolation == Interpolation::Step);
        let moment = match timing {
            Timing::Even(rate) => EvenKeys { rate, count }.locate(playhead, steps),
            Timing::Listed(_) if steps => timeline.locate_step(playhead, usize::MAX),
            Timing::Listed(_) => timeline.locate(playhead, usize::MAX),
        };
        let part =
            |key: usize, part: usize| self.points[first_point + key * parts(interpolation) + part];
        let loops = fills_loop(span, [time(0), time(count - 1)]);
        let segment = PreciseSegment {
            interpolation,
            stencil: &Stencil::new(moment.key, count - 1, loops, |key| timeline.duration(key)),
            key: &|key| part(key, 0),
            velocities: &|[a, b]| [part(a, 2), part(b, 1)],
        };
        segment.at(moment, playhead.time - time(moment.key))
    }
}
