//! Cooked clips: the stored format, which is played where it lies. docs/cooking.md describes it.
//!
//! The poses are a [`PoseStream`], and root motion is a second stream of one joint. `file` finds
//! and checks the sections of the file, `stream` and `record` describe a stream's layout, and
//! `decode` turns a stream into a pose.

pub mod container;
mod decode;
pub mod file;
pub mod reader;
pub mod record;
pub mod steps;
pub mod stream;

#[cfg(feature = "cook")]
pub use decode::{from_stereographic, predicted};

use super::storage::bytes::Bytes;
use crate::animation::kernel::Placement;
use crate::animation::pose::{GROUP_BLOCKS, PartialPose, PoseBlocks};
use crate::simd::Isa;
use crate::track::{Moment, Playhead};
use crate::view::Block;
use core::ops::Range;
use stream::PoseStream;

#[derive(Clone)]
pub struct Cooked {
    /// The whole file.
    bytes: Bytes,
    pub poses: PoseStream,
    /// Where root motion puts the character, as one joint.
    carrier: Option<PoseStream>,
    /// Where the file has the step tracks, which keep their own key times.
    steps: Range<usize>,
}

impl Cooked {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn step_tracks(&self) -> &[u8] {
        self.bytes.get(self.steps.clone()).unwrap_or_default()
    }

    /// Samples as many groups of joints as `pose` has room for. The cost is in proportion to those
    /// groups.
    #[inline(always)]
    pub fn sample(
        &self,
        isa: Isa,
        (playhead, moment): (Playhead, Moment),
        pose: &mut [Block],
    ) -> PartialPose<'static> {
        self.poses.sample(isa, &self.bytes, moment, pose);
        if !self.steps.is_empty() {
            steps::apply(self.step_tracks(), playhead, pose);
        }
        PartialPose { unscaled: !self.poses.scaled, ..PartialPose::WHOLE }
    }

    /// Fills `velocities`, which has the shape of a pose and must start as zeros. `pose` is used as
    /// scratch memory.
    pub fn velocities(
        &self,
        isa: Isa,
        moment: Moment,
        pose: &mut [Block],
        velocities: &mut [Block],
    ) {
        if moment.moving && !self.poses.grid.steps {
            self.poses.velocities(isa, &self.bytes, moment, pose, velocities);
        }
    }

    /// Prefetches the bytes that a sample at this moment will read.
    #[inline(always)]
    pub fn prefetch(&self, moment: Moment) {
        self.poses.prefetch(&self.bytes, moment);
    }

    pub fn travels(&self) -> bool {
        self.carrier.is_some()
    }

    /// Where root motion has put the character, or the identity if the clip has none.
    pub fn carrier(&self, isa: Isa, playhead: Playhead) -> Placement<f32> {
        let Some(stream) = &self.carrier else { return Placement::identity() };
        let mut pose = [Block::ZERO; GROUP_BLOCKS];
        stream.sample(isa, &self.bytes, stream.grid.locate(playhead), &mut pose);
        PoseBlocks::new(&pose).load(0, 0)
    }
}
