//! Reads and writes the rows of poses where they lie.
//!
//! A pose has few joints, so a [`tile`] for each row would cost more than a short formula.

use super::strided::{read_row, write_row};
use crate::animation::view::PosesMut;
use crate::run::tile::{self, copy_few};
use crate::simd::{BLOCK, Isa, Shuffles, each, lane_starts};
use crate::view::{Block, FLOAT, Form};
use crate::{Grid, GridMut, Value};
use core::cell::Cell;
use core::marker::PhantomData;

/// Rows that a loop covers together. It goes down them for each group of joints, so that what
/// depends on the group alone is worked out once.
pub const CHUNK: usize = 8;

/// Rows of floats whose components are in order, in records or in blocks.
#[derive(Clone, Copy)]
pub(super) struct Usual<T> {
    start: *mut u8,
    stride: usize,
    outer_stride: usize,
    pub rows: usize,
    pub len: usize,
    pub in_blocks: bool,
    values: PhantomData<T>,
}

impl<T: Value> Usual<T> {
    #[inline(always)]
    fn of(grid: &Grid<'_, T>) -> Option<Self> {
        let layout = &grid.first_row.layout;
        let usual = matches!(layout.form, Form::Packed | Form::Records | Form::Blocks);
        usual.then_some(Self {
            start: grid.first_row.pointers[0],
            stride: layout.spacing.stride,
            outer_stride: grid.outer_stride,
            rows: grid.rows,
            len: layout.len,
            in_blocks: layout.form == Form::Blocks,
            values: PhantomData,
        })
    }

    /// The same blocks for every row.
    #[inline(always)]
    fn of_room(room: &[Cell<Block>]) -> Self {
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

    #[inline(always)]
    pub fn record(&self, row: usize, column: usize) -> *mut f32 {
        self.start.wrapping_add(row * self.outer_stride).wrapping_add(column * self.stride).cast()
    }

    #[inline(always)]
    pub fn in_block(&self, row: usize, column: usize) -> *mut f32 {
        self.record(row, column / BLOCK).wrapping_byte_add(column % BLOCK * FLOAT)
    }

    /// # Safety
    /// The first row has `count` elements from `first`, which are 1 to `L::WIDTH` from a multiple of
    /// that.
    #[inline(always)]
    unsafe fn read<L: Shuffles>(&self, first: usize, count: usize) -> T::Lanes<L> {
        let (block, mut components) = (self.in_block(0, first), T::repeat(L::zero()));
        // SAFETY: each way reads only those elements, in the layout that it tests for.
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

    /// The first component of an element, if it exists, and the floats from there to its next.
    #[inline(always)]
    fn place(&self, row: usize, column: usize) -> Option<(*mut f32, usize)> {
        let place = match self.in_blocks {
            true => (self.in_block(row, column), BLOCK),
            false => (self.record(row, column), 1),
        };
        (row < self.rows && column < self.len).then_some(place)
    }
}

/// Rows that can be read, or if `OUT` written. What they lack reads as 0.
#[derive(Clone, Copy)]
pub struct Rows<'a, T, const OUT: bool>(pub(super) Usual<T>, PhantomData<&'a Cell<T>>);

impl<T: Value> Rows<'_, T, false> {
    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> T::Lanes<f32> {
        let mut components = T::repeat(0.0);
        if let Some((first, step)) = self.0.place(row, column) {
            for c in 0..T::COUNT {
                // SAFETY: the element exists.
                components[c] = unsafe { first.add(c * step).read() };
            }
        }
        T::assemble(components)
    }
}

impl<'a, T: Value> Rows<'a, T, true> {
    /// `None` for a layout that is not usual.
    #[inline(always)]
    pub fn of(GridMut(grid): &GridMut<'a, T>) -> Option<Self> {
        Some(Usual::of(grid)?.rows_from(0))
    }

    /// A row with every element of the groups in `blocks`.
    #[inline(always)]
    pub fn of_blocks(blocks: &'a mut [Block]) -> Self {
        Usual::of_room(Cell::from_mut(blocks).as_slice_of_cells()).rows_from(0)
    }

    #[inline(always)]
    pub fn empty() -> Self {
        Self::of_blocks(&mut [])
    }

    #[inline(always)]
    pub fn rows_from(&self, row: usize) -> Self {
        self.0.rows_from(row)
    }

    /// Replaces the first `most` elements of the first row. `change` gets the index of those in its
    /// lanes, of which spare ones repeat the last. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn update<L: Shuffles>(
        &self,
        most: usize,
        change: impl Fn(usize, T::Lanes<L>) -> T::Lanes<L>,
    ) {
        let len = if self.0.rows > 0 { self.0.len.min(most) } else { 0 };
        let row = Self(Usual { rows: 1, len, ..self.0 }, PhantomData);
        for first in lane_starts::<L>(len) {
            // SAFETY: the row has these elements.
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
                // SAFETY: the element exists, and is writable.
                unsafe { first.add(c * step).write(T::split::<f32>(value)[c]) };
            }
        }
    }

    /// Gives each of `count` rows its `value`, in those that exist of the `L::WIDTH` columns from
    /// `first`, which is a multiple of that.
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
        // SAFETY: columns `first` to `first + last` of the rows exist, and are writable.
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

/// One channel of poses to read. Unusual layouts, and any that is about to be written, are copied.
pub struct Reader<'a, T: Value> {
    usual: Usual<T>,
    copied: Option<(&'a Grid<'a, T>, &'a Cell<[Block]>)>,
}

impl<'a, T: Value> Reader<'a, T> {
    /// `room` holds a row.
    #[inline(always)]
    pub fn new(isa: Isa, grid: &'a Grid<'a, T>, out: &PosesMut<'_>, room: &'a mut [Block]) -> Self {
        let start = grid.first_row.pointers[0];
        let is_written = start == out.rotations.0.first_row.pointers[0]
            || start == out.translations.0.first_row.pointers[0]
            || out.scales.as_ref().is_some_and(|scales| start == scales.0.first_row.pointers[0]);
        let is_shared = grid.outer_stride == 0 && grid.rows != 1;
        if let Some(usual) = Usual::of(grid).filter(|_| !is_shared && !is_written) {
            return Self { usual, copied: None };
        }
        if is_shared {
            tile::load(isa, grid, (0, 0), usize::MAX, room);
        }
        let room = Cell::from_mut(room);
        Self {
            usual: Usual::of_room(room.as_slice_of_cells()),
            copied: (!is_shared).then_some((grid, room)),
        }
    }

    #[inline(always)]
    pub fn is_copied(&self) -> bool {
        self.copied.is_some()
    }

    /// If it is copied, that is one row.
    #[inline(always)]
    pub fn rows_from(&mut self, isa: Isa, row: usize) -> Rows<'_, T, false> {
        if self.copied.is_some() {
            self.copy(isa, row);
        }
        self.usual.rows_from(row)
    }

    #[inline(never)]
    fn copy(&mut self, isa: Isa, row: usize) {
        if let Some((grid, room)) = self.copied {
            // SAFETY: only this has the room, and no row of it is in use.
            tile::load(isa, grid, (row, 0), usize::MAX, unsafe { &mut *room.as_ptr() });
        }
    }
}

/// One channel of poses to write, if it is wanted. Unusual layouts are copied when a row is done.
pub struct Writer<'a, T: Value> {
    usual: Usual<T>,
    copied: Option<(&'a GridMut<'a, T>, &'a Cell<[Block]>)>,
}

impl<'a, T: Value> Writer<'a, T> {
    /// `room` holds a row.
    #[inline(always)]
    pub fn new(grid: Option<&'a GridMut<'a, T>>, room: &'a mut [Block]) -> Self {
        let Some(grid) = grid else { return Self { usual: Usual::of_room(&[]), copied: None } };
        let room = Cell::from_mut(room);
        match Usual::of(&grid.0) {
            Some(usual) => Self { usual, copied: None },
            None => {
                Self { usual: Usual::of_room(room.as_slice_of_cells()), copied: Some((grid, room)) }
            }
        }
    }

    #[inline(always)]
    pub fn is_copied(&self) -> bool {
        self.copied.is_some()
    }

    /// If it is copied, that is one row.
    #[inline(always)]
    pub fn rows_from(&self, row: usize) -> Rows<'_, T, true> {
        self.usual.rows_from(row)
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
            // SAFETY: only this has the room, and no row of it is in use.
            tile::store(isa, grid, (row, 0), usize::MAX, unsafe { &*room.as_ptr() });
        }
    }
}
