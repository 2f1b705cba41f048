//! How long a clip lasts: as long as its joints' keys or its float curves, whichever is longer.
//!
//! The joints, their root motion and their cooked frames know only their own span. If the curves
//! outlast it, a clock loops or clamps over the whole clip, and is then held within that span.

use super::Clip;
use crate::Ends;
use crate::track::{Playhead, Span};

/// The most seconds that are put down to rounding, however long the clip or late the clock.
const MOST_ROUNDING: f64 = 1.0 / 1024.0;

/// What the float curves add to the joints' span.
#[derive(Clone, Copy, Default)]
pub struct Length {
    /// The span of the whole clip, if that is longer than the joints'.
    pub longer: Option<Span>,
    /// Whether the options chose the start and the end, which curves then do not move.
    pub chosen: [bool; 2],
}

/// How closely times in a span can be trusted, since any of them may once have been a float.
#[derive(Clone, Copy)]
pub struct Rounding {
    /// The gap between floats at the span's end that is further from 0. It is a power of two.
    pub tick: f64,
    /// The most seconds to allow for it: a millisecond, or 1/16 of a short span.
    pub most: f64,
}

impl Rounding {
    #[inline]
    pub fn of(&Span { start, end, .. }: &Span) -> Self {
        let most =
            if start < end { MOST_ROUNDING.min((end - start) / 16.0) } else { MOST_ROUNDING };
        let tick = (start.abs().max(end.abs()) * f64::from(f32::EPSILON)).min(most / 16.0);
        // The bits of infinity are those of the exponent alone.
        let tick = f64::from_bits(tick.to_bits() & f64::INFINITY.to_bits());
        Self { tick: tick.max(f64::MIN_POSITIVE), most }
    }

    /// How far apart the clock, a key and a marker may be within one lap, and mean the same time.
    #[inline]
    pub fn per_lap(self) -> f64 {
        4.0 * self.tick
    }
}

/// Whether a track with these first and last key times is one whole lap of a loop.
#[inline]
pub fn fills_loop(span: &Span, [first, last]: [f64; 2]) -> bool {
    span.ends == Ends::Loop
        && (first - span.start).abs().max((last - span.end).abs()) <= Rounding::of(span).per_lap()
}

impl Clip {
    /// The time at which it starts, in seconds: 0, unless it has keys before that or was given a
    /// start.
    #[inline]
    pub fn start(&self) -> f64 {
        self.whole_span().start
    }

    /// Seconds from time 0 to the last key of any joint or curve. A loop's period is this, less its
    /// start.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.whole_span().end
    }

    /// The span that a clock loops or clamps over.
    #[inline(always)]
    pub(crate) fn whole_span(&self) -> &Span {
        self.length.longer.as_ref().unwrap_or(&self.span)
    }

    /// The span that also holds some times, if that is longer than the joints'. A loop keeps its
    /// start, as it does when joints have earlier keys.
    pub(super) fn span_holding(&self, times: impl Iterator<Item = f64>) -> Option<Span> {
        let (mut whole, slack) = (self.span, Rounding::of(&self.span).per_lap());
        let [keeps_start, keeps_end] = self.length.chosen;
        for time in times.filter(|time| time.is_finite()) {
            if time < self.span.start - slack && !keeps_start && !self.loops() {
                whole.start = whole.start.min(time);
            } else if time > self.span.end + slack && !keeps_end {
                whole.end = whole.end.max(time);
            }
        }
        (whole.start < self.span.start || whole.end > self.span.end).then_some(whole)
    }

    /// Where the joints are at a time on a clock of doubles, or else of floats.
    #[inline(always)]
    pub(crate) fn playhead(&self, time: f64, double: bool) -> Playhead {
        let mut playhead = self.whole_span().playhead(time, double);
        if self.length.longer.is_some() {
            let held = playhead.time.max(self.span.start).min(self.span.end);
            (playhead.time, playhead.moving) = (held, playhead.moving && held == playhead.time);
        }
        playhead
    }
}
