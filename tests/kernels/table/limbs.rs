//! The row of the two-bone solver. Its singular cases are in `tests/crowd/two_bone.rs`.

use super::Domain::*;
use super::*;
use crate::support::worst;
use quatkern::ffi::{self, QK_F32, qk_quats_mut, qk_two_bone_goals, qk_vec3s};

const POINT: Domain = Cube(-1.0, 1.0);

/// The export with its goals as plain arguments, and no hinge.
///
/// # Safety
/// Every view holds `count` elements.
#[allow(clippy::too_many_arguments)]
unsafe fn qk_two_bone_turns(
    backend: u32,
    count: usize,
    upper: qk_quats_mut,
    lower: qk_quats_mut,
    starts: qk_vec3s,
    middles: qk_vec3s,
    ends: qk_vec3s,
    targets: qk_vec3s,
    poles: qk_vec3s,
) -> i32 {
    let zero = std::ptr::from_ref(&0.0f32).cast();
    let hinges = qk_vec3s { x: zero, y: zero, z: zero, stride: 0, lanes: 1, element: QK_F32 };
    let size = size_of::<qk_two_bone_goals>() as u32;
    // SAFETY: the struct is plain data, in which zeros mean omitted views.
    let goals = qk_two_bone_goals { size, targets, poles, ..unsafe { std::mem::zeroed() } };
    // SAFETY: the caller guarantees that its views are valid, and the hinge is a constant.
    unsafe {
        ffi::qk_two_bone_turns(backend, count, upper, lower, starts, middles, ends, hinges, &goals)
    }
}

#[rustfmt::skip]
pub fn rows() -> Vec<Operation> {
    vec![
        row!(qk_two_bone_turns(4, 4; POINT, POINT, POINT, POINT, POINT) |[start, middle, end, target, _], [upper, lower]| {
            let (first, second) = (middle.v() - start.v(), end.v() - middle.v());
            let (reach, fold) = (first.length() + second.length(), (first.length() - second.length()).abs());
            let goal = target.v() - start.v();
            let nearest_miss = goal.length().distance(goal.length().clamp(fold, reach));
            let miss = (upper.q().rotate(first) + lower.q().rotate(second)).distance(goal);
            let lengths = [upper, lower].map(|turn| turn.off_unit() / turn.bound(1e-6));
            worst([relative((miss - nearest_miss).abs(), reach.rounded()) / upper.bound(3e-6), worst(lengths)])
        }),
    ]
}
