//! Markers, against a list of every occurrence.

use crate::curves::still_clip;
use crate::fixtures::*;
use crate::support::{allocations, property_config};
use proptest::prelude::*;

fn marked(length: f64, ends: Ends, times: &[f64]) -> Clip {
    let (mut clip, markers) = (still_clip(1, length, ends), times.iter().zip(0..));
    clip.set_markers(&markers.map(|(&time, id)| Marker::new(time, id)).collect::<Vec<_>>())
        .unwrap();
    clip
}

/// The time and id of each marker passed, as a clock takes these steps.
fn passed(clip: &Clip, clock: &[f64]) -> Vec<(f64, u32)> {
    let (clips, mut room, mut count) = ([clip], vec![PassedMarker::default(); 4096], 0);
    let from = Playback::new(&clips, 0, &clock[..clock.len() - 1]);
    let call =
        || count = Kernels::fastest().passed_markers(&mut room, from, &clock[1..]).unwrap().len();
    assert_eq!(allocations::during(call), 0);
    assert!(room[..count].is_sorted_by_key(|marker| marker.character));
    room[..count].iter().map(|marker| (marker.time, marker.id)).collect()
}

proptest! {
    #![proptest_config(property_config(200))]

    /// Eighths are exact, and often fall on markers and loop points.
    #[test]
    fn a_step_lists_what_lies_within_it(
        eighths in prop::collection::vec(0..=16, 0..6), from in -90..90, to in -90..90, loops: bool
    ) {
        let times: Vec<f64> = eighths.iter().map(|&at| f64::from(at) / 8.0).collect();
        let clip = marked(2.0, if loops { Ends::Loop } else { Ends::Clamp }, &times);
        let mut wanted = Vec::new();
        for lap in if loops { -7..7 } else { 0..1 } {
            for (&at, id) in eighths.iter().zip(0..) {
                let behind = |time: i32| 16 * lap + at < time + i32::from(at == 16);
                if behind(from) != behind(to) {
                    wanted.push((lap, at, id));
                }
            }
        }
        wanted.sort_unstable();
        if to < from {
            wanted.reverse();
        }
        let wanted: Vec<_> = wanted.iter().map(|&(lap, at, id)| (f64::from(16 * lap + at) / 8.0, id)).collect();
        prop_assert_eq!(passed(&clip, &[from, to].map(|at| f64::from(at) / 8.0)), wanted);
    }

    /// Nothing here is exact, and the clock stops on markers and seams, and a bit to either side.
    #[test]
    fn steps_that_join_pass_each_marker_once(seed: u64, first_lap in prop::sample::select(vec![-5.0, 0.0, 1e5, 3e9])) {
        let random = &mut Random(seed);
        let rate = 1.0 / random.uniform(0.1, 3.0);
        let length = 1.0 / rate;
        let mut clip = clip_of(&[Transform::IDENTITY; 2], 1, rate, &Ends::Loop.into());
        let times = [0.0, random.uniform(0.1, 0.4) * length, random.uniform(0.6, 0.9) * length, length];
        clip.set_markers(&[0, 1, 2, 3].map(|id| Marker::new(times[id], id as u32))).unwrap();
        let mut clock = vec![(first_lap - 0.05) * length, (first_lap + 10.05) * length];
        for _ in 0..60 {
            let stop = (first_lap + random.below(10) as f64) * length + times[random.below(4)];
            clock.extend([stop.next_down(), stop, stop.next_up()]);
        }
        clock.sort_by(f64::total_cmp);
        let ids = |clock: &[f64]| passed(&clip, clock).iter().map(|at| at.1).collect::<Vec<_>>();
        let mut wanted: Vec<u32> = (3..45).map(|count| count % 4).collect();
        prop_assert_eq!(&ids(&clock), &wanted);
        clock.reverse();
        wanted.reverse();
        prop_assert_eq!(ids(&clock), wanted);
    }
}

#[test]
fn a_clamped_clock_meets_the_markers_at_both_ends() {
    let clip = marked(2.0, Ends::Clamp, &[2.0, 0.0]);
    assert_eq!(passed(&clip, &[0.0, 0.0, 1.0, 2.0, 2.0, 9.0]), [(0.0, 1), (2.0, 0)]);
    assert_eq!(passed(&clip, &[2.0, 1.0, 0.0, 0.0, -1.0]), [(2.0, 0), (0.0, 1)]);
    for ends in [Ends::Clamp, Ends::Loop] {
        let mut instant = clip_of(&[Transform::IDENTITY], 1, 30.0, &ends.into());
        instant.set_markers(&[Marker::new(0.0, 5)]).unwrap();
        assert_eq!(passed(&instant, &[0.0, 0.1, 0.2]), [(0.0, 5)]);
    }
}

/// A number as a double holds it, and as a float does.
const ROUNDINGS: [fn(f64) -> f64; 2] = [|time| time, |time| f64::from(time as f32)];

/// A clip from one frame to another at 30 Hz, with markers 0 at its start, 1 a frame later and 2 at
/// its end. Its ends and its markers are rounded in each way.
fn rounded_clips(frames: [i32; 2], ends: Ends) -> impl Iterator<Item = Clip> {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    (0..4).map(move |way| {
        let (mut options, time) = (ClipOptions::from(ends), |frame| f64::from(frame) / 30.0);
        [options.start, options.duration] = frames.map(|end| Some(ROUNDINGS[way / 2](time(end))));
        let mut clip = Clip::from_tracks(&skeleton, &[], &options).unwrap();
        let times = [frames[0], frames[0] + 1, frames[1]].map(|at| ROUNDINGS[way % 2](time(at)));
        clip.set_markers(&[0, 1, 2].map(|id| Marker::new(times[id], id as u32))).unwrap();
        clip
    })
}

#[test]
fn a_clock_that_stops_at_the_end_passes_each_marker_once_however_they_round() {
    let mut wrong = Vec::new();
    for (first, length) in (2..200).flat_map(|length| [(0, length), (-1, length), (7, length)]) {
        for (ends, laps) in [(Ends::Clamp, 1), (Ends::Loop, 1), (Ends::Loop, 3), (Ends::Loop, 20)] {
            for clip in rounded_clips([first, first + length], ends) {
                for rounded in ROUNDINGS {
                    let mut clock = [0, 1, length, laps * length]
                        .map(|frame| rounded(f64::from(first + frame) / 30.0));
                    let ids = |clock: &[f64]| passed(&clip, clock).into_iter().map(|at| at.1);
                    let (wanted, forwards) = ([0, 1, 2].repeat(laps as usize), ids(&clock));
                    clock.reverse();
                    if !forwards.eq(wanted.clone()) || !ids(&clock).rev().eq(wanted) {
                        wrong.push((first, length, ends, laps));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{} are wrong, such as {:?}", wrong.len(), wrong[0]);
}

#[test]
fn a_float_clock_that_is_wound_back_each_lap_passes_each_marker_once() {
    for length in 2..60 {
        for clip in rounded_clips([0, length], Ends::Loop) {
            let (duration, mut from, mut to) = (clip.duration() as f32, vec![0.0f32], Vec::new());
            for step in 0..8 * length as usize + 1 {
                let now = from[step] + 1.0 / 60.0;
                to.push(now);
                from.push(if now >= duration { now - duration } else { now });
            }
            let (clips, mut room) = ([clip], [PassedMarker::default(); 32]);
            let from = Playback::new(&clips, 0, &from[..to.len()]);
            let passed = Kernels::fastest().passed_markers(&mut room, from, &to).unwrap();
            let ids = passed.iter().map(|at| at.id);
            assert!(ids.eq((0..13).map(|count| count % 3)), "{length}: {passed:?}");
        }
    }
}

#[test]
fn laps_count_from_the_start_of_the_clip() {
    let mut options = ClipOptions::from(Ends::Loop);
    (options.start, options.duration) = (Some(-1.0), Some(2.0));
    let mut clip = Clip::from_tracks(&random_skeleton(&mut Random(1), 1), &[], &options).unwrap();
    clip.set_markers(&[Marker::new(-0.5, 4)]).unwrap();
    assert_eq!(passed(&clip, &[-1.0, 6.0]), [(-0.5, 4), (2.5, 4), (5.5, 4)]);
}

#[test]
fn each_character_has_its_own_clip() {
    let clips = [marked(2.0, Ends::Loop, &[]), marked(1.0, Ends::Loop, &[0.5])];
    let mut room = [PassedMarker::default(); 4];
    let from = Playback::new(&clips, &[1u8, 0, 1], quatkern::View::one(&0.0f32));
    let got = Kernels::fastest().passed_markers(&mut room, from, 2.0).unwrap();
    let got: Vec<_> = got.iter().map(|at| (at.character, at.time)).collect();
    assert_eq!(got, [(0, 0.5), (0, 1.5), (2, 0.5), (2, 1.5)]);
}

#[test]
fn faults_are_named_and_change_nothing() {
    use ErrorKind::*;
    let mut clip = marked(0.1, Ends::Loop, &[0.1f32.into(), 0.05]);
    for (time, kind) in
        [(f64::NAN, NonFiniteTime), (-1e-9, IndexOutOfRange), (0.1001, IndexOutOfRange)]
    {
        assert_fails(clip.set_markers(&[Marker::new(0.0, 0), Marker::new(time, 0)]), kind, Some(1));
    }
    let kept = [0, 1, 2].map(|index| clip.marker(index));
    assert_eq!(kept, [Some(Marker::new(0.05, 1)), Some(Marker::new(0.1, 0)), None]);

    let (clips, mut room) = ([clip], [PassedMarker::default(); 3]);
    let mut call = |from: &[f64], to: &[f64]| {
        Kernels::fastest()
            .passed_markers(&mut room, Playback::new(&clips, 0, from), to)
            .map(<[_]>::len)
    };
    assert_fails(call(&[0.01, 0.01], &[0.11, 0.11]), OutputTooSmall, Some(4));
    assert_fails(call(&[0.01], &[-1e6 + 0.01]), OutputTooSmall, Some(20_000_000));
    assert_fails(call(&[0.0], &[1e12]), TooLarge, None);
    assert_fails(call(&[1e308], &[1.1e308]), TooLarge, None);
    assert_fails(call(&[0.0, 0.0], &[0.06, f64::NAN]), NonFiniteTime, Some(1));
    assert_fails(call(&[0.0, 0.0], &[1.0]), LengthMismatch, None);
    assert_eq!(call(&[1e308], &[1e308]), Ok(0));
    assert_eq!(room, [PassedMarker::default(); 3]);
}
