//! The hand-over from lanes of joints to lanes of characters.

use crate::layout::raw::{FLOAT, Raw, read_float, write_float};
use crate::layout::{Block, Grid, GridMut, Spacing, Value};
use crate::simd::{BLOCK, Lanes};
use crate::{ErrorKind, Result};
use core::cell::Cell;

/// `blocks` is eight poses. Transposes each tile that has the same block of every pose, so that
/// pose `k` comes to hold joint `k` of each group, with a character in each lane; and back.
#[inline(always)]
pub fn transpose_tiles<L: Lanes>(blocks: &mut [Block]) {
    let len = blocks.len() / BLOCK;
    for tile in 0..len {
        let mut turned = [Block([0.0; BLOCK]); BLOCK];
        for part in 0..BLOCK / L::WIDTH {
            for half in 0..2 {
                let row = blocks.as_ptr().wrapping_add(part * L::WIDTH * len + tile).cast::<f32>();
                // SAFETY: these are four floats of block `tile` in `WIDTH` of the eight poses.
                let columns = unsafe { L::read_quads(row.add(4 * half), len * size_of::<Block>()) };
                for i in 0..4 {
                    columns[i].store(&mut turned[4 * half + i].0[part * L::WIDTH..]);
                }
            }
        }
        for pose in 0..BLOCK {
            blocks[pose * len + tile] = turned[pose];
        }
    }
}

/// Rows of `columns` values in blocks of 8. Each starts `skip` blocks into its `row_len` blocks.
pub fn grid_over<T: Value>(
    blocks: &[Cell<Block>],
    row_len: usize,
    skip: usize,
    columns: usize,
) -> Result<GridMut<'_, T>> {
    ErrorKind::Internal
        .unless(row_len > 0 && skip + columns.div_ceil(BLOCK) * T::COUNT <= row_len)?;
    let mut pointers = T::repeat(core::ptr::null_mut());
    for c in 0..T::COUNT {
        pointers[c] = blocks.as_ptr().wrapping_add(skip + c).cast::<u8>().cast_mut();
    }
    let spacing = Spacing { stride: T::COUNT * size_of::<Block>(), lanes: BLOCK, double: false };
    let (row, rows) = (Raw::new(pointers, spacing, columns), blocks.len() / row_len);
    // SAFETY: each row lies within its own cells, as was just checked.
    Ok(unsafe { GridMut::from_raw(row, rows, row_len * size_of::<Block>()) })
}

/// Rows `first..first + L::WIDTH` of a grid, one in each lane.
#[derive(Clone, Copy)]
pub struct Across {
    pub first: usize,
}

impl Across {
    /// The offset of the column in the first row, and how many lanes have a row.
    #[inline(always)]
    fn locate<T: Value, L: Lanes>(
        self,
        grid: &Grid<'_, T>,
        column: usize,
    ) -> Option<(usize, usize)> {
        (self.first < grid.rows && grid.first_row.has(column)).then(|| {
            let offset =
                self.first.wrapping_mul(grid.outer_stride) + grid.first_row.spacing.offset(column);
            (offset, L::WIDTH.min(grid.rows - self.first))
        })
    }

    #[inline(always)]
    fn is_quad<T: Value>(raw: &Raw<T>) -> bool {
        T::COUNT == 4 && (1..4).all(|c| raw.pointers[c] == raw.pointers[0].wrapping_add(c * FLOAT))
    }

    /// Lanes beyond the last row repeat it, and a column that does not exist is zero.
    #[inline(always)]
    pub fn load<T: Value, L: Lanes>(self, grid: &Grid<'_, T>, column: usize) -> T::Lanes<L> {
        let (raw, stride, mut value) = (&grid.first_row, grid.outer_stride, T::repeat(L::zero()));
        let Some((offset, rows)) = self.locate::<T, L>(grid, column) else {
            return T::assemble(value);
        };
        let start = |c: usize| raw.pointers[c].wrapping_add(offset);
        // SAFETY: each arm reads this column of the first `rows` rows, which exist.
        unsafe {
            if rows == 1 || stride == 0 {
                for c in 0..T::COUNT {
                    value[c] = L::splat(read_float(start(c), raw.spacing.double) as f32);
                }
            } else if raw.spacing.double || rows < L::WIDTH {
                for c in 0..T::COUNT {
                    value[c] = L::load(&read_some(start(c), stride, rows, raw.spacing.double));
                }
            } else if Self::is_quad(raw) {
                let columns = L::read_quads(start(0).cast(), stride);
                for c in 0..T::COUNT {
                    value[c] = columns[c];
                }
            } else {
                for c in 0..T::COUNT {
                    let mut lanes = [0.0; BLOCK];
                    for lane in 0..L::WIDTH {
                        lanes[lane] = start(c).add(lane * stride).cast::<f32>().read();
                    }
                    value[c] = L::load(&lanes);
                }
            }
        }
        T::assemble(value)
    }

    /// To the rows that exist.
    #[inline(always)]
    pub fn store<T: Value, L: Lanes>(
        self,
        grid: &GridMut<'_, T>,
        column: usize,
        value: T::Lanes<L>,
    ) {
        let (raw, stride, value) = (&grid.0.first_row, grid.0.outer_stride, T::split(value));
        let Some((offset, rows)) = self.locate::<T, L>(&grid.0, column) else { return };
        let start = |c: usize| raw.pointers[c].wrapping_add(offset);
        // SAFETY: each arm writes this column of the first `rows` rows, which exist.
        unsafe {
            if rows == L::WIDTH && !raw.spacing.double && Self::is_quad(raw) {
                return L::write_quads(
                    [value[0], value[1], value[2], value[3]],
                    start(0).cast(),
                    stride,
                );
            }
            for c in 0..T::COUNT {
                let mut lanes = [0.0; BLOCK];
                value[c].store(&mut lanes);
                for lane in 0..rows {
                    write_float(
                        start(c).add(lane * stride),
                        raw.spacing.double,
                        lanes[lane].into(),
                    );
                }
            }
        }
    }
}

/// # Safety
/// `count` floats, at least one, are readable `stride` apart.
#[inline(never)]
unsafe fn read_some(first: *const u8, stride: usize, count: usize, double: bool) -> [f32; BLOCK] {
    // SAFETY: it is one of the `count`.
    core::array::from_fn(|lane| unsafe {
        read_float(first.add(lane.min(count - 1) * stride), double)
    } as f32)
}
