//! The three forms that the keys of a clip's joints can have.

use super::frames::Frames;
use super::tracks::Tracks;
use crate::animation::clip::cooked::Cooked;
use crate::animation::pose::{PoseBlocks, PoseBlocksMut, fill_unit_scales};
use crate::track::{Moment, Playhead};
use crate::view::Block;
use crate::{Kernels, Result};

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "loading a cooked clip in place must not allocate")]
pub enum Motion {
    Frames(Frames),
    Tracks(Tracks),
    Cooked(Cooked),
}

impl Motion {
    /// The bytes of memory that the keys take.
    pub fn size(&self) -> usize {
        match self {
            Self::Frames(frames) => frames.size(),
            Self::Tracks(tracks) => tracks.size(),
            Self::Cooked(cooked) => cooked.bytes().len(),
        }
    }

    /// Where a playhead is among the frames. Tracks have no frames, and ignore the result.
    #[inline(always)]
    pub fn locate(&self, playhead: Playhead) -> Moment {
        match self {
            Self::Frames(frames) => frames.locate(playhead),
            Self::Tracks(_) => Moment { key: 0, t: 0.0, moving: false },
            Self::Cooked(cooked) => cooked.locate(playhead),
        }
    }

    /// Fills `pose`, taking the channels that never change from `still`. `velocities` has the shape
    /// of a pose too, and must start as zeros. The pose may have fewer groups than the clip.
    #[inline(always)]
    pub fn sample(
        &self,
        kernels: Kernels,
        still: &[Block],
        (playhead, moment): (Playhead, Moment),
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) -> Result<()> {
        match self {
            Self::Frames(frames) => {
                if !frames.is_linear() || velocities.is_some() {
                    PoseBlocksMut::new(pose).copy_from(PoseBlocks::new(still));
                    frames.sample(kernels, moment, pose, velocities)?;
                }
                if frames.is_linear() {
                    frames.sample_linear(kernels.isa, still, moment, pose, &[]);
                    if frames.leaves_out_scales() {
                        fill_unit_scales(pose);
                    }
                }
            }
            Self::Tracks(tracks) => {
                PoseBlocksMut::new(pose).copy_from(PoseBlocks::new(still));
                tracks.sample(kernels, playhead, pose, velocities)?;
            }
            Self::Cooked(cooked) => match velocities {
                Some(rates) => {
                    cooked.sample_with_velocities(kernels.isa, (playhead, moment), pose, rates)
                }
                None => cooked.sample(kernels.isa, (playhead, moment), pose),
            },
        }
        Ok(())
    }
}
