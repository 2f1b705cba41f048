//! Forward kinematics and skinning.

use super::*;
use crate::Grid;
use crate::skeleton::{AffineGridMut, KinematicsOptions, Skeleton, Skin};
use core::ffi::c_void;

/// Where the characters are, and which joints are wanted. All zero but size is the default.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_kinematics_options {
    pub size: u32,
    /// If not 0, only subtree and its descendants are written, with the values that all joints
    /// would get.
    pub has_subtree: u32,
    pub subtree: usize,
    /// Optional: a transform per character above its root joints, which makes model space world
    /// space. Its translation is added last, and in double if it or the output is.
    pub roots: qk_transforms,
}

/// What turns model matrices into skinning matrices. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_skin {
    pub size: u32,
    /// The entries of the palette, at most the joints.
    pub entry_count: u32,
    /// One per entry. Only the top three rows are read.
    pub inverse_binds: qk_matrices,
    /// The joint of each entry. If omitted, there is an entry for each joint, in order.
    pub joints: qk_indices,
}

growable!(qk_kinematics_options, qk_skin);

impl qk_kinematics_options {
    /// This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self, characters: usize) -> Result<KinematicsOptions<'a>> {
        // SAFETY: the caller vouches for the memory.
        let roots = unsafe { self.roots.optional_view(characters) }?;
        Ok(KinematicsOptions { roots, subtree: (self.has_subtree != 0).then_some(self.subtree) })
    }
}

impl qk_skin {
    /// This needs the contract of every export.
    pub(super) unsafe fn checked<'a>(self) -> Result<Skin<'a>> {
        let entries = self.entry_count as usize;
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let inverse_binds =
                Grid::<Mat3x4>::shared(CInput::<Mat3x4>::view(self.inverse_binds, entries)?).into();
            Ok(Skin { inverse_binds, joints: self.joints.optional_view(entries)? })
        }
    }
}

impl qk_matrix_grid_mut {
    /// This needs the contract of every export.
    pub(super) unsafe fn affine<'a>(
        self,
        shape: qk_matrix_shape,
        rows: usize,
        columns: usize,
    ) -> Result<AffineGridMut<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            match shape {
                QK_MAT3X4 => Ok(self.grid::<Mat3x4>(rows, columns)?.into()),
                QK_MAT4 => Ok(self.grid::<Mat4>(rows, columns)?.into()),
                _ => Err(ErrorKind::UnknownChoice.into()),
            }
        }
    }
}

/// What the calls that change the space of poses have in common.
struct Stage<'a> {
    skeleton: &'a Skeleton,
    joints: usize,
    options: KinematicsOptions<'a>,
    scratch: &'a mut [u8],
}

impl Stage<'_> {
    /// This needs the contract of every export.
    unsafe fn new(
        characters: usize,
        skeleton: *const qk_skeleton,
        options: *const qk_kinematics_options,
        scratch: *mut c_void,
        size: usize,
    ) -> Result<Self> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            let skeleton = &required(skeleton)?.0;
            let (joints, options) =
                (skeleton.joint_count(), read_options(options)?.checked(characters)?);
            Ok(Self {
                skeleton,
                joints,
                options,
                scratch: checked_scratch(scratch, size, joints, 0)?,
            })
        }
    }
}

/// Sets the defaults; size is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_kinematics_options_init(
    options: *mut qk_kinematics_options,
    size: u32,
) -> qk_status {
    export!(init_options(options, size))
}

/// Forward kinematics to transforms in model space. It may work in place.
///
/// A transform cannot shear, so scales multiply axis by axis: a non-uniform scale moves its
/// children as a matrix would, but stretches them along their own axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_local_to_model(
    backend: qk_backend,
    character_count: usize,
    out: qk_poses_mut,
    skeleton: *const qk_skeleton,
    local: qk_poses,
    options: *const qk_kinematics_options,
    scratch: *mut c_void,
    scratch_size: usize,
) -> qk_status {
    export!({
        let Stage { skeleton, joints, options, scratch } =
            Stage::new(character_count, skeleton, options, scratch, scratch_size)?;
        let (out, local) =
            (out.grid(character_count, joints)?, local.grid(character_count, joints)?);
        with(backend)?.local_to_model(out, skeleton, local, &options, scratch)
    })
}

/// Forward kinematics to matrices in model space. shape is QK_MAT3X4 or QK_MAT4.
///
/// These are true products, as glTF defines them: a non-uniform scale shears rotated children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_local_to_matrices(
    backend: qk_backend,
    character_count: usize,
    out: qk_matrix_grid_mut,
    shape: qk_matrix_shape,
    skeleton: *const qk_skeleton,
    local: qk_poses,
    options: *const qk_kinematics_options,
    scratch: *mut c_void,
    scratch_size: usize,
) -> qk_status {
    export!({
        let Stage { skeleton, joints, options, scratch } =
            Stage::new(character_count, skeleton, options, scratch, scratch_size)?;
        let (out, local) =
            (out.affine(shape, character_count, joints)?, local.grid(character_count, joints)?);
        with(backend)?.local_to_matrices(out, skeleton, local, &options, scratch)
    })
}

/// The inverse of qk_local_to_model, with the same options. It may work in place. Below a scale
/// of 0, that axis of translation and scale comes back as 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_model_to_local(
    backend: qk_backend,
    character_count: usize,
    out: qk_poses_mut,
    skeleton: *const qk_skeleton,
    model: qk_poses,
    options: *const qk_kinematics_options,
    scratch: *mut c_void,
    scratch_size: usize,
) -> qk_status {
    export!({
        let Stage { skeleton, joints, options, scratch } =
            Stage::new(character_count, skeleton, options, scratch, scratch_size)?;
        let (out, model) =
            (out.grid(character_count, joints)?, model.grid(character_count, joints)?);
        with(backend)?.model_to_local(out, skeleton, model, &options, scratch)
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
