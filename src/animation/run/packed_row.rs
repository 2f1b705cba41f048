//! Reads blocks directly from a row of the caller's floats, which need only the alignment of a
//! float.

use crate::simd::{BLOCK, FloatLanes, each, prefetch};
use crate::view::FLOAT;
use crate::{Floats, Grid};
use core::marker::PhantomData;

/// A row of `f32`s with no gaps between them.
#[derive(Clone, Copy)]
pub struct PackedRow<'a> {
    first: *const f32,
    blocks: usize,
    to_next_row: usize,
    memory: PhantomData<Floats<'a>>,
}

impl<'a> PackedRow<'a> {
    /// `None` if there is no such row, or it has another layout.
    #[inline(always)]
    pub fn new(grid: &Grid<'a, f32>, row: usize) -> Option<Self> {
        let (layout, to_next_row) = (&grid.first_row.layout, grid.outer_stride);
        let packed = !layout.spacing.double
            && layout.spacing.lanes.checked_mul(FLOAT)? == layout.spacing.stride;
        (packed && row < grid.rows).then_some(Self {
            first: grid.first_row.pointers[0].wrapping_add(row.wrapping_mul(to_next_row)).cast(),
            blocks: grid.columns()? / BLOCK,
            to_next_row,
            memory: PhantomData,
        })
    }

    /// Loads lanes `lane..lane + L::WIDTH` of each of the `N` blocks from `block`.
    #[inline(always)]
    pub fn load<L: FloatLanes, const N: usize>(&self, block: usize, lane: usize) -> [L; N] {
        assert!(block < self.blocks && N <= self.blocks - block && lane <= BLOCK - L::WIDTH);
        debug_assert!(self.first.is_aligned());
        // SAFETY: the assertion shows that these floats are in the row, and a grid's memory is
        // readable.
        each!(N, |i| unsafe { L::read(self.first.add((block + i) * BLOCK + lane)) })
    }

    /// Prefetches the same `N` blocks of the next row. That row need not exist, since a prefetch
    /// cannot fault.
    #[inline(always)]
    pub fn prefetch_next<const N: usize>(&self, block: usize) {
        for pair in 0..N.div_ceil(2) {
            let own = self.first.wrapping_add((block + 2 * pair) * BLOCK);
            prefetch(own.cast::<u8>().wrapping_add(self.to_next_row));
        }
    }
}
