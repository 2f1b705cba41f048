//! The geodesic median: the rotation with the least weighted sum of angles to the members.
//!
//! Weiszfeld's iteration takes the mean of the logarithms, each weighted by 1/distance. It crawls
//! as it nears a member, which is where the median of a small set often is. So a step keeps the
//! nearest member's term as the cone that it is, and approximates only the others. Then the step is
//! stretched by a secant, for the valleys of sets that lie along one axis.

use super::{Averaged, Set, Settings, Sums, eigenvector, unit, unless_zero};
use crate::kernel::exponential::{exp, log_between};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{FloatLanes, Mask};

/// Added to each squared distance. It is about the rounding of a logarithm.
const BLUR: f32 = 1e-14;
/// Distances count in this unit, so that their cubes stay in range at any scale of the weights.
const UNIT: f32 = 1.0 / 4096.0;
/// The most that a step is stretched, in multiples of the last advance. At 2 it can cycle.
const MOST_STRETCH: f32 = 1.5;

/// It starts from `reference`, or else the eigenvector mean. The doubt is the length of the last
/// step, in half-angle radians.
#[inline(always)]
pub fn median<L: FloatLanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    let start = match reference {
        Some(reference) => unit(reference),
        None => eigenvector(set).rotation,
    };
    let mut search = Search {
        at: start,
        step: Vector::zero(),
        stretch: Vector::zero(),
        step_square: L::splat(f32::INFINITY),
        steps: L::zero(),
        moving: L::zero().lt(L::one()),
    };
    for _ in 0..settings.max_steps {
        let at = search.at;
        let sums = set.sum(
            #[inline(always)]
            move |sums, q, weight| add_pull(sums, log_between(at, q), unless_zero(q, weight)),
        );
        search.advance(sums, settings.tolerance);
        if !search.moving.any() {
            break;
        }
    }
    super::finish(search.at, search.step_square, search.steps)
}

/// The sums of log·w/d and of w/d, then the same with d³, in which the nearest member stands out.
#[inline(always)]
fn add_pull<L: FloatLanes>(sums: [L; 8], log: Vector<L>, weight: L) -> [L; 8] {
    let nearness = L::splat(UNIT) / (log.dot(log) + BLUR).sqrt();
    let pull = weight * nearness;
    // A member of negative weight repels, so the median is never at it.
    let close = L::zero().max(pull) * (nearness * nearness);
    let [a, b, c, stiffness, d, e, f, closeness] = sums;
    let Vector { x, y, z } = log.mul_add(pull, Vector::new(a, b, c));
    let near = log.mul_add(close, Vector::new(d, e, f));
    [x, y, z, stiffness + pull.abs(), near.x, near.y, near.z, closeness + close]
}

/// The way to the least of: the nearest member's cone, plus a parabola for the others. If no member
/// stands out, the cone has little weight. The slope here is exact either way.
#[inline(always)]
fn step_of<L: FloatLanes>(sums: Sums<L, 8>) -> Vector<L> {
    let [x, y, z, stiffness, near_x, near_y, near_z, closeness] = sums.means();
    let nearest = Vector::new(near_x, near_y, near_z) * closeness.recip();
    let square = nearest.dot(nearest) + BLUR;
    let own_stiffness = closeness * (square * (1.0 / (UNIT * UNIT)));
    // At a member, the difference is lost in rounding.
    let others = (stiffness * 1e-5).max(stiffness - own_stiffness);
    let pull = nearest.mul_add(-(own_stiffness + others), Vector::new(x, y, z));
    let strength = (pull.dot(pull) + 1e-30).sqrt();
    let excess = L::zero().max(strength - own_stiffness * square.sqrt());
    pull.mul_add(excess / (strength * others), nearest)
}

struct Search<L: FloatLanes> {
    at: Quaternion<L>,
    /// The last step, and what was added to it.
    step: Vector<L>,
    stretch: Vector<L>,
    step_square: L,
    steps: L,
    moving: L::Mask,
}

impl<L: FloatLanes> Search<L> {
    #[inline(always)]
    fn advance(&mut self, sums: Sums<L, 8>, tolerance: f32) {
        L::out_of_line(
            #[inline(always)]
            move || {
                let (step, moving, limit) =
                    (step_of(sums), self.moving, L::splat(tolerance * tolerance));
                let square = step.dot(step);
                // Steps out of a clump of members start short too, but they grow.
                let settled = self.step_square.le(limit) & square.le(self.step_square);
                let advance = self.stretch + step;
                let (slope, bend) = (step.dot(advance), (self.step - step).dot(advance));
                let gain = L::splat(MOST_STRETCH).min(slope / L::splat(1e-30).max(bend));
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
