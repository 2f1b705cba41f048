//! Aims within joint limits. Each lane is a character.
//!
//! Sharing a turn and then clamping each joint is not enough: a pitch hinge cannot make up what a
//! yaw hinge above it left undone. So a limited aim has three stages.
//!
//! 1. If the chain turns mainly about one hinge, its *swivel*, the aim fades by the target's bearing
//!    about that hinge. If no other joint turns about the same axis, the swivel takes that bearing.
//! 2. The solver shares out what is left, and keeps each joint within its limit.
//! 3. While the line of sight still misses, each joint from the last upwards turns towards the
//!    target as far as its limit allows.

use super::definition::{Aim, unit};
use super::links::{Links, turn_to};
use crate::Vec3;
use crate::animation::ik::walk::PosedJoint;
use crate::animation::kernel::Placement;
use crate::animation::kernel::aim::{Sight, bearing, faded_bearing, hinge_step, reflected_ahead};
use crate::animation::kernel::joint::Joint;
use crate::animation::kernel::transform::{mirrored, mirrored_axis};
use crate::animation::kernel::two_bone::turned_in_model;
use crate::animation::limits::JointModels;
use crate::animation::skeleton::Skeleton;
use crate::kernel::exponential::from_rotation_vector;
use crate::kernel::geometry::rotation_between;
use crate::kernel::interpolate::normalize_near_unit;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{FloatLanes, Mask};
use crate::view::Components;
use core::f32::consts::{FRAC_PI_2, PI};

/// The most passes of the third stage. Hinges need one or two, and narrow cones need more.
const SWEEPS: usize = 24;
/// A smaller miss than this, in radians, is only rounding.
const ON_TARGET: f32 = 2e-6;
/// If a pass turns a chain by less than this share of its miss, its limits have stopped it.
const STOPPED: f32 = 5e-4;
/// Two hinges count as turning about the same axis if the cosine between their axes is above this.
const ALIKE: f32 = 0.7;
/// If the cosine between a hinge's axis and the line of sight is above this, the hinge only rolls
/// that line.
const ROLLS: f32 = 0.985;
/// The allowance, in radians, for rounding in the range of a hinge that was entered as a quarter
/// turn either way.
const RANGE_ROUNDING: f32 = 1e-3;

/// How a joint can help to point the line of sight.
#[derive(Clone, Copy, PartialEq)]
enum Freedom {
    /// The joint is fixed, has no share of the turn, or only rolls the line of sight.
    Held,
    Hinge(Vec3),
    Ball,
}

/// The limits of an aim's joints, which all characters share.
pub struct Limits<'a> {
    models: &'a JointModels,
    /// Where each of the aim's joints is in the models.
    columns: [usize; Aim::MAX_JOINTS],
    freedoms: [Freedom; Aim::MAX_JOINTS],
    last: usize,
    swivel: Option<Swivel>,
}

/// The hinge that a chain mainly turns about.
#[derive(Clone, Copy)]
struct Swivel {
    link: usize,
    /// Whether no other joint can turn about the same axis.
    is_alone: bool,
}

impl<'a> Limits<'a> {
    #[inline(never)]
    pub fn new(aim: &Aim<'_>, skeleton: &Skeleton, models: &'a JointModels) -> Self {
        let (joints, shares) = (aim.joints.get(), aim.shares.get());
        let last = joints.len().saturating_sub(1);
        let mut limits =
            Self { models, columns: [0; _], freedoms: [Freedom::Held; _], last, swivel: None };
        let is_whole = models.joint_count() == skeleton.joint_count();
        let are_equal = shares.iter().all(|&share| share == 0.0);
        for (link, &joint) in joints.iter().enumerate() {
            limits.columns[link] = if is_whole { joint } else { link };
            let model = models.joint(limits.columns[link]).unwrap_or_default();
            let has_share = link == last || are_equal || shares[link] > 0.0;
            limits.freedoms[link] = match model.hinge_axis() {
                _ if !has_share || model.degrees_of_freedom() == 0 => Freedom::Held,
                Some(axis) if link == last && unit(axis).dot(unit(aim.axis)).abs() > ROLLS => {
                    Freedom::Held
                }
                Some(axis) => Freedom::Hinge(axis),
                None => Freedom::Ball,
            };
        }
        limits.swivel = limits.find_swivel(joints, skeleton);
        limits
    }

    /// The axis of each hinge in one space, with the aim's joints at their means and those between
    /// them at rest. Other joints get zero.
    fn typical_axes(
        &self,
        joints: &[usize],
        skeleton: &Skeleton,
    ) -> [Vector<f32>; Aim::MAX_JOINTS] {
        let (mut axes, mut parent, mut link) = ([Vector::zero(); _], Placement::identity(), 0);
        for joint in skeleton.path_to(joints[self.last]).skip_while(|&joint| joint != joints[0]) {
            let mut local: Placement<f32> =
                skeleton.rest().get(joint).unwrap_or_default().broadcast();
            if joint == joints[link] {
                local.rotation = self.models.in_every_lane(self.columns[link]).basis(3);
                if let Freedom::Hinge(axis) = self.freedoms[link] {
                    let axis = local.rotation.rotate(axis.broadcast());
                    axes[link] = parent.rotation.rotate(mirrored_axis(axis, parent.scale));
                }
                link += 1;
            }
            parent = parent.compose(local);
        }
        axes
    }

    /// Finds the swivel: the first hinge about whose axis the chain must turn in order to point far
    /// behind. There is none if the ball joints can turn far enough by themselves.
    fn find_swivel(&self, joints: &[usize], skeleton: &Skeleton) -> Option<Swivel> {
        let range = |is_counted: &dyn Fn(usize) -> bool| -> f32 {
            let links = (0..=self.last)
                .filter(|&link| self.freedoms[link] != Freedom::Held && is_counted(link));
            links
                .map(|link| Joint::<f32>::half_range(self.models.in_every_lane(self.columns[link])))
                .sum()
        };
        let is_ball = |link: usize| self.freedoms[link] == Freedom::Ball;
        let mut hinges = (0..=self.last)
            .filter(|&link| matches!(self.freedoms[link], Freedom::Hinge(_)))
            .peekable();
        if hinges.peek().is_none() || range(&is_ball) > FRAC_PI_2 {
            return None;
        }
        let axes = self.typical_axes(joints, skeleton);
        hinges.find_map(|link| {
            let is_alike = |other: usize| axes[link].dot(axes[other]).abs() > ALIKE;
            let is_alone =
                range(&|other| other != link && (is_alike(other) || is_ball(other))) == 0.0;
            let leads = range(&|other| !is_alike(other))
                <= range(&is_alike).max(FRAC_PI_2) + RANGE_ROUNDING;
            leads.then_some(Swivel { link, is_alone })
        })
    }

    /// A joint's local rotation after `turn`, as far as its limit allows, and the part of the turn
    /// that it made. Both turns are in model space.
    #[inline(always)]
    pub fn turned<L: FloatLanes>(
        &self,
        link: usize,
        joint: &PosedJoint<L>,
        turn: Quaternion<L>,
        fade_angle: L,
    ) -> [Quaternion<L>; 2] {
        let limit = self.models.in_every_lane(self.columns[link]);
        L::out_of_line(
            #[inline(always)]
            move || {
                let PosedJoint { local, model, parent_scale, .. } = *joint;
                let wanted = turned_in_model(local, model.rotation, parent_scale, turn);
                let solved = limit.limited_since(local, wanted, fade_angle.le(L::zero()));
                let own = mirrored(local.conjugate_mul(solved), parent_scale);
                [solved, Quaternion::new(model.rotation.rotate(own.v), own.w)]
            },
        )
    }

    /// Turns one joint within its limit in the `active` lanes, and carries the joints below it
    /// along. Returns the turn that was made, in model space.
    #[inline(always)]
    fn turn_link<L: FloatLanes>(
        &self,
        links: &mut Links<L>,
        link: usize,
        turn: Quaternion<L>,
        (fade_angle, active): (L, L::Mask),
    ) -> Quaternion<L> {
        let Some(joint) = &mut links[link] else { return turn };
        let [solved, made] = self.turned(link, joint, turn, fade_angle);
        joint.local = Quaternion::select(active, solved, joint.local);
        let pivot = joint.model.translation;
        for below in link..self.last + 1 {
            let Some(PosedJoint { model, .. }) = &mut links[below] else { break };
            let place = pivot + made.rotate(model.translation - pivot);
            let rotation = normalize_near_unit(made * model.rotation);
            model.translation = Vector::select(active, place, model.translation);
            model.rotation = Quaternion::select(active, rotation, model.rotation);
        }
        made
    }

    /// The axis of a hinge, in model space.
    #[inline(always)]
    fn hinge<L: FloatLanes>(&self, links: &Links<L>, link: usize) -> Option<Vector<L>> {
        let (Freedom::Hinge(axis), Some(joint)) = (self.freedoms[link], &links[link]) else {
            return None;
        };
        Some(joint.axis_in_model(axis.broadcast()))
    }

    /// The first stage: fades the target's bearing about the swivel, and turns the swivel if it
    /// acts alone. Returns the target that the other stages should aim at.
    #[inline(always)]
    pub fn swivel<L: FloatLanes>(
        &self,
        links: &mut Links<L>,
        sight: &Sight<L>,
        target: Vector<L>,
        weight: L,
    ) -> Vector<L> {
        let Some(Swivel { link: swivel, is_alone }) = self.swivel else { return target };
        let (Some(axis), Some(joint), Some(tip)) =
            (self.hinge(links, swivel), &links[swivel], &links[self.last])
        else {
            return target;
        };
        let (pivot, tip) = (joint.model.translation, tip.model);
        let has_bearing = tip.rotation.rotate(sight.axis).dot(axis).abs().lt(L::splat(ROLLS));

        // A hinge that turns all the way round never flips, so it needs no fade, unless the weight
        // or the largest angle cuts its turn short.
        let is_capped = sight.max_angle.lt(L::splat(PI));
        let mut fade_angle = sight.fade_angle;
        if is_alone && Joint::<f32>::goes_round(self.models.in_every_lane(self.columns[swivel])) {
            fade_angle = fade_angle * (L::one() - weight.keep_if(!is_capped));
        }
        let [from, to] = seen_from(pivot, sight, &tip, target);
        let whole = bearing(from, to, axis);
        let let_go = faded_bearing(whole, to, axis, fade_angle) - whole;
        let faded = pivot + from_rotation_vector(axis * let_go).rotate(target - pivot);
        let mut goal = Vector::select(has_bearing & !let_go.eq(L::zero()), faded, target);

        if is_capped.any() {
            let unfaded = Sight { fade_angle: L::zero(), level: None, ..*sight };
            let swing = turn_to(&unfaded, &tip.rotation, goal - tip.translation);
            let capped =
                sight.point_as_far_as(goal, &Placement { rotation: swing * tip.rotation, ..tip });
            goal = Vector::select(has_bearing & is_capped, capped, goal);
        }
        if is_alone {
            let [from, to] = seen_from(pivot, sight, &tip, goal);
            let turn = from_rotation_vector(axis * bearing(from, to, axis));
            self.turn_link(links, swivel, turn, (sight.fade_angle, has_bearing));
        }
        goal
    }

    /// Reflects the unit direction `to` until it is within a quarter turn of `from`. Returns the
    /// result, and the lanes in which it changed.
    ///
    /// The direction to turn in flips as a goal passes behind, but the goal's reflection passes
    /// smoothly in front. If there is no swivel to fade the bearing, the bearing about each hinge
    /// is reflected too.
    #[inline(always)]
    fn within_easy_reach<L: FloatLanes>(
        &self,
        links: &Links<L>,
        from: Vector<L>,
        to: Vector<L>,
    ) -> (Vector<L>, L::Mask) {
        let (mut near, mut is_moved) = reflected_ahead(to, from);
        for link in 0..self.last + 1 {
            if let (None, Some(axis)) = (self.swivel, self.hinge(links, link)) {
                let (reflected, was_behind) = reflected_ahead(near, axis.cross(from).cross(axis));
                (near, is_moved) = (reflected, is_moved | was_behind);
            }
        }
        (near, is_moved)
    }

    /// The third stage: cyclic coordinate descent towards `goal`, a point that the line of sight
    /// would meet if no limit had acted.
    ///
    /// `hold` is how firmly the aim follows its target, from 1 down to 0 as it fades. This stage's
    /// effort falls to nothing as `hold` falls to a half, because a fading aim sweeps quickly
    /// through directions that a limited chain would have to whip round to follow.
    #[inline(always)]
    pub fn make_up<L: FloatLanes>(
        &self,
        links: &mut Links<L>,
        sight: &Sight<L>,
        mut goal: Vector<L>,
        hold: L,
    ) {
        let is_exact = sight.fade_angle.le(L::zero());
        let mut active = is_exact | !is_exact;
        for sweep in 0..SWEEPS {
            let Some(PosedJoint { model: tip, .. }) = &links[self.last] else { return };
            let eye = sight.start(tip);
            let [from, to] = seen_from(eye, sight, tip, goal);
            let miss = (to - from).dot(to - from).sqrt();
            active = active & miss.gt(L::splat(ON_TARGET));
            if !active.any() {
                return;
            }
            if sweep == 0 {
                let (near, is_moved) = self.within_easy_reach(links, from, to);
                let effort = L::zero().max(hold + hold - 1.0);
                let near = (near - from)
                    .mul_add(effort, from)
                    .mul_add((goal - eye).rescale().length(), eye);
                goal = Vector::select(!is_exact & (is_moved | effort.lt(L::one())), near, goal);
            }
            let mut turned = L::zero();
            for step in 0..self.last + 1 {
                let link = self.last - step;
                let (Some(joint), Some(tip)) = (&links[link], &links[self.last]) else { return };
                if self.freedoms[link] == Freedom::Held {
                    continue;
                }
                let [from, to] = seen_from(joint.model.translation, sight, &tip.model, goal);
                let turn = match self.hinge(links, link) {
                    Some(axis) => from_rotation_vector(axis * hinge_step(from, to, axis, is_exact)),
                    None => rotation_between(from, to),
                };
                let made = self.turn_link(links, link, turn, (sight.fade_angle, active));
                turned = turned + made.v.dot(made.v).sqrt();
            }
            active = active & turned.gt(miss * STOPPED);
        }
    }
}

/// Two unit directions from `pivot`: to the point on the line of sight that should be at `goal`,
/// and to `goal` itself. Turning the first to the second about `pivot` aims the line.
#[inline(always)]
fn seen_from<L: FloatLanes>(
    pivot: Vector<L>,
    sight: &Sight<L>,
    tip: &Placement<L>,
    goal: Vector<L>,
) -> [Vector<L>; 2] {
    L::out_of_line(
        #[inline(always)]
        move || {
            let (from, to) = (sight.point_as_far_as(goal, tip) - pivot, goal - pivot);
            [Vector::from_array(from.rescale().unit()), Vector::from_array(to.rescale().unit())]
        },
    )
}
