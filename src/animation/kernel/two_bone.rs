//! Two-bone IK from half-angle identities, with no trigonometric function.

use super::transform::mirrored_axis;
use crate::kernel::geometry::arc;
use crate::kernel::interpolate::kept_unit;
use crate::kernel::interpolate::slerp_within;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{FloatLanes, Mask, cold_path};

/// Directions whose angle has a squared sine below this are in line.
const IN_LINE: f32 = 1e-8;
/// A target that is missed by at most this share of the limb's length is reached.
const REACHED: f32 = 1e-5;
/// The share of its distance from the origin that a joint's position may be off by.
const POSITION_ROUNDING: f32 = 1e-6;

/// All in one space.
#[derive(Clone, Copy)]
pub struct Problem<L> {
    pub upper: Vector<L>,
    pub lower: Vector<L>,
    /// From the first joint.
    pub target: Vector<L>,
    /// Zero for the normal of the plane that the bones lie in.
    pub hinge: Vector<L>,
    pub pole: Vector<L>,
    pub weight: L,
    pub softening: f32,
}

#[derive(Clone, Copy)]
pub struct Solution<L> {
    /// Turns the lower bone about the middle joint.
    pub bend: Quaternion<L>,
    /// Then turns both bones about the first joint.
    pub aim: Quaternion<L>,
    /// 1 or 0.
    pub reached: L,
}

/// (cosine, sine) of half the angle of a point at distance `radius`, of any length and sign.
#[inline(always)]
fn half_angle<L: FloatLanes>(cos: L, sin: L, radius: L) -> (L, L) {
    let (obtuse, sum) = (cos.is_negative(), radius + cos.abs());
    (L::select(obtuse, sin, sum), L::select(obtuse, sum, sin))
}

/// The rotation about a unit axis with a half-angle sine and cosine of any common length; the
/// identity where `undefined`.
#[inline(always)]
fn about<L: FloatLanes>(axis: Vector<L>, sin: L, cos: L, undefined: L::Mask) -> Quaternion<L> {
    let (sin, cos) = (sin.keep_if(!undefined), L::select(undefined, L::one(), cos));
    let [sin, cos] = math::normalize([sin, cos], [0.0, 1.0]);
    Quaternion::new(axis * sin, cos)
}

/// The unit axis to bend about. A straight limb bends towards the pole, or failing that anywhere.
#[inline(always)]
fn bend_axis<L: FloatLanes>(problem: &Problem<L>) -> Vector<L> {
    let &Problem { upper, lower, hinge, pole, .. } = problem;
    let (normal, derived) = (upper.cross(lower), hinge.dot(hinge).eq(L::zero()));
    let mut axis = Vector::select(derived, normal, hinge);
    let straight = derived & normal.dot(normal).le(upper.dot(upper) * lower.dot(lower) * IN_LINE);
    if straight.any() {
        cold_path();
        let longer = Vector::select(upper.dot(upper).lt(lower.dot(lower)), lower, upper);
        let along = Vector::from_array(longer.rescale().unit());
        let across = pole.cross(along);
        let no_help = across.dot(across).le(pole.dot(pole) * IN_LINE);
        axis =
            Vector::select(straight, Vector::select(no_help, along.perpendicular(), across), axis);
    }
    Vector::from_array(axis.rescale().unit())
}

/// Leaves a distance alone until the last `softening` of `reach`, and then nears `reach` smoothly.
#[inline(always)]
fn soften<L: FloatLanes>(distance: L, reach: L, softening: f32) -> L {
    let range = reach * softening;
    let start = reach - range;
    let excess = distance - start;
    let share = math::normalize([excess, range], [0.0, 1.0])[0];
    L::select(excess.gt(L::zero()), share.mul_add(range, start), distance)
}

#[inline(always)]
pub fn solve<L: FloatLanes>(problem: &Problem<L>) -> Solution<L> {
    L::out_of_line(
        #[inline(always)]
        || solution(problem),
    )
}

#[inline(always)]
fn solution<L: FloatLanes>(problem: &Problem<L>) -> Solution<L> {
    let &Problem { upper, lower, target, pole, weight, softening, .. } = problem;
    let axis = bend_axis(problem);

    // Bending changes nothing along the axis, so the triangle lies across it.
    let (upper_rise, lower_rise) = (upper.dot(axis), lower.dot(axis));
    let (upper_flat, lower_flat) =
        (axis.mul_add(-upper_rise, upper), axis.mul_add(-lower_rise, lower));
    let (a, b) = (upper_flat.dot(upper_flat).sqrt(), lower_flat.dot(lower_flat).sqrt());
    let rise_square = (upper_rise + lower_rise) * (upper_rise + lower_rise);
    let longest = (a + b).mul_add(a + b, rise_square);
    let shortest = (a - b).mul_add(a - b, rise_square);

    let target = target.rescale();
    let (distance, reach) = (target.length(), longest.sqrt());
    let wanted = if softening > 0.0 { soften(distance, reach, softening) } else { distance };
    let span = shortest.max(longest.min(wanted * wanted));
    let (cos, sin) = ((span - shortest).sqrt(), (longest - span).sqrt());
    let (old_cos, old_sin) =
        half_angle(upper_flat.dot(lower_flat), axis.dot(upper_flat.cross(lower_flat)), a * b);
    let mut bend = about(
        axis,
        cos.neg_mul_add(old_sin, sin * old_cos),
        sin.mul_add(old_sin, cos * old_cos),
        (a * b).le(longest * 1e-6),
    );

    // A limb folded onto its first joint has no direction but that of the hinge's other side.
    let end = upper + bend.rotate(lower);
    let folded = end.dot(end).le(longest * 1e-12);
    let from = Vector::from_array(Vector::select(folded, axis.cross(upper), end).rescale().unit());
    let aimless = target.was_zero() | longest.eq(L::zero());
    let to = Vector::select(aimless, from, Vector::from_array(target.unit()));
    let swing = arc(from, to);
    let knee = swing.rotate(from.cross(axis));
    // Crossing with `to` twice drops the part of the pole along it without cancellation.
    let sideways = to.cross(pole);
    let (cos, sin) = (knee.dot(sideways.cross(to)), -knee.dot(sideways));
    let square = math::dot([cos, sin], [cos, sin]);
    let (cos, sin) = half_angle(cos, sin, square.sqrt());
    let no_pole = square.le(pole.dot(pole) * IN_LINE) | longest.eq(L::zero());
    let mut aim = about(to, sin, cos, no_pole) * swing;

    let weight = weight.clamp_fraction();
    let full = weight.eq(L::one());
    if !full.all() {
        bend = Quaternion::select(full, bend, part_of(bend, weight));
        aim = Quaternion::select(full, aim, part_of(aim, weight));
    }
    let taint = aim.w + bend.w + distance + pole.dot(pole);
    let (slack, span) = (reach * REACHED, span.tainted_by(taint));
    let (nearest, furthest) = (L::zero().max(distance - slack), distance + slack);
    let reached = full & (nearest * nearest).le(span) & span.le(furthest * furthest);
    Solution {
        bend: bend.tainted_by(taint),
        aim: aim.tainted_by(taint),
        reached: L::one().keep_if(reached),
    }
}

#[inline(always)]
fn part_of<L: FloatLanes>(turn: Quaternion<L>, share: L) -> Quaternion<L> {
    let none = Quaternion::identity();
    Quaternion::select(share.eq(L::zero()), none, slerp_within(none, turn, turn.w, share))
}

/// A joint's local rotation after `turn`, which is given in the space of `model`. The scale is
/// that of its parent in the same space.
#[inline(always)]
pub fn turned_in_model<L: FloatLanes>(
    local: Quaternion<L>,
    model: Quaternion<L>,
    parent_scale: Vector<L>,
    turn: Quaternion<L>,
) -> Quaternion<L> {
    let axis = mirrored_axis(model.conjugate().rotate(turn.v), parent_scale);
    kept_unit(local * Quaternion::new(axis, turn.w))
}

/// Whether an `end` that was found by forward kinematics is at `target`, as far as floats can tell.
#[inline(always)]
pub fn is_at<L: FloatLanes>(end: Vector<L>, target: Vector<L>, bones: [Vector<L>; 2]) -> L::Mask {
    let length = bones[0].dot(bones[0]).sqrt() + bones[1].dot(bones[1]).sqrt();
    let (miss, slack) = (end - target, length * REACHED + end.dot(end).sqrt() * POSITION_ROUNDING);
    miss.dot(miss).le(slack * slack)
}
