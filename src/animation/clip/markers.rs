//! Markers: moments of a clip with an id, and finding those that playback has passed.
//!
//! Each time has a position among the markers: its lap, and how many of that lap's lie behind it.
//! The markers passed are those between two positions. A position depends on its time alone, so
//! steps that join end to end report each marker once, however the times round.
//!
//! A clock, the clip's ends and a marker may each have been rounded to a float, so times that are
//! meant to be equal differ a little. A marker is therefore left behind only once the clock is
//! clearly past it, and the end is reached once the clock is nearly there. Times are first rounded
//! to the ticks of a float clock, so that winding one back by a lap does not change its position.

use super::play::times::Times;
use super::storage::length::Rounding;
use super::{Clip, Playback};
use crate::track::{Playhead, Span};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::types::{sort_by, try_extend, try_filled};
use crate::view::{ANY, agreed_len};
use crate::{ErrorKind, Floats, Input, Kernels, Result};
use alloc::vec::Vec;

const VERSION: u32 = 1;
/// After the version, each marker is stored as its time and its id, in order of time.
const MARKER_BYTES: usize = 12;
type Stored = [u8; MARKER_BYTES];

/// The most markers that one call reports. The limit is the same on 32-bit and 64-bit targets.
const MOST_PASSED: usize = i32::MAX as usize;

/// A moment of a clip, such as a footfall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Marker {
    /// The time within the clip, in seconds.
    pub time: f64,
    /// An id of your choice. Several markers may have the same id.
    pub id: u32,
}

/// A marker that a character has passed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct PassedMarker {
    /// When the marker was passed, on the character's clock: its time within the clip, plus the
    /// laps before it.
    pub time: f64,
    /// The character's index in the call.
    pub character: u32,
    /// The marker's id.
    pub id: u32,
}

impl Marker {
    /// A marker with these fields.
    pub const fn new(time: f64, id: u32) -> Self {
        Self { time, id }
    }

    #[inline(always)]
    fn read(&[time @ .., a, b, c, d]: &Stored) -> Self {
        Self::new(f64::from_le_bytes(time), u32::from_le_bytes([a, b, c, d]))
    }
}

#[inline]
fn stored(bytes: &[u8]) -> &[Stored] {
    bytes.get(size_of_val(&VERSION)..).unwrap_or_default().as_chunks().0
}

/// Checks stored markers.
pub(super) fn check(bytes: &[u8]) -> Result<()> {
    let Some((&version, rest)) = bytes.split_first_chunk() else {
        return ErrorKind::Damaged.unless(bytes.is_empty());
    };
    let version = u32::from_le_bytes(version);
    ErrorKind::NewerFormat.unless(version <= VERSION)?;
    let mut times = stored(bytes).iter().map(|marker| Marker::read(marker).time);
    ErrorKind::Damaged.unless(
        version == VERSION
            && rest.len().is_multiple_of(MARKER_BYTES)
            && times.clone().is_sorted()
            && times.all(f64::is_finite),
    )
}

impl Clip {
    /// Replaces the clip's markers, for [`passed_markers`](Kernels::passed_markers). They may come
    /// in any order, and markers with the same time keep their order. A cooked clip gets new
    /// [`bytes`](Self::bytes) of its own, which hold the markers.
    ///
    /// An error leaves the clip as it was, and names a marker whose time is not finite or is
    /// outside the clip.
    pub fn set_markers(&mut self, markers: &[Marker]) -> Result<()> {
        let &Span { start, end, .. } = self.whole_span();
        let mut order = Vec::new();
        try_extend(&mut order, markers.iter().map(|marker| marker.time).zip(0..markers.len()))?;
        for (time, index) in &mut order {
            if !time.is_finite() {
                return Err(ErrorKind::NonFiniteTime.at(*index));
            }
            // A marker at an end may lie just outside the clip, if either was rounded to a float.
            // Adding 0 turns −0 into 0.
            let within = time.max(start).min(end) + 0.0;
            if (*time - within).abs() > 2.0 * within.abs() * f64::from(f32::EPSILON) {
                return Err(ErrorKind::IndexOutOfRange.at(*index));
            }
            *time = within;
        }
        sort_by(&mut order, |a, b| a.0.total_cmp(&b.0))?;

        let head = if markers.is_empty() { &[][..] } else { &VERSION.to_le_bytes() };
        let mut bytes = try_filled(0, head.len() + MARKER_BYTES * markers.len())?;
        let (version, rest) = bytes.split_at_mut(head.len());
        version.copy_from_slice(head);
        for (stored, (time, index)) in rest.chunks_exact_mut(MARKER_BYTES).zip(order) {
            stored[..8].copy_from_slice(&time.to_le_bytes());
            stored[8..].copy_from_slice(&markers[index].id.to_le_bytes());
        }
        self.replace_markers(bytes)
    }

    /// The number of markers.
    pub fn marker_count(&self) -> usize {
        stored(self.stored_markers()).len()
    }

    /// The marker with this index, counting in order of time.
    pub fn marker(&self, index: usize) -> Option<Marker> {
        stored(self.stored_markers()).get(index).map(Marker::read)
    }

    #[inline]
    fn position(&self, markers: &[Stored], time: f64) -> Position {
        // This span has no allowance for step keys, since that would make the position depend on
        // whether the clock is in floats or doubles.
        let &Span { start, end, ends, .. } = self.whole_span();
        let span = Span::new(start, end, ends);
        let (Playhead { time: within, laps, .. }, rounding) =
            (span.playhead(time, true), Rounding::of(&span));
        // The clock's rounding grows lap by lap. The slack is constant within a lap, so that
        // positions rise with time. It is also constant over the first few laps, so that a clock
        // can be wound back.
        let slack = (rounding.per_lap() * (laps.abs() + 1.0).max(4.0)).min(rounding.most);
        let slack = slack + 0.5 * rounding.tick;
        let within = (within / rounding.tick).round() * rounding.tick;
        // A clock may stop at the end, so a marker there cannot wait to be left behind.
        let finished = if start < end { within + slack > end } else { time - slack > end };
        let behind = match finished {
            true => markers.len(),
            false => markers.partition_point(|marker| Marker::read(marker).time < within - slack),
        };
        Position { laps, behind }
    }
}

/// Where a time is among the markers: its lap, and how many markers of that lap are behind it.
#[derive(Clone, Copy)]
struct Position {
    laps: f64,
    behind: usize,
}

/// The markers that one character passes.
struct PassedMarkers<'a> {
    markers: &'a [Stored],
    period: f64,
    from: Position,
    count: usize,
    backwards: bool,
}

impl<'a> PassedMarkers<'a> {
    #[inline]
    fn new(playback: &Playback<'a>, to: &Floats<'_>, character: usize) -> Result<Self> {
        let ((clip, start), end) = (playback.of(character)?, Times::from(*to).finite(character)?);
        let markers = stored(clip.stored_markers());
        let (backwards, period) = (end < start, clip.duration() - clip.start());
        if start == end || markers.is_empty() {
            let from = Position { laps: 0.0, behind: 0 };
            return Ok(Self { markers, period, from, count: 0, backwards });
        }
        let (from, to) = (clip.position(markers, start), clip.position(markers, end));
        let steps =
            (to.laps - from.laps) * markers.len() as f64 + (to.behind as f64 - from.behind as f64);
        // If the laps are too many to count, `steps` is NaN, which `min` also replaces.
        let count = steps.abs().min(MOST_PASSED as f64) as usize;
        Ok(Self { markers, period, from, count, backwards })
    }

    /// Moves past one more marker, and returns it with its time on the character's clock.
    #[inline]
    fn advance(&mut self) -> Marker {
        let (Position { laps, behind }, count) = (&mut self.from, self.markers.len());
        let index = if self.backwards {
            if *behind == 0 {
                (*laps, *behind) = (*laps - 1.0, count);
            }
            *behind -= 1;
            *behind
        } else {
            if *behind == count {
                (*laps, *behind) = (*laps + 1.0, 0);
            }
            *behind += 1;
            *behind - 1
        };
        let marker = Marker::read(&self.markers[index]);
        Marker::new(marker.time + *laps * self.period, marker.id)
    }
}

impl Kernels {
    /// Lists the markers that each character passes from its time in `from` to its time in `to`,
    /// by character and then in the order of passing, and returns that part of `out`. Times may run
    /// backwards, and over any number of loop points.
    ///
    /// If each frame starts at the time where the last one ended, each marker is reported exactly
    /// once per lap. A marker is passed if it is at or after the earlier time and before the later
    /// one. One at the very end of a clip is passed on reaching the end. Times that differ only by
    /// the rounding of floats count as equal.
    ///
    /// If `out` is too short, the error is [`ErrorKind::OutputTooSmall`], and its index is the
    /// length needed. Any other error names a character whose index is out of range or whose time is
    /// not finite.
    ///
    /// ```
    /// use quatkern::clip::{Clip, Marker, PassedMarker, Playback};
    /// use quatkern::skeleton::{Poses, Transform};
    /// use quatkern::{Ends, Kernels};
    /// let frames = [Transform::IDENTITY; 31];
    /// let mut walk = Clip::from_frames(Poses::new(&frames, 1)?, 30.0, &Ends::Loop.into())?;
    /// walk.set_markers(&[Marker::new(0.25, 7), Marker::new(0.75, 8)])?;
    ///
    /// let (clips, mut room) = ([walk], [PassedMarker::default(); 16]);
    /// let from = Playback::new(&clips, 0, &[0.5f32, 0.5]);
    /// let passed = Kernels::fastest().passed_markers(&mut room, from, &[1.5f32, 0.0])?;
    /// let seen: Vec<_> = passed.iter().map(|at| (at.character, at.id, at.time)).collect();
    /// assert_eq!(seen, [(0, 8, 0.75), (0, 7, 1.25), (1, 7, 0.25)]);
    /// # Ok::<(), quatkern::Error>(())
    /// ```
    pub fn passed_markers<'a>(
        self,
        out: &'a mut [PassedMarker],
        from: Playback<'_>,
        to: impl Input<f32>,
    ) -> Result<&'a [PassedMarker]> {
        let to = to.view();
        let characters =
            agreed_len(agreed_len(from.times.view.len(), to.len())?, from.indices.len())?;
        let count = list_passed(if characters == ANY { 1 } else { characters }, out, &from, &to)?;
        Ok(&out[..count])
    }
}

/// Does the work of [`Kernels::passed_markers`], and returns the number of markers written. Each
/// view has `characters` elements, or one for all.
pub(crate) fn list_passed(
    characters: usize,
    out: &mut [PassedMarker],
    from: &Playback<'_>,
    to: &Floats<'_>,
) -> Result<usize> {
    ErrorKind::TooLarge.unless(u32::try_from(characters).is_ok())?;
    let (mut needed, mut passing) = (0, characters..0);
    for character in 0..characters {
        let count = PassedMarkers::new(from, to, character)?.count;
        if count > 0 {
            (needed, passing) =
                (MOST_PASSED.min(needed + count), passing.start.min(character)..character + 1);
        }
    }
    ErrorKind::TooLarge.unless(needed < MOST_PASSED)?;
    if needed > out.len() {
        return Err(ErrorKind::OutputTooSmall.at(needed));
    }
    let mut places = out[..needed].iter_mut();
    for character in passing {
        let mut passage = PassedMarkers::new(from, to, character)?;
        for place in places.by_ref().take(passage.count) {
            let Marker { time, id } = passage.advance();
            *place = PassedMarker { time, character: character as u32, id };
        }
    }
    Ok(needed)
}
