//! Quaternion algebra, one quaternion per lane.

use super::Vector;
use crate::math::{self, Scaled};
use crate::simd::{Lanes, Scalar};
use core::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Quaternion<L> {
    pub v: Vector<L>,
    pub w: L,
}

impl<L: Lanes> Quaternion<L> {
    #[inline(always)]
    pub fn new(v: Vector<L>, w: L) -> Self {
        Self { v, w }
    }

    #[inline(always)]
    pub fn identity() -> Self {
        Self::new(Vector::zero(), L::one())
    }

    #[inline(always)]
    pub fn from_array([x, y, z, w]: [L; 4]) -> Self {
        Self::new(Vector::new(x, y, z), w)
    }

    #[inline(always)]
    pub fn to_array(self) -> [L; 4] {
        [self.v.x, self.v.y, self.v.z, self.w]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        math::dot(self.to_array(), other.to_array())
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self::new(-self.v, self.w)
    }

    /// `self* · other`
    #[inline(always)]
    pub fn conjugate_mul(self, other: Self) -> Self {
        self.conjugate() * other
    }

    /// `self · other*`
    #[inline(always)]
    pub fn mul_conjugate(self, other: Self) -> Self {
        self * other.conjugate()
    }

    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        Self::new(self.v * factor, self.w * factor)
    }

    /// `self * factor + addend`
    #[inline(always)]
    pub fn mul_add(self, factor: L, addend: Self) -> Self {
        Self::new(self.v.mul_add(factor, addend.v), self.w.mul_add(factor, addend.w))
    }

    /// See [`math::rescale`]. A zero quaternion is replaced by the identity.
    #[inline(always)]
    pub fn rescale(self) -> Scaled<L, 4> {
        math::rescale(self.to_array(), [0.0, 0.0, 0.0, 1.0])
    }

    /// The unit quaternion, for any finite length. Zero gives the identity.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        Self::from_array(self.rescale().unit())
    }

    /// The inverse, for any finite length. Zero gives the identity.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        let scaled = self.rescale();
        let scale = L::select(scaled.was_zero(), L::one(), scaled.scale);
        let inverse = Self::from_array(scaled.vector).conjugate().scaled(scaled.square.recip());
        inverse.scaled(scale.recip())
    }

    /// 2/|q|², the factor with which [`Self::rotate`] and the rotation matrix hold for any length.
    ///
    /// Floats take the length to be 1. Doubles cannot: a rotation that was once stored as floats is
    /// off unit length by 1e-7, which would stretch a point 5,000 km away by half a metre.
    #[inline(always)]
    pub fn rotation_gain(self) -> L {
        let two = L::constant(2.0);
        if const { L::Scalar::IS_DOUBLE } { two * math::rate(self.dot(self)) } else { two }
    }

    /// Rotates `vector`. In floats, `self` must have unit length.
    #[inline(always)]
    pub fn rotate(self, vector: Vector<L>) -> Vector<L> {
        let half = self.v.cross_add(vector, vector * self.w);
        self.v.cross(half).mul_add(self.rotation_gain(), vector)
    }

    /// The same rotation with w ≥ 0.
    #[inline(always)]
    pub fn positive(self) -> Self {
        self.negate_if(self.w.is_negative())
    }

    /// The same rotation on the hemisphere of `reference`. A NaN in `reference` does not propagate.
    #[inline(always)]
    pub fn aligned_to(self, reference: Self) -> Self {
        self.negate_if(self.dot(reference).is_negative())
    }

    #[inline(always)]
    pub fn negate_if(self, mask: L::Mask) -> Self {
        Self::new(self.v.negate_if(mask), self.w.negate_if(mask))
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, if_true: Self, if_false: Self) -> Self {
        Self::new(
            Vector::select(mask, if_true.v, if_false.v),
            L::select(mask, if_true.w, if_false.w),
        )
    }

    /// `self`, or all NaN where `input` is not finite.
    #[inline(always)]
    pub fn tainted_by(self, input: L) -> Self {
        self.scaled(L::one().tainted_by(input))
    }
}

impl<L: Lanes> Add for Quaternion<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.v + other.v, self.w + other.w)
    }
}

impl<L: Lanes> Sub for Quaternion<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.v - other.v, self.w - other.w)
    }
}

/// The Hamilton product.
impl<L: Lanes> Mul for Quaternion<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, b: Self) -> Self {
        let a = self;
        let w = a.v.x.neg_mul_add(b.v.x, a.w * b.w);
        let w = a.v.z.neg_mul_add(b.v.z, a.v.y.neg_mul_add(b.v.y, w));
        Self::new(b.v.mul_add(a.w, a.v.mul_add(b.w, a.v.cross(b.v))), w)
    }
}
