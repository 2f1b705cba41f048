//! The loop over weighted sets in memory, in the two shapes that averages come in.
//!
//! Both add up chunks of [`CHUNK`] terms in `f32` and the chunks in `f64`, since one long `f32`
//! sum shifts the mean of a tight cluster by degrees. Only the innermost loop is inlined.

mod columns;
mod one;

pub use columns::ColumnSets;
pub use one::OneSet;

use super::operand::Typed;
use super::stream::Stream;
use super::tile::{self, Region};
use crate::kernel::average::Sums;
use crate::simd::{BLOCK, Isa, Lanes, Quad, each};
use crate::view::{Block, Components, FLOAT};
use crate::{Grid, Value, View};
use core::mem::MaybeUninit;

/// Terms per lane in one `f32` sum, and groups in a tile.
const CHUNK: usize = 32;

/// Part of a grid in planar form. The stream steps along the first row.
#[derive(Clone, Copy)]
struct Window<T: Value> {
    along: Stream<T>,
    down: usize,
}

impl<T: Value> Window<T> {
    fn empty() -> Self {
        Self { along: Stream::over(core::ptr::null_mut()), down: 0 }
    }

    /// Steps along the first row, from `lane` of each group.
    #[inline(always)]
    fn row(&self, lane: usize) -> Stream<T> {
        Stream { offset: self.along.offset + lane * FLOAT, ..self.along }
    }

    /// Steps down the rows, from the window's column `column`.
    #[inline(always)]
    fn column(&self, column: usize) -> Stream<T> {
        let offset = self.along.offset + column / BLOCK * self.along.step + column % BLOCK * FLOAT;
        Stream { offset, step: self.down, ..self.along }
    }
}

type WindowTile<T> = MaybeUninit<[<T as Components>::Array<Block>; CHUNK]>;

/// The stack that a set borrows, for its members and its weights.
pub struct SetTiles<T: Value>(WindowTile<T>, WindowTile<f32>);

impl<T: Value> Default for SetTiles<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(MaybeUninit::uninit(), MaybeUninit::uninit())
    }
}

/// Supplies windows of a grid, through a tile unless the grid is planar.
struct Windows<'a, T: Value> {
    isa: Isa,
    grid: Grid<'a, T>,
    /// The first row, first column and columns in the tile, since averages make several passes.
    staged: (usize, usize, usize),
    shared: Option<T>,
    /// Borrowed for as long as the grid, and raw because windows point into it.
    tile: *mut Block,
}

impl<'a, T: Value> Windows<'a, T> {
    #[inline(always)]
    fn new(isa: Isa, grid: Grid<'a, T>, tile: &'a mut WindowTile<T>) -> Self {
        Self {
            isa,
            grid,
            staged: (0, 0, 0),
            shared: grid.only_value(),
            tile: tile.as_mut_ptr().cast(),
        }
    }

    /// Whether whole groups take no more of the tile than one group a row.
    fn is_direct(&self) -> bool {
        self.grid.first_row.layout.form.is_planar() || self.grid.is_per_row()
    }

    /// ColumnSets `first..first + count` of `rows` rows from `row`. It lasts until the next call.
    ///
    /// # Safety
    /// Those elements exist, and `first` starts a group. They are at most [`CHUNK`] groups, or
    /// else whole groups of a direct grid in at most `CHUNK` rows.
    #[inline(always)]
    unsafe fn window(&mut self, row: usize, rows: usize, first: usize, count: usize) -> Window<T> {
        let (raw, outer_stride) = (&self.grid.first_row, self.grid.outer_stride);
        let (offset, whole) = (row * outer_stride, count.is_multiple_of(BLOCK));
        if raw.layout.form.is_planar() && whole {
            let step = raw.layout.spacing.group_step();
            let along =
                Stream { pointers: raw.pointers, offset: offset + first / BLOCK * step, step };
            return Window { along, down: outer_stride };
        }
        // SAFETY: the contract is the same.
        unsafe { self.stage(row, rows, first, count) }
    }

    /// # Safety
    /// As for [`Self::window`].
    #[inline(never)]
    unsafe fn stage(&mut self, row: usize, rows: usize, first: usize, count: usize) -> Window<T> {
        let repeats = self.grid.is_per_row() && count.is_multiple_of(BLOCK);
        let (first, count) = if repeats { (0, count.min(BLOCK)) } else { (first, count) };
        let tile = self.tile;
        if (row, first, count) != self.staged && count > 0 {
            self.staged = (row, first, count);
            let grid =
                self.shared.as_ref().map_or(self.grid, |value| Grid::shared(View::one(value)));
            // SAFETY: the caller vouches for the region, and for its fitting the tile.
            unsafe {
                tile::gather(
                    self.isa,
                    &Typed::from(&grid).0,
                    &Region { row, rows, first, count },
                    tile,
                )
            };
        }
        let groups = Stream::over(tile);
        let along = Stream { step: if repeats { 0 } else { groups.step }, ..groups };
        Window { along, down: count.div_ceil(BLOCK) * groups.step }
    }
}

/// The sum of `steps` terms.
///
/// # Safety
/// Both streams are planar, with `L::WIDTH` readable lanes at each of `steps` steps.
#[inline(always)]
unsafe fn add_chunk<T: Value, L: Lanes, const K: usize>(
    (mut members, mut weights): (Stream<T>, Stream<f32>),
    steps: usize,
    add: &impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
) -> Sums<L, K> {
    let mut sums = Sums { terms: [L::zero(); K], weight: L::zero() };
    for _ in 0..steps {
        // SAFETY: this is one of the steps.
        let (member, weight) = unsafe { (members.read::<L>(), weights.read::<L>()) };
        sums = Sums { terms: add(sums.terms, member, weight), weight: sums.weight + weight };
        (members, weights) = (members.after(1), weights.after(1));
    }
    sums
}

/// The sums of each lane, out of their registers.
type Spilled<F, const K: usize> = Sums<[F; BLOCK], K>;

impl<F: Copy + Default, const K: usize> Default for Spilled<F, K> {
    #[inline(always)]
    fn default() -> Self {
        Self { terms: [[F::default(); BLOCK]; K], weight: [F::default(); BLOCK] }
    }
}

impl<const K: usize> Spilled<f32, K> {
    #[inline(always)]
    fn add<L: Lanes>(&mut self, lane: usize, sums: Sums<L, K>) {
        for k in 0..K {
            (L::load(&self.terms[k][lane..]) + sums.terms[k]).store(&mut self.terms[k][lane..]);
        }
        (L::load(&self.weight[lane..]) + sums.weight).store(&mut self.weight[lane..]);
    }

    #[inline(always)]
    fn load<L: Lanes>(&self) -> Sums<L, K> {
        Sums { terms: each!(K, |k| L::load(&self.terms[k])), weight: L::load(&self.weight) }
    }

    /// Adds each lane to its total, and replaces it with that total.
    #[inline(never)]
    fn carry_into(&mut self, totals: &mut Spilled<f64, K>) {
        let parts = self.terms.as_flattened_mut().iter_mut().chain(&mut self.weight);
        for (part, total) in
            parts.zip(totals.terms.as_flattened_mut().iter_mut().chain(&mut totals.weight))
        {
            *total += f64::from(*part);
            *part = *total as f32;
        }
    }

    /// Adds all lanes to one total, in a fixed order.
    #[inline(never)]
    fn fold_into(&self, totals: &mut Sums<f64, K>) {
        for first in (0..=K).step_by(4) {
            let [a, b, c, d] = Quad::transpose(each!(4, |i| {
                let [low, high]: [Quad; 2] =
                    bytemuck::cast(*self.terms.get(first + i).unwrap_or(&self.weight));
                low + high
            }));
            let folded = ((a + c) + (b + d)).to_array();
            for k in first..(first + 4).min(K + 1) {
                *totals.terms.get_mut(k).unwrap_or(&mut totals.weight) +=
                    f64::from(folded[k - first]);
            }
        }
    }
}
