//! Many small sets at once.

use super::{CHUNK, SetTiles, Spilled, Window, Windows, add_chunk};
use crate::kernel::average::{Set, Sums};
use crate::simd::{BLOCK, Isa, Lanes, cold_path, each, inlined};
use crate::{Grid, Result, Value};
use core::cell::{RefCell, RefMut};

/// Many sets side by side: each column of a grid is a set, and each lane works on one. A formula of
/// [`elements!`](crate::run::elements!) takes them from its site.
pub struct ColumnSets<'a, T: Value>(RefCell<Cursor<'a, T>>);

struct Cursor<'a, T: Value> {
    members: Windows<'a, T>,
    weights: Windows<'a, f32>,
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

impl<'a, T: Value> ColumnSets<'a, T> {
    /// Both grids must have the same rows, and `columns` columns.
    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: Grid<'a, T>,
        weights: Grid<'a, f32>,
        columns: usize,
        tiles: &'a mut SetTiles<T>,
    ) -> Result<Self> {
        Ok(Self(RefCell::new(Cursor {
            rows: members.rows_with(&weights, columns)?,
            members: Windows::new(isa, members, &mut tiles.0),
            weights: Windows::new(isa, weights, &mut tiles.1),
            columns,
            first: 0,
            windows: (Window::empty(), Window::empty()),
            start: 0,
            width: 0,
            steps: 0,
        })))
    }

    /// The sets in columns `first..first + L::WIDTH`.
    #[inline(always)]
    pub fn from<L: Lanes>(&self, first: usize) -> impl Set<L, T::Lanes<L>> {
        let mut cursor = self.0.borrow_mut();
        cursor.first = first;
        cursor
    }
}

impl<T: Value> Cursor<'_, T> {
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
        let is_open = self.first.wrapping_sub(self.start) < self.width.next_multiple_of(BLOCK);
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

impl<T: Value, L: Lanes> Set<L, T::Lanes<L>> for RefMut<'_, Cursor<'_, T>> {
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
