//! Skinning a mesh of four influences a vertex, against glam. The elements are vertices.
//!
//! As in a real mesh, a vertex has most of its joints in common with its neighbours.

use crate::support::{Bench, backends, random::Random};
use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};
use quatkern::skin::{Influences, PreparedMesh, SkinningMethod, Vertices, VerticesMut};
use quatkern::{Grid, Kernels, Mat4, crowd, field, field_mut, influences};
use std::{cell::Cell, hint::black_box};

const ENTRIES: usize = 64;

struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    joints: [u16; 4],
    weights: [f32; 4],
}

#[derive(Clone, Copy, Default)]
struct Skinned {
    position: [f32; 3],
    normal: [f32; 3],
}

fn views(mesh: &[Vertex]) -> (Vertices<'_>, Influences<'_>) {
    let vertices =
        Vertices::new(field!(mesh, Vertex, position)).with_normals(field!(mesh, Vertex, normal));
    (vertices, influences!(mesh, Vertex, joints, weights))
}

struct Scene {
    mesh: Vec<Vertex>,
    matrices: Vec<Mat4>,
    /// The peer gets its palettes ready made.
    affines: Vec<Affine3A>,
    dual_quats: Vec<[Vec4; 2]>,
    out: Vec<Skinned>,
    scratch: Vec<u8>,
}

impl Scene {
    fn new(count: usize) -> Self {
        let random = &mut Random(1);
        let centre = random.rotation();
        let joints: Vec<_> = (0..ENTRIES)
            .map(|_| (random.near(centre, 1.0).as_quat(), random.direction().as_vec3()))
            .collect();
        let affines: Vec<_> =
            joints.iter().map(|&(q, t)| Affine3A::from_rotation_translation(q, t)).collect();
        let dual = |&(q, t): &(Quat, glam::Vec3)| {
            [q, Quat::from_vec4(t.extend(0.0) * 0.5) * q].map(Vec4::from)
        };
        let vertex = |index: usize| {
            let weights = Vec4::from([(); 4].map(|()| random.uniform(0.0, 1.0) as f32));
            Vertex {
                position: random.direction().as_vec3().into(),
                normal: random.direction().as_vec3().into(),
                joints: [(); 4].map(|()| ((index / 40 + random.below(6)) % ENTRIES) as u16),
                weights: (weights / weights.element_sum()).into(),
            }
        };
        Self {
            mesh: (0..count).map(vertex).collect(),
            matrices: affines
                .iter()
                .map(|&m| glam::Mat4::from(m).to_cols_array_2d().into())
                .collect(),
            affines,
            dual_quats: joints.iter().map(dual).collect(),
            out: vec![Skinned::default(); count],
            scratch: vec![0; crowd::scratch_size(ENTRIES, 0)],
        }
    }

    fn prepare(&self) -> PreparedMesh {
        let (vertices, influences) = views(&self.mesh);
        PreparedMesh::new(&vertices, influences, ENTRIES).unwrap()
    }

    fn ours(&mut self, kernels: Kernels, method: SkinningMethod, prepared: Option<&PreparedMesh>) {
        let out = Cell::from_mut(&mut self.out[..]).as_slice_of_cells();
        let out = &VerticesMut::new(field_mut!(out, Skinned, position))
            .with_normals(field_mut!(out, Skinned, normal));
        let (palette, scratch) = (Grid::<Mat4>::shared(&self.matrices), &mut self.scratch);
        let result = match prepared {
            Some(mesh) => kernels.skin_mesh(out, mesh, 0, palette, method, scratch),
            None => {
                let (vertices, influences) = views(&self.mesh);
                kernels.skin_vertices(out, &vertices, influences, palette, method, scratch)
            }
        };
        result.unwrap();
    }

    fn glam_linear(&mut self) {
        for (out, vertex) in self.out.iter_mut().zip(&self.mesh) {
            let term = |i: usize| {
                let (joint, weight) =
                    (&self.affines[usize::from(vertex.joints[i])], vertex.weights[i]);
                (joint.matrix3 * weight, joint.translation * weight)
            };
            let (matrix, translation): (Mat3A, Vec3A) =
                (1..4).map(term).fold(term(0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
            out.position = (matrix * Vec3A::from(vertex.position) + translation).into();
            out.normal = (matrix * Vec3A::from(vertex.normal)).normalize().into();
        }
    }

    /// It aligns signs to the first influence, which spares it the search for the heaviest.
    fn glam_dual_quat(&mut self) {
        for (out, vertex) in self.out.iter_mut().zip(&self.mesh) {
            let [pivot, dual] = self.dual_quats[usize::from(vertex.joints[0])];
            let (mut real, mut dual) = (pivot * vertex.weights[0], dual * vertex.weights[0]);
            for i in 1..4 {
                let [q, d] = self.dual_quats[usize::from(vertex.joints[i])];
                let weight = Vec4::splat(vertex.weights[i]).copysign(q.dot_into_vec(pivot));
                (real, dual) = (real + q * weight, dual + d * weight);
            }
            let gain = real.length_recip();
            let (real, dual) = (real * gain, dual * gain);
            let (axis, moment) = (Vec3A::from_vec4(real), Vec3A::from_vec4(dual));
            let (position, normal) = (Vec3A::from(vertex.position), Vec3A::from(vertex.normal));
            let half = axis.cross(axis.cross(position) + position * real.w + moment);
            out.position = (position + (half + moment * real.w - axis * dual.w) * 2.0).into();
            out.normal = (normal + axis.cross(axis.cross(normal) + normal * real.w) * 2.0).into();
        }
    }
}

pub fn compare(bench: &mut Bench) {
    let cases = [
        ("skin_linear", SkinningMethod::Linear, Scene::glam_linear as fn(&mut Scene)),
        ("skin_dual_quat", SkinningMethod::DualQuat, Scene::glam_dual_quat),
    ];
    for (operation, method, peer) in cases {
        for count in [200, 1000, 10_000] {
            for (name, kernels) in backends() {
                bench.case(operation, name, count, || {
                    let mut scene = Scene::new(count);
                    move || black_box(&mut scene).ours(kernels, method, None)
                });
            }
            bench.case(operation, "prepared", count, || {
                let mut scene = Scene::new(count);
                let (kernels, mesh) = (Kernels::fastest(), scene.prepare());
                move || black_box(&mut scene).ours(kernels, method, Some(&mesh))
            });
            bench.case(operation, "glam", count, || {
                let mut scene = Scene::new(count);
                scene.ours(Kernels::fastest(), method, None);
                let ours = scene.out.clone();
                peer(&mut scene);
                let near = |a: [f32; 3], b: [f32; 3]| Vec3A::from(a).abs_diff_eq(b.into(), 1e-5);
                let agree = |(a, b): (&Skinned, &Skinned)| {
                    near(a.position, b.position) && near(a.normal, b.normal)
                };
                assert!(ours.iter().zip(&scene.out).all(agree), "{operation}: glam disagrees");
                move || peer(black_box(&mut scene))
            });
        }
    }
}
