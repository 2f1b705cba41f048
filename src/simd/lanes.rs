//! The arithmetic that every formula is written in.

use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// The elements in a group, and so the floats in a block. It is the public block layout and part of
/// the stored clip format, so it does not follow the width of a register.
pub const BLOCK: usize = 8;

/// One truth value per lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    fn any(self) -> bool;
    fn all(self) -> bool;
}

/// The number in one lane: `f32` or `f64`.
pub trait Scalar: bytemuck::Pod + Into<f64> {
    const IS_DOUBLE: bool;
    /// Every bit but the sign.
    const MAGNITUDE_BITS: Self;
    /// The bits of the mantissa.
    const MANTISSA_BITS: Self;

    /// The value of this type that is nearest to `value`.
    fn nearest(value: f64) -> Self;
}

/// `WIDTH` numbers that are computed on together.
///
/// A formula that is generic over `Lanes` serves floats and doubles. One that reads stored floats, or
/// has only the thresholds of floats, asks for [`FloatLanes`].
///
/// Every operation gives the same bits on every back end, except that `mul_add` and `neg_mul_add`
/// round once on the back ends that fuse them.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<<Self as Lanes>::Scalar, Output = Self>
    + Sub<<Self as Lanes>::Scalar, Output = Self>
    + Mul<<Self as Lanes>::Scalar, Output = Self>
{
    type Scalar: Scalar;
    type Mask: Mask;

    const WIDTH: usize;
    /// Whether one value holds a whole block or more, so that a loop never splits a group.
    const HOLDS_A_BLOCK: bool = Self::WIDTH >= BLOCK;
    /// Whether one register holds a block or two. A formula is then one chain of dependent instructions,
    /// and a slow one gains from working on a second group at the same time.
    const HOLDS_WHOLE_BLOCKS_IN_A_REGISTER: bool = false;

    /// Runs `work` in a function of its own that has this type's instructions. That keeps a rare
    /// or long piece of code from being copied into each caller. Mark the closure
    /// `#[inline(always)]`, and let it own what it uses.
    #[inline(always)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        work.call_apart()
    }

    fn splat(value: Self::Scalar) -> Self;

    /// # Safety
    /// `from` is aligned for a scalar, and readable for `WIDTH` of them.
    unsafe fn read(from: *const Self::Scalar) -> Self;

    /// # Safety
    /// `to` is aligned for a scalar, and writable for `WIDTH` of them.
    unsafe fn write(self, to: *mut Self::Scalar);

    /// Reads one component of elements in blocks. Sixteen lanes take two blocks, the second of which
    /// is `gap` bytes after the first.
    ///
    /// # Safety
    /// `WIDTH` numbers are readable there.
    #[inline(always)]
    unsafe fn read_blocks(from: *const Self::Scalar, _gap: usize) -> Self {
        assert!(Self::WIDTH <= BLOCK, "wider lanes need a method of their own");
        // SAFETY: up to eight lanes are adjacent numbers, which the caller guarantees.
        unsafe { Self::read(from) }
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

    /// A constant of a formula in every lane, rounded to this precision.
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::splat(Scalar::nearest(value))
    }

    /// A threshold that depends on the precision, in every lane.
    #[inline(always)]
    fn by_precision(for_floats: f32, for_doubles: f64) -> Self {
        Self::constant(if Self::Scalar::IS_DOUBLE { for_doubles } else { for_floats.into() })
    }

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

    /// `self`, kept from `low` to `high`. A NaN stays a NaN.
    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        Self::constant(low.into()).max(Self::constant(high.into()).min(self))
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::constant(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::constant(1.0)
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self::one() / self
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.and_bits(Self::splat(Scalar::MAGNITUDE_BITS))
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

    /// True for 0 and for subnormal numbers, whose reciprocals could overflow.
    #[inline(always)]
    fn is_vanishing(self) -> Self::Mask {
        self.abs().lt(Self::by_precision(f32::MIN_POSITIVE, f64::MIN_POSITIVE))
    }

    #[inline(always)]
    fn negate_if(self, mask: Self::Mask) -> Self {
        self.xor_bits(Self::constant(-0.0).keep_if(mask))
    }

    /// `self`, or NaN where `input` is not finite. It passes on a bad input that a comparison or a
    /// clamp would otherwise swallow.
    #[inline(always)]
    fn tainted_by(self, input: Self) -> Self {
        input.mul_add(Self::zero(), self)
    }

    /// Clamped to 0..1, but NaN if it is not finite.
    #[inline(always)]
    fn clamp_fraction(self) -> Self {
        self.clamp(0.0, 1.0).tainted_by(self)
    }

    /// The first `WIDTH` numbers of `from`.
    #[inline(always)]
    fn load(from: &[Self::Scalar]) -> Self {
        // SAFETY: the slice was just cut to `WIDTH` numbers.
        unsafe { Self::read(from[..Self::WIDTH].as_ptr()) }
    }

    /// Writes the lanes to the first `WIDTH` numbers of `to`.
    #[inline(always)]
    fn store(self, to: &mut [Self::Scalar]) {
        // SAFETY: the slice was just cut to `WIDTH` numbers.
        unsafe { self.write(to[..Self::WIDTH].as_mut_ptr()) }
    }

    /// The lanes, then zeros up to the length of a block.
    #[inline(always)]
    fn to_array(self) -> [Self::Scalar; BLOCK] {
        // A constant assertion would fail for wider lanes even in a branch that they never take.
        assert!(Self::WIDTH <= BLOCK, "the lanes must fit a block");
        let mut lanes = [Scalar::nearest(0.0); BLOCK];
        self.store(&mut lanes);
        lanes
    }

    #[inline(always)]
    fn first(self) -> Self::Scalar {
        self.to_array()[0]
    }
}

/// Lanes of `f32`.
pub trait FloatLanes: Lanes<Scalar = f32> {}

impl<L: Lanes<Scalar = f32>> FloatLanes for L {}

/// The first element of each run of `L::WIDTH` among `count`. Every loop over lanes counts with
/// this, so that one whose runs would straddle a block does not compile.
#[inline(always)]
pub fn lane_starts<L: Lanes>(count: usize) -> impl DoubleEndedIterator<Item = usize> {
    const { assert!(BLOCK.is_multiple_of(L::WIDTH), "the lanes must divide a block") };
    (0..count.div_ceil(L::WIDTH)).map(|run| run * L::WIDTH)
}

/// This is a method of the closure, so that the compiler puts its code in the same unit as the
/// module that wrote the closure. The units then stay of even size, and build in parallel.
trait CallApart<R>: FnOnce() -> R + Sized {
    #[inline(never)]
    fn call_apart(self) -> R {
        self()
    }
}

impl<R, F: FnOnce() -> R> CallApart<R> for F {}
