//! Many small sets at once.

use super::chunks::{CHUNK, MOST_SUMS, SpilledSums, TermStreams, TrustedWeights, Weighing};
use super::reader::{SetReader, SetTiles};
use super::sliding::{self, Sliding};
use crate::kernel::average::{Fold, Set, Sums};
use crate::run::tile::Region;
use crate::simd::{BLOCK, FloatLanes, Isa, MOST_LANES, Mask, cold_path, each, inlined};
use crate::{Grid, Quat, Result, Value};
use core::cell::{RefCell, RefMut};
use core::ops::Range;

/// Many sets side by side: each column of a grid is a set, and each lane works on one. A formula of
/// [`elements!`](crate::run::elements!) takes them from its position.
pub struct ColumnSets<'a, T: Value>(RefCell<Cursor<'a, T>>);

/// Sixteen lanes need two groups of each row in a tile. Longer sets would gain little from them, since
/// most of their time goes into adding the chunks up in `f64`.
const MOST_ROWS_FOR_SIXTEEN_LANES: usize = CHUNK / 2;

/// Moves the windows of a reader to a region.
type Opener<'a, T> = &'a dyn Fn(&mut SetReader<'_, T>, &Region);

struct Cursor<'a, T: Value> {
    reader: SetReader<'a, T>,
    /// For the sets under a sliding window, which are no grid: it fills the tiles in place of the
    /// reader.
    sliding: Option<Opener<'a, T>>,
    weighing: Weighing,
    rows: usize,
    columns: usize,
    /// The first of the current columns.
    first: usize,
    /// The columns that must be in the windows together: one group, or two for sixteen lanes.
    columns_per_step: usize,
    /// The windows hold `steps` rows from `row`, of `width` columns from `start`, padding included.
    row: usize,
    steps: usize,
    start: usize,
    width: usize,
    /// The sums of weights at which the open chunk's sums are final. The range is empty unless the
    /// chunk holds whole sets on their first try.
    trusted: TrustedWeights,
    carried: &'a mut Carried,
}

/// Sums that are not final, on their way to and from [`Cursor::carry`].
struct Carried {
    spilled: SpilledSums<MOST_LANES>,
    /// The totals of the chunks so far.
    totals: Option<[[f64; BLOCK]; MOST_SUMS]>,
}

impl Carried {
    /// Adds each sum to its total, and replaces it with that total. Sixteen lanes need no more, since
    /// their sets are one chunk.
    #[inline(never)]
    fn add_up(&mut self, terms: usize) {
        let totals = self.totals.get_or_insert_default();
        for k in 0..=terms {
            let (total, part) = (&mut totals[k], &mut self.spilled.0[k]);
            *total = each!(BLOCK, |lane| total[lane] + f64::from(part[lane]));
            part[..BLOCK].copy_from_slice(&each!(BLOCK, |lane| total[lane] as f32));
        }
    }

    /// Which lanes of a group have spilled sums that are not usable.
    #[inline(never)]
    fn distrusted(
        &self,
        trusted: TrustedWeights,
        terms: usize,
        lanes: Range<usize>,
    ) -> [bool; MOST_LANES] {
        let mut distrusted = [false; MOST_LANES];
        for lane in lanes.clone() {
            let sum = |k: usize| self.spilled.0[k][lane - lanes.start];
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
    let open: Opener<'_, Quat> = &|reader, region| sets.open(reader, region);
    with_cursor(isa, stand_ins, Some(open), Weighing::Ratios, (sets.rows, sets.keys), work)
}

/// The caller has checked that both grids have `rows` rows and `columns` columns.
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
        reader: SetReader::new(isa, members.into(), weights.into(), &mut tiles),
        sliding,
        weighing,
        rows,
        columns,
        first: 0,
        columns_per_step: BLOCK,
        row: 0,
        steps: 0,
        start: 0,
        width: 0,
        trusted: TrustedWeights::NOTHING,
        carried: &mut Carried { spilled: SpilledSums::ZERO, totals: None },
    })))
}

impl<T: Value> ColumnSets<'_, T> {
    /// `isa`, narrowed to eight lanes if the sets are too long for sixteen.
    pub fn suitable(&self, isa: Isa) -> Isa {
        if self.0.borrow().rows <= MOST_ROWS_FOR_SIXTEEN_LANES {
            isa
        } else {
            isa.within_eight_lanes()
        }
    }

    /// The sets in columns `first..first + L::WIDTH`.
    #[inline(always)]
    pub fn from<L: FloatLanes>(&self, first: usize) -> impl Set<L, T::Lanes<L>> {
        let mut cursor = self.0.borrow_mut();
        assert!(L::WIDTH <= BLOCK || cursor.rows <= MOST_ROWS_FOR_SIXTEEN_LANES);
        (cursor.first, cursor.columns_per_step) = (first, L::WIDTH.max(BLOCK));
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
        let step = self.columns_per_step;
        let count = if left < step { left } else { left.min(widest) / step * step };
        Region { row, rows, first, count }
    }

    /// Opens the windows on the current chunk, as wide as is of use.
    #[inline(never)]
    fn open(&mut self) {
        let is_plain = self.rows <= CHUNK && self.reader.factors.is_none();
        self.trusted = if is_plain { self.weighing.trusted() } else { TrustedWeights::NOTHING };
        let in_tile = CHUNK / self.rows.max(1) * BLOCK;
        let widest = match self.reader.members.is_direct() && self.reader.weights.is_direct() {
            _ if !is_plain => self.columns_per_step,
            _ if self.sliding.is_some() => in_tile.min(sliding::WIDEST),
            true => usize::MAX,
            false => in_tile,
        };
        let region = self.region(self.row, widest);
        (self.steps, self.start) = (region.rows, region.first);
        self.width = region.count.next_multiple_of(BLOCK);
        match self.sliding {
            Some(open) => open(&mut self.reader, &region),
            // SAFETY: the shape was checked, and the region is cut to it and to the tile.
            None => unsafe { self.reader.open(&region) },
        }
    }

    /// The sum of the open chunk.
    #[inline(always)]
    fn chunk<L: FloatLanes, const K: usize>(
        &self,
        fold: &impl Fold<L, T::Lanes<L>, K>,
    ) -> Sums<L, K> {
        let column = (self.first - self.start) / L::WIDTH * L::WIDTH;
        let SetReader { members, weights, .. } = &self.reader;
        // After the last column there is no second group, and the first stands in for it.
        let has_second = usize::from(column + BLOCK < self.width);
        let streams = TermStreams {
            members: members.window.column(column),
            weights: weights.window.column(column),
            gaps: [has_second * members.window.along.step, has_second * weights.window.along.step],
        };
        // SAFETY: in `steps` rows, the windows hold the group of that column, and the next one too if
        // the gaps are not 0.
        unsafe { streams.sum(self.steps, fold) }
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
            if self.reader.factors.take().is_some() || !self.plan_second_try(terms, lanes) {
                return false;
            }
        }
        self.open();
        true
    }

    /// Whether the spilled sums need a second try. If so, it is set up. The lanes whose sums were
    /// fine get the same sums from it.
    fn plan_second_try(&mut self, terms: usize, lanes: usize) -> bool {
        // If there is no second group, the lanes after the first are copies of it.
        let lanes = lanes.min(self.columns.saturating_sub(self.first).next_multiple_of(BLOCK));
        let lanes = self.first % BLOCK..self.first % BLOCK + lanes;
        let distrusted = self.carried.distrusted(self.weighing.trusted(), terms, lanes);
        if distrusted == [false; MOST_LANES] {
            return false;
        }
        let group = Region { rows: self.rows, ..self.region(0, self.columns_per_step) };
        // SAFETY: the shape was checked, and the columns are cut to it.
        let largest = unsafe { self.reader.weights.largest(&group) };
        let factor = |lane: usize| self.weighing.factor(largest[lane]);
        self.reader.factors =
            Some(each!(MOST_LANES, |i| if distrusted[i] { factor(i) } else { 1.0 }));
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
