//! The loops, each named for what it runs over.
//!
//! | loop | a lane holds | for |
//! | --- | --- | --- |
//! | [`elements!`] | an element | a formula on views of one length |
//! | [`grids!`] | a column of one row | a formula on grids of one shape, such as poses |
//! | [`sets`] | a set, or a share of one | weighted sums |
//! | [`characters`] | a character | work that follows the joints in order |
//!
//! All of them compute on blocks. [`tile`] moves every other layout to blocks and back. Where that
//! would cost more than the formula, [`rows`] and [`vertices`] use the memory where it lies.

mod characters;
pub mod compiled;
pub mod copy;
mod direct;
pub mod doubles;
pub mod elements;
pub mod formula;
pub mod grids;
mod groups;
pub mod influences;
pub mod joints;
pub mod list;
mod operand;
mod packed_row;
mod padding;
pub mod picks;
pub mod poses;
mod records;
pub mod rows;
pub mod sets;
mod stream;
mod strided;
pub mod tile;
mod tiled;
mod transform_records;
pub mod vertices;

pub use characters::{Characters, PerCharacter, characters, transpose_blocks};
pub use packed_row::PackedRow;
pub use transform_records::TransformRecords;
pub(crate) use {elements::elements, grids::grids};
