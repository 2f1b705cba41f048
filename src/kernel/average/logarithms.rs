//! Averages of logarithms about a rotation: `Logarithmic`, `Slime` and `Sasquatch`.

use super::set::{Fold, Set, Sums};
use super::shared::{
    Averaged, Settings, closed_form, finish, inline_if, is_hot, normalized, unless_zero,
};
use super::sums::eigenvector;
use crate::AverageMethod;
use crate::kernel::exponential::{exp, logs_of_products};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{Lanes, Mask, each};

/// The eigenvector mean, or a method that averages logarithms about a starting rotation.
#[inline(always)]
pub fn by_iteration<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    let start = match (settings.method, reference) {
        (AverageMethod::Logarithmic | AverageMethod::Slime, _) => {
            reference.unwrap_or(Quaternion::identity())
        }
        (AverageMethod::Sasquatch, Some(reference)) => normalized(reference),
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
fn add_vector<L: Lanes>(sums: [L; 3], v: Vector<L>, weight: L) -> [L; 3] {
    v.mul_add(weight, Vector::from_array(sums)).to_array()
}

/// The sum of the logarithms about a rotation, taken `N` at a time so that their latencies overlap.
struct LogsAbout<L, const N: usize>(Quaternion<L>);

impl<L: Lanes, const N: usize> Fold<L, Quaternion<L>, 3> for LogsAbout<L, N> {
    #[inline(always)]
    fn over(&self, count: usize, term: impl Fn(usize) -> (Quaternion<L>, L)) -> Sums<L, 3> {
        let (mut sums, mut first) = (Sums::zero(), 0);
        while first < count {
            let terms = each!(N, |i| term(if first + i < count { first + i } else { first }));
            let turns = each!(N, |i| self.0.conjugate_mul(terms[i].0));
            let logs = logs_of_products(turns, 1.0);
            // Pad with zero weights. A branch here would let the compiler undo the interleaving.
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

/// `reference`·exp(`log`). The doubt is 0, since a method with a fixed reference has only one
/// answer.
#[inline(always)]
fn offset_from<L: Lanes>(reference: Quaternion<L>, log: [L; 3]) -> Averaged<L> {
    let rotation = reference * exp(Vector::from_array(log));
    closed_form(rotation, L::zero().tainted_by(rotation.w))
}

#[inline(always)]
fn from_logs<L: Lanes>(
    in_line: bool,
    logs: Sums<L, 3>,
    about: Quaternion<L>,
    is_slime: bool,
) -> Averaged<L> {
    inline_if::<L, _>(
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

/// `Logarithmic` or `Slime` about `start`, or `Sasquatch` starting from it.
///
/// All three map the members to logarithms about a rotation, combine those, and map the result
/// back. `Sasquatch` (Johnson's iteration) repeats that about each new result until the mean
/// logarithm, called the pull, vanishes. Its doubt is the length of the last pull, in half-angle
/// radians.
#[inline(always)]
pub fn by_logarithms<L: Lanes, S: Set<L, Quaternion<L>>>(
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
    for _ in 0..settings.limits::<L>().0 {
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
struct Search<L: Lanes> {
    mean: Quaternion<L>,
    pull_square: L,
    steps: L,
    moving: L::Mask,
}

impl<L: Lanes> Search<L> {
    /// Moves the mean, given the sum of the members' logarithms about it.
    #[inline(always)]
    fn step(&mut self, in_line: bool, logs: Sums<L, 3>, settings: Settings) {
        let (step, (_, tolerance)) = (f64::from(settings.step), settings.limits::<L>());
        inline_if::<L, _>(
            in_line,
            #[inline(always)]
            move || {
                let (mean, moving, pull) =
                    (self.mean, self.moving, Vector::from_array(logs.means()));
                self.mean = Quaternion::select(moving, mean * exp(pull * L::constant(step)), mean);
                self.pull_square = L::select(moving, pull.dot(pull), self.pull_square);
                self.steps = self.steps + L::one().keep_if(moving);
                self.moving = self.pull_square.gt(L::constant(tolerance * tolerance));
            },
        );
    }
}
