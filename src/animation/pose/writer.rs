//! Writes poses in blocks to the caller's rows.

use super::{PoseBlocks, fill_unit_scales};
use crate::animation::run::{BlockPoses, TransformRecords};
use crate::animation::view::PosesMut;
use crate::simd::Isa;
use crate::view::Block;

/// An output of poses. The quickest way to write its layout is chosen once, not for each row.
pub enum PoseWriter<'a> {
    Blocks(BlockPoses<'a>),
    Records(TransformRecords<'a>),
    Other(&'a PosesMut<'a>),
}

impl<'a> PoseWriter<'a> {
    #[inline(always)]
    pub fn new(out: &'a PosesMut<'a>) -> Self {
        match BlockPoses::of(out) {
            Some(blocks) => Self::Blocks(blocks),
            None => match TransformRecords::of(out) {
                Some(records) => Self::Records(records),
                None => Self::Other(out),
            },
        }
    }

    /// Writes the first `joints` joints to a row.
    #[inline(always)]
    pub fn write(&self, isa: Isa, pose: &[Block], row: usize, joints: usize) {
        match self {
            Self::Blocks(blocks) => blocks.store(isa, (row, joints), pose, false),
            Self::Records(records) => records.store(isa, row, joints, pose),
            Self::Other(out) => PoseBlocks::new(pose).write_first(isa, out, row, joints),
        }
    }

    /// [`Self::write`] for a pose whose scales are all 1, and have not been filled in.
    #[inline(always)]
    pub fn write_unscaled(&self, isa: Isa, pose: &mut [Block], row: usize, joints: usize) {
        if let Self::Blocks(blocks) = self {
            return blocks.store(isa, (row, joints), pose, true);
        }
        fill_unit_scales(pose);
        self.write(isa, pose, row, joints);
    }
}
