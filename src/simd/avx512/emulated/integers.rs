//! The intrinsics on integers that decode cooked clips.

use super::{__m512, __m512i, has, mask_of};
use bytemuck::cast;
use core::array::from_fn;

fn bytes(a: __m512i) -> [u8; 64] {
    cast(a)
}

fn words(a: __m512i) -> [i16; 32] {
    cast(a)
}

/// Interleaves the four words from `first` of each quarter of both.
fn interleaved(a: __m512i, b: __m512i, first: usize) -> __m512i {
    cast::<[i16; 32], _>(from_fn(|i| words([a, b][i % 2])[i / 8 * 8 + first + i % 8 / 2]))
}

intrinsics! {
    fn _mm512_set1_epi64(value: i64) -> __m512i = cast([value; 8]);
    fn _mm512_broadcast_i32x4(quarter: [u32; 4]) -> __m512i = cast([quarter; 4]);
    fn _mm512_cvtepi32_ps(a: __m512i) -> __m512 = a.map(|n| n as i32 as f32);

    fn _mm512_and_si512(a: __m512i, b: __m512i) -> __m512i = from_fn(|i| a[i] & b[i]);
    fn _mm512_andnot_si512(a: __m512i, b: __m512i) -> __m512i = from_fn(|i| !a[i] & b[i]);
    fn _mm512_add_epi8(a: __m512i, b: __m512i) -> __m512i = cast::<[u8; 64], _>(from_fn(|i| bytes(a)[i].wrapping_add(bytes(b)[i])));
    fn _mm512_add_epi32(a: __m512i, b: __m512i) -> __m512i = from_fn(|i| a[i].wrapping_add(b[i]));
    fn _mm512_sub_epi32(a: __m512i, b: __m512i) -> __m512i = from_fn(|i| a[i].wrapping_sub(b[i]));
    fn _mm512_madd_epi16(a: __m512i, b: __m512i) -> __m512i = {
        let product = |i: usize| i32::from(words(a)[i]) * i32::from(words(b)[i]);
        from_fn(|i| product(2 * i).wrapping_add(product(2 * i + 1)) as u32)
    };

    fn _mm512_srli_epi32<BY>(a: __m512i) -> __m512i = a.map(|n| n.unbounded_shr(BY as u32));
    fn _mm512_srav_epi32(a: __m512i, by: __m512i) -> __m512i = from_fn(|i| (a[i] as i32).unbounded_shr(by[i]) as u32);
    fn _mm512_maskz_srav_epi32(mask: u16, a: __m512i, by: __m512i) -> __m512i =
        _mm512_mask_blend_epi32(mask, [0; 16], _mm512_srav_epi32(a, by));

    fn _mm512_test_epi32_mask(a: __m512i, b: __m512i) -> u16 = mask_of(|i| a[i] & b[i] != 0);
    fn _mm512_mask_blend_epi32(mask: u16, a: __m512i, b: __m512i) -> __m512i = from_fn(|i| if has(mask, i) { b[i] } else { a[i] });

    fn _mm512_unpacklo_epi16(a: __m512i, b: __m512i) -> __m512i = interleaved(a, b, 0);
    fn _mm512_unpackhi_epi16(a: __m512i, b: __m512i) -> __m512i = interleaved(a, b, 4);
    fn _mm512_shuffle_epi8(a: __m512i, picks: __m512i) -> __m512i = {
        let (a, picks) = (bytes(a), bytes(picks));
        cast::<[u8; 64], _>(from_fn(|i| if picks[i] < 0x80 { a[i / 16 * 16 + usize::from(picks[i] % 16)] } else { 0 }))
    };
}
