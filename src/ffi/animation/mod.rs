//! The C interface of the `animation` feature.

mod calls;
mod check;
mod handles;

pub use {calls::*, check::*, handles::*};
