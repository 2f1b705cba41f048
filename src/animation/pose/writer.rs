//! Writes poses in blocks to the caller's rows.

use super::{PoseBlocks, fill_unit_scales};
use crate::animation::run::{BlockPoses, TransformRecords};
use crate::animation::view::PosesMut;
use crate::simd::Isa;
use crate::view::Block;

/// An output of poses. The quickest way to write its layout is chosen once, not for each row.
pub struct PoseWriter<'a> {
    out: &'a PosesMut<'a>,
    blocks: Option<BlockPoses<'a>>,
    records: Option<TransformRecords<'a>>,
}

impl<'a> PoseWriter<'a> {
    #[inline(always)]
    pub fn new(out: &'a PosesMut<'a>) -> Self {
        let blocks = BlockPoses::of(out);
        Self {
            out,
            records: if blocks.is_some() { None } else { TransformRecords::of(out) },
            blocks,
        }
    }

    /// Writes the first `joints` joints to a row.
    #[inline(always)]
    pub fn write(&self, isa: Isa, pose: &[Block], row: usize, joints: usize) {
        match (&self.blocks, &self.records) {
            (Some(blocks), _) => blocks.store(isa, (row, joints), pose, false),
            (_, Some(records)) => records.store(isa, row, joints, pose),
            _ => PoseBlocks::new(pose).write_first(isa, self.out, row, joints),
        }
    }

    /// [`Self::write`] for a pose whose scales are all 1, and have not been filled in.
    #[inline(always)]
    pub fn write_unscaled(&self, isa: Isa, pose: &mut [Block], row: usize, joints: usize) {
        if let Some(blocks) = &self.blocks {
            return blocks.store(isa, (row, joints), pose, true);
        }
        fill_unit_scales(pose);
        self.write(isa, pose, row, joints);
    }
}
