//! Eight integers, for decoding compressed values into lanes.

use super::{BLOCK, FloatLanes, Moves};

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

/// Eight signed bit fields of each of two frames, as [`Integers::unpack`] takes them.
#[derive(Clone, Copy)]
pub struct Plane<'a> {
    pub windows: [&'a [u8; WINDOW]; 2],
    pub widths: u64,
    pub ends: u64,
}

impl Plane<'_> {
    #[inline(always)]
    pub fn unpack<I: Integers>(self) -> [I; 2] {
        I::unpack(self.windows, self.widths, self.ends)
    }
}

/// Lanes that can decode cooked clips.
pub trait KeyLanes: Moves {
    /// The lanes of the same back end that take a row at a time, and so are no wider than a block.
    type Narrow: WithIntegers;
    /// Whether the back end has [`Self::both_keys`].
    const HOLDS_BOTH_KEYS: bool = false;

    /// A row's integers in two adjacent frames, with those of the first in the first eight lanes. Each
    /// is on the line between two 16-bit `knots`, less its field of the `plane`. The first frame lies
    /// `within` frames after the first knot, and the second knot 2^`power` frames after it.
    #[inline(always)]
    fn both_keys(_plane: Plane<'_>, _knots: [&[u8; 16]; 2], _within: i32, _power: u32) -> Self {
        Self::zero()
    }
}

impl<L: WithIntegers + Moves> KeyLanes for L {
    type Narrow = L;
}
