//! One sweep over the chains of eight characters, in the base's frame and in chain lengths.
//!
//! To turn a joint, the sweep needs the effector in the joint's frame and the goal in its parent's
//! frame. Turning that joint changes neither. One of the two depends only on joints that the sweep
//! has not reached yet, so a first pass in the opposite direction stores it at each joint. The
//! sweep carries the other along as it goes. The work is therefore linear in the number of joints.

use super::mirrors::{ChainWalk, Mirrors};
use super::progress::Progress;
use super::setup::{Freedom, Setup};
use super::{Chain, Sweep};
use crate::animation::kernel::chain::{ball_turn, coasted, hinge_turn};
use crate::animation::kernel::joint::Joint;
use crate::animation::kernel::transform::mirrored;
use crate::kernel::geometry::angle_between;
use crate::kernel::interpolate::normalize_near_unit;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, FloatLanes, Isa, Mask, dispatch, lane_starts};
use crate::view::{Components, Group};
use crate::{Quat, Vec3};
use bytemuck::Zeroable;

/// The first pass stores vectors for this many joints, and runs again for a longer chain. Storing
/// more would not fit a small stack.
const WINDOW: usize = 6;

#[derive(Clone, Copy, Zeroable)]
pub struct ChainJoint {
    pub rotation: Group<Quat>,
    /// The rotation after the sweep before the last, which gives the momentum its direction.
    previous: Group<Quat>,
    /// The rotation in the closest pose so far.
    pub best: Group<Quat>,
}

/// The state of eight characters that are being solved, one in each *slot*, which is a lane. It is
/// made by zeroing, because `Default` would build a second copy on the stack.
#[derive(Zeroable)]
pub struct Slots {
    pub links: [ChainJoint; Chain::MAX_JOINTS],
    /// The first `MAX_JOINTS` entries are for each joint's bone, which leads to the next joint or
    /// the effector, in the joint's own frame. The last `WINDOW` hold what the first pass stores.
    /// Between sweeps, every entry that is not a bone is free for other use.
    pub vectors: [Group<Vec3>; Chain::MAX_JOINTS + WINDOW],
    pub mirrors: [Mirrors; Chain::MAX_JOINTS],
    /// The row of the character in each slot.
    pub rows: [usize; BLOCK],
    pub goal: Group<Vec3>,
    pub orientation: Group<Quat>,
    /// The point that the sweeps aim at. It is the goal, or with a goal orientation the position
    /// that the tip joint needs in order to put the effector at the goal.
    pub aim: Group<Vec3>,
    pub progress: Progress,
    /// The least possible residual. It is above 0 if the goal is further away than the chain is
    /// long.
    pub least_residual: Group<f32>,
    /// A pose becomes the best if its residual is below this.
    pub to_beat: Group<f32>,
    pub best_residual: Group<f32>,
    pub best_angle: Group<f32>,
}

impl Slots {
    /// Sweeps at least the slots whose bits are set in `busy`.
    #[inline(never)]
    pub fn sweep(&mut self, isa: Isa, setup: &Setup<'_>, busy: u32) {
        dispatch!(isa, L => self.sweep_lanes::<L>(setup, busy));
    }

    #[inline(always)]
    fn sweep_lanes<L: FloatLanes>(&mut self, setup: &Setup<'_>, busy: u32) {
        for slot in lane_starts::<L>(BLOCK) {
            if busy >> slot & ((1 << L::WIDTH) - 1) != 0 {
                // The two halves take turns on the stack.
                let mut miss = L::out_of_line(
                    #[inline(always)]
                    || {
                        self.prepare::<L>(setup, slot);
                        self.turn_joints::<L>(setup, slot)
                    },
                );
                let mut angle = L::zero();
                if setup.oriented {
                    (miss, angle) = L::out_of_line(
                        #[inline(always)]
                        || self.orient_tip::<L>(setup, slot),
                    );
                }
                self.record(setup, slot, miss.dot(miss).sqrt(), angle);
            }
        }
    }

    /// Applies the momentum and the pull.
    #[inline(always)]
    fn prepare<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize) {
        let (momentum, pull) =
            (self.progress.momentum.get::<L>(slot), self.progress.pull.get::<L>(slot));
        let (coasting, pulling) = (momentum.gt(L::zero()), pull.gt(L::zero()));
        for index in 0..setup.reaching_joints() {
            let link = &mut self.links[index];
            let (mut q, previous) = (link.rotation.get::<L>(slot), link.previous.get::<L>(slot));
            link.previous.set::<L>(slot, q);
            if setup.freedoms[index] != Freedom::Held {
                if coasting.any() {
                    q = Quaternion::select(coasting, coasted(q, previous, momentum), q);
                }
                if let Some((models, columns)) = setup.models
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
        }
    }

    #[inline(always)]
    fn stored(&mut self, link: usize) -> &mut Group<Vec3> {
        &mut self.vectors[Chain::MAX_JOINTS + link % WINDOW]
    }

    /// Walks in the opposite direction to the sweep, over the `remaining` joints that have not
    /// turned yet. For an outward sweep it stores the effector in each joint's frame. For an inward
    /// sweep it stores the goal in the frame of each joint's parent.
    #[inline(always)]
    fn first_pass<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize, remaining: usize) {
        let (count, outward) = (setup.reaching_joints(), setup.options.sweep == Sweep::BaseToTip);
        let mut carried = if outward { Vector::zero() } else { self.aim.get::<L>(slot) };
        for step in 0..remaining {
            let index = if outward { count - 1 - step } else { step };
            let (q, mirrors) = (self.links[index].rotation.get::<L>(slot), self.mirrors[index]);
            let bone = self.vectors[index].get::<L>(slot);
            let stored = if outward { mirrors.reflect(slot, carried) + bone } else { carried };
            self.stored(index).set::<L>(slot, stored);
            carried = if outward {
                q.rotate(stored)
            } else {
                mirrors.reflect(slot, q.conjugate().rotate(stored) - bone)
            };
        }
    }

    /// Turns each joint once. Returns the offset that remains between the effector and the aim. Its
    /// frame depends on the direction of the sweep, so only its length means anything.
    #[inline(always)]
    fn turn_joints<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize) -> Vector<L> {
        let (count, outward) = (setup.reaching_joints(), setup.options.sweep == Sweep::BaseToTip);
        let (aim, turning) =
            (self.aim.get::<L>(slot), self.progress.turning.get::<L>(slot).gt(L::zero()));
        let mut carried = if outward { aim } else { Vector::zero() };
        for step in 0..count {
            let index = if outward { step } else { count - 1 - step };
            if step % WINDOW == 0 {
                self.first_pass::<L>(setup, slot, count - step);
            }
            let (bone, stored) =
                (self.vectors[index].get::<L>(slot), self.stored(index).get::<L>(slot));
            let (link, weight) = (&mut self.links[index], 1.0 - setup.stiffness[index]);
            let mirrors = self.mirrors[index];
            let (effector, goal) = if outward {
                (stored, carried)
            } else {
                (bone + mirrors.reflect(slot, carried), stored)
            };
            let mut q = link.rotation.get::<L>(slot);
            if setup.freedoms[index] != Freedom::Held {
                let goal = q.conjugate().rotate(goal);
                let turn = match setup.freedoms[index] {
                    Freedom::Hinge(axis) => hinge_turn(effector, goal, axis.broadcast(), weight),
                    _ => ball_turn(effector, goal, (weight < 1.0).then_some(weight)),
                };
                q = Quaternion::select(turning, normalize_near_unit(q * turn), q);
            }
            q = setup.allowed(index, (&self.rows, slot), q);
            link.rotation.set::<L>(slot, q);
            carried = if outward {
                mirrors.reflect(slot, q.conjugate().rotate(goal) - bone)
            } else {
                q.rotate(effector)
            };
        }
        if outward { carried } else { aim - carried }
    }

    /// Turns the tip to its goal orientation, and moves the aim to suit. Returns the offset that
    /// remains from the effector to the goal, and the angle that remains.
    #[inline(always)]
    fn orient_tip<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize) -> (Vector<L>, L) {
        let (tip, mut walk) = (setup.reaching_joints(), ChainWalk::new());
        for index in 0..tip {
            walk.extend(
                self.links[index].rotation.get::<L>(slot),
                self.vectors[index].get::<L>(slot),
            );
            walk.signs = self.mirrors[index].reflect(slot, walk.signs);
        }
        let link = &mut self.links[tip];
        let wanted = walk.turn.conjugate_mul(self.orientation.get::<L>(slot));
        let wanted = normalize_near_unit(mirrored(wanted, walk.signs));
        let mut q = link.rotation.get::<L>(slot);
        if setup.freedoms[tip] == Freedom::Oriented {
            q = wanted.aligned_to(q);
        }
        q = setup.allowed(tip, (&self.rows, slot), q);
        link.rotation.set::<L>(slot, q);
        let aim = self.goal.get::<L>(slot) - walk.next(q, self.vectors[tip].get::<L>(slot)).0;
        self.aim.set::<L>(slot, aim);
        (aim - walk.end, angle_between(q, wanted))
    }

    /// Updates each slot's progress, and keeps the pose if it is the best so far.
    #[inline(always)]
    fn record<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize, residual: L, angle: L) {
        let better = residual.lt(self.to_beat.get::<L>(slot));
        self.progress.update(setup.options, slot, residual - self.least_residual.get::<L>(slot));
        for (best, now) in [
            (&mut self.to_beat, residual),
            (&mut self.best_residual, residual),
            (&mut self.best_angle, angle),
        ] {
            best.set::<L>(slot, L::select(better, now, best.get::<L>(slot)));
        }
        for link in &mut self.links[..setup.stiffness.len()] {
            let best =
                Quaternion::select(better, link.rotation.get::<L>(slot), link.best.get::<L>(slot));
            link.best.set::<L>(slot, best);
        }
    }
}
