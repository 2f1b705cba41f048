//! The key times of a track in the caller's memory, with the repeats and gaps that logs have.

use super::precision::Precision;
use super::stencil::{Neighbour, Segment, Stencil};
use super::timeline::{check_rising, rounded_fraction};
use super::{Moment, ResampleOptions, Span, Steps, Timeline};
use crate::{Ends, ErrorKind, Floats, Gaps, Interpolation, Outside, RepeatedTimes, Result};
use core::ops::Range;

/// Checked key times, and the options that concern them.
pub struct Recording<'a> {
    times: Floats<'a>,
    count: usize,
    /// The first of the keys whose time is the end of the span.
    last: usize,
    /// The first key that is not lost, and the last.
    pub(super) valid_ends: [usize; 2],
    pub(super) span: Span,
    repeats: RepeatedTimes,
    longest_gap: f64,
    gaps: Gaps,
    outside: Outside,
    /// Whether the curve of a segment depends on the keys beyond its own two.
    has_neighbours: bool,
}

/// Where a time is among all of a track's keys, whether or not they are lost.
#[derive(Clone, Copy)]
pub struct Located<S> {
    pub moment: Moment<S>,
    /// The time, clamped or wrapped into the track's span.
    pub time: f64,
}

/// The part of the curve from one valid key to the next.
pub struct Piece {
    pub stencil: Stencil,
    /// The range of original segments that it covers, by their first keys. It covers several if
    /// keys were lost.
    pub covers: Range<usize>,
    /// The time at which it starts.
    pub start: f64,
    /// Whether keys were lost in it, or it is longer than the longest gap.
    pub is_gap: bool,
}

#[inline(always)]
fn exact(times: &Floats<'_>, index: usize) -> f64 {
    times.get_f64(index).map_or(f64::NAN, |[time]| time)
}

/// A moment at which the track has no value.
#[inline(always)]
fn undefined<S: Precision>(moment: Moment<S>) -> Moment<S> {
    Moment { t: S::constant(f64::NAN), moving: false, ..moment }
}

impl<'a> Recording<'a> {
    /// `is_lost` says whether a key has no usable value.
    pub fn new(
        times: Floats<'a>,
        count: usize,
        is_lost: &dyn Fn(usize) -> bool,
        options: &ResampleOptions<'_>,
    ) -> Result<Self> {
        let &ResampleOptions { ends, repeated_times: repeats, longest_gap, gaps, outside, .. } =
            options;
        ErrorKind::Empty.unless(count > 0)?;
        ErrorKind::InvalidOption.unless(longest_gap >= 0.0)?;
        check_rising((0..count).map(|key| exact(&times, key)), repeats != RepeatedTimes::Error)?;
        let first_valid = (0..count).find(|&key| !is_lost(key)).ok_or(ErrorKind::NoValidKeys)?;
        let valid_ends =
            [first_valid, (0..count).rfind(|&key| !is_lost(key)).unwrap_or(first_valid)];
        // Keys that are lost at an end shorten the track, but a loop has to keep its period.
        let [first, last] = if ends == Ends::Loop { [0, count - 1] } else { valid_ends };
        let (start, end) = (exact(&times, first), exact(&times, last));
        let steps = (options.interpolation == Interpolation::Step)
            .then(|| Steps { double: times.is_double(), spacing: (end - start) / count as f64 });
        let mut recording = Self {
            times,
            count,
            last: 0,
            valid_ends,
            span: Span { start, end, ends, steps },
            repeats,
            longest_gap: if longest_gap == 0.0 { f64::INFINITY } else { longest_gap },
            gaps,
            outside: if ends == Ends::Loop { Outside::Clamp } else { outside },
            has_neighbours: matches!(
                options.interpolation,
                Interpolation::Monotone | Interpolation::CatmullRom | Interpolation::Squad
            ),
        };
        recording.last = recording.run_end(last, 0);
        Ok(recording)
    }

    #[inline(always)]
    pub fn time(&self, key: usize) -> f64 {
        exact(&self.times, key)
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    fn is_outside(&self, time: f64) -> bool {
        time.is_finite() && !(self.span.start..=self.span.end).contains(&time)
    }

    /// With [`Outside::Error`], fails with the index of the first of `count` times that is outside
    /// the keys.
    pub fn check_within(&self, times: &Floats<'_>, count: usize) -> Result<()> {
        let checked = if self.outside == Outside::Error { count } else { 0 };
        let stray = (0..checked).find(|&index| self.is_outside(exact(times, index)));
        stray.map_or(Ok(()), |index| Err(ErrorKind::TimeOutsideKeys.at(index)))
    }

    /// Finds the segment that holds `time`. `hint` is the key of the previous result. `t` is NaN if
    /// the time is not finite, or is outside the keys with [`Outside::Nan`].
    #[inline(always)]
    pub fn locate<S: Precision>(&self, time: f64, double: bool, hint: usize) -> Located<S> {
        let timeline = Timeline { time: |key| self.time(key), keys: self.last + 1 };
        let playhead = self.span.playhead(time, double);
        let mut moment = timeline.locate_in(playhead, hint);
        if self.span.steps.is_some() {
            moment = timeline.snapped(moment, playhead);
        }
        if self.outside == Outside::Nan && self.is_outside(time) {
            moment = undefined(moment);
        }
        Located { moment, time: playhead.time }
    }

    /// Where `time` is on `piece`, if it is plainly there. Most of a run of rising times are on the
    /// piece of the time before, and so need no [`locate`](Self::locate).
    #[inline(always)]
    pub fn moment_inside<S: Precision>(&self, piece: &Piece, time: f64) -> Option<Moment<S>> {
        let (elapsed, duration) = (time - piece.start, piece.stencil.own.duration);
        let is_plain = !piece.is_gap && self.span.steps.is_none();
        (is_plain && elapsed >= 0.0 && elapsed < duration).then(|| Moment {
            key: piece.covers.start,
            t: rounded_fraction(elapsed / duration),
            moving: true,
        })
    }

    /// Where a located time is on the `piece` that covers it. With [`Gaps::Nan`], `t` is NaN inside
    /// a gap.
    #[inline(always)]
    pub fn moment_on<S: Precision>(&self, piece: &Piece, located: Located<S>) -> Moment<S> {
        if piece.is_gap { self.moment_in_gap(piece, located) } else { located.moment }
    }

    #[inline(never)]
    fn moment_in_gap<S: Precision>(
        &self,
        gap: &Piece,
        Located { moment, time }: Located<S>,
    ) -> Moment<S> {
        let located_t: f64 = moment.t.into();
        if located_t.is_nan() {
            return moment;
        }
        // Step interpolation may have snapped the time forward to the next key.
        let time = if located_t == 1.0 { self.time(moment.key + 1) } else { time };
        let t: S =
            rounded_fraction(((time - gap.start) / gap.stencil.own.duration).clamp(0.0, 1.0));
        if self.gaps == Gaps::Nan && t.gt(S::zero()) && t.lt(S::one()) {
            return undefined(moment);
        }
        Moment { t, ..moment }
    }

    /// Whether a segment is too long for a cubic.
    #[inline]
    fn is_gap(&self, segment: &Segment) -> bool {
        segment.duration > self.longest_gap
    }

    /// The piece that starts at the time of key `at`, supposing that none of its keys is lost.
    #[inline]
    pub fn piece(&self, at: usize) -> Piece {
        let stencil = self.stencil(at);
        Piece {
            stencil,
            covers: at..at + 1,
            start: self.time(at),
            is_gap: self.is_gap(&stencil.own),
        }
    }

    /// The stencil of the segment that starts at the time of key `at`. A neighbour that is a gap is
    /// left out.
    #[inline]
    fn stencil(&self, at: usize) -> Stencil {
        if self.last == 0 {
            return Stencil::of_one(self.kept(0));
        }
        // A segment starts at the last key of a run with one time, and ends at the first of the next.
        let last_of = |key: usize| self.run_end(key, self.count - 1);
        let at = last_of(at).min(self.last - 1);
        let segment = |at: usize| Segment {
            keys: [self.kept(at), self.kept(at + 1)],
            duration: self.time(at + 1) - self.time(at),
        };
        if !self.has_neighbours {
            return Stencil { before: None, own: segment(at), after: None };
        }
        let beside =
            [self.run_end(at, 0).checked_sub(1), (at + 1 < self.last).then(|| last_of(at + 1))];
        let seam = (self.span.ends == Ends::Loop).then(|| [self.last - 1, last_of(0)]);
        let Stencil { before, own, after } = Stencil::among(at, beside, seam, segment);
        let near = |neighbour: &Neighbour| !self.is_gap(&neighbour.segment);
        Stencil { before: before.filter(near), own, after: after.filter(near) }
    }

    /// Of the keys that share the time of `key`, the one that [`RepeatedTimes`] keeps.
    #[inline]
    fn kept(&self, key: usize) -> usize {
        self.run_end(key, if self.repeats == RepeatedTimes::KeepLast { self.count - 1 } else { 0 })
    }

    /// [`Self::kept`] among the keys that are not lost, or `None` if all at that time are.
    pub(super) fn kept_valid(&self, key: usize, is_lost: &dyn Fn(usize) -> bool) -> Option<usize> {
        let mut valid =
            (self.run_end(key, 0)..=self.run_end(key, self.count - 1)).filter(|&key| !is_lost(key));
        if self.repeats == RepeatedTimes::KeepLast { valid.next_back() } else { valid.next() }
    }

    /// The furthest key towards `limit` that has the time of `key`.
    #[inline]
    fn run_end(&self, key: usize, limit: usize) -> usize {
        if self.repeats == RepeatedTimes::Error { key } else { self.search_run(key, limit) }
    }

    /// The search behind [`Self::run_end`]. Its strides double, so the time is logarithmic in the
    /// length of the run.
    #[inline(never)]
    fn search_run(&self, mut key: usize, limit: usize) -> usize {
        let (time, mut stride) = (self.time(key), 1usize);
        while stride > 0 && key != limit {
            let reach = stride.min(key.abs_diff(limit));
            let next = if limit > key { key + reach } else { key - reach };
            (key, stride) =
                if self.time(next) == time { (next, 2 * reach) } else { (key, reach / 2) };
        }
        key
    }
}
