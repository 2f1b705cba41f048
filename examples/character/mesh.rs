//! The round shapes that the generated character and its ball are made of.

use crate::import::{Format, Mesh, Model, Result, Surface};
use glam::Vec3;
use std::f32::consts::{PI, TAU};

const SIDES: u32 = 14;

#[derive(Clone, Copy)]
pub enum Paint {
    Orange,
    Blue,
    Cream,
    Dark,
    Green,
}

/// The linear colour of each paint.
const COLOURS: [[f32; 3]; 5] =
    [[0.86, 0.21, 0.0], [0.0, 0.19, 0.57], [1.0, 0.72, 0.47], [0.04, 0.04, 0.06], [0.0, 0.5, 0.23]];

/// A level ring of a surface.
#[derive(Clone, Copy)]
pub struct Ring {
    pub centre: Vec3,
    /// Along x and along z.
    pub radii: [f32; 2],
    /// Two joints, and the share of the second.
    pub joints: [usize; 2],
    pub share: f32,
}

/// A surface through rings, from the top down. Its skin is the first, with an entry for each joint.
pub fn tube(rings: &[Ring], paint: Paint) -> Mesh {
    let colour = Some(COLOURS[paint as usize]);
    let mut mesh = Mesh { skin: Some(0), influences: 2, colour, ..Mesh::default() };
    for &Ring { centre, radii, joints, share } in rings {
        for (sin, cos) in (0..SIDES).map(|side| (TAU * side as f32 / SIDES as f32).sin_cos()) {
            mesh.positions.push((centre + Vec3::new(radii[0] * sin, 0.0, radii[1] * cos)).into());
            mesh.entries.extend(joints.map(|joint| joint as u16));
            mesh.weights.extend([1.0 - share, share]);
        }
    }
    for top in (0..rings.len() as u32 - 1).map(|ring| ring * SIDES) {
        for (a, b) in (0..SIDES).map(|side| (top + side, top + (side + 1) % SIDES)) {
            mesh.triangles.extend([[a, a + SIDES, b], [b, a + SIDES, b + SIDES]]);
        }
    }
    mesh
}

pub fn ball(centre: Vec3, radii: Vec3, joint: usize, paint: Paint) -> Mesh {
    let ring = |ring: u8| {
        // The poles keep a little width, so that their triangles have normals.
        let (sin, cos) = (PI * f32::from(ring) / 10.0).clamp(0.01, PI - 0.01).sin_cos();
        let (centre, radii) = (centre + Vec3::Y * radii.y * cos, [radii.x * sin, radii.z * sin]);
        Ring { centre, radii, joints: [joint; 2], share: 0.0 }
    };
    tube(&(0..=10).map(ring).collect::<Vec<_>>(), paint)
}

/// The ball that the character watches, at the origin.
pub fn ball_surface(radius: f32) -> Result<Surface> {
    let mesh = ball(Vec3::ZERO, Vec3::splat(radius), 0, Paint::Green);
    let meshes = vec![Mesh { skin: None, influences: 0, ..mesh }];
    Surface::of(&Model { meshes, ..Model::empty(Format::Gltf) })
}
