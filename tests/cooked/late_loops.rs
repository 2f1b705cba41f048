//! Loops whose keys start at frame 1, as Blender's do, neither freeze nor pop.

use crate::playing::root_motion;
use crate::truth::*;
use std::f64::consts::TAU;

/// A walk of one second: the hips bob and travel, and a leg swings.
fn walking(time: f64) -> [Exact; 2] {
    let (sin, cos) = (TAU * time).sin_cos();
    let hips = Exact::rigid(rz(5.0 * cos), DVec3::new(2.0 * sin, 90.0 + 3.0 * cos, 120.0 * time));
    [hips, Exact::rigid(rx(40.0 * sin), DVec3::Y * -40.0)]
}

fn leg() -> Skeleton {
    Skeleton::new(&[None, Some(0)], &[Transform::IDENTITY, walking(0.0)[1].narrow()]).unwrap()
}

fn blinking(times: &[f32]) -> Vec<f32> {
    times.iter().map(|&time| (TAU * f64::from(time)).sin() as f32).collect()
}

fn times_of(frames: std::ops::RangeInclusive<u8>) -> Vec<f32> {
    frames.map(|frame| f32::from(frame) / 24.0).collect()
}

/// The walk with keys at these frames of 24 a second, and a curve beside it.
fn walk(
    frames: std::ops::RangeInclusive<u8>,
    interpolation: Interpolation,
    start: Option<f64>,
) -> Clip {
    let times = times_of(frames);
    let locals = [0, 1].map(|joint| -> Vec<_> {
        times.iter().map(|&t| walking(t.into())[joint].narrow()).collect()
    });
    let [hips, leg_keys] = locals.each_ref().map(Transforms::from);
    let tracks = [
        (0, Keys::Rotations(hips.rotations)),
        (0, Keys::Translations(hips.translations)),
        (1, Keys::Rotations(leg_keys.rotations)),
    ];
    let tracks = tracks.map(|(joint, keys)| Track::new(joint, &times, keys, interpolation));
    let mut options = ClipOptions::from(Ends::Loop);
    (options.root_motion, options.start) = (RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0)), start);
    let mut clip = Clip::from_tracks(&leg(), &tracks, &options).unwrap();
    set_blink(&mut clip, &times);
    clip
}

fn set_blink(clip: &mut Clip, times: &[f32]) {
    let values = blinking(times);
    let track = CurveTrack::new(0, times, Grid::new(&values, 1).unwrap(), Interpolation::Linear);
    clip.set_curves(&[track]).unwrap();
}

fn curve_at(clip: &Clip, time: f64) -> f64 {
    let (mut value, clips) = ([0.0f32], [clip]);
    Kernels::fastest()
        .sample_curves(GridMut::new(&mut value, 1).unwrap(), Playback::new(&clips, 0, time))
        .unwrap();
    value[0].into()
}

#[test]
fn a_late_loop_plays_as_one_that_starts_at_frame_0() {
    for interpolation in [Interpolation::Linear, Interpolation::CatmullRom] {
        let clean = walk(0..=24, interpolation, None);
        // The last key repeats the first, or it stands for frame 0, or the loop is cut from a take.
        for (frames, start) in [(1..=25, 1.0 / 24.0), (1..=24, 0.0), (96..=120, 4.0)] {
            let source = walk(frames, interpolation, None);
            assert_within(
                (source.start() - start).abs() + (source.duration() - start - 1.0).abs(),
                1e-6,
                start,
            );
            for clip in [&cook(&source, &leg()).0, &source] {
                for time in (0..40).map(|step| 0.9 + f64::from(step) * 0.007) {
                    let [wanted, got] =
                        [&clean, clip].map(|own| sample(Kernels::fastest(), own, time));
                    assert_within(error(&leg(), &got, &exact(&wanted)), 0.011, (start, time));
                    let [wanted, got] =
                        [&clean, clip].map(|own| root_motion(Kernels::fastest(), own, 0.5, time));
                    assert_within(
                        got.translation.distance(wanted.translation),
                        0.011,
                        (start, time),
                    );
                    assert_within(
                        (curve_at(clip, time) - curve_at(&clean, time)).abs(),
                        1e-4,
                        (start, time),
                    );
                }
            }
        }
    }
}

#[test]
fn a_late_loop_of_only_curves_does_too() {
    for frames in [1..=25, 1..=24, 96..=120] {
        let mut face = Clip::from_tracks(&leg(), &[], &Ends::Loop.into()).unwrap();
        set_blink(&mut face, &times_of(frames));
        for clip in [&cook(&face, &leg()).0, &face] {
            for time in [0.99, 1.01, 1.03, 1.06] {
                assert_within((curve_at(clip, time) - (TAU * time).sin()).abs(), 0.01, time);
            }
        }
    }
}

#[test]
fn a_chosen_start_keeps_the_pause() {
    let clip = walk(1..=24, Interpolation::Linear, Some(0.0));
    let [a, b] =
        [0.0, 0.04].map(|time| (sample(Kernels::fastest(), &clip, time), curve_at(&clip, time)));
    assert_eq!((clip.start(), a), (0.0, b));
}
