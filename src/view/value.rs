//! The types that a view can hold, and the Rust types that those can be stored as.

use super::{Components, SoaBlock};
use crate::{Mat3, Mat3x4, Mat4, Quat, Vec3};

/// What a view can hold: `f32`, [`Vec3`], [`Quat`], [`Mat3`], [`Mat3x4`] or [`Mat4`].
#[diagnostic::on_unimplemented(
    message = "a view cannot hold `{Self}`",
    note = "name it by `f32`, `Vec3`, `Quat`, `Mat3`, `Mat3x4` or `Mat4`, whatever type those are stored as"
)]
pub trait Value:
    Components + Storage<Self> + Default + PartialEq + core::fmt::Debug + Send + Sync
{
    /// Eight values, component by component: [`SoaBlock<4>`] for quaternions.
    type Block: Stored<Self> + bytemuck::Pod + Send + Sync;
}

macro_rules! values {
    ($($value:ty: $components:literal),*) => {$(
        impl Value for $value {
            type Block = SoaBlock<$components>;
        }
    )*};
}

values!(f32: 1, Vec3: 3, Quat: 4, Mat3: 9, Mat3x4: 12, Mat4: 16);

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
/// The features `glam-0-34` and `mint-0-5` add those crates' types. A call whose output is stored as
/// `f64` computes in `f64`, and needs the feature `doubles`. Otherwise an `f64` is rounded as it is read.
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
        unsafe impl $crate::view::value::Storage<$value> for $stored {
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
