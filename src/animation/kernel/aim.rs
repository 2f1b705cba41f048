//! The turn that points an axis at a target.
//!
//! No such turn is continuous for every direction. So it fades out near those where it would flip:
//! straight behind for the swing, and along the up direction or upside down for the roll.

use crate::kernel::geometry::arc;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::FloatLanes;
use core::f32::consts::{FRAC_PI_2, PI};

/// Nearer than this to the up direction, rounding would decide the roll.
const LEAST_TILT: f32 = 1e-4;
/// The sine of the most roll that makes up for an offset. Near the up direction none would do.
const MOST_LEAN: f32 = 0.7;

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
        let angle = self.allowed(math::atan2(sine, whole.w) * 2.0) * strength;
        let swing = about(whole.v, sine, angle * 0.5);
        let Some((side, up)) = self.level else { return swing };

        let up = swing.conjugate().rotate(up);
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
        let strength = strength * ramp(tilt, L::splat(LEAST_TILT).max(self.fade_angle * 0.5));
        let roll = math::atan2(sin, cos);
        let half = self.allowed(roll.abs()).negate_if(roll.is_negative()) * (strength * 0.5);
        swing * about(from, L::one(), half.clamp(-FRAC_PI_2, FRAC_PI_2))
    }

    /// How much to turn of an angle up to π.
    #[inline(always)]
    fn allowed(&self, angle: L) -> L {
        let room = L::zero().max(L::splat(PI) - angle);
        angle.min(L::zero().max(self.max_angle)) * ramp(room, self.fade_angle)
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
