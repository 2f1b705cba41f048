//! The times of the frames of a stream, which are evenly spaced or listed.

use crate::animation::clip::cooked::stream::FrameGrid;
use crate::track::{EvenKeys, Moment, Playhead, Timeline};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use alloc::vec::Vec;

pub struct Schedule {
    /// For listed frames, this has their number and their mean rate.
    pub grid: FrameGrid,
    /// The time of each frame, or nothing if they are evenly spaced.
    pub listed: Vec<f64>,
}

impl Schedule {
    pub fn even(grid: FrameGrid) -> Self {
        Self { grid, listed: Vec::new() }
    }

    /// Frames at two or more rising times.
    pub fn at_times(listed: Vec<f64>) -> Self {
        let (origin, count) = (listed[0], listed.len());
        let rate =
            ((count - 1) as f64 / (listed[count - 1] - origin)).clamp(f64::MIN_POSITIVE, f64::MAX);
        Self { grid: FrameGrid { origin, keys: EvenKeys { rate, count }, steps: false }, listed }
    }

    /// The two frames of a stream in which nothing moves.
    pub fn still(origin: f64) -> Self {
        Self::even(FrameGrid { origin, keys: EvenKeys { rate: 1.0, count: 2 }, steps: false })
    }

    pub fn count(&self) -> usize {
        self.grid.keys.count
    }

    /// The time of a frame, or of a point between two frames.
    pub fn time(&self, frame: f64) -> f64 {
        match self.listed.get(frame as usize..) {
            Some(&[before, after, ..]) => before + (after - before) * frame.fract(),
            Some(&[last]) => last,
            _ => self.grid.time(frame),
        }
    }

    pub fn locate(&self, time: f64) -> Moment {
        let timeline =
            Timeline { time: |frame: usize| self.listed[frame], keys: self.listed.len() };
        match self.listed.is_empty() {
            true => self.grid.locate(Playhead::within(time)),
            false => timeline.locate(Playhead::within(time), usize::MAX),
        }
    }
}
