//! Forward kinematics down one path of a skeleton, with a character in each lane.

use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored_axis;
use crate::animation::run::joints::{AnyJoints, Joints, UsualJoints};
use crate::animation::run::{Characters, PerCharacter};
use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{FloatLanes, Shuffles};
use crate::view::Transforms;
use crate::{ErrorKind, Quat, Result, Vec3};

/// Checks that the joints exist, and that each is an ancestor of the next.
pub fn check_descent(skeleton: &Skeleton, joints: &[usize]) -> Result<()> {
    if let Some(&joint) = joints.iter().find(|&&joint| joint >= skeleton.joint_count()) {
        return Err(ErrorKind::IndexOutOfRange.at(joint));
    }
    for pair in joints.windows(2) {
        if pair[0] == pair[1] || !skeleton.is_within(pair[1], pair[0]) {
            return Err(ErrorKind::NotAChain.at(pair[1]));
        }
    }
    Ok(())
}

/// The characters' root transforms.
pub struct Roots<'a> {
    rotations: PerCharacter<'a, Quat>,
    origins: PerCharacter<'a, Vec3>,
    scales: PerCharacter<'a, Vec3>,
}

impl<'a> Roots<'a> {
    #[inline(always)]
    pub fn new(Transforms { rotations, translations, scales }: &'a Transforms<'a>) -> Self {
        Self { rotations: rotations.into(), origins: translations.into(), scales: scales.into() }
    }

    pub fn in_doubles(&self, character: usize) -> Placement<f64> {
        Placement {
            rotation: Quaternion::from_array(self.rotations.exact(character)),
            translation: Vector::from_array(self.origins.exact(character)),
            scale: Vector::from_array(self.scales.exact(character)),
        }
    }
}

/// The root transforms of a group of characters without their translations.
#[inline(always)]
pub fn root_axes<L: Shuffles>(some: Characters, roots: Option<&Roots<'_>>) -> Placement<L> {
    let mut root = Placement::identity();
    if let Some(roots) = roots {
        root.rotation = some.load::<Quat, L>(&roots.rotations);
        root.scale = some.load::<Vec3, L>(&roots.scales);
    }
    root
}

/// The [`root_axes`], and the targets relative to the roots' translations. Subtracting first keeps
/// the precision of characters far from the origin.
#[inline(always)]
pub fn root_and_target<L: Shuffles>(
    some: Characters,
    roots: Option<&Roots<'_>>,
    targets: &PerCharacter<'_, Vec3>,
) -> (Placement<L>, Vector<L>) {
    let target = match roots {
        Some(roots) => some.between(&roots.origins, targets),
        None => some.load::<Vec3, L>(targets),
    };
    (root_axes(some, roots), target)
}

/// A joint as it was posed before the solve, with a character in each lane.
#[derive(Clone, Copy)]
pub struct PosedJoint<L: FloatLanes> {
    pub local: Quaternion<L>,
    pub model: Placement<L>,
    pub parent_scale: Vector<L>,
    /// The lanes in which a scale on the path may shear, so that matrices could put the joint
    /// elsewhere than `model` does. It is only found if the walk was asked to `track_shear`.
    pub distorted: L::Mask,
}

impl<L: FloatLanes> PosedJoint<L> {
    /// Takes an axis of rotation from the joint's own frame to model space.
    #[inline(always)]
    pub fn axis_in_model(&self, axis: Vector<L>) -> Vector<L> {
        self.model.rotation.rotate(mirrored_axis(axis, self.parent_scale))
    }
}

/// Reads the local transforms of a group of characters, in the quickest way that their layout
/// allows.
pub enum Locals<'a> {
    Lone(UsualJoints<'a, true>),
    Usual(UsualJoints<'a, false>),
    Any(AnyJoints<'a>),
}

impl<'a> Locals<'a> {
    #[inline(always)]
    pub fn new<L: FloatLanes>(poses: &'a PosesMut<'a>, rows: Characters) -> Self {
        if L::WIDTH == 1 || rows.range().len() == 1 {
            if let Some(lone) = UsualJoints::new(poses, rows) {
                return Self::Lone(lone);
            }
        } else if let Some(usual) = UsualJoints::new(poses, rows) {
            return Self::Usual(usual);
        }
        Self::Any(AnyJoints(poses, rows))
    }

    /// Forward kinematics from the model transform `above`, through the joints of `path`, up to and
    /// including the joint `goal`. A later call carries on with the rest of `path`.
    #[inline(always)]
    pub fn walk<L: Shuffles>(
        &self,
        path: &mut impl Iterator<Item = usize>,
        above: &Placement<L>,
        goal: usize,
        track_shear: bool,
    ) -> PosedJoint<L> {
        L::out_of_line(
            #[inline(always)]
            move || match self {
                Self::Lone(locals) => walk(locals, path, *above, goal, track_shear),
                Self::Usual(locals) => walk(locals, path, *above, goal, track_shear),
                Self::Any(locals) => L::out_of_line(
                    #[inline(always)]
                    move || walk(locals, path, *above, goal, track_shear),
                ),
            },
        )
    }
}

#[inline(always)]
fn walk<L: Shuffles>(
    locals: &impl Joints,
    path: &mut impl Iterator<Item = usize>,
    mut parent: Placement<L>,
    goal: usize,
    track_shear: bool,
) -> PosedJoint<L> {
    let mut distorted = L::one().is_negative();
    loop {
        if track_shear {
            distorted = distorted | parent.distorts();
        }
        let joint = path.next().unwrap_or(goal);
        let local = locals.get::<L>(joint);
        let model = parent.compose(local);
        if joint == goal {
            return PosedJoint {
                local: local.rotation,
                model,
                parent_scale: parent.scale,
                distorted,
            };
        }
        parent = model;
    }
}

/// Takes a point and a direction from a joint's frame to model space as matrices do, shear
/// included. The character's root transform is not applied.
#[inline(always)]
pub fn by_matrices<L: Shuffles>(
    locals: AnyJoints<'_>,
    skeleton: &Skeleton,
    joint: usize,
    [mut point, mut direction]: [Vector<L>; 2],
) -> [Vector<L>; 2] {
    L::out_of_line(
        #[inline(always)]
        move || {
            let mut next = Some(joint);
            while let Some(joint) = next {
                let local = locals.get::<L>(joint);
                point = local.translation + local.offset_of(point);
                (direction, next) = (local.offset_of(direction), skeleton.parent(joint));
            }
            [point, direction]
        },
    )
}
