//! The real exponential and logarithm.

use super::coefficients;
use super::polynomial::rounder;
use crate::simd::{Lanes, Scalar};
use core::f64::consts::{LN_2, LOG2_E, SQRT_2};

/// Adding this rounds a power of two to an integer, and leaves its biased exponent in the low bits.
#[inline(always)]
fn biased_rounder<L: Lanes>() -> L {
    rounder::<L>() + L::by_precision(127.0, 1023.0)
}

/// eˣ, within 2e-7·(1 + |x|) relative in floats, and 4e-16·(1 + |x|) in doubles. It is 0 where it would
/// be subnormal, and saturates just below the largest number. NaN unless `x` is finite.
#[inline(always)]
pub fn exp<L: Lanes>(x: L) -> L {
    let (least, most) = (L::by_precision(-126.0, -1022.0), L::by_precision(127.999, 1023.999));
    let power = least.max(most.min(x * L::constant(LOG2_E)));
    let shifted = (power - L::constant(0.5)) + biased_rounder::<L>();
    let fraction = power - (shifted - biased_rounder::<L>());
    let scale = if const { L::Scalar::IS_DOUBLE } {
        shifted.shift_bits_left::<52>()
    } else {
        shifted.shift_bits_left::<23>()
    };
    coefficients::EXP2.at(fraction.tainted_by(x))
        * scale.keep_if(x.gt(L::by_precision(-87.0, -707.0)))
}

/// ln(x), within 3e-7 relative in floats, and 6e-16 in doubles. NaN unless `x` is positive, normal
/// and finite.
#[inline(always)]
pub fn ln<L: Lanes>(x: L) -> L {
    let biased_exponent = if const { L::Scalar::IS_DOUBLE } {
        x.shift_bits_right::<52>()
    } else {
        x.shift_bits_right::<23>()
    };
    let mantissa = x.and_bits(L::splat(Scalar::MANTISSA_BITS)).or_bits(L::one());
    // Centring the mantissa on 1 keeps the relative accuracy on both sides of x = 1.
    let high = mantissa.gt(L::constant(SQRT_2));
    let mantissa = L::select(high, mantissa * L::constant(0.5), mantissa);
    let exponent =
        (biased_exponent.or_bits(rounder()) - biased_rounder::<L>()) + L::one().keep_if(high);
    let z = (mantissa - L::one()) / (mantissa + L::one());
    let log = exponent.mul_add(L::constant(LN_2), twice_atanh(z));
    let in_domain = L::by_precision(f32::MIN_POSITIVE, f64::MIN_POSITIVE).le(x)
        & x.le(L::by_precision(f32::MAX, f64::MAX));
    L::select(in_domain, log, L::constant(f64::NAN))
}

/// ln(`to`/`from`), for positive numbers. Rounding the ratio costs floats an absolute error. Doubles
/// are chosen for their accuracy, so near a ratio of 1 they start from the difference, which is exact.
#[inline(always)]
pub fn ln_of_ratio<L: Lanes>(to: L, from: L) -> L {
    let log = ln(to / from);
    if const { !L::Scalar::IS_DOUBLE } {
        return log;
    }
    let half_change = (to - from) * L::constant(0.5);
    let near_one = twice_atanh(half_change / (from + half_change));
    L::select(log.abs().lt(L::constant(LN_2 / 2.0)), near_one, log)
}

/// ln((1 + z)/(1 − z)), where that ratio is within a factor of √2 of 1.
#[inline(always)]
fn twice_atanh<L: Lanes>(z: L) -> L {
    (z + z) * coefficients::ATANH.at(z * z)
}
