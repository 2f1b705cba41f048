//! The public averages of rotations, the eigenvector solvers behind the default average, and
//! least-squares fits of vectors and points.

mod angles;
mod eigen;
mod few;
mod fit;
mod gap;
mod mean;
mod methods;
mod signs;

pub use angles::AverageAngle;
pub use eigen::{PowerOptions, SquaringOptions};
pub use fit::Fit;
pub use mean::{Mean, MeanAccumulator};
pub(crate) use methods::average_sets;
pub use methods::{Average, AverageOptions};

use crate::simd::{Lanes, Scalar};
use crate::{ErrorKind, Result};

/// The largest `max_steps` that an iteration accepts, so that no option can make a call hang.
pub(crate) const MAX_STEPS: u32 = 10_000;

pub(crate) fn check_iteration(max_steps: u32, tolerance: f32) -> Result<()> {
    let valid = (1..=MAX_STEPS).contains(&max_steps) && (0.0..=f32::MAX).contains(&tolerance);
    ErrorKind::InvalidOption.unless(valid)
}

/// The most steps and the tolerance of an iteration on lanes of `L`. The defaults are those for floats.
/// In doubles, a limit that was left at its default is replaced by one that reaches their precision.
#[inline(always)]
fn limits_of_iteration<L: Lanes>(given: (u32, f32), defaults: (u32, f32)) -> (u32, f64) {
    let is_double = L::Scalar::IS_DOUBLE;
    (
        if is_double && given.0 == defaults.0 { 3 * given.0 } else { given.0 },
        if is_double && given.1 == defaults.1 { 1e-14 } else { given.1.into() },
    )
}
