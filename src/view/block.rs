//! The library's own working memory: blocks of 8 floats, and views of them.

use super::raw::Raw;
use super::{Grid, GridMut, Value, View, ViewMut};
use crate::simd::{BLOCK, FloatLanes};
use core::cell::Cell;

/// One component of eight elements, aligned so that a load never straddles a cache line.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct Block(pub [f32; BLOCK]);

impl Block {
    pub const ZERO: Self = Self([0.0; BLOCK]);
    pub const ONE: Self = Self([1.0; BLOCK]);

    /// Lanes `lane..lane + L::WIDTH` of the value whose components are the first of `blocks`.
    #[inline(always)]
    pub fn load<T: Value, L: FloatLanes>(blocks: &[Block], lane: usize) -> T::Lanes<L> {
        let (blocks, mut components) = (&blocks[..T::COUNT], T::repeat(L::zero()));
        for c in 0..T::COUNT {
            components[c] = L::load(&blocks[c].0[lane..]);
        }
        T::assemble(components)
    }

    /// The inverse of [`Self::load`].
    #[inline(always)]
    pub fn store<T: Value, L: FloatLanes>(blocks: &mut [Block], lane: usize, value: T::Lanes<L>) {
        let (blocks, components) = (&mut blocks[..T::COUNT], T::split(value));
        for c in 0..T::COUNT {
            components[c].store(&mut blocks[c].0[lane..]);
        }
    }
}

/// Eight values, with a block for each component.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Group<T: Value>(pub T::Array<Block>);

// SAFETY: it is an array of blocks, which are floats.
unsafe impl<T: Value> bytemuck::Zeroable for Group<T> {}
// SAFETY: that array has no padding either, and any bits are floats.
unsafe impl<T: Value> bytemuck::Pod for Group<T> {}

impl<T: Value> Default for Group<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(T::repeat(Block::ZERO))
    }
}

impl<T: Value> Group<T> {
    #[inline(always)]
    pub fn get<L: FloatLanes>(&self, lane: usize) -> T::Lanes<L> {
        Block::load::<T, L>(self.0.as_ref(), lane)
    }

    #[inline(always)]
    pub fn set<L: FloatLanes>(&mut self, lane: usize, value: T::Lanes<L>) {
        Block::store::<T, L>(self.0.as_mut(), lane, value);
    }
}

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
