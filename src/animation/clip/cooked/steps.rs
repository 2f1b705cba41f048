//! Step tracks that keep their own key times and their exact values, beside a stream.

use super::reader::ByteReader;
use crate::animation::pose::{Channel, GROUP_BLOCKS};
use crate::simd::BLOCK;
use crate::track::{Playhead, Timeline, check_key_times};
use crate::view::Block;
use crate::{ErrorKind, Result};

pub struct StepTrack<'a> {
    pub joint: usize,
    pub channel: Channel,
    times: &'a [[u8; 8]],
    values: &'a [[u8; 4]],
}

impl<'a> StepTrack<'a> {
    fn read(reader: &mut ByteReader<'a>) -> Option<Self> {
        let (joint, channel) = (reader.count()?, *Channel::ALL.get(reader.count()?)?);
        let keys = reader.count().filter(|&keys| keys > 0)?;
        let times = reader.bytes(keys.checked_mul(8)?)?.as_chunks().0;
        let values = reader.bytes(keys.checked_mul(4 * channel.width())?)?.as_chunks().0;
        Some(Self { joint, channel, times, values })
    }

    pub fn times(&self) -> impl ExactSizeIterator<Item = f64> {
        self.times.iter().map(|time| f64::from_le_bytes(*time))
    }

    pub fn values(&self) -> impl Iterator<Item = f32> {
        self.values.iter().map(|value| f32::from_le_bytes(*value))
    }
}

/// The tracks of a section that has passed [`check`].
pub fn tracks(section: &[u8]) -> impl Iterator<Item = StepTrack<'_>> {
    let mut reader = ByteReader(section);
    core::iter::from_fn(move || StepTrack::read(&mut reader))
}

pub fn check(section: &[u8], joints: usize) -> Result<()> {
    let mut reader = ByteReader(section);
    while !reader.0.is_empty() {
        let is_valid = StepTrack::read(&mut reader).is_some_and(|track| {
            track.joint < joints
                && check_key_times(track.times()).is_ok()
                && track.values().all(f32::is_finite)
        });
        ErrorKind::Damaged.unless(is_valid)?;
    }
    Ok(())
}

/// Overwrites the channels that step, in as many groups as `pose` has.
#[inline(never)]
pub fn apply(section: &[u8], playhead: Playhead, pose: &mut [Block]) {
    let groups = pose.len() / GROUP_BLOCKS;
    for StepTrack { joint, channel, times, values } in tracks(section) {
        if joint < groups * BLOCK {
            let time = |key: usize| f64::from_le_bytes(times[key]);
            let moment = Timeline { time, keys: times.len() }.locate_step(playhead, usize::MAX);
            let value = &values[moment.held_key() * channel.width()..];
            for (block, float) in pose[channel.blocks(joint / BLOCK, groups)].iter_mut().zip(value)
            {
                block.0[joint % BLOCK] = f32::from_le_bytes(*float);
            }
        }
    }
}
