//! An AVX2 register as two quads.

use super::floats::F32x8;
use super::proof::proven;
use crate::simd::Quads;
use core::arch::x86_64::*;

impl<const FUSED: bool> Quads for F32x8<FUSED> {
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_triples(from: impl Fn(usize) -> *const f32) -> Self {
        // SAFETY: the mask reads only the three floats that the caller guarantees for each quad,
        // and the type implies AVX2.
        Self(unsafe {
            let three = _mm_setr_epi32(-1, -1, -1, 0);
            _mm256_set_m128(_mm_maskload_ps(from(1), three), _mm_maskload_ps(from(0), three))
        })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self {
        Self(proven!(_mm256_shuffle_ps::<PICKS>(self.0, other.0)))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn repeated(quad: [f32; 4]) -> Self {
        #[inline]
        #[target_feature(enable = "avx")]
        fn hide(mut register: __m256) -> __m256 {
            // SAFETY: the assembly is empty, so the register comes back as it was.
            unsafe {
                core::arch::asm!("/* {0} */", inout(ymm_reg) register, options(pure, nomem, nostack, preserves_flags))
            };
            register
        }
        let quad = bytemuck::cast(quad);
        Self(proven!(hide(_mm256_set_m128(quad, quad))))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_by_quads(registers: [Self; 6], to: *mut f32) {
        for pair in 0..3 {
            let (Self(a), Self(b)) = (registers[2 * pair], registers[2 * pair + 1]);
            // SAFETY: these are the 48 floats that the caller guarantees, and the type implies AVX2.
            unsafe {
                _mm256_storeu_ps(to.add(8 * pair), _mm256_permute2f128_ps::<0x20>(a, b));
                _mm256_storeu_ps(to.add(8 * pair + 24), _mm256_permute2f128_ps::<0x31>(a, b));
            }
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn by_columns([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        proven!([
            Self(_mm256_permute2f128_ps::<0x20>(a, c)),
            Self(_mm256_permute2f128_ps::<0x31>(a, c)),
            Self(_mm256_permute2f128_ps::<0x20>(b, d)),
            Self(_mm256_permute2f128_ps::<0x31>(b, d)),
        ])
    }
}
