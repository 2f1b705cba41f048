//! The eigenvector mean: of one set, of a stream, and of many sets at once.

use super::gap;
use crate::kernel::Quaternion;
use crate::kernel::average::outer_products;
use crate::kernel::eigen::{DEFAULT_SQUARINGS, PLACE, Symmetric};
use crate::run::sets::{OneSet, SetInPlace, SetTiles, Totals, Weighing};
use crate::simd::{
    FloatLanes, Isa, dispatch, dispatch_any_width, each, fused_x86_lanes_of, inlined,
};
use crate::view::Components;
use crate::{ErrorKind, Floats, FloatsMut, Grid, Input, Kernels, Output, Quat, Quats, Result};

/// An eigenvector mean or a [fitted rotation](Kernels::fit_rotation), and how well the data
/// determines it. The calls whose names end in `_f64` give the rotation as `[f64; 4]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean<R = Quat> {
    /// The mean, with w ≥ 0.
    pub rotation: R,
    /// How ambiguous the mean is: below 1e-6 if it is unique, ½ if two rotations fit equally well,
    /// and ¾ if all rotations do.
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
    /// Adds the sums of `other`. Results are bit-identical only if the data is split and merged in
    /// the same way.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.sums = each!(10, |i| self.sums[i] + other.sums[i]);
        self.weight += other.weight;
        self.count = self.count.saturating_add(other.count);
    }

    /// The symmetric matrix Σ wᵢqᵢqᵢᵀ.
    pub fn matrix(&self) -> [[f64; 4]; 4] {
        unpacked(&self.sums)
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
    pub(super) fn check_finite(&self) -> Result<()> {
        // x·0 is 0 for a finite x and NaN otherwise. Two running sums let the compiler vectorise
        // it.
        let mut taints = [self.weight * 0.0, 0.0];
        for i in 0..10 {
            taints[i % 2] += self.sums[i] * 0.0;
        }
        ErrorKind::NonFinite.unless(taints[0] == taints[1])
    }

    /// The sums, scaled so that the largest has size 1, or the reason why they have no mean.
    #[inline(always)]
    pub(super) fn scaled_sums(&self) -> Result<[f64; 10]> {
        ErrorKind::Empty.unless(self.count > 0)?;
        self.check_finite()?;
        ErrorKind::WeightSumNotPositive.unless(self.weight > 0.0)?;
        let mut largest = f64::MIN_POSITIVE;
        for sum in &self.sums {
            largest = if sum.abs() > largest { sum.abs() } else { largest };
        }
        Ok(each!(10, |i| self.sums[i] / largest))
    }
}

impl Kernels {
    /// The weighted eigenvector mean of one set: the rotation that minimises Σ wᵢ·sin²(θᵢ/2). The
    /// order and the signs of the inputs do not matter. Weights may be negative, and a mean near a
    /// half turn needs no special care. The rotations should have unit length, since each counts in
    /// proportion to its squared length.
    ///
    /// For clustered rotations it is within 2e-6 rad, however many there are; in general the bound
    /// is 1e-6 + 1e-6/[`gap`](Mean::gap). Only the ratios of the weights matter, and a rotation of
    /// weight 0 is ignored, whatever it holds.
    ///
    /// It is an error if the set is empty, if a weight or a rotation of nonzero weight is not
    /// finite, or if the sum of its weights is not positive. It computes in `f32`; `mean_f64`
    /// computes and returns doubles.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat};
    /// let samples = [Quat::new(0.0, 0.0, 0.996, 0.087), Quat::new(0.0, 0.0, -0.996, 0.087)];
    /// let mean = Kernels::fastest().mean(&samples, 1.0)?;
    /// assert!(mean.rotation.z.abs() > 0.999_999 && mean.gap > 0.99);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn mean(self, q: impl Input<Quat>, weights: impl Input<f32>) -> Result<Mean> {
        self.find_mean(&q.view(), &weights.view(), true)
    }

    /// [`Self::mean`], which skips the gap and reports it as 0 unless `wants_gap`.
    pub(crate) fn find_mean(
        self,
        q: &Quats<'_>,
        weights: &Floats<'_>,
        wants_gap: bool,
    ) -> Result<Mean> {
        self.solve_mean(&gather(self.isa, q, weights)?, wants_gap)
    }

    /// Adds rotations to an accumulator, which stays accurate beyond 1e8 of them. Data that is
    /// not finite is an error, and leaves the accumulator as it was, unless its weight is 0.
    ///
    /// Rotations that are stored as floats are multiplied out in `f32`. With the feature `doubles`,
    /// those that are stored as doubles keep all their digits.
    #[inline]
    pub fn accumulate(
        self,
        accumulator: &mut MeanAccumulator,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
    ) -> Result<()> {
        let (q, weights) = (&q.view(), &weights.view());
        #[cfg(feature = "doubles")]
        if q.is_double() {
            accumulator.merge(&gather_doubles(self.isa, q, weights)?);
            return Ok(());
        }
        accumulator.merge(&gather(self.isa, q, weights)?);
        Ok(())
    }

    /// The [`mean`](Self::mean) of all that an accumulator has gathered, with the same errors.
    pub fn accumulated_mean(self, accumulator: &MeanAccumulator) -> Result<Mean> {
        self.solve_mean(accumulator, true)
    }

    /// [`Self::accumulated_mean`], which skips the gap and reports it as 0 unless `wants_gap`.
    pub(crate) fn solve_mean(self, accumulator: &MeanAccumulator, wants_gap: bool) -> Result<Mean> {
        let sums = accumulator.scaled_sums()?;
        let entries = &each!(10, |i| sums[i] as f32);
        let (rotation, doubt) = dispatch!(self.isa, L => solve::<L>(entries));
        let gap = match wants_gap {
            false => 0.0,
            true if self.isa.is_fused() => gap::relative_gap(&unpacked(&sums), rotation),
            // Several times slower, but the bits of the reproducible back ends are fixed.
            true => Symmetric(*entries).relative_gap(rotation.broadcast::<f32>()),
        };
        Ok(Mean { rotation, doubt, gap })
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

/// Expands the upper triangle of a symmetric matrix to the full matrix.
#[inline(always)]
pub(super) fn unpacked(entries: &[f64; 10]) -> [[f64; 4]; 4] {
    let mut matrix = [[0.0; 4]; 4];
    for i in 0..10 {
        let (row, column) = PLACE[i];
        (matrix[row][column], matrix[column][row]) = (entries[i], entries[i]);
    }
    matrix
}

/// The sums of one set.
#[inline(never)]
fn gather(isa: Isa, q: &Quats<'_>, weights: &Floats<'_>) -> Result<MeanAccumulator> {
    // A weight that all members share can be applied once, to the totals. That changes the rounding
    // unless the weight is 1, so the reproducible back ends do it only then.
    let can_wait = |&weight: &f32| weight == 1.0 || (weight != 0.0 && isa.is_fused());
    let shared_weight = weights.shared_f64().map(|[weight]| weight as f32).filter(can_wait);
    let (totals, factor, len) = match sums_in_place(isa, q, weights, shared_weight.is_some()) {
        Some(totals) => (totals, 1.0, q.len()),
        None => sums_through_tiles(isa, q, weights, shared_weight.is_some())?,
    };
    let (weight, factor) = match shared_weight {
        Some(weight) if len > 0 => (len as f64, f64::from(weight)),
        _ => (totals[10], factor),
    };
    let (sums, weight) = (each!(10, |i| totals[i] * factor), weight * factor);
    let gathered = MeanAccumulator { sums, weight, count: len as u64 };
    gathered.check_finite()?;
    Ok(gathered)
}

/// The totals of a usual set on AVX2 or AVX-512, or `None` if the set needs the general loop.
#[inline(always)]
fn sums_in_place(
    isa: Isa,
    q: &Quats<'_>,
    weights: &Floats<'_>,
    is_unweighted: bool,
) -> Option<Totals<f64>> {
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    let set = SetInPlace::new(q, weights)?;
    if is_unweighted {
        return fused_x86_lanes_of!(isa, L => set.totals::<L, false, 10>(unweighted::<L>()));
    }
    let totals: Option<Totals<f64>> =
        fused_x86_lanes_of!(isa, L => set.totals::<L, true, 10>(outer_products::<L>()));
    totals.filter(|totals| Weighing::Ratios.trusts(totals[10], totals))
}

/// The totals of any set, the factor that undoes their scaling, and the number of members.
#[inline(never)]
fn sums_through_tiles(
    isa: Isa,
    q: &Quats<'_>,
    weights: &Floats<'_>,
    is_unweighted: bool,
) -> Result<(Totals<f64>, f64, usize)> {
    let tiles = &mut SetTiles::default();
    let set = &mut OneSet::new(isa, (q, weights), Weighing::Ratios, tiles)?;
    let totals = if is_unweighted {
        set.totals::<false>(
            10,
            |chunk| dispatch_any_width!(isa, L => chunk.add(&unweighted::<L>())),
        )
    } else {
        set.totals::<true>(
            10,
            |chunk| dispatch_any_width!(isa, L => chunk.add(&outer_products::<L>())),
        )
    };
    Ok((totals, set.factor().recip(), set.len))
}

/// [`outer_products`] with weights of 1, whose multiplications the compiler then drops.
#[inline(always)]
fn unweighted<L: FloatLanes>() -> impl Fn([L; 10], Quaternion<L>, L) -> [L; 10] {
    inlined(
        #[inline(always)]
        |sums, q, _| outer_products()(sums, q, L::one()),
    )
}

/// Solves one matrix, repeated in every lane. Going through lanes gains the back end's fused
/// multiply-adds, not its width.
#[inline(always)]
fn solve<L: FloatLanes>(entries: &[f32; 10]) -> (Quat, f32) {
    let matrix = Symmetric(each!(10, |i| L::splat(entries[i])));
    let (rotation, doubt) = matrix.eigenvector(DEFAULT_SQUARINGS);
    (Quat::from_first(rotation), doubt.first())
}

/// The sums of rotations that are stored as doubles, with their weights as given.
#[cfg(feature = "doubles")]
fn gather_doubles(isa: Isa, q: &Quats<'_>, weights: &Floats<'_>) -> Result<MeanAccumulator> {
    use super::in_doubles::{self, Gathered};
    let Gathered { sums, members, factor } = in_doubles::gather(isa, q, weights)?;
    let (weight, sums) = (sums.weight / factor, sums.terms.map(|sum| sum / factor));
    let gathered = MeanAccumulator { sums, weight, count: members };
    gathered.check_finite().map(|()| gathered)
}
