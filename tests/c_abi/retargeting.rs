//! Mirrors and retargetings.

use super::arguments::{Argument, Shape};
use super::case::Case;
use super::entries;
use super::rig::scratch;
use quatkern::ffi::*;

entries! { c;
    qk_mirror_create { c.record(qk_mirror_joint_count(c.any()) as u64) };
    qk_mirror_poses {
        let (memory, size) = scratch(c, 0);
        c.check(qk_mirror_poses(c.backend, c.rows, c.count, c.any(), c.any(), c.any(), memory, size))
    };
    qk_mirror_additive {
        let ((memory, size), frame) = (scratch(c, 0), c.integer(0..2));
        c.check(qk_mirror_additive(
            c.backend, c.rows, c.count, c.any(), c.any(), c.any(), frame, memory, size,
        ))
    };
    qk_retarget_create { c.record(qk_retarget_joint_count(c.any()) as u64) };
    qk_retarget_poses {
        let (memory, size) = scratch(c, 0);
        c.check(qk_retarget_poses(
            c.backend, c.rows, c.count, c.count, c.any(), c.any(), c.any(), memory, size,
        ))
    };
}

impl Argument for *const qk_mirror {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            // Roots pair off from either end, and are symmetric wherever they stand.
            let partner = |joint: usize| {
                (if c.misbehaves(200) { c.below(c.count + 1) } else { c.count - 1 - joint }) as u32
            };
            let partners: Vec<u32> = (0..c.count).map(partner).collect();
            let partners = qk_indices { value: c.input(&partners).cast(), stride: 4, bytes: 4 };
            let (parents, normal) = (vec![QK_NO_PARENT; c.count], [1.0, c.number(-1.0, 1.0), 0.0]);
            let mut skeleton = std::ptr::null_mut();
            // SAFETY: the case owns the memory behind each argument.
            unsafe {
                qk_skeleton_create(
                    c.count,
                    &mut skeleton,
                    parents.as_ptr(),
                    c.any(),
                    std::ptr::null_mut(),
                );
                let status = qk_mirror_create(
                    out,
                    skeleton,
                    c.optional(c.any()),
                    partners,
                    normal.as_ptr(),
                    c.any(),
                );
                qk_skeleton_destroy(skeleton);
                status
            }
        };
        case.handle(create, qk_mirror_destroy)
    }
}

impl Argument for *const qk_retarget {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let hips = c.below(c.count.min(3));
            let source = |joint| match joint {
                _ if c.misbehaves(200) => c.pick(&[-2, c.count as i32]),
                _ if joint != hips && c.one_in(4) => QK_NO_SOURCE,
                _ => c.below(c.count) as i32,
            };
            let sources: Vec<i32> = (0..c.count).map(source).collect();
            // Random skeletons may show no up axis and no facing, which is an error.
            let is_oriented = !c.misbehaves(2);
            let options = c.input(&[qk_retarget_options {
                size: c.struct_size::<qk_retarget_options>(),
                has_travel_scale: (!c.misbehaves(3)).into(),
                travel_scale: c.number(0.0, 2.0),
                up: if is_oriented { [c.number(-1.0, 1.0), 0.0, 1.0] } else { [0.0; 3] },
                rotation: if is_oriented { [c.number(-1.0, 1.0), 0.0, 0.5, 1.0] } else { [0.0; 4] },
                align_bones: c.one_in(2).into(),
                center_references: c.one_in(2).into(),
                source_reference: c.optional(c.any()),
                target_reference: c.optional(c.any()),
            }]);
            // SAFETY: the case owns the memory behind each argument.
            unsafe {
                qk_retarget_create(out, c.any(), c.any(), c.input(&sources), hips, options, c.any())
            }
        };
        case.handle(create, qk_retarget_destroy)
    }
}
