//! Which way a limb bends when it is straight, as far as the rest pose tells.

use crate::Vec3;
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored_axis;
use crate::animation::kernel::two_bone::NEARLY_STRAIGHT;
use crate::animation::skeleton::Skeleton;
use crate::kernel::Vector;
use crate::view::Components;

/// The sine of 1°. A smaller bend in a rest pose is more likely an accident than a hint.
const LEAST_BEND: f32 = 0.0175;
/// The sine of 35°. Toes stand out further than this from a shin, and fingers less from a forearm.
const LEAST_FOOT: f32 = 0.57;

/// The unit axis that the middle joint bends about, in the frame of its parent.
///
/// A clear bend in the rest pose decides. Failing that, a knee points the way that its foot does.
/// The slight bend that riggers leave as a hint comes last, since a standing knee may rest a little
/// past straight.
#[inline(never)]
pub fn natural_hinge(skeleton: &Skeleton, [start, middle, end]: [usize; 3]) -> Option<Vec3> {
    let rest = skeleton.rest();
    let local =
        |joint: usize| -> Placement<f32> { rest.get(joint).unwrap_or_default().broadcast() };
    let below = |top: usize, joint: usize| {
        let upwards = core::iter::successors(Some(joint), |&own| skeleton.parent(own));
        upwards
            .take_while(|&own| own != top)
            .fold(Placement::identity(), |all, own| local(own).compose(all))
    };
    let above_knee = below(start, skeleton.parent(middle)?);
    let knee = above_knee.compose(local(middle));
    let ankle = knee.compose(below(middle, end));
    let toes = (end + 1..skeleton.joint_count())
        .filter(|&joint| skeleton.parent(joint) == Some(end))
        .fold(Vector::zero(), |sum, toe| sum + local(toe).translation);

    let shin = direction(ankle.translation - knee.translation);
    let (bend, foot) =
        (direction(knee.translation).cross(shin), direction(ankle.offset_of(toes)).cross(shin));
    let (axis, _) = [(bend, NEARLY_STRAIGHT), (foot, LEAST_FOOT), (bend, LEAST_BEND)]
        .into_iter()
        .find(|(axis, least)| axis.dot(*axis) > least * least)?;
    let axis = above_knee.rotation.conjugate().rotate(direction(axis));
    Some(Vec3::from_first(mirrored_axis(axis, above_knee.scale)))
}

/// An arbitrary axis at right angles to the lower bone, in the middle joint's frame. It is the last
/// resort when neither the caller nor the rest pose says which way to bend.
#[inline(never)]
pub fn any_hinge(skeleton: &Skeleton, end: usize) -> Vec3 {
    let bone = skeleton.rest().get(end).unwrap_or_default().translation;
    Vec3::from_first(direction(bone.broadcast()).perpendicular())
}

/// The vector at unit length, or zero if it is zero.
fn direction(vector: Vector<f32>) -> Vector<f32> {
    let scaled = vector.rescale();
    Vector::from_array(scaled.unit()) * f32::from(!scaled.was_zero())
}
