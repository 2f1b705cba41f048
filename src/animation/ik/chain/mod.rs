//! Chain IK: Johnson's QuCCD, cyclic coordinate descent on quaternions, across characters.

mod cap;
mod expressive;
mod mirrors;
mod options;
mod progress;
mod solver;
mod sweep;

pub use expressive::ExpressiveOptions;
pub use options::{ChainGoals, ChainOptions, Sweep};

use mirrors::Reach;

use super::precise::{way_from_drawn, way_from_joint};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::signs;
use crate::animation::skeleton::{Poses, Skeleton, Transforms};
use crate::kernel::{Quaternion, Vector};
use crate::types::{try_collect, try_filled};
use crate::view::Components;
use crate::{
    ErrorKind, FloatsMut, GridMut, Kernels, Output, Quat, Result, Vec3, Vec3sMut, ViewMut,
};

/// What [`Chain::new`] takes besides the joints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChainBuildOptions<'a> {
    /// The point that goes to the goal, in the frame of the tip. The default is the tip itself.
    pub effector: Vec3,
    /// For each joint from the base to the tip, the share of each turn that it resists, from 0 to
    /// 1, where it is held still. The default, none, is 0 for all.
    pub stiffness: &'a [f32],
}

/// A run of joints in a skeleton, each the parent of the next. It is immutable, so threads can
/// share it.
///
/// ```
/// use quatkern::ik::Chain;
/// use quatkern::skeleton::{Poses, Skeleton, Transform};
/// use quatkern::{GridMut, Kernels, Quat, Vec3};
/// let bone = Transform::new(Quat::IDENTITY, Vec3::new(0.0, -0.4, 0.0));
/// let leg = Skeleton::new(&[None, Some(0), Some(1)], &[Transform::IDENTITY, bone, bone])?;
/// let chain = Chain::new(&leg, 0, 2, &Default::default())?;
/// let (mut rotations, mut miss) = ([Quat::IDENTITY; 3], [0.0f32]);
/// Kernels::fastest().solve_chain(
///     GridMut::new(&mut rotations, 3)?,
///     Some((&mut miss).into()),
///     None,
///     &chain,
///     Poses::shared(leg.rest()),
///     (&Vec3::new(0.2, -0.5, 0.1)).into(),
///     &Default::default(),
/// )?;
/// assert!(miss[0] < 1e-3);
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chain {
    skeleton_joints: usize,
    /// From a root down to the base's parent.
    ancestors: Vec<usize>,
    joints: Vec<usize>,
    stiffness: Vec<f32>,
    effector: Vec3,
}

/// 0, 1, 2 and so on: where a model of the chain alone has the chain's joints.
const OWN_COLUMNS: [usize; Chain::MAX_JOINTS] = {
    let (mut columns, mut i) = ([0; Chain::MAX_JOINTS], 0);
    while i < columns.len() {
        columns[i] = i;
        i += 1;
    }
    columns
};

impl Chain {
    /// The most joints in a chain.
    pub const MAX_JOINTS: usize = 32;

    /// Builds the chain from `base` down to `tip`, both included. An error names a joint that the
    /// skeleton does not have.
    pub fn new(
        skeleton: &Skeleton,
        base: usize,
        tip: usize,
        options: &ChainBuildOptions<'_>,
    ) -> Result<Self> {
        let (ChainBuildOptions { effector, stiffness }, skeleton_joints) =
            (*options, skeleton.joint_count());
        if let Some(joint) = [base, tip].into_iter().find(|&joint| joint >= skeleton_joints) {
            return Err(ErrorKind::IndexOutOfRange.at(joint));
        }
        ErrorKind::NotAChain.unless(skeleton.is_within(tip, base))?;
        let mut ancestors = try_filled(0, skeleton.path_to(tip).count())?;
        ancestors.iter_mut().zip(skeleton.path_to(tip)).for_each(|(slot, joint)| *slot = joint);
        let depth = skeleton.path_to(base).count() - 1;
        ErrorKind::TooManyJoints.unless(ancestors.len() - depth <= Self::MAX_JOINTS)?;
        let joints = try_collect(ancestors.drain(depth..))?;
        ErrorKind::NonFinite.unless(effector.all_finite())?;
        if !stiffness.is_empty() {
            ErrorKind::JointCountMismatch.unless_equal(joints.len(), stiffness.len())?;
        }
        ErrorKind::InvalidOption
            .unless(stiffness.iter().all(|share| (0.0..=1.0).contains(share)))?;
        let share = |link: usize| stiffness.get(link).copied().unwrap_or(0.0);
        let stiffness = try_collect((0..joints.len()).map(share))?;
        Ok(Self { skeleton_joints, ancestors, joints, stiffness, effector })
    }

    /// The joints, from the base to the tip.
    pub fn joints(&self) -> &[usize] {
        &self.joints
    }

    /// Where the chain's joints are in a model of the whole skeleton, or of the chain alone.
    fn columns_in(&self, model_joints: usize) -> Result<&[usize]> {
        if model_joints == self.skeleton_joints {
            return Ok(&self.joints);
        }
        ErrorKind::JointCountMismatch.unless_equal(self.joints.len(), model_joints)?;
        Ok(&OWN_COLUMNS[..model_joints])
    }

    /// Calls `visit(link, rotation, bone, signs)` for each joint. The bone leads to the next joint
    /// or the effector, and the signs are those of the joint's scale, which mirror all beyond that.
    #[inline(always)]
    fn read(
        &self,
        pose: &Transforms<'_>,
        mut visit: impl FnMut(usize, Quaternion<f32>, Vector<f32>, Vector<f32>),
    ) -> Base {
        let (mut parent, mut distorted) = (Placement::identity(), false);
        for &joint in &self.ancestors {
            parent = parent.compose(local(pose, joint));
            distorted |= parent.distorts();
        }
        let mut joint = local(pose, self.joints[0]);
        let frame = Placement {
            rotation: parent.rotation.normalize(),
            translation: parent.compose(joint).translation,
            scale: signs(parent.scale),
        };
        let mut scale = parent.scale;
        for link in 0..self.joints.len() {
            let next = match self.joints.get(link + 1) {
                Some(&next) => local(pose, next),
                None => Placement::rigid(Quaternion::identity(), self.effector.broadcast()),
            };
            scale = scale.scaled_by(signs(scale)).scaled_by(joint.scale);
            distorted |= Placement { scale, ..Placement::identity() }.distorts();
            visit(link, joint.rotation, scale.scaled_by(next.translation), signs(scale));
            joint = next;
        }
        Base { frame, distorted }
    }

    /// From the base to a target.
    fn way_from_base(&self, pose: &Transforms<'_>, target: Vector<f64>) -> Vector<f32> {
        let joints = self.ancestors.iter().chain(&self.joints[..1]).copied();
        way_from_joint(&mut joints.map(pose.precise_reader()), target).broadcast()
    }

    /// From where matrices put the effector to a target, with `rotation(link)` for each of the
    /// chain's joints.
    fn way_from_effector(
        &self,
        pose: &Transforms<'_>,
        rotation: impl Fn(usize) -> Quat,
        target: Vector<f64>,
    ) -> Vector<f32> {
        let local = pose.precise_reader();
        let turned = self.joints.iter().enumerate().map(|(link, &joint)| Placement {
            rotation: Quaternion::from_array(rotation(link).to_array().map(f64::from)),
            ..local(joint)
        });
        let path = self.ancestors.iter().map(|&joint| local(joint)).chain(turned);
        way_from_drawn(self.effector, &mut path.rev(), target).broadcast()
    }
}

/// Where a character's chain starts.
struct Base {
    /// The base's position, with its parent's axes and mirrors.
    frame: Placement<f32>,
    /// Whether the matrices might put the effector elsewhere than the transforms do.
    distorted: bool,
}

#[inline(always)]
fn local(pose: &Transforms<'_>, joint: usize) -> Placement<f32> {
    pose.get(joint).unwrap_or_default().broadcast()
}

impl Kernels {
    /// Turns the joints of `chain` until its effector is at each character's goal.
    ///
    /// `poses` are relative to the parents, with a row for each character and a column for each
    /// joint of the skeleton. `out` has the same shape, and may be their rotations; only the
    /// chain's columns are written. Scales combine as they do between transforms, mirrors included.
    ///
    /// The result is the closest pose found, and is within the limits if there are any.
    /// `residual` is its distance from the goal, in model space: above the tolerance times the
    /// chain's length, the goal is out of reach or the limits or a cap ended the search. Under a
    /// scale that shears the chain, it is no less than the distance that the matrices leave.
    /// `angle_residual` is the tip's angle from its goal orientation, or 0 without one. A character
    /// whose goal, chain or its ancestors are not finite gets NaN.
    #[doc(alias("ccd", "quccd"))]
    pub fn solve_chain(
        self,
        out: GridMut<'_, Quat>,
        residual: Option<FloatsMut<'_>>,
        angle_residual: Option<FloatsMut<'_>>,
        chain: &Chain,
        poses: Poses<'_>,
        goals: ChainGoals<'_>,
        options: &ChainOptions<'_>,
    ) -> Result<()> {
        let options = ExpressiveOptions::from(*options);
        self.solve_expressive(out, residual, angle_residual, chain, poses, goals, &options)
    }

    /// [`solve_chain`](Self::solve_chain) in the style of some recorded motion: it starts from the
    /// pose that a blend space gives for the goal, solves within the limits, and then in each round
    /// pulls the chain towards the eigenpostures and solves again. A round that loses the goal is
    /// undone.
    pub fn solve_expressive(
        self,
        out: GridMut<'_, Quat>,
        residual: Option<FloatsMut<'_>>,
        angle_residual: Option<FloatsMut<'_>>,
        chain: &Chain,
        poses: Poses<'_>,
        goals: ChainGoals<'_>,
        options: &ExpressiveOptions<'_>,
    ) -> Result<()> {
        let (distances, angles) =
            (ViewMut::or_discard(residual), ViewMut::or_discard(angle_residual));
        let outputs = solver::Results { rotations: out, distances, angles };
        solver::solve(self.isa, &outputs, chain, &poses, &goals, options)
    }

    /// Where the effector of each pose is, from the chain's base and along the axes of the base's
    /// parent, mirrors included. These are the inputs to fit [`ExpressiveOptions::blend_space`] to.
    pub fn chain_effectors(
        self,
        mut out: impl Output<Vec3>,
        chain: &Chain,
        poses: Poses<'_>,
    ) -> Result<()> {
        effectors(out.view_mut(), chain, poses)
    }
}

fn effectors(out: Vec3sMut<'_>, chain: &Chain, poses: Poses<'_>) -> Result<()> {
    poses.expect_shape(out.len(), chain.skeleton_joints)?;
    for row in 0..out.len() {
        let mut reach = Reach::new();
        chain.read(&poses.row(row)?, |_, rotation, bone, signs| {
            reach.extend(rotation, bone);
            reach.signs = reach.signs.scaled_by(signs);
        });
        out.set(row, Vec3::from_first(reach.end))?;
    }
    Ok(())
}
