//! The choice of back end.

use super::Isa;

/// The back end: which SIMD instructions a call uses. `Reproducible`, `Scalar`, `Simd4` and `Simd8`
/// give bit-identical results on every CPU and target, provided that the library version and the
/// flush-to-zero mode are the same and rounding is to nearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The quickest instructions that the CPU has, including fused multiply-add, so results may
    /// differ in their last bits between CPUs. It uses AVX-512 where that runs at full speed. On
    /// Intel's Skylake to Cooper Lake, whose clock drops for 512-bit instructions, it uses AVX2.
    #[default]
    Fastest,
    /// The quickest of `Scalar`, `Simd4` and `Simd8`.
    Reproducible,
    /// One element at a time, without SIMD.
    Scalar,
    /// Four lanes: SSE2, NEON or wasm SIMD.
    Simd4,
    /// Eight lanes: AVX2 if the CPU has it, else two registers of four.
    Simd8,
    /// `Fastest`, but with at most eight lanes, so never AVX-512.
    Fastest8,
    /// `Fastest`, but with the sixteen lanes of AVX-512 on every CPU that has them.
    Fastest16,
}

/// A back end, whose methods are the operations.
///
/// An element's result never depends on its neighbours, its position, the length of the batch or
/// the layout. No operation allocates, locks or panics, so all are safe to call every frame. Memory
/// is allocated by the functions that build, change, sort or store something, such as a skeleton, a
/// clip, a rig or a model.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub(crate) isa: Isa,
}

impl Kernels {
    /// Detects what the CPU has. That is remembered, so this is cheap to call again.
    #[inline(always)]
    pub fn new(backend: Backend) -> Self {
        let isa = match backend {
            Backend::Fastest => Isa::quickest(false),
            Backend::Reproducible => Isa::quickest_unfused(),
            Backend::Scalar => Isa::Scalar,
            Backend::Simd4 => Isa::Portable4,
            Backend::Simd8 => Isa::eight_lanes(),
            Backend::Fastest8 => Isa::quickest_of_eight_lanes(),
            Backend::Fastest16 => Isa::quickest(true),
        };
        Self { isa }
    }

    /// [`Backend::Fastest`].
    #[inline]
    pub fn fastest() -> Self {
        Self::new(Backend::Fastest)
    }

    /// [`Backend::Reproducible`], for lockstep games and replays.
    #[inline]
    pub fn reproducible() -> Self {
        Self::new(Backend::Reproducible)
    }

    /// The instructions in use, for logs: `"avx512"`, `"avx2+fma"`, `"avx2"`, `"neon+fma"`, `"simd8"`,
    /// `"simd4"` or `"scalar"`. Later versions may add names.
    ///
    /// On wasm without the target feature `simd128`, on 32-bit Arm, and on any other target that
    /// has neither SSE2 nor 64-bit NEON, every back end is `"scalar"`.
    pub fn name(self) -> &'static str {
        self.isa.name().to_str().unwrap_or_default()
    }
}

impl Default for Kernels {
    fn default() -> Self {
        Self::fastest()
    }
}

impl core::fmt::Debug for Kernels {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Kernels").field(&self.name()).finish()
    }
}
