//! From the views of C to those of Rust.

use crate::ffi::*;
use crate::layout::{Components, Foreign, Spacing};
use crate::{Floats, Grid, GridMut, Value, View, ViewMut};

/// A view of no elements may hold anything.
#[inline(always)]
pub(crate) fn spacing(stride: usize, lanes: u32, element: u32, count: usize) -> Result<Spacing> {
    ErrorKind::UnknownElement.unless(element <= QK_F64 || count == 0)?;
    Ok(Spacing { stride, lanes: lanes as usize, double: element == QK_F64 })
}

/// A C struct that describes a run of `T`.
pub(crate) trait Describes<T: Value>: Copy {
    fn describe(self, count: usize) -> Result<Foreign<T>>;
    /// All zero, which leaves out an optional argument.
    fn is_omitted(self) -> bool;
}

/// The methods need the contract of every export.
pub(crate) trait CInput<T: Value>: Describes<T> {
    #[inline(never)]
    unsafe fn view<'a>(&self, count: usize) -> Result<View<'a, T>> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.describe(count)?.view(count) }
    }

    #[inline(never)]
    unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<View<'a, T>>> {
        // SAFETY: the caller vouches for the memory.
        if self.is_omitted() { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
    }
}

/// The methods need the contract of every export.
pub(crate) trait COutput<T: Value>: Describes<T> {
    #[inline(never)]
    unsafe fn view<'a>(&self, count: usize) -> Result<ViewMut<'a, T>> {
        // SAFETY: the caller vouches for the memory.
        unsafe { self.describe(count)?.view_mut(count) }
    }

    #[inline(never)]
    unsafe fn optional_view<'a>(&self, count: usize) -> Result<Option<ViewMut<'a, T>>> {
        // SAFETY: the caller vouches for the memory.
        if self.is_omitted() { Ok(None) } else { unsafe { self.view(count) }.map(Some) }
    }
}

macro_rules! describes {
    ($value:ty, $input:ty, $output:ty, |$view:ident| $pointers:expr, $nulls:expr) => {
        describes!(@one $value, $input, |$view| $pointers, $nulls);
        describes!(@one $value, $output, |$view| $pointers, $nulls);
        impl CInput<$value> for $input {}
        impl COutput<$value> for $output {}
    };
    (@one $value:ty, $struct:ty, |$view:ident| $pointers:expr, $nulls:expr) => {
        impl Describes<$value> for $struct {
            #[inline(always)]
            fn describe(self, count: usize) -> Result<Foreign<$value>> {
                let $view = self;
                let spacing = spacing(self.stride, self.lanes, self.element, count)?;
                let pointers: Result<_> = $pointers;
                Ok(Foreign { pointers: if count == 0 { <$value>::repeat(core::ptr::null_mut()) } else { pointers? }, spacing })
            }

            fn is_omitted(self) -> bool {
                let $view = self;
                $nulls && (self.stride, self.lanes, self.element) == (0, 0, 0)
            }
        }
    };
}

macro_rules! describes_components {
    ($value:ty, $input:ty, $output:ty, $($component:ident),+) => {
        describes!($value, $input, $output, |view| Ok([$(view.$component as *mut u8),+]), true $(&& view.$component.is_null())+);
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
            view.first.is_null() && view.row_stride == 0 && view.column_stride == 0
        );
    };
}

describes_components!(Quat, qk_quats, qk_quats_mut, x, y, z, w);
describes_components!(Vec3, qk_vec3s, qk_vec3s_mut, x, y, z);
describes_components!(f32, qk_floats, qk_floats_mut, value);
describes_matrices!(Mat3, 3);
describes_matrices!(Mat3x4, 3);
describes_matrices!(Mat4, 4);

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
        grids!(@one $input, $row, Grid, grid);
        grids!(@one $output, $row_mut, GridMut, grid_mut);
    )*};
    (@one $struct:ty, $row:ty, $grid:ident, $check:ident) => {
        /// The methods need the contract of every export.
        #[allow(dead_code, reason = "every kind of grid gets both")]
        impl $struct {
            #[inline(never)]
            pub(crate) unsafe fn grid<'a, T: Value>(&self, rows: usize, columns: usize) -> Result<$grid<'a, T>>
            where
                $row: Describes<T>,
            {
                // SAFETY: the caller vouches for the memory.
                unsafe { self.row.describe(rows.min(columns))?.$check(rows, columns, self.outer_stride) }
            }

            pub(crate) unsafe fn optional_grid<'a, T: Value>(&self, rows: usize, columns: usize) -> Result<Option<$grid<'a, T>>>
            where
                $row: Describes<T>,
            {
                let omitted = self.row.is_omitted() && self.outer_stride == 0;
                // SAFETY: the caller vouches for the memory.
                if omitted { Ok(None) } else { unsafe { self.grid(rows, columns) }.map(Some) }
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
    /// Omitted weights are equal. This needs the contract of every export.
    pub(crate) unsafe fn weights<'a>(&self, count: usize) -> Result<Floats<'a>> {
        // SAFETY: the caller vouches for the memory.
        Ok(unsafe { self.optional_view(count) }?.unwrap_or(View::one(&1.0f32)))
    }
}

impl qk_float_grid {
    /// Omitted weights are equal. This needs the contract of every export.
    pub(crate) unsafe fn weights<'a>(&self, rows: usize, columns: usize) -> Result<Grid<'a, f32>> {
        // SAFETY: the caller vouches for the memory.
        Ok(unsafe { self.optional_grid(rows, columns) }?.unwrap_or(Grid::shared(&1.0f32)))
    }
}
