//! Four doubles in one AVX2 register.

use super::proof::{CallWithAvx2, proven};
use crate::simd::macros::{methods, operators};
use crate::simd::{DOUBLES, DoubleLanes, Lanes, Mask};
use core::arch::x86_64::*;

/// It serves as its own mask, with all bits of a lane set or clear.
#[derive(Clone, Copy)]
pub struct F64x4<const FUSED: bool>(pub(super) __m256d);

operators!(
    F64x4<f64>,
    |a, b| Add::add = proven!(_mm256_add_pd(a, b)),
    Sub::sub = proven!(_mm256_sub_pd(a, b)),
    Mul::mul = proven!(_mm256_mul_pd(a, b)),
    Div::div = proven!(_mm256_div_pd(a, b))
);

impl<const FUSED: bool> F64x4<FUSED> {
    methods! {
        fn from_bits(bits: __m256i) -> Self = Self(proven!(_mm256_castsi256_pd(bits)));
        fn to_bits(self) -> __m256i = proven!(_mm256_castpd_si256(self.0));
    }
}

impl<const FUSED: bool> Mask for F64x4<FUSED> {
    methods! {
        fn any(self) -> bool = proven!(_mm256_movemask_pd(self.0)) != 0;
        fn all(self) -> bool = proven!(_mm256_movemask_pd(self.0)) == 0xf;
    }
}

impl<const FUSED: bool> Lanes for F64x4<FUSED> {
    type Scalar = f64;
    type Mask = Self;
    const WIDTH: usize = DOUBLES;

    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        proven!(work.call_with_avx2())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read(from: *const f64) -> Self {
        // SAFETY: the caller guarantees four readable doubles, and the type implies AVX2.
        Self(unsafe { _mm256_loadu_pd(from) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write(self, to: *mut f64) {
        // SAFETY: the caller guarantees four writable doubles, and the type implies AVX2.
        unsafe { _mm256_storeu_pd(to, self.0) }
    }

    methods! {
        fn splat(value: f64) -> Self = Self(proven!(_mm256_set1_pd(value)));
        fn sqrt(self) -> Self = Self(proven!(_mm256_sqrt_pd(self.0)));
        fn and_bits(self, other: Self) -> Self = Self(proven!(_mm256_and_pd(self.0, other.0)));
        fn or_bits(self, other: Self) -> Self = Self(proven!(_mm256_or_pd(self.0, other.0)));
        fn xor_bits(self, other: Self) -> Self = Self(proven!(_mm256_xor_pd(self.0, other.0)));
        fn shift_bits_left<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm256_slli_epi64::<BY>(self.to_bits())));
        fn shift_bits_right<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm256_srli_epi64::<BY>(self.to_bits())));
        fn lt(self, other: Self) -> Self = Self(proven!(_mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other.0)));
        fn le(self, other: Self) -> Self = Self(proven!(_mm256_cmp_pd::<_CMP_LE_OQ>(self.0, other.0)));
        fn eq(self, other: Self) -> Self = Self(proven!(_mm256_cmp_pd::<_CMP_EQ_OQ>(self.0, other.0)));
        fn has_sign_bit(self) -> Self =
            Self::from_bits(proven!(_mm256_cmpgt_epi64(_mm256_setzero_si256(), self.to_bits())));
        fn select(mask: Self, a: Self, b: Self) -> Self = Self(proven!(_mm256_blendv_pd(b.0, a.0, mask.0)));
        fn keep_if(self, mask: Self) -> Self = self.and_bits(mask);
        fn mul_add(self, a: Self, b: Self) -> Self =
            if FUSED { Self(proven!(_mm256_fmadd_pd(self.0, a.0, b.0))) } else { self * a + b };
        fn neg_mul_add(self, a: Self, b: Self) -> Self =
            if FUSED { Self(proven!(_mm256_fnmadd_pd(self.0, a.0, b.0))) } else { b - self * a };
        fn min(self, other: Self) -> Self = Self(proven!(_mm256_min_pd(self.0, other.0)));
        fn max(self, other: Self) -> Self = Self(proven!(_mm256_max_pd(self.0, other.0)));
    }
}

impl<const FUSED: bool> DoubleLanes for F64x4<FUSED> {
    methods! {
        fn from_doubles(l: [f64; DOUBLES]) -> Self = Self(proven!(_mm256_setr_pd(l[0], l[1], l[2], l[3])));
        fn to_doubles(self) -> [f64; DOUBLES] = bytemuck::cast(self.0);
        fn from_floats(l: [f32; DOUBLES]) -> Self =
            Self(proven!(_mm256_cvtps_pd(_mm_setr_ps(l[0], l[1], l[2], l[3]))));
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
    }
}
