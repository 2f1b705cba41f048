//! The time of each clip at a phase.
//!
//! A cycle has a *beat* for each of its marker ids, or one if there are none. Beats are equally
//! far apart in phase, and a clip's time is linear between them.

use crate::clip::{Clip, Marker};
use crate::types::{try_extend, try_filled};
use crate::{ErrorKind, Result};
use core::borrow::Borrow;
use core::fmt;

/// The most cycles before all clips start a lap together.
const LONGEST_PERIOD: u64 = 1 << 20;

/// Where the cycles of each clip in a list are, such as the strides of a walk and of a run.
#[derive(Clone)]
pub struct Cycles {
    pub(super) beats_per_cycle: usize,
    period: usize,
    laps: Vec<core::result::Result<Lap, ErrorKind>>,
    /// For each clip, the time of each beat of a lap and of the first of the next.
    times: Vec<f64>,
}

/// One lap of a clip.
#[derive(Clone, Copy)]
pub(super) struct Lap {
    first_time: usize,
    pub beats: usize,
    pub duration: f64,
}

impl Cycles {
    /// With no `marker_ids`, each lap of a clip is one cycle, which starts where the clip does.
    ///
    /// Otherwise they are the ids of the markers of one cycle, in order, such as the left footfall
    /// and the right. Clips that are blended then reach each of them together, and phase 0 is at
    /// the first. A lap may hold any number of whole cycles, and start anywhere in one. Other
    /// markers are ignored, and a clip with none of these goes by its duration.
    ///
    /// An error names a looping clip whose markers do not repeat the ids in order at distinct
    /// times. The clips need not outlast the call.
    pub fn new<C: Borrow<Clip>>(clips: &[C], marker_ids: &[u32]) -> Result<Self> {
        Self::build(clips.len(), &|index| Some(clips[index].borrow()), marker_ids)
    }

    pub(crate) fn build<'a>(
        count: usize,
        clip: &dyn Fn(usize) -> Option<&'a Clip>,
        ids: &[u32],
    ) -> Result<Self> {
        let (beats_per_cycle, mut period, mut times) = (ids.len().max(1), 1, Vec::new());
        let mut laps = try_filled(Err(ErrorKind::ClipOutOfRange), count)?;
        for (index, lap) in laps.iter_mut().enumerate() {
            let Some(clip) = clip(index) else { continue };
            let (first_time, duration) = (times.len(), clip.duration() - clip.start());
            if duration > 0.0 && !clip.loops() {
                *lap = Err(ErrorKind::NotACycle);
                continue;
            }
            push_beats(&mut times, clip, ids).map_err(|error| error.kind().at(index))?;
            let beats = times.len() - first_time - 1;
            period = common_multiple(period, (beats / beats_per_cycle) as u64);
            if period > LONGEST_PERIOD {
                return Err(ErrorKind::TooLarge.at(index));
            }
            *lap = Ok(Lap { first_time, beats, duration });
        }
        Ok(Self { beats_per_cycle, period: period as usize, laps, times })
    }

    /// The phase at which it returns to 0. That is 1, unless some laps hold several cycles: then it
    /// is the least multiple of all their counts, and at most 1,048,576.
    pub fn period(&self) -> usize {
        self.period
    }

    #[inline]
    pub(super) fn lap(&self, clip: u32) -> core::result::Result<Lap, ErrorKind> {
        self.laps.get(clip as usize).copied().unwrap_or(Err(ErrorKind::ClipOutOfRange))
    }

    /// A clip's time at a beat, and from there to the next.
    #[inline]
    pub(super) fn beat(&self, lap: Lap, beat: i64) -> [f64; 2] {
        let beats = lap.beats as i64;
        let (laps, within) = match (0..beats).contains(&beat) {
            true => (0, beat),
            false => (beat.div_euclid(beats), beat.rem_euclid(beats)),
        };
        let times = &self.times[lap.first_time + within as usize..][..2];
        [times[0] + laps as f64 * lap.duration, times[1] - times[0]]
    }
}

fn push_beats(times: &mut Vec<f64>, clip: &Clip, ids: &[u32]) -> Result<()> {
    let (start, duration) = (clip.start(), clip.duration() - clip.start());
    let mut markers: Vec<Marker> = Vec::new();
    for marker in (0..clip.marker_count()).filter_map(|index| clip.marker(index)) {
        // The end of a lap is the start of the next, which may have been marked as well.
        let at_start = |first: &Marker| first.id == marker.id && first.time == start;
        let repeats = marker.time >= clip.duration() - duration * f64::from(f32::EPSILON)
            && markers.first().is_some_and(at_start);
        if ids.contains(&marker.id) && !repeats {
            try_extend(&mut markers, [marker].into_iter())?;
        }
    }
    if markers.is_empty() || duration == 0.0 {
        let beats = ids.len().max(1);
        return try_extend(
            times,
            (0..beats + 1).map(|i| start + duration * i as f64 / beats as f64),
        );
    }

    let count = markers.len();
    ErrorKind::NotACycle.unless(count.is_multiple_of(ids.len()))?;
    let starts_cycle =
        |&first: &usize| (0..count).all(|i| markers[(first + i) % count].id == ids[i % ids.len()]);
    let first = (0..ids.len()).find(starts_cycle).ok_or(ErrorKind::NotACycle)?;
    let time =
        |i: usize| markers[(first + i) % count].time + ((first + i) / count) as f64 * duration;
    ErrorKind::NotACycle.unless((0..count).all(|i| time(i) < time(i + 1)))?;
    try_extend(times, (0..count + 1).map(time))
}

fn common_multiple(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).saturating_mul(b)
}

impl fmt::Debug for Cycles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = f.debug_struct("Cycles");
        text.field("clips", &self.laps.len()).field("period", &self.period).finish_non_exhaustive()
    }
}
