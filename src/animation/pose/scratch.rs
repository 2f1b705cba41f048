//! The caller's per-frame memory, handed out in blocks.

use super::{GROUP_BLOCKS, MAX_JOINTS};
use crate::simd::BLOCK;
use crate::view::Block;
use crate::{ErrorKind, Result};

/// Every piece starts on a cache line, and so does every matrix.
const LINE: usize = 64;
/// The blocks that `animate` needs per group of 8 joints: a batch of 8 poses, the reference
/// rotations, three arrays of matrices (model, inverse bind and skinning), and the lists of links
/// and palette joints.
const WORKING_BLOCKS: usize = BLOCK * GROUP_BLOCKS + 4 + 3 * 16 + 2;
/// Room for the root's matrix, and for rounding each piece up to a cache line.
const SPARE_BLOCKS: usize = 28;

/// The bytes of scratch memory that any call needs for this many joints and layers, however many
/// characters there are. Pass 0 layers for a call that takes none. The memory may have any
/// alignment and contents. Calls that run at the same time each need their own.
#[inline]
pub const fn scratch_size(joints: usize, layers: usize) -> usize {
    let groups = if joints > MAX_JOINTS { MAX_JOINTS } else { joints }.div_ceil(BLOCK);
    // Each layer needs a pose, a mask and a weight. One more is for calls that have no layers but
    // still need a pose.
    let layers = layers.saturating_add(1).saturating_mul(groups * (GROUP_BLOCKS + 1) + 1);
    let blocks = layers.saturating_add(groups * WORKING_BLOCKS + SPARE_BLOCKS);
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
        let bytes = count * size_of::<T>();
        let blocks = bytes.next_multiple_of(LINE) / size_of::<Block>();
        let piece = self.0.split_off_mut(..blocks).ok_or(ErrorKind::Internal)?;
        Ok(bytemuck::cast_slice_mut(&mut bytemuck::cast_slice_mut::<_, u8>(piece)[..bytes]))
    }
}
