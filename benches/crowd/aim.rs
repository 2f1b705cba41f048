//! Aim IK for a head alone and for spine, neck and head, with eyes, an up direction and a largest
//! angle.

use crate::scene::Scene;
use crate::support::random::Random;
use crate::support::{Bench, backends};
use glam::{Quat, Vec3A};
use quatkern::Vec3;
use quatkern::ik::Aim;
use quatkern::skeleton::{PosesMut, Transform};
use std::f32::consts::{FRAC_PI_4, PI};
use std::hint::black_box;

const JOINTS: usize = 31;
/// The joints up to it are a chain from the root.
const HEAD: usize = 5;
const EYES: Vec3A = Vec3A::new(0.0, 0.1, 0.08);
const MAX_ANGLE: f32 = 1.4;

fn rotation(transform: &Transform) -> Quat {
    Quat::from_array(transform.rotation.into())
}

/// The same turn in a frame that is turned by `frame`.
fn seen_from(frame: Quat, turn: Quat) -> Quat {
    Quat::from_vec4((frame * Vec3A::from_vec4(turn.into())).extend(turn.w))
}

/// From 1 for an angle that is `width` or more short of a half turn, to 0 at a half turn.
fn behind(angle: f32, width: f32) -> f32 {
    ((PI - angle) / width).min(1.0)
}

/// In model space. It is told that the head looks along z, that y is up, and that nothing mirrors.
#[inline(always)]
fn turn_to(facing: Quat, eyes: Vec3A, target: Vec3A) -> Quat {
    let (to, distance) = (facing.conjugate() * target).normalize_and_length();
    let across = eyes.with_z(0.0) / distance.max(eyes.length());
    let from = across.with_z((1.0 - across.length_squared()).max(0.0).sqrt());
    let ((axis, sine), ahead) = (from.cross(to).normalize_and_length(), from.dot(to));
    let angle = sine.atan2(ahead);
    let strength = (distance / eyes.length()).min(1.0) * behind(angle, FRAC_PI_4);
    let share = |share: f32| Quat::from_axis_angle(axis.into(), angle.min(MAX_ANGLE) * share);
    let swing = share(strength);
    let unfaded = if strength == 1.0 { swing } else { share(1.0) };
    let wanted = from.cross((facing * unfaded).conjugate() * Vec3A::Y);
    let (cos, sin) = (-wanted.x, from.dot(Vec3A::NEG_X.cross(wanted)));
    let (roll, tilt) = (sin.atan2(cos), (cos * cos + sin * sin).sqrt());
    let width = FRAC_PI_4 * (2.0 - ahead.max(0.0) * tilt * tilt);
    let size = roll.abs().min(MAX_ANGLE).min((PI - width) * behind(roll.abs(), width));
    let roll = size.copysign(roll) * strength * (tilt / (0.6 * FRAC_PI_4)).min(1.0);
    seen_from(facing, swing * Quat::from_axis_angle(from.into(), roll))
}

fn glam_aim<const N: usize>(pose: &mut [Transform], joints: [usize; N], target: Vec3A) {
    let (mut turn, mut origin, mut scale) = (Quat::IDENTITY, Vec3A::ZERO, Vec3A::ONE);
    let model: [_; HEAD + 1] = std::array::from_fn(|joint| {
        origin += turn * (scale * Vec3A::from(pose[joint].translation.to_array()));
        turn *= rotation(&pose[joint]);
        scale *= Vec3A::from(pose[joint].scale.to_array());
        (turn, origin)
    });
    let mut add = |joint: usize, turn: Quat| {
        let own = seen_from(model[joint].0.conjugate(), turn);
        pose[joint].rotation = (rotation(&pose[joint]) * own).to_array().into();
    };
    let (mut made, mut place) = (Quat::IDENTITY, model[joints[0]].1);
    if N > 1 {
        // The shares are equal, so one power serves all.
        let (axis, angle) = turn_to(turn, scale * EYES, target - origin).to_axis_angle();
        let step = Quat::from_axis_angle(axis, angle / N as f32);
        for pair in joints.windows(2) {
            add(pair[0], step);
            made *= step;
            place += made * (model[pair[1]].1 - model[pair[0]].1);
        }
    }
    add(HEAD, made.conjugate() * turn_to(turn, scale * EYES, target - place));
}

fn compare_chain<const N: usize>(
    bench: &mut Bench,
    operation: &str,
    joints: [usize; N],
    count: usize,
) {
    let mut random = Random(5);
    let mut bone = |_| {
        let turn = random.near(glam::DQuat::IDENTITY, 0.3).as_quat();
        Transform::new(turn.to_array().into(), Vec3::new(0.0, 0.2, 0.0))
    };
    let original: Vec<_> = (0..count * JOINTS).map(&mut bone).collect();
    let targets: Vec<Vec3> =
        (0..count).map(|_| (random.direction() * 5.0).as_vec3().to_array().into()).collect();
    // Aiming again and again would leave nothing to do.
    let turned: Vec<_> =
        original.chunks(JOINTS).map(|pose| joints.map(|j| pose[j].rotation)).collect();
    let reset = |poses: &mut [Transform]| {
        for (pose, turned) in poses.chunks_exact_mut(JOINTS).zip(&turned) {
            (0..N).for_each(|link| pose[joints[link]].rotation = turned[link]);
        }
    };
    let theirs = |poses: &mut [Transform]| {
        reset(poses);
        for (pose, target) in poses.chunks_exact_mut(JOINTS).zip(&targets) {
            glam_aim(pose, joints, target.to_array().into());
        }
    };
    bench.case(operation, "glam", count, || {
        let mut poses = original.clone();
        move || theirs(black_box(&mut poses))
    });
    for (name, kernels) in backends() {
        bench.case(operation, name, count, || {
            let (skeleton, targets) = (Scene::generated_31().skeleton(), &targets);
            let ours = move |poses: &mut [Transform]| {
                const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
                reset(poses);
                let aim = Aim::new(&joints, Vec3::new(0.0, 0.0, 1.0), targets)
                    .with_offset(EYES.to_array().into())
                    .with_up(UP, &UP)
                    .with_max_angles(&MAX_ANGLE);
                let poses = PosesMut::new(poses, JOINTS).expect("whole rows");
                kernels.aim_ik(poses, &skeleton, &aim, None).expect("a valid aim");
            };
            let [mut poses, mut wanted] = [original.clone(), original.clone()];
            ours(&mut poses);
            theirs(&mut wanted);
            let agree = |(a, b)| rotation(a).dot(rotation(b)).abs() > 0.9999;
            assert!(poses.iter().zip(&wanted).all(agree), "both sides must do the same work");
            move || ours(black_box(&mut poses))
        });
    }
}

pub fn compare(bench: &mut Bench) {
    for count in [1, 1000] {
        compare_chain(bench, "aim_ik_head", [HEAD], count);
        compare_chain(bench, "aim_ik_chain", [2, 4, HEAD], count);
    }
}
