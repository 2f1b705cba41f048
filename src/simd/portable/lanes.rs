//! Four and eight floats, and two and four doubles, from `wide`.

use crate::simd::macros::{methods, operators};
use crate::simd::{DOUBLES, DoubleLanes, Lanes, Mask, Moves, Quad, Shuffles, each};
#[cfg(not(target_arch = "x86_64"))]
use wide::f32x8;
use wide::{f32x4, f64x4};

/// `wide` promises nothing of its quick minimum for NaN and signed zero. SSE's instruction is
/// defined to be [`Lanes::min`], and other targets keep that method's compare and select.
#[cfg(target_arch = "x86_64")]
macro_rules! by_sse {
    ($instruction:ident, $a:expr, $b:expr) => {{
        use core::arch::x86_64::{__m128, $instruction};
        use core::mem::transmute;
        // SAFETY: every x86-64 has SSE, and both types are four floats.
        Self(unsafe {
            let (a, b) = (transmute::<f32x4, __m128>($a.0), transmute::<f32x4, __m128>($b.0));
            transmute::<__m128, f32x4>($instruction(a, b))
        })
    }};
}

macro_rules! portable_lanes {
    ($name:ident, $wide:ident, $float:ty, $width:expr $(, { $($more:tt)* })?) => {
        /// It serves as its own mask, with all bits of a lane set or clear.
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<const FUSED: bool>($wide);

        operators!($name<$float>, |a, b| Add::add = a + b, Sub::sub = a - b, Mul::mul = a * b, Div::div = a / b);

        impl<const FUSED: bool> Mask for $name<FUSED> {
            methods! {
                fn any(self) -> bool = self.0.any();
                fn all(self) -> bool = self.0.all();
            }
        }

        impl<const FUSED: bool> Lanes for $name<FUSED> {
            type Scalar = $float;
            type Mask = Self;
            const WIDTH: usize = $width;

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn read(from: *const $float) -> Self {
                // SAFETY: the caller guarantees `WIDTH` numbers, which is what the type holds.
                Self(unsafe { from.cast::<$wide>().read_unaligned() })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn write(self, to: *mut $float) {
                // SAFETY: the caller guarantees `WIDTH` numbers, which is what the type holds.
                unsafe { to.cast::<$wide>().write_unaligned(self.0) }
            }

            methods! {
                fn splat(value: $float) -> Self = Self($wide::splat(value));
                fn sqrt(self) -> Self = Self(self.0.sqrt());
                fn and_bits(self, other: Self) -> Self = Self(self.0 & other.0);
                fn or_bits(self, other: Self) -> Self = Self(self.0 | other.0);
                fn xor_bits(self, other: Self) -> Self = Self(self.0 ^ other.0);
                fn shift_bits_left<const BY>(self) -> Self = Self($wide::from_bits(self.0.to_bits() << BY as u32));
                fn shift_bits_right<const BY>(self) -> Self = Self($wide::from_bits(self.0.to_bits() >> BY as u32));
                fn lt(self, other: Self) -> Self = Self(self.0.simd_lt(other.0));
                fn le(self, other: Self) -> Self = Self(self.0.simd_le(other.0));
                fn eq(self, other: Self) -> Self = Self(self.0.simd_eq(other.0));
                fn has_sign_bit(self) -> Self = Self(self.0.is_sign_negative());
                fn select(mask: Self, a: Self, b: Self) -> Self = Self(mask.0.bitselect(a.0, b.0));
                fn keep_if(self, mask: Self) -> Self = self.and_bits(mask);
                fn mul_add(self, a: Self, b: Self) -> Self =
                    if FUSED { Self(self.0.mul_add(a.0, b.0)) } else { self * a + b };
                fn neg_mul_add(self, a: Self, b: Self) -> Self =
                    if FUSED { Self(self.0.mul_neg_add(a.0, b.0)) } else { b - self * a };
            }

            $($($more)*)?
        }
    };
}

macro_rules! portable_shuffles {
    ($name:ident, $width:literal) => {
        impl<const FUSED: bool> Shuffles for $name<FUSED> {}

        impl<const FUSED: bool> crate::simd::MatrixLanes for $name<FUSED> {}

        impl<const FUSED: bool> Moves for $name<FUSED> {
            #[cfg_attr(not(unoptimized), inline(always))]
            fn from_rows(row: impl Fn(usize) -> Quad) -> [Self; 4] {
                let parts =
                    each!($width / 4, |part| Quad::transpose(each!(4, |i| row(4 * part + i))));
                each!(4, |c| Self(bytemuck::cast(each!($width / 4, |part| parts[part][c]))))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn to_rows(columns: [Self; 4], mut put: impl FnMut(usize, Quad)) {
                let parts: [[Quad; $width / 4]; 4] = each!(4, |c| bytemuck::cast(columns[c].0));
                for part in (0..$width / 4).rev() {
                    let rows = Quad::transpose(each!(4, |c| parts[c][part]));
                    for i in (0..4).rev() {
                        put(4 * part + i, rows[i]);
                    }
                }
            }
        }
    };
}

portable_lanes!(X4, f32x4, f32, 4, {
    #[cfg(target_arch = "x86_64")]
    methods! {
        fn min(self, other: Self) -> Self = by_sse!(_mm_min_ps, self, other);
        fn max(self, other: Self) -> Self = by_sse!(_mm_max_ps, self, other);
    }
});
portable_shuffles!(X4, 4);

#[cfg(not(target_arch = "x86_64"))]
portable_lanes!(X8, f32x8, f32, 8);
#[cfg(not(target_arch = "x86_64"))]
portable_shuffles!(X8, 8);

portable_lanes!(Doubles, f64x4, f64, DOUBLES);

impl<const FUSED: bool> DoubleLanes for Doubles<FUSED> {
    methods! {
        fn from_doubles(lanes: [f64; DOUBLES]) -> Self = Self(f64x4::from_array(lanes));
        fn to_doubles(self) -> [f64; DOUBLES] = self.0.to_array();
    }
}

#[cfg(feature = "doubles")]
pub use two_doubles::X2;

#[cfg(feature = "doubles")]
mod two_doubles {
    use super::*;
    use crate::simd::double_rows::{DoubleRows, row};
    use wide::f64x2;

    portable_lanes!(X2, f64x2, f64, 2);

    impl<const FUSED: bool> X2<FUSED> {
        #[inline(always)]
        fn transpose([a, b]: [Self; 2]) -> [Self; 2] {
            let (a, b) = (a.0.to_array(), b.0.to_array());
            each!(2, |i| Self(f64x2::from([a[i], b[i]])))
        }
    }

    impl<const FUSED: bool> DoubleRows for X2<FUSED> {
        #[cfg_attr(not(unoptimized), inline(always))]
        unsafe fn read_pairs(first: *const f64, stride: usize) -> [Self; 2] {
            // SAFETY: the caller guarantees two doubles in each of two records.
            Self::transpose(unsafe { each!(2, |i| Self::read(row(first, stride, i))) })
        }

        #[cfg_attr(not(unoptimized), inline(always))]
        unsafe fn write_pairs(columns: [Self; 2], first: *mut f64, stride: usize) {
            let rows = Self::transpose(columns);
            for i in 0..2 {
                // SAFETY: the caller guarantees two doubles in each of two records.
                unsafe { rows[i].write(row(first, stride, i)) };
            }
        }
    }
}
