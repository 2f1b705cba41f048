//! One large set.

use super::chunks::{
    CHUNK, CHUNKS_PER_FOLD, MOST_SUMS, SpilledSums, TermStreams, Totals, Weighing,
};
use super::planar::GroupStream;
use super::reader::{SetReader, SetTiles, Window};
use crate::kernel::average::{Fold, Set, Sums};
use crate::run::tile::Region;
use crate::simd::{BLOCK, Flat, FloatLanes, Isa, MOST_LANES, each};
use crate::view::{ANY, Block, agreed_len};
use crate::{ErrorKind, Result, Value, View};

/// Part of a set, waiting to be added. Unless it is `WEIGHTED`, it is padded with zeros.
pub struct Chunk<'a, T: Value, const WEIGHTED: bool> {
    members: &'a Window<T>,
    weights: &'a Window<f32>,
    groups: usize,
    partial: &'a mut SpilledSums<BLOCK>,
}

impl<T: Value, const WEIGHTED: bool> Chunk<'_, T, WEIGHTED> {
    /// Adds the chunk's terms to the partial sums. Unless the chunk is `WEIGHTED`, `fold` gets 1 for each weight.
    #[inline(always)]
    pub fn add<L: FloatLanes, const K: usize>(&mut self, fold: &impl Fold<L, T::Lanes<L>, K>) {
        static ONES: Block = Block([1.0; BLOCK]);
        let ones = GroupStream { step: 0, ..GroupStream::over((&raw const ONES).cast_mut()) };
        let (members, weights) = (self.members, self.weights);
        let streams = |lane: usize| TermStreams {
            members: members.row(lane),
            weights: if WEIGHTED { weights.row(lane) } else { ones },
            gaps: [0; 2],
        };
        if const { L::WIDTH > BLOCK } {
            // SAFETY: the windows were opened on that many groups, padding included.
            let sums = unsafe { sum_in_pairs(streams(0), self.groups, fold) };
            self.partial.add::<L, WEIGHTED, K>(0, sums);
            return;
        }
        // Hiding the count keeps narrow lanes from getting a copy of the formula each.
        let count = if L::HOLDS_A_BLOCK { BLOCK } else { core::hint::black_box(BLOCK) };
        for lane in (0..count.div_ceil(L::WIDTH)).map(|part| part * L::WIDTH % BLOCK) {
            // SAFETY: the windows were opened on that many groups, padding included.
            let sums = unsafe { streams(lane).sum(self.groups, fold) };
            self.partial.add::<L, WEIGHTED, K>(lane, sums);
        }
    }
}

/// The sum of `groups` groups on sixteen lanes. If one is left over, zeros stand in for its partner.
///
/// # Safety
/// Both streams have that many readable groups.
#[inline(always)]
unsafe fn sum_in_pairs<T: Value, L: FloatLanes, const K: usize>(
    single: TermStreams<T>,
    groups: usize,
    fold: &impl Fold<L, T::Lanes<L>, K>,
) -> Sums<L, K> {
    let TermStreams { members, weights, .. } = single;
    let pairs = TermStreams {
        members: GroupStream { step: members.step.wrapping_mul(2), ..members },
        weights: GroupStream { step: weights.step.wrapping_mul(2), ..weights },
        gaps: [members.step, weights.step],
    };
    fold.over(
        groups.div_ceil(2),
        #[inline(always)]
        move |step| {
            if step < groups / 2 {
                // SAFETY: both groups of the step are among those that the caller guarantees.
                return unsafe { pairs.term::<L>(step) };
            }
            // SAFETY: with gaps of 0, both halves are the last group.
            let (member, weight) = unsafe { single.term::<L>(groups - 1) };
            let (mut components, is_low) =
                (T::split(member), L::load([[0.0; BLOCK], [1.0; BLOCK]].flat()).eq(L::zero()));
            for c in 0..T::COUNT {
                components[c] = components[c].keep_if(is_low);
            }
            (T::assemble(components), weight.keep_if(is_low))
        },
    )
}

/// One set, spread over the lanes. Element `i` goes to partial sum `i % 8` on every back end, though
/// sixteen lanes add up the even and the odd groups of a chunk apart.
pub struct OneSet<'a, T: Value> {
    reader: SetReader<'a, T>,
    weighing: Weighing,
    /// The number of members. It is 1 if both views hold one value for all.
    pub len: usize,
}

impl<'a, T: Value> OneSet<'a, T> {
    #[inline(always)]
    pub fn new(
        isa: Isa,
        (members, weights): (&'a View<'_, T>, &'a View<'_, f32>),
        weighing: Weighing,
        tiles: &'a mut SetTiles<T>,
    ) -> Result<Self> {
        let len = match agreed_len(members.len(), weights.len())? {
            ANY => 1,
            len => len,
        };
        Ok(Self {
            reader: SetReader::new(isa, members.into(), weights.into(), tiles),
            weighing,
            len,
        })
    }

    /// The set itself, or an error if it is empty.
    #[inline(always)]
    pub fn filled(self) -> Result<Self> {
        ErrorKind::Empty.unless(self.len > 0).map(|()| self)
    }

    /// What the weights were multiplied by in the sums so far.
    #[inline(always)]
    pub fn factor(&self) -> f64 {
        self.reader.factors.map_or(1.0, |factors| factors[0].into())
    }

    #[inline(always)]
    fn chunks(&self) -> usize {
        self.len.div_ceil(CHUNK * BLOCK)
    }

    #[inline(always)]
    fn region(&self, chunk: usize) -> Region {
        let first = chunk * CHUNK * BLOCK;
        Region { row: 0, rows: 1, first, count: self.len.saturating_sub(first).min(CHUNK * BLOCK) }
    }

    /// Opens the windows on one chunk, and gives its number of elements. Padding adds nothing.
    #[inline(always)]
    fn open<const WEIGHTED: bool>(&mut self, chunk: usize) -> usize {
        let region = self.region(chunk);
        // SAFETY: `new` checked the length, and the region is cut to it and to one chunk.
        unsafe {
            if WEIGHTED {
                self.reader.open(&region);
                self.reader.weights.clear_padding(region.count);
            } else {
                self.reader.members.open(&region);
                self.reader.members.clear_padding(region.count);
            }
        }
        region.count
    }

    #[inline(never)]
    fn open_apart(&mut self, chunk: usize) -> usize {
        self.open::<true>(chunk)
    }

    /// Sums the whole set: `terms` sums, then that of the weights if it is `WEIGHTED`. `add` is given
    /// each chunk, and calls [`Chunk::add`] on it.
    #[inline(always)]
    pub fn totals<const WEIGHTED: bool>(
        &mut self,
        terms: usize,
        add: impl Fn(&mut Chunk<'_, T, WEIGHTED>),
    ) -> Totals<f64> {
        loop {
            let mut totals = [0.0; MOST_SUMS];
            for fold in 0..self.chunks().div_ceil(CHUNKS_PER_FOLD) {
                let (first, partial) = (fold * CHUNKS_PER_FOLD, &mut { SpilledSums::ZERO });
                for chunk in first..self.chunks().min(first + CHUNKS_PER_FOLD) {
                    let groups = self.open::<WEIGHTED>(chunk).div_ceil(BLOCK);
                    let (members, weights) =
                        (&self.reader.members.window, &self.reader.weights.window);
                    add(&mut Chunk { members, weights, groups, partial });
                }
                partial.add_across_lanes(&mut totals);
            }
            if !WEIGHTED || !self.plan_second_try(totals[terms], &totals) {
                return totals;
            }
        }
    }

    /// [`Self::totals`], compiled once for all formulas.
    #[inline(never)]
    fn narrow_totals(
        &mut self,
        terms: usize,
        add: &dyn Fn(&mut Chunk<'_, T, true>),
    ) -> Totals<f32> {
        let totals = self.totals(terms, add);
        each!(MOST_SUMS, |k| totals[k] as f32)
    }

    /// Whether these sums need a second try. If so, it is set up, and stays on for later sums.
    #[inline(always)]
    fn plan_second_try<const K: usize>(&mut self, weight: f64, sums: &[f64; K]) -> bool {
        if self.weighing.trusts(weight, sums) || self.reader.factors.is_some() {
            return false;
        }
        self.choose_factor();
        true
    }

    #[cold]
    #[inline(never)]
    fn choose_factor(&mut self) {
        // SAFETY: `new` checked the length.
        let largest =
            unsafe { self.reader.weights.largest(&Region { count: self.len, ..self.region(0) }) };
        let factor = self.weighing.factor(largest.into_iter().fold(0.0, f32::max));
        self.reader.factors = Some([factor; MOST_LANES]);
    }
}

/// Adds a chunk in a function that has the instructions of `L`.
#[inline(always)]
fn out_of_line<T: Value, L: FloatLanes, const K: usize>(
    fold: impl Fold<L, T::Lanes<L>, K>,
) -> impl Fn(&mut Chunk<'_, T, true>) {
    move |chunk| {
        L::out_of_line(
            #[inline(always)]
            || chunk.add(&fold),
        )
    }
}

/// Every lane gets the same sums.
#[inline(always)]
fn broadcast<L: FloatLanes, const K: usize>(sums: Sums<f64, K>) -> Sums<L, K> {
    Sums {
        terms: each!(K, |k| L::splat(sums.terms[k] as f32)),
        weight: L::splat(sums.weight as f32),
    }
}

impl<T: Value, L: FloatLanes> Set<L, T::Lanes<L>> for OneSet<'_, T> {
    #[inline(always)]
    fn fold<const K: usize>(&mut self, fold: impl Fold<L, T::Lanes<L>, K>) -> Sums<L, K> {
        let totals = self.narrow_totals(K, &out_of_line(fold));
        Sums { terms: each!(K, |k| L::splat(totals[k])), weight: L::splat(totals[K]) }
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], T::Lanes<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        loop {
            let mut totals = Sums { terms: [0.0; K], weight: 0.0 };
            for chunk in 0..self.chunks() {
                let count = self.open_apart(chunk);
                let (members, weights) = (self.reader.members.window, self.reader.weights.window);
                for part in 0..count.div_ceil(CHUNK) {
                    let (earlier, mut sums) = (broadcast::<L, K>(totals).terms, [L::zero(); K]);
                    for index in part * CHUNK..count.min((part + 1) * CHUNK) {
                        let (member, weight) = (members.column(index), weights.column(index));
                        // SAFETY: `index` is below the number of elements that the windows were opened on.
                        let (member, weight) = unsafe { (member.read(0), weight.read::<f32>(0)) };
                        let member = T::from_first::<f32>(member).broadcast::<L>();
                        let total = each!(K, |k| earlier[k] + sums[k]);
                        sums = add(sums, total, member, L::splat(weight));
                        totals.weight += f64::from(weight);
                    }
                    for k in 0..K {
                        totals.terms[k] += f64::from(sums[k].first());
                    }
                }
            }
            if !self.plan_second_try(totals.weight, &totals.terms) {
                return broadcast(totals);
            }
        }
    }
}
