//! The real exponential and logarithm.

use super::coefficients;
use super::polynomial::{ROUNDER, polynomial};
use crate::simd::FloatLanes;
use core::f32::consts::{LN_2, LOG2_E, SQRT_2};

const EXPONENT_BIAS: f32 = 127.0;

/// eˣ, within 2e-7·(1 + |x|) relative. It is 0 below −87, and saturates near 3e38 above 88.
/// NaN unless `x` is finite.
#[inline(always)]
pub fn exp<L: FloatLanes>(x: L) -> L {
    let power = (x * LOG2_E).clamp(-126.0, 127.999);
    let shifted = (power - 0.5) + (ROUNDER + EXPONENT_BIAS);
    let fraction = power - (shifted - (ROUNDER + EXPONENT_BIAS));
    let scale = shifted.shift_bits_left::<23>().keep_if(x.gt(L::splat(-87.0)));
    polynomial(fraction.tainted_by(x), &coefficients::EXP2) * scale
}

/// ln(x), within 3e-7 relative. NaN unless `x` is positive, normal and finite.
#[inline(always)]
pub fn ln<L: FloatLanes>(x: L) -> L {
    let biased_exponent = x.shift_bits_right::<23>().or_bits(L::splat(ROUNDER));
    let mantissa = x.and_bits(L::splat(f32::from_bits(0x007f_ffff))).or_bits(L::one());
    // Centring the mantissa on 1 keeps the relative accuracy on both sides of x = 1.
    let high = mantissa.gt(L::splat(SQRT_2));
    let mantissa = L::select(high, mantissa * 0.5, mantissa);
    let exponent = (biased_exponent - (ROUNDER + EXPONENT_BIAS)) + L::one().keep_if(high);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let log = exponent.mul_add(L::splat(LN_2), (z + z) * polynomial(z * z, &coefficients::ATANH));
    let in_domain = L::splat(f32::MIN_POSITIVE).le(x) & x.le(L::splat(f32::MAX));
    L::select(in_domain, log, L::splat(f32::NAN))
}
