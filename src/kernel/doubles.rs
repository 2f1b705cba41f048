//! Vectors and quaternions in lanes of doubles, as plain arrays.

use crate::Frame;
use crate::simd::{Doubles, cold_path, each};
use core::f64::consts::TAU;

#[inline(always)]
pub fn dot<D: Doubles, const N: usize>(a: [D; N], b: [D; N]) -> D {
    let mut sum = a[0] * b[0];
    for i in 1..N {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

#[inline(always)]
pub fn scaled<D: Doubles, const N: usize>(a: [D; N], factor: D) -> [D; N] {
    each!(N, |i| a[i] * factor)
}

#[inline(always)]
pub fn cross<D: Doubles>([x, y, z]: [D; 3], b: [D; 3]) -> [D; 3] {
    [z.neg_mul_add(b[1], y * b[2]), x.neg_mul_add(b[2], z * b[0]), y.neg_mul_add(b[0], x * b[1])]
}

#[inline(always)]
pub fn identity<D: Doubles>() -> [D; 4] {
    [D::zero(), D::zero(), D::zero(), D::one()]
}

/// The Hamilton product.
#[inline(always)]
fn product<D: Doubles>(a: [D; 4], b: [D; 4]) -> [D; 4] {
    let (u, v) = ([a[0], a[1], a[2]], [b[0], b[1], b[2]]);
    let across = cross(u, v);
    let [x, y, z] = each!(3, |i| v[i].mul_add(a[3], u[i].mul_add(b[3], across[i])));
    [x, y, z, a[3].mul_add(b[3], -dot(u, v))]
}

/// `q` after `turn`, which is given in `frame`.
#[inline(always)]
pub fn turned<D: Doubles>(q: [D; 4], turn: [D; 4], frame: Frame) -> [D; 4] {
    match frame {
        Frame::Body => product(q, turn),
        Frame::World => product(turn, q),
    }
}

/// For a quaternion of any length: one that was rounded to floats would stretch a far point.
#[inline(always)]
pub fn rotate<D: Doubles>(q: [D; 4], point: [D; 3]) -> [D; 3] {
    let axis = [q[0], q[1], q[2]];
    let across = scaled(cross(axis, point), D::splat(2.0) / dot(q, q));
    let inward = cross(axis, across);
    each!(3, |i| point[i] + across[i].mul_add(q[3], inward[i]))
}

/// Up to this square of a half angle, Taylor's series below are exact to rounding.
const SHORT_SQUARE: f64 = 0.01;
const SINC: [f64; 5] = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0];
const COS: [f64; 5] = [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0];
/// Halving π this often brings it within their reach.
const HALVINGS: u32 = 5;

#[inline(always)]
fn series<D: Doubles>(square: D, terms: &[f64; 5]) -> D {
    let mut sum = D::splat(terms[4]);
    for i in 1..5 {
        sum = sum.mul_add(square, D::splat(terms[4 - i]));
    }
    sum
}

/// The rotation of a half-angle vector.
#[inline(always)]
pub fn exp<D: Doubles>(v: [D; 3]) -> [D; 4] {
    let square = dot(v, v);
    let (mut sinc, mut cos) = (series(square, &SINC), series(square, &COS));
    let long = D::splat(SHORT_SQUARE).lt(square);
    if long.any() {
        cold_path();
        let length = square.sqrt();
        let (long_sin, long_cos) = sin_cos(length);
        (sinc, cos) = (D::select(long, long_sin / length, sinc), D::select(long, long_cos, cos));
    }
    [v[0] * sinc, v[1] * sinc, v[2] * sinc, cos]
}

/// Of an angle that is not negative.
#[inline(always)]
fn sin_cos<D: Doubles>(angle: D) -> (D, D) {
    // Adding this rounds to an integer. Larger numbers are integers already.
    const ROUNDER: f64 = (1u64 << 52) as f64;
    let turns = angle * (1.0 / TAU);
    let rest = (turns - ((turns + ROUNDER) - ROUNDER)) & turns.lt(D::splat(ROUNDER));
    let part = (rest * (TAU / f64::from(1 << HALVINGS))).tainted_by(angle);
    let (mut sin, mut cos) = (part * series(part * part, &SINC), series(part * part, &COS));
    for _ in 0..HALVINGS {
        (sin, cos) = ((sin + sin) * cos, (cos - sin) * (cos + sin));
    }
    (sin, cos)
}
