//! Chooses the frames of a stream, by how closely exact frames at those times follow the motion.

use super::measure::Measure;
use super::reference::Reference;
use super::rig::Rig;
use super::schedule::Schedule;
use super::timing::Timing;
use super::write::are_floats;
use crate::Result;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{Transform, try_collect, try_extend, try_filled};
use alloc::vec::Vec;

/// The share of the tolerance that the choice of frames may take, which leaves the rest for
/// rounding.
const GRID_SHARE: f64 = 0.6;
/// The share that listed frames aim at. They all come near it, where few of a grid's do.
const LISTED_SHARE: f64 = 0.5;
/// The most pieces that a gap between frames is cut into at once.
const MOST_PIECES: f64 = 8.0;

/// The most evenly spaced frames that are taken in place of some listed ones. Even frames are
/// found without a search, and need no bytes for their times.
fn most_even_frames(listed: usize) -> usize {
    2 * listed + 32
}

/// Measures the error of interpolating between frames that are not rounded.
struct Resampling<'a, 'b> {
    reference: &'a mut Reference<'b>,
    measure: Measure<'a>,
    truth: Vec<Transform>,
    resampled: Vec<Transform>,
}

impl Resampling<'_, '_> {
    /// The share of the tolerance that `resampled` is out by at a time.
    fn share_at(&mut self, time: f64) -> Result<f64> {
        if self.reference.turning_halfway().next().is_some() {
            return Ok(f64::INFINITY);
        }
        self.reference.sample(time, &mut self.truth)?;
        Ok(self.measure.compare([&self.truth, &self.resampled], &[], time).share)
    }

    /// Adopts a schedule, and returns the largest share that it uses, unless that is above `limit`.
    fn adopt(&mut self, schedule: Schedule, limit: f64) -> Result<Option<f64>> {
        self.reference.schedule = schedule;
        let (checks, mut most) = (self.reference.check_count(), 0.0f64);
        self.reference.begin_pass(0.2, checks);
        for check in 0..checks {
            self.reference.progress.step();
            let time = self.reference.check_time(check);
            self.reference.resampled(time, &mut self.resampled)?;
            most = most.max(self.share_at(time)?);
            if most > limit {
                return Ok(None);
            }
        }
        Ok(Some(most))
    }

    /// The share that frames at two times use between them.
    fn share_between(&mut self, ends @ [from, to]: [f64; 2]) -> Result<f64> {
        let mut most = 0.0f64;
        for t in [0.25, 0.5, 0.75] {
            let time = from + (to - from) * f64::from(t);
            self.reference.interpolated(ends, (time, t), &mut self.resampled)?;
            most = most.max(self.share_at(time)?);
        }
        Ok(most)
    }

    /// The times of the keys, and as many more between them as curved motion needs. It is `None` if
    /// that takes more frames, or a higher rate, than the timing allows.
    fn listed_times(&mut self, timing: &Timing<'_>) -> Result<Option<Vec<f64>>> {
        let Some((&first, later)) = timing.corners.split_first() else { return Ok(None) };
        // `waiting` has the times that are still to come, with the next on top.
        let (mut times, mut waiting) =
            (try_filled(first, 1)?, try_collect(later.iter().rev().copied())?);
        let (in_floats, mut from) = (are_floats(&timing.corners), first);
        while let Some(&to) = waiting.last() {
            if times.len() + waiting.len() > timing.most_frames {
                return Ok(None);
            }
            let share = self.share_between([from, to])?;
            // The error of a chord falls with the square of its length.
            let wanted = if share.is_finite() { (share / LISTED_SHARE).sqrt().ceil() } else { 2.0 };
            let pieces = wanted.min(MOST_PIECES).min(((to - from) * timing.max_rate).floor());
            let (before, mut next) = (waiting.len(), to);
            for piece in (1..pieces as u32).rev() {
                let time = from + (to - from) * f64::from(piece) / pieces;
                let time = if in_floats { f64::from(time as f32) } else { time };
                if from < time && time < next {
                    try_extend(&mut waiting, [time].into_iter())?;
                    next = time;
                }
            }
            if waiting.len() > before {
                continue;
            } else if share > 1.0 {
                return Ok(None);
            }
            try_extend(&mut times, waiting.pop().into_iter())?;
            from = to;
        }
        Ok((times.len() > 1).then_some(times))
    }

    fn choose(&mut self, timing: &Timing<'_>) -> Result<Option<f64>> {
        let mut grids = timing.grids.iter().peekable();
        let mut first_grid_that_holds = |own: &mut Self, most_frames: usize| {
            while let Some(&grid) = grids.next_if(|grid| grid.keys.count <= most_frames) {
                if let Some(share) = own.adopt(Schedule::even(grid), GRID_SHARE)? {
                    return Ok(Some(share));
                }
            }
            Result::Ok(None)
        };
        if let Some(share) = first_grid_that_holds(self, most_even_frames(timing.corners.len()))? {
            return Ok(Some(share));
        }
        let listed = self.listed_times(timing)?;
        let most = listed.as_ref().map_or(usize::MAX, |times| most_even_frames(times.len()));
        match (first_grid_that_holds(self, most)?, listed) {
            (None, Some(times)) => self.adopt(Schedule::at_times(times), 1.0),
            (share, _) => Ok(share),
        }
    }
}

/// Gives the reference the frames that suit it best, and returns the share of the tolerance that
/// they use. It is `None` if no frames that the timing allows are close enough.
pub fn choose_frames(
    reference: &mut Reference<'_>,
    rig: &Rig,
    timing: &Timing<'_>,
) -> Result<Option<f64>> {
    let share = match timing.frames_of(reference.subject())? {
        Some(schedule) => {
            (reference.schedule, reference.is_frames) = (schedule, true);
            Some(0.0)
        }
        None => {
            let pose = || try_filled(Transform::IDENTITY, rig.joints.len());
            let measure = Measure::new(rig)?;
            Resampling { reference, measure, truth: pose()?, resampled: pose()? }.choose(timing)?
        }
    };
    if share.is_some() {
        reference.find_sweeps(rig)?;
    }
    Ok(share)
}
