//! Clips whose tracks have their own key times. Tracks of one kind are evaluated together.

use super::entries::{self, Entries};
use super::length::fills_loop;
use crate::animation::clip::Track;
use crate::animation::pose::{Channel, GROUP_BLOCKS};
use crate::simd::{BLOCK, each};
use crate::track::{Around, Key, Moment, Playhead, SegmentBatch, Span, Timeline, check_key_times};
use crate::types::{sort_by, try_extend, try_filled};
use crate::view::{Block, Components};
use crate::{ErrorKind, Interpolation, Kernels, Result};
use bytemuck::Zeroable;

#[derive(Clone, Copy)]
struct StoredTrack {
    entries: Entries,
    joint: usize,
    keys: usize,
    first_time: usize,
    first_entry: usize,
}

#[derive(Clone, Default)]
pub struct Tracks {
    /// Sorted by their kind of entries, and then by their group of joints.
    tracks: Vec<StoredTrack>,
    /// The key times of all tracks. Consecutive tracks with the same times share them, so one
    /// search serves both.
    times: Vec<f64>,
    entries: Vec<Key>,
}

/// A track as it is stored.
#[cfg_attr(not(feature = "cook"), allow(dead_code))]
pub struct TrackKeys<'a> {
    pub joint: usize,
    pub entries: Entries,
    pub times: &'a [f64],
    /// The entries of each key.
    pub values: &'a [Key],
}

impl TrackKeys<'_> {
    /// Whether any key differs from the first, or has a tangent.
    pub fn moves(&self) -> bool {
        let still =
            |entry| if entry % self.entries.per_key == 0 { self.values[0] } else { Key::zeroed() };
        (0..self.values.len()).any(|entry| self.values[entry] != still(entry))
    }
}

impl Tracks {
    /// Checks and stores the caller's tracks. An error names the track at fault.
    pub fn new(tracks: &[Track<'_>], joints: usize, span: &Span) -> Result<Self> {
        let (mut all, mut taken) = (Self::default(), try_filled([false; 3], joints)?);
        for (index, track) in tracks.iter().enumerate() {
            let channels =
                taken.get_mut(track.joint).ok_or(ErrorKind::IndexOutOfRange.at(index))?;
            if core::mem::replace(&mut channels[track.keys.channel() as usize], true) {
                return Err(ErrorKind::InvalidOption.at(index));
            }
            all.push(track, span).map_err(|error| error.kind().at(index))?;
        }
        let place = |&StoredTrack { entries, joint, .. }: &StoredTrack| {
            (entries.channel, entries.interpolation as u8, joint / BLOCK)
        };
        sort_by(&mut all.tracks, |a, b| place(a).cmp(&place(b)))?;
        Ok(all)
    }

    fn push(&mut self, track: &Track<'_>, span: &Span) -> Result<()> {
        let (channel, interpolation) = (track.keys.channel(), track.interpolation);
        let (per_key, keys) = (entries::per_key(interpolation)?, track.key_count());
        ErrorKind::Empty.unless(keys > 0)?;
        let len = keys.checked_mul(per_key).ok_or(ErrorKind::SizeOverflow)?;
        let cubic = interpolation == Interpolation::GltfCubic;
        track.keys.expect_len(if cubic { len } else { keys })?;

        let times = (0..keys).map(|key| track.time(key));
        check_key_times(times.clone())?;
        let previous = self
            .tracks
            .last()
            .filter(|last| times.clone().eq(self.times[last.first_time..].iter().copied()));
        let first_time = previous.map_or(self.times.len(), |last| last.first_time);
        if previous.is_none() {
            try_extend(&mut self.times, times)?;
        }

        let first_entry = self.entries.len();
        let entry = |entry: usize| match (entry / per_key, entry % per_key) {
            (key, part) if cubic || part == 0 => track.keys.get(track.index(key, part)),
            _ => Key::zeroed(),
        };
        try_extend(&mut self.entries, (0..len).map(entry))?;
        let times = &self.times[first_time..];
        let (entries, loops) = (
            Entries { channel, interpolation, per_key },
            fills_loop(span, [times[0], times[keys - 1]]),
        );
        entries.prepare(
            &mut self.entries[first_entry..],
            &|key| times[key + 1] - times[key],
            loops,
        )?;

        let joint = track.joint;
        try_extend(
            &mut self.tracks,
            [StoredTrack { entries, joint, keys, first_time, first_entry }].into_iter(),
        )
    }

    /// The bytes of heap memory that the tracks take.
    pub fn size(&self) -> usize {
        size_of_val(&self.tracks[..])
            + size_of_val(&self.times[..])
            + size_of_val(&self.entries[..])
    }

    pub fn keys(&self) -> impl Iterator<Item = TrackKeys<'_>> {
        self.tracks.iter().map(|track| TrackKeys {
            joint: track.joint,
            entries: track.entries,
            times: &self.times[track.first_time..][..track.keys],
            values: &self.entries[track.first_entry..][..track.keys * track.entries.per_key],
        })
    }

    /// Where a time is on a track, and the duration of that segment.
    fn locate(&self, track: &StoredTrack, playhead: Playhead) -> (Moment, f32) {
        let times = &self.times[track.first_time..][..track.keys];
        let timeline = Timeline { time: |key: usize| times[key], keys: track.keys };
        let moment = match track.entries.interpolation {
            Interpolation::Step => timeline.locate_step(playhead, usize::MAX),
            _ => timeline.locate(playhead, usize::MAX),
        };
        (moment, if moment.moving { timeline.duration(moment.key) as f32 } else { 0.0 })
    }

    /// For the first track of a channel, the time of the last key that it has stepped to. It is
    /// `None` while the track is still on its first key.
    pub fn last_step(&self, channel: Channel, playhead: Playhead) -> Option<f64> {
        let track = self.tracks.iter().find(|track| track.entries.channel == channel)?;
        let key = self.locate(track, playhead).0.held_key();
        (key > 0).then(|| self.times[track.first_time + key])
    }

    /// Overwrites the channels that have tracks. `velocities` has the shape of a pose too, and must
    /// start as zeros.
    pub fn sample(
        &self,
        kernels: Kernels,
        playhead: Playhead,
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) -> Result<()> {
        // A clamped clip can stop partway along a cubic segment. Its velocities are then 0, but its
        // value still depends on the tangents, so the segment is evaluated as if it were moving.
        let mut velocities = velocities.filter(|_| playhead.moving);
        let playhead = Playhead { moving: true, ..playhead };
        // This has its own `let`, since building it in a tuple would take its stack space twice.
        let mut batch = SegmentBatch::new();
        let mut searched = None;
        let groups = pose.len() / GROUP_BLOCKS;
        let alike = self.tracks.chunk_by(|a, b| a.entries == b.entries);
        let alike = alike.map(|all| &all[..all.partition_point(|own| own.joint / BLOCK < groups)]);
        for tracks in alike.flat_map(|alike| alike.chunks(SegmentBatch::CAPACITY)) {
            let entries = tracks[0].entries;
            for (index, track) in tracks.iter().enumerate() {
                let search = (track.first_time, entries.interpolation == Interpolation::Step);
                let known = searched.filter(|&(done, _)| done == search);
                let (_, (moment, duration)) = *searched
                    .insert(known.unwrap_or_else(|| (search, self.locate(track, playhead))));
                let from = &self.entries[track.first_entry + moment.key * entries.per_key..];
                let places = entries.of_segment(track.keys > 1);
                let keys = each!(4, |i| from[places[i]]);
                batch.set(index, moment, Around { keys, durations: [duration; 3] });
            }
            batch.evaluate(kernels, entries.curve(), tracks.len(), velocities.is_some())?;
            for (index, track) in tracks.iter().enumerate() {
                let place = entries.channel.blocks(track.joint / BLOCK, groups).start;
                let put = |blocks: &mut [Block], floats: &[f32]| {
                    for (block, &float) in blocks[place..].iter_mut().zip(floats) {
                        block.0[track.joint % BLOCK] = float;
                    }
                };
                put(pose, &batch.values[index].floats()[..entries.channel.width()]);
                if let Some(velocities) = &mut velocities {
                    put(velocities, batch.velocities[index].floats());
                }
            }
        }
        Ok(())
    }
}
