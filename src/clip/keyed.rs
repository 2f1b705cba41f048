//! Clips whose tracks have their own key times. Tracks of one kind are evaluated eight at a time.

use super::keys::{self, Curve, Key, Staged, first_block, width};
use super::{Cursor, Track};
use crate::layout::{Block, try_filled};
use crate::simd::{BLOCK, Isa};
use crate::spline::timeline::{Moment, Timeline, check_key_times};
use crate::{Ends, ErrorKind, Interpolation, Result};
use bytemuck::Zeroable;

#[derive(Clone, Copy)]
struct Stored {
    curve: Curve,
    parts: usize,
    joint: usize,
    /// The first block of its channel in a packed pose.
    place: usize,
    keys: usize,
    first_time: usize,
    first_entry: usize,
}

#[derive(Clone, Default)]
pub struct Tracks {
    /// Those with the same curve are together.
    tracks: Vec<Stored>,
    /// Neighbours with the same times share them, and one search.
    times: Vec<f64>,
    entries: Vec<Key>,
}

fn try_extend<E>(values: &mut Vec<E>, more: impl ExactSizeIterator<Item = E>) -> Result<()> {
    values.try_reserve(more.len()).map_err(|_| ErrorKind::OutOfMemory)?;
    values.extend(more);
    Ok(())
}

impl Tracks {
    /// For a packed pose of `pose_len` blocks with `joints` joints, and a loop of `period`, if any.
    /// An error names the track.
    pub fn new(
        tracks: &[Track<'_>],
        joints: usize,
        pose_len: usize,
        period: Option<f64>,
    ) -> Result<Self> {
        let (mut all, mut taken) = (Self::default(), try_filled([false; 3], joints)?);
        for (index, track) in tracks.iter().enumerate() {
            let channels =
                taken.get_mut(track.joint).ok_or(ErrorKind::IndexOutOfRange.at(index))?;
            if core::mem::replace(&mut channels[track.keys.channel() as usize], true) {
                return Err(ErrorKind::InvalidOption.at(index));
            }
            all.push(track, pose_len, period).map_err(|error| error.kind().at(index))?;
        }
        all.tracks.sort_unstable_by_key(|track| {
            (track.curve.channel, track.parts, track.curve.interpolation as u8, track.first_entry)
        });
        Ok(all)
    }

    fn push(&mut self, track: &Track<'_>, pose_len: usize, period: Option<f64>) -> Result<()> {
        let curve = Curve { channel: track.keys.channel(), interpolation: track.interpolation };
        let (parts, keys) = (keys::parts(curve.interpolation)?, track.times.count().unwrap_or(1));
        ErrorKind::Empty.unless(keys > 0)?;
        let len = keys.checked_mul(parts).ok_or(ErrorKind::SizeOverflow)?;
        let cubic = curve.interpolation == Interpolation::GltfCubic;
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
        // glTF lists the tangent that arrives, the value, and the tangent that leaves.
        let entry = |entry: usize| match (entry / parts, entry % parts) {
            (key, part) if cubic => track.keys.get(3 * key + [1, 0, 2][part]),
            (key, 0) => track.keys.get(key),
            _ => [0.0; 4],
        };
        try_extend(&mut self.entries, (0..len).map(entry))?;
        let times = &self.times[first_time..];
        let wraps = times[0] == 0.0 && period == Some(times[keys - 1]);
        keys::prepare(
            curve,
            &mut self.entries[first_entry..],
            &|key| times[key + 1] - times[key],
            wraps,
        )?;

        let (joint, place) =
            (track.joint, first_block(curve.channel, track.joint / BLOCK, pose_len));
        let stored = Stored { curve, parts, joint, place, keys, first_time, first_entry };
        try_extend(&mut self.tracks, core::iter::once(stored))
    }

    /// Where a time is on a track, and the duration of that segment.
    fn locate(&self, track: &Stored, cursor: Cursor) -> (usize, f32, f32) {
        let times = &self.times[track.first_time..][..track.keys];
        let timeline =
            Timeline { time: |key: usize| times[key], keys: track.keys, ends: Ends::Clamp };
        let Moment { key, t, moving } = timeline.locate(cursor.time, usize::MAX);
        let duration = if moving && cursor.moving { times[key + 1] - times[key] } else { 0.0 };
        // Rounding must not carry a step on to the next key.
        let t = if t < 1.0 { (t as f32).min(1f32.next_down()) } else { 1.0 };
        (key, t, duration as f32)
    }

    /// Overwrites the channels that have tracks.
    pub fn sample(
        &self,
        isa: Isa,
        cursor: Cursor,
        pose: &mut [Block],
        mut velocities: Option<&mut [Block]>,
    ) {
        let mut staged = Staged::zeroed();
        let (mut searched, mut found) = (usize::MAX, (0, 0.0, 0.0));
        for batch in
            self.tracks.chunk_by(|a, b| a.curve == b.curve).flat_map(|alike| alike.chunks(BLOCK))
        {
            let Stored { curve, parts, .. } = batch[0];
            for (lane, track) in (0..BLOCK).zip(batch) {
                if searched != track.first_time {
                    (searched, found) = (track.first_time, self.locate(track, cursor));
                }
                (staged.t.0[lane], staged.duration.0[lane]) = (found.1, found.2);
                let from = &self.entries[track.first_entry + found.0 * parts..];
                let entries = keys::segment_entries(parts, track.keys > 1);
                for i in 0..if parts > 1 { 4 } else { 2 } {
                    (0..4).for_each(|c| staged.entries[i][c].0[lane] = from[entries[i]][c]);
                }
            }
            staged.evaluate(isa, curve, velocities.is_some());
            for (lane, track) in (0..BLOCK).zip(batch) {
                let put = |to: &mut [Block], from: &[Block]| {
                    for (to, from) in to[track.place..].iter_mut().zip(from) {
                        to.0[track.joint % BLOCK] = from.0[lane];
                    }
                };
                put(pose, &staged.value[..width(curve.channel)]);
                if let Some(velocities) = &mut velocities {
                    put(velocities, &staged.velocity);
                }
            }
        }
    }
}
