//! Writes poses to an engine's own transform struct.

use crate::animation::view::PosesMut;
use crate::run::operand::MAX_COMPONENTS;
use crate::run::records::{Record, transpose};
use crate::simd::{BLOCK, Isa, Shuffles, dispatch_moves, each, prefetch};
use crate::view::{Block, FLOAT};

/// Poses in an engine's own struct, whose rotation, translation and any scale are adjacent floats
/// in any order. Writing that record whole takes half the stores of writing its fields one by one.
pub struct TransformRecords<'a> {
    poses: &'a PosesMut<'a>,
    record: Record,
}

impl<'a> TransformRecords<'a> {
    #[inline]
    pub fn of(poses: &'a PosesMut<'a>) -> Option<Self> {
        let (rotations, translations) = (&poses.rotations.0, &poses.translations.0);
        let scales = poses.scales.as_ref().map_or(translations, |scales| &scales.0);
        let (spacing, shape) = (rotations.first_row.layout.spacing, rotations.shape());
        let mut alike = spacing.lanes == 1 && !spacing.double;
        for vectors in [translations, scales] {
            alike &= vectors.first_row.layout.spacing == spacing
                && (vectors.shape(), vectors.outer_stride) == (shape, rotations.outer_stride);
        }
        let ([a, b, c, d], [e, f, g], [h, i, j]) = (
            rotations.first_row.pointers,
            translations.first_row.pointers,
            scales.first_row.pointers,
        );
        let pointers = alike.then_some([a, b, c, d, e, f, g, h, i, j])?;
        let record = Record::find(&pointers[..Self::floats(poses)], FLOAT)?;
        Some(Self { poses, record })
    }

    #[inline(always)]
    fn floats(poses: &PosesMut<'_>) -> usize {
        if poses.scales.is_some() { 10 } else { 7 }
    }

    /// Writes up to `count` joints of a row, if it exists. `pose` has the groups of rotations, then
    /// those of translations, then those of scales.
    #[inline]
    pub fn store(&self, isa: Isa, row: usize, count: usize, pose: &[Block]) {
        dispatch_moves!(isa, L => self.store_with::<L>(row, count, pose))
    }

    /// Writes the records in windows of four adjacent floats, of which the last may overlap the one
    /// before it. For each window, the four blocks that hold its floats are transposed into eight
    /// records at a time.
    #[inline(always)]
    fn store_with<L: Shuffles>(&self, row: usize, count: usize, pose: &[Block]) {
        let (grid, floats, groups) =
            (&self.poses.rotations.0, Self::floats(self.poses), pose.len() / 10);
        let (stride, (rows, columns)) = (grid.first_row.layout.spacing.stride, grid.shape());
        let count = if row < rows { count.min(columns).min(groups * BLOCK) } else { 0 };
        let start = self.record.start.wrapping_add(row.wrapping_mul(grid.outer_stride));
        let mut ahead = if row + 1 < rows { start.wrapping_add(grid.outer_stride) } else { start };
        debug_assert!(
            pose.len().is_multiple_of(10) && (count == 0 || start.cast::<f32>().is_aligned())
        );
        for window in 0..floats.div_ceil(4) {
            let skip = (4 * window).min(floats - 4);
            let holds = each!(4, |i| usize::from(self.record.holds[(skip + i) % MAX_COMPONENTS]));
            let steps = each!(4, |i| if holds[i] < 4 { 4 } else { 3 });
            let mut blocks = each!(4, |i| match holds[i] {
                c @ 0..4 => c,
                c @ 4..7 => 4 * groups + c - 4,
                c => 7 * groups + c - 7,
            });
            let (mut memory, mut left) = (start.wrapping_add(skip * FLOAT), count);
            let pose = pose.as_ptr().cast_mut();
            while left >= BLOCK {
                // Prefetching two cache lines per step covers the next row while this one is
                // written.
                prefetch(ahead);
                prefetch(ahead.wrapping_add(64));
                ahead = ahead.wrapping_add(128);
                debug_assert!(blocks[0].max(blocks[1]).max(blocks[2]).max(blocks[3]) < 10 * groups);
                // SAFETY: `count` was clamped to the row and to the pose, so the row has eight more
                // records, which are writable, and `blocks` are in the pose. The pose is only read.
                unsafe { transpose::<L, 4, false, true>(memory, stride, BLOCK - 1, pose, blocks) };
                (memory, left) = (memory.wrapping_add(BLOCK * stride), left - BLOCK);
                blocks = each!(4, |i| blocks[i] + steps[i]);
            }
            if left > 0 {
                // SAFETY: the row has `left` more records, which are writable, and `blocks` are the
                // pose's group for them. The pose is only read.
                unsafe { transpose::<L, 4, false, true>(memory, stride, left - 1, pose, blocks) };
            }
        }
    }
}
