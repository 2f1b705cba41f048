use crate::fixtures::*;
use quatkern::{QuatsMut, Vec3sMut};

#[test]
fn lengths_must_agree() {
    let result = Kernels::fastest()
        .invert_transforms(&mut [Transform::IDENTITY; 8], &[Transform::IDENTITY; 9]);
    assert_fails(result, ErrorKind::LengthMismatch, None);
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
fn posture_distance_has_its_check_values() {
    let mut distance = [0.0f32];
    let (one, other) = ([Quat::IDENTITY; 2], [narrow(rx(90.0)), narrow(-ry(30.0))]);
    Kernels::fastest()
        .posture_distances(&mut distance, one, Grid::new(&other, 2).unwrap(), 0.5)
        .unwrap();
    assert_within((f64::from(distance[0]) - 0.585401).abs(), 1e-6, distance);

    let same = Grid::new(&other, 2).unwrap();
    Kernels::fastest().posture_distances(&mut distance, other, same, 0.5).unwrap();
    assert_within(distance[0].abs().into(), 2e-6, distance);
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
