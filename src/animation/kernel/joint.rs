//! A Gaussian in the tangent space of a joint, and the limit that cuts it off.
//!
//! A *tangent* is the logarithm about the mean, along the model's axes, in half-angle radians. The
//! limit is the part of an ellipsoid about the mean that lies between a low and a high *stop* on
//! each axis. It is convex and holds the mean, so a tangent that is scaled down stays inside it.

use crate::kernel::exponential::{exp, logs_of_products};
use crate::kernel::interpolate::slerp_within;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{FloatLanes, Mask, each};
use crate::types::Projection;
use core::f32::consts::{FRAC_PI_2, PI};

/// An upper bound on the rounding error of a tangent in `f32`. Along each axis, a projection aims
/// this far inside the limit, and leaves alone a rotation that is at most this far outside. The
/// limit test allows twice as much. So a projected rotation passes the test on every back end.
pub const ROUNDING: f32 = 1e-6;

/// Newton's method needs about five steps for the thinnest ellipsoids.
const NEAREST_STEPS: usize = 12;
const NEAREST_SETTLED: f32 = 1.000_01;
/// Keeps rounding from shrinking the ellipse of the free axes to nothing in [`Joint::nearest`].
const LEAST_ROOM: f32 = 1e-7;

/// Where each part of a model starts among its floats.
pub mod field {
    /// Four quaternions: the mean times each axis, then the mean. Coordinates in this basis are
    /// the turn from the mean, along the axes.
    pub const BASIS: usize = 0;
    pub const MEAN: usize = 12;
    /// The standard deviation along each axis. It and its inverse are 0 on a locked axis.
    pub const DEVIATION: usize = 16;
    pub const INVERSE_DEVIATION: usize = 19;
    /// The limit's semi-axes; 0 on a locked axis, where the inverse is huge.
    pub const REACH: usize = 22;
    pub const INVERSE_REACH: usize = 25;
    /// How far beyond its reach each axis may be.
    pub const SLACK: usize = 28;
    pub const RADIUS: usize = 31;
    /// The stops, which are a half turn from the mean on an axis that has none.
    pub const LOW: usize = 32;
    pub const HIGH: usize = 35;
    /// The middle of the limit's extent along each axis.
    pub const MIDDLE: usize = 38;
    pub const COUNT: usize = 41;
}

/// `value`, moved towards zero by up to [`ROUNDING`].
#[inline(always)]
fn shrunk<L: FloatLanes>(value: L) -> L {
    value - value.clamp(-ROUNDING, ROUNDING)
}

/// The tangent of the same rotation that goes the other way round from the mean.
#[inline(always)]
fn other_way_round<L: FloatLanes>(tangent: Vector<L>) -> Vector<L> {
    let length = tangent.dot(tangent).sqrt() + ROUNDING;
    tangent * ((length - PI) / length)
}

/// The point of the ellipsoid with the semi-axes `reach` that is nearest to `point`, by Newton's
/// method on the Lagrange multiplier. The iteration approaches from outside, so the result may lie
/// just outside the ellipsoid. It is 0 on an axis with no reach.
#[inline(always)]
fn nearest_in_ellipsoid<L: FloatLanes>(point: [L; 3], reach: [L; 3]) -> [L; 3] {
    let pull = each!(3, |k| point[k] * reach[k]);
    // On an axis with no reach the pull is 0, so any positive square will do to avoid dividing by
    // zero.
    let square = each!(3, |k| L::select(reach[k].gt(L::zero()), reach[k] * reach[k], L::one()));
    let mut multiplier = L::zero();
    for k in 0..3 {
        multiplier = multiplier.max(pull[k].abs() - square[k]);
    }
    let mut share = pull;
    for _ in 0..NEAREST_STEPS {
        let inverse = each!(3, |k| (square[k] + multiplier).recip());
        share = each!(3, |k| pull[k] * inverse[k]);
        let length_square = math::dot(share, share);
        let moving = length_square.gt(L::splat(NEAREST_SETTLED));
        if !moving.any() {
            break;
        }
        let slope = math::dot(share, each!(3, |k| share[k] * inverse[k]));
        let step = (length_square.sqrt() - 1.0) * length_square / slope;
        multiplier = multiplier + step.keep_if(moving);
    }
    each!(3, |k| share[k] * reach[k])
}

/// One joint's model per lane. A formula fetches only the fields that it uses.
pub trait Joint<L: FloatLanes>: Copy {
    fn field(self, index: usize) -> L;

    #[inline(always)]
    fn vector(self, at: usize) -> Vector<L> {
        Vector::new(self.field(at), self.field(at + 1), self.field(at + 2))
    }

    #[inline(always)]
    fn basis(self, index: usize) -> Quaternion<L> {
        let at = field::BASIS + 4 * index;
        Quaternion::new(self.vector(at), self.field(at + 3))
    }

    /// The logarithm of `q` about the mean, along the model's axes.
    #[inline(always)]
    fn tangent(self, q: Quaternion<L>) -> Vector<L> {
        let along = Vector::new(self.basis(0).dot(q), self.basis(1).dot(q), self.basis(2).dot(q));
        logs_of_products([Quaternion::new(along, self.basis(3).dot(q))], 1.0)[0]
    }

    /// The inverse of [`Self::tangent`].
    #[inline(always)]
    fn rotation(self, tangent: Vector<L>) -> Quaternion<L> {
        let Quaternion { v, w } = exp(tangent);
        let sum = self.basis(2).mul_add(v.z, self.basis(3).scaled(w));
        self.basis(0).mul_add(v.x, self.basis(1).mul_add(v.y, sum))
    }

    /// The tangent of `q` in standard deviations. It is 0 on locked axes.
    #[inline(always)]
    fn scaled_tangent(self, q: Quaternion<L>) -> Vector<L> {
        self.tangent(q).scaled_by(self.vector(field::INVERSE_DEVIATION))
    }

    #[inline(always)]
    fn rotation_of_scaled(self, scaled: Vector<L>) -> Quaternion<L> {
        self.rotation(scaled.scaled_by(self.vector(field::DEVIATION)))
    }

    /// Each component clamped to its stops. A NaN stays a NaN.
    #[inline(always)]
    fn between_stops(self, tangent: Vector<L>) -> Vector<L> {
        Vector::from_array(each!(3, |k| {
            self.field(field::LOW + k).max(self.field(field::HIGH + k).min(tangent.to_array()[k]))
        }))
    }

    /// The squared length of a tangent in units of the semi-axes, which is at most 1 inside the
    /// ellipsoid.
    #[inline(always)]
    fn share_of_reach_square(self, tangent: Vector<L>) -> L {
        let share = tangent.scaled_by(self.vector(field::INVERSE_REACH));
        share.dot(share)
    }

    /// Whether a tangent is inside the limit, allowing `slack` on each axis. It is false for NaN.
    #[inline(always)]
    fn is_within(self, tangent: Vector<L>, slack: Vector<L>) -> L::Mask {
        let past_stops = (tangent - self.between_stops(tangent)).to_array();
        let (tangent, slack) = (tangent.to_array(), slack.to_array());
        let beyond = Vector::from_array(each!(3, |k| L::zero().max(tangent[k].abs() - slack[k])));
        let mut within = self.share_of_reach_square(beyond).le(L::one());
        for k in 0..3 {
            within = within & past_stops[k].abs().le(slack[k]);
        }
        within
    }

    /// The limit test.
    #[inline(always)]
    fn contains(self, tangent: Vector<L>) -> L::Mask {
        self.is_within(
            tangent,
            self.vector(field::SLACK) + Vector::from_array([L::splat(ROUNDING); 3]),
        )
    }

    /// The probability density at `q`, relative to that at the mean. It is 0 outside the limit.
    #[inline(always)]
    fn density(self, q: Quaternion<L>) -> L {
        let tangent = self.tangent(q);
        let scaled = tangent.scaled_by(self.vector(field::INVERSE_DEVIATION));
        math::exp(scaled.dot(scaled) * -0.5).keep_if(self.contains(tangent)).tainted_by(tangent.x)
    }

    /// Slerps `q` towards the mean by the fraction `strength`, keeping the sign of `q`.
    #[inline(always)]
    fn pulled(self, q: Quaternion<L>, strength: L) -> Quaternion<L> {
        let mean = self.basis(3);
        slerp_within(q, mean, q.dot(mean), strength.clamp_fraction())
    }

    /// `q` itself if it is inside the limit, else its projection with the same sign. With
    /// `softness`, in half-angle radians, up to that much of the excess is kept.
    #[inline(always)]
    fn limited(self, q: Quaternion<L>, projection: Projection, softness: f32) -> Quaternion<L> {
        let tangent = self.tangent(q);
        let inside = self.is_within(tangent, self.vector(field::SLACK));
        if inside.all() {
            return q;
        }
        let (tangent, mut target) =
            self.projected_by_way(tangent, self.is_nearer_the_other_way(tangent), projection);
        if softness > 0.0 {
            let excess = tangent - target;
            let kept = L::splat(softness) / (excess.dot(excess).sqrt() + softness);
            target = excess.mul_add(kept, target);
        }
        Quaternion::select(inside, q, self.rotation(target).aligned_to(q))
    }

    /// [`Self::limited`] for a rotation `q` that a solver has turned away from `from`. The sign of
    /// `q` tells which way round it went. If it is more than half a turn from the mean, it stops at
    /// the limit on the side where it left, instead of jumping to the other side. That jump is
    /// allowed if it `may_wrap`, or if the limit reaches all the way round.
    #[inline(always)]
    fn limited_since(
        self,
        from: Quaternion<L>,
        mut q: Quaternion<L>,
        may_wrap: L::Mask,
    ) -> Quaternion<L> {
        let (mean, reach) = (self.basis(3).aligned_to(from), self.vector(field::REACH));
        let goes_round = self.goes_round();
        let stays = !may_wrap & !goes_round;
        if goes_round.any() {
            // The logarithm flips at a half turn. Dropping the locked parts first leaves the twist.
            let mut open = q;
            for k in 0..3 {
                let is_locked = !reach.to_array()[k].gt(L::zero());
                open = self.basis(k).mul_add((-self.basis(k).dot(q)).keep_if(is_locked), open);
            }
            q = Quaternion::select(goes_round, open.normalize(), q);
        }
        let tangent = self.tangent(q);
        let other_way =
            (stays & mean.dot(q).is_negative()) | (!stays & self.is_nearer_the_other_way(tangent));
        let on_limit =
            self.rotation(self.projected_by_way(tangent, other_way, Projection::Nearest).1);
        let inside = self.is_within(tangent, self.vector(field::SLACK));
        Quaternion::select(inside, q, on_limit.aligned_to(Quaternion::select(stays, mean, q)))
    }

    /// In radians: half of the widest angle that the joint can turn through about one of its axes.
    #[inline(always)]
    fn half_range(self) -> L {
        let mut widest = L::zero();
        for k in 0..3 {
            let reach = self.field(field::REACH + k);
            let (low, high) = (self.field(field::LOW + k), self.field(field::HIGH + k));
            widest = widest.max(reach.min(high) + reach.min(-low));
        }
        widest
    }

    /// Whether the joint can make a whole turn about one of its axes.
    #[inline(always)]
    fn goes_round(self) -> L::Mask {
        L::splat(PI - 2.0 * ROUNDING).le(self.half_range())
    }

    /// Whether a rotation is nearer to the middle of the limit when it is reached the long way
    /// round from the mean.
    #[inline(always)]
    fn is_nearer_the_other_way(self, tangent: Vector<L>) -> L::Mask {
        const HALF_TURN: f32 = FRAC_PI_2 + ROUNDING;
        // This is the distance from the middle along the tangent, times the tangent's length.
        let along = tangent.dot(tangent - self.vector(field::MIDDLE));
        (along * along.abs()).gt(tangent.dot(tangent) * (HALF_TURN * HALF_TURN))
    }

    /// Replaces the tangent with the one that goes the other way round, in the lanes of
    /// `other_way`. Returns that tangent and its projection.
    #[inline(always)]
    fn projected_by_way(
        self,
        mut tangent: Vector<L>,
        other_way: L::Mask,
        projection: Projection,
    ) -> (Vector<L>, Vector<L>) {
        if other_way.any() {
            tangent = Vector::select(other_way, other_way_round(tangent), tangent);
        }
        let mut target = self.projected(tangent, projection);
        if other_way.any() {
            // The result must stay within a half turn, or the limit test would compute a different
            // tangent for it.
            let longest = L::splat(FRAC_PI_2 - ROUNDING);
            let shortened = target * (longest / longest.max(target.dot(target).sqrt()));
            target = Vector::select(other_way, shortened, target);
        }
        (tangent, target)
    }

    /// Moves a tangent to just inside the limit.
    #[inline(always)]
    fn projected(self, tangent: Vector<L>, projection: Projection) -> Vector<L> {
        // Multiplying rather than masking lets a NaN through.
        let reach = self.vector(field::REACH).to_array();
        let open = Vector::from_array(each!(3, |k| L::one().keep_if(reach[k].gt(L::zero()))));
        let wanted = tangent.scaled_by(open);
        let mut point = self.between_stops(wanted);
        if projection == Projection::Nearest {
            let outside = self.share_of_reach_square(point).gt(L::one());
            if outside.any() {
                point = Vector::select(outside, self.nearest(wanted), point);
            }
        }
        let on_limit = point * L::one().max(self.share_of_reach_square(point)).sqrt().recip();
        Vector::new(shrunk(on_limit.x), shrunk(on_limit.y), shrunk(on_limit.z))
    }

    /// The point of the limit that is nearest to `point`. It may lie just outside the ellipsoid.
    ///
    /// It starts from the nearest point of the ellipsoid. An axis on which that passes a stop is
    /// held at the stop, which leaves a smaller ellipse for the other axes, and the search is made
    /// again in that. Holding an axis only gives the others more room, so none is ever let go.
    #[inline(always)]
    fn nearest(self, point: Vector<L>) -> Vector<L> {
        let whole_reach = self.vector(field::REACH).to_array();
        let (mut reach, mut found) = (whole_reach, point);
        let (mut held, mut is_free) = ([L::zero(); 3], [L::zero().eq(L::zero()); 3]);
        for _ in 0..3 {
            let free = nearest_in_ellipsoid(point.to_array(), reach);
            let unstopped = each!(3, |k| free[k] + held[k]);
            found = self.between_stops(Vector::from_array(unstopped));
            let stopped = each!(3, |k| found.to_array()[k].abs().lt(unstopped[k].abs()));
            if !(stopped[0] | stopped[1] | stopped[2]).any() {
                break;
            }
            is_free = each!(3, |k| is_free[k] & !stopped[k]);
            held = each!(3, |k| found.to_array()[k].keep_if(!is_free[k]));
            let room = L::one() - self.share_of_reach_square(Vector::from_array(held));
            let scale = L::splat(LEAST_ROOM).max(room).sqrt();
            reach = each!(3, |k| (whole_reach[k] * scale).keep_if(is_free[k]));
        }
        found
    }
}
