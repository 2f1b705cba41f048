//! Reads and writes rows of poses directly in the caller's memory.
//!
//! A pose has few joints, so copying each row through a [`tile`] would cost more than a short
//! formula does. Only unusual layouts are copied.

use super::strided::{read_row, write_row};
use crate::animation::view::PosesMut;
use crate::run::tile::{self, copy_few};
use crate::simd::{BLOCK, Isa, Shuffles, each, lane_starts};
use crate::view::{Block, FLOAT, Form};
use crate::{Grid, GridMut, Value};
use core::cell::Cell;
use core::marker::PhantomData;

/// How many rows a loop covers together. For each group of joints it visits all these rows, so that
/// what depends only on the group is computed once.
pub const CHUNK: usize = 8;

/// A grid that can be addressed directly: floats whose components are in order, either in structs
/// or in blocks of 8.
#[derive(Clone, Copy)]
pub(super) struct DirectGrid<T> {
    start: *mut u8,
    stride: usize,
    outer_stride: usize,
    pub rows: usize,
    pub len: usize,
    pub in_blocks: bool,
    values: PhantomData<T>,
}

impl<T: Value> DirectGrid<T> {
    #[inline(always)]
    fn of(grid: &Grid<'_, T>) -> Option<Self> {
        let layout = &grid.first_row.layout;
        let direct = matches!(layout.form, Form::Packed | Form::Records | Form::Blocks);
        direct.then_some(Self {
            start: grid.first_row.pointers[0],
            stride: layout.spacing.stride,
            outer_stride: grid.outer_stride,
            rows: grid.rows,
            len: layout.len,
            in_blocks: layout.form == Form::Blocks,
            values: PhantomData,
        })
    }

    /// A grid in which every row is the same scratch blocks, `room`.
    #[inline(always)]
    fn of_scratch(room: &[Cell<Block>]) -> Self {
        Self {
            start: room.as_ptr().cast_mut().cast(),
            stride: T::COUNT * size_of::<Block>(),
            outer_stride: 0,
            rows: usize::MAX,
            len: room.len() / T::COUNT * BLOCK,
            in_blocks: true,
            values: PhantomData,
        }
    }

    #[inline(always)]
    fn rows_from<'a, const OUT: bool>(&self, first: usize) -> Rows<'a, T, OUT> {
        let start = self.start.wrapping_add(first.wrapping_mul(self.outer_stride));
        Rows(Self { start, rows: self.rows.saturating_sub(first), ..*self }, PhantomData)
    }

    /// The address of a struct, or in blocks that of the group number `column`.
    #[inline(always)]
    pub fn record(&self, row: usize, column: usize) -> *mut f32 {
        self.start.wrapping_add(row * self.outer_stride).wrapping_add(column * self.stride).cast()
    }

    /// The address of an element's first component, for a grid in blocks.
    #[inline(always)]
    pub fn in_block(&self, row: usize, column: usize) -> *mut f32 {
        self.record(row, column / BLOCK).wrapping_byte_add(column % BLOCK * FLOAT)
    }

    /// Reads `count` elements of the first row, from column `first`. Spare lanes repeat the last.
    ///
    /// # Safety
    /// The first row must exist and have those elements. `count` must be from 1 to `L::WIDTH`, and
    /// `first` a multiple of `L::WIDTH`.
    #[inline(always)]
    unsafe fn read<L: Shuffles>(&self, first: usize, count: usize) -> T::Lanes<L> {
        debug_assert!(self.rows > 0 && first + count <= self.len && self.record(0, 0).is_aligned());
        debug_assert!((1..=L::WIDTH).contains(&count) && first.is_multiple_of(L::WIDTH));
        let (block, mut components) = (self.in_block(0, first), T::repeat(L::zero()));
        // SAFETY: each arm reads only the `count` elements that the caller guarantees, in the
        // layout that it matched. `first` is a multiple of the width, so they do not straddle two
        // blocks.
        let columns = unsafe {
            match (self.in_blocks, count == L::WIDTH) {
                (true, true) => each!(4, |c| L::read(block.add(c % T::COUNT * BLOCK))),
                (true, false) => each!(4, |c| L::read_part(block.add(c % T::COUNT * BLOCK), count)),
                (false, true) => L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(self.record(0, first + lane)),
                ),
                (false, false) => L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(self.record(0, first + lane.min(count - 1))),
                ),
            }
        };
        for c in 0..T::COUNT {
            components[c] = columns[c];
        }
        T::assemble(components)
    }

    /// The address of an element's first component, and the distance in floats between its
    /// components. It is `None` if the element does not exist.
    #[inline(always)]
    fn place(&self, row: usize, column: usize) -> Option<(*mut f32, usize)> {
        let place = match self.in_blocks {
            true => (self.in_block(row, column), BLOCK),
            false => (self.record(row, column), 1),
        };
        debug_assert!(row >= self.rows || column >= self.len || place.0.is_aligned());
        (row < self.rows && column < self.len).then_some(place)
    }
}

/// Rows that can be read, and if `OUT` also written. An element outside them reads as 0, and
/// writing it does nothing.
#[derive(Clone, Copy)]
pub struct Rows<'a, T, const OUT: bool>(pub(super) DirectGrid<T>, PhantomData<&'a Cell<T>>);

impl<T: Value> Rows<'_, T, false> {
    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> T::Lanes<f32> {
        let mut components = T::repeat(0.0);
        if let Some((first, step)) = self.0.place(row, column) {
            for c in 0..T::COUNT {
                // SAFETY: `place` checked that the element exists, and `c` is one of its
                // components.
                components[c] = unsafe { first.add(c * step).read() };
            }
        }
        T::assemble(components)
    }
}

impl<'a, T: Value> Rows<'a, T, true> {
    /// The rows of a grid, or `None` if its layout cannot be addressed directly.
    #[inline(always)]
    pub fn of(GridMut(grid): &GridMut<'a, T>) -> Option<Self> {
        Some(DirectGrid::of(grid)?.rows_from(0))
    }

    /// A row with every element of the groups in `blocks`.
    #[inline(always)]
    pub fn of_blocks(blocks: &'a mut [Block]) -> Self {
        DirectGrid::of_scratch(Cell::from_mut(blocks).as_slice_of_cells()).rows_from(0)
    }

    #[inline(always)]
    pub fn empty() -> Self {
        Self::of_blocks(&mut [])
    }

    #[inline(always)]
    pub fn rows_from(&self, row: usize) -> Self {
        self.0.rows_from(row)
    }

    /// Replaces up to `most` elements of the first row. `change` gets the index of the element in
    /// its first lane, and the old values; spare lanes repeat the last. Mark the closure
    /// `#[inline(always)]`.
    #[inline(always)]
    pub fn update<L: Shuffles>(
        &self,
        most: usize,
        change: impl Fn(usize, T::Lanes<L>) -> T::Lanes<L>,
    ) {
        let len = if self.0.rows > 0 { self.0.len.min(most) } else { 0 };
        let row = Self(DirectGrid { rows: 1, len, ..self.0 }, PhantomData);
        for first in lane_starts::<L>(len) {
            // SAFETY: `len` is 0 unless the row exists and has `len` elements. `first` is a
            // multiple of the width below `len`, so the count is from 1 to the width.
            let value = change(first, unsafe { row.0.read::<L>(first, L::WIDTH.min(len - first)) });
            row.fill::<L>(
                1,
                first,
                #[inline(always)]
                |_| value,
            );
        }
    }

    #[inline(always)]
    pub fn set(&self, row: usize, column: usize, value: T::Lanes<f32>) {
        if let Some((first, step)) = self.0.place(row, column) {
            for c in 0..T::COUNT {
                // SAFETY: `place` checked that the element exists, and rows with `OUT` are
                // writable.
                unsafe { first.add(c * step).write(T::split::<f32>(value)[c]) };
            }
        }
    }

    /// Writes `value(row)` to the `L::WIDTH` columns from `first`, in each of the first `count`
    /// rows. `first` is a multiple of `L::WIDTH`. Rows and columns that do not exist are skipped.
    #[inline(always)]
    pub fn fill<L: Shuffles>(
        &self,
        count: usize,
        first: usize,
        value: impl Fn(usize) -> T::Lanes<L>,
    ) {
        let (grid, first) = (&self.0, first / L::WIDTH * L::WIDTH);
        let Some(last) = grid.len.checked_sub(first + 1) else { return };
        let rows = 0..count.min(grid.rows);
        debug_assert!(rows.is_empty() || grid.record(0, 0).is_aligned());
        // SAFETY: `rows` and `last` were clamped to the grid, so columns `first` to `first + last`
        // exist in each row, and no other is written. Rows with `OUT` are writable.
        unsafe {
            if grid.in_blocks && last + 1 >= L::WIDTH {
                for row in rows {
                    let components = T::split(value(row));
                    for c in 0..T::COUNT {
                        components[c].write(grid.in_block(row, first).add(c * BLOCK));
                    }
                }
                return;
            }
            for row in rows {
                let components = T::split(value(row));
                if grid.in_blocks {
                    let floats = each!(4, |c| components[c % T::COUNT].to_array());
                    let from = each!(4, |c| floats[c].as_ptr());
                    let to = each!(4, |c| grid.in_block(row, first).add(c % T::COUNT * BLOCK));
                    match T::COUNT {
                        4 => copy_few(from, to, last + 1),
                        _ => copy_few(each!(3, |c| from[c]), each!(3, |c| to[c]), last + 1),
                    }
                } else {
                    L::to_rows(
                        each!(4, |c| components[c % T::COUNT]),
                        #[inline(always)]
                        |lane, quad| write_row::<T>(grid.record(row, first + lane.min(last)), quad),
                    );
                }
            }
        }
    }
}

/// One channel of poses to read. It is copied to scratch memory a row at a time if its layout is
/// unusual, or if it is also the output.
pub struct ChannelReader<'a, T: Value> {
    direct: DirectGrid<T>,
    copied: Option<(&'a Grid<'a, T>, &'a Cell<[Block]>)>,
}

impl<'a, T: Value> ChannelReader<'a, T> {
    /// `room` is scratch memory for one row.
    #[inline(always)]
    pub fn new(isa: Isa, grid: &'a Grid<'a, T>, out: &PosesMut<'_>, room: &'a mut [Block]) -> Self {
        let start = grid.first_row.pointers[0];
        let is_written = start == out.rotations.0.first_row.pointers[0]
            || start == out.translations.0.first_row.pointers[0]
            || out.scales.as_ref().is_some_and(|scales| start == scales.0.first_row.pointers[0]);
        let is_shared = grid.outer_stride == 0 && grid.rows != 1;
        if let Some(direct) = DirectGrid::of(grid).filter(|_| !is_shared && !is_written) {
            return Self { direct, copied: None };
        }
        if is_shared {
            tile::load(isa, grid, (0, 0), usize::MAX, room);
        }
        let room = Cell::from_mut(room);
        Self {
            direct: DirectGrid::of_scratch(room.as_slice_of_cells()),
            copied: (!is_shared).then_some((grid, room)),
        }
    }

    #[inline(always)]
    pub fn is_copied(&self) -> bool {
        self.copied.is_some()
    }

    /// The rows from `row` on. If the channel is copied, only that one row is valid.
    #[inline(always)]
    pub fn rows_from(&mut self, isa: Isa, row: usize) -> Rows<'_, T, false> {
        if self.copied.is_some() {
            self.copy(isa, row);
        }
        self.direct.rows_from(row)
    }

    #[inline(never)]
    fn copy(&mut self, isa: Isa, row: usize) {
        if let Some((grid, room)) = self.copied {
            // SAFETY: `new` took `room` by exclusive borrow, and `&mut self` shows that no `Rows`
            // over it is still alive.
            tile::load(isa, grid, (row, 0), usize::MAX, unsafe { &mut *room.as_ptr() });
        }
    }
}

/// One channel of poses to write, if it is wanted. With an unusual layout, each row is written to
/// scratch memory and copied out by [`Self::finish`].
pub struct ChannelWriter<'a, T: Value> {
    direct: DirectGrid<T>,
    copied: Option<(&'a GridMut<'a, T>, &'a Cell<[Block]>)>,
}

impl<'a, T: Value> ChannelWriter<'a, T> {
    /// `room` is scratch memory for one row.
    #[inline(always)]
    pub fn new(grid: Option<&'a GridMut<'a, T>>, room: &'a mut [Block]) -> Self {
        let Some(grid) = grid else {
            return Self { direct: DirectGrid::of_scratch(&[]), copied: None };
        };
        let room = Cell::from_mut(room);
        match DirectGrid::of(&grid.0) {
            Some(direct) => Self { direct, copied: None },
            None => Self {
                direct: DirectGrid::of_scratch(room.as_slice_of_cells()),
                copied: Some((grid, room)),
            },
        }
    }

    #[inline(always)]
    pub fn is_copied(&self) -> bool {
        self.copied.is_some()
    }

    /// The rows from `row` on. If the channel is copied, only that one row may be written.
    #[inline(always)]
    pub fn rows_from(&self, row: usize) -> Rows<'_, T, true> {
        self.direct.rows_from(row)
    }

    #[inline(always)]
    pub fn finish(&mut self, isa: Isa, row: usize) {
        if self.copied.is_some() {
            self.copy(isa, row);
        }
    }

    #[inline(never)]
    fn copy(&mut self, isa: Isa, row: usize) {
        if let Some((grid, room)) = self.copied {
            // SAFETY: `new` took `room` by exclusive borrow, and `&mut self` shows that no `Rows`
            // can write to it during the copy.
            tile::store(isa, grid, (row, 0), usize::MAX, unsafe { &*room.as_ptr() });
        }
    }
}
