//! Meshes, and palettes of dual quaternions.

use crate::animation::view::influences::{Number, VertexLists, check_per_vertex};
use crate::ffi::*;
use crate::skin::{DualQuatGridMut, Influences, Vertices, VerticesMut};
use crate::view::within_address_space;

/// A mesh in its bind pose. All but the positions may be omitted. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_vertices {
    pub size: u32,
    pub positions: qk_vec3s,
    pub normals: qk_vec3s,
    pub tangents: qk_vec3s,
    /// The sign of each bitangent, which a mirror flips: the w of a glTF tangent.
    pub handedness: qk_floats,
}

/// The outputs of skinning, with one element per vertex. Any but the positions may be omitted, and
/// is then not computed. Zero it, and set size to sizeof.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_vertices_mut {
    pub size: u32,
    pub positions: qk_vec3s_mut,
    pub normals: qk_vec3s_mut,
    pub tangents: qk_vec3s_mut,
    pub handedness: qk_floats_mut,
}

macro_rules! checked_vertices {
    ($($c:ident $rust:ident),*) => {$(
        impl $c {
            /// # Safety
            /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `count`, and
            /// for `'a`.
            pub(crate) unsafe fn checked<'a>(&self, count: usize) -> Result<$rust<'a>> {
                // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
                unsafe {
                    Ok($rust {
                        positions: self.positions.view(count)?,
                        normals: self.normals.optional_view(count)?,
                        tangents: self.tangents.optional_view(count)?,
                        handedness: self.handedness.optional_view(count)?,
                    })
                }
            }
        }
    )*};
}

checked_vertices!(qk_vertices Vertices, qk_vertices_mut VerticesMut);
growable!(qk_vertices, qk_vertices_mut);

/// The type of a mesh's skin weights: floats, or normalised unsigned integers.
pub type qk_weight_type = u32;
pub const QK_WEIGHT_F32: qk_weight_type = 0;
pub const QK_WEIGHT_U8: qk_weight_type = 1;
pub const QK_WEIGHT_U16: qk_weight_type = 2;

/// The joints that move each vertex, and their weights. Each vertex has per_vertex consecutive
/// joint indices, and as many consecutive weights. joints.stride and weight_stride are the bytes
/// from one vertex to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_influences {
    /// Indices into the palette, of 1 or 2 bytes each.
    pub joints: qk_indices,
    pub weights: *const c_void,
    pub weight_stride: usize,
    pub weight_type: qk_weight_type,
    /// The number of influences on each vertex, from 1 to 16.
    pub per_vertex: u32,
}

impl qk_influences {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `count`, and for `'a`.
    pub(crate) unsafe fn checked<'a>(&self, count: usize) -> Result<Influences<'a>> {
        let per_vertex = self.per_vertex as usize;
        check_per_vertex(per_vertex)?;
        let lists = |first: *const c_void, stride: usize, number: Number| -> Result<VertexLists> {
            if let Some(last) = count.checked_sub(1) {
                ErrorKind::NullPointer.unless(!first.is_null())?;
                ErrorKind::Misaligned
                    .unless((first.addr() | stride).is_multiple_of(number.size()))?;
                let start = within_address_space(last.checked_mul(stride))?;
                let bytes = within_address_space(Some(start + per_vertex * number.size()))?;
                ErrorKind::SizeOverflow.unless(first.addr().checked_add(bytes).is_some())?;
            }
            Ok(VertexLists { first: first.cast(), stride, number })
        };
        let index = match self.joints.bytes {
            1 => Number::U8,
            2 => Number::U16,
            _ => return Err(ErrorKind::UnknownElement.into()),
        };
        let weight = match self.weight_type {
            QK_WEIGHT_F32 => Number::F32,
            QK_WEIGHT_U8 => Number::U8,
            QK_WEIGHT_U16 => Number::U16,
            _ => return Err(ErrorKind::UnknownChoice.into()),
        };
        let joints = lists(self.joints.value, self.joints.stride, index)?;
        let weights = lists(self.weights, self.weight_stride, weight)?;
        // SAFETY: the sizes and types were checked, and by the pointer contract the memory is
        // valid.
        Ok(unsafe { Influences::from_raw(joints, weights, per_vertex, count) })
    }
}

/// Palettes of dual quaternions to write. A row is a character, and a column is an entry.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_dual_quat_grid_mut {
    /// The real parts, which are the rotations, with w >= 0.
    pub real: qk_quat_grid_mut,
    /// The dual parts: 0.5 * (t, 0) * q, for the translation t and the rotation q.
    pub dual: qk_quat_grid_mut,
    /// The scale, shear and mirror that are applied to a vertex before each dual quaternion, as 3x3
    /// matrices. If they are omitted, an entry that mirrors or changes lengths by over 0.1% is
    /// QK_ERROR_NEEDS_STRETCHES, which names the character.
    pub stretches: qk_matrix_grid_mut,
}

impl qk_dual_quat_grid_mut {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `rows` and `entries`,
    /// and for `'a`.
    pub(crate) unsafe fn grid<'a>(
        &self,
        rows: usize,
        entries: usize,
    ) -> Result<DualQuatGridMut<'a>> {
        // SAFETY: each view keeps the pointer contract for the sizes that are passed here.
        unsafe {
            Ok(DualQuatGridMut {
                real: self.real.grid(rows, entries)?,
                dual: self.dual.grid(rows, entries)?,
                stretches: self.stretches.optional_grid(rows, entries)?,
            })
        }
    }
}
