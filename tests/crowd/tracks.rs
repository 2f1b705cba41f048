//! Clips with key times per track.

use crate::fixtures::*;
use Interpolation::{CatmullRom, GltfCubic, Linear, Step};

fn one_joint(track: Track<'_>, time: f64) -> [Transform; 5] {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let clip = Clip::from_tracks(&skeleton, &[track], &Default::default()).unwrap();
    every_backend().map(|kernels| sample(kernels, &clip, time)[0])
}

#[test]
fn tracks_keep_their_own_times_and_others_rest() {
    let mut random = Random(10);
    let skeleton = random_skeleton(&mut random, 30);
    let keys = random_frames(&mut random, 5, 25, 2.0);
    let mut times = |joint: usize| {
        (0..=joint % 5).map(|key| key as f64 + random.uniform(0.0, 0.9)).collect::<Vec<_>>()
    };
    let times: Vec<_> = (0..25).map(&mut times).collect();
    let by_joint = Poses::new(&keys, 25).unwrap();
    let mut tracks = Vec::new();
    for (joint, times) in times.iter().enumerate() {
        let rotations =
            by_joint.rotations.transposed().unwrap().row(joint).unwrap().slice(0, times.len());
        let translations =
            by_joint.translations.transposed().unwrap().row(joint).unwrap().slice(0, times.len());
        tracks.push(Track::new(joint, times, Keys::Rotations(rotations.unwrap()), Linear));
        tracks.push(Track::new(
            joint,
            times,
            Keys::Translations(translations.unwrap()),
            [Step, Linear][joint % 2],
        ));
    }
    let clip = Clip::from_tracks(&skeleton, &tracks, &Ends::Loop.into()).unwrap();
    assert_eq!(clip.duration(), times.concat().into_iter().fold(0.0, f64::max));
    for kernels in every_backend().repeat(8) {
        let time = random.uniform(0.0, clip.duration());
        for (joint, got) in sample(kernels, &clip, time + clip.duration()).into_iter().enumerate() {
            let mut wanted = Exact::from(skeleton.rest().get(joint).unwrap());
            if let Some(times) = times.get(joint) {
                let next = times.partition_point(|&key| key <= time);
                let [a, b] = [next.saturating_sub(1), next.min(times.len() - 1)];
                let t = if a == b { 0.0 } else { (time - times[a]) / (times[b] - times[a]) };
                let [a, b] = [a, b].map(|key| Exact::from(keys[key * 25 + joint]));
                wanted.rotation = a.towards(b, t).rotation;
                wanted.translation = a.towards(b, t * (joint % 2) as f64).translation;
            }
            assert_close(got, wanted, 1e-6);
        }
    }
    assert_rates_are_derivatives(Kernels::fastest(), &clip, 1.95);
}

#[test]
fn catmull_rom_respects_uneven_times() {
    let (times, turn) = ([0.0f64, 0.1, 0.5, 0.6], |t: f64| DQuat::from_rotation_z(2.0 * t * t + t));
    let keys = times.map(|time| narrow(turn(time)));
    for time in [0.15, 0.3, 0.45] {
        for got in
            one_joint(Track::new(0, &times, Keys::Rotations((&keys).into()), CatmullRom), time)
        {
            assert_close(got, Exact::rigid(turn(time), DVec3::ZERO), 1e-6);
        }
    }
}

#[test]
fn a_gltf_cubic_is_normalised() {
    let keys = [
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
        [0.2, 0.0, 0.3, 0.0],
        [0.0, 0.1, 0.1, -0.2],
        rz(120.0).to_array(),
        [0.0; 4],
    ];
    let wanted = DQuat::from_xyzw(
        0.05825777815429139,
        -0.0097096296923819,
        0.21782347045476197,
        0.9741995124689837,
    );
    for got in
        one_joint(Track::new(0, &[0.0f32, 2.0], Keys::Rotations((&keys).into()), GltfCubic), 0.5)
    {
        assert_close(got, Exact::rigid(wanted, DVec3::ZERO), 2e-6);
    }
}

#[test]
fn a_bad_track_is_named() {
    let skeleton = random_skeleton(&mut Random(11), 2);
    let (ones, nans) =
        (Keys::Scales((&[Vec3::ONE; 2]).into()), Keys::Scales((&[[f32::NAN; 3]; 2]).into()));
    let (good, none): (_, [f32; 0]) = (Track::new(0, &[0.0f32, 1.0], ones, Linear), []);
    for (bad, kind) in [
        (good, ErrorKind::InvalidOption),
        (Track::new(2, good.times, ones, Linear), ErrorKind::IndexOutOfRange),
        (Track::new(1, good.times, nans, Linear), ErrorKind::NonFinite),
        (Track::new(1, good.times, ones, GltfCubic), ErrorKind::LengthMismatch),
        (Track::new(1, good.times, ones, Interpolation::Hermite), ErrorKind::InvalidOption),
        (Track::new(1, &none, ones, Step), ErrorKind::Empty),
        (Track::new(1, &[1.0f32, 0.0], ones, Linear), ErrorKind::UnsortedTimes),
        (Track::new(1, &[1.0f32, 1.0], ones, Linear), ErrorKind::RepeatedTime),
        (Track::new(1, &[0.0, f32::INFINITY], ones, Linear), ErrorKind::NonFiniteTime),
    ] {
        assert_fails(
            Clip::from_tracks(&skeleton, &[good, bad], &Default::default()),
            kind,
            Some(1),
        );
    }
}

/// Scales that double at each key carry on doubling across the seam, so the curve is `2^t`.
#[test]
fn clips_and_resample_cross_a_loop_of_scales_alike() {
    let (times, keys) = ([0.0f64, 1.0, 2.0, 3.0], [1.0, 2.0, 4.0, 8.0].map(|s| Vec3::new(s, s, s)));
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let track = Track::new(0, &times, Keys::Scales((&keys).into()), CatmullRom);
    let clip = Clip::from_tracks(&skeleton, &[track], &Ends::Loop.into()).unwrap();
    let mut options = quatkern::ResampleOptions::default();
    (options.interpolation, options.ends) = (CatmullRom, Ends::Loop);
    options.space = quatkern::VectorSpace::Scale;
    for kernels in every_backend() {
        let mut resampled = [Vec3::ZERO];
        kernels.resample_vectors(&mut resampled, None, times, keys, [0.25f64], &options).unwrap();
        for got in [resampled[0], sample(kernels, &clip, 0.25)[0].scale] {
            assert!((f64::from(got.x) - 0.25f64.exp2()).abs() < 1e-6, "{got:?}");
        }
    }
}
