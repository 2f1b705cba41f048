//! The views and handles that a C program would make of the benchmarks' data.

use crate::scene::Frames;
use quatkern::ffi::*;
use quatkern::skeleton::Transform;
use quatkern::{Mat4, Vec3};
use std::ptr::null_mut;

pub fn sized<T>() -> u32 {
    size_of::<T>() as u32
}

/// A float in each `Item`.
pub fn floats<Item>(first: &f32) -> qk_floats {
    let value = std::ptr::from_ref(first).cast();
    qk_floats { value, stride: size_of::<Item>(), lanes: 1, element: QK_F32 }
}

/// `strided!(view { component: index, … }, first float, stride)`
macro_rules! strided {
    ($view:ident { $($field:ident: $index:literal),+ }, $first:expr, $stride:expr) => {
        $view { $($field: $first.cast::<f32>().wrapping_add($index).cast(),)+ stride: $stride, lanes: 1, element: QK_F32 }
    };
}

pub fn vectors(values: &[Vec3]) -> qk_vec3s {
    strided!(qk_vec3s { x: 0, y: 1, z: 2 }, values.as_ptr(), size_of::<Vec3>())
}

/// Rows of `Transform`, as the given kinds of pose, grid and view.
macro_rules! poses {
    ($first:expr, $joints:expr, $poses:ident, $quat_grid:ident($quats:ident), $vec3_grid:ident($vec3s:ident)) => {{
        let (first, stride) = ($first, size_of::<Transform>());
        let outer_stride = $joints * stride;
        let rotations = strided!($quats { x: 0, y: 1, z: 2, w: 3 }, first, stride);
        let translations = strided!($vec3s { x: 4, y: 5, z: 6 }, first, stride);
        let scales = strided!($vec3s { x: 7, y: 8, z: 9 }, first, stride);
        $poses {
            rotations: $quat_grid { row: rotations, outer_stride },
            translations: $vec3_grid { row: translations, outer_stride },
            scales: $vec3_grid { row: scales, outer_stride },
        }
    }};
}

fn poses(values: &[Transform], joints: usize) -> qk_poses {
    poses!(values.as_ptr(), joints, qk_poses, qk_quat_grid(qk_quats), qk_vec3_grid(qk_vec3s))
}

#[inline]
pub fn poses_mut(values: &mut [Transform], joints: usize) -> qk_poses_mut {
    let first = values.as_mut_ptr();
    poses!(
        first,
        joints,
        qk_poses_mut,
        qk_quat_grid_mut(qk_quats_mut),
        qk_vec3_grid_mut(qk_vec3s_mut)
    )
}

pub fn matrices_mut(values: &mut [Mat4], joints: usize) -> qk_matrix_grid_mut {
    let (first, stride) = (values.as_mut_ptr().cast(), size_of::<Mat4>());
    let (row_stride, column_stride) = (4, 16);
    let row =
        qk_matrices_mut { first, row_stride, column_stride, stride, lanes: 1, element: QK_F32 };
    qk_matrix_grid_mut { row, outer_stride: joints * stride }
}

/// A skeleton and its looping clips.
pub struct Handles {
    pub skeleton: *const qk_skeleton,
    pub clips: Vec<*const qk_clip>,
}

impl Handles {
    pub fn new(parents: &[Option<usize>], clips: &[Frames]) -> Self {
        let (joints, mut skeleton) = (parents.len(), null_mut());
        let parents: Vec<_> =
            parents.iter().map(|parent| parent.map_or(QK_NO_PARENT, |p| p as i32)).collect();
        let identities = vec![Transform::IDENTITY; joints];
        let qk_poses { rotations, translations, scales } = poses(&identities, joints);
        let rest = qk_transforms {
            rotations: rotations.row,
            translations: translations.row,
            scales: scales.row,
        };
        // SAFETY: there is a parent and a transform for each joint.
        let status = unsafe {
            qk_skeleton_create(joints, &mut skeleton, parents.as_ptr(), rest, null_mut())
        };
        assert_eq!(status, QK_OK);

        let options = qk_clip_options { ends: QK_ENDS_LOOP, ..Default::default() };
        let clip = |Frames { rate, transforms }: &Frames| {
            let (count, keys) = (transforms.len() / joints, poses(transforms, joints));
            let mut clip = null_mut();
            // SAFETY: the view has that many frames.
            let status = unsafe {
                qk_clip_create_from_frames(
                    count,
                    joints,
                    &mut clip,
                    keys,
                    *rate,
                    &options,
                    null_mut(),
                )
            };
            assert_eq!(status, QK_OK);
            clip.cast_const()
        };
        Self { skeleton, clips: clips.iter().map(clip).collect() }
    }
}

impl Drop for Handles {
    fn drop(&mut self) {
        // SAFETY: `new` made each handle, and nothing uses them after this.
        unsafe {
            self.clips.iter().for_each(|&clip| qk_clip_destroy(clip.cast_mut()));
            qk_skeleton_destroy(self.skeleton.cast_mut());
        }
    }
}
