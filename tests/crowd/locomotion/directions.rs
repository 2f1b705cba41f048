//! A mix goes the way that was asked for, in short steps and in long ones.

use super::phases::{lap, mix, path};
use crate::fixtures::*;
use crate::support::allocations;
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

/// The mean velocity over 240 frames. The weights are set once, and every frame uses them again.
fn velocity(kernels: Kernels, clips: &[Clip; 3], weights: [f32; 3], elapsed: f64) -> DVec3 {
    let cycles = Cycles::new(clips, &[]).unwrap();
    let (mut phases, mut mixes, mut sum) = ([0.0f64], [mix(weights)], DVec3::ZERO);
    for _ in 0..240 {
        let mut step = [Transform::IDENTITY];
        kernels.advance_phases(&mut phases, &mut mixes, &cycles, [elapsed]).unwrap();
        kernels.blend_root_motion(&mut step, clips, &mixes).unwrap();
        sum += DVec3::from(step[0].translation.to_array().map(f64::from));
    }
    sum / (240.0 * elapsed)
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
