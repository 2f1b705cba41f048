//! Sampling, blending and skinning, and the whole frame in one call.

use crate::crowd::{AnimateOptions, Outputs};
use crate::ffi::*;

/// Samples each character's clip into a local pose, which is a row of out. With linear
/// interpolation, rotations are slerped, to within 1e-6 rad. out has character_count rows of
/// joint_count joints, and scratch needs qk_scratch_size(joint_count, 0) bytes. velocities may be
/// NULL; they are 0 for step interpolation, and beyond the ends of a clamped clip.
///
/// error, which may be NULL, names a character whose index is out of range, whose time is not
/// finite, or whose clip has another number of joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sample(
    backend: qk_backend,
    character_count: usize,
    joint_count: usize,
    out: qk_poses_mut,
    velocities: *const qk_velocities,
    playback: qk_playback,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        // Only velocities that are given are converted, since even `None` is large to move.
        let converted;
        let velocities = match velocities.is_null() {
            true => None,
            false => {
                converted = optional_velocities(velocities, character_count, joint_count)?;
                converted.as_ref()
            }
        };
        kernels_for(backend)?.sample(
            out.inlined_grid(character_count, joint_count)?,
            velocities,
            playback.checked(character_count)?,
            checked_scratch(scratch, scratch_size, joint_count, 0)?,
        )
    })
}

/// Combines layers into local poses: qk_animate with that output alone. A joint that no blend layer
/// gives weight to starts from the rest pose. It may work in place. out has character_count rows,
/// with a column for each joint of the skeleton. scratch needs qk_scratch_size(joints, layer_count)
/// bytes. options and error may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend(
    backend: qk_backend,
    character_count: usize,
    layer_count: usize,
    out: qk_poses_mut,
    skeleton: *const qk_skeleton,
    layers: *const qk_layer,
    options: *const qk_blend_options,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let skeleton = &required(skeleton)?.0;
        let joints = skeleton.joint_count();
        let mut scratch = checked_scratch(scratch, scratch_size, joints, layer_count)?;
        let layers =
            checked_layers((layers, 0), layer_count, (character_count, joints), &mut scratch)?;
        let options = read_options(options)?.checked(joints)?;
        kernels_for(backend)?.blend(
            out.grid(character_count, joints)?,
            skeleton,
            layers,
            &options,
            scratch,
        )
    })
}

/// Computes each character's skinning palette: its model matrices times the skin's inverse bind
/// matrices. model has character_count rows of joint_count matrices, of which only the top three
/// rows are read. out has character_count rows with a column per entry of the palette, and may be
/// the same memory as model. shape is that of out: QK_MAT3X4 or QK_MAT4.
///
/// scratch needs qk_scratch_size(joint_count, 0) bytes. error, which may be NULL, names an entry
/// whose joint is out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skinning_matrices(
    backend: qk_backend,
    character_count: usize,
    joint_count: usize,
    out: qk_matrix_grid_mut,
    shape: qk_matrix_shape,
    model: qk_matrix_grid,
    skin: *const qk_skin,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let skin = read_struct(skin)?;
        kernels_for(backend)?.skinning_matrices(
            out.affine(shape, character_count, skin.entry_count as usize)?,
            model.grid::<Mat3x4>(character_count, joint_count)?,
            &skin.checked()?,
            checked_scratch(scratch, scratch_size, joint_count, 0)?,
        )
    })
}

/// Runs a whole frame of animation. In order, it samples and blends the layers, applies
/// transitions, solves IK (legs, aims, then limbs), and computes model-space poses and skinning
/// palettes. It takes a few characters at a time, so that they stay in cache. To share a crowd
/// among jobs, give each its own characters and its own scratch memory, of qk_scratch_size(joints,
/// layer_count) bytes.
///
/// error, which may be NULL, names a character whose clip index is out of range, whose time is not
/// finite, or whose clip has another number of joints. It also names a character that plays a clip
/// of whole poses in an additive layer. An additive clip in a blend or override layer is an error
/// too, unless the only output is local poses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_animate(
    backend: qk_backend,
    character_count: usize,
    layer_count: usize,
    out: *const qk_outputs,
    skeleton: *const qk_skeleton,
    layers: *const qk_layer,
    options: *const qk_animate_options,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let skeleton = &required(skeleton)?.0;
        let shape = (character_count, skeleton.joint_count());
        let mut scratch = checked_scratch(scratch, scratch_size, shape.1, layer_count)?;
        let (mut outputs, mut stages) = (Outputs::default(), AnimateOptions::default());
        let given = GivenFrame { outputs: out, layers, layer_count, options };
        let layers = given.check_into(&mut outputs, &mut stages, shape, &mut scratch)?;
        kernels_for(backend)?.animate(&outputs, skeleton, layers, &stages, scratch)
    })
}

/// Runs qk_animate on count characters of a crowd, starting with character first. It touches no
/// other character, so jobs can share a crowd. Each job needs its own scratch memory, of
/// qk_scratch_size(joints, layer_count) bytes. error, which may be NULL, names a character by its
/// place in the whole crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_animate_range(
    backend: qk_backend,
    crowd: *const qk_crowd,
    first: usize,
    count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let crowd = &required(crowd)?.crowd;
        let (joints, layers) = crowd.sizes();
        let scratch = checked_scratch(scratch, scratch_size, joints, layers)?;
        kernels_for(backend)?.animate_range(crowd, first, count, scratch)
    })
}
