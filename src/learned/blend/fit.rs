//! Fitting a blend space: choosing the widths, and solving for the weights.
//!
//! 1. Examples with the same inputs are merged into one *site*.
//! 2. The matrix of every site's Gaussian at every site is inverted, which gives the weights.
//! 3. The space is evaluated in `f32` at its examples. If it does not return them accurately, the
//!    Gaussians of crowded sites are narrowed, and the fit goes back to step 2.

use super::BlendSpaceMethod::{ClampedSasquatch, Sasquatch, Slime};
use super::{BlendSpace, BlendSpaceInputs, LARGEST, Shape, WIDTHS};
use crate::animation::limits::parameters;
use crate::kernel::geometry::angle_between;
use crate::learned::fitting::{Samples, flushed, log_between, narrow};
use crate::learned::linear::Matrix;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{try_collect, try_extend, try_filled};
use crate::view::Components;
use crate::{ErrorKind, Grid, GridMut, Kernels, Quat, Result};
use alloc::vec::Vec;

/// Inputs closer than this share of the examples' extent are duplicates.
const DUPLICATE: f64 = 1e-5;

/// How well, in radians, a space must return its examples in `f32`.
const ACCURACY: f32 = 8e-5;

/// The caps on width to try in turn, as multiples of a site's distance to the nearest earlier site.
/// Two wide Gaussians that nearly coincide need huge weights that cancel. Narrowing only the later
/// one cures that, and leaves no hole between the examples.
const CAPS: [f64; 8] = [f64::INFINITY, 4.0, 2.0, 1.4, 1.0, 0.7, 0.45, 0.25];

/// Options of [`BlendSpace::fit`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BlendSpaceFitOptions {
    /// σ of each example's Gaussian, in the units of the inputs, from 1e-15 to 1e15. The default,
    /// 0, takes the mean distance from an example to its nearest neighbour.
    pub width: f32,
    /// With the default, 0, the blend space reproduces each example. From 1e-4 to 1e4, it is added
    /// to the diagonal of the system, and the space passes smoothly near the examples instead;
    /// about 0.1 suits recorded frames that disagree.
    pub smoothing: f32,
}

impl BlendSpace {
    /// Fits a space to examples: a row of `inputs` and a row of `poses` for each. The space
    /// measures plain distances between inputs, so scale unlike inputs to similar ranges.
    ///
    /// Without smoothing, every method returns each example within 1e-4 rad. Where the width is
    /// too large for `f32` to do that, as it is for examples that crowd together, those examples
    /// get narrower Gaussians. Inputs closer than 1e-5 of their whole extent are duplicates, which
    /// share one weight equally. Collinear examples need no care.
    ///
    /// An error names the first example that is not finite, has an input beyond 1e15 (`TooLarge`),
    /// or has a zero rotation in its pose (`NotPositive`).
    pub fn fit(
        inputs: BlendSpaceInputs<'_>,
        poses: Grid<'_, Quat>,
        options: &BlendSpaceFitOptions,
    ) -> Result<Self> {
        let BlendSpaceFitOptions { width, smoothing } = *options;
        ErrorKind::InvalidOption.unless(width == 0.0 || WIDTHS.contains(&width))?;
        ErrorKind::InvalidOption.unless(smoothing == 0.0 || (1e-4..=1e4).contains(&smoothing))?;
        let examples = Examples::read(inputs, poses)?;
        let sites = DistinctInputs::of(&examples.points)?;
        let width = if width > 0.0 { width.into() } else { sites.spacing };
        let mut tried = Vec::new();
        let mut fitted = Err(ErrorKind::Internal.into());
        for cap in CAPS {
            let widths = sites.widths(width, cap)?;
            if widths == tried {
                continue;
            }
            fitted = examples.solve(&sites, &widths, smoothing.into());
            match &fitted {
                Ok(space) if smoothing > 0.0 || examples.are_returned_by(space, &sites)? => break,
                Err(error) if error.kind() == ErrorKind::OutOfMemory => break,
                _ => tried = widths,
            }
        }
        fitted
    }
}

struct Examples<'a> {
    shape: Shape,
    inputs: BlendSpaceInputs<'a>,
    /// The inputs, with a column for each example. `f32` holds these values exactly.
    points: Matrix,
    means: Vec<Quat>,
    poses: Vec<Quat>,
    /// A column for each example: every joint's logarithm about its mean.
    logs: Matrix,
}

impl<'a> Examples<'a> {
    fn read(inputs: BlendSpaceInputs<'a>, poses: Grid<'_, Quat>) -> Result<Self> {
        let frames = Samples::new(poses, 1, BlendSpace::MAX_JOINTS)?;
        let shape = Shape {
            examples: frames.count,
            joints: frames.joints,
            numbers: inputs.numbers.map_or(0, |grid| grid.columns().unwrap_or(1)),
            rotations: inputs.rotations.map_or(0, |grid| grid.columns().unwrap_or(1)),
        };
        shape.check()?;
        inputs.expect_shape(shape.examples, shape)?;

        let mut points = Matrix::zeros(shape.dimensions(), shape.examples)?;
        let mut point = try_filled(0.0, shape.dimensions())?;
        for (example, column) in points.columns_mut().enumerate() {
            inputs.read(example, shape, &mut point);
            for (entry, &coordinate) in column.iter_mut().zip(&point) {
                if !coordinate.is_finite() {
                    return Err(ErrorKind::NonFinite.at(example));
                } else if coordinate.abs() > LARGEST {
                    return Err(ErrorKind::TooLarge.at(example));
                }
                *entry = coordinate.into();
            }
        }

        let means = frames.means()?;
        let mut poses = try_filled(Quat::IDENTITY, shape.examples * shape.joints)?;
        let mut logs = Matrix::zeros(3 * shape.joints, shape.examples)?;
        frames.for_each(|example, joint, q| {
            poses[example * shape.joints + joint] = narrow(q);
            let log = log_between(means[joint], q).to_array();
            logs.column_mut(example)[3 * joint..][..3].copy_from_slice(&log);
        })?;
        Ok(Self {
            shape,
            inputs,
            points,
            means: try_collect(means.iter().copied().map(narrow))?,
            poses,
            logs,
        })
    }

    /// Solves for the space whose Gaussians have these widths, one for each site.
    fn solve(&self, sites: &DistinctInputs, widths: &[f32], smoothing: f64) -> Result<BlendSpace> {
        let Shape { examples, joints, numbers, rotations } = self.shape;
        // Column s is the value of every Gaussian at site s, so the inverse maps those to weights.
        let mut system = Matrix::zeros(widths.len(), widths.len())?;
        for (site, column) in system.columns_mut().enumerate() {
            for (gaussian, &width) in widths.iter().enumerate() {
                let scaled = sites.distances.at(gaussian, site) / f64::from(width);
                // Cutting the tail keeps subnormal numbers out of the elimination.
                column[gaussian] = if scaled < 9.0 { (-0.5 * scaled * scaled).exp() } else { 0.0 };
            }
            column[site] += smoothing;
        }
        let inverse = system.inverse()?;
        let mut mixing = Matrix::zeros(examples, examples)?;
        for (gaussian, &from) in sites.of_example.iter().enumerate() {
            for (example, &to) in sites.of_example.iter().enumerate() {
                let sharers = sites.sizes[from] * sites.sizes[to];
                mixing.column_mut(gaussian)[example] = inverse.at(to, from) / sharers as f64;
            }
        }
        let mut coefficients = Matrix::zeros(3 * joints, examples)?;
        coefficients.add_product(&self.logs.entries, |row, column| mixing.at(row, column));

        let floats = examples * (self.shape.dimensions() + 1 + examples + 7 * joints) + 4 * joints;
        let mut out =
            parameters::begin(super::KIND, &[examples, joints, numbers, rotations], floats)?;
        for dimension in 0..self.shape.dimensions() {
            let coordinate = |&site: &usize| self.points.at(dimension, sites.firsts[site]) as f32;
            out.extend(sites.of_example.iter().map(coordinate));
        }
        out.extend(sites.of_example.iter().map(|&site| widths[site]));
        out.extend(mixing.entries.iter().map(flushed));
        out.extend(bytemuck::cast_slice::<Quat, f32>(&self.means));
        out.extend(bytemuck::cast_slice::<Quat, f32>(&self.poses));
        out.extend(coefficients.entries.iter().map(flushed));
        BlendSpace::from_parameters(&out)
    }

    /// Whether the space returns every example that has no duplicate, by every method, with and
    /// without fused arithmetic.
    fn are_returned_by(&self, space: &BlendSpace, sites: &DistinctInputs) -> Result<bool> {
        let joints = self.shape.joints;
        let mut blended = try_filled(Quat::IDENTITY, self.poses.len())?;
        for method in [Slime, ClampedSasquatch, Sasquatch] {
            for kernels in [Kernels::reproducible(), Kernels::fastest()] {
                let out = GridMut::new(&mut blended, joints)?;
                kernels.blend_space_poses(out, None, space, self.inputs, &method.into())?;
                let close = |(index, (a, b)): (usize, (&Quat, &Quat))| {
                    sites.sizes[sites.of_example[index / joints]] > 1
                        || angle_between(a.broadcast::<f32>(), b.broadcast()) <= ACCURACY
                };
                if !blended.iter().zip(&self.poses).enumerate().all(close) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// The distinct inputs among the examples. Duplicates share one site.
struct DistinctInputs {
    /// The site of each example.
    of_example: Vec<usize>,
    /// The first example at each site.
    firsts: Vec<usize>,
    /// The number of examples at each site.
    sizes: Vec<usize>,
    distances: Matrix,
    /// The mean distance to the nearest other site; 1 if there is no other.
    spacing: f64,
}

impl DistinctInputs {
    fn of(points: &Matrix) -> Result<Self> {
        let distance = |a: usize, b: usize| {
            let pairs = points.column(a).iter().zip(points.column(b));
            pairs.map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
        };
        let range = |dimension: usize| {
            let values = || points.columns().map(|point| point[dimension]);
            values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
        };
        let extent =
            (0..points.column(0).len()).map(range).map(|range| range * range).sum::<f64>().sqrt();
        let duplicate = (DUPLICATE * extent).max(10.0 * f64::from(*WIDTHS.start()));
        let (mut of_example, mut firsts, mut sizes) =
            (try_filled(0, points.columns().len())?, Vec::new(), Vec::new());
        for example in 0..points.columns().len() {
            let known = firsts.iter().position(|&first| distance(first, example) <= duplicate);
            let site = known.unwrap_or(firsts.len());
            if known.is_none() {
                try_extend(&mut firsts, [example].into_iter())?;
                try_extend(&mut sizes, [0].into_iter())?;
            }
            sizes[site] += 1;
            of_example[example] = site;
        }
        let count = firsts.len();
        let (mut distances, mut spacing) = (Matrix::zeros(count, count)?, 0.0);
        for (site, column) in distances.columns_mut().enumerate() {
            for (other, &first) in firsts.iter().enumerate() {
                column[other] = distance(first, firsts[site]);
            }
            let nearest = column.iter().copied().filter(|&apart| apart > 0.0).reduce(f64::min);
            spacing += nearest.unwrap_or(1.0) / count as f64;
        }
        Ok(Self { of_example, firsts, sizes, distances, spacing })
    }

    fn widths(&self, widest: f64, cap: f64) -> Result<Vec<f32>> {
        let width = |site: usize| {
            let room = (0..site)
                .map(|earlier| self.distances.at(earlier, site))
                .fold(self.spacing, f64::min);
            (widest.min(cap * room) as f32).clamp(*WIDTHS.start(), *WIDTHS.end())
        };
        try_collect((0..self.firsts.len()).map(width))
    }
}
