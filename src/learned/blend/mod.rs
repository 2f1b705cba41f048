//! Blend spaces: Johnson's QuRBF, radial basis functions from some inputs to whole poses.
//!
//! Each example has a Gaussian, centred on its inputs. A query evaluates every Gaussian, and a
//! matrix turns those values into a weight for each example. The fit chooses that matrix so that,
//! at an example's own inputs, its weight is 1 and the others are 0.

mod distance;
mod evaluate;
#[cfg(feature = "fit")]
mod fit;
mod seams;

pub use evaluate::{BlendSpaceMethod, BlendSpaceOptions};
#[cfg(feature = "fit")]
pub use fit::BlendSpaceFitOptions;

use super::blend::distance::{ROTATION_COORDINATES, rotation_coordinates};
use super::table::Table;
use crate::animation::limits::parameters::{self, Kind, Parser};
use crate::animation::pose::check_joint_count;
use crate::types::try_collect;
use crate::view::Components;
use crate::{ErrorKind, Grid, Quat, Result, Vec3};
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;

const KIND: Kind = Kind { tag: 2, latest_layout: 1 };

/// The largest input and the range of widths. Within these, no square overflows or underflows.
const LARGEST: f32 = 1e15;
const WIDTHS: RangeInclusive<f32> = 1e-15..=LARGEST;

/// The inputs of a blend space, with a row for each example or query. A grid of either kind
/// converts to it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BlendSpaceInputs<'a> {
    /// Numeric inputs, such as a speed or the coordinates of a goal. Distances are Euclidean, so
    /// scale the numbers until they matter equally.
    pub numbers: Option<Grid<'a, f32>>,
    /// Inputs that are rotations, such as an aim. Rotations an angle θ apart count as 2·sin(θ/2)
    /// apart, whatever their signs.
    pub rotations: Option<Grid<'a, Quat>>,
}

impl<'a> From<Grid<'a, f32>> for BlendSpaceInputs<'a> {
    fn from(numbers: Grid<'a, f32>) -> Self {
        Self { numbers: Some(numbers), rotations: None }
    }
}

impl<'a> From<Grid<'a, Quat>> for BlendSpaceInputs<'a> {
    fn from(rotations: Grid<'a, Quat>) -> Self {
        Self { numbers: None, rotations: Some(rotations) }
    }
}

impl<'a> BlendSpaceInputs<'a> {
    /// Inputs of both kinds.
    pub fn new(numbers: Grid<'a, f32>, rotations: Grid<'a, Quat>) -> Self {
        Self { numbers: Some(numbers), rotations: Some(rotations) }
    }

    fn expect_shape(&self, rows: usize, shape: Shape) -> Result<()> {
        let absent = |count| ErrorKind::LengthMismatch.unless_equal(count, 0);
        self.numbers
            .map_or(absent(shape.numbers), |grid| grid.expect_shape(rows, shape.numbers))?;
        self.rotations
            .map_or(absent(shape.rotations), |grid| grid.expect_shape(rows, shape.rotations))
    }

    /// Fills `point` with the coordinates of one row. The shape must have been checked.
    #[inline(always)]
    fn read(&self, row: usize, shape: Shape, point: &mut [f32]) {
        let (numbers, rotations) = point.split_at_mut(shape.numbers);
        if let Some(Ok(row)) = self.numbers.map(|grid| grid.row(row)) {
            for (column, number) in numbers.iter_mut().enumerate() {
                *number = row.get(column).unwrap_or_default();
            }
        }
        if let Some(Ok(row)) = self.rotations.map(|grid| grid.row(row)) {
            for (column, coordinates) in rotations.as_chunks_mut().0.iter_mut().enumerate() {
                let rotation = row.get(column).unwrap_or_default();
                *coordinates = rotation_coordinates(rotation.broadcast::<f32>());
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Shape {
    examples: usize,
    joints: usize,
    numbers: usize,
    rotations: usize,
}

impl Shape {
    fn dimensions(self) -> usize {
        self.numbers.saturating_add(self.rotations.saturating_mul(ROTATION_COORDINATES))
    }

    fn check(self) -> Result<()> {
        ErrorKind::TooFewSamples.unless(self.examples > 0)?;
        check_joint_count(self.joints, BlendSpace::MAX_JOINTS)?;
        ErrorKind::Empty.unless(self.dimensions() > 0)?;
        ErrorKind::TooLarge.unless(
            self.examples <= BlendSpace::MAX_EXAMPLES
                && self.dimensions() <= BlendSpace::MAX_DIMENSIONS,
        )
    }
}

/// A radial basis function (RBF) blend space: a smooth map from inputs, such as a goal's position,
/// to a pose. It passes through the example poses that it was fitted to.
///
/// ```
/// # #[cfg(feature = "fit")] {
/// use quatkern::model::BlendSpace;
/// use quatkern::{Grid, GridMut, Kernels, Quat};
/// let (speeds, poses) = ([1.0f32, 4.0], [Quat::IDENTITY, Quat::new(0.6, 0.0, 0.0, 0.8)]);
/// let space = BlendSpace::fit(Grid::new(&speeds, 1)?.into(), Grid::new(&poses, 1)?, &Default::default())?;
/// let mut pose = [Quat::IDENTITY];
/// let (out, speed) = (GridMut::new(&mut pose, 1)?, Grid::shared(&4.0f32));
/// Kernels::fastest().blend_space_poses(out, None, &space, speed.into(), &Default::default())?;
/// assert!((pose[0].x - 0.6).abs() < 1e-5);
/// # }
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone)]
pub struct BlendSpace {
    parameters: Vec<f32>,
    shape: Shape,
    /// The examples' inputs, with a row for each dimension and a column for each example.
    centres: Table<f32>,
    /// −1/(2σ²) for each example's Gaussian.
    falloffs: Table<f32>,
    /// What each Gaussian (a row) adds to the weight of each example (a column).
    mixing: Table<f32>,
    means: Table<Quat>,
    /// The examples' poses, with a row for each example and a column for each joint.
    poses: Table<Quat>,
    /// What each Gaussian (a row) adds to the logarithm of each joint (a column).
    coefficients: Table<Vec3>,
    /// The joints that slime would blend the long way round.
    joints_with_seams: Vec<usize>,
}

impl BlendSpace {
    /// The most examples in a blend space. The time of a fit grows with the cube of their number,
    /// and that of a query's weights with its square.
    pub const MAX_EXAMPLES: usize = 1024;
    /// The most input dimensions of a blend space. A number counts as 1, and a rotation as 9.
    pub const MAX_DIMENSIONS: usize = 256;
    /// The most joints in a pose of a blend space.
    pub const MAX_JOINTS: usize = 4096;

    /// Rebuilds a blend space from its [`parameters`](Self::parameters), with checks.
    pub fn from_parameters(parameters: &[f32]) -> Result<Self> {
        let mut parser = Parser::new(KIND, parameters)?;
        let (examples, joints) = (parser.count()?, parser.count()?);
        let shape =
            Shape { examples, joints, numbers: parser.count()?, rotations: parser.count()? };
        shape.check()?;
        let centres = parser.bounded(shape.dimensions() * examples, LARGEST)?;
        let widths = parser.take(examples)?;
        parameters::valid(widths.iter().all(|width| WIDTHS.contains(width)))?;
        let falloffs = try_collect(widths.iter().map(|width| -0.5 / (width * width)))?;
        let mixing = parser.bounded(examples * examples, LARGEST)?;
        let (means, poses) = (parser.rotations(joints)?, parser.rotations(examples * joints)?);
        let coefficients = bytemuck::cast_slice(parser.bounded(3 * examples * joints, LARGEST)?);
        parser.finish()?;
        Ok(Self {
            parameters: parameters::copied(parameters)?,
            shape,
            centres: Table::new(centres, shape.dimensions(), examples)?,
            falloffs: Table::new(&falloffs, 1, examples)?,
            mixing: Table::new(mixing, examples, examples)?,
            means: Table::new(means, 1, joints)?,
            poses: Table::new(poses, examples, joints)?,
            coefficients: Table::new(coefficients, examples, joints)?,
            joints_with_seams: seams::joints_with_seams(centres, widths, means, poses)?,
        })
    }

    /// The model as an array of floats, with tables stored row after row. For E examples, J joints,
    /// N numbers and R rotations:
    ///
    /// | floats | what |
    /// | --- | --- |
    /// | 6 | 2, 1, E, J, N, R |
    /// | (N + 9R) × E | the examples' inputs: the numbers, then each rotation's matrix over √2, by columns |
    /// | E | the width σ of each example's Gaussian |
    /// | E × E | what each Gaussian adds to the weight of each example |
    /// | J × 4 | the mean pose |
    /// | E × J × 4 | the examples' poses |
    /// | E × J × 3 | what each Gaussian adds to each joint's logarithm about its mean |
    pub fn parameters(&self) -> &[f32] {
        &self.parameters
    }

    /// The number of examples, duplicates included.
    pub fn example_count(&self) -> usize {
        self.shape.examples
    }

    /// The number of joints in a pose.
    pub fn joint_count(&self) -> usize {
        self.shape.joints
    }

    /// The columns of [`BlendSpaceInputs::numbers`].
    pub fn number_count(&self) -> usize {
        self.shape.numbers
    }

    /// The columns of [`BlendSpaceInputs::rotations`].
    pub fn rotation_count(&self) -> usize {
        self.shape.rotations
    }
}

impl fmt::Debug for BlendSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BlendSpace").field(&self.shape).finish()
    }
}
