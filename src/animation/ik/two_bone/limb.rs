//! Two-bone IK on the local poses of a skeleton.

use super::natural_hinge::{any_hinge, natural_hinge};
use super::{Goals, TwoBoneGoals, check_decided};
use crate::animation::ik::target_offsets::DoublePoses;
use crate::animation::ik::walk::{
    Locals, PosedJoint, Roots, by_matrices, check_descent, root_and_target,
};
use crate::animation::kernel::Placement;
use crate::animation::kernel::two_bone::{
    self, Problem, Solution, is_at, is_nearly_straight, turned_in_model,
};
use crate::animation::run::joints::AnyJoints;
use crate::animation::run::{Characters, characters};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::kernel::Vector;
use crate::simd::{FloatLanes, Isa, Mask, Shuffles, cold_path, dispatch};
use crate::view::{Components, Transforms};
use crate::{ErrorKind, Kernels, Quat, Result, Vec3};

/// Three joints of a skeleton, and where each character's limb should go.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limb<'a> {
    /// Such as hip, knee and ankle. Each is an ancestor of the next; twist joints may lie between.
    pub joints: [usize; 3],
    /// The axis that the middle joint bends about, in its own frame, such that a positive turn
    /// bends it further. The default, zero, takes it from the pose. Within 20° of straight, the rest
    /// pose helps: the limb bends as it does there, or else as a knee does, towards its toes.
    pub hinge: Vec3,
    /// Turns the end joint back, so that it keeps its rotation in model space, as a foot should.
    /// The default is false.
    pub keep_end_rotation: bool,
    /// Each character's target and pole: in model space, or in world space if the call has roots.
    pub goals: TwoBoneGoals<'a>,
}

impl<'a> Limb<'a> {
    /// A limb with these joints and goals, and the default for every other field.
    pub fn new(joints: [usize; 3], goals: TwoBoneGoals<'a>) -> Self {
        Self { joints, hinge: Vec3::ZERO, keep_end_rotation: false, goals }
    }

    pub(crate) fn check(&self, skeleton: &Skeleton, characters: usize) -> Result<()> {
        check_descent(skeleton, &self.joints)?;
        ErrorKind::InvalidOption.unless(self.hinge.all_finite())?;
        self.goals.check(characters)
    }
}

impl Kernels {
    /// Two-bone IK on local poses, in place. Only the rotations of the limb's joints change.
    /// Positions are those of [`local_to_model`](Self::local_to_model) under the same `roots`, and
    /// the geometry is that of [`two_bone_turns`](Self::two_bone_turns).
    ///
    /// An error names a joint that is out of range, or is not below the one before it. If a
    /// straight limb has to bend, and no hinge, pole or rest pose tells which way, the error
    /// `NeedsHinge` names the character.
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
            check_straight_limbs(self.isa, &local, skeleton, limb, roots.as_ref())?;
        }
        solve_limb(self.isa, &local, skeleton, limb, roots.as_ref(), 0);
        Ok(())
    }
}

/// The arguments of one call, ready to be read a group of characters at a time.
struct Job<'a> {
    poses: &'a PosesMut<'a>,
    skeleton: &'a Skeleton,
    limb: &'a Limb<'a>,
    roots: Option<&'a Roots<'a>>,
    goals: &'a Goals<'a>,
    doubles: Option<&'a DoublePoses<'a>>,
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
    with_job(poses, skeleton, limb, roots, |job| dispatch!(isa, L => job.run::<L>(isa, first)));
}

/// For a limb with no hinge that has passed [`Limb::check`], returns an error for the first
/// character that cannot know which way to bend.
fn check_straight_limbs(
    isa: Isa,
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    limb: &Limb<'_>,
    roots: Option<&Transforms<'_>>,
) -> Result<()> {
    with_job(poses, skeleton, limb, roots, |job| dispatch!(isa, L => job.check::<L>(isa)))
}

#[inline(always)]
fn with_job<R>(
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    limb: &Limb<'_>,
    roots: Option<&Transforms<'_>>,
    work: impl FnOnce(&Job<'_>) -> R,
) -> R {
    let roots = roots.map(Roots::new);
    let (roots, goals) = (roots.as_ref(), &Goals::new(&limb.goals));
    let doubles = DoublePoses::new(poses, skeleton, roots, &goals.targets);
    work(&Job { poses, skeleton, limb, roots, goals, doubles: doubles.as_ref() })
}

/// A group of limbs before the solve.
struct Posed<L: FloatLanes> {
    root: Placement<L>,
    joints: [PosedJoint<L>; 3],
    target: Vector<L>,
}

impl Job<'_> {
    /// Forward kinematics down to the limb's end. For poses in doubles, the first joint becomes the
    /// origin.
    #[inline(always)]
    fn walk<L: Shuffles>(&self, [rows, indices]: [Characters; 2], track_shear: bool) -> Posed<L> {
        let (root, mut target) = root_and_target::<L>(indices, self.roots, &self.goals.targets);
        let (locals, joints) = (&Locals::new::<L>(self.poses, rows), self.limb.joints);
        let path = &mut self.skeleton.path_to(joints[2]);
        let mut start = locals.walk(path, &root, joints[0], track_shear);
        if let Some(doubles) = self.doubles {
            start.model.translation = Vector::zero();
            target = doubles.offsets_from_joint([rows, indices], joints[0]).get::<L>(0);
        }
        let middle = locals.walk(path, &start.model, joints[1], track_shear);
        let end = locals.walk(path, &middle.model, joints[2], track_shear);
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
    fn check<L: Shuffles>(&self, isa: Isa) -> Result<()> {
        let mut has_asked_the_rest_pose = false;
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            if !self.goals.any_lacks_a_pole::<L>(rows) {
                continue;
            }
            if !has_asked_the_rest_pose && natural_hinge(self.skeleton, self.limb.joints).is_some()
            {
                break;
            }
            has_asked_the_rest_pose = true;
            check_decided(rows, &self.problem(rows, &self.walk::<L>([rows, rows], false)))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn run<L: Shuffles>(&self, isa: Isa, first_character: usize) {
        // The rest pose is only read once a limb is nearly straight.
        let (joints, mut natural) = (self.limb.joints, None);
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let (indices, track_shear) =
                (rows.among(first_character), self.limb.goals.reached.is_some());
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
            for i in 0..2 + usize::from(self.limb.keep_end_rotation) {
                let (joint, turn) = match i {
                    0 => (start, aim),
                    1 => (middle, bend),
                    _ => (end, (aim * bend).conjugate()),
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
                            let left = doubles
                                .offsets_by_matrices([rows, indices], joints[2], Vec3::ZERO)
                                .get::<L>(0);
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
