//! Samples several clips together.
//!
//! One sample is a chain of steps that each wait for the last: finding the time, finding and loading
//! the keys, and interpolating. So samples are gathered first, and each step is a short loop over all
//! of them, whose turns the CPU can overlap.

use super::cursor::ClipCursor;
use crate::animation::clip::Clip;
use crate::animation::clip::cooked::{self, MOST_SAMPLES, UnpackedGroup};
use crate::animation::clip::storage::motion::Motion;
use crate::animation::pose::{GROUP_BLOCKS, SAMPLED_GROUPS, Scratch, fill_unit_scales};
use crate::animation::run::ShortList;
use crate::track::{Moment, Playhead};
use crate::view::Block;
use crate::{Kernels, Result};

/// A pose that is wanted.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub clip: &'a Clip,
    /// The time on the character's clock, and whether that clock is in doubles.
    pub time: f64,
    double: bool,
    /// The pose's first block among the [`SampledPoses`], and its number of groups.
    start: usize,
    groups: usize,
    /// Where the time is among the clip's frames, once that has been found. Only its key and its
    /// fraction are used.
    moment: Moment,
}

impl<'a> Request<'a> {
    #[inline(always)]
    pub(super) fn new(
        clip: &'a Clip,
        (time, double): (f64, bool),
        start: usize,
        groups: usize,
    ) -> Self {
        Self { clip, time, double, start, groups, moment: Moment { key: 0, t: 0.0, moving: false } }
    }

    /// Whether the scales are all 1, in which case the sampler need not write them.
    #[inline(always)]
    pub fn leaves_out_scales(&self) -> bool {
        match &self.clip.motion {
            Motion::Frames(frames) => frames.leaves_out_scales(),
            Motion::Tracks(_) => false,
            Motion::Cooked(cooked) => !cooked.poses.scaled && !cooked.needs_finishing,
        }
    }

    #[inline(always)]
    fn playhead(&self) -> Playhead {
        self.clip.playhead(self.time, self.double)
    }

    /// Most clips have even frames that fill their span, and need only a part of the playhead.
    #[inline(always)]
    fn find_moment(&mut self) {
        let clip = self.clip;
        let grid = match &clip.motion {
            _ if clip.span.steps.is_some() || clip.length.longer.is_some() => None,
            Motion::Cooked(cooked) => cooked.plain_grid().map(|grid| (grid.keys, grid.origin)),
            Motion::Frames(frames) if frames.is_linear() => Some((frames.timing().0, 0.0)),
            _ => None,
        };
        let Some((keys, origin)) = grid else { return self.find_any_moment() };
        let time = clip.span.playhead(self.time, self.double).time;
        self.moment = keys.locate(Playhead::within(time - origin), false);
    }

    #[inline(never)]
    fn find_any_moment(&mut self) {
        self.moment = self.clip.motion.locate(self.playhead());
    }

    /// The keys that a clip of frames will read, for an earlier sample to prefetch.
    #[inline(always)]
    fn frame_keys(&self) -> &'a [Block] {
        match &self.clip.motion {
            Motion::Frames(frames) => frames.blocks_from(self.moment.key),
            _ => &[],
        }
    }

    /// Samples all but the stream of a cooked clip, which is in `pose` already. Meanwhile it may
    /// prefetch `ahead`, the keys of a later sample.
    #[inline(always)]
    fn sample_the_rest(&self, kernels: Kernels, pose: &mut [Block], ahead: &[Block]) -> Result<()> {
        let clip = self.clip;
        if let Motion::Frames(frames) = &clip.motion
            && frames.is_linear()
        {
            frames.sample_linear(kernels.isa, &clip.still, self.moment, pose, ahead);
            if clip.travel.is_none() {
                return Ok(());
            }
        }
        self.sample_by_playhead(kernels, pose)
    }

    /// Samples what needs more than the moment: root motion, kept tracks and curved keys.
    #[inline(never)]
    fn sample_by_playhead(&self, kernels: Kernels, pose: &mut [Block]) -> Result<()> {
        let (clip, playhead) = (self.clip, self.playhead());
        match (&clip.motion, &clip.travel) {
            (Motion::Frames(frames), Some(travel)) if frames.is_linear() => {
                if frames.leaves_out_scales() {
                    fill_unit_scales(pose);
                }
                travel.remove_from(playhead, pose, None);
            }
            (Motion::Cooked(cooked), _) if cooked.needs_finishing => {
                if !cooked.poses.scaled {
                    fill_unit_scales(pose);
                }
                cooked.finish(kernels.isa, playhead, pose, None);
            }
            (Motion::Cooked(_), _) => {}
            _ => ClipCursor::new(clip, playhead).sample(kernels, pose, None)?,
        }
        Ok(())
    }
}

/// Where a [`Sampler`] works.
pub struct SampledPoses<'a> {
    /// The poses, each at the place that its request gave.
    pub blocks: &'a mut [Block],
    unpacked: &'a mut [UnpackedGroup],
}

impl<'a> SampledPoses<'a> {
    /// Room for at least this many blocks, and for as many as are worth sampling together.
    #[inline(always)]
    pub fn new(blocks: usize, scratch: &mut Scratch<'a>) -> Result<Self> {
        let unpacked = scratch.take(SAMPLED_GROUPS)?;
        Ok(Self { blocks: scratch.take(blocks.max(SAMPLED_GROUPS * GROUP_BLOCKS))?, unpacked })
    }
}

pub struct Sampler<'a>(ShortList<Request<'a>, MOST_SAMPLES>);

impl<'a> Sampler<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(ShortList::new())
    }

    /// Asks for a pose, which is in `poses` after [`Self::finish`].
    #[inline(always)]
    pub fn add(
        &mut self,
        kernels: Kernels,
        request: Request<'a>,
        poses: &mut SampledPoses<'_>,
    ) -> Result<()> {
        self.0.push(request);
        if self.0.is_full() { self.finish(kernels, poses) } else { Ok(()) }
    }

    /// Writes every pose that has been asked for.
    #[inline(never)]
    pub fn finish(&mut self, kernels: Kernels, poses: &mut SampledPoses<'_>) -> Result<()> {
        let requests = self.0.take();
        for request in &mut *requests {
            request.find_moment();
        }
        let (samples, mut only_streams) = (&mut ShortList::<_, MOST_SAMPLES>::new(), true);
        for &Request { clip, start, groups, moment, .. } in &*requests {
            let Motion::Cooked(cooked) = &clip.motion else {
                only_streams = false;
                continue;
            };
            only_streams &= !cooked.needs_finishing;
            if let Some(sample) = cooked.stream_sample(moment, start, groups) {
                sample.prefetch();
                samples.push(sample);
            }
        }
        cooked::decode(kernels.isa, samples.take(), poses.blocks, poses.unpacked);
        for (index, request) in
            requests.iter().enumerate().take(if only_streams { 0 } else { MOST_SAMPLES })
        {
            let ahead = requests.get(index + 1).map_or(&[][..], Request::frame_keys);
            let pose = &mut poses.blocks[request.start..][..request.groups * GROUP_BLOCKS];
            request.sample_the_rest(kernels, pose, ahead)?;
        }
        Ok(())
    }
}
