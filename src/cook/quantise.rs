//! Rounds a frame to integers, from the root down.
//!
//! Each joint is rounded after its parent, and aims to undo the error that the parent's rounding
//! left, so errors do not add up along a chain. If a joint still misses its tolerance, the frame is
//! rounded again with more weight on that joint, and with small pseudo-random nudges to it and its
//! ancestors.
//!
//! In a large skeleton some joint misses in nearly every frame, and rounding all of it again would
//! make others miss in turn. So it is rounded a *window* of joints at a time, in depth-first order.
//! A retry changes only small subtrees, and each window is settled before the next is begun.

use super::leverage::{Lever, Leverage};
use super::measure::Measure;
use super::plan::JointPlan;
use super::quadratic::{Matrix, NearestPlane};
use super::reference::with_exact;
use super::rig::{Rig, identity_matrix, matrix_of};
use super::survey::{COMPONENTS, Survey};
use crate::animation::clip::cooked::from_stereographic;
use crate::animation::skeleton::Skeleton;
use crate::kernel::Vector;
use crate::kernel::matrix::{Columns, affine_product};
use crate::types::{Transform, try_collect, try_filled};
use crate::view::Components;
use crate::{Quat, Result, Vec3};
use alloc::vec::Vec;
use core::iter::successors;
use core::ops::Range;

/// The most that a coordinate moves to make up for others, so that its cost stays close to a
/// quadratic.
const MOST_CORRECTION: f64 = 0.02;
/// How far, in steps, a retry may move a value either way before rounding it.
const NUDGE: f64 = 0.35;
/// The factor by which a retry raises the weight of a joint that failed.
const RETRY_WEIGHT: f64 = 2.0;
/// The number of ancestors of a failed joint that a retry nudges too.
const NUDGED_ANCESTORS: usize = 5;
/// A skeleton of up to this many joints is one window, all of which a retry rounds again.
const SMALL_SKELETON: usize = 128;
/// The joints in each window of a larger skeleton, and how far before its window a retry may go.
const WINDOW: usize = 32;
/// A joint with more children than this is rounded finely enough for any one of them, since all of
/// them weigh on its steps.
const MANY_CHILDREN: usize = 16;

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
    /// The joints in the order in which they are rounded.
    order: Vec<usize>,
    /// For each joint, whether it has too many descendants to be rounded again for their sake.
    is_trunk: Vec<bool>,
    /// The joints to round in the next try, as a list and as a flag for each joint.
    active: Vec<usize>,
    is_active: Vec<bool>,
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

/// The joints of a small skeleton as they come, and those of a large one depth first.
fn rounding_order(rig: &Rig) -> Result<Vec<usize>> {
    let mut order = try_collect(0..rig.joints.len())?;
    if order.len() > SMALL_SKELETON {
        let parents = try_collect(rig.joints.iter().map(|joint| joint.parent))?;
        let skeleton = Skeleton::new(&parents, &Transform::IDENTITY)?;
        order = try_collect(skeleton.depth_first().iter().map(|&joint| joint.into()))?;
    }
    Ok(order)
}

/// For each joint, whether the skeleton is large and the joint's subtree is larger than a window.
fn trunk_joints(rig: &Rig) -> Result<Vec<bool>> {
    let mut sizes = try_filled(1, rig.joints.len())?;
    for (joint, demand) in rig.joints.iter().enumerate().rev() {
        demand.parent.into_iter().for_each(|parent| sizes[parent] += sizes[joint]);
    }
    try_collect(sizes.iter().map(|&size| sizes.len() > SMALL_SKELETON && size > WINDOW))
}

impl<'a> Rounding<'a> {
    pub fn new(rig: &'a Rig, survey: &'a Survey, exact: &'a [[bool; 3]]) -> Result<Self> {
        let joints = rig.joints.len();
        Ok(Self {
            rig,
            survey,
            exact,
            plans: try_filled(JointPlan::STILL, joints)?,
            leverage: Leverage::new(joints)?,
            integers: try_filled([0; COMPONENTS], joints)?,
            decoded: try_filled(Transform::IDENTITY, joints)?,
            models: try_filled(identity_matrix(), joints)?,
            nudges: try_filled(0, joints)?,
            weights: try_filled(0.0, joints)?,
            order: rounding_order(rig)?,
            is_trunk: trunk_joints(rig)?,
            active: try_filled(0, joints)?,
            is_active: try_filled(false, joints)?,
        })
    }

    /// For each joint, whether it could miss because of a parent that no retry may change.
    pub fn stranded_joints(&self) -> Result<Vec<bool>> {
        let (joints, mut children) = (&self.rig.joints, try_filled(0, self.rig.joints.len())?);
        joints.iter().filter_map(|joint| joint.parent).for_each(|parent| children[parent] += 1);
        let strands = |parent: usize| self.is_trunk[parent] && children[parent] <= MANY_CHILDREN;
        try_collect(joints.iter().map(|joint| joint.parent.is_some_and(strands)))
    }

    /// Gets ready to round a pose, with these weights for the joints' skin.
    pub fn prepare(&mut self, pose: &[Transform], weights: &[f64]) {
        self.weights.copy_from_slice(weights);
        self.active.clear();
        self.active.extend(0..pose.len());
        self.weigh(pose);
    }

    fn weigh(&mut self, pose: &[Transform]) {
        // Differences are added to any pose, so no joint can make up for another.
        let undoes = |joint: usize| self.rig.base.is_none() && self.plans[joint].turns();
        self.leverage.update((self.rig, &self.active), pose, &self.weights, &undoes);
    }

    /// Rounds a prepared frame, and retries each window up to `tries` times until no joint's share
    /// of its tolerance is above `goal`. Returns whether it succeeded, and leaves the shares in
    /// `measure`.
    pub fn round(
        &mut self,
        frame: usize,
        pose: &[Transform],
        measure: &mut Measure<'_>,
        (goal, tries): (f64, u32),
    ) -> bool {
        let (joints, mut holds) = (pose.len(), true);
        let window = if joints > SMALL_SKELETON { WINDOW } else { joints };
        self.nudges.fill(0);
        measure.look_for_shear(pose);
        for start in (0..joints).step_by(window) {
            let end = joints.min(start + window);
            self.active.clear();
            self.active.extend(&self.order[start..end]);
            for tried in 1.. {
                for index in 0..self.active.len() {
                    let joint = self.active[index];
                    self.round_joint(frame, joint, &pose[joint]);
                }
                let active = self.active.iter().copied();
                if measure.compare_some(active, [pose, &self.decoded], &[], 0.0).share <= goal {
                    break;
                } else if tried > tries {
                    holds = false;
                    break;
                }
                let within = start.saturating_sub(WINDOW)..end;
                self.plan_retry(tried, within, &|joint| measure.shares[joint] > goal);
                self.weigh(pose);
            }
        }
        holds
    }

    /// Raises the weights of the joints that `failed`, and nudges them and their ancestors. Then
    /// lists the joints to round again, from those that are `within` a part of the order.
    fn plan_retry(&mut self, tried: u32, within: Range<usize>, failed: &dyn Fn(usize) -> bool) {
        let (joints, near) = (&self.rig.joints, &self.order[within]);
        let is_small = joints.len() <= SMALL_SKELETON;
        let ancestors = NUDGED_ANCESTORS.min(if is_small { usize::MAX } else { tried as usize });
        for &joint in self.active.iter().filter(|&&joint| failed(joint)) {
            self.weights[joint] *= RETRY_WEIGHT;
            let parent = |&joint: &usize| joints[joint].parent.filter(|&own| !self.is_trunk[own]);
            let chain = successors(Some(joint), parent);
            chain.take(1 + ancestors).for_each(|joint| self.nudges[joint] = tried);
        }
        self.active.clear();
        for &joint in near {
            let is_below = joints[joint].parent.is_some_and(|parent| self.is_active[parent]);
            self.is_active[joint] = is_small || is_below || self.nudges[joint] == tried;
            self.active.extend(self.is_active[joint].then_some(joint));
        }
        self.active.iter().for_each(|&joint| self.is_active[joint] = false);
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
