//! Writes poses in blocks to the caller's rows.

use super::PoseBlocks;
use crate::animation::run::TransformRecords;
use crate::animation::view::PosesMut;
use crate::simd::Isa;
use crate::view::Block;

/// An output of poses. The quickest way to write its layout is chosen once, not for each row.
pub struct PoseWriter<'a> {
    out: &'a PosesMut<'a>,
    records: Option<TransformRecords<'a>>,
}

impl<'a> PoseWriter<'a> {
    #[inline(always)]
    pub fn new(out: &'a PosesMut<'a>) -> Self {
        Self { out, records: TransformRecords::of(out) }
    }

    /// Writes the first `joints` joints to a row.
    #[inline(always)]
    pub fn write(&self, isa: Isa, pose: &[Block], row: usize, joints: usize) {
        match &self.records {
            Some(records) => records.store(isa, row, joints, pose),
            None => PoseBlocks::new(pose).write_first(isa, self.out, row, joints),
        }
    }
}
