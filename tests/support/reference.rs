//! The formulas in `f64`, written plainly on glam's algebra and sharing nothing with the library.

use glam::{DQuat, DVec3};
use quatkern::{Quat, Vec3};

pub fn wide(q: Quat) -> DQuat {
    DQuat::from_array(q.to_array().map(f64::from))
}

pub fn narrow(q: DQuat) -> Quat {
    q.to_array().map(|c| c as f32).into()
}

pub fn wide_vector(v: Vec3) -> DVec3 {
    DVec3::from_array(v.to_array().map(f64::from))
}

pub fn narrow_vector(v: DVec3) -> Vec3 {
    v.to_array().map(|c| c as f32).into()
}

pub fn rx(degrees: f64) -> DQuat {
    DQuat::from_rotation_x(degrees.to_radians())
}

pub fn ry(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

pub fn rz(degrees: f64) -> DQuat {
    DQuat::from_rotation_z(degrees.to_radians())
}

pub fn positive(q: DQuat) -> DQuat {
    if q.w < 0.0 { -q } else { q }
}

pub fn align(q: DQuat, reference: DQuat) -> DQuat {
    if q.dot(reference) < 0.0 { -q } else { q }
}

/// Of a half-angle vector.
pub fn exp(v: DVec3) -> DQuat {
    let angle = v.length();
    let vector = v * if angle == 0.0 { 1.0 } else { angle.sin() / angle };
    DQuat::from_xyzw(vector.x, vector.y, vector.z, angle.cos())
}

pub fn log(q: DQuat) -> DVec3 {
    let sine = q.xyz().length();
    let axis = if sine == 0.0 { DVec3::X } else { q.xyz() / sine };
    axis * sine.atan2(q.w)
}

/// The short way from `a` to `b`, in the frame of `a`.
pub fn log_between(a: DQuat, b: DQuat) -> DVec3 {
    log(positive(a.conjugate() * b))
}

pub fn slerp(a: DQuat, b: DQuat, t: f64) -> DQuat {
    a * exp(log_between(a, b) * t)
}

/// The rotation angle between two quaternions of any length and sign.
pub fn angle(a: DQuat, b: DQuat) -> f64 {
    let (a, b) = (a.normalize(), align(b, a).normalize());
    4.0 * (a - b).length().atan2((a + b).length())
}

/// The eigenvector mean, and the relative gap 1 − λ₂/λ₁.
pub fn eigenvector_mean(set: impl IntoIterator<Item = (DQuat, f64)>) -> (DQuat, f64) {
    let mut sum = [[0.0; 4]; 4];
    for (q, weight) in set {
        let q = q.to_array();
        for (row, a) in sum.iter_mut().zip(q) {
            row.iter_mut().zip(q).for_each(|(entry, b)| *entry += weight * a * b);
        }
    }
    top_eigenvector(sum)
}

/// Of a symmetric matrix, with the relative gap.
pub fn top_eigenvector(matrix: [[f64; 4]; 4]) -> (DQuat, f64) {
    // Jacobi rotations, which keep full accuracy in the vectors however close the values are.
    let mut a = glam::DMat4::from_cols_array_2d(&matrix);
    let mut vectors = glam::DMat4::IDENTITY;
    for _ in 0..8 {
        for (p, q) in [(0, 1), (2, 3), (0, 2), (1, 3), (0, 3), (1, 2)] {
            if a.col(p)[q] != 0.0 {
                let (sin, cos) =
                    (0.5 * (2.0 * a.col(p)[q] / (a.col(p)[p] - a.col(q)[q])).atan()).sin_cos();
                let mut turn = glam::DMat4::IDENTITY;
                (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cos, sin);
                (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (-sin, cos);
                (a, vectors) = (turn.transpose() * a * turn, vectors * turn);
            }
        }
    }
    let mut order = [0, 1, 2, 3];
    order.sort_by(|&i, &j| a.col(j)[j].total_cmp(&a.col(i)[i]));
    let [first, second, ..] = order;
    (
        positive(DQuat::from_vec4(vectors.col(first))),
        1.0 - a.col(second)[second] / a.col(first)[first],
    )
}

/// The rotation of the polar decomposition of a matrix that does not mirror, by Newton's iteration.
pub fn polar_rotation(mut matrix: glam::DMat3) -> DQuat {
    let size = |m: glam::DMat3| m.to_cols_array().iter().map(|x| x * x).sum::<f64>().sqrt();
    for _ in 0..12 {
        let inverse = matrix.inverse().transpose();
        let balance = (size(inverse) / size(matrix)).sqrt();
        matrix = (matrix * balance + inverse / balance) * 0.5;
    }
    DQuat::from_mat3(&matrix)
}
