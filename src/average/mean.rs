//! The eigenvector mean: of one set, of a stream, and of many sets at once.

use crate::kernel::average::{self, Sums};
use crate::kernel::eigen::{DEFAULT_SQUARINGS, PLACE, Symmetric};
use crate::run::sets::{OneSet, SetTiles};
use crate::simd::{Isa, Lanes, dispatch, each};
use crate::view::Components;
use crate::{ErrorKind, Floats, FloatsMut, Grid, Input, Kernels, Output, Quat, Quats, Result};

/// An eigenvector mean, and how well the data determines it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The mean, with w ≥ 0.
    pub rotation: Quat,
    /// Below 1e-6 if the mean is unique; ½ if two answers tie, and ¾ if all rotations do.
    pub doubt: f32,
    /// 1 − λ₂/λ₁: near 1 for a tight cluster and 0 at a tie. Noise in the data moves the mean in
    /// proportion to its reciprocal.
    pub gap: f32,
}

/// The running sum Σ wᵢqᵢqᵢᵀ of a stream of rotations, in `f64`.
///
/// ```
/// use quatkern::{Kernels, MeanAccumulator, Quat};
/// let kernels = Kernels::fastest();
/// let [mut mine, mut theirs] = [MeanAccumulator::default(); 2];
/// kernels.accumulate(&mut mine, [Quat::new(0.6, 0.0, 0.0, 0.8); 500], 1.0)?;
/// kernels.accumulate(&mut theirs, [Quat::new(-0.6, 0.0, 0.0, 0.8); 500], 1.0)?;
/// mine.merge(&theirs);
/// assert!(kernels.accumulated_mean(&mine)?.rotation.w > 0.999_999);
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeanAccumulator {
    pub(crate) sums: [f64; 10],
    pub(crate) weight: f64,
    pub(crate) count: u64,
}

impl MeanAccumulator {
    /// Adds what `other` has gathered. Identical bits need the same partition and order.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        for (sum, term) in self.sums.iter_mut().zip(other.sums) {
            *sum += term;
        }
        self.weight += other.weight;
        self.count = self.count.saturating_add(other.count);
    }

    /// The symmetric matrix Σ wᵢqᵢqᵢᵀ.
    pub fn matrix(&self) -> [[f64; 4]; 4] {
        let mut matrix = [[0.0; 4]; 4];
        for ((row, column), sum) in PLACE.into_iter().zip(self.sums) {
            (matrix[row][column], matrix[column][row]) = (sum, sum);
        }
        matrix
    }

    /// Σ wᵢ.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The number of rotations so far.
    pub fn count(&self) -> u64 {
        self.count
    }

    #[inline]
    fn check_finite(&self) -> Result<()> {
        let finite =
            self.sums.iter().fold(self.weight.is_finite(), |all, sum| all & sum.is_finite());
        ErrorKind::NonFinite.unless(finite)
    }
}

impl Kernels {
    /// The weighted eigenvector mean of one set: the rotation that minimises Σ wᵢ·sin²(θᵢ/2).
    /// Order and signs do not matter, and half-turn means and negative weights are right.
    ///
    /// For clustered rotations it is within 2e-6 rad, however many there are; in general the
    /// bound is 1e-6 + 1e-6/[`gap`](Mean::gap). The weights may have any scale from 1e-30 to 1e30.
    ///
    /// It is an error if the set is empty, holds anything that is not finite, or has weights
    /// whose sum is not positive.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat};
    /// let samples = [Quat::new(0.0, 0.0, 0.996, 0.087), Quat::new(0.0, 0.0, -0.996, 0.087)];
    /// let mean = Kernels::fastest().mean(&samples, 1.0)?;
    /// assert!(mean.rotation.z.abs() > 0.999_999 && mean.gap > 0.99);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn mean(self, q: impl Input<Quat>, weights: impl Input<f32>) -> Result<Mean> {
        self.accumulated_mean(&gather(self.isa, &q.view(), &weights.view())?)
    }

    /// Adds rotations to an accumulator, which stays accurate beyond 1e8 of them. Data that is
    /// not finite is an error, and leaves the accumulator as it was.
    pub fn accumulate(
        self,
        accumulator: &mut MeanAccumulator,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
    ) -> Result<()> {
        accumulator.merge(&gather(self.isa, &q.view(), &weights.view())?);
        Ok(())
    }

    /// The [`mean`](Self::mean) of all that an accumulator has gathered, with the same errors.
    pub fn accumulated_mean(self, accumulator: &MeanAccumulator) -> Result<Mean> {
        ErrorKind::Empty.unless(accumulator.count > 0)?;
        accumulator.check_finite()?;
        ErrorKind::WeightSumNotPositive.unless(accumulator.weight > 0.0)?;
        let largest =
            accumulator.sums.iter().fold(f64::MIN_POSITIVE, |most, sum| most.max(sum.abs()));
        // One matrix has nothing to fill lanes with, so every back end solves it alike.
        Ok(solve::<f32>(accumulator.sums.map(|sum| (sum / largest) as f32)))
    }

    /// The [`mean`](Self::mean) of each column of `poses`: one mean per joint over all rows.
    ///
    /// `doubt` is as in [`Mean`]. A column that is empty, not finite or without a positive weight
    /// sum gets NaN, and the others are unaffected.
    ///
    /// ```
    /// use quatkern::{Grid, Kernels, Quat};
    /// let poses = vec![Quat::IDENTITY; 3 * 20];
    /// let weights = Grid::per_row(&[0.5, 0.3, 0.2])?;
    /// let mut pose = [Quat::IDENTITY; 20];
    /// Kernels::fastest().mean_poses(&mut pose, None, Grid::new(&poses, 20)?, weights)?;
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn mean_poses(
        self,
        out: impl Output<Quat>,
        doubt: Option<FloatsMut<'_>>,
        poses: Grid<'_, Quat>,
        weights: Grid<'_, f32>,
    ) -> Result<()> {
        let options = super::AverageOptions::default();
        self.average_poses(out, doubt, poses, weights, &options)
    }
}

#[allow(clippy::redundant_closure, reason = "only a closure can be forced inline")]
fn gather(isa: Isa, q: &Quats<'_>, weights: &Floats<'_>) -> Result<MeanAccumulator> {
    let tiles = &mut SetTiles::default();
    let set = &mut OneSet::new(isa, *q, *weights, tiles)?;
    let Sums { terms, weight } = dispatch!(isa, L => set.sum_f64::<L, 10>(
        #[inline(always)]
        |sums, q, weight| average::add_outer_product(sums, q, weight),
    ));
    let gathered = MeanAccumulator { sums: terms, weight, count: set.len as u64 };
    gathered.check_finite()?;
    Ok(gathered)
}

fn solve<L: Lanes>(entries: [f32; 10]) -> Mean {
    let matrix = Symmetric(each!(10, |i| L::splat(entries[i])));
    let (rotation, doubt) = matrix.eigenvector(DEFAULT_SQUARINGS);
    let gap = matrix.relative_gap(rotation).first();
    Mean { rotation: Quat::from_first(rotation), doubt: doubt.first(), gap }
}
