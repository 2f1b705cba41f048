//! Vector lengths and reciprocals that are safe from overflow and underflow.

use crate::simd::{Lanes, Mask, cold_path, each};

/// The least and the greatest squared length that need no rescaling.
#[inline(always)]
fn safe_squares<L: Lanes>() -> [L; 2] {
    [L::by_precision(1e-24, 1e-240), L::by_precision(1e24, 1e240)]
}

/// The factors that bring the square of a tiny vector and of a huge one into that range. They are
/// powers of two, so that scaling is exact.
#[inline(always)]
fn grow_and_shrink<L: Lanes>() -> [L; 2] {
    const TWO_TO_THE_700: f64 = f64::from_bits((1023 + 700) << 52);
    [
        L::by_precision((1u128 << 90) as f32, TWO_TO_THE_700),
        L::by_precision(1.0 / (1u128 << 70) as f32, 1.0 / TWO_TO_THE_700),
    ]
}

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

/// A vector, rescaled if need be so that its squared length neither overflows nor underflows.
#[derive(Clone, Copy)]
pub struct Scaled<L, const N: usize> {
    pub vector: [L; N],
    pub square: L,
    /// The original is `vector * scale`. It is 0 if the original was zero and `vector` is the
    /// fallback.
    pub scale: L,
}

impl<L: Lanes, const N: usize> Scaled<L, N> {
    /// Wraps a vector that is known to need no rescaling.
    #[inline(always)]
    pub fn as_it_is(vector: [L; N], square: L) -> Self {
        Self { vector, square, scale: L::one() }
    }

    #[inline(always)]
    pub fn unit(self) -> [L; N] {
        let inverse = self.square.sqrt().recip();
        each!(N, |i| self.vector[i] * inverse)
    }

    /// The length of the original vector.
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
    let [smallest, largest] = safe_squares::<L>();
    (smallest.le(least) & most.le(largest)).all()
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

/// The rare case of [`rescale`]. It gives the rescaled vector and its scale.
#[inline(always)]
fn rescue<L: Lanes, const N: usize>(vector: [L; N], fallback: [f32; N]) -> ([L; N], L) {
    let square = dot(vector, vector);
    let ([smallest, largest], [grow, shrink]) = (safe_squares::<L>(), grow_and_shrink::<L>());
    let factor =
        L::select(square.le(largest), L::select(smallest.le(square), L::one(), grow), shrink);
    let trial = each!(N, |i| vector[i] * factor);
    let square = dot(trial, trial);
    let zero = square.eq(L::zero());
    let taint = L::one().tainted_by(square);
    let vector = each!(N, |i| L::select(zero, L::constant(fallback[i].into()), trial[i] * taint));
    (vector, factor.recip().keep_if(!zero))
}

/// The unit vector along any finite vector; along `fallback` for zero.
#[inline(always)]
pub fn normalize<L: Lanes, const N: usize>(vector: [L; N], fallback: [f32; N]) -> [L; N] {
    rescale(vector, fallback).unit()
}

/// 1/`duration`, except that a zero duration gives 0 and an infinite one gives NaN.
#[inline(always)]
pub fn rate<L: Lanes>(duration: L) -> L {
    duration.recip().keep_if(!duration.is_vanishing()).tainted_by(duration)
}
