//! Two-bone IK on the local poses of a skeleton.

use super::{Goals, TwoBoneGoals};
use crate::kernel::transform::mirrored_axis;
use crate::kernel::two_bone::{Solution, is_at, turned_in_model};
use crate::kernel::{Placement, Quaternion, Vector};
use crate::run::{Characters, PerCharacter, characters};
use crate::simd::{Isa, Mask, Shuffles, cold_path, dispatch};
use crate::skeleton::Skeleton;
use crate::types::Transform;
use crate::view::{Components, PosesMut, Transforms};
use crate::{ErrorKind, Kernels, Quat, Result, Vec3};

/// Three joints of a skeleton, and where each character's should go.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limb<'a> {
    /// Such as hip, knee and ankle. Each is an ancestor of the next; twist joints may lie between.
    pub joints: [usize; 3],
    /// The axis that the middle joint bends about, in its own frame, such that a positive turn
    /// bends it further. The default, zero, takes it from the pose, which cannot tell a straight
    /// knee from one bent backwards.
    pub hinge: Vec3,
    /// Turns the end joint back, so that it keeps its rotation in model space, as a foot should.
    /// The default is false.
    pub keep_end_rotation: bool,
    /// In model space, or in world space if the call has roots.
    pub goals: TwoBoneGoals<'a>,
}

impl<'a> Limb<'a> {
    /// These joints and goals, and the defaults.
    pub fn new(joints: [usize; 3], goals: TwoBoneGoals<'a>) -> Self {
        Self { joints, hinge: Vec3::ZERO, keep_end_rotation: false, goals }
    }

    pub(crate) fn check(&self, skeleton: &Skeleton, characters: usize) -> Result<()> {
        if let Some(&joint) = self.joints.iter().find(|&&joint| joint >= skeleton.joint_count()) {
            return Err(ErrorKind::IndexOutOfRange.at(joint));
        }
        for pair in self.joints.windows(2) {
            if pair[0] == pair[1] || !skeleton.is_within(pair[1], pair[0]) {
                return Err(ErrorKind::NotAChain.at(pair[1]));
            }
        }
        ErrorKind::InvalidOption.unless(self.hinge.all_finite())?;
        self.goals.check(characters)
    }
}

impl Kernels {
    /// Two-bone IK on local poses, in place. Only the rotations of the limb's joints change.
    /// Positions are those of [`local_to_model`](Self::local_to_model) under the same `roots`, and
    /// the geometry is that of [`two_bone_turns`](Self::two_bone_turns).
    ///
    /// An error names a joint that is out of range, or is not below the one before it.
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
        solve_limb(self.isa, &local, skeleton, limb, roots.as_ref(), 0);
        Ok(())
    }
}

struct Job<'a> {
    poses: &'a PosesMut<'a>,
    skeleton: &'a Skeleton,
    limb: &'a Limb<'a>,
    root_rotations: PerCharacter<'a, Quat>,
    origins: PerCharacter<'a, Vec3>,
    root_scales: PerCharacter<'a, Vec3>,
    goals: Goals<'a>,
}

/// For checked arguments. Row 0 of `poses` is character `first` of the goals and the roots.
pub(crate) fn solve_limb(
    isa: Isa,
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    limb: &Limb<'_>,
    roots: Option<&Transforms<'_>>,
    first: usize,
) {
    let at_origin = Transforms::from(&Transform::IDENTITY);
    let Transforms { rotations, translations, scales } = roots.unwrap_or(&at_origin);
    let (root_rotations, origins, root_scales) =
        (rotations.into(), translations.into(), scales.into());
    let job = Job {
        poses,
        skeleton,
        limb,
        root_rotations,
        origins,
        root_scales,
        goals: Goals::new(&limb.goals),
    };
    dispatch!(isa, L => job.run::<L>(isa, first));
}

/// One of the limb's joints before the solve.
#[derive(Clone, Copy)]
struct LimbJoint<L> {
    local: Quaternion<L>,
    model: Quaternion<L>,
    position: Vector<L>,
    parent_scale: Vector<L>,
}

impl Job<'_> {
    #[inline(always)]
    fn run<L: Shuffles>(&self, isa: Isa, first_character: usize) {
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let some = rows.among(first_character);
            let root = Placement {
                rotation: some.load::<Quat, L>(&self.root_rotations),
                translation: Vector::zero(),
                scale: some.load::<Vec3, L>(&self.root_scales),
            };
            let (joints, distorted) = &self.walk::<L>(rows, root);
            let [start, middle, end] = joints;
            let target = some.between(&self.origins, &self.goals.targets);
            let bones = [middle.position - start.position, end.position - middle.position];
            let mut hinge = Vector::zero();
            if self.limb.hinge != Vec3::ZERO {
                let own = mirrored_axis(self.limb.hinge.broadcast(), middle.parent_scale);
                hinge = middle.model.rotate(own);
            }
            let Solution { aim, bend, mut reached } =
                self.goals.solve(some, [bones[0], bones[1], target - start.position, hinge]);
            for i in 0..2 + usize::from(self.limb.keep_end_rotation) {
                let turn = match i {
                    0 => aim,
                    1 => bend,
                    _ => (aim * bend).conjugate(),
                };
                let LimbJoint { local, model, parent_scale, .. } = joints[i];
                let rotation = turned_in_model(local, model, parent_scale, turn);
                rows.store_joint::<Quat, L>(&self.poses.rotations, self.limb.joints[i], rotation);
            }
            let Some(out) = &self.limb.goals.reached else { continue };
            if distorted.any() {
                cold_path();
                let arrived = L::out_of_line(
                    #[inline(always)]
                    move || is_at(root.offset_of(self.drawn_end(rows)), target, bones),
                );
                reached = reached.keep_if(arrived | !*distorted);
            }
            some.store::<f32, L>(out, reached);
        }
    }

    #[inline(always)]
    fn local<L: Shuffles>(&self, rows: Characters, joint: usize) -> Placement<L> {
        let mut local = Placement::rigid(
            rows.load_joint::<Quat, L>(&self.poses.rotations.0, joint),
            rows.load_joint::<Vec3, L>(&self.poses.translations.0, joint),
        );
        if let Some(scales) = &self.poses.scales {
            local.scale = rows.load_joint::<Vec3, L>(&scales.0, joint);
        }
        local
    }

    /// Forward kinematics from the root down the limb. If `reached` is wanted, it also tells where
    /// the matrices might disagree.
    #[inline(always)]
    fn walk<L: Shuffles>(
        &self,
        rows: Characters,
        root: Placement<L>,
    ) -> ([LimbJoint<L>; 3], L::Mask) {
        let (mut model, mut distorted) = (root, L::one().is_negative());
        let (none, zero) = (Quaternion::new(Vector::zero(), L::zero()), Vector::zero());
        let mut joints =
            [LimbJoint { local: none, model: none, position: zero, parent_scale: zero }; 3];
        let mut found = 0;
        for joint in self.skeleton.path_to(self.limb.joints[2]) {
            if self.limb.goals.reached.is_some() {
                distorted = distorted | model.distorts();
            }
            let (local, parent_scale) = (self.local::<L>(rows, joint), model.scale);
            model = model.compose(local);
            if self.limb.joints.get(found) == Some(&joint) {
                joints[found] = LimbJoint {
                    local: local.rotation,
                    model: model.rotation,
                    position: model.translation,
                    parent_scale,
                };
                found += 1;
            }
        }
        (joints, distorted)
    }

    /// Where matrices put the end joint, below the root transform.
    #[inline(always)]
    fn drawn_end<L: Shuffles>(&self, rows: Characters) -> Vector<L> {
        let (mut point, mut next) = (Vector::zero(), Some(self.limb.joints[2]));
        while let Some(joint) = next {
            let local = self.local::<L>(rows, joint);
            (point, next) =
                (local.translation + local.offset_of(point), self.skeleton.parent(joint));
        }
        point
    }
}
