//! Grids over memory that is known only by a pointer and strides, as arrays of other languages are.

use super::arguments::check_writable;
use super::{Grid, GridMut, Raw, Spacing, Stored, Value};

/// The first row of a grid that is given by its parts.
#[inline(always)]
fn first_row<T: Value, F: Stored<f32>>(
    first: *const F,
    [rows, columns]: [usize; 2],
    [_, stride, down, across]: [usize; 4],
) -> Raw<T> {
    const { assert!(F::LANES == 1, "the pointer must be to an `f32` or an `f64`") };
    if rows == 0 || columns == 0 {
        return Raw::empty().with_len(columns);
    }
    debug_assert!((first.addr() | stride | down | across).is_multiple_of(align_of::<F>()));
    let height = if T::COUNT == 16 {
        4
    } else if T::COUNT > 4 {
        3
    } else {
        T::COUNT
    };
    let mut pointers = T::repeat(first.cast::<u8>().cast_mut());
    for c in 0..T::COUNT {
        pointers[c] = pointers[c].wrapping_add(c % height * down + c / height * across);
    }
    // A lone column may come with a stride of 0, which would mark it as one value for all.
    let stride = if columns == 1 { T::COUNT * size_of::<F>() } else { stride };
    Raw::new(pointers, Spacing { stride, lanes: 1, double: F::DOUBLE }, columns)
}

impl<T: Value> Grid<'_, T> {
    /// A grid of `f32`s or `f64`s that are known only by a pointer and strides, as those of a numpy
    /// array are. `shape` is the number of rows and of columns.
    ///
    /// `strides` has the bytes to the next row, to the next column, to a value's next component, and
    /// to a matrix's next column. The components of a matrix run down its columns. A stride may be 0,
    /// and none can be negative.
    ///
    /// ```
    /// use quatkern::{Grid, Vec3};
    /// let axis_by_axis = [[1.0f64, 2.0], [3.0, 4.0], [5.0, 6.0]];
    /// let first = axis_by_axis.as_flattened().as_ptr();
    /// // SAFETY: the strides stay within the array, which outlives the grid and does not change.
    /// let grid = unsafe { Grid::<Vec3>::from_raw_parts(first, [1, 2], [0, 8, 16, 0]) };
    /// assert_eq!(grid.row(0)?.get(1), Some(Vec3::new(2.0, 4.0, 6.0)));
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    ///
    /// # Safety
    /// Neither count is above `isize::MAX`. Unless one is 0, the pointer and the strides are aligned
    /// for `F`, and every number that they reach is in one allocation. Those numbers stay readable for
    /// the grid's lifetime, and no other thread writes them meanwhile.
    #[inline(always)]
    pub unsafe fn from_raw_parts<F: Stored<f32>>(
        first: *const F,
        shape: [usize; 2],
        strides: [usize; 4],
    ) -> Self {
        // SAFETY: the caller guarantees that every row is readable.
        unsafe { Self::from_raw(first_row(first, shape, strides), shape[0], strides[0]) }
    }
}

impl<T: Value> GridMut<'_, T> {
    /// [`Grid::from_raw_parts`] for values to write.
    ///
    /// # Safety
    /// Neither count is above `isize::MAX`. Unless one is 0, the pointer and the strides are aligned
    /// for `F`, and every number that they reach is in one allocation, and is reached only once. Those
    /// numbers stay writable for the grid's lifetime, and neither another thread nor a reference uses
    /// them meanwhile.
    #[inline(always)]
    pub unsafe fn from_raw_parts<F: Stored<f32>>(
        first: *mut F,
        shape: [usize; 2],
        strides: [usize; 4],
    ) -> Self {
        check_writable::<f32, F>();
        // SAFETY: the caller guarantees that every row is writable, and by this thread alone.
        unsafe { Self::from_raw(first_row(first, shape, strides), shape[0], strides[0]) }
    }
}
