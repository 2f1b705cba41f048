//! Cubic segments in Hermite's form, and Catmull-Rom tangents for them, in floats or doubles.
//!
//! A segment has a shape of three parts: its displacement, and the tangents at its two ends. A
//! tangent is the velocity times the duration. A point on the segment is its first key plus a
//! weighted sum of the three, so the size of the key costs the rest no accuracy.

use super::{Quaternion, Vector};
use crate::math::rate;
use crate::simd::{Lanes, each};

/// A place `t`, from 0 to 1, on a segment that lasts `duration`.
#[derive(Clone, Copy)]
pub struct Place<L> {
    pub t: L,
    pub duration: L,
    /// If false, the velocity is not computed and a meaningless value is returned for it.
    pub wants_velocity: bool,
}

/// The weights of a segment's displacement, start tangent and end tangent.
#[derive(Clone, Copy)]
pub struct Basis<L>([L; 3]);

impl<L: Lanes> Basis<L> {
    #[inline(always)]
    pub fn value(t: L) -> Self {
        let (before, arch) = (t - L::one(), t * (t - L::one()));
        Self([(t * t) * t.neg_mul_add(L::constant(2.0), L::constant(3.0)), arch * before, arch * t])
    }

    #[inline(always)]
    pub fn slope(t: L) -> Self {
        let arch = t * (t - L::one()) * L::constant(3.0);
        Self([arch * L::constant(-2.0), arch - (t - L::one()), arch + t])
    }

    #[inline(always)]
    pub fn number(self, [displacement, start, end]: [L; 3]) -> L {
        displacement.mul_add(self.0[0], start.mul_add(self.0[1], end * self.0[2]))
    }

    #[inline(always)]
    pub fn vector(self, [displacement, start, end]: [Vector<L>; 3]) -> Vector<L> {
        displacement.mul_add(self.0[0], start.mul_add(self.0[1], end * self.0[2]))
    }

    #[inline(always)]
    pub fn quaternion(self, [displacement, start, end]: [Quaternion<L>; 3]) -> Quaternion<L> {
        displacement.mul_add(self.0[0], start.mul_add(self.0[1], end.scaled(self.0[2])))
    }
}

/// The weights that give the tangent at one end of a Catmull-Rom segment, from the segment's own
/// displacement and from that of its neighbour at that end.
#[derive(Clone, Copy)]
pub struct Side<L> {
    /// The weight of the neighbour's displacement.
    pub theirs: L,
    /// The weight of the segment's own displacement.
    pub own: L,
    /// The segment's duration divided by the neighbour's.
    stretch: L,
}

impl<L: Lanes> Side<L> {
    /// Weights for the slope of the parabola through three keys, from the two durations. A duration
    /// of 0 means that there is no neighbour, and the tangent is then the segment's own slope.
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

    /// The segment's duration divided by the longer of that and the neighbour's duration.
    #[inline(always)]
    pub fn share_of_longer(self) -> L {
        L::select(self.stretch.gt(L::zero()), self.stretch.min(L::one()), L::one())
    }

    #[inline(always)]
    pub fn vector_tangent(self, theirs: Vector<L>, own: Vector<L>) -> Vector<L> {
        theirs.mul_add(self.theirs, own * self.own)
    }

    /// The longest tangent at which neither segment overshoots, from the lengths of their
    /// displacements: three times the slower one's speed, as in Fritsch and Carlson's *Monotone
    /// Piecewise Cubic Interpolation*.
    #[inline(always)]
    fn longest_tangent(self, theirs: L, own: L) -> L {
        (theirs * self.stretch).min(own) * L::constant(3.0)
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
    pub fn monotone_turn(self, theirs: Vector<L>, own: Vector<L>) -> Vector<L> {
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

impl<L: Lanes> Neighbours<L> {
    #[inline(always)]
    pub fn even() -> Self {
        let side = Side { theirs: L::constant(0.5), own: L::constant(0.5), stretch: L::one() };
        Self { start: side, end: side }
    }

    /// From the durations of the three segments.
    #[inline(always)]
    pub fn uneven(before: L, own: L, after: L) -> Self {
        Self { start: Side::new(before, own), end: Side::new(after, own) }
    }

    /// [displacement, start tangent, end tangent] from the three displacements.
    #[inline(always)]
    pub fn vectors(self, [before, own, after]: [Vector<L>; 3]) -> [Vector<L>; 3] {
        [own, self.start.vector_tangent(before, own), self.end.vector_tangent(after, own)]
    }

    /// [`Self::vectors`], with tangents that keep each axis between its two keys.
    #[inline(always)]
    pub fn monotone_vectors(self, displacements: [Vector<L>; 3]) -> [Vector<L>; 3] {
        let [before, own, after] = each!(3, |i| displacements[i].to_array());
        let start = each!(3, |i| self.start.monotone_tangent(before[i], own[i]));
        let end = each!(3, |i| self.end.monotone_tangent(after[i], own[i]));
        [displacements[1], Vector::from_array(start), Vector::from_array(end)]
    }

    #[inline(always)]
    pub fn quaternions(self, [before, own, after]: [Quaternion<L>; 3]) -> [Quaternion<L>; 3] {
        [
            own,
            before.mul_add(self.start.theirs, own.scaled(self.start.own)),
            after.mul_add(self.end.theirs, own.scaled(self.end.own)),
        ]
    }
}

/// (position, velocity) on the segment that starts at `a`.
#[inline(always)]
pub fn position<L: Lanes>(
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

/// (position, velocity) between two keys, from the velocities at them.
#[inline(always)]
pub fn hermite_position<L: Lanes>(
    [a, b]: [Vector<L>; 2],
    [start, end]: [Vector<L>; 2],
    place: Place<L>,
) -> (Vector<L>, Vector<L>) {
    position(a, [b - a, start * place.duration, end * place.duration], place)
}

/// (position, velocity) on the straight line between two keys.
#[inline(always)]
pub fn linear_position<L: Lanes>(
    [a, b]: [Vector<L>; 2],
    place: Place<L>,
) -> (Vector<L>, Vector<L>) {
    (a + (b - a) * place.t, (b - a) * rate(place.duration))
}
