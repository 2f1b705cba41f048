//! Any four elements of a view or a grid as lanes of doubles, without narrowing them.

use crate::simd::{DOUBLES, DoubleLanes, each};
use crate::view::{Form, Raw, read_float};
use crate::{Grid, Value, View, ViewMut};
use core::marker::PhantomData;

/// An index for each lane.
pub type LaneIndices = [usize; DOUBLES];

/// Reads a view or a grid into lanes of doubles. An index beyond the end stands for the last one.
pub struct DoubleReader<'a, T: Value> {
    first_row: Raw<T>,
    outer_stride: usize,
    last_row: usize,
    /// The one value for all, read before any output can overwrite it; zeros if there are none.
    only: Option<T::Array<f64>>,
    memory: PhantomData<Grid<'a, T>>,
}

impl<'a, T: Value> DoubleReader<'a, T> {
    pub fn of_view(view: View<'a, T>) -> Self {
        Self::of_grid(Grid::shared(view))
    }

    pub fn of_grid(grid: Grid<'a, T>) -> Self {
        let first = grid.row(0).ok().and_then(|row| row.get_f64(0));
        let is_one = grid.is_per_row() && grid.outer_stride == 0;
        Self {
            first_row: grid.first_row,
            outer_stride: grid.outer_stride,
            last_row: grid.rows.saturating_sub(1),
            only: (is_one || first.is_none()).then(|| first.unwrap_or(T::repeat(0.0))),
            memory: PhantomData,
        }
    }

    /// Whether every element is the same.
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.only.is_some()
    }

    /// An element of the first row in each lane.
    #[inline(always)]
    pub fn along<D: DoubleLanes>(&self, columns: LaneIndices) -> T::Lanes<D> {
        self.at([0; DOUBLES], columns)
    }

    /// The same column of a different row in each lane.
    #[inline(always)]
    pub fn down<D: DoubleLanes>(&self, rows: LaneIndices, column: usize) -> T::Lanes<D> {
        // With one address for all lanes, the compiler reads it once.
        if self.outer_stride == 0 {
            self.at([0; DOUBLES], [column; DOUBLES])
        } else {
            self.at(rows, [column; DOUBLES])
        }
    }

    #[inline(always)]
    pub fn at<D: DoubleLanes>(&self, rows: LaneIndices, columns: LaneIndices) -> T::Lanes<D> {
        let mut value = T::repeat(D::zero());
        if let Some(only) = &self.only {
            for c in 0..T::COUNT {
                value[c] = D::splat(only[c]);
            }
            return T::assemble(value);
        }
        let Raw { pointers, layout } = &self.first_row;
        let rows = each!(DOUBLES, |i| rows[i].min(self.last_row).wrapping_mul(self.outer_stride));
        let columns = each!(DOUBLES, |i| columns[i].min(layout.len - 1));
        // SAFETY: there are elements, since `only` is not set, and the indices were cut to them.
        unsafe {
            if T::COUNT > 1 && layout.form == Form::Packed {
                let starts = each!(DOUBLES, |i| pointers[0]
                    .add(rows[i])
                    .cast::<f32>()
                    .add(columns[i] * T::COUNT));
                for c in 0..T::COUNT {
                    value[c] = D::from_floats(each!(DOUBLES, |i| starts[i].add(c).read()));
                }
                return T::assemble(value);
            }
            let offsets =
                each!(DOUBLES, |i| rows[i].wrapping_add(layout.spacing.offset(columns[i])));
            if layout.spacing.double {
                for c in 0..T::COUNT {
                    let lanes = each!(DOUBLES, |i| read_float(pointers[c].add(offsets[i]), true));
                    value[c] = D::from_doubles(lanes);
                }
            } else {
                for c in 0..T::COUNT {
                    let lanes =
                        each!(DOUBLES, |i| pointers[c].add(offsets[i]).cast::<f32>().read());
                    value[c] = D::from_floats(lanes);
                }
            }
        }
        T::assemble(value)
    }
}

/// Writes each lane to its element of `out`, if there is one.
#[inline(always)]
pub fn write<T: Value, D: DoubleLanes>(
    out: &ViewMut<'_, T>,
    indices: LaneIndices,
    value: T::Lanes<D>,
) {
    let value = T::split(value);
    let Raw { pointers, layout } = &out.raw;
    let (spacing, len) = (layout.spacing, layout.len);
    if T::COUNT == DOUBLES
        && matches!(layout.form, Form::Packed | Form::Records | Form::DoubleRecords)
    {
        let records = D::transpose(each!(DOUBLES, |c| value[c % T::COUNT]));
        for lane in 0..DOUBLES {
            if indices[lane] < len {
                // SAFETY: the element exists, and its four components are adjacent and in order.
                unsafe {
                    let to = pointers[0].add(indices[lane] * spacing.stride);
                    if spacing.double {
                        to.cast::<[f64; DOUBLES]>().write(records[lane].to_doubles());
                    } else {
                        to.cast::<[f32; DOUBLES]>().write(records[lane].to_floats());
                    }
                }
            }
        }
    } else if layout.form != Form::Discarded {
        let mut lanes = T::repeat([0.0; DOUBLES]);
        for c in 0..T::COUNT {
            lanes[c] = value[c].to_doubles();
        }
        write_singly(out, indices, &lanes);
    }
}

#[inline(never)]
fn write_singly<T: Value>(
    out: &ViewMut<'_, T>,
    indices: LaneIndices,
    lanes: &T::Array<[f64; DOUBLES]>,
) {
    let (raw, mut element) = (out.raw, T::repeat(0.0));
    for lane in 0..DOUBLES {
        for c in 0..T::COUNT {
            element[c] = lanes[c][lane];
        }
        if raw.has(indices[lane]) {
            // SAFETY: the element exists, and the memory of a mutable view is writable.
            unsafe { raw.write(indices[lane], element) };
        }
    }
}
