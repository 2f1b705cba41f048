//! Running code that uses AVX2.

/// Marks a scope that runs only on a CPU with AVX2 and FMA.
///
/// # Safety
/// The type that implements this is declared inside a block that is reached only with a
/// [`HasAvx2`](crate::simd::cpu::HasAvx2), so that no other code can name it.
pub unsafe trait RunsOnAvx2 {}

/// Calls intrinsics that touch no memory, from a method of one of the AVX2 types.
macro_rules! proven {
    ($intrinsics:expr) => {
        // SAFETY: the type can be named only in a scope that runs on AVX2 and FMA, and these
        // intrinsics need nothing else.
        unsafe { $intrinsics }
    };
}
pub(super) use proven;

/// This is a method of the closure, so that the compiler puts its code in the same unit as the
/// module that wrote the closure.
pub(super) trait CallWithAvx2<R>: FnOnce() -> R + Sized {
    /// # Safety
    /// The CPU has AVX2 and FMA.
    #[inline(never)]
    #[target_feature(enable = "avx2,fma")]
    unsafe fn call_with_avx2(self) -> R {
        self()
    }
}

impl<R, F: FnOnce() -> R> CallWithAvx2<R> for F {}
