//! Making joint models, and reading them back.

use super::*;
use crate::model::{JointModel, JointModels};

/// How one joint turns: a Gaussian about a mean rotation, cut off at an ellipsoid, its limit.
///
/// A rotation q has the tangent y = U^T * log(conj(mean) * q), in half-angle radians, where the
/// columns of U are the axes. Its scaled tangent s is y / deviation on free axes, and 0 on locked
/// ones. It is within the limit if |s| <= radius, and |y| <= play on each locked axis. The numbers
/// may be from 0 to 1e9. Start from qk_joint_model_init.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_joint_model {
    pub size: u32,
    /// xyzw, relative to the parent like the joint's rotation.
    pub mean: [f32; 4],
    /// xyzw: turns x, y and z into the axes, in the joint's own frame.
    pub axes: [f32; 4],
    /// Along each axis, in half-angle radians. A fit puts the largest first.
    pub deviations: [f32; 3],
    /// Along axis k the joint can turn 2 * radius * deviations[k] rad either way.
    pub radius: f32,
    /// An axis is locked if its deviation is below this. The default is 1e-4.
    pub lock_threshold: f32,
    /// The default is 1e-4.
    pub play: f32,
}

/// Options of qk_joint_models_fit.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct qk_joint_fit_options {
    pub size: u32,
    /// An axis is locked if its deviation is below this. The default is 1e-4; noisy hinges need
    /// more.
    pub lock_threshold: f32,
}

/// A qk_joint_model for each of up to QK_MAX_JOINTS joints. It is immutable, so threads can share
/// it.
pub struct qk_joint_models(pub(super) JointModels);

growable!(qk_joint_model, qk_joint_fit_options);

impl From<JointModel> for qk_joint_model {
    fn from(model: JointModel) -> Self {
        let JointModel { mean, axes, deviations, radius, lock_threshold, play } = model;
        let (size, mean, axes) = (size_of::<Self>() as u32, mean.into(), axes.into());
        Self { size, mean, axes, deviations, radius, lock_threshold, play }
    }
}

impl From<qk_joint_model> for JointModel {
    fn from(model: qk_joint_model) -> Self {
        let qk_joint_model { mean, axes, deviations, radius, lock_threshold, play, .. } = model;
        Self { mean: mean.into(), axes: axes.into(), deviations, radius, lock_threshold, play }
    }
}

impl Default for qk_joint_model {
    fn default() -> Self {
        JointModel::default().into()
    }
}

impl Default for qk_joint_fit_options {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            lock_threshold: JointModel::default().lock_threshold,
        }
    }
}

/// Fills a model whose size is set. This needs the contract of every export.
unsafe fn deliver(out: *mut qk_joint_model, model: JointModel) -> Result<()> {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        required(out.cast::<u32>())?;
        Report::new(out)?.write(model.into());
    }
    Ok(())
}

/// Sets a model with no limit; size is sizeof *model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_model_init(model: *mut qk_joint_model, size: u32) -> qk_status {
    export!(init_options(model, size))
}

/// Makes model, whose size is set, a joint that turns from rest by low to high radians about axis,
/// which is in its own frame.
/// cbindgen:ptrs-as-arrays=[[rest_xyzw;4],[axis_xyz;3]]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_model_hinge(
    model: *mut qk_joint_model,
    rest_xyzw: *const f32,
    axis_xyz: *const f32,
    low: f32,
    high: f32,
) -> qk_status {
    export!({
        let (rest, axis) = (*required(rest_xyzw.cast())?, *required(axis_xyz.cast())?);
        deliver(model, JointModel::hinge(rest, axis, low, high))
    })
}

/// The number of free axes: 0 for a fixed joint and 1 for a hinge. out_hinge_xyz, which may be
/// NULL, gets the unit axis of a hinge in the joint's own frame, and zeros for any other joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_model_degrees_of_freedom(
    out: *mut u32,
    out_hinge_xyz: *mut f32,
    model: *const qk_joint_model,
) -> qk_status {
    export!({
        required(model.cast::<u32>())?;
        let model = JointModel::from(read_options(model)?);
        required(out)?;
        if !out_hinge_xyz.is_null() {
            *required_mut(out_hinge_xyz.cast())? = model.hinge_axis().unwrap_or_default();
        }
        out.write(model.degrees_of_freedom() as u32);
        Ok(())
    })
}

/// Builds the models of a skeleton from an array of them, which all have the same size. error,
/// which may be NULL, names a joint that is not finite or out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_create(
    joint_count: usize,
    out: *mut *mut qk_joint_models,
    joints: *const qk_joint_model,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            crate::skeleton::check_joint_count(joint_count, JointModels::MAX_JOINTS)?;
            let size = *required(joints.cast::<u32>())?;
            let mut models = crate::layout::try_filled(JointModel::default(), joint_count)?;
            for (joint, model) in models.iter_mut().enumerate() {
                let entry = joints.wrapping_byte_add(joint.wrapping_mul(size as usize));
                if *required(entry.cast::<u32>())? != size {
                    return Err(ErrorKind::StructSize.at(joint));
                }
                *model = read_options(entry)?.into();
            }
            JointModels::new(&models).map(qk_joint_models)
        })
    )
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_fit_options_init(
    options: *mut qk_joint_fit_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Fits a model to each joint of two frames or more, in time linear in the frames. Each radius and
/// play is the least that holds every frame.
///
/// error, which may be NULL, names the first frame with a rotation that is not finite, or is zero.
/// Like every fit, this is QK_ERROR_FEATURE_DISABLED in a library built without the fit feature.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_fit(
    frame_count: usize,
    joint_count: usize,
    out: *mut *mut qk_joint_models,
    poses: qk_quat_grid,
    options: *const qk_joint_fit_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let lock_threshold = read_options(options)?.lock_threshold;
            let poses = poses.grid::<Quat>(frame_count, joint_count)?;
            fitted!(
                JointModels::fit(poses, &crate::model::JointFitOptions { lock_threshold })
                    .map(qk_joint_models),
                poses,
                lock_threshold
            )
        })
    )
}

/// Rebuilds a model bit for bit from qk_joint_models_parameters, with checks. error may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_from_parameters(
    count: usize,
    out: *mut *mut qk_joint_models,
    parameters: *const f32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || JointModels::from_parameters(slice(parameters, count)?)
            .map(qk_joint_models))
    )
}

/// The floats that describe the model, which last as long as the handle. Later versions read them
/// too. They are 1, 1, the number of joints, and then for each joint the 14 floats of
/// qk_joint_model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_parameters(
    out: *mut *const f32,
    out_count: *mut usize,
    models: *const qk_joint_models,
) -> qk_status {
    export!(lend(out, out_count, required(models)?.0.parameters()))
}

/// Frees a handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_destroy(models: *mut qk_joint_models) {
    // SAFETY: the caller gives up a handle that this library made.
    unsafe { destroy(models) }
}

/// The number of joints; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_joint_count(models: *const qk_joint_models) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(models) }.map_or(0, |models| models.0.joint_count())
}

/// The model of one joint. Set size in out before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_joint(
    out: *mut qk_joint_model,
    models: *const qk_joint_models,
    joint: usize,
) -> qk_status {
    export!(deliver(out, required(models)?.0.joint(joint).ok_or(ErrorKind::IndexOutOfRange)?))
}
