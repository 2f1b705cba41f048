//! Weighted sets in memory, in the two shapes that averages come in.
//!
//! Both add up chunks of [`CHUNK`] terms in `f32` and the chunks in `f64`, since one long `f32`
//! sum shifts the mean of a tight cluster by degrees. Only the innermost loop is inlined.

use super::raw::{ANY, FLOAT, Form};
use super::stream::{PLANAR, Stream};
use super::tile::{self, Place, Region};
use super::{Block, Components, Grid, Value, View, agreed_len};
use crate::kernel::average::{Set, Sums};
use crate::simd::{BLOCK, Isa, Lanes, cold_path, each, inlined};
use crate::{ErrorKind, Result};
use core::mem::MaybeUninit;

/// Terms per lane in one `f32` sum, and groups in a tile.
const CHUNK: usize = 32;
/// Adding across lanes is slow enough to be worth doing only this often.
const CHUNKS_PER_FOLD: usize = 4;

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

type Tile<T> = MaybeUninit<[<T as Components>::Array<Block>; CHUNK]>;

/// The stack that a set borrows, for its members and its weights.
pub struct Staging<T: Value>(Tile<T>, Tile<f32>);

impl<T: Value> Default for Staging<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(MaybeUninit::uninit(), MaybeUninit::uninit())
    }
}

/// Supplies windows of a grid, through a tile unless the grid is planar.
struct Feed<'a, T: Value> {
    isa: Isa,
    grid: Grid<'a, T>,
    /// The first row, first column and columns in the tile, since averages make several passes.
    staged: (usize, usize, usize),
    shared: Option<T>,
    /// Borrowed for as long as the grid, and raw because windows point into it.
    tile: *mut Block,
}

impl<'a, T: Value> Feed<'a, T> {
    #[inline(always)]
    fn new(isa: Isa, grid: Grid<'a, T>, tile: &'a mut Tile<T>) -> Self {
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
        matches!(self.grid.first_row.form, Form::Planar | Form::Shared)
    }

    /// Columns `first..first + count` of `rows` rows from `row`. It lasts until the next call.
    ///
    /// # Safety
    /// Those elements exist, and `first` starts a group. They are at most [`CHUNK`] groups, or
    /// else whole groups of a direct feed in at most `CHUNK` rows.
    #[inline(always)]
    unsafe fn window(&mut self, row: usize, rows: usize, first: usize, count: usize) -> Window<T> {
        let (raw, outer_stride) = (&self.grid.first_row, self.grid.outer_stride);
        let (offset, whole) = (row * outer_stride, count.is_multiple_of(BLOCK));
        if raw.form == Form::Planar && whole {
            let step = raw.group_step();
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
        let (raw, outer_stride) = (&self.grid.first_row, self.grid.outer_stride);
        let (offset, repeats) =
            (row * outer_stride, raw.is_shared() && count.is_multiple_of(BLOCK));
        let (first, count) = if repeats { (0, count.min(BLOCK)) } else { (first, count) };
        let tile = self.tile;
        if (row, first, count) != self.staged {
            self.staged = (row, first, count);
            let region = Region { first, count, rows, offset, outer_stride };
            let raw = &self.shared.as_ref().map_or(*raw, |value| View::one(value).raw);
            // SAFETY: the caller vouches for the region, and for its fitting the tile.
            unsafe { tile::gather(self.isa, &Place::of(raw), region, tile) };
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
        let (member, weight) =
            unsafe { (members.load::<L, PLANAR>(0), weights.load::<L, PLANAR>(0)) };
        sums = Sums { terms: add(sums.terms, member, weight), weight: sums.weight + weight };
        members.advance();
        weights.advance();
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
        type Quad = crate::simd::portable::X4<false>;
        let mut folded = [[0.0; 4]; 4];
        for first in (0..=K).step_by(4) {
            for (i, halves) in folded.iter_mut().enumerate() {
                let lanes = self.terms.get(first + i).unwrap_or(&self.weight);
                (Quad::load(lanes) + Quad::load(&lanes[4..])).store(halves);
            }
            // SAFETY: these are its four rows.
            let [a, b, c, d] = unsafe { Quad::read_woven(folded.as_ptr().cast()) };
            ((a + c) + (b + d)).store(&mut folded[0]);
            for k in first..(first + 4).min(K + 1) {
                *totals.terms.get_mut(k).unwrap_or(&mut totals.weight) +=
                    f64::from(folded[0][k - first]);
            }
        }
    }
}

/// Many sets side by side: each column of a grid is a set, and each lane works on one.
pub struct Columns<'a, T: Value> {
    members: Feed<'a, T>,
    weights: Feed<'a, f32>,
    rows: usize,
    columns: usize,
    /// The first of the current columns.
    first: usize,
    /// `steps` rows of `width` columns from `start`.
    windows: (Window<T>, Window<f32>),
    start: usize,
    width: usize,
    steps: usize,
}

impl<'a, T: Value> Columns<'a, T> {
    /// Both grids must have the same rows, and `columns` columns.
    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: Grid<'a, T>,
        weights: Grid<'a, f32>,
        columns: usize,
        staging: &'a mut Staging<T>,
    ) -> Result<Self> {
        Ok(Self {
            rows: members.rows_with(&weights, columns)?,
            members: Feed::new(isa, members, &mut staging.0),
            weights: Feed::new(isa, weights, &mut staging.1),
            columns,
            first: 0,
            windows: (Window::empty(), Window::empty()),
            start: 0,
            width: 0,
            steps: 0,
        })
    }

    /// Moves to the sets in columns `first..first + L::WIDTH`.
    #[inline(always)]
    pub fn seek(&mut self, first: usize) {
        self.first = first;
    }

    /// Makes windows on the chunk at `row`, from the current group and as wide as they can be.
    #[inline(never)]
    fn open(&mut self, row: usize) {
        self.start = self.first - self.first % BLOCK;
        let left = self.columns.saturating_sub(self.start);
        self.steps = if left == 0 { 0 } else { self.rows.saturating_sub(row).min(CHUNK) };
        let direct = self.members.is_direct() && self.weights.is_direct();
        let widest = if direct { left } else { CHUNK / self.steps.max(1) * BLOCK };
        self.width = if left < BLOCK { left } else { left.min(widest) / BLOCK * BLOCK };
        let Self { start, width, steps, .. } = *self;
        // SAFETY: `new` checked the shape, and the region is cut to it and to the tile.
        self.windows = unsafe {
            (
                self.members.window(row, steps, start, width),
                self.weights.window(row, steps, start, width),
            )
        };
    }

    /// The sum of the chunk at `row`.
    #[inline(always)]
    fn chunk<L: Lanes, const K: usize>(
        &mut self,
        row: usize,
        add: &impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        let is_open = self.first.wrapping_sub(self.start) < self.width;
        if !is_open || self.rows > CHUNK {
            cold_path();
            self.open(row);
        }
        let column = (self.first - self.start) / L::WIDTH * L::WIDTH;
        // SAFETY: the windows hold the group of that column in `steps` rows.
        unsafe {
            add_chunk(
                (self.windows.0.column(column), self.windows.1.column(column)),
                self.steps,
                add,
            )
        }
    }

    /// Adds the other chunks to the first. `next` is given the row and the sums so far.
    #[inline(always)]
    fn over_chunks<L: Lanes, const K: usize>(
        &mut self,
        next: impl Fn(&mut Self, usize, [L; K]) -> Sums<L, K>,
    ) -> Sums<L, K> {
        let (mut row, mut so_far) = (0, [L::zero(); K]);
        let mut totals = None;
        loop {
            let sums = next(self, row, so_far);
            if self.rows <= CHUNK {
                return sums;
            }
            cold_path();
            let mut spilled = Spilled::default();
            spilled.add(0, sums);
            spilled.carry_into(totals.get_or_insert_default());
            row += CHUNK;
            if row >= self.rows {
                return spilled.load();
            }
            so_far = spilled.load::<L>().terms;
        }
    }
}

impl<T: Value, L: Lanes> Set<L, T::Lanes<L>> for Columns<'_, T> {
    #[inline(always)]
    fn sum<const K: usize>(
        &mut self,
        add: impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        self.over_chunks(
            #[inline(always)]
            |sets, row, _| sets.chunk(row, &add),
        )
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        if self.rows <= CHUNK {
            return self.chunk(
                0,
                &inlined(
                    #[inline(always)]
                    |sums, member, weight| add(sums, sums, member, weight),
                ),
            );
        }
        self.over_chunks(
            #[inline(always)]
            |sets, row, earlier: [L; K]| {
                let add = inlined(
                    #[inline(always)]
                    |sums: [L; K], member, weight| {
                        add(sums, each!(K, |k| earlier[k] + sums[k]), member, weight)
                    },
                );
                sets.chunk(row, &add)
            },
        )
    }
}

/// One set, spread over the lanes. Element `i` goes to partial sum `i % 8` on every back end.
pub struct Whole<'a, T: Value> {
    members: Feed<'a, T>,
    weights: Feed<'a, f32>,
    len: usize,
}

impl<'a, T: Value> Whole<'a, T> {
    /// The size of the set; 1 if both views hold one value for all.
    pub fn check(members: &View<'a, T>, weights: &View<'a, f32>) -> Result<usize> {
        Ok(match agreed_len(members.len(), weights.len())? {
            ANY => 1,
            len => len,
        })
    }

    /// As [`Self::check`], for a set that must not be empty.
    pub fn check_filled(members: &View<'a, T>, weights: &View<'a, f32>) -> Result<()> {
        ErrorKind::Empty.unless(Self::check(members, weights)? > 0)
    }

    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: View<'a, T>,
        weights: View<'a, f32>,
        staging: &'a mut Staging<T>,
    ) -> Result<Self> {
        let len = Self::check(&members, &weights)?;
        Ok(Self {
            members: Feed::new(isa, Grid::shared(members), &mut staging.0),
            weights: Feed::new(isa, Grid::shared(weights), &mut staging.1),
            len,
        })
    }

    /// The windows on one chunk, and its number of elements. Padding has no weight.
    #[inline(always)]
    fn open(&mut self, chunk: usize) -> (Window<T>, Window<f32>, usize) {
        let first = chunk * CHUNK * BLOCK;
        let count = self.len.saturating_sub(first).min(CHUNK * BLOCK);
        // SAFETY: `new` checked the length, and the region is cut to it and to one chunk.
        unsafe {
            (
                self.members.window(0, 1, first, count),
                self.weights.window(0, 1, first, count),
                count,
            )
        }
    }

    /// [`Set::sum`] before it is narrowed.
    #[inline(always)]
    pub fn sum_f64<L: Lanes, const K: usize>(
        &mut self,
        add: impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<f64, K> {
        let (mut totals, chunks) =
            (Sums { terms: [0.0; K], weight: 0.0 }, self.len.div_ceil(CHUNK * BLOCK));
        for first in (0..chunks).step_by(CHUNKS_PER_FOLD) {
            let mut partial = Spilled::default();
            for chunk in first..chunks.min(first + CHUNKS_PER_FOLD) {
                let (members, weights, count) = self.open(chunk);
                for part in 0..BLOCK / L::WIDTH {
                    let streams = (members.row(part * L::WIDTH), weights.row(part * L::WIDTH));
                    // SAFETY: the windows hold the chunk, padded to whole groups.
                    let sums = unsafe { add_chunk(streams, count.div_ceil(BLOCK), &add) };
                    partial.add(part * L::WIDTH, sums);
                }
            }
            partial.fold_into(&mut totals);
        }
        totals
    }
}

/// Every lane gets the same sums.
#[inline(always)]
fn broadcast<L: Lanes, const K: usize>(sums: Sums<f64, K>) -> Sums<L, K> {
    Sums {
        terms: each!(K, |k| L::splat(sums.terms[k] as f32)),
        weight: L::splat(sums.weight as f32),
    }
}

impl<T: Value, L: Lanes> Set<L, T::Lanes<L>> for Whole<'_, T> {
    #[inline(always)]
    fn sum<const K: usize>(
        &mut self,
        add: impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        broadcast(self.sum_f64(add))
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        let mut totals = Sums { terms: [0.0; K], weight: 0.0 };
        for chunk in 0..self.len.div_ceil(CHUNK * BLOCK) {
            let (members, weights, count) = self.open(chunk);
            for part in 0..count.div_ceil(CHUNK) {
                let (earlier, mut sums) = (broadcast::<L, K>(totals).terms, [L::zero(); K]);
                for index in part * CHUNK..count.min((part + 1) * CHUNK) {
                    // SAFETY: this is one of the chunk's elements.
                    let (member, weight) = unsafe {
                        (
                            members.column(index).load::<f32, PLANAR>(0),
                            weights.column(index).load::<f32, PLANAR>(0),
                        )
                    };
                    let member = T::from_first::<f32>(member).broadcast::<L>();
                    sums = add(sums, each!(K, |k| earlier[k] + sums[k]), member, L::splat(weight));
                    totals.weight += f64::from(weight);
                }
                for k in 0..K {
                    totals.terms[k] += f64::from(sums[k].first());
                }
            }
        }
        broadcast(totals)
    }
}
