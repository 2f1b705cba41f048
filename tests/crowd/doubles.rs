//! Positions that come in and go out as doubles keep their digits, however far away they are.

use crate::fixtures::*;
use Interpolation::{CatmullRom, GltfCubic, Linear, Step};
use quatkern::{Quats, QuatsMut, Vec3s, Vec3sMut};

/// A place in projected map coordinates, in metres. Floats there are half a metre apart.
const FAR: DVec3 = DVec3::new(412_345.6, 150.3, 5_429_380.1);

/// Transforms in doubles.
#[derive(Clone, Debug)]
struct Doubles {
    rotations: Vec<[f64; 4]>,
    translations: Vec<[f64; 3]>,
    scales: Vec<[f64; 3]>,
}

impl Doubles {
    fn new(all: &[Exact]) -> Self {
        Self {
            rotations: all.iter().map(|one| one.rotation.into()).collect(),
            translations: all.iter().map(|one| one.translation.into()).collect(),
            scales: all.iter().map(|one| one.scale.into()).collect(),
        }
    }

    fn written_by(
        count: usize,
        call: impl FnOnce(TransformsMut<'_>) -> quatkern::Result<()>,
    ) -> Self {
        let mut out = Self::new(&vec![Transform::IDENTITY.into(); count]);
        call(out.view_mut()).unwrap();
        out
    }

    fn view(&self) -> Transforms<'_> {
        let (rotations, scales) = (Quats::from(&self.rotations), Vec3s::from(&self.scales));
        Transforms { rotations, translations: (&self.translations).into(), scales }
    }

    fn view_mut(&mut self) -> TransformsMut<'_> {
        let (rotations, scales) =
            (QuatsMut::from(&mut self.rotations), Some(Vec3sMut::from(&mut self.scales)));
        TransformsMut { rotations, translations: (&mut self.translations).into(), scales }
    }

    fn poses(&self, joints: usize) -> Poses<'_> {
        Poses::new(self.view(), joints).unwrap()
    }

    #[track_caller]
    fn assert_at(&self, wanted: impl IntoIterator<Item = DVec3>) {
        let wanted: Vec<_> = wanted.into_iter().collect();
        assert_eq!(self.translations.len(), wanted.len());
        for (&got, wanted) in self.translations.iter().zip(wanted) {
            assert_within(DVec3::from(got).distance(wanted), 1e-6, (got, wanted));
        }
    }
}

fn at(place: DVec3) -> Exact {
    Exact::rigid(DQuat::IDENTITY, place)
}

fn sampled(kernels: Kernels, clip: &Clip, time: f64) -> (Doubles, Vec<[f64; 3]>) {
    let (joints, clips) = (clip.joint_count(), [clip]);
    let (mut rates, mut velocities) = (vec![[0.0; 3]; joints], Velocities::default());
    velocities.linear = GridMut::new(&mut rates, joints).ok();
    let pose = Doubles::written_by(joints, |out| {
        let (out, playback) = (PosesMut::new(out, joints)?, Playback::new(&clips, 0, time));
        kernels.sample(out, Some(&velocities), playback, &mut scratch(joints, 0))
    });
    (pose, rates)
}

/// The same keys near the origin and as floats give the curve.
#[test]
fn clips_of_every_kind_keep_far_positions() {
    let mut random = Random(1);
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let near: Vec<_> = (0..5).map(|_| random.direction() * 0.1).collect();
    let slopes = Doubles::new(
        &near.iter().map(|&slope| Exact { scale: DVec3::ZERO, ..at(slope) }).collect::<Vec<_>>(),
    );
    let times = [0.0, 0.5, 1.2, 1.5, 2.0];
    for (interpolation, ends) in [Step, Linear, CatmullRom, GltfCubic]
        .into_iter()
        .flat_map(|i| [(i, Ends::Clamp), (i, Ends::Loop)])
    {
        let (cubic, mut options) = (interpolation == GltfCubic, options(interpolation, ends));
        [options.arriving_tangents, options.leaving_tangents] = [cubic.then(|| slopes.poses(1)); 2];
        let [near_frames, far_frames] = [DVec3::ZERO, FAR].map(|origin| {
            let frames =
                Doubles::new(&near.iter().map(|&place| at(origin + place)).collect::<Vec<_>>());
            Clip::from_frames(frames.poses(1), 2.0, &options).unwrap()
        });
        let [near_track, far_track] = [DVec3::ZERO, FAR].map(|origin| {
            let key = |&place: &DVec3| {
                if cubic { vec![place, origin + place, -place] } else { vec![origin + place] }
            };
            let keys: Vec<_> = near.iter().flat_map(key).map(<[f64; 3]>::from).collect();
            let track = Track::new(0, &times, Keys::Translations((&keys).into()), interpolation);
            Clip::from_tracks(&skeleton, &[track], &ends.into()).unwrap()
        });
        for (near, far) in [(near_frames, far_frames), (near_track, far_track)] {
            for time in [-0.3, 0.0, 0.1, 0.5, 0.77, 1.9, 2.0, 6.3] {
                let (wanted, [_, speeds, _]) =
                    sample_with_rates(Kernels::fastest(), &near, time, true);
                let (pose, rates) = sampled(Kernels::fastest(), &far, time);
                pose.assert_at([FAR + wide_vector(wanted[0].translation)]);
                assert_within(
                    DVec3::from(rates[0]).distance(wide_vector(speeds[0])),
                    1e-6,
                    (interpolation, time),
                );
            }
        }
    }
}

#[test]
fn root_motion_takes_small_steps_far_away() {
    let frames = Doubles::new(&[at(FAR), at(FAR + DVec3::new(0.0, 0.02, 0.1))]);
    let mut options = ClipOptions::from(Ends::Loop);
    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    let clips = [Clip::from_frames(frames.poses(1), 1.0, &options).unwrap()];
    for kernels in every_backend() {
        for to in [0.5f64, 1.125, 1e3] {
            Doubles::written_by(1, |out| {
                kernels.root_motion(out, Playback::new(&clips, 0, 0.25), to)
            })
            .assert_at([DVec3::Z * 0.1 * (to - 0.25)]);
        }
        sampled(kernels, &clips[0], 0.5).0.assert_at([DVec3::Y * (FAR.y + 0.01)]);
    }
}

#[test]
fn blended_root_motion_keeps_a_long_step() {
    let frames = Doubles::new(&[at(DVec3::ZERO), at(FAR)]);
    let mut options = ClipOptions::default();
    options.root_motion = RootMotion::Full;
    let clips = [Clip::from_frames(frames.poses(1), 1.0, &options).unwrap()];
    let slot =
        |time, weight| quatkern::locomotion::MixedClip { time, weight, ..Default::default() };
    let mixes = [
        [slot(1.0, 1.0), slot(0.5, 3.0), slot(0.0, 0.0)],
        [slot(1.0, 1.0), slot(1.0, -1.0), slot(1.0, 1e-44)],
    ];
    for kernels in every_backend() {
        Doubles::written_by(2, |out| kernels.blend_root_motion(out, &clips, &mixes))
            .assert_at([FAR * 0.625, FAR]);
    }
}

/// An arm of four joints below a mirrored parent and a far one, and a target within its reach.
fn far_arm(shear: f64) -> (Skeleton, Doubles, [[f64; 3]; 1]) {
    let bone = |degrees, length: f64| Exact::rigid(rz(degrees), DVec3::X * length);
    let mirror = Exact { scale: DVec3::new(-1.0, 1.0, 1.0), ..bone(20.0, 0.0) };
    let far = Exact { scale: DVec3::new(1.0, shear, 1.0), ..at(FAR) };
    let pose = [mirror, far, bone(0.0, 0.1), bone(30.0, 0.3), bone(10.0, 0.25), bone(0.0, 0.2)];
    let parents: Vec<_> = (0..6usize).map(|joint| joint.checked_sub(1)).collect();
    let target = (mirror.matrix() * far.matrix()).transform_point3(DVec3::new(0.4, 0.2, 0.1));
    (Skeleton::new(&parents, &Transform::IDENTITY).unwrap(), Doubles::new(&pose), [target.into()])
}

/// From a joint to the target, in the joint's own frame.
fn way_from(pose: &Doubles, joint: usize, [target]: [[f64; 3]; 1]) -> DVec3 {
    (0..=joint).fold(target.into(), |point: DVec3, own| {
        let back = DQuat::from_array(pose.rotations[own]).normalize().inverse();
        back * (point - DVec3::from(pose.translations[own])) / DVec3::from(pose.scales[own])
    })
}

#[test]
fn ik_reaches_a_target_beside_a_far_pose_or_says_that_it_does_not() {
    use quatkern::ik::{Aim, Chain, Limb, TwoBoneGoals};
    for (kernels, shear) in every_backend().into_iter().flat_map(|own| [(own, 1.0), (own, 1.5)]) {
        let (skeleton, given, target) = far_arm(shear);
        let chain = Chain::new(&skeleton, 2, 5, &Default::default()).unwrap();
        let (mut reached, mut miss, mut residual) = ([9.0f32], [9.0f32], [9.0f32]);
        let mut limb = Limb::new([2, 3, 4], TwoBoneGoals::new(&target));
        let mut aim = Aim::new(&[2, 3], Vec3::new(1.0, 0.0, 0.0), &target);
        (limb.goals.reached, aim.misses) = (Some((&mut reached).into()), Some((&mut miss).into()));
        let solved = |call: &dyn Fn(PosesMut<'_>) -> quatkern::Result<()>| {
            let mut pose = given.clone();
            call(PosesMut::new(pose.view_mut(), 6).unwrap()).unwrap();
            pose
        };
        let in_a_frame = |options: &AnimateOptions<'_>| {
            solved(&|local| {
                let (mut out, layers) = (Outputs::default(), [Layer::new(given.poses(6))]);
                out.local = Some(local);
                kernels.animate(&out, &skeleton, &layers, options, &mut scratch(6, 1))
            })
        };
        let bent = solved(&|pose| kernels.two_bone_ik(pose, &skeleton, &limb, None));
        let aimed = solved(&|pose| kernels.aim_ik(pose, &skeleton, &aim, None));
        let left = quatkern::FloatsMut::from(&mut residual);
        let curled = solved(&|pose| {
            let (goals, options) = ((&target).into(), Default::default());
            kernels.solve_chain(
                pose.rotations,
                Some(left),
                None,
                &chain,
                given.poses(6),
                goals,
                &options,
            )
        });
        let bent = [bent, in_a_frame(&AnimateOptions::default().with_limbs(&[limb]))];
        let aimed = [aimed, in_a_frame(&AnimateOptions::default().with_aims(&[aim]))];
        let gaps = bent.each_ref().map(|pose| way_from(pose, 4, target).length());
        let angles = aimed.each_ref().map(|pose| way_from(pose, 3, target).angle_between(DVec3::X));
        let chain_gap = way_from(&curled, 5, target).length();
        if shear == 1.0 {
            assert_within(
                crate::support::worst(gaps.into_iter().chain(angles)),
                2e-6,
                (gaps, angles),
            );
            assert!(reached == [1.0] && miss[0] < 2e-6 && chain_gap < 1e-3);
            assert_within((f64::from(residual[0]) - chain_gap).abs(), 1e-6, residual);
        } else {
            assert!(gaps[0] > 1e-3 && reached == [0.0] && miss[0] > 1e-3, "{gaps:?} {miss:?}");
            assert!(f64::from(residual[0]) >= chain_gap - 1e-6, "{residual:?} {chain_gap}");
        }
    }
}

/// A pose whose second joint is far away, with mirrors.
fn far_pose(random: &mut Random, joints: usize) -> Vec<Exact> {
    let mut joint = |joint| Exact {
        scale: DVec3::new(random.sign(), random.sign(), random.sign()),
        ..Exact::rigid(
            random.rotation(),
            random.direction() * 0.3 + if joint == 1 { FAR } else { DVec3::ZERO },
        )
    };
    (0..joints).map(&mut joint).collect()
}

#[track_caller]
fn assert_matrices(got: &[[f64; 16]], wanted: &[DMat4]) {
    for (got, wanted) in got.iter().zip(wanted) {
        assert!(DMat4::from_cols_array(got).abs_diff_eq(*wanted, 1e-6), "{got:?} against {wanted}");
    }
}

#[test]
fn algebra_keeps_far_positions() {
    let mut random = Random(2);
    let (a, b) = (far_pose(&mut random, 3), far_pose(&mut random, 3));
    let ([given_a, given_b], pairs) = ([&a, &b].map(|all| Doubles::new(all)), a.iter().zip(&b));
    for kernels in every_backend() {
        Doubles::written_by(3, |out| {
            kernels.compose_transforms(out, given_a.view(), given_b.view())
        })
        .assert_at(pairs.clone().map(|(a, b)| a.matrix().transform_point3(b.translation)));
        let inverse = Doubles::written_by(3, |out| kernels.invert_transforms(out, given_a.view()));
        inverse.assert_at(a.iter().map(|a| a.matrix().inverse().w_axis.truncate()));
        Doubles::written_by(3, |out| {
            kernels.compose_transforms(out, inverse.view(), given_a.view())
        })
        .assert_at([DVec3::ZERO; 3]);
        Doubles::written_by(3, |out| {
            kernels.make_additive(
                PosesMut::new(out, 3)?,
                given_a.poses(3),
                given_b.poses(3),
                Frame::Body,
            )
        })
        .assert_at(pairs.clone().map(|(a, b)| a.translation - b.translation));
        let mut matrices = [[0.0f64; 16]; 3];
        kernels
            .transforms_to_matrices(
                GridMut::<Mat4>::new(&mut matrices, 3).unwrap(),
                given_a.poses(3),
            )
            .unwrap();
        assert_matrices(&matrices, &a.iter().map(|a| a.matrix()).collect::<Vec<_>>());
    }
}

#[test]
fn kinematics_keeps_a_far_joint_and_those_below_it() {
    let mut random = Random(3);
    let (skeleton, local) = (random_skeleton(&mut random, 12), far_pose(&mut random, 12));
    let (given, root) = (Doubles::new(&local), far_pose(&mut random, 2)[1]);
    let (roots, scratch) = (Doubles::new(&[root]), &mut scratch(12, 0));
    let wanted = accumulate(&skeleton, root.matrix(), |joint| local[joint].matrix(), |a, b| a * b);
    let options = KinematicsOptions::default().with_roots(roots.view());
    for kernels in every_backend() {
        let mut matrices = [[0.0f64; 16]; 12];
        let out = GridMut::<Mat4>::new(&mut matrices, 12).unwrap();
        kernels.local_to_matrices(out, &skeleton, given.poses(12), &options, scratch).unwrap();
        assert_matrices(&matrices, &wanted);
        let (bind, mut skinning) = (local[1].matrix().inverse(), [[0.0f64; 16]; 12]);
        let (binds, out) =
            ([bind.to_cols_array(); 12], GridMut::<Mat4>::new(&mut skinning, 12).unwrap());
        let (skin, model) =
            (Skin::new(Grid::<Mat4>::shared(&binds)), Grid::<Mat4>::shared(&matrices));
        kernels.skinning_matrices(out, model, &skin, scratch).unwrap();
        assert_matrices(&skinning, &wanted.iter().map(|&model| model * bind).collect::<Vec<_>>());
        let model = Doubles::written_by(12, |out| {
            kernels.local_to_model(
                PosesMut::new(out, 12)?,
                &skeleton,
                given.poses(12),
                &options,
                scratch,
            )
        });
        model.assert_at(wanted.iter().map(|matrix| matrix.w_axis.truncate()));
        Doubles::written_by(12, |out| {
            kernels.model_to_local(
                PosesMut::new(out, 12)?,
                &skeleton,
                model.poses(12),
                &options,
                scratch,
            )
        })
        .assert_at(local.iter().map(|joint| joint.translation));
    }
}

#[test]
fn layers_keep_far_positions_in_every_output() {
    let mut random = Random(4);
    let skeleton = random_skeleton(&mut random, 12);
    let [a, b, mut over, change] = [(); 4].map(|()| far_pose(&mut random, 12));
    over.iter_mut().for_each(|joint| joint.scale = DVec3::ONE);
    let [given_a, given_b, given_over, given_change] =
        [&a, &b, &over, &change].map(|pose| Doubles::new(pose));
    let clips = [Clip::from_frames(given_b.poses(12), 1.0, &Default::default()).unwrap()];
    let mask: Vec<_> = (0..12).map(|joint| [0.0f32, 1.0, 0.5][joint % 3]).collect();
    let layers = [
        Layer::new(given_over.poses(12))
            .with_mode(LayerMode::Override)
            .with_weights(&0.25)
            .with_mask(&mask),
        Layer::new(given_a.poses(12)).with_weights(&3.0),
        Layer::new(Playback::new(&clips, 0, 0.0)),
        Layer::new(given_change.poses(12))
            .with_mode(LayerMode::Additive(Frame::Body))
            .with_weights(&0.125),
    ];
    let wanted = (0..12).map(|joint| {
        let mean = a[joint].translation.lerp(b[joint].translation, 0.25);
        mean.lerp(over[joint].translation, 0.25 * f64::from(mask[joint]))
            + change[joint].translation / 8.0
    });
    let (binds, mut options) =
        ([DMat4::from_translation(-FAR).to_cols_array(); 12], AnimateOptions::default());
    options.skin = Some(Skin::new(Grid::<Mat4>::shared(&binds)));
    for kernels in every_backend() {
        let ([mut matrices, mut skinning], mut model) = ([[[0.0f64; 16]; 12]; 2], given_a.clone());
        let local = Doubles::written_by(12, |local| {
            let mut out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 12)?);
            out.skinning = Some(GridMut::<Mat4>::new(&mut skinning, 12)?.into());
            (out.local, out.model) =
                (PosesMut::new(local, 12).ok(), PosesMut::new(model.view_mut(), 12).ok());
            kernels.animate(&out, &skeleton, &layers, &options, &mut scratch(12, 4))
        });
        local.assert_at(wanted.clone());
        let joint = |joint: usize| Exact {
            rotation: DQuat::from_array(local.rotations[joint]).normalize(),
            translation: local.translations[joint].into(),
            scale: local.scales[joint].into(),
        };
        let products =
            accumulate(&skeleton, DMat4::IDENTITY, |index| joint(index).matrix(), |a, b| a * b);
        assert_matrices(&matrices, &products);
        assert_matrices(
            &skinning,
            &products
                .iter()
                .map(|&model| model * DMat4::from_translation(-FAR))
                .collect::<Vec<_>>(),
        );
        assert_within(
            DVec3::from(model.translations[1]).distance(products[1].w_axis.truncate()),
            1e-6,
            "model",
        );
    }
}

/// Near the origin the two precisions must agree, for every rule of weights and level of detail.
#[test]
fn layers_in_doubles_follow_the_rules_of_floats() {
    let mut random = Random(5);
    let (skeleton, poses) = (
        random_skeleton(&mut random, 19),
        [(); 2].map(|()| random_transforms(&mut random, 4 * 19)),
    );
    let doubles = poses
        .each_ref()
        .map(|pose| Doubles::new(&pose.iter().map(|&joint| joint.into()).collect::<Vec<_>>()));
    let (weights, counts) = ([[0.2f32, 0.0, -1.0, 2.0], [0.1, 0.0, 0.5, 0.0]], [19u8, 9, 3, 0]);
    let mask: Vec<_> = (0..19).map(|joint| (joint % 3) as f32).collect();
    use quatkern::AverageMethod::{Flerp, Slime};
    for (method, threshold, detail) in
        [(Flerp, 0.0, false), (Flerp, 0.6, false), (Slime, 0.0, false), (Flerp, 0.0, true)]
    {
        let mut options = AnimateOptions::default();
        (options.blend, options.joint_counts) = (method.into(), detail.then(|| (&counts).into()));
        options.blend.rest_threshold = threshold;
        let sources = [
            poses.each_ref().map(|pose| Poses::new(pose, 19).unwrap()),
            doubles.each_ref().map(|pose| pose.poses(19)),
        ];
        let [floats, doubles] = sources.map(|[a, b]| {
            let layers = [
                Layer::new(a).with_weights(&weights[0]).with_mask(&mask),
                Layer::new(b).with_weights(&weights[1]),
            ];
            Doubles::written_by(4 * 19, |model| {
                let mut out = Outputs::default();
                out.model = Some(PosesMut::new(model, 19)?);
                Kernels::fastest().animate(&out, &skeleton, &layers, &options, &mut scratch(19, 2))
            })
        });
        for (&a, &b) in floats.translations.iter().zip(&doubles.translations) {
            assert_within(DVec3::from(a).distance(b.into()), 1e-5, (method, threshold, detail));
        }
    }
}
