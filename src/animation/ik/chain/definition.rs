//! A chain's joints, and how to read them from a pose.

use crate::animation::ik::target_offsets::{offset_by_matrices, offset_from_joint};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::signs;
use crate::animation::skeleton::{Skeleton, Transforms};
use crate::kernel::{Quaternion, Vector};
use crate::types::{try_collect, try_filled};
use crate::view::Components;
use crate::{ErrorKind, Quat, Result, Vec3};
use alloc::vec::Vec;

/// What [`Chain::new`] takes besides the joints.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChainBuildOptions<'a> {
    /// The end effector: the point that is moved to the goal, in the tip joint's own frame. The
    /// default is the tip itself.
    pub effector: Vec3,
    /// The stiffness of each joint from the base to the tip: the fraction of each turn that it
    /// resists. 0 is free, and 1 holds the joint still. The default, none, is 0 for all.
    pub stiffness: &'a [f32],
}

/// A chain for IK: consecutive joints of a skeleton, each the parent of the next. It is immutable,
/// so threads can share it.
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
    pub(super) skeleton_joints: usize,
    /// The joints from a root of the skeleton down to the base's parent.
    ancestors: Vec<usize>,
    pub(super) joints: Vec<usize>,
    pub(super) stiffness: Vec<f32>,
    pub(super) effector: Vec3,
}

/// 0, 1, 2 and so on: the columns of the chain's joints in a model that has only those joints.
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

    /// The columns of the chain's joints in a model of `model_joints` joints, which must be those
    /// of the whole skeleton or of the chain alone.
    pub(crate) fn columns_in(&self, model_joints: usize) -> Result<&[usize]> {
        if model_joints == self.skeleton_joints {
            return Ok(&self.joints);
        }
        ErrorKind::JointCountMismatch.unless_equal(self.joints.len(), model_joints)?;
        Ok(&OWN_COLUMNS[..model_joints])
    }

    /// Calls `visit(link, rotation, bone, signs)` for each joint from the base to the tip, where
    /// `link` is its place in the chain. `bone` leads to the next joint or the effector, in the
    /// joint's own axes and with the scales applied. `signs` are those of the joint's scale, which
    /// mirror everything beyond it.
    #[inline(always)]
    pub(super) fn read(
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

    /// The offset from the base to a target in model space, worked out in doubles.
    pub(super) fn offset_from_base(
        &self,
        pose: &Transforms<'_>,
        target: Vector<f64>,
    ) -> Vector<f32> {
        let joints = self.ancestors.iter().chain(&self.joints[..1]).copied();
        offset_from_joint(&mut joints.map(pose.reader_of_doubles()), target).broadcast()
    }

    /// The offset to a target from where matrices put the effector, worked out in doubles.
    /// `rotation(link)` replaces the pose's rotation for each joint of the chain.
    pub(super) fn offset_from_effector(
        &self,
        pose: &Transforms<'_>,
        rotation: impl Fn(usize) -> Quat,
        target: Vector<f64>,
    ) -> Vector<f32> {
        let local = pose.reader_of_doubles();
        let turned = self.joints.iter().enumerate().map(|(link, &joint)| Placement {
            rotation: Quaternion::from_array(rotation(link).to_array().map(f64::from)),
            ..local(joint)
        });
        let path = self.ancestors.iter().map(|&joint| local(joint)).chain(turned);
        offset_by_matrices(self.effector, &mut path.rev(), target).broadcast()
    }
}

/// Where a character's chain starts.
pub struct Base {
    /// The base's position, with its parent's axes and mirrors.
    pub frame: Placement<f32>,
    /// Whether a scale may shear the chain, so that matrices could put the effector elsewhere than
    /// transforms do.
    pub distorted: bool,
}

#[inline(always)]
fn local(pose: &Transforms<'_>, joint: usize) -> Placement<f32> {
    pose.get(joint).unwrap_or_default().broadcast()
}
