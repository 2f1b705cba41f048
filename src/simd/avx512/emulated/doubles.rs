//! The intrinsics on doubles, in plain Rust.

use super::{__m512i, _CMP_LE_OQ, _CMP_LT_OQ, has, mask_of};
use bytemuck::cast;
use core::array::from_fn;

pub type __m256d = [f64; 4];
pub type __m512d = [f64; 8];

fn on_bits(a: __m512i, b: __m512i, operation: fn(u64, u64) -> u64) -> __m512i {
    let (a, b): ([u64; 8], [u64; 8]) = (cast(a), cast(b));
    cast::<[u64; 8], _>(from_fn(|i| operation(a[i], b[i])))
}

intrinsics! {
    fn _mm512_set1_pd(value: f64) -> __m512d = [value; 8];
    fn _mm512_castpd_si512(a: __m512d) -> __m512i = cast(a);
    fn _mm512_castsi512_pd(a: __m512i) -> __m512d = cast(a);

    fn _mm512_add_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| a[i] + b[i]);
    fn _mm512_sub_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| a[i] - b[i]);
    fn _mm512_mul_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| a[i] * b[i]);
    fn _mm512_div_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| a[i] / b[i]);
    fn _mm512_sqrt_pd(a: __m512d) -> __m512d = a.map(f64::sqrt);
    fn _mm512_fmadd_pd(a: __m512d, b: __m512d, c: __m512d) -> __m512d = from_fn(|i| a[i].mul_add(b[i], c[i]));
    fn _mm512_fnmadd_pd(a: __m512d, b: __m512d, c: __m512d) -> __m512d = from_fn(|i| (-a[i]).mul_add(b[i], c[i]));
    fn _mm512_min_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] });
    fn _mm512_max_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| if a[i] > b[i] { a[i] } else { b[i] });

    fn _mm512_and_pd(a: __m512d, b: __m512d) -> __m512d = cast(on_bits(cast(a), cast(b), |a, b| a & b));
    fn _mm512_or_pd(a: __m512d, b: __m512d) -> __m512d = cast(on_bits(cast(a), cast(b), |a, b| a | b));
    fn _mm512_xor_pd(a: __m512d, b: __m512d) -> __m512d = cast(on_bits(cast(a), cast(b), |a, b| a ^ b));
    fn _mm512_sllv_epi64(a: __m512i, by: __m512i) -> __m512i = on_bits(a, by, |a, by| a.unbounded_shl(by as u32));
    fn _mm512_srlv_epi64(a: __m512i, by: __m512i) -> __m512i = on_bits(a, by, |a, by| a.unbounded_shr(by as u32));

    fn _mm512_movepi64_mask(a: __m512i) -> u8 = mask_of(|i| i < 8 && has(a[2 * i + 1], 31)) as u8;
    fn _mm512_cmp_pd_mask<HOW>(a: __m512d, b: __m512d) -> u8 = mask_of(|i| i < 8 && match HOW {
        _CMP_LT_OQ => a[i] < b[i],
        _CMP_LE_OQ => a[i] <= b[i],
        _ => a[i] == b[i],
    }) as u8;
    fn _mm512_mask_blend_pd(mask: u8, a: __m512d, b: __m512d) -> __m512d = from_fn(|i| if has(mask, i) { b[i] } else { a[i] });

    fn _mm512_unpacklo_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| [a, b][i % 2][i & !1]);
    fn _mm512_unpackhi_pd(a: __m512d, b: __m512d) -> __m512d = from_fn(|i| [a, b][i % 2][i | 1]);
    fn _mm512_permutex2var_pd(a: __m512d, picks: __m512i, b: __m512d) -> __m512d =
        from_fn(|i| [a, b][picks[2 * i] as usize / 8 % 2][picks[2 * i] as usize % 8]);
    fn _mm512_castpd256_pd512(low: __m256d) -> __m512d = cast([low, [f64::NAN; 4]]);
    fn _mm512_insertf64x4<INDEX>(a: __m512d, part: __m256d) -> __m512d =
        from_fn(|i| if i / 4 == INDEX as usize { part[i % 4] } else { a[i] });
    fn _mm512_extractf64x4_pd<INDEX>(a: __m512d) -> __m256d = a.as_chunks().0[INDEX as usize];

    fn _mm512_loadu_pd(from: *const f64) -> __m512d = from.cast::<__m512d>().read();
    fn _mm256_loadu_pd(from: *const f64) -> __m256d = from.cast::<__m256d>().read();
    fn _mm256_loadu2_m128d(high: *const f64, low: *const f64) -> __m256d =
        cast([low, high].map(|half| half.cast::<[f64; 2]>().read()));
    fn _mm512_storeu_pd(to: *mut f64, a: __m512d) -> () = to.cast::<__m512d>().write(a);
    fn _mm256_storeu_pd(to: *mut f64, a: __m256d) -> () = to.cast::<__m256d>().write(a);
    fn _mm256_storeu2_m128d(high: *mut f64, low: *mut f64, a: __m256d) -> () = {
        low.cast::<[f64; 2]>().write([a[0], a[1]]);
        high.cast::<[f64; 2]>().write([a[2], a[3]]);
    };
}
