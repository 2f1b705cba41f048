//! One sweep over the chains of eight characters, in the base's frame and in chain lengths.
//!
//! A joint's turn changes neither where the effector is in its own frame, nor where the goal is
//! in its parent's. So a first pass leaves one of the two at each joint,
//! and the sweep carries the other along: the work is linear in the joints.

use super::progress::Progress;
use super::{Chain, ChainOptions, Sweep};
use crate::kernel::geometry::angle_between;
use crate::kernel::interpolate::normalize_near_unit;
use crate::kernel::model::chain::{ball_turn, coasted, hinge_turn};
use crate::kernel::model::joint::Joint;
use crate::kernel::{Quaternion, Vector};
use crate::layout::{Block, Components, lane_starts};
use crate::model::{JointModels, Projection};
use crate::simd::{BLOCK, Isa, Lanes, Mask, dispatch};
use crate::{Quat, Result, Value, Vec3};
use bytemuck::Zeroable;

/// A value for each of eight characters.
#[derive(Clone, Copy)]
pub struct Slots<T: Value>(T::Array<Block>);

impl<T: Value> Default for Slots<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(T::repeat(Block::zeroed()))
    }
}

impl<T: Value> Slots<T> {
    #[inline(always)]
    pub fn get<L: Lanes>(&self, slot: usize) -> T::Lanes<L> {
        Block::load::<T, L>(self.0.as_ref(), slot)
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, slot: usize, value: T::Lanes<L>) {
        Block::store::<T, L>(self.0.as_mut(), slot, value);
    }
}

#[derive(Clone, Copy, Default)]
pub struct Link {
    pub rotation: Slots<Quat>,
    /// After the sweep before the last.
    previous: Slots<Quat>,
    /// In the closest pose so far.
    pub best: Slots<Quat>,
    /// To the next joint or the effector, in this joint's frame.
    pub bone: Slots<Vec3>,
    /// The effector in this frame, or the goal in the parent's: whichever the sweep cannot carry.
    left: Slots<Vec3>,
}

/// How a joint answers its goal.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Held,
    Ball,
    Hinge(Vec3),
    /// A tip with a goal orientation.
    Oriented,
}

/// What all characters share.
pub struct Plan<'a> {
    pub motions: [Motion; Chain::MAX_JOINTS],
    stiffness: &'a [f32],
    /// With the columns that the chain's joints have in them.
    pub models: Option<(&'a JointModels, &'a [usize])>,
    pub limits: Option<Projection>,
    pub options: ChainOptions<'a>,
    oriented: bool,
}

impl<'a> Plan<'a> {
    pub fn new(chain: &'a Chain, options: &ChainOptions<'a>, oriented: bool) -> Result<Self> {
        let models = match options.models {
            Some(models) => Some((models, chain.columns_in(models.joint_count())?)),
            None => None,
        };
        let (limiting, mut motions) = (models.filter(|_| options.limits), [Motion::Held; _]);
        for (link, (motion, &stiffness)) in motions.iter_mut().zip(&chain.stiffness).enumerate() {
            let model = limiting.and_then(|(models, columns)| models.joint(columns[link]));
            let (model, is_tip) = (model.unwrap_or_default(), link + 1 == chain.joints.len());
            *motion = if stiffness == 1.0 || model.degrees_of_freedom() == 0 {
                Motion::Held
            } else if is_tip && oriented {
                Motion::Oriented
            } else if is_tip && chain.effector == Vec3::ZERO {
                Motion::Held
            } else {
                model.hinge_axis().map_or(Motion::Ball, Motion::Hinge)
            };
        }
        let limits = limiting.map(|_| options.projection);
        Ok(Self {
            motions,
            stiffness: &chain.stiffness,
            models,
            limits,
            options: *options,
            oriented,
        })
    }

    /// Those that see to the position: all but a tip with a goal orientation.
    #[inline(always)]
    fn reaching_joints(&self) -> usize {
        self.stiffness.len() - usize::from(self.oriented)
    }

    #[inline(always)]
    fn limited<L: Lanes>(&self, link: usize, q: Quaternion<L>) -> Quaternion<L> {
        match (self.models, self.limits) {
            (Some((models, columns)), Some(projection)) => {
                models.in_every_lane(columns[link]).limited(q, projection, 0.0)
            }
            _ => q,
        }
    }
}

#[derive(Default)]
pub struct Group {
    pub links: [Link; Chain::MAX_JOINTS],
    pub goal: Slots<Vec3>,
    pub orientation: Slots<Quat>,
    /// What the sweeps aim at: the goal, or with an orientation where that puts the tip.
    pub aim: Slots<Vec3>,
    pub progress: Progress,
    /// No residual can be less, since the chain is only so long.
    pub floor: Slots<f32>,
    /// A pose with a smaller residual than this becomes the best.
    pub bar: Slots<f32>,
    pub best_residual: Slots<f32>,
    pub best_angle: Slots<f32>,
}

impl Group {
    /// Sweeps at least the slots whose bits are set in `busy`.
    #[inline(never)]
    pub fn sweep(&mut self, isa: Isa, plan: &Plan<'_>, busy: u32) {
        dispatch!(isa, L => self.sweep_lanes::<L>(plan, busy));
    }

    #[inline(always)]
    fn sweep_lanes<L: Lanes>(&mut self, plan: &Plan<'_>, busy: u32) {
        for slot in lane_starts::<L>(BLOCK) {
            if busy >> slot & ((1 << L::WIDTH) - 1) != 0 {
                self.prepare::<L>(plan, slot);
                let (mut miss, mut angle) = (self.turn_joints::<L>(plan, slot), L::zero());
                if plan.oriented {
                    (miss, angle) = self.orient_tip::<L>(plan, slot);
                }
                self.record(plan, slot, miss.dot(miss).sqrt(), angle);
            }
        }
    }

    /// Applies the momentum and the pull, against the direction of the sweep.
    #[inline(always)]
    fn prepare<L: Lanes>(&mut self, plan: &Plan<'_>, slot: usize) {
        let (count, outward) = (plan.reaching_joints(), plan.options.sweep == Sweep::BaseToTip);
        let (momentum, pull) =
            (self.progress.momentum.get::<L>(slot), self.progress.pull.get::<L>(slot));
        let (coasting, pulling) = (momentum.gt(L::zero()), pull.gt(L::zero()));
        let mut carried = if outward { Vector::zero() } else { self.aim.get::<L>(slot) };
        for step in 0..count {
            let index = if outward { count - 1 - step } else { step };
            let link = &mut self.links[index];
            let (mut q, previous) = (link.rotation.get::<L>(slot), link.previous.get::<L>(slot));
            link.previous.set::<L>(slot, q);
            if plan.motions[index] != Motion::Held {
                if coasting.any() {
                    q = Quaternion::select(coasting, coasted(q, previous, momentum), q);
                }
                if let Some((models, columns)) = plan.models
                    && pulling.any()
                {
                    q = Quaternion::select(
                        pulling,
                        models.in_every_lane(columns[index]).pulled(q, pull),
                        q,
                    );
                }
                link.rotation.set::<L>(slot, q);
            }
            let bone = link.bone.get::<L>(slot);
            let left = if outward { carried + bone } else { carried };
            link.left.set::<L>(slot, left);
            carried = if outward { q.rotate(left) } else { q.conjugate().rotate(left) - bone };
        }
    }

    /// Gives the way from the effector to the aim, in some frame.
    #[inline(always)]
    fn turn_joints<L: Lanes>(&mut self, plan: &Plan<'_>, slot: usize) -> Vector<L> {
        let (count, outward) = (plan.reaching_joints(), plan.options.sweep == Sweep::BaseToTip);
        let (aim, turning) =
            (self.aim.get::<L>(slot), self.progress.turning.get::<L>(slot).gt(L::zero()));
        let mut carried = if outward { aim } else { Vector::zero() };
        for step in 0..count {
            let index = if outward { step } else { count - 1 - step };
            let (link, weight) = (&mut self.links[index], 1.0 - plan.stiffness[index]);
            let (bone, left) = (link.bone.get::<L>(slot), link.left.get::<L>(slot));
            let (effector, goal) = if outward { (left, carried) } else { (bone + carried, left) };
            let mut q = link.rotation.get::<L>(slot);
            if plan.motions[index] != Motion::Held {
                let goal = q.conjugate().rotate(goal);
                let turn = match plan.motions[index] {
                    Motion::Hinge(axis) => hinge_turn(effector, goal, axis.broadcast(), weight),
                    _ => ball_turn(effector, goal, (weight < 1.0).then_some(weight)),
                };
                q = Quaternion::select(turning, normalize_near_unit(q * turn), q);
            }
            q = plan.limited(index, q);
            link.rotation.set::<L>(slot, q);
            carried = if outward { q.conjugate().rotate(goal) - bone } else { q.rotate(effector) };
        }
        if outward { carried } else { aim - carried }
    }

    /// Turns the tip to its orientation and moves the aim to suit. Gives what then remains of the
    /// way to the goal, and of the angle.
    #[inline(always)]
    fn orient_tip<L: Lanes>(&mut self, plan: &Plan<'_>, slot: usize) -> (Vector<L>, L) {
        let (tip, mut parent, mut origin) =
            (plan.reaching_joints(), Quaternion::identity(), Vector::zero());
        for link in &self.links[..tip] {
            parent = parent * link.rotation.get::<L>(slot);
            origin = origin + parent.rotate(link.bone.get::<L>(slot));
        }
        let link = &mut self.links[tip];
        let wanted = normalize_near_unit(parent.conjugate_mul(self.orientation.get::<L>(slot)));
        let mut q = link.rotation.get::<L>(slot);
        if plan.motions[tip] == Motion::Oriented {
            q = wanted.aligned_to(q);
        }
        q = plan.limited(tip, q);
        link.rotation.set::<L>(slot, q);
        let aim = self.goal.get::<L>(slot) - (parent * q).rotate(link.bone.get::<L>(slot));
        self.aim.set::<L>(slot, aim);
        (aim - origin, angle_between(q, wanted))
    }

    #[inline(always)]
    fn record<L: Lanes>(&mut self, plan: &Plan<'_>, slot: usize, residual: L, angle: L) {
        let better = residual.lt(self.bar.get::<L>(slot));
        self.progress.update(&plan.options, slot, residual - self.floor.get::<L>(slot));
        for (best, now) in [
            (&mut self.bar, residual),
            (&mut self.best_residual, residual),
            (&mut self.best_angle, angle),
        ] {
            best.set::<L>(slot, L::select(better, now, best.get::<L>(slot)));
        }
        for link in &mut self.links[..plan.stiffness.len()] {
            let best =
                Quaternion::select(better, link.rotation.get::<L>(slot), link.best.get::<L>(slot));
            link.best.set::<L>(slot, best);
        }
    }
}
