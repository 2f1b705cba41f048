//! The Rust types that values can be stored as, and the collections of them that calls accept.

use super::raw::{ANY, Raw};
use super::{SoaBlock, Spacing, Value, View, ViewMut};
use crate::{Mat3, Mat3x4, Mat4, Quat, Vec3};

/// A type that holds one `T`, or one block of them. Slices of it are read and written in place.
///
/// With `F` for `f32` or `f64`:
///
/// | `T` | one | a [block](SoaBlock) of `N` |
/// | --- | --- | --- |
/// | `f32` | `F` | `SoaBlock<1, N, F>` |
/// | [`Vec3`] | `Vec3`, `[F; 3]` | `SoaBlock<3, N, F>` |
/// | [`Quat`] | `Quat`, `[F; 4]` | `SoaBlock<4, N, F>` |
/// | [`Mat3`] | `Mat3`, `[F; 9]` and `[[F; 3]; 3]` by columns | `SoaBlock<9, N, F>` |
/// | [`Mat3x4`] | `Mat3x4`, `[[F; 3]; 4]` by columns, `[[F; 4]; 3]` by rows | `SoaBlock<12, N, F>` |
/// | [`Mat4`] | `Mat4`, `[F; 16]` and `[[F; 4]; 4]` by columns | `SoaBlock<16, N, F>` |
///
/// The features `glam-0-34` and `mint-0-5` add those crates' types. An `f64` is converted at the
/// edge: the arithmetic is always `f32`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type that a `{T}` can be stored as",
    note = "a `Quat` can also be `[f32; 4]` or `[f64; 4]`, a `Vec3` `[f32; 3]` or `[f64; 3]`, and an `f32` an `f64`; `quatkern::Stored` lists them all",
    note = "glam's and mint's types need quatkern's feature `glam-0-34` or `mint-0-5`",
    note = "for one field of your own struct, use `field!`, `field_mut!` or `fields_mut!`"
)]
pub trait Stored<T: Value>: Storage<T> {}

#[diagnostic::do_not_recommend]
impl<T: Value, S: Storage<T>> Stored<T> for S {}

/// The private half of [`Stored`], outside the stable interface.
///
/// # Safety
/// For each component, `LANES` adjacent floats lie within the type, `position` floats from its
/// start. They are `f64`s if `DOUBLE`. Components do not overlap, those of a matrix are evenly
/// spaced down its columns and along its rows, and any value is valid.
pub unsafe trait Storage<T>: Copy {
    const DOUBLE: bool;
    const LANES: usize = 1;

    #[inline(always)]
    fn position(component: usize) -> usize {
        component * Self::LANES
    }
}

/// Declares types to be storage: `stored!(Value: float => [types], position)`.
macro_rules! stored {
    ($value:ty: $float:ty => [$($stored:ty),*] $(, |$component:ident| $position:expr)?) => {
        stored!(@each $value, $float, [$($stored),*], {$(
            #[inline(always)]
            fn position($component: usize) -> usize {
                $position
            }
        )?});
    };
    (@each $value:ty, $float:ty, [$($stored:ty),*], $body:tt) => {
        $(stored!(@one $value, $float, $stored, $body);)*
    };
    (@one $value:ty, $float:ty, $stored:ty, {$($body:tt)*}) => {
        // SAFETY: the type is an array or `repr(C)` struct of such floats, in the stated places.
        unsafe impl $crate::view::stored::Storage<$value> for $stored {
            const DOUBLE: bool = size_of::<$float>() == size_of::<f64>();
            $($body)*
        }
    };
}
#[allow(unused_imports)]
pub(super) use stored;

macro_rules! stored_in_arrays {
    ($float:ty) => {
        stored!(f32: $float => [$float]);
        stored!(Vec3: $float => [[$float; 3]]);
        stored!(Quat: $float => [[$float; 4]]);
        stored!(Mat3: $float => [[$float; 9], [[$float; 3]; 3]]);
        stored!(Mat3x4: $float => [[[$float; 3]; 4]]);
        stored!(Mat3x4: $float => [[[$float; 4]; 3]], |c| c % 3 * 4 + c / 3);
        stored!(Mat4: $float => [[$float; 16], [[$float; 4]; 4]]);
        stored_in_arrays!(@blocks $float, f32 1, Vec3 3, Quat 4, Mat3 9, Mat3x4 12, Mat4 16);
    };
    (@blocks $float:ty, $($value:ident $count:literal),*) => {$(
        // SAFETY: the type is one array of `N` floats for each component.
        unsafe impl<const N: usize> Storage<$value> for SoaBlock<$count, N, $float> {
            const DOUBLE: bool = size_of::<$float>() == size_of::<f64>();
            const LANES: usize = {
                assert!(N > 0, "a block needs at least one lane");
                N
            };
        }
    )*};
}

stored_in_arrays!(f32);
stored_in_arrays!(f64);
stored!(Vec3: f32 => [Vec3]);
stored!(Quat: f32 => [Quat]);
stored!(Mat3: f32 => [Mat3]);
stored!(Mat3x4: f32 => [Mat3x4]);
stored!(Mat4: f32 => [Mat4]);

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

impl<'a, T: Value> View<'a, T> {
    /// One value for any number of elements; of a block, the first.
    #[inline]
    pub fn one(value: &'a impl Stored<T>) -> Self {
        let Raw { pointers, layout } = describe::<T, _>(value, 0, 1);
        // SAFETY: with one lane and stride 0, every element is the borrowed one.
        unsafe { Self::from_raw(Raw::new(pointers, Spacing { lanes: 1, ..layout.spacing }, ANY)) }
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

    /// The same, made in `room` unless this is a view already. Short calls would feel the copy.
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

    /// Itself, if it is a view already. Short calls would feel the copy.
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
