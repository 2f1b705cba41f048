//! Fitting one set of vectors or points to another: one large set, or many small ones.

use super::gap::relative_gap;
use super::mean::unpacked;
use crate::kernel::Vector;
use crate::kernel::fit::{Fitting, Sums, total};
use crate::run::doubles::{DoubleReader, LaneIndices, write};
use crate::simd::{DOUBLES, DoubleLanes, Isa, dispatch_doubles, each};
use crate::view::{ANY, TransformsMut, agreed_len};
use crate::{
    ErrorKind, FitKind, Floats, FloatsMut, Grid, Input, Kernels, Mean, Output, Quat, QuatsMut,
    Result, Value, Vec3, Vec3s, Vec3sMut, ViewMut,
};

/// How many registers of small sets are solved together.
const BATCH: usize = 4;

/// How well a transform fits, and how well the points determine its rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// Below 1e-6 if the best rotation is unique, ½ if it is free to turn about one axis, and ¾ if
    /// all rotations fit equally well.
    pub doubt: f32,
    /// How firmly the points fix the rotation: 0 for points on a line, up to 1 for well-spread
    /// points.
    pub gap: f32,
    /// The weighted root-mean-square distance between the fitted points and their targets.
    pub residual: f32,
}

impl Kernels {
    /// The rotation R, with w ≥ 0, that best takes each of `from` to its element of `to`: it
    /// minimises Σ wᵢ·|toᵢ − R·fromᵢ|², so longer vectors count for more. It is never a mirror.
    ///
    /// It is computed in `f64`, on doubles as they are given, and is within 1e-6 rad of the answer
    /// of an SVD wherever the gap is above 1e-8.
    ///
    /// `doubt` is below 1e-6 if the answer is unique. It rises to ½ when the rotation is free to
    /// turn about one axis, as for vectors along one line, which get the smallest such rotation. It
    /// is ¾ if all rotations fit equally well. `gap` goes from 0 at a tie to 1 for well-spread
    /// vectors. For vectors near a line it is about 2·(width/length)². Noise in the data turns the
    /// answer about that line, and `doubt` cannot tell noise from width.
    ///
    /// Only the ratios of the weights matter, and a pair of weight 0 is left out, whatever it
    /// holds. The errors are those of [`mean`](Self::mean).
    ///
    /// ```
    /// use quatkern::Kernels;
    /// let (from, to) = ([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]], [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    /// let fit = Kernels::fastest().fit_rotation(from, to, 1.0)?;
    /// assert!((fit.rotation.z - 0.5f32.sqrt()).abs() < 1e-6 && fit.doubt < 1e-6);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[doc(alias("wahba", "align_vectors"))]
    pub fn fit_rotation(
        self,
        from: impl Input<Vec3>,
        to: impl Input<Vec3>,
        weights: impl Input<f32>,
    ) -> Result<Mean> {
        let mut rotation = [Quat::IDENTITY];
        let out = Outputs::of_rotations(rotation.view_mut(), None);
        let Fit { doubt, gap, .. } =
            fit_one(self.isa, &out, from.view(), to.view(), weights.view())?;
        Ok(Mean { rotation: rotation[0], doubt, gap })
    }

    /// [`fit_rotation`](Self::fit_rotation) with a result in doubles, as x, y, z and w. It is within
    /// 1e-12 rad of the answer of an SVD wherever the gap is above 1e-3.
    #[cfg(feature = "doubles")]
    pub fn fit_rotation_f64(
        self,
        from: impl Input<Vec3>,
        to: impl Input<Vec3>,
        weights: impl Input<f32>,
    ) -> Result<Mean<[f64; 4]>> {
        let mut rotation = [[0.0; 4]];
        let out = Outputs::of_rotations(rotation.view_mut(), None);
        let Fit { doubt, gap, .. } =
            fit_one(self.isa, &out, from.view(), to.view(), weights.view())?;
        Ok(Mean { rotation: rotation[0], doubt, gap })
    }

    /// The transform that best maps each point of `from` to its element of `to`, by least squares.
    /// `out` has one element. Its rotation is the [`fit_rotation`](Self::fit_rotation) of the
    /// points about their centres, with the same bound and errors, however far the points are from
    /// the origin. An output of doubles has the bound of `fit_rotation_f64`. Apply the result with
    /// [`transform_points`](Self::transform_points).
    ///
    /// The translation maps the centre of `from` onto that of `to`, allowing for the rounding of
    /// the stored rotation and scale. Far from the origin, make `out` doubles. [`FitKind::Scaled`]
    /// is an error if `out` has no scales.
    ///
    /// ```
    /// use quatkern::{FitKind, Kernels, skeleton::Transform};
    /// let from = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let to = [[5.0, 0.0, 0.0], [5.0, 2.0, 0.0], [3.0, 0.0, 0.0]];
    /// let mut out = [Transform::IDENTITY];
    /// let fit = Kernels::fastest().fit_transform(&mut out, from, to, 1.0, FitKind::Scaled)?;
    /// assert!(fit.residual < 1e-6 && (out[0].scale.x, out[0].translation.x) == (2.0, 5.0));
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    #[doc(alias("kabsch", "umeyama", "procrustes"))]
    pub fn fit_transform<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        from: impl Input<Vec3>,
        to: impl Input<Vec3>,
        weights: impl Input<f32>,
        kind: FitKind,
    ) -> Result<Fit> {
        let out = Outputs::of_transforms(out.into(), [None; 2], kind)?;
        fit_one(self.isa, &out, from.view(), to.view(), weights.view())
    }

    /// [`fit_rotation`](Self::fit_rotation) for many sets at once. Each row is a set, and gets one
    /// result. A row for which that call would return an error gets NaN, and the others are
    /// unaffected.
    pub fn fit_rotations(
        self,
        mut out: impl Output<Quat>,
        doubt: Option<FloatsMut<'_>>,
        from: Grid<'_, Vec3>,
        to: Grid<'_, Vec3>,
        weights: Grid<'_, f32>,
    ) -> Result<()> {
        fit_many(self.isa, &Outputs::of_rotations(out.view_mut(), doubt), from, to, weights)
    }

    /// [`fit_transform`](Self::fit_transform) for many sets at once, such as a cluster of markers in
    /// every frame. Each row is a set, and gets one result. `doubt` and `residual` are as in
    /// [`Fit`]. Give a hidden marker a weight of 0.
    ///
    /// A row for which [`fit_transform`](Self::fit_transform) would return an error gets NaN, and
    /// the others are unaffected.
    ///
    /// ```
    /// use quatkern::{FitKind, Grid, Kernels, skeleton::Transform};
    /// let cluster = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let seen = [cluster, cluster.map(|[x, y, z]| [x, y, z + 2.0])].concat();
    /// let (from, to, weights) = (Grid::shared(&cluster), Grid::new(&seen, 3)?, Grid::shared(&1.0));
    /// let mut out = [Transform::IDENTITY; 2];
    /// Kernels::fastest().fit_transforms(&mut out, None, None, from, to, weights, FitKind::Rigid)?;
    /// assert_eq!(out[1].translation.z, 2.0);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn fit_transforms<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        doubt: Option<FloatsMut<'_>>,
        residual: Option<FloatsMut<'_>>,
        from: Grid<'_, Vec3>,
        to: Grid<'_, Vec3>,
        weights: Grid<'_, f32>,
        kind: FitKind,
    ) -> Result<()> {
        fit_many(
            self.isa,
            &Outputs::of_transforms(out.into(), [doubt, residual], kind)?,
            from,
            to,
            weights,
        )
    }
}

/// Where the results of the fits go. An output that the caller did not ask for is a discarding
/// view.
#[derive(Clone, Copy)]
struct Outputs<'a> {
    rotations: QuatsMut<'a>,
    translations: Vec3sMut<'a>,
    scales: Vec3sMut<'a>,
    doubts: FloatsMut<'a>,
    residuals: FloatsMut<'a>,
    /// `None` when fitting a rotation to vectors, with no translation or scale.
    kind: Option<FitKind>,
}

impl<'a> Outputs<'a> {
    fn of_rotations(rotations: QuatsMut<'a>, doubts: Option<FloatsMut<'a>>) -> Self {
        let (nowhere, doubts) = (ViewMut::or_discard(None), ViewMut::or_discard(doubts));
        let residuals = ViewMut::or_discard(None);
        Self { rotations, translations: nowhere, scales: nowhere, doubts, residuals, kind: None }
    }

    fn of_transforms(
        TransformsMut { rotations, translations, scales }: TransformsMut<'a>,
        numbers: [Option<FloatsMut<'a>>; 2],
        kind: FitKind,
    ) -> Result<Self> {
        ErrorKind::InvalidOption.unless(kind == FitKind::Rigid || scales.is_some())?;
        let (scales, [doubts, residuals]) =
            (ViewMut::or_discard(scales), numbers.map(ViewMut::or_discard));
        Ok(Self { rotations, translations, scales, doubts, residuals, kind: Some(kind) })
    }

    /// Whether any output is doubles, so that the fits must be solved to their precision.
    #[inline(always)]
    fn has_doubles(&self) -> bool {
        let has_vectors = self.translations.is_double() || self.scales.is_double();
        let has_numbers = self.doubts.is_double() || self.residuals.is_double();
        cfg!(feature = "doubles") && (self.rotations.is_double() || has_vectors || has_numbers)
    }

    /// Whether the residuals need [a pass of their own](Pairs::write_residuals) over the points.
    #[inline(always)]
    fn wants_exact_residuals(&self) -> bool {
        self.has_doubles() && self.kind.is_some() && !self.residuals.is_discarded()
    }

    /// The scale of a fit of points.
    #[inline(always)]
    fn scale_of<D: DoubleLanes>(&self, fit: &Fitting<D>) -> D {
        let scale = if self.kind == Some(FitKind::Scaled) { fit.scale() } else { D::one() };
        scale.tainted_by(fit.rotation.w)
    }

    fn expect_len(&self, count: usize) -> Result<()> {
        self.rotations.expect_len(count)?;
        self.translations.expect_len(count).and(self.scales.expect_len(count))?;
        self.doubts.expect_len(count).and(self.residuals.expect_len(count))
    }

    /// Writes solved fits, from element `first` on.
    #[inline(always)]
    fn write_all<D: DoubleLanes>(&self, first: usize, fits: &[Fitting<D>]) {
        D::out_of_line(
            #[inline(always)]
            move || {
                for index in 0..fits.len() {
                    self.write(consecutive_from(first + index * DOUBLES), &fits[index]);
                }
            },
        );
    }

    #[inline(always)]
    fn write<D: DoubleLanes>(&self, indices: LaneIndices, fit: &Fitting<D>) {
        write(&self.rotations, indices, fit.rotation);
        if !self.doubts.is_discarded() {
            write(&self.doubts, indices, fit.doubt());
        }
        if self.kind.is_none() {
            return;
        }
        let scale = self.scale_of(fit);
        if !self.residuals.is_discarded() && !self.wants_exact_residuals() {
            write(&self.residuals, indices, fit.residual(scale));
        }
        // Derive the translation from the rotation and scale as they will be stored. Far from the
        // origin, their rounding would otherwise move the points.
        let rotation = as_stored(&self.rotations, fit.rotation);
        let scale = as_stored(&self.scales, Vector::new(scale, scale, scale));
        write(&self.translations, indices, fit.translation(rotation, scale.x));
        write(&self.scales, indices, scale);
    }
}

/// `value`, rounded as it will be when it is written to `out`.
#[inline(always)]
fn as_stored<T: Value, D: DoubleLanes>(out: &ViewMut<'_, T>, value: T::Lanes<D>) -> T::Lanes<D> {
    if out.is_double() {
        return value;
    }
    let mut components = T::split(value);
    for c in 0..T::COUNT {
        components[c] = D::from_floats(components[c].to_floats());
    }
    T::assemble(components)
}

#[inline(always)]
fn consecutive_from(first: usize) -> LaneIndices {
    each!(DOUBLES, |lane| first + lane)
}

/// The input of the fits. Each row is a set of weighted (from, to) pairs.
struct Pairs<'a> {
    sides: [DoubleReader<'a, Vec3>; 2],
    weights: DoubleReader<'a, f32>,
    columns: usize,
}

impl<'a> Pairs<'a> {
    fn new(from: Grid<'a, Vec3>, to: Grid<'a, Vec3>, weights: Grid<'a, f32>) -> Result<Self> {
        let columns = agreed_len(agreed_len(from.shape().1, to.shape().1)?, weights.shape().1)?;
        let columns = if columns == ANY { 1 } else { columns };
        Ok(Self {
            sides: [from, to].map(DoubleReader::of_grid),
            weights: DoubleReader::of_grid(weights),
            columns,
        })
    }

    /// The pair with the largest weight in each row. Summing relative to it keeps precision however
    /// far the points are from the origin.
    #[inline(always)]
    fn origins<D: DoubleLanes>(&self, rows: LaneIndices) -> [Vector<D>; 2] {
        let (mut most, mut heaviest) = (D::zero(), D::zero());
        if self.weights.is_constant() {
            return [self.sides[0].down(rows, 0), self.sides[1].down(rows, 0)];
        }
        for column in 0..self.columns {
            let weight = self.weights.down::<D>(rows, column);
            heaviest = D::select(most.lt(weight), D::splat(column as f64), heaviest);
            most = weight.max(most);
        }
        let columns = each!(DOUBLES, |lane| heaviest.to_doubles()[lane] as usize);
        [self.sides[0].at(rows, columns), self.sides[1].at(rows, columns)]
    }

    /// [`Self::origins`], out of line, when fitting points. Vectors are summed relative to zero.
    #[inline(always)]
    fn origins_for<D: DoubleLanes>(&self, out: &Outputs<'_>, rows: LaneIndices) -> [Vector<D>; 2] {
        if out.kind.is_none() {
            return [Vector::zero(); 2];
        }
        D::out_of_line(
            #[inline(always)]
            move || self.origins(rows),
        )
    }

    /// The same pair of a different row in each lane, and its weight.
    #[inline(always)]
    fn down<D: DoubleLanes>(&self, rows: LaneIndices, column: usize) -> ([Vector<D>; 2], D) {
        let pair = [self.sides[0].down(rows, column), self.sides[1].down(rows, column)];
        (pair, self.weights.down(rows, column))
    }

    /// The pairs of the first row from `column` on, and their weights, which are 0 beyond its end.
    #[inline(always)]
    fn along<D: DoubleLanes>(&self, column: usize) -> ([Vector<D>; 2], D) {
        let (columns, left) = (consecutive_from(column), D::splat((self.columns - column) as f64));
        let exists = D::from_doubles([0.0, 1.0, 2.0, 3.0]).lt(left);
        let pair = [self.sides[0].along(columns), self.sides[1].along(columns)];
        (pair, self.weights.along::<D>(columns).keep_if(exists))
    }

    /// Measures the residuals point by point, since those that come from the sums have only half the
    /// digits of a double. The fits are of the rows from `first_row` on, or else of one whole set.
    #[inline(always)]
    fn write_residuals<D: DoubleLanes>(
        &self,
        out: &Outputs<'_>,
        first_row: Option<usize>,
        fits: &[Fitting<D>],
    ) {
        D::out_of_line(
            #[inline(always)]
            move || {
                for index in 0..fits.len() {
                    let (fit, is_whole) = (&fits[index], first_row.is_none());
                    let rows = consecutive_from(first_row.unwrap_or(0) + index * DOUBLES);
                    let (scale, mut squares, mut weights) =
                        (out.scale_of(fit), D::zero(), D::zero());
                    let mut column = 0;
                    while column < self.columns {
                        let (pair, weight) = if is_whole {
                            self.along::<D>(column)
                        } else {
                            self.down(rows, column)
                        };
                        let square = fit.square_of_miss(pair, scale).keep_if(!weight.eq(D::zero()));
                        (squares, weights) = (square.mul_add(weight, squares), weights + weight);
                        column += if is_whole { DOUBLES } else { 1 };
                    }
                    let mean =
                        if is_whole { total(squares) / total(weights) } else { squares / weights };
                    write(&out.residuals, rows, D::zero().max(mean).sqrt().tainted_by(scale));
                }
            },
        );
    }

    /// Fits many sets, with one row in each lane.
    #[inline(always)]
    fn fit_rows<D: DoubleLanes>(&self, out: &Outputs<'_>) {
        let (mut fits, mut first) = ([Fitting::<D>::idle(); BATCH], 0);
        while first < out.rotations.len() {
            let count = BATCH.min((out.rotations.len() - first).div_ceil(DOUBLES));
            for index in 0..count {
                let rows = consecutive_from(first + index * DOUBLES);
                let (origins, mut sums) = (self.origins_for::<D>(out, rows), Sums::zero());
                for column in 0..self.columns {
                    let (pair, weight) = self.down::<D>(rows, column);
                    sums.add(relative_to(pair, &origins), weight);
                }
                fits[index] = Fitting::new(&sums, out.kind.and(Some(&origins)));
            }
            solve(&mut fits[..count], out.has_doubles());
            if out.wants_exact_residuals() {
                self.write_residuals(out, Some(first), &fits[..count]);
            }
            out.write_all(first, &fits[..count]);
            first += BATCH * DOUBLES;
        }
    }

    /// Fits one set, with its pairs spread over the lanes. Returns the symmetric matrix whose top
    /// eigenvector is the rotation, from which the caller finds the gap.
    #[inline(always)]
    fn fit_whole<D: DoubleLanes>(&self, out: &Outputs<'_>) -> Result<[f64; 10]> {
        let (origins, mut sums) = (self.origins_for::<D>(out, [0; DOUBLES]), Sums::zero());
        for run in 0..self.columns.div_ceil(DOUBLES) {
            let (pair, weight) = self.along::<D>(run * DOUBLES);
            sums.add(relative_to(pair, &origins), weight);
        }
        let sums = sums.across_lanes();
        ErrorKind::NonFinite.unless(sums.taint().first() == 0.0)?;
        ErrorKind::WeightSumNotPositive.unless(sums.weight().first() > 0.0)?;
        let mut fits = [Fitting::new(&sums, out.kind.and(Some(&origins)))];
        solve(&mut fits, out.has_doubles());
        let agreement = each!(10, |i| fits[0].agreement().0[i].first());
        ErrorKind::NonFinite.unless(agreement[0].is_finite())?;
        if out.wants_exact_residuals() {
            self.write_residuals(out, None, &fits);
        }
        out.write_all(0, &fits);
        Ok(agreement)
    }
}

/// The solver runs out of line, so that one large set and many small ones share its code.
#[inline(always)]
fn solve<D: DoubleLanes>(fits: &mut [Fitting<D>], for_doubles: bool) {
    D::out_of_line(
        #[inline(always)]
        move || Fitting::solve(fits, for_doubles),
    );
}

#[inline(always)]
fn relative_to<D: DoubleLanes>(pair: [Vector<D>; 2], origins: &[Vector<D>; 2]) -> [Vector<D>; 2] {
    each!(2, |side| pair[side] - origins[side])
}

fn fit_one(
    isa: Isa,
    out: &Outputs<'_>,
    from: Vec3s<'_>,
    to: Vec3s<'_>,
    weights: Floats<'_>,
) -> Result<Fit> {
    out.expect_len(1)?;
    let pairs = Pairs::new(Grid::shared(from), Grid::shared(to), Grid::shared(weights))?;
    ErrorKind::Empty.unless(pairs.columns > 0)?;
    let (mut doubt, mut residual) = ([0.0f32], [0.0f32]);
    let out = &Outputs { doubts: doubt.view_mut(), residuals: residual.view_mut(), ..*out };
    let agreement = dispatch_doubles!(isa, D => pairs.fit_whole::<D>(out))?;
    let gap = relative_gap(&unpacked(&agreement), out.rotations.get(0).unwrap_or_default());
    Ok(Fit { doubt: doubt[0], gap: gap.min(1.0), residual: residual[0] })
}

fn fit_many(
    isa: Isa,
    out: &Outputs<'_>,
    from: Grid<'_, Vec3>,
    to: Grid<'_, Vec3>,
    weights: Grid<'_, f32>,
) -> Result<()> {
    let (rows, pairs) = (out.rotations.len(), Pairs::new(from, to, weights)?);
    out.expect_len(rows)?;
    from.expect_shape(rows, pairs.columns).and(to.expect_shape(rows, pairs.columns))?;
    weights.expect_shape(rows, pairs.columns)?;
    dispatch_doubles!(isa, D => pairs.fit_rows::<D>(out));
    Ok(())
}
