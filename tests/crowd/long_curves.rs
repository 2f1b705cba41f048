//! Clips whose float curves outlast their joints.

use crate::fixtures::*;
use crate::root_motion::increment;
use Interpolation::{CatmullRom, Linear};

fn skeleton() -> Skeleton {
    Skeleton::new(&[None], &Transform::IDENTITY).unwrap()
}

/// Gives the clip one curve, which rises from 0 to 1 between two times.
fn set_ramp(clip: &mut Clip, times: [f32; 2]) {
    let values = Grid::new(&[0.0f32, 1.0], 1).unwrap();
    clip.set_curves(&[CurveTrack::new(0, &times, values, Linear)]).unwrap();
}

fn curve_at<const N: usize>(kernels: Kernels, clip: &Clip, times: [f64; N]) -> [f32; N] {
    let mut values = [f32::NAN; N];
    let out = GridMut::new(&mut values, 1).unwrap();
    kernels.sample_curves(out, Playback::new(&[clip], 0, &times)).unwrap();
    values
}

/// The clip, and the clip after it has been cooked, cooked again, stored and loaded.
fn with_cooked(clip: Clip) -> [Clip; 2] {
    let cook = |clip: &Clip| clip.cook(&skeleton(), 1e-5, 1.0, &Default::default()).unwrap().0;
    let loaded = Clip::from_bytes(cook(&cook(&clip)).bytes().unwrap()).unwrap();
    [clip, loaded]
}

#[test]
fn a_face_clip_without_joint_tracks_plays_its_morph() {
    for (ends, late) in [(Ends::Clamp, 1.0), (Ends::Loop, 0.25)] {
        let mut face = Clip::from_tracks(&skeleton(), &[], &ends.into()).unwrap();
        set_ramp(&mut face, [0.0, 2.0]);
        face.set_markers(&[Marker::new(1.5, 3)]).unwrap();
        for clip in with_cooked(face) {
            for kernels in every_backend() {
                assert_eq!(curve_at(kernels, &clip, [0.5, 1.0, 1.5, 2.5]), [0.25, 0.5, 0.75, late]);
            }
            let (clips, mut room) = ([&clip], [PassedMarker::default(); 2]);
            let from = Playback::new(&clips, 0, 1.0);
            let passed = Kernels::fastest().passed_markers(&mut room, from, 2.0).unwrap();
            assert_eq!((clip.duration(), passed.len(), passed[0].time), (2.0, 1, 1.5));
        }
    }
}

/// The joint rises by 1 and travels by 3 in the first second of two.
#[test]
fn joints_and_root_motion_rest_while_the_curves_go_on() {
    let places = [[0.0f64, 0.0, 0.0], [0.0, 1.0, 3.0]];
    let floats = places.map(|place| narrow_vector(place.into()));
    for (ends, places) in [(Ends::Loop, (&floats).into()), (Ends::Clamp, (&places).into())] {
        let mut options = ClipOptions::from(ends);
        options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
        let track = Track::new(0, &[0.0f32, 1.0], Keys::Translations(places), Linear);
        let frames = Poses::new(Transforms::new(&Quat::IDENTITY, places), 1).unwrap();
        let sources = [
            Clip::from_tracks(&skeleton(), &[track], &options).unwrap(),
            Clip::from_frames(frames, 1.0, &options).unwrap(),
        ];
        let clips = sources.into_iter().flat_map(|mut clip| {
            set_ramp(&mut clip, [-1.0, 2.0]);
            with_cooked(clip)
        });
        for clip in clips {
            let loops = ends == Ends::Loop;
            assert_eq!((clip.start(), clip.duration()), (if loops { 0.0 } else { -1.0 }, 2.0));
            // The time, the height, its rate, and the distance since time 0.
            let mut cases = vec![(0.5, 0.5, 1.0, 1.5), (1.5, 1.0, 0.0, 3.0)];
            cases.push(if loops { (4.5, 0.5, 1.0, 7.5) } else { (-0.5, 0.0, 0.0, 0.0) });
            for (time, height, rate, distance) in cases {
                for kernels in every_backend() {
                    let (pose, rates) = sample_with_rates(kernels, &clip, time, true);
                    assert_close(pose[0], Exact::rigid(DQuat::IDENTITY, DVec3::Y * height), 2e-5);
                    assert_within((f64::from(rates[1][0].y) - rate).abs(), 4e-5, time);
                    let step = Exact::rigid(DQuat::IDENTITY, DVec3::Z * distance);
                    assert_close(increment(kernels, &clip, 0.0, time), step, 2e-5);
                }
            }
        }
    }
}

#[test]
fn a_chosen_stretch_stays_and_rounding_lengthens_nothing() {
    let mut options = ClipOptions::default();
    (options.start, options.duration) = (Some(0.0), Some(1.0));
    let mut cut = Clip::from_tracks(&skeleton(), &[], &options).unwrap();
    set_ramp(&mut cut, [-1.0, 3.0]);
    assert_eq!(curve_at(Kernels::fastest(), &cut, [-1.0, 3.0]), [0.25, 0.5]);

    let mut clip = clip_of(&[Transform::IDENTITY; 4], 1, 30.0, &Default::default());
    set_ramp(&mut clip, [0.0, 0.1]);
    assert_eq!(clip.duration(), 0.1);
}

#[test]
fn other_curves_shorten_a_clip_again_but_not_past_its_markers() {
    let mut clip = clip_of(&[Transform::IDENTITY; 2], 1, 1.0, &Default::default());
    set_ramp(&mut clip, [0.0, 3.0]);
    clip.set_markers(&[Marker::new(1.5, 0)]).unwrap();
    set_ramp(&mut clip, [0.0, 2.0]);
    assert_eq!(clip.duration(), 2.0);
    clip.set_curves(&[]).unwrap();
    assert_eq!(clip.duration(), 1.5);
}

/// The last key is the clip's end as a float holds it, or else it makes the clip longer.
#[test]
fn a_cubic_curve_is_smooth_over_the_seam_of_a_loop() {
    for rate in [10.0, 20.0] {
        let mut clip = clip_of(&[Transform::IDENTITY; 4], 1, rate, &Ends::Loop.into());
        let values = Grid::new(&[0.0f32, 1.0, 0.5, 0.0], 1).unwrap();
        let track = CurveTrack::new(0, &[0.0f32, 0.1, 0.2, 0.3], values, CatmullRom);
        clip.set_curves(&[track]).unwrap();
        let [before, after] = curve_at(Kernels::fastest(), &clip, [0.2999, 0.3001]);
        // The mean of the slopes on both sides is 2.5 a second.
        [-before, after]
            .into_iter()
            .for_each(|rise| assert_within((f64::from(rise) / 1e-4 - 2.5).abs(), 0.1, rise));
    }
}
