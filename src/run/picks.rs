//! Reads the joints of rows in any order, and writes rows where they lie.
//!
//! A pose has few joints, so a [`tile`] for each row would cost more than a short formula.

use super::strided::{read_row, write_row};
use super::tile::{self, copy_few};
use crate::simd::{BLOCK, Isa, Shuffles, each};
use crate::view::{Block, FLOAT, Form, PosesMut};
use crate::{Grid, GridMut, Value};
use core::cell::Cell;
use core::marker::PhantomData;

/// Rows that a loop covers together. It goes down them for each group of joints, so that what
/// depends on the group alone is worked out once.
pub const CHUNK: usize = 8;

/// The column that each lane of a group reads.
#[derive(Clone, Copy)]
pub struct Pick {
    columns: [u16; BLOCK],
    highest: usize,
    part_count: usize,
    parts: [Part; BLOCK],
}

/// What a pick takes from one group, as [`Shuffles::read_picked`] wants it. Lanes that take
/// nothing name a float that is not wanted.
#[derive(Clone, Copy, Default)]
struct Part {
    wanted: [i32; BLOCK],
    lanes: [u32; BLOCK],
    group: usize,
}

impl Pick {
    pub fn new(columns: [u16; BLOCK]) -> Self {
        let places =
            columns.map(|column| (usize::from(column) / BLOCK, usize::from(column) % BLOCK));
        let (mut parts, mut part_count) = ([Part::default(); BLOCK], 0);
        for (group, _) in places {
            if parts[..part_count].iter().all(|part| part.group != group) {
                let wanted = each!(BLOCK, |float| -i32::from(places.contains(&(group, float))));
                let zero = wanted.iter().position(|&mask| mask == 0).unwrap_or(0);
                let lanes =
                    places.map(|(own, float)| if own == group { float } else { zero } as u32);
                parts[part_count] = Part { wanted, lanes, group };
                part_count += 1;
            }
        }
        Self { columns, highest: columns.into_iter().max().unwrap_or(0).into(), part_count, parts }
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

    #[inline(always)]
    fn rows_from<'a, const OUT: bool>(&self, first: usize) -> Rows<'a, T, OUT> {
        let start = self.start.wrapping_add(first.wrapping_mul(self.outer_stride));
        Rows(Self { start, rows: self.rows.saturating_sub(first), ..*self }, PhantomData)
    }

    #[inline(always)]
    fn record(&self, row: usize, column: usize) -> *mut f32 {
        self.start.wrapping_add(row * self.outer_stride).wrapping_add(column * self.stride).cast()
    }

    #[inline(always)]
    fn in_block(&self, row: usize, column: usize) -> *mut f32 {
        self.record(row, column / BLOCK).wrapping_byte_add(column % BLOCK * FLOAT)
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
pub struct Rows<'a, T, const OUT: bool>(Usual<T>, PhantomData<&'a Cell<T>>);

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

    /// The columns of lanes `first..first + L::WIDTH` of `pick`.
    #[inline(always)]
    pub fn pick<L: Shuffles>(&self, row: usize, pick: &Pick, first: usize) -> T::Lanes<L> {
        let (grid, mut components) = (&self.0, T::repeat(L::zero()));
        if pick.highest >= grid.len || row >= grid.rows {
            return T::assemble(components);
        }
        let column = |lane: usize| usize::from(pick.columns[(first + lane % L::WIDTH) % BLOCK]);
        // SAFETY: the row and every column exist, and nothing else is read.
        unsafe {
            if !grid.in_blocks {
                let columns = L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(grid.record(row, column(lane))),
                );
                for c in 0..T::COUNT {
                    components[c] = columns[c];
                }
            } else if L::PICKS {
                for index in 0..pick.part_count.min(BLOCK) {
                    let Part { wanted, lanes, group } = &pick.parts[index];
                    for c in 0..T::COUNT {
                        let block = grid.record(row, *group).wrapping_add(c * BLOCK);
                        components[c] = components[c].or_bits(L::read_picked(block, wanted, lanes));
                    }
                }
            } else {
                let places = each!(BLOCK, |lane| grid.in_block(row, column(lane)));
                for c in 0..T::COUNT {
                    components[c] =
                        L::load(&each!(BLOCK, |lane| places[lane].add(c * BLOCK).read()));
                }
            }
        }
        T::assemble(components)
    }
}

impl<T: Value> Rows<'_, T, true> {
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
