//! The whole frame in one call.

use super::*;
use crate::crowd::{AnimateOptions, Outputs};
use crate::ffi::checked::Describes;
use core::ffi::c_void;

/// What qk_animate writes, each with a row per character. Any may be omitted, but not all, and
/// only the stages that the others need are run. Zero it, then set size to sizeof, and the shape
/// of each output of matrices.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_outputs {
    pub size: u32,
    /// Of matrices: QK_MAT3X4 or QK_MAT4.
    pub matrix_shape: qk_matrix_shape,
    /// Likewise of skinning.
    pub skinning_shape: qk_matrix_shape,
    /// Poses relative to the parents, after the layers and the limbs.
    pub local: qk_poses_mut,
    /// As qk_local_to_model gives them.
    pub model: qk_poses_mut,
    /// As qk_local_to_matrices gives them.
    pub matrices: qk_matrix_grid_mut,
    /// As qk_skinning_matrices gives them. They need a skin, and do not go with a subtree.
    pub skinning: qk_matrix_grid_mut,
}

/// The options of each stage of qk_animate. Any may be NULL; all zero but size is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_animate_options {
    pub size: u32,
    /// At most QK_MAX_LIMBS.
    pub limb_count: u32,
    /// Two-bone IK to apply in order, after the layers.
    pub limbs: *const qk_limb,
    pub blend: *const qk_blend_options,
    /// Roots, which the limbs' goals are then relative to as well, and a subtree.
    pub kinematics: *const qk_kinematics_options,
    pub skin: *const qk_skin,
}

growable!(qk_outputs, qk_animate_options);

impl qk_outputs {
    /// This needs the contract of every export.
    unsafe fn checked<'a>(
        self,
        characters: usize,
        joints: usize,
        entries: usize,
    ) -> Result<Outputs<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let matrices = |grid: qk_matrix_grid_mut, shape, columns| {
                let given = !Describes::<Mat4>::is_omitted(grid.row);
                given.then(|| grid.affine(shape, characters, columns)).transpose()
            };
            Ok(Outputs {
                local: self.local.optional_grid(characters, joints)?,
                model: self.model.optional_grid(characters, joints)?,
                matrices: matrices(self.matrices, self.matrix_shape, joints)?,
                skinning: matrices(self.skinning, self.skinning_shape, entries)?,
            })
        }
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_animate_options_init(
    options: *mut qk_animate_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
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
