//! The step tracks of format 1, which have their own key times and exact values beside a stream.
//! Format 2 stores them as kept tracks.

use super::reader::ByteReader;
use super::times::StoredTimes;
use super::tracks::read_key;
use crate::animation::clip::storage::entries::Entries;
use crate::animation::clip::storage::keyed::Keyed;
use crate::animation::pose::Channel;
use crate::track::Key;
use crate::{ErrorKind, Interpolation, Result};

#[derive(Clone, Copy)]
pub struct StepTrack<'a> {
    joint: usize,
    channel: Channel,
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
}

impl Keyed for StepTrack<'_> {
    fn joint(&self) -> usize {
        self.joint
    }

    fn entries(&self) -> Entries {
        Entries { channel: self.channel, interpolation: Interpolation::Step, per_key: 1 }
    }

    fn key_count(&self) -> usize {
        self.times.len()
    }

    fn time(&self, key: usize) -> f64 {
        f64::from_le_bytes(self.times[key])
    }

    fn entry(&self, index: usize) -> Key {
        read_key(self.values, self.channel, index)
    }

    fn times_id(&self) -> usize {
        self.times.as_ptr().addr()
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
                && StoredTimes::Doubles(track.times).is_valid()
                && track.values.iter().all(|&value| f32::from_le_bytes(value).is_finite())
        });
        ErrorKind::Damaged.unless(is_valid)?;
    }
    Ok(())
}
