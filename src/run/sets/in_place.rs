//! A quick first try at the sums of one set, straight from the caller's memory.
//!
//! It adds the same terms in the same order as [`OneSet`](super::OneSet), and so gives the same
//! bits. But it sets up no tiles and makes one call, which halves the time of a few hundred members.

use super::chunks::{CHUNK, CHUNKS_PER_FOLD, MOST_SUMS, SpilledSums, Totals};
use crate::kernel::average::Sums;
use crate::run::paths::{ANY_LAYOUT, ARRAYS, BLOCKS, Paths, paths_for};
use crate::run::stream::{StandIn, Step, Stream};
use crate::simd::{BLOCK, MOST_LANES, Moves, each};
use crate::view::ANY;
use crate::{Floats, Value, View};
use core::mem::MaybeUninit;

/// Members and weights of one length, which the loops can read where they lie.
#[derive(Clone, Copy)]
pub struct SetInPlace<'a, T: Value> {
    members: &'a View<'a, T>,
    weights: &'a Floats<'a>,
    paths: Paths,
}

impl<'a, T: Value> SetInPlace<'a, T> {
    /// `None` for a set that has no length, needs tiles, or has another number of weights.
    #[inline(always)]
    pub fn new(members: &'a View<'a, T>, weights: &'a Floats<'a>) -> Option<Self> {
        let paths = paths_for::<false>(&members.raw.layout, T::COUNT)
            & paths_for::<false>(&weights.raw.layout, 1);
        let lengths_agree = weights.len() == members.len() || weights.len() == ANY;
        (paths != 0 && lengths_agree && (1..ANY).contains(&members.len())).then_some(Self {
            members,
            weights,
            paths,
        })
    }

    /// The `K` sums of `add`, then that of the weights if it is `WEIGHTED`. Otherwise `add` must
    /// ignore the weights, and give no more than zeros for a member of zeros.
    #[inline(always)]
    pub fn totals<L: Moves, const WEIGHTED: bool, const K: usize>(
        self,
        add: impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Totals<f64> {
        const { assert!(L::HOLDS_A_BLOCK) };
        // SAFETY: each branch takes a path that both views suit, and all that `new` lets through suit
        // `ANY_LAYOUT`.
        unsafe {
            if self.paths & BLOCKS != 0 {
                self.on_path::<L, BLOCKS, WEIGHTED, K>(add)
            } else if self.paths & ARRAYS != 0 {
                self.on_path::<L, ARRAYS, WEIGHTED, K>(add)
            } else {
                self.on_path::<L, ANY_LAYOUT, WEIGHTED, K>(add)
            }
        }
    }

    /// # Safety
    /// Both views suit `PATH`.
    #[inline(always)]
    unsafe fn on_path<L: Moves, const PATH: Paths, const WEIGHTED: bool, const K: usize>(
        self,
        add: impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Totals<f64> {
        L::out_of_line(
            #[inline(always)]
            move || {
                let mut stand_ins = MaybeUninit::<(StandIn<T>, StandIn<f32>)>::uninit();
                let (stand_ins, len) = (stand_ins.as_mut_ptr(), self.members.len());
                // SAFETY: the caller guarantees the path, and the stand-ins outlive the loop.
                let terms = unsafe {
                    Terms::<T, PATH> {
                        members: Stream::open::<L, PATH, false>(
                            &self.members.raw,
                            &raw mut (*stand_ins).0,
                        ),
                        weights: Stream::open::<L, PATH, false>(
                            &self.weights.raw,
                            &raw mut (*stand_ins).1,
                        ),
                    }
                };
                let (mut totals, mut first) = ([0.0; MOST_SUMS], 0);
                while first < len {
                    let (mut partial, end) =
                        (SpilledSums::ZERO, len.min(first + CHUNKS_PER_FOLD * CHUNK * BLOCK));
                    while first < end {
                        let count = (end - first).min(CHUNK * BLOCK);
                        // SAFETY: the chunk is within both views, and `totals` checked the lanes.
                        let sums = unsafe { terms.after(first / BLOCK).sum(count, &add) };
                        partial.add::<L, WEIGHTED, K>(0, sums);
                        first += count;
                    }
                    partial.add_across_lanes(&mut totals);
                }
                totals
            },
        )
    }
}

/// A position in the members and in the weights, both of which were opened for `PATH`.
#[derive(Clone, Copy)]
struct Terms<T: Value, const PATH: Paths> {
    members: Stream<T>,
    weights: Stream<f32>,
}

impl<T: Value, const PATH: Paths> Terms<T, PATH> {
    #[inline(always)]
    fn after(self, groups: usize) -> Self {
        Self { members: self.members.after(groups), weights: self.weights.after(groups) }
    }

    /// Sums `count` terms. Zeros fill the lanes beyond them.
    ///
    /// # Safety
    /// Both streams have `count` readable elements, and `L` holds whole blocks.
    #[inline(always)]
    unsafe fn sum<L: Moves, const K: usize>(
        self,
        count: usize,
        add: &impl Fn([L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        debug_assert!(L::HOLDS_A_BLOCK);
        let (mut sums, mut here, rest) = (Sums::<L, K>::zero(), self, count % L::WIDTH);
        for _ in 0..count / L::WIDTH {
            // SAFETY: all elements of this step are below `count`.
            let (member, weight) = unsafe { here.load::<L>(None) };
            sums = Sums { terms: add(sums.terms, member, weight), weight: sums.weight + weight };
            here = here.after(L::WIDTH / BLOCK);
        }
        if rest == 0 {
            return sums;
        }
        // SAFETY: the last `rest` elements start at this step.
        let (member, weight) = unsafe { here.load::<L>(Some(rest)) };
        let is_used = L::load(&each!(MOST_LANES, |lane| lane as f32)).lt(L::splat(rest as f32));
        let (mut components, weight) = (T::split(member), weight.keep_if(is_used));
        for c in 0..T::COUNT {
            components[c] = components[c].keep_if(is_used);
        }
        Sums {
            terms: add(sums.terms, T::assemble(components), weight),
            weight: sums.weight + weight,
        }
    }

    /// # Safety
    /// Both streams have a whole step of readable elements, or `partial` of them.
    #[inline(always)]
    unsafe fn load<L: Moves>(self, partial: Option<usize>) -> (T::Lanes<L>, L) {
        let step = Step { lane: 0, partial };
        // SAFETY: the caller guarantees the step in both streams.
        unsafe { (self.members.load::<L, PATH>(step), self.weights.load::<L, PATH>(step)) }
    }
}
