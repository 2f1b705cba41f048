//! Moving four records of doubles between memory and lanes.

use super::doubles::F64x4;
use super::proof::proven;
use crate::simd::double_rows::{DoubleRows, row};
use crate::simd::{DoubleLanes, Lanes, each};
use core::arch::x86_64::*;

impl<const FUSED: bool> F64x4<FUSED> {
    /// Transposes the low halves of two registers, and their high halves.
    #[inline(always)]
    fn transpose_halves([Self(a), Self(b)]: [Self; 2]) -> [Self; 2] {
        proven!([Self(_mm256_unpacklo_pd(a, b)), Self(_mm256_unpackhi_pd(a, b))])
    }
}

impl<const FUSED: bool> DoubleRows for F64x4<FUSED> {
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_pairs(first: *const f64, stride: usize) -> [Self; 2] {
        // SAFETY: the caller guarantees two doubles in each of four records.
        Self::transpose_halves(each!(2, |i| unsafe {
            Self(_mm256_loadu2_m128d(row(first, stride, i + 2), row(first, stride, i)))
        }))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_pairs(columns: [Self; 2], first: *mut f64, stride: usize) {
        let rows = Self::transpose_halves(columns);
        for i in 0..2 {
            let (high, low) = (row(first, stride, i + 2), row(first, stride, i));
            // SAFETY: the caller guarantees two doubles in each of four records.
            unsafe { _mm256_storeu2_m128d(high, low, rows[i].0) };
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_quads(first: *const f64, stride: usize) -> [Self; 4] {
        // SAFETY: the caller guarantees four doubles in each of four records.
        Self::transpose(unsafe { each!(4, |i| Self::read(row(first, stride, i))) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_quads(columns: [Self; 4], first: *mut f64, stride: usize) {
        let rows = Self::transpose(columns);
        for i in 0..4 {
            // SAFETY: the caller guarantees four doubles in each of four records.
            unsafe { rows[i].write(row(first, stride, i)) };
        }
    }

    /// The halves of three registers hold x₀y₀, z₀x₁ and y₁z₁, and the same of the next two vectors.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_triples(first: *const f64) -> [Self; 3] {
        // SAFETY: these are the twelve doubles that the caller guarantees.
        unsafe {
            let [xy, zx, yz] =
                each!(3, |i| _mm256_loadu2_m128d(first.add(2 * i + 6), first.add(2 * i)));
            [
                Self(_mm256_blend_pd::<0b1010>(xy, zx)),
                Self(_mm256_shuffle_pd::<0b0101>(xy, yz)),
                Self(_mm256_blend_pd::<0b1010>(zx, yz)),
            ]
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_triples([Self(x), Self(y), Self(z)]: [Self; 3], first: *mut f64) {
        // SAFETY: these are the twelve doubles that the caller guarantees.
        unsafe {
            let pairs = [
                _mm256_unpacklo_pd(x, y),
                _mm256_blend_pd::<0b1010>(z, x),
                _mm256_unpackhi_pd(y, z),
            ];
            for i in 0..3 {
                _mm256_storeu2_m128d(first.add(2 * i + 6), first.add(2 * i), pairs[i]);
            }
        }
    }
}
