//! Poses in blocks, and what is done to them without a skeleton.

mod algebra;
mod blocks;
mod buffer;
mod detail;
mod distance;
pub mod flerp;
pub mod layers;
mod scratch;
mod writer;

pub use blocks::{
    Channel, GROUP_BLOCKS, PoseBlocks, PoseBlocksMut, block_count, checked_copy, fill_unit_scales,
    poses_over, unit,
};
pub use buffer::{PoseBuffer, PoseChunk};
pub use detail::extend_at_rest;
pub use scratch::{SAMPLED_CHARACTERS, SAMPLED_GROUPS, Scratch, scratch_size};
pub use writer::PoseWriter;

use crate::{ErrorKind, Result};

pub const MAX_JOINTS: usize = 32_768;

pub fn check_joint_count(joints: usize, most: usize) -> Result<()> {
    ErrorKind::Empty.unless(joints > 0)?;
    ErrorKind::TooManyJoints.unless(joints <= most)
}
