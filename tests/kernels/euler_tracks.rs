//! `to_euler_track` must give back the smooth curves that a track was made from.

use crate::formulas::from_euler;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend};
use glam::DVec3;
use quatkern::EulerOrder::{self, *};
use quatkern::{Frame, Kernels, Quat};
use std::f64::consts::{FRAC_PI_2, PI};

/// Each order and frame, with a second angle that is midway between its poles.
fn conventions() -> impl Iterator<Item = (EulerOrder, Frame, f64)> {
    let middle =
        |order: EulerOrder| if order.axes()[0] == order.axes()[2] { FRAC_PI_2 } else { 0.0 };
    let orders = [Xyz, Xzy, Yxz, Yzx, Zxy, Zyx, Xyx, Xzx, Yxy, Yzy, Zxz, Zyz];
    orders.into_iter().flat_map(move |order| {
        [Frame::Body, Frame::World].map(|frame| (order, frame, middle(order)))
    })
}

/// The angles found for a curve, which are checked to rebuild its keys.
fn recovered(kernels: Kernels, curve: &[DVec3], order: EulerOrder, frame: Frame) -> Vec<DVec3> {
    let mut random = Random(0);
    let track: Vec<_> =
        curve.iter().map(|&a| narrow(from_euler(a, order, frame) * random.sign())).collect();
    let mut angles = vec![[0.0f64; 3]; curve.len()];
    kernels.to_euler_track(&mut angles, &track, order, frame).unwrap();
    for (&angles, &key) in angles.iter().zip(&track).filter(|(_, key)| !key.w.is_nan()) {
        assert_within(
            angle(from_euler(angles.into(), order, frame), wide(key)),
            5e-6,
            (order, frame, angles),
        );
    }
    angles.into_iter().map(DVec3::from).collect()
}

#[test]
fn curves_run_on_through_turns_and_poles() {
    let mut random = Random(1);
    for ((order, frame, middle), kernels) in conventions().zip(every_backend().into_iter().cycle())
    {
        // Every 40th key is at a pole, or else none is.
        for offset in [0.0, 0.03] {
            let rates = DVec3::new(
                random.uniform(-0.3, 0.3),
                random.sign() * PI / 40.0,
                random.uniform(-0.3, 0.3),
            );
            let start =
                DVec3::new(random.uniform(-3.0, 3.0), middle + offset, random.uniform(-3.0, 3.0));
            let curve: Vec<_> = (0..300).map(|key| start + rates * f64::from(key)).collect();
            for (found, truth) in recovered(kernels, &curve, order, frame).into_iter().zip(curve) {
                assert_within(found.distance(truth), 3e-5, (order, frame, found, truth));
            }
        }
    }
}

#[test]
fn a_stay_at_a_pole_joins_the_angles_on_either_side() {
    for (order, frame, middle) in conventions() {
        for (side, first) in [(1.0, 0), (-1.0, 0), (1.0, 12), (-1.0, 12)] {
            let second = |key: i32| {
                middle + side * (FRAC_PI_2 - 0.05 * f64::from(((key - 20).abs() - 10).max(0)))
            };
            let third = |key: i32| if first == 0 { 0.03 * f64::from(key) } else { 0.7 };
            let curve: Vec<_> = (first..40)
                .map(|key| DVec3::new(0.4 - 0.02 * f64::from(key), second(key), third(key)))
                .collect();
            for (found, truth) in
                recovered(Kernels::fastest(), &curve, order, frame).into_iter().zip(curve)
            {
                assert_within(found.distance(truth), 3e-5, (order, frame, side, found, truth));
            }
        }
    }
}

#[test]
fn keys_at_any_distance_from_a_pole_are_rebuilt() {
    let mut random = Random(2);
    for (order, frame, middle) in conventions() {
        let mut draw = |_| {
            let second = middle + random.sign() * (FRAC_PI_2 - random.magnitude(1e-8, 1.5));
            DVec3::new(random.uniform(-PI, PI), second, random.uniform(-PI, PI))
        };
        let curve: Vec<_> = (0..200).map(&mut draw).collect();
        let found = recovered(Kernels::fastest(), &curve, order, frame);
        assert!(found.windows(2).all(|pair| (pair[1] - pair[0]).abs().y <= PI + 1e-6));
    }
}

#[test]
fn a_lost_key_is_passed_over() {
    let mut curve: Vec<_> =
        (0..20).map(|key| DVec3::new(0.5 * f64::from(key), 0.2, -0.3)).collect();
    (curve[0], curve[7]) = (DVec3::NAN, DVec3::NAN);
    for (found, truth) in
        recovered(Kernels::fastest(), &curve, Zyx, Frame::Body).into_iter().zip(curve)
    {
        assert!(if truth.is_nan() {
            found.is_nan_mask().all()
        } else {
            found.distance(truth) < 3e-6
        });
    }
    let result = Kernels::fastest().to_euler_track(
        &mut [[0.0f32; 3]; 2],
        [Quat::IDENTITY],
        Zyx,
        Frame::Body,
    );
    assert_eq!(result, Err(quatkern::ErrorKind::LengthMismatch.into()));
}

#[test]
fn a_key_of_zeros_is_lost_and_shifts_no_later_one() {
    let yaws = [2.9f32, 3.0, 3.1, 3.2, 3.3];
    let mut track = yaws.map(|yaw| [0.0, 0.0, (yaw / 2.0).sin(), (yaw / 2.0).cos()]);
    track[2] = [0.0, -0.0, 0.0, 0.0];
    for kernels in every_backend() {
        let mut angles = [[0.0f32; 3]; 5];
        kernels.to_euler_track(&mut angles, track, Zyx, Frame::Body).unwrap();
        assert!(angles[2].iter().all(|angle| angle.is_nan()));
        assert!([0, 1, 3, 4].into_iter().all(|key| (angles[key][0] - yaws[key]).abs() < 1e-5));
    }
}

#[test]
fn a_jump_from_a_t_pose_keeps_the_usual_ranges() {
    for ((order, frame, middle), kernels) in conventions().zip(every_backend().into_iter().cycle())
    {
        // The other set of angles of the second key is a little nearer to the first key's.
        let (t_pose, bent) = (DVec3::Y * middle, DVec3::new(2.3, middle - 0.95, -1.7));
        let capture = (0..30).map(|key| bent + DVec3::splat(0.01 * f64::from(key)));
        let curve: Vec<_> = [t_pose].into_iter().chain(capture).collect();
        for (found, truth) in recovered(kernels, &curve, order, frame).into_iter().zip(curve) {
            assert_within(found.distance(truth), 3e-5, (order, frame, found, truth));
        }
    }
}

#[test]
fn a_track_that_starts_at_a_pole_leaves_it_in_the_usual_ranges() {
    for (order, frame, middle) in conventions() {
        let curve: Vec<_> = (0..9)
            .map(|key| DVec3::new(0.3, middle + FRAC_PI_2 - 0.1 * f64::from(key), 2.8))
            .collect();
        for (found, truth) in
            recovered(Kernels::fastest(), &curve, order, frame).into_iter().zip(curve)
        {
            assert_within((found.y - truth.y).abs(), 3e-5, (order, frame, found, truth));
        }
    }
}

#[test]
fn a_coarse_somersault_is_still_followed() {
    let curve: Vec<_> =
        (0..12).map(|key| DVec3::new(0.2, f64::from(key) * 140f64.to_radians(), -0.1)).collect();
    for (found, truth) in
        recovered(Kernels::fastest(), &curve, Zyx, Frame::Body).into_iter().zip(curve)
    {
        assert_within(found.distance(truth), 3e-5, (found, truth));
    }
}

#[test]
#[ignore = "needs recorded motion in QUATKERN_SHARED"]
fn recorded_joints_keep_the_usual_ranges_after_a_t_pose_or_a_glitch() {
    let clips = crate::mocap::recorded_clips();
    for (file, joint, most_flipped) in [
        ("02_03_run.bvh", "LeftForeArm", 0),
        ("05_11_steps_pirouette.bvh", "Hips", 0),
        ("05_08_leap_turn.bvh", "Hips", 0),
        ("02_09_swordplay.bvh", "Hips", 1),
    ] {
        let motion =
            crate::mocap::bvh::read(clips.iter().find(|path| path.ends_with(file)).unwrap())
                .unwrap();
        let track = motion.track_f32(motion.joint_named(joint).unwrap());
        let mut angles = vec![[0.0f64; 3]; track.len()];
        Kernels::fastest().to_euler_track(&mut angles, &track, Zyx, Frame::Body).unwrap();
        let flipped = angles.iter().filter(|angles| angles[1].cos() < 0.0).count();
        assert!(flipped <= most_flipped, "{file}: {flipped} of {}", track.len());
    }
}
