//! What the fits share: reading frames in `f64`, means, and principal axes.

use crate::pose::check_joint_count;
use crate::types::try_filled;
use crate::{ErrorKind, Grid, Quat, Result};
use nalgebra::{DMatrix, Matrix4, Quaternion, SymmetricEigen, UnitQuaternion, Vector3};

pub type Rotation = UnitQuaternion<f64>;

/// The implicit QR iteration takes two or three steps per eigenvalue.
const STEPS_PER_EIGENVALUE: usize = 100;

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
        let mean = |sum: &Matrix4<f64>| {
            let (_, axes) = principal_axes(DMatrix::from_column_slice(4, 4, sum.as_slice()))?;
            let top = Quaternion::from(axes.fixed_view::<4, 1>(0, 0).into_owned());
            Ok(Rotation::new_normalize(if top.w < 0.0 { -top } else { top }))
        };
        sums.iter().map(mean).collect()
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

/// The eigenvalues of a positive semidefinite matrix, falling, and its eigenvectors as columns.
/// The largest entry of each is positive, so that a sign does not depend on rounding.
pub fn principal_axes(matrix: DMatrix<f64>) -> Result<(Vec<f64>, DMatrix<f64>)> {
    let size = matrix.nrows();
    make_room(2 * size * size)?;
    let eigen = SymmetricEigen::try_new(matrix, f64::EPSILON, STEPS_PER_EIGENVALUE * size)
        .ok_or(ErrorKind::Internal)?;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let mut axes = eigen.eigenvectors.select_columns(&order);
    for mut axis in axes.column_iter_mut() {
        if axis[axis.iamax()] < 0.0 {
            axis.neg_mut();
        }
    }
    let at_least_zero = |value: f64| if value > 0.0 { value } else { 0.0 };
    Ok((order.iter().map(|&i| at_least_zero(eigen.eigenvalues[i])).collect(), axes))
}

/// A matrix of zeros, with an error where nalgebra's would abort.
pub fn zeros(rows: usize, columns: usize) -> Result<DMatrix<f64>> {
    Ok(DMatrix::from_vec(rows, columns, try_filled(0.0, rows * columns)?))
}

/// The entries of the buffers that one matrix product packs its factors into, at most.
pub const PRODUCT_ROOM: usize = 256 * 1100;

/// nalgebra aborts if it cannot allocate, so the memory for this many entries is tried first.
pub fn make_room(entries: usize) -> Result<()> {
    let mut room = Vec::<f64>::new();
    room.try_reserve_exact(entries).map_err(|_| ErrorKind::OutOfMemory)?;
    core::hint::black_box(room);
    Ok(())
}

/// Narrowed, and 0 if it is so small that a product with it could be subnormal.
pub fn flushed(value: &f64) -> f32 {
    if value.abs() < 1e-18 { 0.0 } else { *value as f32 }
}
