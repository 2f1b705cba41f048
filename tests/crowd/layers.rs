use crate::fixtures::*;
use quatkern::AverageMethod::{self, *};

fn blend(
    kernels: Kernels,
    skeleton: &Skeleton,
    rows: usize,
    layers: &[Layer<'_>],
    options: &BlendOptions<'_>,
) -> Vec<Transform> {
    let joints = skeleton.joint_count();
    poses_from(rows, joints, |out| {
        kernels.blend(out, skeleton, layers, options, &mut scratch(joints, layers.len()))
    })
}

fn turn(rotation: DQuat) -> Transform {
    Transform::new(narrow(rotation), Vec3::ZERO)
}

#[track_caller]
fn assert_blends_to(layers: &[Layer<'_>], options: BlendOptions<'_>, wanted: DQuat) {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    for kernels in every_backend() {
        assert_close(
            blend(kernels, &skeleton, 1, layers, &options)[0],
            Exact::rigid(wanted, DVec3::ZERO),
            2e-6,
        );
    }
}

fn layer(pose: &Transform) -> Layer<'_> {
    Layer::new(Poses::shared(pose))
}

/// The mean by a method's definition, for inputs near `rest`.
fn exact_mean(method: AverageMethod, rest: DQuat, set: &[(DQuat, f64)]) -> Option<DQuat> {
    let total: f64 = set.iter().map(|&(_, weight)| weight).sum();
    let pull =
        |about: DQuat| set.iter().map(|&(q, weight)| log_between(about, q) * weight).sum::<DVec3>();
    match method {
        Flerp | Linear | Nlerp => {
            Some(set.iter().fold(rest * 0.0, |sum, &(q, weight)| sum + align(q, rest) * weight))
        }
        Eigenvector => Some(eigenvector_mean(set.iter().copied()).0),
        Logarithmic => Some(rest * exp(pull(rest) / total)),
        Slime => Some(rest * exp(pull(rest))),
        Sasquatch => Some((0..30).fold(rest, |mean, _| mean * exp(pull(mean) / total))),
        _ => None,
    }
}

#[test]
fn every_method_blends_with_masks_and_weights() {
    let (mut random, joints, rows) = (Random(13), 19, 3);
    let skeleton = random_skeleton(&mut random, joints);
    let rest = |joint: usize| Exact::from(skeleton.rest().get(joint).unwrap());
    let poses = [(); 3].map(|()| {
        let mut poses = random_transforms(&mut random, rows * joints);
        for (i, pose) in poses.iter_mut().enumerate() {
            let centre = rest(i % joints).rotation;
            pose.rotation = narrow(align(random.near(centre, 0.7), centre));
        }
        poses
    });
    let weights = [[0.5f32, 2.0, 0.1], [0.3, 0.0, 0.1], [0.4, 1.0, 0.0]];
    let masks =
        [(); 3].map(|()| (0..joints).map(|_| random.uniform(0.1, 1.0) as f32).collect::<Vec<_>>());
    let layers = [0, 1, 2].map(|l| {
        Layer::new(Poses::new(&poses[l], joints).unwrap())
            .with_weights(&weights[l])
            .with_mask(&masks[l])
    });
    for method in [
        Flerp,
        Linear,
        Nlerp,
        NlerpPositive,
        Eigenvector,
        Logarithmic,
        Slime,
        Sasquatch,
        Circular,
        SmoothedCircular,
        Median,
    ] {
        let results =
            every_backend().map(|kernels| blend(kernels, &skeleton, rows, &layers, &method.into()));
        assert!(results[1..].iter().all(|result| bits(result) == bits(&results[1])));
        for i in 0..rows * joints {
            let (weights, rest) = (
                [0, 1, 2].map(|l| weights[l][i / joints] * masks[l][i % joints]),
                rest(i % joints),
            );
            let terms = [0, 1, 2].map(|l| (Exact::from(poses[l][i]), f64::from(weights[l])));
            let total = if method == Slime { 1.0 } else { weights.iter().sum::<f32>().into() };
            let mean = |part: fn(Exact) -> DVec3| {
                part(rest)
                    + terms.iter().map(|&(x, w)| (part(x) - part(rest)) * w / total).sum::<DVec3>()
            };
            let rotation = exact_mean(method, rest.rotation, &terms.map(|(x, w)| (x.rotation, w)))
                .unwrap_or_else(|| {
                    let rotations = [0, 1, 2].map(|l| poses[l][i].rotation);
                    wide(
                        Kernels::reproducible()
                            .average(rotations, weights, &method.into())
                            .unwrap()
                            .rotation,
                    )
                });
            let wanted =
                Exact { rotation, translation: mean(|x| x.translation), scale: mean(|x| x.scale) };
            results.iter().for_each(|result| assert_close(result[i], wanted, 3e-6));
        }
    }
}

#[test]
fn the_order_of_blend_layers_does_not_matter() {
    let terms = [(turn(rx(80.0)), 0.5f32), (turn(ry(70.0)), 0.3), (turn(rz(60.0)), 0.2)];
    let wanted = DQuat::from_xyzw(
        0.3625005335747278,
        0.19408130563487974,
        0.11279014346636337,
        0.9045464020700846,
    );
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        assert_blends_to(
            &order.map(|i| layer(&terms[i].0).with_weights(&terms[i].1)),
            Default::default(),
            wanted,
        );
    }
}

#[test]
fn a_joint_with_no_weight_rests() {
    let mut random = Random(14);
    let (skeleton, pose) = (random_skeleton(&mut random, 10), random_transforms(&mut random, 10));
    let mask: [f32; 10] = std::array::from_fn(|joint| (joint % 2) as f32);
    let layers =
        [Layer::new(Poses::shared(&pose)).with_weights(&[0.3f32, 0.0, f32::NAN]).with_mask(&mask)];
    for (kernels, method) in
        every_backend().into_iter().zip([Flerp, Eigenvector, Sasquatch, Logarithmic, Flerp])
    {
        let blended = blend(kernels, &skeleton, 3, &layers, &method.into());
        for joint in 0..10 {
            let rest = skeleton.rest().get(joint).unwrap();
            assert_close(
                blended[joint],
                if joint % 2 == 1 { pose[joint] } else { rest }.into(),
                2e-6,
            );
            assert_eq!(blended[10 + joint], rest);
            assert!(
                blended[20 + joint].rotation.w.is_nan() && blended[20 + joint].scale.x.is_nan()
            );
        }
    }
}

#[test]
fn below_the_threshold_a_layer_fades_to_rest() {
    let (pose, mut options) = (turn(rz(80.0)), BlendOptions::default());
    options.rest_threshold = 0.5;
    for (weight, degrees) in [(1e-9f32, 0.0), (0.25, 40.0), (0.5, 80.0), (3.0, 80.0)] {
        assert_blends_to(&[layer(&pose).with_weights(&weight)], options, rz(degrees));
    }
}

#[test]
fn overrides_apply_in_order_after_the_blend() {
    let mut random = Random(15);
    let skeleton = random_skeleton(&mut random, 9);
    let [base, first, second] = [(); 3].map(|()| random_transforms(&mut random, 9));
    let mask = [0.0f32, 1.0, 0.25, 0.5, 2.0, -1.0, 0.9, 0.0, 0.1];
    let layers = [
        Layer::new(Poses::shared(&first)).with_mode(LayerMode::Override).with_mask(&mask),
        Layer::new(Poses::shared(&base)),
        Layer::new(Poses::shared(&second))
            .with_mode(LayerMode::Override)
            .with_weights(&[0.0f32, 0.25]),
    ];
    for kernels in every_backend() {
        let blended = blend(kernels, &skeleton, 2, &layers, &Default::default());
        assert_eq!(blended[..2], [base[0], first[1]]);
        for joint in 0..9 {
            let wanted = Exact::from(base[joint])
                .towards(first[joint].into(), mask[joint].clamp(0.0, 1.0).into());
            assert_close(blended[joint], wanted, 1e-6);
            assert_close(blended[9 + joint], wanted.towards(second[joint].into(), 0.25), 2e-6);
        }
    }
}

#[test]
fn an_additive_weight_fades_towards_the_identity() {
    let (base, delta) = (turn(rx(60.0)), turn(-ry(40.0)));
    for weight in [0.0f32, 0.5, 1.0, -1.0, 2.5] {
        let added = |frame| {
            [
                layer(&base),
                layer(&delta).with_weights(&weight).with_mode(LayerMode::Additive(frame)),
            ]
        };
        let part = ry(40.0 * f64::from(weight));
        assert_blends_to(&added(Frame::World), Default::default(), part * rx(60.0));
        assert_blends_to(&added(Frame::Body), Default::default(), rx(60.0) * part);
    }
}

#[test]
fn both_additive_orders_have_their_check_values() {
    let source =
        turn(DQuat::from_axis_angle(DVec3::new(0.0, 1.0, 1.0).normalize(), 70f64.to_radians()));
    let (reference, base) = (turn(rx(30.0)), turn(rz(50.0)));
    for (frame, wanted) in [
        (
            Frame::Body,
            [-0.4020761774278315, 0.36059166033298484, 0.5943109174834859, 0.595905139601314],
        ),
        (
            Frame::World,
            [-0.07094632414466755, 0.34951860162007503, 0.7845843887108613, 0.507179162824254],
        ),
    ] {
        let delta = poses_from(1, 1, |out| {
            Kernels::fastest().make_additive(
                out,
                Poses::shared(&source),
                Poses::shared(&reference),
                frame,
            )
        });
        assert_blends_to(
            &[layer(&base), layer(&delta[0]).with_mode(LayerMode::Additive(frame))],
            Default::default(),
            DQuat::from_array(wanted),
        );
    }
}

#[test]
fn frames_made_additive_in_place_add_back_to_themselves() {
    let mut random = Random(16);
    let (skeleton, frames) =
        (random_skeleton(&mut random, 70), random_transforms(&mut random, 3 * 70));
    for (kernels, frame) in every_backend().into_iter().zip([Frame::Body, Frame::World].repeat(3)) {
        let mut deltas = frames.clone();
        let both = PosesMut::new(&mut deltas, 70).unwrap();
        kernels
            .make_additive(both, both.into(), Poses::shared(both.row(0).unwrap()), frame)
            .unwrap();
        let layers = [
            Layer::new(Poses::shared(&frames[..70])),
            Layer::new(Poses::from(both)).with_mode(LayerMode::Additive(frame)),
        ];
        for (got, &wanted) in
            blend(kernels, &skeleton, 3, &layers, &Default::default()).into_iter().zip(&frames)
        {
            assert_close(got, wanted.into(), 2e-6);
        }
    }
}

#[test]
fn any_number_of_layers_is_flerped_in_order() {
    let mut random = Random(22);
    let skeleton = random_skeleton(&mut random, 11);
    let poses = [(); 7].map(|()| random_transforms(&mut random, 11));
    let weights = [(); 7].map(|()| random.uniform(0.1, 1.0) as f32);
    let mask: [f32; 11] = std::array::from_fn(|joint| (joint % 3) as f32);
    let layers: Vec<_> = (0..7)
        .map(|l| Layer::new(Poses::shared(&poses[l])).with_weights(&weights[l]).with_mask(&mask))
        .collect();
    for (count, kernels) in
        (1..=7).flat_map(|count| every_backend().map(|kernels| (count, kernels)))
    {
        let total: f64 = weights[..count].iter().map(|&weight| f64::from(weight)).sum();
        for (joint, got) in blend(kernels, &skeleton, 1, &layers[..count], &Default::default())
            .into_iter()
            .enumerate()
        {
            let mut sum = Exact {
                rotation: DQuat::IDENTITY * 0.0,
                translation: DVec3::ZERO,
                scale: DVec3::ZERO,
            };
            for l in 0..count {
                let (term, share) = (Exact::from(poses[l][joint]), f64::from(weights[l]) / total);
                sum.rotation += align(term.rotation, sum.rotation) * share;
                sum.translation += term.translation * share;
                sum.scale += term.scale * share;
            }
            assert_close(
                got,
                if mask[joint] == 0.0 { skeleton.rest().get(joint).unwrap().into() } else { sum },
                1e-6,
            );
        }
    }
}

#[test]
fn an_infinite_weight_gives_nan() {
    let (skeleton, pose) = (Skeleton::new(&[None], &Transform::IDENTITY).unwrap(), turn(rz(30.0)));
    let weights = [f32::INFINITY, f32::NEG_INFINITY];
    let layers = [layer(&pose).with_weights(&weights), layer(&pose)];
    for (kernels, count) in every_backend().into_iter().zip([1, 2, 1, 2, 1]) {
        let blended = blend(kernels, &skeleton, 2, &layers[..count], &Default::default());
        assert!(blended.iter().all(|joint| joint.rotation.w.is_nan() && joint.scale.x.is_nan()));
    }
}

/// Sampling leaves out what a clip keeps still, which differs from clip to clip.
#[test]
fn clips_that_keep_different_channels_still_blend_to_their_mean() {
    let (mut random, joints) = (Random(21), 29);
    let skeleton = random_skeleton(&mut random, joints);
    // The groups whose rotations, translations and scales change, as bits, and whether scales are 1.
    let kinds = [([15, 1, 0], true), ([5, 4, 0], true), ([10, 0, 2], false), ([0, 9, 0], false)];
    let frames = kinds.map(|([turns, moves, grows], unscaled)| {
        let mut frames = random_transforms(&mut random, 2 * joints);
        for joint in 0..joints {
            let (first, changes) =
                (&mut frames[joint], |groups: u32| groups >> (joint / 8) & 1 == 1);
            first.rotation = narrow(random.near(DQuat::IDENTITY, 1.0));
            first.scale = if unscaled { Vec3::ONE } else { first.scale };
            let (first, second) = (*first, &mut frames[joints + joint]);
            second.rotation = if changes(turns) {
                narrow(random.near(wide(first.rotation), 0.3))
            } else {
                first.rotation
            };
            second.translation =
                if changes(moves) { second.translation } else { first.translation };
            second.scale = if changes(grows) { second.scale } else { first.scale };
        }
        frames
    });
    let clips = frames.each_ref().map(|frames| {
        Clip::from_frames(Poses::new(frames, joints).unwrap(), 1.0, &Default::default()).unwrap()
    });
    let weights = [0.5f32, 0.2, 0.7, 0.3, 0.1];
    for chosen in [&[1][..], &[0, 1], &[1, 2], &[3, 1, 0], &[0, 1, 2, 3], &[0, 1, 2, 3, 0]] {
        let playing =
            |(&clip, weight)| Layer::new(Playback::new(&clips, clip, 0.25)).with_weights(weight);
        let layers: Vec<_> = chosen.iter().zip(&weights).map(playing).collect();
        let total: f32 = weights[..chosen.len()].iter().sum();
        let mean = |joint: usize| {
            let mut sum =
                Exact { scale: DVec3::ZERO, ..Exact::rigid(DQuat::IDENTITY * 0.0, DVec3::ZERO) };
            for (&clip, weight) in chosen.iter().zip(weights) {
                let [a, b] = [joint, joints + joint].map(|key| Exact::from(frames[clip][key]));
                let (term, share) = (a.towards(b, 0.25), f64::from(weight / total));
                sum.rotation += term.rotation * share;
                sum.translation += term.translation * share;
                sum.scale += term.scale * share;
            }
            Exact { rotation: sum.rotation.normalize(), ..sum }
        };
        for kernels in every_backend() {
            let blended = blend(kernels, &skeleton, 1, &layers, &Default::default());
            let (mut matrices, mut wanted) = (vec![Mat4::ZERO; joints], Vec::<DMat4>::new());
            let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, joints).unwrap());
            kernels
                .animate(&out, &skeleton, &layers, &Default::default(), &mut scratch(joints, 5))
                .unwrap();
            for joint in 0..joints {
                assert_close(blended[joint], mean(joint), 2e-6);
                let parent =
                    skeleton.parent(joint).map_or(DMat4::IDENTITY, |parent| wanted[parent]);
                wanted.push(parent * mean(joint).matrix());
                assert_matrix(matrices[joint], wanted[joint], 1e-5);
            }
        }
    }
}
