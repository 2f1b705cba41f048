//! The averages whose output is doubles. They use the formulas of the floats, on lanes of `f64`.

use super::gap::relative_gap;
use super::mean::unpacked;
use super::methods::{check_smoothing, weighing};
use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Settings, Sums, circular_angle, outer_products};
use crate::kernel::eigen::{DEFAULT_SQUARINGS, Symmetric};
use crate::run::sets::{DoubleSets, DoubleTiles, Weighing};
use crate::simd::{BLOCK, DoubleRows, Isa, dispatch_double_rows, each, lane_starts};
use crate::view::Components;
use crate::{
    Average, AverageAngle, AverageMethod, AverageOptions, ErrorKind, Floats, FloatsMut, Grid,
    Input, Kernels, Mean, MeanAccumulator, Quat, Quats, QuatsMut, Result, Value, Vec3, View,
    ViewMut,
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
        self.accumulated_mean_f64(&gather(self.isa, &q.view(), &weights.view())?.0)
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

/// `N` numbers for each of eight sets.
type Group<const N: usize> = [[f64; BLOCK]; N];

/// Which sets to average: at most a group, from the start of one.
#[derive(Clone, Copy)]
struct Batch {
    first: usize,
    count: usize,
}

impl Batch {
    const ONE: Self = Self { first: 0, count: 1 };

    /// The batches of `count` sets.
    fn all(count: usize) -> impl Iterator<Item = Self> {
        (0..count).step_by(BLOCK).map(move |first| Self { first, count: BLOCK.min(count - first) })
    }

    /// Gathers `work(first set, its place in the group)` for each run of lanes.
    #[inline(always)]
    fn run<L: DoubleRows, const N: usize>(self, work: impl Fn(usize, usize) -> [L; N]) -> Group<N> {
        let mut group = [[0.0; BLOCK]; N];
        for lane in lane_starts::<L>(self.count) {
            let results = work(self.first + lane, lane);
            for n in 0..N {
                results[n].store(&mut group[n][lane..]);
            }
        }
        group
    }

    /// The rotation of each set. The lanes after the last set repeat it.
    fn read(self, rotation_of: impl Fn(usize) -> [f64; 4]) -> Group<4> {
        let rotations = each!(BLOCK, |lane| rotation_of(self.first + lane.min(self.count - 1)));
        each!(4, |c| each!(BLOCK, |lane| rotations[lane][c]))
    }

    /// Writes the first numbers of each set to its element of `out`.
    fn write<T: Value>(self, out: &ViewMut<'_, T>, numbers: &[[f64; BLOCK]]) -> Result<()> {
        for lane in 0..if out.is_discarded() { 0 } else { self.count } {
            let mut value = T::repeat(0.0);
            for c in 0..T::COUNT {
                value[c] = numbers[c][lane];
            }
            out.set_f64(self.first + lane, value)?;
        }
        Ok(())
    }
}

#[inline(always)]
fn load_rotations<L: DoubleRows>(group: &Group<4>, lane: usize) -> Quaternion<L> {
    Quaternion::from_array(each!(4, |c| L::load(&group[c][lane..])))
}

/// The rotation, the doubt and the steps of each set. Sets of every shape share this code.
#[inline(never)]
fn average_batch(
    isa: Isa,
    sets: &DoubleSets<'_, Quat>,
    batch: Batch,
    settings: Settings,
    reference: Option<&Group<4>>,
) -> Group<6> {
    dispatch_double_rows!(isa, L => batch.run::<L, 6>(#[inline(always)] |first, lane| {
        #[allow(clippy::manual_map, reason = "a closure might not be inlined")]
        let about = match reference {
            Some(group) => Some(load_rotations::<L>(group, lane)),
            None => None,
        };
        let result = average::average::<L>(&mut sets.from::<L>(first), settings, about);
        let [x, y, z, w] = result.rotation.to_array();
        [x, y, z, w, result.doubt, result.steps]
    }))
}

/// The angle and the doubt of each set.
#[inline(never)]
fn average_angle_batch(
    isa: Isa,
    sets: &DoubleSets<'_, f32>,
    batch: Batch,
    smoothing: f32,
) -> Group<2> {
    dispatch_double_rows!(isa, L => batch.run::<L, 2>(#[inline(always)] |first, _| {
        let (angle, doubt) = circular_angle::<L>(&mut sets.from::<L>(first), smoothing);
        [angle, doubt]
    }))
}

/// The sums of one set, and the factor by which its weights were multiplied for them.
#[inline(never)]
fn gather(isa: Isa, q: &Quats<'_>, weights: &Floats<'_>) -> Result<(MeanAccumulator, f64)> {
    let (grids, tiles) =
        ((&Grid::shared(*q), &Grid::shared(*weights)), &mut DoubleTiles::default());
    let set = &DoubleSets::one(isa, grids, Weighing::Ratios, tiles)?;
    let Sums { terms, weight } = dispatch_double_rows!(isa, L => sum_outer_products::<L>(set));
    Ok((MeanAccumulator { sums: terms, weight, count: set.members() as u64 }, set.factor()))
}

#[inline(always)]
fn sum_outer_products<L: DoubleRows>(set: &DoubleSets<'_, Quat>) -> Sums<f64, 10> {
    let Sums { terms, weight } = set.from::<L>(0).sum(outer_products());
    Sums { terms: each!(10, |i| terms[i].first()), weight: weight.first() }
}

/// Solves one matrix, repeated in every lane, which shares the solver of the other calls.
#[inline(always)]
fn solve<L: DoubleRows>(entries: &[f64; 10]) -> ([f64; 4], f64) {
    let matrix = Symmetric(each!(10, |i| L::splat(entries[i])));
    let (rotation, doubt) = matrix.eigenvector(DEFAULT_SQUARINGS);
    (each!(4, |c| rotation.to_array()[c].first()), doubt.first())
}

pub(super) fn accumulate(
    isa: Isa,
    accumulator: &mut MeanAccumulator,
    q: &Quats<'_>,
    weights: &Floats<'_>,
) -> Result<()> {
    let (MeanAccumulator { sums, weight, count }, factor) = gather(isa, q, weights)?;
    let gathered =
        MeanAccumulator { sums: sums.map(|sum| sum / factor), weight: weight / factor, count };
    gathered.check_finite()?;
    accumulator.merge(&gathered);
    Ok(())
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

#[inline(never)]
pub(super) fn average_poses(
    isa: Isa,
    outputs: (QuatsMut<'_>, FloatsMut<'_>),
    (poses, weights): (Grid<'_, Quat>, Grid<'_, f32>),
    options: &AverageOptions<'_>,
) -> Result<()> {
    let (count, tiles) = (outputs.0.len(), &mut DoubleTiles::default());
    let method = options.settings(count)?.method;
    let sets = &DoubleSets::in_columns(isa, (&poses, &weights), weighing(method), count, tiles)?;
    average_sets(isa, outputs, sets, options)
}

/// The caller has checked the options.
#[inline(never)]
pub(super) fn average_windows(
    isa: Isa,
    outputs: (QuatsMut<'_>, FloatsMut<'_>),
    (track, window): (Quats<'_>, Floats<'_>),
    options: &AverageOptions<'_>,
) -> Result<()> {
    let (grids, tiles) =
        ((&Grid::shared(track), &Grid::shared(window)), &mut DoubleTiles::default());
    average_sets(isa, outputs, &DoubleSets::sliding(isa, grids, outputs.0.len(), tiles), options)
}

/// The average of each of many sets. The caller has checked the options.
fn average_sets(
    isa: Isa,
    (out, doubt): (QuatsMut<'_>, FloatsMut<'_>),
    sets: &DoubleSets<'_, Quat>,
    options: &AverageOptions<'_>,
) -> Result<()> {
    doubt.expect_len(out.len())?;
    let (settings, reference) =
        (options.unchecked_settings(), options.reference.map(View::exact_reader));
    for batch in Batch::all(out.len()) {
        let about = reference.as_ref().map(|reader| batch.read(reader));
        let results = average_batch(isa, sets, batch, settings, about.as_ref());
        batch.write(&out, &results)?;
        batch.write(&doubt, &results[4..])?;
    }
    Ok(())
}

#[inline(never)]
pub(super) fn average_angle_poses(
    isa: Isa,
    (out, doubt): (FloatsMut<'_>, FloatsMut<'_>),
    (angles, weights): (Grid<'_, f32>, Grid<'_, f32>),
    smoothing: f32,
) -> Result<()> {
    check_smoothing(smoothing)?;
    let tiles = &mut DoubleTiles::default();
    let sets =
        &DoubleSets::in_columns(isa, (&angles, &weights), Weighing::Ratios, out.len(), tiles)?;
    doubt.expect_len(out.len())?;
    for batch in Batch::all(out.len()) {
        let results = average_angle_batch(isa, sets, batch, smoothing);
        batch.write(&out, &results)?;
        batch.write(&doubt, &results[1..])?;
    }
    Ok(())
}

#[inline(never)]
pub(super) fn slime_from_logs(
    isa: Isa,
    out: QuatsMut<'_>,
    (logs, weights): (Grid<'_, Vec3>, Grid<'_, f32>),
    reference: Quats<'_>,
) -> Result<()> {
    let tiles = &mut DoubleTiles::default();
    let sets =
        &DoubleSets::in_columns(isa, (&logs, &weights), Weighing::Absolute, out.len(), tiles)?;
    reference.expect_len(out.len())?;
    let reference = reference.exact_reader();
    for batch in Batch::all(out.len()) {
        let about = &batch.read(&reference);
        let results = dispatch_double_rows!(isa, L => batch.run::<L, 4>(#[inline(always)] |first, lane| {
            average::slime_of_logs(&mut sets.from::<L>(first), load_rotations::<L>(about, lane)).to_array()
        }));
        batch.write(&out, &results)?;
    }
    Ok(())
}
