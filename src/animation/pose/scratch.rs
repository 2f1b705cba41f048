//! The caller's per-frame memory, handed out in blocks.

use super::{GROUP_BLOCKS, MAX_JOINTS};
use crate::animation::run::poses::take_values;
use crate::simd::BLOCK;
use crate::view::Block;
use crate::{ErrorKind, Result};

/// Every piece starts on a cache line, and so does every matrix.
const LINE: usize = 64;
/// The most characters whose clips are sampled together, and the most groups of joints in all their
/// poses, unless one character has more. These few stay in the first level of cache.
pub const SAMPLED_CHARACTERS: usize = 8;
pub const SAMPLED_GROUPS: usize = 36;
/// The blocks that `animate` needs per group of 8 joints: a batch of 8 poses, the reference
/// rotations, the sums of the weights, three quaternions a joint for layers in model space,
/// four arrays of matrices (two of model matrices, inverse
/// bind and skinning),
/// and the lists of links and palette joints.
const WORKING_BLOCKS: usize = BLOCK * GROUP_BLOCKS + 4 + 1 + 12 + 4 * 16 + 2;
/// The blocks for what is sampled together: each group's pose, its unpacked keys, and a
/// record of each character.
const SAMPLING_BLOCKS: usize = SAMPLED_GROUPS * (GROUP_BLOCKS + 8) + SAMPLED_CHARACTERS;
/// Room for two roots' matrices and their padding, and for rounding each piece up to a cache line.
const SPARE_BLOCKS: usize = 80;

/// The bytes of scratch memory that any call needs for this many joints and layers, however many
/// characters there are. Pass 0 layers for a call that takes none. The memory may have any
/// alignment and contents. Calls that run at the same time each need their own.
#[inline]
pub const fn scratch_size(joints: usize, layers: usize) -> usize {
    let groups = if joints > MAX_JOINTS { MAX_JOINTS } else { joints }.div_ceil(BLOCK);
    // Each layer needs a pose, a mask, and 12 bytes for each sampled character. One more is for
    // calls that have no layers but still need a pose.
    let layers = layers.saturating_add(1).saturating_mul(groups * (GROUP_BLOCKS + 1) + 3);
    let blocks = layers.saturating_add(groups * WORKING_BLOCKS + SAMPLING_BLOCKS + SPARE_BLOCKS);
    blocks.saturating_mul(size_of::<Block>()).saturating_add(LINE)
}

/// The part of the caller's scratch memory that has not been handed out yet.
pub struct Scratch<'a>(&'a mut [Block]);

impl<'a> Scratch<'a> {
    /// Demands the whole [`scratch_size`], even from a call that will use less, so that memory
    /// which is too small fails on every input.
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8], joints: usize, layers: usize) -> Result<Self> {
        ErrorKind::TooManyJoints.unless(joints <= MAX_JOINTS)?;
        let size = scratch_size(joints, layers);
        ErrorKind::ScratchTooSmall.unless(bytes.len() >= size)?;
        let skip = bytes.as_ptr().addr().wrapping_neg() % LINE;
        Ok(Self(bytemuck::cast_slice_mut(&mut bytes[skip..][..size - LINE])))
    }

    /// Hands out `count` values, with unspecified contents.
    #[inline(always)]
    pub fn take<T: bytemuck::Pod>(&mut self, count: usize) -> Result<&'a mut [T]> {
        Ok(take_values(&mut self.0, count).ok_or(ErrorKind::Internal)?)
    }
}
