//! Weighted sets in memory, in the two shapes that averages come in.
//!
//! Both add up chunks of [`CHUNK`] terms in `f32` and then combine the chunks more exactly, since
//! one long `f32` sum shifts the mean of a tight cluster by degrees.

use super::raw::{ANY, FLOAT, Form};
use super::stream::Stream;
use super::tile::{self, Place, Region};
use super::{Block, Grid, Value, View, agreed_len};
use crate::kernel::average::{Set, Sums};
use crate::simd::{BLOCK, Isa, Lanes, each, inlined};
use crate::{ErrorKind, Result};
use core::mem::MaybeUninit;

/// Terms per lane in one `f32` sum.
const CHUNK: usize = 32;

/// Supplies chunks of a grid as planar streams, through a tile unless they already are.
struct Feed<'a, T: Value> {
    isa: Isa,
    grid: Grid<'a, T>,
    /// The row, first column and columns in the tile; most averages pass over a set repeatedly.
    staged: (usize, usize, usize),
    tile: MaybeUninit<[T::Array<Block>; CHUNK]>,
}

impl<'a, T: Value> Feed<'a, T> {
    #[inline(always)]
    fn new(isa: Isa, grid: Grid<'a, T>) -> Self {
        Self { isa, grid, staged: (0, 0, 0), tile: MaybeUninit::uninit() }
    }

    /// Columns `first..first + count` of `rows` rows from `row`, as a stream that steps `down`
    /// the rows or else along the groups. It lasts until the next call.
    ///
    /// # Safety
    /// Those elements exist, `first` starts a group, and they are at most [`CHUNK`] groups.
    #[inline(always)]
    unsafe fn stream(
        &mut self,
        row: usize,
        rows: usize,
        first: usize,
        count: usize,
        down: bool,
    ) -> Stream<T> {
        let (raw, outer_stride) = (&self.grid.first_row, self.grid.outer_stride);
        if raw.form == Form::Planar && count.is_multiple_of(BLOCK) {
            let offset = row * outer_stride + first / BLOCK * raw.group_step();
            let step = if down { outer_stride } else { raw.group_step() };
            return Stream { pointers: raw.pointers, offset, step };
        }
        let key = (row, if raw.is_shared() { 0 } else { first }, count);
        let tile = self.tile.as_mut_ptr().cast::<Block>();
        if key != self.staged {
            self.staged = key;
            let region = Region { first, count, rows, offset: row * outer_stride, outer_stride };
            // SAFETY: the caller vouches for the region, and for its fitting the tile.
            unsafe { tile::gather(self.isa, &Place::of(raw), region, tile) };
        }
        Stream::over(tile)
    }
}

/// The sum of `steps` terms.
///
/// # Safety
/// Both streams are planar, with `steps` readable groups.
#[inline(always)]
unsafe fn add_chunk<T: Value, L: Lanes, const K: usize>(
    (mut members, mut weights): (Stream<T>, Stream<f32>),
    steps: usize,
    add: &impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
) -> Sums<L, K> {
    let mut sums = Sums { terms: [L::zero(); K], weight: L::zero() };
    for _ in 0..steps {
        // SAFETY: this is one of the `steps` groups.
        let (member, weight) =
            unsafe { (members.load::<L, false>(0), weights.load::<L, false>(0)) };
        sums = Sums { terms: add(sums.terms, member, weight), weight: sums.weight + weight };
        members.advance();
        weights.advance();
    }
    sums
}

#[inline(always)]
fn from_lane<T: Value>(stream: Stream<T>, lane: usize) -> Stream<T> {
    Stream { offset: stream.offset + lane * FLOAT, ..stream }
}

/// Many sets side by side: each column of a grid is a set, and each lane works on one.
pub struct Columns<'a, T: Value> {
    members: Feed<'a, T>,
    weights: Feed<'a, f32>,
    rows: usize,
    columns: usize,
    first: usize,
}

impl<'a, T: Value> Columns<'a, T> {
    /// Both grids must have the same rows, and `columns` columns.
    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: Grid<'a, T>,
        weights: Grid<'a, f32>,
        columns: usize,
    ) -> Result<Self> {
        let rows = members.rows_with(&weights, columns)?;
        Ok(Self {
            members: Feed::new(isa, members),
            weights: Feed::new(isa, weights),
            rows,
            columns,
            first: 0,
        })
    }

    /// Moves to the sets in columns `first..first + L::WIDTH`.
    #[inline(always)]
    pub fn seek(&mut self, first: usize) {
        self.first = first;
    }

    /// The sum of up to [`CHUNK`] rows from `row`.
    #[inline(always)]
    fn chunk<L: Lanes, const K: usize>(
        &mut self,
        row: usize,
        add: &impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        let (group, lane) =
            (self.first - self.first % BLOCK, self.first % BLOCK / L::WIDTH * L::WIDTH);
        let (rows, count) = (
            self.rows.saturating_sub(row).min(CHUNK),
            self.columns.saturating_sub(group).min(BLOCK),
        );
        let rows = if count == 0 { 0 } else { rows };
        // SAFETY: `new` checked the shape, the region is cut to it, and each row is one group.
        unsafe {
            let members = from_lane(self.members.stream(row, rows, group, count, true), lane);
            let weights = from_lane(self.weights.stream(row, rows, group, count, true), lane);
            add_chunk((members, weights), rows, add)
        }
    }
}

/// A running sum with Kahan's compensation.
#[derive(Clone, Copy)]
struct Compensated<L> {
    sum: L,
    excess: L,
}

impl<L: Lanes> Compensated<L> {
    #[inline(always)]
    fn plus(self, term: L) -> Self {
        let term = term - self.excess;
        let sum = self.sum + term;
        Self { sum, excess: (sum - self.sum) - term }
    }
}

/// The sums of the chunks so far.
#[derive(Clone, Copy)]
struct Totals<L, const K: usize> {
    terms: [Compensated<L>; K],
    weight: Compensated<L>,
}

impl<L: Lanes, const K: usize> Totals<L, K> {
    #[inline(always)]
    fn new(first: Sums<L, K>) -> Self {
        let terms = each!(K, |k| Compensated { sum: first.terms[k], excess: L::zero() });
        Self { terms, weight: Compensated { sum: first.weight, excess: L::zero() } }
    }

    #[inline(always)]
    fn plus(self, chunk: Sums<L, K>) -> Self {
        Self {
            terms: each!(K, |k| self.terms[k].plus(chunk.terms[k])),
            weight: self.weight.plus(chunk.weight),
        }
    }

    #[inline(always)]
    fn sums(self) -> Sums<L, K> {
        Sums { terms: each!(K, |k| self.terms[k].sum), weight: self.weight.sum }
    }
}

impl<T: Value, L: Lanes> Set<L, T::Lanes<L>> for Columns<'_, T> {
    #[inline(always)]
    fn sum<const K: usize>(
        &mut self,
        add: impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        // One call site for `add`, which may be long; the totals stay off the path of one chunk.
        let mut totals = None::<Totals<L, K>>;
        let mut row = 0;
        loop {
            let sums = self.chunk(row, &add);
            if self.rows <= CHUNK {
                return sums;
            }
            let so_far = match totals {
                Some(earlier) => earlier.plus(sums),
                None => Totals::new(sums),
            };
            row += CHUNK;
            if row >= self.rows {
                return so_far.sums();
            }
            totals = Some(so_far);
        }
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        let first = self.chunk(
            0,
            &inlined(
                #[inline(always)]
                |sums, member, weight| add(sums, sums, member, weight),
            ),
        );
        if self.rows <= CHUNK {
            return first;
        }
        let mut totals = Totals::new(first);
        for chunk in 1..self.rows.div_ceil(CHUNK) {
            let earlier = totals.sums().terms;
            let add = inlined(
                #[inline(always)]
                |sums: [L; K], member, weight| {
                    add(sums, each!(K, |k| earlier[k] + sums[k]), member, weight)
                },
            );
            totals = totals.plus(self.chunk(chunk * CHUNK, &add));
        }
        totals.sums()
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
    pub fn new(isa: Isa, members: View<'a, T>, weights: View<'a, f32>) -> Result<Self> {
        let len = Self::check(&members, &weights)?;
        Ok(Self {
            members: Feed::new(isa, Grid::shared(members)),
            weights: Feed::new(isa, Grid::shared(weights)),
            len,
        })
    }

    /// The streams of one chunk, and its number of elements. Padding has no weight.
    #[inline(always)]
    fn chunk(&mut self, chunk: usize) -> (Stream<T>, Stream<f32>, usize) {
        let first = chunk * CHUNK * BLOCK;
        let count = self.len.saturating_sub(first).min(CHUNK * BLOCK);
        // SAFETY: `new` checked the length, and the region is cut to it and to one chunk.
        unsafe {
            (
                self.members.stream(0, 1, first, count, false),
                self.weights.stream(0, 1, first, count, false),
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
        let mut totals = Sums { terms: [0.0; K], weight: 0.0 };
        for chunk in 0..self.len.div_ceil(CHUNK * BLOCK) {
            let (members, weights, count) = self.chunk(chunk);
            let mut partial = Sums { terms: [[0.0; BLOCK]; K], weight: [0.0; BLOCK] };
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let streams = (from_lane(members, lane), from_lane(weights, lane));
                // SAFETY: the streams hold the chunk, padded to whole groups.
                let sums = unsafe { add_chunk(streams, count.div_ceil(BLOCK), &add) };
                for k in 0..K {
                    sums.terms[k].store(&mut partial.terms[k][lane..]);
                }
                sums.weight.store(&mut partial.weight[lane..]);
            }
            for k in 0..K {
                totals.terms[k] += across(partial.terms[k]);
            }
            totals.weight += across(partial.weight);
        }
        totals
    }
}

#[inline(always)]
fn across(p: [f32; BLOCK]) -> f64 {
    (((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]))).into()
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
        let zero = Sums { terms: [L::zero(); K], weight: L::zero() };
        let mut totals = Totals::new(zero);
        for chunk in 0..self.len.div_ceil(CHUNK * BLOCK) {
            let (mut members, mut weights, count) = self.chunk(chunk);
            for group in 0..count.div_ceil(BLOCK) {
                let (earlier, mut sums) = (totals.sums().terms, zero);
                for lane in 0..BLOCK.min(count - group * BLOCK) {
                    // SAFETY: this is one of the chunk's elements.
                    let (member, weight) = unsafe {
                        (members.load::<f32, false>(lane), weights.load::<f32, false>(lane))
                    };
                    let (member, weight) =
                        (T::from_first::<f32>(member).broadcast::<L>(), L::splat(weight));
                    let so_far = each!(K, |k| earlier[k] + sums.terms[k]);
                    sums = Sums {
                        terms: add(sums.terms, so_far, member, weight),
                        weight: sums.weight + weight,
                    };
                }
                totals = totals.plus(sums);
                members.advance();
                weights.advance();
            }
        }
        totals.sums()
    }
}
