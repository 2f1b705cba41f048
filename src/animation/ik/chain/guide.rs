//! How code outside the solver steers it towards the poses that it prefers.

use crate::simd::Isa;
use crate::view::Block;
use crate::{Quat, Quats, Vec3};

/// Chooses among the many poses that reach a goal. The solver starts from the guide's pose. Then,
/// in each round, it lets the guide adjust the best pose so far and solves again from there.
pub trait Guide {
    /// If the guide has a starting pose for `goal`, which is in the frame of the chain's base,
    /// calls `set_pose` with a rotation for each joint of the chain.
    fn start(&self, isa: Isa, goal: Vec3, set_pose: &mut dyn FnMut(&[Quat]));

    /// How many times to adjust and solve again.
    fn rounds(&self) -> u32;

    /// The scratch memory that [`adjust`](Self::adjust) needs, in groups of three blocks. The
    /// solver can lend [`Chain::MAX_JOINTS`](super::Chain::MAX_JOINTS) groups.
    fn scratch_groups(&self) -> usize;

    /// Changes the chain's `rotations`. `pose` has the rotations of the whole skeleton.
    fn adjust(&self, isa: Isa, rotations: &mut [Quat], pose: &Quats<'_>, scratch: &mut [Block]);
}
