//! Gives the members and weights of sets in planar form: in the caller's memory if they are planar
//! there, and else as a copy in a tile.

use super::chunks::CHUNK;
use super::planar::GroupStream;
use crate::Value;
use crate::run::operand::{Operand, Typed};
use crate::run::tile::{self, Region};
use crate::simd::{BLOCK, Isa, Lanes, MOST_LANES, each};
use crate::view::{Block, Components, FLOAT, Form};
use core::mem::MaybeUninit;

/// Part of a grid in planar form. The stream steps along the first row.
#[derive(Clone, Copy)]
pub(super) struct Window<T: Value> {
    pub along: GroupStream<T>,
    pub down: usize,
}

impl<T: Value> Window<T> {
    /// A window on a tile whose rows have `count` columns.
    #[inline(always)]
    pub fn over(tile: *mut Block, count: usize) -> Self {
        let along = GroupStream::over(tile);
        Self { along, down: count.div_ceil(BLOCK) * along.step }
    }

    /// Steps along the first row, from `lane` of each group.
    #[inline(always)]
    pub fn row(&self, lane: usize) -> GroupStream<T> {
        GroupStream { offset: self.along.offset + lane * FLOAT, ..self.along }
    }

    /// Steps down the rows, from the window's column `column`.
    #[inline(always)]
    pub fn column(&self, column: usize) -> GroupStream<T> {
        let offset = self.along.offset + column / BLOCK * self.along.step + column % BLOCK * FLOAT;
        GroupStream { offset, step: self.down, ..self.along }
    }
}

type Tile<T> = MaybeUninit<[<T as Components>::Array<Block>; CHUNK]>;

/// The stack that a set borrows, for its members and its weights.
pub struct SetTiles<T: Value>(Tile<T>, Tile<f32>);

impl<T: Value> Default for SetTiles<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(MaybeUninit::uninit(), MaybeUninit::uninit())
    }
}

/// The members or the weights, with their tile and a window on some of them.
pub(super) struct SideReader<'a, T: Value> {
    isa: Isa,
    operand: Operand<'a>,
    /// Borrowed for as long as the operand, and raw because the window points into it.
    tile: *mut Block,
    /// The first row, first column and columns in the tile, since averages make several passes.
    staged: (usize, usize, usize),
    pub window: Window<T>,
}

impl<'a, T: Value> SideReader<'a, T> {
    #[inline(always)]
    fn new(isa: Isa, operand: Typed<'a, T, false>, tile: &'a mut Tile<T>) -> Self {
        let tile = tile.as_mut_ptr().cast();
        Self { isa, operand: operand.0, tile, staged: (0, 0, 0), window: Window::over(tile, 0) }
    }

    /// Lends the tile to a caller that fills it and sets the window itself.
    #[inline(always)]
    pub fn tile(&mut self) -> &mut [MaybeUninit<Block>] {
        self.staged = (0, 0, 0);
        // SAFETY: the tile has that many blocks, and the window is not read while they are lent.
        unsafe { core::slice::from_raw_parts_mut(self.tile.cast(), CHUNK * T::COUNT) }
    }

    /// Where the tile starts.
    #[inline(always)]
    pub fn start(&self) -> *mut Block {
        self.tile
    }

    /// Whether it is planar or one shared value, so that any number of whole groups can be read
    /// without filling the tile.
    #[inline(always)]
    pub fn is_direct(&self) -> bool {
        self.operand.layout.form.is_planar() || self.operand.layout.form == Form::Shared
    }

    /// Moves the window to a region.
    ///
    /// # Safety
    /// The region exists and starts a group. It has at most [`CHUNK`] groups, or else whole groups
    /// of a direct side in at most `CHUNK` rows.
    #[inline(always)]
    pub unsafe fn open(&mut self, region: &Region) {
        let Operand { pointers, layout, outer_stride, .. } = self.operand;
        let is_whole = region.count.is_multiple_of(BLOCK);
        if is_whole && layout.form.is_planar() {
            let (along, step) = (&mut self.window.along, layout.spacing.group_step());
            for c in 0..T::COUNT {
                along.pointers[c] = pointers[c];
            }
            along.offset = region.row * outer_stride + region.first / BLOCK * step;
            (along.step, self.window.down) = (step, outer_stride);
        } else if is_whole && layout.form == Form::Shared {
            // SAFETY: the caller guarantees at most `CHUNK` rows, and this takes one group of each.
            unsafe { self.stage(&Region { first: 0, count: region.count.min(BLOCK), ..*region }) };
            self.window.along.step = 0;
        } else {
            // SAFETY: the caller guarantees that such a region exists and has at most `CHUNK` groups.
            unsafe { self.stage(region) };
        }
    }

    /// Moves the window to a copy of a region.
    ///
    /// # Safety
    /// The region exists, and has at most [`CHUNK`] groups.
    #[inline(never)]
    unsafe fn stage(&mut self, region: &Region) {
        let &Region { row, rows, first, count } = region;
        debug_assert!(rows * count.div_ceil(BLOCK) <= CHUNK);
        if (row, first, count) != self.staged && count > 0 {
            self.staged = (row, first, count);
            // SAFETY: the caller guarantees that the region exists and fits the tile.
            unsafe { tile::gather(self.isa, &self.operand, region, self.tile) };
        }
        self.window = Window::over(self.tile, count);
    }

    /// Moves the window to a copy of a region, and lends the copy to be changed.
    ///
    /// # Safety
    /// The region exists, and has at most [`CHUNK`] groups.
    #[inline(always)]
    unsafe fn copy(&mut self, region: &Region) -> &mut [Block] {
        // SAFETY: the caller guarantees that the region exists and fits the tile.
        unsafe { self.stage(region) };
        self.staged = (0, 0, 0);
        let blocks = region.rows * region.count.div_ceil(BLOCK) * T::COUNT;
        // SAFETY: those blocks were just filled, and the window is not read while they are lent.
        unsafe { core::slice::from_raw_parts_mut(self.tile, blocks) }
    }

    /// Sets the padding after `count` elements to zero.
    ///
    /// # Safety
    /// The window was last opened on one row of `count` elements.
    #[inline(always)]
    pub unsafe fn clear_padding(&mut self, count: usize) {
        const KEPT: [u32; 2 * BLOCK] = [!0, !0, !0, !0, !0, !0, !0, !0, 0, 0, 0, 0, 0, 0, 0, 0];
        if count.is_multiple_of(BLOCK) {
            return;
        }
        for c in 0..T::COUNT {
            // SAFETY: a partial group is always staged, so this is one of its blocks in the tile.
            let Block(lanes) = unsafe { &mut *self.tile.add(count / BLOCK * T::COUNT + c) };
            for lane in 0..BLOCK {
                let kept = KEPT[BLOCK - count % BLOCK + lane];
                lanes[lane] = f32::from_bits(lanes[lane].to_bits() & kept);
            }
        }
    }
}

/// Members and their weights.
pub(super) struct SetReader<'a, T: Value> {
    pub members: SideReader<'a, T>,
    pub weights: SideReader<'a, f32>,
    /// On a second try, what the weights in each of sixteen adjacent columns are multiplied by.
    pub factors: Option<[f32; MOST_LANES]>,
}

impl<'a, T: Value> SetReader<'a, T> {
    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: Typed<'a, T, false>,
        weights: Typed<'a, f32, false>,
        tiles: &'a mut SetTiles<T>,
    ) -> Self {
        Self {
            members: SideReader::new(isa, members, &mut tiles.0),
            weights: SideReader::new(isa, weights, &mut tiles.1),
            factors: None,
        }
    }

    /// Moves both windows to a region.
    ///
    /// # Safety
    /// The region exists and starts a group. It has at most [`CHUNK`] groups, unless this is the
    /// first try, both sides are direct, and it is whole groups in at most `CHUNK` rows.
    #[inline(always)]
    pub unsafe fn open(&mut self, region: &Region) {
        // SAFETY: the caller guarantees a region that both sides can open, on either try.
        unsafe {
            if let Some(factors) = self.factors {
                self.open_cleaned(region, factors);
            } else {
                self.members.open(region);
                self.weights.open(region);
            }
        }
    }

    /// Opens a copy with scaled weights, and a harmless value for each member of weight 0.
    ///
    /// # Safety
    /// The region exists, and has at most [`CHUNK`] groups.
    #[cold]
    #[inline(never)]
    unsafe fn open_cleaned(&mut self, region: &Region, factors: [f32; MOST_LANES]) {
        // SAFETY: the caller guarantees that the region exists and fits the tiles.
        let (members, weights) = unsafe { (self.members.copy(region), self.weights.copy(region)) };
        let harmless = T::default();
        clean(members, harmless.floats(), weights, factors, region.count.div_ceil(BLOCK));
    }
}

/// Gives the members of weight 0 these components, and then scales the weights.
#[inline(never)]
fn clean(
    members: &mut [Block],
    harmless: &[f32],
    weights: &mut [Block],
    factors: [f32; MOST_LANES],
    groups_in_row: usize,
) {
    for (group, Block(weights)) in weights.iter_mut().enumerate() {
        let left_out = each!(BLOCK, |lane| weights[lane] == 0.0);
        for (c, &stand_in) in harmless.iter().enumerate() {
            let Block(lanes) = &mut members[group * harmless.len() + c];
            *lanes = each!(BLOCK, |lane| if left_out[lane] { stand_in } else { lanes[lane] });
        }
        let factors = &factors[group % groups_in_row % 2 * BLOCK..];
        *weights = each!(BLOCK, |lane| weights[lane] * factors[lane]);
    }
}

impl SideReader<'_, f32> {
    /// The largest magnitude in each column of a region, counted modulo 16. The window must be opened again afterwards.
    ///
    /// # Safety
    /// The region exists.
    #[inline(never)]
    pub unsafe fn largest(&mut self, whole: &Region) -> [f32; MOST_LANES] {
        let mut largest = [[0.0; BLOCK]; 2];
        for row in whole.row..whole.row + whole.rows {
            for chunk in 0..whole.count.div_ceil(CHUNK * BLOCK) {
                let done = chunk * CHUNK * BLOCK;
                let count = (whole.count - done).min(CHUNK * BLOCK);
                let part = Region { row, rows: 1, first: whole.first + done, count };
                // SAFETY: it is a part of the region that fits the tile.
                for (group, Block(lanes)) in unsafe { self.copy(&part) }.iter().enumerate() {
                    let most = &mut largest[group % 2];
                    *most = each!(BLOCK, |lane| Lanes::max(lanes[lane].abs(), most[lane]));
                }
            }
        }
        bytemuck::cast(largest)
    }
}
