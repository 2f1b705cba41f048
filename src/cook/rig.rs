//! The joints that a stream is measured on, and what is asked of each.

use super::sampler::Sampler;
use crate::animation::clip::Clip;
use crate::animation::pose::PoseBlocks;
use crate::animation::skeleton::Skeleton;
use crate::kernel::matrix::{Columns, affine_product, identity, to_matrix};
use crate::kernel::{Quaternion, Vector};
use crate::types::{Transform, try_extend, try_filled};
use crate::{ErrorKind, Floats, Frame, Result};

/// A joint's parent, and the accuracy that is asked of the joint.
#[derive(Clone, Copy, Default)]
pub struct JointTolerance {
    pub parent: Option<usize>,
    pub tolerance: f64,
    /// The skin distance.
    pub skin: f64,
}

/// The joints that a stream moves.
pub struct Rig {
    pub joints: Vec<JointTolerance>,
    /// For a clip of differences, the rest pose. Errors are then also measured with the differences
    /// added to it.
    pub base: Option<Vec<Transform>>,
}

impl Rig {
    /// A joint's transform as it is played: added to the base pose, if the clip holds differences.
    pub fn played(&self, joint: usize, local: &Transform) -> Transform {
        let Some(base) = &self.base else { return *local };
        Transform::from_first(base[joint].broadcast::<f32>().plus(
            local.broadcast(),
            1.0,
            Frame::Body,
        ))
    }
}

/// Checks the tolerances and skin distances, and builds the rig of a clip's poses.
pub fn rig_of(
    clip: &Clip,
    skeleton: &Skeleton,
    [tolerances, skins]: [Floats<'_>; 2],
) -> Result<Rig> {
    ErrorKind::JointCountMismatch.unless_equal(skeleton.joint_count(), clip.joints)?;
    tolerances.expect_len(clip.joints)?;
    skins.expect_len(clip.joints)?;
    let mut joints = try_filled(JointTolerance::default(), clip.joints)?;
    for (joint, demand) in joints.iter_mut().enumerate() {
        let tolerance =
            tolerances.get(joint).filter(|&tolerance| tolerance > 0.0 && tolerance.is_finite());
        let skin = skins.get(joint).filter(|skin| (0.0..=f32::MAX).contains(skin));
        let (tolerance, skin) = tolerance.zip(skin).ok_or(ErrorKind::InvalidOption.at(joint))?;
        *demand = JointTolerance {
            parent: skeleton.parent(joint),
            tolerance: tolerance.into(),
            skin: skin.into(),
        };
    }

    // A clip whose bones are far shorter than the skeleton's is one of differences.
    let (mut pose, mut rest) = (try_filled(Transform::IDENTITY, clip.joints)?, Vec::new());
    try_extend(
        &mut rest,
        (0..clip.joints).map(|joint| PoseBlocks::new(skeleton.rest_blocks()).get(joint)),
    )?;
    Sampler::of_poses(clip)?.sample(clip.span.start, &mut pose)?;
    let is_short = |joint: usize| {
        let [own, at_rest] = [&pose, &rest].map(|pose| Vector::from(pose[joint].translation));
        (joints[joint].parent.is_some() && at_rest.dot(at_rest) > 0.0)
            .then(|| 16.0 * own.dot(own) < at_rest.dot(at_rest))
    };
    let short_less_long: isize =
        (0..clip.joints).filter_map(is_short).map(|short| if short { 1 } else { -1 }).sum();
    let is_differences = clip.content.is_differences() || short_less_long > 0;
    Ok(Rig { joints, base: is_differences.then_some(rest) })
}

/// The rig of a clip's root motion: one joint with the tightest tolerance, whose skin is as far out
/// as the furthest skin of the character.
pub fn carrier_rig(clip: &Clip, rig: &Rig) -> Result<Rig> {
    let (mut pose, mut models) = (
        try_filled(Transform::IDENTITY, clip.joints)?,
        try_filled(identity_matrix(), clip.joints)?,
    );
    Sampler::of_poses(clip)?.sample(clip.span.start, &mut pose)?;
    let mut whole = JointTolerance { parent: None, tolerance: f64::INFINITY, skin: 0.0 };
    for (joint, demand) in rig.joints.iter().enumerate() {
        let parent = demand.parent.map_or_else(identity_matrix, |parent| models[parent]);
        let model = affine_product(parent, matrix_of(&rig.played(joint, &pose[joint])));
        whole.skin = whole.skin.max(model[3].dot(model[3]).sqrt() + demand.skin);
        (whole.tolerance, models[joint]) = (whole.tolerance.min(demand.tolerance), model);
    }
    Ok(Rig { joints: try_filled(whole, 1)?, base: None })
}

/// The model matrix that a root joint's parent is taken to have.
pub fn identity_matrix() -> Columns<f64> {
    let [x, y, z] = identity();
    [x, y, z, Vector::zero()]
}

/// A transform's matrix, in doubles.
pub fn matrix_of(&Transform { rotation, translation, scale }: &Transform) -> Columns<f64> {
    let [x, y, z] = to_matrix(Quaternion::from_array(rotation.to_array().map(f64::from)));
    let scale = Vector::from(scale);
    [x * scale.x, y * scale.y, z * scale.z, translation.into()]
}
