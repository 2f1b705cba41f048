//! Cuts sets of doubles into chunks, for each shape that sets come in.

use super::side::{CHUNK, Side, TILE_LENGTH};
use crate::Value;
use crate::run::tile::Region;
use crate::simd::BLOCK;

/// How the members and the weights make up sets. Each number has been checked against both.
#[derive(Clone, Copy)]
pub enum Shape {
    /// One set, which is the first row.
    One { len: usize },
    /// A set in each column.
    Columns { rows: usize, columns: usize },
    /// A set for each key of a track, which is the first row of the members. The first row of the
    /// weights is a window whose middle one is the key's own.
    Sliding { keys: usize, window: usize },
}

/// The part of the sets that the windows of both sides are on.
#[derive(Clone, Copy)]
pub enum Chunk {
    /// So many members of one set, in whole groups along a row.
    Along(usize),
    /// So many rows, each of which has a member for each of eight sets.
    Down(usize),
}

pub struct Chunks<'a, T: Value> {
    pub shape: Shape,
    pub members: Side<'a, T>,
    pub weights: Side<'a, f32>,
}

impl<T: Value> Chunks<'_, T> {
    /// Moves the windows to a chunk of the eight sets from `first_set`, which starts a group. It gives
    /// `None` after the last chunk. One set is spread over the lanes, unless it must be summed
    /// `in_order`, when every lane gets all of it.
    #[inline(never)]
    pub fn open(&mut self, first_set: usize, chunk: usize, in_order: bool) -> Option<Chunk> {
        let row = chunk * CHUNK;
        let rows_of = |all: usize| (row < all).then(|| CHUNK.min(all - row));
        match self.shape {
            Shape::One { len } if in_order => {
                let rows = rows_of(len)?;
                for index in 0..rows {
                    self.members.fill::<BLOCK>(index * BLOCK, self.members.get(0, row + index));
                    self.weights.fill::<BLOCK>(index * BLOCK, self.weights.get(0, row + index));
                }
                self.members.show_tile(BLOCK);
                self.weights.show_tile(BLOCK);
                Some(Chunk::Down(rows))
            }
            Shape::One { len } => self.open_spread(len, chunk),
            Shape::Columns { rows, columns } => {
                assert!(first_set < columns && first_set.is_multiple_of(BLOCK));
                let (rows, count) = (rows_of(rows)?, BLOCK.min(columns - first_set));
                // SAFETY: the region was cut to the shape, to `CHUNK` rows and to one group.
                unsafe { self.open_both(&Region { row, rows, first: first_set, count }) };
                Some(Chunk::Down(rows))
            }
            Shape::Sliding { keys, window } => {
                let rows = rows_of(window)?;
                self.open_sliding(
                    keys,
                    window / 2,
                    &Region { row, rows, first: first_set, count: BLOCK },
                );
                Some(Chunk::Down(rows))
            }
        }
    }

    /// # Safety
    /// The region exists and starts a group. It is either one row of up to [`CHUNK`] whole groups, or
    /// up to `CHUNK` rows of at most one group.
    unsafe fn open_both(&mut self, region: &Region) {
        // SAFETY: the caller guarantees a region that both sides can open.
        unsafe {
            self.members.open(region);
            self.weights.open(region);
        }
    }

    /// The whole groups of one set come first. A partial one is a chunk of its own, and is padded with
    /// weights of 0.
    fn open_spread(&mut self, len: usize, chunk: usize) -> Option<Chunk> {
        let (first, whole, rest) = (chunk * TILE_LENGTH, len - len % BLOCK, len % BLOCK);
        if first < whole {
            let count = TILE_LENGTH.min(whole - first);
            // SAFETY: the region was cut to the whole groups of the set, and to `CHUNK` of them.
            unsafe { self.open_both(&Region { row: 0, rows: 1, first, count }) };
            return Some(Chunk::Along(count));
        }
        if rest == 0 || chunk > whole.div_ceil(TILE_LENGTH) {
            return None;
        }
        // SAFETY: these are the last elements of the set, which start a group and do not fill it.
        unsafe { self.members.open(&Region { row: 0, rows: 1, first: whole, count: rest }) };
        self.weights.fill::<BLOCK>(0, [0.0]);
        for lane in 0..rest {
            self.weights.fill::<1>(lane, self.weights.get(0, whole + lane));
        }
        self.weights.show_tile(BLOCK);
        Some(Chunk::Along(BLOCK))
    }

    /// Column `c` and row `r` hold key `c + r - reach`, so one copy of the keys serves all rows. Keys
    /// that are lost or beyond the ends get no weight, and a column whose own key is lost gets NaN.
    fn open_sliding(&mut self, keys: usize, reach: usize, region: &Region) {
        let mut is_there = [false; CHUNK + BLOCK];
        for place in 0..region.rows + BLOCK - 1 {
            let index = (region.first + region.row + place)
                .checked_sub(reach)
                .filter(|&index| index < keys);
            let key = index.map_or(T::repeat(0.0), |index| self.members.get(0, index));
            let square: f64 = key.as_ref().iter().map(|c| c * c).sum();
            is_there[place] = 0.0 < square && square < f64::INFINITY;
            self.members.fill::<1>(place, key);
        }
        for row in 0..region.rows {
            let weight = self.weights.get(0, region.row + row);
            self.weights.fill::<BLOCK>(row * BLOCK, weight);
            for lane in (0..BLOCK).filter(|lane| !is_there[row + lane]) {
                let is_own = region.row + row == reach && region.first + lane < keys;
                self.weights.fill::<1>(row * BLOCK + lane, [if is_own { f64::NAN } else { 0.0 }]);
            }
        }
        self.members.show_tile(1);
        self.weights.show_tile(BLOCK);
    }
}
