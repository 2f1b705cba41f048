//! The stages that follow a frame's layers.

use super::case::Case;
use super::entries;
use super::rig::indices;
use quatkern::ffi::*;

entries! { c;
    qk_transition_size { c.record(qk_transition_size(c.size(&[0, 31], &[usize::MAX])) as u64) };
    qk_start_transitions {
        let qk_float_grid { row, outer_stride } = states(c);
        let qk_floats { value, stride, lanes, element } = row;
        let row = qk_floats_mut { value: value.cast_mut(), stride, lanes, element };
        let (out, characters) = (qk_float_grid_mut { row, outer_stride }, indices(c, c.rows, c.rows));
        c.check(qk_start_transitions(
            c.backend, c.rows, c.rows, c.count, out, moving(c), moving(c), c.optional(characters),
            c.any(),
        ))
    };
    qk_apply_transitions(backend, rows, count, _, _, {transitions(c)}, _);
}

/// Any floats are a state, and the first two of each count groups of joints.
fn states(c: &Case) -> qk_float_grid {
    let size = qk_transition_size(c.count);
    let float =
        |i: usize| if i % size < 2 { c.number(0.0, 4.0) } else { c.uniform(-1.0, 1.0) as f32 };
    let value = c.output(&(0..c.rows * size).map(float).collect::<Vec<_>>()).cast_const().cast();
    let row = qk_floats { value, stride: c.size(&[4], &[0, 4]), lanes: 1, element: QK_F32 };
    qk_float_grid { row, outer_stride: 4 * size }
}

pub fn transitions(c: &Case) -> *const qk_transitions {
    c.input(&[qk_transitions {
        size: c.struct_size::<qk_transitions>(),
        states: states(c),
        durations: c.view(c.rows),
        elapsed: c.view(c.rows),
    }])
}

fn moving(c: &Case) -> *const qk_moving_poses {
    let size = c.struct_size::<qk_moving_poses>();
    let mut moving = qk_moving_poses { size, poses: c.any(), ..Default::default() };
    if c.one_in(2) {
        (moving.nearby, moving.intervals) = (c.any(), c.view(c.rows));
    } else {
        [moving.angular, moving.linear, moving.scale] = [(); 3].map(|()| c.optional(c.any()));
    }
    c.input(&[moving])
}
