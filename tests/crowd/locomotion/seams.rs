use crate::fixtures::*;
use crate::root_motion::increment;
use crate::support::allocations;

fn closing(interpolation: Interpolation) -> ClipOptions<'static> {
    let mut options = options(interpolation, Ends::Clamp);
    options.close_loop = true;
    options
}

/// `closed` is `open` with the difference from its end to its start spread evenly.
#[track_caller]
fn assert_spread(open: &Clip, closed: &Clip, times: impl Iterator<Item = f64>, bound: f64) {
    let at = |clip, time| sample(Kernels::fastest(), clip, time);
    let (start, end) = (at(open, open.start()), at(open, open.duration()));
    for time in times {
        let share = (time - open.start()) / (open.duration() - open.start());
        for (joint, (&was, &is)) in at(open, time).iter().zip(&at(closed, time)).enumerate() {
            let [was, start, end] = [was, start[joint], end[joint]].map(Exact::from);
            let wanted = Exact {
                rotation: was.rotation * exp(log_between(end.rotation, start.rotation) * share),
                translation: was.translation + (start.translation - end.translation) * share,
                scale: was.scale + (start.scale - end.scale) * share,
            };
            assert_close(is, wanted, bound);
        }
    }
}

#[test]
fn frames_share_the_difference_evenly() {
    let frames = random_frames(&mut Random(1), 9, 19, 0.4);
    for interpolation in [Interpolation::Linear, Interpolation::CatmullRom] {
        let open = clip_of(&frames, 19, 4.0, &options(interpolation, Ends::Clamp));
        let closed = allocations::fail_each(0, ErrorKind::OutOfMemory, || {
            Clip::from_frames(Poses::new(&frames, 19).unwrap(), 4.0, &closing(interpolation))
                .map_err(|error| error.kind())
        });
        assert_spread(&open, &closed, (0..9).map(|frame| f64::from(frame) / 4.0), 2e-6);
        assert_eq!(open.size(), closed.size(), "channels that never change stay so");
    }
    let [open, closed] = [options(Interpolation::Step, Ends::Clamp), closing(Interpolation::Step)]
        .map(|options| sample(Kernels::fastest(), &clip_of(&frames, 19, 4.0, &options), 2.0));
    assert_eq!(open, closed);
}

#[test]
fn tracks_close_with_their_tangents_and_over_any_stretch() {
    let (random, times) =
        (&mut Random(2), (0..21).map(|key| f64::from(key) * 0.1).collect::<Vec<_>>());
    let skeleton = random_skeleton(random, 2);
    let turn = |time: f64| rx(40.0 * time) * ry(25.0 * time.sin());
    let tangent = |time: f64| (turn(time + 1e-6) - turn(time - 1e-6)) / 2e-6;
    let cubic: Vec<_> =
        times.iter().flat_map(|&t| [tangent(t), turn(t), tangent(t)]).map(narrow).collect();
    let linear: Vec<_> = times.iter().map(|&time| narrow(turn(time))).collect();
    let places: Vec<_> = (0..63).map(|_| narrow_vector(random.direction())).collect();
    let tracks = [
        Track::new(0, &times, Keys::Rotations((&cubic).into()), Interpolation::GltfCubic),
        Track::new(0, &times, Keys::Translations((&places).into()), Interpolation::GltfCubic),
        Track::new(1, &times, Keys::Rotations((&linear).into()), Interpolation::Linear),
        Track::new(1, &times, Keys::Scales((&places[..21]).into()), Interpolation::Linear),
    ];
    for (start, end) in [(0.0, 2.0), (0.33, 1.57)] {
        let [open, closed] = [false, true].map(|close| {
            let mut options = ClipOptions::default();
            (options.close_loop, options.start, options.duration) = (close, Some(start), Some(end));
            Clip::from_tracks(&skeleton, &tracks, &options).unwrap()
        });
        assert_spread(
            &open,
            &closed,
            (0..=17).map(|i| start + (end - start) * f64::from(i) / 17.0),
            2e-3,
        );
        let [first, last] = [start, end].map(|time| sample(Kernels::fastest(), &closed, time));
        (0..2).for_each(|joint| assert_close(last[joint], first[joint].into(), 2e-5));
    }
}

#[test]
fn a_cut_between_distant_keys_is_closed() {
    let (skeleton, times) =
        (Skeleton::new(&[None], &Transform::IDENTITY).unwrap(), [0.0, 1.0, 2.0]);
    let mut options = ClipOptions::from(Ends::Loop);
    (options.close_loop, options.start, options.duration) = (true, Some(0.5), Some(1.5));
    for degrees in [45.0, 90.0] {
        let keys = [DQuat::IDENTITY, rx(degrees), ry(degrees)].map(narrow);
        for interpolation in [Interpolation::Linear, Interpolation::CatmullRom] {
            let track = Track::new(0, &times, Keys::Rotations((&keys).into()), interpolation);
            let clip = Clip::from_tracks(&skeleton, &[track], &options).unwrap();
            let [first, last] =
                [0.5, 1.5 - 1e-9].map(|time| sample(Kernels::fastest(), &clip, time));
            assert_close(last[0], first[0].into(), 2e-6);
        }
    }
}

#[test]
fn each_joint_of_a_cut_is_closed_or_named() {
    let skeleton = Skeleton::new(&[None, Some(0)], &Transform::IDENTITY).unwrap();
    let (times, turns) = ([0.0, 1.0, 2.0], [DQuat::IDENTITY, rx(90.0), ry(90.0)].map(narrow));
    let mut closed = 0;
    for sizes in [[0.5, 2.0, 1.0], [0.5, 1.0, 1.0], [1.0, 1.1, 1.3]] {
        for (start, end) in [(0.5, 1.5), (0.75, 1.25), (0.25, 0.5)] {
            let (mut options, scales) = (ClipOptions::default(), sizes.map(|size: f32| [size; 3]));
            (options.close_loop, options.start, options.duration) = (true, Some(start), Some(end));
            let tracks = [
                Track::new(0, &times, Keys::Rotations((&turns).into()), Interpolation::Linear),
                Track::new(1, &times, Keys::Scales((&scales).into()), Interpolation::CatmullRom),
            ];
            let clip = Clip::from_tracks(&skeleton, &tracks, &options);
            let Ok(clip) = clip else {
                assert_fails(clip, ErrorKind::NotACycle, Some(1));
                continue;
            };
            let [first, last] = [start, end].map(|time| sample(Kernels::fastest(), &clip, time));
            (0..2).for_each(|joint| assert_close(last[joint], first[joint].into(), 1e-5));
            closed += 1;
        }
    }
    assert!(closed >= 6, "{closed}");
}

#[test]
fn a_clamped_clip_that_ends_upside_down_is_closed() {
    let mut options = ClipOptions::default();
    (options.close_loop, options.root_motion) =
        (true, RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0)));
    for (from, turn) in [(150.0, 200.0), (170.0, 360.0), (20.0, 150.0)] {
        let root =
            |t: f64| Exact::rigid(ry(70.0 * t) * rz(20.0 * t) * rx(from + turn * t), DVec3::Z * t);
        let frames: Vec<_> = (0..=30).map(|frame| root(f64::from(frame) / 30.0).narrow()).collect();
        let clip = clip_of(&frames, 1, 30.0, &options);
        let [first, last] = [0.0, 1.0].map(|time| sample(Kernels::fastest(), &clip, time)[0]);
        assert_close(last, first.into(), 1e-5);
    }
}

#[test]
fn root_motion_survives_under_a_scaled_and_moving_parent() {
    let (kernels, skeleton) =
        (Kernels::fastest(), Skeleton::new(&[None, Some(0)], &Transform::IDENTITY).unwrap());
    for (drift, mirror) in [(0.0, 1.0), (1.0, 1.0), (0.0, -1.0)] {
        let pose = |frame: u32| {
            let time = f64::from(frame) / 8.0;
            let parent = Exact::rigid(
                ry(15.0 * drift * time) * rx(10.0),
                DVec3::new(1.0, 0.1, 0.0) * drift * time,
            );
            let hips = Exact::rigid(
                ry(30.0 * time) * rz(9.0 * time),
                DVec3::new(0.0, 90.0 + 4.0 * time, 120.0 * time),
            );
            [Exact { scale: DVec3::new(mirror, 1.0, 1.0) * 0.01, ..parent }.narrow(), hips.narrow()]
        };
        let frames: Vec<_> = (0..=8).flat_map(pose).collect();
        let [open, closed] = [false, true].map(|close| {
            let mut options: ClipOptions<'_> = ClipOptions::default();
            (options.close_loop, options.root_joint, options.skeleton) =
                (close, 1, Some(&skeleton));
            options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
            clip_of(&frames, 2, 8.0, &options)
        });
        assert_close(
            increment(kernels, &closed, 0.0, 1.0),
            increment(kernels, &open, 0.0, 1.0).into(),
            4e-6,
        );
        let hips = |clip, time| {
            let pose = sample(kernels, clip, time);
            Exact::from(pose[0]).matrix() * Exact::from(pose[1]).matrix()
        };
        assert_within(matrix_error(hips(&closed, 1.0), hips(&open, 0.0)), 4e-6, (drift, mirror));
        assert!(matrix_error(hips(&open, 1.0), hips(&open, 0.0)) > 0.01);
    }
}

#[test]
fn positions_in_doubles_close_as_doubles() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let places = [[5e6f64, 0.0, 0.0], [5e6 + 0.1, 0.0, 0.0], [5e6 + 0.02, 0.0, 0.0]];
    let (options, rotations) =
        (closing(Interpolation::Linear), Grid::new(&[Quat::IDENTITY; 3], 1).unwrap());
    let track = Track::new(
        0,
        &[0.0f32, 1.0, 2.0],
        Keys::Translations((&places).into()),
        Interpolation::Linear,
    );
    let clips = [
        Clip::from_rotations(&skeleton, rotations, Some((&places).into()), 1.0, &options).unwrap(),
        Clip::from_tracks(&skeleton, &[track], &options).unwrap(),
    ];
    let (mut turns, mut got) = ([Quat::IDENTITY; 4], [[0.0f64; 3]; 4]);
    let out = PosesMut::new(TransformsMut::new(&mut turns, &mut got), 1).unwrap();
    let playback = Playback::new(&clips, &[0u8, 0, 1, 1], &[1.0f32, 2.0, 1.0, 2.0]);
    Kernels::fastest().sample(out, None, playback, &mut scratch(1, 0)).unwrap();
    for (got, wanted) in got.iter().zip([0.09, 0.0, 0.09, 0.0]) {
        assert_within((got[0] - 5e6 - wanted).abs(), 1e-8, got);
    }
}
