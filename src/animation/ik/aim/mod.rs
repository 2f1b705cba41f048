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
    /// Points a joint at each character's target, on local poses, in place. Only the rotations of
    /// the aim's joints change. Positions are those of [`local_to_model`](Self::local_to_model)
    /// under the same `roots`.
    ///
    /// The result is continuous in the target, so it does not flip when that passes behind or
    /// overhead. A target at the joint changes nothing. There are two exceptions, both for limits
    /// that turn all the way round: a turret spins for a target that crosses its axis, and a limit
    /// that is free on another axis too is skipped where it comes to a point.
    ///
    /// An error names a joint that is out of range, or is not below the one before it.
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
