//! Weights and poses for queries. The lanes run along examples, and then along joints.

use super::distance::{gaussian, normalizer};
use super::{BlendSpace, BlendSpaceInputs};
use crate::average::check_iteration;
use crate::kernel::average::{self, Set, Settings};
use crate::learned::table::{FEW, FewJoints};
use crate::run::elements;
use crate::simd::{BLOCK, FloatLanes, Isa, dispatch, lane_starts};
use crate::view::Components;
use crate::{
    AverageMethod, AverageOptions, FloatsMut, Grid, GridMut, Kernels, Quat, QuatsMut, Result, Vec3,
    ViewMut,
};
use core::cell::Cell;
use core::ops::Range;

/// How a blend space weighs its examples and blends them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendSpaceMethod {
    /// A sum of logarithms about each joint's mean, by far the quickest. The weights need not sum
    /// to 1. They fade to 0 away from the examples, which leaves the mean pose. If neighbouring
    /// examples would blend a joint the long way round, as can happen with a root's heading, that
    /// joint uses their eigenvector mean instead, with the weights of `ClampedSasquatch`.
    #[default]
    Slime,
    /// The geodesic mean, with weights that sum to 1, some of them negative. Away from the
    /// examples, the nearest one gradually takes all the weight.
    Sasquatch,
    /// `Sasquatch` with negative weights set to 0 and the rest scaled to sum to 1. It converges
    /// even for widely spread examples, but its weights do not reproduce the query. To choose clips
    /// by speed or direction, use [`Kernels::locomotion_weights`].
    ClampedSasquatch,
}

/// Options of [`Kernels::blend_space_poses`] and [`Kernels::blend_space_weights`]. Start from
/// `BlendSpaceMethod::….into()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlendSpaceOptions {
    /// How the examples are weighted and blended. The default is `Slime`.
    pub method: BlendSpaceMethod,
    /// Sasquatch stops once its step is this small, as with [`AverageOptions::tolerance`]. The
    /// default is 1e-6.
    pub tolerance: f32,
    /// The most steps that sasquatch takes, as with [`AverageOptions::max_steps`]. The default is
    /// 32.
    pub max_steps: u32,
}

impl From<BlendSpaceMethod> for BlendSpaceOptions {
    fn from(method: BlendSpaceMethod) -> Self {
        let AverageOptions { tolerance, max_steps, .. } = AverageOptions::default();
        Self { method, tolerance, max_steps }
    }
}

impl Default for BlendSpaceOptions {
    fn default() -> Self {
        BlendSpaceMethod::default().into()
    }
}

impl Kernels {
    /// The pose for each query: a row of `out` for each row of `queries`. A query that is not
    /// finite gives a row of NaN.
    ///
    /// `residual` receives, for each query, the largest last step of sasquatch over the joints. If
    /// that is above the tolerance, `max_steps` ended the iteration. Slime gives 0.
    pub fn blend_space_poses(
        self,
        out: GridMut<'_, Quat>,
        residual: Option<FloatsMut<'_>>,
        space: &BlendSpace,
        queries: BlendSpaceInputs<'_>,
        options: &BlendSpaceOptions,
    ) -> Result<()> {
        let (isa, residual) = (self.isa, ViewMut::or_discard(residual));
        let BlendSpaceOptions { method, tolerance, max_steps } = *options;
        let sasquatch = AverageOptions { tolerance, max_steps, ..AverageMethod::Sasquatch.into() };
        let settings = sasquatch.settings(0)?;
        out.0.expect_poses(out.rows(), space.shape.joints)?;
        queries.expect_shape(out.rows(), space.shape)?;
        residual.expect_len(out.rows())?;
        let query = &mut Query::new(space);
        for row in 0..out.rows() {
            query.read(&queries, row);
            let last_step = if method == BlendSpaceMethod::Slime {
                query.find_basis(isa);
                let taint = query.slime(isa, out.row(row)?)?;
                query.mend_seams(isa, out.row(row)?)?;
                taint
            } else {
                query.weigh(isa, method);
                query.sasquatch(isa, out.row(row)?, settings)?
            };
            residual.set(row, last_step)?;
        }
        Ok(())
    }

    /// The weight of each example for each query: `out` has a column for each example. At an
    /// example's inputs its weight is 1 and the others are 0; duplicates share that 1 equally.
    pub fn blend_space_weights(
        self,
        out: GridMut<'_, f32>,
        space: &BlendSpace,
        queries: BlendSpaceInputs<'_>,
        options: &BlendSpaceOptions,
    ) -> Result<()> {
        check_iteration(options.max_steps, options.tolerance)?;
        Grid::from(out).expect_shape(out.rows(), space.shape.examples)?;
        queries.expect_shape(out.rows(), space.shape)?;
        let query = &mut Query::new(space);
        for row in 0..out.rows() {
            query.read(&queries, row);
            query.weigh(self.isa, options.method);
            self.copy(out.row(row)?, &query.weights[..space.shape.examples])?;
        }
        Ok(())
    }
}

/// The working memory, which each query reuses.
struct Query<'a> {
    space: &'a BlendSpace,
    point: [f32; BlendSpace::MAX_DIMENSIONS],
    /// 0, or NaN if the query is not finite. Adding it to a result passes the NaN on.
    taint: f32,
    /// The value of each example's Gaussian.
    basis: [f32; BlendSpace::MAX_EXAMPLES],
    weights: [f32; BlendSpace::MAX_EXAMPLES],
}

impl BlendSpace {
    /// Blends only `joints` by slime, at the inputs `at`. The space's inputs must be three numbers.
    #[inline(never)]
    pub(crate) fn slime_joints(&self, isa: Isa, out: &mut [Quat], joints: &[usize], at: Vec3) {
        let (mut few, mut basis) = (FewJoints::new(&self.coefficients, joints), [0.0; FEW]);
        for first in (0..self.shape.examples).step_by(FEW) {
            let count = FEW.min(self.shape.examples - first);
            self.find_basis(isa, &mut basis, first..first + count, &at.to_array());
            few.add(first, &basis[..count]);
        }
        for (index, (out, &joint)) in out.iter_mut().zip(joints).enumerate() {
            *out = Quat::from_first(few.rotation(index, self.means.load::<f32>(0, joint)));
        }
    }

    /// Fills `basis` with the Gaussians of `examples` at `point`. `basis` must have room for whole
    /// blocks of them.
    fn find_basis(&self, isa: Isa, basis: &mut [f32], examples: Range<usize>, point: &[f32]) {
        dispatch!(isa, L => self.fill_basis::<L>(basis, examples, point));
    }

    #[inline(always)]
    fn fill_basis<L: FloatLanes>(&self, basis: &mut [f32], examples: Range<usize>, point: &[f32]) {
        let taint = taint_of(point);
        for lane in lane_starts::<L>(examples.len()) {
            let first = examples.start + lane;
            let falloff = self.falloffs.load::<L>(0, first);
            gaussian(self.distance_square::<L>(first, point, taint), falloff)
                .store(&mut basis[lane..]);
        }
    }

    /// The squared distance from `point` to the examples from `first`, one in each lane.
    #[inline(always)]
    fn distance_square<L: FloatLanes>(&self, first: usize, point: &[f32], taint: f32) -> L {
        let mut sum = L::splat(taint);
        for (dimension, &coordinate) in point.iter().enumerate() {
            let apart = self.centres.load::<L>(dimension, first) - coordinate;
            sum = apart.mul_add(apart, sum);
        }
        sum
    }
}

/// 0, or NaN if the point is not finite.
#[inline(always)]
fn taint_of(point: &[f32]) -> f32 {
    if point.iter().all(|x| x.is_finite()) { 0.0 } else { f32::NAN }
}

impl<'a> Query<'a> {
    #[inline(always)]
    fn new(space: &'a BlendSpace) -> Self {
        let none = [0.0; BlendSpace::MAX_EXAMPLES];
        Self { space, point: [0.0; _], taint: 0.0, basis: none, weights: none }
    }

    #[inline(always)]
    fn read(&mut self, queries: &BlendSpaceInputs<'_>, row: usize) {
        let point = &mut self.point[..self.space.shape.dimensions()];
        queries.read(row, self.space.shape, point);
        self.taint = taint_of(point);
    }

    fn find_basis(&mut self, isa: Isa) {
        let (shape, basis) = (self.space.shape, &mut self.basis);
        self.space.find_basis(isa, basis, 0..shape.examples, &self.point[..shape.dimensions()]);
    }

    #[inline(always)]
    fn slime_from_basis<L: FloatLanes>(&self, first: usize) -> <Quat as Components>::Lanes<L> {
        let BlendSpace { coefficients, means, shape, .. } = self.space;
        let mut logs = coefficients.weighted::<L>(first, &self.basis[..shape.examples]);
        average::slime_of_logs::<L>(&mut logs, means.load::<L>(0, first))
    }

    /// Blends every joint by slime. Returns the residual: 0, or NaN for a query that is not finite.
    fn slime(&self, isa: Isa, out: QuatsMut<'_>) -> Result<f32> {
        let query = self;
        elements!(in f32; isa, (out: Quat) = (; query: &'a Query<'a>) at position => query.slime_from_basis::<L>(position.column))?;
        Ok(self.taint)
    }

    /// Turns the values of the Gaussians into weights, and then overwrites `basis` with the squared
    /// distance to each example.
    #[inline(always)]
    fn mix<L: FloatLanes>(&mut self) {
        let examples = self.space.shape.examples;
        for first in lane_starts::<L>(examples) {
            let sums = Set::<L, L>::sum(
                &mut self.space.mixing.weighted::<L>(first, &self.basis[..examples]),
                #[inline(always)]
                |[sum]: [L; 1], share, basis| [share.mul_add(basis, sum)],
            );
            sums.terms[0].store(&mut self.weights[first..]);
        }
        let point = &self.point[..self.space.shape.dimensions()];
        for first in lane_starts::<L>(examples) {
            self.space
                .distance_square::<L>(first, point, self.taint)
                .store(&mut self.basis[first..]);
        }
    }

    /// Fills `weights` for a method. For sasquatch they are scaled to sum to 1. Far from the
    /// examples that scaling fades out, and the nearest example takes the remaining weight.
    fn weigh(&mut self, isa: Isa, method: BlendSpaceMethod) {
        self.find_basis(isa);
        dispatch!(isa, L => self.mix::<L>());
        if method == BlendSpaceMethod::Slime || self.taint.is_nan() {
            return;
        }
        let examples = self.space.shape.examples;
        let (weights, distances) = (&mut self.weights[..examples], &self.basis[..examples]);
        let sum: f32 = weights.iter().sum();
        let factor = normalizer(sum, weights.iter().map(|weight| weight.abs()).sum());
        let least = distances.iter().copied().fold(f32::INFINITY, f32::min);
        let ties = distances.iter().filter(|&&distance| distance == least).count();
        let rest = (1.0 - sum * factor) / ties as f32;
        for (weight, &distance) in weights.iter_mut().zip(distances) {
            *weight = *weight * factor + if distance == least { rest } else { 0.0 };
        }
        if method == BlendSpaceMethod::ClampedSasquatch {
            let positive: f32 = weights.iter().filter(|&&weight| weight > 0.0).sum();
            for weight in weights {
                *weight = if *weight > 0.0 { *weight / positive } else { 0.0 };
            }
        }
    }

    /// Replaces the joints that slime cannot blend. Unlike sasquatch, the eigenvector mean does not
    /// jump when an example with a little weight passes a half turn from the result.
    fn mend_seams(&mut self, isa: Isa, out: QuatsMut<'_>) -> Result<()> {
        let BlendSpace { joints_with_seams, poses, shape, .. } = self.space;
        if !joints_with_seams.is_empty() {
            self.weigh(isa, BlendSpaceMethod::ClampedSasquatch);
        }
        joints_with_seams.iter().try_for_each(|&joint| {
            let examples = &mut poses.weighted::<f32>(joint, &self.weights[..shape.examples]);
            out.set(joint, Quat::from_first::<f32>(average::eigenvector(examples).rotation))
        })
    }

    /// Blends every joint by sasquatch. Returns the largest last step among the joints.
    fn sasquatch(&self, isa: Isa, out: QuatsMut<'_>, settings: Settings) -> Result<f32> {
        let (query, largest) = (self, &Cell::new([0.0; BLOCK]));
        elements!(in f32; isa, (out: Quat) = (; query: &'a Query<'a>, settings: Settings, largest: &'a Cell<[f32; BLOCK]>) at position => {
            let BlendSpace { poses, shape, .. } = query.space;
            let mut set = poses.weighted::<L>(position.column, &query.weights[..shape.examples]);
            let start = average::eigenvector(&mut set).rotation;
            let mean = average::by_logarithms(&mut set, start, settings);
            largest.set(L::load(&largest.get()).max(mean.doubt).to_array());
            mean.rotation
        })?;
        Ok(largest.get().into_iter().fold(0.0, f32::max) + self.taint)
    }
}
