use crate::fixtures::*;
use quatkern::{QuatsMut, Vec3sMut};

#[test]
fn compose_and_invert_match_the_reference() {
    let mut random = Random(1);
    for (kernels, count) in every_backend().into_iter().zip([150, 64, 9, 65, 1]) {
        let [a, b] = [(); 2].map(|()| random_transforms(&mut random, count));
        let (mut product, mut inverse) = (a.clone(), a.clone());
        let in_place = TransformsMut::from(&mut product);
        kernels.compose_transforms(in_place, in_place, &b).unwrap();
        kernels.invert_transforms(&mut inverse, &a).unwrap();
        for i in 0..count {
            assert_close(product[i], Exact::from(a[i]).compose(b[i].into()), 5e-7);
            assert_close(Transform::IDENTITY, Exact::from(a[i]).compose(inverse[i].into()), 1e-6);
        }
        assert_fails(
            kernels.invert_transforms(&mut inverse[1..], &a),
            ErrorKind::LengthMismatch,
            None,
        );
    }
}

#[test]
fn the_inverse_has_its_check_value() {
    let (a, mut inverse) =
        (Exact::rigid(rz(90.0), DVec3::new(1.0, 2.0, 3.0)), [Transform::IDENTITY]);
    Kernels::fastest().invert_transforms(&mut inverse, &a.narrow()).unwrap();
    assert_close(inverse[0], Exact::rigid(rz(-90.0), DVec3::new(-2.0, 1.0, -3.0)), 3e-7);
}

#[test]
fn double_translations_are_added_in_double() {
    let (mut rotations, mut positions) = ([narrow(rz(90.0)); 70], [[1e9f64, 0.1, 0.0]; 70]);
    let roots = TransformsMut::new(QuatsMut::from(&mut rotations), Vec3sMut::from(&mut positions));
    let step = Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.001, 0.0));
    Kernels::fastest().compose_transforms(roots, roots, &step).unwrap();
    assert!(
        positions.iter().all(|p| (p[0] - 1e9 + 0.001).abs() < 2e-7 && (p[1] - 0.1).abs() < 1e-9)
    );
}

#[test]
fn posture_distance_matches_the_reference() {
    let mut distance = [0.0f32];
    let (one, other) = ([Quat::IDENTITY; 2], [narrow(rx(90.0)), narrow(-ry(30.0))]);
    Kernels::fastest()
        .posture_distances(&mut distance, one, Grid::new(&other, 2).unwrap(), 0.5)
        .unwrap();
    assert_within((f64::from(distance[0]) - 0.585401).abs(), 1e-6, distance);

    let mut random = Random(2);
    for joints in [1, 7, 31, 64] {
        let all: Vec<_> = (0..6 * joints).map(|_| narrow(random.rotation())).collect();
        let weights: Vec<_> = (0..joints).map(|_| random.uniform(0.0, 1.0) as f32).collect();
        let results = every_backend().map(|kernels| {
            let mut out = [0.0f32; 6];
            kernels
                .posture_distances(
                    &mut out,
                    &all[..joints],
                    Grid::new(&all, joints).unwrap(),
                    &weights,
                )
                .unwrap();
            for (got, row) in out.iter().zip(all.chunks(joints)) {
                let square = |j: usize| {
                    f64::from(weights[j]) * log_between(wide(all[j]), wide(row[j])).length_squared()
                };
                assert_within(
                    (f64::from(*got) - (0..joints).map(square).sum::<f64>().sqrt()).abs(),
                    2e-6,
                    joints,
                );
            }
            out
        });
        assert!(results[1..].iter().all(|out| *out == results[1]));
    }
}

#[test]
fn transforms_become_matrices_of_either_shape() {
    let transforms = random_transforms(&mut Random(5), 2 * 11);
    let poses = Poses::new(&transforms, 11).unwrap();
    for kernels in every_backend() {
        let (mut whole, mut rows) = ([Mat4::from([[7.0; 4]; 4]); 22], [[[0.0f32; 4]; 3]; 22]);
        kernels
            .transforms_to_matrices(GridMut::<Mat4>::new(&mut whole, 11).unwrap(), poses)
            .unwrap();
        kernels
            .transforms_to_matrices(GridMut::<Mat3x4>::new(&mut rows, 11).unwrap(), poses)
            .unwrap();
        for ((&transform, whole), rows) in transforms.iter().zip(whole).zip(rows) {
            assert_matrix(whole, Exact::from(transform).matrix(), 5e-7);
            assert_eq!(rows, [0, 1, 2].map(|row| whole.columns.map(|column| column[row])));
        }
    }
}

#[test]
fn a_shared_scale_may_lie_within_the_matrices() {
    use quatkern::ffi::*;
    let (mut memory, identity) = ([2.0f32; 24], [0.0f32, 0.0, 0.0, 1.0]);
    let (first, element) = (memory.as_mut_ptr(), QK_F32);
    let [x, y, z] = [0, 1, 2].map(|c| first.wrapping_add(c).cast_const().cast());
    let vectors =
        qk_vec3_grid { row: qk_vec3s { x, y, z, stride: 0, lanes: 1, element }, outer_stride: 0 };
    let [x, y, z, w] = identity.each_ref().map(|c| std::ptr::from_ref(c).cast());
    let rotations = qk_quat_grid {
        row: qk_quats { x, y, z, w, stride: 0, lanes: 1, element },
        outer_stride: 0,
    };
    let row = qk_matrices_mut {
        first: first.cast(),
        row_stride: 4,
        column_stride: 12,
        stride: 48,
        lanes: 1,
        element,
    };
    let (out, poses) = (
        qk_matrix_grid_mut { row, outer_stride: 48 },
        qk_poses { rotations, translations: vectors, scales: vectors },
    );
    // SAFETY: the memory holds two matrices.
    let status = unsafe { qk_transforms_to_matrices(QK_FASTEST, 2, 1, out, QK_MAT3X4, poses) };
    assert_eq!(status, QK_OK);
    assert_eq!(memory[12..], [2.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 2.0, 2.0, 2.0]);
}
