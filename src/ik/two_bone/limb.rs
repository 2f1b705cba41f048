//! Two-bone IK on the local poses of a skeleton.

use super::{Goals, Offsets, TwoBoneGoals};
use crate::kernel::rig::Placement;
use crate::kernel::rig::two_bone::{Solution, turned_in_model};
use crate::kernel::{Quaternion, Vector};
use crate::layout::rig::Across;
use crate::layout::{Components, Reader, lane_starts};
use crate::simd::{Isa, Lanes, dispatch};
use crate::skeleton::{Poses, PosesMut, Skeleton, Transform, Transforms};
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
        ErrorKind::InvalidOption.unless(self.hinge.floats().iter().all(|x| x.is_finite()))?;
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
        solve_limb(self.isa, &local, skeleton, limb, roots, 0);
        Ok(())
    }
}

struct Job<'a> {
    out: &'a PosesMut<'a>,
    local: Poses<'a>,
    skeleton: &'a Skeleton,
    limb: &'a Limb<'a>,
    root_rotations: Reader<'a, Quat>,
    root_scales: Reader<'a, Vec3>,
    targets: Offsets<'a>,
    goals: Goals<'a>,
}

/// For checked arguments. Row 0 of `poses` is character `first` of the goals and the roots.
pub(crate) fn solve_limb(
    isa: Isa,
    poses: &PosesMut<'_>,
    skeleton: &Skeleton,
    limb: &Limb<'_>,
    roots: Option<Transforms<'_>>,
    first: usize,
) {
    let roots = roots.unwrap_or((&Transform::IDENTITY).into());
    let job = Job {
        out: poses,
        local: (*poses).into(),
        skeleton,
        limb,
        root_rotations: Reader::new(isa, roots.rotations),
        root_scales: Reader::new(isa, roots.scales),
        targets: Offsets::new(isa, roots.translations, limb.goals.targets),
        goals: Goals::new(isa, &limb.goals),
    };
    dispatch!(isa, L => job.run::<L>(first));
}

/// One of the limb's joints before the solve.
#[derive(Clone, Copy)]
struct Joint<L> {
    local: Quaternion<L>,
    model: Quaternion<L>,
    position: Vector<L>,
}

impl Job<'_> {
    #[inline(always)]
    fn run<L: Lanes>(&self, first_character: usize) {
        for row in lane_starts::<L>(self.out.rotations.rows()) {
            let (rows, character) = (Across { first: row }, first_character + row);
            let joints = self.walk::<L>(rows, character);
            let [start, middle, end] = joints;
            let vectors = [
                middle.position - start.position,
                end.position - middle.position,
                self.targets.load(character) - start.position,
                middle.model.rotate(self.limb.hinge.broadcast()),
            ];
            let Solution { aim, bend, .. } = self.goals.solve(character, vectors);
            let turns = [aim, bend, (aim * bend).conjugate()];
            for i in 0..2 + usize::from(self.limb.keep_end_rotation) {
                let rotation = turned_in_model(joints[i].local, joints[i].model, turns[i]);
                rows.store::<Quat, L>(&self.out.rotations, self.limb.joints[i], rotation);
            }
        }
    }

    /// Forward kinematics from the root down the limb.
    #[inline(always)]
    fn walk<L: Lanes>(&self, rows: Across, character: usize) -> [Joint<L>; 3] {
        let mut model = Placement {
            rotation: self.root_rotations.load::<L>(character),
            translation: Vector::zero(),
            scale: self.root_scales.load::<L>(character),
        };
        let mut joints =
            [Joint { local: model.rotation, model: model.rotation, position: model.translation };
                3];
        let mut found = 0;
        for joint in self.skeleton.path_to(self.limb.joints[2]) {
            let local = Placement {
                rotation: rows.load::<Quat, L>(&self.local.rotations, joint),
                translation: rows.load::<Vec3, L>(&self.local.translations, joint),
                scale: rows.load::<Vec3, L>(&self.local.scales, joint),
            };
            model = model.compose(local);
            if self.limb.joints.get(found) == Some(&joint) {
                joints[found] = Joint {
                    local: local.rotation,
                    model: model.rotation,
                    position: model.translation,
                };
                found += 1;
            }
        }
        joints
    }
}
