//! One joint's step of cyclic coordinate descent. `effector` and `goal` are relative to the joint,
//! in its frame.

use crate::kernel::exponential::{exp, pow};
use crate::kernel::geometry::arc;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::FloatLanes;

/// A vector whose squared length is below this has no reliable direction. The unit is the chain's
/// length.
const SHORTEST_SQUARE: f32 = 1e-12;

/// The turn that points `effector` at `goal`, to the power `weight` if there is one.
#[inline(always)]
pub fn ball_turn<L: FloatLanes>(
    effector: Vector<L>,
    goal: Vector<L>,
    weight: Option<f32>,
) -> Quaternion<L> {
    let (from, to, shortest) = (effector.dot(effector), goal.dot(goal), L::splat(SHORTEST_SQUARE));
    let (from_unit, to_unit) = (shortest.max(from).sqrt().recip(), shortest.max(to).sqrt().recip());
    let mut turn = arc(effector * from_unit, goal * to_unit);
    if let Some(weight) = weight {
        turn = pow(turn, L::splat(weight));
    }
    Quaternion::select(from.min(to).gt(shortest), turn, Quaternion::identity())
}

/// The sine and cosine of the angle about the unit `axis` from one vector to another, times the
/// lengths that they have across it.
#[inline(always)]
pub fn angle_about<L: FloatLanes>(from: Vector<L>, to: Vector<L>, axis: Vector<L>) -> (L, L) {
    (axis.dot(from.cross(to)), from.dot(axis).neg_mul_add(to.dot(axis), from.dot(to)))
}

/// The share `weight` of the turn about the unit `axis` that brings `effector` nearest to `goal`.
#[inline(always)]
pub fn hinge_turn<L: FloatLanes>(
    effector: Vector<L>,
    goal: Vector<L>,
    axis: Vector<L>,
    weight: f32,
) -> Quaternion<L> {
    let (sin, cos) = angle_about(effector, goal, axis);
    let defined = (sin.abs() + cos.abs()).gt(L::splat(SHORTEST_SQUARE * 1e4));
    exp(axis * (math::atan2(sin, cos) * (0.5 * weight)).keep_if(defined))
}

/// Extrapolates beyond `q` by about the fraction `momentum` of the step from `previous` to `q`.
#[inline(always)]
pub fn coasted<L: FloatLanes>(
    q: Quaternion<L>,
    previous: Quaternion<L>,
    momentum: L,
) -> Quaternion<L> {
    let ahead = (q - previous).mul_add(momentum, q);
    ahead.scaled(ahead.dot(ahead).sqrt().recip())
}
