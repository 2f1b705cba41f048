//! The outputs and options of each stage of a frame.

use crate::crowd::Outputs;
use crate::ffi::*;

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

impl qk_outputs {
    pub(crate) unsafe fn checked<'a>(
        &self,
        characters: usize,
        joints: usize,
        entries: usize,
    ) -> Result<Outputs<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let matrices = |grid: &qk_matrix_grid_mut, shape, columns| {
                let given = !Describes::<Mat4>::is_omitted(&grid.row);
                given.then(|| grid.affine(shape, characters, columns)).transpose()
            };
            Ok(Outputs {
                local: self.local.optional_grid(characters, joints)?,
                model: self.model.optional_grid(characters, joints)?,
                matrices: matrices(&self.matrices, self.matrix_shape, joints)?,
                skinning: matrices(&self.skinning, self.skinning_shape, entries)?,
            })
        }
    }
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
