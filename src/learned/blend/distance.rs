//! Radial basis functions, and the weights that come from them.

use crate::kernel::Quaternion;
use crate::kernel::matrix::to_matrix;
use crate::math;
use crate::simd::{FloatLanes, each};
use core::f32::consts::FRAC_1_SQRT_2;

/// A Gaussian whose exponent is below this is taken as 0, so that no product with it is subnormal.
const LEAST_EXPONENT: f32 = -40.0;

/// Weights are never divided by less than `LEAST_SUM`, nor by less than `LEAST_SHARE` of the sum of
/// their magnitudes.
const LEAST_SUM: f32 = 0.05;
const LEAST_SHARE: f32 = 0.125;

/// The number of coordinates that stand for one rotation.
pub const ROTATION_COORDINATES: usize = 9;

/// Coordinates in which rotations an angle θ apart are 2·sin(θ/2) apart. Unlike the angle itself,
/// a Euclidean distance makes Gaussians positive definite.
#[inline(always)]
pub fn rotation_coordinates<L: FloatLanes>(q: Quaternion<L>) -> [L; ROTATION_COORDINATES] {
    let columns = to_matrix(q.normalize());
    each!(ROTATION_COORDINATES, |i| columns[i / 3].to_array()[i % 3] * FRAC_1_SQRT_2)
}

/// The Gaussian of a squared distance. `falloff` is −1/(2σ²).
#[inline(always)]
pub fn gaussian<L: FloatLanes>(distance_square: L, falloff: L) -> L {
    let (exponent, least) = (distance_square * falloff, L::splat(LEAST_EXPONENT));
    math::exp(least.max(exponent)).keep_if(!exponent.lt(least))
}

/// What to multiply weights by, given their sum and the sum of their magnitudes: 1/`sum` among
/// the examples, fading to 0 where the sum vanishes or is mostly cancellation.
#[inline(always)]
pub fn normalizer<L: FloatLanes>(sum: L, magnitude: L) -> L {
    let divisor = L::splat(LEAST_SUM).max(magnitude * LEAST_SHARE).max(sum);
    L::zero().max(sum) / (divisor * divisor)
}
