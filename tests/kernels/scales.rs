//! Curves through scales that are near 0, or below it.

use crate::support::random::Random;
use crate::support::{assert_within, every_backend, property_config};
use proptest::prelude::*;
use quatkern::Interpolation::{CatmullRom, Hermite, Linear, Monotone};
use quatkern::clip::{Clip, Keys, Playback, Track, Velocities};
use quatkern::skeleton::{Poses, PosesMut, Skeleton, Transform};
use quatkern::{GridMut, Interpolation, Kernels, ResampleOptions, Vec3, VectorSpace, crowd};

/// Of the x axis: (value, plain rate).
type Curve = Vec<(f64, f64)>;

fn on_x(values: &[f32]) -> Vec<Vec3> {
    values.iter().map(|&x| Vec3::new(x, 1.0, 1.0)).collect()
}

fn from_relative(values: &[Vec3], rates: &[Vec3]) -> Curve {
    values
        .iter()
        .zip(rates)
        .map(|(value, rate)| (value.x.into(), (value.x * rate.x).into()))
        .collect()
}

fn resampled(
    kernels: Kernels,
    kind: Interpolation,
    key_times: &[f64],
    keys: &[f32],
    times: &[f64],
) -> Curve {
    let mut options = ResampleOptions::from(kind);
    (options.space, options.leaving_velocities) = (VectorSpace::Scale, Some((&Vec3::ZERO).into()));
    let [mut out, mut rates] = [(); 2].map(|()| vec![Vec3::ZERO; times.len()]);
    kernels
        .resample_vectors(
            &mut out,
            Some((&mut rates).into()),
            key_times,
            on_x(keys),
            times,
            &options,
        )
        .unwrap();
    from_relative(&out, &rates)
}

fn played(kernels: Kernels, clip: Clip, times: &[f64]) -> Curve {
    let (mut poses, mut rates) =
        (vec![Transform::IDENTITY; times.len()], vec![Vec3::ZERO; times.len()]);
    let (mut wanted, clips) = (Velocities::default(), [clip]);
    wanted.scale = GridMut::new(&mut rates, 1).ok();
    let (out, scratch) =
        (PosesMut::new(&mut poses, 1).unwrap(), &mut vec![0; crowd::scratch_size(1, 0)]);
    kernels.sample(out, Some(&wanted), Playback::new(&clips, 0, times), scratch).unwrap();
    poses.iter().zip(rates).map(|(pose, rate)| (pose.scale.x.into(), rate.x.into())).collect()
}

fn track_clip(key_times: &[f64], keys: &[f32]) -> Clip {
    let (skeleton, keys) = (Skeleton::new(&[None], &Transform::IDENTITY).unwrap(), on_x(keys));
    let track = Track::new(0, key_times, Keys::Scales((&keys).into()), CatmullRom);
    Clip::from_tracks(&skeleton, &[track], &Default::default()).unwrap()
}

fn frame_clip(keys: &[f32]) -> Clip {
    let frames: Vec<_> =
        on_x(keys).into_iter().map(|scale| Transform { scale, ..Transform::IDENTITY }).collect();
    let mut options = quatkern::clip::ClipOptions::default();
    options.interpolation = CatmullRom;
    Clip::from_frames(Poses::new(&frames, 1).unwrap(), 1.0, &options).unwrap()
}

#[test]
fn a_scale_that_grows_from_nothing_stays_between_its_keys() {
    let (key_times, times) =
        ([0.0, 1.0, 2.0, 3.0, 4.0], (0..256).map(|i| f64::from(i) / 64.0).collect::<Vec<_>>());
    for keys in [
        [0.0, 0.001, 1.0, 1.0, 1.0],
        [1.0, 1.0, 1.0, 0.001, 0.0],
        [1e-9, 1e-9, 1.0, 1.0, 1e-20],
        [0.0, 0.0, 1.0, 0.0, 0.0],
        [-1.0, -1.0, 0.0, 1.0, 1.0],
        [0.0, -0.001, -1.0, -1.0, 1.0],
    ] {
        for kernels in every_backend() {
            let key =
                |time: f64, step: isize| keys[(time as usize).saturating_add_signed(step).min(4)];
            let [p0, p1, p2, p3] = [-1, 0, 1, 2]
                .map(|step| on_x(&times.iter().map(|&time| key(time, step)).collect::<Vec<_>>()));
            let (t, mut out) =
                (times.iter().map(|time| time.fract()).collect::<Vec<_>>(), p0.clone());
            kernels
                .catmull_rom_vectors(&mut out, None, &p0, &p1, &p2, &p3, &t, VectorSpace::Scale)
                .unwrap();
            for curve in [
                from_relative(&out, &out),
                played(kernels, frame_clip(&keys), &times),
                played(kernels, track_clip(&key_times, &keys), &times),
            ]
            .into_iter()
            .chain(
                [Linear, CatmullRom, Hermite, Monotone]
                    .map(|kind| resampled(kernels, kind, &key_times, &keys, &times)),
            ) {
                for (&time, (value, _)) in times.iter().zip(curve) {
                    let (a, b) = (f64::from(key(time, 0)), f64::from(key(time, 1)));
                    let beyond = (value - value.clamp(a.min(b), a.max(b))).abs();
                    assert_within(beyond, 1e-5 * a.abs().max(b.abs()), (keys, time, value));
                }
            }
        }
    }
}

#[test]
fn steady_growth_stays_steady_however_steep() {
    let (key_times, keys) = ([0.0, 1.0, 2.0, 3.0], [1e-4, 1e-2, 1.0, 1e2]);
    for kernels in every_backend() {
        let curves = [
            resampled(kernels, CatmullRom, &key_times, &keys, &[1.5]),
            played(kernels, frame_clip(&keys), &[1.5]),
        ];
        for (value, rate) in curves.concat() {
            assert_within(
                (value - 0.1).abs() + (rate - 0.1 * 100f64.ln()).abs(),
                1e-6,
                (value, rate),
            );
        }
    }
}

#[test]
fn very_uneven_keys_do_not_throw_a_scale_to_zero_or_infinity() {
    let (key_times, keys) = ([0.0, 10.0, 10.004, 20.0], [1.0, 1.0, 2.0, 2.0]);
    let times: Vec<_> = (0..=60).map(|step| f64::from(step) / 3.0).collect();
    for kernels in every_backend() {
        let curves = [
            resampled(kernels, CatmullRom, &key_times, &keys, &times),
            played(kernels, track_clip(&key_times, &keys), &times),
        ];
        for (value, rate) in curves.concat() {
            assert!((1.0 / 16.0..=32.0).contains(&value) && rate.is_finite(), "{value} {rate}");
        }
    }
}

proptest! {
    #![proptest_config(property_config(64))]

    #[test]
    fn clips_and_resample_give_one_smooth_curve_for_any_keys(seed: u64) {
        let mut random = Random(seed);
        let mut key = |_| [0.0, random.magnitude(1e-4, 1.0), random.uniform(0.5, 2.0), -1.0][random.below(4)] as f32;
        let keys: [f32; 6] = std::array::from_fn(&mut key);
        let key_times: [f64; 6] = std::array::from_fn(|key| key as f64 + random.uniform(0.0, 0.4));
        // Just before and after each inner key, and three close times within each segment.
        let at_keys = key_times[1..5].iter().flat_map(|time| [time - 1e-7, time + 1e-7]);
        let within = key_times[..5].iter().flat_map(|time| [0.299, 0.3, 0.301].map(|part| time + part));
        let times: Vec<_> = at_keys.chain(within).collect();
        for kernels in every_backend() {
            let clip = played(kernels, track_clip(&key_times, &keys), &times);
            let log = resampled(kernels, CatmullRom, &key_times, &keys, &times);
            for (ours, theirs) in clip.iter().zip(&log) {
                assert_within((ours.0 - theirs.0).abs(), 1e-5, (keys, ours, theirs));
            }
            for (pair, &key) in clip[..8].chunks(2).zip(&keys[1..]) {
                assert_within((pair[0].0 - f64::from(key)).abs(), 1e-5, (keys, pair));
                assert_within((pair[0].1 - pair[1].1).abs(), 1e-4, (keys, pair));
            }
            for three in clip[8..].chunks(3).chain(log[8..].chunks(3)) {
                assert_within(((three[2].0 - three[0].0) / 2e-3 - three[1].1).abs(), 2e-3, (keys, three));
            }
        }
    }
}
