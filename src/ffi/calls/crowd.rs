//! Sampling, blending and skinning, and the whole frame in one call.

use crate::crowd::AnimateOptions;
use crate::ffi::*;

/// Samples each character's clip into a row of out. Linear rotations are slerped, to within 1e-6
/// rad. velocities may be NULL; they are 0 for steps, and beyond the ends of a clamped clip.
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
        let velocities = read_options(velocities)?.checked(character_count, joint_count)?;
        with(backend)?.sample(
            out.grid(character_count, joint_count)?,
            Some(&velocities),
            playback.checked(character_count)?,
            checked_scratch(scratch, scratch_size, joint_count, 0)?,
        )
    })
}

/// Combines layers into local poses: qk_animate with that output alone. A joint that no blend
/// layer gives weight to starts from the rest pose. It may work in place.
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
        let layers = convert_into(&mut scratch, layer_count, |index| {
            read_item(layers, index)?.checked(character_count, joints)
        })?;
        let options = read_options(options)?.checked(joints)?;
        with(backend)?.blend(
            out.grid(character_count, joints)?,
            skeleton,
            layers,
            &options,
            scratch,
        )
    })
}

/// Each character's model matrices, of which only the top three rows are read, times the inverse
/// bind matrices. out has a column per entry of the palette, and may be model. Its shape is
/// QK_MAT3X4 or QK_MAT4. error, which may be NULL, names an entry whose joint is out of range.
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
        with(backend)?.skinning_matrices(
            out.affine(shape, character_count, skin.entry_count as usize)?,
            model.grid::<Mat3x4>(character_count, joint_count)?,
            &skin.checked()?,
            checked_scratch(scratch, scratch_size, joint_count, 0)?,
        )
    })
}

/// Samples and blends layers, solves limbs, and runs kinematics and skinning, a few characters at
/// a time so that they stay in cache. To share a crowd among jobs, give each its own characters
/// and its own scratch memory, of qk_scratch_size(joints, layer_count) bytes.
///
/// error, which may be NULL, names a character whose clip index is out of range, whose time is
/// not finite, or whose clip has another number of joints.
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
        let (skeleton, given) = (&required(skeleton)?.0, read_options(options)?);
        let (characters, joints) = (character_count, skeleton.joint_count());
        ErrorKind::TooLarge.unless(given.limb_count <= QK_MAX_LIMBS)?;
        let mut scratch = checked_scratch(scratch, scratch_size, joints, layer_count)?;
        let layers = convert_into(&mut scratch, layer_count, |index| {
            read_item(layers, index)?.checked(characters, joints)
        })?;
        let skin = read_options(given.skin)?;
        let options = AnimateOptions {
            blend: read_options(given.blend)?.checked(joints)?,
            limbs: convert_into(&mut scratch, given.limb_count as usize, |index| {
                read_item(given.limbs, index)?.checked(characters)
            })?,
            kinematics: read_options(given.kinematics)?.checked(characters)?,
            skin: if given.skin.is_null() { None } else { Some(skin.checked()?) },
        };
        let out = read_struct(out)?.checked(characters, joints, skin.entry_count as usize)?;
        with(backend)?.animate(&out, skeleton, layers, &options, scratch)
    })
}
