//! Two-bone IK from half-angle identities, with no trigonometric function.
//!
//! The distance to the target sets the bend of the middle joint. Both bones then swing about the
//! first joint until the end points at the target, and roll about that line towards the pole.

use super::transform::mirrored_axis;
use crate::kernel::geometry::arc;
use crate::kernel::interpolate::kept_unit;
use crate::kernel::interpolate::slerp_within;
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{Lanes, Mask, cold_path};

/// Directions whose angle has a squared sine below this are in line.
const IN_LINE: f32 = 1e-8;
/// A target counts as reached if the end misses it by at most this fraction of the limb's length.
const REACHED: f32 = 1e-5;
/// The rounding error of a joint's position, as a fraction of its distance from the origin.
const POSITION_ROUNDING: f32 = 1e-6;
/// A bone that is shorter than this share of the limb has no direction.
const SHORTEST_BONE: f32 = 1e-6;
/// Bones whose unit directions are closer than this, about 20°, do not show reliably which way
/// their joint bends.
pub const NEARLY_STRAIGHT: f32 = 0.35;
/// In choosing the plane of a nearly straight limb, the bend that the solver adds counts this many
/// times as much as the bend that the pose has. That lets it bend a knee forwards from a few
/// degrees past straight.
const ADDED_BEND_WEIGHT: f32 = 4.0;

/// A limb's two bones and its goals, as vectors in one common space.
#[derive(Clone, Copy)]
pub struct Problem<L> {
    pub upper: Vector<L>,
    pub lower: Vector<L>,
    /// The target, relative to the first joint.
    pub target: Vector<L>,
    /// The axis to bend about, or zero to use the normal of the plane that the bones lie in.
    pub hinge: Vector<L>,
    /// With no `hinge`, the unit axis that a nearly straight limb should bend about.
    pub natural_hinge: Option<Vector<L>>,
    pub pole: Vector<L>,
    pub weight: L,
    pub softening: f32,
}

#[derive(Clone, Copy)]
pub struct Solution<L> {
    /// Turns the lower bone about the middle joint.
    pub bend: Quaternion<L>,
    /// Then turns both bones about the first joint.
    pub aim: Quaternion<L>,
    /// 1 if the end reaches the target, and otherwise 0.
    pub reached: L,
}

/// The cosine and sine of half the angle of the point (`cos`, `sin`), which is `radius` from the
/// origin. The two results share an arbitrary factor, which may be negative.
#[inline(always)]
fn half_angle<L: Lanes>(cos: L, sin: L, radius: L) -> (L, L) {
    let (obtuse, sum) = (cos.is_negative(), radius + cos.abs());
    (L::select(obtuse, sin, sum), L::select(obtuse, sum, sin))
}

/// The rotation about a unit axis whose half angle has a sine and cosine proportional to `sin` and
/// `cos`. It is the identity in the `undefined` lanes.
#[inline(always)]
fn about<L: Lanes>(axis: Vector<L>, sin: L, cos: L, undefined: L::Mask) -> Quaternion<L> {
    let (sin, cos) = (sin.keep_if(!undefined), L::select(undefined, L::one(), cos));
    let [sin, cos] = math::normalize([sin, cos], [0.0, 1.0]);
    Quaternion::new(axis * sin, cos)
}

#[inline(always)]
fn are_in_line<L: Lanes>(upper: Vector<L>, lower: Vector<L>) -> L::Mask {
    let normal = upper.cross(lower);
    normal.dot(normal).le(upper.dot(upper) * lower.dot(lower) * L::constant(IN_LINE.into()))
}

/// The lengths of the two bones, and the lanes in which both are long enough to have a direction.
#[inline(always)]
fn bone_lengths<L: Lanes>(upper: Vector<L>, lower: Vector<L>) -> (L, L, L::Mask) {
    let (a, b) = (upper.dot(upper).sqrt(), lower.dot(lower).sqrt());
    (a, b, (a * b).gt((a + b) * (a + b) * L::constant(SHORTEST_BONE.into())))
}

/// The lanes in which the limb is straight enough for its natural hinge to matter.
#[inline(always)]
pub fn is_nearly_straight<L: Lanes>(upper: Vector<L>, lower: Vector<L>) -> L::Mask {
    const COSINE: f32 = 1.0 - 0.5 * NEARLY_STRAIGHT * NEARLY_STRAIGHT;
    let along = upper.dot(lower);
    (along * along.abs())
        .gt(upper.dot(upper) * lower.dot(lower) * L::constant((COSINE * COSINE).into()))
}

/// A limb's bones as seen along the unit axis that it bends about. Bending changes nothing along
/// that axis, so the limb's triangle is solved in the plane perpendicular to it.
struct Flattened<L> {
    bones: [Vector<L>; 2],
    lengths: [L; 2],
    /// The squares of the greatest and the least distance from the first joint to the end.
    longest: L,
    shortest: L,
}

#[inline(always)]
fn flattened<L: Lanes>(upper: Vector<L>, lower: Vector<L>, axis: Vector<L>) -> Flattened<L> {
    let (upper_rise, lower_rise) = (upper.dot(axis), lower.dot(axis));
    let (upper, lower) = (axis.mul_add(-upper_rise, upper), axis.mul_add(-lower_rise, lower));
    let (a, b) = (upper.dot(upper).sqrt(), lower.dot(lower).sqrt());
    let rise_square = (upper_rise + lower_rise) * (upper_rise + lower_rise);
    Flattened {
        bones: [upper, lower],
        lengths: [a, b],
        longest: (a + b).mul_add(a + b, rise_square),
        shortest: (a - b).mul_add(a - b, rise_square),
    }
}

impl<L: Lanes> Problem<L> {
    /// The greatest distance from the first joint to the end. A hinge that is askew to the bones
    /// makes it less than their sum.
    #[inline(always)]
    pub fn reach(&self) -> L {
        let hinge = self.hinge.rescale();
        let axis =
            Vector::select(hinge.was_zero(), Vector::zero(), Vector::from_array(hinge.unit()));
        flattened(self.upper, self.lower, axis).longest.sqrt()
    }

    /// How far from the first joint the end should be, for a target at `distance`.
    #[inline(always)]
    fn softened(&self, distance: L, reach: L) -> L {
        if self.softening > 0.0 { soften(distance, reach, self.softening) } else { distance }
    }

    /// The lanes in which a straight limb has to bend, and has neither a hinge nor a pole to say
    /// which way.
    #[inline(always)]
    pub fn is_undecided(&self) -> L::Mask {
        let Self { upper, lower, target, hinge, pole, weight, .. } = *self;
        let (a, b, has_bones) = bone_lengths(upper, lower);
        let is_straight = has_bones & are_in_line(upper, lower) & upper.dot(lower).gt(L::zero());
        let must_bend = self
            .softened(target.rescale().length(), a + b)
            .lt((a + b) * L::constant((1.0 - REACHED).into()));
        is_straight
            & must_bend
            & weight.gt(L::zero())
            & (hinge.dot(hinge) + pole.dot(pole)).eq(L::zero())
    }

    /// In the lanes where the limb is nearly straight, straightens it fully and gives it a hinge.
    /// Returns those lanes, and the rotation that straightened the lower bone.
    ///
    /// The hinge is a mix of the normal of the bones' plane and the `natural` one. The natural one
    /// counts for more the straighter the limb is, and the more bend the target adds. So the plane
    /// changes smoothly as a knee locks, and a limb that is already on its target stays as it is.
    /// A pole rolls the limb even then, so with a pole the natural hinge always has its full
    /// weight.
    #[inline(always)]
    fn straighten(&mut self, natural: Vector<L>) -> (L::Mask, Quaternion<L>) {
        let (a, b, has_bones) = bone_lengths(self.upper, self.lower);
        let (upper, lower) = (self.upper * a.recip(), self.lower * b.recip());
        // Each bend is twice the sine of half of its angle.
        let bend = (upper - lower).dot(upper - lower).sqrt();
        let wanted = self.softened(self.target.rescale().length(), a + b);
        let new_bend = (L::zero().max((a + b - wanted) * (a + b + wanted)) / (a * b)).sqrt();
        let added = L::select(
            self.pole.dot(self.pole).gt(L::zero()),
            L::one(),
            L::zero().max(new_bend - bend),
        );
        let straightness = L::one() - bend * L::constant((1.0 / NEARLY_STRAIGHT).into());
        let across = upper.mul_add(-upper.dot(natural), natural);
        let hinge = across.mul_add(
            added * straightness * L::constant(ADDED_BEND_WEIGHT.into()),
            upper.cross(lower),
        );

        let lanes = has_bones & is_nearly_straight(self.upper, self.lower);
        self.hinge = Vector::select(lanes, hinge, self.hinge);
        self.lower = Vector::select(lanes, upper * b, self.lower);
        (lanes, arc(lower, upper))
    }
}

/// The unit axis to bend about. A straight limb with no hinge bends towards the pole.
#[inline(always)]
fn bend_axis<L: Lanes>(problem: &Problem<L>) -> Vector<L> {
    let &Problem { upper, lower, hinge, pole, .. } = problem;
    let derived = hinge.dot(hinge).eq(L::zero());
    let mut axis = Vector::select(derived, upper.cross(lower), hinge);
    let straight = derived & are_in_line(upper, lower);
    if straight.any() {
        cold_path();
        let longer = Vector::select(upper.dot(upper).lt(lower.dot(lower)), lower, upper);
        let along = Vector::from_array(longer.rescale().unit());
        let across = pole.cross(along);
        let no_help = across.dot(across).le(pole.dot(pole) * L::constant(IN_LINE.into()));
        axis =
            Vector::select(straight, Vector::select(no_help, along.perpendicular(), across), axis);
    }
    Vector::from_array(axis.rescale().unit())
}

/// Leaves a distance alone until the last `softening` of `reach`, and then nears `reach` smoothly.
#[inline(always)]
fn soften<L: Lanes>(distance: L, reach: L, softening: f32) -> L {
    let range = reach * L::constant(softening.into());
    let start = reach - range;
    let excess = distance - start;
    let share = math::normalize([excess, range], [0.0, 1.0])[0];
    L::select(excess.gt(L::zero()), share.mul_add(range, start), distance)
}

#[inline(always)]
pub fn solve<L: Lanes>(problem: &Problem<L>) -> Solution<L> {
    L::out_of_line(
        #[inline(always)]
        || solution(problem),
    )
}

#[inline(always)]
fn solution<L: Lanes>(problem: &Problem<L>) -> Solution<L> {
    let problem = &mut { *problem };
    let mut straightened = None;
    if let Some(natural) = problem.natural_hinge {
        straightened = Some(problem.straighten(natural));
    }
    let Problem { upper, lower, target, pole, weight, .. } = *problem;
    let axis = bend_axis(problem);
    let Flattened { bones: [upper_flat, lower_flat], lengths: [a, b], longest, shortest } =
        flattened(upper, lower, axis);

    let target = target.rescale();
    let (distance, reach) = (target.length(), longest.sqrt());
    let wanted = problem.softened(distance, reach);
    let span = shortest.max(longest.min(wanted * wanted));
    let (cos, sin) = ((span - shortest).sqrt(), (longest - span).sqrt());
    let (old_cos, old_sin) =
        half_angle(upper_flat.dot(lower_flat), axis.dot(upper_flat.cross(lower_flat)), a * b);
    let mut bend = about(
        axis,
        cos.neg_mul_add(old_sin, sin * old_cos),
        sin.mul_add(old_sin, cos * old_cos),
        (a * b).le(longest * L::constant(SHORTEST_BONE.into())),
    );

    // If the end has folded onto the first joint it has no direction, so one perpendicular to the
    // hinge and the upper bone is used.
    let end = upper + bend.rotate(lower);
    let folded = end.dot(end).le(longest * L::by_precision(1e-12, 1e-28));
    let from = Vector::from_array(Vector::select(folded, axis.cross(upper), end).rescale().unit());
    let aimless = target.was_zero() | longest.eq(L::zero());
    let to = Vector::select(aimless, from, Vector::from_array(target.unit()));
    let swing = arc(from, to);
    let knee = swing.rotate(from.cross(axis));
    // Crossing with `to` twice drops the part of the pole along it without cancellation.
    let sideways = to.cross(pole);
    let (cos, sin) = (knee.dot(sideways.cross(to)), -knee.dot(sideways));
    let square = math::dot([cos, sin], [cos, sin]);
    let (cos, sin) = half_angle(cos, sin, square.sqrt());
    let no_pole = square.le(pole.dot(pole) * L::constant(IN_LINE.into())) | longest.eq(L::zero());
    let mut aim = about(to, sin, cos, no_pole) * swing;

    if let Some((lanes, turn)) = straightened {
        bend = Quaternion::select(lanes, bend * turn, bend);
    }
    let weight = weight.clamp_fraction();
    let full = weight.eq(L::one());
    if !full.all() {
        bend = Quaternion::select(full, bend, part_of(bend, weight));
        aim = Quaternion::select(full, aim, part_of(aim, weight));
    }
    let taint = aim.w + bend.w + distance + pole.dot(pole);
    let (slack, span) = (reach * L::constant(REACHED.into()), span.tainted_by(taint));
    let (nearest, furthest) = (L::zero().max(distance - slack), distance + slack);
    let reached = full & (nearest * nearest).le(span) & span.le(furthest * furthest);
    Solution {
        bend: bend.tainted_by(taint),
        aim: aim.tainted_by(taint),
        reached: L::one().keep_if(reached),
    }
}

#[inline(always)]
fn part_of<L: Lanes>(turn: Quaternion<L>, share: L) -> Quaternion<L> {
    let none = Quaternion::identity();
    Quaternion::select(share.eq(L::zero()), none, slerp_within(none, turn, turn.w, share))
}

/// The part of a unit `turn` that a limb of this `weight` makes, the short way round.
#[inline(always)]
pub fn weighted_turn<L: Lanes>(turn: Quaternion<L>, weight: L) -> Quaternion<L> {
    let weight = weight.clamp_fraction();
    let full = weight.eq(L::one());
    if full.all() {
        return turn;
    }
    L::out_of_line(
        #[inline(always)]
        move || Quaternion::select(full, turn, part_of(turn, weight)),
    )
}

/// A joint's local rotation after it is turned by `turn`. The turn, the joint's rotation `model`
/// and its parent's scale are all in model space.
#[inline(always)]
pub fn turned_in_model<L: Lanes>(
    local: Quaternion<L>,
    model: Quaternion<L>,
    parent_scale: Vector<L>,
    turn: Quaternion<L>,
) -> Quaternion<L> {
    let axis = mirrored_axis(model.conjugate().rotate(turn.v), parent_scale);
    kept_unit(local * Quaternion::new(axis, turn.w))
}

/// Whether an `end` that was found by forward kinematics is at `target`, as far as floats can tell.
#[inline(always)]
pub fn is_at<L: Lanes>(end: Vector<L>, target: Vector<L>, bones: [Vector<L>; 2]) -> L::Mask {
    let length = bones[0].dot(bones[0]).sqrt() + bones[1].dot(bones[1]).sqrt();
    let (miss, slack) = (
        end - target,
        length * L::constant(REACHED.into())
            + end.dot(end).sqrt() * L::constant(POSITION_ROUNDING.into()),
    );
    miss.dot(miss).le(slack * slack)
}
