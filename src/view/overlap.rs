//! Detecting outputs whose elements would overlap in memory.

use super::Spacing;
use crate::{ErrorKind, Result};

#[inline(always)]
pub fn within_address_space(bytes: Option<usize>) -> Result<usize> {
    bytes.filter(|&bytes| bytes <= isize::MAX as usize).ok_or(ErrorKind::SizeOverflow.into())
}

/// The bytes that one component of a view occupies: `blocks` runs of `run` bytes, `stride` apart.
/// The last run may be shorter. `extent` is the distance from the first byte to the end of the
/// last.
#[derive(Clone, Copy)]
pub struct Footprint {
    stride: usize,
    blocks: usize,
    run: usize,
    pub extent: usize,
}

impl Footprint {
    /// The footprint of `count` elements, which must be at least 1.
    #[inline(always)]
    pub fn new(spacing: Spacing, count: usize) -> Result<Self> {
        let (last_block, last_lane) = spacing.locate(count - 1);
        let run = within_address_space(spacing.lanes.min(count).checked_mul(spacing.size()))?;
        let last_run = (last_lane + 1) * spacing.size();
        let start = last_block.checked_mul(spacing.stride);
        let extent = within_address_space(start.and_then(|start| start.checked_add(run)))?;
        // Blocks of an input may overlap, and then an earlier one can end after the last.
        let extent = if spacing.stride < run { extent } else { extent - run + last_run };
        Ok(Self { stride: spacing.stride, blocks: last_block + 1, run, extent })
    }

    /// Whether this footprint overlaps a copy of itself that starts `distance` bytes later. Only
    /// the copy's first block is tested, since the later ones repeat its pattern.
    #[inline(always)]
    fn meets_copy_at(self, distance: usize) -> bool {
        if distance >= self.extent {
            return false;
        }
        if self.blocks == 1 {
            return true;
        }
        let (block, into) = if distance < self.stride {
            (0, distance)
        } else {
            (distance / self.stride, distance % self.stride)
        };
        block + 1 == self.blocks || into < self.run || self.stride - into < self.run
    }

    /// Whether any two elements or components of one row overlap. `starts` has the address of each
    /// component.
    pub fn overlaps(self, starts: &[*mut u8]) -> bool {
        if self.blocks > 1 && self.stride < self.run {
            return true;
        }
        // The usual struct: ascending components that all fit within one stride.
        let ascending = starts.is_sorted_by(|a, b| a.addr() + self.run <= b.addr());
        if ascending && starts[starts.len() - 1].addr() - starts[0].addr() + self.run <= self.stride
        {
            return false;
        }
        let meet =
            |a: usize, b: usize| self.meets_copy_at(starts[a].addr().abs_diff(starts[b].addr()));
        (1..starts.len()).any(|a| (0..a).any(|b| meet(a, b)))
    }

    /// Whether any row overlaps a later one.
    pub fn rows_overlap(self, starts: &[*mut u8], rows: usize, outer_stride: usize) -> bool {
        if rows == 1 || outer_stride == 0 {
            return rows > 1;
        }
        let addresses = || starts.iter().map(|pointer| pointer.addr());
        let span = addresses().max().unwrap_or(0) - addresses().min().unwrap_or(0);
        if span + self.extent <= outer_stride {
            return false;
        }
        addresses().any(|early| {
            addresses().any(|late| {
                // Only rows this many apart can bring component `late` within reach of component
                // `early`.
                let nearest = early.saturating_sub(late).saturating_sub(self.extent) / outer_stride;
                let furthest = (early + self.extent).saturating_sub(late) / outer_stride;
                (nearest.max(1)..=furthest.min(rows - 1))
                    .any(|apart| self.meets_copy_at(early.abs_diff(late + apart * outer_stride)))
            })
        })
    }
}
