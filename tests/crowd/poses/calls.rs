//! The structs that the table's calls take.

use super::memory::Memory;
use super::table::Context;
use quatkern::ffi::*;
use quatkern::skeleton::Skeleton;
use std::ptr::null_mut;

/// The 3x4 matrices go first, since the 4x4 ones may take the place of an input.
pub fn in_both_shapes(
    tops: &Memory,
    whole: &Memory,
    call: impl Fn(qk_matrix_grid_mut, u32) -> i32,
) -> i32 {
    call(tops.into(), QK_MAT3X4).max(call(whole.into(), QK_MAT4))
}

pub fn under(roots: &Memory) -> qk_kinematics_options {
    let size = size_of::<qk_kinematics_options>() as u32;
    qk_kinematics_options { size, has_subtree: 0, subtree: 0, roots: roots.into() }
}

/// A palette out of order, with repeats.
pub fn joint_of(entry: usize, joints: usize) -> usize {
    (entry * entry + 3) % joints
}

pub fn layer(
    poses: &Memory,
    mode: u32,
    weights: Option<&Memory>,
    mask: Option<&Memory>,
) -> qk_layer {
    // SAFETY: the struct is plain data, in which zeros mean omitted views.
    let none: qk_layer = unsafe { std::mem::zeroed() };
    let [weights, mask] = [weights, mask].map(|view| view.map_or(none.weights, Into::into));
    qk_layer {
        size: size_of::<qk_layer>() as u32,
        mode,
        poses: poses.into(),
        weights,
        mask,
        ..none
    }
}

/// # Safety
/// The views have the context's sizes.
pub unsafe fn blend(c: &Context<'_>, out: &Memory, layers: [qk_layer; 2]) -> i32 {
    let Context { backend, characters, skeleton, scratch, scratch_size: size, .. } = *c;
    let (out, layers, options) = (out.into(), layers.as_ptr(), std::ptr::null());
    // SAFETY: the caller guarantees that the views are valid, and the harness that the context is.
    unsafe {
        qk_blend(backend, characters, 2, out, skeleton, layers, options, scratch, size, null_mut())
    }
}

/// Three joints on the way to the deepest one, with others between them if there is room.
pub fn limb_of(skeleton: &Skeleton) -> [usize; 3] {
    let upwards = |joint| std::iter::successors(Some(joint), |&joint| skeleton.parent(joint));
    let end = (0..skeleton.joint_count()).max_by_key(|&joint| upwards(joint).count()).unwrap();
    let step = if upwards(end).count() > 5 { 2 } else { 1 };
    [2 * step, step, 0].map(|up| upwards(end).nth(up).expect("a chain of three joints"))
}
