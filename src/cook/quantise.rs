//! Rounds a frame to integers, from the root down.
//!
//! Each joint is rounded after its parent, and aims to undo the error that the parent's rounding
//! left, so errors do not add up along a chain. If a joint still misses its tolerance, the frame is
//! rounded again with more weight on that joint, and with small pseudo-random nudges to it and its
//! ancestors.

use super::leverage::{Lever, Leverage};
use super::measure::Measure;
use super::plan::JointPlan;
use super::quadratic::{Matrix, NearestPlane};
use super::reference::with_exact;
use super::rig::{Rig, identity_matrix, matrix_of};
use super::survey::{COMPONENTS, Survey};
use crate::animation::clip::cooked::from_stereographic;
use crate::kernel::Vector;
use crate::kernel::matrix::{Columns, affine_product};
use crate::types::{Transform, try_filled};
use crate::view::Components;
use crate::{Quat, Result, Vec3};
use core::iter::successors;

/// The most that a coordinate moves to make up for others, so that its cost stays close to a
/// quadratic.
const MOST_CORRECTION: f64 = 0.02;
/// How far, in steps, a retry may move a value either way before rounding it.
const NUDGE: f64 = 0.35;
/// The factor by which a retry raises the weight of a joint that failed.
const RETRY_WEIGHT: f64 = 2.0;
/// The number of ancestors of a failed joint that a retry nudges too.
const NUDGED_ANCESTORS: usize = 5;

pub struct Rounding<'a> {
    pub rig: &'a Rig,
    pub survey: &'a Survey,
    pub exact: &'a [[bool; 3]],
    pub plans: Vec<JointPlan>,
    pub leverage: Leverage,
    /// Each joint's integers in the frame that was last rounded.
    pub integers: Vec<[i32; COMPONENTS]>,
    /// The pose that those integers decode to.
    pub decoded: Vec<Transform>,
    models: Vec<Columns<f64>>,
    /// The seed of each joint's nudges, or 0 for no nudge.
    nudges: Vec<u32>,
    /// The weight of each joint's skin in this frame.
    weights: Vec<f64>,
}

/// A number from −[`NUDGE`] to [`NUDGE`] that looks random.
fn nudge(tried: u32, joint: usize, component: usize) -> f64 {
    let seed = tried.wrapping_mul(0x9e37_79b9) ^ (joint * COMPONENTS + component) as u32;
    let mixed = seed.wrapping_mul(0x85eb_ca6b);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) as i32;
    if tried == 0 { 0.0 } else { f64::from(mixed) * (NUDGE / f64::from(i32::MAX)) }
}

/// The transform that has these components.
pub fn transform(values: [f32; COMPONENTS]) -> Transform {
    let [x, y, z, tx, ty, tz, sx, sy, sz] = values;
    Transform {
        rotation: Quat::from_first(from_stereographic(Vector::new(x, y, z))),
        translation: Vec3::new(tx, ty, tz),
        scale: Vec3::new(sx, sy, sz),
    }
}

impl<'a> Rounding<'a> {
    pub fn new(rig: &'a Rig, survey: &'a Survey, exact: &'a [[bool; 3]]) -> Result<Self> {
        let joints = rig.joints.len();
        let unplanned = JointPlan { components: Default::default(), order: [0, 1, 2] };
        Ok(Self {
            rig,
            survey,
            exact,
            plans: try_filled(unplanned, joints)?,
            leverage: Leverage::new(joints)?,
            integers: try_filled([0; COMPONENTS], joints)?,
            decoded: try_filled(Transform::IDENTITY, joints)?,
            models: try_filled(identity_matrix(), joints)?,
            nudges: try_filled(0, joints)?,
            weights: try_filled(0.0, joints)?,
        })
    }

    /// Gets ready to round a pose, with these weights for the joints' skin.
    pub fn prepare(&mut self, pose: &[Transform], weights: &[f64]) {
        self.weights.copy_from_slice(weights);
        self.weigh(pose);
    }

    fn weigh(&mut self, pose: &[Transform]) {
        // Differences are added to any pose, so no joint can make up for another.
        let undoes = |joint: usize| self.rig.base.is_none() && self.plans[joint].turns();
        self.leverage.update(self.rig, pose, &self.weights, &undoes);
    }

    /// Rounds a prepared frame, and retries up to `tries` times until no joint's share of its
    /// tolerance is above `goal`. Returns whether it succeeded, and leaves the shares in `measure`.
    pub fn round(
        &mut self,
        frame: usize,
        pose: &[Transform],
        measure: &mut Measure<'_>,
        (goal, tries): (f64, u32),
    ) -> bool {
        self.nudges.fill(0);
        for tried in 1..=tries + 1 {
            for joint in 0..pose.len() {
                self.round_joint(frame, joint, &pose[joint]);
            }
            if measure.compare([pose, &self.decoded], &[], 0.0).share <= goal {
                return true;
            } else if tried > tries {
                break;
            }
            for joint in (0..pose.len()).filter(|&joint| measure.shares[joint] > goal) {
                self.weights[joint] *= RETRY_WEIGHT;
                let chain = successors(Some(joint), |&joint| self.rig.joints[joint].parent);
                chain.take(1 + NUDGED_ANCESTORS).for_each(|joint| self.nudges[joint] = tried);
            }
            self.weigh(pose);
        }
        false
    }

    fn round_joint(&mut self, frame: usize, joint: usize, local: &Transform) {
        let (plan, lever, tried) =
            (&self.plans[joint], &self.leverage.0[joint], self.nudges[joint]);
        let [truth, parent] = self.rig.joints[joint].parent.map_or_else(
            || [identity_matrix(); 2],
            |parent| [self.leverage.0[parent].model, self.models[parent]],
        );
        let (mut values, mut integers) = ([0.0; COMPONENTS], [0; COMPONENTS]);
        let mut store = |c: usize, value: f64| {
            integers[c] = plan.components[c].encode(value, nudge(tried, joint, c));
            values[c] = plan.components[c].decode(integers[c]);
            f64::from(values[c])
        };
        // An approximate map from model space to the parent's axes. It is zero if the parent's
        // scale is zero, or if joints do not make up for each other.
        let (size, compensates) = (lever.magnification, self.rig.base.is_none());
        let parent_axes = Matrix::linear_part(parent);
        let to_parent =
            parent_axes.transposed() * if compensates && size > 1e-30 { size.recip() } else { 0.0 };
        let (wanted, offset) =
            (self.survey.components(frame, joint, local), Vector::from(local.translation));
        let position_error =
            |offset: Vector<f64>| to_parent * (parent_axes * offset + parent[3] - lever.model[3]);
        let inherited_error = position_error(offset);
        let mut stored = [0.0; 3];
        for c in 0..3 {
            stored[c] = store(3 + c, wanted[3 + c] - inherited_error.to_array()[c]);
            store(6 + c, wanted[6 + c]);
        }
        let offset = if self.exact[joint][1] { offset } else { Vector::from_array(stored) };
        if plan.turns() {
            let Matrix([x, y, z]) = to_parent * (parent_axes - Matrix::linear_part(truth));
            let error = [x, y, z, position_error(offset)];
            let problem = turn_problem(lever, plan, &wanted, &error, compensates);
            let mut changes = [0.0; 3];
            for (i, c) in plan.order.into_iter().enumerate() {
                let correction = problem.best(i, &changes).clamp(-MOST_CORRECTION, MOST_CORRECTION);
                changes[i] = store(c, wanted[c] + correction) - wanted[c];
            }
        } else {
            (0..3).for_each(|c| _ = store(c, wanted[c]));
        }
        self.integers[joint] = integers;
        self.decoded[joint] = with_exact(self.exact[joint], transform(values), local);
        self.models[joint] = affine_product(parent, matrix_of(&self.decoded[joint]));
    }
}

fn turn_problem(
    lever: &Lever,
    plan: &JointPlan,
    wanted: &[f64; COMPONENTS],
    error: &Columns<f64>,
    compensates: bool,
) -> NearestPlane {
    let cost = lever.turn_cost(Vector::new(wanted[0], wanted[1], wanted[2]), !compensates);
    NearestPlane::new(
        &cost.curvature,
        lever.turn_slope(&cost, error),
        plan.order,
        plan.constant_coordinates(),
    )
}
