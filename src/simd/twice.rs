//! Two registers as one value. Their instructions alternate, so a formula that is one long chain
//! of roots and divisions does twice the work in little more time.

use super::macros::methods;
use super::{FloatLanes, Lanes, Mask};
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// The low lanes, then the high ones. It may be wider than a block.
#[derive(Clone, Copy)]
pub struct Twice<L>(pub L, pub L);

/// Methods that do to each half what they do to the whole.
macro_rules! by_halves {
    ($(fn $method:ident($($other:ident: $Other:ty),*) -> $Result:ty;)*) => {$(
        #[cfg_attr(not(unoptimized), inline(always))]
        fn $method(self, $($other: $Other),*) -> $Result {
            Twice(self.0.$method($($other.0),*), self.1.$method($($other.1),*))
        }
    )*};
}

macro_rules! operators_by_halves {
    ($bound:ident: $($trait:ident::$method:ident($($other:ident)?)),*) => {$(
        impl<L: $bound> $trait for Twice<L> {
            type Output = Self;
            by_halves!(fn $method($($other: Self)?) -> Self;);
        }
    )*};
}

operators_by_halves!(Lanes: Add::add(other), Sub::sub(other), Mul::mul(other), Div::div(other), Neg::neg());
operators_by_halves!(Mask: BitAnd::bitand(other), BitOr::bitor(other), Not::not());

macro_rules! with_a_float {
    ($($trait:ident::$method:ident),*) => {$(
        impl<L: FloatLanes> $trait<f32> for Twice<L> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn $method(self, other: f32) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )*};
}

with_a_float!(Add::add, Sub::sub, Mul::mul);

impl<M: Mask> Mask for Twice<M> {
    methods! {
        fn any(self) -> bool = (self.0 | self.1).any();
        fn all(self) -> bool = (self.0 & self.1).all();
    }
}

impl<L: FloatLanes> Lanes for Twice<L> {
    type Scalar = f32;
    type Mask = Twice<L::Mask>;
    const WIDTH: usize = 2 * L::WIDTH;

    by_halves! {
        fn sqrt() -> Self;
        fn and_bits(other: Self) -> Self;
        fn or_bits(other: Self) -> Self;
        fn xor_bits(other: Self) -> Self;
        fn lt(other: Self) -> Self::Mask;
        fn le(other: Self) -> Self::Mask;
        fn eq(other: Self) -> Self::Mask;
        fn has_sign_bit() -> Self::Mask;
        fn keep_if(mask: Self::Mask) -> Self;
        fn mul_add(a: Self, b: Self) -> Self;
        fn neg_mul_add(a: Self, b: Self) -> Self;
        fn min(other: Self) -> Self;
        fn max(other: Self) -> Self;
    }

    methods! {
        fn splat(value: f32) -> Self = Self(L::splat(value), L::splat(value));
        fn shift_bits_left<const BY>(self) -> Self =
            Self(self.0.shift_bits_left::<BY>(), self.1.shift_bits_left::<BY>());
        fn shift_bits_right<const BY>(self) -> Self =
            Self(self.0.shift_bits_right::<BY>(), self.1.shift_bits_right::<BY>());
        fn select(mask: Self::Mask, a: Self, b: Self) -> Self =
            Self(L::select(mask.0, a.0, b.0), L::select(mask.1, a.1, b.1));
        fn first(self) -> f32 = self.0.first();
    }

    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        L::out_of_line(work)
    }

    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        // SAFETY: the caller guarantees `WIDTH` floats, which are the two halves.
        unsafe { Self(L::read(from), L::read(from.add(L::WIDTH))) }
    }

    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        // SAFETY: the caller guarantees `WIDTH` floats, which are the two halves.
        unsafe {
            self.0.write(to);
            self.1.write(to.add(L::WIDTH));
        }
    }
}
