//! Weighted averages, written against a [`Set`] so that each serves one large set and many small
//! ones alike.
//!
//! A lane whose set is unusable (no positive weight sum, or data that is not finite) gets NaN.

mod angles;
mod median;
mod set;

use super::eigen::{DEFAULT_SQUARINGS, Symmetric};
use super::exponential::{exp, logs_of_products};
use super::{Quaternion, Vector};
use crate::AverageMethod;
use crate::simd::{FloatLanes, Mask, each, inlined};

pub use angles::{by_angles, circular_angle};
pub use median::median;
pub use set::{Fold, Set, Sums, Terms};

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

impl<L> Averaged<L> {
    /// The rotation and the doubt.
    #[inline(always)]
    pub fn parts(self) -> (Quaternion<L>, L) {
        (self.rotation, self.doubt)
    }
}

#[inline(always)]
fn direct<L: FloatLanes>(rotation: Quaternion<L>, doubt: L) -> Averaged<L> {
    Averaged { rotation, doubt, steps: L::zero() }
}

/// Whether speed is worth more code: in the loop over many sets, on the widest lanes.
const fn is_hot<L: FloatLanes, S: Set<L, Quaternion<L>>>() -> bool {
    S::IS_ONE_OF_MANY && L::HOLDS_A_BLOCK
}

/// Runs `work` here, or else in one copy for all kinds of set.
#[inline(always)]
fn placed<L: FloatLanes, R>(in_line: bool, work: impl FnOnce() -> R) -> R {
    if in_line { work() } else { L::out_of_line(work) }
}

/// `reference` defaults to the identity, and for sasquatch and the median to the eigenvector mean.
#[inline(always)]
pub fn average<L: FloatLanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    match Family::of(settings.method) {
        Family::Sums => by_sums(set, settings.method, reference.unwrap_or(Quaternion::identity())),
        Family::Iterations => by_iteration(set, settings, reference),
        Family::Angles => by_angles(set, settings),
        Family::Median => L::out_of_line(
            #[inline(always)]
            move || median(set, settings, reference),
        ),
    }
}

/// Methods that differ in a detail share their code, since it is compiled for each kind of set.
pub enum Family {
    Sums,
    /// The eigenvector mean, sasquatch which starts from it, and those that are one step of that.
    Iterations,
    Angles,
    Median,
}

impl Family {
    #[inline(always)]
    pub fn of(method: AverageMethod) -> Self {
        use AverageMethod::*;
        match method {
            Nlerp | NlerpPositive | Linear | Flerp => Self::Sums,
            Eigenvector | Logarithmic | Slime | Sasquatch => Self::Iterations,
            Circular | SmoothedCircular => Self::Angles,
            Median => Self::Median,
        }
    }
}

#[inline(always)]
pub fn by_sums<L: FloatLanes>(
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
pub fn by_iteration<L: FloatLanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    let start = match (settings.method, reference) {
        (AverageMethod::Logarithmic | AverageMethod::Slime, _) => {
            reference.unwrap_or(Quaternion::identity())
        }
        (AverageMethod::Sasquatch, Some(reference)) => unit(reference),
        (method, _) => {
            let mean = eigenvector(set);
            if method == AverageMethod::Eigenvector {
                return mean;
            }
            mean.rotation
        }
    };
    by_logarithms(set, start, settings)
}

#[inline(always)]
fn add_weighted<L: FloatLanes>(sums: [L; 4], q: Quaternion<L>, weight: L) -> [L; 4] {
    q.mul_add(weight, Quaternion::from_array(sums)).to_array()
}

/// Flipping the weight is cheaper than flipping four components.
#[inline(always)]
pub fn add_aligned<L: FloatLanes>(
    sums: [L; 4],
    q: Quaternion<L>,
    weight: L,
    towards: Quaternion<L>,
) -> [L; 4] {
    add_weighted(sums, q, weight.negate_if(q.dot(towards).is_negative()))
}

/// The direction of a sum of rotations. The doubt is the share of its length that cancelled.
#[inline(always)]
pub fn direction<L: FloatLanes>(sums: Sums<L, 4>, make_positive: bool) -> Averaged<L> {
    let (sum, weight) = (Quaternion::from_array(sums.terms).rescale(), sums.usable_weight());
    let (vector, length) = (Quaternion::from_array(sum.vector), sum.square.sqrt());
    let mut inverse = L::one().tainted_by(weight) / length;
    if make_positive {
        inverse = inverse.negate_if(vector.w.is_negative());
    }
    direct(vector.scaled(inverse), L::zero().max(L::one() - length * sum.scale / weight))
}

#[inline(always)]
pub fn sum_plain<L: FloatLanes>(set: &mut impl Set<L, Quaternion<L>>) -> Sums<L, 4> {
    set.sum(
        #[inline(always)]
        |sums, q, weight| add_weighted(sums, q, weight),
    )
}

#[inline(always)]
pub fn sum_towards<L: FloatLanes>(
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
pub fn sum_towards_total<L: FloatLanes>(set: &mut impl Set<L, Quaternion<L>>) -> Sums<L, 4> {
    set.sum_in_order(
        #[inline(always)]
        |sums, total, q, weight| add_aligned(sums, q, weight, Quaternion::from_array(total)),
    )
}

#[inline(always)]
fn add_vector<L: FloatLanes>(sums: [L; 3], v: Vector<L>, weight: L) -> [L; 3] {
    v.mul_add(weight, Vector::from_array(sums)).to_array()
}

/// The `weight` of a member, or 0 if the member is four zeros, as a key that a log has lost is. Such
/// a member drops out of plain sums by itself, but its logarithm and its angles would count.
#[inline(always)]
fn unless_zero<L: FloatLanes>(member: Quaternion<L>, weight: L) -> L {
    // The logarithm needs both of these terms anyway.
    weight * L::one().keep_if(!(member.v.dot(member.v) + member.w.abs()).eq(L::zero()))
}

/// The sum of the logarithms about a rotation, taken `N` at a time so that their latencies overlap.
struct LogsAbout<L, const N: usize>(Quaternion<L>);

impl<L: FloatLanes, const N: usize> Fold<L, Quaternion<L>, 3> for LogsAbout<L, N> {
    #[inline(always)]
    fn over(&self, count: usize, term: impl Fn(usize) -> (Quaternion<L>, L)) -> Sums<L, 3> {
        let (mut sums, mut first) = (Sums::zero(), 0);
        while first < count {
            let terms = each!(N, |i| term(if first + i < count { first + i } else { first }));
            let turns = each!(N, |i| self.0.conjugate_mul(terms[i].0));
            let logs = logs_of_products(turns, 1.0);
            // A branch here would let the compiler take the terms apart again.
            let weights = each!(N, |i| if first + i < count { terms[i].1 } else { L::zero() });
            let weights = each!(N, |i| unless_zero(turns[i], weights[i]));
            for i in 0..N {
                sums.terms = add_vector(sums.terms, logs[i], weights[i]);
                sums.weight = sums.weight + weights[i];
            }
            first += N;
        }
        sums
    }
}

/// The methods that are defined by their reference have no doubt.
#[inline(always)]
fn offset_from<L: FloatLanes>(reference: Quaternion<L>, log: [L; 3]) -> Averaged<L> {
    let rotation = reference * exp(Vector::from_array(log));
    direct(rotation, L::zero().tainted_by(rotation.w))
}

#[inline(always)]
fn from_logs<L: FloatLanes>(
    in_line: bool,
    logs: Sums<L, 3>,
    about: Quaternion<L>,
    is_slime: bool,
) -> Averaged<L> {
    placed::<L, _>(
        in_line,
        #[inline(always)]
        move || {
            let mean = offset_from(about, if is_slime { logs.terms } else { logs.means() });
            if is_slime { mean } else { Averaged { rotation: mean.rotation.positive(), ..mean } }
        },
    )
}

/// Slime of members that are already logarithms about `reference`.
#[inline(always)]
pub fn slime_of_logs<L: FloatLanes>(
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
pub fn outer_products<L: FloatLanes>() -> impl Fn([L; 10], Quaternion<L>, L) -> [L; 10] {
    inlined(
        #[inline(always)]
        |sums, q, weight| Symmetric(sums).add_outer_product(q, weight).0,
    )
}

#[inline(always)]
pub fn eigenvector<L: FloatLanes, S: Set<L, Quaternion<L>>>(set: &mut S) -> Averaged<L> {
    let mut sums = set.sum(outer_products());
    sums.terms[0] = sums.terms[0].tainted_by(sums.usable_weight());
    let (rotation, doubt) = if const { is_hot::<L, S>() } {
        Symmetric(sums.terms).eigenvector_in_line(DEFAULT_SQUARINGS)
    } else {
        Symmetric(sums.terms).eigenvector(DEFAULT_SQUARINGS)
    };
    direct(rotation, doubt)
}

/// `Logarithmic` or `Slime` about `start`, or else `Sasquatch` from it: Johnson's iteration, whose
/// doubt is the last mean logarithm's length, in half-angle radians.
#[inline(always)]
pub fn by_logarithms<L: FloatLanes, S: Set<L, Quaternion<L>>>(
    set: &mut S,
    start: Quaternion<L>,
    settings: Settings,
) -> Averaged<L> {
    let in_line = const { is_hot::<L, S>() };
    let mut search = Search {
        mean: start,
        pull_square: L::zero(),
        steps: L::zero(),
        moving: L::zero().lt(L::one()),
    };
    for _ in 0..settings.max_steps {
        let logs = if const { is_hot::<L, S>() } {
            set.fold(LogsAbout::<L, 2>(search.mean))
        } else {
            set.fold(LogsAbout::<L, 1>(search.mean))
        };
        if settings.method != AverageMethod::Sasquatch {
            return from_logs(in_line, logs, search.mean, settings.method == AverageMethod::Slime);
        }
        search.step(in_line, logs, settings);
        if !search.moving.any() {
            break;
        }
    }
    finish(search.mean, search.pull_square, search.steps)
}

/// The state of `Sasquatch`.
struct Search<L: FloatLanes> {
    mean: Quaternion<L>,
    pull_square: L,
    steps: L,
    moving: L::Mask,
}

impl<L: FloatLanes> Search<L> {
    /// Given the logarithms about the mean.
    #[inline(always)]
    fn step(
        &mut self,
        in_line: bool,
        logs: Sums<L, 3>,
        Settings { step, tolerance, .. }: Settings,
    ) {
        placed::<L, _>(
            in_line,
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
}

/// The result of an iteration.
#[inline(always)]
fn finish<L: FloatLanes>(rotation: Quaternion<L>, doubt_square: L, steps: L) -> Averaged<L> {
    L::out_of_line(
        #[inline(always)]
        move || Averaged {
            rotation: rotation.normalize().positive(),
            doubt: doubt_square.sqrt(),
            steps,
        },
    )
}

#[inline(always)]
fn unit<L: FloatLanes>(q: Quaternion<L>) -> Quaternion<L> {
    L::out_of_line(
        #[inline(always)]
        move || q.normalize(),
    )
}
