//! Aims at targets all round: limited chains reach what they can, and no joint whips.

use super::*;

const X: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const Y: Vec3 = Vec3::new(0.0, 1.0, 0.0);

fn hinge(axis: Vec3, degrees: f32) -> JointModel {
    JointModel::hinge(Quat::IDENTITY, axis, -degrees.to_radians(), degrees.to_radians())
}

/// How far the joint turns about x, y and z.
fn cone(degrees: [f32; 3]) -> JointModel {
    JointModel::new(Quat::IDENTITY, Quat::IDENTITY, degrees.map(|d| d.to_radians() / 2.0), 1.0)
}

fn around(yaw: f64, pitch: f64) -> Vec3 {
    around_head(yaw.to_radians(), pitch.to_radians())
}

/// The most that a joint turns for each degree that the target moves, and where.
fn fastest_turn(aim: Aim<'_>, pose: &[Transform]) -> (f64, [f64; 2]) {
    const STEP: f64 = 0.05;
    let places: Vec<[f64; 2]> = (0..61 * 30)
        .map(|i| [f64::from(i % 61) * 3.0 - 0.02, f64::from(i / 61) * 6.0 - 87.0])
        .flat_map(|[yaw, pitch]| [[yaw, pitch], [yaw, pitch.signum() * (pitch.abs() - 3.02)]])
        .collect();
    let moved = |&[yaw, pitch]: &[f64; 2]| {
        let sideways = STEP / pitch.to_radians().cos();
        [around(yaw, pitch), around(yaw + sideways, pitch), around(yaw, pitch + STEP)]
    };
    let targets: Vec<_> = places.iter().flat_map(moved).collect();
    let mut aim = aim;
    aim.targets = (&targets).into();
    let result = aimed(Kernels::fastest(), &pose.repeat(targets.len()), &aim, None);
    let rates = result.chunks(3 * JOINTS).map(|three| {
        let rate = |joint: usize, row: usize| turned_by(three[joint], three[row * JOINTS + joint]);
        worst(CHAIN.map(|joint| rate(joint, 1).max(rate(joint, 2)).to_degrees() / STEP))
    });
    rates.zip(places).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

#[test]
fn with_an_up_axis_no_joint_turns_ten_times_as_fast_as_the_target() {
    for (joints, offset, most, stoop) in [
        (&CHAIN[2..], Vec3::ZERO, 4.0f32, 0.0),
        (&CHAIN, EYES, 4.0, 0.0),
        (&CHAIN, EYES, 1.4, 0.0),
        (&CHAIN, Vec3::ZERO, 4.0, 30.0),
    ] {
        let mut pose = upright();
        pose[HEAD].rotation = narrow(rx(stoop));
        let aim = Aim::new(joints, FORWARD, &SKY).with_offset(offset).with_max_angles(&most);
        let (rate, place) = fastest_turn(aim.with_up(UP, &SKY), &pose);
        println!("{} joints: {rate:.1} degrees a degree at {place:?}", joints.len());
        assert_within(rate, 10.0, (joints, most, stoop, place));
    }
}

#[test]
fn a_head_that_is_rolled_far_over_is_levelled_for_a_target_ahead() {
    let (mut pose, target) = (upright(), around(0.0, 0.0));
    pose[HEAD].rotation = narrow(rz(130.0));
    let aim = Aim::new(&[HEAD], FORWARD, &target).with_up(UP, &SKY);
    for kernels in every_backend() {
        let got = wide(aimed(kernels, &pose, &aim, None)[HEAD].rotation);
        assert_within(angle(got, DQuat::IDENTITY), 1e-5, kernels);
    }
}

#[test]
fn a_turret_has_the_yaw_and_the_pitch_of_its_target() {
    for (most_yaw, fade, widest) in [(180.0, 0.0f32, 180), (180.0, 0.785, 180), (150.0, 0.785, 135)]
    {
        let limits = JointModels::new(&[hinge(Y, most_yaw), hinge(X, 85.0)]).unwrap();
        let yaws = (-widest..=widest).step_by(15).map(f64::from);
        let places: Vec<_> =
            yaws.flat_map(|yaw| [-60.0, 0.0, 2.0, 45.0, 80.0].map(|pitch| (yaw, pitch))).collect();
        let targets: Vec<_> = places.iter().map(|&(yaw, pitch)| around(yaw, pitch)).collect();
        let mut aim = Aim::new(&CHAIN[1..], FORWARD, &targets).with_limits(&limits);
        aim.fade_angles = View::one(&fade);
        for kernels in every_backend() {
            let result = aimed(kernels, &upright().repeat(targets.len()), &aim, None);
            for (pose, &(yaw, pitch)) in result.chunks(JOINTS).zip(&places) {
                let errors = [(CHAIN[1], ry(yaw)), (HEAD, rx(-pitch))]
                    .map(|(joint, wanted)| angle(wide(pose[joint].rotation), wanted));
                // Each hinge has 2e-4 rad of play about its other axes.
                assert_within(worst(errors), 2e-4, (most_yaw, fade, yaw, pitch));
                let head = head_matrix(Transform::IDENTITY, pose);
                assert_within(miss(head, Vec3::ZERO, around(yaw, pitch)), 1e-5, (yaw, pitch));
            }
        }
    }
}

#[test]
fn a_lone_swivel_faces_a_target_behind_and_just_above_its_plane() {
    let limits = JointModels::new(&[hinge(Y, 180.0)]).unwrap();
    for (yaw, pitch) in [(180.0, 2.0), (179.0, 2.0), (-178.0, -2.0), (180.0, 0.0), (150.0, 70.0)] {
        let target = around(yaw, pitch);
        let mut aim = Aim::new(&[HEAD], FORWARD, &target).with_limits(&limits);
        for (kernels, fade) in every_backend().into_iter().flat_map(|k| [(k, &0.0f32), (k, &0.785)])
        {
            aim.fade_angles = View::one(fade);
            let got = wide(aimed(kernels, &upright(), &aim, None)[HEAD].rotation);
            assert_within(angle(got, ry(yaw)), 1e-5, (yaw, pitch, fade));
        }
    }
}

/// Chains of three joints, each with a name.
fn limited_chains() -> [(&'static str, JointModels); 7] {
    let roll = hinge(Vec3::new(0.0, 0.0, 1.0), 180.0);
    [
        ("yaw, pitch, roll", [hinge(Y, 180.0), hinge(X, 70.0), roll]),
        ("narrow turret", [hinge(Y, 0.0), hinge(Y, 50.0), hinge(X, 70.0)]),
        ("pitch above yaw", [hinge(Y, 0.0), hinge(X, 40.0), hinge(Y, 70.0)]),
        ("yaw, yaw, pitch", [hinge(Y, 60.0), hinge(Y, 50.0), hinge(X, 60.0)]),
        ("yaw above a cone", [hinge(Y, 0.0), hinge(Y, 120.0), cone([40.0, 15.0, 10.0])]),
        ("cone above hinges", [cone([30.0, 50.0, 20.0]), hinge(X, 20.0), hinge(Y, 20.0)]),
        ("cones", [cone([30.0, 50.0, 20.0]), cone([25.0, 20.0, 15.0]), cone([20.0, 15.0, 5.0])]),
    ]
    .map(|(name, models)| (name, JointModels::new(&models).unwrap()))
}

#[test]
fn limited_chains_meet_every_target_that_a_pose_within_the_limits_meets() {
    let (mut random, rows) = (Random(7), 100);
    for (name, limits) in limited_chains() {
        let mut roots = mirrored_transforms(&mut random, rows);
        roots.iter_mut().for_each(|root| root.translation = Vec3::ZERO);
        let target = |root: &Transform| {
            let mut pose = upright();
            for (link, joint) in CHAIN.into_iter().enumerate() {
                let model = limits.joint(link).unwrap();
                let reach = DVec3::from(model.deviations.map(|d| f64::from(d * model.radius)));
                let tangent = random.direction() * reach.min(DVec3::ONE) * 0.95;
                pose[joint].rotation = narrow(exp(wide(model.axes) * tangent));
            }
            let point = wide_vector(EYES) + DVec3::Z * random.magnitude(3.0, 100.0);
            narrow_vector(head_matrix(*root, &pose).transform_point3(point))
        };
        let targets: Vec<_> = roots.iter().map(target).collect();
        let mut aim = Aim::new(&CHAIN, FORWARD, &targets).with_offset(EYES).with_limits(&limits);
        for fade in [&0.785f32, &0.0] {
            aim.fade_angles = View::one(fade);
            let results = every_backend()
                .map(|kernels| aimed(kernels, &upright().repeat(rows), &aim, Some(&roots)));
            assert!(results[2..].iter().all(|result| bits(result) == bits(&results[1])));
            for result in &results[..2] {
                let head = |row: usize| head_matrix(roots[row], &result[row * JOINTS..]);
                let widest = worst((0..rows).map(|row| miss(head(row), EYES, targets[row])));
                println!("{name}, fade {fade}: misses by {widest:.1e}");
                assert_within(widest, 1e-5, (name, fade));

                let chains = result.chunks(JOINTS).flat_map(|pose| CHAIN.map(|j| pose[j].rotation));
                let (chains, mut inside): (Vec<_>, _) = (chains.collect(), vec![0.0f32; 3 * rows]);
                let (out, chains) = (GridMut::new(&mut inside, 3), Grid::new(&chains, 3));
                Kernels::fastest().within_limits(out.unwrap(), &limits, chains.unwrap()).unwrap();
                assert_eq!(inside, vec![1.0; 3 * rows], "{name}");
            }
        }
    }
}

/// A hinge must turn quickly for a target that passes near its axis, but a flip would show as
/// hundreds of degrees for each degree.
#[test]
fn limited_chains_do_not_flip_for_targets_out_of_reach() {
    let wide_cone = [hinge(Y, 0.0), hinge(Y, 100.0), cone([50.0, 100.0, 20.0])];
    let wide_cone = ("yaw above a wide cone", JointModels::new(&wide_cone).unwrap());
    for (name, limits) in limited_chains().into_iter().chain([wide_cone]) {
        let aim = Aim::new(&CHAIN, FORWARD, &SKY).with_offset(EYES).with_limits(&limits);
        let (rate, place) = fastest_turn(aim.with_up(UP, &SKY), &upright());
        println!("{name}: {rate:.1} degrees a degree at {place:?}");
        assert_within(rate, if name == "cones" { 10.0 } else { 50.0 }, (name, place));
    }
}
