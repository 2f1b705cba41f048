//! A mix goes the way that was asked for, in short steps and in long ones.

use super::phases::{FEET, LEFT, RIGHT, lap, mix, path};
use crate::fixtures::*;
use crate::support::allocations;
use quatkern::Interpolation;
use quatkern::locomotion::*;

const FRAME: f64 = 1.0 / 60.0;

/// A clip whose root is at `position(time)`, and never turns.
fn moving(duration: f64, position: impl Fn(f64) -> DVec3) -> Clip {
    let frame = |frame| {
        Exact::rigid(DQuat::IDENTITY, position(duration * f64::from(frame) / 100.0)).narrow()
    };
    let mut options = ClipOptions::from(Ends::Loop);
    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    clip_of(&(0..=100).map(frame).collect::<Vec<_>>(), 1, 100.0 / duration, &options)
}

/// The mean velocity and the mean degrees a second over 240 frames, in the character's own frame.
/// The weights are set once, and every frame uses them again.
fn rates(kernels: Kernels, clips: &[Clip; 3], weights: [f32; 3], elapsed: f64) -> (DVec3, f64) {
    let cycles = Cycles::new(clips, &FEET).unwrap();
    let (mut phases, mut mixes) = ([0.0f64], [mix(weights)]);
    let (mut moved, mut degrees) = (DVec3::ZERO, 0.0);
    for _ in 0..240 {
        let mut step = [Transform::IDENTITY];
        kernels.advance_phases(&mut phases, &mut mixes, &cycles, [elapsed]).unwrap();
        kernels.blend_root_motion(&mut step, clips, &mixes).unwrap();
        moved += DVec3::from(step[0].translation.to_array().map(f64::from));
        degrees += wide(step[0].rotation).to_scaled_axis().y.to_degrees();
    }
    (moved / (240.0 * elapsed), degrees / (240.0 * elapsed))
}

fn velocity(kernels: Kernels, clips: &[Clip; 3], weights: [f32; 3], elapsed: f64) -> DVec3 {
    rates(kernels, clips, weights, elapsed).0
}

/// The clips after they have been cooked, stored and loaded.
fn cooked(clips: &[Clip; 3]) -> [Clip; 3] {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    clips.each_ref().map(|clip| {
        let (cooked, _) = clip.cook(&skeleton, 1e-5, 1.0, &Default::default()).unwrap();
        Clip::from_bytes(cooked.bytes().unwrap()).unwrap()
    })
}

#[test]
fn the_asked_rate_of_turning_is_held_whatever_the_lengths_of_the_cycles() {
    // Two clips that travel and one that turns on the spot. The first limps.
    let gaits = [(1.2, 60.0), (2.0, -60.0), (0.0, 90.0)];
    let clips = [
        lap(1.0, gaits[0], &[(0.1, LEFT), (0.8, RIGHT)]),
        lap(0.6, gaits[1], &[(0.0, LEFT), (0.3, RIGHT)]),
        lap(1.5, gaits[2], &[]),
    ];
    for clips in [clips.clone(), cooked(&clips)] {
        for (kernels, direction) in every_backend().into_iter().zip([1.0, -1.0].repeat(4)) {
            for weights in [[0.5, 0.5, 0.0], [0.0, 0.25, 0.75], [0.25, 0.25, 0.5]] {
                let elapsed = direction * FRAME;
                let (mut asked, mut asked_degrees) = (DVec3::ZERO, 0.0);
                for ((speed, degrees), weight) in gaits.into_iter().zip(weights.map(f64::from)) {
                    asked += path(speed, degrees, elapsed).translation * weight / elapsed;
                    asked_degrees += degrees * weight;
                }
                let (found, degrees) = rates(kernels, &clips, weights, elapsed);
                assert_within((degrees - asked_degrees).abs(), 0.01, (weights, kernels));
                assert_within((found - asked).length(), 2e-4, (weights, kernels));
            }
        }
    }
}

#[test]
fn swaying_idles_stay_on_the_spot() {
    // Each sways by 2 cm in a figure of eight, and ends where it began.
    let idle = |duration: f64, offset: f64| {
        moving(duration, move |t| {
            let angle = core::f64::consts::TAU * t / duration + offset;
            DVec3::new(angle.sin(), 0.0, 0.5 * (2.0 * angle).cos() + 0.3 * angle.sin()) * 0.02
        })
    };
    let clips = [idle(2.0, 0.0), idle(4.0, 1.0), idle(1.0, 2.5)];
    for clips in [clips.clone(), cooked(&clips)] {
        for kernels in every_backend() {
            for (weights, cycle) in [([0.5, 0.5, 0.0], 3.0), ([0.0, 0.5, 0.5], 2.5)] {
                let creep = velocity(kernels, &clips, weights, cycle / 240.0).length();
                assert_within(creep, 1e-7, (weights, kernels));
            }
        }
    }
}

#[test]
fn a_clip_that_curves_lengthen_is_measured_again() {
    let mut clips = [90.0, -90.0, 0.0].map(|degrees| lap(1.0, (1.0, degrees), &[]));
    let degrees =
        |clips: &[Clip; 3]| rates(Kernels::fastest(), clips, [0.5, 0.0, 0.5], 1.0 / 60.0).1;
    assert_within((degrees(&clips) - 45.0).abs(), 0.01, "before");
    // The first clip now rests for a second, so it averages 0.5 m/s and 45°/s. The mix's cycle
    // lasts 4/3 s, and 240 frames are three of them.
    let values = quatkern::Grid::new(&[0.0f32, 1.0], 1).unwrap();
    let track = quatkern::clip::CurveTrack::new(0, &[0.0, 2.0], values, Interpolation::Linear);
    clips[0].set_curves(&[track]).unwrap();
    assert_within((degrees(&clips) - 22.5).abs(), 0.01, "after");
}

#[test]
fn the_asked_velocity_is_held_whatever_the_lengths_of_the_cycles() {
    for (degrees, cycle, speed) in [(45.0, 0.7, 1.2), (90.0, 0.5, 1.2), (180.0, 0.6, 3.0)] {
        let velocities = [DVec3::ZERO, DVec3::Z * 1.2, ry(degrees) * DVec3::Z * speed];
        let clips = [0, 1, 2].map(|i| moving([1.0 / 30.0, 1.0, cycle][i], |t| velocities[i] * t));
        for (kernels, elapsed) in every_backend().into_iter().zip([FRAME, -FRAME].repeat(4)) {
            for weights in [[0.0, 0.5, 0.5], [0.7, 0.2, 0.1]] {
                let asked: DVec3 = (0..3).map(|i| velocities[i] * f64::from(weights[i])).sum();
                let error = (velocity(kernels, &clips, weights, elapsed) - asked).length();
                assert_within(error, 1e-5, (degrees, weights, kernels));
            }
        }
    }
}

#[test]
fn the_surge_of_a_stride_and_the_sway_of_an_idle_barely_disturb_it() {
    let wave = |t: f64, period: f64| (core::f64::consts::TAU * t / period).sin();
    // The speed varies by a fifth within each stride, and the idle sways at up to 5 cm/s.
    let stride = |way: DVec3, cycle: f64| {
        moving(cycle, move |t| way * (1.2 * t + 0.02 * cycle * wave(t, cycle / 2.0)))
    };
    let idle = moving(0.5, |t| DVec3::X * 0.004 * wave(t, 0.5));
    let clips = [idle, stride(DVec3::Z, 1.0), stride(DVec3::X, 0.5)];
    for weights in [[0.0, 0.5, 0.5], [0.9, 0.1, 0.0], [0.8, 0.1, 0.1]] {
        let asked = DVec3::new(weights[2].into(), 0.0, weights[1].into()) * 1.2;
        let error = (velocity(Kernels::fastest(), &clips, weights, 0.1) - asked).length();
        assert_within(error / asked.length(), 0.01, weights);
    }
}

#[test]
fn a_long_step_follows_the_blended_curve_past_a_half_turn() {
    // Equal weights give an arc at 1 m/s and 50°/s. The first clip turns 180° in 2 s.
    let clips = [90.0, 10.0, 0.0].map(|degrees| lap(1.0, (1.0, degrees), &[]));
    let cycles = Cycles::new(&clips, &[]).unwrap();
    let elapsed = [FRAME, 2.5, -3.0, 9.0];
    for kernels in every_backend() {
        let (mut mixes, mut steps) = ([mix([0.5, 0.5, 0.0]); 4], [Transform::IDENTITY; 4]);
        kernels.advance_phases(&mut [0.0f64; 4], &mut mixes, &cycles, elapsed).unwrap();
        let call = || kernels.blend_root_motion(&mut steps, &clips, &mixes).unwrap();
        assert_eq!(allocations::during(call), 0);
        for (step, seconds) in steps.into_iter().zip(elapsed) {
            let truth = path(1.0, 50.0, seconds);
            let miss = wide(step.rotation) * ry(-50.0 * seconds);
            assert_within(miss.xyz().length() * 2.0, 2e-5, seconds);
            // Each piece blends chords, which are a little shorter than the blended arc's.
            let found = DVec3::from(step.translation.to_array().map(f64::from));
            assert_within((found - truth.translation).length(), 0.005 * seconds.abs(), seconds);
        }
    }
}
