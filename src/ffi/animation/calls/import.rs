//! Preparing the nodes of an imported file to become a skeleton.

use crate::ffi::*;
use crate::skeleton::JointOrder;

/// Splits each affine matrix, such as a glTF node's, into translation, rotation and scale. Only the
/// top three rows are read. out, shear and matrices each have pose_count rows of joint_count
/// elements. A mirror becomes a negative scale in x. For scales from 1e-4 to 1e4 or of 0, the
/// transform reproduces each column within 2e-6 of its length. Translations are copied, doubles to
/// doubles exactly.
///
/// A transform cannot shear. shear, which may be omitted, receives the largest cosine between two
/// of the matrix's axes. Above about 1e-6 the matrix is sheared: the scales are then the lengths of
/// its axes, and the rotation is the one nearest to their directions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_decompose(
    backend: qk_backend,
    pose_count: usize,
    joint_count: usize,
    out: qk_poses_mut,
    shear: qk_float_grid_mut,
    matrices: qk_matrix_grid,
) -> qk_status {
    export!(kernels_for(backend)?.decompose(
        out.grid(pose_count, joint_count)?,
        shear.optional_grid(pose_count, joint_count)?,
        matrices.grid::<Mat3x4>(pose_count, joint_count)?,
    ))
}

/// Sorts the joints of a hierarchy, which may have several roots, so that each comes after its
/// parent, as qk_skeleton_create needs. Joints that are already in such an order keep it. The call
/// allocates temporary memory.
///
/// Each array has joint_count entries. out_parents gets the parent of each sorted joint as a new
/// index, and may be parents itself. out_old_of_new[i] gets the original index of sorted joint i,
/// and out_new_of_old[i] the new index of original joint i. Any of the three may be NULL. error,
/// which may be NULL, names a joint whose parent is out of range, or that is part of a cycle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sort_parents_first(
    joint_count: usize,
    out_parents: *mut i32,
    out_old_of_new: *mut u32,
    out_new_of_old: *mut u32,
    parents: *const i32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        ErrorKind::TooManyJoints.unless(i32::try_from(joint_count).is_ok())?;
        let parents = slice(parents, joint_count)?;
        let order = JointOrder::sort(joint_count, &|joint| parent_from_c(parents[joint]))?;
        write_order(&order, out_parents, [out_old_of_new, out_new_of_old])
    })
}

/// qk_sort_parents_first for level of detail: the first joints are those that move the largest part
/// of the body. On a humanoid, the spine, the limbs and the head come before the fingers and the
/// face. The call allocates temporary memory.
///
/// Each array has joint_count entries, and the three outputs are as in qk_sort_parents_first. rest
/// is the local rest pose, in the original order. skin_reach, which may be NULL, has for each joint
/// the distance in model space to the furthest vertex that it moves, or 0 if it moves none. Without
/// it, a joint with no children is taken to reach as far as the bone that leads to it. error also
/// names a joint whose translation, scale or reach is not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_sort_by_importance(
    joint_count: usize,
    out_parents: *mut i32,
    out_old_of_new: *mut u32,
    out_new_of_old: *mut u32,
    parents: *const i32,
    rest: qk_transforms,
    skin_reach: *const f32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let (parents, rest) = (slice(parents, joint_count)?, rest.view(joint_count)?);
        let reach = if skin_reach.is_null() { None } else { Some(slice(skin_reach, joint_count)?) };
        let parent_of = |joint: usize| parent_from_c(parents[joint]);
        let order = JointOrder::sort_by_importance(joint_count, &parent_of, rest, reach)?;
        write_order(&order, out_parents, [out_old_of_new, out_new_of_old])
    })
}

/// # Safety
/// Each pointer is null, or keeps the [pointer contract](crate::ffi) of an output with an entry for
/// each joint. No slice of the caller's memory is used afterwards, since an output may overlap it.
unsafe fn write_order(order: &JointOrder, parents: *mut i32, maps: [*mut u32; 2]) -> Result<()> {
    ErrorKind::Misaligned
        .unless(parents.is_aligned() && maps.iter().all(|out| out.is_aligned()))?;
    for (joint, parent) in order.parents.iter().enumerate() {
        // SAFETY: each pointer that is written is aligned, and has room for every joint.
        unsafe {
            if !parents.is_null() {
                parents.add(joint).write(parent.map_or(QK_NO_PARENT, |parent| parent as i32));
            }
            for (out, map) in maps.into_iter().zip([&order.old_of_new, &order.new_of_old]) {
                if !out.is_null() {
                    out.add(joint).write(map[joint] as u32);
                }
            }
        }
    }
    Ok(())
}
