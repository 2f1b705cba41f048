//! Moving eight floats between memory and lanes.
//!
//! A register is two halves of four floats, and shuffles within the halves are the cheapest.
//! Transposing four registers of packed quaternions that way leaves the even elements in the low half
//! and the odd ones in the high half. That is the packed order, unless there are three-vectors too.

use super::floats::F32x8;
use super::proof::proven;
use crate::simd::moves::{read_quads_in_order, write_quads_in_order};
use crate::simd::{Flat, Lanes, MatrixLanes, Moves, Quad, Shuffles, each, inlined};
use bytemuck::cast;
use core::arch::x86_64::*;

const LANES: [i32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

/// A mask of the first `count` lanes.
///
/// # Safety
/// The CPU has AVX2.
#[inline(always)]
unsafe fn first_lanes(count: i32) -> __m256i {
    // SAFETY: the caller guarantees AVX2.
    unsafe { _mm256_cmpgt_epi32(_mm256_set1_epi32(count), cast(LANES)) }
}

impl<const FUSED: bool> F32x8<FUSED> {
    #[inline(always)]
    fn shuffle<const PICKS: i32>(self, other: Self) -> Self {
        Self(proven!(_mm256_shuffle_ps::<PICKS>(self.0, other.0)))
    }

    /// Transposes each half on its own. `shufps` runs on more ports than the unpacks do.
    #[inline(always)]
    fn transpose_halves([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        const EVEN: i32 = picks(0, 2, 0, 2);
        const ODD: i32 = picks(1, 3, 1, 3);
        let (ab_even, ab_odd) = (a.shuffle::<EVEN>(b), a.shuffle::<ODD>(b));
        let (cd_even, cd_odd) = (c.shuffle::<EVEN>(d), c.shuffle::<ODD>(d));
        [
            ab_even.shuffle::<EVEN>(cd_even),
            ab_odd.shuffle::<EVEN>(cd_odd),
            ab_even.shuffle::<ODD>(cd_even),
            ab_odd.shuffle::<ODD>(cd_odd),
        ]
    }

    /// # Safety
    /// Four floats are readable at `low`, and four more `gap` bytes on.
    #[inline(always)]
    unsafe fn read_halves(low: *const f32, gap: usize) -> Self {
        // SAFETY: the caller guarantees both runs of four floats, and the type implies AVX2.
        Self(unsafe { _mm256_loadu2_m128(low.byte_add(gap), low) })
    }

    /// # Safety
    /// Four floats are writable at `low`, and four more `gap` bytes on.
    #[inline(always)]
    unsafe fn write_halves(self, low: *mut f32, gap: usize) {
        // SAFETY: the caller guarantees both runs of four floats, and the type implies AVX2.
        unsafe { _mm256_storeu2_m128(low.byte_add(gap), low, self.0) }
    }
}

/// A shuffle that takes lanes `a` and `b` of its first operand, then `c` and `d` of its second.
const fn picks(a: i32, b: i32, c: i32, d: i32) -> i32 {
    a | b << 2 | c << 4 | d << 6
}

impl<const FUSED: bool> Moves for F32x8<FUSED> {
    const HAS_MASKED_MOVES: bool = true;

    #[inline(always)]
    fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4] {
        let half = inlined(
            #[inline(always)]
            |lane| cast(row(lane)),
        );
        Self::transpose_halves(each!(4, |i| Self(proven!(_mm256_set_m128(half(i + 4), half(i))))))
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, Quad)) {
        let rows = Self::transpose_halves(columns);
        for i in (0..4).rev() {
            put(i + 4, cast(proven!(_mm256_extractf128_ps::<1>(rows[i].0))));
        }
        for i in (0..4).rev() {
            put(i, cast(proven!(_mm256_castps256_ps128(rows[i].0))));
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_first(from: *const f32, count: i32, padding: Self) -> Self {
        // SAFETY: the mask reads only the floats that the caller guarantees.
        unsafe {
            let mask = first_lanes(count);
            Self::select(Self(cast(mask)), Self(_mm256_maskload_ps(from, mask)), padding)
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_first(self, to: *mut f32, count: i32) {
        // SAFETY: the mask writes only the floats that the caller guarantees.
        unsafe { _mm256_maskstore_ps(to, first_lanes(count), self.0) }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_quads(from: *const f32, with_triples: bool) -> [Self; 4] {
        // SAFETY: both branches read the 32 floats that the caller guarantees.
        unsafe {
            if with_triples {
                return read_quads_in_order(from);
            }
            Self::transpose_halves(each!(4, |i| Self::read(from.add(8 * i))))
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_quads(columns: [Self; 4], to: *mut f32, with_triples: bool) {
        // SAFETY: both branches write the 32 floats that the caller guarantees.
        unsafe {
            if with_triples {
                return write_quads_in_order(columns, to);
            }
            let rows = Self::transpose_halves(columns);
            for i in 0..4 {
                rows[i].write(to.add(8 * i));
            }
        }
    }

    #[inline(always)]
    fn in_packed_order<const BACK: bool>(self, with_triples: bool) -> Self {
        let order: [i32; 8] =
            if BACK { [0, 4, 1, 5, 2, 6, 3, 7] } else { [0, 2, 4, 6, 1, 3, 5, 7] };
        if with_triples {
            self
        } else {
            Self(proven!(_mm256_permutevar8x32_ps(self.0, cast(order))))
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_triples(from: *const f32) -> [Self; 3] {
        // SAFETY: the six quads are exactly the 24 floats that the caller guarantees.
        let [xyzx, yzxy, zxyz] = unsafe { each!(3, |i| Self::read_halves(from.add(4 * i), 48)) };
        let early_yz = xyzx.shuffle::<{ picks(1, 2, 0, 1) }>(yzxy);
        let late_xy = yzxy.shuffle::<{ picks(2, 3, 1, 2) }>(zxyz);
        [
            xyzx.shuffle::<{ picks(0, 3, 0, 2) }>(late_xy),
            early_yz.shuffle::<{ picks(0, 2, 1, 3) }>(late_xy),
            early_yz.shuffle::<{ picks(1, 3, 0, 3) }>(zxyz),
        ]
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_triples([x, y, z]: [Self; 3], to: *mut f32) {
        let x02_y02 = x.shuffle::<{ picks(0, 2, 0, 2) }>(y);
        let y13_z13 = y.shuffle::<{ picks(1, 3, 1, 3) }>(z);
        let z02_x13 = z.shuffle::<{ picks(0, 2, 1, 3) }>(x);
        let quads = [
            x02_y02.shuffle::<{ picks(0, 2, 0, 2) }>(z02_x13),
            y13_z13.shuffle::<{ picks(0, 2, 1, 3) }>(x02_y02),
            z02_x13.shuffle::<{ picks(1, 3, 1, 3) }>(y13_z13),
        ];
        for i in 0..3 {
            // SAFETY: the six quads are exactly the 24 floats that the caller guarantees.
            unsafe { quads[i].write_halves(to.add(4 * i), 48) };
        }
    }

    #[inline(always)]
    unsafe fn read_triple(from: *const f32) -> Quad {
        // SAFETY: the two loads take the first two and the third of the floats that the caller
        // guarantees.
        cast(unsafe {
            let pair = _mm_castsi128_ps(_mm_loadl_epi64(from.cast()));
            _mm_insert_ps::<0x20>(pair, _mm_load_ss(from.add(2)))
        })
    }

    #[inline(always)]
    unsafe fn write_triple(to: *mut f32, row: Quad) {
        let mut row: __m128 = cast(row);
        // SAFETY: the assembly is empty, and the two stores write the first two and the third of the
        // floats that the caller guarantees.
        unsafe {
            // If the compiler saw where the row comes from, it would undo the transpose, and store
            // each float on its own.
            core::arch::asm!("/* {0} */", inout(xmm_reg) row, options(pure, nomem, nostack, preserves_flags));
            _mm_storel_epi64(to.cast(), _mm_castps_si128(row));
            to.add(2).cast::<i32>().write(_mm_extract_ps::<2>(row));
        }
    }
}

impl<const FUSED: bool> Shuffles for F32x8<FUSED> {
    const HAS_QUICK_PICKS: bool = true;

    #[inline(always)]
    unsafe fn read_picked(from: *const f32, wanted: &[i32; 8], lanes: &[u32; 8]) -> Self {
        // SAFETY: the mask reads only the floats that the caller guarantees.
        unsafe {
            let floats = _mm256_maskload_ps(from, cast(*wanted));
            Self(_mm256_permutevar8x32_ps(floats, cast(*lanes)))
        }
    }

    #[inline(always)]
    unsafe fn read_part(from: *const f32, count: usize) -> Self {
        debug_assert!((1..=Self::WIDTH).contains(&count));
        // SAFETY: the mask reads only the floats that the caller guarantees.
        unsafe {
            let (lanes, part) = (cast(LANES), _mm256_maskload_ps(from, first_lanes(count as i32)));
            Self(_mm256_permutevar8x32_ps(
                part,
                _mm256_min_epi32(lanes, _mm256_set1_epi32(count as i32 - 1)),
            ))
        }
    }
}

impl<const FUSED: bool> MatrixLanes for F32x8<FUSED> {
    #[inline(always)]
    fn store_matrices(columns: [[Self; 3]; 4], out: &mut [[[f32; 4]; 4]]) {
        let out = &mut out[..Self::WIDTH];
        for pair in 0..2 {
            let [a, b] = [columns[2 * pair], columns[2 * pair + 1]];
            let low = each!(3, |c| Self(proven!(_mm256_permute2f128_ps::<0x20>(a[c].0, b[c].0))));
            let high = each!(3, |c| Self(proven!(_mm256_permute2f128_ps::<0x31>(a[c].0, b[c].0))));
            for half in 0..2 {
                let [x, y, z] = [low, high][half];
                let early = x.shuffle::<{ picks(0, 1, 0, 1) }>(y);
                let late = x.shuffle::<{ picks(2, 3, 2, 3) }>(y);
                let pairs = [
                    early.shuffle::<{ picks(0, 2, 0, 0) }>(z),
                    early.shuffle::<{ picks(1, 3, 1, 1) }>(z),
                    late.shuffle::<{ picks(0, 2, 2, 2) }>(z),
                    late.shuffle::<{ picks(1, 3, 3, 3) }>(z),
                ];
                for i in 0..4 {
                    pairs[i].store(&mut out[4 * half + i].flat_mut()[8 * pair..]);
                }
            }
        }
    }

    #[inline(always)]
    fn load_cycled(quad: &[f32; 4], _first: usize) -> Self {
        // SAFETY: with a gap of 0, both halves are read from the borrowed quad.
        unsafe { Self::read_halves(quad.as_ptr(), 0) }
    }

    #[inline(always)]
    fn load_spread<const K: usize>(quads: &[[f32; 4]], first: usize) -> Self {
        let both = Self::load(&quads.flat()[first..]);
        Self(proven!(_mm256_permutevar_ps(both.0, _mm256_set1_epi32(K as i32))))
    }
}
