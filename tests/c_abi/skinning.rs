//! Skinned vertices and dual-quaternion palettes.

use super::arguments::Values::Matrices;
use super::arguments::{Argument, Shape};
use super::case::Case;
use super::entries;
use super::rig::scratch;
use quatkern::ffi::*;

entries! { c;
    qk_skin_vertices {
        let count = c.size(&[c.rows, 8 * c.rows + 3], &[0]);
        let (mesh, out) = (vertices(c, count), vertices_mut(c, count));
        let ((memory, size), palette) = (scratch(c, 0), c.all(Matrices(3, 4)));
        c.check(qk_skin_vertices(
            c.backend, count, c.count, out, mesh, influences(c, count), palette, c.integer(0..2),
            memory, size, c.any(),
        ))
    };
    qk_prepared_mesh_create { c.record(qk_prepared_mesh_vertex_count(c.any()) as u64) };
    qk_skin_mesh {
        let all = prepared_count(c);
        let first = c.size(&[0, 0, 1, all / 2], &[all + 1, usize::MAX]);
        let count = c.size(&[all.saturating_sub(first), 1], &[0, all + 1]);
        let ((memory, size), palette) = (scratch(c, 0), c.all(Matrices(3, 4)));
        c.check(qk_skin_mesh(
            c.backend, count, c.count, vertices_mut(c, count), c.any(), first, palette,
            c.integer(0..2), memory, size, c.any(),
        ))
    };
    qk_skinning_dual_quats {
        let mut out = dual_quats(c);
        if c.misbehaves(2) {
            out.stretches = Default::default();
        }
        let ((memory, size), model) = (scratch(c, 0), c.all(Matrices(3, 4)));
        c.check(qk_skinning_dual_quats(
            c.backend, c.rows, c.count, out, model, c.any(), memory, size, c.any(),
        ))
    };
}

fn vertices(c: &Case, count: usize) -> *const qk_vertices {
    c.input(&[qk_vertices {
        size: c.struct_size::<qk_vertices>(),
        positions: c.view(count),
        normals: c.view(count),
        tangents: c.view(count),
        handedness: if c.misbehaves(20) { Default::default() } else { c.view(count) },
    }])
}

fn vertices_mut(c: &Case, count: usize) -> *const qk_vertices_mut {
    c.input(&[qk_vertices_mut {
        size: c.struct_size::<qk_vertices_mut>(),
        positions: c.view(count),
        normals: c.optional(c.view(count)),
        tangents: c.optional(c.view(count)),
        handedness: c.optional(c.view(count)),
    }])
}

/// The vertices of a case's prepared mesh.
fn prepared_count(c: &Case) -> usize {
    8 * c.rows + 3
}

impl Argument for *const qk_prepared_mesh {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let count = prepared_count(c);
            let (mesh, influences) = (vertices(c, count), influences(c, count));
            // SAFETY: the case owns the memory behind each argument.
            unsafe { qk_prepared_mesh_create(count, c.count, out, mesh, influences, c.any()) }
        };
        case.handle(create, qk_prepared_mesh_destroy)
    }
}

/// The palettes always have stretches, since the random matrices of a case are scaled.
pub fn dual_quats(c: &Case) -> qk_dual_quat_grid_mut {
    qk_dual_quat_grid_mut { real: c.any(), dual: c.any(), stretches: c.any() }
}

fn influences(c: &Case, count: usize) -> qk_influences {
    let (per_vertex, bytes) =
        (c.size(&[1, 2, 3, 4, 4, 5, 8, 12, 16], &[0, 17]), c.size(&[1, 2], &[4]));
    let (weight_type, all, strays) = (c.integer(0..3), 0..count * per_vertex, c.misbehaves(8));
    let joint = |_| if strays && c.one_in(20) { u32::MAX } else { c.below(c.count) as u32 };
    let joints: Vec<u8> =
        all.clone().map(joint).flat_map(|j| j.to_le_bytes()[..bytes].to_vec()).collect();
    let size = [4, 1, 2][weight_type.min(2) as usize];
    let weight = |_| c.number(0.0, 1.0).to_le_bytes()[..size].to_vec();
    let weights: Vec<u8> = all.flat_map(weight).collect();
    qk_influences {
        joints: qk_indices { value: c.input(&joints).cast(), stride: per_vertex * bytes, bytes },
        weights: c.input(&weights).cast(),
        weight_stride: per_vertex * size,
        weight_type,
        per_vertex: per_vertex as u32,
    }
}
