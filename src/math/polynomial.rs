//! Evaluating polynomials, and rounding to the integers that reduce their arguments.

use crate::simd::{Lanes, Scalar, each};

/// Adding this rounds a number to an integer, which lands in the low bits of the sum. The number must
/// be below 2²² in floats, and below 2⁵¹ in doubles.
#[inline(always)]
pub(super) fn rounder<L: Lanes>() -> L {
    L::by_precision((3u32 << 22) as f32, (3u64 << 51) as f64)
}

/// Horner's rule; `coefficients` starts with the constant term.
#[inline(always)]
pub fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: &[impl Scalar; N]) -> L {
    let mut sum = L::constant(coefficients[N - 1].into());
    for i in 2..N + 1 {
        sum = sum.mul_add(x, L::constant(coefficients[N - i].into()));
    }
    sum
}

/// A [`polynomial`] as `CHAINS` interleaved chains, 2 or 4, which must divide its degree.
#[inline(always)]
fn interleaved<L: Lanes, const CHAINS: usize, const N: usize>(x: L, c: &[impl Scalar; N]) -> L {
    const { assert!((N - 1).is_multiple_of(CHAINS)) };
    let square = x * x;
    let power = if CHAINS == 2 { square } else { square * square };
    let mut sums = each!(CHAINS, |chain| L::constant(c[N - CHAINS + chain].into()));
    for round in 2..N / CHAINS + 1 {
        for chain in 0..CHAINS {
            let coefficient = L::constant(c[N - round * CHAINS + chain].into());
            sums[chain] = sums[chain].mul_add(power, coefficient);
        }
    }
    let mut sum = sums[CHAINS - 1];
    for i in 2..CHAINS + 1 {
        sum = sum.mul_add(x, sums[CHAINS - i]);
    }
    sum.mul_add(x, L::constant(c[0].into()))
}

/// The polynomials of one function, each accurate to the rounding of its precision.
pub struct Polynomials<const FLOATS: usize, const DOUBLES: usize> {
    pub floats: [f32; FLOATS],
    pub doubles: [f64; DOUBLES],
}

impl<const FLOATS: usize, const DOUBLES: usize> Polynomials<FLOATS, DOUBLES> {
    #[inline(always)]
    pub fn at<L: Lanes>(&self, x: L) -> L {
        if const { L::Scalar::IS_DOUBLE } {
            polynomial(x, &self.doubles)
        } else {
            polynomial(x, &self.floats)
        }
    }

    /// [`Self::at`] in interleaved chains, which cuts the latency of a long polynomial. Keep `x` clear
    /// of the range where its powers would be subnormal and slow: 1e-23 to 1e-19 in floats, and 1e-81
    /// to 1e-77 in doubles.
    #[inline(always)]
    pub fn interleaved_at<L: Lanes>(&self, x: L) -> L {
        if const { L::Scalar::IS_DOUBLE } {
            interleaved::<L, 4, DOUBLES>(x, &self.doubles)
        } else {
            interleaved::<L, 2, FLOATS>(x, &self.floats)
        }
    }
}
