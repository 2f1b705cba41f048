use crate::fixtures::*;

/// Round a circle of radius 2 at 30° a second.
fn path(time: f64) -> Exact {
    let heading = ry(30.0 * time + 20.0);
    Exact::rigid(heading, heading * DVec3::X * -2.0 + DVec3::Z)
}

/// The hips bob and lean on top of that, with a period of 2 seconds.
fn sway(time: f64) -> Exact {
    let (sin, cos) = (std::f64::consts::PI * time).sin_cos();
    Exact::rigid(exp(DVec3::new(0.2 * sin, 0.0, 0.1 * cos)), DVec3::Y * (1.0 + 0.1 * sin))
}

fn walk(motion: RootMotion, ends: Ends) -> Clip {
    let hips =
        |frame: u32| path(f64::from(frame) / 8.0).compose(sway(f64::from(frame) / 8.0)).narrow();
    let frames: Vec<_> = (0..=16).flat_map(|frame| [Transform::IDENTITY, hips(frame)]).collect();
    let mut options = options(Interpolation::Linear, ends);
    (options.root_motion, options.root_joint) = (motion, 1);
    clip_of(&frames, 2, 8.0, &options)
}

pub fn increment(kernels: Kernels, clip: &Clip, from: f64, to: f64) -> Transform {
    let mut out = [Transform::IDENTITY];
    kernels.root_motion(&mut out, Playback::new(&[clip], 0, &[from]), [to]).unwrap();
    out[0]
}

const GROUND: RootMotion = RootMotion::Ground(Vec3::new(0.0, 3.0, 0.0));

#[test]
fn increments_are_right_across_any_number_of_loop_points() {
    let (ground, full) = (walk(GROUND, Ends::Loop), walk(RootMotion::Full, Ends::Loop));
    for kernels in every_backend() {
        for (from, to) in [
            (0.25, 1.0),
            (1.875, 2.125),
            (2.125, 1.875),
            (0.5, 2.0),
            (-3.25, 11.5),
            (9.0, -0.125),
            (1e6, 1e6 + 0.5),
        ] {
            assert_close(increment(kernels, &ground, from, to), ground_step(from, to), 4e-6);
            let moved = sway(from).compose(increment(kernels, &full, from, to).into());
            assert_close(moved.narrow(), ground_step(from, to).compose(sway(to)), 4e-6);
        }
    }
}

fn ground_step(from: f64, to: f64) -> Exact {
    let (a, b) = (path(from), path(to));
    Exact::rigid(
        a.rotation.conjugate() * b.rotation,
        a.rotation.conjugate() * (b.translation - a.translation),
    )
}

#[test]
fn the_pose_stays_on_the_spot_and_the_steps_make_up_the_rest() {
    let kernels = Kernels::fastest();
    let (plain, ground) = (walk(RootMotion::None, Ends::Clamp), walk(GROUND, Ends::Clamp));
    let mut root = path(0.0);
    for step in 1..50 {
        let time = f64::from(step) * 0.047;
        root = root.compose(increment(kernels, &ground, time - 0.047, time).into());
        let hips = sample(kernels, &ground, time)[1];
        assert_eq!((hips.translation.x, hips.translation.z), (0.0, 0.0));
        assert_close(sample(kernels, &plain, time)[1], root.compose(hips.into()), 1e-5);
    }
    assert_eq!(increment(kernels, &plain, 0.0, 1.0), Transform::IDENTITY);
    assert_eq!(sample(kernels, &walk(RootMotion::Full, Ends::Loop), 0.3)[1], Transform::IDENTITY);
    [0.3, 0.8, 1.55]
        .into_iter()
        .for_each(|time| assert_rates_are_derivatives(kernels, &ground, time));
}

#[test]
fn tracks_have_root_motion_too() {
    let (skeleton, places) =
        (random_skeleton(&mut Random(12), 3), [Vec3::ZERO, Vec3::new(0.0, 0.0, 3.0)]);
    let tracks = [
        Track::new(0, &[0.0f32, 2.0], Keys::Translations((&places).into()), Interpolation::Linear),
        Track::new(0, &[0.0f32], Keys::Rotations((&Quat::IDENTITY).into()), Interpolation::Step),
    ];
    let mut options = ClipOptions::from(Ends::Loop);
    (options.root_motion, options.heading) = (GROUND, Heading::Absolute);
    let clip = Clip::from_tracks(&skeleton, &tracks, &options).unwrap();
    assert_close(
        increment(Kernels::fastest(), &clip, 1.5, 2001.5),
        Exact::rigid(DQuat::IDENTITY, DVec3::Z * 3000.0),
        1e-6,
    );

    let result = Kernels::fastest().root_motion(
        &mut [Transform::IDENTITY; 2],
        Playback::new(&[clip], 0, 0.0),
        [0.0, f32::NAN],
    );
    assert_fails(result, ErrorKind::NonFiniteTime, Some(1));
    options.root_joint = 3;
    assert_fails(Clip::from_tracks(&skeleton, &tracks, &options), ErrorKind::IndexOutOfRange, None);
    (options.root_joint, options.root_motion) = (0, RootMotion::Ground(Vec3::ZERO));
    assert_fails(Clip::from_tracks(&skeleton, &tracks, &options), ErrorKind::InvalidOption, None);
}

/// Clips of `path` that each take another way to their steps, and one that does not travel.
fn clips_of_each_kind() -> [Clip; 5] {
    let skeleton = Skeleton::new(&[None, Some(0)], &Transform::IDENTITY).unwrap();
    let frames = walk(GROUND, Ends::Loop);
    let cooked = frames.cook(&skeleton, 1e-5, 1.0, &Default::default()).unwrap().0;
    let times: Vec<_> = (0..=16).map(|frame| f64::from(frame) / 8.0).collect();
    let rotations: Vec<_> = times.iter().map(|&time| narrow(path(time).rotation)).collect();
    let of_tracks = |translations: quatkern::Vec3s<'_>| {
        let keys = [Keys::Rotations((&rotations).into()), Keys::Translations(translations)];
        let mut options = ClipOptions::from(Ends::Loop);
        options.root_motion = GROUND;
        let tracks = keys.map(|keys| Track::new(0, &times, keys, Interpolation::Linear));
        Clip::from_tracks(&skeleton, &tracks, &options).unwrap()
    };
    let near: Vec<_> = times.iter().map(|&time| narrow_vector(path(time).translation)).collect();
    let doubles: Vec<_> = times.iter().map(|&time| path(time).translation.to_array()).collect();
    let (of_floats, of_doubles) = (of_tracks((&near).into()), of_tracks((&doubles).into()));
    [frames, cooked, of_floats, of_doubles, walk(RootMotion::None, Ends::Loop)]
}

#[test]
fn a_step_is_the_same_among_any_neighbours() {
    let (clips, mut random) = (clips_of_each_kind(), Random(7));
    for count in [1, 7, 16, 17, 45] {
        let which: Vec<_> = (0..count).map(|_| random.below(clips.len())).collect();
        let from: Vec<_> = (0..count).map(|_| random.below(40) as f64 / 8.0 - 2.0).collect();
        let to: Vec<_> =
            from.iter().map(|from| from + random.below(9) as f64 / 8.0 - 0.25).collect();
        for kernels in every_backend() {
            let mut steps = vec![random_transforms(&mut random, 1)[0]; count + 1];
            let playback = Playback::new(&clips, &which, &from);
            kernels.root_motion(&mut steps[..count], playback, &to).unwrap();
            assert_ne!(steps[count].scale, Vec3::ONE, "it lies beyond the output");
            for own in 0..count {
                let clip = which[own];
                assert_eq!(steps[own], increment(kernels, &clips[clip], from[own], to[own]));
                let end = if clip == clips.len() - 1 { from[own] } else { to[own] };
                assert_close(steps[own], ground_step(from[own], end), 1e-5);
            }
        }
    }
}
