//! Lanes of floats and doubles, their back ends, and the one dispatch point.
//!
//! Everything generic over `Lanes` must be `#[inline(always)]`, closures included: AVX2 is only
//! enabled inside [`dispatch!`], and code left outside it calls each instruction as a function.
//! That rules out `array::map` and iterator adaptors on lane values; use [`each!`] or a `for`.

#[cfg(target_arch = "x86_64")]
pub mod avx2;
mod dispatch;
mod doubles;
mod inlining;
mod integers;
mod kernels;
mod lanes;
mod macros;
pub mod portable;
mod scalar;
mod shuffles;
mod twice;

pub use dispatch::Isa;
pub(crate) use dispatch::{dispatch, dispatch_doubles, dispatch_moves};
pub use doubles::{DOUBLES, DoubleLanes};
pub(crate) use inlining::each;
pub use inlining::{Flat, cold_path, inlined, prefetch};
pub use integers::{Integers, WINDOW, WithIntegers};
pub use kernels::{Backend, Kernels};
pub use lanes::{BLOCK, FloatLanes, Lanes, Mask, Scalar, lane_starts};
pub use shuffles::{Quad, Shuffles};
pub use twice::Twice;
