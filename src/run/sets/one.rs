//! One large set.

use super::{CHUNK, SetTiles, Spilled, Window, Windows, add_chunk};
use crate::kernel::average::{Set, Sums};
use crate::simd::{BLOCK, Isa, Lanes, each, lane_starts};
use crate::view::{ANY, agreed_len};
use crate::{ErrorKind, Grid, Result, Value, View};

/// Adding across lanes is slow enough to be worth doing only this often.
const CHUNKS_PER_FOLD: usize = 4;

/// One set, spread over the lanes. Element `i` goes to partial sum `i % 8` on every back end.
pub struct OneSet<'a, T: Value> {
    members: Windows<'a, T>,
    weights: Windows<'a, f32>,
    /// 1 if both views hold one value for all.
    pub len: usize,
}

impl<'a, T: Value> OneSet<'a, T> {
    #[inline(always)]
    pub fn new(
        isa: Isa,
        members: View<'a, T>,
        weights: View<'a, f32>,
        tiles: &'a mut SetTiles<T>,
    ) -> Result<Self> {
        let len = match agreed_len(members.len(), weights.len())? {
            ANY => 1,
            len => len,
        };
        Ok(Self {
            members: Windows::new(isa, Grid::shared(members), &mut tiles.0),
            weights: Windows::new(isa, Grid::shared(weights), &mut tiles.1),
            len,
        })
    }

    /// An error if it is empty.
    #[inline(always)]
    pub fn filled(self) -> Result<Self> {
        ErrorKind::Empty.unless(self.len > 0).map(|()| self)
    }

    /// The windows on one chunk, and its number of elements. Padding has no weight.
    #[inline(always)]
    fn open(&mut self, chunk: usize) -> (Window<T>, Window<f32>, usize) {
        let first = chunk * CHUNK * BLOCK;
        let count = self.len.saturating_sub(first).min(CHUNK * BLOCK);
        // SAFETY: `new` checked the length, and the region is cut to it and to one chunk.
        let (members, weights) = unsafe {
            (self.members.window(0, 1, first, count), self.weights.window(0, 1, first, count))
        };
        if !count.is_multiple_of(BLOCK) {
            // SAFETY: a partial group is always staged, so this is its block in the tile.
            unsafe { (&mut (*self.weights.tile.add(count / BLOCK)).0)[count % BLOCK..].fill(0.0) };
        }
        (members, weights, count)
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
                for lane in lane_starts::<L>(BLOCK) {
                    let streams = (members.row(lane), weights.row(lane));
                    // SAFETY: the windows hold the chunk, padded to whole groups.
                    let sums = unsafe { add_chunk(streams, count.div_ceil(BLOCK), &add) };
                    partial.add(lane, sums);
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

impl<T: Value, L: Lanes> Set<L, T::Lanes<L>> for OneSet<'_, T> {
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
                        (members.column(index).read::<f32>(), weights.column(index).read::<f32>())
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
