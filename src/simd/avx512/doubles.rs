//! Eight doubles in one AVX-512 register.

use super::intrinsics::*;
use super::operators::operators;
use super::proof::{CallWithAvx512, proven};
use crate::simd::Lanes;
use crate::simd::macros::methods;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct F64x8(pub(super) __m512d);

operators!(F64x8<f64>, Mask8(u8), _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd, _mm512_div_pd);

impl F64x8 {
    methods! {
        fn from_bits(bits: __m512i) -> Self = Self(proven!(_mm512_castsi512_pd(bits)));
        fn to_bits(self) -> __m512i = proven!(_mm512_castpd_si512(self.0));
        fn compare<const HOW>(self, other: Self) -> Mask8 =
            Mask8(proven!(_mm512_cmp_pd_mask::<HOW>(self.0, other.0)));
    }
}

impl Lanes for F64x8 {
    type Scalar = f64;
    type Mask = Mask8;
    const WIDTH: usize = 8;

    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        proven!(work.call_with_avx512())
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read(from: *const f64) -> Self {
        // SAFETY: the caller guarantees eight readable doubles, and the type implies AVX-512.
        Self(unsafe { _mm512_loadu_pd(from) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write(self, to: *mut f64) {
        // SAFETY: the caller guarantees eight writable doubles, and the type implies AVX-512.
        unsafe { _mm512_storeu_pd(to, self.0) }
    }

    methods! {
        fn splat(value: f64) -> Self = Self(proven!(_mm512_set1_pd(value)));
        fn sqrt(self) -> Self = Self(proven!(_mm512_sqrt_pd(self.0)));
        fn and_bits(self, other: Self) -> Self = Self(proven!(_mm512_and_pd(self.0, other.0)));
        fn or_bits(self, other: Self) -> Self = Self(proven!(_mm512_or_pd(self.0, other.0)));
        fn xor_bits(self, other: Self) -> Self = Self(proven!(_mm512_xor_pd(self.0, other.0)));
        fn shift_bits_left<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm512_sllv_epi64(self.to_bits(), _mm512_set1_epi64(BY.into()))));
        fn shift_bits_right<const BY>(self) -> Self =
            Self::from_bits(proven!(_mm512_srlv_epi64(self.to_bits(), _mm512_set1_epi64(BY.into()))));
        fn lt(self, other: Self) -> Mask8 = self.compare::<_CMP_LT_OQ>(other);
        fn le(self, other: Self) -> Mask8 = self.compare::<_CMP_LE_OQ>(other);
        fn eq(self, other: Self) -> Mask8 = self.compare::<_CMP_EQ_OQ>(other);
        fn has_sign_bit(self) -> Mask8 = Mask8(proven!(_mm512_movepi64_mask(self.to_bits())));
        fn select(mask: Mask8, a: Self, b: Self) -> Self = Self(proven!(_mm512_mask_blend_pd(mask.0, b.0, a.0)));
        fn keep_if(self, mask: Mask8) -> Self = Self::select(mask, self, Self::zero());
        fn negate_if(self, mask: Mask8) -> Self = Self::select(mask, -self, self);
        fn mul_add(self, a: Self, b: Self) -> Self = Self(proven!(_mm512_fmadd_pd(self.0, a.0, b.0)));
        fn neg_mul_add(self, a: Self, b: Self) -> Self = Self(proven!(_mm512_fnmadd_pd(self.0, a.0, b.0)));
        fn min(self, other: Self) -> Self = Self(proven!(_mm512_min_pd(self.0, other.0)));
        fn max(self, other: Self) -> Self = Self(proven!(_mm512_max_pd(self.0, other.0)));
    }
}
