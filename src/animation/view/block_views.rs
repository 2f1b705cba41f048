//! Views and grids of the library's own working memory, which is in blocks.

use crate::simd::BLOCK;
use crate::view::raw::Raw;
use crate::view::{Block, Grid, GridMut, Value, View, ViewMut};
use core::cell::Cell;

impl<'a, T: Value> View<'a, T> {
    /// Every element of the groups in `blocks`.
    #[inline(always)]
    pub(crate) fn of_blocks(blocks: &'a [Block]) -> Self {
        let raw = Raw::over_blocks(blocks.as_ptr(), T::COUNT, blocks.len() / T::COUNT * BLOCK);
        // SAFETY: those groups are within the borrowed blocks.
        unsafe { Self::from_raw(raw) }
    }
}

impl<'a, T: Value> ViewMut<'a, T> {
    /// Every element of the groups in `blocks`, each of which takes `blocks_apart` of them.
    #[inline(always)]
    pub(crate) fn of_blocks(blocks: &'a mut [Block], blocks_apart: usize) -> Self {
        assert!(blocks_apart >= T::COUNT);
        let len = blocks.len() / blocks_apart * BLOCK;
        // SAFETY: those groups are apart, and within blocks that are borrowed exclusively.
        unsafe { Self::from_raw(Raw::over_blocks(blocks.as_mut_ptr(), blocks_apart, len)) }
    }
}

/// Where a grid lies in a run of blocks: each row starts `skip` blocks into its `row_len` blocks.
#[derive(Clone, Copy)]
pub struct BlockRows {
    pub rows: usize,
    pub columns: usize,
    pub row_len: usize,
    pub skip: usize,
}

impl BlockRows {
    /// The first row, once all rows are known to lie within `len` blocks.
    #[inline]
    fn first_row<T: Value>(self, first: *const Block, len: usize) -> Raw<T> {
        assert!(self.skip + self.columns.div_ceil(BLOCK) * T::COUNT <= self.row_len);
        assert!(self.rows.checked_mul(self.row_len).is_some_and(|needed| needed <= len));
        Raw::over_blocks(first.wrapping_add(self.skip), T::COUNT, self.columns)
    }

    #[inline]
    pub fn grid<T: Value>(self, blocks: &[Block]) -> Grid<'_, T> {
        let row = self.first_row(blocks.as_ptr(), blocks.len());
        // SAFETY: each row lies within the borrowed blocks, which are only read.
        unsafe { Grid::from_raw(row, self.rows, self.row_len.wrapping_mul(size_of::<Block>())) }
    }

    #[inline]
    pub fn grid_mut<T: Value>(self, blocks: &[Cell<Block>]) -> GridMut<'_, T> {
        let row = self.first_row(blocks.as_ptr().cast(), blocks.len());
        // SAFETY: each row lies within cells of its own.
        unsafe { GridMut::from_raw(row, self.rows, self.row_len.wrapping_mul(size_of::<Block>())) }
    }
}
