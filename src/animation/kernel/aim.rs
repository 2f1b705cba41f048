//! The rotation that points a joint's axis at a target: a *swing* onto the target, and then a
//! *roll* about the line of sight that keeps the joint level.
//!
//! No such rotation is continuous for every direction of the target. So each part fades out near
//! the directions where it would flip: straight behind for the swing, and along the up direction or
//! upside down for the roll.
//!
//! The roll is computed as if the swing had not faded, and is then faded by the same amount. A
//! fading swing sweeps overhead quickly, and a roll that followed it would spin the joint.

use super::Placement;
use super::chain::angle_about;
use crate::kernel::geometry::arc;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{FloatLanes, Mask};
use core::f32::consts::{FRAC_PI_2, PI};

/// If the line of sight is within this sine of the up direction, rounding would decide the roll.
const LEAST_TILT: f32 = 1e-4;
/// The sine of the largest extra roll that compensates for an offset. Near the up direction, no
/// roll would be enough.
const MOST_LEAN: f32 = 0.7;
/// The roll fades where the sine of the angle to the up direction is below this multiple of the
/// fade angle.
const ROLL_FADE: f32 = 0.6;
/// A bearing about a hinge fades where the sine of the angle to the hinge's axis is below this
/// multiple of the fade angle.
const BEARING_FADE: f32 = 0.125;
/// Two directions have no reliable angle about a hinge if the product of their lengths across its
/// axis is below this.
const LEAST_LEVERAGE: f32 = 1e-5;

/// A line of sight, in the axes of its joint.
#[derive(Clone, Copy)]
pub struct Sight<L> {
    /// The direction to point at the target, of unit length.
    pub axis: Vector<L>,
    /// Where the line starts, if not at the joint.
    pub offset: Option<Vector<L>>,
    /// What keeps the joint level, if anything does: the joint's side axis, which is the unit
    /// vector along axis × up axis, and the up direction, of unit length or zero.
    pub level: Option<(Vector<L>, Vector<L>)>,
    pub max_angle: L,
    pub fade_angle: L,
}

/// `room / width`, capped at 1.
#[inline(always)]
fn ramp<L: FloatLanes>(room: L, width: L) -> L {
    L::select(width.le(room), L::one(), room / width)
}

/// The fade for targets behind: 1 until `angle` is within `width` of a half turn, and then falling
/// to 0 at a half turn.
#[inline(always)]
fn behind<L: FloatLanes>(angle: L, width: L) -> L {
    ramp(L::zero().max(L::splat(PI) - angle), width)
}

/// The angle between two unit directions.
#[inline(always)]
pub fn angle_of<L: FloatLanes>(a: Vector<L>, b: Vector<L>) -> L {
    let across = a.cross(b);
    math::atan2(across.dot(across).sqrt(), a.dot(b))
}

/// The angle about the unit `axis` from one unit direction to another.
#[inline(always)]
pub fn bearing<L: FloatLanes>(from: Vector<L>, to: Vector<L>, axis: Vector<L>) -> L {
    let (sin, cos) = angle_about(from, to, axis);
    math::atan2(sin, cos).keep_if((sin.abs() + cos.abs()).gt(L::splat(LEAST_LEVERAGE)))
}

/// Fades a `bearing` about `axis` to 0 where it would flip: when its unit direction `to` is
/// straight behind, or along the axis.
#[inline(always)]
pub fn faded_bearing<L: FloatLanes>(
    bearing: L,
    to: Vector<L>,
    axis: Vector<L>,
    fade_angle: L,
) -> L {
    let across = axis.cross(to);
    let tilt = across.dot(across).sqrt();
    bearing * behind(bearing.abs(), fade_angle) * ramp(tilt, fade_angle * BEARING_FADE)
}

/// The angle by which a hinge should turn the unit direction `from` towards `to`, in one pass of a
/// search. It shrinks as `to` leaves the cone that `from` sweeps, or else a pitch hinge would swing
/// wildly to gain a little on a target that is out to its side. Unless it `may_flip`, it also
/// shrinks beyond a quarter turn.
#[inline(always)]
pub fn hinge_step<L: FloatLanes>(
    from: Vector<L>,
    to: Vector<L>,
    axis: Vector<L>,
    may_flip: L::Mask,
) -> L {
    let (sin, cos) = angle_about(from, to, axis);
    let off_cone = (to - from).dot(axis);
    let damped = math::dot([cos, off_cone], [cos, off_cone]).sqrt();
    let cos = L::select(may_flip, cos, damped) + LEAST_LEVERAGE;
    math::atan2(sin, cos) * L::zero().max(off_cone.neg_mul_add(off_cone, L::one()))
}

/// Reflects `direction` in the lanes where it points away from `ahead`. It also returns those
/// lanes.
#[inline(always)]
pub fn reflected_ahead<L: FloatLanes>(
    direction: Vector<L>,
    ahead: Vector<L>,
) -> (Vector<L>, L::Mask) {
    let along = direction.dot(ahead) / (ahead.dot(ahead) + LEAST_LEVERAGE * LEAST_LEVERAGE);
    let is_behind = along.is_negative();
    (ahead.mul_add(along.keep_if(is_behind) * -2.0, direction), is_behind)
}

/// The rotation by the angle `2 * half`, at most a half turn, about the unit axis
/// `direction / length`.
#[inline(always)]
fn about<L: FloatLanes>(direction: Vector<L>, length: L, half: L) -> Quaternion<L> {
    let square = half * half;
    let sine = half * math::sinc_of_square(square);
    Quaternion::new(direction * (sine / length), math::cos_of_square(square))
}

impl<L: FloatLanes> Sight<L> {
    /// The rotation, in the joint's own axes, that points the line of sight at `target`. The target
    /// is relative to the joint, in the same axes.
    #[inline(always)]
    pub fn turn_to(&self, target: Vector<L>) -> Quaternion<L> {
        let target = target.rescale();
        let (from, strength) = match self.offset {
            Some(offset) => self.point_at(offset, target.length()),
            None => (self.axis, L::one().keep_if(!target.was_zero())),
        };
        let whole = arc(from, Vector::from_array(target.unit()));
        // The tiny term keeps a rotation of zero from dividing by zero.
        let sine = (whole.v.dot(whole.v) + 1e-30).sqrt();
        let angle = math::atan2(sine, whole.w) * 2.0;
        let (half, strength) =
            (self.capped(angle) * 0.5, strength * behind(angle, self.fade_angle));
        let swing = about(whole.v, sine, half * strength);
        let Some((side, up)) = self.level else { return swing };

        let unfaded = if strength.eq(L::one()).all() { swing } else { about(whole.v, sine, half) };
        let up = unfaded.conjugate().rotate(up);
        let wanted = from.cross(up);
        let (mut cos, mut sin) = (side.dot(wanted), from.dot(side.cross(wanted)));
        let tilt = math::dot([cos, sin], [cos, sin]).sqrt();
        if self.offset.is_some() {
            // With a sideways offset, the side axis is not perpendicular to `from`, and needs more
            // roll to be level.
            let lean = side.dot(from) * up.dot(from) / (tilt + LEAST_TILT * LEAST_TILT);
            let lean = lean.clamp(-MOST_LEAN, MOST_LEAN);
            let upright = lean.neg_mul_add(lean, L::one()).sqrt();
            (cos, sin) = (sin.neg_mul_add(lean, cos * upright), cos.mul_add(lean, sin * upright));
        }
        let strength = strength * ramp(tilt, L::splat(LEAST_TILT).max(self.fade_angle * ROLL_FADE));
        // Behind the joint and near the up direction, the roll changes faster than the target
        // moves. So there it fades out over twice the angle.
        let steadiness =
            L::zero().max(whole.w.mul_add(whole.w + whole.w, -L::one())) * (tilt * tilt);
        let width = L::splat(FRAC_PI_2).min(self.fade_angle * (L::splat(2.0) - steadiness));
        let roll = math::atan2(sin, cos);
        let size = self.capped(roll.abs()).min((L::splat(PI) - width) * behind(roll.abs(), width));
        let half = size.negate_if(roll.is_negative()) * (strength * 0.5);
        swing * about(from, L::one(), half.clamp(-FRAC_PI_2, FRAC_PI_2))
    }

    #[inline(always)]
    fn capped(&self, angle: L) -> L {
        angle.min(L::zero().max(self.max_angle))
    }

    /// The strength of the aim: 1 for a `target` that it follows fully, falling to 0 for one
    /// straight behind.
    #[inline(always)]
    pub fn hold_on(&self, target: Vector<L>, joint: &Placement<L>) -> L {
        let way = Vector::from_array((target - joint.translation).rescale().unit());
        behind(angle_of(joint.rotation.rotate(self.axis), way), self.fade_angle)
    }

    /// Where the line of sight starts, for a joint with this transform.
    #[inline(always)]
    pub fn start(&self, joint: &Placement<L>) -> Vector<L> {
        match self.offset {
            Some(offset) => joint.translation + joint.rotation.rotate(offset),
            None => joint.translation,
        }
    }

    /// The point of the line that is as far from its start as `target` is.
    #[inline(always)]
    pub fn point_as_far_as(&self, target: Vector<L>, joint: &Placement<L>) -> Vector<L> {
        let start = self.start(joint);
        joint.rotation.rotate(self.axis).mul_add((target - start).rescale().length(), start)
    }

    /// The direction from the joint to the point of the line of sight that is `distance` from the
    /// joint, and the strength of the aim. Nearer than the offset there may be no such point, so
    /// there the strength falls with the distance.
    #[inline(always)]
    fn point_at(&self, offset: Vector<L>, distance: L) -> (Vector<L>, L) {
        let least = (offset.dot(offset) + 1e-36).sqrt();
        let across =
            self.axis.mul_add(-self.axis.dot(offset), offset) * least.max(distance).recip();
        let along = L::zero().max(L::one() - across.dot(across)).sqrt();
        (self.axis.mul_add(along, across), ramp(distance, least))
    }
}
