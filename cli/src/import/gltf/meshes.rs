//! The triangles of a glTF file's scene.

use super::accessors::{SCALAR, VEC4};
use super::buffers::Buffers;
use super::channels::NodeCurves;
use super::schema::{Node, Primitive, Root, Whole};
use crate::import::{Error, Mesh, Model, Morph, Result, quoted};
use glam::Vec3;
use std::ops::Range;

const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

/// Adds the meshes to the model. One that cannot be read is left out with a warning, since the
/// skeleton and the animations are still of use. `parents_first` has the nodes in such an order.
pub fn add_all(
    model: &mut Model,
    curves: &NodeCurves,
    buffers: &Buffers<'_>,
    parents_first: &[usize],
) {
    let root = buffers.root;
    let scene = root.scenes.get(root.scene.0).filter(|scene| !scene.nodes.is_empty());
    let mut is_shown = vec![scene.is_none(); root.nodes.len()];
    for node in scene.iter().flat_map(|scene| &scene.nodes).filter(|n| n.0 < root.nodes.len()) {
        is_shown[node.0] = true;
    }
    let mut faults = Vec::new();
    for &node in parents_first {
        is_shown[node] |= model.joints[node].parent.is_some_and(|parent| is_shown[parent]);
        let Some(mesh) = root.nodes[node].mesh.filter(|_| is_shown[node]) else { continue };
        let read = |own| primitive(model, buffers, (node, curves.morphs[node].clone()), own);
        let meshes: Result<Vec<_>> = mesh
            .find(&root.meshes, "mesh")
            .and_then(|mesh| mesh.primitives.iter().map(read).collect());
        match meshes {
            Ok(meshes) => model.meshes.extend(meshes.into_iter().flatten()),
            Err(error) => faults.push((node, error)),
        }
    }
    if let [(node, error), others @ ..] = &faults[..] {
        let name = quoted(&model.joints[*node].name);
        let more =
            if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        model.warnings.push(format!("skipped the mesh of {name}{more}: {error}"));
    }
    attach_curves(model);
}

/// `None` for points and lines. `morphs` has the curves of the node's morph targets.
fn primitive(
    model: &Model,
    buffers: &Buffers<'_>,
    (node, morphs): (usize, Range<usize>),
    primitive: &Primitive,
) -> Result<Option<Mesh>> {
    let (root, mode) = (buffers.root, primitive.mode.map_or(TRIANGLES, |mode| mode.0));
    buffers.allow(1, size_of::<Mesh>())?;
    let Some(&positions) = primitive.attributes.get("POSITION").filter(|_| mode >= TRIANGLES)
    else {
        return Ok(None);
    };
    // Without its own data, a Draco mesh's accessors would read as zeros.
    if primitive.extensions.contains_key("KHR_draco_mesh_compression")
        && positions.find(&root.accessors, "accessor")?.buffer_view.is_none()
    {
        return Err(Error::new("it is compressed with Draco, which is not read"));
    }
    let positions = buffers.vectors(positions)?;
    let per_vertex = |accessor: Whole| {
        let vectors = buffers.vectors(accessor)?;
        check_length(vectors.len(), positions.len()).map(|()| vectors)
    };
    let normals = primitive.attributes.get("NORMAL").map(|&own| per_vertex(own)).transpose()?;
    let morphs = primitive.targets.iter().zip(morphs).filter_map(|(target, curve)| {
        let offsets = per_vertex(Whole::try_from(target.position?).ok()?);
        Some(offsets.map(|offsets| Morph { curve, offsets }))
    });
    let mut mesh = Mesh {
        joint: node,
        normals: normals.unwrap_or_default(),
        triangles: triangles(buffers, primitive.indices, mode, positions.len())?,
        morphs: morphs.collect::<Result<_>>()?,
        colour: colour(root, primitive),
        positions,
        ..Mesh::default()
    };
    if !mesh.positions.as_flattened().iter().all(|number| number.is_finite()) {
        return Err(Error::new("a position is not finite"));
    }
    add_influences(&mut mesh, model, buffers, &root.nodes[node], primitive)?;
    Ok(Some(mesh))
}

fn check_length(length: usize, vertices: usize) -> Result<()> {
    match length == vertices {
        true => Ok(()),
        false => {
            Err(Error::new(format!("an attribute has {length} values for {vertices} vertices")))
        }
    }
}

fn triangles(
    buffers: &Buffers<'_>,
    indices: Option<Whole>,
    mode: usize,
    vertices: usize,
) -> Result<Vec<[u32; 3]>> {
    let corners = match indices {
        Some(accessor) => buffers.integers(accessor, SCALAR)?,
        None => (0..vertices as u32).collect(),
    };
    if corners.iter().any(|&corner| corner as usize >= vertices) {
        return Err(Error::new("a triangle has a vertex that the mesh lacks"));
    }
    let runs = corners.windows(3);
    Ok(match mode {
        TRIANGLE_STRIP => {
            runs.enumerate().map(|(at, own)| [own[0], own[1 + at % 2], own[2 - at % 2]]).collect()
        }
        TRIANGLE_FAN => runs.map(|own| [own[1], own[2], corners[0]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    })
}

fn colour(root: &Root, primitive: &Primitive) -> Option<[f32; 3]> {
    let material = root.materials.get(Whole::try_from(primitive.material?).ok()?.0)?;
    let base = material.pbr_metallic_roughness.as_ref()?;
    base.base_color_factor.first_chunk().copied().filter(|_| base.base_color_texture.is_none())
}

/// Reads every set of joints and weights. A primitive that has none stays rigid.
fn add_influences(
    mesh: &mut Mesh,
    model: &Model,
    buffers: &Buffers<'_>,
    node: &Node,
    primitive: &Primitive,
) -> Result<()> {
    let Some(skin) = node.skin else { return Ok(()) };
    let (palette, vertices) = (skin.find(&model.skins, "skin")?.joints.len(), mesh.positions.len());
    let mut sets = Vec::new();
    let attribute = |name: &str, set: usize| primitive.attributes.get(&format!("{name}_{set}"));
    while let Some((&entries, &weights)) =
        attribute("JOINTS", sets.len()).zip(attribute("WEIGHTS", sets.len()))
    {
        let (entries, weights) = (buffers.integers(entries, VEC4)?, buffers.floats(weights, VEC4)?);
        check_length(entries.len() / 4, vertices)?;
        check_length(weights.len() / 4, vertices)?;
        sets.push((entries, weights));
    }
    for vertex in 0..vertices {
        for (entries, weights) in &sets {
            for (&entry, &weight) in entries[4 * vertex..][..4].iter().zip(&weights[4 * vertex..]) {
                // An unused influence may have any index.
                let entry = u16::try_from(if weight == 0.0 { 0 } else { entry }).ok();
                let entry = entry.filter(|&entry| usize::from(entry) < palette);
                mesh.entries.push(
                    entry.ok_or_else(|| Error::new("a vertex has a joint that its skin lacks"))?,
                );
                mesh.weights.push(weight);
            }
        }
    }
    (mesh.skin, mesh.influences) = ((!sets.is_empty()).then_some(skin.0), 4 * sets.len());
    Ok(())
}

/// The node of a skinned mesh is seldom under the bones that move it. So each of its curves takes
/// the main joint of the vertex that it moves furthest, and a mask on the head then covers the face.
fn attach_curves(model: &mut Model) {
    let mut furthest = vec![0.0; model.curves.len()];
    for mesh in &model.meshes {
        let Some(skin) = mesh.skin else { continue };
        for Morph { curve, offsets } in &mesh.morphs {
            for (vertex, &offset) in offsets.iter().enumerate() {
                let distance = Vec3::from(offset).length_squared();
                if distance > furthest[*curve]
                    && let Some((entry, _)) =
                        mesh.influences_of(vertex).max_by(|a, b| a.1.total_cmp(&b.1))
                {
                    furthest[*curve] = distance;
                    model.curves[*curve].joint = model.skins[skin].joints[entry];
                }
            }
        }
    }
}
