//! The outputs and options of each stage of a frame.

use crate::crowd::{AnimateOptions, Layer, Outputs};
use crate::ffi::*;

/// What qk_animate writes, each with a row per character. Omit those that you do not need, but give
/// at least one. Only the stages that the given outputs need are run. Zero it, then set size to
/// sizeof, and the shape of each output of matrices.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_outputs {
    pub size: u32,
    /// The shape of each model matrix: QK_MAT3X4 or QK_MAT4.
    pub matrix_shape: qk_matrix_shape,
    /// The shape of each skinning matrix: QK_MAT3X4 or QK_MAT4.
    pub skinning_shape: qk_matrix_shape,
    /// Poses relative to the parents, after the layers, the transitions and IK.
    pub local: qk_poses_mut,
    /// Poses in model space, as qk_local_to_model gives them.
    pub model: qk_poses_mut,
    /// Model matrices, as qk_local_to_matrices gives them.
    pub matrices: qk_matrix_grid_mut,
    /// Skinning palettes, as qk_skinning_matrices gives them. They need a skin in the options, and
    /// cannot be combined with a subtree.
    pub skinning: qk_matrix_grid_mut,
    /// Skinning palettes as dual quaternions, as qk_skinning_dual_quats gives them, or NULL. They
    /// need a skin in the options, and cannot be combined with a subtree. They are always computed
    /// in floats.
    pub dual_quats: *const qk_dual_quat_grid_mut,
}

impl qk_outputs {
    /// Sets each field of `out` that is not omitted here. `Outputs` is large, so it is filled in
    /// place. `entries` is the length of a palette.
    ///
    /// # Safety
    /// Every pointer, view and handle in `self` keeps the [pointer contract](crate::ffi) for the
    /// given sizes, for as long as the converted values are used.
    #[inline(always)]
    unsafe fn check_into(
        &self,
        out: &mut Outputs<'_>,
        (characters, joints): (usize, usize),
        entries: usize,
    ) -> Result<()> {
        let is_omitted = |grid: &qk_matrix_grid_mut| Describes::<Mat4>::is_omitted(&grid.row);
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            if !self.local.is_omitted() {
                out.local = Some(self.local.grid(characters, joints)?);
            }
            if !self.model.is_omitted() {
                out.model = Some(self.model.grid(characters, joints)?);
            }
            if !is_omitted(&self.matrices) {
                self.matrices.affine_into(
                    &mut out.matrices,
                    self.matrix_shape,
                    (characters, joints),
                )?;
            }
            if !is_omitted(&self.skinning) {
                self.skinning.affine_into(
                    &mut out.skinning,
                    self.skinning_shape,
                    (characters, entries),
                )?;
            }
            if !self.dual_quats.is_null() {
                out.dual_quats = Some(required(self.dual_quats)?.grid(characters, entries)?);
            }
        }
        Ok(())
    }
}

/// The options of each stage of qk_animate. Any pointer may be NULL. By default every field but
/// size is zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_animate_options {
    pub size: u32,
    /// The length of limbs, at most QK_MAX_LIMBS.
    pub limb_count: u32,
    /// Two-bone IK to apply in order, after the aims.
    pub limbs: *const qk_limb,
    pub blend: *const qk_blend_options,
    /// Each character's world transform, and an optional subtree to write. With world transforms
    /// (roots), the IK goals are in world space too.
    pub kinematics: *const qk_kinematics_options,
    pub skin: *const qk_skin,
    /// Optional level of detail: for each character, how many of the first joints to animate. Later
    /// joints keep their rest pose relative to their parents. Skinning palettes still include them,
    /// but the other outputs are not written for them.
    pub joint_counts: qk_indices,
    /// Transitions to apply after the layers, and before IK.
    pub transitions: *const qk_transitions,
    /// Aim IK to apply in order, after the legs and before the limbs.
    pub aims: *const qk_aim,
    /// The length of aims, at most QK_MAX_AIMS.
    pub aim_count: usize,
    /// Feet to put on the ground, as qk_plant_feet does. This is the first IK, so that aims and
    /// limbs start from the lowered pelvis.
    pub legs: *const qk_legs,
    /// The bytes from each layer to the next, if they are members of larger structs. With 0, they are
    /// an array.
    pub layer_stride: usize,
}

impl qk_animate_options {
    /// Sets each field of `options` that is not omitted here, and returns the number of entries in
    /// the skin. The aims and limbs are converted into the front of `scratch`.
    ///
    /// # Safety
    /// Every pointer, view and handle in `self` keeps the [pointer contract](crate::ffi) for the
    /// given sizes, for as long as the converted values are used. The bytes that are taken from
    /// `scratch` are not read as `u8` afterwards.
    #[inline(always)]
    unsafe fn check_into<'a>(
        &self,
        options: &mut AnimateOptions<'a>,
        (characters, joints): (usize, usize),
        scratch: &mut &'a mut [u8],
    ) -> Result<usize> {
        ErrorKind::TooLarge.unless(self.limb_count <= QK_MAX_LIMBS)?;
        // SAFETY: the structs and their views keep the pointer contract.
        unsafe {
            if !self.blend.is_null() {
                options.blend = borrow_struct(self.blend, &mut None)?.checked(joints)?;
            }
            options.limbs =
                convert_limbs(self.limbs, self.limb_count as usize, characters, scratch)?;
            if !self.legs.is_null() {
                options.legs =
                    Some(borrow_struct(self.legs, &mut None)?.converted(characters, scratch)?);
            }
            if !self.kinematics.is_null() {
                options.kinematics =
                    borrow_struct(self.kinematics, &mut None)?.checked(characters)?;
            }
            if let Some(counts) = self.joint_counts.optional_view(characters)? {
                options.joint_counts = Some(counts);
            }
            if self.aim_count > 0 {
                ErrorKind::TooLarge.unless(self.aim_count <= QK_MAX_AIMS as usize)?;
                options.aims = convert_into(scratch, self.aim_count, |index, slot| {
                    Ok(slot.write(read_item(self.aims, index)?.checked(characters)?))
                })?;
            }
            if !self.transitions.is_null() {
                options.transitions =
                    Some(borrow_struct(self.transitions, &mut None)?.checked(characters, joints)?);
            }
            if self.skin.is_null() {
                return Ok(0);
            }
            let skin = read_options(self.skin)?;
            options.skin = Some(skin.checked()?);
            Ok(skin.entry_count as usize)
        }
    }
}

/// The structs of a frame, as C passes them.
pub(crate) struct GivenFrame {
    pub outputs: *const qk_outputs,
    pub layers: *const qk_layer,
    pub layer_count: usize,
    pub options: *const qk_animate_options,
}

impl GivenFrame {
    /// Fills `out` and `options`, which must start as their defaults, and returns the layers. The
    /// layers, aims and limbs are converted into the front of `scratch`. `shape` is the number of
    /// characters and of joints.
    ///
    /// # Safety
    /// Every pointer, view and handle in `self` keeps the [pointer contract](crate::ffi) for the
    /// given sizes, for as long as the converted values are used. The bytes that are taken from
    /// `scratch` are not read as `u8` afterwards.
    #[inline(never)]
    pub unsafe fn check_into<'a>(
        &self,
        out: &mut Outputs<'a>,
        options: &mut AnimateOptions<'a>,
        shape: (usize, usize),
        scratch: &mut &'a mut [u8],
    ) -> Result<&'a [Layer<'a>]> {
        // SAFETY: the structs and their views keep the pointer contract.
        unsafe {
            let (mut entries, mut stride) = (0, 0);
            if !self.options.is_null() {
                let copy = &mut None;
                let given = borrow_struct(self.options, copy)?;
                (entries, stride) =
                    (given.check_into(options, shape, scratch)?, given.layer_stride);
            }
            let layers = checked_layers((self.layers, stride), self.layer_count, shape, scratch)?;
            borrow_struct(self.outputs, &mut None)?.check_into(out, shape, entries)?;
            Ok(layers)
        }
    }
}

growable!(qk_outputs, qk_animate_options);
