//! Building and fitting joint models.
#![cfg_attr(not(feature = "fit"), allow(unused_variables, unused_imports))]

use crate::ffi::*;
use crate::model::{self, JointModel, JointModels};

/// Writes a model to the caller's struct, whose size field is set.
///
/// # Safety
/// `out` keeps the [pointer contract](crate::ffi) of an output.
unsafe fn write_model(out: *mut qk_joint_model, model: JointModel) -> Result<()> {
    // SAFETY: `out` is checked first, and by the pointer contract it is writable.
    unsafe {
        required(out.cast::<u32>())?;
        Report::new(out)?.write(model.into());
    }
    Ok(())
}

/// Fills model with a joint that has no limit. Pass sizeof *model as size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_model_init(model: *mut qk_joint_model, size: u32) -> qk_status {
    export!(init_options(model, size))
}

/// Fills model with a hinge. Set model->size first. The joint can turn from low to high radians
/// away from the rotation rest_xyzw, about axis_xyz, which is in the joint's own frame.
/// qk_joint_models_create refuses a hinge whose axis is zero, or whose low is above its high.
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
        write_model(model, JointModel::hinge(rest, axis, low, high))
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

/// Builds the models of a skeleton from an array of joint_count structs, whose size fields must all
/// be equal. error, which may be NULL, names a joint that is not finite or out of range.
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
            crate::animation::pose::check_joint_count(joint_count, JointModels::MAX_JOINTS)?;
            let size = *required(joints.cast::<u32>())?;
            let mut models = crate::types::try_filled(JointModel::default(), joint_count)?;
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

/// The model of one joint. Set size in out before the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_joint_models_joint(
    out: *mut qk_joint_model,
    models: *const qk_joint_models,
    joint: usize,
) -> qk_status {
    export!(write_model(out, required(models)?.0.joint(joint).ok_or(ErrorKind::IndexOutOfRange)?))
}

/// Fits a model to each joint of recorded motion. poses has frame_count rows, at least two, of
/// joint_count local rotations. The time taken is linear in the frames. options may be NULL. The
/// stops are at the ends of the frames' range along each axis. Each radius and play is the smallest
/// that keeps every frame within the limit.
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
            fitted!(JointModels::fit(poses, &model::JointFitOptions { lock_threshold }))
                .map(qk_joint_models)
        })
    )
}
