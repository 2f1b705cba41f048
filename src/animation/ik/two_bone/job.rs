//! Two-bone IK on the local poses of a skeleton.

use super::natural_hinge::{any_hinge, natural_hinge};
use super::{Goals, Limb, check_decided};
use crate::animation::ik::target_offsets::DoublePoses;
use crate::animation::ik::walk::{
    Locals, PosedJoint, Roots, by_matrices, root_and_target, root_axes,
};
use crate::animation::kernel::Placement;
use crate::animation::kernel::pelvis::drop_for;
use crate::animation::kernel::two_bone::{
    self, Problem, Solution, is_at, is_nearly_straight, turned_in_model, weighted_turn,
};
use crate::animation::run::joints::AnyJoints;
use crate::animation::run::{Characters, PerCharacter, characters};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, FloatLanes, Isa, Mask, Shuffles, cold_path, dispatch};
use crate::view::{Components, Transforms};
use crate::{Kernels, Quat, Result, Vec3};

impl Kernels {
    /// Two-bone IK on local poses, in place. Only the rotations of the limb's joints change. Goals
    /// are in model space, or in world space if `roots` gives each character's transform, as in
    /// [`local_to_model`](Self::local_to_model). The solver is that of
    /// [`two_bone_turns`](Self::two_bone_turns).
    ///
    /// It is an error if a joint is out of range, or is not a descendant of the one before it. The
    /// error has that joint's index. If a straight limb has to bend, and no hinge, pole or rest
    /// pose tells which way, the error is [`NeedsHinge`](crate::ErrorKind::NeedsHinge), with the
    /// character's index.
    #[inline]
    pub fn two_bone_ik(
        self,
        local: PosesMut<'_>,
        skeleton: &Skeleton,
        limb: &Limb<'_>,
        roots: Option<Transforms<'_>>,
    ) -> Result<()> {
        let characters = local.checked_rows(skeleton.joint_count())?;
        limb.check(skeleton, characters)?;
        roots.map_or(Ok(()), |roots| roots.expect_len(characters))?;
        if limb.hinge == Vec3::ZERO {
            with_job(&local, skeleton, limb, roots.as_ref(), None, |job| job.check(self.isa, 0))?;
        }
        solve_limb(self.isa, &local, skeleton, limb, roots.as_ref(), 0);
        Ok(())
    }
}

/// How far the pelvis of each of up to eight rows sinks. Seen from the hip, the ground rises by as
/// much.
pub(super) struct Lift {
    /// A unit vector.
    pub up: Vec3,
    pub drops: [f32; BLOCK],
}

impl Lift {
    #[inline(always)]
    pub fn drop_of<L: FloatLanes>(&self, rows: Characters) -> L {
        L::load(&self.drops[rows.range().start..])
    }

    #[inline(always)]
    pub fn of<L: FloatLanes>(&self, rows: Characters) -> Vector<L> {
        self.up.broadcast::<L>() * self.drop_of::<L>(rows)
    }
}

/// The arguments of one call, ready to be read a group of characters at a time.
pub(super) struct Job<'a> {
    poses: &'a PosesMut<'a>,
    skeleton: &'a Skeleton,
    limb: &'a Limb<'a>,
    roots: Option<&'a Roots<'a>>,
    goals: &'a Goals<'a>,
    end_rotations: Option<&'a PerCharacter<'a, Quat>>,
    doubles: Option<&'a DoublePoses<'a>>,
    /// What to add to the targets.
    lift: Option<&'a Lift>,
}

/// Solves a limb that has passed [`Limb::check`]. Row 0 of `poses` is character `first` among the
/// goals and the roots.
pub(crate) fn solve_limb(
    isa: Isa,
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    limb: &Limb<'_>,
    roots: Option<&Transforms<'_>>,
    first: usize,
) {
    with_job(poses, skeleton, limb, roots, None, |job| job.run(isa, first));
}

#[inline(always)]
pub(super) fn with_job<R>(
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    limb: &Limb<'_>,
    roots: Option<&Transforms<'_>>,
    lift: Option<&Lift>,
    work: impl FnOnce(&Job<'_>) -> R,
) -> R {
    let roots = roots.map(Roots::new);
    let (roots, goals) = (roots.as_ref(), &Goals::new(&limb.goals));
    let doubles = DoublePoses::new(poses, skeleton, roots, &goals.targets);
    let end_rotations = limb.end_rotations.as_ref().map(PerCharacter::from);
    let (end_rotations, doubles) = (end_rotations.as_ref(), doubles.as_ref());
    work(&Job { poses, skeleton, limb, roots, goals, end_rotations, doubles, lift })
}

/// A group of limbs before the solve.
struct Posed<L: FloatLanes> {
    root: Placement<L>,
    joints: [PosedJoint<L>; 3],
    target: Vector<L>,
}

/// In each of these calls, row 0 of the poses is character `first` among the goals and the roots.
impl Job<'_> {
    /// For a limb with no hinge, returns an error for the first character that cannot know which
    /// way to bend.
    pub fn check(&self, isa: Isa, first: usize) -> Result<()> {
        dispatch!(isa, L => self.check_lanes::<L>(isa, first))
    }

    pub fn run(&self, isa: Isa, first: usize) {
        dispatch!(isa, L => self.run_lanes::<L>(isa, first));
    }

    /// Raises each of the drops to what this leg asks for. The poses have at most eight rows.
    pub fn deepen_drops(
        &self,
        isa: Isa,
        first: usize,
        max_drops: &PerCharacter<'_, f32>,
        lift: &mut Lift,
    ) {
        dispatch!(isa, L => self.deepen_lanes::<L>(isa, first, max_drops, lift));
    }

    /// Forward kinematics down to the limb's end. For poses in doubles, the first joint becomes the
    /// origin.
    #[inline(always)]
    fn walk<L: Shuffles>(&self, [rows, indices]: [Characters; 2], track_shear: bool) -> Posed<L> {
        let (targets, is_relative) = (&self.goals.targets, self.limb.relative_targets);
        let (root, mut target) = match is_relative {
            true => (root_axes::<L>(indices, self.roots), indices.load::<Vec3, L>(targets)),
            false => root_and_target::<L>(indices, self.roots, targets),
        };
        let (locals, joints) = (&Locals::new::<L>(self.poses, rows), self.limb.joints);
        let path = &mut self.skeleton.path_to(joints[2]);
        let mut start = locals.walk(path, &root, joints[0], track_shear);
        if let Some(doubles) = self.doubles {
            start.model.translation = Vector::zero();
            if !is_relative {
                target = doubles.offsets_from_joint([rows, indices], joints[0]).get::<L>(0);
            }
        }
        let middle = locals.walk(path, &start.model, joints[1], track_shear);
        let end = locals.walk(path, &middle.model, joints[2], track_shear);
        if let Some(lift) = self.lift {
            target = target + lift.of::<L>(rows);
        }
        if is_relative {
            target = end.model.translation + target;
        }
        Posed { root, joints: [start, middle, end], target }
    }

    #[inline(always)]
    fn problem<L: Shuffles>(&self, indices: Characters, posed: &Posed<L>) -> Problem<L> {
        let [start, middle, end] = &posed.joints;
        let [hip, knee, ankle] =
            [start.model.translation, middle.model.translation, end.model.translation];
        let mut hinge = Vector::zero();
        if self.limb.hinge != Vec3::ZERO {
            hinge = middle.axis_in_model(self.limb.hinge.broadcast());
        }
        self.goals.problem(indices, [knee - hip, ankle - knee, posed.target - hip, hinge])
    }

    #[inline(always)]
    fn check_lanes<L: Shuffles>(&self, isa: Isa, first: usize) -> Result<()> {
        let mut has_asked_the_rest_pose = false;
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let indices = rows.among(first);
            if !self.goals.any_lacks_a_pole::<L>(indices) {
                continue;
            }
            if !has_asked_the_rest_pose && !self.limb.may_lack_a_hinge(self.skeleton) {
                break;
            }
            has_asked_the_rest_pose = true;
            check_decided(
                indices,
                &self.problem(indices, &self.walk::<L>([rows, indices], false)),
            )?;
        }
        Ok(())
    }

    #[inline(always)]
    fn deepen_lanes<L: Shuffles>(
        &self,
        isa: Isa,
        first: usize,
        max_drops: &PerCharacter<'_, f32>,
        lift: &mut Lift,
    ) {
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let indices = rows.among(first);
            let leg = &self.problem(indices, &self.walk::<L>([rows, indices], false));
            let own = drop_for(leg, lift.up.broadcast(), indices.load::<f32, L>(max_drops));
            let others = lift.drop_of::<L>(rows);
            others.max(own).tainted_by(others).store(&mut lift.drops[rows.range().start..]);
        }
    }

    /// The turn in model space that takes the end from its animated rotation towards its goal.
    #[inline(always)]
    fn turn_to_goal<L: Shuffles>(
        &self,
        goal: Quaternion<L>,
        end: &PosedJoint<L>,
        weight: L,
    ) -> Quaternion<L> {
        let turn =
            if self.limb.relative_rotations { goal } else { goal * end.model.rotation.conjugate() };
        // A goal of four zeros becomes no turn.
        weighted_turn(turn.normalize(), weight)
    }

    #[inline(always)]
    fn run_lanes<L: Shuffles>(&self, isa: Isa, first: usize) {
        // The rest pose is only read once a limb is nearly straight.
        let (joints, mut natural) = (self.limb.joints, None);
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let (indices, track_shear) = (rows.among(first), self.limb.goals.reached.is_some());
            let posed = &self.walk::<L>([rows, indices], track_shear);
            let (problem, [start, middle, end]) =
                (&mut self.problem(indices, posed), &posed.joints);
            if self.limb.hinge == Vec3::ZERO
                && is_nearly_straight(problem.upper, problem.lower).any()
            {
                if let Some(axis) =
                    natural.get_or_insert_with(|| natural_hinge(self.skeleton, joints))
                {
                    let own = middle.local.conjugate().rotate(axis.broadcast());
                    problem.natural_hinge = Some(middle.axis_in_model(own));
                } else if problem.is_undecided().any() {
                    // `animate` has already written outputs, so it cannot return an error here. An
                    // axis that is fixed in the joint at least keeps the bend from changing sides
                    // as the character turns.
                    let guess =
                        middle.axis_in_model(any_hinge(self.skeleton, joints[2]).broadcast());
                    problem.hinge = Vector::select(problem.is_undecided(), guess, problem.hinge);
                }
            }
            let Solution { aim, bend, mut reached } = two_bone::solve(problem);
            let turns_end = self.limb.keep_end_rotation || self.end_rotations.is_some();
            for i in 0..2 + usize::from(turns_end) {
                let (joint, turn) = match i {
                    0 => (start, aim),
                    1 => (middle, bend),
                    _ => {
                        let mut turn = (aim * bend).conjugate();
                        if let Some(goals) = self.end_rotations {
                            let goal = indices.load::<Quat, L>(goals);
                            turn = turn * self.turn_to_goal(goal, end, problem.weight);
                        }
                        (end, turn)
                    }
                };
                let rotation =
                    turned_in_model(joint.local, joint.model.rotation, joint.parent_scale, turn);
                rows.store_joint::<Quat, L>(&self.poses.rotations, self.limb.joints[i], rotation);
            }

            let Some(out) = &self.limb.goals.reached else { continue };
            let distorted = start.distorted | middle.distorted | end.distorted;
            if distorted.any() {
                cold_path();
                let (root, target, bones) =
                    (&posed.root, posed.target, [problem.upper, problem.lower]);
                let arrived = L::out_of_line(
                    #[inline(always)]
                    move || {
                        if let Some(doubles) = self.doubles {
                            let (some, [hip, _, ankle]) = ([rows, indices], joints);
                            let left = match self.limb.relative_targets {
                                true => {
                                    target + doubles.offsets_back_to(some, [hip, ankle]).get::<L>(0)
                                }
                                false => {
                                    doubles.offsets_by_matrices(some, ankle, Vec3::ZERO).get::<L>(0)
                                }
                            };
                            return is_at(Vector::zero(), left, bones);
                        }
                        let (locals, origin) = (AnyJoints(self.poses, rows), [Vector::zero(); 2]);
                        let [end, _] = by_matrices(locals, self.skeleton, joints[2], origin);
                        is_at(root.offset_of(end), target, bones)
                    },
                );
                reached = reached.keep_if(arrived | !distorted);
            }
            indices.store::<f32, L>(out, reached);
        }
    }
}
