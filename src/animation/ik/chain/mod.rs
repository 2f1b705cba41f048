//! IK for chains of any length. It is Johnson's QuCCD: cyclic coordinate descent on quaternions, with a
//! character in each lane.
//!
//! A sweep visits each joint in turn, and turns it so that the effector comes as near to the goal
//! as that joint alone can bring it. Sweeps repeat until the effector is close enough. `sweep` does
//! one for eight characters at once, `progress` decides whether each needs another, and `solver`
//! feeds characters in and writes the results.

mod definition;
mod guide;
mod mirrors;
mod options;
mod progress;
mod setup;
mod solver;
mod sweep;

pub use definition::{Chain, ChainBuildOptions};
pub(crate) use guide::Guide;
pub use options::{ChainGoals, ChainOptions, Sweep};
pub(crate) use solver::{ChainOutputs, solve as solve_guided};

use crate::animation::skeleton::Poses;
use crate::view::Components;
use crate::{FloatsMut, GridMut, Kernels, Output, Quat, Result, Vec3, Vec3sMut};
use mirrors::ChainWalk;

impl Kernels {
    /// Turns the joints of `chain` until its effector is at each character's goal.
    ///
    /// `poses` are relative to the parents, with a row for each character and a column for each
    /// joint of the skeleton. `out` has the same shape, and may be their rotations; only the
    /// chain's columns are written. Scales combine as they do between transforms, mirrors included.
    ///
    /// The result is the closest pose found, and is within the limits if there are any. `residual`
    /// is the effector's distance from the goal, in model space. If it is above the tolerance times
    /// the chain's length, the goal is out of reach, or the limits or a cap in the options ended
    /// the search. If a non-uniform scale shears the chain, it is at least the distance that the
    /// model matrices would show. `angle_residual` is the tip's angle from its goal orientation, or
    /// 0 without one. A character gets NaN if its goal is not finite, or if the transform of a
    /// chain joint or of one of their ancestors is not.
    #[doc(alias("ccd", "quccd"))]
    pub fn solve_chain(
        self,
        out: GridMut<'_, Quat>,
        residual: Option<FloatsMut<'_>>,
        angle_residual: Option<FloatsMut<'_>>,
        chain: &Chain,
        poses: Poses<'_>,
        goals: ChainGoals<'_>,
        options: &ChainOptions<'_>,
    ) -> Result<()> {
        let outputs = ChainOutputs::new(out, residual, angle_residual);
        solve_guided(self.isa, &outputs, chain, &poses, &goals, options, None)
    }

    /// Writes the effector's position in each local pose. Positions are relative to the chain's
    /// base joint, along the axes of that joint's parent, including any mirroring by negative
    /// scales. Use them as the inputs when you fit a blend space for expressive IK.
    pub fn chain_effectors(
        self,
        mut out: impl Output<Vec3>,
        chain: &Chain,
        poses: Poses<'_>,
    ) -> Result<()> {
        effectors(out.view_mut(), chain, poses)
    }
}

fn effectors(out: Vec3sMut<'_>, chain: &Chain, poses: Poses<'_>) -> Result<()> {
    poses.expect_shape(out.len(), chain.skeleton_joints)?;
    for row in 0..out.len() {
        let mut walk = ChainWalk::new();
        chain.read(&poses.row(row)?, |_, rotation, bone, signs| {
            walk.extend(rotation, bone);
            walk.signs = walk.signs.scaled_by(signs);
        });
        out.set(row, Vec3::from_first(walk.end))?;
    }
    Ok(())
}
