//! Grids of affine matrices, of either shape and major order.

use super::affine::{PlainRow, affine};
use crate::kernel::rig::affine::Affine;
use crate::layout::raw::{FLOAT, Raw, write_float};
use crate::layout::{Grid, GridMut};
use crate::{ErrorKind, Mat3x4, Mat4, Result, Value, Vec3, Vec3s};
use wide::f32x4;

/// A translation that is kept apart and added last, so that neither a double nor a long way from
/// the origin costs the joints their digits.
#[derive(Clone, Copy, Default)]
pub struct Origin(pub [f64; 3]);

impl Origin {
    #[inline]
    pub fn of(translations: Vec3s<'_>, index: usize) -> Self {
        Self(translations.get_f64(index).unwrap_or_default())
    }

    #[inline]
    pub fn plus(self, offset: Vec3) -> [f64; 3] {
        core::array::from_fn(|c| self.0[c] + f64::from(offset.to_array()[c]))
    }

    #[inline]
    pub fn less(self, other: Self) -> Vec3 {
        core::array::from_fn(|c| (self.0[c] - other.0[c]) as f32).into()
    }

    /// As floats, if that loses nothing. Adding those gives the bits of adding in `f64`.
    #[inline]
    pub fn narrow(self) -> Option<Vec3> {
        let narrow = self.0.map(|x| x as f32);
        (narrow.map(f64::from) == self.0).then(|| narrow.into())
    }
}

/// Affine matrices to read: a [`Grid`] of [`Mat3x4`], or of [`Mat4`] whose last row is ignored.
#[derive(Clone, Copy, Debug)]
pub struct AffineGrid<'a>(Grid<'a, Mat3x4>);

/// Affine matrices to write: a [`GridMut`] of [`Mat3x4`] or of [`Mat4`].
#[derive(Clone, Copy, Debug)]
pub struct AffineGridMut<'a> {
    pub(crate) top: GridMut<'a, Mat3x4>,
    whole: Option<GridMut<'a, Mat4>>,
    order: Order,
}

/// Where the floats of a matrix are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    /// Back to back by columns.
    Columns,
    /// Back to back by rows.
    Rows,
    Other,
}

fn order(pointers: &[*mut u8], double: bool) -> Order {
    let rows = pointers.len() / 4;
    let lies = |down: usize, along: usize| {
        let entry = |row: usize, column: usize| {
            pointers[0].wrapping_add((row * down + column * along) * FLOAT)
        };
        !double
            && (0..4).all(|column| {
                (0..rows).all(|row| pointers[column * rows + row] == entry(row, column))
            })
    };
    if lies(1, rows) {
        Order::Columns
    } else if lies(4, 1) {
        Order::Rows
    } else {
        Order::Other
    }
}

fn top_rows<'a>(grid: Grid<'a, Mat4>) -> Grid<'a, Mat3x4> {
    let Raw { pointers, spacing, len, .. } = grid.first_row;
    let row = Raw::new(core::array::from_fn(|c| pointers[c / 3 * 4 + c % 3]), spacing, len);
    // SAFETY: it is the same grid with fewer components.
    unsafe { Grid::from_raw(row, grid.rows, grid.outer_stride) }
}

impl<'a> From<Grid<'a, Mat3x4>> for AffineGrid<'a> {
    fn from(grid: Grid<'a, Mat3x4>) -> Self {
        Self(grid)
    }
}

impl<'a> From<Grid<'a, Mat4>> for AffineGrid<'a> {
    fn from(grid: Grid<'a, Mat4>) -> Self {
        Self(top_rows(grid))
    }
}

impl<'a, T: Value> From<GridMut<'a, T>> for AffineGrid<'a>
where
    Self: From<Grid<'a, T>>,
{
    fn from(both: GridMut<'a, T>) -> Self {
        both.0.into()
    }
}

impl<'a> From<AffineGridMut<'a>> for AffineGrid<'a> {
    fn from(both: AffineGridMut<'a>) -> Self {
        Self(both.top.0)
    }
}

impl<'a> From<GridMut<'a, Mat3x4>> for AffineGridMut<'a> {
    fn from(top: GridMut<'a, Mat3x4>) -> Self {
        let raw = &top.0.first_row;
        Self { top, whole: None, order: order(&raw.pointers, raw.spacing.double) }
    }
}

impl<'a> From<GridMut<'a, Mat4>> for AffineGridMut<'a> {
    fn from(whole: GridMut<'a, Mat4>) -> Self {
        let raw = &whole.0.first_row;
        let order = order(&raw.pointers, raw.spacing.double);
        Self { top: GridMut(top_rows(whole.0)), whole: Some(whole), order }
    }
}

impl AffineGrid<'_> {
    /// (rows, columns), with `ANY` for a shared dimension.
    pub(crate) fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    pub(crate) fn expect_shape(&self, rows: usize, columns: usize) -> Result<()> {
        ErrorKind::JointCountMismatch.unless(self.0.columns().is_none_or(|own| own == columns))?;
        self.0.expect_shape(rows, columns)
    }

    /// The first translation of a row if a float cannot hold it, else zero.
    pub(crate) fn far_origin(&self, row: usize) -> Result<Origin> {
        let [.., x, y, z] = self.0.row(row)?.get_f64(0).unwrap_or_default();
        Ok(Some(Origin([x, y, z]))
            .filter(|far| far.narrow().is_none() && self.0.first_row.spacing.double)
            .unwrap_or_default())
    }

    /// Fills `out` from a row, less `origin`, which is zero for floats.
    pub(crate) fn read(&self, row: usize, out: &mut [Affine], origin: Origin) -> Result<()> {
        let view = self.0.row(row)?;
        let raw = &view.raw;
        for (index, matrix) in out.iter_mut().enumerate().take(raw.len) {
            *matrix = if raw.spacing.double {
                let exact = view.get_f64(index).unwrap_or_default();
                affine(|c| (exact[c] - if c < 9 { 0.0 } else { origin.0[c - 9] }) as f32)
            } else {
                let offset = raw.spacing.offset(index);
                // SAFETY: the element exists, and is of floats.
                affine(|c| unsafe { raw.pointers[c].add(offset).cast::<f32>().read() })
            };
        }
        Ok(())
    }
}

impl AffineGridMut<'_> {
    /// (rows, columns)
    pub(crate) fn shape(&self) -> (usize, usize) {
        self.top.0.shape()
    }

    /// A row, if it is of whole matrices by columns, which need no rearranging.
    #[inline]
    pub(crate) fn plain_row(&self, row: usize, origin: Origin) -> Option<PlainRow<'_>> {
        let (grid, raw) = (&self.top.0, &self.top.0.first_row);
        let plain = self.order == Order::Columns && self.whole.is_some() && raw.spacing.lanes == 1;
        let origin = origin.narrow().filter(|_| plain && row < grid.rows)?;
        let (start, stride) =
            (raw.pointers[0].wrapping_add(row * grid.outer_stride), raw.spacing.stride);
        let ahead = if row + 1 < grid.rows { grid.outer_stride } else { 0 };
        // SAFETY: the row exists, and `order` found each matrix to be 16 adjacent floats.
        Some(unsafe { PlainRow::new(start, stride, raw.len, ahead, origin) })
    }

    /// Writes `matrices`, moved by `origin`, to a row from column `first`.
    pub(crate) fn write(
        &self,
        row: usize,
        first: usize,
        matrices: &[Affine],
        origin: Origin,
    ) -> Result<()> {
        let raw = self.top.row(row)?.raw;
        ErrorKind::Internal.unless(first <= raw.len && matrices.len() <= raw.len - first)?;
        let narrow =
            origin.narrow().filter(|_| self.order != Order::Other && raw.spacing.lanes == 1);
        let Some(Vec3 { x, y, z }) = narrow else {
            return self.write_exactly(row, first, matrices, origin);
        };
        let (shift, stride) = (f32x4::from([x, y, z, 0.0]), raw.spacing.stride);
        let start = raw.pointers[0].wrapping_add(first * stride);
        // SAFETY: the columns exist, and `order` found each to be 12 or 16 adjacent floats.
        unsafe {
            match (self.order, self.whole.is_some()) {
                (Order::Columns, true) => write_each(start, stride, matrices, shift, |m| m),
                (Order::Columns, false) => write_each(start, stride, matrices, shift, |m| {
                    m.map(|column| {
                        <[f32; 3]>::try_from(&column.as_array()[..3]).unwrap_or_default()
                    })
                }),
                (_, true) => write_each(start, stride, matrices, shift, f32x4::transpose),
                (_, false) => write_each(start, stride, matrices, shift, |m| {
                    let [x, y, z, _] = f32x4::transpose(m);
                    [x, y, z]
                }),
            }
        }
        Ok(())
    }

    /// Completes the 4x4 matrices of a row whose `top` has been written.
    pub(crate) fn write_last_rows(&self, row: usize) -> Result<()> {
        let Some(whole) = self.whole else { return Ok(()) };
        let raw = whole.row(row)?.raw;
        for offset in (0..raw.len).map(|index| raw.spacing.offset(index)) {
            for (column, entry) in [0.0, 0.0, 0.0, 1.0].into_iter().enumerate() {
                let place = raw.pointers[4 * column + 3].wrapping_add(offset);
                // SAFETY: it is a component of an element of a mutable view.
                unsafe { write_float(place, raw.spacing.double, entry) };
            }
        }
        Ok(())
    }

    fn write_exactly(
        &self,
        row: usize,
        first: usize,
        matrices: &[Affine],
        origin: Origin,
    ) -> Result<()> {
        let (top, whole) =
            (self.top.row(row)?, self.whole.map(|whole| whole.row(row)).transpose()?);
        for (index, matrix) in (first..).zip(matrices) {
            let mut exact = affine(|c| matrix[c / 3][c % 3]).map(|column| column.map(f64::from));
            (0..3).for_each(|axis| exact[3][axis] += origin.0[axis]);
            match whole {
                Some(whole) => whole.set_f64(index, bytemuck::cast(exact))?,
                None => top.set_f64(index, core::array::from_fn(|c| exact[c / 3][c % 3]))?,
            }
        }
        Ok(())
    }
}

/// # Safety
/// An `M` is writable for each of `matrices`, `stride` apart.
#[inline(always)]
unsafe fn write_each<M>(
    start: *mut u8,
    stride: usize,
    matrices: &[Affine],
    shift: f32x4,
    arrange: impl Fn([f32x4; 4]) -> M,
) {
    let top: f32x4 = bytemuck::cast([u32::MAX, u32::MAX, u32::MAX, 0]);
    for (index, &[x, y, z, w]) in matrices.iter().enumerate() {
        // Products can leave −0 or NaN in the last row.
        let [x, y, z, w] = [x.into(), y.into(), z.into(), f32x4::from(w) + shift]
            .map(|column: f32x4| column & top);
        let matrix = arrange([x, y, z, w | f32x4::from([0.0, 0.0, 0.0, 1.0])]);
        // SAFETY: the caller vouches for the place.
        unsafe { start.add(index * stride).cast::<M>().write_unaligned(matrix) };
    }
}
