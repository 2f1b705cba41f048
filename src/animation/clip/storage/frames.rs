//! Clips whose keys are evenly spaced frames.
//!
//! Joints are stored in groups of 8. A frame holds, back to back, the blocks of only those channels
//! of a group that ever change. The other channels come from the clip's `still` pose.

use super::entries::{self, Entries};
use crate::animation::kernel::transform::lerp;
use crate::animation::pose::{Channel, GROUP_BLOCKS};
use crate::animation::run::steps;
use crate::kernel::curve::SharedSlerp;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, Isa, Moves, dispatch_any_width, each, prefetch};
use crate::track::{EvenKeys, Key, Moment, Playhead, Quantity, Segments};
use crate::types::{try_extend, try_filled};
use crate::view::{Block, Components};
use crate::{Ends, ErrorKind, Interpolation, Kernels, Quat, Result, Value, Vec3, View, ViewMut};
use alloc::vec::Vec;
use bytemuck::Zeroable;
use core::ops::Range;

/// One channel of a run of adjacent groups of joints.
#[derive(Clone)]
struct Run {
    channel: Channel,
    groups: Range<usize>,
}

impl Run {
    #[inline(always)]
    fn block_count(&self) -> usize {
        self.groups.len() * self.channel.width()
    }

    /// Where the run's blocks are in a pose of `groups` groups. Groups beyond the pose are left
    /// out.
    #[inline(always)]
    fn blocks(&self, groups: usize) -> Range<usize> {
        let start = |group: usize| self.channel.blocks(group.min(groups), groups).start;
        start(self.groups.start)..start(self.groups.end)
    }

    /// Extends the last of `runs` if the group comes straight after it, and otherwise starts a new
    /// run.
    fn push(runs: &mut Vec<Self>, channel: Channel, group: usize) -> Result<()> {
        match runs.last_mut().filter(|last| (last.channel, last.groups.end) == (channel, group)) {
            Some(last) => last.groups.end += 1,
            None => try_extend(runs, [Self { channel, groups: group..group + 1 }].into_iter())?,
        }
        Ok(())
    }
}

#[derive(Clone)]
pub struct Frames {
    keys: EvenKeys,
    interpolation: Interpolation,
    per_key: usize,
    /// The runs that change, in the order in which a frame stores them.
    changing: Vec<Run>,
    /// Whether every scale is always 1.
    unscaled: bool,
    /// The runs that do not change but that linear sampling must still write: all but the scales of
    /// a clip that is `unscaled`.
    gaps: Vec<Run>,
    /// The number of blocks in one entry of a frame. A frame has `per_key` entries.
    stride: usize,
    blocks: Vec<Block>,
}

/// The keys that a clip is built from.
pub struct GivenFrames<'a> {
    pub joints: usize,
    pub keys: EvenKeys,
    pub interpolation: Interpolation,
    pub ends: Ends,
    /// `entry(channel, joint, frame, entry)` reads one of the entries that the caller gave.
    pub entry: &'a dyn Fn(Channel, usize, usize, usize) -> Key,
}

impl GivenFrames<'_> {
    fn given_entries(&self) -> usize {
        if self.interpolation == Interpolation::GltfCubic { 3 } else { 1 }
    }

    /// Whether one channel of a joint has the same valid value in every frame, with no tangents.
    fn is_still(&self, channel: Channel, joint: usize) -> bool {
        let first = (self.entry)(channel, joint, 0, 0);
        let expected = |entry| if entry == 0 { first } else { Key::zeroed() };
        (0..self.keys.count).all(|frame| {
            (0..self.given_entries())
                .all(|entry| (self.entry)(channel, joint, frame, entry) == expected(entry))
        }) && first.all_finite()
            && !(channel == Channel::Rotation && entries::is_lost(first))
    }

    /// Fills `entries` with the prepared entries of one channel of a joint. An error names the
    /// joint.
    fn track(&self, channel: Channel, joint: usize, entries: &mut [Key]) -> Result<()> {
        let per_key = entries.len() / self.keys.count;
        entries.fill(Key::zeroed());
        for (frame, key) in entries.chunks_mut(per_key).enumerate() {
            for entry in 0..self.given_entries() {
                key[entry] = (self.entry)(channel, joint, frame, entry);
            }
        }
        Entries { channel, interpolation: self.interpolation, per_key }
            .prepare(entries, &|_| 1.0 / self.keys.rate, self.ends == Ends::Loop)
            .map_err(|error| error.kind().at(joint))
    }

    fn joints_of(&self, group: usize) -> Range<usize> {
        group * BLOCK..self.joints.min((group + 1) * BLOCK)
    }
}

impl Frames {
    /// Stores the channels that change. `still` is the first frame, as a pose in blocks.
    pub fn new(given: &GivenFrames<'_>, still: &[Block]) -> Result<Self> {
        let &GivenFrames { keys, interpolation, .. } = given;
        let (per_key, groups) = (entries::per_key(interpolation)?, still.len() / GROUP_BLOCKS);
        let entry_count = keys.count.checked_mul(per_key).ok_or(ErrorKind::SizeOverflow)?;
        let mut entries = try_filled(Key::zeroed(), entry_count)?;
        let mut moves = try_filled([false; 3], groups)?;
        for (group, moves) in moves.iter_mut().enumerate() {
            *moves = Channel::ALL
                .map(|own| !given.joints_of(group).all(|joint| given.is_still(own, joint)));
        }
        let still_scales = &still[Channel::Scale.blocks(0, groups).start..];
        let unscaled = moves.iter().all(|moves| !moves[Channel::Scale as usize])
            && still_scales.iter().all(|block| *block == Block::ONE);
        let (mut changing, mut gaps) = (Vec::new(), Vec::new());
        for channel in Channel::ALL.into_iter().filter(|&own| !(unscaled && own == Channel::Scale))
        {
            for (group, moves) in moves.iter().enumerate() {
                Run::push(
                    if moves[channel as usize] { &mut changing } else { &mut gaps },
                    channel,
                    group,
                )?;
            }
        }

        let stride = changing.iter().map(Run::block_count).sum::<usize>();
        let len = entry_count.checked_mul(stride).ok_or(ErrorKind::SizeOverflow)?;
        let (mut blocks, mut start) = (try_filled(Block::ZERO, len)?, 0);
        for channel in Channel::ALL {
            for group in (0..groups).filter(|&group| moves[group][channel as usize]) {
                let width = channel.width();
                for frame in blocks.chunks_mut(per_key * stride) {
                    frame[start..][..width].copy_from_slice(&still[channel.blocks(group, groups)]);
                }
                for joint in given.joints_of(group) {
                    given.track(channel, joint, &mut entries)?;
                    for (stored, entry) in blocks.chunks_mut(stride).zip(&entries) {
                        (0..width)
                            .for_each(|c| stored[start + c].0[joint % BLOCK] = entry.floats()[c]);
                    }
                }
                start += width;
            }
        }
        Ok(Self { keys, interpolation, per_key, changing, unscaled, gaps, stride, blocks })
    }

    /// The bytes of heap memory that the frames take.
    pub fn size(&self) -> usize {
        size_of_val(&self.changing[..])
            + size_of_val(&self.gaps[..])
            + size_of_val(&self.blocks[..])
    }

    #[inline(always)]
    pub fn timing(&self) -> (EvenKeys, Interpolation) {
        (self.keys, self.interpolation)
    }

    #[inline(always)]
    pub fn locate(&self, playhead: Playhead) -> Moment {
        self.keys.locate(playhead, self.interpolation == Interpolation::Step)
    }

    #[inline(always)]
    fn entry(&self, index: usize) -> &[Block] {
        &self.blocks[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn blocks_from(&self, frame: usize) -> &[Block] {
        &self.blocks[frame * self.per_key * self.stride..]
    }

    #[inline(always)]
    pub fn is_linear(&self) -> bool {
        self.interpolation == Interpolation::Linear && self.keys.count > 1
    }

    pub fn is_still(&self) -> bool {
        self.changing.is_empty()
    }

    /// Each channel that the frames store, for each of the clip's `joints`: the joint, its kind of
    /// entries, and a reader of those.
    #[cfg(feature = "cook")]
    pub fn channels(
        &self,
        joints: usize,
    ) -> impl Iterator<Item = (usize, Entries, impl Fn(usize) -> Key)> {
        let (&Self { interpolation, per_key, .. }, mut next) = (self, 0);
        self.changing.iter().flat_map(move |run| {
            let (start, channel, first) = (next, run.channel, run.groups.start);
            next += run.block_count();
            (first * BLOCK..joints.min(run.groups.end * BLOCK)).map(move |joint| {
                let entry = move |index: usize| {
                    let blocks =
                        &self.entry(index)[start + (joint / BLOCK - first) * channel.width()..];
                    let float =
                        |c: usize| blocks[..channel.width()].get(c).map(|own| own.0[joint % BLOCK]);
                    Key::from(core::array::from_fn::<_, 4, _>(|c| float(c).unwrap_or(0.0)))
                };
                (joint, Entries { channel, interpolation, per_key }, entry)
            })
        })
    }

    /// Whether [`Self::sample_linear`] writes no scales, because they are all 1.
    #[inline(always)]
    pub fn leaves_out_scales(&self) -> bool {
        self.unscaled && self.is_linear()
    }

    /// Samples linear frames, which is the quickest kind of sampling. Meanwhile it prefetches
    /// `ahead`, the keys of a later sample. The pose may have fewer groups than the clip.
    #[inline(never)]
    pub fn sample_linear(
        &self,
        isa: Isa,
        still: &[Block],
        Moment { key, t, .. }: Moment,
        pose: &mut [Block],
        ahead: &[Block],
    ) {
        for gap in &self.gaps {
            let (to, from) =
                (gap.blocks(pose.len() / GROUP_BLOCKS), gap.blocks(still.len() / GROUP_BLOCKS));
            pose[to.clone()].copy_from_slice(&still[from][..to.len()]);
        }
        dispatch_any_width!(isa, L => self.interpolate::<L>((key, t), pose, ahead));
    }

    #[inline(always)]
    fn interpolate<L: Moves>(&self, (key, t): (usize, f32), pose: &mut [Block], ahead: &[Block]) {
        let (slerp, mut a, mut b) =
            (SharedSlerp::new(L::splat(t)), self.entry(key), self.entry(key + 1));
        // With nothing to prefetch, prefetch the current keys. That is cheaper than a branch in the
        // loop.
        let mut ahead = if ahead.is_empty() { a } else { ahead }.as_ptr();
        let groups = pose.len() / GROUP_BLOCKS;
        for run in &self.changing {
            let (out, both_ahead) =
                (&mut pose[run.blocks(groups)], [ahead, ahead.wrapping_add(self.stride)]);
            if run.channel == Channel::Rotation {
                between::<4, L>(
                    out,
                    [a, b],
                    both_ahead,
                    #[inline(always)]
                    |a, b| {
                        slerp
                            .between(Quaternion::from_array(a), Quaternion::from_array(b))
                            .to_array()
                    },
                );
            } else {
                between::<3, L>(
                    out,
                    [a, b],
                    both_ahead,
                    #[inline(always)]
                    |a, b| lerp(Vector::from_array(a), Vector::from_array(b), slerp.t).to_array(),
                );
            }
            let done = run.block_count();
            (a, b, ahead) = (&a[done..], &b[done..], ahead.wrapping_add(done));
        }
    }

    /// Overwrites the channels that change, for any interpolation. `velocities` has the shape of a
    /// pose too. The pose may have fewer groups than the clip.
    #[inline(never)]
    pub fn sample(
        &self,
        kernels: Kernels,
        moment: Moment,
        pose: &mut [Block],
        mut velocities: Option<&mut [Block]>,
    ) -> Result<()> {
        let (duration, mut start) =
            (if moment.moving { (1.0 / self.keys.rate) as f32 } else { 0.0 }, 0);
        for run in &self.changing {
            let (channel, blocks) = (run.channel, run.blocks(pose.len() / GROUP_BLOCKS));
            let entries =
                Entries { channel, interpolation: self.interpolation, per_key: self.per_key };
            let keys = entries.of_segment(self.keys.count > 1);
            let keys = each!(4, |i| &self.entry(moment.key * self.per_key + keys[i])[start..]
                [..blocks.len()]);
            let (out, curve, width) = (&mut pose[blocks.clone()], entries.curve(), channel.width());
            let rates = velocities
                .as_deref_mut()
                .map(|all| ViewMut::of_blocks(&mut all[blocks.clone()], width));
            if let Quantity::Rotation(form) = curve.quantity {
                segments::<Quat>(keys, &moment.t, &duration).evaluate(
                    kernels,
                    ViewMut::of_blocks(out, width),
                    rates,
                    curve.interpolation,
                    form,
                )?;
            } else {
                segments::<Vec3>(keys, &moment.t, &duration).evaluate(
                    kernels,
                    ViewMut::of_blocks(out, width),
                    rates,
                    curve.interpolation,
                    curve.quantity.space(),
                )?;
            }
            start += run.block_count();
        }
        Ok(())
    }
}

#[inline(always)]
fn segments<'a, T: Value>(
    keys: [&'a [Block]; 4],
    t: &'a f32,
    duration: &'a f32,
) -> Segments<'a, T> {
    let [start, a, b, end] = each!(4, |i| View::of_blocks(keys[i]));
    Segments {
        keys: [a, b],
        others: [start, end],
        t: View::one(t),
        durations: [View::one(duration); 3],
    }
}

/// Interpolates two frames into `out`, whose groups have `N` blocks each. It prefetches the same
/// number of blocks from each of `ahead`, the two frames of a later sample.
#[inline(always)]
fn between<const N: usize, L: Moves>(
    out: &mut [Block],
    frames: [&[Block]; 2],
    ahead: [*const Block; 2],
    interpolate: impl Fn([L; N], [L; N]) -> [L; N],
) {
    let out = out.as_chunks_mut::<N>().0;
    let [a, b] = each!(2, |frame| &frames[frame].as_chunks::<N>().0[..out.len()]);
    for step in steps::<L>(out.len()) {
        for frame in ahead {
            for line in 0..2 * L::WIDTH.div_ceil(BLOCK) {
                prefetch(frame.wrapping_add(step.first_joint() / BLOCK * N + 2 * line));
            }
        }
        step.store(out, interpolate(step.load(a), step.load(b)));
    }
}
