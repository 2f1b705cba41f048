//! Prepared meshes.

use super::*;
use crate::support::allocations;
use quatkern::skin::PreparedMesh;

impl Mesh {
    /// As in a real mesh, each vertex takes its joints from a few that its neighbours have too,
    /// and some of its weights are 0.
    fn coherent(random: &mut Random, count: usize, per_vertex: usize, entries: usize) -> Self {
        let mut mesh = Self::new(random, count, per_vertex, entries);
        for i in 0..count * per_vertex {
            let (vertex, slot) = (i / per_vertex, i % per_vertex);
            mesh.joints[i] = ((vertex / 11 + (vertex + slot) % (per_vertex + 1)) % entries) as u16;
            if slot > 0 && random.below(4) == 0 {
                mesh.weights[i] = 0.0;
            }
        }
        mesh
    }

    /// Each vertex has different joints, in no order, and its neighbours have others.
    fn scattered(random: &mut Random, count: usize, per_vertex: usize, entries: usize) -> Self {
        let mut mesh = Self::new(random, count, per_vertex, entries);
        for joints in mesh.joints.chunks_mut(per_vertex) {
            for slot in 1..per_vertex {
                while joints[..slot].contains(&joints[slot]) {
                    joints[slot] = random.below(entries) as u16;
                }
            }
        }
        mesh
    }

    fn prepared(&self, entries: usize) -> PreparedMesh {
        PreparedMesh::new(&attributes(&self.vertices), self.influences(), entries).unwrap()
    }
}

fn skin_part(
    kernels: Kernels,
    mesh: &PreparedMesh,
    part: std::ops::Range<usize>,
    palette: &[Mat4],
    method: SkinningMethod,
) -> quatkern::Result<Vec<Vertex>> {
    let mut out = vec![Vertex::default(); part.len()];
    let (scratch, palette) =
        (&mut vec![0xff; scratch_size(palette.len(), 0)], Grid::<Mat4>::shared(palette));
    let mut result = Ok(());
    let views = attributes_mut(&mut out);
    let skin = || result = kernels.skin_mesh(&views, mesh, part.start, palette, method, scratch);
    assert_eq!(allocations::during(skin), 0);
    assert!(result.is_ok() || out.iter().all(|vertex| *vertex == Vertex::default()));
    result.map(|()| out)
}

fn skin_all(
    kernels: Kernels,
    mesh: &PreparedMesh,
    palette: &[Mat4],
    method: SkinningMethod,
) -> Vec<Vertex> {
    skin_part(kernels, mesh, 0..mesh.vertex_count(), palette, method).unwrap()
}

#[test]
fn a_prepared_mesh_matches_the_truth_on_every_back_end() {
    let random = &mut Random(11);
    for (per_vertex, kind) in
        [1, 2, 4, 7, 12, 16].into_iter().flat_map(|n| (0..4).map(move |kind| (n, kind)))
    {
        for make in [Mesh::coherent, Mesh::scattered] {
            let (palette, mesh) = (palette(random, 70, kind), make(random, 83, per_vertex, 70));
            let prepared = mesh.prepared(70);
            assert_eq!((prepared.vertex_count(), prepared.entry_count()), (83, 70));
            for method in METHODS {
                mesh.assert_true(&palette, kind, method, |k| {
                    skin_all(k, &prepared, &palette, method)
                });
            }
        }
    }
}

#[test]
fn a_vertex_keeps_its_bits_among_any_neighbours() {
    let random = &mut Random(12);
    for kind in 0..5 {
        // The last kind has entries that are flat, mirrored, huge, and full of zeros of both signs.
        let mut palette = palette(random, 90, kind % 4);
        if kind == 4 {
            for (entry, scale) in
                [[0.0; 3], [1.0, -1.0, 1.0], [-1.0, -1.0, 1.0], [1.0, 0.0, 1.0], [1e30; 3]]
                    .into_iter()
                    .enumerate()
            {
                palette[entry] = narrow_matrix(DMat4::from_scale(scale.into()));
            }
        }
        let mut mesh = Mesh::coherent(random, 40, 3, 90);
        for vertex in mesh.vertices.iter_mut().step_by(3) {
            (vertex.position, vertex.normal) =
                (Vec3::new(-0.0, 1e10, 0.0), Vec3::new(0.0, -0.0, -1.0));
        }
        // Strangers between them make the mesh store each vertex's own joints.
        let mut mixed = Mesh::scattered(random, 160, 3, 90);
        for vertex in 0..40 {
            let (from, to) = (3 * vertex..3 * vertex + 3, 12 * vertex..12 * vertex + 3);
            mixed.vertices[4 * vertex] = mesh.vertices[vertex];
            mixed.joints[to.clone()].copy_from_slice(&mesh.joints[from.clone()]);
            mixed.weights[to].copy_from_slice(&mesh.weights[from]);
        }
        let (together, apart) = (mesh.prepared(90), mixed.prepared(90));
        for (kernels, method) in backends_and_methods() {
            let among_strangers: Vec<_> =
                skin_all(kernels, &apart, &palette, method).into_iter().step_by(4).collect();
            let expected = skin_all(kernels, &together, &palette, method);
            assert!(bits(&among_strangers) == bits(&expected), "{kind} {kernels:?} {method:?}");
        }
    }
}

#[test]
fn jobs_may_split_a_prepared_mesh_anywhere() {
    let random = &mut Random(13);
    for (make, kind) in [Mesh::coherent, Mesh::scattered].into_iter().zip([2, 3]) {
        let (palette, mesh) = (palette(random, 60, kind), make(random, 150, 4, 60).prepared(60));
        for (kernels, method) in backends_and_methods() {
            let whole = skin_all(kernels, &mesh, &palette, method);
            for part in
                [0..0, 0..1, 0..32, 5..21, 16..48, 63..65, 64..128, 37..150, 149..150, 150..150]
            {
                let found = skin_part(kernels, &mesh, part.clone(), &palette, method).unwrap();
                assert!(bits(&found) == bits(&whole[part.clone()]), "{part:?} {kernels:?}");
            }
            let mut blocks = Soa::<Vec3>::new(99).unwrap();
            let (palette, scratch) =
                (Grid::<Mat4>::shared(&palette), &mut vec![0; scratch_size(60, 0)]);
            kernels
                .skin_mesh(&VerticesMut::new(&mut blocks), &mesh, 35, palette, method, scratch)
                .unwrap();
            assert!((0..99).all(|i| Vec3s::from(&blocks).get(i) == Some(whole[35 + i].position)));
        }
    }
}

#[test]
fn singular_vertices_are_skinned_as_if_unprepared() {
    let moved = narrow_matrix(DMat4::from_translation(DVec3::Z));
    let palette = [Mat4::IDENTITY, moved, narrow_matrix(DMat4::from_quat(rx(60.0))), Mat4::ZERO];
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let cases = [
        ([1, 0], [0.0, 0.0]),
        ([1, 0], [1.0, -1.0]),
        ([1, 2], [-1.0, 0.0]),
        ([1, 2], [1.5, -0.5]),
        ([2, 2], [0.25, 0.5]),
        ([3, 0], [1.0, 0.0]),
        ([0, 1], [nan, 1.0]),
        ([0, 1], [infinity, 1.0]),
        ([0, 1], [-infinity, 1.0]),
        ([0, 1], [f32::MAX, f32::MAX]),
        ([2, 1], [1e-30, 3e-30]),
    ];
    let mut mesh = Mesh::new(&mut Random(14), cases.len(), 2, 4);
    (mesh.joints, mesh.weights) =
        (cases.map(|case| case.0).concat(), cases.map(|case| case.1).concat());
    for (kernels, method) in backends_and_methods() {
        let found = skin_all(kernels, &mesh.prepared(4), &palette, method);
        for (i, (found, expected)) in
            found.iter().zip(mesh.skin(kernels, &palette, method)).enumerate()
        {
            let [a, b] = [found, &expected].map(|vertex| wide_vector(vertex.position));
            assert_eq!(a.is_finite(), !(6..10).contains(&i), "{i} {method:?}");
            if a.is_finite() {
                assert_within(a.distance(b), 1e-6, (i, method));
                assert_within(
                    found.directions()[0].distance(expected.directions()[0]),
                    1e-6,
                    (i, method),
                );
            }
        }
    }
}

#[test]
fn bad_arguments_to_a_prepared_mesh_are_errors() {
    let (random, kernels) = (&mut Random(15), Kernels::fastest());
    let mut mesh = Mesh::coherent(random, 70, 2, 3);
    let named = |error: quatkern::Error| (error.kind(), error.index());
    let skin = |mesh: &PreparedMesh, part, palette: &[Mat4]| {
        named(skin_part(kernels, mesh, part, palette, Linear).unwrap_err())
    };
    let (prepared, mut palette) = (mesh.prepared(3), [Mat4::IDENTITY; 3]);
    assert_eq!(skin(&prepared, 1..71, &palette).0, ErrorKind::IndexOutOfRange);
    assert_eq!(skin(&prepared, usize::MAX - 1..usize::MAX, &palette).0, ErrorKind::IndexOutOfRange);
    assert_eq!(skin(&prepared, 0..70, &palette[..2]).0, ErrorKind::JointCountMismatch);
    let bare = PreparedMesh::new(&Vertices::new(&Vec3::ONE), mesh.influences(), 3).unwrap();
    assert_eq!(skin(&bare, 0..70, &palette).0, ErrorKind::Empty);
    palette[2].columns[3][1] = f32::INFINITY;
    assert_eq!(skin(&prepared, 0..70, &palette), (ErrorKind::NonFinite, Some(2)));

    (mesh.joints[2 * 66 + 1], mesh.weights[2 * 66 + 1]) = (3, 0.0);
    let prepare = |count: usize, entries| {
        PreparedMesh::new(&attributes(&mesh.vertices[..count]), mesh.influences(), entries)
    };
    assert_eq!(named(prepare(70, 3).unwrap_err()), (ErrorKind::IndexOutOfRange, Some(66)));
    assert_eq!(prepare(69, 4).unwrap_err().kind(), ErrorKind::LengthMismatch);
    assert_eq!(prepare(70, Skeleton::MAX_JOINTS + 1).unwrap_err().kind(), ErrorKind::TooManyJoints);
    allocations::fail_each(1, ErrorKind::OutOfMemory, || {
        prepare(70, 4).map_err(|error| error.kind())
    });
    assert_eq!(skin_all(kernels, &Mesh::new(random, 0, 4, 1).prepared(0), &[], Linear), []);
}
