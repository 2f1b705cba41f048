//! A clip at a time, ready to be sampled.

use super::{Clip, Motion};
use crate::pose::Partial;
use crate::simd::BLOCK;
use crate::track::{Moment, Playhead};
use crate::view::Block;
use crate::{Kernels, Result};

#[derive(Clone, Copy)]
pub struct Cue<'a> {
    clip: &'a Clip,
    playhead: Playhead,
    /// Where that is among the frames, if the clip has them.
    moment: Moment,
}

impl<'a> Cue<'a> {
    #[inline(always)]
    pub(super) fn new(clip: &'a Clip, playhead: Playhead) -> Self {
        let moment = match &clip.motion {
            Motion::Frames(frames) => frames.locate(playhead),
            Motion::Tracks(_) => Moment { key: 0, t: 0.0, moving: false },
        };
        Self { clip, playhead, moment }
    }

    /// Fills the blocks of a pose, and those of another with the velocity of each channel.
    #[inline(never)]
    pub fn sample(
        &self,
        kernels: Kernels,
        pose: &mut [Block],
        mut velocities: Option<&mut [Block]>,
    ) -> Result<()> {
        let &Self { clip, playhead, moment } = self;
        if let Some(velocities) = &mut velocities {
            velocities.fill(Block::ZERO);
        }
        match &clip.motion {
            Motion::Frames(frames) => {
                if !frames.is_linear() || velocities.is_some() {
                    pose.copy_from_slice(&clip.still);
                    frames.sample(kernels, moment, pose, velocities.as_deref_mut())?;
                }
                if frames.is_linear() {
                    frames
                        .sample_linear(kernels.isa, &clip.still, moment, pose, &[])
                        .complete(pose);
                }
            }
            Motion::Tracks(tracks) => {
                pose.copy_from_slice(&clip.still);
                tracks.sample(kernels, playhead, pose, velocities.as_deref_mut())?;
            }
        }
        if let Some(travel) = &clip.travel {
            travel.remove_from(pose, velocities);
        }
        Ok(())
    }

    /// Fills as little of a pose as it can. Meanwhile it may fetch `ahead`, the
    /// [`keys`](Self::keys) of a later sample.
    #[inline(always)]
    pub fn sample_partly(
        &self,
        kernels: Kernels,
        pose: &mut [Block],
        ahead: &[Block],
    ) -> Result<Partial<'a>> {
        let clip = self.clip;
        match &clip.motion {
            Motion::Frames(frames) if frames.is_linear() => {
                let mut partial =
                    frames.sample_linear(kernels.isa, &clip.still, self.moment, pose, ahead);
                if let Some(travel) = &clip.travel {
                    partial.fill(pose, travel.joint / BLOCK + 1);
                    travel.remove_from(pose, None);
                }
                Ok(partial)
            }
            _ => self.sample(kernels, pose, None).map(|()| Partial::whole(&clip.still)),
        }
    }

    /// The keys that sampling will read, if they are in one place.
    #[inline(always)]
    pub fn keys(&self) -> &'a [Block] {
        match &self.clip.motion {
            Motion::Frames(frames) => frames.blocks_from(self.moment.key),
            Motion::Tracks(_) => &[],
        }
    }
}
