//! One lane: a plain `f32` or `f64`.

use super::macros::methods;
use super::{Lanes, Mask, Moves, Quad, Scalar, Shuffles};

/// Where `Lanes` is not in scope, so that it cannot stand in for the root that it is defined by.
mod square_root {
    #[cfg(quatkern_freestanding)]
    use crate::types::float_methods::SquareRoot;

    #[inline(always)]
    pub fn f32(value: f32) -> f32 {
        value.sqrt()
    }

    #[inline(always)]
    pub fn f64(value: f64) -> f64 {
        value.sqrt()
    }
}

impl Mask for bool {
    methods! {
        fn any(self) -> bool = self;
        fn all(self) -> bool = self;
    }
}

macro_rules! one_lane {
    ($float:ident, $bits:ident) => {
        impl Scalar for $float {
            const IS_DOUBLE: bool = $bits::BITS == 64;
            const MAGNITUDE_BITS: Self = Self::from_bits($bits::MAX >> 1);
            const MANTISSA_BITS: Self = Self::from_bits($float::MIN_POSITIVE.to_bits() - 1);

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }
        }

        impl Lanes for $float {
            type Scalar = Self;
            type Mask = bool;
            const WIDTH: usize = 1;

            #[inline(always)]
            unsafe fn read(from: *const Self) -> Self {
                // SAFETY: the caller guarantees one aligned, readable number.
                unsafe { from.read() }
            }

            #[inline(always)]
            unsafe fn write(self, to: *mut Self) {
                // SAFETY: the caller guarantees one aligned, writable number.
                unsafe { to.write(self) }
            }

            methods! {
                fn splat(value: Self) -> Self = value;
                fn sqrt(self) -> Self = square_root::$float(self);
                fn and_bits(self, other: Self) -> Self = Self::from_bits(self.to_bits() & other.to_bits());
                fn or_bits(self, other: Self) -> Self = Self::from_bits(self.to_bits() | other.to_bits());
                fn xor_bits(self, other: Self) -> Self = Self::from_bits(self.to_bits() ^ other.to_bits());
                fn shift_bits_left<const BY>(self) -> Self = Self::from_bits(self.to_bits() << BY);
                fn shift_bits_right<const BY>(self) -> Self = Self::from_bits(self.to_bits() >> BY);
                fn lt(self, other: Self) -> bool = self < other;
                fn le(self, other: Self) -> bool = self <= other;
                fn eq(self, other: Self) -> bool = self == other;
                fn has_sign_bit(self) -> bool = self.is_sign_negative();
                fn select(mask: bool, a: Self, b: Self) -> Self = if mask { a } else { b };
                fn keep_if(self, mask: bool) -> Self =
                    Self::from_bits(self.to_bits() & $bits::from(mask).wrapping_neg());
                fn first(self) -> Self = self;
            }
        }
    };
}

one_lane!(f32, u32);
one_lane!(f64, u64);

impl Shuffles for f32 {}

impl super::MatrixLanes for f32 {}

impl Moves for f32 {
    methods! {
        fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4] = row(0).to_array();
        fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, Quad)) -> () = put(0, columns.into());
    }
}
