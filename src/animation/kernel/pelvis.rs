//! How far a pelvis must sink for a leg's foot to get to its target.

use super::two_bone::Problem;
use crate::kernel::Vector;
use crate::simd::FloatLanes;

/// The distance to sink along the unit vector `up`, which is at most the share `most` of the leg's
/// length. A leg of weight 0 asks for none, whatever its goals hold.
///
/// The pelvis first follows the foot down, so that the knee keeps its animated bend. Sinking only
/// as far as the leg's length demands would lock the downhill knee straight, where its angle snaps.
/// The pelvis then sinks further if the target is still too far away, because it is also to one
/// side.
#[inline(always)]
pub fn drop_for<L: FloatLanes>(leg: &Problem<L>, up: Vector<L>, most: L) -> L {
    let (foot, reach) = (leg.upper + leg.lower, leg.reach());
    let to_follow = (foot - leg.target).dot(up);

    // Softening keeps the foot from the end of the leg's reach. But a leg may stay as straight as it
    // was animated, so that a foot which is already on its target never moves the pelvis.
    let firm = reach * (1.0 - leg.softening);
    let span_square = (firm * firm).max(foot.dot(foot));
    let height = -leg.target.dot(up);
    let sideways = up.mul_add(height, leg.target);
    let to_reach = height - L::zero().max(span_square - sideways.dot(sideways)).sqrt();

    let (weight, most) = (leg.weight.clamp_fraction(), most.clamp_fraction());
    let drop = L::zero().max(to_follow.max(to_reach)).min(most * reach);
    (drop.tainted_by(to_follow + to_reach) * weight).keep_if(!weight.eq(L::zero()))
}
