//! What expressive IK adds to chain IK: a learned start, and a pull towards learned postures.

use super::table::FEW;
use super::{BlendSpace, Eigenpostures};
use crate::animation::ik::{Chain, ChainGoals, ChainOptions, ChainOutputs, Guide, solve_guided};
use crate::animation::skeleton::Poses;
use crate::simd::{BLOCK, Isa};
use crate::view::Block;
use crate::{ErrorKind, FloatsMut, GridMut, Kernels, Quat, Quats, Result, Vec3};

/// Options of [`Kernels::solve_expressive`](crate::Kernels::solve_expressive). Each model is
/// optional, and covers either every joint of the skeleton or only the chain's joints.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ExpressiveOptions<'a> {
    /// The joint limits and the other options of chain IK. Its `max_sweeps` applies to each round.
    pub chain: ChainOptions<'a>,
    /// Gives the chain's first pose, by the method `Slime`. Its inputs are three numbers: the
    /// effector's position, as [`Kernels::chain_effectors`](crate::Kernels::chain_effectors) gives
    /// it.
    pub blend_space: Option<&'a BlendSpace>,
    /// The postures that each round pulls the chain towards. If they are of the whole skeleton, the
    /// pose of the rest of the body affects how the chain is held.
    pub postures: Option<&'a Eigenpostures>,
    /// How far each round moves the chain towards the eigenpostures, as a fraction from 0 to 1. The
    /// default is 0.5.
    pub posture_pull: f32,
    /// How many times to pull the chain towards the eigenpostures and solve again, from 0 to 16.
    /// The default is 2.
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

impl Kernels {
    /// [`solve_chain`](Self::solve_chain) in the style of some recorded motion: it starts from the
    /// pose that a blend space gives for the goal, solves within the limits, and then in each round
    /// pulls the chain towards the eigenpostures and solves again. A round is undone if the chain
    /// no longer reaches the goal after it.
    pub fn solve_expressive(
        self,
        out: GridMut<'_, Quat>,
        residual: Option<FloatsMut<'_>>,
        angle_residual: Option<FloatsMut<'_>>,
        chain: &Chain,
        poses: Poses<'_>,
        goals: ChainGoals<'_>,
        options: &ExpressiveOptions<'_>,
    ) -> Result<()> {
        let style = Style::new(chain, options)?;
        let outputs = ChainOutputs::new(out, residual, angle_residual);
        solve_guided(self.isa, &outputs, chain, &poses, &goals, &options.chain, Some(&style))
    }
}

/// The guide that the options describe. Each model comes with the columns of the chain's joints in
/// it.
struct Style<'a> {
    blend_space: Option<(&'a BlendSpace, &'a [usize])>,
    postures: Option<(&'a Eigenpostures, &'a [usize])>,
    posture_pull: f32,
    rounds: u32,
}

const _: () = assert!(Chain::MAX_JOINTS <= FEW);

impl<'a> Style<'a> {
    fn new(chain: &'a Chain, options: &ExpressiveOptions<'a>) -> Result<Self> {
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
}

impl Guide for Style<'_> {
    fn start(&self, isa: Isa, goal: Vec3, set_pose: &mut dyn FnMut(&[Quat])) {
        if let Some((space, columns)) = self.blend_space {
            let mut rotations = [Quat::IDENTITY; Chain::MAX_JOINTS];
            space.slime_joints(isa, &mut rotations, columns, goal);
            set_pose(&rotations);
        }
    }

    fn rounds(&self) -> u32 {
        self.rounds
    }

    fn scratch_groups(&self) -> usize {
        self.postures.map_or(0, |(postures, _)| postures.joint_count().div_ceil(BLOCK))
    }

    /// Pulls the chain towards the eigenpostures.
    fn adjust(&self, isa: Isa, rotations: &mut [Quat], pose: &Quats<'_>, scratch: &mut [Block]) {
        let Some((postures, columns)) = self.postures else { return };
        let others = (postures.joint_count() > columns.len()).then_some(pose);
        postures.find_offsets(isa, scratch, columns, rotations, others);
        postures.pull_joints(isa, rotations, columns, scratch, self.posture_pull);
    }
}
