//! The core kernels as a C program calls them, in each layout that it might have.

use crate::data::{clustered, fractions, positive, rotations, vectors};
use crate::work::{Race, Results, floats, work};
use quatkern::ffi::*;
use quatkern::{Quat, Vec3};
use std::ffi::c_void;
use std::marker::PhantomData;

#[derive(Clone, Copy)]
enum Spacing {
    Blocks,
    Arrays,
    Packed,
    /// One member of a struct of ten numbers, as a transform has.
    Fields,
}

/// The name of the contender, how its numbers are spaced, and their type.
type Layout = (&'static str, Spacing, u32);

const LAYOUTS: [Layout; 6] = [
    ("c", Spacing::Blocks, QK_F32),
    ("c_arrays", Spacing::Arrays, QK_F32),
    ("c_packed", Spacing::Packed, QK_F32),
    ("c_fields", Spacing::Fields, QK_F32),
    ("c_doubles", Spacing::Packed, QK_F64),
    ("c_double_fields", Spacing::Fields, QK_F64),
];

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Values in memory that C would own.
struct Foreign<T> {
    _memory: Vec<CacheLine>,
    first: *mut u8,
    len: usize,
    /// In bytes, as is the stride.
    between_components: usize,
    stride: usize,
    lanes: usize,
    element: u32,
    value: PhantomData<T>,
}

fn size_of_element(element: u32) -> usize {
    if element == QK_F64 { 8 } else { 4 }
}

impl<T: bytemuck::Pod> Foreign<T> {
    const COMPONENTS: usize = size_of::<T>() / 4;

    fn new((_, spacing, element): Layout, values: Vec<T>) -> Self {
        let (len, size) = (values.len(), size_of_element(element));
        let [between_components, stride] = match spacing {
            Spacing::Blocks => [8, 8 * Self::COMPONENTS],
            // A cache line apart, so that they do not share sets.
            Spacing::Arrays => [len.next_multiple_of(16) + 16, 1],
            Spacing::Packed => [1, Self::COMPONENTS],
            Spacing::Fields => [1, 10],
        }
        .map(|numbers| numbers * size);
        let lanes = if matches!(spacing, Spacing::Blocks) { 8 } else { 1 };
        let bytes = Self::COMPONENTS * between_components + len.div_ceil(lanes) * stride;
        let mut memory = vec![CacheLine([0; 64]); bytes.div_ceil(64)];
        let (first, value) = (memory.as_mut_ptr().cast(), PhantomData);
        let foreign =
            Self { _memory: memory, first, len, between_components, stride, lanes, element, value };
        for (index, value) in values.iter().enumerate() {
            for (component, number) in floats(value).into_iter().enumerate() {
                let place = foreign.at(index, component);
                // SAFETY: the memory has an aligned place for each component of each element.
                unsafe {
                    match element {
                        QK_F64 => place.cast::<f64>().write(number.into()),
                        _ => place.cast::<f32>().write(number),
                    }
                }
            }
        }
        foreign
    }

    fn at(&self, index: usize, component: usize) -> *mut c_void {
        let element =
            index / self.lanes * self.stride + index % self.lanes * size_of_element(self.element);
        self.first.wrapping_add(element + component * self.between_components).cast()
    }
}

impl<T: bytemuck::Pod> Results for Foreign<T> {
    fn elements(&self) -> Vec<Vec<f32>> {
        // SAFETY: `new` wrote a number to the place of each component of each element.
        let read = |place: *mut c_void| unsafe {
            match self.element {
                QK_F64 => place.cast::<f64>().read() as f32,
                _ => place.cast::<f32>().read(),
            }
        };
        let element = |index| (0..Self::COMPONENTS).map(|c| read(self.at(index, c))).collect();
        (0..self.len).map(element).collect()
    }
}

macro_rules! views {
    ($value:ty, $($view:ident),+ => $fields:tt) => {$(views!(@one $value, $view, $fields);)+};
    (@one $value:ty, $view:ident, {$($field:ident: $component:literal),+}) => {
        impl From<&Foreign<$value>> for $view {
            fn from(values: &Foreign<$value>) -> Self {
                let Foreign { stride, lanes, element, .. } = *values;
                Self { $($field: values.at(0, $component),)+ stride, lanes: lanes as u32, element }
            }
        }
    };
}
views!(Quat, qk_quats, qk_quats_mut => { x: 0, y: 1, z: 2, w: 3 });
views!(Vec3, qk_vec3s, qk_vec3s_mut => { x: 0, y: 1, z: 2 });
views!(f32, qk_floats => { value: 0 });

/// `row!(race, count, layouts, name, export(Output, input = source, …))`
macro_rules! row {
    ($race:expr, $count:expr, $layouts:expr, $name:literal, $export:ident($Out:ty, $($input:ident = $source:ident),+)) => {
        for &layout in $layouts {
            $race.case($name, layout.0, $count, &|count| {
                let mut seeds = 0..;
                $(let $input = Foreign::new(layout, $source(count, seeds.next().unwrap()));)+
                $(let $input = ((&$input).into(), $input);)+
                let out = Foreign::new(layout, vec![<$Out>::default(); count]);
                let view = (&out).into();
                work(out, move |_| {
                    $(let _owned = &$input.1;)+
                    // SAFETY: each view describes `count` elements that this work owns.
                    assert_eq!(unsafe { $export(QK_FASTEST, count, view, $($input.0),+) }, QK_OK)
                })
            });
        }
    };
}

/// The multiply on plain pointers, for the layouts that have one.
fn plain_multiply(race: &mut Race, count: usize) {
    for (name, layout) in ["c_plain", "c_plain_arrays", "c_plain_packed"].into_iter().zip(LAYOUTS) {
        race.case("mul", name, count, &|count| {
            let inputs = [0, 1].map(|seed| Foreign::new(layout, rotations(count, seed)));
            let out = Foreign::new(layout, vec![Quat::IDENTITY; count]);
            let arrays =
                |values: &Foreign<Quat>| [0, 1, 2, 3].map(|c| values.at(0, c).cast::<f32>());
            let [a, b] = inputs.each_ref().map(|input| arrays(input).map(<*mut f32>::cast_const));
            let to = arrays(&out);
            work(out, move |_| {
                let _owned = &inputs;
                // SAFETY: the pointers are to `count` elements in that layout, which this work owns.
                let status = unsafe {
                    match layout.1 {
                        Spacing::Blocks => qk_mul_blocks(QK_FASTEST, count, to[0], a[0], b[0]),
                        Spacing::Arrays => {
                            qk_mul_arrays(QK_FASTEST, count, to.as_ptr(), a.as_ptr(), b.as_ptr())
                        }
                        _ => qk_mul_xyzw(QK_FASTEST, count, to[0], a[0], b[0]),
                    }
                };
                assert_eq!(status, QK_OK);
            })
        });
    }
}

fn multiply_and_slerp(race: &mut Race, count: usize) {
    plain_multiply(race, count);
    let (q, x) = (rotations, fractions);
    row!(race, count, &LAYOUTS, "mul", qk_mul(Quat, a = q, b = q));
    row!(race, count, &LAYOUTS, "slerp", qk_slerp(Quat, a = q, b = q, t = x));
}

pub fn run(race: &mut Race, count: usize) {
    let (q, v, x, blocks) = (rotations, vectors, fractions, &LAYOUTS[..1]);
    let in_lanes = &LAYOUTS[..2];
    multiply_and_slerp(race, count);
    row!(race, count, &LAYOUTS, "rotate", qk_rotate(Vec3, a = q, b = v));
    row!(race, count, &LAYOUTS, "nlerp", qk_nlerp(Quat, a = q, b = q, t = x));
    row!(race, count, blocks, "nlerp_blow", qk_nlerp_blow(Quat, a = q, b = q, t = x));
    row!(race, count, in_lanes, "exp", qk_exp(Quat, a = v));
    row!(race, count, in_lanes, "log", qk_log(Vec3, a = positive));
    row!(race, count, in_lanes, "log_either_sign", qk_log(Vec3, a = q));
    row!(race, count, blocks, "rotation_between", qk_rotation_between(Quat, a = v, b = v));
    race.case("mean", "c", count, &|count| {
        let members = Foreign::new(LAYOUTS[0], clustered(count, 0));
        let (view, equal_weights) = ((&members).into(), qk_floats::default());
        work(Quat::IDENTITY, move |out| {
            let (_owned, out) = (&members, std::ptr::from_mut(out).cast());
            // SAFETY: the view describes `count` elements that this work owns, and `out` is xyzw.
            let status = unsafe {
                qk_mean(QK_FASTEST, count, out, view, equal_weights, std::ptr::null_mut())
            };
            assert_eq!(status, QK_OK);
        })
    });
}

/// Lengths that end inside a block, and the next multiples of eight.
pub fn ragged(race: &mut Race) {
    for count in [1, 7, 8, 23, 24, 31, 32, 67, 72] {
        multiply_and_slerp(race, count);
    }
}
