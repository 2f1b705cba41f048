//! Transforms that scale, then rotate, then translate.

use crate::Frame;
use crate::kernel::exponential::{pow, turned};
use crate::kernel::interpolate::{kept_unit, slerp_within};
use crate::kernel::matrix::{Columns, to_matrix};
use crate::kernel::{Quaternion, Vector};
use crate::math::rate;
use crate::simd::{FloatLanes, Lanes, Mask, cold_path, each};

/// If a quaternion's squared length is further than this from 1, composing with it moves points
/// visibly differently from multiplying the matrices.
const DISTORTING: f32 = 4e-6;

/// One transform per lane, in floats or in doubles. Scales combine axis by axis, so no shear ever
/// arises. Composing agrees with the product of the matrices as long as each parent's scale has the
/// same magnitude on all axes, whatever its signs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Placement<L> {
    pub rotation: Quaternion<L>,
    pub translation: Vector<L>,
    pub scale: Vector<L>,
}

/// 1/`scale`, but 0 along an axis whose scale is 0.
#[inline(always)]
fn inverse_scale<L: Lanes>(scale: Vector<L>) -> Vector<L> {
    Vector::new(rate(scale.x), rate(scale.y), rate(scale.z))
}

/// `a / b`, but 1 where `b` is 0. No factor would change that scale, and a factor of 0 would
/// collapse any other pose that it is applied to.
#[inline(always)]
fn scale_ratio<L: Lanes>(a: L, b: L) -> L {
    L::select(b.is_vanishing(), L::one().tainted_by(a), a * rate(b))
}

/// −1 along each axis that `scale` mirrors, and 1 along the others.
#[inline(always)]
pub fn signs<L: Lanes>(scale: Vector<L>) -> Vector<L> {
    Vector::from_array(each!(3, |c| L::one().negate_if(scale.to_array()[c].is_negative())))
}

/// An axis of rotation as it appears through the mirrors of `scale`. Applying this twice gives the
/// axis back.
#[inline(always)]
pub fn mirrored_axis<L: Lanes>(axis: Vector<L>, scale: Vector<L>) -> Vector<L> {
    if !scale.x.or_bits(scale.y).or_bits(scale.z).has_sign_bit().any() {
        return axis;
    }
    cold_path();
    let Vector { x, y, z } = signs(scale);
    axis.scaled_by(Vector::new(y * z, x * z, x * y))
}

/// The rotation r for which `signs(scale)·q = r·signs(scale)` as matrices: how a child's rotation
/// appears from above its parent's scale.
#[inline(always)]
pub fn mirrored<L: Lanes>(q: Quaternion<L>, scale: Vector<L>) -> Quaternion<L> {
    Quaternion::new(mirrored_axis(q.v, scale), q.w)
}

#[inline(always)]
pub fn lerp<L: Lanes>(a: Vector<L>, b: Vector<L>, t: L) -> Vector<L> {
    add_offset(a, b, a, t)
}

/// Adds one more term to a weighted mean that started as `first`. Summing offsets from the first
/// term keeps a value that all terms share, such as a bone's length, exact.
#[inline(always)]
pub fn add_offset<L: Lanes>(
    mean: Vector<L>,
    term: Vector<L>,
    first: Vector<L>,
    share: L,
) -> Vector<L> {
    (term - first).mul_add(share, mean)
}

impl<L: Lanes> Placement<L> {
    #[inline(always)]
    pub fn identity() -> Self {
        Self::rigid(Quaternion::identity(), Vector::zero())
    }

    #[inline(always)]
    pub fn rigid(rotation: Quaternion<L>, translation: Vector<L>) -> Self {
        Self { rotation, translation, scale: Vector::ones() }
    }

    /// `self ∘ child`: the transform that applies `child` first.
    #[inline(always)]
    pub fn compose(self, child: Self) -> Self {
        Self {
            rotation: self.rotation * mirrored(child.rotation, self.scale),
            translation: self.of_point(child.translation),
            scale: self.scale.scaled_by(child.scale),
        }
    }

    /// The child that [`Self::compose`] turns into `whole`.
    #[inline(always)]
    pub fn child_giving(self, whole: Self) -> Self {
        let (back, shrink) = (self.rotation.conjugate(), inverse_scale(self.scale));
        Self {
            rotation: mirrored(back * whole.rotation, self.scale),
            translation: back.rotate(whole.translation - self.translation).scaled_by(shrink),
            scale: whole.scale.scaled_by(shrink),
        }
    }

    /// Transforms a point.
    #[inline(always)]
    pub fn of_point(self, point: Vector<L>) -> Vector<L> {
        self.translation + self.offset_of(point)
    }

    /// Scales and rotates a point, without the translation.
    #[inline(always)]
    pub fn offset_of(self, point: Vector<L>) -> Vector<L> {
        self.rotation.rotate(self.scale.scaled_by(point))
    }

    /// The same transform, with a rotation of unit length.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        Self { rotation: self.rotation.normalize(), ..self }
    }

    /// The same transform, with a rotation whose w is not negative.
    #[inline(always)]
    pub fn positive(self) -> Self {
        Self { rotation: self.rotation.positive(), ..self }
    }

    /// The columns of the affine matrix.
    #[inline(always)]
    pub fn to_columns(self) -> Columns<L> {
        let [x, y, z] = to_matrix(self.rotation);
        [x * self.scale.x, y * self.scale.y, z * self.scale.z, self.translation]
    }

    /// What [`Self::plus`] must add to `reference` to give `self`.
    #[inline(always)]
    pub fn minus(self, reference: Self, frame: Frame) -> Self {
        let (own, other) = (self.scale.to_array(), reference.scale.to_array());
        Self {
            rotation: turned(self.rotation, reference.rotation.conjugate(), opposite(frame)),
            translation: self.translation - reference.translation,
            scale: Vector::from_array(each!(3, |c| scale_ratio(own[c], other[c]))),
        }
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, if_true: Self, if_false: Self) -> Self {
        Self {
            rotation: Quaternion::select(mask, if_true.rotation, if_false.rotation),
            translation: Vector::select(mask, if_true.translation, if_false.translation),
            scale: Vector::select(mask, if_true.scale, if_false.scale),
        }
    }
}

impl From<Placement<f32>> for Placement<f64> {
    fn from(Placement { rotation, translation, scale }: Placement<f32>) -> Self {
        let widened = |v: Vector<f32>| Vector::from_array(v.to_array().map(f64::from));
        Self {
            rotation: Quaternion::from_array(rotation.to_array().map(f64::from)),
            translation: widened(translation),
            scale: widened(scale),
        }
    }
}

impl Placement<f64> {
    pub fn narrowed(self) -> Placement<f32> {
        let narrowed = |v: Vector<f64>| Vector::from_array(v.narrowed().to_array());
        Placement {
            rotation: Quaternion::from_array(self.rotation.to_array().map(|c| c as f32)),
            translation: narrowed(self.translation),
            scale: narrowed(self.scale),
        }
    }
}

impl<L: FloatLanes> Placement<L> {
    /// The lanes in which a child's matrix could differ from its composed transform, because the
    /// scale would shear it or the rotation is not of unit length.
    #[inline(always)]
    pub fn distorts(self) -> L::Mask {
        let (Vector { x, y, z }, q) = (self.scale, self.rotation);
        let even = x.abs().eq(y.abs()) & x.abs().eq(z.abs());
        !even | (q.dot(q) - 1.0).abs().gt(L::splat(DISTORTING))
    }

    /// Adds `weight` times a difference, channel by channel.
    #[inline(always)]
    pub fn plus(self, difference: Self, weight: L, frame: Frame) -> Self {
        Self {
            rotation: kept_unit(turned(self.rotation, pow(difference.rotation, weight), frame)),
            translation: difference.translation.mul_add(weight, self.translation),
            scale: self.scale.scaled_by(lerp(Vector::ones(), difference.scale, weight)),
        }
    }

    /// Slerps and lerps towards `other` by `weight`, which is clamped to 0..1. Weights of 0 and 1
    /// give the ends exactly.
    #[inline(always)]
    pub fn towards(self, other: Self, weight: L) -> Self {
        let t = weight.clamp_fraction();
        let (at_start, at_end) = (t.eq(L::zero()), t.eq(L::one()));
        let end = Self::select(at_end, other, self);
        if (at_start | at_end).all() {
            return end;
        }
        let (a, b) = (self.rotation, other.rotation);
        let between = Self {
            rotation: kept_unit(slerp_within(a, b, a.dot(b), t)),
            translation: lerp(self.translation, other.translation, t),
            scale: lerp(self.scale, other.scale, t),
        };
        Self::select(at_start | at_end, end, between)
    }
}

#[inline(always)]
fn opposite(frame: Frame) -> Frame {
    match frame {
        Frame::Body => Frame::World,
        Frame::World => Frame::Body,
    }
}
