//! Skeletons, clips, layers, kinematics and two-bone IK.

use super::arguments::{Argument, Shape, Values, Values::*, options};
use super::case::{Case, Mood};
use super::entries;
use super::kernels::matrix_of;
use super::skinning::dual_quats;
use quatkern::ffi::*;
use std::ffi::c_void;
use std::ptr::null_mut;

/// The first this many joints of every skeleton form a chain. The others have random parents.
pub const CHAIN: usize = 5;
const CLIPS: usize = 2;

entries! { c;
    qk_skeleton_create { c.any::<*const qk_skeleton>() };
    qk_skeleton_parent { c.record(qk_skeleton_parent(c.any(), joint(c) as usize) as u64) };
    qk_skeleton_rest(_, _);

    qk_decompose(backend, rows, count, _, {c.optional(c.any())}, {c.all(Matrices(3, 4))});
    qk_sort_parents_first {
        // Children come first, and a wild parent may be anything.
        let parent = |joint| c.integer(joint + 1..c.count as u32 + 1) as i32;
        let root = |parent| if parent == c.count as i32 { QK_NO_PARENT } else { parent };
        let parents: Vec<i32> = (0..c.count as u32).map(parent).map(root).collect();
        let (mut sorted, mut maps) = (parents.clone(), [vec![0; c.count], vec![0; c.count]]);
        let [old, new] = maps.each_mut().map(|map| map.as_mut_ptr());
        let status = qk_sort_parents_first(c.count, sorted.as_mut_ptr(), old, new, c.input(&parents), c.any());
        maps.concat().into_iter().for_each(|index| c.record(index.into()));
        c.check(status)
    };
    qk_transforms_to_matrices {
        let (out, shape) = matrices(c);
        c.check(qk_transforms_to_matrices(c.backend, c.rows, c.count, out, shape, c.any()))
    };

    qk_clip_create_from_frames { clip_of_frames(c) };
    qk_clip_create_from_rotations { clip_of_rotations(c) };
    qk_clip_create_from_tracks { clip_of_tracks(c) };
    qk_scratch_size {
        assert!(qk_scratch_size(c.size(&[64], &[usize::MAX]), c.size(&[0, 3], &[usize::MAX])) > 0)
    };
    qk_sample {
        let (memory, size) = scratch(c, 0);
        c.check(qk_sample(
            c.backend, c.rows, c.count, c.any(), c.any(), c.any(), memory, size, c.any(),
        ))
    };
    qk_root_motion(backend, rows, [c.rows], _, {times(c)}, _);

    qk_blend {
        let count = c.size(&[1, 2, 4], &[0]);
        let ((memory, size), layers) = (scratch(c, count), layers(c, count));
        c.check(qk_blend(
            c.backend, c.rows, count, c.any(), c.any(), layers, c.any(), memory, size, c.any(),
        ))
    };

    qk_local_to_model {
        let (memory, size) = scratch(c, 0);
        c.check(qk_local_to_model(
            c.backend, c.rows, c.any(), c.any(), c.any(), c.any(), memory, size,
        ))
    };
    qk_model_to_local {
        let (memory, size) = scratch(c, 0);
        c.check(qk_model_to_local(
            c.backend, c.rows, c.any(), c.any(), c.any(), c.any(), memory, size,
        ))
    };
    qk_make_model_additive {
        let (memory, size) = scratch(c, 0);
        c.check(qk_make_model_additive(
            c.backend, c.rows, c.any(), c.any(), c.any(), c.any(), memory, size,
        ))
    };
    qk_local_to_matrices {
        let ((memory, size), (out, shape)) = (scratch(c, 0), matrices(c));
        c.check(qk_local_to_matrices(
            c.backend, c.rows, out, shape, c.any(), c.any(), c.any(), memory, size,
        ))
    };
    qk_skinning_matrices {
        let ((memory, size), (out, shape)) = (scratch(c, 0), matrices(c));
        let model = c.all(Matrices(3, 4));
        c.check(qk_skinning_matrices(
            c.backend, c.rows, c.count, out, shape, model, c.any(), memory, size, c.any(),
        ))
    };

    qk_two_bone_turns(backend, count, _, _, _, _, _, {c.optional(c.any())}, {goals(c, c.count)});
    qk_two_bone_ik(backend, rows, _, _, {c.input(&[limb(c)])}, {c.optional(c.view(c.rows))}, _);
    qk_plant_feet(backend, rows, _, _, {legs(c)}, {c.optional(c.view(c.rows))}, _);

    qk_animate {
        let (count, out, options) = frame(c, Default::default());
        let ((memory, size), layers) = (scratch(c, count), layers(c, count));
        c.check(qk_animate(
            c.backend, c.rows, count, out, c.any(), layers, options, memory, size, c.any(),
        ))
    };
    qk_crowd_create { with_crowd(c, |_, _| ()) };
    qk_crowd_destroy { qk_crowd_destroy(null_mut()) };
    qk_pose_buffer_create { with_pose_buffer(c, |_| ()) };
    qk_pose_buffer_destroy { qk_pose_buffer_destroy(null_mut()) };
    qk_pose_buffer_poses {
        with_pose_buffer(c, |buffer| {
            let mut poses = Default::default();
            c.check(qk_pose_buffer_poses(&mut poses, buffer));
            c.record(poses.scales.outer_stride as u64);
        })
    };
    qk_animate_range {
        with_crowd(c, |crowd, layer_count| {
            let ((memory, size), first) = (scratch(c, layer_count), c.below(c.rows.clamp(1, 99)));
            let count = c.size(&[c.rows - first, c.rows.min(1)], &[c.rows.wrapping_add(1), usize::MAX]);
            c.check(qk_animate_range(c.backend, crowd, first, count, memory, size, c.any()));
        })
    };
}

options! { c;
    qk_velocities {
        angular: c.optional(c.any()), linear: c.optional(c.any()), scale: c.optional(c.any())
    }
    qk_blend_options {
        rest_threshold: c.optional(c.number(0.0, 1.0)), average: c.optional(c.any())
    }
    qk_kinematics_options {
        has_subtree: c.one_in(3).into(),
        subtree: joint(c) as usize,
        roots: c.optional(c.view(c.rows)),
    }
    qk_clip_options {
        ends: c.integer(0..2),
        root_motion: c.integer(0..3),
        root_joint: c.integer(0..1),
        up: [c.number(-0.2, 0.2), 1.0, 0.0],
        interpolation: interpolation(c),
        arriving_tangents: c.any(),
        leaving_tangents: c.any(),
        duration: if c.misbehaves(4) { c.number(0.5, 3.0).into() } else { 0.0 },
        heading: c.optional(c.integer(0..5)),
        vertical_travel: c.one_in(4).into(),
        close_heading: c.misbehaves(4).into(),
        close_loop: c.one_in(3).into(),
        reserved: c.misbehaves(40).into(),
        additive: c.misbehaves(8).into(),
        skeleton: c.any(),
        start: if c.misbehaves(8) { c.number(-1.0, 0.4).into() } else { 0.0 },
    }
}

fn joint(c: &Case) -> u32 {
    c.integer(0..c.count as u32)
}

/// Clips take neither Hermite nor squad.
pub fn interpolation(c: &Case) -> qk_interpolation {
    match c.integer(0..5) {
        QK_INTERPOLATION_HERMITE => QK_INTERPOLATION_GLTF_CUBIC,
        QK_INTERPOLATION_SQUAD => QK_INTERPOLATION_MONOTONE,
        other => other,
    }
}

pub fn scratch(c: &Case, layer_count: usize) -> (*mut c_void, usize) {
    let needed = qk_scratch_size(c.count, layer_count);
    let size = c.size(&[needed, needed + 3], &[0, 100]);
    (c.scratch(size).cast(), size)
}

fn matrices(c: &Case) -> (qk_matrix_grid_mut, qk_matrix_shape) {
    let shape = c.integer(QK_MAT3X4..QK_MAT4 + 1);
    (c.all(matrix_of(shape)), shape)
}

pub fn times(c: &Case) -> qk_floats {
    c.holding(c.pick(&[Signed, Positive]), 1, c.rows)
}

pub fn indices(c: &Case, count: usize, below: usize) -> qk_indices {
    let index = |_| if c.misbehaves(100) { u64::MAX } else { c.below(below) as u64 };
    let values: Vec<u64> = (0..count).map(index).collect();
    // Every target is little-endian, so a narrower index is the first bytes of each value.
    qk_indices { value: c.input(&values).cast(), stride: 8, bytes: c.size(&[1, 2, 4, 8], &[3]) }
}

/// A number of layers, and the outputs and options of a frame.
fn frame(
    c: &Case,
    joint_counts: qk_indices,
) -> (usize, *const qk_outputs, *const qk_animate_options) {
    let (count, skinned) = (c.size(&[1, 2, 4], &[0]), c.one_in(2));
    let ((matrices, matrix_shape), (skinning, skinning_shape)) = (matrices(c), matrices(c));
    let out = c.input(&[qk_outputs {
        size: c.struct_size::<qk_outputs>(),
        matrix_shape,
        skinning_shape,
        local: c.optional(c.any()),
        model: c.optional(c.any()),
        matrices: if skinned { c.optional(matrices) } else { matrices },
        skinning: if skinned { skinning } else { Default::default() },
        dual_quats: if skinned && c.one_in(2) { c.input(&[dual_quats(c)]) } else { null_mut() },
    }]);
    let options = c.input(&[qk_animate_options {
        layer_stride: 0,
        joint_counts,
        size: c.struct_size::<qk_animate_options>(),
        limb_count: c.below(3) as u32,
        limbs: c.input(&[limb(c), limb(c)]),
        blend: c.any(),
        kinematics: if skinned && c.mood == Mood::Tame { null_mut() } else { c.any() },
        skin: c.any(),
        aims: c.input(&[super::stages::aim(c), super::stages::aim(c)]),
        aim_count: c.size(&[0, 0, 1, 2], &[usize::MAX]),
        legs: if c.one_in(3) { legs(c) } else { null_mut() },
        transitions: if c.one_in(3) { super::stages::transitions(c) } else { null_mut() },
    }]);
    (count, out, options)
}

/// Gives `work` a crowd and its number of layers, if one can be made.
fn with_crowd(c: &Case, work: impl FnOnce(*const qk_crowd, usize)) {
    let (count, out, options) = frame(c, c.optional(indices(c, c.rows, c.count.saturating_add(2))));
    let (mut crowd, layers) = (null_mut(), layers(c, count));
    // SAFETY: the case owns the memory behind each argument, and outlives the crowd.
    unsafe {
        if c.check(qk_crowd_create(
            c.rows,
            count,
            &mut crowd,
            out,
            c.any(),
            layers,
            options,
            c.any(),
        )) {
            work(crowd, count);
        }
        qk_crowd_destroy(crowd);
    }
}

fn with_pose_buffer(c: &Case, work: impl FnOnce(*const qk_pose_buffer)) {
    let mut buffer = null_mut();
    let characters = c.size(&[0, 1, 9], &[usize::MAX, usize::MAX / 4]);
    // SAFETY: the handle is made and freed here.
    unsafe {
        if c.check(qk_pose_buffer_create(
            characters,
            c.size(&[0, 8, 31], &[usize::MAX]),
            &mut buffer,
        )) {
            work(buffer);
        }
        qk_pose_buffer_destroy(buffer);
    }
}

pub fn layers(c: &Case, count: usize) -> *const qk_layer {
    let layer = |_| {
        let (plays, has_table) = (!c.one_in(3), c.one_in(4));
        let mode = c.optional(c.integer(0..6));
        // An additive layer refuses tracks that could be poses, and takes frames as they are.
        let playback = match plays {
            true if mode >= QK_LAYER_ADDITIVE_BODY && c.mood == Mood::Tame => {
                playback(c, clip_of_frames)
            }
            true => c.any(),
            false => Default::default(),
        };
        qk_layer {
            size: size_of::<qk_layer>() as u32,
            mode,
            playback,
            poses: if plays { Default::default() } else { c.any() },
            weights: c.optional(c.view(c.rows)),
            mask: if has_table { Default::default() } else { c.optional(c.any()) },
            mask_count: if has_table { c.size(&[3], &[0, 2]) } else { 0 },
            masks: if has_table { c.grid(3, c.count) } else { Default::default() },
            mask_indices: c.optional(indices(c, c.rows, 3)),
        }
    };
    c.input(&(0..count).map(layer).collect::<Vec<_>>())
}

fn goals(c: &Case, count: usize) -> *const qk_two_bone_goals {
    c.input(&[qk_two_bone_goals {
        size: c.struct_size::<qk_two_bone_goals>(),
        softening: c.optional(c.number(0.0, 1.0)),
        targets: c.view(count),
        poles: c.optional(c.view(count)),
        weights: c.optional(c.view(count)),
        reached: c.optional(c.view(count)),
    }])
}

fn limb(c: &Case) -> qk_limb {
    qk_limb {
        size: size_of::<qk_limb>() as u32,
        // An error cannot carry the index `usize::MAX`, which on wasm is `u32::MAX`.
        joints: [0, c.integer(1..2), c.integer(2..c.count.clamp(3, CHAIN) as u32)]
            .map(|joint| joint.min(u32::MAX - 1)),
        hinge: c.optional([c.number(-1.0, 1.0), 0.5, 0.0]),
        keep_end_rotation: c.integer(0..2),
        goals: goals(c, c.rows),
        end_rotations: c.optional(c.view(c.rows)),
        relative_targets: c.integer(0..2),
        relative_rotations: c.integer(0..2),
    }
}

/// A skeleton of three joints has no room for a leg below the pelvis.
fn legs(c: &Case) -> *const qk_legs {
    let leg = || qk_limb { joints: [1, 2, c.integer(3..4).min(99)], ..limb(c) };
    c.input(&[qk_legs {
        size: c.struct_size::<qk_legs>(),
        pelvis: c.integer(0..1).min(99),
        up: [c.number(-1.0, 1.0), c.number(0.1, 1.0), 0.0],
        limb_count: if c.misbehaves(20) { 9 } else { c.below(3) as u32 * u32::from(c.count > 3) },
        limbs: c.input(&[leg(), leg()]),
        max_drops: c.optional(c.view(c.rows)),
        drops: c.optional(c.view(c.rows)),
    }])
}

impl Argument for *const qk_skin {
    fn make(c: &Case, _: Shape) -> Self {
        c.input(&[qk_skin {
            size: c.struct_size::<qk_skin>(),
            entry_count: c.count as u32,
            inverse_binds: c.all(Matrices(3, 4)),
            joints: c.optional(indices(c, c.count, c.count)),
        }])
    }
}

impl Argument for qk_playback {
    fn make(c: &Case, _: Shape) -> Self {
        playback(c, |c| c.any())
    }
}

fn playback(c: &Case, clip: fn(&Case) -> *const qk_clip) -> qk_playback {
    let clips: [*const qk_clip; CLIPS] = std::array::from_fn(|_| clip(c));
    let indices = c.optional(indices(c, c.rows, CLIPS));
    qk_playback { clips: c.input(&clips), clip_count: CLIPS, indices, times: times(c) }
}

impl Argument for *const qk_skeleton {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let parent = |joint: usize| match joint {
                _ if c.misbehaves(200) => c.pick(&[-2, joint as i32, joint as i32 + 1, i32::MAX]),
                0..CHAIN => joint as i32 - 1,
                _ => c.below(joint + 1) as i32 - 1,
            };
            let parents: Vec<i32> = (0..c.count).map(parent).collect();
            // SAFETY: the case owns the memory behind each argument.
            unsafe { qk_skeleton_create(c.count, out, c.input(&parents), c.any(), c.any()) }
        };
        case.handle(create, qk_skeleton_destroy)
    }
}

impl Argument for *const qk_clip {
    fn make(c: &Case, _: Shape) -> Self {
        if c.one_in(3) { clip_of_tracks(c) } else { clip_of_frames(c) }
    }
}

fn clip_of_frames(case: &Case) -> *const qk_clip {
    let create = |c: &Case, out| {
        let rate = c.number(2.0, 30.0).into();
        // SAFETY: the case owns the memory behind each argument.
        unsafe { qk_clip_create_from_frames(c.rows, c.count, out, c.any(), rate, c.any(), c.any()) }
    };
    case.handle(create, qk_clip_destroy)
}

fn clip_of_rotations(case: &Case) -> *const qk_clip {
    let create = |c: &Case, out| {
        let (root, rate) = (c.optional(c.view(c.rows)), c.number(2.0, 30.0).into());
        let options = qk_clip_options { root_motion: c.integer(0..3), ..Default::default() };
        // SAFETY: the case owns the memory behind each argument.
        unsafe {
            qk_clip_create_from_rotations(
                c.rows,
                out,
                c.any(),
                c.any(),
                root,
                rate,
                &options,
                c.any(),
            )
        }
    };
    case.handle(create, qk_clip_destroy)
}

fn clip_of_tracks(case: &Case) -> *const qk_clip {
    let create = |c: &Case, out| {
        let track = |number: usize| {
            let key_count = c.size(&[1, 2, 5], &[1, 1, 1, 0]);
            qk_track {
                size: size_of::<qk_track>() as u32,
                joint: if c.misbehaves(100) { joint(c) } else { number as u32 / 3 },
                channel: number as u32 % 3,
                interpolation: interpolation(c),
                key_count,
                times: c.holding(Values::Rising, 1, key_count),
                rotations: c.view(3 * key_count),
                vectors: c.holding(Positive, 1, 3 * key_count),
            }
        };
        let tracks: Vec<_> = (0..3 * c.count.min(10)).filter(|_| c.one_in(2)).map(track).collect();
        // SAFETY: the case owns the memory behind each argument.
        unsafe {
            qk_clip_create_from_tracks(
                tracks.len(),
                out,
                c.any(),
                c.input(&tracks),
                c.any(),
                c.any(),
            )
        }
    };
    case.handle(create, qk_clip_destroy)
}
