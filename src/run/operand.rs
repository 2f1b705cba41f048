//! An argument of a loop. It has no value type, so that what handles it is compiled once.

use super::paths::{Paths, paths_for, stand_in_form};
use crate::view::{ANY, Form, Layout, Raw, Spacing};
use crate::{Grid, GridMut, Value, View, ViewMut};
use core::marker::PhantomData;

/// The most components that a value has: those of a 4x4 matrix.
pub const MAX_COMPONENTS: usize = 16;

/// Which elements are the same memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    Nothing,
    Rows,
    /// A shared input or a discarded output, which is the same for every element.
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
        let repeats = match (outer_stride, raw.layout.form == stand_in_form::<OUT>()) {
            (0, true) => Repeats::Everything,
            _ => Repeats::Nothing,
        };
        let paths = paths_for::<OUT>(&raw.layout, T::COUNT);
        let (pointers, layout) = (raw.pointers.as_ref(), &raw.layout);
        Self(Operand { pointers, layout, rows, outer_stride, paths, repeats }, PhantomData)
    }
}

/// A view of `T`s that can be read, and written too if `OUT`. It is quicker to pass than an operand.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Borrowed<'a, T: Value, const OUT: bool>(&'a Raw<T>);

impl<'a, T: Value, const OUT: bool> Borrowed<'a, T, OUT> {
    #[inline(always)]
    pub fn raw(self) -> &'a Raw<T> {
        self.0
    }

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
        let layout = &Layout {
            spacing: Spacing { stride: 0, lanes: 1, double: false },
            len: ANY,
            form: Form::Discarded,
        };
        let discarded = Operand {
            pointers: &NOWHERE[..T::COUNT],
            layout,
            rows: ANY,
            outer_stride: 0,
            paths: paths_for::<true>(layout, T::COUNT),
            repeats: Repeats::Everything,
        };
        grid.as_ref().map_or(Self(discarded, PhantomData), Self::from)
    }
}
