//! Two-bone IK on the local poses of a skeleton.

use super::{Goals, TwoBoneGoals};
use crate::kernel::transform::mirrored_axis;
use crate::kernel::two_bone::{Solution, is_at, turned_in_model};
use crate::kernel::{Placement, Quaternion, Vector};
use crate::run::joints::{AnyJoints, Joints, UsualJoints};
use crate::run::{Characters, PerCharacter, characters};
use crate::simd::{Isa, Lanes, Mask, Shuffles, cold_path, dispatch};
use crate::skeleton::Skeleton;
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
        solve_limb(self.isa, &local, skeleton, limb, roots.as_ref(), 0);
        Ok(())
    }
}

struct Job<'a> {
    poses: &'a PosesMut<'a>,
    skeleton: &'a Skeleton,
    limb: &'a Limb<'a>,
    roots: Option<&'a Roots<'a>>,
    goals: Goals<'a>,
}

struct Roots<'a> {
    rotations: PerCharacter<'a, Quat>,
    origins: PerCharacter<'a, Vec3>,
    scales: PerCharacter<'a, Vec3>,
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
    let roots = roots.map(|Transforms { rotations, translations, scales }| Roots {
        rotations: rotations.into(),
        origins: translations.into(),
        scales: scales.into(),
    });
    let job = Job { poses, skeleton, limb, roots: roots.as_ref(), goals: Goals::new(&limb.goals) };
    dispatch!(isa, L => job.run::<L>(isa, first));
}

/// One of the limb's joints before the solve.
struct LimbJoint<L: Lanes> {
    local: Quaternion<L>,
    model: Placement<L>,
    parent_scale: Vector<L>,
    /// Where the matrices might disagree since the joint before, if `reached` is wanted.
    distorted: L::Mask,
}

/// The local transforms of some characters, in the quickest way that their layout allows.
enum Locals<'a> {
    Lone(UsualJoints<'a, true>),
    Usual(UsualJoints<'a, false>),
    Any(AnyJoints<'a>),
}

impl Job<'_> {
    #[inline(always)]
    fn run<L: Shuffles>(&self, isa: Isa, first_character: usize) {
        for rows in characters::<L>(isa, self.poses.rotations.rows()) {
            let (some, mut root) = (rows.among(first_character), Placement::identity());
            let target = match self.roots {
                Some(roots) => {
                    root.rotation = some.load::<Quat, L>(&roots.rotations);
                    root.scale = some.load::<Vec3, L>(&roots.scales);
                    some.between(&roots.origins, &self.goals.targets)
                }
                None => some.load::<Vec3, L>(&self.goals.targets),
            };
            let (locals, path) =
                (&self.locals::<L>(rows), &mut self.skeleton.path_to(self.limb.joints[2]));
            let start = &self.walk(locals, path, &root, self.limb.joints[0]);
            let middle = &self.walk(locals, path, &start.model, self.limb.joints[1]);
            let end = &self.walk(locals, path, &middle.model, self.limb.joints[2]);

            let [hip, knee, ankle] =
                [start.model.translation, middle.model.translation, end.model.translation];
            let mut hinge = Vector::zero();
            if self.limb.hinge != Vec3::ZERO {
                let own = mirrored_axis(self.limb.hinge.broadcast(), middle.parent_scale);
                hinge = middle.model.rotation.rotate(own);
            }
            let Solution { aim, bend, mut reached } =
                self.goals.solve(some, [knee - hip, ankle - knee, target - hip, hinge]);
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
                let (root, bones) = (&root, [knee - hip, ankle - knee]);
                let arrived = L::out_of_line(
                    #[inline(always)]
                    move || is_at(root.offset_of(self.drawn_end(rows)), target, bones),
                );
                reached = reached.keep_if(arrived | !distorted);
            }
            some.store::<f32, L>(out, reached);
        }
    }

    #[inline(always)]
    fn locals<L: Lanes>(&self, rows: Characters) -> Locals<'_> {
        if L::WIDTH == 1 || rows.range().len() == 1 {
            if let Some(lone) = UsualJoints::new(self.poses, rows) {
                return Locals::Lone(lone);
            }
        } else if let Some(usual) = UsualJoints::new(self.poses, rows) {
            return Locals::Usual(usual);
        }
        Locals::Any(AnyJoints(self.poses, rows))
    }

    /// Forward kinematics from `above`, along `path` as far as `goal`.
    #[inline(always)]
    fn walk<L: Shuffles>(
        &self,
        locals: &Locals<'_>,
        path: &mut impl Iterator<Item = usize>,
        above: &Placement<L>,
        goal: usize,
    ) -> LimbJoint<L> {
        let watch = self.limb.goals.reached.is_some();
        L::out_of_line(
            #[inline(always)]
            move || match locals {
                Locals::Lone(locals) => walk(locals, path, *above, goal, watch),
                Locals::Usual(locals) => walk(locals, path, *above, goal, watch),
                Locals::Any(locals) => L::out_of_line(
                    #[inline(always)]
                    move || walk(locals, path, *above, goal, watch),
                ),
            },
        )
    }

    /// Where matrices put the end joint, below the root transform.
    #[inline(always)]
    fn drawn_end<L: Shuffles>(&self, rows: Characters) -> Vector<L> {
        let (mut point, mut next) = (Vector::zero(), Some(self.limb.joints[2]));
        while let Some(joint) = next {
            let local = AnyJoints(self.poses, rows).get::<L>(joint);
            (point, next) =
                (local.translation + local.offset_of(point), self.skeleton.parent(joint));
        }
        point
    }
}

#[inline(always)]
fn walk<L: Shuffles>(
    locals: &impl Joints,
    path: &mut impl Iterator<Item = usize>,
    mut parent: Placement<L>,
    goal: usize,
    watch: bool,
) -> LimbJoint<L> {
    let mut distorted = L::one().is_negative();
    loop {
        if watch {
            distorted = distorted | parent.distorts();
        }
        let joint = path.next().unwrap_or(goal);
        let local = locals.get::<L>(joint);
        let model = parent.compose(local);
        if joint == goal {
            return LimbJoint {
                local: local.rotation,
                model,
                parent_scale: parent.scale,
                distorted,
            };
        }
        parent = model;
    }
}
