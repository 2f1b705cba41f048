//! Lengths of short vectors, safe from overflow and underflow.

use crate::simd::{Lanes, Mask, cold_path, each};

const SMALLEST_SAFE_SQUARE: f32 = 1e-24;
const LARGEST_SAFE_SQUARE: f32 = 1e24;
/// Powers of two, so that scaling is exact, which bring any finite vector's square into range.
const GROW: f32 = (1u128 << 90) as f32;
const SHRINK: f32 = 1.0 / (1u128 << 70) as f32;

#[inline(always)]
pub fn dot<L: Lanes, const N: usize>(a: [L; N], b: [L; N]) -> L {
    if N == 4 {
        // Two short chains finish sooner than one long one.
        return a[1].mul_add(b[1], a[0] * b[0]) + a[3].mul_add(b[3], a[2] * b[2]);
    }
    let mut sum = a[0] * b[0];
    for i in 1..N {
        sum = a[i].mul_add(b[i], sum);
    }
    sum
}

/// A vector with a usable squared length.
#[derive(Clone, Copy)]
pub struct Scaled<L, const N: usize> {
    pub vector: [L; N],
    pub square: L,
    /// The original is `vector * scale`, so this is 0 where the fallback stands in.
    pub scale: L,
}

impl<L: Lanes, const N: usize> Scaled<L, N> {
    #[inline(always)]
    pub fn as_it_is(vector: [L; N], square: L) -> Self {
        Self { vector, square, scale: L::one() }
    }

    #[inline(always)]
    pub fn unit(self) -> [L; N] {
        let inverse = self.square.sqrt().recip();
        each!(N, |i| self.vector[i] * inverse)
    }

    /// Of the original vector.
    #[inline(always)]
    pub fn length(self) -> L {
        self.square.sqrt() * self.scale
    }

    #[inline(always)]
    pub fn was_zero(self) -> L::Mask {
        self.scale.eq(L::zero())
    }
}

/// Whether, in every lane, the squared lengths from `least` to `most` need no rescaling.
#[inline(always)]
pub fn are_safe<L: Lanes>(least: L, most: L) -> bool {
    (L::splat(SMALLEST_SAFE_SQUARE).le(least) & most.le(L::splat(LARGEST_SAFE_SQUARE))).all()
}

/// Leaves ordinary vectors alone, rescales huge and tiny ones, replaces zero with `fallback`,
/// and makes every component NaN if any is not finite.
#[inline(always)]
pub fn rescale<L: Lanes, const N: usize>(vector: [L; N], fallback: [f32; N]) -> Scaled<L, N> {
    let square = dot(vector, vector);
    if are_safe(square, square) {
        return Scaled::as_it_is(vector, square);
    }
    cold_path();
    let (vector, scale) = L::out_of_line(
        #[inline(always)]
        move || rescue(vector, fallback),
    );
    Scaled { vector, square: dot(vector, vector), scale }
}

/// The rare half of [`rescale`]: the vector and its scale.
#[inline(always)]
fn rescue<L: Lanes, const N: usize>(vector: [L; N], fallback: [f32; N]) -> ([L; N], L) {
    let square = dot(vector, vector);
    let large_enough = L::splat(SMALLEST_SAFE_SQUARE).le(square);
    let factor = L::select(
        square.le(L::splat(LARGEST_SAFE_SQUARE)),
        L::select(large_enough, L::one(), L::splat(GROW)),
        L::splat(SHRINK),
    );
    let trial = each!(N, |i| vector[i] * factor);
    let square = dot(trial, trial);
    let zero = square.eq(L::zero());
    let taint = L::one().tainted_by(square);
    let vector = each!(N, |i| L::select(zero, L::splat(fallback[i]), trial[i] * taint));
    (vector, factor.recip().keep_if(!zero))
}

/// The unit vector along any finite vector; along `fallback` for zero.
#[inline(always)]
pub fn normalize<L: Lanes, const N: usize>(vector: [L; N], fallback: [f32; N]) -> [L; N] {
    rescale(vector, fallback).unit()
}
