//! Clips whose tracks have their own key times. Tracks of one kind are evaluated together.

use super::entries::{self, Entries};
use super::keyed::{Keyed, sample_tracks};
use super::length::fills_loop;
use crate::animation::clip::Track;
use crate::animation::pose::{Channel, GROUP_BLOCKS};
use crate::simd::BLOCK;
use crate::track::{Key, Playhead, Span, check_key_times};
use crate::types::{sort_by, try_extend, try_filled};
use crate::view::Block;
use crate::{ErrorKind, Interpolation, Kernels, Result};
use alloc::vec::Vec;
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
#[derive(Clone, Copy)]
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

impl Keyed for TrackKeys<'_> {
    fn joint(&self) -> usize {
        self.joint
    }

    fn entries(&self) -> Entries {
        self.entries
    }

    fn key_count(&self) -> usize {
        self.times.len()
    }

    fn time(&self, key: usize) -> f64 {
        self.times[key]
    }

    fn entry(&self, index: usize) -> Key {
        self.values[index]
    }

    fn times_id(&self) -> usize {
        self.times.as_ptr().addr()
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
        let first_time = self.push_times(times)?;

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

    /// Stores a track's times unless the track before has the same, and returns where they start.
    fn push_times(&mut self, times: impl ExactSizeIterator<Item = f64> + Clone) -> Result<usize> {
        let previous = self.tracks.last().map(|last| last.first_time);
        match previous.filter(|&first| times.clone().eq(self.times[first..].iter().copied())) {
            Some(first) => Ok(first),
            None => {
                let first = self.times.len();
                try_extend(&mut self.times, times).map(|()| first)
            }
        }
    }

    /// Adds a copy of a track that is already prepared.
    #[cfg(feature = "cook")]
    pub fn push_copy(&mut self, track: &dyn Keyed) -> Result<()> {
        let (entries, joint, keys) = (track.entries(), track.joint(), track.key_count());
        let first_time = self.push_times((0..keys).map(|key| track.time(key)))?;
        let stored =
            StoredTrack { entries, joint, keys, first_time, first_entry: self.entries.len() };
        try_extend(&mut self.entries, (0..keys * entries.per_key).map(|index| track.entry(index)))?;
        try_extend(&mut self.tracks, [stored].into_iter())
    }

    /// The bytes of heap memory that the tracks take.
    pub fn size(&self) -> usize {
        size_of_val(&self.tracks[..])
            + size_of_val(&self.times[..])
            + size_of_val(&self.entries[..])
    }

    pub fn keys(&self) -> impl Iterator<Item = TrackKeys<'_>> {
        self.tracks.iter().map(|track| self.keys_of(track))
    }

    #[inline]
    fn keys_of(&self, track: &StoredTrack) -> TrackKeys<'_> {
        TrackKeys {
            joint: track.joint,
            entries: track.entries,
            times: &self.times[track.first_time..][..track.keys],
            values: &self.entries[track.first_entry..][..track.keys * track.entries.per_key],
        }
    }

    /// For the first track of a channel, its [last step](Keyed::last_step).
    pub fn last_step(&self, channel: Channel, playhead: Playhead) -> Option<f64> {
        self.keys().find(|track| track.entries.channel == channel)?.last_step(playhead)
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
        let joints = pose.len() / GROUP_BLOCKS * BLOCK;
        let tracks = self.tracks.iter().filter(|track| track.joint < joints);
        let tracks = tracks.map(|track| (track.joint, self.keys_of(track)));
        sample_tracks(kernels, tracks, playhead, pose, velocities)
    }
}
