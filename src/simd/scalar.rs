//! One lane: a plain `f32`.

use super::{Lanes, Mask};

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }

    #[inline(always)]
    fn all(self) -> bool {
        self
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;
    type Mask = bool;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller vouches for one float.
        unsafe { from.read() }
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller vouches for one float.
        unsafe { to.write(self) }
    }

    #[inline(always)]
    unsafe fn read_quads(from: *const f32, _stride: usize) -> [Self; 4] {
        // SAFETY: the caller vouches for one row.
        unsafe { from.cast::<[f32; 4]>().read() }
    }

    #[inline(always)]
    unsafe fn write_quads(columns: [Self; 4], to: *mut f32, _stride: usize) {
        // SAFETY: the caller vouches for one row.
        unsafe { to.cast::<[f32; 4]>().write(columns) }
    }

    #[inline(always)]
    unsafe fn read_triples(from: *const f32) -> [Self; 3] {
        // SAFETY: the caller vouches for one row.
        unsafe { from.cast::<[f32; 3]>().read() }
    }

    #[inline(always)]
    unsafe fn write_triples(columns: [Self; 3], to: *mut f32) {
        // SAFETY: the caller vouches for one row.
        unsafe { to.cast::<[f32; 3]>().write(columns) }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn and_bits(self, other: Self) -> Self {
        f32::from_bits(self.to_bits() & other.to_bits())
    }

    #[inline(always)]
    fn or_bits(self, other: Self) -> Self {
        f32::from_bits(self.to_bits() | other.to_bits())
    }

    #[inline(always)]
    fn xor_bits(self, other: Self) -> Self {
        f32::from_bits(self.to_bits() ^ other.to_bits())
    }

    #[inline(always)]
    fn shift_bits_left<const BY: i32>(self) -> Self {
        f32::from_bits(self.to_bits() << BY)
    }

    #[inline(always)]
    fn shift_bits_right<const BY: i32>(self) -> Self {
        f32::from_bits(self.to_bits() >> BY)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn eq(self, other: Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn has_sign_bit(self) -> bool {
        self.is_sign_negative()
    }

    #[inline(always)]
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn keep_if(self, mask: bool) -> Self {
        f32::from_bits(self.to_bits() & u32::from(mask).wrapping_neg())
    }
}
