//! How much each clip counts in the tempo of a mix.
//!
//! In one cycle of a mix, clips with weights wᵢ, speeds vᵢ and cycles of Tᵢ seconds cover the
//! distance Σ wᵢ·vᵢ·Tᵢ. For the speed to be Σ wᵢ·vᵢ, which is what was asked for, the cycle must
//! last Σ wᵢ·vᵢ·Tᵢ / Σ wᵢ·vᵢ. That is the mean of the durations with each weight multiplied by its
//! clip's speed. So a clip's *influence* on the tempo is its speed, and an idle has none. Where no
//! clip of a mix travels, rates of turning take the place of speeds.

use crate::Result;
use crate::animation::clip::{Clip, Pace};

/// A clip with less than this fraction of the fastest clip's speed does not count as travelling.
const SLOWEST_TRAVEL: f64 = 0.02;
/// A clip that turns by fewer radians a second than this does not count as turning.
const SLOWEST_TURN: f64 = 0.1;
/// The influence of each kind of clip, relative to the kind that ranks above it. It is too small to
/// matter until the higher kind has no weight, which saves a branch in each frame.
const OUTRANKED: f64 = 1e-15;

/// The influence of a clip that does not travel, turn or have footfalls.
pub const IDLE_INFLUENCE: f64 = OUTRANKED * OUTRANKED * OUTRANKED;

/// The speed of the fastest clip of a list.
pub fn top_speed<'a>(mut clips: impl Iterator<Item = &'a Clip>) -> Result<f64> {
    clips.try_fold(0.0, |top, clip| Ok(clip.pace()?.speed.max(top)))
}

/// What a clip's weight is multiplied by in the mean of the durations. Clips that travel come
/// first, then those that turn on the spot, then those that have footfalls, and idles last.
pub fn influence(pace: &Pace, top_speed: f64, has_footfalls: bool) -> f64 {
    let otherwise = if has_footfalls { OUTRANKED * OUTRANKED } else { IDLE_INFLUENCE };
    influence_of_motion(pace, top_speed).unwrap_or(otherwise)
}

/// The influence of a clip that travels or turns, or `None` if the clip does neither.
#[inline(always)]
pub fn influence_of_motion(pace: &Pace, top_speed: f64) -> Option<f64> {
    if pace.speed > SLOWEST_TRAVEL * top_speed {
        Some(pace.speed / top_speed)
    } else {
        (pace.turn_rate > SLOWEST_TURN).then_some(pace.turn_rate * OUTRANKED)
    }
}
