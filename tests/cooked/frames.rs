//! The tolerance is a promise, whatever the frames hold.

use crate::motion_data::{bvh, generated, recorded_clips};
use crate::support::allocations::fail_each;
use crate::truth::*;

#[test]
fn every_count_of_frames_and_joints_holds() {
    for (joints, count) in
        [(1, 1), (1, 2), (3, 3), (7, 5), (8, 8), (9, 9), (2, 10), (4, 17), (17, 34)]
    {
        Take::plain(joints, count).assert_held(TOLERANCE, 2);
    }
}

#[test]
fn a_looser_tolerance_is_smaller_and_the_report_is_true() {
    let (take, mut before) = (Take::plain(10, 40), usize::MAX);
    for tolerance in [5e-4, 0.01, 0.3, 5.0] {
        let (cooked, info) = take.assert_held(tolerance, 1);
        assert!(
            info.bytes < before && info.bytes == cooked.bytes().unwrap().len() && info.frames == 40
        );
        let got = sample(Kernels::reproducible(), &cooked, info.time);
        let there = errors(&take.skeleton, &got, &take.pose(info.time * 30.0), SKIN)[info.joint];
        assert_within((there - f64::from(info.error)).abs(), 5e-5, info);
        assert!(info.error > 0.6 * tolerance, "bits were wasted: {info:?}");
        before = info.bytes;
    }
}

#[test]
fn glitches_and_changes_of_sign_hold() {
    let mut random = Random(1);
    let take = Take::new(body(9), 40, |frame, joint, local| {
        if (frame * 7 + joint) % 23 == 0 {
            local.rotation = random.rotation();
        }
        local.rotation *= random.sign();
    });
    take.assert_held(TOLERANCE, 1);
}

#[test]
fn half_turns_from_frame_to_frame_hold_on_the_frames() {
    let take = Take::new(body(4), 12, |frame, joint, local| {
        local.rotation = if joint == 1 { ry(180.0 * frame as f64 + 10.0) } else { local.rotation };
    });
    let plain = Take::plain(4, 12).assert_held(TOLERANCE, 0).1.bytes;
    assert!(take.assert_held(TOLERANCE, 0).1.bytes < plain + 150);
}

#[test]
fn teleports_hold() {
    for distance in [3e3, 1e6, 1e12] {
        let take = Take::new(body(3), 125, |frame, joint, local| {
            if joint == 0 && frame % 4 == 2 {
                local.translation.z -= distance;
            }
        });
        take.assert_held(TOLERANCE, 0);
    }
}

#[test]
fn spinning_roots_hold() {
    for (axis, degrees) in [(DVec3::Y, 37.0), (DVec3::ONE.normalize(), -170.0), (DVec3::X, 90.0)] {
        let take = Take::new(body(6), 50, |frame, joint, local| {
            if joint == 0 {
                local.rotation =
                    DQuat::from_axis_angle(axis, f64::to_radians(degrees) * frame as f64);
            }
        });
        take.assert_held(TOLERANCE, 2);
    }
}

#[test]
fn animated_zero_and_mirrored_scales_hold() {
    let take = Take::new(body(10), 36, |frame, joint, local| {
        let wave = (frame as f64 * 0.3).sin();
        local.scale = match joint {
            0 => DVec3::new(-1.0, 1.0, 1.0),
            1 => DVec3::splat(if frame == 17 { 20.0 } else { 1.0 + 0.3 * wave }),
            3 => DVec3::new(1.5 + wave, 1.0, 0.7),
            5 => DVec3::splat(if (8..20).contains(&frame) { 0.0 } else { 1.0 }),
            8 => DVec3::new(1.0, wave, 1.0),
            _ => DVec3::ONE,
        };
    });
    let (cooked, _) = take.assert_held(TOLERANCE, 1);
    let [hidden, shown] = [0.4, 1.0].map(|time| sample(Kernels::fastest(), &cooked, time)[5].scale);
    assert_eq!((hidden, shown), (Vec3::ZERO, Vec3::ONE));
}

#[test]
fn a_long_chain_holds() {
    let parents: Vec<_> = (0..100usize).map(|joint| joint.checked_sub(1)).collect();
    Take::new(skeleton_of(&parents), 10, |_, _, _| ()).assert_held(TOLERANCE, 1);
}

#[test]
fn noise_below_the_tolerance_is_constant() {
    let (skeleton, mut random) = (body(9), Random(2));
    let mut noise = |local: &mut Exact| {
        local.translation += random.direction() * 2e-4;
        local.scale += random.direction() * 5e-7;
        local.rotation = random.near(local.rotation, 2e-6);
    };
    let clean = Take::plain(9, 60).assert_held(TOLERANCE, 0).1.bytes;
    let noisy =
        Take::new(body(9), 60, |_, _, local| noise(local)).assert_held(TOLERANCE, 0).1.bytes;
    assert!(noisy < clean + clean / 20, "{noisy} against {clean}");

    let mut resting = |count| {
        let take = Take::new(body(9), count, |_, joint, local| {
            *local = rest(&skeleton, joint);
            noise(local);
        });
        take.assert_held(TOLERANCE, 0).1.bytes
    };
    assert_eq!(resting(100), resting(1));
}

#[test]
fn each_joint_may_have_its_own_tolerance_and_skin() {
    let (take, mut options) = (Take::plain(8, 30), CookOptions::default());
    let (mut tolerances, mut skins) = ([1.0f32; 8], [0.0f32; 8]);
    (tolerances[6], skins[6]) = (0.002, 50.0);
    (options.tolerances, options.skin_distances) =
        (Some((&tolerances).into()), Some((&skins).into()));
    let (cooked, _) =
        take.clip(&Default::default()).cook(&take.skeleton, 9.0, 9.0, &options).unwrap();
    for frame in 0..30 {
        let got = sample(Kernels::fastest(), &cooked, f64::from(frame) / 30.0);
        for joint in 0..8 {
            let error = errors(&take.skeleton, &got, &take.pose(frame.into()), skins[joint])[joint];
            assert_within(error, tolerances[joint].into(), (frame, joint));
        }
    }
}

#[test]
fn a_tolerance_out_of_reach_says_what_was_reached() {
    let take = Take::plain(5, 6);
    let failure = take
        .clip(&Default::default())
        .cook(&take.skeleton, 1e-9, SKIN, &Default::default())
        .unwrap_err();
    let reached = failure.reached.unwrap();
    assert_eq!(
        (failure.kind(), failure.error.index()),
        (ErrorKind::ToleranceNotMet, Some(reached.joint))
    );
    assert!((1e-9..1e-4).contains(&reached.error), "{failure}");
}

#[test]
fn doubles_that_floats_cannot_hold_are_refused_unless_root_motion_takes_them() {
    let (skeleton, positions) = (body(1), [[5_429_380.1, 1.0, 0.0], [5_429_380.2, 1.0, 0.0]]);
    let frames = Poses::new(Transforms::new(&[Quat::IDENTITY; 2], &positions), 1).unwrap();
    let mut options = ClipOptions::default();
    let far = Clip::from_frames(frames, 1.0, &options).unwrap();
    let failure = far.cook(&skeleton, TOLERANCE, SKIN, &Default::default()).unwrap_err();
    assert!(failure.reached.unwrap().error >= 0.19, "{failure}");

    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    let (cooked, _) = cook(&Clip::from_frames(frames, 1.0, &options).unwrap(), &skeleton);
    let step = crate::playing::root_motion(Kernels::fastest(), &cooked, 0.0, 1.0);
    assert_within(step.translation.distance(DVec3::X * 0.1), 1e-3, step);
}

#[test]
fn what_doubles_lose_is_measured_in_model_space() {
    let cooked = |scale: f32, x: f64| {
        let parent = Transform { scale: [scale; 3].into(), ..Transform::IDENTITY };
        let skeleton = Skeleton::new(&[None, Some(0)], &[parent, Transform::IDENTITY]).unwrap();
        let (positions, scales) = ([[0.0; 3], [x, 0.0, 0.0]], [parent.scale, Vec3::ONE]);
        let pose = Transforms {
            scales: (&scales).into(),
            ..Transforms::new(&[Quat::IDENTITY; 2], &positions)
        };
        let clip = Clip::from_frames(Poses::new(pose, 2).unwrap(), 1.0, &Default::default());
        clip.unwrap().cook(&skeleton, 1e-4, 0.0, &Default::default()).map(|(_, info)| info.error)
    };
    assert_within((cooked(0.01, 10_000.000_4).unwrap() - 4e-6).abs().into(), 1e-8, "shrunk");
    let reached = cooked(100.0, 1_000.000_03).unwrap_err().reached.unwrap();
    assert_within((reached.error - 3e-3).abs().into(), 1e-6, reached);
}

#[test]
fn the_tolerance_holds_all_the_way_round_a_glitch() {
    // Their errors peak off the middle of a turn, and in the later ones it is almost half a turn.
    let wide = [33, 50, 130, 206].map(|seed| (seed, 0.8, 1.3));
    for (seed, least, most) in wide.into_iter().chain([110, 236, 295].map(|seed| (seed, 1.3, 1.55)))
    {
        let mut random = Random(seed);
        let take = Take::new(skeleton_of(&[None, Some(0), Some(1)]), 70, |frame, _, local| {
            if frame % 3 == 0 && random.below(3) == 0 {
                local.rotation *= exp(random.direction() * random.uniform(least, most));
            }
        });
        take.assert_held(TOLERANCE, 7);
    }
}

#[test]
fn a_root_that_steps_holds_its_heading_and_cooks_as_it_plays() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let times: Vec<_> = (0..=30).map(|frame| f64::from(frame) / 30.0).collect();
    let ways: [(&dyn Fn(f64) -> DQuat, _); 3] = [
        (&|t| rz(3.0) * rx(180.0 * t), Ends::Clamp),
        (&|t| rz(3.0) * rx(360.0 * t), Ends::Clamp),
        (&|t| ry(60.0 * t), Ends::Loop),
    ];
    for (rotation, ends) in ways {
        let mut options = options(Interpolation::Step, ends);
        options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
        options.close_heading = ends == Ends::Loop;
        let key = |&time: &f64| Exact::rigid(rotation(time), DVec3::Z * 100.0 * time).narrow();
        let frames: Vec<_> = times.iter().map(key).collect();
        let all = Transforms::from(&frames);
        let tracks = [Keys::Rotations(all.rotations), Keys::Translations(all.translations)]
            .map(|keys| Track::new(0, &times, keys, Interpolation::Step));
        let of_tracks = Clip::from_tracks(&skeleton, &tracks, &options).unwrap();
        for source in [clip_of(&frames, 1, 30.0, &options), of_tracks] {
            let (cooked, _) = cook(&source, &skeleton);
            assert_follows(&skeleton, &source, &cooked);
            let step =
                |clip, from, to| crate::playing::root_motion(Kernels::fastest(), clip, from, to);
            for &time in &times {
                assert_close(
                    step(&source, time, time + 0.03).narrow(),
                    Transform::IDENTITY.into(),
                    1e-6,
                );
                let [wanted, got] = [&source, &cooked].map(|clip| step(clip, 0.0, time + 1.01));
                assert_within(error(&skeleton, &[got.narrow()], &[wanted]), 0.1, (ends, time));
            }
        }
    }
}

#[test]
fn bad_arguments_are_named() {
    let take = Take::plain(3, 2);
    let (clip, mut options) = (take.clip(&Default::default()), CookOptions::default());
    let cook = |skeleton: &Skeleton, tolerance, skin, options: &CookOptions<'_>| {
        clip.cook(skeleton, tolerance, skin, options).map_err(quatkern::Error::from)
    };
    assert_fails(cook(&body(4), 1.0, 1.0, &options), ErrorKind::JointCountMismatch, None);
    for (tolerance, skin) in
        [(0.0, 1.0), (-1.0, 1.0), (f32::NAN, 1.0), (1.0, -1.0), (1.0, f32::INFINITY)]
    {
        assert_fails(
            cook(&take.skeleton, tolerance, skin, &options),
            ErrorKind::InvalidOption,
            Some(0),
        );
    }
    options.max_rate = f64::NAN;
    assert_fails(cook(&take.skeleton, 1.0, 1.0, &options), ErrorKind::InvalidOption, None);
    options.tolerances = Some((&[1.0f32, 1.0]).into());
    assert_fails(cook(&take.skeleton, 1.0, 1.0, &options), ErrorKind::LengthMismatch, None);
    assert_fails(clip.bytes(), ErrorKind::NotCooked, None);
}

#[test]
fn no_memory_is_an_error() {
    let cook = |clip: &Clip, tolerance| {
        let skeleton = body(clip.joint_count());
        let cook = || clip.cook(&skeleton, tolerance, SKIN, &Default::default());
        fail_each(0, ErrorKind::OutOfMemory, || cook().map_err(|error| error.kind())).0
    };
    cook(&Take::plain(1, 3).clip(&options(Interpolation::Step, Ends::Clamp)), 0.1);
    let cooked = cook(&crate::storing::everything(2, 3).1, 1e5);
    let load = || Clip::from_bytes(cooked.bytes().unwrap()).map_err(|error| error.kind());
    assert_eq!(fail_each(0, ErrorKind::OutOfMemory, load).bytes(), cooked.bytes());
}

/// In centimetres, from a motion whose unit is this many.
fn assert_shrinks(motion: &crate::motion_data::motion::Motion, unit: f32, times: usize) {
    let (skeleton, source) = (
        crate::rig::skeleton(motion).unwrap(),
        crate::rig::clip(motion, &Default::default()).unwrap(),
    );
    let (cooked, _) =
        source.cook(&skeleton, TOLERANCE / unit, SKIN / unit, &Default::default()).unwrap();
    assert!(cooked.size() * times < source.size(), "{} of {}", cooked.size(), source.size());
    for position in 0..3 * motion.frame_count() {
        let time = position as f64 / 3.0 * motion.frame_time;
        let [wanted, got] = [&source, &cooked].map(|clip| sample(Kernels::fastest(), clip, time));
        let error = crate::support::worst(errors(&skeleton, &got, &exact(&wanted), SKIN / unit));
        assert_within(error * f64::from(unit), TOLERANCE.into(), time);
    }
}

#[test]
fn a_generated_walk_shrinks() {
    assert_shrinks(&generated::walk(), 100.0, 4);
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn recorded_motion_shrinks() {
    for path in recorded_clips().into_iter().filter(|path| path.parent().unwrap().ends_with("cmu"))
    {
        assert_shrinks(&bvh::read(path).unwrap(), 5.6444, 5);
    }
}
