//! The arithmetic that every formula is written in.

use super::BLOCK;
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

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

    /// Runs `work` in a function of its own that has this type's instructions. That keeps a rare
    /// or long piece of code from being copied into each caller. Mark the closure
    /// `#[inline(always)]`, and let it own what it uses.
    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        work.call_apart()
    }

    fn splat(value: f32) -> Self;

    /// # Safety
    /// `from` is readable for `WIDTH` floats.
    unsafe fn read(from: *const f32) -> Self;

    /// # Safety
    /// `to` is writable for `WIDTH` floats.
    unsafe fn write(self, to: *mut f32);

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

    /// The lanes, then zeros.
    #[inline(always)]
    fn to_array(self) -> [f32; BLOCK] {
        let mut lanes = [0.0; BLOCK];
        self.store(&mut lanes);
        lanes
    }

    #[inline(always)]
    fn first(self) -> f32 {
        self.to_array()[0]
    }
}

/// A method of the closure, so that the compiler builds it with the module that wrote it.
trait CallApart<R>: FnOnce() -> R + Sized {
    #[inline(never)]
    fn call_apart(self) -> R {
        self()
    }
}

impl<R, F: FnOnce() -> R> CallApart<R> for F {}
