//! What the fits share: reading frames in `f64`, means, and matrices.

use super::principal::{add_scaled, principal_axes};
use crate::animation::pose::check_joint_count;
use crate::types::try_filled;
use crate::{ErrorKind, Grid, Quat, Result};
use nalgebra::{DMatrix, Matrix4, Quaternion, UnitQuaternion, Vector3};

pub type Rotation = UnitQuaternion<f64>;

/// Poses of a known shape.
pub struct Samples<'a> {
    poses: Grid<'a, Quat>,
    pub count: usize,
    pub joints: usize,
}

impl<'a> Samples<'a> {
    pub fn new(poses: Grid<'a, Quat>, fewest: usize, most_joints: usize) -> Result<Self> {
        let (count, joints) = (poses.rows().unwrap_or(1), poses.columns().unwrap_or(1));
        ErrorKind::TooFewSamples.unless(count >= fewest)?;
        check_joint_count(joints, most_joints)?;
        Ok(Self { poses, count, joints })
    }

    /// Calls `visit(frame, joint, rotation)` in that order. An error names its frame.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, Rotation)) -> Result<()> {
        for frame in 0..self.count {
            let pose = self.poses.row(frame)?;
            for joint in 0..self.joints {
                let q = Quaternion::from(pose.get_f64(joint).ok_or(ErrorKind::Internal)?);
                let length = q.norm();
                if !length.is_finite() {
                    return Err(ErrorKind::NonFinite.at(frame));
                } else if length == 0.0 {
                    return Err(ErrorKind::NotPositive.at(frame));
                }
                visit(frame, joint, Rotation::new_unchecked(q / length));
            }
        }
        Ok(())
    }

    /// The eigenvector mean of each joint, with w ≥ 0.
    pub fn means(&self) -> Result<Vec<Rotation>> {
        let mut sums = try_filled(Matrix4::<f64>::zeros(), self.joints)?;
        self.for_each(|_, joint, q| sums[joint] += q.coords * q.coords.transpose())?;
        let mut means = try_filled(Rotation::identity(), self.joints)?;
        for (mean, sum) in means.iter_mut().zip(&mut sums) {
            principal_axes(sum.as_mut_slice(), &mut [0.0; 4], &mut [0.0; 4])?;
            let top = Quaternion::from(sum.column(0).into_owned());
            *mean = Rotation::new_normalize(if top.w < 0.0 { -top } else { top });
        }
        Ok(means)
    }
}

/// The short way from `a` to `b` in the frame of `a`, as a half-angle vector.
pub fn log_between(a: &Rotation, b: &Rotation) -> Vector3<f64> {
    let turn = a.conjugate() * b;
    let sine = turn.imag().norm();
    let ratio = if sine > 0.0 { sine.atan2(turn.w.abs()) / sine } else { 1.0 };
    turn.imag() * if turn.w < 0.0 { -ratio } else { ratio }
}

pub fn narrow(q: &Rotation) -> Quat {
    // Adding zero turns −0 into 0.
    Quat::from(<[f32; 4]>::from(q.coords.map(|c| c as f32 + 0.0)))
}

/// A matrix of zeros, with an error where nalgebra's would abort.
pub fn zeros(rows: usize, columns: usize) -> Result<DMatrix<f64>> {
    Ok(DMatrix::from_vec(rows, columns, try_filled(0.0, rows * columns)?))
}

/// `sum += a·b`, where `b(row, column)` is an entry. nalgebra's product may allocate, and abort.
pub fn add_product(sum: &mut DMatrix<f64>, a: &[f64], b: impl Fn(usize, usize) -> f64) {
    let rows = sum.nrows();
    for (column, sum) in sum.as_mut_slice().chunks_exact_mut(rows).enumerate() {
        for (row, term) in a.chunks_exact(rows).enumerate() {
            add_scaled(sum, b(row, column), term);
        }
    }
}

/// Narrowed, and 0 if it is so small that a product with it could be subnormal.
pub fn flushed(value: &f64) -> f32 {
    if value.abs() < 1e-18 { 0.0 } else { *value as f32 }
}
