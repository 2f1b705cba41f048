//! Gives the members or the weights of sets as doubles: in the caller's memory if a loop can load them
//! from there, and else as a copy in a tile.

use crate::run::in_doubles::{DoubleStream, Tile, in_place};
use crate::run::operand::{Operand, Repeats, Typed};
use crate::run::tile::Region;
use crate::simd::{BLOCK, DoubleRows, Isa};
use crate::view::Components;
use crate::{Grid, Value};
use core::mem::MaybeUninit;

/// The groups in a tile. It is half as many as for floats, so that the tiles take the same stack.
pub const CHUNK: usize = 16;
/// The doubles that a tile has for each component.
pub const TILE_LENGTH: usize = CHUNK * BLOCK;
const DOUBLE: usize = size_of::<f64>();

/// The stack that a [`Side`] borrows: its tile, and the addresses that its stream refers to.
#[repr(C, align(64))]
pub struct Room<T: Value> {
    tile: MaybeUninit<<T as Components>::Array<[f64; TILE_LENGTH]>>,
    pointers: MaybeUninit<<T as Components>::Array<*mut f64>>,
}

impl<T: Value> Default for Room<T> {
    #[inline(always)]
    fn default() -> Self {
        Self { tile: MaybeUninit::uninit(), pointers: MaybeUninit::uninit() }
    }
}

/// The members or the weights, and a window on some of their rows and columns.
pub struct Side<'a, T: Value> {
    isa: Isa,
    grid: &'a Grid<'a, T>,
    /// The one value for all rows and columns, read before any output can overwrite it.
    only: Option<T::Array<f64>>,
    /// These are borrowed for as long as the grid, and are raw because the stream points into them.
    tile: Tile,
    pointers: *mut *mut f64,
    /// The first row, first column and columns in the tile, since averages make several passes.
    staged: Option<(usize, usize, usize)>,
    stream: DoubleStream,
    /// The bytes from one row of the window to the next.
    down: usize,
}

impl<'a, T: Value> Side<'a, T> {
    pub fn new(isa: Isa, grid: &'a Grid<'a, T>, room: &'a mut Room<T>) -> Self {
        let tile = Tile { first: room.tile.as_mut_ptr().cast(), length: TILE_LENGTH };
        let (pointers, operand) = (room.pointers.as_mut_ptr().cast(), Typed::from(grid).0);
        let first_row = grid.row(0).ok().filter(|_| grid.outer_stride == 0);
        let only = first_row.and_then(|row| row.shared_f64());
        // SAFETY: the room has a pointer for each component.
        let stream = unsafe { DoubleStream::over_tile(&operand, tile, pointers) };
        Self { isa, grid, only, tile, pointers, staged: None, stream, down: 0 }
    }

    #[inline(always)]
    fn operand(&self) -> Operand<'a> {
        Typed::from(self.grid).0
    }

    /// One element, or NaN if there is no such.
    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> T::Array<f64> {
        let stored = || self.grid.row(row).ok()?.get_f64(column);
        self.only.or_else(stored).unwrap_or(T::repeat(f64::NAN))
    }

    /// Writes `value` to `COUNT` places of the tile from `first`. The window must be moved afterwards.
    #[inline(always)]
    pub fn fill<const COUNT: usize>(&mut self, first: usize, value: T::Array<f64>) {
        assert!(first + COUNT <= TILE_LENGTH);
        self.staged = None;
        for c in 0..T::COUNT {
            let to = self.tile.component(c).wrapping_add(first).cast::<[f64; COUNT]>();
            // SAFETY: those places are within the tile's array for this component.
            unsafe { to.write([value[c]; COUNT]) };
        }
    }

    /// Moves the window to the tile, with its rows `apart` doubles from each other.
    #[inline(always)]
    pub fn show_tile(&mut self, apart: usize) {
        self.show_tile_of(Repeats::Nothing, apart);
    }

    #[inline(always)]
    fn show_tile_of(&mut self, repeats: Repeats, apart: usize) {
        let operand = Operand { repeats, ..self.operand() };
        // SAFETY: the room has a pointer for each component.
        self.stream = unsafe { DoubleStream::over_tile(&operand, self.tile, self.pointers) };
        self.down = apart * DOUBLE;
    }

    /// Moves the window to a region. A partial group is padded with its last element.
    ///
    /// # Safety
    /// The region exists and starts a group. It is either one row of up to [`CHUNK`] whole groups, or
    /// up to `CHUNK` rows of at most one group.
    pub unsafe fn open(&mut self, region: &Region) {
        let (operand, &Region { row, rows, first, count }) = (self.operand(), region);
        debug_assert!(count > 0 && rows * count.div_ceil(BLOCK) <= CHUNK);
        if self.grid.is_per_row() {
            // One group serves a whole row, and every column after these too.
            let (row, rows) = if self.only.is_some() { (0, 1) } else { (row, rows) };
            if self.staged != Some((row, 0, 0)) {
                for index in 0..rows {
                    self.fill::<BLOCK>(index * BLOCK, self.get(row + index, 0));
                }
                self.staged = Some((row, 0, 0));
            }
            self.show_tile_of(Repeats::Everything, if rows > 1 { BLOCK } else { 0 });
        } else if let Some(arrangement) = in_place(&operand).filter(|_| count >= BLOCK) {
            // SAFETY: the room has a pointer for each component.
            self.stream =
                unsafe { DoubleStream::over(&operand, region, arrangement, self.pointers) };
            self.down = operand.outer_stride;
        } else {
            if self.staged.replace((row, first, count)) != Some((row, first, count)) {
                for index in 0..rows {
                    let tile =
                        Tile { first: self.tile.first.wrapping_add(index * BLOCK), ..self.tile };
                    let part = Region { row: row + index, rows: 1, first, count };
                    // SAFETY: the row exists. It is the only one, or else takes one group of the tile.
                    unsafe { tile.gather(self.isa, &operand, &part) };
                }
            }
            self.show_tile(BLOCK);
        }
    }

    /// # Safety
    /// The window has that row, and the group of that column, which is a multiple of `L::WIDTH`.
    #[inline(always)]
    pub unsafe fn load<L: DoubleRows>(&self, row: usize, column: usize) -> T::Lanes<L> {
        // SAFETY: the stream is of this side's values, and the caller guarantees the group.
        unsafe { self.stream.load_below::<T, L, false>(row.wrapping_mul(self.down), column) }
    }
}
