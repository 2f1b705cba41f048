//! Eight integers from `wide`. SSE2 has neither a byte shuffle nor a shift for each lane. So to
//! unpack bit fields, each lane loads its own four bytes, and the masks and shifts come from floats
//! that are powers of two.

use super::lanes;
use crate::simd::macros::methods;
use crate::simd::{BLOCK, Integers, WINDOW, WithIntegers, each};
use bytemuck::cast;
use wide::{f32x8, i32x8};

impl WithIntegers for f32 {
    type Integers = i32x8;
}

impl<const FUSED: bool> WithIntegers for lanes::X4<FUSED> {
    type Integers = i32x8;
}

#[cfg(not(target_arch = "x86_64"))]
impl<const FUSED: bool> WithIntegers for lanes::X8<FUSED> {
    type Integers = i32x8;
}

#[inline(always)]
fn power_of_two(exponent: i32x8) -> f32x8 {
    cast((exponent + i32x8::splat(127)) << 23)
}

#[inline(always)]
fn widened(bytes: u64) -> i32x8 {
    let bytes: wide::u8x16 = cast([bytes.to_le(), 0]);
    i32x8::from_u16x8(wide::u16x8::from_u8x16_low(bytes))
}

impl Integers for i32x8 {
    methods! {
        fn splat(value: i32) -> Self = i32x8::splat(value);
        fn add(self, other: Self) -> Self = self + other;
        fn sub(self, other: Self) -> Self = self - other;
        fn mul(self, other: Self) -> Self = self * other;
        fn and(self, other: Self) -> Self = self & other;
        fn shift_left(self, by: u32) -> Self = self << by;
        fn shift_right(self, by: u32) -> Self = self >> by;
        fn to_floats(self) -> [f32; BLOCK] = f32x8::from_i32x8(self).to_array();
        fn as_floats(self) -> [f32; BLOCK] = cast(self);
        fn from_shorts(shorts: &[[u8; 2]; BLOCK]) -> Self =
            i32x8::from_i16x8(wide::i16x8::from_array(each!(BLOCK, |lane| i16::from_le_bytes(shorts[lane]))));
        fn from_longs(longs: &[[u8; 4]; BLOCK]) -> Self =
            i32x8::from_array(each!(BLOCK, |lane| i32::from_le_bytes(longs[lane])));
    }

    #[inline(always)]
    fn unpack(windows: [&[u8; WINDOW]; 2], widths: u64, ends: u64) -> [Self; 2] {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        let starts = ends - widths - 7 * EACH_BYTE;
        let below = starts & (7 * EACH_BYTE);
        let (below, top) = (widened(below), widened(below + widths));
        let mask = (power_of_two(top) - power_of_two(below)).fast_trunc_int();
        let (sign, down) = (mask & !(mask >> 1u32), power_of_two(-below));
        each!(2, |key| {
            let lanes = i32x8::from_array(each!(BLOCK, |lane| {
                let at = (starts >> (8 * lane + 3)) as usize % 16;
                i32::from_le_bytes(windows[key][at..at + 4].try_into().unwrap_or_default())
            }));
            // These have 22 bits at most, so floats hold them exactly.
            (f32x8::from_i32x8(((lanes & mask) ^ sign) - sign) * down).fast_trunc_int()
        })
    }
}
