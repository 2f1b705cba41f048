//! Keys may lie anywhere: no clip is refused for that, or grows by cooking.

use crate::tracks::swinging_tracks;
use crate::truth::*;
use Interpolation::{CatmullRom, GltfCubic, Linear, Monotone, Step};

/// Times up to 27 µs off 37.5 Hz, as those of Khronos's BrainStem are.
pub fn nearly_even(count: usize) -> Vec<f32> {
    let time = |key: usize| key as f64 / 37.5 + [0.0, -27e-6, 27e-6][key % 3];
    (0..count).map(|key| time(key) as f32).collect()
}

/// Rising times from 0 to `end`, on no grid.
pub fn scattered(random: &mut Random, count: usize, end: f64) -> Vec<f32> {
    let gap = end / (count - 1) as f64;
    let time = |key: usize| match key == 0 || key + 1 == count {
        true => gap * key as f64,
        false => gap * (key as f64 + random.uniform(-0.45, 0.45)),
    };
    (0..count).map(time).map(|time| time as f32).collect()
}

/// Checks the pose at each of some times, and a little after each.
#[track_caller]
fn assert_follows_at(skeleton: &Skeleton, [source, cooked]: [&Clip; 2], times: &[f32]) {
    for (&time, kernels) in times.iter().zip(every_backend().into_iter().cycle()) {
        for time in [0.0, 0.004].map(|later| f64::from(time) + later) {
            let [wanted, got] = [source, cooked].map(|clip| sample(kernels, clip, time));
            assert_within(error(skeleton, &got, &exact(&wanted)), TOLERANCE.into(), time);
        }
    }
}

#[test]
fn quick_keys_just_off_a_grid_become_frames_at_their_own_times() {
    let (skeleton, times, mut random) = (body(8), nearly_even(90), Random(4));
    let mut jerks = |joint| -> Vec<Quat> {
        times.iter().map(|_| narrow(random.near(rest(&skeleton, joint).rotation, 0.3))).collect()
    };
    let values: Vec<_> = (0..8).map(&mut jerks).collect();
    let track =
        |joint: usize| Track::new(joint, &times, Keys::Rotations((&values[joint]).into()), Linear);
    let tracks: Vec<_> = (0..8).map(track).collect();
    let source = Clip::from_tracks(&skeleton, &tracks, &Default::default()).unwrap();
    let (cooked, info) = cook(&source, &skeleton);
    assert_eq!((info.frames, info.kept_tracks), (90, 0));
    assert!(2 * info.bytes < source.size() && (info.rate - 37.5).abs() < 1e-3, "{info:?}");
    assert_follows_at(&skeleton, [&source, &cooked], &times);
    assert_follows_at(&skeleton, [&cooked, &cook(&cooked, &skeleton).0], &times[..9]);
}

#[test]
fn a_slow_minute_of_few_keys_shrinks() {
    let (skeleton, mut random) = (body(6), Random(6));
    for on_a_grid in [false, true] {
        for interpolation in [Step, Linear, CatmullRom, Monotone] {
            let snap = |time: f32| if on_a_grid { (time * 30.0).round() / 30.0 } else { time };
            let mut own_times =
                |_| scattered(&mut random, 16, 60.0).into_iter().map(snap).collect();
            let times: Vec<Vec<f32>> = (0..6).map(&mut own_times).collect();
            let keys: Vec<_> = times.iter().map(|own| (&own[..], interpolation)).collect();
            let source = swinging_tracks(&skeleton, &keys, &Default::default());
            let (cooked, info) = cook(&source, &skeleton);
            assert!(cooked.size() <= source.size(), "{info:?} from {}", source.size());
            assert_follows_at(&skeleton, [&source, &cooked], &times.concat());
        }
    }
}

/// Far-apart keys of every channel and every interpolation, each at its own times.
pub fn sparse(options: &ClipOptions<'_>) -> (Skeleton, Clip) {
    let (skeleton, mut random) = (body(10), Random(9));
    let ways = [Linear, CatmullRom, GltfCubic, Monotone, Step];
    let times: Vec<_> = (0..10).map(|_| scattered(&mut random, 4, 3.0)).collect();
    let keys_of = |joint: usize| -> Vec<Transform> {
        let count = if ways[joint % 5] == GltfCubic { 12 } else { 4 };
        let key = |key: i32| Exact {
            scale: DVec3::splat(1.0 + 0.03 * f64::from(key % 3)),
            ..swinging(&skeleton, joint, 0.4 * f64::from(key))
        };
        (0..count).map(|index| key(index).narrow()).collect()
    };
    let (locals, mut tracks): (Vec<_>, _) = ((0..10).map(keys_of).collect(), Vec::new());
    for (joint, own) in locals.iter().map(Transforms::from).enumerate() {
        let all = [
            Keys::Rotations(own.rotations),
            Keys::Translations(own.translations),
            Keys::Scales(own.scales),
        ];
        let all = all.into_iter().take(if joint < 5 { 3 } else { 1 });
        tracks.extend(all.map(|keys| Track::new(joint, &times[joint], keys, ways[joint % 5])));
    }
    let clip = Clip::from_tracks(&skeleton, &tracks, options).unwrap();
    (skeleton, clip)
}

#[test]
fn kept_tracks_play_the_same_bits_at_any_tolerance() {
    let (skeleton, source) = sparse(&Ends::Loop.into());
    let (cooked, info) = source.cook(&skeleton, 1e-9, SKIN, &Default::default()).unwrap();
    assert!(
        info.error == 0.0 && info.kept_tracks > 15 && cooked.size() < source.size(),
        "{info:?}"
    );
    for (step, kernels) in (0..40).zip(every_backend().into_iter().cycle()) {
        let [wanted, got] = [&source, &cooked].map(|clip| {
            let (pose, rates) = sample_with_rates(kernels, clip, 0.11 * f64::from(step), true);
            (pose, rates.concat())
        });
        assert_eq!(wanted, got);
    }
    assert_follows(&skeleton, &source, &cook(&cooked, &skeleton).0);
}

#[test]
fn cubic_frames_that_no_allowed_rate_follows_are_kept() {
    let (take, mut low) = (Take::plain(9, 6), CookOptions::default());
    low.max_rate = 30.0;
    let source = take.clip(&options(CatmullRom, Ends::Loop));
    let (cooked, info) = source.cook(&take.skeleton, TOLERANCE, SKIN, &low).unwrap();
    assert!(info.kept_tracks == 10 && cooked.size() < source.size(), "{info:?}");
    assert_follows(&take.skeleton, &source, &cooked);
}

#[test]
fn a_stray_key_costs_one_frame() {
    for (stray, interpolation) in [(1e7, Linear), (1e30, Linear), (1e7, Monotone)] {
        let even: Vec<f32> = (0..60u8).map(|frame| f32::from(frame) / 30.0).collect();
        let (skeleton, with_stray) = (body(8), [&even[..], &[stray]].concat());
        let mut keys = vec![(&even[..], Linear); 8];
        keys[3] = (&with_stray, interpolation);
        let source = swinging_tracks(&skeleton, &keys, &Default::default());
        let (cooked, info) = cook(&source, &skeleton);
        assert!(
            cooked.size() < source.size() && (info.frames == 61 || interpolation != Linear),
            "{info:?}"
        );
        assert_rates_are_derivatives(Kernels::fastest(), &cooked, 0.51);
        assert_follows_at(
            &skeleton,
            [&source, &cooked],
            &[&with_stray[..], &[stray / 3.0]].concat(),
        );
    }
}

#[test]
fn curves_take_no_more_room_for_being_cooked() {
    let (skeleton, times) = (body(1), nearly_even(400));
    let mut source = Take::plain(1, 30).clip(&Default::default());
    source
        .set_curves(&[CurveTrack::new(0, &times, Grid::new(&times, 1).unwrap(), Linear)])
        .unwrap();
    assert!(cook(&source, &skeleton).0.size() < source.size());
}
