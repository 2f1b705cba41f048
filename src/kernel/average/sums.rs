//! Averages that need one pass over the set: normalised sums, and the eigenvector mean.

use super::set::{Set, Sums};
use super::shared::{Averaged, closed_form, is_hot};
use crate::AverageMethod;
use crate::kernel::Quaternion;
use crate::kernel::eigen::{DEFAULT_SQUARINGS, Symmetric};
use crate::simd::{Lanes, inlined};

/// The methods that normalise a weighted sum. They differ in how they choose each member's sign.
#[inline(always)]
pub fn by_sums<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    method: AverageMethod,
    about: Quaternion<L>,
) -> Averaged<L> {
    let sums = match method {
        AverageMethod::Nlerp => sum_plain(set),
        AverageMethod::Flerp => sum_towards_total(set),
        _ => sum_towards(
            set,
            if method == AverageMethod::Linear { about } else { Quaternion::identity() },
        ),
    };
    direction(sums, method != AverageMethod::Nlerp)
}

#[inline(always)]
fn add_weighted<L: Lanes>(sums: [L; 4], q: Quaternion<L>, weight: L) -> [L; 4] {
    q.mul_add(weight, Quaternion::from_array(sums)).to_array()
}

/// Adds `q` on the hemisphere of `towards`. It flips the weight, which is cheaper than flipping
/// four components.
#[inline(always)]
pub fn add_aligned<L: Lanes>(
    sums: [L; 4],
    q: Quaternion<L>,
    weight: L,
    towards: Quaternion<L>,
) -> [L; 4] {
    add_weighted(sums, q, weight.negate_if(q.dot(towards).is_negative()))
}

/// Normalises a sum of rotations. The doubt is the fraction of its length that cancelled.
#[inline(always)]
pub fn direction<L: Lanes>(sums: Sums<L, 4>, make_positive: bool) -> Averaged<L> {
    let (sum, weight) = (Quaternion::from_array(sums.terms).rescale(), sums.usable_weight());
    let (vector, length) = (Quaternion::from_array(sum.vector), sum.square.sqrt());
    let mut inverse = L::one().tainted_by(weight) / length;
    if make_positive {
        inverse = inverse.negate_if(vector.w.is_negative());
    }
    closed_form(vector.scaled(inverse), L::zero().max(L::one() - length * sum.scale / weight))
}

#[inline(always)]
pub fn sum_plain<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Sums<L, 4> {
    set.sum(
        #[inline(always)]
        |sums, q, weight| add_weighted(sums, q, weight),
    )
}

/// The weighted sum, with each member on the hemisphere of `reference`.
#[inline(always)]
pub fn sum_towards<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    reference: Quaternion<L>,
) -> Sums<L, 4> {
    let mut sums = set.sum(
        #[inline(always)]
        move |sums, q, weight| add_aligned(sums, q, weight, reference),
    );
    sums.terms[0] = sums.terms[0].tainted_by(reference.dot(reference));
    sums
}

/// The weighted sum, with each member on the hemisphere of the sum so far.
#[inline(always)]
pub fn sum_towards_total<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Sums<L, 4> {
    set.sum_in_order(
        #[inline(always)]
        |sums, total, q, weight| add_aligned(sums, q, weight, Quaternion::from_array(total)),
    )
}

/// The closure that adds weight·qqᵀ to a sum of outer products.
#[inline(always)]
pub fn outer_products<L: Lanes>() -> impl Fn([L; 10], Quaternion<L>, L) -> [L; 10] {
    inlined(
        #[inline(always)]
        |sums, q, weight| Symmetric(sums).add_outer_product(q, weight).0,
    )
}

#[inline(always)]
pub fn eigenvector<L: Lanes, S: Set<L, Quaternion<L>>>(set: &mut S) -> Averaged<L> {
    let mut sums = set.sum(outer_products());
    sums.terms[0] = sums.terms[0].tainted_by(sums.usable_weight());
    let (rotation, doubt) = if const { is_hot::<L, S>() } {
        Symmetric(sums.terms).eigenvector_in_line(DEFAULT_SQUARINGS)
    } else {
        Symmetric(sums.terms).eigenvector(DEFAULT_SQUARINGS)
    };
    closed_form(rotation, doubt)
}
