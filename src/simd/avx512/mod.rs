//! Sixteen floats, or eight doubles, in one AVX-512 register.
//!
//! As with AVX2, the methods are safe to call because the type is private. Code outside this module
//! can name it only through [`Avx512Lanes`], which takes an `unsafe impl` of [`RunsOnAvx512`].
//!
//! With `--cfg quatkern_emulate_avx512`, plain Rust stands in for the instructions, so that this
//! back end can be tested on any x86-64 CPU, and under valgrind.

#[cfg(feature = "doubles")]
mod double_rows;
#[cfg(feature = "doubles")]
mod doubles;
#[cfg(quatkern_emulate_avx512)]
mod emulated;
mod floats;
mod integers;
mod matrices;
mod moves;
mod operators;
mod proof;
mod quads;

#[cfg(not(quatkern_emulate_avx512))]
use core::arch::x86_64 as intrinsics;
#[cfg(quatkern_emulate_avx512)]
use emulated as intrinsics;
pub use proof::RunsOnAvx512;

/// The AVX-512 lane types. Their multiply-adds round once.
pub trait Avx512Lanes {
    type Floats;
    #[cfg(feature = "doubles")]
    type Doubles;
}

impl<Scope: RunsOnAvx512> Avx512Lanes for Scope {
    type Floats = floats::F32x16;
    #[cfg(feature = "doubles")]
    type Doubles = doubles::F64x8;
}
