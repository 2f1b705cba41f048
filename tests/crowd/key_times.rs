//! What clips and `resample` show at the times of their keys.

use crate::fixtures::*;
use Interpolation::{CatmullRom, Linear, Step};
use quatkern::{Floats, ResampleOptions};

fn lone_joint() -> Skeleton {
    Skeleton::new(&[None], &Transform::IDENTITY).unwrap()
}

fn played(clip: &Clip, times: Floats<'_>) -> Vec<f32> {
    let (clips, scratch) = ([clip], &mut scratch(1, 0));
    let poses = poses_from(times.count().unwrap(), 1, |out| {
        Kernels::fastest().sample(out, None, Playback::new(&clips, 0, times), scratch)
    });
    poses.iter().map(|pose| pose.translation.x).collect()
}

/// Times as doubles and as floats.
struct Clocks(Vec<f64>, Vec<f32>);

impl Clocks {
    fn new(times: impl Iterator<Item = f64> + Clone) -> Self {
        Self(times.clone().collect(), times.map(|time| time as f32).collect())
    }

    fn both(&self) -> [Floats<'_>; 2] {
        [(&self.0).into(), (&self.1).into()]
    }
}

#[test]
fn steps_show_their_key_for_every_kind_of_clip_and_clock() {
    for (count, rate) in [(300, 30.0), (301, 30.0), (50, 24.0), (77, 30000.0 / 1001.0)] {
        let places: Vec<_> = (0..count).map(|key| Vec3::new(key as f32, 0.0, 0.0)).collect();
        let frames: Vec<_> = places.iter().map(|&p| Transform::new(Quat::IDENTITY, p)).collect();
        let key_times = Clocks::new((0..count).map(|key| f64::from(key) / rate));
        let laps = [0, 1, 2, 7, 100, -1, -3].map(|lap| (Ends::Loop, lap, count - 1));
        for (ends, lap, shown) in [(Ends::Clamp, 0, count)].into_iter().chain(laps) {
            let wanted: Vec<_> = (0..shown).map(|key| key as f32).collect();
            // At each key, and shortly before the next.
            for late in [0.0, 0.98] {
                let time = |key| (f64::from(key + lap * (count - 1)) + late) / rate;
                for clock in Clocks::new((0..shown).map(time)).both() {
                    let what = (count, ends, lap, late);
                    let clip = clip_of(&frames, 1, rate, &options(Step, ends));
                    assert_eq!(played(&clip, clock), wanted, "frames, {what:?}");
                    for times in key_times.both() {
                        let track =
                            Track::new(0, times, Keys::Translations((&places).into()), Step);
                        let clip = Clip::from_tracks(&lone_joint(), &[track], &ends.into());
                        assert_eq!(played(&clip.unwrap(), clock), wanted, "tracks, {what:?}");
                        let mut out = vec![Vec3::ZERO; wanted.len()];
                        let options = ResampleOptions::from(Step).with_ends(ends);
                        Kernels::fastest()
                            .resample_vectors(&mut out, None, times, &places, clock, &options)
                            .unwrap();
                        assert_eq!(out, places[..out.len()], "resample, {what:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn steps_one_float_apart_each_show() {
    let (times, places) = ([0.0, 1.0, 1f32.next_up(), 2.0], [0.0, 1.0, 2.0, 3.0].map(|x| [x; 3]));
    let track = Track::new(0, &times, Keys::Translations((&places).into()), Step);
    let clip = Clip::from_tracks(&lone_joint(), &[track], &Default::default()).unwrap();
    assert_eq!(played(&clip, (&times).into()), [0.0, 1.0, 2.0, 3.0]);
}

#[test]
fn a_clip_plays_its_keys_before_time_0_and_tells_its_start() {
    let times = [-1.0f32, 0.0, 2.0];
    let places = times.map(|time| Vec3::new(time, 0.0, 0.0));
    let build = |interpolation, ends, start| {
        let mut options = ClipOptions::from(ends);
        options.start = start;
        let track = Track::new(0, &times, Keys::Translations((&places).into()), interpolation);
        Clip::from_tracks(&lone_joint(), &[track], &options)
    };
    for interpolation in [Linear, CatmullRom] {
        for (ends, given, start, wanted) in [
            (Ends::Clamp, None, -1.0, [-1.0, -0.5, 2.0]),
            (Ends::Clamp, Some(0.5), 0.5, [0.5, 0.5, 2.0]),
            (Ends::Loop, None, 0.0, [1.0, 1.5, 0.5]),
            (Ends::Loop, Some(-1.0), -1.0, [0.0, -0.5, -0.5]),
        ] {
            let clip = build(interpolation, ends, given).unwrap();
            assert_eq!((clip.start(), clip.duration()), (start, 2.0));
            for (got, wanted) in played(&clip, (&[-3.0, -0.5, 2.5]).into()).into_iter().zip(wanted)
            {
                assert_within((f64::from(got) - wanted).abs(), 1e-6, (ends, given, got));
            }
        }
    }
    for start in [2.5, f64::NAN, f64::NEG_INFINITY] {
        assert_fails(build(Linear, Ends::Loop, Some(start)), ErrorKind::InvalidOption, None);
    }
}
