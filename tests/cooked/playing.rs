//! A cooked clip works wherever a clip does.

use crate::support::allocations;
use crate::travelling::{sparse_traveller, uneven_tumble};
use crate::truth::*;

pub fn root_motion(kernels: Kernels, clip: &Clip, from: f64, to: f64) -> Exact {
    let mut out = [Transform::IDENTITY];
    kernels.root_motion(&mut out, Playback::new(&[clip], 0, &[from]), [to]).unwrap();
    out[0].into()
}

fn blend(kernels: Kernels, skeleton: &Skeleton, layers: &[Layer<'_>]) -> Vec<Transform> {
    let (joints, mut out) =
        (skeleton.joint_count(), vec![Transform::IDENTITY; 2 * skeleton.joint_count()]);
    let (poses, mut memory) =
        (PosesMut::new(&mut out, joints).unwrap(), scratch(joints, layers.len()));
    let call = || kernels.blend(poses, skeleton, layers, &Default::default(), &mut memory).unwrap();
    assert_eq!(allocations::during(call), 0);
    out.split_off(joints)
}

#[test]
fn the_reproducible_back_ends_decode_the_same_bits() {
    let (skeleton, source) = crate::storing::everything(11, 20);
    for tolerance in [5e-4, 0.1] {
        let (cooked, _) = source.cook(&skeleton, tolerance, SKIN, &Default::default()).unwrap();
        for time in (0..90).map(|step| f64::from(step) * 0.013 - 0.2) {
            let all = reproducible_backends().map(|kernels| {
                let (pose, rates) = sample_with_rates(kernels, &cooked, time, true);
                [bits(&pose), bits(&rates.concat())]
            });
            assert!(all.iter().all(|bits| *bits == all[0]), "at {time}");
        }
    }
}

#[test]
fn velocities_are_derivatives_and_rest_beyond_the_ends() {
    let take = Take::new(body(9), 12, |frame, _, local| local.scale.y += frame as f64 * 0.01);
    let (cooked, _) = take.assert_held(TOLERANCE, 0);
    for kernels in every_backend() {
        (0..11).for_each(|frame| {
            assert_rates_are_derivatives(kernels, &cooked, (f64::from(frame) + 0.4) / 30.0)
        });
        assert!(
            sample_with_rates(kernels, &cooked, 5.0, true)
                .1
                .concat()
                .iter()
                .all(|&rate| rate == Vec3::ZERO)
        );
    }
}

#[test]
fn cooked_clips_blend_with_each_other_and_with_frames() {
    let plain = Take::plain(12, 20);
    let scaled =
        Take::new(body(12), 20, |_, joint, local| local.scale *= 1.0 + 0.01 * joint as f64);
    let sources = [&plain, &scaled].map(|take| take.clip(&Ends::Loop.into()));
    let cooked = sources.each_ref().map(|clip| cook(clip, &plain.skeleton).0);
    let clips = [&sources[0], &sources[1], &cooked[0], &cooked[1]];
    let mask: Vec<f32> = (0..12).map(|joint| f32::from(joint > 5)).collect();
    for kernels in every_backend() {
        for (a, b) in [(2, 2), (2, 3), (3, 2), (0, 2), (2, 1)] {
            for (mode, bound) in [(LayerMode::Blend, 2.0), (LayerMode::Override, 4.0)] {
                let [wanted, got] = [(a % 2, b % 2), (a, b)].map(|(a, b): (usize, usize)| {
                    let mut second = Layer::new(Playback::new(&clips, b, 7.31f32)).with_mode(mode);
                    if mode == LayerMode::Override {
                        second = second.with_mask(&mask);
                    }
                    blend(
                        kernels,
                        &plain.skeleton,
                        &[Layer::new(Playback::new(&clips, a, 0.2f32)), second],
                    )
                });
                assert_within(
                    error(&plain.skeleton, &got, &exact(&wanted)),
                    bound * 0.01,
                    (a, b, mode),
                );
            }
        }
    }
}

#[test]
fn differences_hold_on_the_poses_that_they_are_added_to() {
    let (base, skeleton) = (Take::plain(12, 20), body(12));
    let differences = Take::new(body(12), 20, |_, joint, local| {
        *local =
            Exact::rigid(rest(&skeleton, joint).rotation.conjugate() * local.rotation, DVec3::ZERO);
    });
    let clips = [
        base.clip(&Default::default()),
        differences.clip(&Default::default()),
        differences.assert_held(TOLERANCE, 1).0,
    ];
    for time in (0..20).map(|step| step as f32 * 0.031) {
        let [wanted, got] = [1, 2].map(|clip| {
            let added = Layer::new(Playback::new(&clips, clip, time))
                .with_mode(LayerMode::Additive(Frame::Body));
            blend(
                Kernels::fastest(),
                &skeleton,
                &[Layer::new(Playback::new(&clips, 0, 0.4f32)), added],
            )
        });
        assert_within(error(&skeleton, &got, &exact(&wanted)), 0.015, time);
    }
}

#[test]
fn root_motion_and_its_options_survive() {
    let take = Take::plain(6, 31);
    let ground = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    for (motion, heading, joint, extras) in [
        (RootMotion::Full, Heading::Absolute, 0, false),
        (ground, Heading::FromFirstFrame, 0, false),
        (ground, Heading::FromRest, 1, true),
        (ground, Heading::None, 0, false),
    ] {
        let mut options = ClipOptions::from(Ends::Loop);
        (options.root_motion, options.heading, options.root_joint) = (motion, heading, joint);
        (options.skeleton, options.vertical_travel, options.close_heading) =
            (Some(&take.skeleton), extras, extras);
        let source = take.clip(&options);
        let (cooked, info) = cook(&source, &take.skeleton);
        assert_eq!(info.rate, 30.0);
        for (frame, kernels) in (0..45).zip(every_backend().into_iter().cycle()) {
            let time = f64::from(frame) / 30.0;
            let [wanted, got] = [&source, &cooked].map(|clip| sample(kernels, clip, time));
            assert_within(error(&take.skeleton, &got, &exact(&wanted)), TOLERANCE.into(), time);
            let [wanted, got] =
                [&source, &cooked].map(|clip| root_motion(kernels, clip, -2.0, time));
            assert_within(got.translation.distance(wanted.translation), TOLERANCE.into(), time);
            assert_within(angle(got.rotation, wanted.rotation), 1e-4, time);
        }
    }
}

#[test]
fn a_frame_plays_listed_times_kept_tracks_and_the_heading_as_sampling_does() {
    let skeletons = [uneven_tumble().0, sparse_traveller(5).0];
    for (bytes, skeleton) in crate::storing::VERSION_2.into_iter().zip(skeletons) {
        let (clips, joints) = ([Clip::from_static_bytes(bytes).unwrap()], skeleton.joint_count());
        let times: Vec<f64> = (0..19).map(|character| 0.053 * f64::from(character)).collect();
        for (kernels, count) in every_backend().into_iter().flat_map(|own| [(own, 1), (own, 2)]) {
            let layers = vec![Layer::new(Playback::new(&clips, 0, &times)); count];
            let (mut matrices, memory) =
                (vec![Mat4::IDENTITY; 19 * joints], &mut scratch(joints, count));
            let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, joints).unwrap());
            kernels.animate(&out, &skeleton, &layers, &Default::default(), memory).unwrap();
            for (got, &time) in matrices.chunks(joints).zip(&times) {
                let pose = exact(&sample(Kernels::reproducible(), &clips[0], time));
                let wanted =
                    accumulate(&skeleton, DMat4::IDENTITY, |j| pose[j].matrix(), |a, b| a * b);
                got.iter().zip(wanted).for_each(|(&got, wanted)| assert_matrix(got, wanted, 1e-4));
            }
        }
    }
}

/// Several characters are sampled together, in memory that a long skeleton or many layers overflow.
#[test]
fn a_character_has_the_same_bits_alone_and_in_any_company() {
    for (joints, layer_count, rows) in [(7, 19, 3), (23, 2, 11), (300, 2, 2)] {
        let (skeleton, everything) = crate::storing::everything(joints, 6);
        let plain = Take::new(skeleton.clone(), 6, |_, _, _| {}).clip(&Default::default());
        let cook = |clip: &Clip, tolerance| {
            clip.cook(&skeleton, tolerance, SKIN, &Default::default()).unwrap().0
        };
        let clips = [cook(&plain, 0.1), cook(&everything, 0.01), cook(&plain, 1e-3), plain];
        let which: Vec<_> =
            (0..rows + layer_count).map(|i| (i * i + i / 2) % clips.len()).collect();
        let times: Vec<_> = (0..rows + layer_count).map(|i| i as f32 * 0.037).collect();
        let counts: Vec<_> = (0..rows).map(|i| [joints, joints, 9, joints, 0][i % 5]).collect();
        let animate = |kernels: Kernels, together: usize| {
            let (mut matrices, scratch) =
                (vec![Mat4::ZERO; rows * joints], &mut scratch(joints, layer_count));
            let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, joints).unwrap());
            let layer = |i: usize| {
                Layer::new(Playback::new(&clips, &which[i..][..rows], &times[i..][..rows]))
            };
            let layers: Vec<_> = (0..layer_count).map(layer).collect();
            let options = AnimateOptions::default().with_joint_counts(&counts);
            let crowd = Crowd::new(&out, &skeleton, &layers, &options).unwrap();
            for first in (0..rows).step_by(together) {
                kernels.animate_range(&crowd, first, together, scratch).unwrap();
            }
            matrices
        };
        for kernels in every_backend() {
            assert!(animate(kernels, rows) == animate(kernels, 1), "{joints} on {kernels:?}");
            let all = poses_from(rows, joints, |out| {
                kernels.sample(
                    out,
                    None,
                    Playback::new(&clips, &which[..rows], &times[..rows]),
                    &mut scratch(joints, 0),
                )
            });
            for (row, pose) in all.chunks(joints).enumerate() {
                // Velocities take a character at a time.
                let (alone, _) =
                    sample_with_rates(kernels, &clips[which[row]], times[row].into(), true);
                assert!(pose == alone, "row {row} of {joints} on {kernels:?}");
            }
        }
        let [eight, sixteen] =
            [quatkern::Backend::Fastest8, quatkern::Backend::Fastest16].map(Kernels::new);
        assert!(animate(eight, rows) == animate(sixteen, rows));
    }
}

/// A call for one character with plain layers takes a leaner path than a call for several.
#[test]
fn plain_layers_give_the_same_bits_and_errors_for_one_character_as_for_several() {
    const ROWS: usize = 6;
    for (joints, layer_count) in [(7, 19), (23, 2), (9, 1), (9, 0)] {
        let (skeleton, everything) = crate::storing::everything(joints, 6);
        let plain = Take::new(skeleton.clone(), 6, |_, _, _| {}).clip(&Default::default());
        let cook = |clip: &Clip| clip.cook(&skeleton, 0.01, SKIN, &Default::default()).unwrap().0;
        let clips = [cook(&plain), cook(&everything), plain, everything];
        let cells = || 0..ROWS * layer_count;
        // The last character has no weight, and the one before it less than the rest threshold.
        let weights: Vec<_> = cells().map(|i| [1.0, 0.3, 2.0, 0.7, 0.01, 0.0][i % ROWS]).collect();
        let which: Vec<_> = cells().map(|i| (i * i + i / 2) % clips.len()).collect();
        let times: Vec<_> = cells().map(|i| i as f32 * 0.037).collect();
        let animate = |kernels: Kernels, together: usize, which: &[usize], times: &[f32]| {
            let mut written = [(); 2].map(|()| vec![Mat4::ZERO; ROWS * joints]);
            let [matrices, skinning] =
                written.each_mut().map(|all| GridMut::<Mat4>::new(all, joints).unwrap());
            let mut out = Outputs::matrices(matrices);
            out.skinning = Some(skinning.into());
            let layer = |at: usize| {
                Layer::new(Playback::new(&clips, &which[at..][..ROWS], &times[at..][..ROWS]))
                    .with_weights(&weights[at..][..ROWS])
            };
            let layers: Vec<_> = cells().step_by(ROWS).map(layer).collect();
            let mut options = AnimateOptions::default()
                .with_skin(quatkern::skin::Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY)));
            options.blend.rest_threshold = 0.25;
            let crowd = Crowd::new(&out, &skeleton, &layers, &options).unwrap();
            let scratch = &mut scratch(joints, layer_count);
            let result = (0..ROWS)
                .step_by(together)
                .try_for_each(|first| kernels.animate_range(&crowd, first, together, scratch));
            (result, written)
        };
        for kernels in every_backend() {
            let alone = animate(kernels, 1, &which, &times);
            assert_eq!(alone.0, Ok(()));
            assert!(alone == animate(kernels, ROWS, &which, &times), "{joints} on {kernels:?}");
        }
        let Some(last_layer) = cells().step_by(ROWS).next_back() else { continue };
        let (mut no_clip, mut no_time) = (which.clone(), times.clone());
        (no_clip[last_layer], no_time[last_layer]) = (clips.len(), f32::INFINITY);
        for (which, times, kind) in [
            (&no_clip, &times, quatkern::ErrorKind::ClipOutOfRange),
            (&which, &no_time, quatkern::ErrorKind::NonFiniteTime),
        ] {
            let (result, written) = animate(Kernels::fastest(), 1, which, times);
            assert_eq!(result.map_err(|error| error.kind()), Err(kind));
            assert!(written.iter().flatten().all(|&matrix| matrix == Mat4::ZERO));
        }
    }
}
