//! Sine, cosine, sinc and arctangent.

use super::coefficients;
use super::polynomial::{ROUNDER, octic, polynomial};
use crate::simd::{FloatLanes, Lanes, Mask, Scalar};
use core::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

/// The largest angle at which the sine and cosine polynomials of floats are accurate: π/2, plus a
/// margin for rounding.
const QUARTER_TURN: f32 = 1.574;
pub const QUARTER_TURN_SQUARED: f32 = QUARTER_TURN * QUARTER_TURN;

/// π as a sum whose first two parts stay exact when multiplied by an integer below 2¹³.
const PI_PARTS: [f32; 3] = [3.140_625, 9.675_026e-4, 1.509_958e-7];

/// Doubles use Taylor's series, which is exact to rounding up to this square of the angle.
const TAYLOR_SQUARE: f64 = 0.01;
const TAYLOR_SINC: [f64; 5] = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0];
const TAYLOR_COS: [f64; 5] = [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0];
/// Halving π this often brings it within the range of those series.
const HALVINGS: u32 = 5;

/// Whether [`sinc_of_square`] and [`cos_of_square`] are accurate at `square`. False for NaN.
#[inline(always)]
pub fn is_in_polynomial_range<L: Lanes>(square: L) -> L::Mask {
    square.le(L::by_precision(QUARTER_TURN_SQUARED, TAYLOR_SQUARE))
}

/// sin(x)/x from x², where [`is_in_polynomial_range`].
#[inline(always)]
pub fn sinc_of_square<L: Lanes>(square: L) -> L {
    if L::Scalar::IS_DOUBLE {
        polynomial(square, &TAYLOR_SINC)
    } else {
        polynomial(square, &coefficients::SINC)
    }
}

/// cos(x) from x², where [`is_in_polynomial_range`].
#[inline(always)]
pub fn cos_of_square<L: Lanes>(square: L) -> L {
    if L::Scalar::IS_DOUBLE {
        polynomial(square, &TAYLOR_COS)
    } else {
        polynomial(square, &coefficients::COS)
    }
}

/// Sine and cosine. For a large `x` the phase drifts by about the spacing of the numbers there, but
/// the pair stays on the unit circle for every finite `x`.
#[inline(always)]
pub fn sin_cos<L: Lanes>(x: L) -> (L, L) {
    if const { L::Scalar::IS_DOUBLE } { sin_cos_of_doubles(x) } else { sin_cos_of_floats(x) }
}

/// Subtracts the nearest multiple of π and evaluates the polynomials on the remainder. An odd
/// multiple flips the sign of both results.
#[inline(always)]
fn sin_cos_of_floats<L: Lanes>(x: L) -> (L, L) {
    let rounder = L::constant(ROUNDER.into());
    let shifted = x.mul_add(L::constant(FRAC_1_PI.into()), rounder);
    let half_turns = shifted - rounder;
    let mut rest = x;
    for i in 0..PI_PARTS.len() {
        rest = half_turns.neg_mul_add(L::constant(PI_PARTS[i].into()), rest);
    }
    let rest = rest.clamp(-QUARTER_TURN, QUARTER_TURN);
    let square = rest * rest;
    let sign = shifted.shift_bits_left::<31>();
    ((rest * sinc_of_square(square)).xor_bits(sign), cos_of_square(square).xor_bits(sign))
}

/// Subtracts whole turns, evaluates the series at 1/32 of the remainder, and applies the
/// double-angle formulas five times.
#[inline(always)]
fn sin_cos_of_doubles<L: Lanes>(x: L) -> (L, L) {
    use core::f64::consts::TAU;
    // Adding this rounds to an integer. Larger numbers are integers already.
    let rounder = L::constant((1u64 << 52) as f64);
    let turns = x.abs() * L::constant(1.0 / TAU);
    let rest = (turns - ((turns + rounder) - rounder)).keep_if(turns.lt(rounder));
    let part = (rest * L::constant(TAU / f64::from(1 << HALVINGS))).tainted_by(x);
    let (mut sin, mut cos) = (part * sinc_of_square(part * part), cos_of_square(part * part));
    for _ in 0..HALVINGS {
        (sin, cos) = ((sin + sin) * cos, (cos - sin) * (cos + sin));
    }
    (sin.negate_if(x.is_negative()), cos)
}

/// sin(x)/x.
#[inline(always)]
pub fn sinc<L: FloatLanes>(x: L) -> L {
    let square = x * x;
    let near = is_in_polynomial_range(square);
    let value = sinc_of_square(square);
    if near.all() { value } else { L::select(near, value, sin_cos(x).0 / x) }
}

/// atan(x)/x, where x² = `a * b` is at most 1.
#[inline(always)]
pub fn atan_ratio<L: FloatLanes>(a: L, b: L) -> L {
    // The offset is far below rounding, and keeps the powers from going subnormal.
    octic(a.mul_add(b, L::splat(1e-15)), &coefficients::ATAN)
}

/// The angle of (x, y), in −π..π; 0 at the origin. An infinite argument is not made NaN.
#[inline(always)]
pub fn atan2<L: FloatLanes>(y: L, x: L) -> L {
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
