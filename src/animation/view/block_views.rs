//! Views and grids of the library's own working memory, which is in blocks.

use crate::simd::BLOCK;
use crate::view::raw::Raw;
use crate::view::{Block, Grid, GridMut, Value, View, ViewMut};
use core::cell::Cell;

impl<'a, T: Value> View<'a, T> {
    /// A view of every element of the groups in `blocks`.
    #[inline(always)]
    pub(crate) fn of_blocks(blocks: &'a [Block]) -> Self {
        let raw = Raw::over_blocks(blocks.as_ptr(), T::COUNT, blocks.len() / T::COUNT * BLOCK);
        // SAFETY: the length counts only whole groups within `blocks`, which are borrowed for `'a`.
        unsafe { Self::from_raw(raw) }
    }
}

impl<'a, T: Value> ViewMut<'a, T> {
    /// A view of every element of the groups in `blocks`. A group starts every `blocks_apart`
    /// blocks.
    #[inline(always)]
    pub(crate) fn of_blocks(blocks: &'a mut [Block], blocks_apart: usize) -> Self {
        assert!(blocks_apart >= T::COUNT);
        let len = blocks.len() / blocks_apart * BLOCK;
        // SAFETY: the assertion shows that the groups do not overlap. The length counts only whole
        // groups within `blocks`, which are borrowed exclusively for `'a`.
        unsafe { Self::from_raw(Raw::over_blocks(blocks.as_mut_ptr(), blocks_apart, len)) }
    }
}

/// Where a grid lies in a slice of blocks. Each row takes up `row_len` blocks, and its elements
/// start `skip` blocks in.
#[derive(Clone, Copy)]
pub struct BlockRows {
    pub rows: usize,
    pub columns: usize,
    pub row_len: usize,
    pub skip: usize,
}

impl BlockRows {
    /// The first row. It asserts that all rows lie within the `len` blocks from `first`.
    #[inline]
    fn first_row<T: Value>(self, first: *const Block, len: usize) -> Raw<T> {
        assert!(self.skip + self.columns.div_ceil(BLOCK) * T::COUNT <= self.row_len);
        assert!(self.rows.checked_mul(self.row_len).is_some_and(|needed| needed <= len));
        Raw::over_blocks(first.wrapping_add(self.skip), T::COUNT, self.columns)
    }

    #[inline]
    pub fn grid<T: Value>(self, blocks: &[Block]) -> Grid<'_, T> {
        let row = self.first_row(blocks.as_ptr(), blocks.len());
        // SAFETY: `first_row` asserted that every row lies within the borrowed blocks, which are
        // only read.
        unsafe { Grid::from_raw(row, self.rows, self.row_len.wrapping_mul(size_of::<Block>())) }
    }

    #[inline]
    pub fn grid_mut<T: Value>(self, blocks: &[Cell<Block>]) -> GridMut<'_, T> {
        let row = self.first_row(blocks.as_ptr().cast(), blocks.len());
        // SAFETY: `first_row` asserted that the rows lie within the borrowed cells and do not
        // overlap. Cells may be written through a shared borrow.
        unsafe { GridMut::from_raw(row, self.rows, self.row_len.wrapping_mul(size_of::<Block>())) }
    }
}
