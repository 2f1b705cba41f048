//! The members and weights of sets in planar form: where they lie, or through tiles.

use super::CHUNK;
use crate::Value;
use crate::run::operand::{Operand, Typed};
use crate::run::stream::Stream;
use crate::run::tile::{self, Region};
use crate::simd::{BLOCK, Isa, Lanes, each};
use crate::view::{Block, Components, FLOAT, Form, read_float};
use core::mem::MaybeUninit;

/// Part of a grid in planar form. The stream steps along the first row.
#[derive(Clone, Copy)]
pub(super) struct Window<T: Value> {
    pub along: Stream<T>,
    pub down: usize,
}

impl<T: Value> Window<T> {
    /// On a tile whose rows have `count` columns.
    #[inline(always)]
    pub fn over(tile: *mut Block, count: usize) -> Self {
        let along = Stream::over(tile);
        Self { along, down: count.div_ceil(BLOCK) * along.step }
    }

    /// Steps along the first row, from `lane` of each group.
    #[inline(always)]
    pub fn row(&self, lane: usize) -> Stream<T> {
        Stream { offset: self.along.offset + lane * FLOAT, ..self.along }
    }

    /// Steps down the rows, from the window's column `column`.
    #[inline(always)]
    pub fn column(&self, column: usize) -> Stream<T> {
        let offset = self.along.offset + column / BLOCK * self.along.step + column % BLOCK * FLOAT;
        Stream { offset, step: self.down, ..self.along }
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
pub(super) struct Side<'a, T: Value> {
    isa: Isa,
    operand: Operand<'a>,
    /// Borrowed for as long as the operand, and raw because the window points into it.
    tile: *mut Block,
    /// The first row, first column and columns in the tile, since averages make several passes.
    staged: (usize, usize, usize),
    pub window: Window<T>,
}

impl<'a, T: Value> Side<'a, T> {
    #[inline(always)]
    fn new(isa: Isa, operand: Typed<'a, T, false>, tile: &'a mut Tile<T>) -> Self {
        let tile = tile.as_mut_ptr().cast();
        Self { isa, operand: operand.0, tile, staged: (0, 0, 0), window: Window::over(tile, 0) }
    }

    /// The tile, for one that fills it and sets the window itself.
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

    /// Whether whole groups take no more of the tile than one group a row.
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
            // SAFETY: that is one group in each of the rows.
            unsafe { self.stage(&Region { first: 0, count: region.count.min(BLOCK), ..*region }) };
            self.window.along.step = 0;
        } else {
            // SAFETY: the caller vouches that such a region fits.
            unsafe { self.stage(region) };
        }
    }

    /// Moves the window to a copy of a region.
    ///
    /// # Safety
    /// The region exists, and has at most [`CHUNK`] groups.
    #[inline(never)]
    unsafe fn stage(&mut self, region: &Region) {
        let &Region { row, first, count, .. } = region;
        if (row, first, count) != self.staged && count > 0 {
            self.staged = (row, first, count);
            // SAFETY: the caller vouches for the region, and for its fitting the tile.
            unsafe { tile::gather(self.isa, &self.operand, region, self.tile) };
        }
        self.window = Window::over(self.tile, count);
    }

    /// [`Self::stage`], giving the copy to be changed.
    ///
    /// # Safety
    /// As for that.
    #[inline(always)]
    unsafe fn copy(&mut self, region: &Region) -> &mut [Block] {
        // SAFETY: the contract is the same.
        unsafe { self.stage(region) };
        self.staged = (0, 0, 0);
        let blocks = region.rows * region.count.div_ceil(BLOCK) * T::COUNT;
        // SAFETY: those blocks were just filled, and the window is not read while they are lent.
        unsafe { core::slice::from_raw_parts_mut(self.tile, blocks) }
    }

    /// Sets the padding after `count` elements to zero.
    ///
    /// # Safety
    /// The window was opened on one row of that many.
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
pub(super) struct Source<'a, T: Value> {
    pub members: Side<'a, T>,
    pub weights: Side<'a, f32>,
    /// On a second try, what each lane's weights are multiplied by.
    pub factors: Option<[f32; BLOCK]>,
}

impl<'a, T: Value> Source<'a, T> {
    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: Typed<'a, T, false>,
        weights: Typed<'a, f32, false>,
        tiles: &'a mut SetTiles<T>,
    ) -> Self {
        Self {
            members: Side::new(isa, members, &mut tiles.0),
            weights: Side::new(isa, weights, &mut tiles.1),
            factors: None,
        }
    }

    /// Moves both windows to a region.
    ///
    /// # Safety
    /// As for [`Side::open`]. On a second try the region has at most [`CHUNK`] groups.
    #[inline(always)]
    pub unsafe fn open(&mut self, region: &Region) {
        // SAFETY: the contract is the same.
        unsafe {
            if let Some(factors) = self.factors {
                self.open_cleaned(region, factors);
            } else {
                self.members.open(region);
                self.weights.open(region);
            }
        }
    }

    /// Opens a copy with scaled weights, and a harmless value for each member that has none.
    ///
    /// # Safety
    /// As for [`Side::stage`].
    #[cold]
    #[inline(never)]
    unsafe fn open_cleaned(&mut self, region: &Region, factors: [f32; BLOCK]) {
        // SAFETY: the contract is the same.
        let (members, weights) = unsafe { (self.members.copy(region), self.weights.copy(region)) };
        let harmless = T::default();
        clean(members, harmless.floats(), weights, factors);
    }
}

/// Gives the members of weight 0 these components, and then scales the weights.
#[inline(never)]
fn clean(members: &mut [Block], harmless: &[f32], weights: &mut [Block], factors: [f32; BLOCK]) {
    for (group, Block(weights)) in weights.iter_mut().enumerate() {
        let left_out = each!(BLOCK, |lane| weights[lane] == 0.0);
        for (c, &stand_in) in harmless.iter().enumerate() {
            let Block(lanes) = &mut members[group * harmless.len() + c];
            *lanes = each!(BLOCK, |lane| if left_out[lane] { stand_in } else { lanes[lane] });
        }
        *weights = each!(BLOCK, |lane| weights[lane] * factors[lane]);
    }
}

impl Side<'_, f32> {
    /// The value that stands for all, if it is one.
    #[inline(always)]
    pub fn shared(&self) -> Option<f32> {
        let Operand { pointers, layout, outer_stride, .. } = self.operand;
        // SAFETY: a shared view has an element.
        let read = || unsafe { read_float(pointers[0], layout.spacing.double) } as f32;
        (layout.form == Form::Shared && outer_stride == 0).then(read)
    }

    /// The largest magnitude in each lane of a region. The window must be opened again afterwards.
    ///
    /// # Safety
    /// The region exists.
    #[inline(never)]
    pub unsafe fn largest(&mut self, whole: &Region) -> [f32; BLOCK] {
        let mut largest = [0.0; BLOCK];
        for row in whole.row..whole.row + whole.rows {
            for chunk in 0..whole.count.div_ceil(CHUNK * BLOCK) {
                let done = chunk * CHUNK * BLOCK;
                let count = (whole.count - done).min(CHUNK * BLOCK);
                let part = Region { row, rows: 1, first: whole.first + done, count };
                // SAFETY: it is a part of the region that fits the tile.
                for Block(lanes) in unsafe { self.copy(&part) } {
                    largest = each!(BLOCK, |lane| Lanes::max(lanes[lane].abs(), largest[lane]));
                }
            }
        }
        largest
    }
}
