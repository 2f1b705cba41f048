//! The arithmetic of sixteen floats.

use super::intrinsics::*;
use super::operators::operators;
use super::proof::{CallWithAvx512, proven};
use crate::simd::Lanes;
use crate::simd::macros::methods;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct F32x16(pub(super) __m512);

operators!(F32x16<f32>, Mask16(u16), _mm512_add_ps, _mm512_sub_ps, _mm512_mul_ps, _mm512_div_ps);

impl F32x16 {
    #[inline(always)]
    pub(super) fn from_halves(low: __m256, high: __m256) -> Self {
        Self(proven!(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high)))
    }

    #[inline(always)]
    pub(super) fn halves(self) -> [__m256; 2] {
        proven!([_mm512_castps512_ps256(self.0), _mm512_extractf32x8_ps::<1>(self.0)])
    }

    methods! {
        fn from_bits(bits: __m512i) -> Self = Self(proven!(_mm512_castsi512_ps(bits)));
        fn to_bits(self) -> __m512i = proven!(_mm512_castps_si512(self.0));
        fn compare<const HOW>(self, other: Self) -> Mask16 =
            Mask16(proven!(_mm512_cmp_ps_mask::<HOW>(self.0, other.0)));
    }
}

impl Lanes for F32x16 {
    type Scalar = f32;
    type Mask = Mask16;
    const WIDTH: usize = 16;
    const HOLDS_WHOLE_BLOCKS_IN_A_REGISTER: bool = true;

    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        proven!(work.call_with_avx512())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller guarantees sixteen readable floats, and the type implies AVX-512.
        Self(unsafe { _mm512_loadu_ps(from) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller guarantees sixteen writable floats, and the type implies AVX-512.
        unsafe { _mm512_storeu_ps(to, self.0) }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_blocks(from: *const f32, gap: usize) -> Self {
        // SAFETY: the caller guarantees both blocks.
        unsafe {
            Self::from_halves(_mm256_loadu_ps(from), _mm256_loadu_ps(from.wrapping_byte_add(gap)))
        }
    }

    methods! {
        fn splat(value: f32) -> Self = Self(proven!(_mm512_set1_ps(value)));
        fn first(self) -> f32 = proven!(_mm512_cvtss_f32(self.0));
        fn sqrt(self) -> Self = Self(proven!(_mm512_sqrt_ps(self.0)));
        fn and_bits(self, other: Self) -> Self = Self(proven!(_mm512_and_ps(self.0, other.0)));
        fn or_bits(self, other: Self) -> Self = Self(proven!(_mm512_or_ps(self.0, other.0)));
        fn xor_bits(self, other: Self) -> Self = Self(proven!(_mm512_xor_ps(self.0, other.0)));
        fn shift_bits_left<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm512_sllv_epi32(self.to_bits(), _mm512_set1_epi32(BY))));
        fn shift_bits_right<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm512_srlv_epi32(self.to_bits(), _mm512_set1_epi32(BY))));
        fn lt(self, other: Self) -> Mask16 = self.compare::<_CMP_LT_OQ>(other);
        fn le(self, other: Self) -> Mask16 = self.compare::<_CMP_LE_OQ>(other);
        fn eq(self, other: Self) -> Mask16 = self.compare::<_CMP_EQ_OQ>(other);
        fn has_sign_bit(self) -> Mask16 = Mask16(proven!(_mm512_movepi32_mask(self.to_bits())));
        fn select(mask: Mask16, a: Self, b: Self) -> Self = Self(proven!(_mm512_mask_blend_ps(mask.0, b.0, a.0)));
        fn keep_if(self, mask: Mask16) -> Self = Self::select(mask, self, Self::zero());
        fn negate_if(self, mask: Mask16) -> Self = Self::select(mask, -self, self);
        fn mul_add(self, a: Self, b: Self) -> Self = Self(proven!(_mm512_fmadd_ps(self.0, a.0, b.0)));
        fn neg_mul_add(self, a: Self, b: Self) -> Self = Self(proven!(_mm512_fnmadd_ps(self.0, a.0, b.0)));
        fn min(self, other: Self) -> Self = Self(proven!(_mm512_min_ps(self.0, other.0)));
        fn max(self, other: Self) -> Self = Self(proven!(_mm512_max_ps(self.0, other.0)));
    }
}
