//! A copy of one joint's keys, so that root motion can sample it without sampling a whole pose.

use crate::animation::clip::storage::motion::Motion;
use crate::animation::clip::storage::positions::Positions;
use crate::animation::kernel::Placement;
use crate::animation::pose::{Channel, GROUP_BLOCKS, PoseBlocks};
use crate::track::{Playhead, Span};
use crate::view::Block;
use crate::{Interpolation, Kernels, Result};
use alloc::vec::Vec;

/// One joint of a clip, stored as if it were joint 0 of a clip with no other joints.
#[derive(Clone)]
pub struct LoneJoint {
    pub joint: usize,
    pub span: Span,
    /// One group of a pose, whose first lane has the joint's channels that never change.
    still: Vec<Block>,
    pub motion: Motion,
    pub positions: Positions,
    /// How the joint's rotation is interpolated, or `None` if it is known never to change.
    pub turns_by: Option<Interpolation>,
}

impl LoneJoint {
    pub fn new(
        joint: usize,
        span: Span,
        still: Vec<Block>,
        motion: Motion,
        positions: Positions,
    ) -> Self {
        let turns_by = match &motion {
            Motion::Frames(frames) => Some(frames.timing().1).filter(|_| !frames.is_still()),
            Motion::Tracks(tracks) => (tracks.keys())
                .find(|track| track.entries.channel == Channel::Rotation && track.moves())
                .map(|track| track.entries.interpolation),
            Motion::Cooked(_) => Some(Interpolation::Linear),
        };
        Self { joint, span, still, motion, positions, turns_by }
    }

    /// The bytes of memory that the joint takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.still[..])
            + self.motion.size()
            + self.positions.size()
    }

    /// Whether the joint is known never to move.
    pub fn is_still(&self) -> bool {
        matches!(&self.motion, Motion::Frames(frames) if frames.is_still())
    }

    pub fn sample(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f32>> {
        let mut pose = [Block::ZERO; GROUP_BLOCKS];
        let at = (playhead, self.motion.locate(playhead));
        self.motion.sample(kernels, &self.still, at, &mut pose, None)?;
        Ok(PoseBlocks::new(&pose).load(0, 0))
    }

    /// If the joint's rotation steps from key to key, the time of the last step before the
    /// playhead.
    pub fn last_step(&self, playhead: Playhead) -> Option<f64> {
        match &self.motion {
            _ if self.turns_by != Some(Interpolation::Step) => None,
            Motion::Frames(frames) => {
                Some(frames.locate(playhead).held_key() as f64 / frames.timing().0.rate)
            }
            Motion::Tracks(tracks) => tracks.last_step(Channel::Rotation, playhead),
            Motion::Cooked(_) => None,
        }
    }
}
