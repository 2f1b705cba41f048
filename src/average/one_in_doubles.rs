//! The calls that return one average as doubles.

use super::gap::relative_gap;
use super::in_doubles::{Batch, Gathered, average_angle_batch, average_batch, gather};
use super::mean::unpacked;
use super::options::{check_smoothing, weighing};
use crate::kernel::average::{Settings, Sums};
use crate::kernel::eigen::{DEFAULT_SQUARINGS, Symmetric};
use crate::run::sets::{DoubleSets, DoubleTiles, Weighing};
use crate::simd::{DoubleRows, Isa, dispatch_double_rows, each};
use crate::view::Components;
use crate::{
    Average, AverageAngle, AverageMethod, AverageOptions, ErrorKind, Floats, Grid, Input, Kernels,
    Mean, MeanAccumulator, Quat, Quats, Result, Value, View,
};

impl Kernels {
    /// [`mean`](Self::mean), computed in `f64` and returned as x, y, z and w. The rotations and the
    /// weights may be floats or doubles. It is within 1e-12 rad wherever the [`gap`](Mean::gap) is
    /// above 1e-3, however many rotations there are.
    ///
    /// ```
    /// let turns = [1e-9f64, 2e-9].map(|half| [(0.5 + half).sin(), 0.0, 0.0, (0.5 + half).cos()]);
    /// let [x, ..] = quatkern::Kernels::fastest().mean_f64(&turns, 1.0)?.rotation;
    /// assert!((x.asin() - 0.500_000_001_5).abs() < 1e-14);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn mean_f64(self, q: impl Input<Quat>, weights: impl Input<f32>) -> Result<Mean<[f64; 4]>> {
        let Gathered { sums: Sums { terms, weight }, members, .. } =
            gather(self.isa, &q.view(), &weights.view())?;
        self.accumulated_mean_f64(&MeanAccumulator { sums: terms, weight, count: members })
    }

    /// [`accumulated_mean`](Self::accumulated_mean), computed in `f64` and returned as x, y, z and w.
    /// It has the bound of [`mean_f64`](Self::mean_f64) if the rotations were stored as doubles.
    pub fn accumulated_mean_f64(self, accumulator: &MeanAccumulator) -> Result<Mean<[f64; 4]>> {
        let sums = &accumulator.scaled_sums()?;
        let (rotation, doubt) = dispatch_double_rows!(self.isa, L => solve::<L>(sums));
        let gap = relative_gap(&unpacked(sums), Quat::narrowed(rotation));
        Ok(Mean { rotation, doubt: doubt as f32, gap })
    }

    /// [`average`](Self::average), computed in `f64` and returned as x, y, z and w. It is within
    /// 1e-12 rad where that call is within 2e-6.
    pub fn average_f64(
        self,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
        options: &AverageOptions<'_>,
    ) -> Result<Average<[f64; 4]>> {
        let settings = options.settings(1)?;
        if settings.method != AverageMethod::Eigenvector {
            return average_one(self.isa, (q.view(), weights.view()), options.reference, settings);
        }
        let Mean { rotation, doubt, .. } = self.mean_f64(q, weights)?;
        Ok(Average { rotation, doubt, steps: 0 })
    }

    /// [`average_angle`](Self::average_angle), computed in `f64`. Within 1e-14/(1 − doubt) rad for
    /// angles up to 100.
    pub fn average_angle_f64(
        self,
        angles: impl Input<f32>,
        weights: impl Input<f32>,
        smoothing: f32,
    ) -> Result<AverageAngle<f64>> {
        average_one_angle(self.isa, (angles.view(), weights.view()), smoothing)
    }
}

/// Solves one matrix, repeated in every lane, which shares the solver of the other calls.
#[inline(always)]
fn solve<L: DoubleRows>(entries: &[f64; 10]) -> ([f64; 4], f64) {
    let matrix = Symmetric(each!(10, |i| L::splat(entries[i])));
    let (rotation, doubt) = matrix.eigenvector(DEFAULT_SQUARINGS);
    (each!(4, |c| rotation.to_array()[c].first()), doubt.first())
}

fn average_one(
    isa: Isa,
    (q, weights): (Quats<'_>, Floats<'_>),
    reference: Option<Quats<'_>>,
    settings: Settings,
) -> Result<Average<[f64; 4]>> {
    let (grids, tiles) = ((&Grid::shared(q), &Grid::shared(weights)), &mut DoubleTiles::default());
    let set = &DoubleSets::one(isa, grids, weighing(settings.method), tiles)?;
    ErrorKind::Empty.unless(set.members() > 0)?;
    let reference = reference.map(|view| Batch::ONE.read(view.exact_reader()));
    let [x, y, z, w, doubt, steps] =
        average_batch(isa, set, Batch::ONE, settings, reference.as_ref()).map(|lanes| lanes[0]);
    match settings.method {
        _ if (x + y + z + w).is_finite() => {
            Ok(Average { rotation: [x, y, z, w], doubt: doubt as f32, steps: steps as u32 })
        }
        AverageMethod::Slime => Err(ErrorKind::NonFinite.into()),
        _ => Err(why_unusable((q, weights), set.members()).into()),
    }
}

fn average_one_angle(
    isa: Isa,
    (angles, weights): (Floats<'_>, Floats<'_>),
    smoothing: f32,
) -> Result<AverageAngle<f64>> {
    check_smoothing(smoothing)?;
    let (grids, tiles) =
        ((&Grid::shared(angles), &Grid::shared(weights)), &mut DoubleTiles::default());
    let set = &DoubleSets::one(isa, grids, Weighing::Ratios, tiles)?;
    ErrorKind::Empty.unless(set.members() > 0)?;
    let [angle, doubt] = average_angle_batch(isa, set, Batch::ONE, smoothing).map(|lanes| lanes[0]);
    if angle.is_finite() {
        return Ok(AverageAngle { angle, doubt: doubt as f32 });
    }
    Err(why_unusable((angles, weights), set.members()).into())
}

/// The error to report for a set of `len` members whose average came out as NaN.
#[cold]
fn why_unusable<T: Value>((members, weights): (View<'_, T>, Floats<'_>), len: usize) -> ErrorKind {
    let (member, weight) = (members.exact_reader(), weights.exact_reader());
    let counted = || (0..len).filter(|&index| weight(index) != [0.0]);
    let is_finite = |numbers: &[f64]| numbers.iter().all(|number| number.is_finite());
    let all_finite =
        counted().all(|index| is_finite(&weight(index)) && is_finite(member(index).as_ref()));
    // Weights that cancel may leave a little rounding error here, where they left none in the lanes.
    let [sum, size] =
        counted().map(&weight).fold([0.0; 2], |[sum, size], [w]| [sum + w, size + w.abs()]);
    if all_finite && sum <= size * 1e-14 {
        ErrorKind::WeightSumNotPositive
    } else {
        ErrorKind::NonFinite
    }
}
