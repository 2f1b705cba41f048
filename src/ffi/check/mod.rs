//! From the arguments of C to those of Rust. Every check of a pointer, size or choice is here.
//!
//! A struct that C passes is declared beside its `checked` method, which makes the Rust type that
//! it stands for. The unsafe functions need the contract of every export. What many exports call
//! is not inlined, which keeps them small.

mod aims;
mod bounds;
mod chain;
mod choices;
mod clip;
mod growable;
mod kinematics;
mod layers;
mod limbs;
mod models;
mod plain;
mod pointers;
mod poses;
mod scratch;
mod skinning;
mod stages;
mod transitions;
mod views;

pub use skinning::*;
pub use {aims::*, transitions::*};
pub(crate) use {
    bounds::block_offset, choices::*, growable::*, plain::Plain, pointers::*, views::*,
};
pub use {chain::*, clip::*, kinematics::*, layers::*, limbs::*, models::*, scratch::*, stages::*};
