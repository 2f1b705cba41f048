//! Points a joint at a target, with the turn spread over a chain.

mod definition;
mod limits;
mod links;
mod solver;

pub use definition::Aim;
pub(crate) use solver::solve_aim;

use crate::animation::skeleton::Skeleton;
use crate::animation::view::PosesMut;
use crate::view::Transforms;
use crate::{Kernels, Result};

impl Kernels {
    /// Look-at IK: points a joint at each character's target, by changing local poses in place.
    /// Only the rotations of the aim's joints change. Targets are in model space, or in world space
    /// if `roots` gives each character's transform, as in [`local_to_model`](Self::local_to_model).
    ///
    /// The pose changes smoothly as the target moves, so it does not flip when the target passes
    /// behind or overhead. A target exactly at the joint changes nothing.
    ///
    /// Limits with a range of 360° bring two exceptions. A turret spins round when the target
    /// crosses its hinge's axis. And a joint that can turn 360° about one axis and also some way
    /// about another jumps as it passes ±180°: a limit is an ellipsoid, so the second range shrinks
    /// to nothing there. Use two hinge joints instead.
    ///
    /// It is an error if a joint is out of range, or is not a descendant of the one before it. The
    /// error has that joint's index.
    #[inline]
    #[doc(alias = "look_at")]
    pub fn aim_ik(
        self,
        local: PosesMut<'_>,
        skeleton: &Skeleton,
        aim: &Aim<'_>,
        roots: Option<Transforms<'_>>,
    ) -> Result<()> {
        let characters = local.checked_rows(skeleton.joint_count())?;
        aim.check(skeleton, characters)?;
        roots.map_or(Ok(()), |roots| roots.expect_len(characters))?;
        solve_aim(self.isa, &local, skeleton, aim, roots.as_ref(), 0);
        Ok(())
    }
}
