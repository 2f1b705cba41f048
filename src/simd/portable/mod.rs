//! The back ends from `wide`: SSE2, NEON or wasm SIMD, fixed when the crate is compiled.

mod integers;
mod lanes;
mod quads;

#[cfg(feature = "doubles")]
pub use lanes::X2;
#[cfg(not(target_arch = "x86_64"))]
pub use lanes::X8;
pub use lanes::{Doubles, X4};
