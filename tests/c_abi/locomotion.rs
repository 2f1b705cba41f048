//! Locomotion weights, phases and blended root motion.

use super::arguments::{Argument, Shape, Values::Signed};
use super::case::{Case, Slot};
use super::entries;
use super::rig::{indices, times};
use quatkern::ffi::*;
use std::ptr::null_mut;

entries! { c;
    qk_clip_space_create { space(c, c.size(&[1, 2], &[0, 3])) };
    qk_cycles_create { c.any::<*const qk_cycles>() };
    qk_locomotion_weights {
        let space: *const qk_clip_space = c.any();
        let queries = c.holding(Signed, c.rows, qk_clip_space_dimension_count(space));
        c.check(qk_locomotion_weights(c.backend, c.rows, c.any(), space, queries))
    };
    qk_advance_phases(backend, rows, [c.rows], _, _, {times(c)}, _);
    qk_passed_footfalls {
        let (room, mut count) = (c.size(&[4096], &[0, 5]), 0);
        let out = c.output(&vec![qk_passed_marker::default(); room]);
        c.check(qk_passed_footfalls(
            c.backend, c.rows, room, out, &mut count, c.any(), c.any(), c.any(),
        ));
        c.record(count as u64)
    };
    qk_blend_root_motion {
        let clips: [*const qk_clip; 2] = [c.any(), c.any()];
        let (out, clips) = (c.view(c.rows), c.input(&clips));
        c.check(qk_blend_root_motion(c.backend, c.rows, 2, out, clips, c.any(), c.any()))
    };
}

impl Argument for qk_mixes {
    fn make(c: &Case, _: Shape) -> Self {
        let (slot_count, size) = (c.size(&[3, 4], &[0, 1, 2]), size_of::<qk_mixed_clip>());
        let width = slot_count + c.below(2);
        let slot = |_| qk_mixed_clip {
            time: c.number(-2.0, 2.0).into(),
            previous_time: c.number(-2.0, 2.0).into(),
            clip: if c.misbehaves(100) { c.integer(2..3) } else { c.below(2) as u32 },
            weight: c.optional(c.number(0.0, 1.0)),
        };
        let slots: Vec<_> = (0..c.rows * width).map(slot).collect();
        let fields = [(0, true), (8, true), (16, false), (20, false)];
        let outputs =
            (0..slots.len()).filter(|index| index % width < slot_count).flat_map(|index| {
                fields.map(|(offset, double)| Slot { offset: index * size + offset, double })
            });
        let first = c.array(&slots, outputs.collect());
        let first = if c.misbehaves(40) {
            c.pick(&[null_mut(), first.wrapping_byte_add(1)])
        } else {
            first
        };
        Self { first, slot_count, stride: c.size(&[width * size], &[width * size, 0, 1]) }
    }
}

fn space(case: &Case, dimensions: usize) -> *const qk_clip_space {
    let create = |c: &Case, out| {
        let dimensions = if c.misbehaves(1) { dimensions } else { dimensions.clamp(1, 2) };
        let (positions, clips) = (c.grid(c.count, dimensions), c.optional(indices(c, c.count, 9)));
        // SAFETY: the case owns the memory behind each argument.
        unsafe { qk_clip_space_create(c.count, dimensions, out, positions, clips, c.any()) }
    };
    case.handle(create, qk_clip_space_destroy)
}

impl Argument for *const qk_clip_space {
    fn make(case: &Case, _: Shape) -> Self {
        space(case, case.pick(&[1, 2, 2]))
    }
}

impl Argument for *const qk_cycles {
    fn make(case: &Case, _: Shape) -> Self {
        let create = |c: &Case, out| {
            let options = qk_clip_options { ends: QK_ENDS_LOOP, ..Default::default() };
            let (ids, mut clips) = ([c.integer(0..1), 1], [null_mut(); 2]);
            // SAFETY: the case owns the memory behind each argument, and no one else has the clips.
            unsafe {
                for clip in &mut clips {
                    let (rate, count) = (c.uniform(0.5, 2.0), c.size(&[0, 2, 6], &[3]));
                    let marker = |i: usize| qk_marker {
                        time: (i as f64 + c.uniform(0.1, 0.9)) / count as f64 / rate,
                        id: i as u32 % 2,
                    };
                    let markers: Vec<_> = (0..count).map(marker).collect();
                    qk_clip_create_from_frames(
                        2,
                        1,
                        clip,
                        c.grid(2, 1),
                        rate,
                        &options,
                        null_mut(),
                    );
                    qk_clip_set_markers(count, *clip, markers.as_ptr(), null_mut());
                }
                let (list, id_count) = (clips.as_ptr().cast(), c.below(3));
                let status = qk_cycles_create(2, id_count, out, list, c.input(&ids), c.any());
                clips.into_iter().for_each(|clip| qk_clip_destroy(clip));
                status
            }
        };
        case.handle(create, qk_cycles_destroy)
    }
}
