//! The loops, each named for what it runs over.
//!
//! | loop | a lane holds | for |
//! | --- | --- | --- |
//! | [`elements!`] | an element | a formula on views of one length |
//! | [`grids!`] | a column of one row | a formula on grids of one shape, such as poses |
//! | [`sets`] | a set, or a share of one | weighted sums |
//!
//! In floats, all of them compute on blocks, and [`tile`] moves every other layout to blocks and back.
//! A formula with doubles among its outputs runs in `in_doubles`.

pub mod compiled;
pub mod copy;
mod cursor;
pub mod doubles;
pub mod elements;
mod fields;
pub mod formula;
pub mod grids;
#[cfg(feature = "doubles")]
pub mod in_doubles;
pub mod list;
pub mod operand;
mod paths;
pub mod records;
pub mod sets;
pub mod short_call;
mod steps;
pub mod stream;
pub mod tile;
mod tiled;

pub(crate) use {elements::elements, grids::grids};
