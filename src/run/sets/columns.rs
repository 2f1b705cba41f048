//! Many small sets at once.

use super::sliding::{self, Sliding};
use super::source::{SetTiles, Source};
use super::{CHUNK, MOST_SUMS, Spilled, Trusted, Weighing, add_chunk};
use crate::kernel::average::{Fold, Set, Sums};
use crate::run::tile::Region;
use crate::simd::{BLOCK, FloatLanes, Isa, Mask, cold_path, each, inlined};
use crate::{Grid, Quat, Result, Value};
use core::cell::{RefCell, RefMut};
use core::ops::Range;

/// Many sets side by side: each column of a grid is a set, and each lane works on one. A formula of
/// [`elements!`](crate::run::elements!) takes them from its site.
pub struct ColumnSets<'a, T: Value>(RefCell<Cursor<'a, T>>);

/// Moves the windows of a source to a region.
type Opener<'a, T> = &'a dyn Fn(&mut Source<'_, T>, &Region);

struct Cursor<'a, T: Value> {
    source: Source<'a, T>,
    /// For sets that are no grid: what fills the tiles in place of the source's own.
    sliding: Option<Opener<'a, T>>,
    weighing: Weighing,
    rows: usize,
    columns: usize,
    /// The first of the current columns.
    first: usize,
    /// The windows hold `steps` rows from `row`, of `width` columns from `start`, padding included.
    row: usize,
    steps: usize,
    start: usize,
    width: usize,
    /// Which sums of the open chunk are final: none, unless it is whole sets on their first try.
    trusted: Trusted,
    carried: &'a mut Carried,
}

/// Sums that are not final, on their way to and from [`Cursor::carry`].
struct Carried {
    spilled: Spilled,
    /// Of the chunks so far.
    totals: Option<[[f64; BLOCK]; MOST_SUMS]>,
}

impl Carried {
    /// Adds each sum to its total, and replaces it with that total.
    #[inline(never)]
    fn add_up(&mut self, terms: usize) {
        let totals = self.totals.get_or_insert_default();
        for k in 0..=terms {
            let (total, part) = (&mut totals[k], &mut self.spilled.0[k].0);
            *total = each!(BLOCK, |lane| total[lane] + f64::from(part[lane]));
            *part = each!(BLOCK, |lane| total[lane] as f32);
        }
    }

    /// Which lanes of a group have sums that cannot stand, given those that were spilled.
    #[inline(never)]
    fn distrusted(&self, trusted: Trusted, terms: usize, lanes: Range<usize>) -> [bool; BLOCK] {
        let mut distrusted = [false; BLOCK];
        for lane in lanes.clone() {
            let sum = |k: usize| self.spilled.0[k].0[lane - lanes.start];
            let is_finite = (0..terms).all(|k| sum(k).is_finite());
            distrusted[lane] = !(is_finite && trusted.has(sum(terms), 0.0));
        }
        distrusted
    }
}

/// Gives `work` the sets of two grids, which must have the same rows and `columns` columns.
#[inline(always)]
pub fn with_columns<T: Value>(
    isa: Isa,
    (members, weights): (Grid<'_, T>, Grid<'_, f32>),
    weighing: Weighing,
    columns: usize,
    work: impl for<'a> FnOnce(&'a ColumnSets<'a, T>) -> Result<()>,
) -> Result<()> {
    let rows = members.rows_with(&weights, columns)?;
    with_cursor(isa, (members, weights), None, weighing, (rows, columns), work)
}

/// Gives `work` a set for each key of a track.
#[inline(always)]
pub fn with_sliding_window(
    isa: Isa,
    sets: &Sliding<'_>,
    work: impl for<'a> FnOnce(&'a ColumnSets<'a, Quat>) -> Result<()>,
) -> Result<()> {
    // These fit any shape, and ask for no scaling on a second try.
    let stand_ins = (Grid::shared(&Quat::IDENTITY), Grid::shared(&1.0f32));
    let open: Opener<'_, Quat> = &|source, region| sets.open(source, region);
    with_cursor(isa, stand_ins, Some(open), Weighing::Ratios, (sets.rows, sets.keys), work)
}

/// The grids have that shape.
#[inline(always)]
fn with_cursor<T: Value>(
    isa: Isa,
    (members, weights): (Grid<'_, T>, Grid<'_, f32>),
    sliding: Option<Opener<'_, T>>,
    weighing: Weighing,
    (rows, columns): (usize, usize),
    work: impl for<'a> FnOnce(&'a ColumnSets<'a, T>) -> Result<()>,
) -> Result<()> {
    let (mut member, mut weight, mut tiles) = (T::default(), 0.0, SetTiles::default());
    let (members, weights) = (&members.read_early(&mut member), &weights.read_early(&mut weight));
    work(&ColumnSets(RefCell::new(Cursor {
        source: Source::new(isa, members.into(), weights.into(), &mut tiles),
        sliding,
        weighing,
        rows,
        columns,
        first: 0,
        row: 0,
        steps: 0,
        start: 0,
        width: 0,
        trusted: Trusted::NOTHING,
        carried: &mut Carried { spilled: Spilled::ZERO, totals: None },
    })))
}

impl<T: Value> ColumnSets<'_, T> {
    /// The sets in columns `first..first + L::WIDTH`.
    #[inline(always)]
    pub fn from<L: FloatLanes>(&self, first: usize) -> impl Set<L, T::Lanes<L>> {
        let mut cursor = self.0.borrow_mut();
        cursor.first = first;
        cursor
    }
}

impl<T: Value> Cursor<'_, T> {
    /// The chunk at `row`, from the current group, in at most `widest` columns.
    #[inline(always)]
    fn region(&self, row: usize, widest: usize) -> Region {
        let first = self.first - self.first % BLOCK;
        let left = self.columns.saturating_sub(first);
        let rows = if left == 0 { 0 } else { self.rows.saturating_sub(row).min(CHUNK) };
        let count = if left < BLOCK { left } else { left.min(widest) / BLOCK * BLOCK };
        Region { row, rows, first, count }
    }

    /// Opens the windows on the current chunk, as wide as is of use.
    #[inline(never)]
    fn open(&mut self) {
        let is_plain = self.rows <= CHUNK && self.source.factors.is_none();
        self.trusted = if is_plain { self.weighing.trusted() } else { Trusted::NOTHING };
        let in_tile = CHUNK / self.rows.max(1) * BLOCK;
        let widest = match self.source.members.is_direct() && self.source.weights.is_direct() {
            _ if !is_plain => BLOCK,
            _ if self.sliding.is_some() => in_tile.min(sliding::WIDEST),
            true => usize::MAX,
            false => in_tile,
        };
        let region = self.region(self.row, widest);
        (self.steps, self.start) = (region.rows, region.first);
        self.width = region.count.next_multiple_of(BLOCK);
        match self.sliding {
            Some(open) => open(&mut self.source, &region),
            // SAFETY: the shape was checked, and the region is cut to it and to the tile.
            None => unsafe { self.source.open(&region) },
        }
    }

    /// The sum of the open chunk.
    #[inline(always)]
    fn chunk<L: FloatLanes, const K: usize>(
        &self,
        fold: &impl Fold<L, T::Lanes<L>, K>,
    ) -> Sums<L, K> {
        let column = (self.first - self.start) / L::WIDTH * L::WIDTH;
        let Source { members, weights, .. } = &self.source;
        let streams = (members.window.column(column), weights.window.column(column));
        // SAFETY: the windows hold the group of that column in `steps` rows.
        unsafe { add_chunk(streams, self.steps, fold) }
    }

    /// The sum of the current sets, given how to find that of the open chunk.
    #[inline(always)]
    fn over_chunks<L: FloatLanes, const K: usize>(
        &mut self,
        chunk: impl Fn(&Self) -> Sums<L, K>,
    ) -> Sums<L, K> {
        if self.first.wrapping_sub(self.start) >= self.width {
            cold_path();
            self.open();
        }
        loop {
            let sums = chunk(self);
            let mut totals = [sums.terms[0], sums.terms[K - 1]];
            for k in 1..K - 1 {
                totals[k % 2] = totals[k % 2] + sums.terms[k];
            }
            if self.trusted.has(sums.weight, totals[0] + totals[1]).all() {
                return sums;
            }
            cold_path();
            self.carried.spilled.store(0, sums);
            if !self.carry(K, L::WIDTH) {
                return self.carried.spilled.load(0);
            }
        }
    }

    /// Replaces a chunk's spilled sums with the totals so far. Unless those are final, it opens
    /// the chunk to add next and gives `true`.
    #[inline(never)]
    fn carry(&mut self, terms: usize, lanes: usize) -> bool {
        self.carried.add_up(terms);
        self.row += CHUNK;
        if self.row >= self.rows {
            (self.row, self.width, self.carried.totals) = (0, 0, None);
            if self.source.factors.take().is_some() || !self.plan_second_try(terms, lanes) {
                return false;
            }
        }
        self.open();
        true
    }

    /// Whether the spilled sums need one. Lanes that do not will get the same sums from it.
    fn plan_second_try(&mut self, terms: usize, lanes: usize) -> bool {
        let lanes = self.first % BLOCK..self.first % BLOCK + lanes;
        let distrusted = self.carried.distrusted(self.weighing.trusted(), terms, lanes);
        if distrusted == [false; BLOCK] {
            return false;
        }
        let group = Region { rows: self.rows, ..self.region(0, BLOCK) };
        // SAFETY: the shape was checked, and the columns are cut to it.
        let largest = unsafe { self.source.weights.largest(&group) };
        let factor = |lane: usize| self.weighing.factor(largest[lane]);
        self.source.factors = Some(each!(BLOCK, |i| if distrusted[i] { factor(i) } else { 1.0 }));
        true
    }
}

impl<T: Value, L: FloatLanes> Set<L, T::Lanes<L>> for RefMut<'_, Cursor<'_, T>> {
    const IS_ONE_OF_MANY: bool = true;

    #[inline(always)]
    fn fold<const K: usize>(&mut self, fold: impl Fold<L, T::Lanes<L>, K>) -> Sums<L, K> {
        self.over_chunks(
            #[inline(always)]
            |sets| sets.chunk(&fold),
        )
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        self.over_chunks(
            #[inline(always)]
            |sets| {
                // Adding the earlier chunks lengthens the chain that each term waits on.
                if sets.row == 0 {
                    return sets.chunk(&inlined(
                        #[inline(always)]
                        |sums: [L; K], member: T::Lanes<L>, weight: L| {
                            add(sums, sums, member, weight)
                        },
                    ));
                }
                let earlier = sets.carried.spilled.load::<L, K>(0).terms;
                sets.chunk(&inlined(
                    #[inline(always)]
                    |sums: [L; K], member: T::Lanes<L>, weight: L| {
                        add(sums, each!(K, |k| earlier[k] + sums[k]), member, weight)
                    },
                ))
            },
        )
    }
}
