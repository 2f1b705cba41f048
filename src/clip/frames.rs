//! Evenly sampled clips. A frame holds, back to back, the blocks of only those channels of a
//! group of 8 joints that ever change.

use super::entries::{self, Entries};
use crate::kernel::curve::SharedSlerp;
use crate::kernel::transform::lerp;
use crate::pose::{self, Channel, Partial};
use crate::simd::{BLOCK, Isa, Lanes, dispatch, lane_starts, prefetch};
use crate::track::{EvenKeys, Key, Moment, Playhead, Quantity, Segments};
use crate::types::{try_extend, try_filled};
use crate::view::{Block, Components};
use crate::{Ends, ErrorKind, Interpolation, Kernels, Quat, Result, Value, Vec3, View, ViewMut};
use bytemuck::Zeroable;
use core::ops::Range;

/// Adjacent groups of joints in which a channel changes.
#[derive(Clone)]
struct Changing {
    channel: Channel,
    /// Their blocks in a pose.
    blocks: Range<usize>,
}

#[derive(Clone)]
pub struct Frames {
    keys: EvenKeys,
    interpolation: Interpolation,
    per_key: usize,
    /// In the order of a frame.
    changing: Vec<Changing>,
    /// The groups up to the last whose translations change, and likewise for scales.
    reach: [usize; 2],
    unscaled: bool,
    /// The blocks of a pose that do not change, among the rotations and within that reach.
    gaps: Vec<Range<usize>>,
    /// Blocks per entry of a frame.
    stride: usize,
    blocks: Vec<Block>,
}

/// The keys that a clip is built from.
pub struct GivenFrames<'a> {
    pub joints: usize,
    pub keys: EvenKeys,
    pub interpolation: Interpolation,
    pub ends: Ends,
    /// From (channel, joint, frame, entry), for the entries that the user gives.
    pub entry: &'a dyn Fn(Channel, usize, usize, usize) -> Key,
}

impl GivenFrames<'_> {
    fn given_entries(&self) -> usize {
        if self.interpolation == Interpolation::GltfCubic { 3 } else { 1 }
    }

    /// Whether a track is one value, which [`Self::track`] need not be asked about.
    fn is_still(&self, channel: Channel, joint: usize) -> bool {
        let first = (self.entry)(channel, joint, 0, 0);
        let expected = |entry| if entry == 0 { first } else { Key::zeroed() };
        (0..self.keys.count).all(|frame| {
            (0..self.given_entries())
                .all(|entry| (self.entry)(channel, joint, frame, entry) == expected(entry))
        }) && first.all_finite()
    }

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

/// Lengthens the last of some runs of blocks if `more` follows it, and says whether it did.
fn joined(last: Option<&mut Range<usize>>, more: &Range<usize>) -> bool {
    last.filter(|last| last.end == more.start).map(|last| last.end = more.end).is_some()
}

impl Frames {
    /// `still` is the first frame, in blocks.
    pub fn new(given: &GivenFrames<'_>, still: &[Block]) -> Result<Self> {
        let &GivenFrames { keys, interpolation, .. } = given;
        let (per_key, groups) =
            (entries::per_key(interpolation)?, still.len() / pose::GROUP_BLOCKS);
        let entry_count = keys.count.checked_mul(per_key).ok_or(ErrorKind::SizeOverflow)?;
        let mut entries = try_filled(Key::zeroed(), entry_count)?;
        let (mut moves, mut reach) = (try_filled([false; 3], groups)?, [groups, 0, 0]);
        let (mut changing, mut gaps) = (Vec::<Changing>::new(), Vec::new());
        for channel in Channel::ALL {
            let own = channel as usize;
            for (group, moves) in moves.iter_mut().enumerate() {
                moves[own] = !given.joints_of(group).all(|joint| given.is_still(channel, joint));
                reach[own] = if moves[own] { reach[own].max(group + 1) } else { reach[own] };
            }
            for (group, moves) in moves[..reach[own]].iter().enumerate() {
                let blocks = channel.blocks(group, groups);
                let last = changing.last_mut().filter(|last| last.channel == channel);
                if moves[own] && !joined(last.map(|last| &mut last.blocks), &blocks) {
                    try_extend(&mut changing, [Changing { channel, blocks }].into_iter())?;
                } else if !moves[own] && !joined(gaps.last_mut(), &blocks) {
                    try_extend(&mut gaps, [blocks].into_iter())?;
                }
            }
        }

        let stride = changing.iter().map(|run| run.blocks.len()).sum::<usize>();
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
        let still_scales = &still[Channel::Scale.blocks(0, groups).start..];
        let unscaled = reach[2] == 0 && still_scales.iter().all(|block| block.0 == [1.0; BLOCK]);
        Ok(Self {
            keys,
            interpolation,
            per_key,
            changing,
            reach: [reach[1], reach[2]],
            unscaled,
            gaps,
            stride,
            blocks,
        })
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

    /// The quickest way, for linear frames. Meanwhile it fetches `ahead`.
    #[inline(always)]
    pub fn sample_linear<'a>(
        &self,
        isa: Isa,
        still: &'a [Block],
        moment: Moment,
        pose: &mut [Block],
        ahead: &[Block],
    ) -> Partial<'a> {
        for gap in &self.gaps {
            pose[gap.clone()].copy_from_slice(&still[gap.clone()]);
        }
        dispatch!(isa, L => self.interpolate::<L>(moment, pose, ahead));
        Partial { written: self.reach, still, unscaled: self.unscaled }
    }

    #[inline(always)]
    fn interpolate<L: Lanes>(
        &self,
        Moment { key, t, .. }: Moment,
        pose: &mut [Block],
        ahead: &[Block],
    ) {
        let (slerp, mut a, mut b) =
            (SharedSlerp::<L>::new(t), self.entry(key), self.entry(key + 1));
        // Fetching what is in use anyway is cheaper than asking whether to fetch.
        let mut ahead = if ahead.is_empty() { a } else { ahead }.as_ptr();
        for Changing { channel, blocks } in &self.changing {
            let out = &mut pose[blocks.clone()];
            if *channel == Channel::Rotation {
                between::<Quat, 4, L>(
                    out,
                    [a, b],
                    &mut ahead,
                    #[inline(always)]
                    |a, b| slerp.between(a, b),
                );
            } else {
                between::<Vec3, 3, L>(
                    out,
                    [a, b],
                    &mut ahead,
                    #[inline(always)]
                    |a, b| lerp(a, b, slerp.t),
                );
            }
            (a, b) = (&a[out.len()..], &b[out.len()..]);
        }
    }

    /// Overwrites the channels that change. `velocities` has a pose's blocks too.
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
        for &Changing { channel, ref blocks } in &self.changing {
            let entries =
                Entries { channel, interpolation: self.interpolation, per_key: self.per_key };
            let keys = entries.of_segment(self.keys.count > 1);
            let keys = keys.map(|entry| {
                &self.entry(moment.key * self.per_key + entry)[start..][..blocks.len()]
            });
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
            start += blocks.len();
        }
        Ok(())
    }
}

fn segments<'a, T: Value>(
    keys: [&'a [Block]; 4],
    t: &'a f32,
    duration: &'a f32,
) -> Segments<'a, T> {
    let [start, a, b, end] = keys.map(View::of_blocks);
    Segments {
        keys: [a, b],
        others: [start, end],
        t: View::one(t),
        durations: [View::one(duration); 3],
    }
}

/// Fills the groups of `out`, which have `N` blocks each, from those of two frames. It fetches
/// twice as many blocks from `ahead`, which are the two frames of a later sample.
#[inline(always)]
fn between<T: Value, const N: usize, L: Lanes>(
    out: &mut [Block],
    [a, b]: [&[Block]; 2],
    ahead: &mut *const Block,
    interpolate: impl Fn(T::Lanes<L>, T::Lanes<L>) -> T::Lanes<L>,
) {
    let keys = a.as_chunks::<N>().0.iter().zip(b.as_chunks::<N>().0);
    for (out, (a, b)) in out.as_chunks_mut::<N>().0.iter_mut().zip(keys) {
        for _ in 0..N {
            prefetch(*ahead);
            *ahead = ahead.wrapping_add(2);
        }
        for lane in lane_starts::<L>(BLOCK) {
            Block::store::<T, L>(
                out,
                lane,
                interpolate(Block::load::<T, L>(a, lane), Block::load::<T, L>(b, lane)),
            );
        }
    }
}
