//! Evenly sampled clips. A frame holds, back to back, the blocks of only those channels of a
//! group of 8 joints that ever change.

use super::keys::{self, Curve, Key, Staged, first_block, width};
use crate::kernel::rig::curve::{Channel, SharedSlerp};
use crate::kernel::rig::transform::lerp;
use crate::layout::rig::fetch_lines;
use crate::layout::{Block, try_filled};
use crate::simd::{BLOCK, Isa, Lanes, dispatch};
use crate::skeleton::packed::{self, CHANNELS, Partial};
use crate::{Ends, ErrorKind, Interpolation, Quat, Result, Vec3};
use bytemuck::Zeroable;
use core::ops::Range;

/// A channel of a group that changes.
#[derive(Clone, Copy)]
struct Stream {
    channel: Channel,
    /// Its first block in a packed pose.
    place: u32,
}

#[derive(Clone)]
pub struct Frames {
    pub rate: f64,
    pub count: usize,
    interpolation: Interpolation,
    parts: usize,
    /// Rotations first, as in a frame.
    streams: Vec<Stream>,
    rotation_streams: usize,
    /// The groups up to the last whose translations change, and likewise for scales.
    reach: [usize; 2],
    unscaled: bool,
    /// The blocks of a packed pose that have no stream, among the rotations and within that reach.
    gaps: Vec<Range<usize>>,
    /// Blocks per part of a frame.
    stride: usize,
    blocks: Vec<Block>,
}

/// The keys that a clip is built from.
pub struct Source<'a> {
    pub joints: usize,
    pub count: usize,
    pub rate: f64,
    pub interpolation: Interpolation,
    pub ends: Ends,
    /// From (channel, joint, frame, part), for the parts that the user gives.
    pub entry: &'a dyn Fn(Channel, usize, usize, usize) -> Key,
}

impl Source<'_> {
    fn given_parts(&self) -> usize {
        if self.interpolation == Interpolation::GltfCubic { 3 } else { 1 }
    }

    /// Whether a track is one value, which [`Self::track`] need not be asked about.
    fn is_still(&self, channel: Channel, joint: usize) -> bool {
        let first = (self.entry)(channel, joint, 0, 0);
        let expected = |part| if part == 0 { first } else { [0.0; 4] };
        (0..self.count).all(|frame| {
            (0..self.given_parts())
                .all(|part| (self.entry)(channel, joint, frame, part) == expected(part))
        }) && packed::is_finite(&first)
    }

    fn track(&self, channel: Channel, joint: usize, entries: &mut [Key]) -> Result<()> {
        let parts = entries.len() / self.count;
        entries.fill([0.0; 4]);
        for (frame, key) in entries.chunks_mut(parts).enumerate() {
            for part in 0..self.given_parts() {
                key[part] = (self.entry)(channel, joint, frame, part);
            }
        }
        let curve = Curve { channel, interpolation: self.interpolation };
        keys::prepare(curve, entries, &|_| 1.0 / self.rate, self.ends == Ends::Loop)
            .map_err(|error| error.kind().at(joint))
    }

    fn group(&self, group: usize) -> Range<usize> {
        group * BLOCK..self.joints.min((group + 1) * BLOCK)
    }
}

const ALL_CHANNELS: [Channel; 3] = [Channel::Rotation, Channel::Translation, Channel::Scale];

/// The runs of blocks that do not change, among the first `groups` groups of each channel.
fn gaps(changing: &[(Channel, usize)], groups: [usize; 3], len: usize) -> Vec<Range<usize>> {
    let mut gaps: Vec<Range<usize>> = Vec::new();
    for (channel, groups) in ALL_CHANNELS.into_iter().zip(groups) {
        for group in (0..groups).filter(|&group| changing.binary_search(&(channel, group)).is_err())
        {
            let start = first_block(channel, group, len);
            match gaps.last_mut() {
                Some(gap) if gap.end == start => gap.end += width(channel),
                _ => gaps.push(start..start + width(channel)),
            }
        }
    }
    gaps
}

impl Frames {
    /// `still` is the first frame, packed.
    pub fn new(source: &Source<'_>, still: &[Block]) -> Result<Self> {
        let &Source { count, rate, interpolation, .. } = source;
        let (parts, groups) = (keys::parts(interpolation)?, still.len() / CHANNELS);
        let changing = ALL_CHANNELS
            .into_iter()
            .flat_map(|channel| (0..groups).map(move |group| (channel, group)))
            .filter(|&(channel, group)| {
                !source.group(group).all(|joint| source.is_still(channel, joint))
            });
        let entry_count = count.checked_mul(parts).ok_or(ErrorKind::SizeOverflow)?;
        let mut entries = try_filled([0.0; 4], entry_count)?;
        let changing: Vec<_> = changing.collect();
        let reach = [Channel::Translation, Channel::Scale].map(|wanted| {
            changing
                .iter()
                .rfind(|(channel, _)| *channel == wanted)
                .map_or(0, |(_, group)| group + 1)
        });
        let still_scales = &still[first_block(Channel::Scale, 0, still.len())..];
        let gaps = gaps(&changing, [groups, reach[0], reach[1]], still.len());
        let stride = changing.iter().map(|&(channel, _)| width(channel)).sum::<usize>();
        let len = entry_count.checked_mul(stride).ok_or(ErrorKind::SizeOverflow)?;
        let (mut blocks, mut streams, mut start) =
            (try_filled(Block::zeroed(), len)?, Vec::new(), 0);
        for (channel, group) in changing {
            let (place, width) = (first_block(channel, group, still.len()), width(channel));
            for frame in blocks.chunks_mut(parts * stride) {
                frame[start..][..width].copy_from_slice(&still[place..][..width]);
            }
            for joint in source.group(group) {
                source.track(channel, joint, &mut entries)?;
                for (part, entry) in blocks.chunks_mut(stride).zip(&entries) {
                    (0..width).for_each(|c| part[start + c].0[joint % BLOCK] = entry[c]);
                }
            }
            streams.push(Stream { channel, place: place as u32 });
            start += width;
        }
        let rotation_streams =
            streams.partition_point(|stream| stream.channel == Channel::Rotation);
        Ok(Self {
            rate,
            count,
            interpolation,
            parts,
            streams,
            rotation_streams,
            reach,
            unscaled: reach[1] == 0 && still_scales.iter().all(|block| block.0 == [1.0; BLOCK]),
            gaps,
            stride,
            blocks,
        })
    }

    /// The frame that starts the segment, and how far along it the time is.
    #[inline(always)]
    pub fn locate(&self, time: f64) -> (usize, f32) {
        let mut position = time * self.rate;
        if self.interpolation == Interpolation::Step {
            // A frame's time, rounded to a float, still selects that frame.
            position *= 1.0 + f64::from(f32::EPSILON);
        }
        let frame = (position as i64).min(self.count as i64 - 2).max(0);
        let t = (position - frame as f64).min(1.0);
        let before_next = self.interpolation == Interpolation::Step && t < 1.0;
        (frame as usize, if before_next { 0.0 } else { t as f32 })
    }

    #[inline(always)]
    fn part(&self, entry: usize) -> &[Block] {
        &self.blocks[entry * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn blocks_from(&self, frame: usize) -> &[Block] {
        &self.blocks[frame * self.parts * self.stride..]
    }

    #[inline(always)]
    pub fn is_linear(&self) -> bool {
        self.interpolation == Interpolation::Linear && self.count > 1
    }

    #[inline(always)]
    pub fn sample_linear<'a>(
        &self,
        isa: Isa,
        still: &'a [Block],
        frame: usize,
        t: f32,
        pose: &mut [Block],
        ahead: &[Block],
    ) -> Partial<'a> {
        for gap in &self.gaps {
            pose[gap.clone()].copy_from_slice(&still[gap.clone()]);
        }
        dispatch!(isa, L => self.interpolate::<L>(frame, t, pose, ahead));
        Partial { written: self.reach, still, unscaled: self.unscaled }
    }

    #[inline(always)]
    fn interpolate<L: Lanes>(&self, frame: usize, t: f32, pose: &mut [Block], ahead: &[Block]) {
        // Fetching what is in use anyway is cheaper than asking whether to fetch.
        let ahead = if ahead.is_empty() { self.part(frame) } else { ahead };
        let (slerp, mut fetched) = (SharedSlerp::<L>::new(t), 0);
        let (turning, moving) = self.streams.split_at(self.rotation_streams);
        let (a_turns, a_moves) = self.part(frame).split_at(4 * turning.len());
        let (b_turns, b_moves) = self.part(frame + 1).split_at(4 * turning.len());
        for ((a, b), stream) in
            a_turns.as_chunks::<4>().0.iter().zip(b_turns.as_chunks::<4>().0).zip(turning)
        {
            fetch_lines(ahead, fetched, 4);
            fetched += 4;
            let out = &mut pose[stream.place as usize..][..4];
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let (a, b) = (Block::load::<Quat, L>(a, lane), Block::load::<Quat, L>(b, lane));
                Block::store::<Quat, L>(out, lane, slerp.between(a, b));
            }
        }
        for ((a, b), stream) in
            a_moves.as_chunks::<3>().0.iter().zip(b_moves.as_chunks::<3>().0).zip(moving)
        {
            fetch_lines(ahead, fetched, 3);
            fetched += 3;
            let out = &mut pose[stream.place as usize..][..3];
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let (a, b) = (Block::load::<Vec3, L>(a, lane), Block::load::<Vec3, L>(b, lane));
                Block::store::<Vec3, L>(out, lane, lerp(a, b, slerp.t));
            }
        }
    }

    #[inline(never)]
    pub fn sample_any(
        &self,
        isa: Isa,
        frame: usize,
        t: f32,
        moving: bool,
        pose: &mut [Block],
        mut velocities: Option<&mut [Block]>,
    ) {
        let duration = if moving && self.count > 1 { (1.0 / self.rate) as f32 } else { 0.0 };
        let mut staged =
            Staged { t: Block([t; BLOCK]), duration: Block([duration; BLOCK]), ..Staged::zeroed() };
        let parts = keys::segment_entries(self.parts, self.count > 1)
            .map(|entry| self.part(frame * self.parts + entry));
        let mut start = 0;
        for &Stream { channel, place } in &self.streams {
            let (place, width) = (place as usize, width(channel));
            for (entry, part) in staged.entries.iter_mut().zip(parts) {
                entry[..3].copy_from_slice(&part[start..][..3]);
                entry[3] = part[start + width - 1];
            }
            staged.evaluate(
                isa,
                Curve { channel, interpolation: self.interpolation },
                velocities.is_some(),
            );
            pose[place..][..3].copy_from_slice(&staged.value[..3]);
            pose[place + width - 1] = staged.value[width - 1];
            if let Some(velocities) = &mut velocities {
                velocities[place..][..3].copy_from_slice(&staged.velocity);
            }
            start += width;
        }
    }
}
