//! Fitting joint models, in three passes over the frames.
//!
//! The first pass finds each joint's mean. The second finds the covariance of its logarithms about
//! that mean, whose eigenvectors are the axes. The third grows the radius, the stops and the play
//! until every frame is within the limit.

use super::fitting::{Samples, log_between, narrow};
use super::linear::principal_axes;
use crate::animation::limits::{HUGE, JointModel, JointModels};
use crate::kernel::Vector;
use crate::kernel::matrix::{agreement, determinant};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::try_filled;
use crate::{ErrorKind, Grid, Quat, Result};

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
    /// The fit needs two frames or more. Signs and lengths do not matter, but an error names the first
    /// frame with a rotation that is not finite, or is zero (`NotPositive`).
    pub fn fit(poses: Grid<'_, Quat>, options: &JointFitOptions) -> Result<Self> {
        let lock_threshold = options.lock_threshold;
        ErrorKind::InvalidOption.unless((0.0..=HUGE).contains(&lock_threshold))?;
        let frames = Samples::new(poses, 2, Self::MAX_JOINTS)?;
        let means = frames.means()?;

        // Each joint's scatter matrix, which is later replaced by its principal axes.
        let mut matrices = try_filled([Vector::<f64>::zero(); 3], frames.joints)?;
        frames.for_each(|_, joint, q| {
            let log = log_between(means[joint], q);
            for (column, factor) in matrices[joint].iter_mut().zip(log.to_array()) {
                *column = log.mul_add(factor, *column);
            }
        })?;
        let mut models = try_filled(JointModel::default(), frames.joints)?;
        for ((model, matrix), mean) in models.iter_mut().zip(&mut matrices).zip(&means) {
            let mut variances = [0.0; 3];
            let share = ((frames.count - 1) as f64).recip();
            let mut covariance = matrix.map(|column| (column * share).to_array());
            principal_axes(covariance.as_flattened_mut(), &mut variances, &mut [0.0; 3])?;
            *matrix = covariance.map(Vector::from_array);
            // The axes are stored as a rotation, so they must be right-handed.
            matrix[2] = matrix[2].negate_if(determinant(*matrix) < 0.0);
            let axes = agreement(*matrix, 1.0).heaviest_column().positive();
            let axes = axes.scaled(axes.dot(axes).sqrt().recip());
            let deviations = [0, 1, 2].map(|k| variances[k].sqrt() as f32);
            let shape = JointModel::new(narrow(*mean), narrow(axes), deviations, 0.0);
            *model = JointModel { lock_threshold, play: lock_threshold, ..shape };
        }

        frames.for_each(|_, joint, q| {
            let log = log_between(means[joint], q);
            let tangent = matrices[joint].map(|axis| axis.dot(log));
            let (model, mut distance_square) = (&mut models[joint], 0.0);
            for (k, free) in model.free_axes().into_iter().enumerate() {
                if free {
                    let deviations = tangent[k] / f64::from(model.deviations[k]);
                    distance_square += deviations * deviations;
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
