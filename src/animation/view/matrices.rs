//! Grids of affine matrices, of either shape and major order.

use super::{MatrixRow, Origin};
use crate::animation::kernel::affine::{Affine, affine};
use crate::kernel::matrix::Columns;
use crate::simd::{Flat, Isa, Quad, Quads, dispatch_quads, each};
use crate::view::raw::{FLOAT, Raw};
use crate::view::{Grid, GridMut, Spacing, Value};
use crate::{ErrorKind, Mat3x4, Mat4, Result, Vec3};
use core::fmt;

/// Affine matrices to read: a [`Grid`] of [`Mat3x4`], or of [`Mat4`] whose last row is ignored.
#[derive(Clone, Copy)]
pub struct AffineGrid<'a> {
    /// The first entry of each matrix. A pointer for every entry would make calls slow to set up.
    corners: Grid<'a, f32>,
    /// The distance in bytes to the entry in the next row (`down`), and to that in the next column
    /// (`along`).
    down: usize,
    along: usize,
}

/// Affine matrices to write: a [`GridMut`] of [`Mat3x4`] or of [`Mat4`].
#[derive(Clone, Copy, Debug)]
pub struct AffineGridMut<'a> {
    matrices: AffineGrid<'a>,
    has_last_row: bool,
}

impl<'a> AffineGrid<'a> {
    /// # Safety
    /// For each element of `corners`, the entries at `row * down + column * along` bytes from it
    /// must be readable for `'a`, for three rows and four columns.
    #[inline(always)]
    pub(crate) unsafe fn from_corners(corners: Grid<'a, f32>, down: usize, along: usize) -> Self {
        Self { corners, down, along }
    }

    #[inline(always)]
    fn of<T: Value>(grid: Grid<'a, T>) -> Self {
        let (row, entries) = (grid.first_row.picked(|_| 0), grid.first_row.pointers);
        let offset = |entry: usize| entries[entry].addr().wrapping_sub(entries[0].addr());
        // SAFETY: `corners` is the first component of a valid grid, so it is a valid grid too. The
        // entries of a matrix are evenly spaced, so the two offsets reach exactly those of `grid`.
        unsafe {
            let corners = Grid::from_raw(row, grid.rows, grid.outer_stride);
            Self::from_corners(corners, offset(1), offset(T::COUNT / 4))
        }
    }

    /// A grid with a pointer for every entry.
    ///
    /// # Safety
    /// `T` must be [`Mat3x4`], or [`Mat4`] if the matrices are known to have a fourth row.
    #[inline]
    unsafe fn entries<T: Value>(&self) -> Grid<'a, T> {
        debug_assert!(matches!(T::COUNT, 12 | 16));
        let (Raw { pointers: [corner], layout }, height) = (self.corners.first_row, T::COUNT / 4);
        let mut pointers = T::repeat(corner);
        for c in 0..T::COUNT {
            pointers[c] = corner.wrapping_add(c % height * self.down + c / height * self.along);
        }
        let row = Raw::new(pointers, layout.spacing, layout.len);
        // SAFETY: `from_corners` requires the top three rows of each matrix, and the caller
        // guarantees the fourth if `T` has one.
        unsafe { Grid::from_raw(row, self.corners.rows, self.corners.outer_stride) }
    }

    pub(crate) fn top_rows(&self) -> Grid<'a, Mat3x4> {
        // SAFETY: the type is `Mat3x4`, and every affine matrix has those three rows.
        unsafe { self.entries() }
    }

    /// The numbers of rows and of columns, with `ANY` for a dimension that is shared.
    #[inline]
    pub(crate) fn shape(&self) -> (usize, usize) {
        self.corners.shape()
    }

    #[inline]
    pub(crate) fn expect_poses(&self, rows: usize, joints: usize) -> Result<()> {
        self.corners.expect_poses(rows, joints)
    }

    #[inline]
    pub(crate) fn is_double(&self) -> bool {
        self.corners.is_double()
    }

    /// An origin to measure a row's matrices from: the translation of its first matrix if floats
    /// cannot hold that exactly, and otherwise zero.
    pub(crate) fn far_origin(&self, row: usize) -> Result<Origin> {
        if !self.corners.is_double() {
            return Ok(Origin::default());
        }
        let [.., x, y, z] = self.top_rows().row(row)?.get_f64(0).unwrap_or_default();
        Ok(Some(Origin([x, y, z])).filter(|far| far.narrow().is_none()).unwrap_or_default())
    }

    /// A function that reads the matrix in each column of a row, as doubles.
    pub(crate) fn reader_of_doubles(&self, row: usize) -> Result<impl Fn(usize) -> Columns<f64>> {
        let entries = self.top_rows().row(row)?.exact_reader();
        Ok(move |column| bytemuck::cast(entries(column)))
    }

    /// [`Self::read`] for the first row, as it is. Columns of adjacent floats load whole.
    pub(crate) fn read_first_row(&self, isa: Isa, out: &mut [Affine]) -> Result<()> {
        let Raw { pointers: [corner], layout } = self.corners.row(0)?.raw;
        let (Spacing { stride, lanes, double }, along) = (layout.spacing, self.along);
        if lanes != 1 || double || self.down != FLOAT || out.len() > layout.len {
            return self.read(0, out, Origin::default());
        }
        // SAFETY: the row has a matrix for each of `out`, whose columns are three adjacent floats.
        dispatch_quads!(isa, L => unsafe { read_columns::<L>(out, corner, stride, along) });
        Ok(())
    }

    /// Fills `out` from a row, with `origin` subtracted from the translations. For a grid of
    /// floats, `origin` must be zero.
    pub(crate) fn read(&self, row: usize, out: &mut [Affine], origin: Origin) -> Result<()> {
        let Raw { pointers: [corner], layout } = self.corners.row(row)?.raw;
        let Spacing { stride, lanes, double } = layout.spacing;
        if lanes == 1 && !double && (self.down == FLOAT || self.along == FLOAT) {
            let count = out.len().min(layout.len);
            // SAFETY: the row has `count` matrices of floats, `stride` bytes apart. Each arm passes
            // the distances between their entries, with the one that it matched as a constant.
            unsafe {
                match self.down {
                    FLOAT => read_each(&mut out[..count], corner, stride, (FLOAT, self.along)),
                    down => read_each(&mut out[..count], corner, stride, (down, FLOAT)),
                }
            }
            return Ok(());
        }
        let view = self.top_rows().row(row)?;
        for (index, matrix) in out.iter_mut().enumerate().take(view.len()) {
            *matrix = if view.is_double() {
                let exact = view.get_f64(index).unwrap_or_default();
                affine(|c| (exact[c] - if c < 9 { 0.0 } else { origin.0[c - 9] }) as f32)
            } else {
                let offset = view.raw.layout.spacing.offset(index);
                debug_assert!(view.raw.pointers[0].wrapping_add(offset).cast::<f32>().is_aligned());
                // SAFETY: `index` is below the view's length, and this branch is for views of
                // floats.
                affine(|c| unsafe { view.raw.pointers[c].add(offset).cast::<f32>().read() })
            };
        }
        Ok(())
    }
}

impl<'a> AffineGridMut<'a> {
    /// # Safety
    /// The entries of `matrices`, with a fourth row if `has_last_row`, must be writable for `'a`
    /// and must not overlap each other, as those of a `GridMut<'a>`.
    #[inline(always)]
    pub(crate) unsafe fn writing(matrices: AffineGrid<'a>, has_last_row: bool) -> Self {
        Self { matrices, has_last_row }
    }

    /// The numbers of rows and of columns.
    #[inline]
    pub(crate) fn shape(&self) -> (usize, usize) {
        self.matrices.shape()
    }

    pub(crate) fn top_rows(&self) -> GridMut<'a, Mat3x4> {
        GridMut(self.matrices.top_rows())
    }

    #[inline]
    pub(crate) fn is_double(&self) -> bool {
        self.matrices.is_double()
    }

    /// Writes one matrix from doubles.
    pub(crate) fn set_doubles(
        &self,
        row: usize,
        column: usize,
        matrix: Columns<f64>,
    ) -> Result<()> {
        let Some(all_rows) = self.all_rows() else {
            return self.top_rows().row(row)?.set_f64(column, bytemuck::cast(matrix));
        };
        let entry =
            |i: usize| matrix[i / 4].to_array().get(i % 4).copied().unwrap_or(f64::from(i == 15));
        all_rows.row(row)?.set_f64(column, core::array::from_fn(entry))
    }

    /// The matrices as 4x4, or `None` if they are 3x4.
    pub(crate) fn all_rows(&self) -> Option<GridMut<'a, Mat4>> {
        // SAFETY: the closure runs only if the matrices have a fourth row.
        self.has_last_row.then(|| GridMut(unsafe { self.matrices.entries() }))
    }

    /// Whether each matrix is adjacent `f32`s, column by column or else row by row.
    #[inline(always)]
    fn is_dense(&self, by_columns: bool) -> bool {
        let AffineGrid { corners, down, along } = &self.matrices;
        let Spacing { lanes, double, .. } = corners.first_row.layout.spacing;
        let height = 3 + usize::from(self.has_last_row);
        let dense = if by_columns { (FLOAT, height * FLOAT) } else { (4 * FLOAT, FLOAT) };
        (*down, *along) == dense && lanes == 1 && !double
    }

    /// The `N` rows from `first`, for the quickest way of writing. It is `None` unless the matrices are
    /// 16 adjacent floats by columns, and each origin is given as floats.
    #[inline(always)]
    pub(crate) fn plain_rows<const N: usize>(
        &self,
        first: usize,
        origins: [Option<Vec3>; N],
    ) -> Option<[MatrixRow<'_>; N]> {
        let Grid { first_row: Raw { pointers: [corner], layout }, rows, outer_stride, .. } =
            self.matrices.corners;
        let left = rows.saturating_sub(first);
        (self.has_last_row && self.is_dense(true) && N <= left).then_some(())?;
        let (start, ahead) = (
            corner.wrapping_add(first * outer_stride),
            if N < left { N * outer_stride } else { 0 },
        );
        // SAFETY: the check shows that the rows exist, and that each of their `layout.len` matrices is
        // 16 adjacent floats. They borrow `self`, whose memory is writable.
        Some(each!(N, |row| unsafe {
            let start = start.wrapping_add(row * outer_stride);
            MatrixRow::new(start, layout.spacing.stride, layout.len, ahead, origins[row]?)
        }))
    }

    /// Writes `matrices`, moved by `origin`, to a row from column `first`.
    pub(crate) fn write(
        &self,
        row: usize,
        first: usize,
        matrices: &[Affine],
        origin: Origin,
    ) -> Result<()> {
        let Raw { pointers: [corner], layout } = self.matrices.corners.row(row)?.raw;
        ErrorKind::Internal.unless(first <= layout.len && matrices.len() <= layout.len - first)?;
        let by_columns = self.is_dense(true);
        let Some(Vec3 { x, y, z }) = origin.narrow().filter(|_| by_columns || self.is_dense(false))
        else {
            return self.write_exactly(row, first, matrices, origin);
        };
        let (shift, stride) = (Quad::from([x, y, z, 0.0]), layout.spacing.stride);
        let start = corner.wrapping_add(first * stride);
        let top = |[x, y, z, _]: [f32; 4]| [x, y, z];
        // SAFETY: the check above shows that the row has a matrix for each of `matrices`, and
        // `is_dense` that each is adjacent floats. Each arm writes 16 floats if there is a last
        // row, and otherwise 12.
        unsafe {
            match (by_columns, self.has_last_row) {
                (true, true) => write_each(start, stride, matrices, shift, |m| m),
                (true, false) => {
                    write_each(start, stride, matrices, shift, |m| m.map(|c| top(c.into())))
                }
                (false, true) => write_each(start, stride, matrices, shift, Quad::transpose),
                (false, false) => write_each(start, stride, matrices, shift, |m| {
                    let [x, y, z, _] = Quad::transpose(m);
                    [x, y, z]
                }),
            }
        }
        Ok(())
    }

    /// The general case of [`Self::write`], for any layout. It adds `origin` in `f64`.
    fn write_exactly(
        &self,
        row: usize,
        first: usize,
        matrices: &[Affine],
        origin: Origin,
    ) -> Result<()> {
        let (top, whole) =
            (self.top_rows().row(row)?, self.all_rows().map(|all| all.row(row)).transpose()?);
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

/// Reads matrices whose entries are `down` bytes apart within a column, and `along` within a row.
///
/// # Safety
/// For each index of `out`, the top three rows of such a matrix of floats must be readable at
/// `start + index * stride`.
#[inline(always)]
unsafe fn read_each(
    out: &mut [Affine],
    start: *mut u8,
    stride: usize,
    (down, along): (usize, usize),
) {
    for (index, matrix) in out.iter_mut().enumerate() {
        let entry = |c: usize| start.wrapping_add(index * stride + c % 3 * down + c / 3 * along);
        // SAFETY: the caller guarantees each of the twelve entries.
        *matrix = affine(|c| unsafe { entry(c).cast::<f32>().read() });
    }
}

/// Reads matrices whose columns are `along` bytes apart.
///
/// # Safety
/// For each index of `out`, four such columns of three adjacent floats must be readable at
/// `start + index * stride`.
#[inline(always)]
unsafe fn read_columns<L: Quads>(out: &mut [Affine], start: *mut u8, stride: usize, along: usize) {
    let last_row = affine(|_| 0.0);
    for index in 0..out.len() {
        for part in 0..4 / L::QUADS {
            let (from, first) =
                (start.wrapping_add(index * stride + part * L::QUADS * along), part * L::WIDTH);
            // SAFETY: the caller guarantees these columns.
            let columns = unsafe {
                L::read_triples(
                    #[inline(always)]
                    |quad| from.add(quad * along).cast(),
                )
            };
            columns
                .or_bits(L::load(&last_row.flat()[first..]))
                .store(&mut out[index].flat_mut()[first..]);
        }
    }
}

/// Writes each matrix with `shift` added to its translation, in the form that `arrange` gives it.
///
/// # Safety
/// For each index of `matrices`, `size_of::<M>()` bytes must be writable at
/// `start + index * stride`.
#[inline(always)]
unsafe fn write_each<M>(
    start: *mut u8,
    stride: usize,
    matrices: &[Affine],
    shift: Quad,
    arrange: impl Fn([Quad; 4]) -> M,
) {
    debug_assert!(matrices.len() <= 1 || stride >= size_of::<M>());
    let top: Quad = bytemuck::cast([u32::MAX, u32::MAX, u32::MAX, 0]);
    for (index, &[x, y, z, w]) in matrices.iter().enumerate() {
        // Products can leave −0 or NaN in the last row.
        let [x, y, z, w] =
            [x.into(), y.into(), z.into(), Quad::from(w) + shift].map(|column: Quad| column & top);
        let matrix = arrange([x, y, z, w | Quad::from([0.0, 0.0, 0.0, 1.0])]);
        // SAFETY: the caller guarantees room for an `M` at this index, and the write needs no
        // alignment.
        unsafe { start.add(index * stride).cast::<M>().write_unaligned(matrix) };
    }
}

macro_rules! from_grids_of {
    ($($matrix:ty: $has_last_row:literal),*) => {$(
        impl<'a> From<Grid<'a, $matrix>> for AffineGrid<'a> {
            #[inline]
            fn from(grid: Grid<'a, $matrix>) -> Self {
                Self::of(grid)
            }
        }

        impl<'a> From<GridMut<'a, $matrix>> for AffineGridMut<'a> {
            #[inline]
            fn from(grid: GridMut<'a, $matrix>) -> Self {
                // SAFETY: the entries are those of a `GridMut<'a>`, which has a fourth row just if
                // it is of `Mat4`.
                unsafe { Self::writing(AffineGrid::of(grid.0), $has_last_row) }
            }
        }
    )*};
}

from_grids_of!(Mat3x4: false, Mat4: true);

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
        both.matrices
    }
}

impl fmt::Debug for AffineGrid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AffineGrid").field(&self.top_rows()).finish()
    }
}
