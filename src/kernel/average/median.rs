//! The geodesic median: the rotation with the least weighted sum of angles to the members.
//!
//! Weiszfeld's iteration steps to the mean of the logarithms, each weighted by 1/distance. It slows
//! to a crawl near a member, which is where the median of a small set often is. Two changes fix
//! that:
//!
//! 1. The distance to the nearest member is kept exact (a cone, as a function of position), and
//!    only the distances to the others are approximated by a parabola.
//! 2. Each step is lengthened by a secant estimate. That helps where the members lie along one
//!    axis, and the cost is a long flat valley.

use super::set::{Set, Sums};
use super::shared::{Averaged, Settings, finish, normalized, unless_zero};
use super::sums::eigenvector;
use crate::kernel::exponential::{exp, log_between};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{Lanes, Mask};

/// Distances are measured in this unit, so that their cubes stay in range at any scale of the
/// weights.
const UNIT: f64 = 1.0 / 4096.0;
/// The most that a step is lengthened, in multiples of the last advance. At 2 the search can cycle.
const MOST_STRETCH: f64 = 1.5;

/// Added to each squared distance, to avoid dividing by zero at a member. It is about the squared
/// rounding error of a logarithm.
#[inline(always)]
fn blur<L: Lanes>() -> L {
    L::by_precision(1e-14, 1e-31)
}

/// A floor for divisors, which is far below the square of any rounding error.
#[inline(always)]
fn tiny<L: Lanes>() -> L {
    L::by_precision(1e-30, 1e-100)
}

/// The median, searched from `reference` or else from the eigenvector mean. The doubt is the length
/// of the last step, in half-angle radians.
#[inline(always)]
pub fn median<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    let start = match reference {
        Some(reference) => normalized(reference),
        None => eigenvector(set).rotation,
    };
    let mut search = Search {
        at: start,
        step: Vector::zero(),
        stretch: Vector::zero(),
        step_square: L::constant(f64::INFINITY),
        steps: L::zero(),
        moving: L::zero().lt(L::one()),
    };
    let (max_steps, tolerance) = settings.limits::<L>();
    for _ in 0..max_steps {
        let at = search.at;
        let sums = set.sum(
            #[inline(always)]
            move |sums, q, weight| add_pull(sums, log_between(at, q), unless_zero(q, weight)),
        );
        search.advance(sums, tolerance);
        if !search.moving.any() {
            break;
        }
    }
    finish(search.at, search.step_square, search.steps)
}

/// Adds a member at distance d to the sums of log·w/d and w/d, and to those of log·w/d³ and w/d³.
/// The nearest member dominates the second pair, which is how [`step_of`] finds it.
#[inline(always)]
fn add_pull<L: Lanes>(sums: [L; 8], log: Vector<L>, weight: L) -> [L; 8] {
    let nearness = L::constant(UNIT) / (log.dot(log) + blur::<L>()).sqrt();
    let pull = weight * nearness;
    // A member of negative weight repels, so the median is never at it.
    let close = L::zero().max(pull) * (nearness * nearness);
    let [a, b, c, stiffness, d, e, f, closeness] = sums;
    let Vector { x, y, z } = log.mul_add(pull, Vector::new(a, b, c));
    let near = log.mul_add(close, Vector::new(d, e, f));
    [x, y, z, stiffness + pull.abs(), near.x, near.y, near.z, closeness + close]
}

/// The step to the minimum of the nearest member's cone plus one parabola for the other members. If
/// no member is much nearer than the rest, the cone has little weight. Either way the model has the
/// true cost's gradient at the current point.
#[inline(always)]
fn step_of<L: Lanes>(sums: Sums<L, 8>) -> Vector<L> {
    let [x, y, z, stiffness, near_x, near_y, near_z, closeness] = sums.means();
    let nearest = Vector::new(near_x, near_y, near_z) * closeness.recip();
    let square = nearest.dot(nearest) + blur::<L>();
    let own_stiffness = closeness * (square * L::constant(1.0 / (UNIT * UNIT)));
    // At a member this difference is only rounding error, so it is given a floor.
    let others = (stiffness * L::by_precision(1e-5, 2e-14)).max(stiffness - own_stiffness);
    let pull = nearest.mul_add(-(own_stiffness + others), Vector::new(x, y, z));
    let strength = (pull.dot(pull) + tiny::<L>()).sqrt();
    let excess = L::zero().max(strength - own_stiffness * square.sqrt());
    pull.mul_add(excess / (strength * others), nearest)
}

struct Search<L: Lanes> {
    at: Quaternion<L>,
    /// The last step, and the secant's addition to it.
    step: Vector<L>,
    stretch: Vector<L>,
    step_square: L,
    steps: L,
    moving: L::Mask,
}

impl<L: Lanes> Search<L> {
    #[inline(always)]
    fn advance(&mut self, sums: Sums<L, 8>, tolerance: f64) {
        L::out_of_line(
            #[inline(always)]
            move || {
                let (step, moving, limit) =
                    (step_of(sums), self.moving, L::constant(tolerance * tolerance));
                let square = step.dot(step);
                // A short step is not enough to stop: steps out of a cluster of members start short
                // and then grow.
                let settled = self.step_square.le(limit) & square.le(self.step_square);
                let advance = self.stretch + step;
                let (slope, bend) = (step.dot(advance), (self.step - step).dot(advance));
                let gain = L::constant(MOST_STRETCH).min(slope / tiny::<L>().max(bend));
                let stretches = L::zero().lt(gain) & L::zero().lt(self.steps) & limit.lt(square);
                (self.step, self.stretch) = (step, advance * gain.keep_if(stretches));
                self.at = Quaternion::select(moving, self.at * exp(step + self.stretch), self.at);
                self.step_square = L::select(moving, square, self.step_square);
                self.steps = self.steps + L::one().keep_if(moving);
                self.moving = moving & !settled & square.eq(square);
            },
        );
    }
}
