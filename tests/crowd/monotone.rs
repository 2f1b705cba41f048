//! Clips and float curves that do not overshoot, against Fritsch and Carlson's rule in `f64`.

use crate::fixtures::*;
use Interpolation::Monotone;

/// A near hold, a quick rise, a long hold and a fall. The last value repeats the first.
const VALUES: [f64; 6] = [0.0, 0.01, 1.0, 1.0, 0.3, 0.0];
const UNEVEN: [f64; 6] = [0.0, 1.0, 1.033, 3.0, 3.1, 3.5];
const EVEN: [f64; 6] = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5];

fn truth(times: &[f64; 6], ends: Ends, time: f64) -> f64 {
    let width = |at: usize| times[at + 1] - times[at];
    let secant = |at: usize| (VALUES[at + 1] - VALUES[at]) / width(at);
    let slope = |key: usize| {
        let (before, after) = ((key + 4) % 5, key % 5);
        let (a, b) = (secant(before), secant(after));
        match key {
            0 if ends == Ends::Clamp => b,
            5 if ends == Ends::Clamp => a,
            _ if a * b <= 0.0 => 0.0,
            _ => {
                let free = (a * width(after) + b * width(before)) / (width(before) + width(after));
                free.abs().min(3.0 * a.abs().min(b.abs())).copysign(b)
            }
        }
    };
    let at = times[1..5].partition_point(|&key| key <= time);
    let t = (time - times[at]) / width(at);
    let bends = slope(at) * t * (1.0 - t).powi(2) - slope(at + 1) * t * t * (1.0 - t);
    VALUES[at] + (VALUES[at + 1] - VALUES[at]) * t * t * (3.0 - 2.0 * t) + bends * width(at)
}

/// A pose in which each channel follows one number. A positive scale does so in its logarithm.
fn pose_of(value: f64) -> Exact {
    Exact {
        rotation: rx(70.0 * value) * ry(20.0),
        translation: DVec3::new(1.0, -2.0, 0.0) * value,
        scale: DVec3::new(value.exp(), -1.0 - value, 1.0),
    }
}

#[test]
fn every_channel_and_curve_follows_the_monotone_cubic() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let (keys, values) = (VALUES.map(|value| pose_of(value).narrow()), VALUES.map(|v| v as f32));
    let doubles = VALUES.map(|value| pose_of(value).translation.to_array());
    let all = Transforms::from(&keys);
    for ends in [Ends::Clamp, Ends::Loop] {
        let channels = [
            Keys::Rotations(all.rotations),
            Keys::Translations((&doubles).into()),
            Keys::Scales(all.scales),
        ];
        let tracks = channels.map(|keys| Track::new(0, &UNEVEN, keys, Monotone));
        let sources = [
            (Clip::from_tracks(&skeleton, &tracks, &ends.into()).unwrap(), &UNEVEN),
            (clip_of(&keys, 1, 2.0, &options(Monotone, ends)), &EVEN),
        ];
        for (mut clip, times) in sources {
            let curve = CurveTrack::new(0, times, Grid::new(&values, 1).unwrap(), Monotone);
            clip.set_curves(&[curve]).unwrap();
            let cooked = clip.cook(&skeleton, 0.05, 1.0, &Default::default()).unwrap().0;
            for time in (0..210).map(|step| times[5] * (f64::from(step) + 0.5) / 210.0) {
                let value = truth(times, ends, time);
                for kernels in every_backend() {
                    for (clip, bound) in [(&clip, 2e-6), (&cooked, 0.1)] {
                        assert_close(sample(kernels, clip, time)[0], pose_of(value), bound);
                        let (clips, mut got) = ([clip], [0.0f32]);
                        let out = GridMut::new(&mut got, 1).unwrap();
                        kernels.sample_curves(out, Playback::new(&clips, 0, time)).unwrap();
                        assert_within((f64::from(got[0]) - value).abs(), 1e-6, time);
                    }
                }
                let (mut rotation, mut place, clips) = ([Quat::IDENTITY], [[0.0f64; 3]], [&clip]);
                let out = TransformsMut::new(&mut rotation, &mut place).into();
                let playback = Playback::new(&clips, 0, time);
                Kernels::fastest().sample(out, None, playback, &mut scratch(1, 0)).unwrap();
                // Only the tracks hold doubles. The frames are floats, with the bound above.
                let bound = if *times == UNEVEN { 1e-7 } else { 2e-6 };
                assert_within((place[0][0] - value).abs(), bound, time);
            }
            assert_rates_are_derivatives(Kernels::fastest(), &clip, 0.7);
        }
    }
}

#[test]
fn a_scale_keeps_its_speed_through_a_key_of_zero() {
    let scaled = |x| Transform { scale: Vec3::new(x, 1.0, 1.0), ..Transform::IDENTITY };
    let clip = clip_of(&[-1.0, 0.0, 1.0].map(scaled), 1, 1.0, &options(Monotone, Ends::Clamp));
    for time in [0.25, 0.9, 1.1, 1.75] {
        let got = sample(Kernels::fastest(), &clip, time)[0].scale.x;
        assert_within((f64::from(got) - (time - 1.0)).abs(), 1e-6, time);
    }
}
