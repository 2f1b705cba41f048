//! Inertialisation: the offset from a new motion to an old one dies away along a cubic.

use super::exponential::{from_rotation_vector, logs_of_products};
use super::spline::{inverse_jacobian, jacobian};
use super::{Quaternion, Vector};
use crate::simd::FloatLanes;

/// An offset at the switch, and its rate then. For rotations it is a rotation vector.
#[derive(Clone, Copy)]
pub struct Offset<L> {
    pub start: Vector<L>,
    pub rate: Vector<L>,
}

/// The weights of an offset's start and rate.
#[derive(Clone, Copy)]
pub struct Shares([f32; 2]);

impl Shares {
    /// Those that give the offset after `elapsed`, which is less than `duration`.
    #[inline(always)]
    pub fn of_value(elapsed: f64, duration: f64) -> Self {
        let done = elapsed.max(0.0) / duration;
        let fade = (1.0 - done) * (1.0 - done);
        Self([(fade * (2.0 * done + 1.0)) as f32, (fade * done * duration) as f32])
    }

    /// Those that give its rate.
    #[inline(always)]
    pub fn of_rate(elapsed: f64, duration: f64) -> Self {
        let done = elapsed.max(0.0) / duration;
        let left = if elapsed < 0.0 { 0.0 } else { 1.0 - done };
        Self([(-6.0 * left * done / duration) as f32, (left * (1.0 - 3.0 * done)) as f32])
    }
}

impl<L: FloatLanes> Offset<L> {
    /// From rotations with their angular velocities in the parent's frame. The plain difference of
    /// the velocities would keep the old one only for a small offset.
    #[inline(always)]
    pub fn of_rotations(
        (old, old_velocity): (Quaternion<L>, Vector<L>),
        (new, new_velocity): (Quaternion<L>, Vector<L>),
    ) -> Self {
        let turn = old.mul_conjugate(new);
        let start = logs_of_products([turn], 2.0)[0];
        Self { start, rate: inverse_jacobian(start, old_velocity - turn.rotate(new_velocity)) }
    }

    #[inline(always)]
    pub fn at(self, Shares([start, rate]): Shares) -> Vector<L> {
        self.start.mul_add(L::splat(start), self.rate * L::splat(rate))
    }

    /// What multiplies the new rotation on the left.
    #[inline(always)]
    pub fn turn(self, value: Shares) -> Quaternion<L> {
        from_rotation_vector(self.at(value))
    }

    /// The angular velocity of the result, from that of the new rotation.
    #[inline(always)]
    pub fn angular_velocity(self, value: Shares, rate: Shares, new: Vector<L>) -> Vector<L> {
        jacobian(self.at(value), self.at(rate)) + self.turn(value).rotate(new)
    }
}
