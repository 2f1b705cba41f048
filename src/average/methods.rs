//! The calls that take any [`AverageMethod`]: for one set, and for each column of a grid.

use super::options::{AverageOptions, weighing};
use crate::kernel::average::{self, Family, Set, Settings};
use crate::run::elements;
use crate::run::sets::{
    ColumnSets, OneSet, SetTiles, Sliding, Weighing, with_columns, with_sliding_window,
};
use crate::simd::{Isa, Lanes, dispatch};
use crate::view::Components;
use crate::{
    AverageMethod, ErrorKind, Floats, FloatsMut, Grid, Input, Kernels, Output, Quat, Quats,
    QuatsMut, Result, Value, Vec3, ViewMut,
};

/// The average of one set. `average_f64` gives the rotation as `[f64; 4]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Average<R = Quat> {
    /// The average.
    pub rotation: R,
    /// Near 0 if the answer is well determined.
    ///
    /// | method | doubt |
    /// | --- | --- |
    /// | `Eigenvector` | as in [`Mean`](crate::Mean): ½ or more at a tie |
    /// | sums and circular means | the share of the sum that cancelled: 1 if nothing is left, which gives the identity or a zero angle |
    /// | `Sasquatch` | the length of the last mean logarithm: above the tolerance, it ran out of steps |
    /// | `Median` | the length of the last step: above the tolerance, it ran out of steps |
    /// | `Logarithmic`, `Slime` | 0 |
    pub doubt: f32,
    /// The steps that `Sasquatch` or `Median` took; 0 for the other methods.
    pub steps: u32,
}

impl Kernels {
    /// The weighted average of one set, by any [`AverageMethod`]. For inputs within a quarter turn
    /// of each other and of the reference, each method is within 2e-6 rad of its formula. For
    /// `Median` that bound is on the mean angle to the members, which can be nearly flat around its
    /// minimum. The rotations should have unit length, since a longer one counts for more.
    ///
    /// A rotation of weight 0 is ignored, whatever it holds, and a quaternion of four zeros has no
    /// effect on the result. Except in `Slime`, only the ratios of the weights matter. It is an
    /// error if the set is empty, if a weight or a rotation of nonzero weight is not finite, or
    /// (except in `Slime`) if the sum of its weights is not positive.
    ///
    /// ```
    /// use quatkern::{AverageMethod, Kernels, Quat};
    /// let turns = [Quat::IDENTITY, Quat::IDENTITY, Quat::new(0.0, 0.0, 0.70710677, 0.70710677)];
    /// let mean = Kernels::fastest().average(&turns, 1.0, &AverageMethod::Sasquatch.into())?;
    /// assert!((2.0 * mean.rotation.z.asin().to_degrees() - 30.0).abs() < 1e-3);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn average(
        self,
        q: impl Input<Quat>,
        weights: impl Input<f32>,
        options: &AverageOptions<'_>,
    ) -> Result<Average> {
        average_one(self.isa, q.view(), weights.view(), options)
    }

    /// Blends poses into one: the [`average`](Self::average) of each column of `poses`.
    ///
    /// `weights` is [`Grid::per_row`] for a weight per pose, or has a weight per pose and joint.
    /// `doubt` is as in [`Average`]. A column for which [`average`](Self::average) would return an
    /// error gets NaN, and the others are unaffected; `Slime` of no poses gives the reference. With
    /// an output of doubles, that call's bound of 2e-6 rad becomes 1e-12.
    ///
    /// ```
    /// use quatkern::{AverageMethod, AverageOptions, Grid, Kernels, Quat};
    /// let (rest, poses) = (vec![Quat::IDENTITY; 20], vec![Quat::IDENTITY; 4 * 20]);
    /// let options = AverageOptions::from(AverageMethod::Logarithmic).with_reference(&rest);
    /// let weights = Grid::per_row(&[0.4, 0.3, 0.2, 0.1])?;
    /// let mut pose = [Quat::IDENTITY; 20];
    /// Kernels::fastest().average_poses(&mut pose, None, Grid::new(&poses, 20)?, weights, &options)?;
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn average_poses(
        self,
        mut out: impl Output<Quat>,
        doubt: Option<FloatsMut<'_>>,
        poses: Grid<'_, Quat>,
        weights: Grid<'_, f32>,
        options: &AverageOptions<'_>,
    ) -> Result<()> {
        let (out, doubt) = (out.view_mut(), ViewMut::or_discard(doubt));
        #[cfg(feature = "doubles")]
        if out.is_double() || doubt.is_double() {
            return super::in_doubles::average_poses(
                self.isa,
                (out, doubt),
                (poses, weights),
                options,
            );
        }
        average_many(self.isa, out, doubt, poses, weights, options)
    }

    /// [`AverageMethod::Slime`], made quicker for poses that do not change. Compute `logs` once,
    /// with [`log_between`](Self::log_between)`(reference, pose)` for each pose, and blend them
    /// here with new weights each frame.
    pub fn slime_poses_from_logs(
        self,
        mut out: impl Output<Quat>,
        logs: Grid<'_, Vec3>,
        weights: Grid<'_, f32>,
        reference: impl Input<Quat>,
    ) -> Result<()> {
        let (out, reference) = (out.view_mut(), reference.view());
        #[cfg(feature = "doubles")]
        if out.is_double() {
            return super::in_doubles::slime_from_logs(self.isa, out, (logs, weights), reference);
        }
        slime_from_logs(self.isa, out, logs, weights, reference)
    }
}

fn average_one(
    isa: Isa,
    q: Quats<'_>,
    weights: Floats<'_>,
    options: &AverageOptions<'_>,
) -> Result<Average> {
    let (settings, tiles) = (options.settings(1)?, &mut SetTiles::default());
    let set = &mut OneSet::new(isa, (&q, &weights), weighing(settings.method), tiles)?.filled()?;
    if settings.method == AverageMethod::Eigenvector {
        let mean = Kernels { isa }.find_mean(&q, &weights, false)?;
        return Ok(Average { rotation: mean.rotation, doubt: mean.doubt, steps: 0 });
    }
    let reference = options.reference.and_then(|reference| reference.get(0));
    let average = dispatch!(isa, L => {
        let about = reference.unwrap_or_default().broadcast::<L>();
        let result = average::average::<L>(set, settings, reference.is_some().then_some(about));
        let steps = result.steps.first() as u32;
        Average { rotation: Quat::from_first(result.rotation), doubt: result.doubt.first(), steps }
    });
    match settings.method {
        _ if average.rotation.all_finite() => Ok(average),
        AverageMethod::Slime => Err(ErrorKind::NonFinite.into()),
        _ => Err(why_unusable(set).into()),
    }
}

/// The error to report for a set whose average came out as NaN.
pub(super) fn why_unusable<T: Value>(set: &mut OneSet<'_, T>) -> ErrorKind {
    let sums = Set::<f32, _>::sum(set, |[taint], member, weight| {
        let components = T::split::<f32>(member);
        [components.as_ref().iter().fold(taint.tainted_by(weight), |all, &c| all.tainted_by(c))]
    });
    let not_positive = sums.terms[0] == 0.0 && sums.weight <= 0.0;
    if not_positive { ErrorKind::WeightSumNotPositive } else { ErrorKind::NonFinite }
}

fn average_many(
    isa: Isa,
    out: QuatsMut<'_>,
    doubt: FloatsMut<'_>,
    poses: Grid<'_, Quat>,
    weights: Grid<'_, f32>,
    options: &AverageOptions<'_>,
) -> Result<()> {
    let settings = options.settings(out.len())?;
    if doubt.is_discarded()
        && let Some(result) =
            super::few::blend(isa, &out, (&poses, &weights), options.method, options.reference)
    {
        return result;
    }
    with_columns(isa, (poses, weights), weighing(settings.method), out.len(), |sets| {
        average_sets(isa, out, doubt, sets, options, settings)
    })
}

/// The plain average of the window around each key of a track, in the precision of the outputs. The
/// caller has checked the lengths, and `settings` must be the checked form of `options`.
pub(crate) fn average_windows(
    isa: Isa,
    (out, doubt): (QuatsMut<'_>, FloatsMut<'_>),
    (track, window): (Quats<'_>, Floats<'_>),
    options: &AverageOptions<'_>,
    settings: Settings,
) -> Result<()> {
    #[cfg(feature = "doubles")]
    if out.is_double() || doubt.is_double() {
        return super::in_doubles::average_windows(isa, (out, doubt), (track, window), options);
    }
    windows_in_floats(isa, (out, doubt), (track, window), options, settings)
}

/// It is not inlined, so that its tiles are off the stack before the caller's later steps run.
#[inline(never)]
fn windows_in_floats(
    isa: Isa,
    (out, doubt): (QuatsMut<'_>, FloatsMut<'_>),
    (track, window): (Quats<'_>, Floats<'_>),
    options: &AverageOptions<'_>,
    settings: Settings,
) -> Result<()> {
    with_sliding_window(isa, &Sliding::new(isa, (track, out.len()), window), |sets| {
        average_sets(isa, out, doubt, sets, options, settings)
    })
}

/// The average of each column, in floats. `settings` must be the checked form of `options`.
#[inline(never)]
fn average_sets<'s>(
    isa: Isa,
    out: QuatsMut<'_>,
    doubt: FloatsMut<'_>,
    sets: &'s ColumnSets<'s, Quat>,
    options: &AverageOptions<'_>,
    settings: Settings,
) -> Result<()> {
    let (has_reference, reference) =
        (options.reference.is_some(), options.reference.unwrap_or(Quats::one(&Quat::IDENTITY)));
    let (method, isa) = (settings.method, sets.suitable(isa));
    // Each family has a loop of its own, so that its working values fit in registers.
    match Family::of(method) {
        Family::Sums => elements!(in f32; isa, [two_blocks] (out: Quat, doubt: f32) = (
            reference: Quat; sets: &'a ColumnSets<'a, Quat>, method: AverageMethod
        ) at position => average::by_sums(&mut sets.from(position.column), method, reference).parts()),
        Family::Iterations => elements!(in f32; isa, [two_blocks] (out: Quat, doubt: f32) = (
            reference: Quat; sets: &'a ColumnSets<'a, Quat>, settings: Settings, has_reference: bool
        ) at position => {
            average::by_iteration(&mut sets.from(position.column), settings, has_reference.then_some(reference)).parts()
        }),
        Family::Angles => elements!(in f32; isa, [two_blocks] (out: Quat, doubt: f32) = (
            ; sets: &'a ColumnSets<'a, Quat>, settings: Settings
        ) at position => average::by_angles::<L, _>(&mut sets.from(position.column), settings).parts()),
        Family::Median => elements!(in f32; isa, [two_blocks] (out: Quat, doubt: f32) = (
            reference: Quat; sets: &'a ColumnSets<'a, Quat>, settings: Settings, has_reference: bool
        ) at position => {
            average::median(&mut sets.from(position.column), settings, has_reference.then_some(reference)).parts()
        }),
    }
}

fn slime_from_logs(
    isa: Isa,
    out: QuatsMut<'_>,
    logs: Grid<'_, Vec3>,
    weights: Grid<'_, f32>,
    reference: Quats<'_>,
) -> Result<()> {
    with_columns(isa, (logs, weights), Weighing::Absolute, out.len(), |sets| {
        elements!(in f32; sets.suitable(isa), [two_blocks] (out: Quat) = (reference: Quat; sets: &'a ColumnSets<'a, Vec3>) at position => {
            average::slime_of_logs::<L>(&mut sets.from(position.column), reference)
        })
    })
}
