//! Skeletons, clips and chains.

use crate::animation::pose::PoseBlocks;
use crate::clip::Clip;
use crate::ffi::*;
use crate::ik::{Chain, ChainBuildOptions};
use crate::skeleton::Skeleton;

/// The parent index of a root joint.
pub const QK_NO_PARENT: i32 = -1;

/// `None` for a root. Any other negative number becomes a huge index, which is refused later.
pub(crate) fn parent_from_c(parent: i32) -> Option<usize> {
    (parent != QK_NO_PARENT).then_some(parent as usize)
}

/// Builds a skeleton. parents and rest each have joint_count elements, and are copied. Each parent
/// must come before its children: qk_sort_parents_first finds such an order. Any number of joints
/// may have QK_NO_PARENT. rest is the rest pose, relative to the parents. Its rotations are
/// normalised.
///
/// error, which may be NULL, names the joint whose parent is out of range, comes after it or
/// closes a cycle, or whose rest transform is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_create(
    joint_count: usize,
    out: *mut *mut qk_skeleton,
    parents: *const i32,
    rest: qk_transforms,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let parents = slice(parents, joint_count)?;
            let parent_of = |joint: usize| parent_from_c(parents[joint]);
            Skeleton::build(joint_count, &parent_of, rest.view(joint_count)?).map(qk_skeleton)
        })
    )
}

/// Returns a joint's parent. Returns QK_NO_PARENT for a root, for a joint that is out of range, and
/// if skeleton is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_parent(skeleton: *const qk_skeleton, joint: usize) -> i32 {
    // SAFETY: by the pointer contract, the handle is null or alive.
    let parent = unsafe { required(skeleton) }.ok().and_then(|skeleton| skeleton.0.parent(joint));
    parent.map_or(QK_NO_PARENT, |parent| parent as i32)
}

/// Copies the local rest pose to out, which has one transform for each joint of the skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_rest(
    out: qk_transforms_mut,
    skeleton: *const qk_skeleton,
) -> qk_status {
    export!({
        let skeleton = &required(skeleton)?.0;
        let out = out.view(skeleton.joint_count())?;
        let (rest, isa) = (PoseBlocks::new(skeleton.rest_blocks()), Kernels::reproducible().isa);
        rest.write_first(isa, &out.into(), 0, usize::MAX);
        Ok(())
    })
}

/// Builds a clip from evenly spaced local poses, with frame 0 at time 0. This form plays quickest.
/// frames has frame_count rows of joint_count joints, and is copied. options may be NULL.
///
/// Rotations are normalised, and their signs do not matter, except with glTF cubic. A rotation of
/// four zeros is a lost key, which is filled in from the keys on either side.
///
/// error, which may be NULL, names a joint that has a key that is not finite, or a joint whose
/// rotations are all lost. With root motion and no skeleton in the options, it also names a joint
/// that comes before the root joint and is not the identity, since that could be its ancestor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_create_from_frames(
    frame_count: usize,
    joint_count: usize,
    out: *mut *mut qk_clip,
    frames: qk_poses,
    frames_per_second: f64,
    options: *const qk_clip_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let given = read_options(options)?;
            let mut options = given.checked()?;
            if given.interpolation == QK_INTERPOLATION_GLTF_CUBIC {
                let tangents =
                    |poses: qk_poses| poses.grid_or(frame_count, joint_count, &Vec3::ZERO);
                options.arriving_tangents = Some(tangents(given.arriving_tangents)?);
                options.leaving_tangents = Some(tangents(given.leaving_tangents)?);
            }
            options.skeleton = optional_handle(given.skeleton)?.map(|skeleton| &skeleton.0);
            let frames = frames.grid(frame_count, joint_count)?;
            Clip::from_frames(frames, frames_per_second, &options).map(qk_clip)
        })
    )
}

/// qk_clip_create_from_frames for rotations alone. rotations has a row for each frame and a column
/// for each joint of the skeleton. Bone lengths and scales are those of the rest pose.
/// root_translations, one for each frame, move the options' root_joint, and may be omitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_create_from_rotations(
    frame_count: usize,
    out: *mut *mut qk_clip,
    skeleton: *const qk_skeleton,
    rotations: qk_quat_grid,
    root_translations: qk_vec3s,
    frames_per_second: f64,
    options: *const qk_clip_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let (skeleton, options) = (&required(skeleton)?.0, read_options(options)?.checked()?);
            let rotations = rotations.grid(frame_count, skeleton.joint_count())?;
            let root = root_translations.optional_view(frame_count)?;
            Clip::from_rotations(skeleton, rotations, root, frames_per_second, &options)
                .map(qk_clip)
        })
    )
}

/// Builds a clip from tracks, as glTF has them. A channel with no track keeps the rest pose, or
/// adds nothing in an additive layer. Rotations are read as in qk_clip_create_from_frames.
///
/// error, which may be NULL, names the track at fault. That is a track with no keys or only lost
/// ones, with times that are not finite or not rising, with values that are not finite, or with a
/// joint that is out of range. It may also be the second track for one channel, or the first track
/// of a joint whose loop cannot be closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_create_from_tracks(
    track_count: usize,
    out: *mut *mut qk_clip,
    skeleton: *const qk_skeleton,
    tracks: *const qk_track,
    options: *const qk_clip_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let skeleton = &required(skeleton)?.0;
            let checked = convert_items(tracks, track_count, |track| track.checked())?;
            Clip::from_tracks(skeleton, &checked, &read_options(options)?.checked()?).map(qk_clip)
        })
    )
}

/// Builds the chain from base down to tip, both included. The skeleton may be destroyed afterwards.
/// options may be NULL. error, which may be NULL, names a joint that the skeleton does not have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_chain_create(
    out: *mut *mut qk_chain,
    skeleton: *const qk_skeleton,
    base: usize,
    tip: usize,
    options: *const qk_chain_build_options,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let given = read_options(options)?;
            let stiffness = slice(given.stiffness, given.stiffness_count)?;
            let options = ChainBuildOptions { effector: given.effector.into(), stiffness };
            Chain::new(&required(skeleton)?.0, base, tip, &options).map(qk_chain)
        })
    )
}
