//! The layout of a stream, which is a series of evenly spaced poses, quantised and bit-packed, and
//! the check of that layout.
//!
//! The frames are cut into segments. A segment's first frame is stored whole, and is called a
//! *knot*. Its other frames store only how far they are from the line between that knot and the
//! next.

use super::reader::ByteReader;
use super::record::GroupRecord;
use super::rows::RowDecoder;
use crate::animation::run::unpack::{MOST_PLANES, OVERRUN, StreamOffsets, StreamReader, Widths};
use crate::simd::BLOCK;
use crate::track::{EvenKeys, Moment, Playhead};
use crate::{ErrorKind, Result};
use core::hint::select_unpredictable;
use core::ops::{Range, RangeInclusive};

/// The frames from one knot to the next are 2 to one of these powers.
pub const SEGMENT_POWERS: RangeInclusive<u32> = 2..=5;
pub const MAX_FRAMES: usize = 1 << 26;

/// The flags of a stream.
pub const STEPS: u32 = 1;
pub const SCALED: u32 = 2;

/// The bytes of a segment's entry in the directory.
const ENTRY: usize = 8;

/// The times of the frames.
#[derive(Clone, Copy)]
pub struct FrameGrid {
    /// The time of frame 0.
    pub origin: f64,
    /// The rate and the number of frames, which is at least two.
    pub keys: EvenKeys,
    /// Whether each frame holds until the next.
    pub steps: bool,
}

impl FrameGrid {
    #[inline(always)]
    pub fn locate(&self, playhead: Playhead) -> Moment {
        let mut playhead = Playhead { time: playhead.time - self.origin, ..playhead };
        if self.steps {
            playhead.slack += self.origin.abs() as f32 * f32::EPSILON;
        }
        self.keys.locate(playhead, self.steps)
    }

    /// The time of a frame, rounded so that it never falls just before the frame. It would then be
    /// interpolated from the frame before, which is inexact if the two are far apart.
    pub fn time(&self, frame: f64) -> f64 {
        let time = self.origin + frame / self.keys.rate;
        if (time - self.origin) * self.keys.rate < frame { time.next_up() } else { time }
    }
}

/// How frames are cut into segments.
#[derive(Clone, Copy)]
pub struct Segmentation {
    /// A segment has 2 to this power of frames.
    pub power: u32,
    pub last_frame: usize,
}

impl Segmentation {
    /// The frames from one knot to the next.
    #[inline(always)]
    pub fn length(self) -> usize {
        1 << self.power
    }

    pub fn count(self) -> usize {
        self.last_frame.div_ceil(self.length())
    }

    /// The frames that a segment has after its knot, and before the next.
    #[inline(always)]
    pub fn inner_frames(self, segment: usize) -> usize {
        (self.last_frame - (segment << self.power)).min(self.length() - 1)
    }
}

/// Where the parts of a stream are in the file.
#[derive(Clone, Copy)]
pub struct PoseStream {
    pub grid: FrameGrid,
    /// Whether any scale is not 1.
    pub scaled: bool,
    pub(super) segments: Segmentation,
    records: usize,
    knots: usize,
    knot_len: usize,
    directory: usize,
    /// The start of the segments, which the directory's offsets count from.
    body: usize,
    /// The start of a frame of zeros. A knot has no excess, so it is decoded with this frame.
    zeros: usize,
}

/// Reads the bit widths of `rows` rows, and returns the number of bytes that a frame with those
/// widths takes.
fn frame_len_of(widths: &mut ByteReader<'_>, rows: usize) -> Option<usize> {
    let mut bits = 0;
    for _ in 0..rows {
        for _ in 0..MOST_PLANES {
            let plane = Widths::from_bytes(*widths.array()?);
            bits += plane.total();
            if !plane.carry_on() {
                break;
            }
        }
    }
    Some(bits.div_ceil(8))
}

impl PoseStream {
    /// Checks the stream in a section of a file, so that playing it never runs out of bytes.
    pub fn read(file: &[u8], section: Range<usize>, joints: usize) -> Result<Self> {
        let mut reader = ByteReader(&file[section.clone()]);
        let flags = reader.u32().ok_or(ErrorKind::Damaged)?;
        ErrorKind::NewerFormat.unless(flags & !(STEPS | SCALED) == 0)?;
        Ok(Self::walk(reader, section.end, flags, joints).ok_or(ErrorKind::Damaged)?)
    }

    /// Reads the stream from its counts to its `end` in the file. Returns `None` if any part is
    /// invalid.
    fn walk(mut reader: ByteReader<'_>, end: usize, flags: u32, joints: usize) -> Option<Self> {
        let at = |reader: &ByteReader<'_>| end - reader.0.len();
        let (count, power) = (reader.count()?, reader.u32()?);
        let (rate, origin) = (reader.f64()?, reader.f64()?);
        let is_valid = (2..=MAX_FRAMES).contains(&count)
            && (f64::MIN_POSITIVE..=f64::MAX).contains(&rate)
            && SEGMENT_POWERS.contains(&power)
            && origin.is_finite();
        let grid = FrameGrid { origin, keys: EvenKeys { rate, count }, steps: flags & STEPS != 0 };
        let (scaled, records) = (flags & SCALED != 0, is_valid.then_some(at(&reader))?);
        let (mut rows, mut knot_len) = (0, 0);
        for _ in 0..joints.div_ceil(BLOCK) {
            let record = GroupRecord::read(&mut reader, scaled).filter(GroupRecord::is_valid)?;
            (rows, knot_len) = (rows + record.rows(), knot_len + record.knot_len());
        }
        let (segments, knots) = (Segmentation { power, last_frame: count - 1 }, at(&reader));
        reader.bytes(knot_len.checked_mul(segments.count() + 1)?)?;
        let (directory, mut longest) = (at(&reader), 0);
        let mut entries = ByteReader(reader.bytes(segments.count() * ENTRY)?);
        let body = at(&reader);
        for segment in 0..segments.count() {
            let (start, frame_len) = (entries.count()?, entries.count()?);
            (start == at(&reader) - body).then_some(())?;
            reader.bytes(frame_len.checked_mul(segments.inner_frames(segment))?)?;
            (frame_len_of(&mut reader, rows)? == frame_len).then_some(())?;
            longest = frame_len.max(longest);
        }
        let zeros = at(&reader);
        (reader.0.len() == longest + OVERRUN && reader.0.iter().all(|&byte| byte == 0)).then_some(
            Self { grid, scaled, segments, records, knots, knot_len, directory, body, zeros },
        )
    }

    /// Finds the frame `key` and the next in the file.
    #[inline(always)]
    pub(super) fn rows<'a>(&self, file: &'a [u8], key: usize) -> Option<RowDecoder<'a>> {
        let (segment, last) = (key >> self.segments.power, self.segments.length() - 1);
        let (at, within) = (self.directory + segment * ENTRY, key & last);
        let mut entry = ByteReader(file.get(at..at + ENTRY)?);
        let (first, frame_len) = (self.body.wrapping_add(entry.count()?), entry.count()?);
        let after = |frames: usize| first.wrapping_add(frames.wrapping_mul(frame_len));
        let frames = [
            select_unpredictable(within == 0, self.zeros, after(within.wrapping_sub(1))),
            select_unpredictable(within == last, self.zeros, after(within)),
        ];
        let (knot, widths) =
            (self.knots + segment * self.knot_len, after(self.segments.inner_frames(segment)));
        let offsets = StreamOffsets {
            records: self.records,
            knots: [knot, knot + self.knot_len],
            widths,
            frames,
        };
        Some(RowDecoder {
            reader: StreamReader::new(file, offsets)?,
            within: within as i32,
            power: self.segments.power,
        })
    }
}
