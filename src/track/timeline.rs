//! Key times, and where a time falls among them. All of it is in `f64`: clock timestamps are
//! subtracted before anything is narrowed.

use super::precision::Precision;
use super::span::{MOST_SLACK, Playhead};
use crate::simd::whole_part;
use crate::{ErrorKind, Result};

/// Checks that times are finite and rising. An error's index is that of the key.
pub fn check_key_times(times: impl IntoIterator<Item = f64>) -> Result<()> {
    check_rising(times, false)
}

/// Checks that times are finite and never fall, and unless they `may_repeat`, that no two are equal.
pub(super) fn check_rising(times: impl IntoIterator<Item = f64>, may_repeat: bool) -> Result<()> {
    let mut previous = f64::NEG_INFINITY;
    for (key, time) in times.into_iter().enumerate() {
        if !time.is_finite() {
            return Err(ErrorKind::NonFiniteTime.at(key));
        } else if time < previous {
            return Err(ErrorKind::UnsortedTimes.at(key));
        } else if time == previous && !may_repeat {
            return Err(ErrorKind::RepeatedTime.at(key));
        }
        previous = time;
    }
    Ok(())
}

/// A moment on the segment that starts at `key`.
#[derive(Clone, Copy)]
pub struct Moment<S = f32> {
    pub key: usize,
    /// From 0 to 1; NaN for a time that is not finite.
    pub t: S,
    /// False if the time was clamped, so that velocities are zero.
    pub moving: bool,
}

impl Moment {
    /// The key whose value step interpolation gives at this moment.
    #[inline]
    pub fn held_key(self) -> usize {
        self.key + usize::from(self.t >= 1.0)
    }
}

/// Rounds a fraction of a segment to the precision `S`, but never up to 1, where step interpolation
/// would show the next key too early.
#[inline(always)]
pub(super) fn rounded_fraction<S: Precision>(t: f64) -> S {
    let below_one = S::by_precision(1f32.next_down(), 1f64.next_down());
    if t < 1.0 { S::nearest(t).min(below_one) } else { S::nearest(t) }
}

/// The times of one or more keys, which `time` gives and which are known to rise.
pub struct Timeline<F> {
    pub time: F,
    pub keys: usize,
}

impl<F: Fn(usize) -> f64> Timeline<F> {
    /// Finds the segment that holds a time, clamping to the first and last keys. `hint` is the key
    /// of the previous result, which makes rising times cheap.
    #[inline(always)]
    pub fn locate(&self, playhead: Playhead, hint: usize) -> Moment {
        self.locate_in(playhead, hint)
    }

    /// [`locate`](Self::locate) for steps: a time that is within its slack of a key shows that key.
    #[inline]
    pub fn locate_step(&self, playhead: Playhead, hint: usize) -> Moment {
        self.snapped(self.locate(playhead, hint), playhead)
    }

    /// [`locate`](Self::locate) in either precision.
    #[inline(always)]
    pub(super) fn locate_in<S: Precision>(
        &self,
        Playhead { time, moving, .. }: Playhead,
        hint: usize,
    ) -> Moment<S> {
        let (key_time, last) = (&self.time, self.keys - 1);
        if time.is_nan() {
            return Moment { key: 0, t: S::constant(f64::NAN), moving: false };
        } else if time < key_time(0) || last == 0 {
            return Moment { key: 0, t: S::zero(), moving: false };
        } else if time >= key_time(last) {
            return Moment { key: last - 1, t: S::one(), moving: moving && time == key_time(last) };
        }

        // The answer is in low..high.
        let (mut low, mut high) = (0, last);
        if hint < last && key_time(hint) <= time {
            low = hint;
            if let Some(next) = (hint + 1..=last.min(hint + 2)).find(|&key| time < key_time(key)) {
                (low, high) = (next - 1, next);
            }
        }
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            if key_time(middle) <= time { low = middle } else { high = middle }
        }
        Moment {
            key: low,
            t: rounded_fraction((time - key_time(low)) / self.duration(low)),
            moving,
        }
    }

    /// Moves the `moment` of a playhead to the next key, if that is within the playhead's slack.
    #[inline(always)]
    pub(super) fn snapped<S: Precision>(&self, moment: Moment<S>, playhead: Playhead) -> Moment<S> {
        if moment.t.gt(S::zero()) && moment.t.lt(S::one()) {
            let reach = f64::from(playhead.slack).min(MOST_SLACK * self.duration(moment.key));
            if (self.time)(moment.key + 1) - playhead.time <= reach {
                return Moment { t: S::one(), ..moment };
            }
        }
        moment
    }

    /// The duration of the segment that starts at `key`, which must not be the last key.
    #[inline]
    pub fn duration(&self, key: usize) -> f64 {
        (self.time)(key + 1) - (self.time)(key)
    }
}

/// One or more evenly spaced keys, `rate` per second from time 0.
#[derive(Clone, Copy)]
pub struct EvenKeys {
    pub rate: f64,
    pub count: usize,
}

impl EvenKeys {
    /// Finds the segment that holds a time. With `steps`, `t` is either 0 or 1.
    #[inline(always)]
    pub fn locate(self, Playhead { time, moving, slack, .. }: Playhead, steps: bool) -> Moment {
        let mut position = time * self.rate;
        if steps {
            // Allow a float's rounding even on a clock of doubles: the time may have been a float.
            position +=
                (f64::from(slack) * self.rate + position * f64::from(f32::EPSILON)).min(MOST_SLACK);
        }
        let key = whole_part(position, self.count as i64 - 2);
        let t = (position - key as f64).min(1.0);
        Moment {
            key: key as usize,
            t: if steps && t < 1.0 { 0.0 } else { t as f32 },
            moving: moving && self.count > 1,
        }
    }
}
