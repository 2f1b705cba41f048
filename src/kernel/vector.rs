//! Three-vectors, one per lane.

use crate::Vec3;
use crate::math::{self, Scaled};
use crate::simd::Lanes;
use core::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Vector<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lanes> Vector<L> {
    #[inline(always)]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::new(L::zero(), L::zero(), L::zero())
    }

    #[inline(always)]
    pub fn ones() -> Self {
        Self::new(L::one(), L::one(), L::one())
    }

    #[inline(always)]
    pub fn from_array([x, y, z]: [L; 3]) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn to_array(self) -> [L; 3] {
        [self.x, self.y, self.z]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        math::dot(self.to_array(), other.to_array())
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.z.neg_mul_add(other.y, self.y * other.z),
            self.x.neg_mul_add(other.z, self.z * other.x),
            self.y.neg_mul_add(other.x, self.x * other.y),
        )
    }

    /// `self × other + addend`
    #[inline(always)]
    pub fn cross_add(self, other: Self, addend: Self) -> Self {
        Self::new(
            self.z.neg_mul_add(other.y, self.y.mul_add(other.z, addend.x)),
            self.x.neg_mul_add(other.z, self.z.mul_add(other.x, addend.y)),
            self.y.neg_mul_add(other.x, self.x.mul_add(other.y, addend.z)),
        )
    }

    /// `self * factor + addend`
    #[inline(always)]
    pub fn mul_add(self, factor: L, addend: Self) -> Self {
        Self::new(
            self.x.mul_add(factor, addend.x),
            self.y.mul_add(factor, addend.y),
            self.z.mul_add(factor, addend.z),
        )
    }

    /// The product, axis by axis.
    #[inline(always)]
    pub fn scaled_by(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    /// See [`math::rescale`]. A zero vector is replaced by the x axis.
    #[inline(always)]
    pub fn rescale(self) -> Scaled<L, 3> {
        math::rescale(self.to_array(), [1.0, 0.0, 0.0])
    }

    /// A vector at a right angle to this unit vector, between 0.5 and 1 long.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        let about_z = Self::new(-self.y, self.x, L::zero());
        let about_x = Self::new(L::zero(), -self.z, self.y);
        Self::select(self.x.abs().gt(self.z.abs()), about_z, about_x)
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, if_true: Self, if_false: Self) -> Self {
        Self::new(
            L::select(mask, if_true.x, if_false.x),
            L::select(mask, if_true.y, if_false.y),
            L::select(mask, if_true.z, if_false.z),
        )
    }

    /// `self` where the mask is set, else zero.
    #[inline(always)]
    pub fn keep_if(self, mask: L::Mask) -> Self {
        Self::new(self.x.keep_if(mask), self.y.keep_if(mask), self.z.keep_if(mask))
    }

    #[inline(always)]
    pub fn negate_if(self, mask: L::Mask) -> Self {
        Self::new(self.x.negate_if(mask), self.y.negate_if(mask), self.z.negate_if(mask))
    }
}

impl Vector<f64> {
    #[inline]
    pub fn narrowed(self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32)
    }
}

impl From<Vec3> for Vector<f64> {
    #[inline]
    fn from(v: Vec3) -> Self {
        Self::new(v.x.into(), v.y.into(), v.z.into())
    }
}

impl<L: Lanes> Add for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lanes> Sub for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lanes> Neg for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<L: Lanes> Mul<L> for Vector<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: L) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}
