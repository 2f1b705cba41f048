//! Lanes of floats and doubles, their back ends, and the one dispatch point.
//!
//! Everything generic over `Lanes` must be `#[inline(always)]`, closures included: AVX2 is only
//! enabled inside [`dispatch!`], and code left outside it calls each instruction as a function.
//! That rules out `array::map` and iterator adaptors on lane values; use [`each!`] or a `for`.

#[cfg(target_arch = "x86_64")]
pub mod avx2;
#[cfg(all(target_arch = "x86_64", feature = "avx512"))]
pub mod avx512;
#[cfg(target_arch = "x86_64")]
pub mod cpu;
mod dispatch;
#[cfg(feature = "doubles")]
mod double_rows;
mod doubles;
mod inlining;
mod integers;
mod kernels;
mod lanes;
mod macros;
mod matrices;
mod moves;
pub mod portable;
mod quads;
mod scalar;
mod shuffles;
mod twice;

pub use dispatch::Isa;
#[cfg(feature = "doubles")]
pub(crate) use dispatch::dispatch_double_rows;
pub(crate) use dispatch::{
    dispatch, dispatch_any_width, dispatch_doubles, dispatch_moves, fused_x86_lanes_of, lanes_of,
    sixteen_lanes_of,
};
#[cfg(feature = "doubles")]
pub use double_rows::DoubleRows;
pub use doubles::{DOUBLES, DoubleLanes};
pub(crate) use inlining::each;
pub use inlining::{Flat, cold_path, inlined, opaque, prefetch, whole_part};
pub use integers::{Integers, KeyLanes, Plane, WINDOW, WithIntegers};
pub use kernels::{Backend, Kernels};
pub use lanes::{BLOCK, FloatLanes, Lanes, Mask, Scalar, lane_starts};
pub use matrices::MatrixLanes;
pub use moves::{MOST_LANES, Moves, Quad};
pub use quads::Quads;
pub(crate) use quads::dispatch_quads;
pub use shuffles::Shuffles;
pub use twice::Twice;
