//! Sine, cosine, sinc and arctangent.

use super::coefficients;
use super::polynomial::rounder;
use crate::simd::{Lanes, Mask, Scalar};
use core::f64::consts::{FRAC_1_PI, FRAC_PI_2, PI};

/// The largest angle at which the sine and cosine polynomials are accurate: π/2, plus a margin for
/// rounding.
const QUARTER_TURN: f32 = 1.574;
pub const QUARTER_TURN_SQUARED: f64 = (QUARTER_TURN * QUARTER_TURN) as f64;

/// π as a sum of floats and as a sum of doubles. The first two parts stay exact when multiplied by an
/// integer below 2¹³ in floats, and below 2²⁰ in doubles.
const PI_PARTS: [(f32, f64); 3] = [
    (3.140_625, 3.141_592_653_468_251_2),
    (9.675_026e-4, 1.215_420_101_260_793_2e-10),
    (1.509_958e-7, 4.044_532_497_591_901e-21),
];

/// Whether [`sinc_of_square`] and [`cos_of_square`] are accurate at `square`. False for NaN.
#[inline(always)]
pub fn is_in_polynomial_range<L: Lanes>(square: L) -> L::Mask {
    square.le(L::constant(QUARTER_TURN_SQUARED))
}

/// sin(x)/x from x², where [`is_in_polynomial_range`].
#[inline(always)]
pub fn sinc_of_square<L: Lanes>(square: L) -> L {
    coefficients::SINC.at(square)
}

/// cos(x) from x², where [`is_in_polynomial_range`].
#[inline(always)]
pub fn cos_of_square<L: Lanes>(square: L) -> L {
    coefficients::COS.at(square)
}

/// Sine and cosine. For a large `x` the phase drifts by about the spacing of the numbers there, but
/// the pair stays on the unit circle for every finite `x`.
///
/// It subtracts the nearest multiple of π and evaluates the polynomials on the remainder. An odd
/// multiple flips the sign of both results.
#[inline(always)]
pub fn sin_cos<L: Lanes>(x: L) -> (L, L) {
    let shifted = x.mul_add(L::constant(FRAC_1_PI), rounder());
    let half_turns = shifted - rounder::<L>();
    let mut rest = x;
    for i in 0..PI_PARTS.len() {
        rest = half_turns.neg_mul_add(L::by_precision(PI_PARTS[i].0, PI_PARTS[i].1), rest);
    }
    let rest = rest.clamp(-QUARTER_TURN, QUARTER_TURN);
    let square = rest * rest;
    let sign = if const { L::Scalar::IS_DOUBLE } {
        shifted.shift_bits_left::<63>()
    } else {
        shifted.shift_bits_left::<31>()
    };
    ((rest * sinc_of_square(square)).xor_bits(sign), cos_of_square(square).xor_bits(sign))
}

/// sin(x)/x.
#[inline(always)]
pub fn sinc<L: Lanes>(x: L) -> L {
    let square = x * x;
    let near = is_in_polynomial_range(square);
    let value = sinc_of_square(square);
    if near.all() { value } else { L::select(near, value, sin_cos(x).0 / x) }
}

/// atan(x)/x, where x² = `a * b` is at most 1.
#[inline(always)]
pub fn atan_ratio<L: Lanes>(a: L, b: L) -> L {
    // The offset is far below rounding, and keeps the powers from going subnormal.
    coefficients::ATAN.interleaved_at(a.mul_add(b, L::by_precision(1e-15, 1e-30)))
}

/// The angle of (x, y), in −π..π; 0 at the origin. An infinite argument is not made NaN.
#[inline(always)]
pub fn atan2<L: Lanes>(y: L, x: L) -> L {
    let steep = x.abs().lt(y.abs());
    let smaller = L::select(steep, x, y).abs();
    let larger = L::select(steep, y, x).abs();
    let slope = smaller / (larger + L::one().keep_if(larger.eq(L::zero())));
    let leftward = x.is_negative();
    let axis = L::select(steep, L::constant(FRAC_PI_2), L::constant(PI).keep_if(leftward));
    let signed_slope = slope.negate_if(steep).negate_if(leftward);
    let angle = signed_slope.mul_add(atan_ratio(slope, slope), axis);
    angle.xor_bits(y.and_bits(L::constant(-0.0)))
}
