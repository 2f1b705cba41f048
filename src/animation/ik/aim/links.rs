//! What the solver shares with its limits: the aim's joints, and the turn that points the last one.

use super::Aim;
use crate::animation::ik::walk::PosedJoint;
use crate::animation::kernel::aim::Sight;
use crate::kernel::{Quaternion, Vector};
use crate::simd::FloatLanes;

/// The joints of an aim, from the first to the one that points.
pub type Links<L> = [Option<PosedJoint<L>>; Aim::MAX_JOINTS];

/// The turn, in model space, that points the line of sight at `target`. `facing` is the pointing
/// joint's rotation in model space, and `target` is relative to that joint.
#[inline(always)]
pub fn turn_to<L: FloatLanes>(
    sight: &Sight<L>,
    facing: &Quaternion<L>,
    target: Vector<L>,
) -> Quaternion<L> {
    L::out_of_line(
        #[inline(always)]
        move || {
            let own = sight.turn_to(facing.conjugate().rotate(target));
            Quaternion::new(facing.rotate(own.v), own.w)
        },
    )
}
