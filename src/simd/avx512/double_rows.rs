//! Moving eight records of doubles between memory and lanes.

use super::doubles::F64x8;
use super::intrinsics::*;
use super::proof::proven;
use crate::simd::double_rows::{DoubleRows, row};
use crate::simd::{Lanes, each};

/// For each lane, which of the sixteen doubles of two registers it takes.
type Picks = [i64; 8];

/// For each component, the two shuffles that take it out of three registers of packed vectors. The
/// first picks from two of the registers, and the second fills in from the third.
const TO_COMPONENTS: [[Picks; 2]; 3] = [
    [[0, 3, 6, 9, 12, 15, 0, 0], [0, 1, 2, 3, 4, 5, 10, 13]],
    [[1, 4, 7, 10, 13, 0, 0, 0], [0, 1, 2, 3, 4, 8, 11, 14]],
    [[2, 5, 8, 11, 14, 0, 0, 0], [0, 1, 2, 3, 4, 9, 12, 15]],
];

/// For each register of packed vectors, the two shuffles that make it. The first picks from x and y,
/// and the second fills in from z.
const TO_VECTORS: [[Picks; 2]; 3] = [
    [[0, 8, 0, 1, 9, 0, 2, 10], [0, 1, 8, 3, 4, 9, 6, 7]],
    [[0, 3, 11, 0, 4, 12, 0, 5], [10, 1, 2, 11, 4, 5, 12, 7]],
    [[13, 0, 6, 14, 0, 7, 15, 0], [0, 13, 2, 3, 14, 5, 6, 15]],
];

const EVEN_AND_ODD: [Picks; 2] = [[0, 2, 4, 6, 8, 10, 12, 14], [1, 3, 5, 7, 9, 11, 13, 15]];
const INTERLEAVED: [Picks; 2] = [[0, 8, 1, 9, 2, 10, 3, 11], [4, 12, 5, 13, 6, 14, 7, 15]];

impl F64x8 {
    #[inline(always)]
    fn picked(self, other: Self, picks: Picks) -> Self {
        // SAFETY: the type implies AVX-512, and any eight integers are a valid register.
        Self(unsafe {
            _mm512_permutex2var_pd(self.0, core::mem::transmute::<Picks, __m512i>(picks), other.0)
        })
    }

    #[inline(always)]
    fn picked_from_three([a, b, c]: [Self; 3], [first, second]: [Picks; 2]) -> Self {
        a.picked(b, first).picked(c, second)
    }

    #[inline(always)]
    fn from_halves(low: __m256d, high: __m256d) -> Self {
        Self(proven!(_mm512_insertf64x4::<1>(_mm512_castpd256_pd512(low), high)))
    }

    #[inline(always)]
    fn halves(self) -> [__m256d; 2] {
        proven!([_mm512_extractf64x4_pd::<0>(self.0), _mm512_extractf64x4_pd::<1>(self.0)])
    }

    /// Transposes each quarter of two registers on its own.
    #[inline(always)]
    fn transpose_quarters([Self(a), Self(b)]: [Self; 2]) -> [Self; 2] {
        proven!([Self(_mm512_unpacklo_pd(a, b)), Self(_mm512_unpackhi_pd(a, b))])
    }

    /// Transposes each half of four registers on its own.
    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        const PICKS: [Picks; 2] = [[0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]];
        let (ab, cd) = (Self::transpose_quarters([a, b]), Self::transpose_quarters([c, d]));
        each!(4, |i| ab[i % 2].picked(cd[i % 2], PICKS[i / 2]))
    }
}

impl DoubleRows for F64x8 {
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_pairs(first: *const f64, stride: usize) -> [Self; 2] {
        // SAFETY: the caller guarantees two doubles in each of eight records.
        Self::transpose_quarters(each!(2, |i| unsafe {
            Self::from_halves(
                _mm256_loadu2_m128d(row(first, stride, i + 2), row(first, stride, i)),
                _mm256_loadu2_m128d(row(first, stride, i + 6), row(first, stride, i + 4)),
            )
        }))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_pairs(columns: [Self; 2], first: *mut f64, stride: usize) {
        let rows = Self::transpose_quarters(columns);
        for i in 0..2 {
            let [low, high] = rows[i].halves();
            // SAFETY: the caller guarantees two doubles in each of eight records.
            unsafe {
                _mm256_storeu2_m128d(row(first, stride, i + 2), row(first, stride, i), low);
                _mm256_storeu2_m128d(row(first, stride, i + 6), row(first, stride, i + 4), high);
            }
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_quads(first: *const f64, stride: usize) -> [Self; 4] {
        // SAFETY: the caller guarantees four doubles in each of eight records.
        Self::transpose_halves(each!(4, |i| unsafe {
            Self::from_halves(
                _mm256_loadu_pd(row(first, stride, i)),
                _mm256_loadu_pd(row(first, stride, i + 4)),
            )
        }))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_quads(columns: [Self; 4], first: *mut f64, stride: usize) {
        let rows = Self::transpose_halves(columns);
        for i in 0..4 {
            let [low, high] = rows[i].halves();
            // SAFETY: the caller guarantees four doubles in each of eight records.
            unsafe {
                _mm256_storeu_pd(row(first, stride, i), low);
                _mm256_storeu_pd(row(first, stride, i + 4), high);
            }
        }
    }

    /// Splitting the doubles into even and odd ones twice over leaves each component on its own.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_quads(first: *const f64) -> [Self; 4] {
        // SAFETY: these are the 32 doubles that the caller guarantees.
        let mut all = unsafe { each!(4, |i| Self::read(first.add(8 * i))) };
        for _ in 0..2 {
            all = each!(4, |i| all[i % 2 * 2].picked(all[i % 2 * 2 + 1], EVEN_AND_ODD[i / 2]));
        }
        all
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_quads(mut all: [Self; 4], first: *mut f64) {
        for _ in 0..2 {
            all = each!(4, |i| all[i / 2].picked(all[i / 2 + 2], INTERLEAVED[i % 2]));
        }
        for i in 0..4 {
            // SAFETY: these are the 32 doubles that the caller guarantees.
            unsafe { all[i].write(first.add(8 * i)) };
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_triples(first: *const f64) -> [Self; 3] {
        // SAFETY: these are the 24 doubles that the caller guarantees.
        let registers = unsafe { each!(3, |i| Self::read(first.add(8 * i))) };
        each!(3, |c| Self::picked_from_three(registers, TO_COMPONENTS[c]))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_triples(columns: [Self; 3], first: *mut f64) {
        for i in 0..3 {
            // SAFETY: these are the 24 doubles that the caller guarantees.
            unsafe { Self::picked_from_three(columns, TO_VECTORS[i]).write(first.add(8 * i)) };
        }
    }
}
