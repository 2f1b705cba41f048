//! Elementary functions from polynomials, so that they give the same bits on every target.

pub mod coefficients;
mod exponential;
mod scaling;
mod trigonometry;

pub use exponential::{exp, ln};
pub use scaling::{Scaled, are_safe, dot, normalize, rescale};
pub use trigonometry::{
    QUARTER_TURN_SQUARED, atan_ratio, atan2, cos_of_square, sin_cos, sinc, sinc_of_square,
};

use crate::simd::Lanes;

/// Adding this rounds a float below 2²² to an integer, which lands in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

/// Horner's rule; `coefficients` starts with the constant term.
#[inline(always)]
pub fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: &[f32; N]) -> L {
    let mut sum = L::splat(coefficients[N - 1]);
    for i in 2..N + 1 {
        sum = sum.mul_add(x, L::splat(coefficients[N - i]));
    }
    sum
}

/// A degree-8 [`polynomial`] as two interleaved chains, which nearly halves its latency.
/// `x` is squared, so keep it clear of 1e-23 to 1e-19, where that would be subnormal.
#[inline(always)]
pub fn octic<L: Lanes>(x: L, c: &[f32; 9]) -> L {
    let square = x * x;
    let odd = polynomial(square, &[c[1], c[3], c[5], c[7]]);
    let even = polynomial(square, &[c[2], c[4], c[6], c[8]]);
    even.mul_add(x, odd).mul_add(x, L::splat(c[0]))
}
