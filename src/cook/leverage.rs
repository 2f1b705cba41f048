//! How much a small change to a joint moves the skin of the joints at and below it.
//!
//! The cost of a change is the weighted sum of the squares of those moves. It is a quadratic, and
//! all that it needs of the skin is its moments, which add up from the leaves to the root.

use super::algebra::{Affine, Matrix};
use super::rig::Rig;
use crate::Result;
use crate::kernel::Vector;
use crate::types::{Transform, try_filled};

/// What the skin beyond a joint that turns counts for, since that joint can undo much of an error
/// from above. Less would make clips smaller, but a blend or a mask parts a joint from those that
/// undo its error.
const BEYOND_A_TURN: f64 = 0.2;

/// Of weighted points: Σw, Σw·p and Σw·p·pᵀ.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub weight: f64,
    pub first: Vector<f64>,
    pub second: Matrix,
}

impl Moments {
    fn add(&mut self, other: &Self, share: f64) {
        self.weight += other.weight * share;
        self.first = self.first + other.first * share;
        self.second = self.second + other.second * share;
    }

    fn of_point(point: Vector<f64>) -> Self {
        Self { weight: 1.0, first: point, second: Matrix::outer(point, point) }
    }

    fn moved(&self, by: Vector<f64>) -> Self {
        let first = self.first + by * self.weight;
        Self {
            first,
            second: self.second + Matrix::outer(first, by) + Matrix::outer(by, self.first),
            ..*self
        }
    }
}

/// A joint in one pose.
#[derive(Clone, Copy, Default)]
pub struct Lever {
    pub model: Affine,
    /// The squared scale of its parent in model space.
    pub magnification: f64,
    /// Its skin and that below, in its own frame.
    pub own: Moments,
    /// The same, scaled and turned into its parent's axes.
    pub turned: Moments,
    local: Affine,
}

pub struct Leverage(pub Vec<Lever>);

impl Leverage {
    pub fn new(joints: usize) -> Result<Self> {
        try_filled(Lever::default(), joints).map(Self)
    }

    /// Each joint's skin has its weight, and `undoes` says which joints turn.
    pub fn update(
        &mut self,
        rig: &Rig,
        pose: &[Transform],
        weights: &[f64],
        undoes: &dyn Fn(usize) -> bool,
    ) {
        for (joint, demand) in rig.joints.iter().enumerate() {
            let parent = demand.parent.map_or_else(Affine::default, |parent| self.0[parent].model);
            let (lever, share) = (&mut self.0[joint], weights[joint] * demand.skin / 3.0);
            lever.local = Affine::of(&rig.played(joint, &pose[joint]));
            lever.model = parent.of_child(&lever.local);
            lever.magnification = parent.linear.magnification();
            let second = Matrix::diagonal(share * demand.skin);
            lever.own =
                Moments { weight: weights[joint], first: Vector::from_array([share; 3]), second };
        }
        for (joint, demand) in rig.joints.iter().enumerate().rev() {
            let Lever { own, local: Affine { linear, origin }, .. } = self.0[joint];
            let second = linear * own.second * linear.transposed();
            let turned = Moments { first: linear * own.first, second, ..own };
            self.0[joint].turned = turned;
            if let Some(parent) = demand.parent {
                let share = if undoes(joint) { BEYOND_A_TURN } else { 1.0 };
                self.0[parent].own.add(&turned.moved(origin), share);
                // No turn moves a joint's own origin.
                self.0[parent].own.add(&Moments::of_point(origin), weights[joint] * (1.0 - share));
            }
        }
    }
}

/// The cost of a change `d` to a joint's stereographic coordinates is dᵀ·curvature·d + 2·slope·d.
pub struct TurnCost {
    pub curvature: Matrix,
    /// The small rotation, in the parent's axes, of a change to each coordinate.
    jacobian: Matrix,
}

impl Lever {
    /// At the coordinates `s`. With `any_axis`, every axis costs as much as the worst could.
    pub fn turn_cost(&self, s: Vector<f64>, any_axis: bool) -> TurnCost {
        let square = s.dot(s);
        let stretch = 2.0 / (1.0 + square);
        let Vector { x, y, z } = s * 2.0;
        let cross =
            Matrix([Vector::new(0.0, z, -y), Vector::new(-z, 0.0, x), Vector::new(y, -x, 0.0)]);
        let jacobian = (Matrix::diagonal(1.0 - square) + cross + Matrix::outer(s, s * 2.0))
            * (stretch * stretch);
        let all_round = Matrix::diagonal(self.turned.second.trace() * (1.0 + 1e-9));
        let inertia = if any_axis { all_round } else { all_round - self.turned.second };
        TurnCost { curvature: jacobian.transposed() * inertia * jacobian, jacobian }
    }

    /// The slope of that cost, where each point p of `turned` is already out by `error` of p.
    pub fn turn_slope(&self, cost: &TurnCost, error: &Affine) -> Vector<f64> {
        let mut torque = self.turned.first.cross(error.origin);
        for axis in 0..3 {
            torque = torque + self.turned.second.0[axis].cross(error.linear.0[axis]);
        }
        cost.jacobian.transposed() * torque
    }
}

/// A quadratic cost, arranged to choose its three variables one after another, each knowing the
/// ones before and trusting the ones after to do their best. This is Babai's nearest plane.
pub struct InTurn {
    /// Row `i` has the curvature of variable `i` and its coupling to the earlier ones.
    rows: [[f64; 3]; 3],
    slopes: [f64; 3],
}

impl InTurn {
    /// Only the variables from `first_free` on can respond to the others.
    pub fn new(
        curvature: &Matrix,
        slope: Vector<f64>,
        order: [usize; 3],
        first_free: usize,
    ) -> Self {
        let (mut rows, mut slopes) = ([[0.0; 3]; 3], [0.0; 3]);
        for i in 0..3 {
            slopes[i] = slope.to_array()[order[i]];
            for j in 0..3 {
                rows[i][j] = curvature.0[order[i]].to_array()[order[j]];
            }
        }
        for later in (first_free..3).rev() {
            for i in 0..if rows[later][later] > 0.0 { later } else { 0 } {
                let share = rows[later][i] / rows[later][later];
                slopes[i] -= share * slopes[later];
                for j in 0..=i {
                    rows[i][j] -= share * rows[later][j];
                }
            }
        }
        Self { rows, slopes }
    }

    pub fn curvature(&self, i: usize) -> f64 {
        self.rows[i][i]
    }

    /// The best value of variable `i`, given the `earlier` ones.
    pub fn best(&self, i: usize, earlier: &[f64; 3]) -> f64 {
        let mut slope = self.slopes[i];
        for j in 0..i {
            slope += self.rows[i][j] * earlier[j];
        }
        let best = -slope / self.rows[i][i];
        if best.is_finite() { best } else { 0.0 }
    }
}
