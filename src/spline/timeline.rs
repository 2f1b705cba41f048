//! Key times, and where a time falls among them. All of it is in `f64`: clock timestamps are
//! subtracted before anything is narrowed.

use crate::{Ends, ErrorKind, Result};

/// Checks that times are finite and rising. An error's index is that of the key.
pub fn check_key_times(times: impl IntoIterator<Item = f64>) -> Result<()> {
    let mut previous = f64::NEG_INFINITY;
    for (key, time) in times.into_iter().enumerate() {
        if !time.is_finite() {
            return Err(ErrorKind::NonFiniteTime.at(key));
        } else if time < previous {
            return Err(ErrorKind::UnsortedTimes.at(key));
        } else if time == previous {
            return Err(ErrorKind::RepeatedTime.at(key));
        }
        previous = time;
    }
    Ok(())
}

/// A moment on the segment that starts at `key`.
#[derive(Clone, Copy)]
pub struct Moment {
    pub key: usize,
    /// From 0 to 1; NaN for a time that is not finite.
    pub t: f64,
    /// False where a clamped track rests.
    pub moving: bool,
}

/// At least one key, whose checked times are given by `time`.
pub struct Timeline<F> {
    pub time: F,
    pub keys: usize,
    pub ends: Ends,
}

impl<F: Fn(usize) -> f64> Timeline<F> {
    /// `hint` is the key of the previous answer, which makes rising times cheap.
    #[inline]
    pub fn locate(&self, time: f64, hint: usize) -> Moment {
        let (key_time, last) = (&self.time, self.keys - 1);
        let (start, end) = (key_time(0), key_time(last));
        let wraps = self.ends == Ends::Loop && last > 0 && !(start..end).contains(&time);
        let time = if wraps {
            // Not `clamp`, which would panic if an output had overwritten the key times.
            let within = start + (time - start).rem_euclid(end - start);
            if within > end { end } else { within }
        } else {
            time
        };
        if !time.is_finite() {
            return Moment { key: 0, t: f64::NAN, moving: false };
        } else if time < start || last == 0 {
            return Moment { key: 0, t: 0.0, moving: false };
        } else if time >= end {
            return Moment { key: last - 1, t: 1.0, moving: time == end };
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
        let from = key_time(low);
        Moment { key: low, t: (time - from) / (key_time(high) - from), moving: true }
    }

    /// The durations of the segment before the one at `key`, of that one and of the next; 0 for
    /// one that does not exist.
    #[inline]
    pub fn durations(&self, key: usize) -> [f64; 3] {
        let Some(last_segment) = self.keys.checked_sub(2) else { return [0.0; 3] };
        let duration = |segment: usize| (self.time)(segment + 1) - (self.time)(segment);
        let wrapped =
            |segment: usize| if self.ends == Ends::Loop { duration(segment) } else { 0.0 };
        [
            if key > 0 { duration(key - 1) } else { wrapped(last_segment) },
            duration(key),
            if key < last_segment { duration(key + 1) } else { wrapped(0) },
        ]
    }
}
