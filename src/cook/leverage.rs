//! How much a small change to a joint moves the skin of the joints at and below it.
//!
//! A joint's *skin* is three points, at the skin distance along each of its axes. The cost of a
//! change is the weighted sum of the squared distances that all such points move. For a small
//! change that is a quadratic, whose coefficients depend only on the points' moments. The moments
//! add up from the leaves to the root, so one pass finds the cost of every joint.

use super::quadratic::Matrix;
use super::rig::{Rig, identity_matrix, matrix_of};
use crate::Result;
use crate::kernel::Vector;
use crate::kernel::matrix::{Columns, affine_product};
use crate::types::{Transform, try_filled};
use alloc::vec::Vec;

/// The skin below a joint whose rotation is animated counts for only this share, since that joint's
/// rounding can undo much of an error from above. A lower share would make clips smaller, but less
/// accurate under a blend or a mask, which separates a joint from those that undo its error.
const BEYOND_A_TURN: f64 = 0.2;

/// The moments of a set of weighted points: Σw, Σw·p and Σw·p·pᵀ.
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

/// What the cost of changing one joint depends on, in one pose.
#[derive(Clone, Copy, Default)]
pub struct Lever {
    pub model: Columns<f64>,
    /// The square of the largest scale of the joint's parent in model space.
    pub magnification: f64,
    /// The moments of the joint's skin and of all the skin below it, in the joint's own frame.
    pub own: Moments,
    /// The moments in `own`, scaled and rotated into the parent's axes.
    pub turned: Moments,
    local: Columns<f64>,
}

pub struct Leverage(pub Vec<Lever>);

impl Leverage {
    pub fn new(joints: usize) -> Result<Self> {
        try_filled(Lever::default(), joints).map(Self)
    }

    /// Works out every joint's lever in a pose. `weights` has the weight of each joint's skin.
    /// `undoes(joint)` says whether the joint's rotation can make up for errors above it.
    /// Only the listed `joints` are updated. Parents come first among them, and they count no skin
    /// but their own.
    pub fn update(
        &mut self,
        (rig, joints): (&Rig, &[usize]),
        pose: &[Transform],
        weights: &[f64],
        undoes: &dyn Fn(usize) -> bool,
    ) {
        for (joint, demand) in joints.iter().map(|&joint| (joint, &rig.joints[joint])) {
            let parent = demand.parent.map_or_else(identity_matrix, |parent| self.0[parent].model);
            let (lever, share) = (&mut self.0[joint], demand.skin * (weights[joint] / 3.0));
            lever.local = matrix_of(&rig.played(joint, &pose[joint]));
            lever.model = affine_product(parent, lever.local);
            let [x, y, z, _] = parent;
            lever.magnification = x.dot(x).max(y.dot(y)).max(z.dot(z));
            let second = Matrix::diagonal(1.0).stretched(share.scaled_by(demand.skin));
            lever.own = Moments { weight: weights[joint], first: share, second };
        }
        for (joint, demand) in joints.iter().rev().map(|&joint| (joint, &rig.joints[joint])) {
            let Lever { own, local, .. } = self.0[joint];
            let (linear, origin) = (Matrix::linear_part(local), local[3]);
            let second = linear * own.second * linear.transposed();
            let turned = Moments { first: linear * own.first, second, ..own };
            self.0[joint].turned = turned;
            if let Some(parent) = demand.parent {
                let share = if undoes(joint) { BEYOND_A_TURN } else { 1.0 };
                self.0[parent].own.add(&turned.moved(origin), share);
                // A joint's rotation cannot undo an error of its own origin, so the origin counts
                // in full.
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
    /// The cost of changing the joint's stereographic coordinates from `s`. With `any_axis`, a turn
    /// about any axis costs as much as the worst could, which suits differences that may be added
    /// to any pose.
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

    /// The slope of the cost, when errors above the joint have already moved each point p of
    /// `turned` by `error`·p.
    pub fn turn_slope(&self, cost: &TurnCost, error: &Columns<f64>) -> Vector<f64> {
        let mut torque = self.turned.first.cross(error[3]);
        for axis in 0..3 {
            torque = torque + self.turned.second.0[axis].cross(error[axis]);
        }
        cost.jacobian.transposed() * torque
    }
}
