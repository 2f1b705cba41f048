//! Sampling tracks that have their own key times, wherever their keys are stored.

use super::entries::Entries;
use crate::animation::pose::{Channel, GROUP_BLOCKS};
use crate::simd::{BLOCK, each};
use crate::track::{Around, BATCH_SEGMENTS, Key, Moment, Playhead, SegmentBatch, Timeline};
use crate::view::{Block, Components};
use crate::{Interpolation, Kernels, Result, Vec3};

/// One channel of one joint, with prepared entries and at least one key.
pub trait Keyed {
    fn joint(&self) -> usize;
    fn entries(&self) -> Entries;
    fn key_count(&self) -> usize;
    fn time(&self, key: usize) -> f64;
    /// Each key has `per_key` entries in a row.
    fn entry(&self, index: usize) -> Key;
    /// A number that two tracks of one clip share only if they have the same times.
    fn times_id(&self) -> usize;

    fn steps(&self) -> bool {
        self.entries().interpolation == Interpolation::Step
    }

    /// Where a time is on the track, and the duration of that segment.
    fn locate(&self, playhead: Playhead) -> (Moment, f32) {
        let timeline = Timeline { time: |key: usize| self.time(key), keys: self.key_count() };
        let moment = match self.steps() {
            true => timeline.locate_step(playhead, usize::MAX),
            false => timeline.locate(playhead, usize::MAX),
        };
        (moment, if moment.moving { timeline.duration(moment.key) as f32 } else { 0.0 })
    }

    /// The time of the last key that the track has stepped to. It is `None` while the track is
    /// still on its first key.
    fn last_step(&self, playhead: Playhead) -> Option<f64> {
        let key = self.locate(playhead).0.held_key();
        (key > 0).then(|| self.time(key))
    }
}

/// Overwrites the channels of `pose` that have tracks, and likewise of `velocities`, which has the
/// shape of a pose and must start as zeros. `tracks` gives each track with the joint of the pose
/// that it goes to. Neighbouring tracks of one kind are evaluated together.
pub fn sample_tracks<T: Keyed>(
    kernels: Kernels,
    tracks: impl Iterator<Item = (usize, T)>,
    playhead: Playhead,
    pose: &mut [Block],
    velocities: Option<&mut [Block]>,
) -> Result<()> {
    // A clamped clip can stop partway along a cubic segment. Its velocities are then 0, but its
    // value still depends on the tangents, so the segment is evaluated as if it were moving.
    let mut velocities = velocities.filter(|_| playhead.moving);
    let playhead = Playhead { moving: true, ..playhead };
    // This has its own `let`, since building it in a tuple would take its stack space twice.
    let mut batch = SegmentBatch::<f32>::new();
    let (mut joints, mut searched) = ([0; BATCH_SEGMENTS], None);
    let mut tracks = tracks.peekable();
    while let Some(entries) = tracks.peek().map(|(_, track)| track.entries()) {
        let (channel, mut count) = (entries.channel, 0);
        while count < joints.len()
            && let Some((joint, track)) = tracks.next_if(|(_, track)| track.entries() == entries)
        {
            let search = (track.times_id(), track.key_count(), track.steps());
            let known = searched.filter(|&(done, _)| done == search);
            let (_, (moment, duration)) =
                *searched.insert(known.unwrap_or_else(|| (search, track.locate(playhead))));
            if track.steps() {
                let key = track.entry(moment.held_key());
                put(pose, joint, channel, &key.floats()[..channel.width()]);
                continue;
            }
            let places = entries.of_segment(track.key_count() > 1);
            let keys = each!(4, |i| track.entry(moment.key * entries.per_key + places[i]));
            batch.set(count, moment, Around { keys, durations: [duration; 3] });
            (joints[count], count) = (joint, count + 1);
        }
        if count > 0 {
            batch.evaluate(kernels, entries.curve(), count, velocities.is_some())?;
        }
        for (index, &joint) in joints[..count].iter().enumerate() {
            put(pose, joint, channel, &batch.values[index].floats()[..channel.width()]);
            if let Some(velocities) = &mut velocities {
                put(velocities, joint, channel, Vec3::floats(&batch.velocities[index]));
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn put(pose: &mut [Block], joint: usize, channel: Channel, floats: &[f32]) {
    let blocks = channel.blocks(joint / BLOCK, pose.len() / GROUP_BLOCKS);
    for (block, &float) in pose[blocks].iter_mut().zip(floats) {
        block.0[joint % BLOCK] = float;
    }
}
