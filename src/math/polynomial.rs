//! Evaluating polynomials, and rounding to the integers that reduce their arguments.

use crate::simd::{FloatLanes, Lanes, Scalar};

/// Adding this rounds a float below 2²² to an integer, which lands in the low bits of the sum.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// Horner's rule; `coefficients` starts with the constant term.
#[inline(always)]
pub fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: &[impl Scalar; N]) -> L {
    let mut sum = L::constant(coefficients[N - 1].into());
    for i in 2..N + 1 {
        sum = sum.mul_add(x, L::constant(coefficients[N - i].into()));
    }
    sum
}

/// A degree-8 [`polynomial`] as two interleaved chains, which nearly halves its latency.
/// `x` is squared, so keep it clear of 1e-23 to 1e-19, where that would be subnormal.
#[inline(always)]
pub fn octic<L: FloatLanes>(x: L, c: &[f32; 9]) -> L {
    let square = x * x;
    let odd = polynomial(square, &[c[1], c[3], c[5], c[7]]);
    let even = polynomial(square, &[c[2], c[4], c[6], c[8]]);
    even.mul_add(x, odd).mul_add(x, L::splat(c[0]))
}
