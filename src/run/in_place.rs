//! Changes a row where it lies, with an element in each lane. A tile would cost more than a cheap
//! formula on one pose does.

use super::strided::read_row;
use super::tile::copy_few;
use crate::simd::{BLOCK, Quad, Shuffles, each};
use crate::view::{Block, FLOAT, Form};
use crate::{GridMut, Value};
use core::cell::Cell;
use core::marker::PhantomData;

/// Vectors or quaternions of `f32`s whose components are in order, in records or in blocks.
#[derive(Clone, Copy)]
pub struct InPlace<'a, T> {
    first: *mut u8,
    /// From one record, or one group of blocks, to the next.
    stride: usize,
    len: usize,
    in_blocks: bool,
    memory: PhantomData<&'a Cell<T>>,
}

/// The rows of a grid of them.
#[derive(Clone, Copy)]
pub struct RowsInPlace<'a, T> {
    first: InPlace<'a, T>,
    rows: usize,
    outer_stride: usize,
}

impl<'a, T: Value> RowsInPlace<'a, T> {
    pub const NONE: Self = Self { first: InPlace::EMPTY, rows: 0, outer_stride: 0 };

    /// `None` for any other layout.
    #[inline(always)]
    pub fn new(GridMut(grid): &GridMut<'a, T>) -> Option<Self> {
        let (layout, first) = (&grid.first_row.layout, grid.first_row.pointers[0]);
        let (stride, len, in_blocks) =
            (layout.spacing.stride, layout.len, layout.form == Form::Blocks);
        let usual = in_blocks || matches!(layout.form, Form::Packed | Form::Records);
        (usual && !layout.spacing.double).then_some(Self {
            first: InPlace { first, stride, len, in_blocks, memory: PhantomData },
            rows: grid.rows,
            outer_stride: grid.outer_stride,
        })
    }

    /// Empty if there is no such row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> InPlace<'a, T> {
        let first = self.first.first.wrapping_add(row.wrapping_mul(self.outer_stride));
        InPlace { first, len: if row < self.rows { self.first.len } else { 0 }, ..self.first }
    }
}

impl<'a, T: Value> InPlace<'a, T> {
    pub const EMPTY: Self = Self {
        first: core::ptr::null_mut(),
        stride: 0,
        len: 0,
        in_blocks: true,
        memory: PhantomData,
    };

    /// Every element of the groups in `blocks`.
    #[inline(always)]
    pub fn of_blocks(blocks: &'a mut [Block]) -> Self {
        let (stride, len) = (T::COUNT * size_of::<Block>(), blocks.len() / T::COUNT * BLOCK);
        Self { first: blocks.as_mut_ptr().cast(), stride, len, ..Self::EMPTY }
    }

    /// Replaces the first `most` elements. `change` gets the index of those in its lanes, of which
    /// spare ones repeat the last. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn update<L: Shuffles>(
        self,
        most: usize,
        change: impl Fn(usize, T::Lanes<L>) -> T::Lanes<L>,
    ) {
        const { assert!(T::COUNT == 3 || T::COUNT == 4) };
        let (mut index, len) = (0, self.len.min(most));
        while index < len {
            let count = L::WIDTH.min(len - index);
            // SAFETY: these elements exist, and were borrowed to be written.
            unsafe { self.write::<L>(index, count, change(index, self.read::<L>(index, count))) };
            index += L::WIDTH;
        }
    }

    #[inline(always)]
    fn in_block(self, index: usize, component: usize) -> *mut f32 {
        let within = (index % BLOCK + component * BLOCK) * FLOAT;
        self.first.wrapping_add(index / BLOCK * self.stride + within).cast()
    }

    #[inline(always)]
    fn record(self, index: usize) -> *mut f32 {
        self.first.wrapping_add(index * self.stride).cast()
    }

    /// # Safety
    /// `count` elements from `index` exist, which are 1 to `L::WIDTH` from a multiple of that.
    #[inline(always)]
    unsafe fn read<L: Shuffles>(self, index: usize, count: usize) -> T::Lanes<L> {
        // SAFETY: each way reads only those elements, in the layout that it tests for.
        let columns = unsafe {
            match (self.in_blocks, count == L::WIDTH) {
                (true, true) => each!(4, |c| L::read(self.in_block(index, c % T::COUNT))),
                (true, false) => {
                    each!(4, |c| L::read_part(self.in_block(index, c % T::COUNT), count))
                }
                (false, true) => L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(self.record(index + lane)),
                ),
                (false, false) => L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(self.record(index + lane.min(count - 1))),
                ),
            }
        };
        let mut components = T::repeat(L::zero());
        for c in 0..T::COUNT {
            components[c] = columns[c];
        }
        T::assemble(components)
    }

    /// # Safety
    /// As for [`Self::read`].
    #[inline(always)]
    unsafe fn write<L: Shuffles>(self, index: usize, count: usize, value: T::Lanes<L>) {
        let components = T::split(value);
        // SAFETY: each way writes only those elements, in the layout that it tests for.
        unsafe {
            if !self.in_blocks {
                L::to_rows(
                    each!(4, |c| components[c % T::COUNT]),
                    #[inline(always)]
                    |lane, row: Quad| {
                        if lane < count {
                            let to = self.record(index + lane);
                            to.copy_from_nonoverlapping(row.to_array().as_ptr(), T::COUNT);
                        }
                    },
                );
            } else if count == L::WIDTH {
                for c in 0..T::COUNT {
                    components[c].write(self.in_block(index, c));
                }
            } else {
                for c in 0..T::COUNT {
                    copy_few([components[c].to_array().as_ptr()], [self.in_block(index, c)], count);
                }
            }
        }
    }
}
