//! The time of each clip at a phase.
//!
//! A cycle has a *beat* for each of its marker ids, such as each footfall, or one beat if there are
//! no ids. Beats are evenly spaced in phase, and a clip's time is linear between them. A *lap* is
//! one pass through a looping clip, and may hold several cycles.

use super::influence::{IDLE_INFLUENCE, influence, top_speed};
use crate::animation::clip::{Clip, Marker};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::types::{try_collect, try_extend, try_filled};
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt;

/// The longest period: the most cycles that may pass before all clips start a lap together again.
const LONGEST_PERIOD: u64 = 1 << 20;
/// Up to this period, a float holds a phase within 1e-5 of a cycle.
pub(super) const LONGEST_FLOAT_PERIOD: usize = 256;

/// The timing of the cycles in each clip of a list, such as the strides of a walk and of a run.
#[derive(Clone)]
pub struct Cycles {
    pub(super) beats_per_cycle: usize,
    marker_ids: Vec<u32>,
    period: usize,
    laps: Vec<core::result::Result<Lap, ErrorKind>>,
    /// For each clip, the time of each beat of a lap and of the first of the next.
    times: Vec<f64>,
}

/// One lap of a clip.
#[derive(Clone, Copy)]
pub(super) struct Lap {
    /// Where the lap's beats start in `Cycles::times`.
    first_time: usize,
    pub beats: usize,
    pub duration: f64,
    /// What the clip's weight is multiplied by in the tempo of a mix.
    pub influence: f64,
    /// Whether its beats are markers, and not just equal parts of its duration.
    pub has_footfalls: bool,
}

impl Cycles {
    /// With no `marker_ids`, each lap of a clip is one cycle, which starts where the clip does.
    ///
    /// Otherwise `marker_ids` lists the ids of the sync markers of one cycle, in order, such as the
    /// left footfall and the right. Clips that are blended then reach each of them together, and
    /// phase 0 is at the first. A lap may hold any number of whole cycles, and start anywhere in
    /// one. Other markers are ignored, and a clip that has none of these markers is synchronised by
    /// its duration.
    ///
    /// An idle is a clip that has none of the markers, and whose root motion neither travels nor
    /// turns. A long one counts as several cycles of about a stride each, so that it keeps near its
    /// own speed when it is blended with a walk.
    ///
    /// An error names a looping clip whose markers do not repeat the ids in order at distinct
    /// times. The clips may be destroyed afterwards.
    pub fn new<C: Borrow<Clip>>(clips: &[C], marker_ids: &[u32]) -> Result<Self> {
        Self::build(clips.len(), &|index| Some(clips[index].borrow()), marker_ids)
    }

    pub(crate) fn build<'a>(
        count: usize,
        clip: &dyn Fn(usize) -> Option<&'a Clip>,
        ids: &[u32],
    ) -> Result<Self> {
        let mut cycles = Self {
            beats_per_cycle: ids.len().max(1),
            marker_ids: try_collect(ids.iter().copied())?,
            period: 1,
            laps: try_filled(Err(ErrorKind::ClipOutOfRange), count)?,
            times: Vec::new(),
        };
        let top_speed = top_speed((0..count).filter_map(clip))?;
        for index in 0..count {
            let Some(clip) = clip(index) else { continue };
            cycles.add(index, clip, top_speed).map_err(|error| error.kind().at(index))?;
        }
        cycles.divide_idles().map(|()| cycles)
    }

    /// Finds a clip's beats and its influence.
    fn add(&mut self, index: usize, clip: &Clip, top_speed: f64) -> Result<()> {
        let (first_time, duration) = (self.times.len(), clip.duration() - clip.start());
        if duration > 0.0 && !clip.loops() {
            self.laps[index] = Err(ErrorKind::NotACycle);
            return Ok(());
        }
        let markers = cycle_markers(clip, &self.marker_ids)?;
        let has_footfalls = !markers.is_empty() && duration > 0.0;
        if has_footfalls {
            push_marked_beats(&mut self.times, &markers, &self.marker_ids, duration)?;
        } else {
            push_even_beats(&mut self.times, clip.start(), duration, self.beats_per_cycle)?;
        }
        let beats = self.times.len() - first_time - 1;
        let period = common_multiple(self.period, beats / self.beats_per_cycle);
        ErrorKind::TooLarge.unless(period <= LONGEST_PERIOD)?;
        self.period = period as usize;
        let influence = influence(clip.pace()?, top_speed, has_footfalls);
        self.laps[index] = Ok(Lap { first_time, beats, duration, influence, has_footfalls });
        Ok(())
    }

    /// Splits each long idle into several cycles. An idle follows the tempo of the clips that it is
    /// blended with, so as a single cycle it would play far too fast. It gets as many cycles as the
    /// longest stride fits into it, or fewer if the period would become too long for phases in
    /// floats.
    fn divide_idles(&mut self) -> Result<()> {
        let per_cycle = self.beats_per_cycle;
        let striding = self.laps.iter().flatten().filter(|lap| lap.influence > IDLE_INFLUENCE);
        let strides = striding.map(|lap| lap.duration / (lap.beats / per_cycle) as f64);
        let Some(stride) = strides.reduce(f64::max) else { return Ok(()) };
        let longest = self.period.max(LONGEST_FLOAT_PERIOD) as u64;
        for lap in self.laps.iter_mut().flatten().filter(|lap| lap.influence == IDLE_INFLUENCE) {
            let wanted = ((lap.duration / stride).round() as usize).min(LONGEST_FLOAT_PERIOD);
            let fits = |&count: &usize| common_multiple(self.period, count) <= longest;
            let Some(count) = (2..=wanted).rev().find(fits) else { continue };
            let start = self.times[lap.first_time];
            (lap.first_time, lap.beats) = (self.times.len(), count * per_cycle);
            push_even_beats(&mut self.times, start, lap.duration, lap.beats)?;
            self.period = common_multiple(self.period, count) as usize;
        }
        Ok(())
    }

    /// The value at which phases wrap to 0, where all the clips start a lap together. It is 1,
    /// unless some clips hold several cycles in a lap, as a long idle does. It is then the least
    /// common multiple of their cycle counts, and at most 1,048,576.
    pub fn period(&self) -> usize {
        self.period
    }

    #[inline]
    pub(super) fn lap(&self, clip: u32) -> core::result::Result<Lap, ErrorKind> {
        self.laps.get(clip as usize).copied().unwrap_or(Err(ErrorKind::ClipOutOfRange))
    }

    /// A clip's time at a beat, and the duration from that beat to the next.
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

    /// The fractional beat that a clip has reached at a time: the inverse of [`Self::beat`]. The
    /// lap's duration must be positive.
    pub(super) fn beats_at(&self, lap: Lap, time: f64) -> f64 {
        let times = &self.times[lap.first_time..=lap.first_time + lap.beats];
        let laps = ((time - times[0]) / lap.duration).floor();
        let within = time - laps * lap.duration;
        let beat = times[1..lap.beats].partition_point(|&at_beat| at_beat <= within);
        let share = (within - times[beat]) / (times[beat + 1] - times[beat]);
        laps * lap.beats as f64 + beat as f64 + share
    }

    /// The id of the marker at a beat. It panics if the cycles have no marker ids.
    pub(super) fn marker_id(&self, beat: i64) -> u32 {
        self.marker_ids[beat.rem_euclid(self.beats_per_cycle as i64) as usize]
    }
}

/// The markers of one lap that have any of the ids.
fn cycle_markers(clip: &Clip, ids: &[u32]) -> Result<Vec<Marker>> {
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
    Ok(markers)
}

fn push_even_beats(times: &mut Vec<f64>, start: f64, duration: f64, beats: usize) -> Result<()> {
    try_extend(times, (0..beats + 1).map(|beat| start + duration * beat as f64 / beats as f64))
}

/// Appends the times of a lap's markers as its beats, starting at the first marker that starts a
/// cycle. Fails unless the markers repeat `ids` in order.
fn push_marked_beats(
    times: &mut Vec<f64>,
    markers: &[Marker],
    ids: &[u32],
    duration: f64,
) -> Result<()> {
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

fn common_multiple(a: usize, b: usize) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    ((a / divisor) as u64).saturating_mul(b as u64)
}

impl fmt::Debug for Cycles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = f.debug_struct("Cycles");
        text.field("clips", &self.laps.len()).field("period", &self.period).finish_non_exhaustive()
    }
}
