//! Stand-ins for standard functions that would not be inlined, and hints for the compiler.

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
        // SAFETY: arrays have no padding, and the result takes over the exclusive borrow.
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

/// The same pointer, but the compiler cannot tell where it came from. It costs no instruction.
#[inline(always)]
#[allow(unused_mut, clippy::pointers_in_nomem_asm_block, reason = "the assembly reads nothing")]
pub fn opaque(mut pointer: *mut u8) -> *mut u8 {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: the assembly is empty, so the pointer comes back as it was.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    pointer
}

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

/// The whole part of `value`, kept from 0 to `most`; NaN and a negative `most` give 0. Clamping first
/// spares the tests for overflow that `as` makes.
#[inline(always)]
pub fn whole_part(value: f64, most: i64) -> i64 {
    let most = most.min(1 << 53) as f64;
    let value = if value > most { most } else { value };
    // SAFETY: the argument is from 0 to 2⁵³, since NaN fails the comparison.
    unsafe { if value > 0.0 { value } else { 0.0 }.to_int_unchecked() }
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
