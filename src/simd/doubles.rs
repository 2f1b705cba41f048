//! Four doubles, for the sums and products that floats are too coarse for.
//!
//! Every back end has four lanes, so the order of a sum is the same on all. Only AVX2 fuses.

use super::{Lanes, methods, operators};
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};
use wide::f64x4;

pub const DOUBLES: usize = 4;

/// [`DOUBLES`] doubles that are computed on together, under the rules of [`Lanes`]. A value serves
/// as its own mask, with all bits of a lane set or clear.
pub trait Doubles:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Not<Output = Self>
{
    /// As [`Lanes::out_of_line`].
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R;

    fn splat(value: f64) -> Self;
    fn from_array(lanes: [f64; DOUBLES]) -> Self;
    fn from_floats(lanes: [f32; DOUBLES]) -> Self;
    fn to_array(self) -> [f64; DOUBLES];
    fn to_floats(self) -> [f32; DOUBLES];
    fn transpose(rows: [Self; DOUBLES]) -> [Self; DOUBLES];

    fn sqrt(self) -> Self;
    fn lt(self, other: Self) -> Self;
    fn eq(self, other: Self) -> Self;
    fn select(mask: Self, if_true: Self, if_false: Self) -> Self;
    fn any(self) -> bool;

    /// `self * a + b`
    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        self * a + b
    }

    /// `b - self * a`
    #[inline(always)]
    fn neg_mul_add(self, a: Self, b: Self) -> Self {
        b - self * a
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self::one() / self
    }

    /// `other` unless `self` is greater, so a NaN comes through from `other` alone.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(other.lt(self), self, other)
    }

    /// `self`, or NaN where `input` is not finite.
    #[inline(always)]
    fn tainted_by(self, input: Self) -> Self {
        input.mul_add(Self::zero(), self)
    }

    #[inline(always)]
    fn first(self) -> f64 {
        self.to_array()[0]
    }
}

/// Two registers of SSE2, NEON or wasm SIMD. It never fuses.
pub type Portable = Pairs<false>;

#[derive(Clone, Copy)]
pub struct Pairs<const FUSED: bool>(f64x4);

operators!(
    Pairs<f64>,
    |a, b| Add::add = a + b,
    Sub::sub = a - b,
    Mul::mul = a * b,
    Div::div = a / b
);

impl<const FUSED: bool> Pairs<FUSED> {
    methods! {
        fn and_bits(self, other: Self) -> Self = Self(self.0 & other.0);
        fn or_bits(self, other: Self) -> Self = Self(self.0 | other.0);
        fn xor_bits(self, other: Self) -> Self = Self(self.0 ^ other.0);
    }
}

impl<const FUSED: bool> Doubles for Pairs<FUSED> {
    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        f32::out_of_line(work)
    }

    methods! {
        fn splat(value: f64) -> Self = Self(f64x4::splat(value));
        fn from_array(lanes: [f64; DOUBLES]) -> Self = Self(f64x4::from_array(lanes));
        fn from_floats(lanes: [f32; DOUBLES]) -> Self = Self::from_array(super::each!(4, |i| lanes[i] as f64));
        fn to_array(self) -> [f64; DOUBLES] = self.0.to_array();
        fn to_floats(self) -> [f32; DOUBLES] = super::each!(4, |i| self.to_array()[i] as f32);
        fn transpose(rows: [Self; DOUBLES]) -> [Self; DOUBLES] =
            super::each!(4, |column| Self::from_array(super::each!(4, |row| rows[row].to_array()[column])));
        fn sqrt(self) -> Self = Self(self.0.sqrt());
        fn lt(self, other: Self) -> Self = Self(self.0.simd_lt(other.0));
        fn eq(self, other: Self) -> Self = Self(self.0.simd_eq(other.0));
        fn select(mask: Self, a: Self, b: Self) -> Self = Self(mask.0.bitselect(a.0, b.0));
        fn any(self) -> bool = self.0.any();
    }
}

/// One register. Only [`dispatch_doubles!`] names the type, and only while it holds the proof of
/// AVX2, which is what makes the intrinsics sound to call.
#[cfg(target_arch = "x86_64")]
pub mod avx2 {
    use super::{DOUBLES, Doubles, Lanes, methods, operators};
    use crate::simd::avx2::proven;
    use core::arch::x86_64::*;

    #[derive(Clone, Copy)]
    pub struct OnlyInDispatch<const FUSED: bool>(__m256d);

    operators!(
        OnlyInDispatch<f64>,
        |a, b| Add::add = proven!(_mm256_add_pd(a, b)),
        Sub::sub = proven!(_mm256_sub_pd(a, b)),
        Mul::mul = proven!(_mm256_mul_pd(a, b)),
        Div::div = proven!(_mm256_div_pd(a, b))
    );

    impl<const FUSED: bool> OnlyInDispatch<FUSED> {
        methods! {
            fn and_bits(self, other: Self) -> Self = Self(proven!(_mm256_and_pd(self.0, other.0)));
            fn or_bits(self, other: Self) -> Self = Self(proven!(_mm256_or_pd(self.0, other.0)));
            fn xor_bits(self, other: Self) -> Self = Self(proven!(_mm256_xor_pd(self.0, other.0)));
        }
    }

    impl<const FUSED: bool> Doubles for OnlyInDispatch<FUSED> {
        #[inline(always)]
        fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
            crate::simd::avx2::OnlyInDispatch::<FUSED>::out_of_line(work)
        }

        methods! {
            fn splat(value: f64) -> Self = Self(proven!(_mm256_set1_pd(value)));
            fn from_array(l: [f64; DOUBLES]) -> Self = Self(proven!(_mm256_setr_pd(l[0], l[1], l[2], l[3])));
            fn from_floats(l: [f32; DOUBLES]) -> Self =
                Self(proven!(_mm256_cvtps_pd(_mm_setr_ps(l[0], l[1], l[2], l[3]))));
            fn to_array(self) -> [f64; DOUBLES] = bytemuck::cast(self.0);
            fn to_floats(self) -> [f32; DOUBLES] = bytemuck::cast(proven!(_mm256_cvtpd_ps(self.0)));
            fn transpose(rows: [Self; DOUBLES]) -> [Self; DOUBLES] = proven!({
                let [Self(a), Self(b), Self(c), Self(d)] = rows;
                let (ab_even, ab_odd) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
                let (cd_even, cd_odd) = (_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d));
                [
                    Self(_mm256_permute2f128_pd::<0x20>(ab_even, cd_even)),
                    Self(_mm256_permute2f128_pd::<0x20>(ab_odd, cd_odd)),
                    Self(_mm256_permute2f128_pd::<0x31>(ab_even, cd_even)),
                    Self(_mm256_permute2f128_pd::<0x31>(ab_odd, cd_odd)),
                ]
            });
            fn sqrt(self) -> Self = Self(proven!(_mm256_sqrt_pd(self.0)));
            fn lt(self, other: Self) -> Self = Self(proven!(_mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other.0)));
            fn eq(self, other: Self) -> Self = Self(proven!(_mm256_cmp_pd::<_CMP_EQ_OQ>(self.0, other.0)));
            fn select(mask: Self, a: Self, b: Self) -> Self = Self(proven!(_mm256_blendv_pd(b.0, a.0, mask.0)));
            fn any(self) -> bool = proven!(_mm256_movemask_pd(self.0)) != 0;
            fn mul_add(self, a: Self, b: Self) -> Self =
                if FUSED { Self(proven!(_mm256_fmadd_pd(self.0, a.0, b.0))) } else { self * a + b };
            fn neg_mul_add(self, a: Self, b: Self) -> Self =
                if FUSED { Self(proven!(_mm256_fnmadd_pd(self.0, a.0, b.0))) } else { b - self * a };
        }
    }
}

/// [`dispatch!`](super::dispatch!) with `D` naming a type of [`Doubles`]. It is compiled three
/// times on x86, and once elsewhere.
macro_rules! dispatch_doubles {
    (@with $D:ident = $lanes:ty, $work:expr) => {{
        type $D = $lanes;
        <$D as $crate::simd::Doubles>::out_of_line(#[inline(always)] || $work)
    }};
    ($isa:expr, $D:ident => $work:expr) => {{
        use $crate::simd::{self as simd, doubles};
        match $isa {
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2(_) => {
                simd::dispatch_doubles!(@with $D = doubles::avx2::OnlyInDispatch<false>, $work)
            }
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2Fused(_) => {
                simd::dispatch_doubles!(@with $D = doubles::avx2::OnlyInDispatch<true>, $work)
            }
            _ => simd::dispatch_doubles!(@with $D = doubles::Portable, $work),
        }
    }};
}
pub(crate) use dispatch_doubles;
