//! An AVX-512 register as four quads.

use super::floats::F32x16;
use super::intrinsics::*;
use super::proof::proven;
use crate::simd::{Lanes, Quads, each};

impl Quads for F32x16 {
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_triples(from: impl Fn(usize) -> *const f32) -> Self {
        // SAFETY: the mask reads only the three floats that the caller guarantees for each quad,
        // and the type implies AVX-512.
        unsafe {
            let [a, b, c, d] = each!(4, |i| _mm_maskz_loadu_ps(0b111, from(i)));
            Self::from_halves(_mm256_set_m128(b, a), _mm256_set_m128(d, c)).opaque()
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn shuffle_quads<const PICKS: i32>(self, other: Self) -> Self {
        Self(proven!(_mm512_shuffle_ps::<PICKS>(self.0, other.0)))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn repeated(quad: [f32; 4]) -> Self {
        let half = proven!(_mm256_set_m128(bytemuck::cast(quad), bytemuck::cast(quad)));
        Self::from_halves(half, half).opaque()
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_by_quads(registers: [Self; 6], to: *mut f32) {
        // Dealing the quads into even and odd ones twice sorts them by their place in a register.
        let [a, b, c] = each!(3, |i| registers[2 * i].dealt(registers[2 * i + 1]));
        let dealt = [a[0].dealt(b[0]), c[0].dealt(a[1]), b[1].dealt(c[1])];
        for i in 0..6 {
            // SAFETY: these are the 96 floats that the caller guarantees.
            unsafe { dealt[i % 3][i / 3].write(to.add(16 * i)) };
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn by_columns([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let (early, late) = (a.dealt(b), c.dealt(d));
        let ([x, z], [y, w]) = (early[0].dealt(late[0]), early[1].dealt(late[1]));
        [x, y, z, w]
    }
}

impl F32x16 {
    /// The even quads of `self` and of `other`, and then the odd ones.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn dealt(self, other: Self) -> [Self; 2] {
        proven!([
            Self(_mm512_shuffle_f32x4::<0b10_00_10_00>(self.0, other.0)),
            Self(_mm512_shuffle_f32x4::<0b11_01_11_01>(self.0, other.0)),
        ])
    }
}
