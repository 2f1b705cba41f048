//! Every way to average.

use super::mean::deliver_mean;
use super::*;
use crate::AverageOptions;

/// A method of averaging, with its settings.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_average_options {
    pub size: u32,
    /// The default is QK_AVERAGE_EIGENVECTOR.
    pub method: qk_average_method,
    /// Sasquatch: the share of the mean pull to take per step, between 0 and 2. The default is 1.
    pub step: f32,
    /// Sasquatch: it stops once the mean pull is this short. The default is 1e-6.
    pub tolerance: f32,
    /// Sasquatch: from 1 to 10000. The default is 32.
    pub max_steps: u32,
    /// SC-lerp: what is added to each mean cosine, from -1 to 1. The default is 0.25.
    pub smoothing: f32,
    /// Optional, one per result: the reference of the linear, logarithmic and slime methods, which
    /// is otherwise the identity, and the start of sasquatch.
    pub reference: qk_quats,
}

/// How well the data determines an average. Set size to sizeof before the call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_average_info {
    pub size: u32,
    /// Near 0 for a well-determined answer. Eigenvector: 0.5 or more at a tie. Sums and circular
    /// means: the share that cancelled. Sasquatch: the residual, which is above the tolerance if
    /// the cap ended it. Logarithmic and slime: 0.
    pub doubt: f32,
    /// The steps that sasquatch took.
    pub steps: u32,
}

growable!(qk_average_options, qk_average_info);

impl Default for qk_average_options {
    fn default() -> Self {
        let AverageOptions { step, tolerance, max_steps, smoothing, .. } =
            AverageOptions::default();
        let (size, method, reference) =
            (size_of::<Self>() as u32, QK_AVERAGE_EIGENVECTOR, qk_quats::default());
        Self { size, method, step, tolerance, max_steps, smoothing, reference }
    }
}

impl qk_average_options {
    /// For `count` results. This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self, count: usize) -> Result<AverageOptions<'a>> {
        let Self { step, tolerance, max_steps, smoothing, .. } = self;
        let method = choices::average_method(self.method)?;
        // SAFETY: the caller vouches for the view.
        let reference = unsafe { self.reference.optional_view(count) }?;
        Ok(AverageOptions { method, reference, step, tolerance, max_steps, smoothing })
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_options_init(
    options: *mut qk_average_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// The weighted average of one set, by any method. weights may be omitted, and info NULL.
///
/// It is an error if the set is empty, holds anything that is not finite, or (slime aside) has
/// weights whose sum is not positive.
/// cbindgen:ptrs-as-arrays=[[out_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average(
    backend: qk_backend,
    count: usize,
    out_xyzw: *mut f32,
    q: qk_quats,
    weights: qk_floats,
    options: *const qk_average_options,
    info: *mut qk_average_info,
) -> qk_status {
    export!({
        required(out_xyzw)?;
        let (options, report) = (read_options(options)?.checked(1)?, Report::new(info)?);
        let average = with(backend)?.average(q.view(count)?, weights.weights(count)?, &options)?;
        out_xyzw.cast::<Quat>().write(average.rotation);
        report.write(qk_average_info { size: 0, doubt: average.doubt, steps: average.steps });
        Ok(())
    })
}

/// Blends pose_count poses, the rows of both grids, into one: the qk_average of each joint.
///
/// doubt (see qk_average_info) and weights may be omitted; qk_float_grid_per_row gives a weight
/// per pose. A joint whose set qk_average would refuse gets NaN, and the others are unaffected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_poses(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quats_mut,
    doubt: qk_floats_mut,
    poses: qk_quat_grid,
    weights: qk_float_grid,
    options: *const qk_average_options,
) -> qk_status {
    export!(with(backend)?.average_poses(
        out.view(joint_count)?,
        doubt.optional_view(joint_count)?,
        poses.grid(pose_count, joint_count)?,
        weights.weights(pose_count, joint_count)?,
        &read_options(options)?.checked(joint_count)?,
    ))
}

/// Slime of poses that do not change, from their logarithms about the reference as
/// qk_log_between(reference, pose) gives them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_slime_poses_from_logs(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quats_mut,
    logs: qk_vec3_grid,
    weights: qk_float_grid,
    reference: qk_quats,
) -> qk_status {
    export!(with(backend)?.slime_poses_from_logs(
        out.view(joint_count)?,
        logs.grid(pose_count, joint_count)?,
        weights.weights(pose_count, joint_count)?,
        reference.view(joint_count)?,
    ))
}

/// The circular mean of plain angles, in -pi..pi, with the errors of qk_mean. A smoothing of 0 is
/// C-lerp; other values, from -1 to 1, are SC-lerp. weights may be omitted, and info NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_angle(
    backend: qk_backend,
    count: usize,
    out_angle: *mut f32,
    angles: qk_floats,
    weights: qk_floats,
    smoothing: f32,
    info: *mut qk_average_info,
) -> qk_status {
    export!({
        required(out_angle)?;
        let report = Report::new(info)?;
        let mean = with(backend)?.average_angle(
            angles.view(count)?,
            weights.weights(count)?,
            smoothing,
        )?;
        out_angle.write(mean.angle);
        report.write(qk_average_info { size: 0, doubt: mean.doubt, steps: 0 });
        Ok(())
    })
}

/// The qk_average_angle of each joint over pose_count rows. doubt and weights may be omitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_average_angle_poses(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_floats_mut,
    doubt: qk_floats_mut,
    angles: qk_float_grid,
    weights: qk_float_grid,
    smoothing: f32,
) -> qk_status {
    export!(with(backend)?.average_angle_poses(
        out.view(joint_count)?,
        doubt.optional_view(joint_count)?,
        angles.grid(pose_count, joint_count)?,
        weights.weights(pose_count, joint_count)?,
        smoothing,
    ))
}

/// Flips each rotation onto the hemisphere of the set's qk_mean, which it also gives, with the
/// same errors. weights may be omitted, and info NULL.
/// cbindgen:ptrs-as-arrays=[[mean_xyzw;4]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_hemispherize(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    mean_xyzw: *mut f32,
    q: qk_quats,
    weights: qk_floats,
    info: *mut qk_mean_info,
) -> qk_status {
    export!(deliver_mean(mean_xyzw, info, || with(backend)?.hemispherize(
        out.view(count)?,
        q.view(count)?,
        weights.weights(count)?
    )))
}

/// Flips each key of a track towards the one before. The first key keeps its sign, and a key that
/// is zero or not finite is passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_unroll(
    backend: qk_backend,
    count: usize,
    out: qk_quats_mut,
    track: qk_quats,
) -> qk_status {
    export!(with(backend)?.unroll(out.view(count)?, track.view(count)?))
}

/// qk_unroll for each joint of a clip, whose rows are its frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_unroll_poses(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_quat_grid_mut,
    poses: qk_quat_grid,
) -> qk_status {
    export!(
        with(backend)?
            .unroll_poses(out.grid(pose_count, joint_count)?, poses.grid(pose_count, joint_count)?)
    )
}
