//! The curve between two keys of any channel of a clip. A vector is the first three components
//! of a quaternion here, so that one store of keys serves all channels.

use crate::kernel::exponential::angular_velocity;
use crate::kernel::interpolate::slerp_within;
use crate::kernel::spline::{self, Neighbours, Place};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{Lanes, Mask, cold_path, each};
use crate::{Frame, Interpolation, SplineForm, VectorSpace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Rotation,
    Translation,
    Scale,
}

/// Two keys, and the tangents that leave the first and arrive at the second.
#[derive(Clone, Copy)]
pub struct Segment<L> {
    pub keys: [Quaternion<L>; 2],
    pub tangents: [Quaternion<L>; 2],
}

/// (value, velocity)
#[inline(always)]
pub fn evaluate<L: Lanes>(
    channel: Channel,
    interpolation: Interpolation,
    Segment { keys, tangents }: Segment<L>,
    place: Place<L>,
) -> (Quaternion<L>, Vector<L>) {
    let ([a, b], velocities) = (keys, [tangents[0].v, tangents[1].v]);
    let (value, velocity) = match (channel, interpolation) {
        (_, Interpolation::Step) => {
            return (Quaternion::select(place.t.lt(L::one()), a, b), Vector::zero());
        }
        (Channel::Rotation, Interpolation::Linear) => {
            let value = slerp_within(a, b, a.dot(b), place.t);
            if !place.wants_velocity {
                return (value, value.v);
            }
            return (value, angular_velocity(a, b, place.duration, Frame::World));
        }
        (Channel::Rotation, Interpolation::CatmullRom) => {
            return spline::hermite(keys, velocities, place, SplineForm::Exact);
        }
        (Channel::Rotation, _) => return spline::gltf_cubic(keys, tangents, place),
        (_, Interpolation::Linear) => {
            spline::linear_vector([a.v, b.v], place, VectorSpace::Position)
        }
        (Channel::Scale, Interpolation::CatmullRom) => scale_cubic([a.v, b.v], velocities, place),
        _ => spline::hermite_vector([a.v, b.v], velocities, place, VectorSpace::Position),
    };
    (Quaternion::new(value, L::zero()), velocity)
}

/// Axis by axis: `positive` where `a` and `b` both are, else `plain`.
#[inline(always)]
fn by_sign<L: Lanes>([a, b]: [Vector<L>; 2], positive: Vector<L>, plain: Vector<L>) -> Vector<L> {
    let (a, b, positive, plain) =
        (a.to_array(), b.to_array(), positive.to_array(), plain.to_array());
    let least = L::splat(1e-15);
    Vector::from_array(each!(3, |i| L::select(a[i].min(b[i]).gt(least), positive[i], plain[i])))
}

#[inline(always)]
fn ratio<L: Lanes>(a: Vector<L>, b: Vector<L>) -> Vector<L> {
    Vector::new(a.x / b.x, a.y / b.y, a.z / b.z)
}

/// A cubic in the logarithm of each axis that has one. All velocities are plain rates.
#[inline(always)]
fn scale_cubic<L: Lanes>(
    keys: [Vector<L>; 2],
    velocities: [Vector<L>; 2],
    place: Place<L>,
) -> (Vector<L>, Vector<L>) {
    let plain = spline::hermite_vector(keys, velocities, place, VectorSpace::Position);
    let growth = [ratio(velocities[0], keys[0]), ratio(velocities[1], keys[1])];
    let (value, growth) = spline::hermite_vector(keys, growth, place, VectorSpace::Scale);
    (by_sign(keys, value, plain.0), by_sign(keys, growth.scaled_by(value), plain.1))
}

/// Catmull-Rom's velocity at the middle one of three keys, given the time to each neighbour.
/// The next key must exist; the previous one is absent if its time is 0.
pub fn key_velocity(
    channel: Channel,
    [before, key, after]: [Quaternion<f32>; 3],
    [since, until]: [f32; 2],
) -> Vector<f32> {
    let neighbours = Neighbours::uneven(since, until, 0.0);
    let place = Place { t: 0.0, duration: until, wants_velocity: true };
    let through = |space| {
        spline::catmull_rom_vector([before.v, key.v, after.v, after.v], neighbours, place, space).1
    };
    match channel {
        Channel::Rotation => {
            spline::catmull_rom([before, key, after, after], neighbours, place, SplineForm::Holden)
                .1
        }
        Channel::Translation => through(VectorSpace::Position),
        Channel::Scale => {
            let plain = through(VectorSpace::Position);
            let growing = by_sign([key.v; 2], through(VectorSpace::Scale).scaled_by(key.v), plain);
            by_sign([before.v, after.v], growing, plain)
        }
    }
}

/// Terms of the series of [`SharedSlerp`].
const TERMS: usize = 5;
/// The largest 1 − cos θ at which those terms are within 3e-8: keys 45° apart.
const SERIES_LIMIT: f32 = 0.076;

/// Slerp of unit keys on one hemisphere, with one `t` for all lanes.
///
/// sin(tθ)/sin θ is a series in 1 − cos θ whose coefficients depend on `t` alone, as in Eberly's
/// *A Fast and Accurate Algorithm for Computing SLERP*. Frames are close, so few terms are needed,
/// and this takes less time than nlerp's root and division.
pub struct SharedSlerp<L> {
    pub t: L,
    series: [[L; TERMS]; 2],
}

impl<L: Lanes> SharedSlerp<L> {
    #[inline(always)]
    pub fn new(t: f32) -> Self {
        let t = L::splat(t);
        Self { t, series: [Self::series(L::one() - t), Self::series(t)] }
    }

    #[inline(always)]
    fn series(t: L) -> [L; TERMS] {
        let mut terms = [t; TERMS];
        for i in 1..TERMS {
            let (square, divisor) = ((i * i) as f32, (i * (2 * i + 1)) as f32);
            terms[i] = terms[i - 1] * (t.neg_mul_add(t, L::splat(square)) * (1.0 / divisor));
        }
        terms
    }

    #[inline(always)]
    pub fn between(&self, a: Quaternion<L>, b: Quaternion<L>) -> Quaternion<L> {
        let dot = a.dot(b);
        let versine = L::one() - dot;
        let mut weights = [self.series[0][TERMS - 1], self.series[1][TERMS - 1]];
        for i in 2..TERMS + 1 {
            weights = each!(2, |key| weights[key].mul_add(versine, self.series[key][TERMS - i]));
        }
        let near = b.mul_add(weights[1], a.scaled(weights[0]));
        let far = versine.gt(L::splat(SERIES_LIMIT));
        if !far.any() {
            return near;
        }
        cold_path();
        Quaternion::select(far, slerp_within(a, b, dot, self.t), near)
    }
}
