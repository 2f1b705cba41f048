//! Sine, cosine, sinc and arctangent.

use super::{ROUNDER, coefficients, octic, polynomial};
use crate::simd::{Lanes, Mask};
use core::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

/// How far the sine and cosine polynomials hold: π/2, and a little for rounding.
const QUARTER_TURN: f32 = 1.574;
pub const QUARTER_TURN_SQUARED: f32 = QUARTER_TURN * QUARTER_TURN;

/// π as a sum whose first two parts stay exact when multiplied by an integer below 2¹³.
const PI_PARTS: [f32; 3] = [3.140_625, 9.675_026e-4, 1.509_958e-7];

/// sin(x)/x from x², up to [`QUARTER_TURN_SQUARED`].
#[inline(always)]
pub fn sinc_of_square<L: Lanes>(square: L) -> L {
    polynomial(square, &coefficients::SINC)
}

/// cos(x) from x², up to [`QUARTER_TURN_SQUARED`].
#[inline(always)]
pub fn cos_of_square<L: Lanes>(square: L) -> L {
    polynomial(square, &coefficients::COS)
}

/// Sine and cosine. Beyond 2e4 the phase drifts by about the spacing of floats there, but the
/// pair stays on the unit circle for every finite `x`.
#[inline(always)]
pub fn sin_cos<L: Lanes>(x: L) -> (L, L) {
    let shifted = x.mul_add(L::splat(FRAC_1_PI), L::splat(ROUNDER));
    let half_turns = shifted - ROUNDER;
    let mut rest = x;
    for i in 0..PI_PARTS.len() {
        rest = half_turns.neg_mul_add(L::splat(PI_PARTS[i]), rest);
    }
    let rest = rest.clamp(-QUARTER_TURN, QUARTER_TURN);
    let square = rest * rest;
    let sign = shifted.shift_bits_left::<31>();
    ((rest * sinc_of_square(square)).xor_bits(sign), cos_of_square(square).xor_bits(sign))
}

/// sin(x)/x.
#[inline(always)]
pub fn sinc<L: Lanes>(x: L) -> L {
    let square = x * x;
    let near = square.le(L::splat(QUARTER_TURN_SQUARED));
    let value = sinc_of_square(square);
    if near.all() { value } else { L::select(near, value, sin_cos(x).0 / x) }
}

/// atan(x)/x from x² = `a * b`, up to 1.
#[inline(always)]
pub fn atan_ratio<L: Lanes>(a: L, b: L) -> L {
    // The offset is far below rounding, and keeps the powers from going subnormal.
    octic(a.mul_add(b, L::splat(1e-15)), &coefficients::ATAN)
}

/// The angle of (x, y), in −π..π; 0 at the origin. An infinite argument is not made NaN.
#[inline(always)]
pub fn atan2<L: Lanes>(y: L, x: L) -> L {
    let steep = x.abs().lt(y.abs());
    let smaller = L::select(steep, x, y).abs();
    let larger = L::select(steep, y, x).abs();
    let slope = smaller / (larger + L::one().keep_if(larger.eq(L::zero())));
    let leftward = x.is_negative();
    let axis = L::select(steep, L::splat(FRAC_PI_2), L::splat(PI).keep_if(leftward));
    let signed_slope = slope.negate_if(steep).negate_if(leftward);
    let angle = signed_slope.mul_add(atan_ratio(slope, slope), axis);
    angle.xor_bits(y.and_bits(L::splat(-0.0)))
}
