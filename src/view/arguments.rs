//! What calls accept as inputs and outputs: collections of stored values, views, and single values.

use super::raw::{ANY, Raw};
use super::{Spacing, Stored, Value, View, ViewMut};
use crate::{Mat3, Mat3x4, Mat4, Quat, Vec3};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// Describes `items` values of `S` that start at `first` and are `stride` bytes apart.
#[inline(always)]
pub(super) fn describe<T: Value, S: Stored<T>>(
    first: *const S,
    stride: usize,
    items: usize,
) -> Raw<T> {
    let spacing = Spacing { stride, lanes: S::LANES, double: S::DOUBLE };
    let mut pointers = T::repeat(first.cast::<u8>().cast_mut());
    for c in 0..T::COUNT {
        pointers[c] = pointers[c].wrapping_add(S::position(c) * spacing.size());
    }
    Raw::new(pointers, spacing, items * S::LANES)
}

/// Stops a program from compiling if it would write doubles that were computed as floats.
#[inline(always)]
pub(super) fn check_writable<T: Value, S: Stored<T>>() {
    const {
        assert!(
            cfg!(feature = "doubles") || !S::DOUBLE,
            "an output of doubles needs quatkern's feature `doubles`"
        );
    }
}

impl<'a, T: Value> View<'a, T> {
    /// A view that repeats one value for any number of elements. Given an SoA block, it repeats the
    /// block's first value.
    #[inline]
    pub fn one(value: &'a impl Stored<T>) -> Self {
        let Raw { pointers, layout } = describe::<T, _>(value, 0, 1);
        // SAFETY: with one lane and stride 0, every element is the borrowed one.
        unsafe { Self::from_raw(Raw::new(pointers, Spacing { lanes: 1, ..layout.spacing }, ANY)) }
    }
}

impl<'a> ViewMut<'a, crate::Vec3> {
    /// The first three of each four doubles. The library keeps translations so in its scratch
    /// memory, whether or not callers have the feature `doubles`.
    pub(crate) fn of_padded_doubles(items: &'a mut [[f64; 4]]) -> Self {
        let raw =
            describe::<crate::Quat, _>(items.as_mut_ptr(), size_of::<[f64; 4]>(), items.len());
        // SAFETY: the doubles are within the items, which are borrowed exclusively.
        unsafe { ViewMut::<crate::Quat>::from_raw(raw) }.vector_parts()
    }
}

/// What a call can read: a slice, array or `Vec` of a [`Stored`] type, a [`Soa`](crate::Soa), a
/// view, a reference to any of those, or a single value that stands for all elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read as values of `{T}`",
    note = "pass a slice, array or `Vec` of a type that `quatkern::Stored` lists, a view, or one `{T}` for all elements"
)]
pub trait Input<T: Value> {
    /// The elements, borrowed.
    fn view(&self) -> View<'_, T>;

    /// A reference to the view. It is built in `room` unless `self` is a view already, because
    /// copying a view is a noticeable part of a short call.
    #[doc(hidden)]
    #[inline(always)]
    fn view_in<'a>(&'a self, room: &'a mut Option<View<'a, T>>) -> &'a View<'a, T> {
        room.insert(self.view())
    }
}

/// What a call can write: a mutable reference to a slice, array or `Vec` of a [`Stored`] type or
/// to a [`Soa`](crate::Soa), or a [`ViewMut`]. Its length is the length of the call.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be written as values of `{T}`",
    note = "pass `&mut` a slice, array or `Vec` of a type that `quatkern::Stored` lists, or a `ViewMut`"
)]
pub trait Output<T: Value> {
    /// The elements, borrowed.
    fn view_mut(&mut self) -> ViewMut<'_, T>;

    /// `self` if it is a view already, which saves a short call from copying it.
    #[doc(hidden)]
    #[inline(always)]
    fn as_view_mut(&self) -> Option<&ViewMut<'_, T>> {
        None
    }
}

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty),*) => {$(
        impl<T: Value, S: Stored<T>, $($generics)*> Input<T> for $collection {
            #[inline(always)]
            fn view(&self) -> View<'_, T> {
                // SAFETY: `Stored` places the floats within the items, which are borrowed.
                unsafe { View::from_raw(describe(self.as_ptr(), size_of::<S>(), self.len())) }
            }
        }

        impl<T: Value, S: Stored<T>, $($generics)*> Output<T> for $collection {
            #[inline(always)]
            fn view_mut(&mut self) -> ViewMut<'_, T> {
                check_writable::<T, S>();
                let items = self.len();
                // SAFETY: `Stored` places the floats within the items, which are borrowed
                // exclusively, and allows any value.
                unsafe { ViewMut::from_raw(describe(self.as_mut_ptr(), size_of::<S>(), items)) }
            }
        }
    )*};
}

collections!([] [S], [const N: usize] [S; N], [] Vec<S>, [] Box<[S]>);

/// Lets single values be passed as inputs.
macro_rules! one_for_all {
    ($value:ty => $($single:ty),*) => {$(
        impl $crate::Input<$value> for $single {
            #[inline(always)]
            fn view(&self) -> $crate::View<'_, $value> {
                $crate::View::one(self)
            }
        }
    )*};
}
#[allow(unused_imports)]
pub(super) use one_for_all;

// Without `f64`, a literal timestamp would silently become an `f32`.
one_for_all!(f32 => f32, f64);
one_for_all!(Vec3 => Vec3);
one_for_all!(Quat => Quat);
one_for_all!(Mat3 => Mat3);
one_for_all!(Mat3x4 => Mat3x4);
one_for_all!(Mat4 => Mat4);

impl<T: Value> Input<T> for View<'_, T> {
    #[inline(always)]
    fn view(&self) -> View<'_, T> {
        *self
    }

    #[inline(always)]
    fn view_in<'a>(&'a self, _: &'a mut Option<View<'a, T>>) -> &'a View<'a, T> {
        self
    }
}

impl<T: Value> Input<T> for ViewMut<'_, T> {
    #[inline(always)]
    fn view(&self) -> View<'_, T> {
        (*self).into()
    }
}

impl<T: Value> Output<T> for ViewMut<'_, T> {
    #[inline(always)]
    fn view_mut(&mut self) -> ViewMut<'_, T> {
        *self
    }

    #[inline(always)]
    fn as_view_mut(&self) -> Option<&ViewMut<'_, T>> {
        Some(self)
    }
}

impl<T: Value, I: Input<T> + ?Sized> Input<T> for &I {
    #[inline(always)]
    fn view(&self) -> View<'_, T> {
        (**self).view()
    }
}

impl<T: Value, I: Input<T> + ?Sized> Input<T> for &mut I {
    #[inline(always)]
    fn view(&self) -> View<'_, T> {
        (**self).view()
    }
}

impl<T: Value, O: Output<T> + ?Sized> Output<T> for &mut O {
    #[inline(always)]
    fn view_mut(&mut self) -> ViewMut<'_, T> {
        (**self).view_mut()
    }
}

impl<'a, T: Value, I: Input<T> + ?Sized> From<&'a I> for View<'a, T> {
    #[inline(always)]
    fn from(input: &'a I) -> Self {
        input.view()
    }
}

impl<'a, T: Value, O: Output<T> + ?Sized> From<&'a mut O> for ViewMut<'a, T> {
    #[inline(always)]
    fn from(output: &'a mut O) -> Self {
        output.view_mut()
    }
}
