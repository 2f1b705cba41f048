//! The skeleton handle.

use super::*;
use crate::skeleton::Skeleton;
use crate::skeleton::packed::Packed;

/// The most joints that a skeleton or a clip can have.
pub const QK_MAX_JOINTS: u32 = 32768;
/// The parent of a root.
pub const QK_NO_PARENT: i32 = -1;

const _: () = assert!(QK_MAX_JOINTS as usize == Skeleton::MAX_JOINTS);

/// The parent and the rest transform of each joint. It is immutable, so threads can share it.
pub struct qk_skeleton(pub(in crate::ffi) Skeleton);

/// Builds a skeleton. Each parent comes before its children, and any number of joints may have
/// QK_NO_PARENT. rest is relative to the parents; its rotations are normalised.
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
            let parent_of = |joint: usize| {
                Some(parents[joint]).filter(|&p| p != QK_NO_PARENT).map(|p| p as usize)
            };
            Skeleton::build(joint_count, &parent_of, rest.view(joint_count)?).map(qk_skeleton)
        })
    )
}

/// Frees a skeleton. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_destroy(skeleton: *mut qk_skeleton) {
    // SAFETY: the caller gives up a handle from `qk_skeleton_create`.
    unsafe { destroy(skeleton) }
}

/// The number of joints; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_joint_count(skeleton: *const qk_skeleton) -> usize {
    // SAFETY: the caller vouches for the handle.
    unsafe { required(skeleton) }.map_or(0, |skeleton| skeleton.0.joint_count())
}

/// QK_NO_PARENT for a root, for a joint that the skeleton does not have, and for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_parent(skeleton: *const qk_skeleton, joint: usize) -> i32 {
    // SAFETY: the caller vouches for the handle.
    let parent = unsafe { required(skeleton) }.ok().and_then(|skeleton| skeleton.0.parent(joint));
    parent.map_or(QK_NO_PARENT, |parent| parent as i32)
}

/// Copies the rest pose: one transform per joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_skeleton_rest(
    out: qk_transforms_mut,
    skeleton: *const qk_skeleton,
) -> qk_status {
    export!({
        let skeleton = &required(skeleton)?.0;
        let out = out.view(skeleton.joint_count())?;
        Packed::new(skeleton.packed_rest()).write_to(Kernels::reproducible().isa, out);
        Ok(())
    })
}
