//! Cubic curves, after Holden's *Cubic Interpolation of Quaternions*. Velocities of rotations are
//! in the world frame, in full radians.

use super::exponential::{exp, from_rotation_vector, log, log_between, logs_of_products, rate};
use super::scale::{self, Rates};
use super::{Quaternion, Vector};
use crate::math::{self, QUARTER_TURN_SQUARED, coefficients};
use crate::simd::{FloatLanes, Mask, cold_path, each};
use crate::{SplineForm, VectorSpace};

/// A place `t`, from 0 to 1, on a segment that lasts `duration`.
#[derive(Clone, Copy)]
pub struct Place<L> {
    pub t: L,
    pub duration: L,
    /// If not, the velocity that comes back is meaningless.
    pub wants_velocity: bool,
}

/// The weights of a segment's displacement, start tangent and end tangent.
#[derive(Clone, Copy)]
pub struct Basis<L>([L; 3]);

impl<L: FloatLanes> Basis<L> {
    #[inline(always)]
    pub fn value(t: L) -> Self {
        let (before, arch) = (t - 1.0, t * (t - 1.0));
        Self([(t * t) * t.neg_mul_add(L::splat(2.0), L::splat(3.0)), arch * before, arch * t])
    }

    #[inline(always)]
    pub fn slope(t: L) -> Self {
        let arch = t * (t - 1.0) * 3.0;
        Self([arch * -2.0, arch - (t - 1.0), arch + t])
    }

    #[inline(always)]
    pub fn number(self, [displacement, start, end]: [L; 3]) -> L {
        displacement.mul_add(self.0[0], start.mul_add(self.0[1], end * self.0[2]))
    }

    #[inline(always)]
    fn vector(self, [displacement, start, end]: [Vector<L>; 3]) -> Vector<L> {
        displacement.mul_add(self.0[0], start.mul_add(self.0[1], end * self.0[2]))
    }

    #[inline(always)]
    fn quaternion(self, [displacement, start, end]: [Quaternion<L>; 3]) -> Quaternion<L> {
        displacement.mul_add(self.0[0], start.mul_add(self.0[1], end.scaled(self.0[2])))
    }
}

/// How the tangent at one end of a Catmull-Rom segment comes from its own displacement and from
/// that of the segment beside it.
#[derive(Clone, Copy)]
pub struct Side<L> {
    /// The weight of each.
    theirs: L,
    own: L,
    /// Its own duration over the neighbour's.
    stretch: L,
}

impl<L: FloatLanes> Side<L> {
    /// The slope of the parabola through three keys. A neighbour of duration 0 is absent, which
    /// leaves the segment's own slope.
    #[inline(always)]
    fn new(neighbour: L, own: L) -> Self {
        let absent = neighbour.le(L::zero());
        let (inverse, stretch) = ((neighbour + own).recip(), own / neighbour);
        let theirs = ((own * inverse) * stretch).keep_if(!absent);
        Self {
            theirs: theirs.tainted_by(neighbour).tainted_by(own),
            own: L::select(absent, L::one(), neighbour * inverse),
            stretch,
        }
    }

    #[inline(always)]
    pub fn tangent(self, theirs: L, own: L) -> L {
        theirs.mul_add(self.theirs, own * self.own)
    }

    /// The segment's own duration, over the longer of it and the neighbour's.
    #[inline(always)]
    pub fn share_of_longer(self) -> L {
        L::select(self.stretch.gt(L::zero()), self.stretch.min(L::one()), L::one())
    }

    #[inline(always)]
    fn vector_tangent(self, theirs: Vector<L>, own: Vector<L>) -> Vector<L> {
        theirs.mul_add(self.theirs, own * self.own)
    }

    /// The longest tangent at which neither segment overshoots, from the lengths of their
    /// displacements: three times the slower one's speed, as in Fritsch and Carlson's *Monotone
    /// Piecewise Cubic Interpolation*.
    #[inline(always)]
    fn longest_tangent(self, theirs: L, own: L) -> L {
        (theirs * self.stretch).min(own) * 3.0
    }

    /// [`Self::tangent`], shortened so that the curve stays between its keys. It is 0 at a peak.
    #[inline(always)]
    pub fn monotone_tangent(self, theirs: L, own: L) -> L {
        let (free, falls) = (self.tangent(theirs, own), own.is_negative());
        let most = self.longest_tangent(theirs.negate_if(falls).max(L::zero()), own.abs());
        let limited = free.abs().min(most).negate_if(falls).tainted_by(free);
        L::select(self.theirs.eq(L::zero()), free, limited)
    }

    /// [`Self::monotone_tangent`] for rotation vectors, whose axes cannot be limited one by one.
    ///
    /// The limit on the tangent's length shrinks with the cosine of the corner between the two
    /// segments. A third of the tangent, which is the cubic's Bézier control point, then lies in
    /// the ball that has the segment as its diameter. A cubic stays among its control points, so it
    /// stays in that ball too, whatever the durations are.
    #[inline(always)]
    fn monotone_turn(self, theirs: Vector<L>, own: Vector<L>) -> Vector<L> {
        let free = self.vector_tangent(theirs, own);
        let [their_length, own_length, length] = each!(3, |i| {
            let vector = [theirs, own, free][i];
            vector.dot(vector).sqrt()
        });
        let cosine = (theirs.dot(own) * rate(their_length * own_length)).max(L::zero());
        let most = self.longest_tangent(their_length, own_length) * cosine;
        let shortened = most.lt(length) & !self.theirs.eq(L::zero());
        free * L::select(shortened, most / length, L::one())
    }
}

/// The two ends of a Catmull-Rom segment.
#[derive(Clone, Copy)]
pub struct Neighbours<L> {
    pub start: Side<L>,
    pub end: Side<L>,
}

impl<L: FloatLanes> Neighbours<L> {
    #[inline(always)]
    pub fn even() -> Self {
        let side = Side { theirs: L::splat(0.5), own: L::splat(0.5), stretch: L::one() };
        Self { start: side, end: side }
    }

    /// From the durations of the three segments.
    #[inline(always)]
    pub fn uneven(before: L, own: L, after: L) -> Self {
        Self { start: Side::new(before, own), end: Side::new(after, own) }
    }

    /// [displacement, start tangent, end tangent] from the three displacements.
    #[inline(always)]
    fn vectors(self, [before, own, after]: [Vector<L>; 3]) -> [Vector<L>; 3] {
        [own, self.start.vector_tangent(before, own), self.end.vector_tangent(after, own)]
    }

    #[inline(always)]
    fn quaternions(self, [before, own, after]: [Quaternion<L>; 3]) -> [Quaternion<L>; 3] {
        [
            own,
            before.mul_add(self.start.theirs, own.scaled(self.start.own)),
            after.mul_add(self.end.theirs, own.scaled(self.end.own)),
        ]
    }
}

#[inline(always)]
fn position_cubic<L: FloatLanes>(
    a: Vector<L>,
    shape: [Vector<L>; 3],
    place: Place<L>,
) -> (Vector<L>, Vector<L>) {
    let value = a + Basis::value(place.t).vector(shape);
    if !place.wants_velocity {
        return (value, value);
    }
    (value, Basis::slope(place.t).vector(shape) * rate(place.duration))
}

/// (value, velocity) between two keys with the given velocities.
#[inline(always)]
pub fn hermite_vector<L: FloatLanes>(
    [a, b]: [Vector<L>; 2],
    [start, end]: [Vector<L>; 2],
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    match space {
        VectorSpace::Position => {
            position_cubic(a, [b - a, start * place.duration, end * place.duration], place)
        }
        VectorSpace::Scale => scale::hermite([a, b], [start, end], place, Rates::Relative),
    }
}

/// (value, velocity) between the middle two of four keys.
#[inline(always)]
pub fn catmull_rom_vector<L: FloatLanes>(
    [p0, p1, p2, p3]: [Vector<L>; 4],
    neighbours: Neighbours<L>,
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    match space {
        VectorSpace::Position => {
            position_cubic(p1, neighbours.vectors([p1 - p0, p2 - p1, p3 - p2]), place)
        }
        VectorSpace::Scale => scale::catmull_rom([p0, p1, p2, p3], neighbours, place, false),
    }
}

/// [`catmull_rom_vector`], with each axis kept between its two keys.
#[inline(always)]
pub fn monotone_vector<L: FloatLanes>(
    [p0, p1, p2, p3]: [Vector<L>; 4],
    neighbours: Neighbours<L>,
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    if space == VectorSpace::Scale {
        return scale::catmull_rom([p0, p1, p2, p3], neighbours, place, true);
    }
    let (before, own, after) = ((p1 - p0).to_array(), (p2 - p1).to_array(), (p3 - p2).to_array());
    let start = each!(3, |i| neighbours.start.monotone_tangent(before[i], own[i]));
    let end = each!(3, |i| neighbours.end.monotone_tangent(after[i], own[i]));
    position_cubic(p1, [p2 - p1, Vector::from_array(start), Vector::from_array(end)], place)
}

/// (value, velocity) at a steady rate between two keys.
#[inline(always)]
pub fn linear_vector<L: FloatLanes>(
    [a, b]: [Vector<L>; 2],
    place: Place<L>,
    space: VectorSpace,
) -> (Vector<L>, Vector<L>) {
    match space {
        VectorSpace::Position => (a + (b - a) * place.t, (b - a) * rate(place.duration)),
        VectorSpace::Scale => scale::linear([a, b], place),
    }
}

/// The rotation vector of the short way from `a` to `b`, in the world frame.
#[inline(always)]
pub fn displacement<L: FloatLanes>(a: Quaternion<L>, b: Quaternion<L>) -> Vector<L> {
    logs_of_products([b.mul_conjugate(a)], 2.0)[0]
}

/// v + first·p×v + second·p×(p×v), the shape of the left Jacobian and of its inverse.
#[inline(always)]
fn bend<L: FloatLanes>(p: Vector<L>, v: Vector<L>, first: L, second: L) -> Vector<L> {
    let across = p.cross(v);
    p.cross(across).mul_add(second, across.mul_add(first, v))
}

/// The angular velocity of exp(p/2) while p changes at `change`.
#[inline(always)]
pub fn jacobian<L: FloatLanes>(p: Vector<L>, change: Vector<L>) -> Vector<L> {
    let square = p.dot(p);
    let mut half_sinc = math::sinc_of_square(square * 0.25);
    let mut second = math::polynomial(square, &coefficients::JACOBIAN);
    let far = square.gt(L::splat(4.0 * QUARTER_TURN_SQUARED));
    if far.any() {
        cold_path();
        let half = square.sqrt() * 0.5;
        let (sin, cos) = math::sin_cos(half);
        half_sinc = L::select(far, sin / half, half_sinc);
        second = L::select(far, half_sinc.neg_mul_add(cos, L::one()) / square, second);
    }
    bend(p, change, half_sinc * half_sinc * 0.5, second)
}

/// The inverse of [`jacobian`], for |p| up to π.
#[inline(always)]
pub fn inverse_jacobian<L: FloatLanes>(p: Vector<L>, velocity: Vector<L>) -> Vector<L> {
    bend(p, velocity, L::splat(-0.5), math::polynomial(p.dot(p), &coefficients::INVERSE_JACOBIAN))
}

/// A cubic in the rotation vector from `a`. The tangents are angular velocities times duration.
#[inline(always)]
fn rotation_cubic<L: FloatLanes>(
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
fn raw_cubic<L: FloatLanes>(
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
    (value, turn * (rate(point.length()) * rate(place.duration) * 2.0))
}

/// glTF's CUBICSPLINE: the tangents are rates of the four components, and no sign is changed.
#[inline(always)]
pub fn gltf_cubic<L: FloatLanes>(
    [a, b]: [Quaternion<L>; 2],
    [start, end]: [Quaternion<L>; 2],
    place: Place<L>,
) -> (Quaternion<L>, Vector<L>) {
    raw_cubic(a, [b - a, start.scaled(place.duration), end.scaled(place.duration)], place)
}

/// (value, velocity) between two keys with the given angular velocities.
#[inline(always)]
pub fn hermite<L: FloatLanes>(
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
fn component_rates<L: FloatLanes>(q: Quaternion<L>, velocity: Vector<L>) -> Quaternion<L> {
    Quaternion::new(velocity * L::splat(0.5), L::zero()) * q
}

/// (value, velocity) between the middle two of four keys.
#[inline(always)]
pub fn catmull_rom<L: FloatLanes>(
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
fn turns<L: FloatLanes>([q0, q1, q2, q3]: [Quaternion<L>; 4]) -> [Vector<L>; 3] {
    logs_of_products([q1.mul_conjugate(q0), q2.mul_conjugate(q1), q3.mul_conjugate(q2)], 2.0)
}

/// The angular velocities at the middle two of four keys with which [`hermite`] between them
/// neither turns back nor overshoots.
#[inline(always)]
pub fn monotone_velocities<L: FloatLanes>(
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

/// Squad's control point at `key`, with its sign, for the segment from there to `other`. It gives
/// the curve the tangent that Catmull-Rom has for these weights.
#[inline(always)]
fn control_towards<L: FloatLanes>(
    neighbour: Quaternion<L>,
    key: Quaternion<L>,
    other: Quaternion<L>,
    Side { theirs, own, .. }: Side<L>,
) -> Quaternion<L> {
    key * exp(log_between(key, neighbour)
        .mul_add(theirs * -0.5, log_between(key, other) * ((own - 1.0) * 0.5)))
}

/// For evenly spaced keys, one control point serves the segments on both sides.
#[inline(always)]
pub fn squad_control<L: FloatLanes>(
    previous: Quaternion<L>,
    key: Quaternion<L>,
    next: Quaternion<L>,
) -> Quaternion<L> {
    control_towards(previous, key, next, Neighbours::even().start)
}

/// The control points of the segment between the middle two of four keys.
#[inline(always)]
pub fn squad_controls<L: FloatLanes>(
    [q0, q1, q2, q3]: [Quaternion<L>; 4],
    neighbours: Neighbours<L>,
) -> (Quaternion<L>, Quaternion<L>) {
    (control_towards(q0, q1, q2, neighbours.start), control_towards(q3, q2, q1, neighbours.end))
}

/// Slerp with no change of sign, so the long way if a·b < 0.
#[inline(always)]
fn unflipped_slerp<L: FloatLanes>(a: Quaternion<L>, b: Quaternion<L>, t: L) -> Quaternion<L> {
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
pub fn squad<L: FloatLanes>(
    [a, b]: [Quaternion<L>; 2],
    [start, end]: [Quaternion<L>; 2],
    t: L,
) -> Quaternion<L> {
    let b = b.aligned_to(a);
    let outer = unflipped_slerp(a, b, t);
    let inner = unflipped_slerp(start.aligned_to(a), end.aligned_to(b), t);
    unflipped_slerp(outer, inner, (t + t) * (L::one() - t))
}
