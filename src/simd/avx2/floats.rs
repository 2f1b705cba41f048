//! The arithmetic of eight floats in one AVX2 register.

use super::proof::{CallWithAvx2, proven};
use crate::simd::macros::{methods, operators};
use crate::simd::{Lanes, Mask};
use core::arch::x86_64::*;

/// It serves as its own mask, with all bits of a lane set or clear.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct F32x8<const FUSED: bool>(pub(super) __m256);

operators!(
    F32x8<f32>,
    |a, b| Add::add = proven!(_mm256_add_ps(a, b)),
    Sub::sub = proven!(_mm256_sub_ps(a, b)),
    Mul::mul = proven!(_mm256_mul_ps(a, b)),
    Div::div = proven!(_mm256_div_ps(a, b))
);

impl<const FUSED: bool> F32x8<FUSED> {
    methods! {
        fn from_bits(bits: __m256i) -> Self = Self(proven!(_mm256_castsi256_ps(bits)));
        fn to_bits(self) -> __m256i = proven!(_mm256_castps_si256(self.0));
    }
}

impl<const FUSED: bool> Mask for F32x8<FUSED> {
    methods! {
        fn any(self) -> bool = proven!(_mm256_movemask_ps(self.0)) != 0;
        fn all(self) -> bool = proven!(_mm256_movemask_ps(self.0)) == 0xff;
    }
}

impl<const FUSED: bool> Lanes for F32x8<FUSED> {
    type Scalar = f32;
    type Mask = Self;
    const WIDTH: usize = 8;
    const HOLDS_WHOLE_BLOCKS_IN_A_REGISTER: bool = true;

    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        proven!(work.call_with_avx2())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller guarantees eight floats there, and the type implies AVX2.
        Self(unsafe { _mm256_loadu_ps(from) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller guarantees eight floats there, and the type implies AVX2.
        unsafe { _mm256_storeu_ps(to, self.0) }
    }

    methods! {
        fn splat(value: f32) -> Self = Self(proven!(_mm256_set1_ps(value)));
        fn sqrt(self) -> Self = Self(proven!(_mm256_sqrt_ps(self.0)));
        fn and_bits(self, other: Self) -> Self = Self(proven!(_mm256_and_ps(self.0, other.0)));
        fn or_bits(self, other: Self) -> Self = Self(proven!(_mm256_or_ps(self.0, other.0)));
        fn xor_bits(self, other: Self) -> Self = Self(proven!(_mm256_xor_ps(self.0, other.0)));
        fn shift_bits_left<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm256_slli_epi32::<BY>(self.to_bits())));
        fn shift_bits_right<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm256_srli_epi32::<BY>(self.to_bits())));
        fn lt(self, other: Self) -> Self = Self(proven!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)));
        fn le(self, other: Self) -> Self = Self(proven!(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)));
        fn eq(self, other: Self) -> Self = Self(proven!(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)));
        fn has_sign_bit(self) -> Self = Self::from_bits(proven!(_mm256_srai_epi32::<31>(self.to_bits())));
        fn select(mask: Self, a: Self, b: Self) -> Self = Self(proven!(_mm256_blendv_ps(b.0, a.0, mask.0)));
        fn keep_if(self, mask: Self) -> Self = self.and_bits(mask);
        fn mul_add(self, a: Self, b: Self) -> Self =
            if FUSED { Self(proven!(_mm256_fmadd_ps(self.0, a.0, b.0))) } else { self * a + b };
        fn neg_mul_add(self, a: Self, b: Self) -> Self =
            if FUSED { Self(proven!(_mm256_fnmadd_ps(self.0, a.0, b.0))) } else { b - self * a };
        fn min(self, other: Self) -> Self = Self(proven!(_mm256_min_ps(self.0, other.0)));
        fn max(self, other: Self) -> Self = Self(proven!(_mm256_max_ps(self.0, other.0)));
    }
}
