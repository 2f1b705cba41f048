//! A mix goes at the speed that was asked for.

use super::phases::{FEET, LEFT, RIGHT, lap, mix};
use crate::fixtures::*;
use quatkern::locomotion::*;

const FRAME: f64 = 1.0 / 60.0;
const FRAMES: usize = 600;

fn stride(duration: f64, pace: (f64, f64)) -> Clip {
    lap(duration, pace, &[(0.1 * duration, LEFT), (0.6 * duration, RIGHT)])
}

/// The speed, the degrees a second, and the rate at which the first clip plays, at these weights.
fn measured(clips: &[Clip; 3], ids: &[u32], weights: [f32; 3]) -> [f64; 3] {
    let (kernels, cycles) = (Kernels::fastest(), Cycles::new(clips, ids).unwrap());
    let (mut phases, mut mixes, mut sums) = ([0.0f32], [mix(weights)], [0.0; 3]);
    for _ in 0..FRAMES {
        let mut step = [Transform::IDENTITY];
        kernels.advance_phases(&mut phases, &mut mixes, &cycles, [FRAME]).unwrap();
        kernels.blend_root_motion(&mut step, clips, &mixes).unwrap();
        sums[0] += f64::from(step[0].translation.z);
        sums[1] += wide(step[0].rotation).to_scaled_axis().y.to_degrees();
        sums[2] += mixes[0][0].time - mixes[0][0].previous_time;
    }
    sums.map(|sum| sum / (FRAMES as f64 * FRAME))
}

#[test]
fn the_asked_speed_is_held_whatever_the_idle() {
    let still = (0.0, 0.0);
    let idles = [1.0 / 30.0, 4.0, 11.3].map(|duration| lap(duration, still, &[]));
    for idle in idles.into_iter().chain([stride(4.0, still), lap(4.0, (0.002, 0.1), &[])]) {
        let clips = [idle, stride(1.0, (1.2, 0.0)), stride(0.6, (4.0, 0.0))];
        for ids in [&FEET[..], &[]] {
            for asked in [0.12f32, 0.6, 1.1, 2.6] {
                let (walking, running) = ((asked / 1.2).min(1.0), ((asked - 1.2) / 2.8).max(0.0));
                let [speed, ..] =
                    measured(&clips, ids, [1.0 - walking, walking - running, running]);
                let error = (speed / f64::from(asked) - 1.0).abs();
                assert_within(error, 0.02, (clips[0].duration(), ids, asked, speed));
            }
        }
    }
}

#[test]
fn the_asked_rate_of_turning_is_held_on_the_spot() {
    for duration in [1.0 / 30.0, 4.0] {
        let clips =
            [lap(duration, (0.0, 0.0), &[]), lap(1.5, (0.0, 60.0), &[]), stride(1.0, (1.2, 0.0))];
        let [_, degrees, _] = measured(&clips, &FEET, [0.75, 0.25, 0.0]);
        assert_within((degrees - 15.0).abs(), 0.01, duration);
    }
}

#[test]
fn a_long_idle_keeps_near_its_own_rate_and_leaves_a_walk_on_the_spot_at_its_own() {
    for (duration, speed) in [(4.0, 1.2), (11.3, 1.2), (4.0, 0.0)] {
        let (idle, walk) = (lap(duration, (0.0, 0.0), &[]), stride(1.0, (speed, 0.0)));
        let clips = [idle.clone(), walk.clone(), walk.clone()];
        assert_within((measured(&clips, &FEET, [1.0, 0.0, 0.0])[2] - 1.0).abs(), 1e-4, duration);
        assert_within((measured(&clips, &FEET, [0.99, 0.01, 0.0])[2] - 1.0).abs(), 0.03, duration);
        let [.., rate] = measured(&[walk.clone(), walk, idle], &FEET, [0.01, 0.0, 0.99]);
        assert_within((rate - 1.0).abs(), 1e-4, duration);
    }
}

#[test]
fn idles_never_make_the_period_too_long_for_floats() {
    let idles = [7.0, 11.0, 13.0, 1e4].map(|duration| lap(duration, (0.0, 0.0), &[]));
    let clips: Vec<_> = idles.into_iter().chain([stride(1.0, (1.2, 0.0))]).collect();
    assert_eq!(Cycles::new(&clips, &FEET).unwrap().period(), 7 * 11 * 3);
}
