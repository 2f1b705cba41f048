//! What the fits share: reading frames in `f64`, and their means and logarithms.

use super::linear::principal_axes;
use crate::animation::pose::check_joint_count;
use crate::kernel::eigen::Symmetric;
use crate::kernel::{Quaternion, Vector};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::try_filled;
use crate::{ErrorKind, Grid, Quat, Result};
use alloc::vec::Vec;

/// A quaternion of unit length.
pub type Rotation = Quaternion<f64>;

/// The poses that a model is fitted to, with their shape checked.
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

    /// Calls `visit(frame, joint, rotation)` for each joint of each frame, with the rotation
    /// normalised. An error names the frame of a rotation that is zero or not finite.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, Rotation)) -> Result<()> {
        for frame in 0..self.count {
            let pose = self.poses.row(frame)?;
            for joint in 0..self.joints {
                let q = Quaternion::from_array(pose.get_f64(joint).ok_or(ErrorKind::Internal)?);
                let length = q.dot(q).sqrt();
                if !length.is_finite() {
                    return Err(ErrorKind::NonFinite.at(frame));
                } else if length == 0.0 {
                    return Err(ErrorKind::NotPositive.at(frame));
                }
                visit(frame, joint, q.scaled(length.recip()));
            }
        }
        Ok(())
    }

    /// The eigenvector mean of each joint, with w ≥ 0.
    pub fn means(&self) -> Result<Vec<Rotation>> {
        let mut sums = try_filled(Symmetric([0.0; 10]), self.joints)?;
        self.for_each(|_, joint, q| sums[joint] = sums[joint].add_outer_product(q, 1.0))?;
        let mut means = try_filled(Rotation::identity(), self.joints)?;
        for (mean, sum) in means.iter_mut().zip(&sums) {
            let mut axes = sum.to_columns();
            principal_axes(axes.as_flattened_mut(), &mut [0.0; 4], &mut [0.0; 4])?;
            *mean = Quaternion::from_array(axes[0]).positive();
        }
        Ok(means)
    }
}

/// The short way from `a` to `b` in the frame of `a`, as a half-angle vector.
pub fn log_between(a: Rotation, b: Rotation) -> Vector<f64> {
    let turn = a.conjugate_mul(b).positive();
    let sine = turn.v.dot(turn.v).sqrt();
    turn.v * if sine > 0.0 { sine.atan2(turn.w) / sine } else { 1.0 }
}

pub fn narrow(q: Rotation) -> Quat {
    // Adding zero turns −0 into 0.
    Quat::from(q.to_array().map(|c| c as f32 + 0.0))
}

/// Narrows a value to a float. It becomes 0 if it is so small that a product with it could be
/// subnormal, which would be slow.
pub fn flushed(value: &f64) -> f32 {
    if value.abs() < 1e-18 { 0.0 } else { *value as f32 }
}
