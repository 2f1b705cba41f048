//! Aims a few characters at a time. Each lane is a character.
//!
//! 1. Find the turn that the last joint would need if it turned alone.
//! 2. Share that turn among the joints above it.
//! 3. Their turns have moved the last joint, so find its turn again from its new position. That
//!    makes the result exact.
//!
//! With joint limits, [`Limits`] adds a stage before these and one after them.

use super::Aim;
use super::limits::Limits;
use super::links::{Links, turn_to};
use crate::animation::ik::target_offsets::DoublePoses;
use crate::animation::ik::walk::{Locals, PosedJoint, Roots, by_matrices, root_and_target};
use crate::animation::kernel::Placement;
use crate::animation::kernel::aim::{Sight, angle_of};
use crate::animation::kernel::two_bone::turned_in_model;
use crate::animation::run::joints::AnyJoints;
use crate::animation::run::{Characters, PerCharacter, characters};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::kernel::exponential::{exp, logs_of_products};
use crate::kernel::interpolate::kept_unit;
use crate::kernel::interpolate::slerp_within;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{FloatLanes, Isa, Mask, Shuffles, cold_path, dispatch};
use crate::view::{Components, Transforms};
use crate::{Quat, Vec3};

/// The arguments of one call, ready to be read a group of characters at a time.
struct Job<'a> {
    poses: &'a PosesMut<'a>,
    skeleton: &'a Skeleton,
    aim: &'a Aim<'a>,
    roots: Option<&'a Roots<'a>>,
    /// For each joint, the share of the turn that it and those above it make.
    shares_so_far: [f32; Aim::MAX_JOINTS],
    targets: &'a PerCharacter<'a, Vec3>,
    doubles: Option<&'a DoublePoses<'a>>,
    limits: Option<&'a Limits<'a>>,
    ups: PerCharacter<'a, Vec3>,
    weights: PerCharacter<'a, f32>,
    max_angles: PerCharacter<'a, f32>,
    fade_angles: PerCharacter<'a, f32>,
}

/// Solves an aim that has passed [`Aim::check`]. Row 0 of `poses` is character `first` among the
/// aim's views and the roots.
pub(crate) fn solve_aim(
    isa: Isa,
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    aim: &Aim<'_>,
    roots: Option<&Transforms<'_>>,
    first: usize,
) {
    let roots = roots.map(Roots::new);
    let (roots, targets) = (roots.as_ref(), &(&aim.targets).into());
    let doubles = DoublePoses::new(poses, skeleton, roots, targets);
    let limits = aim.limits.map(|models| Limits::new(aim, skeleton, models));
    let job = Job {
        poses,
        skeleton,
        aim,
        roots,
        shares_so_far: shares_so_far(aim),
        targets,
        doubles: doubles.as_ref(),
        limits: limits.as_ref(),
        ups: (&aim.ups).into(),
        weights: (&aim.weights).into(),
        max_angles: (&aim.max_angles).into(),
        fade_angles: (&aim.fade_angles).into(),
    };
    dispatch!(isa, L => job.run::<L>(isa, first));
}

#[inline(always)]
fn shares_so_far(aim: &Aim<'_>) -> [f32; Aim::MAX_JOINTS] {
    let (count, shares) = (aim.joints.get().len(), aim.shares.get());
    let total: f64 = shares.iter().copied().map(f64::from).sum();
    let (mut so_far, mut sum) = ([1.0; Aim::MAX_JOINTS], 0.0);
    for link in 0..count.saturating_sub(1) {
        sum += if total > 0.0 { f64::from(shares[link]) / total } else { 1.0 / count as f64 };
        so_far[link] = sum as f32;
    }
    so_far
}

#[inline(always)]
fn unit<L: FloatLanes>(vector: Vector<L>) -> Vector<L> {
    Vector::from_array(vector.rescale().unit())
}

impl Job<'_> {
    #[inline(always)]
    fn run<L: Shuffles>(&self, isa: Isa, first_character: usize) {
        let links = &mut [None; Aim::MAX_JOINTS];
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let indices = rows.among(first_character);
            let (root, mut target) = root_and_target::<L>(indices, self.roots, self.targets);
            let weight = indices.load::<f32, L>(&self.weights).clamp_fraction();
            // A group with no weight is skipped, unless its rotations are doubles. Storing narrows
            // those, and whether that happens to a character must not depend on the other lanes.
            if !weight.eq(L::zero()).all() || self.poses.rotations.0.is_double() {
                self.walk(rows, &root, links);
                if let (Some(doubles), Some(&base)) = (self.doubles, self.aim.joints.get().first())
                {
                    target = doubles.offsets_from_joint([rows, indices], base).get::<L>(0);
                }
                match self.limits {
                    None => self.turn([rows, indices], links, target, weight),
                    Some(limits) => {
                        let links = &mut *links;
                        L::out_of_line(
                            #[inline(always)]
                            move || {
                                self.turn_with_limits(
                                    limits,
                                    [rows, indices],
                                    links,
                                    target,
                                    weight,
                                )
                            },
                        );
                    }
                }
            }
            if let Some(out) = &self.aim.misses {
                indices.store::<f32, L>(out, self.miss([rows, indices], root, target));
            }
        }
    }

    /// Fills `links` by forward kinematics. For poses in doubles, the first joint becomes the
    /// origin.
    #[inline(always)]
    fn walk<L: Shuffles>(&self, rows: Characters, root: &Placement<L>, links: &mut Links<L>) {
        let (locals, joints) = (&Locals::new::<L>(self.poses, rows), self.aim.joints.get());
        let (path, mut above) = (&mut self.skeleton.path_to(self.aim.tip()), root);
        let (mut slots, mut recentre) = (links.iter_mut(), self.doubles.is_some());
        for &joint in joints {
            let Some(slot) = slots.next() else { return };
            let model = &mut slot.insert(locals.walk(path, above, joint, false)).model;
            if core::mem::take(&mut recentre) {
                model.translation = Vector::zero();
            }
            above = model;
        }
    }

    /// Shares the turn to `target` among the joints, from the first down, and moves each to where
    /// those above it have carried it. `make(link, joint, [made, wanted])` is given the turn in model
    /// space that those above have made, and the one that the joint should end up with. It returns
    /// the turn that the joint does end up with.
    #[inline(always)]
    fn share<L: Shuffles>(
        &self,
        links: &mut Links<L>,
        sight: &Sight<L>,
        target: Vector<L>,
        mut make: impl FnMut(usize, &mut PosedJoint<L>, [Quaternion<L>; 2]) -> Quaternion<L>,
    ) {
        let last = self.aim.joints.get().len().saturating_sub(1);
        let (Some(base), Some(tip)) = (&links[0], &links[last]) else { return };
        let (facing, mut whole_turn) = (&{ tip.model.rotation }, Vector::zero());
        if last > 0 {
            whole_turn =
                logs_of_products([turn_to(sight, facing, target - tip.model.translation)], 1.0)[0];
        }
        // In model space: the turn so far, and where it has taken the joint.
        let (mut made, mut place) = (Quaternion::identity(), base.model.translation);
        let mut posed_place = place;
        for link in 0..last + 1 {
            let Some(joint) = &mut links[link] else { return };
            if link > 0 {
                place = place + made.rotate(joint.model.translation - posed_place);
            }
            posed_place = core::mem::replace(&mut joint.model.translation, place);
            let wanted = if link < last {
                exp(whole_turn * L::splat(self.shares_so_far[link]))
            } else {
                turn_to(sight, facing, target - place)
            };
            made = make(link, joint, [made, wanted]);
        }
    }

    /// Solves an aim without limits, and stores the rotations.
    #[inline(always)]
    fn turn<L: Shuffles>(
        &self,
        [rows, indices]: [Characters; 2],
        links: &mut Links<L>,
        target: Vector<L>,
        weight: L,
    ) {
        let (joints, Some(sight)) = (self.aim.joints.get(), &self.sight(indices, links)) else {
            return;
        };
        self.share(
            links,
            sight,
            target,
            #[inline(always)]
            |link, &mut PosedJoint { local, model, parent_scale, .. }, [made, wanted]| {
                let turn = made.conjugate_mul(wanted);
                let solved = turned_in_model(local, model.rotation, parent_scale, turn);
                let rotation = weighted(local, solved, weight);
                rows.store_joint::<Quat, L>(&self.poses.rotations, joints[link], rotation);
                wanted
            },
        );
    }

    /// Solves an aim with limits, in the three stages that [`Limits`] describes, and stores the
    /// rotations.
    #[inline(always)]
    fn turn_with_limits<L: Shuffles>(
        &self,
        limits: &Limits<'_>,
        [rows, indices]: [Characters; 2],
        links: &mut Links<L>,
        target: Vector<L>,
        weight: L,
    ) {
        let (joints, mut posed) =
            (self.aim.joints.get(), [Quaternion::identity(); Aim::MAX_JOINTS]);
        for link in 0..joints.len() {
            let Some(joint) = &links[link] else { return };
            posed[link] = joint.local;
        }
        let Some(sight) = &self.sight(indices, links) else { return };
        let target = limits.swivel(links, sight, target, weight);

        // The swivel has turned the last joint, which changes the up direction in that joint's
        // axes. So the line of sight is read again.
        let (mut goal, Some(sight)) = (target, &self.sight(indices, links)) else { return };
        let Some(tip) = &links[joints.len().saturating_sub(1)] else { return };
        let hold = sight.hold_on(target, &tip.model);
        self.share(
            links,
            sight,
            target,
            #[inline(always)]
            |link, joint, [made, wanted]| {
                if link + 1 == joints.len() {
                    let unlimited =
                        Placement { rotation: wanted * joint.model.rotation, ..joint.model };
                    goal = sight.point_as_far_as(target, &unlimited);
                }
                let [solved, own] =
                    limits.turned(link, joint, made.conjugate_mul(wanted), sight.fade_angle);
                let made = made * own;
                (joint.local, joint.model.rotation) = (solved, made * joint.model.rotation);
                made
            },
        );
        limits.make_up(links, sight, goal, hold);

        for link in 0..joints.len() {
            let Some(joint) = &links[link] else { return };
            let rotation = weighted(posed[link], joint.local, weight);
            rows.store_joint::<Quat, L>(&self.poses.rotations, joints[link], rotation);
        }
    }

    /// The line of sight in the last joint's axes, with that joint's model scale applied.
    #[inline(always)]
    fn sight<L: Shuffles>(&self, indices: Characters, links: &Links<L>) -> Option<Sight<L>> {
        let tip = &links[self.aim.joints.get().len().saturating_sub(1)].as_ref()?.model;
        let Aim { axis, offset, up_axis, .. } = *self.aim;
        let mut sight = Sight {
            axis: unit(tip.scale.scaled_by(axis.broadcast())),
            offset: None,
            level: None,
            max_angle: indices.load::<f32, L>(&self.max_angles),
            fade_angle: indices.load::<f32, L>(&self.fade_angles),
        };
        if offset != Vec3::ZERO {
            sight.offset = Some(tip.scale.scaled_by(offset.broadcast()));
        }
        if up_axis != Vec3::ZERO {
            let side = unit(sight.axis.cross(tip.scale.scaled_by(up_axis.broadcast())));
            let up = indices.load::<Vec3, L>(&self.ups).rescale();
            let up = Vector::from_array(up.unit()) * L::one().keep_if(!up.was_zero());
            sight.level = Some((side, tip.rotation.conjugate().rotate(up)));
        }
        Some(sight)
    }

    /// The angle between the line of sight of the solved pose and the direction to the target.
    #[inline(always)]
    fn miss<L: Shuffles>(
        &self,
        [rows, indices]: [Characters; 2],
        root: Placement<L>,
        target: Vector<L>,
    ) -> L {
        let line = [self.aim.offset.broadcast(), self.aim.axis.broadcast()];
        let [start, axis] =
            by_matrices(AnyJoints(self.poses, rows), self.skeleton, self.aim.tip(), line);
        let offset = match self.doubles {
            Some(doubles) => doubles
                .offsets_by_matrices([rows, indices], self.aim.tip(), self.aim.offset)
                .get::<L>(0),
            None => target - root.offset_of(start),
        };
        let offset = offset.rescale();
        let (axis, to) = (unit(root.offset_of(axis)), Vector::from_array(offset.unit()));
        angle_of(axis, to).keep_if(!offset.was_zero())
    }
}

/// Goes the share `weight` of the way from `local` to `solved`. Where the weight is 0, `solved` may
/// hold anything.
///
/// The sign of `solved` says which way round the joint turned. The last joint may turn by more than
/// half a turn, and taking the short way would then flip, so such a turn is split at its middle.
#[inline(always)]
fn weighted<L: FloatLanes>(
    local: Quaternion<L>,
    solved: Quaternion<L>,
    weight: L,
) -> Quaternion<L> {
    let full = weight.eq(L::one());
    if full.all() {
        return solved;
    }
    let (mut from, mut to, mut t, is_long) =
        (local, solved, weight, local.dot(solved).is_negative());
    if is_long.any() {
        cold_path();
        let (middle, is_late) =
            (solved.mul_add(L::one(), local).normalize(), weight.gt(L::splat(0.5)));
        from = Quaternion::select(is_long & is_late, middle, local);
        to = Quaternion::select(is_long & !is_late, middle, solved);
        t = L::select(is_long, weight + weight - L::one().keep_if(is_late), weight);
    }
    let part = kept_unit(slerp_within(from, to, from.dot(to), t));
    Quaternion::select(full, solved, Quaternion::select(weight.eq(L::zero()), local, part))
}
