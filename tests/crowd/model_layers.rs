//! Layers that act in model space.

use crate::fixtures::*;
use crate::support::allocations;
use glam::DMat3;

const JOINTS: usize = 27;
const ROWS: usize = 3;

/// The rotation of each joint in model space. It is found from matrices, with the mirrors of the
/// scales taken back out.
fn model_rotations(skeleton: &Skeleton, pose: &[Transform]) -> Vec<DQuat> {
    let mut model = Vec::<(DMat3, DVec3)>::new();
    for (joint, &local) in pose.iter().enumerate() {
        let Exact { rotation, scale, .. } = local.into();
        let (above, signs) =
            skeleton.parent(joint).map_or((DMat3::IDENTITY, DVec3::ONE), |parent| model[parent]);
        model.push((
            above * DMat3::from_quat(rotation) * DMat3::from_diagonal(scale.signum()),
            signs * scale.signum(),
        ));
    }
    model
        .iter()
        .map(|&(matrix, signs)| DQuat::from_mat3(&(matrix * DMat3::from_diagonal(signs))))
        .collect()
}

/// Two sets of poses that are near each other, in which the same few joints mirror.
fn near_poses(random: &mut Random, mirrors: bool) -> [Vec<Transform>; 2] {
    let mut both = [(); 2].map(|()| random_transforms(random, ROWS * JOINTS));
    for at in 0..ROWS * JOINTS {
        both[1][at].rotation =
            narrow(random.near(wide(both[0][at].rotation).normalize(), 0.3) * random.sign());
        for poses in both.iter_mut().filter(|_| mirrors) {
            poses[at].scale.x *= if at % 5 == 1 { -1.0 } else { 1.0 };
            poses[at].scale.z *= if at % 7 == 3 { -1.0 } else { 1.0 };
        }
    }
    both
}

fn layer(poses: &[Transform]) -> Layer<'_> {
    Layer::new(Poses::new(poses, JOINTS).unwrap())
}

fn blend(kernels: Kernels, skeleton: &Skeleton, layers: &[Layer<'_>]) -> Vec<Transform> {
    let scratch = &mut scratch(JOINTS, layers.len());
    poses_from(ROWS, JOINTS, |out| {
        let work = || kernels.blend(out, skeleton, layers, &Default::default(), scratch).unwrap();
        assert_eq!(allocations::during(work), 0);
        Ok(())
    })
}

fn differences(
    kernels: Kernels,
    skeleton: &Skeleton,
    poses: &[Transform],
    reference: &[Transform],
) -> Vec<Transform> {
    let mut out = poses.to_vec();
    let (in_place, reference) =
        (PosesMut::new(&mut out, JOINTS).unwrap(), Poses::new(reference, JOINTS).unwrap());
    kernels
        .make_model_additive(
            in_place,
            skeleton,
            in_place.into(),
            reference,
            &mut scratch(JOINTS, 0),
        )
        .unwrap();
    out
}

#[test]
fn rotations_are_combined_in_model_space_and_joints_without_weight_follow() {
    let random = &mut Random(51);
    let skeleton = random_skeleton(random, JOINTS);
    let (mask, weights): (Vec<_>, _) =
        ((0..JOINTS).map(|joint| (joint % 4) as f32 / 3.0).collect(), [1.0f32, 0.4, 0.0]);
    for (mirrors, adds) in [(false, false), (false, true), (true, false), (true, true)] {
        let ([base, other], [authored, reference]) =
            (near_poses(random, mirrors), near_poses(random, mirrors));
        let run = |kernels| {
            let (poses, mode) = match adds {
                true => (
                    differences(kernels, &skeleton, &authored, &reference),
                    LayerMode::ModelAdditive,
                ),
                false => (other.clone(), LayerMode::ModelOverride),
            };
            blend(
                kernels,
                &skeleton,
                &[
                    layer(&base),
                    layer(&poses).with_mode(mode).with_weights(&weights).with_mask(&mask),
                ],
            )
        };
        let same = reproducible_backends().map(|kernels| bits(&run(kernels)));
        assert!(same.iter().all(|bits| *bits == same[0]));
        for (got, row) in
            every_backend().map(run).iter().flat_map(|got| (0..ROWS).map(move |row| (got, row)))
        {
            let [got, base, other, authored, reference] =
                [got, &base, &other, &authored, &reference]
                    .map(|all| &all[row * JOINTS..][..JOINTS]);
            let [found, from, to, turned, unturned] = [got, base, other, authored, reference]
                .map(|pose| model_rotations(&skeleton, pose));
            for joint in 0..JOINTS {
                let weight = f64::from(weights[row] * mask[joint]);
                if weight == 0.0 {
                    assert_eq!(got[joint], base[joint]);
                    continue;
                }
                let [own, other, authored, reference] =
                    [base, other, authored, reference].map(|pose| Exact::from(pose[joint]));
                let wanted = match adds {
                    true => Exact {
                        rotation: slerp(
                            DQuat::IDENTITY,
                            turned[joint] * unturned[joint].conjugate(),
                            weight,
                        ) * from[joint],
                        translation: own.translation
                            + (authored.translation - reference.translation) * weight,
                        scale: own.scale
                            * DVec3::ONE.lerp(authored.scale / reference.scale, weight),
                    },
                    false => Exact {
                        rotation: slerp(from[joint], to[joint], weight),
                        ..own.towards(other, weight)
                    },
                };
                assert_within(
                    angle(found[joint], wanted.rotation),
                    5e-6,
                    (joint, row, mirrors, adds),
                );
                assert_close(
                    got[joint],
                    Exact { rotation: wide(got[joint].rotation).normalize(), ..wanted },
                    2e-6,
                );
            }
        }
    }
}

#[test]
fn differences_from_the_first_frame_can_be_made_in_place() {
    let random = &mut Random(53);
    let (skeleton, [mut frames, _]) = (random_skeleton(random, JOINTS), near_poses(random, true));
    let (kernels, first) = (Kernels::fastest(), frames[..JOINTS].repeat(ROWS));
    let wanted = differences(kernels, &skeleton, &frames, &first);
    let all = PosesMut::new(&mut frames, JOINTS).unwrap();
    let first = Poses::shared(Poses::from(all).row(0).unwrap());
    kernels
        .make_model_additive(all, &skeleton, all.into(), first, &mut scratch(JOINTS, 0))
        .unwrap();
    assert_eq!(frames, wanted);
}

#[test]
fn differences_of_far_translations_keep_their_digits() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let (mut rotations, mut positions) = ([Quat::IDENTITY], [[5_000_000.062_5f64, 0.0, 0.0]]);
    let pose = PosesMut::new(TransformsMut::new(&mut rotations, &mut positions), 1).unwrap();
    let origin = [[5_000_000.0f64, 0.0, 0.0]];
    let reference = Poses { translations: Grid::shared(&origin), ..pose.into() };
    Kernels::fastest()
        .make_model_additive(pose, &skeleton, pose.into(), reference, &mut scratch(1, 0))
        .unwrap();
    assert_eq!(positions, [[0.0625, 0.0, 0.0]]);
}

#[test]
fn a_chest_keeps_its_direction_over_a_turning_pelvis() {
    let skeleton = Skeleton::new(&[None, Some(0), Some(1)], &Transform::IDENTITY).unwrap();
    let turn = |rotation| Transform::new(narrow(rotation), Vec3::ZERO);
    let walking =
        [turn(DQuat::from_rotation_y(0.8)), Transform::IDENTITY, turn(DQuat::from_rotation_z(0.5))];
    let aiming = [
        turn(DQuat::from_rotation_y(-0.1)),
        turn(DQuat::from_rotation_x(0.3)),
        Transform::IDENTITY,
    ];
    let layers = [
        Layer::new(Poses::shared(&walking)),
        Layer::new(Poses::shared(&aiming))
            .with_mode(LayerMode::ModelOverride)
            .with_mask(&[0.0f32, 1.0, 0.0]),
    ];
    let model = poses_from(1, 3, |poses| {
        let mut out = Outputs::default();
        out.model = Some(poses);
        Kernels::fastest().animate(
            &out,
            &skeleton,
            &layers,
            &Default::default(),
            &mut scratch(3, 2),
        )
    });
    let chest = DQuat::from_rotation_y(-0.1) * DQuat::from_rotation_x(0.3);
    for (got, wanted) in model.into_iter().zip([
        DQuat::from_rotation_y(0.8),
        chest,
        chest * DQuat::from_rotation_z(0.5),
    ]) {
        assert_close(got, Exact::rigid(wanted, DVec3::ZERO), 1e-6);
    }
}

#[test]
fn one_keyed_joint_turns_about_the_models_axes_and_takes_its_children_along() {
    let random = &mut Random(52);
    let (skeleton, [base, _]) = (random_skeleton(random, JOINTS), near_poses(random, false));
    let (lean, mut options) = (DQuat::from_rotation_x(0.4), ClipOptions::default());
    options.additive = true;
    let keys = [narrow(lean)];
    let track = Track::new(0, &[0.0f32], Keys::Rotations((&keys).into()), Interpolation::Linear);
    let clips = [Clip::from_tracks(&skeleton, &[track], &options).unwrap()];
    let leaning = Layer::new(Playback::new(&clips, 0, 0.0f32));
    let got = blend(
        Kernels::fastest(),
        &skeleton,
        &[layer(&base), leaning.with_mode(LayerMode::ModelAdditive)],
    );
    for joint in 0..JOINTS {
        let own = Exact::from(base[joint]);
        assert_close(
            got[joint],
            Exact { rotation: if joint == 0 { lean * own.rotation } else { own.rotation }, ..own },
            2e-6,
        );
    }

    // Differences have no direction in model space to move towards.
    let (mut out, layers) = (base.clone(), [leaning.with_mode(LayerMode::ModelOverride)]);
    let out = PosesMut::new(&mut out, JOINTS).unwrap();
    let result = Kernels::fastest().blend(
        out,
        &skeleton,
        &layers,
        &Default::default(),
        &mut scratch(JOINTS, 1),
    );
    assert_fails(result, ErrorKind::WrongLayerKind, Some(0));
}
