//! Transitions by inertialisation: only the new motion is played, and an offset dies away.

mod apply;
mod running;
mod start;
mod state;

pub use start::MovingPoses;
pub use state::transition_size;

use crate::simd::BLOCK;
use crate::{ErrorKind, Floats, Grid, Result};
use core::ops::Range;
use running::Running;
use state::State;

/// `start_transitions` and `apply_transitions` work on this many groups of joints at a time, on the
/// stack.
const TILE_GROUPS: usize = 8;
const TILE_JOINTS: usize = TILE_GROUPS * BLOCK;

/// A transition of no more seconds than this is a cut, since its velocities could overflow.
const CUT: f64 = 1e-6;

/// Each character's inertialised transition. Once its elapsed time reaches its duration, a
/// character is not in transition, and its state is not read. So a duration of 0 is an instant cut.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Transitions<'a> {
    /// A row of [`transition_size`] adjacent `f32`s per character, from
    /// [`start_transitions`](crate::Kernels::start_transitions).
    pub states: Grid<'a, f32>,
    /// The duration of each character's transition, in seconds. A microsecond or less is an instant
    /// cut.
    pub durations: Floats<'a>,
    /// The seconds since each character's transition started. You advance this each frame. A
    /// negative time holds the transition at its start.
    pub elapsed: Floats<'a>,
}

impl<'a> Transitions<'a> {
    /// Transitions with these states, durations and elapsed times.
    pub fn new(
        states: impl Into<Grid<'a, f32>>,
        durations: impl Into<Floats<'a>>,
        elapsed: impl Into<Floats<'a>>,
    ) -> Self {
        Self { states: states.into(), durations: durations.into(), elapsed: elapsed.into() }
    }

    #[inline(never)]
    pub(super) fn check_shape(&self, characters: usize, joints: usize) -> Result<()> {
        state::check(&self.states, characters, joints)?;
        self.durations.expect_len(characters)?;
        self.elapsed.expect_len(characters)
    }

    /// Checks the times of these characters.
    #[inline(never)]
    pub(super) fn check_times(&self, characters: Range<usize>) -> Result<()> {
        for character in characters {
            let (elapsed, duration) = self.times(character);
            if elapsed.is_nan() || !(duration as f32).is_finite() {
                return Err(ErrorKind::NonFiniteTime.at(character));
            }
        }
        Ok(())
    }

    /// A character's elapsed time and duration, in that order.
    #[inline(always)]
    fn times(&self, character: usize) -> (f64, f64) {
        let [elapsed] = self.elapsed.get_f64(character).unwrap_or_default();
        let [duration] = self.durations.get_f64(character).unwrap_or_default();
        (elapsed, duration)
    }

    /// The character's transition, unless it is over.
    #[inline(always)]
    pub(super) fn of(&self, character: usize) -> Option<Running<'a>> {
        let (elapsed, duration) = self.times(character);
        if elapsed < duration && duration > CUT {
            return Some(Running::new(State::new(&self.states, character)?, elapsed, duration));
        }
        None
    }
}
