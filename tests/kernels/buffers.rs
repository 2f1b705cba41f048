//! Memory in each layout, surrounded by guard values, and its views for the C interface.

use quatkern::ffi::*;
use std::cell::Cell;
use std::ffi::c_void;

/// A NaN in either width, so that a stray read shows in the result too.
const GUARD: u32 = 0x7ffa_a5a5;
/// Guard words on each side; even, to keep doubles aligned. The build that runs under valgrind has none,
/// since they would hide a stray read from it.
const MARGIN: usize = if cfg!(quatkern_emulate_avx512) { 0 } else { 18 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Arrays,
    Blocks,
    Packed,
    /// wxyz, zxy, or row-major.
    Rotated,
    Field,
    /// Blocks of 4 within a larger struct, as in ozz.
    FieldOfBlocks,
    OddBlocks,
    /// `Packed`, but always of doubles.
    Doubles,
    /// Blocks of 8 with a gap after each, always of doubles.
    DoubleBlocks,
    OneForAll,
}

use Layout::*;
pub const LAYOUTS: [Layout; 9] =
    [Arrays, Blocks, Packed, Rotated, Field, FieldOfBlocks, OddBlocks, Doubles, DoubleBlocks];

impl Layout {
    pub fn is_always_doubles(self) -> bool {
        matches!(self, Doubles | DoubleBlocks)
    }
}

/// `rows` rows of `len` elements of `components` floats. Distances count 32-bit words.
pub struct Buffer {
    memory: Vec<Cell<u64>>,
    layout: Layout,
    pub components: usize,
    pub len: usize,
    rows: usize,
    lanes: usize,
    width: usize,
    gap: usize,
    stride: usize,
    row_words: usize,
}

impl Buffer {
    pub fn new(layout: Layout, components: usize, len: usize) -> Self {
        Self::with_rows(layout, components, 1, len)
    }

    pub fn with_rows(layout: Layout, components: usize, rows: usize, len: usize) -> Self {
        Self::with_precision(layout, false, components, rows, len)
    }

    /// With `doubles`, any layout holds doubles.
    pub fn with_precision(
        layout: Layout,
        doubles: bool,
        components: usize,
        rows: usize,
        len: usize,
    ) -> Self {
        let (lanes, gap, stride) = match layout {
            Arrays => (1, len + 3, 1),
            Blocks => (8, 8, 8 * components),
            Packed | Rotated | Doubles => (1, 1, components),
            Field => (1, 1, components + 7),
            FieldOfBlocks => (4, 4, 4 * components + 24),
            OddBlocks => (3, 4, 4 * components + 1),
            DoubleBlocks => (8, 8, 8 * components + 1),
            OneForAll => (1, 1, 0),
        };
        let width = if doubles || layout.is_always_doubles() { 2 } else { 1 };
        let (gap, stride) = (gap * width, stride * width);
        let row_words = (len.div_ceil(lanes) * stride + components * gap).next_multiple_of(2);
        let guard = u64::from(GUARD) << 32 | u64::from(GUARD);
        let memory = vec![Cell::new(guard); MARGIN + rows.max(1) * row_words / 2];
        Self { memory, layout, components, len, rows, lanes, width, gap, stride, row_words }
    }

    /// From elements in row order.
    pub fn filled<'a>(self, values: impl IntoIterator<Item = &'a [f32]>) -> Self {
        self.filled_with(values)
    }

    /// [`Self::filled`], from floats or doubles.
    pub fn filled_with<'a, T: Copy + Into<f64> + 'a>(
        self,
        values: impl IntoIterator<Item = &'a [T]>,
    ) -> Self {
        for (i, value) in values.into_iter().take(self.rows * self.len).enumerate() {
            for (c, &component) in value.iter().enumerate() {
                let at = self.word(self.position(i, c));
                // SAFETY: the position is within the memory, which is made of cells.
                unsafe {
                    if self.width == 2 {
                        at.cast::<f64>().write(component.into())
                    } else {
                        at.cast::<f32>().write(component.into() as f32)
                    }
                }
            }
        }
        self
    }

    /// Every component of every element, in row order.
    pub fn values(&self) -> Vec<f32> {
        self.doubles().into_iter().map(|value| value as f32).collect()
    }

    /// [`Self::values`], without rounding.
    pub fn doubles(&self) -> Vec<f64> {
        let read = |at: *mut u32| {
            // SAFETY: the position is within the memory.
            unsafe {
                if self.width == 2 {
                    at.cast::<f64>().read()
                } else {
                    at.cast::<f32>().read().into()
                }
            }
        };
        self.positions().map(|position| read(self.word(position))).collect()
    }

    pub fn guards_are_intact(&self) -> bool {
        let mut words: Vec<u32> =
            bytemuck::pod_collect_to_vec(&self.memory.iter().map(Cell::get).collect::<Vec<_>>());
        self.positions().for_each(|position| words[position..][..self.width].fill(GUARD));
        words.iter().all(|&word| word == GUARD)
    }

    fn positions(&self) -> impl Iterator<Item = usize> {
        (0..self.rows * self.len)
            .flat_map(move |i| (0..self.components).map(move |c| self.position(i, c)))
    }

    fn matrix_rows(&self) -> usize {
        if self.components == 16 { 4 } else { 3 }
    }

    fn slot(&self, component: usize) -> usize {
        let rows = self.matrix_rows();
        match self.layout {
            Rotated if self.components > 4 => {
                component % rows * (self.components / rows) + component / rows
            }
            Rotated => (component + 1) % self.components,
            _ => component,
        }
    }

    fn position(&self, index: usize, component: usize) -> usize {
        let (row, i) = (index / self.len.max(1), index % self.len.max(1));
        let element = i / self.lanes * self.stride + i % self.lanes * self.width;
        MARGIN + row * self.row_words + self.slot(component) * self.gap + element
    }

    fn word(&self, position: usize) -> *mut u32 {
        assert!(position + self.width <= 2 * self.memory.len());
        self.memory.as_ptr().cast::<u32>().cast_mut().wrapping_add(position)
    }

    pub fn start(&self, component: usize) -> *mut c_void {
        self.word(self.position(0, component)).cast()
    }

    pub fn outer_stride(&self) -> usize {
        4 * self.row_words
    }
}

macro_rules! views {
    ($($view:ident),+ => |$buffer:ident| $fields:tt) => {$(views!(@one $view, $buffer, $fields);)+};
    (@one $view:ident, $buffer:ident, {$($field:ident: $value:expr),+}) => {
        impl From<&Buffer> for $view {
            fn from($buffer: &Buffer) -> Self {
                let (lanes, element) = ($buffer.lanes as u32, $buffer.width as u32 - 1);
                Self { $($field: $value,)+ stride: 4 * $buffer.stride, lanes, element }
            }
        }
    };
}

views!(qk_quats, qk_quats_mut => |b| { x: b.start(0), y: b.start(1), z: b.start(2), w: b.start(3) });
views!(qk_vec3s, qk_vec3s_mut => |b| { x: b.start(0), y: b.start(1), z: b.start(2) });
views!(qk_floats, qk_floats_mut => |b| { value: b.start(0) });
views!(qk_matrices, qk_matrices_mut => |b| {
    first: b.start(0),
    row_stride: 4 * b.gap * b.slot(1),
    column_stride: 4 * b.gap * b.slot(b.matrix_rows())
});

macro_rules! grids {
    ($($grid:ident),+) => {$(
        impl From<&Buffer> for $grid {
            fn from(buffer: &Buffer) -> Self {
                Self { row: buffer.into(), outer_stride: buffer.outer_stride() }
            }
        }
    )+};
}

grids!(qk_quat_grid, qk_quat_grid_mut, qk_vec3_grid, qk_float_grid, qk_float_grid_mut);
