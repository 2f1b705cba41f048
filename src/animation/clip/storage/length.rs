//! How long a clip lasts: as long as its joints' keys or its float curves, whichever is longer.
//!
//! The joints, their root motion and their cooked frames know only the joints' own span. If the
//! curves outlast that span, a clock first loops or clamps over the whole clip, and the joints then
//! clamp the result to their span.

use crate::Ends;
use crate::track::Span;

/// The largest allowance for rounding, in seconds, however long the clip or late the clock.
const MOST_ROUNDING: f64 = 1.0 / 1024.0;

/// A loop whose first key is no later than this, in seconds, may just lack its frame 0.
pub const LONGEST_LEAD_IN: f64 = 0.11;

/// What the float curves add to the joints' span.
#[derive(Clone, Copy, Default)]
pub struct Length {
    /// The span of the whole clip, if that is longer than the joints'.
    pub longer: Option<Span>,
    /// Whether the options chose the start, and whether they chose the end. Curves do not move an
    /// end that was chosen.
    pub chosen: [bool; 2],
}

/// How closely times in a span can be trusted, since any of them may once have been a float.
#[derive(Clone, Copy)]
pub struct Rounding {
    /// The gap between floats at the span's end that is further from 0. It is a power of two.
    pub tick: f64,
    /// The largest allowance for rounding, in seconds: a millisecond, or 1/16 of a short span.
    pub most: f64,
}

impl Rounding {
    #[inline]
    pub fn of(&Span { start, end, .. }: &Span) -> Self {
        let most =
            if start < end { MOST_ROUNDING.min((end - start) / 16.0) } else { MOST_ROUNDING };
        let tick = (start.abs().max(end.abs()) * f64::from(f32::EPSILON)).min(most / 16.0);
        // Masking with the bits of infinity keeps only the exponent, which rounds down to a power
        // of two.
        let tick = f64::from_bits(tick.to_bits() & f64::INFINITY.to_bits());
        Self { tick: tick.max(f64::MIN_POSITIVE), most }
    }

    /// How far apart the clock, a key and a marker may be within one lap, and still count as the
    /// same time.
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
