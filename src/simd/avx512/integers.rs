//! Decodes a row of two frames at once, with the first in the low half of a register and the second
//! in the high half. As on AVX2, a byte shuffle brings each bit field into its lane, and two shifts
//! cut it out.

use super::floats::F32x16;
use super::intrinsics::*;
use crate::simd::avx2::F32x8;
use crate::simd::{KeyLanes, Plane, each};
use bytemuck::cast;

/// Byte picks that give each lane its own byte of eight, in the places where `times` has a 1, and a
/// zero in those where `zeros` has 0x80.
const fn byte_picks(times: u32, zeros: u32) -> [u32; 16] {
    let (mut picks, mut lane) = ([0; 16], 0);
    while lane < 16 {
        picks[lane] = (lane as u32 % 8 * times) | zeros;
        lane += 1;
    }
    picks
}

impl KeyLanes for F32x16 {
    type Narrow = F32x8<true>;
    const HOLDS_BOTH_KEYS: bool = true;

    #[inline(always)]
    fn both_keys(plane: Plane<'_>, knots: [&[u8; 16]; 2], within: i32, power: u32) -> Self {
        const ONCE: [u32; 16] = byte_picks(1, 0x8080_8000);
        const FOUR_TIMES: [u32; 16] = byte_picks(0x0101_0101, 0);
        // As two 16-bit weights: one frame further from the first knot, and one nearer the second.
        const ONE_FRAME_ON: [[i32; 8]; 2] = [[0; 8], [0xffff; 8]];
        // SAFETY: the type implies AVX-512, and these intrinsics touch no memory.
        unsafe {
            let widths = _mm512_shuffle_epi8(_mm512_set1_epi64(plane.widths as i64), cast(ONCE));
            let ends = _mm512_shuffle_epi8(_mm512_set1_epi64(plane.ends as i64), cast(FOUR_TIMES));
            // A lane takes the four bytes before this one.
            let after =
                _mm512_and_si512(_mm512_srli_epi32::<3>(ends), _mm512_set1_epi32(0x1f1f_1f1f));
            let picks = _mm512_add_epi8(after, cast([[-4i8, -3, -2, -1]; 16]));
            let [first, second] = each!(2, |key| {
                _mm512_broadcast_i32x4(cast(
                    *plane.windows[key].first_chunk::<16>().unwrap_or(&[0; 16]),
                ))
            });
            let lanes = _mm512_shuffle_epi8(_mm512_mask_blend_epi32(0xff00, first, second), picks);
            let lanes = _mm512_sllv_epi32(lanes, _mm512_andnot_si512(ends, _mm512_set1_epi32(7)));
            let below = _mm512_sub_epi32(_mm512_set1_epi32(32), widths);
            // A field of no bits is 0.
            let excess =
                _mm512_maskz_srav_epi32(_mm512_test_epi32_mask(widths, widths), lanes, below);

            // The line between the knots is their sum, each weighted by the frames to the other.
            let [from, to] = each!(2, |knot| _mm512_broadcast_i32x4(cast(*knots[knot])));
            let (low, high) = (_mm512_unpacklo_epi16(from, to), _mm512_unpackhi_epi16(from, to));
            let weights = _mm512_set1_epi32(within << 16 | ((1 << power) - within));
            let weights = _mm512_add_epi32(weights, cast(ONE_FRAME_ON));
            let line = _mm512_madd_epi16(_mm512_mask_blend_epi32(0xf0f0, low, high), weights);
            let line = _mm512_srav_epi32(line, _mm512_set1_epi32(power as i32));
            Self(_mm512_cvtepi32_ps(_mm512_sub_epi32(line, excess)))
        }
    }
}
