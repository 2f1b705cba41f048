//! The interface through which an average reads its members, whatever their layout.

use crate::simd::{Lanes, each};

/// `K` weighted sums, and the sum of the weights.
#[derive(Clone, Copy)]
pub struct Sums<L, const K: usize> {
    pub terms: [L; K],
    pub weight: L,
}

impl<L: Lanes, const K: usize> Sums<L, K> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { terms: [L::zero(); K], weight: L::zero() }
    }

    /// Adds `part` with Kahan's compensation. `excess` carries what rounding has added so far.
    #[inline(always)]
    pub fn add_compensated(&mut self, excess: &mut Self, part: Self) {
        add_compensated(&mut self.weight, &mut excess.weight, part.weight);
        for k in 0..K {
            add_compensated(&mut self.terms[k], &mut excess.terms[k], part.terms[k]);
        }
    }

    /// The sum of the weights if it is positive and finite, else NaN.
    #[inline(always)]
    pub(super) fn usable_weight(self) -> L {
        self.weight
            .tainted_by(self.weight)
            .or_bits(L::constant(f64::NAN).keep_if(self.weight.le(L::zero())))
    }

    #[inline(always)]
    pub(super) fn means(self) -> [L; K] {
        let inverse = self.usable_weight().recip();
        each!(K, |k| self.terms[k] * inverse)
    }
}

#[inline(always)]
fn add_compensated<L: Lanes>(total: &mut L, excess: &mut L, part: L) {
    let (before, part) = (*total, part - *excess);
    *total = before + part;
    *excess = (*total - before) - part;
}

/// The loop that adds up one part of a set. A closure `add(sums, member, weight)` is one.
pub trait Fold<L, Member, const K: usize> {
    /// Sums `term(0)` to `term(count - 1)`, each of which is a member and its weight.
    fn over(&self, count: usize, term: impl Fn(usize) -> (Member, L)) -> Sums<L, K>;
}

impl<L: Lanes, Member, const K: usize, F: Fn([L; K], Member, L) -> [L; K]> Fold<L, Member, K>
    for F
{
    #[inline(always)]
    fn over(&self, count: usize, term: impl Fn(usize) -> (Member, L)) -> Sums<L, K> {
        let mut sums = Sums::zero();
        for index in 0..count {
            let (member, weight) = term(index);
            sums = Sums { terms: self(sums.terms, member, weight), weight: sums.weight + weight };
        }
        sums
    }
}

/// Weighted members, one set per lane. Closures passed to it must be `#[inline(always)]`.
pub trait Set<L: Lanes, Member> {
    /// True for a small set in a loop over many, where a function call per set would be a
    /// noticeable cost.
    const IS_ONE_OF_MANY: bool = false;

    /// Folds the set in any fixed order and any number of parts, and adds up the parts.
    fn fold<const K: usize>(&mut self, fold: impl Fold<L, Member, K>) -> Sums<L, K>;

    /// [`Self::fold`] with `add(sums, member, weight)`, starting from zeros.
    #[inline(always)]
    fn sum<const K: usize>(&mut self, add: impl Fn([L; K], Member, L) -> [L; K]) -> Sums<L, K> {
        self.fold(add)
    }

    /// Sums the members strictly in order. `add(sums, total, member, weight)` also gets the total
    /// of all earlier members.
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], Member, L) -> [L; K],
    ) -> Sums<L, K>;
}

/// A short set, whose members and weights are `term(0)` to `term(count - 1)`. A small `MOST`, the
/// upper bound on `count`, lets the compiler unroll the sums.
pub struct Terms<F, const MOST: usize = { usize::MAX }> {
    pub count: usize,
    pub term: F,
}

impl<L: Lanes, Member, F: Fn(usize) -> (Member, L), const MOST: usize> Set<L, Member>
    for Terms<F, MOST>
{
    #[inline(always)]
    #[allow(clippy::redundant_closure, reason = "only a closure can be forced inline")]
    fn fold<const K: usize>(&mut self, fold: impl Fold<L, Member, K>) -> Sums<L, K> {
        fold.over(
            self.count,
            #[inline(always)]
            |index| (self.term)(index),
        )
    }

    #[inline(always)]
    fn sum<const K: usize>(&mut self, add: impl Fn([L; K], Member, L) -> [L; K]) -> Sums<L, K> {
        self.sum_in_order(
            #[inline(always)]
            |sums, _, member, weight| add(sums, member, weight),
        )
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], Member, L) -> [L; K],
    ) -> Sums<L, K> {
        let mut sums = Sums::zero();
        for index in 0..MOST {
            if index >= self.count {
                break;
            }
            let (member, weight) = (self.term)(index);
            sums = Sums {
                terms: add(sums.terms, sums.terms, member, weight),
                weight: sums.weight + weight,
            };
        }
        sums
    }
}
