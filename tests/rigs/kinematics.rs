//! Composing, inverting and subtracting.

use crate::rig::*;
use quatkern::Frame;
use quatkern::crowd::{Layer, LayerMode};

fn model_of(
    kernels: Kernels,
    skeleton: &Skeleton,
    local: Poses<'_>,
    roots: &[Transform],
) -> Vec<Transform> {
    let mut model = vec![Transform::IDENTITY; roots.len() * skeleton.joint_count()];
    let out = PosesMut::new(&mut model, skeleton.joint_count()).unwrap();
    let options = KinematicsOptions::default().with_roots(roots);
    kernels.local_to_model(out, skeleton, local, &options, &mut scratch()).unwrap();
    model
}

#[test]
fn a_mirrored_root_has_its_check_value() {
    let rest = [scaled([-1.0, 1.0, 1.0]), transform(rz(40.0), DVec3::X, DVec3::ONE), bone(1.0)];
    for kernels in every_backend() {
        let model = model_of(kernels, &line(&rest), Poses::shared(&rest), &[Transform::IDENTITY]);
        let miss = wide_vector(model[2].translation).distance(DVec3::new(-1.766044, 0.642788, 0.0));
        assert_within(miss, 1e-6, model[2]);
    }
}

#[test]
fn model_transforms_are_the_matrices_and_come_back() {
    for_crowds(12, |kernels, crowd, _| {
        let mut model = model_of(kernels, &crowd.skeleton, crowd.view(), &crowd.roots);
        for (row, pose) in model.chunks(JOINTS).enumerate() {
            for (&found, truth) in pose.iter().zip(crowd.drawn(row)) {
                assert_within(matrix_error(matrix(found), truth, 1.0), 4e-6, found);
            }
            let own = crowd.view().slice_rows(row, 1).unwrap();
            assert_eq!(
                bits(pose),
                bits(&model_of(kernels, &crowd.skeleton, own, &crowd.roots[row..=row]))
            );
        }
        let both = PosesMut::new(&mut model, JOINTS).unwrap();
        let options = KinematicsOptions::default().with_roots(&crowd.roots);
        kernels
            .model_to_local(both, &crowd.skeleton, both.into(), &options, &mut scratch())
            .unwrap();
        for (&found, &given) in model.iter().zip(&crowd.poses) {
            let size = wide_vector(given.translation).length().max(0.2);
            assert_within(matrix_error(matrix(found), matrix(given), size), 1e-5, given);
        }
    });
}

#[test]
fn products_and_inverses_are_those_of_the_matrices() {
    for_crowds(6, |kernels, crowd, random| {
        let (a, b) = (crowd.poses, Crowd::new(random).poses);
        let (mut products, mut inverses) = (a.clone(), a.clone());
        kernels.compose_transforms(&mut products, &a, &b).unwrap();
        kernels.invert_transforms(&mut inverses, &a).unwrap();
        for i in 0..a.len() {
            let truths = [matrix(a[i]) * matrix(b[i]), matrix(a[i]).inverse()];
            for (found, truth) in [products[i], inverses[i]].into_iter().zip(truths) {
                let size = position(truth).length() + wide_vector(a[i].translation).length() + 1e-9;
                assert_within(matrix_error(matrix(found), truth, size), 1e-6, (a[i], b[i]));
            }
        }
    });
}

#[test]
fn an_additive_pose_restores_its_source() {
    for_crowds(3, |kernels, crowd, random| {
        let mut reference = crowd.turned(&LEG, |q| random.near(q, 1.0));
        reference.poses.iter_mut().step_by(3).for_each(|joint| joint.scale.z *= -1.0);
        for frame in [Frame::Body, Frame::World] {
            let mut result = crowd.poses.clone();
            let out = PosesMut::new(&mut result, JOINTS).unwrap();
            kernels.make_additive(out, crowd.view(), reference.view(), frame).unwrap();
            let mut layers = [Layer::new(reference.view()), Layer::new(Poses::from(out))];
            layers[1].mode = LayerMode::Additive(frame);
            kernels
                .blend(out, &crowd.skeleton, &layers, &Default::default(), &mut scratch())
                .unwrap();
            for (&found, &given) in result.iter().zip(&crowd.poses) {
                assert_within(matrix_error(matrix(found), matrix(given), 1.0), 2e-6, given);
            }
        }
    });
}

#[test]
fn a_scale_of_zero_against_zero_is_no_change() {
    let (poses, reference) = ([scaled([0.0, 0.0, 3.0])], [scaled([0.0, 2.0, -0.0])]);
    for kernels in every_backend() {
        let mut difference = [Transform::IDENTITY];
        let out = PosesMut::new(&mut difference, 1).unwrap();
        kernels
            .make_additive(out, Poses::shared(&poses), Poses::shared(&reference), Frame::Body)
            .unwrap();
        assert_eq!(difference[0].scale, Vec3::new(1.0, 0.0, 1.0));
    }
}
