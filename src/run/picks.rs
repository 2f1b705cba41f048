//! Reads the joints of a row in any order, and writes a row where it lies.
//!
//! A pose has few joints, so a [`tile`] for each row would cost more than a short formula.

use super::strided::{read_row, write_row};
use super::tile::{self, copy_few};
use crate::simd::{BLOCK, Isa, Shuffles, each};
use crate::view::{Block, FLOAT, Form, Poses, PosesMut};
use crate::{Grid, GridMut, Value};
use core::cell::Cell;
use core::marker::PhantomData;

/// The column that each lane of a group reads.
#[derive(Clone, Copy)]
pub struct Pick {
    columns: [u32; BLOCK],
    highest: usize,
    /// The group that each column is in, and the different ones among those.
    group_of_lane: Block,
    groups: [u16; BLOCK],
    group_count: usize,
}

impl Pick {
    pub fn new(columns: [u16; BLOCK]) -> Self {
        let group_of_lane = columns.map(|column| column / BLOCK as u16);
        let (mut groups, mut group_count) = ([0; BLOCK], 0);
        for group in group_of_lane {
            if !groups[..group_count].contains(&group) {
                groups[group_count] = group;
                group_count += 1;
            }
        }
        Self {
            columns: columns.map(u32::from),
            highest: columns.into_iter().max().unwrap_or(0).into(),
            group_of_lane: Block(group_of_lane.map(f32::from)),
            groups,
            group_count,
        }
    }
}

/// Rows of floats whose components are in order, in records or in blocks.
#[derive(Clone, Copy)]
struct Usual<T> {
    start: *mut u8,
    stride: usize,
    outer_stride: usize,
    rows: usize,
    len: usize,
    in_blocks: bool,
    values: PhantomData<T>,
}

impl<T: Value> Usual<T> {
    #[inline]
    fn of(grid: &Grid<'_, T>) -> Option<Self> {
        let layout = &grid.first_row.layout;
        let usual = matches!(layout.form, Form::Packed | Form::Records | Form::Blocks);
        (usual && !layout.spacing.double).then_some(Self {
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
    #[inline]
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

    /// It is empty if there is no such row.
    #[inline(always)]
    fn row<'a, const OUT: bool>(&self, row: usize) -> Row<'a, T, OUT> {
        Row {
            start: self.start.wrapping_add(row.wrapping_mul(self.outer_stride)),
            stride: self.stride,
            len: if row < self.rows { self.len } else { 0 },
            in_blocks: self.in_blocks,
            memory: PhantomData,
        }
    }
}

/// `len` elements that can be read, or if `OUT` written. Any beyond them read as 0.
#[derive(Clone, Copy)]
pub struct Row<'a, T, const OUT: bool> {
    start: *mut u8,
    stride: usize,
    len: usize,
    in_blocks: bool,
    memory: PhantomData<&'a Cell<T>>,
}

impl<T: Value, const OUT: bool> Row<'_, T, OUT> {
    /// The first component of an element, and the floats from there to its next.
    #[inline(always)]
    fn place(&self, column: usize) -> (*mut f32, usize) {
        if self.in_blocks { (self.in_block(column), BLOCK) } else { (self.record(column), 1) }
    }

    #[inline(always)]
    fn record(&self, column: usize) -> *mut f32 {
        self.start.wrapping_add(column * self.stride).cast()
    }

    #[inline(always)]
    fn in_block(&self, column: usize) -> *mut f32 {
        self.record(column / BLOCK).wrapping_byte_add(column % BLOCK * FLOAT)
    }
}

impl<T: Value> Row<'_, T, false> {
    #[inline(always)]
    pub fn get(&self, column: usize) -> T::Lanes<f32> {
        let ((first, step), mut components) = (self.place(column), T::repeat(0.0));
        for c in 0..if column < self.len { T::COUNT } else { 0 } {
            // SAFETY: the element exists.
            components[c] = unsafe { first.add(c * step).read() };
        }
        T::assemble(components)
    }

    /// The columns of lanes `first..first + L::WIDTH` of `pick`.
    #[inline(always)]
    pub fn pick<L: Shuffles>(&self, pick: &Pick, first: usize) -> T::Lanes<L> {
        let mut components = T::repeat(L::zero());
        if pick.highest >= self.len {
            return T::assemble(components);
        }
        let column = |lane: usize| pick.columns[(first + lane % L::WIDTH) % BLOCK] as usize;
        // SAFETY: every column exists, and of a last block only the floats that exist are read.
        unsafe {
            if !self.in_blocks {
                let columns = L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(self.record(column(lane))),
                );
                for c in 0..T::COUNT {
                    components[c] = columns[c];
                }
            } else if L::PERMUTES {
                for index in 0..pick.group_count.min(BLOCK) {
                    let group = pick.groups[index];
                    let (start, left) =
                        (self.record(group.into()), self.len - usize::from(group) * BLOCK);
                    let mut blocks = T::repeat(L::zero());
                    if left >= BLOCK {
                        for c in 0..T::COUNT {
                            blocks[c] = L::read(start.add(c * BLOCK));
                        }
                    } else {
                        for c in 0..T::COUNT {
                            blocks[c] = L::read_part_or(start.add(c * BLOCK), 0, left, L::zero());
                        }
                    }
                    let is_here = L::load(&pick.group_of_lane.0).eq(L::splat(group.into()));
                    for c in 0..T::COUNT {
                        components[c] = components[c]
                            .or_bits(blocks[c].permuted(&pick.columns).keep_if(is_here));
                    }
                }
            } else {
                let places = each!(BLOCK, |lane| self.in_block(column(lane)));
                for c in 0..T::COUNT {
                    components[c] =
                        L::load(&each!(BLOCK, |lane| places[lane].add(c * BLOCK).read()));
                }
            }
        }
        T::assemble(components)
    }
}

impl<T: Value> Row<'_, T, true> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn set(&self, column: usize, value: T::Lanes<f32>) {
        let ((first, step), components) = (self.place(column), T::split::<f32>(value));
        for c in 0..if column < self.len { T::COUNT } else { 0 } {
            // SAFETY: the element exists, and is writable.
            unsafe { first.add(c * step).write(components[c]) };
        }
    }

    /// Into those that exist of the `L::WIDTH` columns from `first`, a multiple of that.
    #[inline(always)]
    pub fn store<L: Shuffles>(&self, first: usize, value: T::Lanes<L>) {
        let (first, components) = (first / L::WIDTH * L::WIDTH, T::split(value));
        let Some(last) = self.len.checked_sub(first + 1) else { return };
        // SAFETY: columns `first` to `first + last` exist, and are writable.
        unsafe {
            if !self.in_blocks {
                L::to_rows(
                    each!(4, |c| components[c % T::COUNT]),
                    #[inline(always)]
                    |lane, row| write_row::<T>(self.record(first + lane.min(last)), row),
                );
            } else if last + 1 >= L::WIDTH {
                for c in 0..T::COUNT {
                    components[c].write(self.in_block(first).add(c * BLOCK));
                }
            } else {
                let floats = each!(4, |c| components[c % T::COUNT].to_array());
                let to = each!(4, |c| self.in_block(first).add(c % T::COUNT * BLOCK));
                copy_few(each!(4, |c| floats[c].as_ptr()), to, last + 1);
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
    pub fn new(isa: Isa, grid: &'a Grid<'a, T>, out: &PosesMut<'_>, room: &'a mut [Block]) -> Self {
        let Poses { rotations, translations, scales } = (*out).into();
        let starts = [
            rotations.first_row.pointers[0],
            translations.first_row.pointers[0],
            scales.first_row.pointers[0],
        ];
        let is_shared = grid.outer_stride == 0 && grid.rows != 1;
        let is_at_risk = is_shared || starts.contains(&grid.first_row.pointers[0]);
        if let Some(usual) = Usual::of(grid).filter(|_| !is_at_risk) {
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
    pub fn row(&mut self, isa: Isa, row: usize) -> Row<'_, T, false> {
        if self.copied.is_some() {
            self.copy(isa, row);
        }
        self.usual.row(row)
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
    pub fn row(&self, row: usize) -> Row<'_, T, true> {
        self.usual.row(row)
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
