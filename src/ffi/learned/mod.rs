//! The C interface of the `learned` feature.

mod expressive;
mod fits;

pub use {expressive::*, fits::*};
