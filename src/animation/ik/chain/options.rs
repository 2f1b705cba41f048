//! What a chain is asked to do, and how.

use crate::animation::limits::JointModels;
use crate::average::check_iteration;
use crate::types::Projection;
use crate::{ErrorKind, Input, Quats, Result, Vec3, Vec3s};

/// A goal for each character, in model space. Targets alone convert to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChainGoals<'a> {
    /// Where the effector should be.
    pub targets: Vec3s<'a>,
    /// The tip's rotation in model space. The tip joint alone turns to meet it, as far as its limit
    /// allows, and the other joints reach for the position.
    pub orientations: Option<Quats<'a>>,
}

impl<'a> From<Vec3s<'a>> for ChainGoals<'a> {
    fn from(targets: Vec3s<'a>) -> Self {
        Self { targets, orientations: None }
    }
}

impl<'a, I: Input<Vec3> + ?Sized> From<&'a I> for ChainGoals<'a> {
    fn from(targets: &'a I) -> Self {
        targets.view().into()
    }
}

impl<'a> ChainGoals<'a> {
    /// Sets the [`orientations`](Self::orientations).
    #[must_use]
    pub fn with_orientations(self, orientations: impl Into<Quats<'a>>) -> Self {
        Self { orientations: Some(orientations.into()), ..self }
    }
}

/// The order in which a sweep (one iteration of the chain solver) visits the joints. The joints
/// that go first do most of the turning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sweep {
    /// The limb swings as a whole, and then bends.
    #[default]
    BaseToTip,
    /// The limb curls from its end.
    TipToBase,
}

/// Options of [`Kernels::solve_chain`](crate::Kernels::solve_chain).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChainOptions<'a> {
    /// The joint models that supply the limits, and the means for `pull`. There is one for each
    /// joint of the skeleton, or one for each joint of the chain. The default is none.
    pub models: Option<&'a JointModels>,
    /// Whether the joints keep within the models' limits, as they do by default. With limits, a
    /// hinge is solved directly for its best angle.
    pub limits: bool,
    /// How a joint that has left its limit is moved back. The default is `Nearest`.
    pub projection: Projection,
    /// Biases the result towards a natural pose. In the first sweep, each joint moves this fraction
    /// of the way to its model's mean, from 0 (the default) to 1. It fades to nothing over eight
    /// sweeps, so the goal is still met.
    #[doc(alias = "equilibrium")]
    pub pull: f32,
    /// The order in which the joints are turned. The default is `BaseToTip`.
    pub sweep: Sweep,
    /// The most sweeps for one character, from 1 to 10,000. The default is 400.
    pub max_sweeps: u32,
    /// The solver stops once the effector is this close to its goal, as a fraction of the chain's
    /// length. For a goal out of reach, the distance is measured from the closest that a straight
    /// chain could come. The default is 1e-3.
    pub tolerance: f32,
    /// The most momentum, from 0 to 1. From the third sweep on, each joint first repeats a fraction
    /// of its last step, and that fraction grows towards this value. It makes a nearly straight
    /// chain converge many times sooner. The default is 1; 0 is plain coordinate descent.
    pub momentum: f32,
    /// How many times, from 0 to 16, a search that has stalled is tried again from a bent pose.
    /// That frees a straight chain that points at its goal, and most chains that are stuck against
    /// their limits. The default is 4.
    pub restarts: u32,
    /// The largest angle, in radians, by which any joint may turn from the input pose. Use it when
    /// you start from last frame's result, so that the chain cannot jump. A joint that starts
    /// outside its limit is first moved back to it. The default, pi, means no cap.
    pub max_turn: f32,
}

impl Default for ChainOptions<'_> {
    fn default() -> Self {
        Self {
            models: None,
            limits: true,
            projection: Projection::default(),
            pull: 0.0,
            sweep: Sweep::default(),
            max_sweeps: 400,
            tolerance: 1e-3,
            momentum: 1.0,
            restarts: 4,
            max_turn: core::f32::consts::PI,
        }
    }
}

impl<'a> From<&'a JointModels> for ChainOptions<'a> {
    /// The defaults, within the limits of these models.
    fn from(models: &'a JointModels) -> Self {
        Self { models: Some(models), ..Self::default() }
    }
}

impl ChainOptions<'_> {
    pub(super) fn check(&self) -> Result<()> {
        check_iteration(self.max_sweeps, self.tolerance)?;
        let shares = [self.pull, self.momentum].iter().all(|share| (0.0..=1.0).contains(share));
        let can_pull = self.pull == 0.0 || self.models.is_some();
        ErrorKind::InvalidOption
            .unless(shares && can_pull && self.restarts <= 16 && self.max_turn >= 0.0)
    }
}
