//! Keeping a mix on course when its clips go or turn different ways.
//!
//! The clips of a mix share a phase. So in a frame of Δt seconds each plays for a different time Δtᵢ,
//! and one with a longer cycle plays for longer. A plain mean of the steps therefore leans towards
//! that clip, where the caller asked for the mean of the velocities and of the rates of turning.
//!
//! 1. A mix does not store Δt. But the tempo makes Δt the mean of the Δtᵢ, each weighted by its
//!    clip's weight times its [influence](super::influence), so [`FrameTime`] gets it back exactly.
//! 2. Each clip's step is then topped up by what its mean rates cover between Δtᵢ and Δt.
//!
//! The mean rates of an idle are zero however it sways, so it is never steered. For straight clips
//! that go the same way, the corrections cancel.

use super::influence::influence_of_motion;
use crate::animation::clip::Pace;
use crate::kernel::Vector;

/// The sums from which the time of one mix's frame is found.
#[derive(Clone, Copy, Default)]
pub struct FrameTime {
    weighted_seconds: f64,
    weights: f64,
}

impl FrameTime {
    /// Adds a clip that played for `seconds`, which are not negative.
    #[inline(always)]
    pub fn add(&mut self, pace: &Pace, top_speed: f64, seconds: f64, weight: f64) {
        if let Some(influence) = influence_of_motion(pace, top_speed)
            && weight > 0.0
            && seconds != 0.0
        {
            self.weighted_seconds += weight * influence * seconds;
            self.weights += weight * influence;
        }
    }

    /// What to add to the rotation vector and the translation of a clip that played for `seconds`,
    /// which are negative if it played backwards. There is nothing to add if the clip is paused, or
    /// if no clip of the mix travels or turns.
    #[inline(always)]
    pub fn correction(self, pace: &Pace, seconds: f64) -> Option<[Vector<f64>; 2]> {
        let frame = (self.weighted_seconds / self.weights).copysign(seconds);
        let missing = frame - seconds;
        // In t seconds a clip that turns moves by velocity·t + spin × velocity·t²/2.
        let velocity = pace.velocity + pace.spin.cross(pace.velocity) * (0.5 * (frame + seconds));
        (seconds != 0.0 && frame.is_finite()).then_some([pace.spin * missing, velocity * missing])
    }
}
