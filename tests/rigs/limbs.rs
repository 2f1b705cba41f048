//! Two-bone IK.

mod legs;
mod straight;

use crate::rig::*;
use quatkern::crowd::{AnimateOptions, Layer, Outputs};
use quatkern::ik::{Limb, TwoBoneGoals};

/// The crowd after the solve, and `reached`. The IK stage of `animate` must agree.
fn solved(kernels: Kernels, crowd: &Crowd, limb: Limb<'_>) -> (Crowd, Vec<f32>) {
    let (mut after, mut reached) = (crowd.clone(), vec![9.0f32; CHARACTERS]);
    let (mut staged, mut staged_reached) = (crowd.poses.clone(), reached.clone());
    let mut limbs = [limb];
    limbs[0].goals.reached = Some((&mut reached).into());
    let poses = PosesMut::new(&mut after.poses, JOINTS).unwrap();
    kernels.two_bone_ik(poses, &crowd.skeleton, &limbs[0], Some((&crowd.roots).into())).unwrap();

    limbs[0].goals.reached = Some((&mut staged_reached).into());
    let (mut out, layers) = (Outputs::default(), [Layer::new(crowd.view())]);
    out.local = PosesMut::new(&mut staged, JOINTS).ok();
    let options = AnimateOptions::default().with_limbs(&limbs).with_roots(&crowd.roots);
    kernels.animate(&out, &crowd.skeleton, &layers, &options, &mut scratch()).unwrap();
    assert_eq!(reached, staged_reached);
    let staged = Crowd { poses: staged, ..crowd.clone() };
    assert_within(worst(misses(&staged, &after.positions(LEG[2]))), 1e-5, "animate");
    (after, reached)
}

fn misses(crowd: &Crowd, targets: &[Vec3]) -> Vec<f64> {
    let miss = |(&end, &target)| wide_vector(end).distance(wide_vector(target));
    crowd.positions(LEG[2]).iter().zip(targets).map(miss).collect()
}

#[test]
fn a_mirrored_limb_has_its_check_value() {
    let (mirror, target) = (scaled([-1.0, 1.0, 1.0]), Vec3::new(-0.4, 0.2, 0.15));
    for kernels in every_backend() {
        for (node, root) in [(mirror, Transform::IDENTITY), (Transform::IDENTITY, mirror)] {
            let (mut pose, mut reached) = ([node, bone(0.0), bone(0.3), bone(0.25)], [0.0f32]);
            let (skeleton, mut limb) = (
                line(&pose),
                Limb::new([1, 2, 3], TwoBoneGoals::new(&target).with_poles(&Vec3::ONE)),
            );
            limb.goals.reached = Some((&mut reached).into());
            let poses = PosesMut::new(&mut pose, 4).unwrap();
            kernels.two_bone_ik(poses, &skeleton, &limb, Some((&root).into())).unwrap();
            let hand = position(drawn(&skeleton, root, &pose)[3]);
            assert_within(hand.distance(wide_vector(target)), 1e-6, hand);
            assert_eq!(reached, [1.0]);
        }
    }
}

#[test]
fn the_drawn_foot_is_on_its_target_and_keeps_its_rotation() {
    for_crowds(12, |kernels, crowd, random| {
        let wanted = crowd.turned(&LEG[..2], |q| random.near(q, 1.0));
        let (targets, pole) = (wanted.positions(LEG[2]), random.direction());
        let given_pole = narrow_vector(pole);
        let mut limb = Limb::new(LEG, TwoBoneGoals::new(&targets).with_poles(&given_pole));
        limb.keep_end_rotation = true;
        let (after, reached) = solved(kernels, &crowd, limb);
        assert_eq!(reached, [1.0; CHARACTERS]);
        assert_within(worst(misses(&after, &targets)), 5e-6, "the foot");
        for row in 0..CHARACTERS {
            let [hip, knee, ankle] = LEG.map(|joint| after.drawn(row)[joint]);
            assert_within(matrix_error(ankle, crowd.drawn(row)[LEG[2]], f64::INFINITY), 5e-6, row);
            let [thigh, leg] = [knee, ankle].map(|joint| position(joint) - position(hip));
            assert!(thigh.reject_from(leg).dot(pole) > -1e-6, "the knee points to the pole");
        }
    });
}

#[test]
fn a_knee_bends_about_its_own_hinge_under_any_mirror() {
    for_crowds(6, |kernels, crowd, random| {
        let hinge = random.direction();
        let bent = crowd.turned(&LEG[1..2], |q| q * DQuat::from_axis_angle(hinge, 0.3));
        let targets = bent.positions(LEG[2]);
        let mut limb = Limb::new(LEG, TwoBoneGoals::new(&targets));
        limb.hinge = narrow_vector(hinge);
        let after = solved(kernels, &crowd, limb).0;
        assert_within(worst(misses(&after, &targets)), 1e-5, "the foot");
        let further = after.turned(&LEG[1..2], |q| q * DQuat::from_axis_angle(hinge, 1e-3));
        for row in 0..CHARACTERS {
            let [old, new] =
                [&crowd, &after].map(|c| wide(c.poses[row * JOINTS + LEG[1]].rotation));
            assert_within((old.inverse() * new).xyz().cross(hinge).length(), 3e-6, row);
            let span =
                |c: &Crowd| position(c.drawn(row)[LEG[0]]).distance(position(c.drawn(row)[LEG[2]]));
            assert!(span(&further) < span(&after) + 1e-6, "a positive turn bends it further");
        }
    });
}

#[test]
fn under_shear_reached_tells_where_the_foot_is_drawn() {
    for_crowds(8, |kernels, mut crowd, random| {
        crowd.shear(random, 8);
        crowd.roots[1].scale.x *= 1.2;
        let targets = crowd.turned(&LEG[..2], |q| random.near(q, 0.5)).positions(LEG[2]);
        let (after, reached) = solved(kernels, &crowd, Limb::new(LEG, TwoBoneGoals::new(&targets)));
        for (miss, &reached) in misses(&after, &targets).into_iter().zip(&reached) {
            assert!(if reached == 1.0 { miss < 2e-5 } else { miss > 5e-6 }, "{reached}: {miss}");
        }
        assert_eq!((reached[1], reached[3]), (0.0, 1.0));
    });
}

#[test]
fn a_parent_that_is_not_of_unit_length_cannot_hide_a_miss() {
    let parent = transform(rz(100.0) * 1.01, DVec3::ZERO, DVec3::ONE);
    for kernels in every_backend() {
        let (mut pose, mut reached) = ([parent, bone(0.0), bone(0.3), bone(0.25)], [9.0f32]);
        let (skeleton, target) = (line(&pose), Vec3::new(0.1, 0.3, 0.2));
        let mut limb = Limb::new([1, 2, 3], TwoBoneGoals::new(&target).with_poles(&Vec3::ONE));
        limb.goals.reached = Some((&mut reached).into());
        kernels.two_bone_ik(PosesMut::new(&mut pose, 4).unwrap(), &skeleton, &limb, None).unwrap();
        assert_eq!(reached, [0.0]);
    }
}
