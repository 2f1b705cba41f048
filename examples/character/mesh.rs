//! A skinned mesh, and the round shapes that the generated one is made of.

use glam::Vec3;
use std::f32::consts::{PI, TAU};

const SIDES: usize = 14;

#[derive(Clone, Copy, Default)]
pub enum Paint {
    #[default]
    Orange,
    Blue,
    Cream,
    Dark,
    Green,
}

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// Entries of the palette.
    pub joints: [u16; 4],
    pub weights: [f32; 4],
    pub paint: Paint,
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[usize; 3]>,
    /// The joint of each entry.
    pub palette: Vec<usize>,
    pub inverse_binds: Vec<[[f32; 4]; 4]>,
}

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

impl Mesh {
    /// The place in the palette of a joint with this inverse bind matrix. Skins share those.
    pub fn entry(&mut self, joint: usize, inverse_bind: [[f32; 4]; 4]) -> usize {
        let mut entries = self.palette.iter().zip(&self.inverse_binds);
        entries.position(|known| known == (&joint, &inverse_bind)).unwrap_or_else(|| {
            self.palette.push(joint);
            self.inverse_binds.push(inverse_bind);
            self.palette.len() - 1
        })
    }

    /// A surface through rings, from the top down.
    pub fn add_tube(&mut self, rings: &[Ring], paint: Paint) {
        let (first, first_triangle) = (self.vertices.len(), self.triangles.len());
        for &Ring { centre, radii, joints: [a, b], share } in rings {
            self.vertices.extend((0..SIDES).map(|side| {
                let (sin, cos) = (TAU * side as f32 / SIDES as f32).sin_cos();
                Vertex {
                    position: (centre + Vec3::new(radii[0] * sin, 0.0, radii[1] * cos)).into(),
                    normal: [0.0; 3],
                    joints: [a as u16, b as u16, 0, 0],
                    weights: [1.0 - share, share, 0.0, 0.0],
                    paint,
                }
            }));
        }
        for top in (first..).step_by(SIDES).take(rings.len() - 1) {
            for (a, b) in (0..SIDES).map(|side| (top + side, top + (side + 1) % SIDES)) {
                self.triangles.extend([[a, a + SIDES, b], [b, a + SIDES, b + SIDES]]);
            }
        }
        self.find_normals(first_triangle);
    }

    pub fn add_ball(&mut self, centre: Vec3, radii: Vec3, joint: usize, paint: Paint) {
        let ring = |ring: u8| {
            // The poles keep a little width, so that their triangles have normals.
            let (sin, cos) = (PI * f32::from(ring) / 10.0).clamp(0.01, PI - 0.01).sin_cos();
            let (centre, radii) =
                (centre + Vec3::Y * radii.y * cos, [radii.x * sin, radii.z * sin]);
            Ring { centre, radii, joints: [joint; 2], share: 0.0 }
        };
        self.add_tube(&(0..=10).map(ring).collect::<Vec<_>>(), paint);
    }

    /// Adds the normal of each triangle from this one on to its corners. Skinning normalises them.
    pub fn find_normals(&mut self, first_triangle: usize) {
        for corners in &self.triangles[first_triangle..] {
            let [a, b, c] = corners.map(|corner| Vec3::from(self.vertices[corner].position));
            for &corner in corners {
                let normal = &mut self.vertices[corner].normal;
                *normal = (Vec3::from(*normal) + (b - a).cross(c - a)).into();
            }
        }
    }
}
