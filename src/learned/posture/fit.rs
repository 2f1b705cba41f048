//! Fitting eigenpostures, in two passes over the frames.
//!
//! The first pass finds each joint's mean. The second stacks each frame's logarithms about those
//! means into one vector, and sums the covariance of those vectors. Its eigenvectors are the
//! components, and the eigenvalues that are left out give the error curve.

use super::Eigenpostures;
use crate::animation::limits::parameters;
use crate::learned::fitting::{Samples, flushed, log_between, narrow};
use crate::learned::linear::{Matrix, add_scaled, principal_axes};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{try_collect, try_filled};
use crate::{ErrorKind, Grid, Quat, Result};

/// The number of frames that one matrix product adds to the covariance.
const FRAMES_PER_PRODUCT: usize = 128;

/// Options of [`Eigenpostures::fit`]. The default keeps every component.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EigenpostureFitOptions<'a> {
    /// The most components to keep. A full set has three for each joint that is not left out.
    pub max_components: usize,
    /// If positive, keep the fewest components whose entry of the
    /// [`error_curve`](Eigenpostures::error_curve) is at most this.
    pub target_error: f32,
    /// The indices of joints to leave out of the analysis, such as a root that turns freely.
    pub left_out: &'a [usize],
}

impl Default for EigenpostureFitOptions<'_> {
    fn default() -> Self {
        Self { max_components: 3 * Eigenpostures::MAX_JOINTS, target_error: 0.0, left_out: &[] }
    }
}

impl Eigenpostures {
    /// Fits to the rows of `poses`, in time linear in their number, which must be two or more.
    ///
    /// Signs and lengths do not matter, but an error names the first frame with a rotation that is
    /// not finite, or is zero (`NotPositive`).
    pub fn fit(poses: Grid<'_, Quat>, options: &EigenpostureFitOptions<'_>) -> Result<Self> {
        let EigenpostureFitOptions { max_components, target_error, left_out } = *options;
        ErrorKind::InvalidOption.unless((0.0..=f32::MAX).contains(&target_error))?;
        let frames = Samples::new(poses, 2, Self::MAX_JOINTS)?;
        let (joints, size) = (frames.joints, 3 * frames.joints);
        let mut included = try_filled(true, joints)?;
        for &joint in left_out {
            *included.get_mut(joint).ok_or(ErrorKind::IndexOutOfRange.at(joint))? = false;
        }
        let mut taking_part = try_collect(0..size)?;
        taking_part.retain(|entry| included[entry / 3]);
        ErrorKind::Empty.unless(!taking_part.is_empty())?;

        let means = frames.means()?;
        let (mut average, mut products) = (try_filled(0.0, size)?, Matrix::zeros(size, size)?);
        let mut batch = Matrix::zeros(size, FRAMES_PER_PRODUCT)?;
        let share = (frames.count as f64).recip();
        frames.for_each(|frame, joint, q| {
            let column = frame % FRAMES_PER_PRODUCT;
            if included[joint] {
                let log = log_between(means[joint], q).to_array();
                batch.column_mut(column)[3 * joint..][..3].copy_from_slice(&log);
            }
            if joint + 1 == joints
                && (column + 1 == FRAMES_PER_PRODUCT || frame + 1 == frames.count)
            {
                let filled = &batch.entries[..size * (column + 1)];
                products.add_product(filled, |frame, entry| batch.at(entry, frame));
                filled.chunks_exact(size).for_each(|logs| add_scaled(&mut average, share, logs));
            }
        })?;
        products.entries.iter_mut().for_each(|entry| *entry *= share);
        products.add_product(&average, |_, entry| -average[entry]);
        // This first holds the covariance of the joints that take part, and then its eigenvectors.
        let mut axes = Matrix::zeros(taking_part.len(), taking_part.len())?;
        for (column, &source) in axes.columns_mut().zip(&taking_part) {
            column
                .iter_mut()
                .zip(&taking_part)
                .for_each(|(to, &row)| *to = products.at(row, source));
        }
        let (mut variances, mut work) =
            (try_filled(0.0, taking_part.len())?, try_filled(0.0, taking_part.len())?);
        principal_axes(&mut axes.entries, &mut variances, &mut work)?;

        let (mut curve, mut unexplained) = (try_filled(0.0, size + 1)?, 0.0);
        for (error, variance) in curve.iter_mut().zip(&variances).rev() {
            unexplained += variance;
            *error = (unexplained / (variances.len() / 3) as f64).sqrt() as f32;
        }
        let enough = curve.iter().position(|&error| target_error > 0.0 && error <= target_error);
        let components = enough.unwrap_or(variances.len()).min(max_components);

        let floats = 5 * joints + (components + 2) * size + 1;
        let mut out = parameters::begin(super::KIND, &[joints, components], floats)?;
        out.extend(included.iter().map(|&flag| f32::from(flag)));
        out.extend(means.iter().flat_map(|&mean| narrow(mean).to_array()));
        out.extend(average.iter().map(flushed));
        let mut component = try_filled(0.0, size)?;
        for axis in axes.columns().take(components) {
            for (&entry, &value) in taking_part.iter().zip(axis) {
                component[entry] = value;
            }
            out.extend(component.iter().map(flushed));
        }
        out.extend(curve);
        Self::from_parameters(&out)
    }
}
