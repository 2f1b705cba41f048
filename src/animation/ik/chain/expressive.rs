//! What expressive IK adds to chain IK: a learned start, and a pull towards learned postures.

use super::{Chain, ChainOptions};
use crate::learned::{BlendSpace, Eigenpostures};
use crate::simd::{BLOCK, Isa};
use crate::view::Block;
use crate::{ErrorKind, Quat, Quats, Result, Vec3};

/// Options of [`Kernels::solve_expressive`](crate::Kernels::solve_expressive). Each model is optional, and is of every joint of the
/// skeleton or of the chain's joints alone.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ExpressiveOptions<'a> {
    /// The limits, and all else that chain IK takes. The cap on sweeps holds for each round.
    pub chain: ChainOptions<'a>,
    /// Gives the chain's first pose, by slime. Its inputs are three numbers: the effector's
    /// position, as [`Kernels::chain_effectors`](crate::Kernels::chain_effectors) gives it.
    pub blend_space: Option<&'a BlendSpace>,
    /// With those of the whole skeleton, the rest of the body has a say in how the chain is held.
    pub postures: Option<&'a Eigenpostures>,
    /// The share of the way to the eigenpostures that a round goes, from 0 to 1. The default is
    /// 0.5.
    pub posture_pull: f32,
    /// How often to pull and solve again, from 0 to 16. The default is 2.
    pub rounds: u32,
}

impl<'a> From<ChainOptions<'a>> for ExpressiveOptions<'a> {
    fn from(chain: ChainOptions<'a>) -> Self {
        Self { chain, blend_space: None, postures: None, posture_pull: 0.5, rounds: 2 }
    }
}

impl Default for ExpressiveOptions<'_> {
    fn default() -> Self {
        ChainOptions::default().into()
    }
}

/// The checked models, each with the columns that it has the chain's joints in.
pub(super) struct Style<'a> {
    blend_space: Option<(&'a BlendSpace, &'a [usize])>,
    postures: Option<(&'a Eigenpostures, &'a [usize])>,
    posture_pull: f32,
    pub rounds: u32,
}

const _: () = assert!(Chain::MAX_JOINTS <= crate::learned::FEW);

impl<'a> Style<'a> {
    pub fn new(chain: &'a Chain, options: &ExpressiveOptions<'a>) -> Result<Self> {
        let ExpressiveOptions { posture_pull, rounds, .. } = *options;
        ErrorKind::InvalidOption.unless((0.0..=1.0).contains(&posture_pull) && rounds <= 16)?;
        let mut style = Self { blend_space: None, postures: None, posture_pull, rounds: 0 };
        if let Some(space) = options.blend_space {
            ErrorKind::LengthMismatch.unless_equal(3, space.number_count())?;
            ErrorKind::LengthMismatch.unless_equal(0, space.rotation_count())?;
            style.blend_space = Some((space, chain.columns_in(space.joint_count())?));
        }
        if let Some(postures) = options.postures {
            style.postures = Some((postures, chain.columns_in(postures.joint_count())?));
            style.rounds = rounds;
        }
        Ok(style)
    }

    /// If there is a blend space, gives `pose` the chain's first rotations for a goal in the base's
    /// frame.
    #[inline]
    pub fn start(&self, isa: Isa, goal: Vec3, pose: impl FnOnce(&[Quat])) {
        if let Some((space, columns)) = self.blend_space {
            let mut rotations = [Quat::IDENTITY; Chain::MAX_JOINTS];
            space.slime_joints(isa, &mut rotations, columns, goal);
            pose(&rotations);
        }
    }

    /// The groups of working memory that a pull needs.
    pub fn room(&self) -> usize {
        self.postures.map_or(0, |(postures, _)| postures.joint_count().div_ceil(BLOCK))
    }

    /// Pulls the chain's `rotations` towards the eigenpostures, with the other joints as in `pose`.
    #[inline(always)]
    pub fn pull(&self, isa: Isa, rotations: &mut [Quat], pose: &Quats<'_>, room: &mut [Block]) {
        let Some((postures, columns)) = self.postures else { return };
        let others = (postures.joint_count() > columns.len()).then_some(pose);
        postures.find_offsets(isa, room, columns, rotations, others);
        postures.pull_joints(isa, rotations, columns, room, self.posture_pull);
    }
}
