//! The turn that points an axis at a target.
//!
//! No such turn is continuous for every direction. So it fades out near those where it would flip:
//! straight behind for the swing, and along the up direction or upside down for the roll.
//!
//! The roll is the one that would level the joint if the swing had not faded, and it fades with the
//! swing. A fading swing sweeps overhead quickly, and a roll that followed it would spin the joint.

use super::Placement;
use super::chain::angle_about;
use crate::kernel::geometry::arc;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{FloatLanes, Mask};
use core::f32::consts::{FRAC_PI_2, PI};

/// Nearer than this to the up direction, rounding would decide the roll.
const LEAST_TILT: f32 = 1e-4;
/// The sine of the most roll that makes up for an offset. Near the up direction none would do.
const MOST_LEAN: f32 = 0.7;
/// The roll fades where the sine of the angle to the up direction is under this many fade angles.
const ROLL_FADE: f32 = 0.6;
/// A bearing about a hinge fades where the sine of the angle to its axis is under this many.
const BEARING_FADE: f32 = 0.125;
/// Across a hinge's axis, directions whose product is shorter than this have no angle to trust.
const LEAST_LEVERAGE: f32 = 1e-5;

/// A line of sight, in the axes of its joint.
#[derive(Clone, Copy)]
pub struct Sight<L> {
    /// Of unit length.
    pub axis: Vector<L>,
    /// Where the line starts, if not at the joint.
    pub offset: Option<Vector<L>>,
    /// The unit vector along axis × up axis, and the up direction, of unit length or zero.
    pub level: Option<(Vector<L>, Vector<L>)>,
    pub max_angle: L,
    pub fade_angle: L,
}

/// From 0 with no `room`, to 1 with `width` or more.
#[inline(always)]
fn ramp<L: FloatLanes>(room: L, width: L) -> L {
    L::select(width.le(room), L::one(), room / width)
}

/// From 1 for an `angle` that is `width` or more short of a half turn, to 0 at a half turn.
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

/// The `bearing` of the unit direction `to`, faded out behind and along `axis`, where it would flip.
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

/// `direction`, reflected where it points away from `ahead`, and where it did.
#[inline(always)]
pub fn reflected_ahead<L: FloatLanes>(
    direction: Vector<L>,
    ahead: Vector<L>,
) -> (Vector<L>, L::Mask) {
    let along = direction.dot(ahead) / (ahead.dot(ahead) + LEAST_LEVERAGE * LEAST_LEVERAGE);
    let is_behind = along.is_negative();
    (ahead.mul_add(along.keep_if(is_behind) * -2.0, direction), is_behind)
}

/// The rotation by twice `half`, up to a half turn, about `direction` over `length`.
#[inline(always)]
fn about<L: FloatLanes>(direction: Vector<L>, length: L, half: L) -> Quaternion<L> {
    let square = half * half;
    let sine = half * math::sinc_of_square(square);
    Quaternion::new(direction * (sine / length), math::cos_of_square(square))
}

impl<L: FloatLanes> Sight<L> {
    /// The turn in the joint's own axes, for a target as seen from the joint.
    #[inline(always)]
    pub fn turn_to(&self, target: Vector<L>) -> Quaternion<L> {
        let target = target.rescale();
        let (from, strength) = match self.offset {
            Some(offset) => self.point_at(offset, target.length()),
            None => (self.axis, L::one().keep_if(!target.was_zero())),
        };
        let whole = arc(from, Vector::from_array(target.unit()));
        // The offset keeps a turn of nothing from dividing by zero.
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
            // With an offset to one side, the side leans along `from`, and must roll on to be level.
            let lean = side.dot(from) * up.dot(from) / (tilt + LEAST_TILT * LEAST_TILT);
            let lean = lean.clamp(-MOST_LEAN, MOST_LEAN);
            let upright = lean.neg_mul_add(lean, L::one()).sqrt();
            (cos, sin) = (sin.neg_mul_add(lean, cos * upright), cos.mul_add(lean, sin * upright));
        }
        let strength = strength * ramp(tilt, L::splat(LEAST_TILT).max(self.fade_angle * ROLL_FADE));
        // Behind and near the up direction, the roll changes faster than the target moves, so there
        // it lets go over twice the angle.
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

    /// From 1 for a `target` that the aim holds, to 0 for one that it has let go of.
    #[inline(always)]
    pub fn hold_on(&self, target: Vector<L>, joint: &Placement<L>) -> L {
        let way = Vector::from_array((target - joint.translation).rescale().unit());
        behind(angle_of(joint.rotation.rotate(self.axis), way), self.fade_angle)
    }

    /// Where the line starts, for a joint that is placed so.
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

    /// The direction of the point on the line that is `distance` from the joint. There is none
    /// nearer than the offset, so there the strength of the aim falls with the distance.
    #[inline(always)]
    fn point_at(&self, offset: Vector<L>, distance: L) -> (Vector<L>, L) {
        let least = (offset.dot(offset) + 1e-36).sqrt();
        let across =
            self.axis.mul_add(-self.axis.dot(offset), offset) * least.max(distance).recip();
        let along = L::zero().max(L::one() - across.dot(across)).sqrt();
        (self.axis.mul_add(along, across), ramp(distance, least))
    }
}
