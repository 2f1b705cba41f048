//! The operations on whole poses. To test a new one, add a row to `table.rs`.

mod arguments;
mod calls;
mod harness;
mod memory;
mod table;
mod truth;
