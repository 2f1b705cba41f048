//! Rotation matrices and eigenvectors in about 32 digits.

use super::{Quaternion, Real, Tuple, Vector, positive};
use crate::support::reference;
use std::array::from_fn;

/// Three columns.
pub type Matrix = [Vector; 3];

pub fn to_matrix(q: Quaternion) -> Matrix {
    from_fn(|c| q.rotate(Vector::axis(c)))
}

pub fn outer(q: Quaternion) -> [Tuple<4>; 4] {
    q.0.map(|c| q * c)
}

/// The eigenvector of the largest eigenvalue of a symmetric matrix, and the relative gap 1 − λ₂/λ₁.
///
/// It refines the answer in doubles by Newton's method, whose small steps need only doubles.
pub fn top_eigenvector(matrix: [Tuple<4>; 4]) -> (Quaternion, f64) {
    let size = matrix.iter().map(|column| column.length()).sum::<Real>();
    let matrix = matrix.map(|column| column / size);
    let (guess, gap) = reference::top_eigenvector(matrix.map(Tuple::rounded));
    let mut q = Quaternion::from(guess);
    for _ in 0..if gap > 1e-12 { 2 } else { 0 } {
        q = q.normalize();
        let product = Tuple(matrix.map(|column| column.dot(q)));
        let (value, square) = (product.dot(q), outer(q));
        // Adding qqᵀ makes the matrix regular, and changes no step at a right angle to q.
        let shifted = from_fn(|c| {
            let diagonal = Tuple::from(from_fn(|row| f64::from(row == c))) * value;
            (diagonal - matrix[c] + square[c]).rounded()
        });
        let residual = glam::DVec4::from((product - q * value).rounded());
        q = q + (glam::DMat4::from_cols_array_2d(&shifted).inverse() * residual).to_array().into();
    }
    (positive(q.normalize()), gap)
}

/// The eigenvector mean, and the relative gap 1 − λ₂/λ₁.
pub fn eigenvector_mean(set: impl IntoIterator<Item = (Quaternion, f64)>) -> (Quaternion, f64) {
    top_eigenvector(set.into_iter().fold([Tuple::ZERO; 4], |sum, (q, weight)| {
        let term = outer(q);
        from_fn(|c| sum[c] + term[c] * weight)
    }))
}

/// The rotation of the polar decomposition of a matrix that does not mirror, by Newton's iteration.
pub fn polar_rotation(mut m: Matrix) -> Quaternion {
    let size = |m: Matrix| m.map(|c| c.dot(c).rounded()).iter().sum::<f64>().sqrt();
    for _ in 0..12 {
        let cofactors: Matrix = from_fn(|c| m[(c + 1) % 3].cross(m[(c + 2) % 3]));
        let inverse = cofactors.map(|column| column / m[0].dot(cofactors[0]));
        let balance = (size(inverse) / size(m)).sqrt();
        let next: Matrix = from_fn(|c| (m[c] * balance + inverse[c] / balance) * 0.5);
        // The next error is the square of this step.
        let has_converged = size(from_fn(|c| next[c] - m[c])) < 1e-11;
        m = next;
        if has_converged {
            break;
        }
    }
    // For a rotation R with quaternion q, this sum is 4q(q·p) for any p. A good guess keeps it long.
    let guess = glam::DQuat::from_mat3(&glam::DMat3::from_cols_array_2d(&m.map(Tuple::rounded)));
    let (guess, pure) = (Quaternion::from(guess), |v| Quaternion::new(v, Real::ZERO));
    let sum: Quaternion = (0..3).map(|c| pure(m[c]) * guess * pure(Vector::axis(c))).sum();
    (guess - sum).normalize()
}
