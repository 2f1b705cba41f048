//! Makes each kind of argument from its type: views in any layout, with guards in every gap.

use super::case::{Case, Slot};
use quatkern::ffi::*;
use std::ptr::null_mut;

/// What the elements of a view hold, unless a wild case spoils them.
#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    Rotations,
    Signed,
    /// Between 0 and 1, which suits weights, parameters, durations and scales.
    Positive,
    /// Rising numbers, for key times.
    Rising,
    /// Matrices of this many rows and columns.
    Matrices(usize, usize),
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
    /// What the elements hold. `None` gives what is usual for the type.
    pub values: Option<Values>,
}

pub trait Argument: Sized {
    fn make(case: &Case, shape: Shape) -> Self;
}

impl Case<'_> {
    /// A view of `count` elements, a grid of `rows` by `count`, or a struct.
    pub fn any<T: Argument>(&self) -> T {
        self.grid(self.rows, self.count)
    }

    pub fn view<T: Argument>(&self, count: usize) -> T {
        self.grid(self.rows, count)
    }

    pub fn grid<T: Argument>(&self, rows: usize, columns: usize) -> T {
        T::make(self, Shape { rows, columns, values: None })
    }

    pub fn holding<T: Argument>(&self, values: Values, rows: usize, columns: usize) -> T {
        T::make(self, Shape { rows, columns, values: Some(values) })
    }

    pub fn all<T: Argument>(&self, values: Values) -> T {
        self.holding(values, self.rows, self.count)
    }

    /// Sometimes leaves an optional argument out.
    pub fn optional<T: Default>(&self, argument: T) -> T {
        if self.one_in(3) { T::default() } else { argument }
    }

    /// A pointer that may be null, and sometimes is.
    pub fn nullable<T>(&self, pointer: *const T) -> *mut T {
        if self.one_in(8) { null_mut() } else { pointer.cast_mut() }
    }

    pub fn struct_size<T>(&self) -> u32 {
        // Which fields a short struct has depends on the target, so the hashes get none.
        let short = if cfg!(test) { 8 } else { 6 };
        if self.misbehaves(20) { self.pick(&[0, 3, short]) } else { size_of::<T>() as u32 }
    }

    pub fn element(&self, values: Values, index: usize, value: &mut [f64]) {
        value.fill_with(|| match values {
            Values::Positive => self.uniform(0.05, 1.0),
            Values::Rising => index as f64 * 0.25 + self.uniform(0.0, 0.2),
            _ => self.uniform(-2.0, 2.0),
        });
        if values == Values::Rotations {
            // Near the identity and near a half turn are where the kernels take their special cases.
            match self.below(8) {
                0 => value[..3].iter_mut().for_each(|c| *c *= 1e-5),
                1 => value[3] *= 1e-5,
                _ => {}
            }
            let length = value.iter().map(|c| c * c).sum::<f64>().sqrt();
            value.iter_mut().for_each(|c| *c /= length);
        }
        self.spoil(value);
    }
}

/// A filled view, before it takes the form of one C struct.
struct Placed {
    first: *mut u8,
    /// The bytes from one component to the next.
    step: usize,
    stride: usize,
    lanes: u32,
    element: u32,
    outer_stride: usize,
}

fn place(case: &Case, shape: Shape, values: Values, components: usize, output: bool) -> Placed {
    let layout = case.common_layout.unwrap_or_else(|| case.below(1 << 16));
    let double = layout.is_multiple_of(7);
    let size = if double { 8 } else { 4 };
    let (lanes, step, mut stride) = match layout % 6 {
        0 => (1, size * (shape.columns + 1), size),
        1 => (1, size, size * (components + 3)),
        2 => (4, 4 * size, 4 * size * (components + 6)),
        3 => (8, 8 * size, 8 * size * components),
        _ => (1, size, size * components),
    };
    let shared = |one_in| !output && values != Values::Rising && case.one_in(one_in);
    if lanes == 1 && shared(12) {
        stride = 0;
    }
    let offset = |i: usize, c: usize| i / lanes * stride + i % lanes * size + c * step;
    let row_bytes = offset(shape.columns.next_multiple_of(lanes), 0).max(components * step);
    let outer_stride = if shared(12) { 0 } else { row_bytes + size * case.below(2) };

    let (mut numbers, mut value) = (Vec::new(), vec![0.0; components]);
    for row in 0..shape.rows {
        for i in 0..shape.columns {
            // Outputs are filled too, for the calls that work in place.
            case.element(values, i, &mut value);
            let slot = |c| Slot { offset: row * outer_stride + offset(i, c), double };
            numbers.extend((0..components).map(|c| (slot(c), value[c])));
        }
    }
    let outputs = numbers.iter().filter(|_| output).map(|(slot, _)| *slot).collect();
    let first = case.allocate(shape.rows * outer_stride + row_bytes, outputs, |first| {
        for (slot, number) in numbers {
            // SAFETY: the buffer covers every row, and each offset is a multiple of the size.
            unsafe {
                match double {
                    true => first.add(slot.offset).cast::<f64>().write(number),
                    false => first.add(slot.offset).cast::<f32>().write(number as f32),
                }
            }
        }
    });
    let element = if double { QK_F64 } else { QK_F32 };
    let mut placed = Placed { first, step, stride, lanes: lanes as u32, element, outer_stride };
    if case.misbehaves(60) {
        match case.below(5) {
            0 => (placed.first, placed.step) = (null_mut(), 0),
            1 => placed.first = first.wrapping_add(1),
            2 => placed.lanes = 0,
            3 => placed.element = 2,
            _ if shape.columns > lanes => placed.stride = usize::MAX - 7,
            _ => {}
        }
    }
    placed
}

macro_rules! views {
    ($($view:ident $grid:ident $output:literal $usual:expr, $fields:tt;)*) => {$(
        impl Argument for $grid {
            fn make(case: &Case, shape: Shape) -> Self {
                let values = shape.values.unwrap_or($usual);
                let placed = place(case, shape, values, views!(@count values $fields), $output);
                let row = views!(@row $view placed values $fields);
                Self { row, outer_stride: placed.outer_stride }
            }
        }

        impl Argument for $view {
            fn make(case: &Case, shape: Shape) -> Self {
                $grid::make(case, Shape { rows: 1, ..shape }).row
            }
        }
    )*};
    (@count $values:ident []) => { matrix_size($values).0 * matrix_size($values).1 };
    (@count $values:ident [$($field:ident $index:literal),+]) => { [$($index),+].len() };
    (@row $view:ident $p:ident $values:ident []) => {
        $view {
            first: $p.first.cast(),
            row_stride: $p.step,
            column_stride: $p.step * matrix_size($values).0,
            stride: $p.stride,
            lanes: $p.lanes,
            element: $p.element,
        }
    };
    (@row $view:ident $p:ident $values:ident [$($field:ident $index:literal),+]) => {{
        let component = |index: usize| $p.first.wrapping_add(index * $p.step).cast();
        $view { $($field: component($index),)+ stride: $p.stride, lanes: $p.lanes, element: $p.element }
    }};
}

fn matrix_size(values: Values) -> (usize, usize) {
    let Values::Matrices(rows, columns) = values else { panic!("matrices need a size") };
    (rows, columns)
}

views! {
    qk_quats qk_quat_grid false Values::Rotations, [x 0, y 1, z 2, w 3];
    qk_quats_mut qk_quat_grid_mut true Values::Rotations, [x 0, y 1, z 2, w 3];
    qk_vec3s qk_vec3_grid false Values::Signed, [x 0, y 1, z 2];
    qk_vec3s_mut qk_vec3_grid_mut true Values::Signed, [x 0, y 1, z 2];
    qk_floats qk_float_grid false Values::Positive, [value 0];
    qk_floats_mut qk_float_grid_mut true Values::Positive, [value 0];
    qk_matrices qk_matrix_grid false Values::Matrices(3, 3), [];
    qk_matrices_mut qk_matrix_grid_mut true Values::Matrices(3, 3), [];
}

macro_rules! transforms {
    ($($struct:ident),*) => {$(
        impl Argument for $struct {
            fn make(case: &Case, Shape { rows, columns, .. }: Shape) -> Self {
                Self {
                    rotations: case.grid(rows, columns),
                    translations: case.grid(rows, columns),
                    scales: case.optional(case.holding(Values::Positive, rows, columns)),
                }
            }
        }
    )*};
}

transforms!(qk_transforms, qk_transforms_mut, qk_poses, qk_poses_mut);

impl Argument for *mut qk_error_info {
    fn make(case: &Case, _: Shape) -> Self {
        case.nullable(case.error_info())
    }
}

/// Info structs, which hold only 32-bit numbers.
macro_rules! infos {
    ($($struct:ident),*) => {$(
        impl Argument for *mut $struct {
            fn make(case: &Case, _: Shape) -> Self {
                let info = $struct { size: case.struct_size::<$struct>(), ..Default::default() };
                case.nullable(case.output(&[info]))
            }
        }
    )*};
}
pub(crate) use infos;

/// Option structs: each with the values of its fields, in terms of a case.
macro_rules! options {
    ($case:ident; $($struct:ident { $($field:ident: $value:expr),* $(,)? })*) => {$(
        impl Argument for *const $struct {
            fn make($case: &Case, _: Shape) -> Self {
                let options = $struct { size: $case.struct_size::<$struct>(), $($field: $value),* };
                $case.nullable($case.input(&[options]))
            }
        }
    )*};
}
pub(crate) use options;
