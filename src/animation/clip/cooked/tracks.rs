//! Kept tracks: channels that have their own key times and their exact values, beside a stream.

use super::reader::ByteReader;
use super::times::StoredTimes;
use crate::animation::clip::storage::entries::{self, Entries};
use crate::animation::clip::storage::keyed::Keyed;
use crate::animation::pose::Channel;
use crate::track::Key;
use crate::{ErrorKind, Interpolation, Result};
use bytemuck::{Pod, Zeroable};

/// The interpolation of each kind of track. The entries are prepared, so `CatmullRom` stands for
/// any cubic that has one velocity at each key.
pub const KINDS: [Interpolation; 4] = [
    Interpolation::Step,
    Interpolation::Linear,
    Interpolation::CatmullRom,
    Interpolation::GltfCubic,
];

/// The description of one track. `times` and `values` are offsets from the start of the section.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TrackRecord {
    pub joint: [u8; 2],
    pub channel: u8,
    pub kind: u8,
    pub times: [u8; 4],
    pub values: [u8; 4],
}

impl TrackRecord {
    /// The records of a section rise in this order.
    #[inline]
    fn place(&self) -> (u8, usize) {
        (self.channel, u16::from_le_bytes(self.joint).into())
    }
}

#[derive(Clone, Copy)]
pub struct KeptTrack<'a> {
    record: &'a TrackRecord,
    entries: Entries,
    times: StoredTimes<'a>,
    values: &'a [[u8; 4]],
}

impl Keyed for KeptTrack<'_> {
    fn joint(&self) -> usize {
        self.record.place().1
    }

    fn entries(&self) -> Entries {
        self.entries
    }

    fn key_count(&self) -> usize {
        self.times.len()
    }

    fn time(&self, key: usize) -> f64 {
        self.times.get(key)
    }

    #[inline]
    fn entry(&self, index: usize) -> Key {
        read_key(self.values, self.entries.channel, index)
    }

    fn times_id(&self) -> usize {
        u32::from_le_bytes(self.record.times) as usize
    }
}

/// One of a channel's stored values, which have four floats each for rotations and otherwise three.
#[inline]
pub fn read_key(values: &[[u8; 4]], channel: Channel, index: usize) -> Key {
    let float = |c: usize| f32::from_le_bytes(values[index * channel.width() + c]);
    Key::new(float(0), float(1), float(2), if channel.width() == 4 { float(3) } else { 0.0 })
}

/// The section of kept tracks, which may be empty.
#[derive(Clone, Copy)]
pub struct KeptTracks<'a>(pub &'a [u8]);

impl<'a> KeptTracks<'a> {
    fn records(self) -> Option<&'a [TrackRecord]> {
        let mut reader = ByteReader(self.0);
        let len = reader.count()?.checked_mul(size_of::<TrackRecord>())?;
        bytemuck::try_cast_slice(reader.bytes(len)?).ok()
    }

    #[inline]
    fn track(self, record: &'a TrackRecord) -> Option<KeptTrack<'a>> {
        let from = |offset: [u8; 4]| self.0.get(u32::from_le_bytes(offset) as usize..);
        let channel = *Channel::ALL.get(usize::from(record.channel))?;
        let interpolation = *KINDS.get(usize::from(record.kind))?;
        let per_key = entries::per_key(interpolation).ok()?;
        let times = StoredTimes::read(from(record.times)?)?;
        let floats = times.len().checked_mul(per_key * channel.width())?;
        let values = from(record.values)?.as_chunks().0.get(..floats)?;
        Some(KeptTrack {
            record,
            entries: Entries { channel, interpolation, per_key },
            times,
            values,
        })
    }

    /// The tracks of the first `joints` joints.
    pub fn of_first(self, joints: usize) -> impl Iterator<Item = KeptTrack<'a>> {
        let records = self.records().unwrap_or_default().iter();
        records.filter(move |own| own.place().1 < joints).filter_map(move |own| self.track(own))
    }

    pub fn find(self, joint: usize, channel: Channel) -> Option<KeptTrack<'a>> {
        let records = self.records()?;
        let at = records.binary_search_by_key(&(channel as u8, joint), TrackRecord::place).ok()?;
        self.track(&records[at])
    }

    /// Checks the section, in linear time.
    pub fn check(self, joints: usize) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let records = self.records().ok_or(ErrorKind::Damaged)?;
        ErrorKind::Damaged.unless(records.is_sorted_by(|a, b| a.place() < b.place()))?;
        // Tracks may share times, but not values, so the work cannot outgrow the bytes.
        let mut free_byte = 0;
        for record in records {
            let track = self.track(record).ok_or(ErrorKind::Damaged)?;
            let first_byte = u32::from_le_bytes(record.values) as usize;
            ErrorKind::Damaged.unless(
                track.joint() < joints
                    && free_byte <= first_byte
                    && track.times.is_valid()
                    && track.values.iter().all(|&value| f32::from_le_bytes(value).is_finite()),
            )?;
            free_byte = first_byte + size_of_val(track.values);
        }
        Ok(())
    }
}
