//! Four and eight lanes from `wide`: SSE2, NEON or wasm SIMD, fixed when the crate is compiled.

use super::{Lanes, Mask, arithmetic, each};
use core::ops::{BitAnd, BitOr, Neg, Not};
use wide::f32x4;
#[cfg(not(target_arch = "x86_64"))]
use wide::f32x8;

/// Elsewhere `wide`'s quick minimum treats NaN and signed zero differently from [`Lanes::min`].
const HAS_ORDERED_MINIMUM: bool = cfg!(target_feature = "sse2");

macro_rules! portable_lanes {
    ($name:ident, $wide:ident, $width:literal) => {
        /// Serves as its own mask, with all bits of a lane set or clear.
        #[derive(Clone, Copy)]
        pub struct $name<const FUSED: bool>($wide);

        arithmetic!($name, Add::add, |a, b| a + b);
        arithmetic!($name, Sub::sub, |a, b| a - b);
        arithmetic!($name, Mul::mul, |a, b| a * b);
        arithmetic!($name, Div::div, |a, b| a / b);

        impl<const FUSED: bool> Neg for $name<FUSED> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl<const FUSED: bool> BitAnd for $name<FUSED> {
            type Output = Self;
            #[inline(always)]
            fn bitand(self, other: Self) -> Self {
                self.and_bits(other)
            }
        }

        impl<const FUSED: bool> BitOr for $name<FUSED> {
            type Output = Self;
            #[inline(always)]
            fn bitor(self, other: Self) -> Self {
                self.or_bits(other)
            }
        }

        impl<const FUSED: bool> Not for $name<FUSED> {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }

        impl<const FUSED: bool> Mask for $name<FUSED> {
            #[inline(always)]
            fn any(self) -> bool {
                self.0.any()
            }

            #[inline(always)]
            fn all(self) -> bool {
                self.0.all()
            }
        }

        impl<const FUSED: bool> Lanes for $name<FUSED> {
            const WIDTH: usize = $width;
            type Mask = Self;

            #[cfg_attr(not(unoptimized), inline(always))]
            fn splat(value: f32) -> Self {
                Self($wide::splat(value))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn read(from: *const f32) -> Self {
                // SAFETY: the caller vouches for `WIDTH` floats, which is what the type holds.
                Self(unsafe { from.cast::<$wide>().read_unaligned() })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn write(self, to: *mut f32) {
                // SAFETY: as in `read`.
                unsafe { to.cast::<$wide>().write_unaligned(self.0) }
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn read_quads(from: *const f32, stride: usize) -> [Self; 4] {
                let parts = each!($width / 4, |part| f32x4::transpose(each!(4, |row| {
                    // SAFETY: the caller vouches for rows 0 to `WIDTH - 1`.
                    unsafe {
                        from.byte_add((4 * part + row) * stride).cast::<f32x4>().read_unaligned()
                    }
                })));
                each!(4, |c| Self(bytemuck::cast(each!($width / 4, |part| parts[part][c]))))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn write_quads(columns: [Self; 4], to: *mut f32, stride: usize) {
                let parts: [[f32x4; $width / 4]; 4] = each!(4, |c| bytemuck::cast(columns[c].0));
                for part in 0..$width / 4 {
                    let rows = f32x4::transpose(each!(4, |c| parts[c][part]));
                    for row in 0..4 {
                        let offset = (4 * part + row) * stride;
                        // SAFETY: the caller vouches for rows 0 to `WIDTH - 1`.
                        unsafe { to.byte_add(offset).cast::<f32x4>().write_unaligned(rows[row]) };
                    }
                }
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn read_triples(from: *const f32) -> [Self; 3] {
                // SAFETY: the caller vouches for `WIDTH` rows.
                let rows = unsafe { from.cast::<[[f32; 3]; $width]>().read() };
                each!(3, |c| Self($wide::from_array(each!($width, |row| rows[row][c]))))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            unsafe fn write_triples(columns: [Self; 3], to: *mut f32) {
                let rows = each!($width, |row| each!(3, |c| columns[c].0.to_array()[row]));
                // SAFETY: the caller vouches for `WIDTH` rows.
                unsafe { to.cast::<[[f32; 3]; $width]>().write(rows) }
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }

            #[inline(always)]
            fn and_bits(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }

            #[inline(always)]
            fn or_bits(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }

            #[inline(always)]
            fn xor_bits(self, other: Self) -> Self {
                Self(self.0 ^ other.0)
            }

            #[inline(always)]
            fn shift_bits_left<const BY: i32>(self) -> Self {
                Self($wide::from_bits(self.0.to_bits() << BY as u32))
            }

            #[inline(always)]
            fn shift_bits_right<const BY: i32>(self) -> Self {
                Self($wide::from_bits(self.0.to_bits() >> BY as u32))
            }

            #[inline(always)]
            fn lt(self, other: Self) -> Self {
                Self(self.0.simd_lt(other.0))
            }

            #[inline(always)]
            fn le(self, other: Self) -> Self {
                Self(self.0.simd_le(other.0))
            }

            #[inline(always)]
            fn eq(self, other: Self) -> Self {
                Self(self.0.simd_eq(other.0))
            }

            #[inline(always)]
            fn has_sign_bit(self) -> Self {
                Self(self.0.is_sign_negative())
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn select(mask: Self, if_true: Self, if_false: Self) -> Self {
                Self(mask.0.bitselect(if_true.0, if_false.0))
            }

            #[inline(always)]
            fn keep_if(self, mask: Self) -> Self {
                self.and_bits(mask)
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn mul_add(self, a: Self, b: Self) -> Self {
                if FUSED { Self(self.0.mul_add(a.0, b.0)) } else { self * a + b }
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn neg_mul_add(self, a: Self, b: Self) -> Self {
                if FUSED { Self(self.0.mul_neg_add(a.0, b.0)) } else { b - self * a }
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn min(self, other: Self) -> Self {
                if HAS_ORDERED_MINIMUM {
                    Self(self.0.fast_min(other.0))
                } else {
                    Self::select(self.lt(other), self, other)
                }
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn max(self, other: Self) -> Self {
                if HAS_ORDERED_MINIMUM {
                    Self(self.0.fast_max(other.0))
                } else {
                    Self::select(other.lt(self), self, other)
                }
            }
        }
    };
}

portable_lanes!(X4, f32x4, 4);
#[cfg(not(target_arch = "x86_64"))]
portable_lanes!(X8, f32x8, 8);
