//! Eight integers, for decoding compressed values into lanes.

use super::{BLOCK, FloatLanes};

/// The bytes that [`Integers::unpack`] may read. Eight fields of up to 15 bits start within the
/// first 16, and a lane loads four at a time.
pub const WINDOW: usize = 20;

/// Eight integers. All arithmetic wraps.
pub trait Integers: Copy {
    fn splat(value: i32) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn shift_left(self, by: u32) -> Self;
    /// The shift keeps the sign, and so rounds down.
    fn shift_right(self, by: u32) -> Self;
    fn to_floats(self) -> [f32; BLOCK];
    /// The floats that have these bits.
    fn as_floats(self) -> [f32; BLOCK];
    /// From signed, little-endian 16-bit integers.
    fn from_shorts(shorts: &[[u8; 2]; BLOCK]) -> Self;
    /// From signed, little-endian 32-bit integers.
    fn from_longs(longs: &[[u8; 4]; BLOCK]) -> Self;
    /// Cuts eight signed bit fields out of each window. Byte `i` of `widths` is the width of field
    /// `i`. Byte `i` of `ends` is the position of the first bit after that field, plus 7.
    fn unpack(windows: [&[u8; WINDOW]; 2], widths: u64, ends: u64) -> [Self; 2];
}

/// The integers that go with a back end's floats.
pub trait WithIntegers: FloatLanes {
    type Integers: Integers;
}
