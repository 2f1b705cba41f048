//! The C interface gives the bits of the Rust one.

use crate::fixtures::*;
use quatkern::ffi::*;
use quatkern::ik::{Limb, TwoBoneGoals};
use std::ptr::{null, null_mut};

const JOINTS: usize = 11;
const ROWS: usize = 10;

/// A view of the transforms at `$first`, and the poses that they make.
macro_rules! views {
    ($first:expr, $transforms:ident, $poses:ident, $quats:ident, $vec3s:ident, $quat_grid:ident, $vec3_grid:ident) => {{
        let (at, stride, lanes, element) =
            (|float| $first.cast::<f32>().wrapping_add(float).cast(), 40, 1, QK_F32);
        let vectors = |x| $vec3s { x: at(x), y: at(x + 1), z: at(x + 2), stride, lanes, element };
        let rotations = $quats { x: at(0), y: at(1), z: at(2), w: at(3), stride, lanes, element };
        let [translations, scales] =
            [4, 7].map(|x| $vec3_grid { row: vectors(x), outer_stride: stride * JOINTS });
        (
            $transforms { rotations, translations: vectors(4), scales: vectors(7) },
            $poses {
                rotations: $quat_grid { row: rotations, outer_stride: stride * JOINTS },
                translations,
                scales,
            },
        )
    }};
}

fn input(items: &[Transform]) -> (qk_transforms, qk_poses) {
    let first = items.as_ptr();
    views!(first, qk_transforms, qk_poses, qk_quats, qk_vec3s, qk_quat_grid, qk_vec3_grid)
}

fn output(items: &mut [Transform]) -> (qk_transforms_mut, qk_poses_mut) {
    let first = items.as_mut_ptr();
    views!(
        first,
        qk_transforms_mut,
        qk_poses_mut,
        qk_quats_mut,
        qk_vec3s_mut,
        qk_quat_grid_mut,
        qk_vec3_grid_mut
    )
}

fn floats(values: &[f32]) -> qk_floats {
    qk_floats { value: values.as_ptr().cast(), stride: 4, lanes: 1, element: QK_F32 }
}

fn matrices(values: &mut [Mat4]) -> qk_matrix_grid_mut {
    let first = values.as_mut_ptr().cast();
    let row = qk_matrices_mut {
        first,
        row_stride: 4,
        column_stride: 16,
        stride: 64,
        lanes: 1,
        element: QK_F32,
    };
    qk_matrix_grid_mut { row, outer_stride: 64 * JOINTS }
}

fn size<T>() -> u32 {
    size_of::<T>() as u32
}

#[test]
fn a_whole_frame_and_its_stages_match() {
    let (mut random, kernels) = (Random(21), Kernels::fastest());
    let [rest, roots, added] =
        [JOINTS, ROWS, ROWS * JOINTS].map(|count| random_transforms(&mut random, count));
    let frames = random_frames(&mut random, 4, JOINTS, 0.5);
    let [times, weights] = [(); 2].map(|()| [(); ROWS].map(|()| random.uniform(0.0, 2.0) as f32));
    let (indices, key_times): ([u64; ROWS], _) =
        (std::array::from_fn(|i| i as u64 % 2), [0.0f32, 1.0, 3.0]);
    let parents: [i32; JOINTS] = std::array::from_fn(|joint| joint as i32 - 1);

    let skeleton = Skeleton::new(&parents.map(|parent| parent.try_into().ok()), &rest).unwrap();
    let mut looped = ClipOptions::from(Ends::Loop);
    looped.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
    let track = Track::new(
        3,
        &key_times,
        Keys::Scales(Transforms::from(&roots[..3]).scales),
        Interpolation::CatmullRom,
    );
    let clips = [
        clip_of(&frames, JOINTS, 3.0, &looped),
        Clip::from_tracks(&skeleton, &[track], &looped).unwrap(),
    ];
    let playback = Playback::new(&clips, Indices::field(&indices, |&index| index as usize), &times);
    let layers = [
        Layer::new(playback),
        Layer::new(Poses::new(&added, JOINTS).unwrap())
            .with_weights(&weights)
            .with_mode(LayerMode::Additive(Frame::World)),
    ];
    let limbs =
        [Limb::new([1, 3, 4], TwoBoneGoals::new(Transforms::from(&added[..ROWS]).translations))];
    let (mut options, mut wanted_matrices) =
        (AnimateOptions::default(), vec![Mat4::ZERO; ROWS * JOINTS]);
    (options.limbs, options.kinematics) = (&limbs, KinematicsOptions::default().with_roots(&roots));
    let wanted = poses_from(ROWS, JOINTS, |model| {
        let mut out = Outputs::matrices(GridMut::<Mat4>::new(&mut wanted_matrices, JOINTS)?);
        out.model = Some(model);
        kernels.animate(&out, &skeleton, &layers, &options, &mut scratch(JOINTS, 2))
    });
    let mut wanted_steps = roots.clone();
    kernels.root_motion(&mut wanted_steps, playback, weights).unwrap();

    let [mut fused, mut staged, mut steps] = [&added, &added, &roots].map(Vec::clone);
    let mut got_matrices = [(); 2].map(|()| vec![Mat4::ZERO; ROWS * JOINTS]);
    let mut memory = vec![0xffu8; qk_scratch_size(JOINTS, 2)];
    let (bytes, memory) = (memory.len(), memory.as_mut_ptr().cast());
    let (mut skeleton, mut clips) = (null_mut(), [null_mut(); 2]);
    // SAFETY: every view describes a live array of the stated size, and each handle is freed once.
    unsafe {
        let looped = qk_clip_options {
            ends: QK_ENDS_LOOP,
            root_motion: QK_ROOT_MOTION_GROUND,
            ..Default::default()
        };
        let track = qk_track {
            size: size::<qk_track>(),
            joint: 3,
            channel: QK_CHANNEL_SCALE,
            interpolation: QK_INTERPOLATION_CATMULL_ROM,
            key_count: 3,
            times: floats(&key_times),
            vectors: input(&roots).0.scales,
            ..Default::default()
        };
        assert_eq!(
            qk_skeleton_create(JOINTS, &mut skeleton, parents.as_ptr(), input(&rest).0, null_mut()),
            QK_OK
        );
        assert_eq!(
            qk_clip_create_from_frames(
                4,
                JOINTS,
                &mut clips[0],
                input(&frames).1,
                3.0,
                &looped,
                null_mut()
            ),
            QK_OK
        );
        assert_eq!(
            qk_clip_create_from_tracks(1, &mut clips[1], skeleton, &track, &looped, null_mut()),
            QK_OK
        );

        let indices = qk_indices { value: indices.as_ptr().cast(), stride: 8, bytes: 8 };
        let playback = qk_playback {
            clips: clips.as_ptr().cast(),
            clip_count: 2,
            indices,
            times: floats(&times),
        };
        let layer = qk_layer { size: size::<qk_layer>(), playback, ..Default::default() };
        let layers = [
            layer,
            qk_layer {
                mode: QK_LAYER_ADDITIVE_WORLD,
                poses: input(&added).1,
                weights: floats(&weights),
                ..layer
            },
        ];
        let goals = qk_two_bone_goals {
            size: size::<qk_two_bone_goals>(),
            targets: input(&added).0.translations,
            ..Default::default()
        };
        let limb = qk_limb {
            size: size::<qk_limb>(),
            joints: [1, 3, 4],
            goals: &goals,
            ..Default::default()
        };
        let placed = qk_kinematics_options {
            size: size::<qk_kinematics_options>(),
            roots: input(&roots).0,
            ..Default::default()
        };
        let options = qk_animate_options {
            size: size::<qk_animate_options>(),
            limb_count: 1,
            limbs: &limb,
            kinematics: &placed,
            ..Default::default()
        };
        let out = qk_outputs {
            size: size::<qk_outputs>(),
            matrix_shape: QK_MAT4,
            model: output(&mut fused).1,
            matrices: matrices(&mut got_matrices[0]),
            ..Default::default()
        };
        let animate = |bytes| {
            qk_animate(
                QK_FASTEST,
                ROWS,
                2,
                &out,
                skeleton,
                layers.as_ptr(),
                &options,
                memory,
                bytes,
                null_mut(),
            )
        };
        assert_eq!([animate(bytes - 1), animate(bytes)], [QK_ERROR_SCRATCH_TOO_SMALL, QK_OK]);

        let mut local = added.clone();
        let statuses = [
            qk_blend(
                QK_FASTEST,
                ROWS,
                2,
                output(&mut local).1,
                skeleton,
                layers.as_ptr(),
                null(),
                memory,
                bytes,
                null_mut(),
            ),
            qk_two_bone_ik(
                QK_FASTEST,
                ROWS,
                output(&mut local).1,
                skeleton,
                &limb,
                placed.roots,
                null_mut(),
            ),
            qk_local_to_model(
                QK_FASTEST,
                ROWS,
                output(&mut staged).1,
                skeleton,
                input(&local).1,
                &placed,
                memory,
                bytes,
            ),
            qk_local_to_matrices(
                QK_FASTEST,
                ROWS,
                matrices(&mut got_matrices[1]),
                QK_MAT4,
                skeleton,
                input(&local).1,
                &placed,
                memory,
                bytes,
            ),
            qk_root_motion(
                QK_FASTEST,
                ROWS,
                output(&mut steps).0,
                playback,
                floats(&weights),
                null_mut(),
            ),
        ];
        assert_eq!(statuses, [QK_OK; 5]);

        let mut error = qk_error_info { size: size::<qk_error_info>(), ..Default::default() };
        let with_a_hole = [clips[0].cast_const(), null()];
        let playback = qk_playback { clips: with_a_hole.as_ptr(), ..playback };
        let status = qk_sample(
            QK_FASTEST,
            ROWS,
            JOINTS,
            output(&mut local).1,
            null(),
            playback,
            memory,
            bytes,
            &mut error,
        );
        assert_eq!((status, error.has_index, error.index), (QK_ERROR_CLIP_OUT_OF_RANGE, 1, 1));
        clips.into_iter().for_each(|clip| qk_clip_destroy(clip));
        qk_skeleton_destroy(skeleton);
    }
    assert_eq!([&fused, &staged, &steps], [&wanted, &wanted, &wanted_steps]);
    assert!(got_matrices.iter().all(|got| *got == wanted_matrices));
}
