//! Calls that are fed their own output, frame after frame.

use crate::rig::*;
use crate::support::long_run;
use quatkern::crowd::{Layer, LayerMode};
use quatkern::ik::{Chain, Limb, TwoBoneGoals};
use quatkern::model::{JointModel, JointModels};
use quatkern::{Frame, Result};

/// Runs `step(kernels, skeleton, pose, target)` on one arm, with fused arithmetic and without.
fn assert_stays_unit(
    frames: usize,
    mut step: impl FnMut(Kernels, &Skeleton, PosesMut<'_>, Vec3) -> Result<()>,
) {
    for kernels in [Kernels::fastest(), Kernels::new(quatkern::Backend::Scalar)] {
        let mut random = Random(3);
        let mut pose = [0.0, 0.3, 0.25]
            .map(|length| transform(random.rotation(), DVec3::X * length, DVec3::ONE));
        let skeleton = line(&pose);
        for frame in 0..long_run(frames) {
            let (sin, cos) = (frame as f32 * 0.03).sin_cos();
            let target = Vec3::new(0.3 + 0.1 * cos, 0.2 * sin, 0.15);
            step(kernels, &skeleton, PosesMut::new(&mut pose, 3).unwrap(), target).unwrap();
            let error = worst(pose.map(|joint| (wide(joint.rotation).length() - 1.0).abs()));
            assert_within(error, 1e-6, frame);
        }
    }
}

#[test]
fn two_bone_ik_stays_unit_and_on_target() {
    assert_stays_unit(36_000, |kernels, skeleton, pose, target| {
        let (mut limb, mut reached) = (Limb::new([0, 1, 2], TwoBoneGoals::new(&target)), [0.0f32]);
        (limb.keep_end_rotation, limb.goals.reached) = (true, Some((&mut reached).into()));
        kernels.two_bone_ik(pose, skeleton, &limb, None)?;
        let joints = Poses::from(pose).row(0)?;
        let hand =
            drawn(skeleton, Transform::IDENTITY, &[0, 1, 2].map(|j| joints.get(j).unwrap()))[2];
        assert_within(position(hand).distance(wide_vector(target)), 5e-6, target);
        assert_eq!(reached, [1.0]);
        Ok(())
    });
}

#[test]
fn chains_stay_unit() {
    assert_stays_unit(1000, |kernels, skeleton, pose, target| {
        let (chain, options) =
            (Chain::new(skeleton, 0, 2, &Default::default())?, Default::default());
        kernels.solve_chain(
            pose.rotations,
            None,
            None,
            &chain,
            pose.into(),
            (&target).into(),
            &options,
        )
    });
}

#[test]
fn steps_of_root_motion_stay_unit() {
    let step = transform(ry(0.7), DVec3::Z * 0.02, DVec3::ONE);
    assert_stays_unit(2000, |kernels, _, pose, _| {
        kernels.compose_transforms(pose.row(0)?, pose.row(0)?, &step)
    });
}

#[test]
fn trips_to_model_space_and_back_stay_unit() {
    let (options, mut scratch) = (Default::default(), scratch());
    assert_stays_unit(1000, |kernels, skeleton, pose, _| {
        kernels.local_to_model(pose, skeleton, pose.into(), &options, &mut scratch)?;
        kernels.model_to_local(pose, skeleton, pose.into(), &options, &mut scratch)
    });
}

#[test]
fn layers_in_place_stay_unit() {
    let (other, mut scratch) = (transform(ry(50.0), DVec3::ZERO, DVec3::ONE), scratch());
    for mode in [LayerMode::Additive(Frame::Body), LayerMode::Override] {
        assert_stays_unit(1000, |kernels, skeleton, pose, _| {
            let mut layers = [
                Layer::new(Poses::from(pose)),
                Layer::new(Poses::shared(&other)).with_weights(&1e-3f32),
            ];
            layers[1].mode = mode;
            kernels.blend(pose, skeleton, &layers, &Default::default(), &mut scratch)
        });
    }
}

#[test]
fn turning_towards_a_moving_goal_stays_unit() {
    assert_stays_unit(2000, |kernels, _, pose, target| {
        let (rotations, goal) = (pose.rotations.row(0)?, narrow(exp(wide_vector(target) * 5.0)));
        kernels.rotate_towards(rotations, rotations, goal, 0.002)
    });
}

#[test]
fn a_gentle_pull_to_the_means_stays_unit() {
    let models = JointModels::new(&[JointModel::default(); 3]).unwrap();
    assert_stays_unit(2000, |kernels, _, pose, _| {
        kernels.pull_to_means(
            pose.rotations,
            &models,
            pose.rotations.into(),
            Grid::shared(&1e-3f32),
        )
    });
}
