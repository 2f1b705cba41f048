//! Lanes of floats, their back ends, and the one dispatch point.
//!
//! Everything generic over `Lanes` must be `#[inline(always)]`, closures included: AVX2 is only
//! enabled inside [`dispatch!`], and code left outside it calls each instruction as a function.
//! That rules out `array::map` and iterator adaptors on lane values; use [`each!`] or a `for`.

#[cfg(target_arch = "x86_64")]
pub mod avx2;
mod dispatch;
pub mod doubles;
mod kernels;
mod lanes;
pub mod portable;
mod scalar;
mod shuffles;
mod twice;
pub mod unpack;

pub use dispatch::Isa;
pub(crate) use dispatch::{dispatch, dispatch_moves};
pub(crate) use doubles::dispatch_doubles;
pub use doubles::{DOUBLES, Doubles};
pub use kernels::{Backend, Kernels};
pub use lanes::{Lanes, Mask};
pub use shuffles::{Quad, Shuffles};
pub use twice::Twice;

/// Elements per group, and so floats per block.
pub const BLOCK: usize = 8;

/// The first element of each run of `L::WIDTH` among `count`. Every loop over lanes counts with
/// this, so that one whose runs would straddle a block does not compile.
#[inline(always)]
pub fn lane_starts<L: Lanes>(count: usize) -> impl DoubleEndedIterator<Item = usize> {
    const { assert!(BLOCK.is_multiple_of(L::WIDTH), "the lanes must divide a block") };
    (0..count.div_ceil(L::WIDTH)).map(|run| run * L::WIDTH)
}

/// `as_flattened`, which the standard library does not mark to be inlined.
pub trait Flat<T> {
    fn flat(&self) -> &[T];
    fn flat_mut(&mut self) -> &mut [T];
}

impl<T, const N: usize> Flat<T> for [[T; N]] {
    #[inline(always)]
    fn flat(&self) -> &[T] {
        // SAFETY: arrays have no padding, so these are the same items.
        unsafe { core::slice::from_raw_parts(self.as_ptr().cast(), self.len() * N) }
    }

    #[inline(always)]
    fn flat_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and the borrow is handed on.
        unsafe { core::slice::from_raw_parts_mut(self.as_mut_ptr().cast(), self.len() * N) }
    }
}

/// Gives a closure a place where `#[inline(always)]` is allowed.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}

/// Marks the branch that calls it as rare, so that its registers are not paid for elsewhere.
#[cold]
#[inline(always)]
pub fn cold_path() {}

/// Asks for the cache line at an address, which is only a hint and is never read.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it cannot fault.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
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

/// Methods of a back end, each of which is one expression.
macro_rules! methods {
    ($(fn $name:ident $(<const $constant:ident>)? ($($arguments:tt)*) -> $result:ty = $value:expr;)*) => {$(
        #[cfg_attr(not(unoptimized), inline(always))]
        fn $name $(<const $constant: i32>)? ($($arguments)*) -> $result {
            $value
        }
    )*};
}
use methods;

/// The operators of a register that serves as its own mask, from its four arithmetic ones.
macro_rules! operators {
    ($lanes:ident, $($rest:tt)*) => { operators!($lanes<f32>, $($rest)*); };
    ($lanes:ident<$float:ty>, |$a:ident, $b:ident| $($trait:ident::$method:ident = $value:expr),*) => {
        $(
            operators!(@one $lanes, $trait<Self>::$method, |this, other| {
                let ($a, $b) = (this.0, other.0);
                Self($value)
            });
            operators!(@one $lanes, $trait<$float>::$method, |this, other| this.$method(Self::splat(other)));
        )*
        operators!(@one $lanes, BitAnd<Self>::bitand, |this, other| this.and_bits(other));
        operators!(@one $lanes, BitOr<Self>::bitor, |this, other| this.or_bits(other));
        operators!(@one $lanes, Neg::neg, |this| this.xor_bits(Self::splat(-0.0)));
        operators!(@one $lanes, Not::not, |this| this.xor_bits(Self::splat(<$float>::from_bits(!0))));
    };
    (@one $lanes:ident, $trait:ident $(<$Other:ty>)? :: $method:ident, |$this:ident $(, $other:ident)?| $value:expr) => {
        impl<const FUSED: bool> core::ops::$trait $(<$Other>)? for $lanes<FUSED> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn $method(self $(, $other: $Other)?) -> Self {
                let $this = self;
                $value
            }
        }
    };
}
use operators;
