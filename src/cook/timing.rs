//! Finds the frames that a clip could be cooked on.

use super::layout::{Layout, key_times};
use super::sampler::Subject;
use super::schedule::Schedule;
use crate::animation::clip::Clip;
use crate::animation::clip::cooked::stream::{FrameGrid, MAX_FRAMES};
use crate::animation::clip::cooked::times::StoredTimes;
use crate::animation::clip::storage::keyed::Keyed;
use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::storage::tracks::{TrackKeys, Tracks};
use crate::track::{EvenKeys, Span};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::types::{sort_by, try_collect, try_extend};
use crate::{Interpolation, Result};
use alloc::vec::Vec;

/// How far a key may be from its frame, in frames, if its time was rounded to a few decimals.
const ROUGHLY: f64 = 0.02;
/// To find the grid that keys lie on, the smallest gap between them is cut into up to this many
/// parts.
const MOST_PARTS: u32 = 1024;

/// Tracks with over this many key times for each frame that a stream may have are kept as they are.
/// Checking every joint at each of those times would take time with the square of the joints.
const MOST_KEYS_PER_FRAME: usize = 4;

pub struct Timing<'a> {
    clip: &'a Clip,
    /// The frames that the clip already consists of, if it does.
    frames: Option<FrameGrid>,
    /// Otherwise, the evenly spaced frames to try, from the fewest.
    pub grids: Vec<FrameGrid>,
    /// The times at which a stream must have frames if they are not evenly spaced: the clip's ends,
    /// and the keys between those.
    pub corners: Vec<f64>,
    /// The times of keys, which are checked as well as the frames.
    pub check_times: Vec<f64>,
    pub max_rate: f64,
    pub most_frames: usize,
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

/// The frames of a clip whose keys are linear or stepping frames already.
pub fn own_frames(clip: &Clip) -> Option<FrameGrid> {
    match &clip.motion {
        Motion::Frames(frames) => {
            let (EvenKeys { rate, count }, interpolation) = frames.timing();
            let (keys, steps) =
                (EvenKeys { rate, count: count.max(2) }, interpolation == Interpolation::Step);
            let is_plain = steps || interpolation == Interpolation::Linear || count == 1;
            is_plain.then_some(FrameGrid { origin: 0.0, keys, steps })
        }
        Motion::Tracks(_) => None,
        Motion::Cooked(cooked) => Some(cooked.poses.grid),
    }
}

/// If every track that moves steps, and all on one grid of up to `most_frames`, that grid.
pub fn stepping_grid(
    tracks: &Tracks,
    span: &Span,
    max_rate: f64,
    most_frames: usize,
) -> Result<Option<FrameGrid>> {
    let moving = || tracks.keys().filter(TrackKeys::moves);
    if !moving().all(|track| track.steps()) {
        return Ok(None);
    }
    let lattice = Lattice::of(&key_times(moving(), &[])?, 0.0, max_rate);
    Ok(lattice.and_then(|own| own.grid(span, true)).filter(|grid| grid.keys.count <= most_frames))
}

impl<'a> Timing<'a> {
    /// `frames` are those that the clip already consists of, if it does. The result is `None` if a
    /// stream would be of no use: nothing in it moves, or the keys have too many different times.
    pub fn new(
        clip: &'a Clip,
        layout: &Layout<'_>,
        frames: Option<FrameGrid>,
        (max_rate, most_frames): (f64, usize),
    ) -> Result<Option<Self>> {
        let span = &clip.span;
        let is_within = |time: &f64| (span.start..=span.end).contains(time);
        let streamed = || layout.streamed.iter().copied().filter(|_| frames.is_none());
        let mut corners = key_times(streamed(), &[span.start, span.end])?;
        corners.retain(is_within);
        let mut check_times = key_times(streamed().chain(layout.kept.iter().copied()), &[])?;
        // A step changes how the errors of other joints move the skin, so the time just before it
        // is checked too.
        let steps = key_times(layout.kept.iter().copied().filter(Keyed::steps), &[])?;
        try_extend(&mut check_times, steps.into_iter().map(f64::next_down))?;
        check_times.retain(is_within);

        let grids = Vec::new();
        let mut timing = Self { clip, frames, grids, corners, check_times, max_rate, most_frames };
        if frames.is_some() {
            return Ok(Some(timing));
        } else if layout.streamed.is_empty()
            || timing.check_times.len() > MOST_KEYS_PER_FRAME * most_frames
        {
            return Ok(None);
        }
        if let Motion::Frames(cubic) = &clip.motion {
            let rate = cubic.timing().0.rate;
            timing.add_multiples(Lattice { anchor: 0.0, rate }, max_rate.max(rate))?;
        } else {
            timing.add_lattices_of(&key_times(streamed(), &[])?)?;
        }
        Ok(Some(timing))
    }

    /// The frames that one of the clip's streams already consists of, if it does.
    pub fn frames_of(&self, subject: Subject) -> Result<Option<Schedule>> {
        let Motion::Cooked(cooked) = &self.clip.motion else {
            return Ok(self.frames.map(Schedule::even));
        };
        let (stream, times) = match &cooked.carrier {
            Some(carrier) if subject == Subject::Carrier => {
                (carrier, cooked.sections.carrier_times)
            }
            _ => (&cooked.poses, cooked.sections.pose_times),
        };
        Ok(Some(match StoredTimes::read(cooked.section(times)) {
            Some(times) => Schedule::at_times(try_collect((0..times.len()).map(|i| times.get(i)))?),
            None => Schedule::even(stream.grid),
        }))
    }

    /// Adds grids at 1, 2, 3, 4, 6, 8, 12 and so on times the lattice's rate, ending with the
    /// largest multiple that has neither too high a rate nor too many frames.
    fn add_multiples(&mut self, lattice: Lattice, max_rate: f64) -> Result<()> {
        let (most, mut multiple) = ((max_rate / lattice.rate).floor(), 1u64);
        while let Some(grid) =
            (Lattice { rate: lattice.rate * most.min(multiple as f64), ..lattice })
                .grid(&self.clip.span, false)
                .filter(|grid| grid.keys.count <= self.most_frames)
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

    /// Adds the grids that keys at these times lie on or near, or else grids that span the clip.
    fn add_lattices_of(&mut self, key_times: &[f64]) -> Result<()> {
        let (Span { start, end, .. }, max_rate) = (self.clip.span, self.max_rate);
        for frames in [0.0, ROUGHLY] {
            if let Some(lattice) = Lattice::of(key_times, frames, max_rate) {
                self.add_multiples(lattice, max_rate)?;
            }
        }
        sort_by(&mut self.grids, |a, b| {
            a.keys.rate.total_cmp(&b.keys.rate).then(a.origin.total_cmp(&b.origin))
        })?;
        self.grids.dedup_by_key(|grid| grid.keys.rate);
        if self.grids.is_empty() {
            let rate = (end - start).recip().clamp(f64::MIN_POSITIVE, max_rate);
            self.add_multiples(Lattice { anchor: start, rate }, max_rate)?;
        }
        Ok(())
    }
}
