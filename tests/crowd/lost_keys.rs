//! Clips whose rotation keys are not of unit length, or are zeros where a tracker lost them.

use crate::fixtures::*;
use Interpolation::*;

const LOST: Quat = Quat::new(0.0, 0.0, 0.0, 0.0);

/// A steady turn of 20° a second.
fn turn(time: f64) -> DQuat {
    rx(20.0 * time) * ry(100.0)
}

/// Keys a second apart, as frames, as rotations alone and as a track.
fn clips(keys: &[Quat], interpolation: Interpolation) -> [quatkern::Result<Clip>; 3] {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let (options, times) = (options(interpolation, Ends::Clamp), (0..).map(f64::from));
    let times: Vec<f64> = times.take(keys.len()).collect();
    let track = Track::new(0, &times, Keys::Rotations(keys.into()), interpolation);
    [
        Clip::from_frames(
            Poses::new(Transforms::new(keys, &Vec3::ZERO), 1).unwrap(),
            1.0,
            &options,
        ),
        Clip::from_rotations(&skeleton, Grid::new(keys, 1).unwrap(), None, 1.0, &options),
        Clip::from_tracks(&skeleton, &[track], &options),
    ]
}

#[test]
fn keys_of_any_length_and_lost_keys_give_the_turn() {
    let lengths = [0.0, 1.0007, 0.5, 1.0, 0.0, 0.0, -30.0, 1.0, 1e-3, 0.0];
    let keys = (0..10).map(|key| narrow(turn(key as f64) * lengths[key])).collect::<Vec<_>>();
    for interpolation in [Step, Linear, CatmullRom, Monotone] {
        for clip in clips(&keys, interpolation).map(Result::unwrap) {
            // The time, and that of the rotation which a step shows and which the others do.
            for (time, held, moved) in [
                (0.0, 1.0, 1.0),
                (2.5, 2.0, 2.5),
                (4.25, 3.0, 4.25),
                (5.5, 3.0, 5.5),
                (9.0, 8.0, 8.0),
            ] {
                let wanted = turn(if interpolation == Step { held } else { moved });
                for kernels in every_backend() {
                    let got = sample(kernels, &clip, time)[0];
                    assert_close(got, Exact::rigid(wanted, DVec3::ZERO), 2e-6);
                }
            }
        }
    }
}

#[test]
fn a_lost_key_of_a_gltf_cubic_takes_the_sign_of_its_neighbours() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let values = [narrow(-turn(0.0)), LOST, narrow(-turn(2.0))];
    let keys = values.map(|value| [LOST, value, LOST]).concat();
    let track = Track::new(0, &[0.0f32, 1.0, 2.0], Keys::Rotations((&keys).into()), GltfCubic);
    let clip = Clip::from_tracks(&skeleton, &[track], &Default::default()).unwrap();
    for time in [0.5, 1.0, 1.5] {
        let got = sample(Kernels::fastest(), &clip, time)[0];
        assert_close(got, Exact::rigid(turn(time), DVec3::ZERO), 2e-6);
    }
}

#[test]
fn a_track_of_nothing_but_lost_keys_is_refused() {
    for clip in [1, 3].into_iter().flat_map(|count| clips(&vec![LOST; count], Linear)) {
        assert_fails(clip, ErrorKind::NoValidKeys, Some(0));
    }
}
