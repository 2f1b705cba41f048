//! Eigenpostures: the principal components of whole poses, in each joint's tangent space.

mod evaluate;
#[cfg(feature = "fit")]
mod fit;

#[cfg(feature = "fit")]
pub use fit::EigenpostureFitOptions;

use super::table::Table;
use crate::animation::limits::parameters::{self, Kind, Parser};
use crate::animation::pose::check_joint_count;
use crate::{Quat, Result, Vec3};
use alloc::vec::Vec;
use core::fmt;

const KIND: Kind = Kind { tag: 3, latest_layout: 1 };

/// A principal component analysis (PCA) of poses. It finds the few ways in which joints move
/// together, so that a pose can be stored as a short list of coefficients.
///
/// Stack log(meanⱼ*·qⱼ) of every joint into one vector x. Then the coefficients of a pose are
/// Eᵀ(x − x̄), where x̄ is the average of x and the columns of E are the components.
#[derive(Clone)]
pub struct Eigenpostures {
    parameters: Vec<f32>,
    joints: usize,
    components: usize,
    /// 1 for a joint that takes part, else 0.
    included: Table<f32>,
    means: Table<Quat>,
    /// Row 0 is the average x̄, and the other rows are the components. There is a column for each
    /// joint.
    vectors: Table<Vec3>,
}

impl Eigenpostures {
    /// The most joints, including those that are left out. The time of a fit grows with the cube of
    /// their number.
    pub const MAX_JOINTS: usize = 256;

    /// Rebuilds eigenpostures from their [`parameters`](Self::parameters), with checks.
    pub fn from_parameters(parameters: &[f32]) -> Result<Self> {
        let mut parser = Parser::new(KIND, parameters)?;
        let (joints, components) = (parser.count()?, parser.count()?);
        check_joint_count(joints, Self::MAX_JOINTS)?;
        parameters::valid(components <= 3 * joints)?;
        let (included, means) = (parser.take(joints)?, parser.rotations(joints)?);
        parameters::valid(included.iter().all(|flag| [0.0, 1.0].contains(flag)))?;
        let vectors = parser.bounded((1 + components) * 3 * joints, 2.0)?;
        let is_unit = |axis: &[f32]| (axis.iter().map(|x| x * x).sum::<f32>() - 1.0).abs() < 1e-3;
        parameters::valid(vectors.chunks(3 * joints).skip(1).all(is_unit))?;
        parameters::valid(parser.take(3 * joints + 1)?.iter().all(|&error| error >= 0.0))?;
        parser.finish()?;
        Ok(Self {
            parameters: parameters::copied(parameters)?,
            joints,
            components,
            included: Table::new(included, 1, joints)?,
            means: Table::new(means, 1, joints)?,
            vectors: Table::new(bytemuck::cast_slice(vectors), 1 + components, joints)?,
        })
    }

    /// The model as an array of floats. For J joints and K components:
    ///
    /// | floats | what |
    /// | --- | --- |
    /// | 4 | 3, 1, J, K |
    /// | J | 1 for a joint that takes part, 0 for one that is left out |
    /// | J × 4 | the mean pose |
    /// | J × 3 | the average x̄ |
    /// | K × J × 3 | the components, of unit length, the most important first |
    /// | 3J + 1 | the [`error_curve`](Self::error_curve) |
    pub fn parameters(&self) -> &[f32] {
        &self.parameters
    }

    /// The number of joints in a pose, including those that the fit left out.
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// The number of components that were kept, and so of coefficients.
    pub fn component_count(&self) -> usize {
        self.components
    }

    /// The reconstruction error on the fitted frames for each number of components. Entry k is the
    /// error with k components, for k from 0 to three times the joint count. It is the
    /// root-mean-square tangent-space distance, in half-angle radians, over those frames and the
    /// joints that are not left out. The true posture distance is no larger.
    pub fn error_curve(&self) -> &[f32] {
        &self.parameters[self.parameters.len() - (3 * self.joints + 1)..]
    }
}

impl fmt::Debug for Eigenpostures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { joints, components, .. } = self;
        let mut fields = f.debug_struct("Eigenpostures");
        fields.field("joints", joints).field("components", components).finish_non_exhaustive()
    }
}
