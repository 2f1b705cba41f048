//! How much each clip counts in the tempo of a mix.
//!
//! In one cycle of a mix, clips with weights wᵢ, speeds vᵢ and cycles of Tᵢ seconds cover the
//! distance Σ wᵢ·vᵢ·Tᵢ. For the speed to be Σ wᵢ·vᵢ, which is what was asked for, the cycle must
//! last Σ wᵢ·vᵢ·Tᵢ / Σ wᵢ·vᵢ. That is the mean of the durations with each weight multiplied by its
//! clip's speed. So a clip's *influence* on the tempo is its speed, and an idle has none. Where no
//! clip of a mix travels, rates of turning take the place of speeds.

use crate::animation::clip::{Clip, Playback};
use crate::animation::skeleton::Transform;
use crate::kernel::Vector;
use crate::{Kernels, Result, Vec3, field};

/// A lap's root motion is measured in this many steps, so that a curved path is followed.
const STEPS: usize = 32;
/// A clip with less than this fraction of the fastest clip's speed does not count as travelling.
const SLOWEST_TRAVEL: f64 = 0.02;
/// A clip that turns by fewer radians a second than this does not count as turning.
const SLOWEST_TURN: f64 = 0.1;
/// The influence of each kind of clip, relative to the kind that ranks above it. It is too small to
/// matter until the higher kind has no weight, which saves a branch in each frame.
const OUTRANKED: f64 = 1e-15;

/// The influence of a clip that does not travel, turn or have footfalls.
pub const IDLE_INFLUENCE: f64 = OUTRANKED * OUTRANKED * OUTRANKED;

/// How fast a clip's root motion goes, over a whole lap.
#[derive(Clone, Copy, Default)]
pub struct Pace {
    pub speed: f64,
    /// In radians a second.
    turn_rate: f64,
}

impl Pace {
    /// Measures a clip, whose duration must be positive.
    #[allow(unsafe_code, reason = "it is inside `field!`, which is safe")]
    pub fn of(clip: &Clip) -> Result<Self> {
        let (kernels, duration) = (Kernels::reproducible(), clip.duration() - clip.start());
        let times: [f64; STEPS + 1] =
            core::array::from_fn(|step| clip.start() + duration * step as f64 / STEPS as f64);
        let (mut steps, mut turns) = ([Transform::IDENTITY; STEPS], [Vec3::ZERO; STEPS]);
        kernels.root_motion(&mut steps, Playback::new(&[clip], 0, &times[..STEPS]), &times[1..])?;
        kernels.to_rotation_vector(&mut turns, field!(&steps, Transform, rotation))?;
        let rate = |steps| Some(progress(steps) / duration).filter(|rate| rate.is_finite());
        Ok(Self {
            speed: rate(&steps.map(|step| step.translation)).unwrap_or(0.0),
            turn_rate: rate(&turns).unwrap_or(0.0),
        })
    }

    /// What the clip's weight is multiplied by in the mean of the durations. Clips that travel come
    /// first, then those that turn on the spot, then those that have footfalls, and idles last.
    pub fn influence(self, top_speed: f64, has_footfalls: bool) -> f64 {
        if self.speed > SLOWEST_TRAVEL * top_speed {
            self.speed / top_speed
        } else if self.turn_rate > SLOWEST_TURN {
            self.turn_rate * OUTRANKED
        } else if has_footfalls {
            OUTRANKED * OUTRANKED
        } else {
            IDLE_INFLUENCE
        }
    }
}

/// The length of the sum of some steps, or 0 if they mostly cancel, as when hips sway on the spot.
fn progress(steps: &[Vec3; STEPS]) -> f64 {
    let length = |way: Vector<f64>| way.dot(way).sqrt();
    let net = length(steps.iter().fold(Vector::zero(), |sum, &step| sum + Vector::from(step)));
    let path: f64 = steps.iter().map(|&step| length(step.into())).sum();
    if net > 0.5 * path { net } else { 0.0 }
}
