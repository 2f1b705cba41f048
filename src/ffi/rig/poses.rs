//! Transforms and poses as C passes them. The methods need the contract of every export.

use super::*;
use crate::ffi::checked::Describes;
use crate::skeleton::{Poses, PosesMut, Transforms, TransformsMut};
use crate::{Grid, View};

/// Transforms to read: the joints of one pose, or the root of each character. Each scales, then
/// rotates, then translates. scales may be omitted, for 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_transforms {
    pub rotations: qk_quats,
    pub translations: qk_vec3s,
    pub scales: qk_vec3s,
}

/// Transforms to write. scales may be omitted.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_transforms_mut {
    pub rotations: qk_quats_mut,
    pub translations: qk_vec3s_mut,
    pub scales: qk_vec3s_mut,
}

/// Poses to read. A row is a character or a frame, and a column is a joint. scales may be
/// omitted, for 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_poses {
    pub rotations: qk_quat_grid,
    pub translations: qk_vec3_grid,
    pub scales: qk_vec3_grid,
}

/// Poses to write. scales may be omitted.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_poses_mut {
    pub rotations: qk_quat_grid_mut,
    pub translations: qk_vec3_grid_mut,
    pub scales: qk_vec3_grid_mut,
}

impl qk_transforms {
    pub(in crate::ffi) unsafe fn view<'a>(self, count: usize) -> Result<Transforms<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(Transforms {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?.unwrap_or(View::one(&Vec3::ONE)),
            })
        }
    }

    pub(in crate::ffi) unsafe fn optional_view<'a>(
        self,
        count: usize,
    ) -> Result<Option<Transforms<'a>>> {
        let omitted = self.rotations.is_omitted()
            && self.translations.is_omitted()
            && self.scales.is_omitted();
        // SAFETY: the caller vouches for the memory.
        if omitted { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
    }
}

impl qk_transforms_mut {
    pub(in crate::ffi) unsafe fn view<'a>(self, count: usize) -> Result<TransformsMut<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(TransformsMut {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?,
            })
        }
    }
}

macro_rules! optional_poses {
    ($poses:ident) => {
        pub(in crate::ffi) unsafe fn optional_grid<'a>(
            self,
            rows: usize,
            joints: usize,
        ) -> Result<Option<$poses<'a>>> {
            let omitted = self.rotations.row.is_omitted()
                && self.translations.row.is_omitted()
                && self.scales.row.is_omitted();
            // SAFETY: the caller vouches for the memory.
            if omitted { Ok(None) } else { unsafe { self.grid(rows, joints) }.map(Some) }
        }
    };
}

impl qk_poses {
    pub(in crate::ffi) unsafe fn grid<'a>(self, rows: usize, joints: usize) -> Result<Poses<'a>> {
        // SAFETY: the contract is the same.
        unsafe { self.grid_or(rows, joints, &Vec3::ONE) }
    }

    /// With `scale` for omitted scales.
    pub(super) unsafe fn grid_or(
        self,
        rows: usize,
        joints: usize,
        scale: &Vec3,
    ) -> Result<Poses<'_>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(Poses {
                rotations: self.rotations.grid(rows, joints)?,
                translations: self.translations.grid(rows, joints)?,
                scales: self.scales.optional_grid(rows, joints)?.unwrap_or(Grid::shared(scale)),
            })
        }
    }

    optional_poses!(Poses);
}

impl qk_poses_mut {
    pub(in crate::ffi) unsafe fn grid<'a>(
        self,
        rows: usize,
        joints: usize,
    ) -> Result<PosesMut<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(PosesMut {
                rotations: self.rotations.grid(rows, joints)?,
                translations: self.translations.grid(rows, joints)?,
                scales: self.scales.optional_grid(rows, joints)?,
            })
        }
    }

    optional_poses!(PosesMut);
}
