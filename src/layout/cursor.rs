//! Safe loads and stores of lanes at any place in a view, for loops that are not element-wise.

use super::raw::{FLOAT, Form, Raw};
use super::stream::{PACKED, PLANAR, Sink, Stream};
use super::tile::{self, Place, Region};
use super::{Block, Grid, GridMut, Value, View, ViewMut};
use crate::simd::{BLOCK, Isa, Lanes, cold_path};
use core::mem::MaybeUninit;

/// The first element of each run of `L::WIDTH` among `count`.
#[inline(always)]
pub fn lane_starts<L: Lanes>(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(L::WIDTH)
}

/// Loads lanes from a view or a grid.
#[derive(Clone, Copy)]
pub struct Reader<'a, T: Value> {
    isa: Isa,
    grid: Grid<'a, T>,
    /// A value for all rows and columns, read before anything can be written over it.
    shared: Option<T>,
}

/// Stores lanes to a view or a grid.
#[derive(Clone, Copy)]
pub struct Writer<'a, T: Value> {
    isa: Isa,
    grid: GridMut<'a, T>,
}

/// Where elements `first..first + L::WIDTH` of a row are, if they exist and `form` is the row's.
#[inline(always)]
fn whole_lanes<T: Value, L: Lanes>(
    grid: &Grid<'_, T>,
    row: usize,
    first: usize,
    form: Form,
) -> Option<Stream<T>> {
    let raw = &grid.first_row;
    let exists = row < grid.rows && first < raw.len && L::WIDTH <= raw.len - first;
    if raw.form != form || !exists || !first.is_multiple_of(L::WIDTH) {
        return None;
    }
    let within_group = first % BLOCK * if form == Form::Packed { T::COUNT * FLOAT } else { FLOAT };
    let offset = row * grid.outer_stride + first / BLOCK * raw.group_step() + within_group;
    Some(Stream { pointers: raw.pointers, offset, step: 0 })
}

/// The part of elements `first..first + width` of a row that exists.
#[inline(always)]
fn existing<T: Value>(
    grid: &Grid<'_, T>,
    row: usize,
    first: usize,
    width: usize,
) -> Option<Region> {
    let Raw { len, form, .. } = grid.first_row;
    let exists = row < grid.rows && first < len && form != Form::Discarded;
    exists.then(|| Region {
        offset: row * grid.outer_stride,
        ..Region::run(first, width.min(len - first))
    })
}

/// Moves part of one group between a view and `blocks`, towards the view if `OUT`. A row's tail
/// comes up once a row, so the usual forms skip the general transfer, which costs ten times more.
///
/// # Safety
/// As for [`tile::scatter`] if `OUT`, else [`tile::gather`], with a region of at most one group.
#[inline(never)]
unsafe fn transfer_part<T: Value, const OUT: bool>(
    isa: Isa,
    raw: &Raw<T>,
    region: Region,
    blocks: *mut Block,
) {
    let packed = matches!(T::COUNT, 3 | 4) && raw.form == Form::Packed;
    if !(packed || raw.form == Form::Planar) || region.first % BLOCK + region.count > BLOCK {
        let transfer = if OUT { tile::scatter } else { tile::gather };
        // SAFETY: the contract is the same.
        return unsafe { transfer(isa, &Place::of(raw), region, blocks) };
    }
    let step = if packed { T::COUNT * FLOAT } else { FLOAT };
    let start =
        region.offset + region.first / BLOCK * raw.group_step() + region.first % BLOCK * step;
    for c in 0..T::COUNT {
        let (memory, block) = (raw.pointers[c].wrapping_add(start), blocks.wrapping_add(c));
        // SAFETY: within a group of either form, each element is `step` bytes after the last.
        unsafe {
            if !OUT {
                block.write(Block([T::NEUTRAL[c]; BLOCK]));
            }
            for lane in 0..region.count.min(BLOCK) {
                let (float, slot) =
                    (memory.add(lane * step).cast::<f32>(), &raw mut (*block).0[lane]);
                if OUT { float.write(slot.read()) } else { slot.write(float.read()) }
            }
        }
    }
}

impl<'a, T: Value> Reader<'a, T> {
    #[inline(always)]
    pub fn new(isa: Isa, view: View<'a, T>) -> Self {
        Self::of_grid(isa, Grid::shared(view))
    }

    #[inline(always)]
    pub fn of_grid(isa: Isa, grid: Grid<'a, T>) -> Self {
        Self { isa, grid, shared: grid.only_value() }
    }

    /// Elements `first..first + L::WIDTH`, with padding for those that do not exist.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, first: usize) -> T::Lanes<L> {
        self.load_row::<L>(0, first)
    }

    #[inline(always)]
    pub fn load_row<L: Lanes>(&self, row: usize, first: usize) -> T::Lanes<L> {
        if let Some(stream) = whole_lanes::<T, L>(&self.grid, row, first, Form::Planar) {
            // SAFETY: the lanes exist, are within one group, and a grid is readable.
            return unsafe { stream.load::<L, PLANAR>(0) };
        }
        if let Some(value) = self.shared {
            return value.broadcast::<L>();
        }
        if matches!(T::COUNT, 3 | 4)
            && let Some(stream) = whole_lanes::<T, L>(&self.grid, row, first, Form::Packed)
        {
            // SAFETY: as above.
            return unsafe { stream.load::<L, PACKED>(0) };
        }
        cold_path();
        Block::load::<T, L>(self.staged(row, first, L::WIDTH).as_ref(), 0)
    }

    #[inline(never)]
    fn staged(&self, row: usize, first: usize, width: usize) -> T::Array<Block> {
        let mut blocks = T::repeat(Block([0.0; BLOCK]));
        match existing(&self.grid, row, first, width) {
            // SAFETY: the region exists, and is at most one group.
            Some(region) => unsafe {
                let tile = blocks.as_mut().as_mut_ptr();
                transfer_part::<T, false>(self.isa, &self.grid.first_row, region, tile);
            },
            None => (0..T::COUNT).for_each(|c| blocks[c] = Block([T::NEUTRAL[c]; BLOCK])),
        }
        blocks
    }
}

impl<'a, T: Value> Writer<'a, T> {
    #[inline(always)]
    pub fn new(isa: Isa, view: ViewMut<'a, T>) -> Self {
        Self::of_grid(isa, view.into())
    }

    #[inline(always)]
    pub fn of_grid(isa: Isa, grid: GridMut<'a, T>) -> Self {
        Self { isa, grid }
    }

    #[inline(always)]
    pub fn is_discarded(&self) -> bool {
        self.grid.0.first_row.form == Form::Discarded
    }

    /// To those of elements `first..first + L::WIDTH` that exist.
    #[inline(always)]
    pub fn store<L: Lanes>(&self, first: usize, value: T::Lanes<L>) {
        self.store_row::<L>(0, first, value);
    }

    #[inline(always)]
    pub fn store_row<L: Lanes>(&self, row: usize, first: usize, value: T::Lanes<L>) {
        let grid = &self.grid.0;
        if let Some(stream) = whole_lanes::<T, L>(grid, row, first, Form::Planar) {
            // SAFETY: the lanes exist, are within one group, and a mutable grid is writable.
            return unsafe { Sink::<L>::store::<PLANAR>(&stream, 0, value) };
        }
        if matches!(T::COUNT, 3 | 4)
            && let Some(stream) = whole_lanes::<T, L>(grid, row, first, Form::Packed)
        {
            // SAFETY: as above.
            return unsafe { Sink::<L>::store::<PACKED>(&stream, 0, value) };
        }
        if let Some(region) = existing(grid, row, first, L::WIDTH) {
            cold_path();
            let mut storage = MaybeUninit::<T::Array<Block>>::uninit();
            let blocks = storage.as_mut_ptr().cast::<Block>();
            // SAFETY: the storage is one group, and the region exists and is no longer than the
            // lanes that are stored in it.
            unsafe {
                Sink::<L>::store::<PLANAR>(&Stream::<T>::over(blocks), 0, value);
                transfer_part::<T, true>(self.isa, &grid.first_row, region, blocks);
            }
        }
    }
}
