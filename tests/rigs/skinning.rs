//! Skinned vertices and dual-quaternion palettes.

mod layouts;
mod palettes;
mod prepared;

use crate::rig::*;
use crate::support::reproducible_backends;
use quatkern::crowd::scratch_size;
use quatkern::skin::SkinningMethod::{self, Linear};
use quatkern::skin::{DualQuat, DualQuatGridMut, Influences, Skin, Vertices, VerticesMut};
use quatkern::{Backend, Mat3, Mat3x4, Soa, Vec3s, Vec3sMut, field, influences};

const METHODS: [SkinningMethod; 2] = [Linear, SkinningMethod::DualQuat];

/// The back ends that each have skinning code of their own.
fn distinct_backends() -> [Kernels; 4] {
    [Backend::Fastest16, Backend::Fastest8, Backend::Simd8, Backend::Simd4].map(Kernels::new)
}

fn backends_and_methods() -> impl Iterator<Item = (Kernels, SkinningMethod)> {
    distinct_backends().into_iter().flat_map(|kernels| METHODS.map(|method| (kernels, method)))
}

fn narrow_matrix(matrix: DMat4) -> Mat4 {
    matrix.as_mat4().to_cols_array_2d().into()
}

fn wide_matrix(matrix: Mat4) -> DMat4 {
    glam::Mat4::from_cols_array_2d(&matrix.columns).as_dmat4()
}

fn pure(v: DVec3) -> DQuat {
    DQuat::from_xyzw(v.x, v.y, v.z, 0.0)
}

/// Position, normal, tangent and handedness.
#[derive(Clone, Copy, Default, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    tangent: [f32; 4],
}

impl Vertex {
    fn directions(&self) -> [DVec3; 2] {
        let [x, y, z, _] = self.tangent;
        [self.normal, Vec3::new(x, y, z)].map(wide_vector)
    }
}

#[derive(Clone)]
struct Mesh {
    vertices: Vec<Vertex>,
    joints: Vec<u16>,
    weights: Vec<f32>,
    per_vertex: usize,
}

impl Mesh {
    /// The weights are whole numbers below 256, so that every type holds them.
    fn new(random: &mut Random, count: usize, per_vertex: usize, entries: usize) -> Self {
        let mut vertex = |_| {
            let frame = random.rotation();
            Vertex {
                position: narrow_vector(random.direction() * random.uniform(0.0, 2.0)),
                normal: narrow_vector(frame * DVec3::Z),
                tangent: (frame * DVec3::X).extend(random.sign()).as_vec4().into(),
            }
        };
        let (vertices, all) = ((0..count).map(&mut vertex).collect(), 0..count * per_vertex);
        let joints = all.clone().map(|_| random.below(entries) as u16).collect();
        // Different weights, so that no vertex has two heaviest.
        let weights = all.map(|i| (16 * random.below(15) + i % per_vertex + 1) as f32).collect();
        Self { vertices, joints, weights, per_vertex }
    }

    fn of_one(position: DVec3, joints: &[u16], weights: &[f32]) -> Self {
        let (normal, tangent) = (Vec3::new(0.0, 1.0, 0.0), [1.0, 0.0, 0.0, 1.0]);
        let vertices = vec![Vertex { position: narrow_vector(position), normal, tangent }];
        Self { vertices, joints: joints.into(), weights: weights.into(), per_vertex: joints.len() }
    }

    fn influences(&self) -> Influences<'_> {
        Influences::new(&self.joints, &self.weights, self.per_vertex).unwrap()
    }

    fn skin_with(
        &self,
        kernels: Kernels,
        influences: Influences<'_>,
        palette: &[Mat4],
        method: SkinningMethod,
    ) -> quatkern::Result<Vec<Vertex>> {
        let mut out = vec![Vertex::default(); self.vertices.len()];
        let result = kernels.skin_vertices(
            &attributes_mut(&mut out),
            &attributes(&self.vertices),
            influences,
            Grid::<Mat4>::shared(palette),
            method,
            // What scratch memory holds must not matter.
            &mut vec![0xff; scratch_size(palette.len(), 0)],
        );
        assert!(result.is_ok() || out.iter().all(|vertex| *vertex == Vertex::default()));
        result.map(|()| out)
    }

    fn skin(&self, kernels: Kernels, palette: &[Mat4], method: SkinningMethod) -> Vec<Vertex> {
        self.skin_with(kernels, self.influences(), palette, method).unwrap()
    }

    /// Checks what `skin` gives on each back end, for a [`palette`] of this `kind`.
    fn assert_true(
        &self,
        palette: &[Mat4],
        kind: usize,
        method: SkinningMethod,
        skin: impl Fn(Kernels) -> Vec<Vertex>,
    ) {
        let truths: Vec<_> =
            (0..self.vertices.len()).map(|vertex| self.truth(vertex, palette, method)).collect();
        for kernels in distinct_backends() {
            for (i, found) in skin(kernels).iter().enumerate() {
                let ([position, directions @ ..], what) = (truths[i], (method, kind, kernels));
                assert_within(wide_vector(found.position).distance(position), 4e-6, what);
                for (found, truth) in found.directions().into_iter().zip(directions) {
                    let error = found.distance(truth.normalize()) * truth.length().min(1.0);
                    assert_within(error, 2e-6, what);
                }
                let flip = if kind == 2 { -1.0 } else { 1.0 };
                assert_eq!(found.tangent[3], self.vertices[i].tangent[3] * flip);
            }
        }
        let all = reproducible_backends().map(|kernels| bits(&skin(kernels)));
        assert!(all.iter().all(|found| *found == all[0]));
    }

    /// Position, normal and tangent in `f64`.
    fn truth(&self, vertex: usize, palette: &[Mat4], method: SkinningMethod) -> [DVec3; 3] {
        let slots = vertex * self.per_vertex..(vertex + 1) * self.per_vertex;
        let total: f64 = self.weights[slots.clone()].iter().map(|&w| f64::from(w)).sum();
        let terms: Vec<_> = slots
            .map(|i| {
                (
                    wide_matrix(palette[usize::from(self.joints[i])]),
                    f64::from(self.weights[i]) / total,
                )
            })
            .collect();
        let given = self.vertices[vertex];
        let (position, [normal, tangent]) = (wide_vector(given.position), given.directions());
        let size = |m: DMat3| m.to_cols_array().iter().map(|x| x * x).sum::<f64>().sqrt();
        let directions = |of: &dyn Fn(DMat3) -> DMat3| {
            terms.iter().fold([DVec3::ZERO; 2], |[n, t], &(matrix, weight)| {
                let m = of(DMat3::from_mat4(matrix));
                let across = m.inverse().transpose();
                [n + across * normal * (weight * size(m) / size(across)), t + m * tangent * weight]
            })
        };
        if method == Linear {
            let [n, t] = directions(&|m| m);
            let moved = terms.iter().map(|(m, weight)| m.transform_point3(position) * *weight);
            return [moved.sum(), n, t];
        }
        let rotation = |m: DMat3| polar_rotation(m * m.determinant().signum());
        let heaviest = terms.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
        let (mut real, mut dual) = (pure(DVec3::ZERO), pure(DVec3::ZERO));
        for &(matrix, weight) in &terms {
            let [q, pivot] = [matrix, heaviest].map(|m| rotation(DMat3::from_mat4(m)));
            // The rigid motion of that rotation which takes the vertex where its matrix does.
            let (q, shift) = (align(q, pivot), matrix.transform_point3(position) - q * position);
            (real, dual) = (real + q * weight, dual + pure(shift) * q * (0.5 * weight));
        }
        let (q, dual) = (real.normalize(), dual / real.length());
        let [n, t] = directions(&|m| DMat3::from_quat(rotation(m).conjugate()) * m);
        [q * position + (dual * q.conjugate()).xyz() * 2.0, q * n, q * t]
    }
}

fn attributes(vertices: &[Vertex]) -> Vertices<'_> {
    Vertices::new(field!(vertices, Vertex, position))
        .with_normals(field!(vertices, Vertex, normal))
        .with_signed_tangents(field!(vertices, Vertex, tangent))
}

fn attributes_mut(vertices: &mut [Vertex]) -> VerticesMut<'_> {
    use quatkern::field_mut;
    let cells = std::cell::Cell::from_mut(vertices).as_slice_of_cells();
    VerticesMut::new(field_mut!(cells, Vertex, position))
        .with_normals(field_mut!(cells, Vertex, normal))
        .with_signed_tangents(field_mut!(cells, Vertex, tangent))
}

/// Rigid, then evenly scaled, then mirrored as a whole, then sheared.
fn palette(random: &mut Random, entries: usize, kind: usize) -> Vec<Mat4> {
    let centre = random.rotation();
    let entry = |_| {
        let (rotation, translation) = (random.near(centre, 2.0), random.direction());
        let rigid = DMat4::from_rotation_translation(rotation, translation);
        let scale = DVec3::from_array([(); 3].map(|()| random.uniform(0.5, 2.0)));
        narrow_matrix(match kind {
            0 => rigid,
            1 => rigid * DMat4::from_scale(DVec3::splat(scale.x)),
            2 => DMat4::from_scale(DVec3::new(1.0, -1.0, 1.0)) * rigid,
            _ => {
                rigid
                    * DMat4::from_scale(scale)
                    * DMat4::from_quat(random.near(DQuat::IDENTITY, 0.5))
            }
        })
    };
    (0..entries).map(entry).collect()
}

#[test]
fn vertices_match_the_truth_on_every_back_end() {
    let random = &mut Random(1);
    for (per_vertex, kind) in (1..=16).flat_map(|count| (0..4).map(move |kind| (count, kind))) {
        let entries = [1, 5, 31, 70][random.below(4)];
        let (palette, mesh) =
            (palette(random, entries, kind), Mesh::new(random, 83, per_vertex, entries));
        for method in METHODS {
            mesh.assert_true(&palette, kind, method, |k| mesh.skin(k, &palette, method));
        }
    }
}

#[test]
fn a_twist_keeps_its_volume_with_dual_quaternions_alone() {
    let palette = [Mat4::IDENTITY, narrow_matrix(DMat4::from_quat(rx(170.0)))];
    let mesh = Mesh::of_one(DVec3::Y, &[0, 1], &[0.5, 0.5]);
    let expected = [DVec3::new(0.0, 0.007596, 0.086824), DVec3::new(0.0, 0.087156, 0.996195)];
    for (method, expected) in METHODS.into_iter().zip(expected) {
        let found = mesh.skin(Kernels::fastest(), &palette, method)[0].position;
        assert_within(wide_vector(found).distance(expected), 1e-6, method);
    }
}

#[test]
fn scales_and_mirrors_keep_the_skin_on_its_joint() {
    let (elbow, method) = (DVec3::new(0.5, 1.5, 0.0), SkinningMethod::DualQuat);
    let about_elbow = |m| DMat4::from_translation(elbow) * m * DMat4::from_translation(-elbow);
    let bent = about_elbow(DMat4::from_quat(rz(100.0) * rx(60.0)));
    let skinned = |at, palette: [DMat4; 2]| {
        let mesh = Mesh::of_one(at, &[0, 1], &[0.4, 0.6]);
        wide_vector(mesh.skin(Kernels::fastest(), &palette.map(narrow_matrix), method)[0].position)
    };
    // A forearm that swells, or is hidden, leaves the elbow where it is.
    for scale in [DVec3::splat(1.5), DVec3::new(1.0, 2.0, 0.5), DVec3::ZERO] {
        let forearm = bent * about_elbow(DMat4::from_scale(scale));
        assert_within(skinned(elbow, [DMat4::IDENTITY, forearm]).distance(elbow), 1e-6, scale);
    }
    // Scaling or mirroring a whole character does the same to its mesh.
    let beside = elbow + DVec3::new(0.02, 0.05, 0.03);
    let plain = skinned(beside, [DMat4::IDENTITY, bent]);
    for scale in [DVec3::splat(100.0), DVec3::splat(0.01), DVec3::new(1.0, 1.0, -1.0)] {
        let root = DMat4::from_scale(scale);
        let error = skinned(beside, [root, root * bent]).distance(plain * scale);
        assert_within(error, 2e-6 * scale.x.max(1.0), scale);
    }
}

#[test]
fn quantised_positions_are_skinned_as_well_as_plain_ones() {
    // As in KHR_mesh_quantization: the inverse binds scale 14-bit positions to a mesh of 1.8 m.
    let decode = DMat4::from_translation(DVec3::new(-0.9, 0.0, -0.9))
        * DMat4::from_scale(DVec3::splat(1.8 / 16383.0));
    let random = &mut Random(6);
    let (plain, mut mesh) = (palette(random, 20, 0), Mesh::new(random, 200, 4, 20));
    let quantised: Vec<_> =
        plain.iter().map(|&entry| narrow_matrix(wide_matrix(entry) * decode)).collect();
    let mut decoded = mesh.clone();
    for (vertex, decoded) in mesh.vertices.iter_mut().zip(&mut decoded.vertices) {
        vertex.position = [(); 3].map(|()| random.below(16384) as f32).into();
        decoded.position = narrow_vector(decode.transform_point3(wide_vector(vertex.position)));
    }
    for method in METHODS {
        let truths: Vec<_> =
            (0..200).map(|vertex| decoded.truth(vertex, &plain, method)[0]).collect();
        for kernels in every_backend() {
            let found = mesh.skin(kernels, &quantised, method);
            let errors = found
                .iter()
                .zip(&truths)
                .map(|(found, truth)| wide_vector(found.position).distance(*truth));
            assert_within(crate::support::worst(errors), 4e-6, (method, kernels));
        }
    }
}

/// An upper arm, and a bent forearm with this `scale`, under a `root`.
fn arm(root: DMat4, scale: DVec3) -> [Mat4; 2] {
    let bind = DMat4::from_rotation_translation(ry(25.0) * rz(-70.0), DVec3::new(0.5, 1.5, 0.0));
    let forearm =
        bind * DMat4::from_quat(rz(60.0) * rx(30.0)) * DMat4::from_scale(scale) * bind.inverse();
    [root, root * forearm].map(narrow_matrix)
}

#[test]
fn a_joint_scaled_to_zero_turns_with_the_character() {
    let scales = [DVec3::ZERO, DVec3::Y, DVec3::new(1.0, 0.0, 1.0)];
    for (scale, weights) in
        scales.into_iter().flat_map(|s| [[0.7, 0.3], [0.3, 0.7], [0.0, 1.0]].map(|w| (s, w)))
    {
        let mesh = Mesh::of_one(DVec3::new(0.52, 1.55, 0.03), &[0, 1], &weights);
        // The joint has no rotation of its own, so the vertex is between where the two take it.
        let truth = mesh.truth(0, &arm(DMat4::IDENTITY, scale), Linear)[0];
        for kernels in every_backend() {
            let unturned = |heading: f64| {
                let palette = arm(DMat4::from_quat(ry(heading)), scale);
                let vertex = mesh.skin(kernels, &palette, SkinningMethod::DualQuat)[0];
                [wide_vector(vertex.position), vertex.directions()[1]].map(|v| ry(-heading) * v)
            };
            let found: Vec<_> = (0..24).map(|step| unturned(15.0 * f64::from(step))).collect();
            let drift = |part: usize, from: DVec3| {
                crate::support::worst(found.iter().map(|v| v[part].distance(from)))
            };
            assert_within(drift(0, truth), 2e-6, (scale, weights));
            if weights[0] > 0.0 || scale != DVec3::ZERO {
                assert_within(drift(1, found[0][1]), 1e-5, (scale, weights));
            }
        }
    }
}

#[test]
fn types_and_layouts_do_not_change_the_bits() {
    let (random, kernels) = (&mut Random(2), Kernels::fastest());
    for (per_vertex, count) in [(1, 7), (3, 64), (4, 139), (6, 16), (8, 73), (13, 40)] {
        let (palette, mesh) =
            (palette(random, 200, per_vertex % 4), Mesh::new(random, count, per_vertex, 200));
        let joints: Vec<_> = mesh.joints.iter().map(|&joint| joint as u8).collect();
        let bytes: Vec<_> = mesh.weights.iter().map(|&weight| weight as u8).collect();
        let shorts: Vec<_> = bytes.iter().map(|&weight| u16::from(weight) << 8).collect();
        let rows: Vec<[[f64; 4]; 3]> = (palette.iter())
            .map(|m| [0, 1, 2].map(|row| m.columns.map(|column| column[row].into())))
            .collect();
        for method in METHODS {
            let expected = mesh.skin(kernels, &palette, method);
            for influences in [
                Influences::new(&joints, &bytes, per_vertex),
                Influences::new(&mesh.joints, &shorts, per_vertex),
            ] {
                assert_eq!(
                    mesh.skin_with(kernels, influences.unwrap(), &palette, method).unwrap(),
                    expected
                );
            }
            let skin = |out: &VerticesMut<'_>, given: &Vertices<'_>| {
                let (palette, scratch) =
                    (Grid::<Mat3x4>::shared(&rows), &mut vec![0; scratch_size(200, 0)]);
                kernels
                    .skin_vertices(out, given, mesh.influences(), palette, method, scratch)
                    .unwrap();
            };
            // Packed and in place, with each output over the other's input.
            let [mut a, mut b]: [Vec<_>; 2] = [
                mesh.vertices.iter().map(|v| v.position).collect(),
                mesh.vertices.iter().map(|v| v.normal).collect(),
            ];
            let (first, second) = (Vec3sMut::from(&mut a), Vec3sMut::from(&mut b));
            skin(
                &VerticesMut::new(second).with_normals(first),
                &Vertices::new(first).with_normals(second),
            );
            let (mut blocks, mut doubles) =
                (Soa::<Vec3>::new(count).unwrap(), vec![[0.0f64; 3]; count]);
            skin(
                &VerticesMut::new(&mut blocks).with_normals(&mut doubles),
                &attributes(&mesh.vertices),
            );
            for (i, vertex) in expected.iter().enumerate() {
                assert_eq!((b[i], a[i]), (vertex.position, vertex.normal));
                let found = [Vec3s::from(&blocks).get(i), Vec3s::from(&doubles).get(i)];
                assert_eq!(found, [Some(vertex.position), Some(vertex.normal)]);
            }
        }
    }
}

#[test]
fn influences_are_read_from_structs_and_split_among_jobs() {
    struct Bound {
        _flag: u8,
        joints: [u8; 5],
        weights: [u16; 5],
    }
    let (random, kernels) = (&mut Random(3), Kernels::fastest());
    let (palette, mesh) = (palette(random, 9, 0), Mesh::new(random, 30, 5, 9));
    let bound: Vec<_> = (0..30)
        .map(|v| Bound {
            _flag: 0xff,
            joints: std::array::from_fn(|i| mesh.joints[5 * v + i] as u8),
            weights: std::array::from_fn(|i| mesh.weights[5 * v + i] as u16),
        })
        .collect();
    let part = influences!(&bound, Bound, joints, weights).slice(11, 19).unwrap();
    let job = Mesh { vertices: mesh.vertices[11..].into(), ..mesh.clone() };
    assert_eq!(
        job.skin_with(kernels, part, &palette, Linear).unwrap(),
        mesh.skin(kernels, &palette, Linear)[11..]
    );
}

#[test]
fn an_index_outside_the_palette_names_its_vertex() {
    let (random, kernels) = (&mut Random(4), Kernels::fastest());
    for (per_vertex, slot) in (1..=16).flat_map(|count| (0..count).map(move |slot| (count, slot))) {
        let entries = [1, 6, 128, 255][random.below(4)];
        let (palette, mut mesh) =
            (palette(random, entries, 0), Mesh::new(random, 21, per_vertex, entries));
        let vertex = random.below(21);
        mesh.joints[vertex * per_vertex + slot] = entries as u16;
        mesh.weights[vertex * per_vertex + slot] = 0.0;
        let bytes: Vec<_> = mesh.joints.iter().map(|&joint| joint as u8).collect();
        for influences in
            [mesh.influences(), Influences::new(&bytes, &mesh.weights, per_vertex).unwrap()]
        {
            let error = mesh.skin_with(kernels, influences, &palette, Linear).unwrap_err();
            assert_eq!((error.kind(), error.index()), (ErrorKind::IndexOutOfRange, Some(vertex)));
        }
    }
}

#[test]
fn bad_arguments_are_errors() {
    let (kernels, mesh) = (Kernels::fastest(), Mesh::of_one(DVec3::X, &[0], &[1.0]));
    let fault = |palette: &[Mat4]| {
        let error = mesh.skin_with(kernels, mesh.influences(), palette, Linear).unwrap_err();
        (error.kind(), error.index())
    };
    assert_eq!(fault(&[]), (ErrorKind::IndexOutOfRange, Some(0)));
    assert_eq!(
        fault(&[Mat4::IDENTITY, [[f32::NAN; 4]; 4].into()]),
        (ErrorKind::NonFinite, Some(1))
    );
    for (per_vertex, kind) in [
        (0, ErrorKind::InvalidOption),
        (17, ErrorKind::InvalidOption),
        (2, ErrorKind::LengthMismatch),
    ] {
        assert_eq!(Influences::new(&[0u8; 9], &[0u8; 9], per_vertex).unwrap_err().kind(), kind);
    }
    let call = |count: usize, given: &Vertices<'_>| {
        let (out, palette) = (&mut vec![Vertex::default(); count], Grid::shared(&Mat4::IDENTITY));
        let result = kernels.skin_vertices(
            &attributes_mut(out),
            given,
            mesh.influences(),
            palette,
            Linear,
            &mut scratch(),
        );
        result.unwrap_err().kind()
    };
    assert_eq!(call(1, &Vertices::new(&Vec3::ONE)), ErrorKind::Empty);
    assert_eq!(call(2, &attributes(&mesh.vertices)), ErrorKind::LengthMismatch);
}

#[test]
fn singular_vertices_get_finite_answers() {
    let moved = narrow_matrix(DMat4::from_translation(DVec3::Z));
    let palette = [Mat4::IDENTITY, moved, narrow_matrix(DMat4::from_quat(rx(180.0))), Mat4::ZERO];
    for (kernels, method) in backends_and_methods() {
        let skin = |joints, weights| {
            Mesh::of_one(DVec3::Y, joints, weights).skin(kernels, &palette, method)[0]
        };
        for weights in [&[0.0, 0.0], &[1.0, -1.0], &[-1.0, 0.0]] {
            assert_eq!(skin(&[1, 0], weights).position, Vec3::new(0.0, 1.0, 1.0));
        }
        let hidden = skin(&[3, 0], &[1.0, 0.0]);
        assert_eq!((hidden.position, hidden.normal), (Vec3::ZERO, Vec3::new(1.0, 0.0, 0.0)));
        let half_turn = skin(&[0, 2], &[0.5, 0.5]);
        assert!(wide_vector(half_turn.position).is_finite());
        assert_within((half_turn.directions()[0].length() - 1.0).abs(), 1e-6, method);
        for weights in [&[f32::NAN, 1.0], &[f32::INFINITY, 1.0], &[f32::NEG_INFINITY, 1.0]] {
            assert!(!wide_vector(skin(&[0, 1], weights).position).is_finite());
        }
    }
}

#[test]
fn dual_quaternions_and_stretches_give_the_matrices_back() {
    const SHAPE: (usize, usize) = (4, 37);
    let random = &mut Random(5);
    let model: Vec<_> = (0..SHAPE.0).flat_map(|kind| palette(random, 40, kind)).collect();
    let (binds, joints) = (palette(random, SHAPE.1, 0), (0..SHAPE.1).rev().collect::<Vec<_>>());
    let mut skin = Skin::new(Grid::<Mat4>::shared(&binds));
    skin.joints = Some((&joints).into());
    for kernels in every_backend() {
        let [mut whole, mut rigid] = [(); 2].map(|()| vec![DualQuat::IDENTITY; SHAPE.0 * SHAPE.1]);
        let mut stretches = vec![Mat3::ZERO; whole.len()];
        let stretched = DualQuatGridMut::new(&mut whole, SHAPE.1)
            .unwrap()
            .with_stretches(GridMut::new(&mut stretches, SHAPE.1).unwrap());
        // Only the first character is rigid.
        let unstretched =
            DualQuatGridMut::new(&mut rigid, SHAPE.1).unwrap().slice_rows(0, 1).unwrap();
        for (out, rows) in [(stretched, SHAPE.0), (unstretched, 1)] {
            let (model, scratch) = (
                Grid::<Mat4>::new(&model[..40 * rows], 40).unwrap(),
                &mut vec![0; scratch_size(40, 0)],
            );
            kernels.skinning_dual_quats(&out, model, &skin, scratch).unwrap();
        }
        for (i, found) in whole.iter().enumerate() {
            let (row, entry) = (i / SHAPE.1, i % SHAPE.1);
            let truth = wide_matrix(model[40 * row + joints[entry]]) * wide_matrix(binds[entry]);
            let (q, stretch) = (
                wide(found.real),
                glam::Mat3::from_cols_array_2d(&stretches[i].columns).as_dmat3(),
            );
            let shift = (wide(found.dual) * q.conjugate()).xyz() * 2.0;
            let rebuilt = DMat4::from_rotation_translation(q, shift) * DMat4::from_mat3(stretch);
            assert_within(matrix_error(rebuilt, truth, 2.0), 3e-6, (row, kernels));
            assert!(q.w >= 0.0 && stretch.abs_diff_eq(stretch.transpose(), 1e-5));
            if row == 0 {
                assert_eq!((rigid[i], stretches[i]), (*found, Mat3::IDENTITY));
            }
        }
    }
}
