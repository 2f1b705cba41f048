//! The loops that only animation needs.
//!
//! | loop | a lane holds | for |
//! | --- | --- | --- |
//! | [`characters`] | a character | work that follows the joints in order |
//! | [`rows`] | a joint of one pose | work in which the joints do not depend on each other |
//! | [`vertices`] | a vertex | skinning |

mod characters;
pub mod influences;
pub mod joints;
mod packed_row;
pub mod picks;
pub mod poses;
pub mod rows;
mod strided;
mod transform_records;
pub mod unpack;
pub mod vertices;

pub use characters::{Characters, PerCharacter, characters, transpose_blocks};
pub use packed_row::PackedRow;
pub use transform_records::TransformRecords;
