//! Operations on transforms and poses that need no skeleton.

use super::*;

/// a applied after b: a child in its parent, or a step of root motion.
///
/// Scales multiply axis by axis, which is exact if that of a is uniform. If the translations of a
/// or out are doubles, the sum is taken in double. The rotation is not renormalised.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_compose_transforms(
    backend: qk_backend,
    count: usize,
    out: qk_transforms_mut,
    a: qk_transforms,
    b: qk_transforms,
) -> qk_status {
    export!(with(backend)?.compose_transforms(out.view(count)?, a.view(count)?, b.view(count)?))
}

/// The b for which qk_compose_transforms(a, b) is the identity. If the scale is uniform it is
/// the inverse in every sense. A scale of 0 stays 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_invert_transforms(
    backend: qk_backend,
    count: usize,
    out: qk_transforms_mut,
    a: qk_transforms,
) -> qk_status {
    export!(with(backend)?.invert_transforms(out.view(count)?, a.view(count)?))
}

/// The matrix of each transform, with no kinematics. The inverted model transforms of a bind pose
/// with uniform scales give a qk_skin its matrices this way. shape is QK_MAT3X4 or QK_MAT4.
/// Doubles are narrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_transforms_to_matrices(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_matrix_grid_mut,
    shape: qk_matrix_shape,
    poses: qk_poses,
) -> qk_status {
    export!(with(backend)?.transforms_to_matrices(
        out.affine(shape, pose_count, joint_count)?,
        poses.grid(pose_count, joint_count)?,
    ))
}

/// The poses that an additive layer of the same frame adds to reference to give poses.
/// Translations subtract, and scales divide.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_make_additive(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_poses_mut,
    poses: qk_poses,
    reference: qk_poses,
    frame: qk_frame,
) -> qk_status {
    export!(with(backend)?.make_additive(
        out.grid(pose_count, joint_count)?,
        poses.grid(pose_count, joint_count)?,
        reference.grid(pose_count, joint_count)?,
        choices::frame(frame)?,
    ))
}

/// The distance from one posture to each row of many: the root of the weighted sum, over the
/// joints, of the squared half angle between them. weights has one per joint, and may be omitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_posture_distances(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_floats_mut,
    one: qk_quats,
    many: qk_quat_grid,
    weights: qk_floats,
) -> qk_status {
    export!(with(backend)?.posture_distances(
        out.view(pose_count)?,
        one.view(joint_count)?,
        many.grid(pose_count, joint_count)?,
        weights.weights(joint_count)?,
    ))
}
