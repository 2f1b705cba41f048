//! Checks the caller's tracks of floats, and writes them in their stored form.

use super::{CUBIC, HEAD_BYTES, LINEAR, RECORD_BYTES, Record, STEP, STEP_AT_FLOATS, VERSION};
use crate::animation::clip::Clip;
use crate::animation::clip::storage::entries::{self, Entries};
use crate::animation::clip::storage::length::{LONGEST_LEAD_IN, Length, fills_loop};
use crate::animation::pose::Channel;
use crate::track::{Key, Span, check_key_times};
use crate::types::{sorted_indices, try_extend, try_filled};
use crate::{ErrorKind, Floats, Grid, Interpolation, Result};
use alloc::vec::Vec;

/// One or more consecutive float curves with the same key times, such as the morph weights of a
/// mesh. Before the first key and after the last, they hold that key's values.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CurveTrack<'a> {
    /// The index of the track's first curve in the clip.
    pub first: usize,
    /// The time of each key in seconds, in rising order.
    pub times: Floats<'a>,
    /// A column per curve and a row per key. [`Interpolation::GltfCubic`] has three rows per key,
    /// as in a glTF file: the in-tangents, the values and the out-tangents.
    pub values: Grid<'a, f32>,
    /// `Step`, `Linear`, `Monotone`, `CatmullRom` or `GltfCubic`.
    pub interpolation: Interpolation,
}

impl<'a> CurveTrack<'a> {
    /// A track with these fields.
    pub fn new(
        first: usize,
        times: impl Into<Floats<'a>>,
        values: Grid<'a, f32>,
        interpolation: Interpolation,
    ) -> Self {
        Self { first, times: times.into(), values, interpolation }
    }

    fn time(&self, key: usize) -> f64 {
        self.times.get_f64(key).map_or(f64::NAN, |[time]| time)
    }

    /// The times of its first and last keys.
    fn ends(&self) -> [f64; 2] {
        [0, self.times.count().unwrap_or(1).saturating_sub(1)].map(|key| self.time(key))
    }

    /// Whether the last key repeats the first.
    fn is_closed(&self) -> bool {
        let rows = if self.interpolation == Interpolation::GltfCubic { 3 } else { 1 };
        let last = self.times.count().unwrap_or(1).saturating_sub(1);
        (0..self.values.columns().unwrap_or(1)).all(|column| {
            let [a, b] = [0, last].map(|key| self.value(key * rows + rows / 2, column));
            (a - b).abs() <= 1e-4 * a.abs().max(1.0)
        })
    }

    fn value(&self, row: usize, column: usize) -> f32 {
        self.values.row(row).ok().and_then(|row| row.get(column)).unwrap_or(f32::NAN)
    }
}

impl Clip {
    /// Replaces the clip's float curves, for [`sample_curves`](crate::Kernels::sample_curves) and
    /// [`blend_curves`](crate::Kernels::blend_curves). A cooked clip gets new
    /// [`bytes`](Self::bytes) of its own, which hold the curves exactly.
    ///
    /// Curves that outlast the joints lengthen the clip, unless its options chose its duration. The
    /// joints hold their last keys for the remainder.
    ///
    /// An error leaves the clip as it was, and names the track at fault: one with no keys, with
    /// times that are not finite or not rising, with values that are not finite, or with a curve
    /// that another track also has.
    pub fn set_curves(&mut self, tracks: &[CurveTrack<'_>]) -> Result<()> {
        let order = sorted_indices(tracks.len(), &|a, b| tracks[a].first.cmp(&tracks[b].first))?;

        // Markers that lay within longer curves must stay within the clip.
        let markers = (0..self.marker_count()).filter_map(|index| Some(self.marker(index)?.time));
        let joints = self.joint_span_under(tracks);
        let times = tracks.iter().flat_map(CurveTrack::ends).chain(markers);
        let longer = self.span_holding(&joints, times);
        let span = longer.unwrap_or(joints);
        ErrorKind::TooLarge.unless((span.end - span.start).is_finite())?;

        let may_wrap = self.loops() && span.start == 0.0 && !self.length.chosen[0];
        let mut stored =
            CurveWriter { bytes: Vec::new(), previous: Record::default(), span, may_wrap };
        if !tracks.is_empty() {
            stored.grow(HEAD_BYTES + RECORD_BYTES * tracks.len())?;
            stored.put_words(0, &[VERSION, tracks.len() as u32]);
        }
        for (place, index) in order.into_iter().enumerate() {
            let record = stored.push(&tracks[index]).map_err(|error| error.kind().at(index))?;
            stored.put_words(HEAD_BYTES + RECORD_BYTES * place, &record.words());
        }
        self.replace_curves(stored.bytes, (joints, Length { longer, ..self.length }))
    }

    /// The joints' span once the clip has these curves. In a loop whose joints never move, the
    /// curves decide the start: if they are closed, it is their first key.
    fn joint_span_under(&self, tracks: &[CurveTrack<'_>]) -> Span {
        if !self.loops() || self.span.start < self.span.end || self.length.chosen != [false; 2] {
            return self.span;
        }
        let first = tracks.iter().map(|track| track.ends()[0]).reduce(f64::min).unwrap_or(0.0);
        let is_late = first > LONGEST_LEAD_IN || tracks.iter().all(CurveTrack::is_closed);
        let start = if is_late && (0.0..=f64::MAX).contains(&first) { first } else { 0.0 };
        Span { start, end: start, ..self.span }
    }
}

struct CurveWriter {
    bytes: Vec<u8>,
    previous: Record,
    /// The span that the clip will have with these curves.
    span: Span,
    /// Whether the clip is a loop from time 0, whose tracks may lack their frame 0.
    may_wrap: bool,
}

impl CurveWriter {
    /// Appends `more` zero bytes, and returns the offset of the first.
    fn grow(&mut self, more: usize) -> Result<u32> {
        let before = self.bytes.len();
        ErrorKind::TooLarge.unless(before.saturating_add(more) <= i32::MAX as usize)?;
        try_extend(&mut self.bytes, core::iter::repeat_n(0, more))?;
        Ok(before as u32)
    }

    fn put_words(&mut self, at: usize, words: &[u32]) {
        for (bytes, word) in self.bytes[at..].as_chunks_mut().0.iter_mut().zip(words) {
            *bytes = word.to_le_bytes();
        }
    }

    fn push(&mut self, track: &CurveTrack<'_>) -> Result<Record> {
        let interpolation = track.interpolation;
        let per_key = entries::per_key(interpolation)?;
        let keys = track.times.count().unwrap_or(1);
        let width = track.values.columns().unwrap_or(1);
        ErrorKind::Empty.unless(keys > 0 && width > 0)?;
        ErrorKind::TooLarge.unless(track.first.saturating_add(width) <= Clip::MAX_CURVES)?;
        ErrorKind::InvalidOption.unless(track.first >= self.previous.curves().end)?;
        let has_tangents = interpolation == Interpolation::GltfCubic;
        track.values.expect_shape(keys.saturating_mul(if has_tangents { 3 } else { 1 }), width)?;

        let kind = match interpolation {
            Interpolation::Step if track.times.is_double() => STEP,
            Interpolation::Step => STEP_AT_FLOATS,
            Interpolation::Linear => LINEAR,
            _ => CUBIC,
        };
        // A track that lacks only the frame 0 of a loop gets its last key there.
        let ([start, end], given_keys) = (track.ends(), keys);
        let is_late = start > 0.0 && start <= LONGEST_LEAD_IN && keys > 1;
        let added = usize::from(self.may_wrap && is_late && fills_loop(&self.span, [0.0, end]));
        let keys = given_keys + added;
        let given = |key: usize| key.checked_sub(added).unwrap_or(given_keys - 1);
        let time = |key: usize| if key < added { 0.0 } else { track.time(key - added) };
        let (first, times) = (track.first as u32, self.push_times((0..keys).map(time))?);
        let mut record =
            Record { first, width: width as u32, keys: keys as u32, kind, times, values: 0 };
        let rows = record.rows_per_key();
        record.values = self.grow(keys.saturating_mul(4 * rows * width))?;

        // Each curve is prepared as the x axis of a translation track.
        let entries = Entries { channel: Channel::Translation, interpolation, per_key };
        let loops = fills_loop(&self.span, [time(0), end]);
        let mut curve = try_filled(Key::new(0.0, 0.0, 0.0, 0.0), keys * per_key)?;
        // For each stored row of a key, the entry that it comes from.
        let parts = if kind == CUBIC { &[1, 0, per_key - 1][..] } else { &[0] };
        for column in 0..width {
            for (key, entries) in curve.chunks_exact_mut(per_key).enumerate() {
                if has_tangents {
                    (0..3).for_each(|row| {
                        entries[parts[row]].x = track.value(3 * given(key) + row, column)
                    });
                } else {
                    entries[0].x = track.value(given(key), column);
                }
            }
            entries.prepare(&mut curve, &|key| time(key + 1) - time(key), loops)?;
            for row in 0..keys * rows {
                let value = curve[row / rows * per_key + parts[row % rows]].x;
                let at = record.values as usize + 4 * (row * width + column);
                self.put_words(at, &[value.to_bits()]);
            }
        }
        self.previous = record;
        Ok(record)
    }

    /// Stores the track's times, and returns their offset. Consecutive tracks with the same times
    /// share them, so one search serves both.
    fn push_times(&mut self, times: impl ExactSizeIterator<Item = f64> + Clone) -> Result<u32> {
        check_key_times(times.clone())?;
        let (previous, _) = self.previous.contents(&self.bytes).unwrap_or_default();
        if times.clone().map(f64::to_le_bytes).eq(previous.iter().copied()) {
            return Ok(self.previous.times);
        }
        let at = self.grow(times.len().saturating_mul(8))?;
        for (bytes, time) in self.bytes[at as usize..].as_chunks_mut().0.iter_mut().zip(times) {
            *bytes = time.to_le_bytes();
        }
        Ok(at)
    }
}
