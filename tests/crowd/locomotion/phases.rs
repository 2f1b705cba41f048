use crate::fixtures::*;
use crate::support::allocations;
use quatkern::field;
use quatkern::locomotion::*;

pub const LEFT: u32 = 7;
pub const RIGHT: u32 = 3;
pub const FEET: [u32; 2] = [LEFT, RIGHT];

/// Along an arc: `speed` forwards while turning by `degrees` a second.
pub fn path(speed: f64, degrees: f64, time: f64) -> Exact {
    if degrees == 0.0 {
        return Exact::rigid(DQuat::IDENTITY, DVec3::Z * speed * time);
    }
    let (heading, radius) = (ry(degrees * time), speed / degrees.to_radians());
    Exact::rigid(heading, (DVec3::X - heading * DVec3::X) * radius)
}

pub fn lap(duration: f64, (speed, degrees): (f64, f64), markers: &[(f64, u32)]) -> Clip {
    let frame = |frame| path(speed, degrees, duration * f64::from(frame) / 100.0).narrow();
    let mut options = ClipOptions::from(Ends::Loop);
    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    let mut clip =
        clip_of(&(0..=100).map(frame).collect::<Vec<_>>(), 1, 100.0 / duration, &options);
    let markers: Vec<_> = markers.iter().map(|&(time, id)| Marker::new(time, id)).collect();
    clip.set_markers(&markers).unwrap();
    clip
}

const GAITS: [(f64, f64); 3] = [(1.0, 20.0), (3.0, -50.0), (0.1, 1.0)];

/// A limp, two strides of a run that starts on the other foot, and an idle without footfalls.
pub fn clips() -> [Clip; 3] {
    [
        lap(1.0, GAITS[0], &[(0.1, LEFT), (0.2, 99), (0.8, RIGHT)]),
        lap(1.25, GAITS[1], &[(0.0, RIGHT), (0.3, LEFT), (0.6, RIGHT), (1.0, LEFT), (1.25, RIGHT)]),
        lap(4.0, GAITS[2], &[]),
    ]
}

pub fn mix(weights: [f32; 3]) -> [MixedClip; 3] {
    [0, 1, 2].map(|clip| MixedClip { clip, weight: weights[clip as usize], ..Default::default() })
}

fn advance(cycles: &Cycles, weights: [f32; 3], phase: f64, elapsed: f64) -> (f64, [MixedClip; 3]) {
    let (mut phases, mut mixes) = ([phase], [mix(weights)]);
    let call =
        || Kernels::fastest().advance_phases(&mut phases, &mut mixes, cycles, [elapsed]).unwrap();
    assert_eq!(allocations::during(call), 0);
    (phases[0], mixes[0])
}

/// Each clip's time at a phase, written out from the markers.
fn times_at(phase: f64) -> [f64; 3] {
    let (periods, beats) = ((phase / 2.0).floor(), phase.rem_euclid(2.0) * 2.0);
    [[0.1, 0.8, 1.1, 1.8, 2.1], [0.3, 0.6, 1.0, 1.25, 1.55], [0.0, 2.0, 4.0, 6.0, 8.0]].map(|at| {
        let beat = beats as usize;
        periods * (at[4] - at[0]) + at[beat] + beats.fract() * (at[beat + 1] - at[beat])
    })
}

#[test]
fn the_mean_of_the_clips_times_keeps_pace_with_the_clock() {
    // Clips on the spot that all have footfalls count equally in the tempo.
    let clips = [
        (1.0, &[(0.1, LEFT), (0.8, RIGHT)][..]),
        (1.25, &[(0.0, RIGHT), (0.3, LEFT), (0.6, RIGHT), (1.0, LEFT)]),
        (4.0, &[(0.0, LEFT), (2.0, RIGHT)]),
    ]
    .map(|(duration, markers)| lap(duration, (0.0, 0.0), markers));
    let (cycles, random) = (Cycles::new(&clips, &FEET).unwrap(), &mut Random(3));
    assert_eq!(cycles.period(), 2);
    for _ in 0..2000 {
        let weights = [0.01, -1.0, -1.0].map(|least| random.uniform(least, 2.0).max(0.0) as f32);
        let (from, elapsed) =
            (random.uniform(0.0, 2.0), random.sign() * random.magnitude(1e-3, 1e4));
        let (to, mix) = advance(&cycles, weights, from, elapsed);
        assert!((0.0..2.0).contains(&to));
        let mut sum = 0.0;
        for slot in mix.iter().filter(|slot| slot.weight > 0.0) {
            let clip = slot.clip as usize;
            assert_within((slot.time - times_at(to)[clip]).abs(), 1e-12, slot);
            let periods = (slot.previous_time - times_at(from)[clip]) / [2.0, 1.25, 8.0][clip];
            assert_within((periods - periods.round()).abs(), 1e-9, slot);
            sum += f64::from(slot.weight) * (slot.time - slot.previous_time - elapsed);
        }
        assert_within(sum.abs(), 1e-9, (weights, from, elapsed));
    }
}

#[test]
fn without_markers_clips_go_by_their_durations() {
    let on_the_spot = [1.0, 1.25, 4.0].map(|duration| lap(duration, (0.0, 0.0), &[]));
    let cycles = Cycles::new(&on_the_spot, &[]).unwrap();
    let (phase, mix) = advance(&cycles, [1.0, 0.0, 1.0], 0.9, 0.5);
    assert_within((phase - 0.1).abs(), 1e-12, "a fifth of 2.5 s");
    for (slot, wanted) in mix.iter().zip([[-0.1, 0.1], [0.0; 2], [-0.4, 0.4]]) {
        assert_within(
            (slot.previous_time - wanted[0]).abs() + (slot.time - wanted[1]).abs(),
            1e-12,
            slot,
        );
    }
}

#[test]
fn feet_land_together_and_once_while_the_weights_change() {
    let (mut clips, kernels) = (clips(), Kernels::fastest());
    // The marker that repeats the first would be reported too.
    let once: Vec<_> = (0..4).filter_map(|index| clips[1].marker(index)).collect();
    clips[1].set_markers(&once).unwrap();
    let cycles = Cycles::new(&clips, &FEET).unwrap();
    let (mut phases, mut landed) = ([0.0f32], Vec::new());
    for frame in 0..1200 {
        let running = 0.5 + 0.45 * (frame as f32 * 0.02).sin();
        let mut mixes = [mix([1.0 - running, running, 0.0])];
        kernels.advance_phases(&mut phases, &mut mixes, &cycles, 1.0 / 60.0).unwrap();
        let [walk, run] = [0, 1].map(|slot| {
            let (own, mut room) = (&mixes[0][slot..=slot], [PassedMarker::default(); 4]);
            let from = Playback::new(&clips, slot, field!(own, MixedClip, previous_time));
            let passed = kernels.passed_markers(&mut room, from, field!(own, MixedClip, time));
            passed.unwrap().iter().map(|at| at.id).filter(|&id| id != 99).collect::<Vec<_>>()
        });
        assert_eq!(walk, run, "frame {frame}");
        landed.extend(walk);
    }
    assert!(landed.len() > 40 && landed.chunks_exact(2).all(|pair| pair == FEET), "{landed:?}");
}

#[test]
fn singular_mixes_leave_a_finite_phase() {
    let [walk, run, _] = clips();
    let pose = clip_of(&[Transform::IDENTITY], 1, 30.0, &Default::default());
    let cycles = Cycles::new(&[walk, run, pose], &FEET).unwrap();
    for weights in [[0.0; 3], [0.0, 0.0, 1.0], [-1.0, f32::NAN, 0.0], [f32::INFINITY, 0.0, 0.0]] {
        let (phase, mix) = advance(&cycles, weights, 0.3, 0.1);
        assert!(phase == 0.3 && mix.iter().all(|slot| slot.time == slot.previous_time));
    }
    assert_eq!(
        advance(&cycles, [1.0, 0.0, 9.0], 0.3, 0.1).0,
        advance(&cycles, [1.0, 0.0, 0.0], 0.3, 0.1).0
    );
    assert_eq!(advance(&cycles, [1.0; 3], 0.3, 0.0).0, 0.3);
    for (phase, elapsed) in [(1e300, 1.0), (-1e-300, 0.0), (0.5, f64::MAX), (0.5, f64::MIN)] {
        let (phase, mix) = advance(&cycles, [3e38, 1e-45, 1.0], phase, elapsed);
        assert!((0.0..2.0).contains(&phase), "{phase}");
        assert!(mix.iter().all(|slot| (slot.time - slot.previous_time).is_finite()), "{mix:?}");
    }
}

#[test]
fn faults_name_the_clip_or_the_character() {
    for markers in [
        &[(0.1, LEFT)][..],
        &[(0.1, LEFT), (0.5, LEFT)],
        &[(0.1, LEFT), (0.1, RIGHT)],
        &[(0.1, LEFT), (0.2, RIGHT), (0.3, RIGHT), (0.4, LEFT)],
    ] {
        let clips = [lap(1.0, GAITS[0], &[]), lap(1.0, GAITS[0], markers)];
        assert_fails(Cycles::new(&clips, &FEET), ErrorKind::NotACycle, Some(1));
    }
    let clamped = clip_of(&[Transform::IDENTITY; 2], 1, 1.0, &Default::default());
    let clips = [lap(1.0, GAITS[0], &[]), clamped];
    let cycles = allocations::fail_each(0, ErrorKind::OutOfMemory, || {
        Cycles::new(&clips, &FEET).map_err(|error| error.kind())
    });
    for (weights, elapsed, kind) in [
        ([1.0, 1.0, 0.0], 0.1, ErrorKind::NotACycle),
        ([1.0, 0.0, 1.0], 0.1, ErrorKind::ClipOutOfRange),
        ([1.0, 0.0, 0.0], f32::NAN, ErrorKind::NonFiniteTime),
    ] {
        let (mut phases, before) = ([0.5f32; 2], [mix([1.0, 0.0, 0.0]), mix(weights)]);
        let mut mixes = before;
        let result =
            Kernels::fastest().advance_phases(&mut phases, &mut mixes, &cycles, [0.1, elapsed]);
        assert_fails(result, kind, Some(1));
        assert_eq!((phases, mixes), ([0.5; 2], before));
    }
    let mixes = [mix([1.0, 1.0, 0.0]), mix([1.0; 3])];
    let result =
        Kernels::fastest().blend_root_motion(&mut [Transform::IDENTITY; 2], &clips, &mixes);
    assert_fails(result, ErrorKind::ClipOutOfRange, Some(1));
}

fn random_mixes(random: &mut Random, count: usize) -> Vec<[MixedClip; 3]> {
    let mut slot = || {
        let clip = random.below(3);
        let [from, frames] = [400, 30].map(|most| random.below(most) as f64);
        let [previous_time, time] = [from, from + frames].map(|at| at * [0.01, 0.0125, 0.04][clip]);
        MixedClip {
            time,
            previous_time,
            clip: clip as u32,
            weight: random.uniform(-1.0, 3.0).max(0.0) as f32,
        }
    };
    (0..count).map(|_| [(); 3].map(|()| slot())).collect()
}

#[test]
fn root_motion_is_the_weighted_mean_of_steps_that_last_equally_long() {
    let (clips, mut mixes) = (clips(), random_mixes(&mut Random(4), 37));
    for (index, mix) in mixes.iter_mut().enumerate() {
        // A fifth of a second is a whole number of frames in each clip.
        let seconds = [0.2, -0.2, 0.0][index % 3];
        mix.iter_mut().for_each(|slot| slot.time = slot.previous_time + seconds);
    }
    (mixes[0], mixes[1], mixes[2]) =
        (mix([0.0; 3]), mix([1.0, -1.0, 0.0]), mix([1.0, f32::NAN, 0.0]));
    mixes[0][1] = MixedClip { time: f64::NAN, clip: 77, ..Default::default() };
    for kernels in every_backend() {
        let mut steps = [Transform::IDENTITY; 37];
        assert_eq!(
            allocations::during(|| kernels.blend_root_motion(&mut steps, &clips, &mixes).unwrap()),
            0
        );
        assert_eq!(steps[..2], [Transform::IDENTITY; 2]);
        assert!(steps[2].rotation.w.is_nan() && steps[2].translation.x.is_nan());
        for (&step, mix) in steps.iter().zip(&mixes).skip(3) {
            let total: f64 = mix.iter().map(|slot| f64::from(slot.weight)).sum();
            let (mut degrees, mut moved) = (0.0, DVec3::ZERO);
            for slot in mix.iter().filter(|slot| slot.weight > 0.0) {
                let ((speed, rate), share) =
                    (GAITS[slot.clip as usize], f64::from(slot.weight) / total);
                degrees += share * rate * (slot.time - slot.previous_time);
                moved += share * path(speed, rate, slot.time - slot.previous_time).translation;
            }
            assert_close(step, Exact::rigid(ry(degrees), moved), 4e-6);
        }
    }
}

#[test]
fn each_slot_is_a_layer() {
    let (random, kernels) = (&mut Random(5), Kernels::fastest());
    let clips =
        [(); 3].map(|()| clip_of(&random_frames(random, 9, 2, 0.3), 2, 4.0, &Ends::Loop.into()));
    let (skeleton, mixes) = (random_skeleton(random, 2), random_mixes(random, 11));
    let blend = |rows, layers: &[Layer<'_>]| {
        poses_from(rows, 2, |out| {
            kernels.blend(out, &skeleton, layers, &Default::default(), &mut scratch(2, 3))
        })
    };
    for (pose, mix) in blend(11, &mixed_layers(&clips, &mixes)).chunks(2).zip(&mixes) {
        let layers = mix.each_ref().map(|slot| {
            Layer::new(Playback::new(&clips, slot.clip, std::slice::from_ref(&slot.time)))
                .with_weights(&slot.weight)
        });
        assert_eq!(pose, blend(1, &layers));
    }
    assert_eq!(blend(0, &mixed_layers(&clips, &mixes[..0])), []);
}

#[test]
fn a_long_period_keeps_time_in_doubles_and_refuses_floats() {
    let strides = |count: u32| {
        let markers: Vec<_> = (0..count).map(|stride| (f64::from(stride), LEFT)).collect();
        lap(count.into(), GAITS[0], &markers)
    };
    for (counts, period) in [([16, 1, 256], 256), ([5, 7, 9], 315), ([144, 91, 55], 720_720)] {
        let cycles = Cycles::new(&counts.map(strides), &[LEFT]).unwrap();
        assert_eq!(cycles.period(), period);
        let (mut floats, mut double, mut mixes) = ([0.0f32], 0.0, [mix([1.0, 0.0, 0.0])]);
        for _ in 0..60 {
            double = advance(&cycles, [1.0, 0.0, 0.0], double, -1.0 / 60.0).0;
            let call =
                Kernels::fastest().advance_phases(&mut floats, &mut mixes, &cycles, -1.0 / 60.0);
            if period > 256 {
                assert_fails(call, ErrorKind::InvalidOption, None);
            }
        }
        assert!((double - (period - 1) as f64).abs() < 1e-6);
        assert!((floats[0] - if period > 256 { 0.0 } else { 255.0 }).abs() < 1e-3);
    }
}
