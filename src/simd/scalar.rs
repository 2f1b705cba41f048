//! One lane: a plain `f32`.

use super::{Lanes, Mask, Quad, Shuffles, methods};

impl Mask for bool {
    methods! {
        fn any(self) -> bool = self;
        fn all(self) -> bool = self;
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;
    type Mask = bool;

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

    methods! {
        fn splat(value: f32) -> Self = value;
        fn sqrt(self) -> Self = f32::sqrt(self);
        fn and_bits(self, other: Self) -> Self = f32::from_bits(self.to_bits() & other.to_bits());
        fn or_bits(self, other: Self) -> Self = f32::from_bits(self.to_bits() | other.to_bits());
        fn xor_bits(self, other: Self) -> Self = f32::from_bits(self.to_bits() ^ other.to_bits());
        fn shift_bits_left<const BY>(self) -> Self = f32::from_bits(self.to_bits() << BY);
        fn shift_bits_right<const BY>(self) -> Self = f32::from_bits(self.to_bits() >> BY);
        fn lt(self, other: Self) -> bool = self < other;
        fn le(self, other: Self) -> bool = self <= other;
        fn eq(self, other: Self) -> bool = self == other;
        fn has_sign_bit(self) -> bool = self.is_sign_negative();
        fn select(mask: bool, a: Self, b: Self) -> Self = if mask { a } else { b };
        fn keep_if(self, mask: bool) -> Self = f32::from_bits(self.to_bits() & u32::from(mask).wrapping_neg());
        fn first(self) -> f32 = self;
    }
}

impl Shuffles for f32 {
    methods! {
        fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4] = row(0).to_array();
        fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, Quad)) -> () = put(0, columns.into());
    }
}
