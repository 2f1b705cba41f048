//! The cook's matrices. They are doubles, and use only operations that round the same
//! on every platform.

use crate::Quat;
use crate::kernel::precise::Point;
use crate::simd::each;
use crate::types::Transform;
use core::ops::{Add, Mul, Sub};

/// By columns.
#[derive(Clone, Copy, Default)]
pub struct Matrix(pub [Point; 3]);

impl Matrix {
    /// `a·bᵀ`
    #[inline]
    pub fn outer(a: Point, b: Point) -> Self {
        Self([a; 3]).stretched(b)
    }

    #[inline]
    pub fn diagonal(d: f64) -> Self {
        Self([Point([d, 0.0, 0.0]), Point([0.0, d, 0.0]), Point([0.0, 0.0, d])])
    }

    /// Of a quaternion near unit length.
    #[inline]
    pub fn rotation(q: Quat) -> Self {
        let (x, y, z, w) = (f64::from(q.x), f64::from(q.y), f64::from(q.z), f64::from(q.w));
        let two = 2.0 / (x * x + y * y + z * z + w * w);
        Self([
            Point([1.0 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)]),
            Point([two * (x * y - w * z), 1.0 - two * (x * x + z * z), two * (y * z + w * x)]),
            Point([two * (x * z + w * y), two * (y * z - w * x), 1.0 - two * (x * x + y * y)]),
        ])
    }

    /// Each column times its factor.
    #[inline]
    pub fn stretched(self, Point(by): Point) -> Self {
        Self([self.0[0] * by[0], self.0[1] * by[1], self.0[2] * by[2]])
    }

    #[inline]
    pub fn transposed(self) -> Self {
        let [Point(x), Point(y), Point(z)] = self.0;
        Self([Point([x[0], y[0], z[0]]), Point([x[1], y[1], z[1]]), Point([x[2], y[2], z[2]])])
    }

    #[inline]
    pub fn trace(self) -> f64 {
        self.0[0].0[0] + self.0[1].0[1] + self.0[2].0[2]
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
        self.stretched(Point([factor; 3]))
    }
}

impl Mul<Point> for Matrix {
    type Output = Point;
    #[inline]
    fn mul(self, Point(p): Point) -> Point {
        self.0[0] * p[0] + self.0[1] * p[1] + self.0[2] * p[2]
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
    pub origin: Point,
}

impl Default for Affine {
    fn default() -> Self {
        Self { linear: Matrix::diagonal(1.0), origin: Point::default() }
    }
}

impl Affine {
    pub fn of(local: &Transform) -> Self {
        let linear = Matrix::rotation(local.rotation).stretched(local.scale.into());
        Self { linear, origin: local.translation.into() }
    }

    #[inline]
    pub fn of_point(&self, point: Point) -> Point {
        self.linear * point + self.origin
    }

    pub fn of_child(&self, child: &Self) -> Self {
        Self { linear: self.linear * child.linear, origin: self.of_point(child.origin) }
    }
}
