//! Skinned vertices, prepared meshes, and palettes of dual quaternions.

use crate::ffi::*;
use crate::skin::PreparedMesh;

/// Skins a mesh with one character's skinning matrices, of which only the top three rows are read.
/// palette has entry_count of them, and scratch needs qk_scratch_size(entry_count, 0) bytes.
///
/// Weights are divided by their sum; where that is not positive, the vertex follows its first
/// joint. Normals stay perpendicular to the surface under any scale. Normals and tangents come out
/// at unit length, or as the x axis if they collapse to zero.
///
/// error, which may be NULL, names a vertex with an index outside the palette, whatever its weight
/// (QK_ERROR_INDEX_OUT_OF_RANGE), or an entry of the palette that is not finite
/// (QK_ERROR_NON_FINITE). If out has an attribute that mesh lacks, the status is QK_ERROR_EMPTY.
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
            palette.shared_affine(entry_count)?,
            choice(method)?,
            checked_scratch(scratch, scratch_size, entry_count, 0)?,
        )
    })
}

/// Copies a mesh whose joints index a palette of entry_count entries, for qk_skin_mesh. The
/// arguments may be freed afterwards.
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

/// qk_skin_vertices for a prepared mesh. It skins vertex_count vertices, starting with vertex first
/// of the mesh, and writes them to the start of out. So several jobs can each skin part of one
/// mesh. The results do not depend on how the mesh is split, but parts that start at multiples of
/// 64 are quickest. entry_count must be the mesh's, and scratch needs qk_scratch_size(entry_count,
/// 0) bytes.
///
/// error, which may be NULL, names an entry of the palette that is not finite
/// (QK_ERROR_NON_FINITE). A range beyond the mesh's last vertex gives QK_ERROR_INDEX_OUT_OF_RANGE.
/// If out has an attribute that the mesh lacks, the status is QK_ERROR_EMPTY.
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
            palette.shared_affine(entry_count)?,
            choice(method)?,
            checked_scratch(scratch, scratch_size, entry_count, 0)?,
        )
    })
}

/// qk_skinning_matrices as dual quaternions, for skinning on a GPU. Each skinning matrix is split
/// into a stretch, which applies first, and a dual quaternion. model has character_count rows of
/// joint_count matrices, and out has a column per entry of the palette. scratch needs
/// qk_scratch_size(joint_count, 0) bytes. error, which may be NULL, names an entry whose joint is
/// out of range, or a character that is scaled or mirrored while out has no stretches
/// (QK_ERROR_NEEDS_STRETCHES).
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
