//! Weighted sets in `f64`. One kind of [`Set`] serves one large set, many small ones and a sliding
//! window, so that each average is compiled only once for each width of lanes.
//!
//! Chunks are added up with Kahan's compensation, so the error does not grow with the size of a set.
//! Members of weight 0 are cleared as they are loaded. Sums whose weights turn out to be extreme are
//! made again with the weights scaled.

mod chunks;
mod side;

use super::Weighing;
use crate::kernel::average::{Fold, Set, Sums};
use crate::simd::portable::X2;
use crate::simd::{BLOCK, DoubleRows, Isa, Lanes, Mask, cold_path, each, inlined};
use crate::view::{ANY, agreed_len};
use crate::{Grid, Result, Value};
use chunks::{Chunk, Chunks, Shape};
use core::cell::{RefCell, RefMut};
use side::{Room, Side};

/// Weights of this size, or of its reciprocal, are still far from overflow and underflow.
const HEAVIEST: f64 = 1e150;
/// 2⁶⁰⁰, which brings any other weight between those two, and scales it exactly.
const RESCALE: f64 = f64::from_bits((1023 + 600) << 52);

/// The stack that sets of doubles borrow, for their members and their weights.
#[derive(Default)]
pub struct DoubleTiles<T: Value>(Room<T>, Room<f32>);

/// One set or many, to be summed in `f64`.
pub struct DoubleSets<'a, T: Value>(RefCell<Cursor<'a, T>>);

struct Cursor<'a, T: Value> {
    chunks: Chunks<'a, T>,
    weighing: Weighing,
    /// The set in the first lane.
    first: usize,
    /// What the weights in each lane are multiplied by, once a sum has shown the need.
    factors: Option<[f64; BLOCK]>,
}

type Grids<'a, T> = (&'a Grid<'a, T>, &'a Grid<'a, f32>);

impl<'a, T: Value> DoubleSets<'a, T> {
    /// The one set in two [shared](Grid::shared) rows. It has one member if both hold one value for all.
    pub fn one(
        isa: Isa,
        grids: Grids<'a, T>,
        weighing: Weighing,
        tiles: &'a mut DoubleTiles<T>,
    ) -> Result<Self> {
        let len = agreed_len(grids.0.shape().1, grids.1.shape().1)?;
        assert!(grids.0.shape().0 > 0 && grids.1.shape().0 > 0);
        Ok(Self::new(
            isa,
            Shape::One { len: if len == ANY { 1 } else { len } },
            grids,
            weighing,
            tiles,
        ))
    }

    /// A set in each column of two grids, which must have the same rows and `columns` columns.
    pub fn in_columns(
        isa: Isa,
        grids: Grids<'a, T>,
        weighing: Weighing,
        columns: usize,
        tiles: &'a mut DoubleTiles<T>,
    ) -> Result<Self> {
        let rows = grids.0.rows_with(grids.1, columns)?;
        Ok(Self::new(isa, Shape::Columns { rows, columns }, grids, weighing, tiles))
    }

    /// A set for each of the `keys` keys of a track. The track and the window are shared rows.
    pub fn sliding(
        isa: Isa,
        grids: Grids<'a, T>,
        keys: usize,
        tiles: &'a mut DoubleTiles<T>,
    ) -> Self {
        let shape = Shape::Sliding { keys, window: grids.1.columns().unwrap_or(1) };
        Self::new(isa, shape, grids, Weighing::Ratios, tiles)
    }

    #[inline(always)]
    fn new(
        isa: Isa,
        shape: Shape,
        grids: Grids<'a, T>,
        weighing: Weighing,
        tiles: &'a mut DoubleTiles<T>,
    ) -> Self {
        let (members, weights) =
            (Side::new(isa, grids.0, &mut tiles.0), Side::new(isa, grids.1, &mut tiles.1));
        Self(RefCell::new(Cursor {
            chunks: Chunks { shape, members, weights },
            weighing,
            first: 0,
            factors: None,
        }))
    }

    /// The number of members in each set.
    pub fn members(&self) -> usize {
        match self.0.borrow().chunks.shape {
            Shape::One { len: count }
            | Shape::Columns { rows: count, .. }
            | Shape::Sliding { window: count, .. } => count,
        }
    }

    /// What the weights of the first lane were multiplied by in the last sums.
    pub fn factor(&self) -> f64 {
        self.0.borrow().factors.map_or(1.0, |factors| factors[0])
    }

    /// The sets from `first` on, which is a multiple of the lanes. If there is only one set, every
    /// lane gets its sums.
    #[inline(always)]
    pub fn from<L: DoubleRows>(&self, first: usize) -> impl Set<L, T::Lanes<L>> {
        const { assert!(BLOCK.is_multiple_of(L::WIDTH), "the lanes must divide a group") };
        let mut cursor = self.0.borrow_mut();
        (cursor.first, cursor.factors) = (first / L::WIDTH * L::WIDTH, None);
        cursor
    }
}

impl<T: Value> Cursor<'_, T> {
    #[inline(always)]
    fn open(&mut self, chunk: usize, in_order: bool) -> Option<Chunk> {
        self.chunks.open(self.first - self.first % BLOCK, chunk, in_order)
    }

    /// Whether the sums in the lanes are shares of one set.
    #[inline(always)]
    fn is_spread(&self, in_order: bool) -> bool {
        !in_order && matches!(self.chunks.shape, Shape::One { .. })
    }

    /// Folds the chunk that is open.
    #[inline(always)]
    fn fold_chunk<L: DoubleRows, const K: usize>(
        &self,
        chunk: Chunk,
        fold: &impl Fold<L, T::Lanes<L>, K>,
    ) -> Sums<L, K> {
        let (terms, first, [down, along]) = match chunk {
            Chunk::Along(count) => (count / L::WIDTH, 0, [0, L::WIDTH]),
            Chunk::Down(rows) => (rows, self.first % BLOCK, [1, 0]),
        };
        let factor = match &self.factors {
            Some(factors) => L::load(factors),
            None => L::one(),
        };
        let Chunks { members, weights, .. } = &self.chunks;
        fold.over(
            terms,
            #[inline(always)]
            move |term| {
                assert!(term < terms);
                let (row, column) = (term * down, first + term * along);
                // SAFETY: the windows are on the chunk, which has that term. `first` is a multiple
                // of the lanes, since `DoubleSets::from` rounded it to one.
                let (member, weight) =
                    unsafe { (members.load::<L>(row, column), weights.load::<L>(row, column)) };
                let (mut components, counts) = (T::split(member), !weight.eq(L::zero()));
                for c in 0..T::COUNT {
                    components[c] = components[c].keep_if(counts);
                }
                (T::assemble(components), weight * factor)
            },
        )
    }

    /// Adds up `sum_of(self, chunk, total of the earlier chunks)` over all the chunks.
    #[inline(always)]
    fn over_chunks<L: DoubleRows, const K: usize>(
        &mut self,
        in_order: bool,
        sum_of: impl Fn(&Self, Chunk, [L; K]) -> Sums<L, K>,
    ) -> Sums<L, K> {
        loop {
            let (mut totals, mut excess, mut index) =
                (Sums::<L, K>::zero(), Sums::<L, K>::zero(), 0);
            while let Some(chunk) = self.open(index, in_order) {
                let part = sum_of(self, chunk, totals.terms);
                if index == 0 {
                    totals = part;
                } else {
                    totals.add_compensated(&mut excess, part);
                }
                index += 1;
            }
            if self.is_spread(in_order) {
                totals = Sums {
                    terms: each!(K, |k| across_lanes(totals.terms[k])),
                    weight: across_lanes(totals.weight),
                };
            }
            let size = totals.weight.abs();
            let is_moderate = L::splat(1.0 / HEAVIEST).le(size) & size.le(L::splat(HEAVIEST));
            if is_moderate.all() || self.factors.is_some() || self.weighing == Weighing::Absolute {
                return totals;
            }
            cold_path();
            if !self.choose_factors(L::WIDTH, in_order, L::one().keep_if(is_moderate).to_array()) {
                return totals;
            }
        }
    }

    /// Scales the weights in each of the `lanes` that does not have a 1 in `moderate`, by the largest
    /// of them. It gives whether any needed it.
    #[inline(never)]
    fn choose_factors(&mut self, lanes: usize, in_order: bool, moderate: [f64; BLOCK]) -> bool {
        let (mut largest, mut index) = ([0.0f64; BLOCK], 0);
        while let Some(chunk) = self.open(index, in_order) {
            for lane in 0..lanes {
                let (rows, columns) = match chunk {
                    Chunk::Along(count) => (1, 0..count),
                    Chunk::Down(rows) => {
                        (rows, self.first % BLOCK + lane..self.first % BLOCK + lane + 1)
                    }
                };
                for (row, column) in
                    columns.flat_map(|column| (0..rows).map(move |row| (row, column)))
                {
                    // SAFETY: the window is on the chunk, which has that row and the group of that column.
                    let pair = unsafe { self.chunks.weights.load::<X2<false>>(row, column & !1) };
                    largest[lane] = largest[lane].max(pair.to_array()[column & 1].abs());
                }
            }
            index += 1;
        }
        let factors = each!(BLOCK, |lane| match largest[lane] {
            _ if moderate[lane] == 1.0 => 1.0,
            largest if largest > HEAVIEST => 1.0 / RESCALE,
            largest if 0.0 < largest && largest < 1.0 / HEAVIEST => RESCALE,
            _ => 1.0,
        });
        self.factors = Some(factors);
        factors != [1.0; BLOCK]
    }
}

/// The sum of the lanes, in every lane.
#[inline(always)]
fn across_lanes<L: DoubleRows>(lanes: L) -> L {
    let (mut sums, mut half) = (lanes.to_array(), L::WIDTH / 2);
    while half > 0 {
        for lane in 0..half {
            sums[lane] += sums[half + lane];
        }
        half /= 2;
    }
    L::splat(sums[0])
}

impl<T: Value, L: DoubleRows> Set<L, T::Lanes<L>> for RefMut<'_, Cursor<'_, T>> {
    #[inline(always)]
    fn fold<const K: usize>(&mut self, fold: impl Fold<L, T::Lanes<L>, K>) -> Sums<L, K> {
        self.over_chunks(
            false,
            #[inline(always)]
            |sets, chunk, _| sets.fold_chunk(chunk, &fold),
        )
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        self.over_chunks(
            true,
            #[inline(always)]
            |sets, chunk, earlier: [L; K]| {
                let fold = inlined(
                    #[inline(always)]
                    |sums: [L; K], member: T::Lanes<L>, weight: L| {
                        add(sums, each!(K, |k| earlier[k] + sums[k]), member, weight)
                    },
                );
                sets.fold_chunk(chunk, &fold)
            },
        )
    }
}
