//! Owned poses, in the layout in which the library works on them.

use super::blocks::{channel_rows, first_poses_over};
use super::{GROUP_BLOCKS, PoseBlocksMut, block_count};
use crate::animation::view::{Poses, PosesMut};
use crate::simd::BLOCK;
use crate::types::try_filled;
use crate::view::Block;
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use core::fmt;

/// Owned poses in blocks of 8 joints, the layout that is quickest to read and write.
#[derive(Clone)]
pub struct PoseBuffer {
    blocks: Vec<Block>,
    characters: usize,
    joints: usize,
}

/// Some of the characters of a [`PoseBuffer`]. Unlike a view, it can be sent to another thread.
pub struct PoseChunk<'a> {
    blocks: &'a mut [Block],
    characters: usize,
    joints: usize,
}

impl PoseBuffer {
    /// A buffer in which every transform is the identity.
    pub fn new(characters: usize, joints: usize) -> Result<Self> {
        ErrorKind::SizeOverflow.unless(characters.max(joints) <= isize::MAX as usize)?;
        let row_len = joints.div_ceil(BLOCK) * GROUP_BLOCKS;
        let len = row_len.checked_mul(characters).ok_or(ErrorKind::SizeOverflow)?;
        let mut blocks = try_filled(Block::ZERO, len)?;
        for pose in blocks.chunks_mut(row_len.max(1)).map(PoseBlocksMut::new) {
            pose.rotations.fill([Block::ZERO, Block::ZERO, Block::ZERO, Block::ONE]);
            pose.scales.fill([Block::ONE; 3]);
        }
        Ok(Self { blocks, characters, joints })
    }

    /// The poses, to read.
    pub fn poses(&self) -> Poses<'_> {
        read(&self.blocks, self.characters, self.joints)
    }

    /// The poses, to write.
    pub fn poses_mut(&mut self) -> PosesMut<'_> {
        first_poses_over(self.characters, &mut self.blocks, self.joints)
    }

    /// Splits the poses into chunks of `characters` each, to give to separate jobs. The last may
    /// have fewer. A count of 0 is taken as 1.
    ///
    /// ```
    /// use quatkern::skeleton::{PoseBuffer, Transform};
    /// use quatkern::Vec3;
    /// let mut crowd = PoseBuffer::new(100, 31)?;
    /// std::thread::scope(|scope| {
    ///     for mut job in crowd.chunks_mut(64) {
    ///         scope.spawn(move || job.poses_mut().translations.row(0)?.set(0, Vec3::ONE));
    ///     }
    /// });
    /// assert_eq!(crowd.poses().translations.row(64)?.get(0), Some(Vec3::ONE));
    /// assert_eq!(crowd.poses().row(65)?.get(0), Some(Transform::IDENTITY));
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn chunks_mut(
        &mut self,
        characters: usize,
    ) -> impl ExactSizeIterator<Item = PoseChunk<'_>> + Send {
        let (all, joints, most) = (self.characters, self.joints, characters.max(1));
        let mut rest = &mut self.blocks[..];
        (0..all).step_by(most).map(move |first| {
            let characters = most.min(all - first);
            let blocks;
            (blocks, rest) =
                core::mem::take(&mut rest).split_at_mut(characters * block_count(joints));
            PoseChunk { blocks, characters, joints }
        })
    }
}

impl PoseChunk<'_> {
    /// The poses, to read.
    pub fn poses(&self) -> Poses<'_> {
        read(self.blocks, self.characters, self.joints)
    }

    /// The poses, to write.
    pub fn poses_mut(&mut self) -> PosesMut<'_> {
        first_poses_over(self.characters, self.blocks, self.joints)
    }
}

fn read(blocks: &[Block], characters: usize, joints: usize) -> Poses<'_> {
    let [rotations, translations, scales] = channel_rows(characters, joints);
    Poses {
        rotations: rotations.grid(blocks),
        translations: translations.grid(blocks),
        scales: scales.grid(blocks),
    }
}

impl fmt::Debug for PoseBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.poses().fmt(f)
    }
}

impl fmt::Debug for PoseChunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.poses().fmt(f)
    }
}
