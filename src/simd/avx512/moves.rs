//! Moving sixteen elements between memory and lanes.
//!
//! A register is four quarters of four floats, and shuffles within the quarters are the cheapest.
//! Transposing four registers of packed quaternions that way leaves element `4j + i` in lane
//! `4i + j`. That is the packed order. Three-vectors need shuffles across the quarters in any order,
//! so they take the same one.

use super::floats::F32x16;
use super::intrinsics::*;
use super::proof::proven;
use crate::simd::{Lanes, Moves, Quad, each, inlined};
use bytemuck::cast;

/// For each lane, which of the 32 floats of two registers it takes.
pub(super) type Picks = [i32; 16];

macro_rules! picks {
    (|$lane:ident| $pick:expr) => {{
        let (mut picks, mut $lane) = ([0; 16], 0);
        while $lane < 16 {
            picks[$lane] = ($pick % 32) as i32;
            $lane += 1;
        }
        picks
    }};
}
pub(super) use picks;

/// The element in a lane, in packed order. It is also the lane of an element.
const fn packed(lane: usize) -> usize {
    lane % 4 * 4 + lane / 4
}

/// The two shuffles that take one component out of three registers of packed vectors. The first
/// picks from two of the registers, and the second fills in from the third.
const fn component_picks(component: usize) -> [Picks; 2] {
    [
        picks!(|lane| 3 * packed(lane) + component),
        picks!(|lane| match 3 * packed(lane) + component {
            0..32 => lane,
            float => float - 16,
        }),
    ]
}

/// The two shuffles that make one register of packed vectors. The first picks from x and y, and the
/// second fills in from z.
const fn register_picks(register: usize) -> [Picks; 2] {
    let first = 16 * register;
    [
        picks!(|lane| packed((first + lane) / 3) + (first + lane) % 3 * 16),
        picks!(|lane| if (first + lane) % 3 < 2 { lane } else { 16 + packed((first + lane) / 3) }),
    ]
}

/// A mask of the first `count` lanes, for a `count` of up to 64.
#[inline(always)]
fn first_lanes(count: usize) -> u16 {
    debug_assert!(count <= 64);
    // SAFETY: only methods of the AVX-512 type call this, and that type implies BMI2.
    unsafe { _bzhi_u32(u32::MAX, count as u32) as u16 }
}

impl F32x16 {
    #[inline(always)]
    pub(super) fn picked(self, other: Self, picks: Picks) -> Self {
        // SAFETY: the type implies AVX-512, and any sixteen integers are a valid register.
        Self(unsafe {
            _mm512_permutex2var_ps(self.0, core::mem::transmute::<Picks, __m512i>(picks), other.0)
        })
    }

    #[inline(always)]
    fn picked_from_three([a, b, c]: [Self; 3], [first, second]: [Picks; 2]) -> Self {
        a.picked(b, first).picked(c, second)
    }

    /// Transposes each quarter on its own.
    #[inline(always)]
    pub(super) fn transpose_quarters([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
        const EVEN: i32 = 0b10_00_10_00;
        const ODD: i32 = 0b11_01_11_01;
        proven!({
            let (ab_even, ab_odd) =
                (_mm512_shuffle_ps::<EVEN>(a, b), _mm512_shuffle_ps::<ODD>(a, b));
            let (cd_even, cd_odd) =
                (_mm512_shuffle_ps::<EVEN>(c, d), _mm512_shuffle_ps::<ODD>(c, d));
            [
                Self(_mm512_shuffle_ps::<EVEN>(ab_even, cd_even)),
                Self(_mm512_shuffle_ps::<EVEN>(ab_odd, cd_odd)),
                Self(_mm512_shuffle_ps::<ODD>(ab_even, cd_even)),
                Self(_mm512_shuffle_ps::<ODD>(ab_odd, cd_odd)),
            ]
        })
    }

    #[inline(always)]
    fn from_quarters([a, b, c, d]: [__m128; 4]) -> Self {
        proven!({
            let low = _mm512_castps256_ps512(_mm256_set_m128(b, a));
            Self(_mm512_insertf32x4::<3>(_mm512_insertf32x4::<2>(low, c), d))
        })
    }

    /// The same value, but the compiler cannot see how it was made. Otherwise it would undo a
    /// transpose whose quarters are stored apart, and shuffle each quarter on its own.
    #[inline(always)]
    pub(super) fn opaque(self) -> Self {
        #[cfg(not(quatkern_emulate_avx512))]
        #[inline]
        #[target_feature(enable = "avx512f")]
        fn hide(mut register: __m512) -> __m512 {
            // SAFETY: the assembly is empty, so the register comes back as it was.
            unsafe {
                core::arch::asm!("/* {0} */", inout(zmm_reg) register, options(pure, nomem, nostack, preserves_flags))
            };
            register
        }
        #[cfg(quatkern_emulate_avx512)]
        unsafe fn hide(register: __m512) -> __m512 {
            register
        }
        Self(proven!(hide(self.0)))
    }

    #[inline(always)]
    fn quarters(self) -> [__m128; 4] {
        proven!([
            _mm512_extractf32x4_ps::<0>(self.0),
            _mm512_extractf32x4_ps::<1>(self.0),
            _mm512_extractf32x4_ps::<2>(self.0),
            _mm512_extractf32x4_ps::<3>(self.0),
        ])
    }
}

impl Moves for F32x16 {
    const HAS_MASKED_MOVES: bool = true;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4] {
        let register = inlined(
            #[inline(always)]
            |i: usize| Self::from_quarters(each!(4, |quarter| cast(row(4 * quarter + i)))),
        );
        Self::transpose_quarters(each!(4, |i| register(i)))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, Quad)) {
        let registers = Self::transpose_quarters(columns);
        let rows = each!(4, |i| registers[i].opaque().quarters());
        for quarter in (0..4).rev() {
            for i in (0..4).rev() {
                put(4 * quarter + i, cast(rows[i][quarter]));
            }
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_first(from: *const f32, count: i32, padding: Self) -> Self {
        // SAFETY: the mask reads only the floats that the caller guarantees.
        Self(unsafe { _mm512_mask_loadu_ps(padding.0, first_lanes(count.max(0) as usize), from) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_first(self, to: *mut f32, count: i32) {
        // SAFETY: the mask writes only the floats that the caller guarantees.
        unsafe { _mm512_mask_storeu_ps(to, first_lanes(count.max(0) as usize), self.0) }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_blocks(self, to: *mut f32, gap: usize) {
        let [low, high] = self.halves();
        // SAFETY: the caller guarantees both blocks.
        unsafe {
            _mm256_storeu_ps(to, low);
            _mm256_storeu_ps(to.wrapping_byte_add(gap), high);
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_first_of_blocks(
        from: *const f32,
        gap: usize,
        count: usize,
        padding: Self,
    ) -> Self {
        let ([in_low, in_high], [low, high]) = (first_lanes(count).to_le_bytes(), padding.halves());
        // SAFETY: the masks read only the floats that the caller guarantees.
        unsafe {
            let second = from.wrapping_byte_add(gap);
            Self::from_halves(
                _mm256_mask_loadu_ps(low, in_low, from),
                _mm256_mask_loadu_ps(high, in_high, second),
            )
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_first_of_blocks(self, to: *mut f32, gap: usize, count: usize) {
        let ([in_low, in_high], [low, high]) = (first_lanes(count).to_le_bytes(), self.halves());
        // SAFETY: the masks write only the floats that the caller guarantees.
        unsafe {
            _mm256_mask_storeu_ps(to, in_low, low);
            _mm256_mask_storeu_ps(to.wrapping_byte_add(gap), in_high, high);
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_quads(from: *const f32, _: bool) -> [Self; 4] {
        // SAFETY: these are the 64 floats that the caller guarantees.
        Self::transpose_quarters(unsafe { each!(4, |i| Self::read(from.add(16 * i))) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_quads(columns: [Self; 4], to: *mut f32, _: bool) {
        let registers = Self::transpose_quarters(columns);
        for i in 0..4 {
            // SAFETY: these are the 64 floats that the caller guarantees.
            unsafe { registers[i].write(to.add(16 * i)) };
        }
    }

    #[inline(always)]
    fn in_packed_order<const BACK: bool>(self, _: bool) -> Self {
        self.picked(self, const { picks!(|lane| packed(lane)) })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_packed_triples(from: *const f32) -> [Self; 3] {
        const PICKS: [[Picks; 2]; 3] = [component_picks(0), component_picks(1), component_picks(2)];
        // SAFETY: these are the 48 floats that the caller guarantees.
        let registers = unsafe { each!(3, |i| Self::read(from.add(16 * i))) };
        each!(3, |c| Self::picked_from_three(registers, PICKS[c]))
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_packed_triples(columns: [Self; 3], to: *mut f32) {
        const PICKS: [[Picks; 2]; 3] = [register_picks(0), register_picks(1), register_picks(2)];
        for i in 0..3 {
            // SAFETY: these are the 48 floats that the caller guarantees.
            unsafe { Self::picked_from_three(columns, PICKS[i]).write(to.add(16 * i)) };
        }
    }

    #[inline(always)]
    unsafe fn read_triple(from: *const f32) -> Quad {
        // SAFETY: the mask reads only the three floats that the caller guarantees.
        cast(unsafe { _mm_maskz_loadu_ps(0b111, from) })
    }

    #[inline(always)]
    unsafe fn write_triple(to: *mut f32, row: Quad) {
        // SAFETY: the mask writes only the three floats that the caller guarantees.
        unsafe { _mm_mask_storeu_ps(to, 0b111, cast(row)) }
    }
}
