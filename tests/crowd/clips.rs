//! Evenly sampled clips.

use crate::fixtures::*;
use Interpolation::{CatmullRom, GltfCubic, Linear, Step};

#[test]
fn linear_is_slerp_for_steps_of_any_size() {
    let mut random = Random(3);
    for (joints, step) in [(1, 0.01), (22, 0.3), (31, 0.85), (64, 3.1)] {
        let frames = random_frames(&mut random, 9, joints, step);
        let clip = clip_of(&frames, joints, 30.0, &ClipOptions::default());
        for _ in 0..60 {
            let position = random.uniform(-0.5, 8.5);
            let frame = (position.max(0.0) as usize).min(7);
            let poses = every_backend().map(|kernels| sample(kernels, &clip, position / 30.0));
            for joint in 0..joints {
                let [a, b] =
                    [frame, frame + 1].map(|frame| Exact::from(frames[frame * joints + joint]));
                let wanted = a.towards(b, (position - frame as f64).clamp(0.0, 1.0));
                poses.iter().for_each(|pose| assert_close(pose[joint], wanted, 1e-6));
            }
            assert!(poses[1..].iter().all(|pose| bits(pose) == bits(&poses[1])));
        }
    }
}

#[test]
fn every_interpolation_passes_through_its_keys() {
    let frames = random_frames(&mut Random(4), 31, 19, 0.5);
    for (interpolation, kernels) in
        [Step, Linear, CatmullRom].into_iter().flat_map(|i| every_backend().map(|k| (i, k)))
    {
        let clip = clip_of(&frames, 19, 30.0, &options(interpolation, Ends::Clamp));
        for (frame, keys) in frames.chunks(19).enumerate() {
            let time = if interpolation == Step {
                f64::from(frame as f32 / 30.0)
            } else {
                frame as f64 / 30.0
            };
            sample(kernels, &clip, time)
                .into_iter()
                .zip(keys)
                .for_each(|(got, &key)| assert_close(got, key.into(), 1e-6));
            if interpolation == Step {
                assert_eq!(sample(kernels, &clip, time + 0.033), sample(kernels, &clip, time));
            }
        }
    }
}

#[test]
fn catmull_rom_matches_its_check_values() {
    let keys = [(0.0, 1.0), (40.0, 2.0), (80.0, 8.0), (120.0, 4.0)];
    let frames = keys.map(|(degrees, scale): (f64, f64)| {
        let translation = DVec3::X * (degrees / 40.0).powi(2);
        Exact {
            rotation: rz(degrees) * (scale - 5.0).signum(),
            translation,
            scale: DVec3::new(scale, -scale, 0.0),
        }
        .narrow()
    });
    let clip = clip_of(&frames, 1, 1.0, &options(CatmullRom, Ends::Clamp));
    for kernels in every_backend() {
        let (pose, rates) = sample_with_rates(kernels, &clip, 1.5, true);
        // The axes that have no logarithm take the plain cubic.
        let scale = DVec3::new(4.362031, -5.3125, 0.0);
        assert_close(
            pose[0],
            Exact { rotation: rz(60.0), translation: DVec3::X * 2.25, scale },
            1e-6,
        );
        assert_within((f64::from(rates[2][0].x / pose[0].scale.x) - 1.732868).abs(), 3e-6, rates);
    }
}

#[test]
fn velocities_are_derivatives_and_stop_at_clamped_ends() {
    let frames = random_frames(&mut Random(5), 6, 27, 1.0);
    for interpolation in [Step, Linear, CatmullRom] {
        let clip = clip_of(&frames, 27, 2.0, &options(interpolation, Ends::Clamp));
        for kernels in every_backend() {
            for time in [-1.0, 0.1, 0.7, 1.3, 2.45, 9.0] {
                assert_rates_are_derivatives(kernels, &clip, time);
            }
        }
        let poses =
            reproducible_backends().map(|kernels| sample_with_rates(kernels, &clip, 0.7, true));
        assert!(poses.iter().all(|pose| *pose == poses[0]));
    }
}

#[test]
fn a_cubic_loop_is_smooth_at_its_seam() {
    let mut frames = random_frames(&mut Random(6), 5, 9, 0.5);
    frames.extend_from_within(..9);
    let clip = clip_of(&frames, 9, 1.0, &options(CatmullRom, Ends::Loop));
    let [before, after] = [-1e-6, 1e-6]
        .map(|time| sample_with_rates(Kernels::fastest(), &clip, time, true).1.concat());
    for (before, after) in before.into_iter().zip(after) {
        assert_within(wide_vector(before).distance(wide_vector(after)), 2e-5, (before, after));
    }
}

#[test]
fn a_loop_repeats_for_any_clock() {
    let clip = clip_of(&random_frames(&mut Random(7), 9, 5, 0.5), 5, 4.0, &Ends::Loop.into());
    let kernels = Kernels::fastest();
    for laps in [1.0, -1.0, -7.0, 1e6, 8e8, -3e12] {
        for time in [0.0, 0.375, 1.875] {
            assert_eq!(sample(kernels, &clip, time + 2.0 * laps), sample(kernels, &clip, time));
        }
    }
    for time in [f64::MAX, f64::MIN, -1e-300] {
        assert!(sample(kernels, &clip, time).iter().all(|joint| joint.rotation.w.is_finite()));
    }
}

#[test]
fn one_frame_is_a_still_pose() {
    let pose = random_transforms(&mut Random(8), 11);
    for interpolation in [Step, Linear, CatmullRom] {
        let clip = clip_of(&pose, 11, 30.0, &options(interpolation, Ends::Loop));
        let still = [(); 3].map(|()| vec![Vec3::ZERO; 11]);
        assert_eq!(sample_with_rates(Kernels::fastest(), &clip, 3.0, true), (pose.clone(), still));
    }
}

#[test]
fn gltf_cubic_frames_use_their_tangents() {
    let frames = [Transform::IDENTITY; 2];
    let slope = |x| Transform {
        scale: Vec3::ZERO,
        ..Transform::new(Quat::new(0.0, 0.0, 0.0, 0.0), Vec3::new(x, 0.0, 0.0))
    };
    let (arriving, leaving) = ([slope(9.0), slope(-2.0)], [slope(1.0), slope(9.0)]);
    let mut cubic: ClipOptions<'_> = options(GltfCubic, Ends::Clamp);
    assert_fails(
        Clip::from_frames(Poses::new(&frames, 1).unwrap(), 0.5, &cubic),
        ErrorKind::InvalidOption,
        None,
    );
    [cubic.arriving_tangents, cubic.leaving_tangents] =
        [&arriving, &leaving].map(|tangents| Poses::new(tangents, 1).ok());
    let pose = sample(Kernels::fastest(), &clip_of(&frames, 1, 0.5, &cubic), 1.0);
    assert_close(pose[0], Exact::rigid(DQuat::IDENTITY, DVec3::X * 0.75), 1e-7);
}

#[test]
fn bad_frames_are_refused() {
    let mut frames = vec![Transform::IDENTITY; 30];
    let build = |frames: &[Transform], rate, interpolation| {
        Clip::from_frames(Poses::new(frames, 10)?, rate, &options(interpolation, Ends::Clamp))
    };
    assert_fails(build(&[], 30.0, Linear), ErrorKind::Empty, None);
    assert_fails(build(&frames, 30.0, Interpolation::Squad), ErrorKind::InvalidOption, None);
    for rate in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_fails(build(&frames, rate, Linear), ErrorKind::InvalidOption, None);
    }
    frames[29].translation.z = f32::NAN;
    assert_fails(build(&frames, 30.0, Linear), ErrorKind::NonFinite, Some(9));
}

#[test]
fn a_bad_character_is_named_before_anything_is_written() {
    let clips = [2, 3].map(|joints| {
        clip_of(&random_transforms(&mut Random(9), joints), joints, 1.0, &Default::default())
    });
    for (indices, times, kind) in [
        ([0u8, 0, 2], [0.0, 0.0, 0.0], ErrorKind::ClipOutOfRange),
        ([0, 0, 1], [0.0, 0.0, 0.0], ErrorKind::JointCountMismatch),
        ([0, 0, 0], [0.0, 0.0, f32::NAN], ErrorKind::NonFiniteTime),
        ([0, 0, 0], [0.0, 0.0, f32::INFINITY], ErrorKind::NonFiniteTime),
    ] {
        let (playback, skeleton) =
            (Playback::new(&clips, &indices, &times), random_skeleton(&mut Random(9), 2));
        let untouched = poses_from(3, 2, |out| {
            let (kernels, scratch) = (Kernels::fastest(), &mut scratch(2, 1));
            assert_fails(kernels.sample(out, None, playback, scratch), kind, Some(2));
            assert_fails(
                kernels.blend(
                    out,
                    &skeleton,
                    &[Layer::new(playback)],
                    &Default::default(),
                    scratch,
                ),
                kind,
                Some(2),
            );
            Ok(())
        });
        assert_eq!(untouched, [Transform::IDENTITY; 6]);
    }
}

#[test]
fn an_index_that_changes_during_a_call_is_an_error() {
    let frames = random_frames(&mut Random(8), 2, 20, 0.1);
    let clips = [1, 20].map(|joints| {
        Clip::from_frames(Poses::new(&frames, joints).unwrap(), 1.0, &Default::default()).unwrap()
    });
    let (reads, mut out) = ([std::cell::Cell::new(0)], [Transform::IDENTITY]);
    let playback = Playback::new(&clips, Indices::field(&reads, |count| count.replace(1)), 0.5);
    let out = PosesMut::new(&mut out, 1).unwrap();
    let result = Kernels::fastest().sample(out, None, playback, &mut scratch(1, 0));
    assert_fails(result, ErrorKind::JointCountMismatch, Some(0));
}
