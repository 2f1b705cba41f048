//! Measures the mean rates of a loop's root motion.
//!
//! A clip measures them the first time that they are asked for, and keeps them. Measuring allocates
//! nothing, and a clip that is never blended by its root motion opens without paying for it.

use crate::animation::clip::{Clip, Pace, Playback};
use crate::animation::skeleton::Transform;
use crate::kernel::Vector;
use crate::kernel::exponential::exp;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::{Kernels, Result, Vec3, field};

/// A lap's root motion is measured in this many steps, so that a curved path is followed.
const STEPS: usize = 32;

impl Clip {
    #[inline(always)]
    pub(crate) fn pace(&self) -> Result<&Pace> {
        self.pace.0.get().map_or_else(|| self.measure_pace(), Ok)
    }

    #[cold]
    #[inline(never)]
    #[allow(unsafe_code, reason = "it is inside `field!`, which is safe")]
    fn measure_pace(&self) -> Result<&Pace> {
        let (kernels, duration) = (Kernels::reproducible(), self.duration() - self.start());
        if !(self.loops() && self.travels() && duration > 0.0) {
            return Ok(self.pace.0.call_once(Pace::default));
        }
        let times: [f64; STEPS + 1] =
            core::array::from_fn(|step| self.start() + duration * (step as f64 / STEPS as f64));
        let (mut steps, mut turns) = ([Transform::IDENTITY; STEPS], [Vec3::ZERO; STEPS]);
        kernels.root_motion(&mut steps, Playback::new(&[self], 0, &times[..STEPS]), &times[1..])?;
        kernels.to_rotation_vector(&mut turns, field!(&steps, Transform, rotation))?;
        let turn = |step: usize| Vector::<f64>::from(turns[step]);
        // A step is a chord of the path, so it points the way that the character goes halfway
        // through the step's turn.
        let moved = |step: usize| exp(turn(step) * -0.25).rotate(steps[step].translation.into());
        let (velocity, speed) = mean_rate(&moved, duration);
        let (spin, turn_rate) = mean_rate(&turn, duration);
        Ok(self.pace.0.call_once(|| Pace { velocity, spin, speed, turn_rate }))
    }
}

/// The sum of a lap's steps per second, and the length of that. The length is given as 0 if the
/// steps mostly cancel, as when hips sway on the spot.
fn mean_rate(step: &dyn Fn(usize) -> Vector<f64>, duration: f64) -> (Vector<f64>, f64) {
    let length = |way: Vector<f64>| way.dot(way).sqrt();
    let (mut net, mut path) = (Vector::zero(), 0.0);
    for rate in (0..STEPS).map(|index| step(index) * duration.recip()) {
        (net, path) = (net + rate, path + length(rate));
    }
    match length(net) {
        _ if !path.is_finite() => (Vector::zero(), 0.0),
        progress if progress > 0.5 * path => (net, progress),
        _ => (net, 0.0),
    }
}
