//! Turns the kernels' C arguments into their Rust forms, and checks each pointer, size and choice.
//!
//! Functions that many exports call are not inlined, which keeps the exports small.

mod backend;
pub(super) mod bounds;
mod choices;
mod growable;
mod plain;
mod pointers;
mod views;

pub(super) use {
    backend::*, bounds::block_offset, choices::*, growable::*, plain::Plain, pointers::*, views::*,
};
