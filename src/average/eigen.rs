//! Batches of symmetric 4x4 matrices: building them from rotations, and their eigenvectors.

use super::check_iteration;
use crate::kernel::Quaternion;
use crate::kernel::average::limits_of_iteration;
use crate::kernel::eigen::{DEFAULT_SQUARINGS, Symmetric};
use crate::run::elements;
use crate::simd::{Lanes, each};
use crate::{ErrorKind, FloatsMut, Input, Kernels, Mat4, Output, Quat, Result, ViewMut};

/// Options of [`Kernels::eigenvector`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SquaringOptions {
    /// The most times that the matrix is squared, from 1 to 64. Each squaring doubles the
    /// equivalent number of power-iteration steps. The default, 16, separates eigenvalues whose
    /// relative gap is as small as about 2e-4. With the default, a call on doubles squares up to 20
    /// times.
    pub max_squarings: u32,
}

impl Default for SquaringOptions {
    fn default() -> Self {
        Self { max_squarings: DEFAULT_SQUARINGS }
    }
}

/// Options of [`Kernels::power_iteration`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PowerOptions {
    /// The most steps, from 1 to 10,000. The default is 64. With the default, a call on doubles
    /// takes up to 192.
    pub max_steps: u32,
    /// An element stops once a step moves its unit vector no further than this. The default is
    /// 1e-6. With the default, a call on doubles uses 1e-14.
    pub tolerance: f32,
}

impl Default for PowerOptions {
    #[inline(always)]
    fn default() -> Self {
        Self { max_steps: 64, tolerance: 1e-6 }
    }
}

impl PowerOptions {
    #[inline(always)]
    fn limits<L: Lanes>(self) -> (u32, f64) {
        let defaults = Self::default();
        limits_of_iteration::<L>(
            (self.max_steps, self.tolerance),
            (defaults.max_steps, defaults.tolerance),
        )
    }
}

impl Kernels {
    /// Writes `sums` + weight·qqᵀ to `out`. This keeps one running sum per element, whose mean
    /// rotation you then get from [`eigenvector`](Self::eigenvector). A weight of 0 adds nothing,
    /// whatever `q` holds.
    ///
    /// Start from [`Mat4::ZERO`], and pass one view as both `out` and `sums` to accumulate in
    /// place. Only the upper triangle of `sums` is read. Each call rounds an entry by up to 2e-7
    /// of the matrix's size, so beyond some thousands of terms use a
    /// [`MeanAccumulator`](crate::MeanAccumulator) or [`mean_poses`](Self::mean_poses).
    pub fn add_outer_product(
        self,
        out: impl Output<Mat4>,
        sums: impl Input<Mat4>,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
    ) -> Result<()> {
        elements!(self.isa, [each_layout] (out: Mat4) = (sums: Mat4, q: Quat, weights: f32) => {
            let (q, counts) = (q.to_array(), !weights.eq(L::zero()));
            let q = Quaternion::from_array(each!(4, |c| q[c].keep_if(counts)));
            Symmetric::from_columns(sums).add_outer_product(q, weights).to_columns()
        })
    }

    /// The unit eigenvector, with w ≥ 0, of the largest eigenvalue of each symmetric matrix, by
    /// repeated squaring. Only the upper triangle is read. The matrix may have any scale, and
    /// negative eigenvalues of any size.
    ///
    /// With a relative gap g = 1 − λ₂/λ₁ of at least 1e-3 and no negative eigenvalue, the result
    /// is within 1e-6 + 5e-7/g rad. `doubt` is below 1e-6 for such an answer, ½ where two
    /// eigenvalues tie, and ¾ for a multiple of the identity, which gives the identity rotation.
    pub fn eigenvector(
        self,
        out: impl Output<Quat>,
        doubt: Option<FloatsMut<'_>>,
        matrices: impl Input<Mat4>,
        options: &SquaringOptions,
    ) -> Result<()> {
        let (doubt, squarings) = (ViewMut::or_discard(doubt), options.max_squarings);
        ErrorKind::InvalidOption.unless((1..=64).contains(&squarings))?;
        elements!(self.isa, (out: Quat, doubt: f32) = (matrices: Mat4; squarings: u32) => {
            Symmetric::from_columns(matrices).eigenvector(squarings)
        })
    }

    /// The eigenvector of the largest eigenvalue of each symmetric matrix, by classic power
    /// iteration from `start`, such as last frame's answer.
    ///
    /// `residual` is the length of the last step. If it is above the tolerance, the search ran out
    /// of steps. A converged result is within about 3·tolerance/g rad, where g is the relative gap
    /// 1 − λ₂/λ₁. A start that converges to another eigenvector, as the identity does when the
    /// answer is a half turn, is detected and corrected.
    pub fn power_iteration(
        self,
        out: impl Output<Quat>,
        residual: Option<FloatsMut<'_>>,
        matrices: impl Input<Mat4>,
        start: impl Input<Quat>,
        options: &PowerOptions,
    ) -> Result<()> {
        let (residual, options) = (ViewMut::or_discard(residual), *options);
        check_iteration(options.max_steps, options.tolerance)?;
        elements!(self.isa, (out: Quat, residual: f32) = (matrices: Mat4, start: Quat; options: PowerOptions) => {
            let (max_steps, tolerance) = options.limits::<L>();
            Symmetric::from_columns(matrices).power_iteration(start, max_steps, tolerance)
        })
    }
}
