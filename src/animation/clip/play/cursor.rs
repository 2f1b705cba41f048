//! A clip at a time, ready to be sampled.

use crate::animation::clip::Clip;
use crate::kernel::Vector;
use crate::track::{Moment, Playhead};
use crate::view::Block;
use crate::{Kernels, Result};

/// A clip, and a place in it that has been looked up and can be sampled.
#[derive(Clone, Copy)]
pub struct ClipCursor<'a> {
    clip: &'a Clip,
    playhead: Playhead,
    /// Where the playhead is among the frames, if the clip has frames.
    moment: Moment,
}

impl<'a> ClipCursor<'a> {
    #[inline(always)]
    pub(crate) fn new(clip: &'a Clip, playhead: Playhead) -> Self {
        Self { clip, playhead, moment: clip.motion.locate(playhead) }
    }

    /// Fills `pose`, and `velocities` with the rate of each channel in the same shape. The pose may
    /// have fewer groups than the clip.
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
        clip.motion.sample(
            kernels,
            &clip.still,
            (playhead, moment),
            pose,
            velocities.as_deref_mut(),
        )?;
        if let Some(travel) = &clip.travel {
            travel.remove_from(playhead, pose, velocities);
        }
        Ok(())
    }

    /// Whether the clip has translations that were given as doubles.
    #[inline(always)]
    pub fn is_precise(&self) -> bool {
        !self.clip.positions.is_empty()
    }

    /// Calls `visit(joint, translation, velocity)` for each joint whose translation is known in
    /// doubles. The velocity is `None` for a root joint that has root motion taken out of it.
    pub fn precise_translations(
        &self,
        kernels: Kernels,
        visit: &mut dyn FnMut(usize, Vector<f64>, Option<Vector<f64>>) -> Result<()>,
    ) -> Result<()> {
        let &Self { clip, playhead, .. } = self;
        let travel = clip.travel.as_ref().filter(|travel| travel.is_precise());
        for (joint, [position, velocity]) in clip.positions.at(&clip.span, playhead) {
            if travel.is_none_or(|travel| travel.joint != joint) {
                visit(joint, position, Some(velocity))?;
            }
        }
        travel.map_or(Ok(()), |travel| {
            visit(travel.joint, travel.precise_translation(kernels, playhead)?, None)
        })
    }
}
