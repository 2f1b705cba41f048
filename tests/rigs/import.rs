//! What the nodes of a file need: matrices taken apart, and joints put in order.

use crate::rig::*;
use quatkern::Mat3;

fn nearest(kernels: Kernels, matrix: DMat3) -> DQuat {
    let (mut out, columns) = ([Quat::IDENTITY], matrix.as_mat3().to_cols_array());
    kernels.nearest_rotation(&mut out, bytemuck::cast::<_, Mat3>(columns)).unwrap();
    wide(out[0])
}

fn decomposed(kernels: Kernels, matrices: &[DMat4]) -> (Vec<Transform>, Vec<f32>) {
    let given: Vec<Mat4> =
        matrices.iter().map(|m| bytemuck::cast(m.as_mat4().to_cols_array())).collect();
    let (mut parts, mut shear) =
        (vec![Transform::IDENTITY; given.len()], vec![9.0f32; given.len()]);
    let (out, matrices) = (
        PosesMut::new(&mut parts, given.len()).unwrap(),
        Grid::<Mat4>::new(&given, given.len()).unwrap(),
    );
    kernels.decompose(out, GridMut::new(&mut shear, given.len()).ok(), matrices).unwrap();
    (parts, shear)
}

#[test]
fn nearest_rotations_have_their_check_values() {
    let sheared = DMat3::from_cols(DVec3::X, DVec3::new(1.0, 1.0, 0.0), DVec3::Z);
    let flat = DMat3::from_quat(rx(70.0)) * DMat3::from_diagonal(DVec3::new(2.0, 0.0, 3.0));
    for kernels in every_backend() {
        let small = DMat3::from_quat(rz(90.0)) * 0.01;
        for (matrix, truth) in
            [(small, rz(90.0)), (sheared, rz(-26.565051)), (flat, rx(70.0)), (DMat3::ZERO, rx(0.0))]
        {
            assert_within(angle(nearest(kernels, matrix), truth), 1e-6, matrix);
        }
    }
}

#[test]
fn no_rotation_is_nearer_to_a_mirror_or_a_singular_matrix() {
    let mut random = Random(8);
    for kernels in every_backend().repeat(300) {
        let size =
            |_| [0.0, 1.0, random.uniform(0.0, 1.0), random.magnitude(1e-8, 1.0)][random.below(4)];
        let mut sizes = [1, 2].map(size);
        sizes.sort_by(f64::total_cmp);
        let stretch = DVec3::new(1.0, sizes[1], sizes[0] * random.sign());
        let [left, right] = [(); 2].map(|()| DMat3::from_quat(random.rotation()));
        let matrix = left * DMat3::from_diagonal(stretch) * right;
        let rest = DMat3::from_quat(nearest(kernels, matrix * random.magnitude(1e-30, 1e30)))
            .transpose()
            * matrix;
        let agreement = rest.x_axis.x + rest.y_axis.y + rest.z_axis.z;
        assert_within(stretch.element_sum() - agreement, 1e-4, stretch);
    }
}

#[test]
fn transforms_give_their_matrices_back_mirrors_and_collapsed_axes_included() {
    let mut random = Random(9);
    let mut draw = |_| {
        let size = |_| {
            if random.below(8) == 0 { 0.0 } else { random.sign() * random.magnitude(1e-4, 1e4) }
        };
        let scale = DVec3::from_array([(); 3].map(size));
        matrix(transform(random.rotation(), random.direction(), scale))
    };
    let matrices: Vec<_> = (0..2003).map(&mut draw).collect();
    for kernels in every_backend() {
        let (parts, shear) = decomposed(kernels, &matrices);
        for ((found, &truth), shear) in parts.into_iter().zip(&matrices).zip(shear) {
            assert_within(matrix_error(matrix(found), truth, 1.0), 2e-6, found);
            assert_within(shear.into(), 1e-6, found);
            assert_eq!(found.scale.x < 0.0, truth.determinant() < 0.0);
        }
    }
}

#[test]
fn shear_and_what_is_not_finite_are_told() {
    let sheared = DMat4::from_mat3(DMat3::from_cols(DVec3::X, DVec3::new(3.0, 4.0, 0.0), DVec3::Z));
    let broken = DMat4::from_scale(DVec3::new(1.0, f64::INFINITY, 1.0));
    for kernels in every_backend() {
        let (parts, shear) = decomposed(kernels, &[sheared, broken]);
        assert_eq!(parts[0].scale, Vec3::new(1.0, 5.0, 1.0));
        assert_within((f64::from(shear[0]) - 0.6).abs(), 1e-6, shear[0]);
        assert!(shear[1].is_nan() && parts[1].rotation.w.is_nan());
    }
}

#[test]
fn double_translations_are_decomposed_exactly() {
    let far = DVec3::new(0.1, 5_429_380.1, -1e12);
    let (given, mut rotations, mut places) =
        ([DMat4::from_translation(far).to_cols_array_2d()], [Quat::IDENTITY], [[0.0f64; 3]]);
    let out = TransformsMut::new(&mut rotations, &mut places).into();
    Kernels::fastest().decompose(out, None, Grid::<Mat4>::new(&given, 1).unwrap()).unwrap();
    assert_eq!(places, [far.to_array()]);
}

#[test]
fn any_forest_is_sorted_with_both_mappings() {
    let mut random = Random(10);
    for joints in (1..60).chain([30_000]) {
        let mut labels: Vec<_> = (0..joints).collect();
        (1..joints).for_each(|i| labels.swap(i, random.below(i + 1)));
        let mut parents = vec![None; joints];
        for i in (1..joints).filter(|i| i % 17 > 0 || joints > 60) {
            parents[labels[i]] = Some(labels[i - 1 - random.below(i.min(3))]);
        }
        let order = JointOrder::parents_first(&parents).unwrap();
        let skeleton = Skeleton::new(&order.parents, &Transform::IDENTITY).unwrap();
        for (old, &new) in order.new_of_old.iter().enumerate() {
            assert_eq!(order.old_of_new[new], old);
            assert_eq!(skeleton.parent(new).map(|parent| order.old_of_new[parent]), parents[old]);
        }
        assert!(
            JointOrder::parents_first(&order.parents).unwrap().old_of_new.into_iter().eq(0..joints)
        );
    }
    assert_eq!(JointOrder::parents_first(&[]).unwrap().parents, []);
}

#[test]
fn a_bad_parent_is_named() {
    for (parents, kind, joint) in [
        ([Some(2), None, Some(3)], ErrorKind::ParentOutOfRange, 2),
        ([Some(1), Some(2), Some(1)], ErrorKind::ParentCycle, 1),
        ([None, Some(0), Some(2)], ErrorKind::ParentCycle, 2),
    ] {
        let error = JointOrder::parents_first(&parents).unwrap_err();
        assert_eq!((error.kind(), error.index()), (kind, Some(joint)));
    }
}
