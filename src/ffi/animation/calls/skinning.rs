//! Skinned vertices, prepared meshes, and palettes of dual quaternions.

use crate::Grid;
use crate::ffi::*;
use crate::skin::PreparedMesh;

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

/// Copies a mesh whose joints index a palette of entry_count entries, for qk_skin_mesh. It does not
/// need its arguments to last.
///
/// Weights are divided by their sum; where that is not positive, the vertex follows its first
/// joint. error, which may be NULL, names a vertex with an index outside the palette, whatever its
/// weight (QK_ERROR_INDEX_OUT_OF_RANGE).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_prepared_mesh_create(
    vertex_count: usize,
    entry_count: usize,
    out: *mut *mut qk_prepared_mesh,
    mesh: *const qk_vertices,
    influences: qk_influences,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let mesh = read_struct(mesh)?.checked(vertex_count)?;
            let influences = influences.checked(vertex_count)?;
            PreparedMesh::new(&mesh, influences, entry_count).map(qk_prepared_mesh)
        })
    )
}

/// qk_skin_vertices for a prepared mesh. It writes vertex_count vertices to the start of out, from
/// vertex first of the mesh, so that jobs can share one. A vertex's bits do not depend on that
/// split, but parts that start at multiples of 64 are quickest. entry_count must be the mesh's, and
/// scratch needs qk_scratch_size(entry_count, 0) bytes.
///
/// error, which may be NULL, names an entry of the palette that is not finite (QK_ERROR_NON_FINITE).
/// To ask for a vertex that the mesh lacks is QK_ERROR_INDEX_OUT_OF_RANGE, and for an attribute
/// QK_ERROR_EMPTY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skin_mesh(
    backend: qk_backend,
    vertex_count: usize,
    entry_count: usize,
    out: *const qk_vertices_mut,
    mesh: *const qk_prepared_mesh,
    first: usize,
    palette: qk_matrices,
    method: qk_skinning_method,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        kernels_for(backend)?.skin_mesh(
            &read_struct(out)?.checked(vertex_count)?,
            &required(mesh)?.0,
            first,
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
