//! Transforms, poses, affine matrices and indices.

use super::bounds::{self, Extent};
use crate::clip::Indices;
use crate::ffi::*;
use crate::skeleton::{AffineGrid, AffineGridMut, Poses, PosesMut, Transforms, TransformsMut};
use crate::view::{Raw, Spacing};
use crate::{Grid, View};

impl qk_transforms {
    pub(crate) unsafe fn view<'a>(&self, count: usize) -> Result<Transforms<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(Transforms {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?.unwrap_or(View::one(&Vec3::ONE)),
            })
        }
    }

    pub(crate) unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<Transforms<'a>>> {
        let omitted = self.rotations.is_omitted()
            && self.translations.is_omitted()
            && self.scales.is_omitted();
        // SAFETY: the caller vouches for the memory.
        if omitted { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
    }
}

impl qk_transforms_mut {
    pub(crate) unsafe fn view<'a>(&self, count: usize) -> Result<TransformsMut<'a>> {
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

macro_rules! is_omitted {
    () => {
        #[inline(always)]
        pub(crate) fn is_omitted(&self) -> bool {
            self.rotations.row.is_omitted()
                && self.translations.row.is_omitted()
                && self.scales.row.is_omitted()
        }
    };
}

impl qk_poses {
    pub(crate) unsafe fn grid<'a>(&self, rows: usize, joints: usize) -> Result<Poses<'a>> {
        // SAFETY: the contract is the same.
        unsafe { self.grid_or(rows, joints, &Vec3::ONE) }
    }

    /// With `scale` for omitted scales.
    pub(crate) unsafe fn grid_or<'a>(
        &self,
        rows: usize,
        joints: usize,
        scale: &'a Vec3,
    ) -> Result<Poses<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(Poses {
                rotations: self.rotations.grid(rows, joints)?,
                translations: self.translations.grid(rows, joints)?,
                scales: self.scales.optional_grid(rows, joints)?.unwrap_or(Grid::shared(scale)),
            })
        }
    }

    is_omitted!();
}

impl qk_poses_mut {
    pub(crate) unsafe fn grid<'a>(&self, rows: usize, joints: usize) -> Result<PosesMut<'a>> {
        // SAFETY: the caller vouches for the memory.
        unsafe {
            Ok(PosesMut {
                rotations: self.rotations.grid(rows, joints)?,
                translations: self.translations.grid(rows, joints)?,
                scales: self.scales.optional_grid(rows, joints)?,
            })
        }
    }

    is_omitted!();
}

impl qk_matrix_grid_mut {
    #[inline(always)]
    pub(crate) unsafe fn affine<'a>(
        &self,
        shape: qk_matrix_shape,
        rows: usize,
        columns: usize,
    ) -> Result<AffineGridMut<'a>> {
        let qk_matrices_mut { first, row_stride, column_stride, stride, lanes, element } = self.row;
        let (height, extent) = (
            3 + usize::from(shape == QK_MAT4),
            Extent { rows, columns, outer_stride: self.outer_stride },
        );
        if (shape == QK_MAT3X4 || shape == QK_MAT4)
            && (lanes, element) == (1, QK_F32)
            && bounds::usual_matrices(
                first.cast(),
                (row_stride, column_stride),
                height,
                stride,
                extent,
            )
        {
            let corners =
                Raw::new([first.cast()], Spacing { stride, lanes: 1, double: false }, columns);
            // SAFETY: the caller vouches for the memory; alignment and overlap were checked.
            return Ok(unsafe {
                let corners = Grid::from_raw(corners, rows, self.outer_stride);
                let matrices = AffineGrid::from_corners(corners, row_stride, column_stride);
                AffineGridMut::writing(matrices, shape == QK_MAT4)
            });
        }
        // SAFETY: the contract is the same.
        unsafe { self.any_affine(shape, rows, columns) }
    }

    #[inline(never)]
    unsafe fn any_affine<'a>(
        &self,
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

impl qk_indices {
    #[inline(always)]
    pub(crate) unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<Indices<'a>>> {
        if self.value.is_null() && (self.stride, self.bytes) == (0, 0) {
            return Ok(None);
        }
        // SAFETY: the caller vouches for the memory.
        unsafe { Indices::strided(self.value.cast(), self.stride, self.bytes, count) }.map(Some)
    }
}
