//! From the views of C to those of Rust.

use super::bounds::{self, Extent};
use crate::ffi::*;
use crate::view::{Components, Layout, Raw, Spacing, within_address_space};
use crate::{Floats, Grid, GridMut, Transforms, TransformsMut, Value, View, ViewMut};

pub(crate) fn spacing(stride: usize, lanes: u32, element: u32) -> Result<Spacing> {
    ErrorKind::UnknownElement.unless(element <= QK_F64)?;
    Ok(Spacing { stride, lanes: lanes as usize, double: element == QK_F64 })
}

/// A C view of values of type `T`.
pub(crate) trait Describes<T: Value>: Copy {
    /// The fields `stride`, `lanes` and `element`.
    fn numbers(&self) -> (usize, u32, u32);
    /// The address of each component of element 0.
    fn pointers(&self) -> Result<T::Array<*mut u8>>;
    /// Whether every field is zero, which is how C leaves out an optional argument.
    fn is_omitted(&self) -> bool;

    /// Checks a grid of this extent whose rows are like this view, and returns its first row.
    #[inline(always)]
    fn first_row(&self, extent: Extent, is_output: bool) -> Result<Raw<T>> {
        let ((stride, lanes, element), len) = (self.numbers(), extent.columns);
        if T::COUNT <= 4
            && element == QK_F32
            && let Ok(pointers) = self.pointers()
            && let Some(form) =
                bounds::usual_form(pointers.as_ref(), stride, lanes as usize, extent, is_output)
        {
            let spacing = Spacing { stride, lanes: lanes as usize, double: false };
            return Ok(Raw { pointers, layout: Layout { spacing, len, form } });
        }
        // The result is taken apart and rebuilt field by field. Returning it whole would force the
        // quick path above to go through memory too, instead of registers.
        let Raw {
            pointers: checked,
            layout: Layout { spacing: Spacing { stride, lanes, double }, len, form },
        } = self.any_first_row(extent.rows, len, extent.outer_stride, is_output)?;
        let mut pointers = T::repeat(core::ptr::null_mut());
        for c in 0..T::COUNT {
            pointers[c] = checked[c];
        }
        Ok(Raw {
            pointers,
            layout: Layout { spacing: Spacing { stride, lanes, double }, len, form },
        })
    }

    /// The full check, for any layout. The pointers and strides of an empty grid are not checked, so
    /// they are dropped and only its shape is kept.
    #[inline(never)]
    fn any_first_row(
        &self,
        rows: usize,
        columns: usize,
        outer_stride: usize,
        is_output: bool,
    ) -> Result<Raw<T>> {
        if rows == 0 || columns == 0 {
            return within_address_space(Some(rows | columns))
                .map(|_| Raw::empty().with_len(columns));
        }
        let (stride, lanes, element) = self.numbers();
        let (spacing, pointers) = (spacing(stride, lanes, element)?, self.pointers()?);
        // Doubles are never filled with results that were computed as floats.
        ErrorKind::FeatureDisabled
            .unless(cfg!(feature = "doubles") || !(is_output && spacing.double))?;
        bounds::check(
            pointers.as_ref(),
            spacing,
            Extent { rows, columns, outer_stride },
            is_output,
        )?;
        Ok(Raw::new(pointers, spacing, columns))
    }
}

macro_rules! views {
    ($($trait:ident, $view:ident, $is_output:literal;)*) => {$(
        pub(crate) trait $trait<T: Value>: Describes<T> {
            /// # Safety
            /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
            #[inline(always)]
            unsafe fn view<'a>(&self, count: usize) -> Result<$view<'a, T>> {
                let raw = self.first_row(Extent { rows: 1, columns: count, outer_stride: 0 }, $is_output)?;
                // SAFETY: alignment and overlap were checked, and by the pointer contract the
                // memory is valid.
                Ok(unsafe { $view::from_raw(raw) })
            }

            /// # Safety
            /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
            #[inline(always)]
            unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<$view<'a, T>>> {
                // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
                if self.is_omitted() { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
            }
        }
    )*};
}

views! {
    CInput, View, false;
    COutput, ViewMut, true;
}

macro_rules! describes {
    ($value:ty, $input:ty, $output:ty, |$view:ident| $pointers:expr, $others:expr) => {
        describes!(@one $value, $input, |$view| $pointers, $others);
        describes!(@one $value, $output, |$view| $pointers, $others);
        impl CInput<$value> for $input {}
        impl COutput<$value> for $output {}
    };
    (@one $value:ty, $struct:ty, |$view:ident| $pointers:expr, $others:expr) => {
        impl Describes<$value> for $struct {
            #[inline(always)]
            fn numbers(&self) -> (usize, u32, u32) {
                (self.stride, self.lanes, self.element)
            }

            #[inline(always)]
            fn pointers(&self) -> Result<<$value as Components>::Array<*mut u8>> {
                let $view = self;
                $pointers
            }

            #[inline(always)]
            fn is_omitted(&self) -> bool {
                let $view = self;
                self.stride | (self.lanes | self.element) as usize | $others == 0
            }
        }
    };
}

macro_rules! describes_components {
    ($value:ty, $input:ty, $output:ty, $($component:ident),+) => {
        describes!($value, $input, $output, |view| Ok([$(view.$component as *mut u8),+]), $(view.$component.addr())|+);
    };
}

macro_rules! describes_matrices {
    ($value:ty, $rows:literal) => {
        describes!(
            $value,
            qk_matrices,
            qk_matrices_mut,
            |view| entries::<$value>(
                view.first as *mut u8,
                $rows,
                view.row_stride,
                view.column_stride
            ),
            view.first.addr() | view.row_stride | view.column_stride
        );
    };
}

describes_components!(Quat, qk_quats, qk_quats_mut, x, y, z, w);
describes_components!(Vec3, qk_vec3s, qk_vec3s_mut, x, y, z);
describes_components!(f32, qk_floats, qk_floats_mut, value);
describes_matrices!(Mat3, 3);
describes_matrices!(Mat3x4, 3);
describes_matrices!(Mat4, 4);

/// The address of each entry of the first matrix, column by column.
#[inline(never)]
fn entries<T: Value>(
    first: *mut u8,
    rows: usize,
    row_stride: usize,
    column_stride: usize,
) -> Result<T::Array<*mut u8>> {
    ErrorKind::NullPointer.unless(!first.is_null())?;
    let reach = row_stride.checked_add(column_stride).and_then(|step| step.checked_mul(3));
    let fits = reach.is_some_and(|bytes| {
        bytes <= isize::MAX as usize && first.addr().checked_add(bytes).is_some()
    });
    ErrorKind::SizeOverflow.unless(fits)?;
    let mut pointers = T::repeat(first);
    for c in 0..T::COUNT {
        pointers[c] = first.wrapping_add(c % rows * row_stride + c / rows * column_stride);
    }
    Ok(pointers)
}

macro_rules! grids {
    ($($input:ty, $output:ty, $row:ty, $row_mut:ty;)*) => {$(
        grids!(@one $input, $row, Grid, false);
        grids!(@one $output, $row_mut, GridMut, true);
    )*};
    (@one $struct:ty, $row:ty, $grid:ident, $is_output:literal) => {
        #[allow(dead_code, reason = "some kinds of grid are never optional, or only animation takes them")]
        impl $struct {
            /// # Safety
            /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements,
            /// and for `'a`.
            #[inline(never)]
            pub(crate) unsafe fn grid<'a, T: Value>(&self, rows: usize, columns: usize) -> Result<$grid<'a, T>>
            where
                $row: Describes<T>,
            {
                // SAFETY: the view keeps the pointer contract for these same sizes.
                unsafe { self.inlined_grid(rows, columns) }
            }

            /// # Safety
            /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements,
            /// and for `'a`.
            #[inline(always)]
            pub(crate) unsafe fn inlined_grid<'a, T: Value>(&self, rows: usize, columns: usize) -> Result<$grid<'a, T>>
            where
                $row: Describes<T>,
            {
                let row = self.row.first_row(Extent { rows, columns, outer_stride: self.outer_stride }, $is_output)?;
                // SAFETY: alignment and overlap were checked, and by the pointer contract the
                // memory is valid.
                Ok(unsafe { $grid::from_raw(row, rows, self.outer_stride) })
            }

            /// # Safety
            /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements,
            /// and for `'a`.
            pub(crate) unsafe fn optional_grid<'a, T: Value>(&self, rows: usize, columns: usize) -> Result<Option<$grid<'a, T>>>
            where
                $row: Describes<T>,
            {
                // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
                if self.is_omitted() { Ok(None) } else { unsafe { self.grid(rows, columns) }.map(Some) }
            }

            #[inline(always)]
            pub(crate) fn is_omitted<T: Value>(&self) -> bool
            where
                $row: Describes<T>,
            {
                self.row.is_omitted() && self.outer_stride == 0
            }
        }
    };
}

grids! {
    qk_quat_grid, qk_quat_grid_mut, qk_quats, qk_quats_mut;
    qk_vec3_grid, qk_vec3_grid_mut, qk_vec3s, qk_vec3s_mut;
    qk_float_grid, qk_float_grid_mut, qk_floats, qk_floats_mut;
    qk_matrix_grid, qk_matrix_grid_mut, qk_matrices, qk_matrices_mut;
}

impl qk_floats {
    /// The view as weights, which are all 1 if it is omitted.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn weights<'a>(&self, count: usize) -> Result<Floats<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        Ok(unsafe { self.optional_view(count) }?.unwrap_or(View::one(&1.0f32)))
    }
}

impl qk_float_grid {
    /// The view as weights, which are all 1 if it is omitted.
    ///
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `rows` by `columns` elements, and for
    /// `'a`.
    pub(crate) unsafe fn weights<'a>(&self, rows: usize, columns: usize) -> Result<Grid<'a, f32>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        Ok(unsafe { self.optional_grid(rows, columns) }?.unwrap_or(Grid::shared(&1.0f32)))
    }
}

impl qk_transforms {
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    pub(crate) unsafe fn view<'a>(&self, count: usize) -> Result<Transforms<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(Transforms {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?.unwrap_or(View::one(&crate::Vec3::ONE)),
            })
        }
    }
}

impl qk_transforms_mut {
    /// # Safety
    /// `self` keeps the [pointer contract](crate::ffi) for `count` elements, and for `'a`.
    pub(crate) unsafe fn view<'a>(&self, count: usize) -> Result<TransformsMut<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(TransformsMut {
                rotations: self.rotations.view(count)?,
                translations: self.translations.view(count)?,
                scales: self.scales.optional_view(count)?,
            })
        }
    }
}
