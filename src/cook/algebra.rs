//! The cook's matrices. They are doubles, and use only operations that round the same
//! on every platform.

use crate::Quat;
use crate::kernel::Quaternion;
use crate::kernel::Vector;
use crate::kernel::matrix::{identity, times, to_matrix, transposed};
use crate::simd::each;
use crate::types::Transform;
use core::ops::{Add, Mul, Sub};

/// By columns.
#[derive(Clone, Copy, Default)]
pub struct Matrix(pub [Vector<f64>; 3]);

impl Matrix {
    /// `a·bᵀ`
    #[inline]
    pub fn outer(a: Vector<f64>, b: Vector<f64>) -> Self {
        Self([a; 3]).stretched(b)
    }

    #[inline]
    pub fn diagonal(d: f64) -> Self {
        Self(identity()) * d
    }

    /// Of a quaternion near unit length.
    #[inline]
    pub fn rotation(q: Quat) -> Self {
        Self(to_matrix(Quaternion::from_array(q.to_array().map(f64::from))))
    }

    /// Each column times its factor.
    #[inline]
    pub fn stretched(self, by: Vector<f64>) -> Self {
        Self([self.0[0] * by.x, self.0[1] * by.y, self.0[2] * by.z])
    }

    #[inline]
    pub fn transposed(self) -> Self {
        Self(transposed(self.0))
    }

    #[inline]
    pub fn trace(self) -> f64 {
        self.0[0].x + self.0[1].y + self.0[2].z
    }

    /// The squared length of the longest column.
    #[inline]
    pub fn magnification(self) -> f64 {
        let [x, y, z] = self.0;
        x.dot(x).max(y.dot(y)).max(z.dot(z))
    }
}

impl Add for Matrix {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(each!(3, |column| self.0[column] + other.0[column]))
    }
}

impl Sub for Matrix {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(each!(3, |column| self.0[column] - other.0[column]))
    }
}

impl Mul<f64> for Matrix {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        self.stretched(Vector::from_array([factor; 3]))
    }
}

impl Mul<Vector<f64>> for Matrix {
    type Output = Vector<f64>;
    #[inline]
    fn mul(self, point: Vector<f64>) -> Vector<f64> {
        times(self.0, point)
    }
}

impl Mul for Matrix {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self([self * other.0[0], self * other.0[1], self * other.0[2]])
    }
}

#[derive(Clone, Copy)]
pub struct Affine {
    pub linear: Matrix,
    pub origin: Vector<f64>,
}

impl Default for Affine {
    fn default() -> Self {
        Self { linear: Matrix::diagonal(1.0), origin: Vector::zero() }
    }
}

impl Affine {
    pub fn of(local: &Transform) -> Self {
        let linear = Matrix::rotation(local.rotation).stretched(local.scale.into());
        Self { linear, origin: local.translation.into() }
    }

    #[inline]
    pub fn of_point(&self, point: Vector<f64>) -> Vector<f64> {
        self.linear * point + self.origin
    }

    pub fn of_child(&self, child: &Self) -> Self {
        Self { linear: self.linear * child.linear, origin: self.of_point(child.origin) }
    }
}
