//! Owned values in blocks of 8, the layout that the kernels run quickest on.

use super::raw::Raw;
use super::{Block, Grid, GridMut, Input, Output, Value, View, ViewMut};
use crate::simd::BLOCK;
use crate::types::try_filled;
use crate::{ErrorKind, Result};
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

/// An owned table of values, with each row in blocks of 8.
#[derive(Clone)]
pub struct SoaGrid<T: Value> {
    blocks: Vec<Block>,
    rows: usize,
    columns: usize,
    values: PhantomData<T>,
}

impl<T: Value> SoaGrid<T> {
    /// A table of default values: identities, or zeros for vectors and numbers.
    pub fn new(rows: usize, columns: usize) -> Result<Self> {
        let value = T::default();
        let per_row = columns.div_ceil(BLOCK).checked_mul(T::COUNT);
        let len = per_row.and_then(|blocks| blocks.checked_mul(rows));
        ErrorKind::SizeOverflow.unless(rows.max(columns) <= isize::MAX as usize)?;
        let mut blocks = try_filled(Block([0.0; BLOCK]), len.ok_or(ErrorKind::SizeOverflow)?)?;
        for (block, &component) in blocks.iter_mut().zip(value.floats().iter().cycle()) {
            block.0.fill(component);
        }
        Ok(Self { blocks, rows, columns, values: PhantomData })
    }

    /// The values, to read.
    #[inline]
    pub fn grid(&self) -> Grid<'_, T> {
        let (row, outer_stride) = self.describe(self.blocks.as_ptr().cast_mut());
        // SAFETY: the rows tile the borrowed blocks, which are only read.
        unsafe { Grid::from_raw(row, self.rows, outer_stride) }
    }

    /// The values, to write.
    #[inline]
    pub fn grid_mut(&mut self) -> GridMut<'_, T> {
        let first = self.blocks.as_mut_ptr();
        let (row, outer_stride) = self.describe(first);
        // SAFETY: the rows tile the blocks, which are borrowed exclusively.
        unsafe { GridMut::from_raw(row, self.rows, outer_stride) }
    }

    #[inline(always)]
    fn describe(&self, first: *mut Block) -> (Raw<T>, usize) {
        let row_bytes = self.columns.div_ceil(BLOCK).wrapping_mul(T::COUNT * size_of::<Block>());
        (Raw::over_blocks(first, T::COUNT, self.columns), row_bytes)
    }
}

/// An owned run of values in blocks of 8: `xxxxxxxx yyyyyyyy zzzzzzzz wwwwwwww`.
///
/// ```
/// use quatkern::{Kernels, Quat, Soa};
/// let quarter_turn = Quat::new(0.0, 0.0, 0.70710677, 0.70710677);
/// let start: Soa<Quat> = [quarter_turn; 100].into_iter().collect();
/// let mut doubled = Soa::<Quat>::new(100)?;
/// Kernels::fastest().mul(&mut doubled, &start, &start)?;
/// assert!(doubled.iter().all(|q| q.z > 0.9999));
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone)]
pub struct Soa<T: Value>(SoaGrid<T>);

impl<T: Value> Soa<T> {
    /// `len` default values: identities, or zeros for vectors and numbers.
    pub fn new(len: usize) -> Result<Self> {
        SoaGrid::new(1, len).map(Self)
    }

    /// The number of values.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.columns
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Value `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        self.view().get(index)
    }

    /// Replaces value `index`, which must exist.
    #[inline]
    pub fn set(&mut self, index: usize, value: T) -> Result<()> {
        self.view_mut().set(index, value)
    }

    /// The values in order.
    pub fn iter(&self) -> impl Iterator<Item = T> + '_ {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// The blocks, the last with its padding. Slices of them are inputs.
    #[inline]
    pub fn blocks(&self) -> &[T::Block] {
        bytemuck::cast_slice(&self.0.blocks)
    }

    /// The blocks, to split among threads. Slices of them are outputs.
    #[inline]
    pub fn blocks_mut(&mut self) -> &mut [T::Block] {
        bytemuck::cast_slice_mut(&mut self.0.blocks)
    }
}

impl<T: Value> Input<T> for Soa<T> {
    #[inline(always)]
    fn view(&self) -> View<'_, T> {
        // SAFETY: the grid has exactly one row, whose blocks are borrowed from `self`.
        unsafe { View::from_raw(self.0.grid().first_row) }
    }
}

impl<T: Value> Output<T> for Soa<T> {
    #[inline(always)]
    fn view_mut(&mut self) -> ViewMut<'_, T> {
        // SAFETY: the grid has exactly one row, whose blocks are borrowed exclusively from `self`.
        unsafe { ViewMut::from_raw(self.0.grid_mut().0.first_row) }
    }
}

impl<T: Value> Default for Soa<T> {
    fn default() -> Self {
        Self(SoaGrid { blocks: Vec::new(), rows: 1, columns: 0, values: PhantomData })
    }
}

impl<T: Value> Extend<T> for Soa<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        let SoaGrid { blocks, columns, .. } = &mut self.0;
        for value in values {
            if *columns % BLOCK == 0 {
                blocks.extend(T::default().floats().iter().map(|&padding| Block([padding; BLOCK])));
            }
            let last = &mut blocks[*columns / BLOCK * T::COUNT..];
            for (block, &component) in last.iter_mut().zip(value.floats()) {
                block.0[*columns % BLOCK] = component;
            }
            *columns += 1;
        }
    }
}

impl<T: Value> FromIterator<T> for Soa<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut soa = Self::default();
        soa.extend(values);
        soa
    }
}

impl<T: Value> PartialEq for Soa<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Value> fmt::Debug for Soa<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl<T: Value> fmt::Debug for SoaGrid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.grid().fmt(f)
    }
}
