//! Weighted averages, written against a [`Set`] so that each serves one large set and many small
//! ones alike.
//!
//! A lane whose set is unusable (no positive weight sum, or data that is not finite) gets NaN.

use super::eigen::{DEFAULT_SQUARINGS, Symmetric};
use super::euler::{Axes, euler_directions, from_euler};
use super::exponential::{exp, log_between};
use super::{Quaternion, Vector};
use crate::math;
use crate::simd::{Lanes, Mask, each, inlined};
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
    // This is compiled for each kind of set. So methods that differ in a detail share an arm, and
    // the long pieces that do not depend on the set are out of line.
    match method {
        Nlerp | NlerpPositive | Linear | Flerp => {
            let sums = match method {
                Nlerp => sum_plain(set),
                Flerp => sum_towards_total(set),
                _ => {
                    sum_towards(set, if method == Linear { about } else { Quaternion::identity() })
                }
            };
            direction(sums, method != Nlerp)
        }
        Eigenvector | Logarithmic | Slime | Sasquatch => {
            let start = match method {
                Logarithmic | Slime => about,
                Sasquatch if reference.is_some() => unit(about),
                _ => {
                    let mean = eigenvector(set);
                    if method == Eigenvector {
                        return mean;
                    }
                    mean.rotation
                }
            };
            by_logarithms(set, start, settings)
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
pub fn direction<L: Lanes>(sums: Sums<L, 4>, make_positive: bool) -> Averaged<L> {
    let (sum, weight) = (Quaternion::from_array(sums.terms).rescale(), sums.usable_weight());
    let (vector, length) = (Quaternion::from_array(sum.vector), sum.square.sqrt());
    let mut inverse = L::one().tainted_by(weight) / length;
    if make_positive {
        inverse = inverse.negate_if(vector.w.is_negative());
    }
    direct(vector.scaled(inverse), L::zero().max(L::one() - length * sum.scale / weight))
}

#[inline(always)]
pub fn sum_plain<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Sums<L, 4> {
    set.sum(
        #[inline(always)]
        |sums, q, weight| add_weighted(sums, q, weight),
    )
}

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

#[inline(always)]
pub fn sum_towards_total<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Sums<L, 4> {
    set.sum_in_order(
        #[inline(always)]
        |sums, total, q, weight| add_aligned(sums, q, weight, Quaternion::from_array(total)),
    )
}

#[inline(always)]
fn add_vector<L: Lanes>(sums: [L; 3], v: Vector<L>, weight: L) -> [L; 3] {
    v.mul_add(weight, Vector::from_array(sums)).to_array()
}

#[inline(always)]
fn sum_logs<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>, about: Quaternion<L>) -> Sums<L, 3> {
    set.sum(
        #[inline(always)]
        move |sums, q, weight| add_vector(sums, log_between(about, q), weight),
    )
}

/// The methods that are defined by their reference have no doubt.
#[inline(always)]
fn offset_from<L: Lanes>(reference: Quaternion<L>, log: [L; 3]) -> Averaged<L> {
    let rotation = reference * exp(Vector::from_array(log));
    direct(rotation, L::zero().tainted_by(rotation.w))
}

#[inline(always)]
fn from_logs<L: Lanes>(logs: Sums<L, 3>, about: Quaternion<L>, is_slime: bool) -> Averaged<L> {
    L::out_of_line(
        #[inline(always)]
        move || {
            let mean = offset_from(about, if is_slime { logs.terms } else { logs.means() });
            if is_slime { mean } else { Averaged { rotation: mean.rotation.positive(), ..mean } }
        },
    )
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

/// The step of a sum of outer products.
#[inline(always)]
pub fn outer_products<L: Lanes>() -> impl Fn([L; 10], Quaternion<L>, L) -> [L; 10] {
    inlined(
        #[inline(always)]
        |sums, q, weight| Symmetric(sums).add_outer_product(q, weight).0,
    )
}

#[inline(always)]
pub fn eigenvector<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>) -> Averaged<L> {
    let mut sums = set.sum(outer_products());
    sums.terms[0] = sums.terms[0].tainted_by(sums.usable_weight());
    let (rotation, doubt) = Symmetric(sums.terms).eigenvector(DEFAULT_SQUARINGS);
    direct(rotation, doubt)
}

/// `Logarithmic` or `Slime` about `start`, or else `Sasquatch` from it: Johnson's iteration, whose
/// doubt is the last mean logarithm's length, in half-angle radians.
#[inline(always)]
pub fn by_logarithms<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    start: Quaternion<L>,
    settings: Settings,
) -> Averaged<L> {
    let mut search = Search {
        mean: start,
        pull_square: L::zero(),
        steps: L::zero(),
        moving: L::zero().lt(L::one()),
    };
    for _ in 0..settings.max_steps {
        let logs = sum_logs(set, search.mean);
        if settings.method != AverageMethod::Sasquatch {
            return from_logs(logs, search.mean, settings.method == AverageMethod::Slime);
        }
        search.step(logs, settings);
        if !search.moving.any() {
            break;
        }
    }
    search.finish()
}

/// The state of `Sasquatch`.
struct Search<L: Lanes> {
    mean: Quaternion<L>,
    pull_square: L,
    steps: L,
    moving: L::Mask,
}

impl<L: Lanes> Search<L> {
    /// Given the logarithms about the mean.
    #[inline(always)]
    fn step(&mut self, logs: Sums<L, 3>, Settings { step, tolerance, .. }: Settings) {
        L::out_of_line(
            #[inline(always)]
            move || {
                let (mean, moving, pull) =
                    (self.mean, self.moving, Vector::from_array(logs.means()));
                self.mean = Quaternion::select(moving, mean * exp(pull * L::splat(step)), mean);
                self.pull_square = L::select(moving, pull.dot(pull), self.pull_square);
                self.steps = self.steps + L::one().keep_if(moving);
                self.moving = self.pull_square.gt(L::splat(tolerance * tolerance));
            },
        );
    }

    #[inline(always)]
    fn finish(&self) -> Averaged<L> {
        L::out_of_line(
            #[inline(always)]
            move || Averaged {
                rotation: self.mean.normalize().positive(),
                doubt: self.pull_square.sqrt(),
                steps: self.steps,
            },
        )
    }
}

#[inline(always)]
fn unit<L: Lanes>(q: Quaternion<L>) -> Quaternion<L> {
    L::out_of_line(
        #[inline(always)]
        move || q.normalize(),
    )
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
fn yaw_pitch_roll() -> Axes {
    Axes::new(EulerOrder::Zyx, Frame::Body)
}

#[inline(always)]
fn circular<L: Lanes>(set: &mut impl Set<L, Quaternion<L>>, smoothing: f32) -> Averaged<L> {
    let sums = set.sum(
        #[inline(always)]
        |sums: [L; 6], q: Quaternion<L>, weight: L| {
            let directions = unit_directions(q);
            each!(6, |i| directions[i].mul_add(weight, sums[i]))
        },
    );
    from_directions(sums, smoothing)
}

/// The sine and cosine of the yaw, of the pitch and of the roll.
#[inline(always)]
fn unit_directions<L: Lanes>(q: Quaternion<L>) -> [L; 6] {
    L::out_of_line(
        #[inline(always)]
        move || {
            let directions = euler_directions(q, yaw_pitch_roll());
            let units =
                each!(3, |i| math::normalize([directions[i].0, directions[i].1], [0.0, 1.0]));
            each!(6, |i| units[i / 2][i % 2])
        },
    )
}

#[inline(always)]
fn from_directions<L: Lanes>(sums: Sums<L, 6>, smoothing: f32) -> Averaged<L> {
    L::out_of_line(
        #[inline(always)]
        move || {
            let (means, axes) = (sums.means(), yaw_pitch_roll());
            let [yaw, pitch, roll] =
                each!(3, |i| resultant(means[2 * i], means[2 * i + 1], smoothing));
            let rotation = from_euler(Vector::new(yaw.0, pitch.0, roll.0), axes).positive();
            direct(rotation, yaw.1.max(pitch.1).max(roll.1).tainted_by(rotation.w))
        },
    )
}
