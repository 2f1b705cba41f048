//! Weighted averages, written against a [`Set`] so that each serves one large set and many small
//! ones alike.
//!
//! A lane whose set is unusable (no positive weight sum, or data that is not finite) gets NaN.

use super::eigen::{DEFAULT_SQUARINGS, Symmetric};
use super::euler::{Axes, euler_directions, from_euler};
use super::exponential::{exp, log_between};
use super::{Quaternion, Vector};
use crate::math;
use crate::simd::{Lanes, Mask, each};
use crate::{AverageMethod, EulerOrder, Frame};

/// `K` weighted sums, and the sum of the weights.
#[derive(Clone, Copy)]
pub struct Sums<L, const K: usize> {
    pub terms: [L; K],
    pub weight: L,
}

/// Weighted members, one set per lane. Closures passed to it must be `#[inline(always)]`.
pub trait Set<L: Lanes, Member> {
    /// Starting from zeros, folds `add(sums, member, weight)` over the set in any fixed order and
    /// any number of parts, and adds up the parts.
    #[inline(always)]
    fn sum<const K: usize>(&mut self, add: impl Fn([L; K], Member, L) -> [L; K]) -> Sums<L, K> {
        self.sum_in_order(
            #[inline(always)]
            |sums, _, member, weight| add(sums, member, weight),
        )
    }

    /// The same in order, with `add(sums, total, member, weight)` also given the total so far.
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], Member, L) -> [L; K],
    ) -> Sums<L, K>;
}

/// A short set, whose members and weights are `term(0)` to `term(count - 1)`. Where the most that
/// there can be is known, the sum is unrolled.
pub struct Terms<F, const MOST: usize = { usize::MAX }> {
    pub count: usize,
    pub term: F,
}

impl<L: Lanes, Member, F: Fn(usize) -> (Member, L), const MOST: usize> Set<L, Member>
    for Terms<F, MOST>
{
    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], Member, L) -> [L; K],
    ) -> Sums<L, K> {
        let mut sums = Sums { terms: [L::zero(); K], weight: L::zero() };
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

impl<L: Lanes, const K: usize> Sums<L, K> {
    /// The sum of the weights if it is positive and finite, else NaN.
    #[inline(always)]
    fn usable_weight(self) -> L {
        self.weight
            .tainted_by(self.weight)
            .or_bits(L::splat(f32::NAN).keep_if(self.weight.le(L::zero())))
    }

    #[inline(always)]
    fn means(self) -> [L; K] {
        let inverse = self.usable_weight().recip();
        each!(K, |k| self.terms[k] * inverse)
    }
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub method: AverageMethod,
    pub step: f32,
    pub tolerance: f32,
    pub max_steps: u32,
    pub smoothing: f32,
}

#[derive(Clone, Copy)]
pub struct Averaged<L> {
    pub rotation: Quaternion<L>,
    /// 0 for a well-determined answer; what it measures depends on the method.
    pub doubt: L,
    pub steps: L,
}

#[inline(always)]
fn direct<L: Lanes>(rotation: Quaternion<L>, doubt: L) -> Averaged<L> {
    Averaged { rotation, doubt, steps: L::zero() }
}

/// `reference` defaults to the identity, and for sasquatch to the eigenvector mean.
#[inline(always)]
pub fn average<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    use AverageMethod::*;
    let (method, about) = (settings.method, reference.unwrap_or(Quaternion::identity()));
    // Methods that differ in a detail share an arm, since each arm is compiled in full.
    match method {
        Nlerp => nlerp(set),
        NlerpPositive | Linear => {
            linear(set, if method == Linear { about } else { Quaternion::identity() })
        }
        Flerp => flerp(set),
        Logarithmic | Slime => {
            let logs = sum_logs(set, about);
            let mean = offset_from(about, if method == Slime { logs.terms } else { logs.means() });
            if method == Slime {
                mean
            } else {
                Averaged { rotation: mean.rotation.positive(), ..mean }
            }
        }
        Eigenvector | Sasquatch => {
            let is_given = method == Sasquatch && reference.is_some();
            let start =
                if is_given { direct(about.normalize(), L::zero()) } else { eigenvector(set) };
            if method == Sasquatch { sasquatch(set, start.rotation, settings) } else { start }
        }
        Circular | SmoothedCircular => {
            circular(set, if method == Circular { 0.0 } else { settings.smoothing })
        }
    }
}

#[inline(always)]
fn add_weighted<L: Lanes>(sums: [L; 4], q: Quaternion<L>, weight: L) -> [L; 4] {
    q.mul_add(weight, Quaternion::from_array(sums)).to_array()
}

/// Flipping the weight is cheaper than flipping four components.
#[inline(always)]
pub fn add_aligned<L: Lanes>(
    sums: [L; 4],
    q: Quaternion<L>,
    weight: L,
    towards: Quaternion<L>,
) -> [L; 4] {
    add_weighted(sums, q, weight.negate_if(q.dot(towards).is_negative()))
}

/// The direction of a sum of rotations. The doubt is the share of its length that cancelled.
#[inline(always)]
fn direction<L: Lanes>(sums: Sums<L, 4>, make_positive: bool) -> Averaged<L> {
    let (sum, weight) = (Quaternion::from_array(sums.terms).rescale(), sums.usable_weight());
    let (vector, length) = (Quaternion::from_array(sum.vector), sum.square.sqrt());
    let mut inverse = L::one().tainted_by(weight) / length;
    if make_positive {
        inverse = inverse.negate_if(vector.w.is_negative());
    }
    direct(vector.scaled(inverse), L::zero().max(L::one() - length * sum.scale / weight))
}

#[inline(always)]
pub fn nlerp<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Averaged<L> {
    direction(
        set.sum(
            #[inline(always)]
            |sums, q, weight| add_weighted(sums, q, weight),
        ),
        false,
    )
}

#[inline(always)]
pub fn linear<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    reference: Quaternion<L>,
) -> Averaged<L> {
    let mut sums = set.sum(
        #[inline(always)]
        |sums, q, weight| add_aligned(sums, q, weight, reference),
    );
    sums.weight = sums.weight.tainted_by(reference.dot(reference));
    direction(sums, true)
}

/// The sum whose direction is the F-lerp.
#[inline(always)]
pub fn flerp<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Averaged<L> {
    let sums = set.sum_in_order(
        #[inline(always)]
        |sums, total, q, weight| add_aligned(sums, q, weight, Quaternion::from_array(total)),
    );
    direction(sums, true)
}

#[inline(always)]
fn add_vector<L: Lanes>(sums: [L; 3], v: Vector<L>, weight: L) -> [L; 3] {
    v.mul_add(weight, Vector::from_array(sums)).to_array()
}

#[inline(always)]
fn sum_logs<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>, about: Quaternion<L>) -> Sums<L, 3> {
    set.sum(
        #[inline(always)]
        |sums, q, weight| add_vector(sums, log_between(about, q), weight),
    )
}

/// The methods that are defined by their reference have no doubt.
#[inline(always)]
fn offset_from<L: Lanes>(reference: Quaternion<L>, log: [L; 3]) -> Averaged<L> {
    let rotation = reference * exp(Vector::from_array(log));
    direct(rotation, L::zero().tainted_by(rotation.w))
}

/// Slime of members that are already logarithms about `reference`.
#[inline(always)]
pub fn slime_of_logs<L: Lanes>(
    set: &mut impl Set<L, Vector<L>>,
    reference: Quaternion<L>,
) -> Quaternion<L> {
    let sums = set.sum(
        #[inline(always)]
        |sums, log, weight| add_vector(sums, log, weight),
    );
    offset_from(reference, sums.terms).rotation
}

#[inline(always)]
pub fn add_outer_product<L: Lanes>(sums: [L; 10], q: Quaternion<L>, weight: L) -> [L; 10] {
    Symmetric(sums).add_outer_product(q, weight).0
}

#[inline(always)]
pub fn eigenvector<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Averaged<L> {
    let mut sums = set.sum(
        #[inline(always)]
        |sums, q, weight| add_outer_product(sums, q, weight),
    );
    sums.terms[0] = sums.terms[0].tainted_by(sums.usable_weight());
    let (rotation, doubt) = Symmetric(sums.terms).eigenvector(DEFAULT_SQUARINGS);
    direct(rotation, doubt)
}

/// Johnson's iteration. The doubt is the last mean logarithm's length, in half-angle radians.
#[inline(always)]
pub fn sasquatch<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    start: Quaternion<L>,
    settings: Settings,
) -> Averaged<L> {
    let tolerance_square = L::splat(settings.tolerance * settings.tolerance);
    let (mut mean, mut pull_square, mut steps) = (start, L::zero(), L::zero());
    let mut moving = L::zero().lt(L::one());
    for _ in 0..settings.max_steps {
        let pull = Vector::from_array(sum_logs(set, mean).means());
        mean = Quaternion::select(moving, mean * exp(pull * L::splat(settings.step)), mean);
        pull_square = L::select(moving, pull.dot(pull), pull_square);
        steps = steps + L::one().keep_if(moving);
        moving = pull_square.gt(tolerance_square);
        if !moving.any() {
            break;
        }
    }
    Averaged { rotation: mean.normalize().positive(), doubt: pull_square.sqrt(), steps }
}

/// The angle of a mean (sine, cosine), and the share of its length that cancelled.
#[inline(always)]
fn resultant<L: Lanes>(sin: L, cos: L, smoothing: f32) -> (L, L) {
    let cos = cos + smoothing;
    let length = math::dot([sin, cos], [sin, cos]).sqrt();
    (math::atan2(sin, cos).tainted_by(length), L::zero().max(L::one() - length))
}

/// The circular mean of plain angles, and its doubt.
#[inline(always)]
pub fn circular_angle<L: Lanes>(set: &mut impl Set<L, L>, smoothing: f32) -> (L, L) {
    let sums = set.sum(
        #[inline(always)]
        |[sines, cosines]: [L; 2], angle: L, weight: L| {
            let (sin, cos) = math::sin_cos(angle);
            [sin.mul_add(weight, sines), cos.mul_add(weight, cosines)]
        },
    );
    let [sin, cos] = sums.means();
    resultant(sin, cos, smoothing)
}

#[inline(always)]
pub fn circular<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>, smoothing: f32) -> Averaged<L> {
    let axes = Axes::new(EulerOrder::Zyx, Frame::Body);
    let sums = set.sum(
        #[inline(always)]
        |mut sums: [L; 6], q: Quaternion<L>, weight: L| {
            let directions = euler_directions(q, axes);
            for i in 0..3 {
                let [sin, cos] = math::normalize([directions[i].0, directions[i].1], [0.0, 1.0]);
                sums[2 * i] = sin.mul_add(weight, sums[2 * i]);
                sums[2 * i + 1] = cos.mul_add(weight, sums[2 * i + 1]);
            }
            sums
        },
    );
    let means = sums.means();
    let [yaw, pitch, roll] = each!(3, |i| resultant(means[2 * i], means[2 * i + 1], smoothing));
    let rotation = from_euler(Vector::new(yaw.0, pitch.0, roll.0), axes).positive();
    direct(rotation, yaw.1.max(pitch.1).max(roll.1).tainted_by(rotation.w))
}
