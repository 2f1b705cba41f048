//! Plain `f32` values. Their arithmetic is in `batch`.

/// A Hamilton quaternion, stored x, y, z, w. The default is the identity.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Quat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(0.0, 0.0, 0.0, 1.0);

    /// From the components, the real part last.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32, w: f32) -> Self {
        Self { x, y, z, w }
    }

    /// `[x, y, z, w]`
    #[inline]
    pub const fn to_array(self) -> [f32; 4] {
        [self.x, self.y, self.z, self.w]
    }
}

/// A three-vector. The default is zero.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    /// No translation.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// No scaling.
    pub const ONE: Self = Self::new(1.0, 1.0, 1.0);

    /// From the components.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// `[x, y, z]`
    #[inline]
    pub const fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
}

/// Scales, then rotates, then translates. The default is the identity.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Transform {
    pub rotation: Quat,
    pub translation: Vec3,
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::new(Quat::IDENTITY, Vec3::ZERO);

    /// A rigid transform: its scale is 1.
    #[inline]
    pub const fn new(rotation: Quat, translation: Vec3) -> Self {
        Self { rotation, translation, scale: Vec3::ONE }
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

macro_rules! matrix {
    ($(#[$doc:meta])* $name:ident, $rows:literal, $columns:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            /// Indexed by column, then row.
            pub columns: [[f32; $rows]; $columns],
        }

        impl $name {
            /// All zeros.
            pub const ZERO: Self = Self { columns: [[0.0; $rows]; $columns] };

            /// Ones on the diagonal. This is the default.
            pub const IDENTITY: Self = {
                let mut matrix = Self::ZERO;
                let mut i = 0;
                while i < $rows {
                    matrix.columns[i][i] = 1.0;
                    i += 1;
                }
                matrix
            };
        }

        plain_value!($name, IDENTITY, [[f32; $rows]; $columns]);
    };
}

macro_rules! plain_value {
    ($name:ident, $default:ident, $array:ty) => {
        impl Default for $name {
            fn default() -> Self {
                Self::$default
            }
        }

        impl From<$array> for $name {
            #[inline]
            fn from(array: $array) -> Self {
                bytemuck::cast(array)
            }
        }

        impl From<$name> for $array {
            #[inline]
            fn from(value: $name) -> Self {
                bytemuck::cast(value)
            }
        }
    };
}

plain_value!(Quat, IDENTITY, [f32; 4]);
plain_value!(Vec3, ZERO, [f32; 3]);
matrix!(
    /// A 3x3 matrix that acts on column vectors.
    Mat3, 3, 3
);
matrix!(
    /// An affine transform of column vectors: three rows, with the translation as the last of
    /// four columns.
    Mat3x4, 3, 4
);
matrix!(
    /// A 4x4 matrix that acts on column vectors.
    Mat4, 4, 4
);
