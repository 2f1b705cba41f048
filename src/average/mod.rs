//! The public averages of rotations, the eigenvector solvers behind the default average, and
//! least-squares fits of vectors and points.

mod angles;
mod eigen;
mod few;
mod fit;
mod gap;
#[cfg(feature = "doubles")]
mod in_doubles;
mod mean;
mod methods;
#[cfg(feature = "doubles")]
mod one_in_doubles;
mod options;
mod signs;

pub use angles::AverageAngle;
pub use eigen::{PowerOptions, SquaringOptions};
pub use fit::Fit;
pub use mean::{Mean, MeanAccumulator};
pub use methods::Average;
pub(crate) use methods::average_windows;
pub use options::AverageOptions;

use crate::{ErrorKind, Result};

/// The largest `max_steps` that an iteration accepts, so that no option can make a call hang.
pub(crate) const MAX_STEPS: u32 = 10_000;

#[inline]
pub(crate) fn check_iteration(max_steps: u32, tolerance: f32) -> Result<()> {
    let valid = (1..=MAX_STEPS).contains(&max_steps) && (0.0..=f32::MAX).contains(&tolerance);
    ErrorKind::InvalidOption.unless(valid)
}
