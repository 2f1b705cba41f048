//! The relative gap between a mean's two largest eigenvalues, in closed form. Once the top
//! eigenvector is known, the other three eigenvalues are the roots of a cubic.

use crate::Quat;
use crate::simd::each;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;

/// 1 − λ₂/λ₁ of a symmetric matrix with entries up to 1, given the eigenvector of λ₁; 0 unless λ₁
/// is positive. It needs `f64`, since close eigenvalues cost half of the digits.
#[inline]
pub fn relative_gap(matrix: &[[f64; 4]; 4], first: Quat) -> f32 {
    let [x, y, z, w] = [first.x as f64, first.y as f64, first.z as f64, first.w as f64];
    // The eigenvector times i, j and k gives a basis for the space of the other three eigenvectors.
    let basis = [[w, z, -y, -x], [-z, w, x, -y], [y, -x, w, -z], [x, y, z, w]];
    let dot = |a: [f64; 4], b: [f64; 4]| (a[0] * b[0] + a[2] * b[2]) + (a[1] * b[1] + a[3] * b[3]);
    let images = each!(4, |i| each!(4, |row| dot(matrix[row], basis[i])));
    let entry = |row: usize, column: usize| dot(basis[row], images[column]);
    let second = largest_eigenvalue(
        [entry(0, 0), entry(1, 1), entry(2, 2)],
        [entry(1, 2), entry(0, 2), entry(0, 1)],
    );
    let largest = entry(3, 3);
    if largest > 0.0 { (1.0 - second * largest.recip()).max(0.0) as f32 } else { 0.0 }
}

/// The largest eigenvalue of a symmetric 3x3 matrix. `off[i]` is the entry that is in neither row
/// `i` nor column `i`.
#[inline(always)]
fn largest_eigenvalue(diagonal: [f64; 3], off: [f64; 3]) -> f64 {
    let mean = (diagonal[0] + diagonal[1] + diagonal[2]) * (1.0 / 3.0);
    let ([a, b, c], [d, e, f]) = (each!(3, |i| diagonal[i] - mean), off);
    // The offset is far below rounding, and keeps three equal eigenvalues from giving 0/0.
    let variance = (a * a + b * b + c * c) * (1.0 / 6.0) + (d * d + e * e + f * f + 1e-60) / 3.0;
    let determinant = (a * b * c + 2.0 * d * e * f) - (a * d * d + b * e * e + c * f * f);
    let spread = variance.sqrt();
    // The eigenvalue is mean + spread·(1 + s·h), where h²·(s·h + 3) = 4 and s is from 0 to 1.
    let s = (0.5 + determinant / (4.0 * variance * spread)).max(0.0).sqrt();
    // The first guess at h is within 2e-3, and one Newton step squares that error.
    let h = 1.0 + (1.0 - s) * (0.1547 - 0.052 * s);
    let h = h - (h * h * (s * h + 3.0) - 4.0) / (3.0 * h * (s * h + 2.0));
    mean + spread * (1.0 + s * h)
}
