//! Poses that the library owns.

use crate::ffi::*;
use crate::skeleton::PoseBuffer;
use crate::{GridMut, Value};

/// Poses in blocks of 8 joints, the layout that is quickest to read and write. Threads may write
/// different characters at once: see qk_poses_mut_from_row.
pub struct qk_pose_buffer {
    /// The view is taken once, because borrowing the buffer again would invalidate the pointers
    /// that C already holds.
    poses: qk_poses_mut,
    _owner: PoseBuffer,
}

/// Allocates a pose for each character. Every transform starts as the identity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_pose_buffer_create(
    character_count: usize,
    joint_count: usize,
    out: *mut *mut qk_pose_buffer,
) -> qk_status {
    export!(create(out, || {
        let mut owner = PoseBuffer::new(character_count, joint_count)?;
        let poses = owner.poses_mut();
        let (pointers, stride, lanes, outer_stride) = parts(poses.rotations);
        let ([x, y, z, w], element) = (pointers, QK_F32);
        let row = qk_quats_mut { x, y, z, w, stride, lanes, element };
        let rotations = qk_quat_grid_mut { row, outer_stride };
        let (translations, scales) =
            (vectors(poses.translations), poses.scales.map(vectors).unwrap_or_default());
        Ok(qk_pose_buffer {
            poses: qk_poses_mut { rotations, translations, scales },
            _owner: owner,
        })
    }))
}

/// The component pointers, the stride, the lanes and the outer stride.
fn parts<T: Value, const N: usize>(grid: GridMut<'_, T>) -> ([*mut c_void; N], usize, u32, usize) {
    let row = grid.0.first_row;
    let pointers = core::array::from_fn(|component| row.pointers[component].cast());
    (pointers, row.layout.spacing.stride, row.layout.spacing.lanes as u32, grid.0.outer_stride)
}

fn vectors(grid: GridMut<'_, Vec3>) -> qk_vec3_grid_mut {
    let ([x, y, z], stride, lanes, outer_stride) = parts(grid);
    qk_vec3_grid_mut { row: qk_vec3s_mut { x, y, z, stride, lanes, element: QK_F32 }, outer_stride }
}

/// A view of all the poses, which lasts as long as the buffer. qk_poses_const gives one to read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_pose_buffer_poses(
    out: *mut qk_poses_mut,
    buffer: *const qk_pose_buffer,
) -> qk_status {
    export!({
        *required_mut(out)? = required(buffer)?.poses;
        Ok(())
    })
}

/// Frees the handle. Passing NULL does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_pose_buffer_destroy(buffer: *mut qk_pose_buffer) {
    // SAFETY: by the pointer contract, the handle is null or alive.
    unsafe { destroy(buffer) }
}
