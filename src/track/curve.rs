//! The kinds of value that a track can hold, and gathering the keys that shape a segment.

use super::precision::Precision;
use super::stencil::{Neighbour, Stencil};
use crate::kernel::cubic::{Neighbours, Place};
use crate::kernel::spline;
use crate::kernel::{Quaternion, Vector, scale};
use crate::view::Components;
use crate::{Interpolation, Quat, SplineForm, Vec3, VectorSpace};

/// A rotation, or a vector padded with a zero, so that one type of storage serves every kind of
/// track.
pub type Key = Quat;

#[inline]
pub fn as_key(v: Vec3) -> Key {
    Quat::new(v.x, v.y, v.z, 0.0)
}

/// What a track's keys are.
#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Rotation(SplineForm),
    Vector(VectorSpace),
    /// A clip's scales. Their cubics run in [`VectorSpace::Scale`], but their linear segments do
    /// not, and their velocities are plain rates.
    Scale,
}

/// What a track animates, and how.
#[derive(Clone, Copy, PartialEq)]
pub struct Curve {
    pub quantity: Quantity,
    pub interpolation: Interpolation,
}

/// The four keys that shape a cubic segment (the one before it, its own two, and the one after),
/// and the durations of the three segments between them. A missing neighbour has a duration of 0.
#[derive(Clone, Copy)]
pub struct Around<S: Precision = f32> {
    pub keys: [S::Key; 4],
    pub durations: [S; 3],
}

impl Quantity {
    /// Given keys `[from, to, start]`, applies to `start` the change from `from` to `to`.
    fn continued<S: Precision>(self, keys: [S::Key; 3]) -> S::Key {
        let [from, to, start] = keys.map(S::quaternion);
        let seam = if let Self::Rotation(_) = self { start.aligned_to(from) } else { start };
        if S::IS_DOUBLE && (seam - from).to_array().iter().all(|&gap| gap.eq(S::zero())) {
            // The loop closes. Rounding the neighbour would cost a slow motion's velocity its digits.
            return keys[1];
        }
        let padded = |vector| Quaternion::new(vector, S::zero());
        S::key(match self {
            Self::Rotation(_) => to.mul_conjugate(from) * start,
            Self::Vector(VectorSpace::Position) => padded(start.v + (to.v - from.v)),
            Self::Vector(VectorSpace::Scale) | Self::Scale => {
                padded(scale::continued([from.v, to.v, start.v]))
            }
        })
    }

    /// Reads the keys that a stencil names. Across the seam of a loop, the neighbour's change is
    /// applied to the shared key. That keeps the velocity smooth even if the last key differs from
    /// the first.
    #[inline]
    pub fn around<S: Precision>(
        self,
        stencil: &Stencil,
        key: impl Fn(usize) -> S::Key,
    ) -> Around<S> {
        let (a, b) = (key(stencil.own.keys[0]), key(stencil.own.keys[1]));
        // `far` is 0 or 1: which of the neighbour's two keys is not shared with this segment.
        let beyond = |neighbour: Option<Neighbour>, shared: S::Key, far: usize| match neighbour {
            None => shared,
            Some(Neighbour { segment, over_seam: false }) => key(segment.keys[far]),
            Some(Neighbour { segment, .. }) => {
                self.continued::<S>([key(segment.keys[1 - far]), key(segment.keys[far]), shared])
            }
        };
        let [since, own, until] = stencil.durations();
        Around {
            keys: [beyond(stencil.before, a, 0), a, b, beyond(stencil.after, b, 1)],
            durations: [S::nearest(since), S::nearest(own), S::nearest(until)],
        }
    }

    /// Catmull-Rom's velocities at the two keys of a segment. With them, a Hermite segment is the
    /// same curve and needs no other keys.
    pub fn velocities(
        self,
        Around { keys: [before, a, b, after], durations: [since, own, until] }: Around,
    ) -> [Vec3; 2] {
        // The velocity at a track's last key is minus that at the first key of the reversed track.
        let at_end = if until > 0.0 {
            self.velocity([a, b, after], [own, until])
        } else {
            -self.velocity([b, b, a], [0.0, own])
        };
        [self.velocity([before, a, b], [since, own]), at_end].map(Vec3::from_first)
    }

    /// Catmull-Rom's velocity at the middle one of three keys, given the time to each neighbour.
    fn velocity(self, keys: [Key; 3], [since, until]: [f32; 2]) -> Vector<f32> {
        let [before, key, after]: [Quaternion<f32>; 3] = keys.map(Quat::broadcast);
        let neighbours = Neighbours::uneven(since, until, 0.0);
        let place = Place { t: 0.0, duration: until, wants_velocity: true };
        match self {
            Self::Rotation(_) => {
                spline::catmull_rom(
                    [before, key, after, after],
                    neighbours,
                    place,
                    SplineForm::Holden,
                )
                .1
            }
            Self::Vector(space) => {
                spline::catmull_rom_vector(
                    [before.v, key.v, after.v, after.v],
                    neighbours,
                    place,
                    space,
                )
                .1
            }
            Self::Scale => scale::key_velocity([before.v, key.v, after.v], neighbours.start, until),
        }
    }
}
