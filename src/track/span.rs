//! The stretch of time that a track or a clip plays over, and how a clock is brought within it.

use crate::Ends;

/// A time never counts as a key's while it is more than this share of a segment before it.
pub const MOST_SLACK: f64 = 1.0 / 16.0;

/// How far the arithmetic that makes a time, such as n/30, may leave it from the true one.
#[inline(always)]
fn rounding(time: f64, double: bool) -> f64 {
    time.abs() * if double { 4.0 * f64::EPSILON } else { f32::EPSILON.into() }
}

/// A time, brought within a track or a clip.
#[derive(Clone, Copy)]
pub struct Playhead {
    /// From the start to the end; NaN if it was not finite.
    pub time: f64,
    /// The whole loops before it.
    pub laps: f64,
    /// How far rounding may have left it short of the key that was meant. Only steps show that.
    pub slack: f32,
    /// False where a clamped track rests.
    pub moving: bool,
}

impl Playhead {
    /// For a time that needs neither clamping nor unwinding.
    #[inline(always)]
    pub fn within(time: f64) -> Self {
        Self { time, laps: 0.0, slack: 0.0, moving: true }
    }
}

/// The key times of a track or a clip that has steps.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// Whether they were given as doubles.
    pub double: bool,
    /// The usual time from one to the next.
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
    /// Without steps.
    #[inline]
    pub fn new(start: f64, end: f64, ends: Ends) -> Self {
        Self { start, end, ends, steps: None }
    }

    /// For a time on a clock of doubles, or else of floats.
    #[inline(always)]
    pub fn playhead(&self, time: f64, double: bool) -> Playhead {
        let Some(steps) = &self.steps else { return self.unwound(time) };
        // Taken apart, it lets the usual case stay in registers.
        let Playhead { time, laps, slack, moving } = self.with_slack(time, double, steps);
        Playhead { time, laps, slack, moving }
    }

    #[inline(always)]
    fn unwound(&self, time: f64) -> Playhead {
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

    /// A time that is within its slack of the end of a lap starts the next.
    #[inline(never)]
    fn with_slack(&self, clock: f64, double: bool, steps: &Steps) -> Playhead {
        let (playhead, clock_rounding) = (self.unwound(clock), rounding(clock, double));
        let Playhead { time, laps, moving, .. } = playhead;
        if !moving {
            return playhead;
        }
        // The rounding of the period adds up lap by lap. An end as short as 10 or 2.5 has none.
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
