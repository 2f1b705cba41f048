//! Which instructions run, and the switch between them.

#[cfg(target_arch = "x86_64")]
use super::cpu::{Cpu, HasAvx2, HasAvx512};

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
    /// Code that has no form for sixteen lanes runs as on `Avx2Fused`.
    #[cfg(target_arch = "x86_64")]
    Avx512(HasAvx2, HasAvx512),
}

impl Isa {
    /// SSE2 has too few registers to hold eight lanes a value, so without AVX2 a block of eight
    /// runs as two fours. That also spares every x86 user a fifth copy of each kernel.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn eight_lanes() -> Self {
        Cpu::detect().avx2().map_or(Self::Portable4, Self::Avx2)
    }

    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    pub fn eight_lanes() -> Self {
        Self::Portable8
    }

    /// Eight portable lanes take two registers a value, which pays only with NEON's 32.
    #[inline(always)]
    pub fn quickest_unfused() -> Self {
        let has_registers = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));
        if has_registers { Self::eight_lanes() } else { Self::Portable4 }
    }

    #[inline(always)]
    pub fn quickest_of_eight_lanes() -> Self {
        match Self::quickest_unfused() {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(proof) => Self::Avx2Fused(proof),
            #[cfg(target_arch = "aarch64")]
            Self::Portable8 => Self::Portable8Fused,
            isa => isa,
        }
    }

    /// AVX-512 if the CPU has it and, unless `even_if_the_clock_drops`, runs it at full speed.
    #[inline(always)]
    #[allow(unused_variables, reason = "only x86-64 has sixteen lanes")]
    pub fn quickest(even_if_the_clock_drops: bool) -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            let cpu = Cpu::detect();
            match (cpu.avx2(), cpu.avx512(even_if_the_clock_drops)) {
                (Some(avx2), Some(avx512)) => Self::Avx512(avx2, avx512),
                (avx2, _) => avx2.map_or(Self::Portable4, Self::Avx2Fused),
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        Self::quickest_of_eight_lanes()
    }

    /// The same instructions, but AVX2 in place of AVX-512.
    #[inline(always)]
    pub fn within_eight_lanes(self) -> Self {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(proof, _) => Self::Avx2Fused(proof),
            isa => isa,
        }
    }

    /// Whether it fuses multiply-adds, and so is free to have bits of its own.
    #[inline(always)]
    pub fn is_fused(self) -> bool {
        match self {
            #[cfg(target_arch = "aarch64")]
            Self::Portable8Fused => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2Fused(_) | Self::Avx512(..) => true,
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
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(..) => c"avx512",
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
    (@apart [$($move:tt)?] $L:ident, $work:expr) => {
        <$L as $crate::simd::Lanes>::out_of_line(#[inline(always)] $($move)? || $work)
    };
    ($isa:expr, move $L:ident => $work:expr) => {
        $crate::simd::lanes_of!($isa, $L => $crate::simd::dispatch!(@apart [move] $L, $work))
    };
    ($isa:expr, $L:ident => $work:expr) => {
        $crate::simd::lanes_of!($isa, $L => $crate::simd::dispatch!(@apart [] $L, $work))
    };
}
pub(crate) use dispatch;

/// Evaluates an expression with `L` naming the lane type of `isa`, which has at most eight lanes.
/// Unlike [`dispatch!`], it leaves it to the expression to call `L::out_of_line` before it computes.
macro_rules! lanes_of {
    (@avx2 $proof:expr, $L:ident = $kind:ident<$fused:literal>, $work:expr) => {{
        use $crate::simd::avx2::{Avx2Lanes, RunsOnAvx2};
        let _: $crate::simd::cpu::HasAvx2 = $proof;
        enum ThisScope {}
        #[allow(unsafe_code)]
        // SAFETY: the type is local to this block, which holds the proof of AVX2.
        unsafe impl RunsOnAvx2 for ThisScope {}
        $crate::simd::lanes_of!(@named $L = <ThisScope as Avx2Lanes<$fused>>::$kind, $work)
    }};
    (@named $L:ident = $lanes:ty, $work:expr) => {{
        type $L = $lanes;
        $work
    }};
    ($isa:expr, $L:ident => $work:expr) => {{
        use $crate::simd::{self as simd, Isa as Choice};
        match $isa {
            Choice::Scalar => simd::lanes_of!(@named $L = f32, $work),
            Choice::Portable4 => simd::lanes_of!(@named $L = simd::portable::X4<false>, $work),
            #[cfg(not(target_arch = "x86_64"))]
            Choice::Portable8 => simd::lanes_of!(@named $L = simd::portable::X8<false>, $work),
            #[cfg(target_arch = "aarch64")]
            Choice::Portable8Fused => simd::lanes_of!(@named $L = simd::portable::X8<true>, $work),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(proof) => simd::lanes_of!(@avx2 proof, $L = Floats<false>, $work),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2Fused(proof) | Choice::Avx512(proof, _) => {
                simd::lanes_of!(@avx2 proof, $L = Floats<true>, $work)
            }
        }
    }};
}
pub(crate) use lanes_of;

/// [`lanes_of!`] for sixteen lanes. It gives `None` if `isa` does not have them.
macro_rules! sixteen_lanes_of {
    ($isa:expr, $L:ident => $work:expr) => {
        $crate::simd::sixteen_lanes_of!($isa, $L = Floats => $work)
    };
    ($isa:expr, $L:ident = $kind:ident => $work:expr) => {
        match $isa {
            #[cfg(all(target_arch = "x86_64", feature = "avx512"))]
            $crate::simd::Isa::Avx512(..) => {
                use $crate::simd::avx512::{Avx512Lanes, RunsOnAvx512};
                enum ThisScope {}
                #[allow(unsafe_code)]
                // SAFETY: the type is local to this block, whose pattern holds the proof of AVX-512.
                unsafe impl RunsOnAvx512 for ThisScope {}
                Some($crate::simd::lanes_of!(@named $L = <ThisScope as Avx512Lanes>::$kind, $work))
            }
            _ => None,
        }
    };
}
pub(crate) use sixteen_lanes_of;

/// [`lanes_of!`] for code that is worth compiling only for the two quickest back ends of x86-64. It gives
/// `None` on any other.
macro_rules! fused_x86_lanes_of {
    ($isa:expr, $L:ident => $work:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Isa::Avx2Fused(proof) => Some($crate::simd::lanes_of!(@avx2 proof, $L = Floats<true>, $work)),
            isa => $crate::simd::sixteen_lanes_of!(isa, $L => $work),
        }
    };
}
pub(crate) use fused_x86_lanes_of;

/// [`dispatch!`] for code that has a form for sixteen lanes too, and gives no value.
macro_rules! dispatch_any_width {
    ($isa:expr, $L:ident => $work:expr) => {
        if $crate::simd::sixteen_lanes_of!($isa, $L => $crate::simd::dispatch!(@apart [] $L, $work)) != Some(()) {
            $crate::simd::dispatch!($isa, $L => $work)
        }
    };
}
pub(crate) use dispatch_any_width;

/// [`dispatch!`] by value, for code that only moves floats, or runs seldom. It never fuses, so its
/// results are the same on every back end, and it is compiled for four lanes and for AVX2 alone.
macro_rules! dispatch_moves {
    ($isa:expr, $L:ident => $work:expr) => {{
        use $crate::simd;
        match $isa {
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2(proof) | simd::Isa::Avx2Fused(proof) | simd::Isa::Avx512(proof, _) => {
                simd::lanes_of!(@avx2 proof, $L = Floats<false>, simd::dispatch!(@apart [move] $L, $work))
            }
            _ => simd::lanes_of!(@named $L = simd::portable::X4<false>, simd::dispatch!(@apart [move] $L, $work)),
        }
    }};
}
pub(crate) use dispatch_moves;

/// [`dispatch!`] with `D` naming a type of [`DoubleLanes`](super::DoubleLanes). It is compiled three
/// times on x86, and once elsewhere. Only AVX2 fuses.
macro_rules! dispatch_doubles {
    ($isa:expr, $D:ident => $work:expr) => {{
        use $crate::simd;
        match $isa {
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2(proof) => {
                simd::lanes_of!(@avx2 proof, $D = Doubles<false>, simd::dispatch!(@apart [] $D, $work))
            }
            #[cfg(target_arch = "x86_64")]
            simd::Isa::Avx2Fused(proof) | simd::Isa::Avx512(proof, _) => {
                simd::lanes_of!(@avx2 proof, $D = Doubles<true>, simd::dispatch!(@apart [] $D, $work))
            }
            _ => simd::lanes_of!(@named $D = simd::portable::Doubles<false>, simd::dispatch!(@apart [] $D, $work)),
        }
    }};
}
pub(crate) use dispatch_doubles;

/// [`dispatch!`] by value, with `L` naming a type of [`DoubleRows`](super::DoubleRows): eight lanes on
/// AVX-512, four on AVX2 with fused multiply-add, and otherwise two. The reproducible back ends have
/// the same bits, so they share one copy of the code.
#[cfg(feature = "doubles")]
macro_rules! dispatch_double_rows {
    ($isa:expr, $L:ident => $work:expr) => {{
        use $crate::simd;
        let isa = $isa;
        match simd::sixteen_lanes_of!(isa, $L = Doubles => simd::dispatch!(@apart [move] $L, $work)) {
            Some(result) => result,
            None => match isa {
                #[cfg(target_arch = "x86_64")]
                simd::Isa::Avx2Fused(proof) | simd::Isa::Avx512(proof, _) => {
                    simd::lanes_of!(@avx2 proof, $L = Doubles<true>, simd::dispatch!(@apart [move] $L, $work))
                }
                #[cfg(target_arch = "aarch64")]
                simd::Isa::Portable8Fused => {
                    simd::lanes_of!(@named $L = simd::portable::X2<true>, simd::dispatch!(@apart [move] $L, $work))
                }
                _ => simd::lanes_of!(@named $L = simd::portable::X2<false>, simd::dispatch!(@apart [move] $L, $work)),
            },
        }
    }};
}
#[cfg(feature = "doubles")]
pub(crate) use dispatch_double_rows;
