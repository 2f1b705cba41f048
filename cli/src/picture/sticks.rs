//! A stick figure, for a skeleton that has no mesh.

use super::Shape;
use crate::body::{Body, Side};
use crate::import::{Model, Surface};
use glam::{Mat4, Quat, Vec3};
use std::collections::HashSet;

/// A stick's greatest radius, as a share of the body's size.
const RADIUS: f32 = 0.016;
/// A stick is an octahedron along z from 0 to 1, which is widest near its start.
const CORNERS: [[f32; 3]; 6] = [
    [0.0, 0.0, 0.0],
    [1.0, 0.0, 0.2],
    [0.0, 1.0, 0.2],
    [-1.0, 0.0, 0.2],
    [0.0, -1.0, 0.2],
    [0.0, 0.0, 1.0],
];
const FACES: [[usize; 3]; 8] =
    [[0, 2, 1], [0, 3, 2], [0, 4, 3], [0, 1, 4], [5, 1, 2], [5, 2, 3], [5, 3, 4], [5, 4, 1]];

/// A stick from each bone to each of its children. The left side is blue, and the right is orange.
pub struct Sticks {
    /// The triangles and colours of the sticks.
    pub surface: Surface,
    sticks: Vec<Stick>,
    radius: f32,
}

struct Stick {
    start: usize,
    /// The joint in whose frame `tip` is.
    end: usize,
    tip: Vec3,
}

impl Sticks {
    /// The figure of a model.
    pub fn of(model: &Model, body: &Body) -> Self {
        let mut sticks = Vec::new();
        for bone in body.bones() {
            let parent = model.joints[bone].parent.filter(|&parent| body.is_bone[parent]);
            sticks.extend(parent.map(|start| Stick { start, end: bone, tip: Vec3::ZERO }));
            let site = model.joints[bone].end_site.map(Vec3::from);
            sticks.extend(site.map(|tip| Stick { start: bone, end: bone, tip }));
        }
        // A root bone that stays on the ground would trail a long stick to the hips.
        let trunk: HashSet<_> = body.ancestry(body.hips()).collect();
        sticks.retain(|stick| stick.start == stick.end || !trunk.contains(&stick.end));
        if sticks.is_empty() {
            let tip = Vec3::Y * body.size / 4.0;
            sticks.extend(body.bones().map(|bone| Stick { start: bone, end: bone, tip }));
        }
        let mut surface = Surface::default();
        for stick in &sticks {
            let first = 3 * surface.triangles.len() as u32;
            let faces = (first..).step_by(3).take(FACES.len());
            surface.triangles.extend(faces.map(|first| [first, first + 1, first + 2]));
            let colour = match body.names[stick.end].side {
                Side::Left => Some([0.02, 0.2, 0.58]),
                Side::Right => None,
                Side::Middle => Some([0.25; 3]),
            };
            surface.colours.push((surface.triangles.len(), colour));
        }
        Self { surface, sticks, radius: RADIUS * body.size }
    }

    /// The figure in a pose, which is given as each joint's matrix in the world.
    pub fn shape(&self, matrices: &[Mat4]) -> Shape<'_> {
        let (mut positions, mut normals) = (Vec::new(), Vec::new());
        for &Stick { start, end, tip } in &self.sticks {
            let start = matrices[start].w_axis.truncate();
            let (way, length) =
                (matrices[end].transform_point3(tip) - start).normalize_and_length();
            let radius = self.radius.min(0.25 * length);
            let (turn, scale) =
                (Quat::from_rotation_arc(Vec3::Z, way), Vec3::new(radius, radius, length));
            for face in FACES {
                let [a, b, c] =
                    face.map(|corner| start + turn * (scale * Vec3::from(CORNERS[corner])));
                positions.extend([a, b, c].map(<[f32; 3]>::from));
                normals.extend([(b - a).cross(c - a).normalize_or_zero().to_array(); 3]);
            }
        }
        Shape { surface: &self.surface, positions, normals }
    }
}
