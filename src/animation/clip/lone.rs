//! The joints that root motion is worked out from, each as a clip of its own.

use super::{Clip, Cue, Motion};
use crate::animation::kernel::Placement;
use crate::animation::pose::{Channel, GROUP_BLOCKS, PoseBlocks};
use crate::track::Playhead;
use crate::view::Block;
use crate::{Interpolation, Kernels, Result};

/// A joint, and a clip of it alone.
#[derive(Clone)]
pub struct LoneJoint {
    pub joint: usize,
    pub clip: Clip,
    /// How its rotation goes from key to key, unless that is known never to change.
    pub turns_by: Option<Interpolation>,
}

impl LoneJoint {
    pub fn new(joint: usize, clip: Clip) -> Self {
        let turns_by = match &clip.motion {
            Motion::Frames(frames) => Some(frames.timing().1).filter(|_| !frames.is_still()),
            Motion::Tracks(tracks) => (tracks.keys())
                .find(|track| track.entries.channel == Channel::Rotation && track.moves())
                .map(|track| track.entries.interpolation),
            Motion::Cooked(_) => Some(Interpolation::Linear),
        };
        Self { joint, clip, turns_by }
    }

    /// Whether it is known never to move.
    pub fn is_still(&self) -> bool {
        matches!(&self.clip.motion, Motion::Frames(frames) if frames.is_still())
    }

    pub fn sample(&self, kernels: Kernels, playhead: Playhead) -> Result<Placement<f32>> {
        let mut pose = [Block::ZERO; GROUP_BLOCKS];
        Cue::new(&self.clip, playhead).sample(kernels, &mut pose, None)?;
        Ok(PoseBlocks::new(&pose).load(0, 0))
    }

    /// The time of the last step that its rotation has taken, if it has taken any.
    pub fn last_step(&self, playhead: Playhead) -> Option<f64> {
        match &self.clip.motion {
            _ if self.turns_by != Some(Interpolation::Step) => None,
            Motion::Frames(frames) => {
                Some(frames.locate(playhead).held_key() as f64 / frames.timing().0.rate)
            }
            Motion::Tracks(tracks) => tracks.last_step(Channel::Rotation, playhead),
            Motion::Cooked(_) => None,
        }
    }
}
