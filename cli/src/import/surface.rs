//! All of a model's meshes as one, in the form that `skin_vertices` takes.

use super::{Error, Mesh, Model, Morph, Result};
use glam::Vec3;
use quatkern::Mat4;
use std::collections::HashMap;

/// The most influences that `skin_vertices` takes. A vertex with more keeps its heaviest.
const MOST_INFLUENCES: usize = 16;

/// Meshes that share one palette. A rigid mesh has an entry of its own, with all the weight.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// The position of each vertex, before morphing and skinning.
    pub positions: Vec<[f32; 3]>,
    /// The normal of each vertex, which need not be of unit length.
    pub normals: Vec<[f32; 3]>,
    /// How many entries and weights each vertex has.
    pub influences: usize,
    /// For each vertex in turn, the entries of the palette that move it.
    pub entries: Vec<u16>,
    /// The weight of each of those.
    pub weights: Vec<f32>,
    /// The three vertices of each triangle.
    pub triangles: Vec<[u32; 3]>,
    /// For each mesh, where its triangles end, and its colour.
    pub colours: Vec<(usize, Option<[f32; 3]>)>,
    /// Each morph target, after the first vertex that it moves.
    pub morphs: Vec<(usize, Morph)>,
    /// The joint of each entry of the palette.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each entry, by columns.
    pub inverse_binds: Vec<[[f32; 4]; 4]>,
}

impl Surface {
    /// Joins a model's meshes.
    pub fn of(model: &Model) -> Result<Self> {
        let most = model.meshes.iter().map(|mesh| mesh.influences).max().unwrap_or(0);
        let mut surface = Self { influences: most.clamp(1, MOST_INFLUENCES), ..Self::default() };
        let mut known = HashMap::new();
        for mesh in &model.meshes {
            let (first, mut heaviest) = (surface.positions.len(), Vec::new());
            for vertex in 0..mesh.positions.len() {
                heaviest.clear();
                heaviest.extend(mesh.influences_of(vertex));
                heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
                if heaviest.is_empty() {
                    heaviest.push((0, 1.0));
                }
                heaviest.resize(surface.influences, (heaviest[0].0, 0.0));
                for &(entry, weight) in &heaviest {
                    let (joint, bind) = match mesh.skin.map(|skin| &model.skins[skin]) {
                        Some(skin) => (skin.joints[entry], skin.inverse_binds[entry]),
                        None => (mesh.joint, Mat4::IDENTITY.columns),
                    };
                    let entry = *known.entry((mesh.skin, entry, joint)).or_insert_with(|| {
                        surface.joints.push(joint);
                        surface.inverse_binds.push(bind);
                        surface.joints.len() - 1
                    });
                    let too_many = |_| Error::new("its meshes use over 65,536 joints of skins");
                    surface.entries.push(entry.try_into().map_err(too_many)?);
                    surface.weights.push(weight);
                }
            }
            surface.positions.extend(&mesh.positions);
            surface.normals.extend(normals(mesh));
            let renumbered = |corners: &[u32; 3]| corners.map(|corner| corner + first as u32);
            surface.triangles.extend(mesh.triangles.iter().map(renumbered));
            surface.colours.push((surface.triangles.len(), mesh.colour));
            surface.morphs.extend(mesh.morphs.iter().map(|morph| (first, morph.clone())));
        }
        Ok(surface)
    }

    /// The positions with the morph targets added. `curves` has the value of each curve.
    pub fn morphed(&self, curves: &[f32]) -> Vec<[f32; 3]> {
        let mut positions = self.positions.clone();
        for (first, Morph { curve, offsets }) in &self.morphs {
            let Some(&weight) = curves.get(*curve).filter(|&&weight| weight != 0.0) else {
                continue;
            };
            for (position, &offset) in positions[*first..].iter_mut().zip(offsets) {
                *position = (Vec3::from(*position) + weight * Vec3::from(offset)).into();
            }
        }
        positions
    }
}

/// The mesh's own normals, or else for each vertex the sum of those of its triangles.
fn normals(mesh: &Mesh) -> Vec<[f32; 3]> {
    if !mesh.normals.is_empty() {
        return mesh.normals.clone();
    }
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for corners in &mesh.triangles {
        let [a, b, c] = corners.map(|corner| Vec3::from(mesh.positions[corner as usize]));
        corners.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(Vec3::into).collect()
}
