//! Footfalls from the phase.

use super::phases::{FEET, LEFT, RIGHT, clips, lap, mix};
use crate::fixtures::*;
use crate::support::allocations;
use quatkern::locomotion::*;

fn passed(cycles: &Cycles, mixes: &[[MixedClip; 3]]) -> Vec<PassedMarker> {
    let (mut room, mut count) = ([PassedMarker::default(); 64], 0);
    let call =
        || count = Kernels::fastest().passed_footfalls(&mut room, cycles, mixes).unwrap().len();
    assert_eq!(allocations::during(call), 0);
    room[..count].to_vec()
}

#[test]
fn a_walk_that_is_mostly_idle_has_footfalls_and_an_idle_has_none() {
    for idle in [1.0 / 30.0, 4.0] {
        let clips =
            [lap(idle, (0.0, 0.0), &[]), lap(1.0, (1.2, 0.0), &[(0.1, LEFT), (0.6, RIGHT)])];
        let cycles = Cycles::new(&clips, &FEET).unwrap();
        let (mut phases, mut mixes) = ([0.0f32; 2], [mix([1.0, 0.0, 0.0]), mix([0.9, 0.1, 0.0])]);
        let mut landed = Vec::new();
        for _ in 0..590 {
            Kernels::fastest()
                .advance_phases(&mut phases, &mut mixes, &cycles, 1.0 / 60.0)
                .unwrap();
            landed.extend(passed(&cycles, &mixes).iter().map(|at| (at.character, at.id)));
        }
        assert_eq!(landed, [(1, LEFT), (1, RIGHT)].repeat(10));
    }
}

/// Steps of a whole share of a beat land on every beat, or within rounding of it.
#[test]
fn each_footfall_comes_once_however_the_clips_and_the_rounding_change() {
    let gait = |duration: f64| {
        lap(duration, (1.0, 0.0), &[(0.37 * duration, LEFT), (0.87 * duration, RIGHT)])
    };
    let (durations, random) = ([1.1, 0.7, 0.93], &mut Random(6));
    let cycles = Cycles::new(&durations.map(gait), &FEET).unwrap();
    for (per_cycle, direction) in [(2, 1.0), (10, 1.0), (60, 1.0), (6, -1.0), (60, -1.0)] {
        let (mut phases, mut landed) = ([0.0f64], Vec::new());
        for _ in 0..20 * per_cycle {
            let clip = random.below(3);
            let mut mixes = [mix([0, 1, 2].map(|slot| f32::from(slot == clip)))];
            let elapsed = [direction * durations[clip] / f64::from(per_cycle)];
            Kernels::fastest().advance_phases(&mut phases, &mut mixes, &cycles, elapsed).unwrap();
            landed.extend(passed(&cycles, &mixes).iter().map(|at| at.id));
        }
        assert_eq!(landed, if direction > 0.0 { FEET } else { [RIGHT, LEFT] }.repeat(20));
    }
}

#[test]
fn a_long_step_lists_each_footfall_at_its_time_and_faults_are_named() {
    let (kernels, cycles) = (Kernels::fastest(), Cycles::new(&clips(), &FEET).unwrap());
    let mut mixes = [mix([0.0; 3]), mix([0.1, 0.2, 0.7])];
    (mixes[1][1].previous_time, mixes[1][1].time) = (-0.5, 0.7);
    let found = passed(&cycles, &mixes);
    assert_eq!(found.iter().map(|at| at.id).collect::<Vec<_>>(), FEET.repeat(2));
    for (found, time) in found.iter().zip([-0.25, 0.0, 0.3, 0.6]) {
        assert_within((found.time - time).abs(), 1e-12, found);
    }

    let room = &mut [PassedMarker::default(); 3];
    assert_fails(
        kernels.passed_footfalls(room, &cycles, &mixes),
        ErrorKind::OutputTooSmall,
        Some(4),
    );
    for (time, clip, kind, index) in [
        (f64::MAX, 1, ErrorKind::TooLarge, None),
        (f64::NAN, 1, ErrorKind::NonFiniteTime, Some(1)),
        (0.0, 3, ErrorKind::ClipOutOfRange, Some(1)),
    ] {
        (mixes[1][1].time, mixes[1][1].clip) = (time, clip);
        assert_fails(kernels.passed_footfalls(room, &cycles, &mixes), kind, index);
    }
    assert_eq!(*room, [PassedMarker::default(); 3]);
}
