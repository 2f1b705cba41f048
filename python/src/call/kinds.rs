//! What an argument holds, and what must be done to it before the library may have it.

use core::marker::PhantomData;
use quatkern::{Grid, GridMut, Mat3, Mat4, Quat, Value, Vec3};

/// What a kernel needs of the length of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// Nothing: the value is passed as it is.
    Any,
    /// The kernel normalises the value itself, but zero is no rotation.
    NotZero,
    /// The value must not be zero, and the kernel gets a normalised copy.
    Unit,
    /// `Unit` for a call in floats, and `NotZero` for one in doubles.
    UnitInFloats,
}

/// A [`Kind`] without its type.
pub struct Traits {
    /// The last axes of the array, which hold one value.
    pub shape: &'static [usize],
    pub length: Length,
    /// Whether `degrees=True` applies to it.
    pub is_angle: bool,
}

/// A kind of argument, whose values the library calls `T`.
pub struct Kind<T>(pub(super) &'static Traits, PhantomData<T>);

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident: $value:ty = $shape:expr, $length:ident, $is_angle:literal;)*) => {$(
        $(#[$doc])*
        pub const $name: Kind<$value> =
            Kind(&Traits { shape: &$shape, length: Length::$length, is_angle: $is_angle }, PhantomData);
    )*};
}

kinds! {
    NUMBER: f32 = [], Any, false;
    ANGLE: f32 = [], Any, true;
    VECTOR: Vec3 = [3], Any, false;
    /// Euler angles, a rotation vector or an angular velocity.
    ANGLES: Vec3 = [3], Any, true;
    /// Four numbers as they are: a result, a tangent, or the key of a log, where zero means lost.
    QUATERNION: Quat = [4], Any, false;
    /// A rotation for a kernel that ignores its length.
    SCALED_ROTATION: Quat = [4], NotZero, false;
    ROTATION: Quat = [4], Unit, false;
    /// A rotation for a kernel that turns vectors, which ignores its length only in doubles.
    APPLIED_ROTATION: Quat = [4], UnitInFloats, false;
    MATRIX: Mat3 = [3, 3], Any, false;
    ROTATION_MATRIX: Mat3 = [3, 3], NotZero, false;
    SYMMETRIC: Mat4 = [4, 4], Any, false;
}

/// A value that an array can hold. `scalar_first=True` changes how quaternions are viewed, and
/// nothing else.
pub trait Element: Value {
    fn scalar_first(grid: Grid<'_, Self>) -> Grid<'_, Self> {
        grid
    }

    fn scalar_first_mut(grid: GridMut<'_, Self>) -> GridMut<'_, Self> {
        grid
    }
}

impl Element for f32 {}
impl Element for Vec3 {}
impl Element for Mat3 {}
impl Element for Mat4 {}

impl Element for Quat {
    fn scalar_first(grid: Grid<'_, Self>) -> Grid<'_, Self> {
        grid.wxyz()
    }

    fn scalar_first_mut(grid: GridMut<'_, Self>) -> GridMut<'_, Self> {
        grid.wxyz()
    }
}
