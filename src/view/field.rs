//! Views of one field of each struct in a slice.

use super::arguments::{check_writable, describe};
use super::raw::Raw;
use super::{Grid, GridMut, Stored, Value, View, ViewMut};
use core::cell::Cell;

/// A [`View`] of one field of each struct in a slice: `field!(&items, Struct, path.to.field)`.
///
/// The field has a [`Stored`] type. Nothing is copied, and the rest of the struct is not touched.
/// To write another field of the same structs meanwhile, use [`fields_mut!`](crate::fields_mut).
///
/// ```
/// use quatkern::{Kernels, Quat, field};
/// struct Bone { name: &'static str, rotation: [f32; 4] }
/// let bones = [Bone { name: "hip", rotation: [0.0, 0.0, 0.0, 1.0] }];
/// let mean = Kernels::fastest().mean(field!(&bones, Bone, rotation), 1.0)?;
/// assert_eq!(mean.rotation, Quat::IDENTITY);
/// # Ok::<(), quatkern::Error>(())
/// ```
///
/// A field that may be misaligned is refused:
///
/// ```compile_fail,E0793
/// #[repr(C, packed)]
/// struct Tight { flag: u8, rotation: [f32; 4] }
/// let items: [Tight; 0] = [];
/// let _: quatkern::Quats = quatkern::field!(&items, Tight, rotation);
/// ```
#[macro_export]
macro_rules! field {
    ($items:expr, $struct:ty, $($path:tt)+) => {
        $crate::__field_of!($struct, $($path)+).view($items)
    };
}

/// A [`ViewMut`] of one field of each struct in a slice: `field_mut!(&mut items, Struct, field)`.
///
/// It borrows the whole slice. To read one field while writing another, use
/// [`fields_mut!`](crate::fields_mut). A slice of [`Cell`]s is accepted too.
#[macro_export]
macro_rules! field_mut {
    ($items:expr, $struct:ty, $($path:tt)+) => {
        $crate::__field_of!($struct, $($path)+).view_mut($items)
    };
}

/// Several fields of the same structs at once, each to read or to write:
/// `fields_mut!(&mut items, Struct, first, path.to.second, [array])`.
///
/// It gives a tuple, with a [`ViewMut`] for each field and a [`GridMut`] for each array that is
/// named in brackets.
///
/// ```
/// use quatkern::{Frame, Kernels, Quat, Vec3, fields_mut};
/// struct Body { rotation: Quat, spin: Vec3 }
/// let mut bodies = [Body { rotation: Quat::IDENTITY, spin: Vec3::new(0.0, 0.0, 1.0) }];
/// let (rotation, spin) = fields_mut!(&mut bodies, Body, rotation, spin);
/// Kernels::fastest().integrate(rotation, rotation, spin, 0.1, Frame::World)?;
/// assert!((bodies[0].rotation.z - 0.05f32.sin()).abs() < 1e-6);
/// # Ok::<(), quatkern::Error>(())
/// ```
#[macro_export]
macro_rules! fields_mut {
    ($items:expr, $struct:ty, $($($path:tt).+),+ $(,)?) => {{
        let cells = $crate::__private::IntoCells::<$struct>::into_cells($items);
        ($($crate::__field_or_rows_mut!(cells, $struct, $($path).+),)+)
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __field_or_rows_mut {
    ($cells:expr, $struct:ty, [$($path:tt)+]) => {
        $crate::field_rows_mut!($cells, $struct, $($path)+)
    };
    ($cells:expr, $struct:ty, $($path:tt)+) => {
        $crate::field_mut!($cells, $struct, $($path)+)
    };
}

/// A [`Grid`] whose rows are an array in each struct: `field_rows!(&items, Struct, array)`.
///
/// ```
/// use quatkern::{Grid, Kernels, Quat, field_rows};
/// struct Character { health: u32, pose: [Quat; 31] }
/// let crowd = [9, 7].map(|health| Character { health, pose: [Quat::new(1.0, 0.0, 0.0, 0.0); 31] });
/// let (poses, mut mean) = (field_rows!(&crowd, Character, pose), [Quat::IDENTITY; 31]);
/// Kernels::fastest().mean_poses(&mut mean, None, poses, Grid::shared(&1.0))?;
/// assert!(mean[30].x.abs() > 0.999_999);
/// # Ok::<(), quatkern::Error>(())
/// ```
#[macro_export]
macro_rules! field_rows {
    ($items:expr, $struct:ty, $($path:tt)+) => {
        $crate::__field_of!($struct, $($path)+).rows($items)
    };
}

/// A [`GridMut`] whose rows are an array in each struct: `field_rows_mut!(&mut items, Struct,
/// array)`. A slice of [`Cell`]s is accepted too.
#[macro_export]
macro_rules! field_rows_mut {
    ($items:expr, $struct:ty, $($path:tt)+) => {
        $crate::__field_of!($struct, $($path)+).rows_mut($items)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __field_of {
    ($struct:ty, $($path:tt)+) => {{
        // Taking a reference makes packed and union fields a compile error. The raw pointer gives
        // the field's exact type, with no coercion. Both stay outside the unsafe block.
        let witness = |item: &$struct| {
            let _ = &item.$($path)+;
            &raw const item.$($path)+
        };
        let offset = $crate::__private::offset_of!($struct, $($path)+);
        // SAFETY: the offset and the witness name the same, aligned field.
        unsafe { $crate::__private::Field::new(offset, witness) }
    }};
}

/// A field of type `F` in a struct `S`.
pub struct Field<S, F> {
    pub(crate) offset: usize,
    _witness: fn(&S) -> *const F,
}

impl<S, F> Field<S, F> {
    /// # Safety
    /// Every `S` has an aligned, initialised `F` at `offset`, which the caller may access.
    #[inline(always)]
    pub unsafe fn new(offset: usize, witness: fn(&S) -> *const F) -> Self {
        Self { offset, _witness: witness }
    }

    /// The field of each of `items`.
    #[inline(always)]
    pub fn view<T: Value>(self, items: &[S]) -> View<'_, T>
    where
        F: Stored<T>,
    {
        let first = items.as_ptr().wrapping_byte_add(self.offset).cast::<F>();
        // SAFETY: each borrowed item has the field, as `new` requires.
        unsafe { View::from_raw(describe(first, size_of::<S>(), items.len())) }
    }

    /// The field of each of `items`, for writing.
    #[inline(always)]
    pub fn view_mut<'a, T: Value>(self, items: impl IntoCells<'a, S>) -> ViewMut<'a, T>
    where
        F: Stored<T>,
        S: 'a,
    {
        check_writable::<T, F>();
        let items = items.into_cells();
        let first = items.as_ptr().wrapping_byte_add(self.offset).cast::<F>();
        // SAFETY: each item has the field, and the inside of a cell may be written by the one
        // thread that can reach it.
        unsafe { ViewMut::from_raw(describe(first, size_of::<S>(), items.len())) }
    }
}

impl<S, F, const N: usize> Field<S, [F; N]> {
    /// The array of each of `items` as a row.
    #[inline(always)]
    pub fn rows<T: Value>(self, items: &[S]) -> Grid<'_, T>
    where
        F: Stored<T>,
    {
        // SAFETY: each borrowed item has the array, as `new` requires.
        unsafe { Grid::from_raw(self.first_row(items.as_ptr()), items.len(), size_of::<S>()) }
    }

    /// The array of each of `items` as a row, for writing.
    #[inline(always)]
    pub fn rows_mut<'a, T: Value>(self, items: impl IntoCells<'a, S>) -> GridMut<'a, T>
    where
        F: Stored<T>,
        S: 'a,
    {
        check_writable::<T, F>();
        let items = items.into_cells();
        let first_row = self.first_row(items.as_ptr().cast());
        // SAFETY: each item has the array, as `new` requires, and the inside of a cell may be
        // written by the one thread that can reach it.
        unsafe { GridMut::from_raw(first_row, items.len(), size_of::<S>()) }
    }

    #[inline(always)]
    fn first_row<T: Value>(self, item: *const S) -> Raw<T>
    where
        F: Stored<T>,
    {
        const { assert!(N > 0, "a row needs at least one column") };
        describe(item.wrapping_byte_add(self.offset).cast::<F>(), size_of::<F>(), N)
    }
}

/// What [`field_mut!`](crate::field_mut) takes.
#[diagnostic::on_unimplemented(
    message = "the fields of `{Self}` cannot be written as those of `{S}`",
    label = "pass `&mut` a slice, array or `Vec` of `{S}`"
)]
pub trait IntoCells<'a, S> {
    /// The items, which several views can then share.
    fn into_cells(self) -> &'a [Cell<S>];
}

impl<'a, S> IntoCells<'a, S> for &'a [Cell<S>] {
    fn into_cells(self) -> &'a [Cell<S>] {
        self
    }
}

impl<'a, S, Items: AsMut<[S]> + ?Sized> IntoCells<'a, S> for &'a mut Items {
    fn into_cells(self) -> &'a [Cell<S>] {
        Cell::from_mut(self.as_mut()).as_slice_of_cells()
    }
}
