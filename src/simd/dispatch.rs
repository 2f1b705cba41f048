//! Which instructions run, and the switch between them.

#[cfg(target_arch = "x86_64")]
use super::avx2::HasAvx2;

/// Whether `wide` has instructions for this target. Without them its lanes are plain arrays.
const HAS_PORTABLE_SIMD: bool = cfg!(any(
    target_feature = "sse2",
    target_feature = "simd128",
    all(target_arch = "aarch64", target_feature = "neon"),
));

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
    Avx2(HasAvx2),
    #[cfg(target_arch = "x86_64")]
    Avx2Fused(HasAvx2),
}

impl Isa {
    /// SSE2 has too few registers to hold eight lanes a value, so without AVX2 a block of eight
    /// runs as two fours. That also spares every x86 user a fifth copy of each kernel.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub fn eight_lanes() -> Self {
        HasAvx2::detect().map_or(Self::Portable4, Self::Avx2)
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

    /// Whether it fuses multiply-adds, and so is free to have bits of its own.
    #[inline]
    pub fn is_fused(self) -> bool {
        match self {
            #[cfg(target_arch = "aarch64")]
            Self::Portable8Fused => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Fused(_) => true,
            _ => false,
        }
    }

    pub fn name(self) -> &'static core::ffi::CStr {
        match self {
            _ if !HAS_PORTABLE_SIMD => c"scalar",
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

/// Evaluates an expression with `L` naming the lane type of `isa`:
/// `dispatch!(isa, L => work::<L>(a, b))`. With `move L`, it takes its variables by value.
///
/// The expression is compiled once per back end. Use it in functions that are not generic over
/// a user's types, or each user would compile it again. Keep it to one call of a generic function:
/// written out for `f32`, `mul_add` and `min` would be the standard library's, with other bits.
macro_rules! dispatch {
    (@each $isa:expr, $capture:tt $L:ident => $work:expr) => {{
        use $crate::simd::{self as simd, Isa as Choice};
        match $isa {
            Choice::Scalar => simd::dispatch!(@with $capture $L = f32, $work),
            Choice::Portable4 => simd::dispatch!(@with $capture $L = simd::portable::X4<false>, $work),
            #[cfg(not(target_arch = "x86_64"))]
            Choice::Portable8 => simd::dispatch!(@with $capture $L = simd::portable::X8<false>, $work),
            #[cfg(target_arch = "aarch64")]
            Choice::Portable8Fused => simd::dispatch!(@with $capture $L = simd::portable::X8<true>, $work),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(proof) => simd::dispatch!(@avx2 proof, $capture $L = Floats<false>, $work),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2Fused(proof) => simd::dispatch!(@avx2 proof, $capture $L = Floats<true>, $work),
        }
    }};
    (@avx2 $proof:expr, $capture:tt $L:ident = $kind:ident<$fused:literal>, $work:expr) => {{
        use $crate::simd::avx2::{Avx2Lanes, HasAvx2, RunsOnAvx2};
        let _: HasAvx2 = $proof;
        enum ThisScope {}
        #[allow(unsafe_code)]
        // SAFETY: the type is local to this block, which holds the proof of AVX2.
        unsafe impl RunsOnAvx2 for ThisScope {}
        $crate::simd::dispatch!(@with $capture $L = <ThisScope as Avx2Lanes<$fused>>::$kind, $work)
    }};
    (@with [$($move:tt)?] $L:ident = $lanes:ty, $work:expr) => {{
        type $L = $lanes;
        <$L as $crate::simd::Lanes>::out_of_line(#[inline(always)] $($move)? || $work)
    }};
    ($isa:expr, move $L:ident => $work:expr) => { $crate::simd::dispatch!(@each $isa, [move] $L => $work) };
    ($isa:expr, $L:ident => $work:expr) => { $crate::simd::dispatch!(@each $isa, [] $L => $work) };
}
pub(crate) use dispatch;

/// [`dispatch!`] by value, for code that only moves floats. Its results are the same on every
/// back end, so it is compiled for four lanes and for AVX2 alone.
macro_rules! dispatch_moves {
    ($isa:expr, $L:ident => $work:expr) => {{
        use $crate::simd::{self as simd};
        match $isa {
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2(proof) | simd::Isa::Avx2Fused(proof) => {
                simd::dispatch!(@avx2 proof, [move] $L = Floats<false>, $work)
            }
            _ => simd::dispatch!(@with [move] $L = simd::portable::X4<false>, $work),
        }
    }};
}
pub(crate) use dispatch_moves;

/// [`dispatch!`] with `D` naming a type of [`DoubleLanes`](super::DoubleLanes). It is compiled three
/// times on x86, and once elsewhere. Only AVX2 fuses.
macro_rules! dispatch_doubles {
    ($isa:expr, $D:ident => $work:expr) => {{
        use $crate::simd::{self as simd};
        match $isa {
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2(proof) => simd::dispatch!(@avx2 proof, [] $D = Doubles<false>, $work),
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2Fused(proof) => simd::dispatch!(@avx2 proof, [] $D = Doubles<true>, $work),
            _ => simd::dispatch!(@with [] $D = simd::portable::Doubles<false>, $work),
        }
    }};
}
pub(crate) use dispatch_doubles;
