//! Clips from rotations alone, additive clips, and building without memory.

use crate::fixtures::*;
use crate::support::allocations::fail_each;
use Interpolation::{CatmullRom, Linear};
use quatkern::ffi::*;
use quatkern::{Quats, Vec3s};
use std::ptr::{null, null_mut};

#[test]
fn rotations_alone_take_their_bones_from_the_skeleton() {
    let mut random = Random(1);
    let (skeleton, frames) =
        (random_skeleton(&mut random, 11), random_frames(&mut random, 4, 11, 0.5));
    let rotations = Poses::new(&frames, 11).unwrap().rotations;
    let path = [0.0, 1.0, 2.0, 4.0].map(|z| Vec3::new(0.0, 1.0, z));
    for (root, additive) in [(None, false), (Some(Vec3s::from(&path)), false), (None, true)] {
        let mut options = ClipOptions::default();
        (options.root_joint, options.additive) = (2, additive);
        let clip = Clip::from_rotations(&skeleton, rotations, root, 2.0, &options).unwrap();
        for kernels in every_backend() {
            for (joint, got) in sample(kernels, &clip, 1.25).into_iter().enumerate() {
                let base = if additive {
                    Transform::IDENTITY
                } else {
                    skeleton.rest().get(joint).unwrap()
                };
                let [a, b] = [2, 3].map(|frame| wide(frames[11 * frame + joint].rotation));
                let mut wanted = Exact { rotation: slerp(a, b, 0.5), ..base.into() };
                if root.is_some() && joint == 2 {
                    wanted.translation = DVec3::new(0.0, 1.0, 3.0);
                }
                assert_close(got, wanted, 1e-6);
            }
        }
    }
    let build = |skeleton, root: &[Vec3], root_joint| {
        let mut options = ClipOptions::default();
        options.root_joint = root_joint;
        Clip::from_rotations(skeleton, rotations, Some(root.into()), 2.0, &options)
    };
    let other = random_skeleton(&mut random, 10);
    assert_fails(build(&other, &path, 0), ErrorKind::JointCountMismatch, None);
    assert_fails(build(&skeleton, &path[..3], 0), ErrorKind::LengthMismatch, None);
    assert_fails(build(&skeleton, &path, 11), ErrorKind::IndexOutOfRange, None);
    assert_fails(
        build(&skeleton, &[Vec3::new(f32::NAN, 0.0, 0.0); 4], 3),
        ErrorKind::NonFinite,
        Some(3),
    );
}

#[test]
fn an_additive_clip_changes_only_what_has_tracks() {
    let skeleton = random_skeleton(&mut Random(2), 10);
    let nod = [Quat::IDENTITY, narrow(rx(20.0))];
    let track = Track::new(3, &[0.0f32, 1.0], Keys::Rotations(Quats::from(&nod)), Linear);
    let mut options = ClipOptions::default();
    options.additive = true;
    let clips = [Clip::from_tracks(&skeleton, &[track], &options).unwrap()];
    let layers =
        [Layer::new(Playback::new(&clips, 0, 0.5)).with_mode(LayerMode::Additive(Frame::Body))];
    for kernels in every_backend() {
        let pose = poses_from(1, 10, |out| {
            kernels.blend(out, &skeleton, &layers, &Default::default(), &mut scratch(10, 1))
        });
        for (joint, got) in pose.into_iter().enumerate() {
            let mut wanted = Exact::from(skeleton.rest().get(joint).unwrap());
            wanted.rotation *= rx(if joint == 3 { 10.0 } else { 0.0 });
            assert_close(got, wanted, 1e-6);
        }
    }
}

/// A somersault of a joint under two parents, in doubles, so that a clip has every part.
struct Flip {
    times: [f64; 9],
    rotations: [Quat; 27],
    places: [[f64; 3]; 27],
}

impl Flip {
    const PARENTS: [i32; 3] = [-1, 0, 1];

    fn new() -> Self {
        Self {
            times: std::array::from_fn(|key| key as f64),
            rotations: std::array::from_fn(|i| {
                narrow(rx(if i % 3 == 2 { 15.0 * i as f64 } else { 0.0 }))
            }),
            places: std::array::from_fn(|i| [0.1 * i as f64; 3]),
        }
    }
}

#[test]
fn every_builder_reports_each_failed_allocation() {
    let flip = Flip::new();
    let parents = Flip::PARENTS.map(|parent| usize::try_from(parent).ok());
    let skeleton = Skeleton::new(&parents, &[Transform::IDENTITY; 3]).unwrap();
    let frames = Poses::new(Transforms::new(&flip.rotations, &flip.places), 3).unwrap();
    let (turns, places) =
        (frames.rotations.transposed().unwrap(), frames.translations.transposed().unwrap());
    let tracks =
        [Keys::Rotations(turns.row(2).unwrap()), Keys::Translations(places.row(2).unwrap())]
            .map(|keys| Track::new(2, &flip.times, keys, CatmullRom));
    let mut options = options(CatmullRom, Ends::Loop);
    options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    (options.root_joint, options.skeleton) = (2, Some(&skeleton));
    let builders: [&dyn Fn() -> quatkern::Result<Clip>; 3] = [
        &|| Clip::from_frames(frames, 1.0, &options),
        &|| Clip::from_rotations(&skeleton, frames.rotations, places.row(2).ok(), 1.0, &options),
        &|| Clip::from_tracks(&skeleton, &tracks, &options),
    ];
    for build in builders {
        let clip = fail_each(0, ErrorKind::OutOfMemory, || build().map_err(|error| error.kind()));
        assert_eq!(clip.duration(), 8.0);
    }
}

#[test]
fn every_c_builder_reports_each_failed_allocation() {
    let flip = Flip::new();
    let at = |first: *const u8, offset| first.wrapping_add(offset).cast();
    let (q, p) = (flip.rotations.as_ptr().cast(), flip.places.as_ptr().cast());
    let (x, y, z, w) = (at(q, 0), at(q, 4), at(q, 8), at(q, 12));
    let rotations = qk_quats { x, y, z, w, stride: 16, lanes: 1, element: QK_F32 };
    let vectors =
        qk_vec3s { x: at(p, 0), y: at(p, 8), z: at(p, 16), stride: 24, lanes: 1, element: QK_F64 };
    let frames = qk_poses {
        rotations: qk_quat_grid { row: rotations, outer_stride: 48 },
        translations: qk_vec3_grid { row: vectors, outer_stride: 72 },
        ..Default::default()
    };
    let tracks = [QK_CHANNEL_ROTATION, QK_CHANNEL_TRANSLATION].map(|channel| qk_track {
        size: size_of::<qk_track>() as u32,
        joint: 2,
        channel,
        interpolation: QK_INTERPOLATION_LINEAR,
        key_count: 9,
        times: qk_floats {
            value: flip.times.as_ptr().cast(),
            stride: 8,
            lanes: 1,
            element: QK_F64,
        },
        rotations,
        vectors,
    });
    let (rest, mut skeleton) =
        (qk_transforms { rotations, translations: vectors, ..Default::default() }, null_mut());
    // SAFETY: each view is of an array in `flip` that is long enough, and each handle is freed once.
    unsafe {
        assert_eq!(
            qk_skeleton_create(3, &mut skeleton, Flip::PARENTS.as_ptr(), rest, null_mut()),
            QK_OK
        );
        let options = qk_clip_options {
            root_motion: QK_ROOT_MOTION_GROUND,
            root_joint: 2,
            heading: QK_HEADING_FROM_REST,
            skeleton,
            ..Default::default()
        };
        let builders: [&dyn Fn(*mut *mut qk_clip) -> qk_status; 4] = [
            &|out| qk_clip_create_from_frames(9, 3, out, frames, 1.0, null(), null_mut()),
            &|out| qk_clip_create_from_frames(9, 3, out, frames, 1.0, &options, null_mut()),
            &|out| {
                qk_clip_create_from_rotations(
                    9,
                    out,
                    skeleton,
                    frames.rotations,
                    vectors,
                    1.0,
                    &options,
                    null_mut(),
                )
            },
            &|out| {
                qk_clip_create_from_tracks(2, out, skeleton, tracks.as_ptr(), &options, null_mut())
            },
        ];
        for build in builders {
            let clip = fail_each(0, QK_ERROR_OUT_OF_MEMORY, || {
                let mut clip = null_mut();
                let status = build(&mut clip);
                if status == QK_OK { Ok(clip) } else { Err(status) }
            });
            assert_eq!(qk_clip_duration(clip), 8.0);
            qk_clip_destroy(clip);
        }
        qk_skeleton_destroy(skeleton);
    }
}
