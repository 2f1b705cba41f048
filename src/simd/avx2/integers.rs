//! Eight integers in one AVX2 register. To unpack bit fields, a byte shuffle brings each field
//! into its lane, and two shifts cut it out.

use super::floats::F32x8;
use super::proof::proven;
use crate::simd::macros::methods;
use crate::simd::{BLOCK, Integers, WINDOW, WithIntegers};
use bytemuck::cast;
use core::arch::x86_64::*;

/// It can be named only through the AVX2 lanes, and so only with their proof.
#[derive(Clone, Copy)]
pub struct I32x8(__m256i);

impl<const FUSED: bool> WithIntegers for F32x8<FUSED> {
    type Integers = I32x8;
}

impl Integers for I32x8 {
    methods! {
        fn splat(value: i32) -> Self = Self(proven!(_mm256_set1_epi32(value)));
        fn add(self, other: Self) -> Self = Self(proven!(_mm256_add_epi32(self.0, other.0)));
        fn sub(self, other: Self) -> Self = Self(proven!(_mm256_sub_epi32(self.0, other.0)));
        fn mul(self, other: Self) -> Self = Self(proven!(_mm256_mullo_epi32(self.0, other.0)));
        fn and(self, other: Self) -> Self = Self(proven!(_mm256_and_si256(self.0, other.0)));
        fn shift_left(self, by: u32) -> Self = Self(proven!(_mm256_sll_epi32(self.0, _mm_cvtsi32_si128(by as i32))));
        fn shift_right(self, by: u32) -> Self = Self(proven!(_mm256_srav_epi32(self.0, Self::splat(by as i32).0)));
        fn to_floats(self) -> [f32; BLOCK] = cast(proven!(_mm256_cvtepi32_ps(self.0)));
        fn as_floats(self) -> [f32; BLOCK] = cast(self.0);
        fn from_shorts(shorts: &[[u8; 2]; BLOCK]) -> Self = Self(proven!(_mm256_cvtepi16_epi32(cast(*shorts))));
        fn from_longs(longs: &[[u8; 4]; BLOCK]) -> Self = Self(cast(*longs));
    }

    #[inline(always)]
    fn unpack(windows: [&[u8; WINDOW]; 2], widths: u64, ends: u64) -> [Self; 2] {
        const LOW_BYTES: [[u8; 4]; BLOCK] =
            [[0; 4], [4; 4], [8; 4], [12; 4], [0; 4], [4; 4], [8; 4], [12; 4]];
        // SAFETY: the type implies AVX2, and each load is of the first 16 bytes of a window.
        unsafe {
            let widths = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(widths as i64));
            let ends = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(ends as i64));
            // A lane takes the four bytes before this one. Those before the window come as zeros,
            // so an empty field takes the four before byte 0.
            let after = _mm256_sign_epi32(_mm256_srli_epi32::<3>(ends), widths);
            let picks = _mm256_add_epi8(
                _mm256_shuffle_epi8(after, cast(LOW_BYTES)),
                cast([[-4i8, -3, -2, -1]; BLOCK]),
            );
            let above = _mm256_andnot_si256(ends, _mm256_set1_epi32(7));
            let below = _mm256_sub_epi32(_mm256_set1_epi32(32), widths);
            crate::simd::each!(2, |key| {
                let bytes = _mm_loadu_si128(windows[key].as_ptr().cast());
                let lanes = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes), picks);
                Self(_mm256_srav_epi32(_mm256_sllv_epi32(lanes, above), below))
            })
        }
    }
}
