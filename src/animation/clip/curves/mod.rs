//! Float curves that play with a clip, such as morph weights and foot contacts.
//!
//! They are played from the bytes that a cooked clip stores, which docs/curves.md describes: a
//! head, a record for each track, and then the times and values that the records point to.

mod build;
pub(crate) mod segments;

pub use build::CurveTrack;

use super::Clip;
use super::curves::segments::{FloatSegments, StoredFloats};
use crate::track::{Span, Steps, Timeline, check_key_times};
use crate::{ErrorKind, Result};
use core::ops::Range;

const VERSION: u32 = 1;
/// The size of the head, which has the version and the number of tracks.
const HEAD_BYTES: usize = 8;
const RECORD_BYTES: usize = 24;

/// The kinds of track, as a record stores them. This one steps at times that were given as doubles.
const STEP: u32 = 0;
/// Steps whose times were given as floats, and so may have been rounded.
const STEP_AT_FLOATS: u32 = 1;
const LINEAR: u32 = 2;
/// Each key has three rows: the slopes that arrive, the values, and the slopes that leave.
const CUBIC: u32 = 3;

/// The description of one track, which has `width` curves from the curve `first`. `times` and
/// `values` are offsets in bytes from the start of the section.
#[derive(Clone, Copy, Default)]
struct Record {
    first: u32,
    width: u32,
    keys: u32,
    kind: u32,
    times: u32,
    values: u32,
}

impl Record {
    #[inline(always)]
    fn read(bytes: &[u8; RECORD_BYTES]) -> Self {
        let [first, width, keys, kind, times, values] =
            core::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]));
        Self { first, width, keys, kind, times, values }
    }

    fn words(self) -> [u32; RECORD_BYTES / 4] {
        [self.first, self.width, self.keys, self.kind, self.times, self.values]
    }

    #[inline(always)]
    fn curves(self) -> Range<usize> {
        self.first as usize..self.first.saturating_add(self.width) as usize
    }

    #[inline(always)]
    fn rows_per_key(self) -> usize {
        if self.kind == CUBIC { 3 } else { 1 }
    }

    /// The clip's span, with the allowance for rounding that this track's steps need.
    #[inline(always)]
    fn stepping(self, span: Span) -> Span {
        let spacing = (span.end - span.start) / f64::from(self.keys);
        Span { steps: Some(Steps { double: self.kind == STEP, spacing }), ..span }
    }

    /// The track's times and values, or `None` if they are not all within `bytes`.
    #[inline(always)]
    fn contents(self, bytes: &[u8]) -> Option<(&[[u8; 8]], StoredFloats<'_>)> {
        let keys = self.keys as usize;
        let floats = keys.checked_mul(self.width as usize)?.checked_mul(self.rows_per_key())?;
        Some((
            bytes.get(self.times as usize..)?.as_chunks().0.get(..keys)?,
            bytes.get(self.values as usize..)?.as_chunks().0.get(..floats)?,
        ))
    }
}

/// The records of a section, in the order of their curves. It is `None` if the section is empty or
/// too short.
#[inline]
fn records(bytes: &[u8]) -> Option<&[[u8; RECORD_BYTES]]> {
    let (head, rest) = bytes.split_first_chunk::<HEAD_BYTES>()?;
    rest.as_chunks().0.get(..u32::from_le_bytes(*head.last_chunk()?) as usize)
}

/// Checks stored curves, in linear time.
pub(super) fn check(bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    let version = bytes.first_chunk().map_or(0, |&word| u32::from_le_bytes(word));
    ErrorKind::NewerFormat.unless(version <= VERSION)?;
    let records = records(bytes).filter(|_| version == VERSION).ok_or(ErrorKind::Damaged)?;
    // Tracks may share times, but not values, so the work cannot outgrow the bytes.
    let (mut free_curve, mut free_byte) = (0, 0);
    for record in records.iter().map(Record::read) {
        let (times, values) = record.contents(bytes).ok_or(ErrorKind::Damaged)?;
        let curves = record.curves();
        ErrorKind::Damaged.unless(
            record.kind <= CUBIC
                && !values.is_empty()
                && (free_curve..Clip::MAX_CURVES).contains(&curves.start)
                && curves.end <= Clip::MAX_CURVES
                && free_byte <= record.values as usize
                && check_key_times(times.iter().map(|&time| f64::from_le_bytes(time))).is_ok()
                && values.iter().all(|&value| f32::from_le_bytes(value).is_finite()),
        )?;
        (free_curve, free_byte) = (curves.end, record.values as usize + size_of_val(values));
    }
    Ok(())
}

impl Clip {
    /// The number of float curves: one more than the highest curve index that has a track.
    pub fn curve_count(&self) -> usize {
        let last = records(self.stored_curves()).and_then(<[_]>::last);
        last.map_or(0, |record| Record::read(record).curves().end)
    }

    /// For each of the `wanted` curves that has a track, finds its segment at a time and stores
    /// that in `segments`. The first wanted curve goes to `cell`. `double` says whether the clock
    /// is in doubles.
    pub(crate) fn gather_curves(
        &self,
        (time, double): (f64, bool),
        wanted: &Range<usize>,
        segments: &mut FloatSegments,
        cell: usize,
    ) {
        let (bytes, span) = (self.stored_curves(), self.whole_span());
        let playhead = span.playhead(time, double);
        let records = records(bytes).unwrap_or_default();
        let passed = records.partition_point(|at| Record::read(at).curves().end <= wanted.start);
        let mut searched = None;
        for record in records[passed..].iter().map(Record::read) {
            let own = record.curves();
            let shared = own.start.max(wanted.start)..own.end.min(wanted.end);
            let Some((times, values)) =
                record.contents(bytes).filter(|_| !shared.is_empty() && record.keys > 0)
            else {
                return;
            };
            let timeline =
                Timeline { time: |key: usize| f64::from_le_bytes(times[key]), keys: times.len() };
            let (search, steps) = ((record.times, record.keys, record.kind), record.kind < LINEAR);
            let moment = match searched {
                Some((known, moment)) if known == search => moment,
                _ if steps => {
                    timeline.locate_step(record.stepping(*span).playhead(time, double), usize::MAX)
                }
                _ => timeline.locate(playhead, usize::MAX),
            };
            searched = Some((search, moment));

            let per_key = record.rows_per_key();
            let row = |key: usize, part: usize| {
                &values[(key * per_key + part) * own.len() + shared.start - own.start..]
            };
            let (key, value) = (moment.key, per_key / 2);
            let cells = cell + shared.start - wanted.start..cell + shared.end - wanted.start;
            if moment.t >= 1.0 {
                segments.set(cells, [row(key + 1, value); 2], 0.0);
            } else if moment.t > 0.0 && !steps {
                segments.set(cells.clone(), [row(key, value), row(key + 1, value)], moment.t);
                if record.kind == CUBIC {
                    let duration = timeline.duration(key) as f32;
                    segments.bend(cells, [row(key, 2), row(key + 1, 0)], duration);
                }
            } else {
                segments.set(cells, [row(key, value); 2], 0.0);
            }
        }
    }
}
