//! Finds the grids of frames that a clip could be cooked on, and the step tracks that keep their
//! own times instead.

use super::write::ByteWriter;
use crate::animation::clip::Clip;
use crate::animation::clip::cooked::steps;
use crate::animation::clip::cooked::stream::{FrameGrid, MAX_FRAMES};
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::storage::tracks::{TrackKeys, Tracks};
use crate::track::{EvenKeys, Span};
use crate::types::{sort_by, try_extend};
use crate::view::Components;
use crate::{ErrorKind, Interpolation, Result};

/// How far a key may be from its frame, in frames, if its time was rounded to a few decimals.
const ROUGHLY: f64 = 0.02;
/// To find the grid that keys lie on, the smallest gap between them is cut into up to this many
/// parts.
const MOST_PARTS: u32 = 1024;

#[derive(Default)]
pub struct Timing {
    /// The grids, in the order in which to try them. There is at least one.
    pub grids: Vec<FrameGrid>,
    /// Whether the clip is just the frames of its only grid.
    pub is_frames: bool,
    /// The times within the clip at which the motion may have corners. They are checked as well as
    /// the frames.
    pub key_times: Vec<f64>,
    /// The section of step tracks.
    pub steps: ByteWriter,
}

/// An endless grid: one time that is on it, and its rate.
#[derive(Clone, Copy)]
struct Lattice {
    anchor: f64,
    rate: f64,
}

impl Lattice {
    /// The coarsest lattice that all of `times` lie on, allowing for their rounding and for
    /// `frames` more of a frame. The times must rise.
    fn of(times: &[f64], frames: f64, max_rate: f64) -> Option<Self> {
        let (&anchor, &last) = (times.first()?, times.last()?);
        let rounding = 2.0 * f64::from(f32::EPSILON) * anchor.abs().max(last.abs());
        let gaps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > rounding);
        let least_gap = gaps.reduce(f64::min)?;
        let rates = (1..=MOST_PARTS).map(|parts| f64::from(parts) / least_gap);
        rates.take_while(|&rate| rate <= max_rate * 1.01).find_map(|mut rate| {
            // Each key refines the rate, so that the next key is matched to the right frame.
            for &time in times {
                let position = (time - anchor) * rate;
                ((position - position.round()).abs() < 0.25).then_some(())?;
                rate = if position > 0.5 { position.round() / (time - anchor) } else { rate };
            }
            let fits = |&rate: &f64| {
                let slack = (frames + rounding * rate).min(0.125);
                let mut positions = times.iter().map(|time| (time - anchor) * rate);
                (f64::MIN_POSITIVE..=max_rate).contains(&rate)
                    && positions.all(|at| (at - at.round()).abs() <= slack)
            };
            let rate = [rate.round(), rate].into_iter().find(fits)?;
            let whole = (anchor * rate).round() / rate;
            Some(Self {
                anchor: if (whole - anchor).abs() <= rounding { whole } else { anchor },
                rate,
            })
        })
    }

    /// The part of the lattice that covers a span, or `None` if that has too many frames.
    fn grid(self, span: &Span, steps: bool) -> Option<FrameGrid> {
        let Self { anchor, rate } = self;
        // An end that was rounded to a float does not get a frame of its own.
        let slack =
            (f64::from(f32::EPSILON) * span.start.abs().max(span.end.abs()) * rate).min(0.125);
        let origin = anchor + ((span.start - anchor) * rate + slack).floor() / rate;
        let count = ((span.end - origin) * rate - slack).ceil().max(1.0) + 1.0;
        (count <= MAX_FRAMES as f64 && origin.is_finite()).then_some(FrameGrid {
            origin,
            keys: EvenKeys { rate, count: count as usize },
            steps,
        })
    }
}

impl Timing {
    pub fn of(clip: &Clip, max_rate: f64) -> Result<Self> {
        let mut timing = Self::default();
        match &clip.motion {
            Motion::Frames(frames) => {
                let (EvenKeys { rate, count }, interpolation) = frames.timing();
                let steps = interpolation == Interpolation::Step;
                if steps || interpolation == Interpolation::Linear || count == 1 {
                    let keys = EvenKeys { rate, count: count.max(2) };
                    timing.keep(FrameGrid { origin: 0.0, keys, steps })?;
                } else {
                    timing.add_multiples(
                        Lattice { anchor: 0.0, rate },
                        &clip.span,
                        max_rate.max(rate),
                    )?;
                }
            }
            Motion::Tracks(tracks) => timing.add_tracks(tracks, clip, max_rate)?,
            Motion::Cooked(cooked) => {
                timing.keep(cooked.poses.grid)?;
                timing.steps.put(cooked.step_tracks())?;
            }
        }
        ErrorKind::TooLarge
            .unless(timing.grids.first().is_some_and(|grid| grid.keys.count <= MAX_FRAMES))?;
        timing.add_step_times()?;
        timing.key_times.retain(|time| (clip.span.start..=clip.span.end).contains(time));
        Ok(timing)
    }

    /// Records that the clip is already just the frames of this grid.
    fn keep(&mut self, grid: FrameGrid) -> Result<()> {
        self.is_frames = true;
        try_extend(&mut self.grids, [grid].into_iter())
    }

    /// Adds grids at 1, 2, 3, 4, 6, 8, 12 and so on times the lattice's rate, ending with the
    /// largest multiple within `max_rate`.
    fn add_multiples(&mut self, lattice: Lattice, span: &Span, max_rate: f64) -> Result<()> {
        let (most, mut multiple) = ((max_rate / lattice.rate).floor(), 1u64);
        while let Some(grid) =
            (Lattice { rate: lattice.rate * most.min(multiple as f64), ..lattice })
                .grid(span, false)
        {
            try_extend(&mut self.grids, [grid].into_iter())?;
            if multiple as f64 >= most || multiple > MAX_FRAMES as u64 {
                break;
            }
            multiple +=
                if multiple.is_power_of_two() { multiple.div_ceil(2) } else { multiple / 3 };
        }
        Ok(())
    }

    fn add_tracks(&mut self, tracks: &Tracks, clip: &Clip, max_rate: f64) -> Result<()> {
        let (span, moving) = (&clip.span, || tracks.keys().filter(|track| track.moves()));
        if moving().all(|track| track.entries.interpolation == Interpolation::Step) {
            let times = sorted_times(&mut moving().map(|track| track.times))?;
            let grid =
                Lattice::of(&times, 0.0, max_rate).and_then(|lattice| lattice.grid(span, true));
            // A few steps on a fine grid take fewer bytes as they are, but root motion needs a grid.
            if let Some(grid) =
                grid.filter(|grid| grid.keys.count <= 16 * times.len() || clip.travels())
            {
                return self.keep(grid);
            }
        }
        // Step tracks keep their own times, unless root motion depends on them, since that is
        // stored as frames.
        let is_apart = |track: &TrackKeys<'_>| {
            track.entries.interpolation == Interpolation::Step
                && clip.travel.as_ref().is_none_or(|travel| !travel.follows(track.joint))
        };
        for track in moving().filter(is_apart) {
            let channel = track.entries.channel;
            for count in [track.joint, channel as usize, track.times.len()] {
                self.steps.put_count(count)?;
            }
            self.steps.put_doubles(track.times)?;
            for key in track.values {
                self.steps.put_floats(&key.floats()[..channel.width()])?;
            }
        }

        self.key_times =
            sorted_times(&mut moving().filter(|track| !is_apart(track)).map(|track| track.times))?;
        for frames in [0.0, ROUGHLY] {
            if let Some(lattice) = Lattice::of(&self.key_times, frames, max_rate) {
                self.add_multiples(lattice, span, max_rate)?;
            }
        }
        sort_by(&mut self.grids, |a, b| {
            a.keys.rate.total_cmp(&b.keys.rate).then(a.origin.total_cmp(&b.origin))
        })?;
        self.grids.dedup_by_key(|grid| grid.keys.rate);
        if self.grids.is_empty() {
            let rate = (span.end - span.start).recip().clamp(f64::MIN_POSITIVE, max_rate);
            self.add_multiples(Lattice { anchor: span.start, rate }, span, max_rate)?;
        }
        Ok(())
    }

    /// A step changes how the errors of other joints move the skin, so the times just before and
    /// after it are both checked.
    fn add_step_times(&mut self) -> Result<()> {
        let mut times = Vec::new();
        for track in steps::tracks(&self.steps.0) {
            try_extend(&mut times, track.times())?;
        }
        for time in sorted_times(&mut [&times[..]].into_iter())? {
            try_extend(&mut self.key_times, [time.next_down(), time].into_iter())?;
        }
        Ok(())
    }
}

/// The times of all the lists, in rising order and without duplicates.
fn sorted_times(lists: &mut dyn Iterator<Item = &[f64]>) -> Result<Vec<f64>> {
    let (mut times, mut last): (Vec<f64>, &[f64]) = (Vec::new(), &[]);
    for list in lists {
        if core::mem::replace(&mut last, list) != list {
            try_extend(&mut times, list.iter().copied())?;
        }
    }
    sort_by(&mut times, f64::total_cmp)?;
    times.dedup();
    Ok(times)
}
