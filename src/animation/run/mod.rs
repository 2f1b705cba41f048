//! The loops that only animation needs.
//!
//! | loop | a lane holds | for |
//! | --- | --- | --- |
//! | [`characters`] | a character | work that follows the joints in order |
//! | [`rows`] | a joint of one pose | work in which the joints do not depend on each other |
//! | [`steps`] | a joint of one pose | the same, on poses in blocks and on up to sixteen lanes |
//! | [`vertices`] | a vertex | skinning |

mod characters;
pub mod influences;
pub mod joints;
mod packed_row;
pub mod picks;
mod pose_blocks;
pub mod poses;
pub mod rows;
mod short_list;
mod steps;
mod strided;
mod transform_records;
pub mod unpack;
pub mod vertices;

pub use characters::{Characters, PerCharacter, characters, transpose_blocks};
pub use packed_row::PackedRow;
pub use pose_blocks::BlockPoses;
pub use short_list::ShortList;
pub use steps::{Step, steps};
pub use transform_records::TransformRecords;
