//! The interval of time that a track or a clip covers, and clamping or wrapping a time into it.

use crate::Ends;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;

/// The most that a time is snapped forward to the next key, as a fraction of a segment.
pub const MOST_SLACK: f64 = 1.0 / 16.0;

/// A bound on the rounding error of a time that was computed as, say, n/30.
#[inline(always)]
fn rounding(time: f64, double: bool) -> f64 {
    time.abs() * if double { 4.0 * f64::EPSILON } else { f32::EPSILON.into() }
}

/// A time that has been clamped or wrapped into a track or a clip.
#[derive(Clone, Copy)]
pub struct Playhead {
    /// Between the span's start and end, or NaN if the given time was not finite.
    pub time: f64,
    /// The number of whole loops that were taken off.
    pub laps: f64,
    /// How far rounding may have left the time short of the key that was meant. Only step
    /// interpolation uses it.
    pub slack: f32,
    /// False if the time was clamped, so that velocities are zero.
    pub moving: bool,
}

impl Playhead {
    /// The playhead at a time that is already inside the span.
    #[inline(always)]
    pub fn within(time: f64) -> Self {
        Self { time, laps: 0.0, slack: 0.0, moving: true }
    }
}

/// What step interpolation needs to know about the key times, to allow for their rounding.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// Whether the key times were given as doubles.
    pub double: bool,
    /// The typical time from one key to the next.
    pub spacing: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: f64,
    pub end: f64,
    pub ends: Ends,
    pub steps: Option<Steps>,
}

impl Span {
    /// A span for a track that has no step interpolation.
    #[inline]
    pub fn new(start: f64, end: f64, ends: Ends) -> Self {
        Self { start, end, ends, steps: None }
    }

    /// Clamps or wraps `time`. `double` says whether the caller's clock is in doubles or floats.
    #[inline(always)]
    pub fn playhead(&self, time: f64, double: bool) -> Playhead {
        let Some(steps) = &self.steps else { return self.clamped_or_wrapped(time) };
        // Rebuilding the struct field by field lets the common case above stay in registers.
        let Playhead { time, laps, slack, moving } = self.with_slack(time, double, steps);
        Playhead { time, laps, slack, moving }
    }

    #[inline(always)]
    fn clamped_or_wrapped(&self, time: f64) -> Playhead {
        let &Self { start, end, ends, .. } = self;
        // Not `clamp`, which would panic if an output had overwritten the key times.
        let clamped = |time: f64| {
            if time < start {
                start
            } else if time > end {
                end
            } else {
                time
            }
        };
        if (start..end).contains(&time) {
            return Playhead::within(time);
        } else if !time.is_finite() {
            return Playhead { moving: false, ..Playhead::within(f64::NAN) };
        } else if ends != Ends::Loop || start == end {
            return Playhead { moving: clamped(time) == time, ..Playhead::within(clamped(time)) };
        }
        let (elapsed, period) = (time - start, end - start);
        // Truncating is quick on every CPU, and is as good as a remainder for any likely time.
        let quotient = elapsed / period;
        let mut laps = f64::from(quotient as i32);
        let mut within = elapsed - laps * period;
        if quotient.abs() > 1e9 {
            within = elapsed % period;
            laps = ((elapsed - within) / period).round();
        }
        if within < 0.0 {
            (within, laps) = (within + period, laps - 1.0);
        } else if within >= period {
            (within, laps) = (within - period, laps + 1.0);
        }
        Playhead { laps, ..Playhead::within(clamped(start + within)) }
    }

    /// The playhead for step interpolation, with its slack. A time that is within its slack of the
    /// end of a lap is moved to the start of the next.
    #[inline(never)]
    fn with_slack(&self, clock: f64, double: bool, steps: &Steps) -> Playhead {
        let (playhead, clock_rounding) = (self.clamped_or_wrapped(clock), rounding(clock, double));
        let Playhead { time, laps, moving, .. } = playhead;
        if !moving {
            return playhead;
        }
        // The rounding error of the period adds up lap by lap. An end with few significant bits,
        // such as 10 or 2.5, is taken to be exact.
        let is_short = |end: f64| end.to_bits().trailing_zeros() >= 41;
        let [of_start, of_end] =
            [self.start, self.end].map(|end| rounding(end, steps.double || is_short(end)));
        let slack =
            clock_rounding + rounding(time, steps.double) + laps.abs() * (of_start + of_end);
        let at_seam = self.ends == Ends::Loop
            && self.start < self.end
            && self.end - time <= slack.min(MOST_SLACK * steps.spacing);
        let (time, laps) = if at_seam { (self.start, laps + 1.0) } else { (time, laps) };
        Playhead { time, laps, slack: slack as f32, moving }
    }
}
