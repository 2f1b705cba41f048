//! Evaluating joint models.

use super::*;
use crate::model::{LimitOptions, Projection};

/// Where on its limit a rotation that is outside it goes: QK_PROJECT_*.
pub type qk_projection = u32;
/// To the nearest point in the tangent space, so that a joint slides along its limit.
pub const QK_PROJECT_NEAREST: qk_projection = 0;
/// Straight towards the mean. It is quicker, but on a thin limit it can move far too much.
pub const QK_PROJECT_RADIAL: qk_projection = 1;

pub(super) fn projection(value: qk_projection) -> Result<Projection> {
    choose(value, &[Projection::Nearest, Projection::Radial])
}

/// Options of qk_project_to_limits.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_limit_options {
    pub size: u32,
    /// The default is QK_PROJECT_NEAREST.
    pub projection: qk_projection,
    /// The default, 0, is a hard limit. Otherwise a joint that is e radians beyond it is left
    /// e * softness / (e + softness) beyond.
    pub softness: f32,
}

growable!(qk_limit_options);

impl Default for qk_limit_options {
    fn default() -> Self {
        let LimitOptions { projection, softness } = LimitOptions::default();
        Self { size: size_of::<Self>() as u32, projection: projection as u32, softness }
    }
}

/// The scaled tangent of each rotation (see qk_joint_model). In this call and those that follow, a
/// grid has a row for each pose and a column for each joint of the models.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_to_scaled_tangents(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_vec3_grid_mut,
    models: *const qk_joint_models,
    poses: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.to_scaled_tangents(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}

/// The inverse of qk_to_scaled_tangents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_from_scaled_tangents(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    models: *const qk_joint_models,
    tangents: qk_vec3_grid,
) -> qk_status {
    export!(with(backend)?.from_scaled_tangents(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        tangents.grid(pose_count, joint_count)?
    ))
}

/// The Mahalanobis distance of each rotation from its joint's mean: the length of its scaled
/// tangent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mahalanobis_distance(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_float_grid_mut,
    models: *const qk_joint_models,
    poses: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.mahalanobis_distance(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}

/// The distance between the scaled tangents of a and b.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_mahalanobis_between(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_float_grid_mut,
    models: *const qk_joint_models,
    a: qk_quat_grid,
    b: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.mahalanobis_between(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        a.grid(pose_count, joint_count)?,
        b.grid(pose_count, joint_count)?
    ))
}

/// The density of each rotation relative to that of the mean: exp(-d * d / 2) at the Mahalanobis
/// distance d, and 0 outside the limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_density(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_float_grid_mut,
    models: *const qk_joint_models,
    poses: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.joint_density(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}

/// 1 for each rotation that is within its limit, and 0 for one that is not or is not finite. The
/// test forgives 4e-6 rad of rounding along each axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_within_limits(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_float_grid_mut,
    models: *const qk_joint_models,
    poses: qk_quat_grid,
) -> qk_status {
    export!(with(backend)?.within_limits(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        poses.grid(pose_count, joint_count)?
    ))
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_limit_options_init(
    options: *mut qk_limit_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Copies each rotation that is within its limit, and moves the others to just inside it, keeping
/// their sign. With a hard limit the result passes qk_within_limits, and a second projection
/// changes no bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_project_to_limits(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    models: *const qk_joint_models,
    poses: qk_quat_grid,
    options: *const qk_limit_options,
) -> qk_status {
    export!({
        let given = read_options(options)?;
        let options =
            LimitOptions { projection: projection(given.projection)?, softness: given.softness };
        with(backend)?.project_to_limits(
            out.grid(pose_count, joint_count)?,
            &required(models)?.0,
            poses.grid(pose_count, joint_count)?,
            &options,
        )
    })
}

/// Moves each rotation the share strength, clamped to 0..1, of the way to its joint's mean.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_pull_to_means(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    models: *const qk_joint_models,
    poses: qk_quat_grid,
    strength: qk_float_grid,
) -> qk_status {
    export!(with(backend)?.pull_to_means(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        poses.grid(pose_count, joint_count)?,
        strength.grid(pose_count, joint_count)?
    ))
}

/// Rotations that are uniform over all rotations: those numbered from first in the endless sequence
/// of seed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_random_rotations(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    seed: u64,
    first: u64,
) -> qk_status {
    export!(with(backend)?.random_rotations(out.view(count)?, seed, first))
}

/// Poses whose joints are drawn from their models, within their limits: those numbered from first
/// in the endless sequence of seed. The work is bounded for every model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_random_poses(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    models: *const qk_joint_models,
    seed: u64,
    first: u64,
) -> qk_status {
    export!(with(backend)?.random_poses(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        seed,
        first
    ))
}

/// One endless, smooth random motion, with a pose for each of times. It is at the pose start at
/// times 0, 3, 6 and so on, and at each other whole time t is at pose t of qk_random_poses. Between
/// them it can swing a little past a limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_random_motion(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    models: *const qk_joint_models,
    start: qk_quats,
    times: qk_floats,
    seed: u64,
) -> qk_status {
    export!(with(backend)?.random_motion(
        out.grid(pose_count, joint_count)?,
        &required(models)?.0,
        start.view(joint_count)?,
        times.view(pose_count)?,
        seed
    ))
}
