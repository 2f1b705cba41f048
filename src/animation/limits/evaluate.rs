//! Distances from joint models, and their limits.

use super::JointModels;
use super::tables::by_joint;
use crate::animation::kernel::joint::Joint;
use crate::kernel::interpolate::kept_unit;
use crate::types::Projection;
use crate::{ErrorKind, Grid, GridMut, Kernels, Quat, Result, Vec3};

/// Options of [`Kernels::project_to_limits`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LimitOptions {
    /// How a rotation is moved onto its limit. The default is `Nearest`.
    pub projection: Projection,
    /// How far a joint may sink past its limit, in radians. The default, 0, is a hard limit.
    /// Otherwise a joint that is e radians beyond its limit ends up e·softness/(e + softness)
    /// beyond it, so it does not stop abruptly as it crosses.
    #[doc(alias("soft", "soft_limits"))]
    pub softness: f32,
}

/// Every grid has a column for each joint of the models, and the rows of `out`.
impl Kernels {
    /// The scaled tangent of each rotation: how many deviations it is from the mean along each
    /// axis, and 0 on locked axes. The error is at most 1e-6 divided by that axis's deviation.
    pub fn to_scaled_tangents(
        self,
        out: GridMut<'_, Vec3>,
        models: &JointModels,
        poses: Grid<'_, Quat>,
    ) -> Result<()> {
        by_joint!(self.isa, models, (out: Vec3) = (poses: Quat) |joint| joint.scaled_tangent(poses))
    }

    /// The inverse of [`to_scaled_tangents`](Self::to_scaled_tangents).
    pub fn from_scaled_tangents(
        self,
        out: GridMut<'_, Quat>,
        models: &JointModels,
        tangents: Grid<'_, Vec3>,
    ) -> Result<()> {
        by_joint!(self.isa, models, (out: Quat) = (tangents: Vec3) |joint| {
            joint.rotation_of_scaled(tangents)
        })
    }

    /// The Mahalanobis distance of each rotation from its joint's mean: the length of its scaled
    /// tangent. Locked axes do not count.
    pub fn mahalanobis_distance(
        self,
        out: GridMut<'_, f32>,
        models: &JointModels,
        poses: Grid<'_, Quat>,
    ) -> Result<()> {
        by_joint!(self.isa, models, (out: f32) = (poses: Quat) |joint| {
            let scaled = joint.scaled_tangent(poses);
            scaled.dot(scaled).sqrt()
        })
    }

    /// The distance between the scaled tangents of `a` and `b`.
    pub fn mahalanobis_between(
        self,
        out: GridMut<'_, f32>,
        models: &JointModels,
        a: Grid<'_, Quat>,
        b: Grid<'_, Quat>,
    ) -> Result<()> {
        by_joint!(self.isa, models, (out: f32) = (a: Quat, b: Quat) |joint| {
            let apart = joint.scaled_tangent(a) - joint.scaled_tangent(b);
            apart.dot(apart).sqrt()
        })
    }

    /// How likely each rotation is under its joint's model, relative to the mean: exp(−d²/2) at the
    /// Mahalanobis distance d, and 0 outside the limit.
    pub fn joint_density(
        self,
        out: GridMut<'_, f32>,
        models: &JointModels,
        poses: Grid<'_, Quat>,
    ) -> Result<()> {
        by_joint!(self.isa, models, (out: f32) = (poses: Quat) |joint| joint.density(poses))
    }

    /// Writes 1 for each rotation that is within its joint's limit, and 0 for one that is outside
    /// it or not finite. The test allows 4e-6 rad along each axis for rounding.
    pub fn within_limits(
        self,
        out: GridMut<'_, f32>,
        models: &JointModels,
        poses: Grid<'_, Quat>,
    ) -> Result<()> {
        by_joint!(self.isa, models, [in_pairs] (out: f32) = (poses: Quat) |joint| {
            L::one().keep_if(joint.contains(joint.tangent(poses)))
        })
    }

    /// Clamps rotations to their joints' limits. A rotation that is within its limit is copied. Any
    /// other is moved to just inside the limit, and keeps its sign. With a softness of 0, the
    /// result passes [`within_limits`](Self::within_limits) on every back end, and projecting it
    /// again changes no bit.
    pub fn project_to_limits(
        self,
        out: GridMut<'_, Quat>,
        models: &JointModels,
        poses: Grid<'_, Quat>,
        options: &LimitOptions,
    ) -> Result<()> {
        let options = *options;
        ErrorKind::InvalidOption.unless((0.0..=f32::MAX).contains(&options.softness))?;
        by_joint!(self.isa, models, [in_pairs] (out: Quat) = (poses: Quat; options: LimitOptions) |joint| {
            joint.limited(poses, options.projection, 0.5 * options.softness)
        })
    }

    /// Moves each rotation towards its joint's mean, by the fraction `strength`, and keeps its
    /// sign. The strength is clamped to 0..1. To use one strength for every joint and pose, pass
    /// `Grid::shared(&0.1)`.
    #[doc(alias = "equilibrium")]
    pub fn pull_to_means(
        self,
        out: GridMut<'_, Quat>,
        models: &JointModels,
        poses: Grid<'_, Quat>,
        strength: Grid<'_, f32>,
    ) -> Result<()> {
        by_joint!(self.isa, models, (out: Quat) = (poses: Quat, strength: f32) |joint| {
            kept_unit(joint.pulled(poses, strength))
        })
    }
}
