//! Angles, arcs and splits of rotations.

use super::exponential::{difference, exp, short_log};
use super::interpolate::{kept_unit, normalize_near_unit};
use super::{Quaternion, Vector};
use crate::Frame;
use crate::math;
use crate::simd::{Lanes, Mask, cold_path};
use core::f64::consts::FRAC_PI_2;

/// The rotation angle from `a` to `b`, in 0..π.
#[inline(always)]
pub fn angle_between<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>) -> L {
    let turn = difference(a, b, Frame::Body);
    (math::atan2(turn.v.dot(turn.v).sqrt(), turn.w) * L::constant(2.0)).tainted_by(turn.w)
}

/// The sine of half of [`angle_between`].
#[inline(always)]
pub fn half_angle_sine<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>) -> L {
    difference(a, b, Frame::Body).normalize().v.rescale().length()
}

/// The shortest rotation from one unit vector to another.
#[inline(always)]
pub fn arc<L: Lanes>(from: Vector<L>, to: Vector<L>) -> Quaternion<L> {
    // Working from the sum keeps the digits that `from × to` would lose near a half turn.
    let sum = from + to;
    let mut turn = Quaternion::new(from.cross(sum), sum.dot(sum) * L::constant(0.5));
    // Any closer to opposite than this, and rounding would decide the axis.
    let opposite = turn.v.dot(turn.v).lt(L::by_precision(6e-14, 1e-30)) & turn.w.lt(L::one());
    if opposite.any() {
        cold_path();
        turn = Quaternion::select(opposite, Quaternion::new(from.perpendicular(), L::zero()), turn);
    }
    turn.scaled(turn.dot(turn).sqrt().recip())
}

/// [`arc`] for any lengths; the identity if either vector is zero.
#[inline(always)]
pub fn rotation_between<L: Lanes>(from: Vector<L>, to: Vector<L>) -> Quaternion<L> {
    let (from, to) = (from.rescale(), to.rescale());
    let turn = arc(Vector::from_array(from.unit()), Vector::from_array(to.unit()));
    let undefined = from.was_zero() | to.was_zero();
    if !undefined.any() {
        return turn;
    }
    cold_path();
    Quaternion::select(undefined, Quaternion::identity().tainted_by(turn.w), turn)
}

#[inline(always)]
pub fn rotate_towards<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, max_angle: L) -> Quaternion<L> {
    let way = short_log(difference(a, b, Frame::Body));
    let remaining = way.dot(way).sqrt();
    let allowed = (max_angle * L::constant(0.5)).tainted_by(max_angle);
    let step = (remaining - L::constant(FRAC_PI_2)).max(allowed);
    let arrived = remaining.le(allowed);
    // Lanes that arrive take no step, which keeps them off the long path of `exp`.
    let fraction = (step / remaining).keep_if(!(arrived | remaining.eq(L::zero())));
    Quaternion::select(arrived, b, kept_unit(a * exp(way * fraction.tainted_by(allowed))))
}

/// (swing, twist), with q = swing·twist and the twist about `axis`.
#[inline(always)]
pub fn swing_twist<L: Lanes>(q: Quaternion<L>, axis: Vector<L>) -> (Quaternion<L>, Quaternion<L>) {
    let scaled = axis.rescale();
    let axis = Vector::from_array(scaled.unit());
    let along = q.v.dot(axis) * L::one().keep_if(!scaled.was_zero());
    let [sin, cos] = math::normalize([along, q.w], [0.0, 1.0]);
    // Any error in the twist's length would show twice in swing·twist.
    let twist = normalize_near_unit(Quaternion::new(axis * sin, cos)).positive();
    (q.mul_conjugate(twist), twist)
}
