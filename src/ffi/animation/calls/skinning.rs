//! Skinned vertices, and palettes of dual quaternions.

use crate::Grid;
use crate::ffi::*;

/// Moves a mesh by one character's skinning matrices, of which only the top three rows are read.
/// palette has entry_count of them, and scratch needs qk_scratch_size(entry_count, 0) bytes.
///
/// Weights are divided by their sum; where that is not positive, the vertex follows its first
/// joint. Normals stay square to the surface under any scale. They and the tangents come out at
/// unit length, or as the x axis if nothing is left of them.
///
/// error, which may be NULL, names a vertex with an index outside the palette, whatever its weight
/// (QK_ERROR_INDEX_OUT_OF_RANGE), or an entry of the palette that is not finite
/// (QK_ERROR_NON_FINITE). To ask for an attribute that the mesh lacks is QK_ERROR_EMPTY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skin_vertices(
    backend: qk_backend,
    vertex_count: usize,
    entry_count: usize,
    out: *const qk_vertices_mut,
    mesh: *const qk_vertices,
    influences: qk_influences,
    palette: qk_matrices,
    method: qk_skinning_method,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        kernels_for(backend)?.skin_vertices(
            &read_struct(out)?.checked(vertex_count)?,
            &read_struct(mesh)?.checked(vertex_count)?,
            influences.checked(vertex_count)?,
            Grid::<Mat3x4>::shared(CInput::<Mat3x4>::view(&palette, entry_count)?),
            choice(method)?,
            checked_scratch(scratch, scratch_size, entry_count, 0)?,
        )
    })
}

/// qk_skinning_matrices as dual quaternions, for skinning on a GPU. Each matrix is its stretch and
/// then its dual quaternion. error, which may be NULL, names an entry whose joint is out of range,
/// or a character that is scaled or mirrored while out has no stretches (QK_ERROR_NEEDS_STRETCHES).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skinning_dual_quats(
    backend: qk_backend,
    character_count: usize,
    joint_count: usize,
    out: qk_dual_quat_grid_mut,
    model: qk_matrix_grid,
    skin: *const qk_skin,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let skin = read_struct(skin)?;
        kernels_for(backend)?.skinning_dual_quats(
            &out.grid(character_count, skin.entry_count as usize)?,
            model.grid::<Mat3x4>(character_count, joint_count)?,
            &skin.checked()?,
            checked_scratch(scratch, scratch_size, joint_count, 0)?,
        )
    })
}
