//! Quadratic costs in three variables: their matrices, and rounding the variables at least cost.
//!
//! The arithmetic is in doubles, and uses only operations that round the same on every platform.

use crate::kernel::Vector;
use crate::kernel::matrix::{Columns, Linear, identity, times, transposed};
use crate::simd::each;
use core::ops::{Add, Mul, Sub};

/// A 3x3 matrix, stored by columns.
#[derive(Clone, Copy, Default)]
pub struct Matrix(pub Linear<f64>);

impl Matrix {
    /// `a·bᵀ`
    #[inline]
    pub fn outer(a: Vector<f64>, b: Vector<f64>) -> Self {
        Self([a; 3]).stretched(b)
    }

    /// `d` times the identity.
    #[inline]
    pub fn diagonal(d: f64) -> Self {
        Self(identity()) * d
    }

    /// An affine matrix without its translation.
    #[inline]
    pub fn linear_part([x, y, z, _]: Columns<f64>) -> Self {
        Self([x, y, z])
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

/// A quadratic cost, arranged so that its three variables can be rounded one after another. Each
/// variable's best value takes account of how the earlier ones were rounded, and assumes that the
/// later ones will take their best values. This is Babai's nearest plane algorithm.
pub struct NearestPlane {
    /// Row `i` has the curvature of variable `i` and its coupling to the earlier ones.
    rows: [[f64; 3]; 3],
    slopes: [f64; 3],
}

impl NearestPlane {
    /// For the cost dᵀ·curvature·d + 2·slope·d, with the variables taken in `order`. Those before
    /// `first_free` are constants, which cannot make up for the others.
    pub fn new(
        curvature: &Matrix,
        slope: Vector<f64>,
        order: [usize; 3],
        first_free: usize,
    ) -> Self {
        let (mut rows, mut slopes) = ([[0.0; 3]; 3], [0.0; 3]);
        for i in 0..3 {
            slopes[i] = slope.to_array()[order[i]];
            for j in 0..3 {
                rows[i][j] = curvature.0[order[i]].to_array()[order[j]];
            }
        }
        for later in (first_free..3).rev() {
            for i in 0..if rows[later][later] > 0.0 { later } else { 0 } {
                let share = rows[later][i] / rows[later][later];
                slopes[i] -= share * slopes[later];
                for j in 0..=i {
                    rows[i][j] -= share * rows[later][j];
                }
            }
        }
        Self { rows, slopes }
    }

    pub fn curvature(&self, i: usize) -> f64 {
        self.rows[i][i]
    }

    /// The best value of variable `i`, given the `earlier` ones.
    pub fn best(&self, i: usize, earlier: &[f64; 3]) -> f64 {
        let mut slope = self.slopes[i];
        for j in 0..i {
            slope += self.rows[i][j] * earlier[j];
        }
        let best = -slope / self.rows[i][i];
        if best.is_finite() { best } else { 0.0 }
    }
}
