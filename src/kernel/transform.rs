//! Transforms that scale, then rotate, then translate.

use crate::Frame;
use crate::kernel::exponential::{pow, rate, turned};
use crate::kernel::interpolate::slerp_within;
use crate::kernel::matrix::to_matrix;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{Lanes, Mask};

/// One transform per lane. Scales combine axis by axis, so no shear ever arises.
#[derive(Clone, Copy)]
pub struct Placement<L> {
    pub rotation: Quaternion<L>,
    pub translation: Vector<L>,
    pub scale: Vector<L>,
}

#[inline(always)]
fn ones<L: Lanes>() -> Vector<L> {
    Vector::new(L::one(), L::one(), L::one())
}

/// 1/`scale`, but 0 along a collapsed axis.
#[inline(always)]
fn inverse_scale<L: Lanes>(scale: Vector<L>) -> Vector<L> {
    Vector::new(rate(scale.x), rate(scale.y), rate(scale.z))
}

#[inline(always)]
pub fn lerp<L: Lanes>(a: Vector<L>, b: Vector<L>, t: L) -> Vector<L> {
    add_offset(a, b, a, t)
}

/// One more term of a mean. Adding up offsets from the first term keeps a value that all terms
/// share, such as a bone's length, exact.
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
        Self { rotation, translation, scale: ones() }
    }

    /// `self ∘ child`
    #[inline(always)]
    pub fn compose(self, child: Self) -> Self {
        Self {
            rotation: self.rotation * child.rotation,
            translation: self.translation + self.offset_of(child.translation),
            scale: self.scale.scaled_by(child.scale),
        }
    }

    /// The child that [`Self::compose`] turns into `whole`.
    #[inline(always)]
    pub fn child_giving(self, whole: Self) -> Self {
        let (back, shrink) = (self.rotation.conjugate(), inverse_scale(self.scale));
        Self {
            rotation: back * whole.rotation,
            translation: back.rotate(whole.translation - self.translation).scaled_by(shrink),
            scale: whole.scale.scaled_by(shrink),
        }
    }

    /// Where `point` goes, but for the translation.
    #[inline(always)]
    pub fn offset_of(self, point: Vector<L>) -> Vector<L> {
        self.rotation.rotate(self.scale.scaled_by(point))
    }

    /// The columns of the affine matrix.
    #[inline(always)]
    pub fn to_columns(self) -> [Vector<L>; 4] {
        let [x, y, z] = to_matrix(self.rotation);
        [x * self.scale.x, y * self.scale.y, z * self.scale.z, self.translation]
    }

    /// What [`Self::plus`] must add to `reference` to give `self`.
    #[inline(always)]
    pub fn minus(self, reference: Self, frame: Frame) -> Self {
        Self {
            rotation: turned(self.rotation, reference.rotation.conjugate(), opposite(frame)),
            translation: self.translation - reference.translation,
            scale: self.scale.scaled_by(inverse_scale(reference.scale)),
        }
    }

    /// Adds `weight` times a difference, channel by channel.
    #[inline(always)]
    pub fn plus(self, difference: Self, weight: L, frame: Frame) -> Self {
        Self {
            rotation: turned(self.rotation, pow(difference.rotation, weight), frame),
            translation: difference.translation.mul_add(weight, self.translation),
            scale: self.scale.scaled_by(lerp(ones(), difference.scale, weight)),
        }
    }

    /// The share `weight` of the way to `other`. The ends are exact, and nothing lies beyond them.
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
            rotation: slerp_within(a, b, a.dot(b), t),
            translation: lerp(self.translation, other.translation, t),
            scale: lerp(self.scale, other.scale, t),
        };
        Self::select(at_start | at_end, end, between)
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

#[inline(always)]
fn opposite(frame: Frame) -> Frame {
    match frame {
        Frame::Body => Frame::World,
        Frame::World => Frame::Body,
    }
}
