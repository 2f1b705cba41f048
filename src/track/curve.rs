//! What a track's keys mean, and which of them shape each segment.

use crate::kernel::curve::by_sign;
use crate::kernel::spline::{self, Neighbours, Place};
use crate::kernel::{Quaternion, Vector};
use crate::view::Components;
use crate::{Interpolation, Quat, SplineForm, Vec3, VectorSpace};

/// A rotation, or a vector and a zero, so that one store serves every kind of track.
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
    /// A clip's scales. Its cubic is in the logarithm of each axis that has one, and all its
    /// velocities are plain rates.
    Scale,
}

/// What a track animates, and how.
#[derive(Clone, Copy, PartialEq)]
pub struct Curve {
    pub quantity: Quantity,
    pub interpolation: Interpolation,
}

/// The two keys of a segment between the one before and the one after, and the durations of the
/// three segments between those. One that does not exist has a duration of 0.
#[derive(Clone, Copy)]
pub struct Around {
    pub keys: [Key; 4],
    pub durations: [f32; 3],
}

impl Quantity {
    /// Where the step between two keys leads from `start`.
    fn continued(self, keys: [Key; 3]) -> Key {
        let [from, to, start] = keys.map(Quat::broadcast::<f32>);
        let through = |space| {
            spline::vector_offset(start.v, spline::vector_displacement(from.v, to.v, space), space)
        };
        let vector = match self {
            Self::Rotation(_) => return Quat::from_first(to.mul_conjugate(from) * start),
            Self::Vector(space) => through(space),
            Self::Scale => by_signs(
                [from.v, start.v, to.v],
                through(VectorSpace::Scale),
                through(VectorSpace::Position),
            ),
        };
        as_key(Vec3::from_first(vector))
    }

    /// Around the segment that starts at key `at`, among keys 0 to `last`. In a loop the steps are
    /// carried over the seam, which keeps the velocity smooth even if the loop is open.
    #[inline]
    pub fn around(
        self,
        at: usize,
        (last, loops): (usize, bool),
        key: impl Fn(usize) -> Key,
        duration: impl Fn(usize) -> f64,
    ) -> Around {
        if last == 0 {
            return Around { keys: [key(0); 4], durations: [0.0; 3] };
        }
        let before = match at.checked_sub(1) {
            Some(previous) => (key(previous), duration(previous)),
            None if loops => (self.continued([last, last - 1, 0].map(&key)), duration(last - 1)),
            None => (key(0), 0.0),
        };
        let after = match at + 1 {
            next if next < last => (key(next + 1), duration(next)),
            _ if loops => (self.continued([0, 1, last].map(&key)), duration(0)),
            _ => (key(last), 0.0),
        };
        let durations = [before.1, duration(at), after.1].map(|duration| duration as f32);
        Around { keys: [before.0, key(at), key(at + 1), after.0], durations }
    }

    /// Catmull-Rom's velocities at the two keys of a segment. With them, a Hermite segment is the
    /// same curve and needs no other keys.
    pub fn velocities(
        self,
        Around { keys: [before, a, b, after], durations: [since, own, until] }: Around,
    ) -> [Vec3; 2] {
        // The last key of all is the first of the track played backwards.
        let at_end = if until > 0.0 {
            self.velocity([a, b, after], [own, until])
        } else {
            -self.velocity([b, b, a], [0.0, own])
        };
        [self.velocity([before, a, b], [since, own]), at_end].map(Vec3::from_first)
    }

    /// At the middle one of three keys, given the time to each neighbour.
    fn velocity(self, keys: [Key; 3], [since, until]: [f32; 2]) -> Vector<f32> {
        let [before, key, after]: [Quaternion<f32>; 3] = keys.map(Quat::broadcast);
        let neighbours = Neighbours::uneven(since, until, 0.0);
        let place = Place { t: 0.0, duration: until, wants_velocity: true };
        let through = |space| {
            spline::catmull_rom_vector(
                [before.v, key.v, after.v, after.v],
                neighbours,
                place,
                space,
            )
            .1
        };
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
            Self::Vector(space) => through(space),
            Self::Scale => by_signs(
                [before.v, key.v, after.v],
                through(VectorSpace::Scale).scaled_by(key.v),
                through(VectorSpace::Position),
            ),
        }
    }
}

/// [`by_sign`] of three keys.
fn by_signs([a, b, c]: [Vector<f32>; 3], positive: Vector<f32>, plain: Vector<f32>) -> Vector<f32> {
    by_sign([a, c], by_sign([b; 2], positive, plain), plain)
}
