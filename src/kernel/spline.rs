//! Cubic curves, after Holden's *Cubic Interpolation of Quaternions*. Velocities of rotations are
//! in the world frame, in full radians.

use super::cubic::{self, Basis, Neighbours, Place, Side};
use super::exponential::{
    exp, from_rotation_vector, log, log_between, logs_of_products, turn_between,
};
use super::scale::{self, Rates};
use super::{Quaternion, Vector};
use crate::math::rate;
use crate::math::{self, QUARTER_TURN_SQUARED, coefficients};
use crate::simd::{Lanes, Mask, cold_path, each};
use crate::{Frame, SplineForm, VectorSpace};

/// (value, velocity) between two keys with the given velocities.
#[inline(always)]
pub fn hermite_vector<L: Lanes>(
    [a, b]: [Vector<L>; 2],
    [start, end]: [Vector<L>; 2],
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    match space {
        VectorSpace::Position => cubic::hermite_position([a, b], [start, end], place),
        VectorSpace::Scale => scale::hermite([a, b], [start, end], place, Rates::Relative),
    }
}

/// (value, velocity) between the middle two of four keys.
#[inline(always)]
pub fn catmull_rom_vector<L: Lanes>(
    [p0, p1, p2, p3]: [Vector<L>; 4],
    neighbours: Neighbours<L>,
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    match space {
        VectorSpace::Position => {
            cubic::position(p1, neighbours.vectors([p1 - p0, p2 - p1, p3 - p2]), place)
        }
        VectorSpace::Scale => scale::catmull_rom([p0, p1, p2, p3], neighbours, place, false),
    }
}

/// [`catmull_rom_vector`], with each axis kept between its two keys.
#[inline(always)]
pub fn monotone_vector<L: Lanes>(
    [p0, p1, p2, p3]: [Vector<L>; 4],
    neighbours: Neighbours<L>,
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    if space == VectorSpace::Scale {
        return scale::catmull_rom([p0, p1, p2, p3], neighbours, place, true);
    }
    cubic::position(p1, neighbours.monotone_vectors([p1 - p0, p2 - p1, p3 - p2]), place)
}

/// (value, velocity) at a steady rate between two keys.
#[inline(always)]
pub fn linear_vector<L: Lanes>(
    [a, b]: [Vector<L>; 2],
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    match space {
        VectorSpace::Position => cubic::linear_position([a, b], place),
        VectorSpace::Scale => scale::linear([a, b], place),
    }
}

/// The rotation vector of the short way from `a` to `b`, in the world frame.
#[inline(always)]
pub fn displacement<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>) -> Vector<L> {
    logs_of_products([turn_between(a, b, Frame::World)], 2.0)[0]
}

/// v + first·p×v + second·p×(p×v), the shape of the left Jacobian and of its inverse.
#[inline(always)]
fn bend<L: Lanes>(p: Vector<L>, v: Vector<L>, first: L, second: L) -> Vector<L> {
    let across = p.cross(v);
    p.cross(across).mul_add(second, across.mul_add(first, v))
}

/// The angular velocity of exp(p/2) while p changes at `change`.
#[inline(always)]
pub fn jacobian<L: Lanes>(p: Vector<L>, change: Vector<L>) -> Vector<L> {
    let square = p.dot(p);
    let mut half_sinc = math::sinc_of_square(square * L::constant(0.25));
    let mut second = coefficients::JACOBIAN.at(square);
    let far = square.gt(L::constant(4.0 * QUARTER_TURN_SQUARED));
    if far.any() {
        cold_path();
        let half = square.sqrt() * L::constant(0.5);
        let (sin, cos) = math::sin_cos(half);
        half_sinc = L::select(far, sin / half, half_sinc);
        second = L::select(far, half_sinc.neg_mul_add(cos, L::one()) / square, second);
    }
    bend(p, change, half_sinc * half_sinc * L::constant(0.5), second)
}

/// The inverse of [`jacobian`], for |p| up to π.
#[inline(always)]
pub fn inverse_jacobian<L: Lanes>(p: Vector<L>, velocity: Vector<L>) -> Vector<L> {
    bend(p, velocity, L::constant(-0.5), coefficients::INVERSE_JACOBIAN.at(p.dot(p)))
}

/// A cubic in the rotation vector from `a`. The tangents are angular velocities times duration. If
/// `exact`, Jacobians convert between angular velocity and the rate of that vector.
#[inline(always)]
fn rotation_cubic<L: Lanes>(
    a: Quaternion<L>,
    mut shape: [Vector<L>; 3],
    place: Place<L>,
    exact: bool,
) -> (Quaternion<L>, Vector<L>) {
    if exact {
        shape[2] = inverse_jacobian(shape[0], shape[2]);
    }
    let p = Basis::value(place.t).vector(shape);
    let value = from_rotation_vector(p) * a;
    if !place.wants_velocity {
        return (value, p);
    }
    let change = Basis::slope(place.t).vector(shape) * rate(place.duration);
    (value, if exact { jacobian(p, change) } else { change })
}

/// A cubic in four components, normalised. If it passes through zero, that point is the identity.
#[inline(always)]
fn raw_cubic<L: Lanes>(
    a: Quaternion<L>,
    shape: [Quaternion<L>; 3],
    place: Place<L>,
) -> (Quaternion<L>, Vector<L>) {
    let point = (a + Basis::value(place.t).quaternion(shape)).rescale();
    let value = Quaternion::from_array(point.unit());
    if !place.wants_velocity {
        return (value, value.v);
    }
    let turn = Basis::slope(place.t).quaternion(shape).mul_conjugate(value).v;
    (value, turn * (rate(point.length()) * rate(place.duration) * L::constant(2.0)))
}

/// glTF's CUBICSPLINE: the tangents are rates of the four components, and no sign is changed.
#[inline(always)]
pub fn gltf_cubic<L: Lanes>(
    [a, b]: [Quaternion<L>; 2],
    [start, end]: [Quaternion<L>; 2],
    place: Place<L>,
) -> (Quaternion<L>, Vector<L>) {
    raw_cubic(a, [b - a, start.scaled(place.duration), end.scaled(place.duration)], place)
}

/// (value, velocity) between two keys with the given angular velocities.
#[inline(always)]
pub fn hermite<L: Lanes>(
    [a, b]: [Quaternion<L>; 2],
    [start, end]: [Vector<L>; 2],
    place: Place<L>,
    form: SplineForm,
) -> (Quaternion<L>, Vector<L>) {
    if form == SplineForm::Raw {
        let b = b.aligned_to(a);
        return gltf_cubic([a, b], [component_rates(a, start), component_rates(b, end)], place);
    }
    let shape = [displacement(a, b), start * place.duration, end * place.duration];
    rotation_cubic(a, shape, place, form == SplineForm::Exact)
}

#[inline(always)]
fn component_rates<L: Lanes>(q: Quaternion<L>, velocity: Vector<L>) -> Quaternion<L> {
    Quaternion::new(velocity * L::constant(0.5), L::zero()) * q
}

/// (value, velocity) between the middle two of four keys.
#[inline(always)]
pub fn catmull_rom<L: Lanes>(
    [q0, q1, q2, q3]: [Quaternion<L>; 4],
    neighbours: Neighbours<L>,
    place: Place<L>,
    form: SplineForm,
) -> (Quaternion<L>, Vector<L>) {
    if form == SplineForm::Raw {
        let q2 = q2.aligned_to(q1);
        let steps = [q1 - q0.aligned_to(q1), q2 - q1, q3.aligned_to(q2) - q2];
        return raw_cubic(q1, neighbours.quaternions(steps), place);
    }
    rotation_cubic(
        q1,
        neighbours.vectors(turns([q0, q1, q2, q3])),
        place,
        form == SplineForm::Exact,
    )
}

/// The [`displacement`] from each of four keys to the next.
#[inline(always)]
fn turns<L: Lanes>(keys: [Quaternion<L>; 4]) -> [Vector<L>; 3] {
    logs_of_products(each!(3, |i| turn_between(keys[i], keys[i + 1], Frame::World)), 2.0)
}

/// The angular velocities at the middle two of four keys with which [`hermite`] between them
/// neither turns back nor overshoots.
#[inline(always)]
pub fn monotone_velocities<L: Lanes>(
    keys: [Quaternion<L>; 4],
    neighbours: Neighbours<L>,
    duration: L,
) -> (Vector<L>, Vector<L>) {
    let ([before, own, after], rate) = (turns(keys), rate(duration));
    (
        neighbours.start.monotone_turn(before, own) * rate,
        neighbours.end.monotone_turn(after, own) * rate,
    )
}

/// Squad's control point at `key`, on the hemisphere of `key`, for the segment from `key` to
/// `other`. It gives the curve the same tangent there as Catmull-Rom.
#[inline(always)]
fn control_towards<L: Lanes>(
    neighbour: Quaternion<L>,
    key: Quaternion<L>,
    other: Quaternion<L>,
    Side { theirs, own, .. }: Side<L>,
) -> Quaternion<L> {
    key * exp(log_between(key, neighbour).mul_add(
        theirs * L::constant(-0.5),
        log_between(key, other) * ((own - L::one()) * L::constant(0.5)),
    ))
}

/// For evenly spaced keys, one control point serves the segments on both sides.
#[inline(always)]
pub fn squad_control<L: Lanes>(
    previous: Quaternion<L>,
    key: Quaternion<L>,
    next: Quaternion<L>,
) -> Quaternion<L> {
    control_towards(previous, key, next, Neighbours::even().start)
}

/// The control points of the segment between the middle two of four keys.
#[inline(always)]
pub fn squad_controls<L: Lanes>(
    [q0, q1, q2, q3]: [Quaternion<L>; 4],
    neighbours: Neighbours<L>,
) -> (Quaternion<L>, Quaternion<L>) {
    (control_towards(q0, q1, q2, neighbours.start), control_towards(q3, q2, q1, neighbours.end))
}

/// Slerp with no change of sign, so the long way if a·b < 0.
#[inline(always)]
fn unflipped_slerp<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, t: L) -> Quaternion<L> {
    let dot = a.dot(b);
    let short = super::interpolate::slerp_within(a, b, dot, t);
    let general = dot.is_negative() | t.or_bits(L::one() - t).has_sign_bit();
    if !general.any() {
        return short;
    }
    cold_path();
    let any_way = L::out_of_line(
        #[inline(always)]
        move || a * exp(log(a.conjugate_mul(b)) * t),
    );
    Quaternion::select(general, any_way, short)
}

/// Squad between two keys with their control points. The second key is aligned to the first and
/// each control point to its key; after that no sign changes, or the curve would jump.
#[inline(always)]
pub fn squad<L: Lanes>(
    [a, b]: [Quaternion<L>; 2],
    [start, end]: [Quaternion<L>; 2],
    t: L,
) -> Quaternion<L> {
    let b = b.aligned_to(a);
    let outer = unflipped_slerp(a, b, t);
    let inner = unflipped_slerp(start.aligned_to(a), end.aligned_to(b), t);
    unflipped_slerp(outer, inner, (t + t) * (L::one() - t))
}
