//! Aim IK, judged by where `f64` matrices put the line of sight.

mod sweeps;

use crate::fixtures::*;
use crate::support::{allocations, long_run, worst};
use quatkern::View;
use quatkern::ik::{Aim, Limb, TwoBoneGoals};
use quatkern::model::{JointModel, JointModels};
use std::f64::consts::{FRAC_PI_4, PI, TAU};

const JOINTS: usize = 11;
/// Joint 4 lies between two of them.
const CHAIN: [usize; 3] = [2, 5, 6];
const HEAD: usize = 6;
const FORWARD: Vec3 = Vec3::new(0.0, 0.0, 2.0);
const UP: Vec3 = Vec3::new(0.0, 1.0, 0.3);
const EYES: Vec3 = Vec3::new(0.0, 0.1, 0.08);
const SKY: Vec3 = Vec3::new(0.0, 3.0, 0.0);

fn skeleton() -> Skeleton {
    let parents = [0, 0, 1, 0, 2, 4, 5, 6, 2, 8, 9].map(Some);
    let bone = Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.2, 0.0));
    Skeleton::new(&[&[None], &parents[1..]].concat(), &bone).unwrap()
}

fn upright() -> Vec<Transform> {
    (0..JOINTS).map(|joint| skeleton().rest().get(joint).unwrap()).collect()
}

/// With scales of one magnitude and any signs.
fn mirrored_transforms(random: &mut Random, count: usize) -> Vec<Transform> {
    let mut transforms = random_transforms(random, count);
    for Transform { scale, .. } in &mut transforms {
        *scale = [scale.x; 3].map(|size| size * random.sign() as f32).into();
    }
    transforms
}

fn head_matrix(root: Transform, local: &[Transform]) -> DMat4 {
    let matrix = |transform: Transform| Exact::from(transform).matrix();
    accumulate(&skeleton(), matrix(root), |joint| matrix(local[joint]), |a, b| a * b)[HEAD]
}

fn angle_of(a: DVec3, b: DVec3) -> f64 {
    a.cross(b).length().atan2(a.dot(b))
}

fn miss(head: DMat4, offset: Vec3, target: Vec3) -> f64 {
    let way = wide_vector(target) - head.transform_point3(wide_vector(offset));
    angle_of(head.transform_vector3(wide_vector(FORWARD)), way)
}

fn aimed(
    kernels: Kernels,
    poses: &[Transform],
    aim: &Aim<'_>,
    roots: Option<&[Transform]>,
) -> Vec<Transform> {
    let mut poses = poses.to_vec();
    let local = PosesMut::new(&mut poses, JOINTS).unwrap();
    kernels.aim_ik(local, &skeleton(), aim, roots.map(Transforms::from)).unwrap();
    poses
}

fn turned_by(a: Transform, b: Transform) -> f64 {
    angle(wide(a.rotation), wide(b.rotation))
}

/// The point 5 from an upright head, `yaw` and `pitch` from straight ahead.
fn around_head(yaw: f64, pitch: f64) -> Vec3 {
    narrow_vector(
        DVec3::Y * 1.2
            + DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(-pitch) * DVec3::Z * 5.0,
    )
}

#[test]
fn the_line_of_sight_meets_the_target_under_mirrored_and_scaled_parents() {
    let (mut random, rows) = (Random(1), long_run(400) + 3);
    let [poses, roots] = [rows * JOINTS, rows].map(|count| mirrored_transforms(&mut random, count));
    let head = |poses: &[Transform], row: usize| head_matrix(roots[row], &poses[row * JOINTS..]);
    let mut target = |row| {
        let direction = DQuat::from_axis_angle(random.direction(), random.uniform(0.0, 1.8));
        narrow_vector(
            head(&poses, row).transform_point3(direction * DVec3::Z * random.magnitude(8.0, 1e4)),
        )
    };
    let targets: Vec<_> = (0..rows).map(&mut target).collect();
    for (joints, offset) in
        [(&CHAIN[2..], Vec3::ZERO), (&CHAIN, EYES), (&CHAIN[1..], Vec3::new(0.2, -0.1, -0.1))]
    {
        let results = every_backend().map(|kernels| {
            let mut misses = vec![9.0f32; rows];
            let mut aim = Aim::new(joints, FORWARD, &targets).with_offset(offset).with_up(UP, &SKY);
            aim.misses = Some((&mut misses).into());
            let result = aimed(kernels, &poses, &aim, Some(&roots));
            for row in 0..rows {
                assert_within(miss(head(&result, row), offset, targets[row]), 3e-6, row);
                assert_within(misses[row].into(), 3e-6, row);
            }
            let mut pairs = result.iter().zip(&poses).enumerate();
            assert!(pairs.all(|(i, (a, b))| joints.contains(&(i % JOINTS)) || a == b));
            bits(&result)
        });
        assert!(results[2..].iter().all(|result| *result == results[1]));
    }
}

#[test]
fn one_joint_makes_the_reference_swing() {
    let mut random = Random(2);
    for _ in 0..long_run(300) {
        let mut pose = upright();
        pose.iter_mut().for_each(|joint| joint.rotation = narrow(random.rotation()));
        let head = exact_model(&skeleton(), Transform::IDENTITY, &pose)[HEAD];
        let target = narrow_vector(head.translation + random.direction() * 4.0);
        let [weight, most] =
            [random.uniform(-0.2, 1.4), random.uniform(0.0, 4.0)].map(|x| x as f32);
        let way = head.rotation.inverse() * (wide_vector(target) - head.translation);
        let whole = angle_of(DVec3::Z, way);
        let made = whole.min(most.into()) * ((PI - whole) / FRAC_PI_4).min(1.0);
        let swing = DQuat::from_axis_angle(
            DVec3::Z.cross(way).normalize(),
            made * f64::from(weight.clamp(0.0, 1.0)),
        );
        let aim = Aim::new(&[HEAD], FORWARD, &target).with_weights(&weight).with_max_angles(&most);
        for kernels in every_backend() {
            let got = wide(aimed(kernels, &pose, &aim, None)[HEAD].rotation);
            assert_within(
                angle(got, wide(pose[HEAD].rotation) * swing),
                1e-5,
                (whole, weight, most),
            );
        }
    }
}

#[test]
fn the_head_is_level_and_the_joints_turn_by_their_shares() {
    let (pose, kernels) = (upright(), Kernels::fastest());
    for (yaw, pitch) in [(1.5, 0.6), (-2.0, -0.3), (0.3, 1.0)] {
        let target = around_head(yaw, pitch);
        for offset in [EYES, Vec3::new(0.4, -0.1, 0.0)] {
            let aim = Aim::new(&CHAIN, FORWARD, &target).with_offset(offset).with_up(UP, &SKY);
            let head = head_matrix(Transform::IDENTITY, &aimed(kernels, &pose, &aim, None));
            assert_within(head.x_axis.y.abs(), 1e-6, (yaw, pitch, offset));
            assert!(head.y_axis.y > 0.0);
        }
    }
    let target = around_head(1.2, 0.0);
    for (shares, wanted) in [
        ([1.0, 0.0, 3.0], [0.3, 0.0, 0.9]),
        ([0.0; 3], [0.4; 3]),
        ([3e38, 3e38, 0.0], [0.6, 0.6, 0.0]),
    ] {
        let result =
            aimed(kernels, &pose, &Aim::new(&CHAIN, FORWARD, &target).with_shares(&shares), None);
        for (joint, wanted) in CHAIN.into_iter().zip(wanted) {
            assert_within(
                angle(wide(result[joint].rotation), DQuat::from_rotation_y(wanted)),
                1e-6,
                joint,
            );
        }
    }
}

/// A flip would be a step of a radian or more, however finely the target moved.
#[test]
fn nothing_flips_as_the_target_passes_behind_overhead_or_through_the_head() {
    const STEPS: usize = 1000;
    let paths: [&dyn Fn(f64) -> Vec3; 6] = [
        &|t| around_head(t, 0.0),
        &|t| around_head(t, 0.02),
        &|t| around_head(0.0, t),
        &|t| around_head(0.01, t),
        &|t| around_head(1.5, t),
        &|t| Vec3::new(0.0, 1.2, 0.1 * (t - PI) as f32),
    ];
    let poses = upright().repeat(STEPS + 1);
    for (number, path) in paths.into_iter().enumerate() {
        let targets: Vec<_> =
            (0..=STEPS).map(|step| path(TAU * step as f64 / STEPS as f64)).collect();
        for (joints, most) in [(&CHAIN[2..], 4.0f32), (&CHAIN, 4.0), (&CHAIN, 1.2)] {
            let aim = Aim::new(joints, FORWARD, &targets).with_offset(EYES).with_max_angles(&most);
            for aim in [aim, aim.with_up(UP, &SKY)] {
                let result = aimed(Kernels::fastest(), &poses, &aim, None);
                let steps = result.iter().zip(&result[JOINTS..]).map(|(a, b)| turned_by(*a, *b));
                assert_within(worst(steps), 0.15, (number, joints, most));
            }
        }
    }
}

/// So near, the chain carries the head far round, and the head may have over half a turn to make up.
#[test]
fn weights_and_limits_do_not_flip_for_a_near_target_behind() {
    const STEPS: usize = 1500;
    let mut model = JointModel::default();
    (model.radius, model.deviations) = (1.0, [0.3, 0.4, 0.15]);
    let (limits, poses) = (JointModels::new(&[model; 3]).unwrap(), upright().repeat(STEPS + 1));
    let mut widest = 0.0f64;
    let pitches = [-1.1, -0.9, -0.7, -0.5, -0.3].map(|pitch| (pitch, FRAC_PI_4 as f32));
    // A narrower fade lets the chain carry the head further round.
    for (pitch, fade) in pitches.into_iter().chain([(-0.5, 0.4)]) {
        let behind = |step: usize| {
            let way = wide_vector(around_head(PI + step as f64 / STEPS as f64 - 0.5, pitch));
            narrow_vector(way.lerp(DVec3::Y * 1.2, 0.8))
        };
        let targets: Vec<_> = (0..=STEPS).map(behind).collect();
        let mut aim = Aim::new(&CHAIN, FORWARD, &targets).with_offset(EYES).with_up(UP, &SKY);
        aim.fade_angles = View::one(&fade);
        for aim in
            [aim, aim.with_weights(&0.5f32), aim.with_weights(&0.8f32), aim.with_limits(&limits)]
        {
            let result = aimed(Kernels::fastest(), &poses, &aim, None);
            let steps = result.iter().zip(&result[JOINTS..]).map(|(a, b)| turned_by(*a, *b));
            assert_within(worst(steps), 0.1, (pitch, aim.weights.get(0), aim.limits.is_some()));
            widest = widest.max(worst(result.iter().map(|joint| turned_by(*joint, poses[0]))));
        }
    }
    assert!(widest > 3.1, "no joint came to half a turn: {widest}");
}

#[test]
fn a_limit_holds_on_the_side_that_it_was_reached_from() {
    let y = Vec3::new(0.0, 1.0, 0.0);
    let mut pose = upright();
    pose[HEAD].rotation = narrow(DQuat::from_rotation_y(1.0));
    // The target is 2.3 to the left of the pose, which is past half a turn from the hinge's middle.
    let target = around_head(3.3, 0.0);
    for (most, fade, wanted) in [(1.5, 0.7f32, 1.5), (1.5, 0.0, -1.5), (PI as f32, 0.7, 3.3)] {
        let limits =
            JointModels::new(&[JointModel::hinge(Quat::IDENTITY, y, -most, most)]).unwrap();
        let mut aim = Aim::new(&[HEAD], FORWARD, &target).with_limits(&limits);
        aim.fade_angles = View::one(&fade);
        for kernels in every_backend() {
            let got = wide(aimed(kernels, &pose, &aim, None)[HEAD].rotation);
            assert_within(angle(got, DQuat::from_rotation_y(wanted)), 1e-5, (most, fade));
        }
    }
}

#[test]
fn a_turret_follows_a_raised_target_through_its_half_turn() {
    let swivel = JointModel::hinge(Quat::IDENTITY, Vec3::new(0.0, 1.0, 0.0), -PI as f32, PI as f32);
    let (limits, mut pose) = (JointModels::new(&[swivel]).unwrap(), upright());
    pose[HEAD].rotation = narrow(ry(120.0));
    for yaw in [170.0, 179.9, 180.1, 185.0, 200.0f64] {
        let target = around_head(yaw.to_radians(), 0.5);
        let aim = Aim::new(&[HEAD], FORWARD, &target).with_up(UP, &SKY).with_limits(&limits);
        for kernels in every_backend() {
            let got = wide(aimed(kernels, &pose, &aim, None)[HEAD].rotation);
            assert_within(angle(got, ry(yaw)), 1e-5, yaw);
        }
    }
}

#[test]
fn limits_hold_and_later_joints_make_up_for_them() {
    let hinge =
        |most: f32| JointModel::hinge(Quat::IDENTITY, Vec3::new(0.0, 1.0, 0.0), -most, most);
    let own = [hinge(0.1), hinge(0.2), hinge(1.0)];
    let mut all = [hinge(0.0); JOINTS];
    CHAIN.into_iter().zip(own).for_each(|(joint, model)| all[joint] = model);
    let (mut pose, targets) = (upright().repeat(2), [around_head(1.2, 0.0), around_head(2.0, 0.0)]);
    pose[JOINTS].scale.x = -1.0;
    for models in [JointModels::new(&own).unwrap(), JointModels::new(&all).unwrap()] {
        for kernels in every_backend() {
            let mut misses = [9.0f32; 2];
            let mut aim = Aim::new(&CHAIN, FORWARD, &targets).with_limits(&models);
            aim.misses = Some((&mut misses).into());
            let result = aimed(kernels, &pose, &aim, None);
            for (row, angles) in [[0.1, 0.2, 0.9], [-0.1, -0.2, -1.0]].into_iter().enumerate() {
                for (joint, wanted) in CHAIN.into_iter().zip(angles) {
                    let got = wide(result[row * JOINTS + joint].rotation);
                    assert_within(angle(got, DQuat::from_rotation_y(wanted)), 1e-5, (row, joint));
                }
            }
            assert!(misses[0] < 1e-5 && (misses[1] - 0.7).abs() < 2e-5, "{misses:?}");
        }
    }
}

#[test]
fn a_shear_shows_in_the_misses() {
    let (mut pose, target, mut misses) = (upright(), around_head(0.8, 0.0), [0.0f32]);
    pose[1].scale.x = 2.0;
    let mut aim = Aim::new(&CHAIN, FORWARD, &target);
    aim.misses = Some((&mut misses).into());
    let head = head_matrix(Transform::IDENTITY, &aimed(Kernels::fastest(), &pose, &aim, None));
    assert!(misses[0] > 0.1);
    assert_within((miss(head, Vec3::ZERO, target) - f64::from(misses[0])).abs(), 1e-6, misses);
}

#[test]
fn singular_input_has_its_documented_answer() {
    let mut pose = upright();
    pose.iter_mut().for_each(|joint| joint.translation.y = 0.25);
    let [at_joint, behind, above, huge, nan] =
        [[0.0, 1.5, 0.0], [0.0, 1.5, -3.0], [0.0, 9.0, 0.0], [1e30, 0.0, 0.0], [f32::NAN; 3]]
            .map(Vec3::from);
    for kernels in every_backend() {
        let run = |aim: Aim<'_>| aimed(kernels, &pose, &aim, None);
        let aim = |target| Aim::new(&CHAIN, FORWARD, target).with_up(UP, &SKY);
        let unchanged = [
            aim(&at_joint),
            aim(&at_joint).with_offset(EYES),
            aim(&behind),
            aim(&above).with_max_angles(&-1.0f32),
            aim(&nan).with_weights(&0.0f32),
        ];
        for (case, aim) in unchanged.into_iter().enumerate() {
            assert_within(
                worst(run(aim).iter().zip(&pose).map(|(a, b)| turned_by(*a, *b))),
                2e-6,
                case,
            );
        }
        for target in [&behind, &above, &huge] {
            for mut turret in [aim(target), aim(target).with_up(UP, &Vec3::ZERO)] {
                (turret.fade_angles, turret.max_angles) =
                    (View::one(&0.0f32), View::one(&f32::INFINITY));
                let head = head_matrix(Transform::IDENTITY, &run(turret));
                assert_within(miss(head, Vec3::ZERO, *target), 2e-6, target);
            }
        }
        let mut unfaded = aim(&above);
        unfaded.fade_angles = View::one(&f32::NAN);
        let [weight, most] =
            [Aim::with_weights, Aim::with_max_angles].map(|with| with(aim(&above), &f32::NAN));
        for spoilt in [aim(&nan), aim(&above).with_up(UP, &nan), weight, most, unfaded] {
            assert!(run(spoilt)[HEAD].rotation.w.is_nan(), "{spoilt:?}");
        }
        let mut collapsed = pose.clone();
        collapsed[1].scale = Vec3::ZERO;
        let result = aimed(kernels, &collapsed, &aim(&above).with_offset(EYES), None);
        assert!(result.iter().all(|joint| (wide(joint.rotation).length() - 1.0).abs() < 1e-6));
    }
}

#[test]
fn faults_are_named_before_anything_is_written() {
    let (mut pose, models) = (upright(), JointModels::new(&[JointModel::default(); 2]).unwrap());
    let aim = |joints: &[usize]| Aim::new(joints, FORWARD, &SKY);
    for (aim, kind, index) in [
        (aim(&[]), ErrorKind::Empty, None),
        (aim(&[0; 9]), ErrorKind::TooManyJoints, None),
        (aim(&[2, 11]), ErrorKind::IndexOutOfRange, Some(11)),
        (aim(&[3, 6]), ErrorKind::NotAChain, Some(6)),
        (aim(&CHAIN).with_shares(&[1.0]), ErrorKind::JointCountMismatch, None),
        (aim(&CHAIN).with_limits(&models), ErrorKind::JointCountMismatch, None),
        (aim(&CHAIN).with_shares(&[1.0, -1.0, 1.0]), ErrorKind::InvalidOption, None),
        (aim(&CHAIN).with_up(FORWARD, &SKY), ErrorKind::InvalidOption, None),
        (Aim::new(&CHAIN, Vec3::ZERO, &SKY), ErrorKind::InvalidOption, None),
        (aim(&CHAIN).with_weights(&[1.0f32; 2]), ErrorKind::LengthMismatch, None),
    ] {
        let local = PosesMut::new(&mut pose, JOINTS).unwrap();
        assert_fails(Kernels::fastest().aim_ik(local, &skeleton(), &aim, None), kind, index);
    }
    assert_eq!(pose, upright());
}

#[test]
fn a_frame_equals_the_calls_in_turn_far_from_the_origin() {
    let (mut random, rows, skeleton) = (Random(3), 19, skeleton());
    let [poses, near] = [rows * JOINTS, rows].map(|count| mirrored_transforms(&mut random, count));
    let far = |point: DVec3| (point + 5e6).to_array();
    let origins: Vec<_> = near.iter().map(|root| far(wide_vector(root.translation))).collect();
    let targets: Vec<_> = (0..rows).map(|_| far(random.direction() * 9.0)).collect();
    let roots = Transforms { translations: (&origins).into(), ..(&near).into() };
    let weights: Vec<_> = (0..rows).map(|row| [1.0f32, 0.0, 0.5][row % 3]).collect();
    let mut aim = Aim::new(&CHAIN, FORWARD, &targets).with_offset(EYES).with_weights(&weights);
    aim.fade_angles = View::one(&0.0f32);
    let (aims, limbs) = ([aim], [Limb::new([8, 9, 10], TwoBoneGoals::new(&targets))]);
    let layers = [Layer::new(Poses::new(&poses, JOINTS).unwrap())];
    let options = AnimateOptions::default().with_roots(roots).with_aims(&aims);
    for kernels in every_backend() {
        let (mut wanted, memory) = (poses.clone(), &mut scratch(JOINTS, 1));
        let local = PosesMut::new(&mut wanted, JOINTS).unwrap();
        assert_eq!(
            allocations::during(|| kernels.aim_ik(local, &skeleton, &aim, Some(roots)).unwrap()),
            0
        );
        kernels.two_bone_ik(local, &skeleton, &limbs[0], Some(roots)).unwrap();
        let mut frame = |options: &AnimateOptions<'_>| {
            poses_from(rows, JOINTS, |local| {
                let mut out = Outputs::default();
                out.local = Some(local);
                let crowd = Crowd::new(&out, &skeleton, &layers, options)?;
                kernels.animate_range(&crowd, 0, 1, memory)?;
                kernels.animate_range(&crowd, 1, rows - 1, memory)
            })
        };
        assert_eq!(bits(&frame(&options.with_limbs(&limbs))), bits(&wanted));
        for row in (0..rows).step_by(3) {
            let target = narrow_vector(DVec3::from(targets[row]) - 5e6);
            assert_within(
                miss(head_matrix(near[row], &wanted[row * JOINTS..]), EYES, target),
                3e-6,
                row,
            );
        }

        // Beyond the level of detail, the aim's joints are at rest.
        let mut rested = poses.clone();
        rested.chunks_mut(JOINTS).for_each(|pose| pose[3..].copy_from_slice(&upright()[3..]));
        kernels
            .aim_ik(PosesMut::new(&mut rested, JOINTS).unwrap(), &skeleton, &aim, Some(roots))
            .unwrap();
        for (got, wanted) in
            frame(&options.with_joint_counts(3)).chunks(JOINTS).zip(rested.chunks(JOINTS))
        {
            assert_eq!((&got[..3], got[HEAD]), (&wanted[..3], Transform::IDENTITY));
        }
    }
}
