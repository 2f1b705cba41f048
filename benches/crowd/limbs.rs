//! Two-bone IK, on joint positions and on poses.

use crate::c_types::{self, Handles, sized};
use crate::support::random::Random;
use crate::support::{Bench, backends};
use glam::{Quat, Vec3A};
use quatkern::ffi::*;
use quatkern::ik::{Limb, TwoBoneGoals};
use quatkern::skeleton::{PosesMut, Skeleton, Transform};
use quatkern::{Kernels, Soa, Vec3};
use std::hint::black_box;

const LIMBS: usize = 1000;
/// Hips, then hip, knee and ankle, at the start of a larger skeleton.
const LEG: [usize; 3] = [1, 2, 3];
const JOINTS: usize = 22;

/// The rotation about a unit axis by the angle of the point (cos, sin), which may have any length.
fn about(axis: Vec3A, cos: f32, sin: f32) -> Quat {
    let sum = (cos * cos + sin * sin).sqrt() + cos.abs();
    let (cos, sin) = if cos < 0.0 { (sin, sum) } else { (sum, sin) };
    Quat::from_vec4((axis * sin).extend(cos).normalize_or(glam::Vec4::W))
}

/// (aim, bend, reached). Like the library it avoids trigonometry, and it leaves out the weight,
/// the softening and skew hinges.
#[inline(always)]
fn solve([start, middle, end, target, pole]: [Vec3A; 5]) -> (Quat, Quat, bool) {
    let (upper, lower, target) = (middle - start, end - middle, target - start);
    let normal = upper.cross(lower);
    let axis = normal.try_normalize().unwrap_or_else(|| pole.cross(upper).normalize_or(Vec3A::X));
    let (a, b) = (upper.length_squared(), lower.length_squared());
    let (lengths, wanted) = ((a * b).sqrt(), (target.length_squared() - a - b) * 0.5);
    let cos = wanted.clamp(-lengths, lengths);
    let (sin, old_cos, old_sin) =
        (((lengths - cos) * (lengths + cos)).sqrt(), upper.dot(lower), axis.dot(normal));
    let bend = about(axis, cos * old_cos + sin * old_sin, sin * old_cos - cos * old_sin);
    let from = (upper + bend * lower).normalize_or(Vec3A::X);
    let to = target.normalize_or(from);
    let swing = Quat::from_rotation_arc(from.into(), to.into());
    let knee = swing * from.cross(axis);
    (about(to, knee.dot(pole), to.dot(knee.cross(pole))) * swing, bend, cos == wanted)
}

fn points(random: &mut Random) -> Vec<Vec3A> {
    (0..LIMBS).map(|_| (random.direction() * random.uniform(0.3, 0.5)).as_vec3a()).collect()
}

fn blocks(points: &[Vec3A]) -> Soa<Vec3> {
    points.iter().map(|point| point.to_array().into()).collect()
}

fn on_positions(bench: &mut Bench) {
    let mut random = Random(3);
    let inputs = [(); 5].map(|()| points(&mut random));
    let limbs: Vec<[Vec3A; 5]> =
        (0..LIMBS).map(|i| inputs.each_ref().map(|input| input[i])).collect();
    bench.case("two_bone_turns", "glam", LIMBS, || {
        let (limbs, mut out) = (&limbs, vec![(Quat::IDENTITY, Quat::IDENTITY, false); LIMBS]);
        move || {
            for (out, &limb) in black_box(&mut out).iter_mut().zip(limbs) {
                let (aim, bend, reached) = solve(limb);
                *out = (aim, aim * bend, reached);
            }
        }
    });
    for (name, kernels) in backends() {
        bench.case("two_bone_turns", name, LIMBS, || {
            let [starts, middles, ends, targets, poles] =
                inputs.each_ref().map(|input| blocks(input));
            let [mut upper, mut lower] = [(); 2].map(|()| Soa::new(LIMBS).expect("memory"));
            let mut reached = vec![0.0f32; LIMBS];
            let mut work = move |upper: &mut Soa<quatkern::Quat>| {
                let mut goals = TwoBoneGoals::new(&targets).with_poles(&poles);
                goals.reached = Some((&mut reached).into());
                kernels
                    .two_bone_turns(upper, &mut lower, &starts, &middles, &ends, Vec3::ZERO, &goals)
                    .expect("valid limbs");
            };
            work(&mut upper);
            let agree = |(ours, &limb): (quatkern::Quat, _)| {
                solve(limb).0.dot(Quat::from_array(ours.into())).abs() > 0.999
            };
            assert!(upper.iter().zip(&limbs).all(agree), "both sides must do the same work");
            move || work(black_box(&mut upper))
        });
    }
}

fn glam_pose(pose: &mut [Transform], target: Vec3A, pole: Vec3A) -> bool {
    let (mut turn, mut origin, mut scale) = (Quat::IDENTITY, Vec3A::ZERO, Vec3A::ONE);
    let [_, start, middle, end] = [0, LEG[0], LEG[1], LEG[2]].map(|joint| {
        origin += turn * (scale * Vec3A::from(pose[joint].translation.to_array()));
        turn *= Quat::from_array(pose[joint].rotation.into());
        scale *= Vec3A::from(pose[joint].scale.to_array());
        (turn, origin)
    });
    let (aim, bend, reached) = solve([start.1, middle.1, end.1, target, pole]);
    for (joint, model, turn) in [(LEG[0], start.0, aim), (LEG[1], middle.0, bend)] {
        let turn = Quat::from_vec4((model.conjugate() * Vec3A::from(turn.xyz())).extend(turn.w));
        pose[joint].rotation =
            (Quat::from_array(pose[joint].rotation.into()) * turn).to_array().into();
    }
    reached
}

/// `per_call` limbs at a time. The structs are made once, and each call points them at its limbs.
fn solve_through_c(
    handles: &Handles,
    poses: &mut [Transform],
    [targets, poles]: &[Vec<Vec3>; 2],
    per_call: usize,
) {
    let mut goals = qk_two_bone_goals { size: sized::<qk_two_bone_goals>(), ..Default::default() };
    let joints = LEG.map(|joint| joint as u32);
    let mut limb = qk_limb { size: sized::<qk_limb>(), joints, ..Default::default() };
    for (call, poses) in poses.chunks_exact_mut(per_call * JOINTS).enumerate() {
        goals.targets = c_types::vectors(&targets[call * per_call..]);
        goals.poles = c_types::vectors(&poles[call * per_call..]);
        limb.goals = &goals;
        let (poses, no_roots) = (c_types::poses_mut(poses, JOINTS), qk_transforms::default());
        // SAFETY: each view has a row or an element for each of these limbs.
        let status = unsafe {
            qk_two_bone_ik(
                QK_FASTEST,
                per_call,
                poses,
                handles.skeleton,
                &limb,
                no_roots,
                std::ptr::null_mut(),
            )
        };
        assert_eq!(status, QK_OK);
    }
}

fn on_poses(bench: &mut Bench) {
    let mut random = Random(4);
    let [targets, poles] = [(); 2].map(|()| points(&mut random));
    let mut bone =
        |_| Transform::new(random.rotation().as_quat().to_array().into(), Vec3::new(0.0, 0.4, 0.0));
    let original: Vec<_> = (0..LIMBS * JOINTS).map(&mut bone).collect();
    // Solving again and again would leave nothing to solve.
    let reset = |poses: &mut [Transform]| {
        for (pose, original) in poses.chunks_exact_mut(JOINTS).zip(original.chunks_exact(JOINTS)) {
            LEG[..2].iter().for_each(|&joint| pose[joint].rotation = original[joint].rotation);
        }
    };
    let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1)).collect();
    let check = |solved: &[Transform]| {
        let mut theirs = original.clone();
        for (index, pose) in theirs.chunks_exact_mut(JOINTS).enumerate() {
            glam_pose(pose, targets[index], poles[index]);
        }
        let turn = |transform: &Transform| Quat::from_array(transform.rotation.into());
        let agree = |(ours, theirs)| turn(ours).dot(turn(theirs)).abs() > 0.999;
        assert!(solved.iter().zip(&theirs).all(agree), "both sides must do the same work");
    };
    for (contender, per_call) in [("c", LIMBS), ("c_single", 1)] {
        bench.case("two_bone_ik", contender, LIMBS, || {
            let (handles, mut poses) = (Handles::new(&parents, &[]), original.clone());
            let goals = [&targets, &poles].map(|points| blocks(points).iter().collect());
            solve_through_c(&handles, &mut poses, &goals, per_call);
            check(&poses);
            move || {
                reset(black_box(&mut poses));
                solve_through_c(&handles, &mut poses, &goals, per_call);
            }
        });
    }
    bench.case("two_bone_ik", "glam", LIMBS, || {
        let (mut poses, mut reached, goals) =
            (original.clone(), vec![false; LIMBS], targets.iter().zip(&poles));
        move || {
            reset(black_box(&mut poses));
            for ((pose, (&target, &pole)), reached) in
                poses.chunks_exact_mut(JOINTS).zip(goals.clone()).zip(black_box(&mut reached))
            {
                *reached = glam_pose(pose, target, pole);
            }
        }
    });
    bench.case("two_bone_ik", "fastest", LIMBS, || {
        let skeleton = Skeleton::new(&parents, &Transform::IDENTITY).expect("a chain");
        let (mut poses, mut reached, targets, poles) =
            (original.clone(), vec![0.0f32; LIMBS], blocks(&targets), blocks(&poles));
        let mut work = move |poses: &mut [Transform]| {
            reset(poses);
            let mut limb = Limb::new(LEG, TwoBoneGoals::new(&targets).with_poles(&poles));
            limb.goals.reached = Some((&mut reached).into());
            let poses = PosesMut::new(poses, JOINTS).expect("whole rows");
            Kernels::fastest().two_bone_ik(poses, &skeleton, &limb, None).expect("a valid limb");
        };
        work(&mut poses);
        check(&poses);
        move || work(black_box(&mut poses))
    });
}

pub fn compare(bench: &mut Bench) {
    on_positions(bench);
    on_poses(bench);
}
