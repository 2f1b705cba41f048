//! Limbs that are straight or nearly so, with no hinge to say which way they bend.

use crate::motion_data::motion::narrow as narrow_all;
use crate::motion_data::{bvh, recorded_clips};
use crate::rig::*;
use quatkern::ErrorKind;
use quatkern::crowd::{AnimateOptions, Outputs};
use quatkern::ik::{Limb, TwoBoneGoals};

const HIP_TO_ANKLE: [usize; 3] = [1, 2, 3];

/// A root, a leg that hangs down with its knee bent so far, and toes at `toes` from the ankle.
fn leg(root: Transform, degrees: f64, toes: DVec3) -> [Transform; 5] {
    let joint = |rotation, offset| transform(rotation, offset, DVec3::ONE);
    let down = DVec3::Y * -0.4;
    let none = DQuat::IDENTITY;
    [root, joint(none, DVec3::ZERO), joint(rx(degrees), down), joint(none, down), joint(none, toes)]
}

fn place(pose: &[Transform; 5], joint: usize) -> DVec3 {
    position(drawn(&line(pose), Transform::IDENTITY, pose)[joint])
}

fn solved(
    kernels: Kernels,
    rest: &[Transform],
    mut pose: [Transform; 5],
    goals: TwoBoneGoals<'_>,
) -> [Transform; 5] {
    let poses = PosesMut::new(&mut pose, 5).unwrap();
    kernels.two_bone_ik(poses, &line(rest), &Limb::new(HIP_TO_ANKLE, goals), None).unwrap();
    pose
}

#[test]
fn a_locked_knee_bends_forwards_as_the_rest_pose_shows() {
    let (foot, finger) = (DVec3::new(0.0, -0.05, 0.15), DVec3::Y * -0.1);
    let (mut random, still) = (Random(31), Transform::IDENTITY);
    // The foot outweighs a rest pose that is a little past straight, but not one that is clearly bent.
    for (rest_bend, toes) in [(0.0, foot), (-3.0, foot), (3.0, finger), (40.0, -foot)] {
        for bend in [0.0, 1e-3, 2.0, -1e-3, -2.0, -8.0] {
            let mirror = DVec3::new(random.sign(), random.sign(), 1.0) * 2.0;
            let root = transform(random.rotation(), DVec3::ZERO, mirror);
            let (rest, pose) = (leg(still, rest_bend, toes), leg(root, bend, toes));
            let in_model = |point| drawn(&line(&pose), still, &pose)[0].transform_point3(point);
            let target = narrow_vector(in_model(DVec3::Y * -0.64));
            let pole = narrow_vector(in_model(DVec3::Z));
            for kernels in every_backend() {
                for goals in
                    [&Vec3::ZERO, &pole].map(|pole| TwoBoneGoals::new(&target).with_poles(pole))
                {
                    let after = solved(kernels, &rest, pose, goals);
                    let knee = in_model(DVec3::new(0.0, -0.32, 0.24));
                    assert_within(place(&after, 2).distance(knee), 1e-4, (rest_bend, bend));
                    assert_within(place(&after, 3).distance(wide_vector(target)), 3e-6, bend);
                    let shin = wide(after[2].rotation);
                    assert_within(angle(shin, rx(2.0 * 0.8f64.acos().to_degrees())), 2e-4, bend);
                }
            }
        }
    }
}

#[test]
fn a_limb_that_is_on_its_target_stays_as_it_is() {
    let (rest, mut random) = (leg(Transform::IDENTITY, 0.0, DVec3::Z), Random(32));
    for _ in 0..100 {
        let mut pose = rest;
        let degrees = random.uniform(3.0, 30.0);
        pose[2].rotation = narrow(ry(random.uniform(0.0, 360.0)) * rx(degrees));
        let target = narrow_vector(place(&pose, 3));
        for kernels in every_backend() {
            let after = solved(kernels, &rest, pose, TwoBoneGoals::new(&target));
            assert_within(place(&after, 2).distance(place(&pose, 2)), 2e-5, degrees);
        }
    }
}

#[test]
fn a_straight_limb_that_nothing_guides_is_an_error() {
    let [bent, straight] = [30.0, 0.0].map(|degrees| leg(Transform::IDENTITY, degrees, -DVec3::Y));
    let mut before = bent.repeat(11);
    before[45..50].copy_from_slice(&straight);
    let (near, far) = (Vec3::new(0.0, -0.7, 0.0), Vec3::new(0.0, -0.7, 0.7));
    for kernels in every_backend() {
        for (goals, fails) in [
            (TwoBoneGoals::new(&near), true),
            (TwoBoneGoals::new(&far), false),
            (TwoBoneGoals::new(&near).with_poles(&far), false),
        ] {
            let (mut poses, limb) = (before.clone(), Limb::new(HIP_TO_ANKLE, goals));
            let local = PosesMut::new(&mut poses, 5).unwrap();
            let on_poses = kernels.two_bone_ik(local, &line(&straight), &limb, None);

            let ankles: Vec<_> = (0..11)
                .map(|row| narrow_vector(place(if row == 9 { &straight } else { &bent }, 3)))
                .collect();
            let ([mut upper, mut lower], zero) = ([[Quat::IDENTITY; 11]; 2], Vec3::ZERO);
            let knee = straight[2].translation;
            let on_positions =
                kernels.two_bone_turns(&mut upper, &mut lower, zero, knee, &ankles, zero, &goals);
            for result in [on_poses, on_positions] {
                let error = result.err().map(|error| (error.kind(), error.index()));
                assert_eq!(error, fails.then_some((ErrorKind::NeedsHinge, Some(9))));
            }
            assert_eq!((poses == before, upper == [Quat::IDENTITY; 11]), (fails, fails));
        }
    }
}

#[test]
fn in_a_frame_such_a_limb_bends_the_same_way_whatever_the_heading() {
    let straight = leg(Transform::IDENTITY, 0.0, -DVec3::Y);
    let target = Vec3::new(0.0, -0.7, 0.0);
    let limbs = [Limb::new(HIP_TO_ANKLE, TwoBoneGoals::new(&target))];
    for kernels in every_backend() {
        let knees = [0.0, 70.0, 200.0].map(|heading| {
            let (mut after, mut out) = (straight, Outputs::default());
            out.local = PosesMut::new(&mut after, 5).ok();
            let root = transform(ry(heading), DVec3::ZERO, DVec3::ONE);
            let options = AnimateOptions::default().with_limbs(&limbs).with_roots(&root);
            kernels.animate(&out, &line(&straight), &[], &options, &mut scratch()).unwrap();
            assert_within(place(&after, 3).distance(wide_vector(target)), 1e-6, heading);
            place(&after, 2)
        });
        assert_within(worst(knees.map(|knee| knee.distance(knees[0]))), 1e-6, kernels);
    }
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn lifting_a_recorded_foot_moves_the_knee_as_its_true_hinge_would() {
    /// Centimetres in a unit of the CMU files.
    const UNIT: f64 = 5.644;
    for name in ["05_01_walk.bvh", "05_02_dance_pirouette.bvh", "05_11_steps_pirouette.bvh"] {
        let path = recorded_clips().into_iter().find(|path| path.ends_with(name)).unwrap();
        let motion = bvh::read(path).unwrap();
        let joint = |(&q, &t)| Transform::new(narrow_all(q).into(), narrow_all(t).into());
        let frames: Vec<_> = motion.rotations.iter().zip(&motion.translations).map(joint).collect();
        let (parents, rest): (Vec<_>, Vec<_>) = motion
            .joints
            .iter()
            .map(|own| (own.parent, joint((&[0.0, 0.0, 0.0, 1.0], &own.offset))))
            .unzip();
        let (skeleton, count) = (Skeleton::new(&parents, &rest).unwrap(), parents.len());
        let places = |poses: &[Transform], joint: usize| -> Vec<DVec3> {
            poses
                .chunks(count)
                .map(|pose| position(drawn(&skeleton, Transform::IDENTITY, pose)[joint]))
                .collect()
        };
        for (side, splay) in [("Left", 20.0), ("Right", -20.0)] {
            let joints = ["UpLeg", "Leg", "Foot"]
                .map(|part| motion.joint_named(&format!("{side}{part}")).unwrap());
            let lift = |&ankle: &DVec3| narrow_vector(ankle + DVec3::Y * 2.5 / UNIT);
            let targets: Vec<_> = places(&frames, joints[2]).iter().map(lift).collect();
            let [found, wanted] = [DVec3::ZERO, rz(splay) * DVec3::X].map(|hinge| {
                let (mut poses, mut limb) =
                    (frames.clone(), Limb::new(joints, TwoBoneGoals::new(&targets)));
                limb.hinge = narrow_vector(hinge);
                let local = PosesMut::new(&mut poses, count).unwrap();
                Kernels::fastest().two_bone_ik(local, &skeleton, &limb, None).unwrap();
                places(&poses, joints[1])
            });
            // The first frame is a T-pose.
            let [step, true_step] = [&found, &wanted].map(|knees| {
                UNIT * worst(knees[1..].windows(2).map(|pair| pair[0].distance(pair[1])))
            });
            println!(
                "{name}, {side}: the knee steps {step:.2} cm, and {true_step:.2} with a hinge"
            );
            assert_within(
                UNIT * worst(found.iter().zip(&wanted).map(|(a, b)| a.distance(*b))),
                0.01,
                name,
            );
        }
    }
}
