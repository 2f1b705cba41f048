//! Running code that uses AVX-512.

/// Marks a scope that runs only on a CPU with AVX-512.
///
/// # Safety
/// The type that implements this is declared inside a block that is reached only with a
/// [`HasAvx512`](crate::simd::cpu::HasAvx512), so that no other code can name it.
pub unsafe trait RunsOnAvx512 {}

/// Calls intrinsics that touch no memory, from a method of the AVX-512 type.
macro_rules! proven {
    ($intrinsics:expr) => {
        // SAFETY: the type can be named only in a scope that runs on AVX-512, and these intrinsics
        // need nothing else.
        unsafe { $intrinsics }
    };
}
pub(super) use proven;

/// This is a method of the closure, so that the compiler puts its code in the same unit as the
/// module that wrote the closure.
pub(super) trait CallWithAvx512<R>: FnOnce() -> R + Sized {
    /// # Safety
    /// The CPU has every feature that `HasAvx512` tests for.
    #[inline(never)]
    #[target_feature(enable = "avx2,fma")]
    #[cfg_attr(
        not(quatkern_emulate_avx512),
        target_feature(enable = "bmi2,avx512f,avx512vl,avx512dq,avx512bw")
    )]
    unsafe fn call_with_avx512(self) -> R {
        self()
    }
}

impl<R, F: FnOnce() -> R> CallWithAvx512<R> for F {}
