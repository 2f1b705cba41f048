//! The averages whose output is doubles. They use the formulas of the floats, on lanes of `f64`.

use super::options::{AverageOptions, check_smoothing, weighing};
use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Settings, Sums, circular_angle, outer_products};
use crate::run::sets::{DoubleSets, DoubleTiles, Weighing};
use crate::simd::{BLOCK, DoubleRows, Isa, dispatch_double_rows, each, lane_starts};
use crate::{Floats, FloatsMut, Grid, Quat, Quats, QuatsMut, Result, Value, Vec3, View, ViewMut};

/// `N` numbers for each of eight sets.
type Group<const N: usize> = [[f64; BLOCK]; N];

/// Which sets to average: at most a group, from the start of one.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    first: usize,
    count: usize,
}

impl Batch {
    pub const ONE: Self = Self { first: 0, count: 1 };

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
    pub fn read(self, rotation_of: impl Fn(usize) -> [f64; 4]) -> Group<4> {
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
pub(super) fn average_batch(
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
pub(super) fn average_angle_batch(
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

/// What a mean needs of one set.
pub(super) struct Gathered {
    pub sums: Sums<f64, 10>,
    pub members: u64,
    /// What the weights were multiplied by, to keep the sums within range.
    pub factor: f64,
}

#[inline(never)]
pub(super) fn gather(isa: Isa, q: &Quats<'_>, weights: &Floats<'_>) -> Result<Gathered> {
    let (grids, tiles) =
        ((&Grid::shared(*q), &Grid::shared(*weights)), &mut DoubleTiles::default());
    let set = &DoubleSets::one(isa, grids, Weighing::Ratios, tiles)?;
    let sums = dispatch_double_rows!(isa, L => sum_outer_products::<L>(set));
    Ok(Gathered { sums, members: set.members() as u64, factor: set.factor() })
}

#[inline(always)]
fn sum_outer_products<L: DoubleRows>(set: &DoubleSets<'_, Quat>) -> Sums<f64, 10> {
    let Sums { terms, weight } = set.from::<L>(0).sum(outer_products());
    Sums { terms: each!(10, |i| terms[i].first()), weight: weight.first() }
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
