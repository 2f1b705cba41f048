//! The [`Lanes`] trait, its back ends, and the one dispatch point.
//!
//! Everything generic over `Lanes` must be `#[inline(always)]`, closures included: AVX2 is only
//! enabled inside [`dispatch!`], and code left outside it calls each instruction as a function.
//! That rules out `array::map` and iterator adaptors on lane values; use [`each!`] or a `for`.

#[cfg(target_arch = "x86_64")]
pub mod avx2;
mod isa;
pub mod portable;
mod scalar;
mod twice;

pub(crate) use isa::dispatch;
pub use isa::{Isa, call, inlined};
pub use twice::Twice;

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// Elements per block. Every back end's width divides it.
pub const BLOCK: usize = 8;

/// One truth value per lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;
    fn all(self) -> bool;
}

/// `WIDTH` floats that are computed on together.
///
/// Every operation gives the same bits on every back end, except that `mul_add` and its kin
/// round once on the fused ones.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    const WIDTH: usize;
    type Mask: Mask;

    fn splat(value: f32) -> Self;

    /// # Safety
    /// `from` is readable for `WIDTH` floats.
    unsafe fn read(from: *const f32) -> Self;

    /// # Safety
    /// `to` is writable for `WIDTH` floats.
    unsafe fn write(self, to: *mut f32);

    /// Transposes `WIDTH` rows of four floats that start `stride` bytes apart.
    ///
    /// # Safety
    /// Every row is readable and aligned for `f32`.
    unsafe fn read_quads(from: *const f32, stride: usize) -> [Self; 4];

    /// The inverse of [`Self::read_quads`].
    ///
    /// # Safety
    /// Every row is writable and aligned for `f32`.
    unsafe fn write_quads(columns: [Self; 4], to: *mut f32, stride: usize);

    /// [`Self::read_quads`] of adjacent rows, into the lanes in whichever order is quickest.
    ///
    /// # Safety
    /// `from` is readable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn read_woven(from: *const f32) -> [Self; 4] {
        // SAFETY: these are the rows.
        unsafe { Self::read_quads(from, size_of::<[f32; 4]>()) }
    }

    /// The inverse of [`Self::read_woven`].
    ///
    /// # Safety
    /// `to` is writable for `4 * WIDTH` floats.
    #[inline(always)]
    unsafe fn write_woven(columns: [Self; 4], to: *mut f32) {
        // SAFETY: these are the rows.
        unsafe { Self::write_quads(columns, to, size_of::<[f32; 4]>()) }
    }

    /// The lanes in the order of [`Self::read_woven`], or if `BACK`, out of it.
    #[inline(always)]
    fn woven<const BACK: bool>(self) -> Self {
        self
    }

    /// Transposes `WIDTH` adjacent rows of three floats.
    ///
    /// # Safety
    /// `from` is readable for `3 * WIDTH` floats.
    unsafe fn read_triples(from: *const f32) -> [Self; 3];

    /// The inverse of [`Self::read_triples`].
    ///
    /// # Safety
    /// `to` is writable for `3 * WIDTH` floats.
    unsafe fn write_triples(columns: [Self; 3], to: *mut f32);

    /// Transposes to `WIDTH` rows that start `stride` bytes apart. Each is two quads, whose fourth
    /// floats are unspecified.
    ///
    /// # Safety
    /// Every row is writable for eight floats.
    #[inline(always)]
    unsafe fn write_padded_triples([a, b]: [[Self; 3]; 2], to: *mut f32, stride: usize) {
        // SAFETY: these are the two halves of each row.
        unsafe {
            Self::write_quads([a[0], a[1], a[2], a[2]], to, stride);
            Self::write_quads([b[0], b[1], b[2], b[2]], to.add(4), stride);
        }
    }

    /// Floats `first..first + WIDTH` of `quad` repeated without end.
    #[inline(always)]
    fn load_cycled(quad: &[f32; 4], first: usize) -> Self {
        Self::load(&each!(BLOCK, |lane| quad[(first + lane) % 4]))
    }

    /// Floats `first..first + WIDTH` of `quads`, each replaced by float `K` of its quad.
    #[inline(always)]
    fn load_spread<const K: usize>(quads: &[[f32; 4]], first: usize) -> Self {
        Self::load(&each!(BLOCK, |lane| quads[(first + lane % Self::WIDTH) / 4][K]))
    }

    fn sqrt(self) -> Self;
    fn and_bits(self, other: Self) -> Self;
    fn or_bits(self, other: Self) -> Self;
    fn xor_bits(self, other: Self) -> Self;
    fn shift_bits_left<const BY: i32>(self) -> Self;
    fn shift_bits_right<const BY: i32>(self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    /// True for −0 too. The sign of a NaN differs between targets.
    fn has_sign_bit(self) -> Self::Mask;
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;
    /// `self` where the mask is set, else +0.
    fn keep_if(self, mask: Self::Mask) -> Self;

    /// `self * a + b`
    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        self * a + b
    }

    /// `b - self * a`
    #[inline(always)]
    fn neg_mul_add(self, a: Self, b: Self) -> Self {
        b - self * a
    }

    /// `other` unless `self` is less, so a NaN comes through from `other` alone.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// `other` unless `self` is greater, so a NaN comes through from `other` alone.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(other.lt(self), self, other)
    }

    /// A NaN stays a NaN.
    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        Self::splat(low).max(Self::splat(high).min(self))
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self::one() / self
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.and_bits(Self::splat(f32::from_bits(0x7fff_ffff)))
    }

    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    /// False for −0 and NaN.
    #[inline(always)]
    fn is_negative(self) -> Self::Mask {
        self.lt(Self::zero())
    }

    #[inline(always)]
    fn negate_if(self, mask: Self::Mask) -> Self {
        self.xor_bits(Self::splat(-0.0).keep_if(mask))
    }

    /// `self`, or NaN where `input` is not finite. For inputs that a comparison or a clamp would
    /// otherwise swallow.
    #[inline(always)]
    fn tainted_by(self, input: Self) -> Self {
        input.mul_add(Self::zero(), self)
    }

    /// Clamped to 0..1, but NaN if it is not finite.
    #[inline(always)]
    fn clamp_fraction(self) -> Self {
        self.clamp(0.0, 1.0).tainted_by(self)
    }

    /// The first `WIDTH` floats of `from`.
    #[inline(always)]
    fn load(from: &[f32]) -> Self {
        // SAFETY: the slice was just cut to `WIDTH` floats.
        unsafe { Self::read(from[..Self::WIDTH].as_ptr()) }
    }

    /// Into the first `WIDTH` floats of `to`.
    #[inline(always)]
    fn store(self, to: &mut [f32]) {
        // SAFETY: the slice was just cut to `WIDTH` floats.
        unsafe { self.write(to[..Self::WIDTH].as_mut_ptr()) }
    }

    #[inline(always)]
    fn first(self) -> f32 {
        let mut lanes = [0.0; BLOCK];
        self.store(&mut lanes);
        lanes[0]
    }
}

/// `array::from_fn` without the closure, which might not be inlined: `each!(4, |i| a[i] * b)`.
/// The expression must have no side effects.
macro_rules! each {
    ($count:expr, |$index:ident| $value:expr) => {{
        let mut values = [{
            let $index = 0usize;
            $value
        }; $count];
        #[allow(clippy::reversed_empty_ranges, reason = "the count may be 1")]
        for $index in 1..$count {
            values[$index] = $value;
        }
        values
    }};
}
pub(crate) use each;

/// Implements a binary operator for a lane type, between two of them and with an `f32`.
macro_rules! arithmetic {
    ($lanes:ident, $trait:ident::$method:ident, |$a:ident, $b:ident| $value:expr) => {
        impl<const FUSED: bool> core::ops::$trait for $lanes<FUSED> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($value)
            }
        }

        impl<const FUSED: bool> core::ops::$trait<f32> for $lanes<FUSED> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn $method(self, other: f32) -> Self {
                core::ops::$trait::$method(self, <Self as Lanes>::splat(other))
            }
        }
    };
}
use arithmetic;

/// Marks the branch that calls it as rare, so that its registers are not paid for elsewhere.
#[cold]
#[inline(always)]
pub fn cold_path() {}
