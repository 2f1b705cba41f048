//! Inertialisation: the offset from a new motion to an old one dies away along a cubic.
//!
//! After t seconds of a duration T, the offset is the sum of two terms:
//!
//! - its start, times (1 − t/T)²·(1 + 2t/T), which falls smoothly from 1 to 0;
//! - its rate, times t·(1 − t/F)², which keeps the velocity at the switch. This is the overshoot,
//!   and it peaks at 4/27 of the rate times F.
//!
//! F is usually T. Where that would overshoot beyond a limit, F is the shorter time whose peak is
//! the limit, and the second term is 0 from then on. The velocity is continuous either way.

use crate::kernel::exponential::{from_rotation_vector, logs_of_products};
use crate::kernel::spline::{inverse_jacobian, jacobian};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{FloatLanes, Mask};

/// An offset at the switch, and its rate then. For rotations it is a rotation vector.
#[derive(Clone, Copy)]
pub struct Offset<L> {
    pub start: Vector<L>,
    pub rate: Vector<L>,
}

/// The greatest overshoot of a rotation: 30°. With a duration of 0.25 s, that is reached by a
/// difference in velocity of 14 rad/s.
const MOST_TURN: f32 = core::f32::consts::FRAC_PI_6;
/// The greatest overshoot of a scale.
pub const MOST_GROWTH: f32 = 0.5;

/// A limit on overshoot, stored as the factor that turns the length of an offset's rate into 1/F.
/// With 0, any overshoot is allowed.
#[derive(Clone, Copy)]
pub struct OvershootLimit(pub f32);

impl OvershootLimit {
    /// Limits the overshoot to `limit`. A limit that is not positive means no limit.
    #[inline(always)]
    pub fn within(limit: f32) -> Self {
        Self(if limit >= f32::MIN_POSITIVE { (4.0 / 27.0) / limit } else { 0.0 })
    }
}

/// The weights of an offset's start and rate at some time.
#[derive(Clone, Copy)]
pub struct FadeWeights {
    start: f32,
    /// The weight of the rate when F is the duration, as it usually is.
    rate: f32,
    /// For any F, the weight of the rate is (1 − t/F)·(a + b·t/F). These are a and b.
    factor: [f32; 2],
    elapsed: f32,
    duration: f32,
}

impl FadeWeights {
    /// The weights that give the offset after `elapsed` seconds, which is less than `duration`.
    #[inline(always)]
    pub fn of_value(elapsed: f64, duration: f64) -> Self {
        let elapsed = elapsed.max(0.0);
        let done = elapsed / duration;
        let start = (1.0 - done) * (1.0 - done) * (2.0 * done + 1.0);
        Self::new(start, [elapsed, -elapsed], [elapsed, duration, done])
    }

    /// The weights that give the offset's rate of change, which is 0 before the transition starts.
    #[inline(always)]
    pub fn of_rate(elapsed: f64, duration: f64) -> Self {
        let factor = if elapsed < 0.0 { [0.0; 2] } else { [1.0, -3.0] };
        let elapsed = elapsed.max(0.0);
        let done = elapsed / duration;
        Self::new(-6.0 * (1.0 - done) * done / duration, factor, [elapsed, duration, done])
    }

    #[inline(always)]
    fn new(start: f64, [a, b]: [f64; 2], [elapsed, duration, done]: [f64; 3]) -> Self {
        Self {
            start: start as f32,
            rate: ((1.0 - done) * (a + b * done)) as f32,
            factor: [a as f32, b as f32],
            elapsed: elapsed as f32,
            duration: duration as f32,
        }
    }

    /// The weight of a rate whose squared length is `square`. A rate that would overshoot the limit
    /// fades in a shorter time.
    #[inline(always)]
    fn rate_weight<L: FloatLanes>(&self, square: L, OvershootLimit(factor): OvershootLimit) -> L {
        let (usual, per_unit_rate) = (L::splat(self.rate), factor * self.duration);
        let overshoots = (square * (per_unit_rate * per_unit_rate)).gt(L::one());
        if !overshoots.any() {
            return usual;
        }
        let (done, [a, b]) = (square.sqrt() * (factor * self.elapsed), self.factor);
        let weight = (L::one() - done) * done.mul_add(L::splat(b), L::splat(a));
        L::select(overshoots, weight.keep_if(done.lt(L::one())), usual)
    }
}

impl<L: FloatLanes> Offset<L> {
    /// The offset between two rotations, each with its angular velocity in the parent's frame. The
    /// rate goes through the inverse Jacobian, since the plain difference of the velocities would
    /// preserve the old velocity only for a small offset.
    #[inline(always)]
    pub fn of_rotations(
        (old, old_velocity): (Quaternion<L>, Vector<L>),
        (new, new_velocity): (Quaternion<L>, Vector<L>),
    ) -> Self {
        let turn = old.mul_conjugate(new);
        let start = logs_of_products([turn], 2.0)[0];
        Self { start, rate: inverse_jacobian(start, old_velocity - turn.rotate(new_velocity)) }
    }

    /// The offset or its rate of change, whichever `weights` were made for.
    #[inline(always)]
    pub fn at(self, weights: FadeWeights, limit: OvershootLimit) -> Vector<L> {
        let weight = weights.rate_weight(self.rate.dot(self.rate), limit);
        self.start.mul_add(L::splat(weights.start), self.rate * weight)
    }

    #[inline(always)]
    fn rotation_at(self, weights: FadeWeights) -> Vector<L> {
        self.at(weights, OvershootLimit::within(MOST_TURN))
    }

    /// The offset as a rotation, which multiplies the new motion's rotation on the left.
    #[inline(always)]
    pub fn turn(self, value: FadeWeights) -> Quaternion<L> {
        from_rotation_vector(self.rotation_at(value))
    }

    /// The angular velocity of the result, from that of the new rotation.
    #[inline(always)]
    pub fn angular_velocity(
        self,
        value: FadeWeights,
        rate: FadeWeights,
        new: Vector<L>,
    ) -> Vector<L> {
        let offset = self.rotation_at(value);
        jacobian(offset, self.rotation_at(rate)) + from_rotation_vector(offset).rotate(new)
    }
}
