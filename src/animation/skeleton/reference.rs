//! What mirroring and retargeting share: a pose that motion is measured from, and the linear maps
//! that carry one joint's motion to another.

use super::Skeleton;
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored;
use crate::animation::pose::{PoseBlocks, PoseBlocksMut, checked_copy};
use crate::kernel::matrix::{identity, times};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, FloatLanes, each};
use crate::types::try_filled;
use crate::view::{Block, Components, Transforms};
use crate::{ErrorKind, Result, Vec3};
use alloc::vec::Vec;

/// A reference pose, both relative to the parents (`blocks`) and in model space (`model`).
pub struct Reference<'a> {
    pub skeleton: &'a Skeleton,
    pub blocks: Vec<Block>,
    pub model: Vec<Placement<f32>>,
}

impl<'a> Reference<'a> {
    /// An error names a joint that is not finite, or whose scale is 0.
    pub fn new(skeleton: &'a Skeleton, pose: Transforms<'_>) -> Result<Self> {
        let joints = skeleton.joint_count();
        pose.expect_len(joints).map_err(crate::Error::of_joints)?;
        let blocks = checked_copy(joints, &|joint| pose.get(joint))?;
        let mut reference =
            Self { skeleton, blocks, model: try_filled(Placement::identity(), joints)? };
        for joint in 0..joints {
            reference.place(joint);
            let model = reference.model[joint];
            if !Vec3::from_first(model.translation).all_finite()
                || !Vec3::from_first(model.scale).all_finite()
            {
                return Err(ErrorKind::NonFinite.at(joint));
            }
            if !model.scale.to_array().iter().all(|scale| scale.is_normal()) {
                return Err(ErrorKind::NotPositive.at(joint));
            }
        }
        Ok(reference)
    }

    /// Rotates a joint by `change` in model space. Its descendants then need [`Self::place`].
    pub fn swing(&mut self, joint: usize, change: Quaternion<f32>) {
        let local =
            Placement { rotation: self.turned(joint, change).normalize(), ..self.local(joint) };
        PoseBlocksMut::new(&mut self.blocks).store(joint / BLOCK, joint % BLOCK, local);
        self.place(joint);
    }

    /// Moves a joint and its descendants in model space.
    pub fn shift(&mut self, joint: usize, by: Vector<f32>) {
        let moved =
            Placement { translation: self.model[joint].translation + by, ..self.model[joint] };
        let translation = self.parent(joint).child_giving(moved).translation;
        let local = Placement { translation, ..self.local(joint) };
        PoseBlocksMut::new(&mut self.blocks).store(joint / BLOCK, joint % BLOCK, local);
        (joint..self.model.len()).for_each(|joint| self.place(joint));
    }

    /// Recomputes a joint's model transform from its parent's.
    pub fn place(&mut self, joint: usize) {
        let model = self.parent(joint).compose(self.local(joint));
        self.model[joint] = Placement { rotation: model.rotation.normalize(), ..model };
    }

    pub fn local(&self, joint: usize) -> Placement<f32> {
        PoseBlocks::new(&self.blocks).load(joint / BLOCK, joint % BLOCK)
    }

    /// The model transform of a joint's parent, or the identity for a root.
    pub fn parent(&self, joint: usize) -> Placement<f32> {
        self.skeleton.parent(joint).map_or(Placement::identity(), |parent| self.model[parent])
    }

    /// The local rotation that turns a joint from its reference by `change`, in model space, while
    /// its parent stays at its own reference. The result is linear in `change`.
    pub fn turned(&self, joint: usize, change: Quaternion<f32>) -> Quaternion<f32> {
        let parent = self.parent(joint);
        mirrored(parent.rotation.conjugate_mul(change) * self.model[joint].rotation, parent.scale)
    }

    /// An affine map, as three columns and an offset, from a source position to a joint's local
    /// translation. It takes `start` to the joint's reference translation. `in_model` is a linear
    /// function that turns a displacement from `start` into the joint's displacement in model
    /// space.
    pub fn moved(
        &self,
        joint: usize,
        start: Vector<f32>,
        in_model: impl Fn(Vector<f32>) -> Vector<f32>,
    ) -> [Vector<f32>; 4] {
        let axes = Placement { translation: Vector::zero(), ..self.parent(joint) };
        let local = |v| {
            axes.child_giving(Placement::rigid(Quaternion::identity(), in_model(v))).translation
        };
        let [x, y, z] = identity().map(local);
        [x, y, z, self.local(joint).translation - times([x, y, z], start)]
    }
}

/// The length of a vector, computed so that it cannot overflow whatever the rig's units.
pub fn length(vector: Vector<f32>) -> f32 {
    vector.rescale().length()
}

pub fn unit(vector: Vector<f32>) -> Vector<f32> {
    Vector::from_array(vector.rescale().unit())
}

/// The 4x4 matrix of a linear function of quaternions. Applying it to q takes half the work of the
/// two products in a·q·b.
pub fn matrix_of(function: impl Fn(Quaternion<f32>) -> Quaternion<f32>) -> [[f32; 4]; 4] {
    each!(4, |c| function(Quaternion::from_array(each!(4, |i| f32::from(i == c)))).to_array())
}

/// Applies a matrix from [`matrix_of`] to `q`.
#[inline(always)]
pub fn mapped<L: FloatLanes>(matrix: [[L; 4]; 4], q: Quaternion<L>) -> Quaternion<L> {
    let [x, y, z, w] = each!(4, |c| Quaternion::from_array(matrix[c]));
    w.mul_add(q.w, z.mul_add(q.v.z, y.mul_add(q.v.y, x.scaled(q.v.x))))
}
