//! Fitting joint models, in three passes over the frames.

use super::fitting::{Rotation, Samples, log_between, narrow};
use super::principal::principal_axes;
use crate::animation::limits::{HUGE, JointModel, JointModels};
use crate::types::try_filled;
use crate::{ErrorKind, Grid, Quat, Result};
use nalgebra::{Matrix3, Rotation3};

/// Options of [`JointModels::fit`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointFitOptions {
    /// An axis is locked if its deviation is below this, in half-angle radians. The default, 1e-4,
    /// finds hinges that were animated or solved as hinges; noisy ones need more.
    pub lock_threshold: f32,
}

impl Default for JointFitOptions {
    fn default() -> Self {
        Self { lock_threshold: JointModel::default().lock_threshold }
    }
}

impl JointModels {
    /// Fits a model to each column of `poses`, in time linear in the frames. The stops are at the
    /// ends of the frames' range along each axis. Each radius and play is the least that holds every
    /// frame; no play is below the threshold.
    ///
    /// It takes two frames or more. Signs and lengths do not matter, but an error names the first
    /// frame with a rotation that is not finite, or is zero (`NotPositive`).
    pub fn fit(poses: Grid<'_, Quat>, options: &JointFitOptions) -> Result<Self> {
        let lock_threshold = options.lock_threshold;
        ErrorKind::InvalidOption.unless((0.0..=HUGE).contains(&lock_threshold))?;
        let frames = Samples::new(poses, 2, Self::MAX_JOINTS)?;
        let means = frames.means()?;

        // Each scatter matrix is then replaced by the axes that it gives.
        let mut matrices = try_filled(Matrix3::<f64>::zeros(), frames.joints)?;
        frames.for_each(|_, joint, q| {
            let log = log_between(&means[joint], &q);
            matrices[joint] += log * log.transpose();
        })?;
        let mut models = try_filled(JointModel::default(), frames.joints)?;
        for ((model, matrix), mean) in models.iter_mut().zip(&mut matrices).zip(&means) {
            let mut variances = [0.0; 3];
            *matrix /= (frames.count - 1) as f64;
            principal_axes(matrix.as_mut_slice(), &mut variances, &mut [0.0; 3])?;
            if matrix.determinant() < 0.0 {
                matrix.column_mut(2).neg_mut();
            }
            let axes = Rotation::from_rotation_matrix(&Rotation3::from_matrix_unchecked(*matrix));
            let deviations = [0, 1, 2].map(|k| variances[k].sqrt() as f32);
            let shape = JointModel::new(narrow(mean), narrow(&axes), deviations, 0.0);
            *model = JointModel { lock_threshold, play: lock_threshold, ..shape };
        }

        frames.for_each(|_, joint, q| {
            let tangent = matrices[joint].tr_mul(&log_between(&means[joint], &q));
            let (model, mut distance_square) = (&mut models[joint], 0.0);
            for (k, free) in model.free_axes().into_iter().enumerate() {
                if free {
                    distance_square += (tangent[k] / f64::from(model.deviations[k])).powi(2);
                    model.low_stops[k] = model.low_stops[k].min(tangent[k] as f32);
                    model.high_stops[k] = model.high_stops[k].max(tangent[k] as f32);
                } else {
                    model.play = model.play.max(tangent[k].abs() as f32);
                }
            }
            model.radius = model.radius.max(distance_square.sqrt() as f32);
        })?;
        Self::new(&models)
    }
}
