//! Tracks and cubic clips: finding a grid, raising the rate, and steps.

use crate::truth::*;
use Interpolation::{CatmullRom, Linear, Step};

/// A rotation track for each joint, with these times and interpolation.
pub fn swinging_tracks(
    skeleton: &Skeleton,
    keys: &[(&[f32], Interpolation)],
    options: &ClipOptions<'_>,
) -> Clip {
    let values = |(joint, (times, _)): (usize, &(&[f32], _))| -> Vec<Quat> {
        times.iter().map(|&time| narrow(swinging(skeleton, joint, time.into()).rotation)).collect()
    };
    let values: Vec<_> = keys.iter().enumerate().map(values).collect();
    let track =
        |j: usize| Track::new(j, keys[j].0, Keys::Rotations((&values[j]).into()), keys[j].1);
    Clip::from_tracks(skeleton, &(0..keys.len()).map(track).collect::<Vec<_>>(), options).unwrap()
}

fn at_rate(rate: f64, first: f64, frames: impl IntoIterator<Item = u32>) -> Vec<f32> {
    frames.into_iter().map(|frame| (first + f64::from(frame) / rate) as f32).collect()
}

fn cooked(keys: &[(&[f32], Interpolation)]) -> (Clip, Clip, CookInfo) {
    let skeleton = body(keys.len() + 1);
    let source = swinging_tracks(&skeleton, keys, &Default::default());
    let (cooked, info) = cook(&source, &skeleton);
    assert_follows(&skeleton, &source, &cooked);
    (source, cooked, info)
}

#[test]
fn the_grid_of_reduced_keys_is_found() {
    for (rate, first) in [(24.0, 0.0), (30000.0 / 1001.0, 0.0), (60.0, -0.25), (25.0, 0.013)] {
        let times =
            [[0, 2, 5, 14, 20], [0, 7, 9, 12, 18]].map(|frames| at_rate(rate, first, frames));
        let (.., info) = cooked(&[(&times[0], Linear), (&times[1], Linear)]);
        assert_within((info.rate / rate - 1.0).abs(), 1e-6, info);
    }
}

#[test]
fn two_keys_need_two_frames() {
    assert_eq!(cooked(&[(&[0.0, 9.0], Linear), (&[0.0, 9.0], Linear)]).2.frames, 2);
    assert_eq!(cooked(&[(&[0.5], Linear)]).2.frames, 2);
}

#[test]
fn keys_half_a_turn_apart_keep_their_way_round() {
    let (skeleton, keys) = (body(2), [10.0, 190.0, 370.0].map(|degrees| narrow(ry(degrees))));
    let tracks = [Track::new(0, &[0.0, 1.0, 2.0], Keys::Rotations((&keys).into()), Linear)];
    let source = Clip::from_tracks(&skeleton, &tracks, &Default::default()).unwrap();
    let (cooked, info) = cook(&source, &skeleton);
    assert_eq!(info.rate, 2.0);
    for time in [0.3, 0.9, 1.6] {
        let [wanted, got] =
            [&source, &cooked].map(|clip| sample(Kernels::reproducible(), clip, time));
        assert_within(error(&skeleton, &got, &exact(&wanted)), TOLERANCE.into(), time);
    }
}

#[test]
fn cubic_clips_get_a_multiple_of_their_rate() {
    let times = at_rate(10.0, 0.0, 0..6);
    let (.., info) = cooked(&[(&times, CatmullRom), (&times, Linear)]);
    assert!(info.rate > 10.0 && info.rate % 10.0 == 0.0, "{info:?}");

    let take = Take::plain(4, 9);
    let source = take.clip(&options(CatmullRom, Ends::Clamp));
    let (cooked, info) = cook(&source, &take.skeleton);
    assert!(info.rate > 30.0 && info.rate % 30.0 == 0.0, "{info:?}");
    assert_follows(&take.skeleton, &source, &cooked);
}

#[test]
fn keys_that_need_more_than_the_highest_rate_are_kept() {
    let keys: [(&[f32], _); 1] = [(&[0.0, 0.071_713, 0.130_977, 0.22], CatmullRom)];
    let (source, ..) = cooked(&keys);
    let mut options = CookOptions::default();
    options.max_rate = 20.0;
    let (cooked, info) = source.cook(&body(2), TOLERANCE, SKIN, &options).unwrap();
    assert_eq!((info.kept_tracks, info.error), (1, 0.0));
    assert_follows(&body(2), &source, &cooked);
}

/// At each key, and just before it.
fn assert_steps(source: &Clip, cooked: &Clip, times: &[f32]) {
    let skeleton = body(source.joint_count());
    for time in times.iter().flat_map(|&time| [f64::from(time), f64::from(time) - 1e-4]) {
        let [wanted, got] = [source, cooked].map(|clip| sample(Kernels::fastest(), clip, time));
        assert_within(error(&skeleton, &got, &exact(&wanted)), TOLERANCE.into(), time);
    }
}

#[test]
fn steps_still_step() {
    let (even, odd) = (at_rate(30.0, 0.0, 0..20), [0.0, 0.123_456, 0.311_111, 0.55]);
    for keys in [
        [(&even[..], Step), (&even, Step)],
        [(&even, Linear), (&odd, Step)],
        [(&odd, Step), (&even, Step)],
    ] {
        let (source, cooked, _) = cooked(&keys);
        assert_steps(&source, &cooked, &[&even[..], &odd].concat());
        let (_, [spins, ..]) = sample_with_rates(Kernels::fastest(), &cooked, 0.21, true);
        assert_eq!(spins[1], Vec3::ZERO);
    }
}

#[test]
fn stepped_frames_show_each_key_at_its_time_on_any_lap() {
    let take = Take::plain(3, 31);
    let (cooked, _) = cook(&take.clip(&options(Step, Ends::Loop)), &take.skeleton);
    for frame in (0..30).chain(300..330) {
        for position in [f64::from(frame), f64::from(frame) + 0.9] {
            let got = sample(Kernels::fastest(), &cooked, position / 30.0);
            assert_within(
                error(&take.skeleton, &got, &take.pose((frame % 30).into())),
                TOLERANCE.into(),
                position,
            );
        }
    }
}

#[test]
fn a_clip_may_start_and_end_between_its_keys() {
    let (skeleton, times, mut options) =
        (body(3), at_rate(24.0, 0.0, 0..24), ClipOptions::from(Ends::Loop));
    for (start, end) in [(0.11, 0.73), (-0.3, 1.4)] {
        (options.start, options.duration) = (Some(start), Some(end));
        let source = swinging_tracks(&skeleton, &[(&times, Linear), (&times, Linear)], &options);
        let (cooked, info) = cook(&source, &skeleton);
        assert_eq!(info.rate, 24.0);
        assert_follows(&skeleton, &source, &cooked);
    }
}

#[test]
fn a_cooked_clip_cooks_again() {
    let (_, first, _) = cooked(&[(&at_rate(30.0, 0.0, 0..20), Linear), (&[0.0, 0.123], Step)]);
    assert_follows(&body(3), &first, &cook(&first, &body(3)).0);
}
