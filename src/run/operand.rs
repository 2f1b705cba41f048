//! An argument of a loop. It has no value type, so that what handles it is compiled once.

use crate::view::{ANY, Form, Layout, Raw, Spacing};
use crate::{Grid, GridMut, Value, View, ViewMut};
use core::marker::PhantomData;

/// The most components that a value has: those of a 4x4 matrix.
pub const MAX_COMPONENTS: usize = 16;

/// A set of the ways in which a formula can be compiled to address memory.
pub type Paths = u8;
/// Planar memory, addressed through a pointer for each component. Every formula has this path.
pub const PLANAR: Paths = 1;
/// Blocks in component order, which need only one pointer for each operand.
pub const BLOCKS: Paths = 2;
/// Separate arrays, which all advance by the same offset.
pub const ARRAYS: Paths = 4;
/// Vectors and quaternions back to back, transposed in registers.
pub const PACKED: Paths = 8;

/// Which elements are the same memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    Nothing,
    Rows,
    /// A shared input or a discarded output, for which one group stands in.
    Everything,
}

/// Element `(row, i)` of a component is `row * outer_stride + spacing.offset(i)` after its pointer.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub pointers: &'a [*mut u8],
    pub layout: &'a Layout,
    pub rows: usize,
    pub outer_stride: usize,
    /// The paths that can use its memory as it is.
    pub paths: Paths,
    pub repeats: Repeats,
}

/// An operand of `T`s that can be read, and written too if `OUT`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Typed<'a, T, const OUT: bool>(pub Operand<'a>, PhantomData<T>);

impl<'a, T: Value, const OUT: bool> Typed<'a, T, OUT> {
    #[inline(always)]
    fn new(raw: &'a Raw<T>, rows: usize, outer_stride: usize) -> Self {
        let stand_in = if OUT { Form::Discarded } else { Form::Shared };
        let is_stood_in = raw.layout.form == stand_in && outer_stride == 0;
        // A table takes fewer instructions than a match.
        let table = const { &paths_by_form(T::COUNT, OUT) };
        let is_per_row = raw.layout.form == stand_in && outer_stride != 0;
        let paths = if is_per_row { 0 } else { table[raw.layout.form as usize] };
        let repeats = if is_stood_in { Repeats::Everything } else { Repeats::Nothing };
        let (pointers, layout) = (raw.pointers.as_ref(), &raw.layout);
        Self(Operand { pointers, layout, rows, outer_stride, paths, repeats }, PhantomData)
    }
}

/// The paths that can use each form of view as it is, or a group that stands in for it.
const fn paths_by_form(components: usize, is_output: bool) -> [Paths; Form::Other as usize + 1] {
    let mut paths = [0; _];
    paths[Form::Numbers as usize] = PLANAR | BLOCKS | ARRAYS | PACKED;
    paths[Form::Arrays as usize] = PLANAR | ARRAYS;
    paths[Form::Blocks as usize] = PLANAR | BLOCKS | if components == 1 { PACKED } else { 0 };
    paths[Form::ShuffledBlocks as usize] = PLANAR;
    paths[Form::Packed as usize] = PACKED;
    paths[if is_output { Form::Discarded } else { Form::Shared } as usize] =
        PLANAR | BLOCKS | PACKED;
    paths
}

/// A view of `T`s that can be read, and written too if `OUT`. It is quicker to pass than an operand.
#[derive(Clone, Copy)]
pub struct Borrowed<'a, T: Value, const OUT: bool>(&'a Raw<T>);

impl<'a, T: Value, const OUT: bool> Borrowed<'a, T, OUT> {
    #[inline(always)]
    pub fn operand(self) -> Typed<'a, T, OUT> {
        Typed::new(self.0, 1, 0)
    }
}

impl<'a, T: Value> From<&'a View<'_, T>> for Borrowed<'a, T, false> {
    #[inline(always)]
    fn from(view: &'a View<'_, T>) -> Self {
        Self(&view.raw)
    }
}

impl<'a, T: Value> From<&'a ViewMut<'_, T>> for Borrowed<'a, T, true> {
    #[inline(always)]
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        Self(&view.raw)
    }
}

impl<'a, T: Value> From<&'a View<'_, T>> for Typed<'a, T, false> {
    #[inline(always)]
    fn from(view: &'a View<'_, T>) -> Self {
        Self::new(&view.raw, 1, 0)
    }
}

impl<'a, T: Value> From<&'a ViewMut<'_, T>> for Typed<'a, T, true> {
    #[inline(always)]
    fn from(view: &'a ViewMut<'_, T>) -> Self {
        Self::new(&view.raw, 1, 0)
    }
}

impl<'a, T: Value> From<&'a Grid<'_, T>> for Typed<'a, T, false> {
    #[inline(always)]
    fn from(grid: &'a Grid<'_, T>) -> Self {
        let mut typed = Self::new(&grid.first_row, grid.rows, grid.outer_stride);
        if grid.outer_stride == 0 && typed.0.repeats == Repeats::Nothing {
            (typed.0.repeats, typed.0.paths) = (Repeats::Rows, 0);
        }
        typed
    }
}

impl<'a, T: Value> From<&'a GridMut<'_, T>> for Typed<'a, T, true> {
    #[inline(always)]
    fn from(GridMut(grid): &'a GridMut<'_, T>) -> Self {
        Self::new(&grid.first_row, grid.rows, grid.outer_stride)
    }
}

/// An optional output.
impl<'a, T: Value> From<&'a Option<GridMut<'_, T>>> for Typed<'a, T, true> {
    #[inline(always)]
    fn from(grid: &'a Option<GridMut<'_, T>>) -> Self {
        const NOWHERE: &[*mut u8] = &[core::ptr::null_mut(); MAX_COMPONENTS];
        let discarded = Operand {
            pointers: &NOWHERE[..T::COUNT],
            layout: &Layout {
                spacing: Spacing { stride: 0, lanes: 1, double: false },
                len: ANY,
                form: Form::Discarded,
            },
            rows: ANY,
            outer_stride: 0,
            paths: PLANAR | BLOCKS | PACKED,
            repeats: Repeats::Everything,
        };
        grid.as_ref().map_or(Self(discarded, PhantomData), Self::from)
    }
}
