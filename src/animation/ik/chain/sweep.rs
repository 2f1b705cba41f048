//! One sweep over the chains of eight characters, in the base's frame and in chain lengths.
//!
//! A joint's turn changes neither where the effector is in its own frame, nor where the goal is
//! in its parent's. So a first pass leaves one of the two at each joint,
//! and the sweep carries the other along: the work is linear in the joints.

use super::mirrors::{Mirrors, Reach};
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

/// The first pass leaves vectors for this many joints, and runs again for a longer chain. More
/// would not fit a small stack.
const WINDOW: usize = 6;

#[derive(Clone, Copy, Zeroable)]
pub struct ChainJoint {
    pub rotation: Group<Quat>,
    /// After the sweep before the last.
    previous: Group<Quat>,
    /// In the closest pose so far.
    pub best: Group<Quat>,
}

/// Zeroing makes it in place, where `Default` would build a second copy on the stack.
#[derive(Zeroable)]
pub struct Slots {
    pub links: [ChainJoint; Chain::MAX_JOINTS],
    /// First each joint's bone, to the next joint or the effector, in its own frame. Then what the
    /// first pass leaves. Between sweeps, all that is not a bone is spare.
    pub vectors: [Group<Vec3>; Chain::MAX_JOINTS + WINDOW],
    pub mirrors: [Mirrors; Chain::MAX_JOINTS],
    /// Of the character in each slot.
    pub rows: [usize; BLOCK],
    pub goal: Group<Vec3>,
    pub orientation: Group<Quat>,
    /// What the sweeps aim at: the goal, or with an orientation where that puts the tip.
    pub aim: Group<Vec3>,
    pub progress: Progress,
    /// No residual can be less, since the chain is only so long.
    pub floor: Group<f32>,
    /// A pose with a smaller residual than this becomes the best.
    pub bar: Group<f32>,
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
                self.prepare::<L>(setup, slot);
                let (mut miss, mut angle) = (self.turn_joints::<L>(setup, slot), L::zero());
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
    fn left(&mut self, link: usize) -> &mut Group<Vec3> {
        &mut self.vectors[Chain::MAX_JOINTS + link % WINDOW]
    }

    /// Goes against the sweep, over the `remaining` joints that have not had their turn. It leaves
    /// the effector in each one's frame, or the goal in its parent's: whichever the sweep cannot
    /// carry.
    #[inline(always)]
    fn first_pass<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize, remaining: usize) {
        let (count, outward) = (setup.reaching_joints(), setup.options.sweep == Sweep::BaseToTip);
        let mut carried = if outward { Vector::zero() } else { self.aim.get::<L>(slot) };
        for step in 0..remaining {
            let index = if outward { count - 1 - step } else { step };
            let (q, mirrors) = (self.links[index].rotation.get::<L>(slot), self.mirrors[index]);
            let bone = self.vectors[index].get::<L>(slot);
            let left = if outward { mirrors.reflect(slot, carried) + bone } else { carried };
            self.left(index).set::<L>(slot, left);
            carried = if outward {
                q.rotate(left)
            } else {
                mirrors.reflect(slot, q.conjugate().rotate(left) - bone)
            };
        }
    }

    /// Gives the way from the effector to the aim, in some frame.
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
            let (bone, left) =
                (self.vectors[index].get::<L>(slot), self.left(index).get::<L>(slot));
            let (link, weight) = (&mut self.links[index], 1.0 - setup.stiffness[index]);
            let mirrors = self.mirrors[index];
            let (effector, goal) = if outward {
                (left, carried)
            } else {
                (bone + mirrors.reflect(slot, carried), left)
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

    /// Turns the tip to its orientation and moves the aim to suit. Gives what then remains of the
    /// way to the goal, and of the angle.
    #[inline(always)]
    fn orient_tip<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize) -> (Vector<L>, L) {
        let (tip, mut reach) = (setup.reaching_joints(), Reach::new());
        for index in 0..tip {
            reach.extend(
                self.links[index].rotation.get::<L>(slot),
                self.vectors[index].get::<L>(slot),
            );
            reach.signs = self.mirrors[index].reflect(slot, reach.signs);
        }
        let link = &mut self.links[tip];
        let wanted = reach.turn.conjugate_mul(self.orientation.get::<L>(slot));
        let wanted = normalize_near_unit(mirrored(wanted, reach.signs));
        let mut q = link.rotation.get::<L>(slot);
        if setup.freedoms[tip] == Freedom::Oriented {
            q = wanted.aligned_to(q);
        }
        q = setup.allowed(tip, (&self.rows, slot), q);
        link.rotation.set::<L>(slot, q);
        let aim = self.goal.get::<L>(slot) - reach.next(q, self.vectors[tip].get::<L>(slot)).0;
        self.aim.set::<L>(slot, aim);
        (aim - reach.end, angle_between(q, wanted))
    }

    #[inline(always)]
    fn record<L: FloatLanes>(&mut self, setup: &Setup<'_>, slot: usize, residual: L, angle: L) {
        let better = residual.lt(self.bar.get::<L>(slot));
        self.progress.update(setup.options, slot, residual - self.floor.get::<L>(slot));
        for (best, now) in [
            (&mut self.bar, residual),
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
