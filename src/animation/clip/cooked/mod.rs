//! Cooked clips: the stored format, which is played where it lies. docs/cooking.md describes it.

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
use crate::animation::pose::{GROUP_BLOCKS, Partial, PoseBlocks};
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
    /// The tracks that step at times of their own.
    steps: Range<usize>,
}

impl Cooked {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn step_tracks(&self) -> &[u8] {
        self.bytes.get(self.steps.clone()).unwrap_or_default()
    }

    /// Fills as many groups as `pose` has, at a cost in proportion.
    #[inline(always)]
    pub fn sample(
        &self,
        isa: Isa,
        (playhead, moment): (Playhead, Moment),
        pose: &mut [Block],
    ) -> Partial<'static> {
        self.poses.sample(isa, &self.bytes, moment, pose);
        if !self.steps.is_empty() {
            steps::apply(self.step_tracks(), playhead, pose);
        }
        Partial { unscaled: !self.poses.scaled, ..Partial::WHOLE }
    }

    /// Overwrites `pose` on the way. `velocities` has a pose's blocks too, all zero.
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

    /// Asks for what a later sample will read.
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
