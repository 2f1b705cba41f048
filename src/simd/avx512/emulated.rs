//! The intrinsics that this back end uses, in plain Rust, for tests.
//!
//! Each follows Intel's description of its instruction. A masked move touches only the floats of its
//! mask, so valgrind sees exactly the accesses that the hardware would make.
#![allow(non_camel_case_types, clippy::missing_safety_doc, reason = "they mirror `core::arch`")]

pub use core::arch::x86_64::{_CMP_EQ_OQ, _CMP_LE_OQ, _CMP_LT_OQ};
use core::array::from_fn;

pub type __m128 = [f32; 4];
pub type __m256 = [f32; 8];
pub type __m512 = [f32; 16];
pub type __m512i = [u32; 16];

/// Declares each as an unsafe function, like the real one.
macro_rules! intrinsics {
    ($(fn $name:ident $(<$constant:ident>)? ($($arguments:tt)*) -> $result:ty = $value:expr;)*) => {$(
        #[allow(unused_unsafe)]
        pub unsafe fn $name $(<const $constant: i32>)? ($($arguments)*) -> $result {
            // SAFETY: a move needs the same memory as the real intrinsic, and the others need nothing.
            unsafe { $value }
        }
    )*};
}

#[cfg(feature = "doubles")]
mod doubles;
#[cfg(feature = "doubles")]
pub use doubles::*;

mod integers;
pub use integers::*;

fn has(mask: impl Into<u32>, lane: usize) -> bool {
    mask.into() >> lane & 1 == 1
}

fn mask_of(holds: impl Fn(usize) -> bool) -> u16 {
    (0..16).map(|lane| u16::from(holds(lane)) << lane).sum()
}

fn on_bits(a: __m512, b: __m512, operation: fn(u32, u32) -> u32) -> __m512 {
    from_fn(|i| f32::from_bits(operation(a[i].to_bits(), b[i].to_bits())))
}

fn with_part<const N: usize>(mut whole: __m512, part: [f32; N], index: i32) -> __m512 {
    whole.as_chunks_mut().0[index as usize] = part;
    whole
}

/// # Safety
/// The floats of the mask are readable.
unsafe fn load<const N: usize>(others: [f32; N], mask: u16, from: *const f32) -> [f32; N] {
    // SAFETY: only the floats of the mask are read.
    from_fn(|i| if has(mask, i) { unsafe { from.wrapping_add(i).read() } } else { others[i] })
}

/// # Safety
/// The floats of the mask are writable.
unsafe fn store<const N: usize>(to: *mut f32, mask: u16, values: [f32; N]) {
    for i in (0..N).filter(|&i| has(mask, i)) {
        // SAFETY: only the floats of the mask are written.
        unsafe { to.wrapping_add(i).write(values[i]) };
    }
}

intrinsics! {
    fn _mm512_set1_ps(value: f32) -> __m512 = [value; 16];
    fn _mm512_set1_epi32(value: i32) -> __m512i = [value as u32; 16];
    fn _mm512_broadcast_f32x4(quarter: __m128) -> __m512 = from_fn(|i| quarter[i % 4]);
    fn _mm512_cvtss_f32(a: __m512) -> f32 = a[0];
    fn _mm512_castps_si512(a: __m512) -> __m512i = a.map(f32::to_bits);
    fn _mm512_castsi512_ps(a: __m512i) -> __m512 = a.map(f32::from_bits);

    fn _mm512_add_ps(a: __m512, b: __m512) -> __m512 = from_fn(|i| a[i] + b[i]);
    fn _mm512_sub_ps(a: __m512, b: __m512) -> __m512 = from_fn(|i| a[i] - b[i]);
    fn _mm512_mul_ps(a: __m512, b: __m512) -> __m512 = from_fn(|i| a[i] * b[i]);
    fn _mm512_div_ps(a: __m512, b: __m512) -> __m512 = from_fn(|i| a[i] / b[i]);
    fn _mm512_sqrt_ps(a: __m512) -> __m512 = a.map(f32::sqrt);
    fn _mm512_fmadd_ps(a: __m512, b: __m512, c: __m512) -> __m512 = from_fn(|i| a[i].mul_add(b[i], c[i]));
    fn _mm512_fnmadd_ps(a: __m512, b: __m512, c: __m512) -> __m512 = from_fn(|i| (-a[i]).mul_add(b[i], c[i]));
    fn _mm512_min_ps(a: __m512, b: __m512) -> __m512 = from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] });
    fn _mm512_max_ps(a: __m512, b: __m512) -> __m512 = from_fn(|i| if a[i] > b[i] { a[i] } else { b[i] });

    fn _mm512_and_ps(a: __m512, b: __m512) -> __m512 = on_bits(a, b, |a, b| a & b);
    fn _mm512_or_ps(a: __m512, b: __m512) -> __m512 = on_bits(a, b, |a, b| a | b);
    fn _mm512_xor_ps(a: __m512, b: __m512) -> __m512 = on_bits(a, b, |a, b| a ^ b);
    fn _mm512_sllv_epi32(a: __m512i, by: __m512i) -> __m512i = from_fn(|i| a[i].unbounded_shl(by[i]));
    fn _mm512_srlv_epi32(a: __m512i, by: __m512i) -> __m512i = from_fn(|i| a[i].unbounded_shr(by[i]));

    fn _bzhi_u32(bits: u32, count: u32) -> u32 = bits & !u32::MAX.unbounded_shl(count & 0xff);
    fn _mm512_movepi32_mask(a: __m512i) -> u16 = mask_of(|i| has(a[i], 31));
    fn _mm512_cmp_ps_mask<HOW>(a: __m512, b: __m512) -> u16 = mask_of(|i| match HOW {
        _CMP_LT_OQ => a[i] < b[i],
        _CMP_LE_OQ => a[i] <= b[i],
        _ => a[i] == b[i],
    });
    fn _mm512_mask_blend_ps(mask: u16, a: __m512, b: __m512) -> __m512 = from_fn(|i| if has(mask, i) { b[i] } else { a[i] });

    fn _mm512_shuffle_ps<PICKS>(a: __m512, b: __m512) -> __m512 =
        from_fn(|i| [a, b][i % 4 / 2][i / 4 * 4 + (PICKS as usize >> (i % 4 * 2)) % 4]);
    fn _mm512_shuffle_f32x4<PICKS>(a: __m512, b: __m512) -> __m512 =
        from_fn(|i| [a, b][i / 8][(PICKS as usize >> (i / 4 * 2)) % 4 * 4 + i % 4]);
    fn _mm512_permutex2var_ps(a: __m512, picks: __m512i, b: __m512) -> __m512 =
        picks.map(|pick| [a, b][pick as usize / 16 % 2][pick as usize % 16]);
    fn _mm256_set_m128(high: __m128, low: __m128) -> __m256 = from_fn(|i| [low, high][i / 4][i % 4]);
    fn _mm512_castps256_ps512(low: __m256) -> __m512 = with_part([f32::NAN; 16], low, 0);
    fn _mm512_castps512_ps256(a: __m512) -> __m256 = a.as_chunks().0[0];
    fn _mm512_insertf32x4<INDEX>(a: __m512, part: __m128) -> __m512 = with_part(a, part, INDEX);
    fn _mm512_insertf32x8<INDEX>(a: __m512, part: __m256) -> __m512 = with_part(a, part, INDEX);
    fn _mm512_extractf32x4_ps<INDEX>(a: __m512) -> __m128 = a.as_chunks().0[INDEX as usize];
    fn _mm512_extractf32x8_ps<INDEX>(a: __m512) -> __m256 = a.as_chunks().0[INDEX as usize];

    fn _mm512_loadu_ps(from: *const f32) -> __m512 = from.cast::<__m512>().read();
    fn _mm256_loadu_ps(from: *const f32) -> __m256 = from.cast::<__m256>().read();
    fn _mm512_storeu_ps(to: *mut f32, a: __m512) -> () = to.cast::<__m512>().write(a);
    fn _mm256_storeu_ps(to: *mut f32, a: __m256) -> () = to.cast::<__m256>().write(a);
    fn _mm512_mask_loadu_ps(others: __m512, mask: u16, from: *const f32) -> __m512 = load(others, mask, from);
    fn _mm256_mask_loadu_ps(others: __m256, mask: u8, from: *const f32) -> __m256 = load(others, mask.into(), from);
    fn _mm_maskz_loadu_ps(mask: u8, from: *const f32) -> __m128 = load([0.0; 4], mask.into(), from);
    fn _mm512_mask_storeu_ps(to: *mut f32, mask: u16, a: __m512) -> () = store(to, mask, a);
    fn _mm256_mask_storeu_ps(to: *mut f32, mask: u8, a: __m256) -> () = store(to, mask.into(), a);
    fn _mm_mask_storeu_ps(to: *mut f32, mask: u8, a: __m128) -> () = store(to, mask.into(), a);
}
