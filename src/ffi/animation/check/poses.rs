//! From C views of transforms, poses, affine matrices and indices to those of Rust.

use crate::clip::Indices;
use crate::ffi::check::bounds::{self, Extent};
use crate::ffi::*;
use crate::skeleton::{AffineGrid, AffineGridMut, Poses, PosesMut};
use crate::view::{FLOAT, Raw, Spacing};
use crate::{Grid, Transforms, View};

impl qk_transforms {
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    pub(crate) unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<Transforms<'a>>> {
        let omitted = self.rotations.is_omitted()
            && self.translations.is_omitted()
            && self.scales.is_omitted();
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        if omitted { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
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
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `joints` elements, and for
    /// `'a`.
    pub(crate) unsafe fn grid<'a>(&self, rows: usize, joints: usize) -> Result<Poses<'a>> {
        // SAFETY: the view keeps the pointer contract for these same sizes.
        unsafe { self.grid_or(rows, joints, &Vec3::ONE) }
    }

    /// The poses, in which every joint has `scale` if the scales are omitted.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `joints` elements, and for
    /// `'a`.
    pub(crate) unsafe fn grid_or<'a>(
        &self,
        rows: usize,
        joints: usize,
        scale: &'a Vec3,
    ) -> Result<Poses<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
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
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `joints` elements, and for
    /// `'a`.
    #[inline(never)]
    pub(crate) unsafe fn grid<'a>(&self, rows: usize, joints: usize) -> Result<PosesMut<'a>> {
        // SAFETY: the view keeps the pointer contract for these same sizes.
        unsafe { self.inlined_grid(rows, joints) }
    }

    /// [`Self::grid`] for a call that is often made for one character. Copying grids whose fields
    /// have just been stored would stall the CPU.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `joints` elements, and for
    /// `'a`.
    #[inline(always)]
    pub(crate) unsafe fn inlined_grid<'a>(
        &self,
        rows: usize,
        joints: usize,
    ) -> Result<PosesMut<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(PosesMut {
                rotations: self.rotations.inlined_grid(rows, joints)?,
                translations: self.translations.inlined_grid(rows, joints)?,
                scales: match self.scales.is_omitted() {
                    true => None,
                    false => Some(self.scales.inlined_grid(rows, joints)?),
                },
            })
        }
    }

    is_omitted!();
}

/// The quick test of matrices with `height` rows and four columns: whether each is
/// adjacent `f32`s in either major order, and none overlap. `steps` has the bytes from an entry to
/// the one below it, and to the one on its right.
#[inline(always)]
fn usual_matrices(
    first: *mut u8,
    steps: (usize, usize),
    height: usize,
    stride: usize,
    extent: Extent,
) -> bool {
    bounds::is_modest(first, stride, extent)
        && (steps == (FLOAT, height * FLOAT) || steps == (4 * FLOAT, FLOAT))
        && stride >= 4 * height * FLOAT
        && (extent.rows == 1 || extent.outer_stride >= extent.columns * stride)
}

impl qk_matrices {
    /// The matrices as one shared row of affine ones. Whole matrices of floats pass a quick test, and
    /// any other layout goes to the full checks.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn shared_affine<'a>(&self, count: usize) -> Result<AffineGrid<'a>> {
        let Self { first, row_stride, column_stride, stride, lanes, element } = *self;
        let (first, steps) = (first.cast_mut().cast(), (row_stride, column_stride));
        let extent = Extent { rows: 1, columns: count, outer_stride: 0 };
        let is_usual = |height| usual_matrices(first, steps, height, stride, extent);
        if (lanes, element) == (1, QK_F32) && (is_usual(4) || is_usual(3)) {
            let corners = Raw::new([first], Spacing { stride, lanes: 1, double: false }, count);
            // SAFETY: the alignment and the sizes were checked, and by the pointer contract the
            // memory is valid.
            return Ok(unsafe {
                let corners = Grid::<f32>::shared(View::from_raw(corners));
                AffineGrid::from_corners(corners, row_stride, column_stride)
            });
        }
        // SAFETY: the view keeps the pointer contract for this same count.
        Ok(Grid::<Mat3x4>::shared(unsafe { CInput::<Mat3x4>::view(self, count) }?).into())
    }
}

impl qk_matrix_grid_mut {
    /// The grid as 3x4 or 4x4 matrices.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements, and for
    /// `'a`.
    #[inline(always)]
    pub(crate) unsafe fn affine<'a>(
        &self,
        shape: qk_matrix_shape,
        rows: usize,
        columns: usize,
    ) -> Result<AffineGridMut<'a>> {
        // SAFETY: the view keeps the pointer contract for these same sizes.
        unsafe {
            self.usual_affine(shape, rows, columns)
                .map_or_else(|| self.any_affine(shape, rows, columns), Ok)
        }
    }

    /// [`Self::affine`], written in place. Copying a grid whose fields have just been stored would
    /// stall the CPU.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements, for as long as
    /// `out` is used.
    #[inline(always)]
    pub(crate) unsafe fn affine_into(
        &self,
        out: &mut Option<AffineGridMut<'_>>,
        shape: qk_matrix_shape,
        (rows, columns): (usize, usize),
    ) -> Result<()> {
        // SAFETY: the view keeps the pointer contract for these same sizes.
        unsafe {
            *out = self.usual_affine(shape, rows, columns);
            if out.is_none() {
                *out = Some(self.any_affine(shape, rows, columns)?);
            }
        }
        Ok(())
    }

    /// The quick test, which whole matrices of floats pass. Any other layout needs the full checks of
    /// `any_affine`.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements, and for
    /// `'a`.
    #[inline(always)]
    unsafe fn usual_affine<'a>(
        &self,
        shape: qk_matrix_shape,
        rows: usize,
        columns: usize,
    ) -> Option<AffineGridMut<'a>> {
        let qk_matrices_mut { first, row_stride, column_stride, stride, lanes, element } = self.row;
        let (height, extent) = (
            3 + usize::from(shape == QK_MAT4),
            Extent { rows, columns, outer_stride: self.outer_stride },
        );
        if (shape == QK_MAT3X4 || shape == QK_MAT4)
            && (lanes, element) == (1, QK_F32)
            && usual_matrices(first.cast(), (row_stride, column_stride), height, stride, extent)
        {
            let corners =
                Raw::new([first.cast()], Spacing { stride, lanes: 1, double: false }, columns);
            // SAFETY: alignment and overlap were checked, and by the pointer contract the memory is
            // valid.
            return Some(unsafe {
                let corners = Grid::from_raw(corners, rows, self.outer_stride);
                let matrices = AffineGrid::from_corners(corners, row_stride, column_stride);
                AffineGridMut::writing(matrices, shape == QK_MAT4)
            });
        }
        None
    }

    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements, and for
    /// `'a`.
    #[inline(never)]
    unsafe fn any_affine<'a>(
        &self,
        shape: qk_matrix_shape,
        rows: usize,
        columns: usize,
    ) -> Result<AffineGridMut<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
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
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<Indices<'a>>> {
        if self.value.is_null() && (self.stride, self.bytes) == (0, 0) {
            return Ok(None);
        }
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe { Indices::strided(self.value.cast(), self.stride, self.bytes, count) }.map(Some)
    }
}
