//! Eight floats in one AVX2 register.

use super::proof::{CallWithAvx2, proven};
use crate::simd::macros::{methods, operators};
use crate::simd::{Flat, Lanes, Mask, Quad, Shuffles, each, inlined};
use core::arch::x86_64::*;

/// It serves as its own mask, with all bits of a lane set or clear.
#[derive(Clone, Copy)]
pub struct F32x8<const FUSED: bool>(__m256);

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
    const BLOCK_IS_ONE_REGISTER: bool = true;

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

impl<const FUSED: bool> Shuffles for F32x8<FUSED> {
    const HAS_QUICK_PICKS: bool = true;

    #[inline(always)]
    unsafe fn read_picked(from: *const f32, wanted: &[i32; 8], lanes: &[u32; 8]) -> Self {
        // SAFETY: the mask reads only the floats that the caller guarantees.
        unsafe {
            let floats = _mm256_maskload_ps(from, bytemuck::cast(*wanted));
            Self(_mm256_permutevar8x32_ps(floats, bytemuck::cast(*lanes)))
        }
    }

    #[inline(always)]
    fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4] {
        let half = inlined(
            #[inline(always)]
            |lane| bytemuck::cast(row(lane)),
        );
        Self::transpose_halves(each!(4, |i| Self(proven!(_mm256_set_m128(half(i + 4), half(i))))))
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, Quad)) {
        let rows = Self::transpose_halves(columns);
        for i in (0..4).rev() {
            put(i + 4, bytemuck::cast(proven!(_mm256_extractf128_ps::<1>(rows[i].0))));
        }
        for i in (0..4).rev() {
            put(i, bytemuck::cast(proven!(_mm256_castps256_ps128(rows[i].0))));
        }
    }

    #[inline(always)]
    unsafe fn read_part(from: *const f32, count: usize) -> Self {
        debug_assert!((1..=Self::WIDTH).contains(&count));
        // SAFETY: the mask reads only the floats that the caller guarantees.
        unsafe {
            let (lanes, count) = (_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), count as i32);
            let part =
                _mm256_maskload_ps(from, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lanes));
            Self(_mm256_permutevar8x32_ps(
                part,
                _mm256_min_epi32(lanes, _mm256_set1_epi32(count - 1)),
            ))
        }
    }

    #[inline(always)]
    unsafe fn read_part_or(from: *const f32, first: usize, count: usize, padding: Self) -> Self {
        // SAFETY: the mask reads only the floats that the caller guarantees.
        unsafe {
            let (from, lanes) =
                (from.wrapping_add(first), bytemuck::cast(each!(8, |lane| (first + lane) as i32)));
            let mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), lanes);
            Self::select(Self::from_bits(mask), Self(_mm256_maskload_ps(from, mask)), padding)
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_quads_even_odd(from: *const f32) -> [Self; 4] {
        // SAFETY: these are the 32 floats that the caller guarantees.
        Self::transpose_halves(unsafe { each!(4, |i| Self::read(from.add(8 * i))) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_quads_even_odd(columns: [Self; 4], to: *mut f32) {
        let rows = Self::transpose_halves(columns);
        for i in 0..4 {
            // SAFETY: these are the 32 floats that the caller guarantees.
            unsafe { rows[i].write(to.add(8 * i)) };
        }
    }

    #[inline(always)]
    fn even_odd<const BACK: bool>(self) -> Self {
        let order: [i32; 8] =
            if BACK { [0, 4, 1, 5, 2, 6, 3, 7] } else { [0, 2, 4, 6, 1, 3, 5, 7] };
        Self(proven!(_mm256_permutevar8x32_ps(self.0, bytemuck::cast(order))))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_triples(from: *const f32) -> [Self; 3] {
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
    unsafe fn write_triples([x, y, z]: [Self; 3], to: *mut f32) {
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
    fn to_row_pairs([a, b]: [[Self; 3]; 2], mut put: impl FnMut(usize, [f32; 8])) {
        let low = each!(3, |c| Self(proven!(_mm256_permute2f128_ps::<0x20>(a[c].0, b[c].0))));
        let high = each!(3, |c| Self(proven!(_mm256_permute2f128_ps::<0x31>(a[c].0, b[c].0))));
        for half in 0..2 {
            let [x, y, z] = [low, high][half];
            let early = x.shuffle::<{ picks(0, 1, 0, 1) }>(y);
            let late = x.shuffle::<{ picks(2, 3, 2, 3) }>(y);
            put(4 * half, early.shuffle::<{ picks(0, 2, 0, 0) }>(z).to_array());
            put(4 * half + 1, early.shuffle::<{ picks(1, 3, 1, 1) }>(z).to_array());
            put(4 * half + 2, late.shuffle::<{ picks(0, 2, 2, 2) }>(z).to_array());
            put(4 * half + 3, late.shuffle::<{ picks(1, 3, 3, 3) }>(z).to_array());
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
