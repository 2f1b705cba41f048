//! Views as C passes them.
//!
//! These are the views to read. `generated/twins.rs` has the `_mut` twin of each, to write.

use core::ffi::c_void;

/// The element of a view is a float.
pub const QK_F32: u32 = 0;
/// The element of a view is a double. A call that has an output of doubles computes in doubles. One
/// whose outputs are all floats rounds its inputs, other than times, to floats. See "Doubles" at
/// the top of this header.
pub const QK_F64: u32 = 1;

/// Quaternions to read. x, y, z and w point to the components of element 0.
///
/// stride is the number of bytes from one element to the next, or 0 to use one value for all
/// elements. lanes is 1, unless the data is in SoA blocks: it is then the number of elements in a
/// block, and stride is from one block to the next. element is QK_F32 or QK_F64. Helpers such as
/// qk_quats_xyzw and qk_quats_field fill this in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_quats {
    pub x: *const c_void,
    pub y: *const c_void,
    pub z: *const c_void,
    pub w: *const c_void,
    pub stride: usize,
    pub lanes: u32,
    pub element: u32,
}

/// Vectors to read. x, y and z point to the components of element 0.
///
/// stride is the number of bytes from one element to the next, or 0 to use one value for all
/// elements. lanes is 1, unless the data is in SoA blocks: it is then the number of elements in a
/// block, and stride is from one block to the next. element is QK_F32 or QK_F64. Helpers such as
/// qk_vec3s_xyz and qk_vec3s_field fill this in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_vec3s {
    pub x: *const c_void,
    pub y: *const c_void,
    pub z: *const c_void,
    pub stride: usize,
    pub lanes: u32,
    pub element: u32,
}

/// Numbers to read. value points to element 0.
///
/// stride is the number of bytes from one element to the next, or 0 to use one value for all
/// elements. lanes is 1, unless the data is in SoA blocks: it is then the number of elements in a
/// block, and stride is from one block to the next. element is QK_F32 or QK_F64. Helpers such as
/// qk_floats_array and qk_floats_one fill this in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_floats {
    pub value: *const c_void,
    pub stride: usize,
    pub lanes: u32,
    pub element: u32,
}

/// Matrices to read, of the shape that the call names. They act on column vectors, and entry (r, c)
/// of matrix 0 is r * row_stride + c * column_stride bytes after first.
///
/// stride is the number of bytes from one matrix to the next, or 0 to use one matrix for all
/// elements. lanes is 1 unless the data is in SoA blocks, and element is QK_F32 or QK_F64.
/// qk_matrices_column_major and qk_matrices_row_major fill this in.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_matrices {
    pub first: *const c_void,
    pub row_stride: usize,
    pub column_stride: usize,
    pub stride: usize,
    pub lanes: u32,
    pub element: u32,
}

/// The shape of a matrix, as rows by columns: QK_MAT3, QK_MAT3X4 or QK_MAT4.
pub type qk_matrix_shape = u32;
pub const QK_MAT3: qk_matrix_shape = 0;
/// An affine transform, with the translation as its last column.
pub const QK_MAT3X4: qk_matrix_shape = 1;
pub const QK_MAT4: qk_matrix_shape = 2;

/// Rows of quaternions to read. row is a view of the first row, and outer_stride is the number of
/// bytes from one row to the next. With an outer_stride of 0, every row is the same.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_quat_grid {
    pub row: qk_quats,
    pub outer_stride: usize,
}

/// Rows of vectors to read. row is a view of the first row, and outer_stride is the number of bytes
/// from one row to the next. With an outer_stride of 0, every row is the same.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_vec3_grid {
    pub row: qk_vec3s,
    pub outer_stride: usize,
}

/// Rows of numbers to read. row is a view of the first row, and outer_stride is the number of bytes
/// from one row to the next. With an outer_stride of 0, every row is the same.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_float_grid {
    pub row: qk_floats,
    pub outer_stride: usize,
}

/// Rows of matrices to read. row is a view of the first row, and outer_stride is the number of
/// bytes from one row to the next. With an outer_stride of 0, every row is the same.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_matrix_grid {
    pub row: qk_matrices,
    pub outer_stride: usize,
}

/// Transforms to read: the joints of one pose, or the root of each character. Each scales, then
/// rotates, then translates. If scales is omitted (all zero), every scale is 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_transforms {
    pub rotations: qk_quats,
    pub translations: qk_vec3s,
    pub scales: qk_vec3s,
}

/// Poses to read. A row is a character or a frame, and a column is a joint. If scales is omitted
/// (all zero), every scale is 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_poses {
    pub rotations: qk_quat_grid,
    pub translations: qk_vec3_grid,
    pub scales: qk_vec3_grid,
}

/// Unsigned integers to read, stride bytes apart.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_indices {
    pub value: *const c_void,
    pub stride: usize,
    /// The size of each integer in bytes: 1, 2, 4 or 8.
    pub bytes: usize,
}
