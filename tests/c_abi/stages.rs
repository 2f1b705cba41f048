//! The stages that follow a frame's layers.

use super::case::Case;
use super::entries;
use super::rig::{CHAIN, indices};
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
    qk_aim_ik(backend, rows, _, _, {c.input(&[aim(c)])}, {c.optional(c.view(c.rows))}, _);
}

/// The library must accept any floats as a state. It reads the first two as counts of joint groups.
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

pub fn aim(c: &Case) -> qk_aim {
    // An error cannot carry the index `usize::MAX`, which on wasm is `u32::MAX`.
    let joints = [0, c.integer(1..2), c.integer(2..c.count.clamp(3, CHAIN) as u32)]
        .map(|joint| joint.min(u32::MAX - 1));
    let shares = [(); 3].map(|()| c.number(0.0, 1.0));
    qk_aim {
        size: size_of::<qk_aim>() as u32,
        joint_count: c.size(&[1, 3], &[0, 9]) as u32,
        joints: c.input(&joints),
        shares: c.nullable(c.input(&shares)),
        axis: [c.number(-1.0, 1.0), 0.0, 1.0],
        offset: c.optional([c.number(-0.2, 0.2), 0.1, 0.1]),
        up_axis: c.optional([0.0, 1.0, c.number(-1.0, 1.0)]),
        targets: c.view(c.rows),
        ups: c.optional(c.view(c.rows)),
        weights: c.optional(c.view(c.rows)),
        max_angles: c.optional(c.view(c.rows)),
        fade_angles: c.optional(c.view(c.rows)),
        limits: if c.one_in(3) { c.any() } else { std::ptr::null() },
        misses: c.optional(c.view(c.rows)),
    }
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
