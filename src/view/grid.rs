//! Views with a second dimension: poses by joints, or characters by joints.

use super::raw::{ANY, Form, Layout, Raw, real_part_first};
use super::{Spacing, Value, View, ViewMut, agreed_len};
use crate::{ErrorKind, Quat, Result};
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

/// Rows of values to read. A row is a pose, a frame or a character; a column is a joint.
///
/// ```
/// use quatkern::{Grid, Quat};
/// let frames = vec![Quat::IDENTITY; 120 * 31];
/// let clip = Grid::<Quat>::new(&frames, 31)?;
/// assert_eq!((clip.rows(), clip.columns()), (Some(120), Some(31)));
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Grid<'a, T: Value> {
    /// The first row. Its pointers are valid only if `rows` is not 0.
    pub(crate) first_row: Raw<T>,
    pub(crate) rows: usize,
    pub(crate) outer_stride: usize,
    memory: PhantomData<&'a Cell<f32>>,
}

/// Rows of values to write. Like a [`ViewMut`], it can be copied and read.
#[derive(Clone, Copy, Debug)]
pub struct GridMut<'a, T: Value>(pub(crate) Grid<'a, T>);

impl<'a, T: Value> Grid<'a, T> {
    /// # Safety
    /// For each `i < rows`, the elements of `first_row`, moved by `i * outer_stride` bytes, must be
    /// readable for `'a`, and no other thread may write them.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(first_row: Raw<T>, rows: usize, outer_stride: usize) -> Self {
        Self { first_row, rows, outer_stride, memory: PhantomData }
    }

    /// Cuts `values` into rows of `columns`. That must divide the number of values, and be a whole
    /// number of blocks if they are in blocks. A single shared value gives any number of rows.
    #[inline]
    pub fn new(values: impl Into<View<'a, T>>, columns: usize) -> Result<Self> {
        let all = values.into().raw;
        let Layout { spacing, len, .. } = all.layout;
        if len == ANY {
            let first_row = all.with_len(columns.min(isize::MAX as usize));
            return Ok(Self { first_row, rows: ANY, outer_stride: 0, memory: PhantomData });
        }
        let rows = len.checked_div(columns).unwrap_or(0);
        if rows * columns != len {
            return Err(ErrorKind::LengthMismatch.between(columns, len));
        }
        ErrorKind::InsideBlock.unless(rows <= 1 || spacing.locate(columns).1 == 0)?;
        let (first_row, outer_stride) = (all.with_len(columns), spacing.offset(columns));
        Ok(Self { first_row, rows, outer_stride, memory: PhantomData })
    }

    /// The same row, any number of times: a weight per joint, or with a single value, one weight
    /// for everything.
    #[inline]
    pub fn shared(row: impl Into<View<'a, T>>) -> Self {
        Self { first_row: row.into().raw, rows: ANY, outer_stride: 0, memory: PhantomData }
    }

    /// One value for the whole of each row, such as a weight per pose. It is an error if the data
    /// is in SoA blocks.
    #[inline]
    pub fn per_row(values: impl Into<View<'a, T>>) -> Result<Self> {
        Self::shared(values).transposed()
    }

    /// Swaps rows and columns, for data stored joint by joint. It is an error if the data is in SoA
    /// blocks.
    #[inline]
    pub fn transposed(self) -> Result<Self> {
        let Raw { pointers, layout: Layout { spacing, len, .. } } = self.first_row;
        ErrorKind::InsideBlock.unless(spacing.lanes == 1)?;
        let first_row =
            Raw::new(pointers, Spacing { stride: self.outer_stride, ..spacing }, self.rows);
        Ok(Self { first_row, rows: len, outer_stride: spacing.stride, ..self })
    }

    /// The number of rows, or `None` if one row stands for any number of them.
    #[inline]
    pub fn rows(&self) -> Option<usize> {
        (self.rows != ANY).then_some(self.rows)
    }

    /// The number of columns, or `None` if each row has one value for any number of them.
    #[inline]
    pub fn columns(&self) -> Option<usize> {
        (self.first_row.layout.len != ANY).then_some(self.first_row.layout.len)
    }

    /// One row, which must exist.
    #[inline(always)]
    pub fn row(&self, index: usize) -> Result<View<'a, T>> {
        ErrorKind::IndexOutOfRange.unless(index < self.rows)?;
        let row = self.first_row.shifted(index.wrapping_mul(self.outer_stride));
        // SAFETY: the row exists, and `Grid::from_raw` requires every row to be readable for `'a`.
        Ok(unsafe { View::from_raw(row) })
    }

    /// `count` rows from `first`.
    #[inline]
    pub fn slice_rows(self, first: usize, count: usize) -> Result<Self> {
        if self.rows == ANY {
            return Ok(self);
        }
        ErrorKind::IndexOutOfRange.unless(first <= self.rows && count <= self.rows - first)?;
        let first_row = self.first_row.shifted(first.wrapping_mul(self.outer_stride));
        Ok(Self { first_row, rows: count, ..self })
    }

    /// `count` columns from `first`, which must start a block if the data is in blocks.
    #[inline]
    pub fn slice_columns(self, first: usize, count: usize) -> Result<Self> {
        Ok(Self { first_row: self.first_row.slice(first, count)?, ..self })
    }

    /// The one value that stands for all rows and columns, if there is one.
    #[inline(always)]
    pub(crate) fn only_value(&self) -> Option<T> {
        if self.is_per_row() && self.outer_stride == 0 { self.row(0).ok()?.get(0) } else { None }
    }

    /// The same grid. If one value stands for all of it, that value is moved to `copy`, so that
    /// writing an output cannot change it.
    #[inline]
    pub(crate) fn read_early<'b>(self, copy: &'b mut T) -> Grid<'b, T>
    where
        'a: 'b,
    {
        let Some(value) = self.only_value() else { return self };
        *copy = value;
        Grid::shared(View::one(&*copy))
    }

    #[inline]
    pub(crate) fn is_double(&self) -> bool {
        self.first_row.layout.spacing.double
    }

    /// Whether each row holds one value throughout.
    #[inline]
    pub(crate) fn is_per_row(&self) -> bool {
        self.first_row.layout.form == Form::Shared
    }

    /// (rows, columns), with [`ANY`] for a shared dimension.
    #[inline(always)]
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.rows, self.first_row.layout.len)
    }

    #[inline]
    pub(crate) fn expect_shape(&self, rows: usize, columns: usize) -> Result<()> {
        ErrorKind::LengthMismatch.unless_fits(rows, self.rows)?;
        ErrorKind::LengthMismatch.unless_fits(columns, self.first_row.layout.len)
    }

    /// [`Self::expect_shape`] for columns that are joints.
    #[inline]
    pub(crate) fn expect_poses(&self, rows: usize, joints: usize) -> Result<()> {
        ErrorKind::JointCountMismatch.unless_fits(joints, self.first_row.layout.len)?;
        self.expect_shape(rows, joints)
    }

    /// One column, which must exist.
    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> Result<View<'a, T>> {
        let spacing = self.first_row.layout.spacing;
        ErrorKind::IndexOutOfRange.unless(self.first_row.has(index))?;
        let down = Spacing { stride: self.outer_stride, lanes: 1, ..spacing };
        let column =
            Raw::new(self.first_row.shifted(spacing.offset(index)).pointers, down, self.rows);
        // SAFETY: the column exists, so each of its elements is in a row, and `Grid::from_raw`
        // requires every row to be readable for `'a`.
        Ok(unsafe { View::from_raw(column) })
    }

    /// The number of rows that two grids agree on, after checking that both have `columns` columns.
    /// It is 1 if both repeat a shared row.
    pub(crate) fn rows_with<U: Value>(&self, other: &Grid<'_, U>, columns: usize) -> Result<usize> {
        let rows = match agreed_len(self.rows, other.rows)? {
            ANY => 1,
            rows => rows,
        };
        self.expect_shape(rows, columns)?;
        other.expect_shape(rows, columns)?;
        Ok(rows)
    }
}

impl<'a, T: Value> GridMut<'a, T> {
    /// # Safety
    /// For each `i < rows`, the elements of `first_row`, moved by `i * outer_stride` bytes, must be
    /// readable and writable for `'a`. No other thread may use them, and no reference to them may
    /// be in use.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(first_row: Raw<T>, rows: usize, outer_stride: usize) -> Self {
        // SAFETY: the caller guarantees rows that can be written, and those can be read too.
        Self(unsafe { Grid::from_raw(first_row, rows, outer_stride) })
    }

    /// Cuts `values` into rows of `columns`, as [`Grid::new`] does.
    #[inline]
    pub fn new(values: impl Into<ViewMut<'a, T>>, columns: usize) -> Result<Self> {
        Grid::new(values.into(), columns).map(Self)
    }

    /// Swaps rows and columns, for data stored joint by joint. It is an error if the data is in SoA
    /// blocks.
    #[inline]
    pub fn transposed(self) -> Result<Self> {
        self.0.transposed().map(Self)
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.0.rows
    }

    /// The number of columns.
    #[inline]
    pub fn columns(&self) -> usize {
        self.0.first_row.layout.len
    }

    /// One row, which must exist.
    #[inline(always)]
    pub fn row(&self, index: usize) -> Result<ViewMut<'a, T>> {
        let row = self.0.row(index)?.raw;
        // SAFETY: `GridMut::from_raw` requires every row to be writable for `'a` by this thread.
        Ok(unsafe { ViewMut::from_raw(row) })
    }

    /// One column, which must exist.
    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> Result<ViewMut<'a, T>> {
        let column = self.0.column(index)?.raw;
        // SAFETY: each element of the column is in a row, and `GridMut::from_raw` requires every
        // row to be writable for `'a` by this thread.
        Ok(unsafe { ViewMut::from_raw(column) })
    }

    /// `count` rows from `first`.
    #[inline]
    pub fn slice_rows(self, first: usize, count: usize) -> Result<Self> {
        self.0.slice_rows(first, count).map(Self)
    }

    /// `count` columns from `first`, which must start a block if the data is in blocks.
    #[inline]
    pub fn slice_columns(self, first: usize, count: usize) -> Result<Self> {
        self.0.slice_columns(first, count).map(Self)
    }
}

impl Grid<'_, Quat> {
    /// The same memory, taken to hold the real part first.
    #[inline]
    #[must_use]
    pub fn wxyz(self) -> Self {
        Self { first_row: self.first_row.picked(real_part_first), ..self }
    }
}

impl GridMut<'_, Quat> {
    /// The same memory, taken to hold the real part first.
    #[inline]
    #[must_use]
    pub fn wxyz(self) -> Self {
        Self(self.0.wxyz())
    }
}

impl<'a, T: Value> From<GridMut<'a, T>> for Grid<'a, T> {
    #[inline(always)]
    fn from(grid: GridMut<'a, T>) -> Self {
        grid.0
    }
}

/// A grid of one row.
impl<'a, T: Value> From<ViewMut<'a, T>> for GridMut<'a, T> {
    #[inline(always)]
    fn from(row: ViewMut<'a, T>) -> Self {
        Self(Grid { rows: 1, ..Grid::shared(row) })
    }
}

impl<T: Value> fmt::Debug for Grid<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries((0..self.rows().unwrap_or(1)).filter_map(|i| self.row(i).ok()))
            .finish()
    }
}
