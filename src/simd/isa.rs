//! Which instructions run, and the switch between them.

/// An instruction set that this CPU is known to have.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    Scalar,
    Portable4,
    #[cfg(not(target_arch = "x86_64"))]
    Portable8,
    #[cfg(target_arch = "aarch64")]
    Portable8Fused,
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx2Fused(fearless_simd::Avx2),
}

impl Isa {
    /// SSE2 has too few registers to hold eight lanes a value, so without AVX2 a block of eight
    /// runs as two fours. That also spares every x86 user a fifth copy of each kernel.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub fn eight_lanes() -> Self {
        fearless_simd::Level::new().as_avx2().map_or(Self::Portable4, Self::Avx2)
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline]
    pub fn eight_lanes() -> Self {
        Self::Portable8
    }

    /// Eight portable lanes take two registers a value, which pays only with NEON's 32.
    #[inline]
    pub fn quickest_unfused() -> Self {
        let has_registers = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if has_registers { Self::eight_lanes() } else { Self::Portable4 }
    }

    #[inline]
    pub fn quickest() -> Self {
        match Self::quickest_unfused() {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => Self::Avx2Fused(proof),
            #[cfg(target_arch = "aarch64")]
            Self::Portable8 => Self::Portable8Fused,
            isa => isa,
        }
    }

    pub fn name(self) -> &'static core::ffi::CStr {
        match self {
            Self::Scalar => c"scalar",
            Self::Portable4 => c"simd4",
            #[cfg(not(target_arch = "x86_64"))]
            Self::Portable8 => c"simd8",
            #[cfg(target_arch = "aarch64")]
            Self::Portable8Fused => c"neon+fma",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => c"avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Fused(_) => c"avx2+fma",
        }
    }
}

/// Gives a closure a place where `#[inline(always)]` is allowed.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}

/// Calls a closure from a place where it may carry an attribute.
#[inline(always)]
pub fn call<R>(closure: impl FnOnce() -> R) -> R {
    closure()
}

/// Evaluates an expression with `L` naming the lane type of `isa`:
/// `dispatch!(isa, L => work::<L>(a, b))`.
///
/// The expression is compiled once per back end. Use it in functions that are not generic over
/// a user's types, or each user would compile it again. Keep it to one call of a generic function:
/// written out for `f32`, `mul_add` and `min` would be the standard library's, with other bits.
macro_rules! dispatch {
    ($isa:expr, $lanes:ident => $work:expr) => {{
        use $crate::simd::{self as back_ends, Isa as Choice, call};
        match $isa {
            Choice::Scalar => call(
                #[inline(never)]
                || {
                    type $lanes = f32;
                    $work
                },
            ),
            Choice::Portable4 => call(
                #[inline(never)]
                || {
                    type $lanes = back_ends::portable::X4<false>;
                    $work
                },
            ),
            #[cfg(not(target_arch = "x86_64"))]
            Choice::Portable8 => call(
                #[inline(never)]
                || {
                    type $lanes = back_ends::portable::X8<false>;
                    $work
                },
            ),
            #[cfg(target_arch = "aarch64")]
            Choice::Portable8Fused => call(
                #[inline(never)]
                || {
                    type $lanes = back_ends::portable::X8<true>;
                    $work
                },
            ),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(proof) => fearless_simd::Simd::vectorize(
                proof,
                #[inline(always)]
                || {
                    type $lanes = back_ends::avx2::OnlyInDispatch<false>;
                    $work
                },
            ),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2Fused(proof) => fearless_simd::Simd::vectorize(
                proof,
                #[inline(always)]
                || {
                    type $lanes = back_ends::avx2::OnlyInDispatch<true>;
                    $work
                },
            ),
        }
    }};
}
pub(crate) use dispatch;
