//! Evenly sampled clips. A frame holds, back to back, the blocks of only those channels of a
//! group of 8 joints that ever change.

use super::Cursor;
use super::keys::{self, Curve, Key, Staged, first_block, width};
use crate::kernel::rig::curve::{Channel, SharedSlerp};
use crate::kernel::rig::transform::lerp;
use crate::layout::rig::fetch_lines;
use crate::layout::{Block, try_filled};
use crate::simd::{BLOCK, Isa, Lanes, dispatch};
use crate::skeleton::packed::{self, CHANNELS};
use crate::{Ends, ErrorKind, Interpolation, Quat, Result, Vec3};
use bytemuck::Zeroable;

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

    fn group(&self, group: usize) -> core::ops::Range<usize> {
        group * BLOCK..self.joints.min((group + 1) * BLOCK)
    }
}

impl Frames {
    /// `still` is the first frame, packed.
    pub fn new(source: &Source<'_>, still: &[Block]) -> Result<Self> {
        let &Source { count, rate, interpolation, .. } = source;
        let (parts, groups) = (keys::parts(interpolation)?, still.len() / CHANNELS);
        let changing = [Channel::Rotation, Channel::Translation, Channel::Scale]
            .into_iter()
            .flat_map(|channel| (0..groups).map(move |group| (channel, group)))
            .filter(|&(channel, group)| {
                !source.group(group).all(|joint| source.is_still(channel, joint))
            });
        let entry_count = count.checked_mul(parts).ok_or(ErrorKind::SizeOverflow)?;
        let mut entries = try_filled([0.0; 4], entry_count)?;
        let changing: Vec<_> = changing.collect();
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
        Ok(Self { rate, count, interpolation, parts, streams, rotation_streams, stride, blocks })
    }

    /// The frame that starts the segment, and how far along it the time is.
    #[inline]
    fn locate(&self, time: f64) -> (usize, f32) {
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

    /// The memory that [`Self::sample`] will read.
    #[inline]
    pub fn blocks_at(&self, time: f64) -> &[Block] {
        let len = self.parts * self.stride;
        let from = &self.blocks[self.locate(time).0 * len..];
        &from[..from.len().min(2 * len)]
    }

    #[inline]
    pub fn sample(
        &self,
        isa: Isa,
        still: &[Block],
        cursor: Cursor,
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
        ahead: &[Block],
    ) {
        let (frame, t) = self.locate(cursor.time);
        let linear = self.interpolation == Interpolation::Linear && self.count > 1;
        if !linear || velocities.is_some() {
            pose.copy_from_slice(still);
            self.sample_any(isa, frame, t, cursor.moving, pose, velocities);
        }
        if linear {
            dispatch!(isa, L => self.sample_linear::<L>(still, frame, t, pose, ahead));
        }
    }

    #[inline(always)]
    fn sample_linear<L: Lanes>(
        &self,
        still: &[Block],
        frame: usize,
        t: f32,
        pose: &mut [Block],
        ahead: &[Block],
    ) {
        // Fetching what is in use anyway is cheaper than asking whether to fetch.
        let ahead = if ahead.is_empty() { self.part(frame) } else { ahead };
        let all_turn = self.rotation_streams * CHANNELS == still.len();
        let covered = if all_turn { 4 * self.rotation_streams } else { 0 };
        pose[covered..].copy_from_slice(&still[covered..]);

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
    fn sample_any(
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
