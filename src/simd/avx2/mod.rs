//! AVX2 registers as lanes: eight floats, or four doubles.
//!
//! Their methods are safe to call, yet they run AVX2 instructions. That is sound because the types
//! are private. Code outside `simd` can name them only through [`Avx2Lanes`], which takes an
//! `unsafe impl` of [`RunsOnAvx2`]. `dispatch!` writes that in the branch that holds the proof.

#[cfg(feature = "doubles")]
mod double_rows;
mod doubles;
mod floats;
mod integers;
mod moves;
mod proof;
mod quads;

#[cfg(feature = "avx512")]
pub(super) use floats::F32x8;
pub use proof::RunsOnAvx2;

/// The AVX2 lane types. With `FUSED`, their multiply-adds round once.
pub trait Avx2Lanes<const FUSED: bool> {
    type Floats;
    type Doubles;
}

impl<Scope: RunsOnAvx2, const FUSED: bool> Avx2Lanes<FUSED> for Scope {
    type Floats = floats::F32x8<FUSED>;
    type Doubles = doubles::F64x4<FUSED>;
}
