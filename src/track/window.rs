//! Reads the keys under the windows of a few adjacent results. Those windows mostly overlap, so each
//! key is read once, and gets a weight for each result.

use super::keys::read_key;
use super::precision::Precision;
use crate::kernel::Quaternion;
use crate::simd::{BLOCK, each};
use crate::{Floats, Quat, Quats};
use core::ops::Range;

/// The keys that are read at a time. A window may have any length, so this bounds the stack.
pub const CHUNK: usize = 32;

/// A track, and a window with an odd number of weights whose sum is positive.
pub struct WindowedTrack<'a> {
    pub track: Quats<'a>,
    pub keys: usize,
    pub window: Floats<'a>,
    /// How many keys the window reaches on each side.
    pub reach: usize,
    /// The sum of the weights.
    pub total: f64,
    /// The offset, in keys, from the window's middle to its centre of weight.
    pub centre: f64,
}

/// A weight of a window, rounded to the precision `S`. It is 0 beyond the window.
#[inline(always)]
pub fn weight_in<S: Precision>(window: &Floats<'_>, row: usize) -> f64 {
    window.get_f64(row).map_or(0.0, |[weight]| S::nearest(weight).into())
}

impl WindowedTrack<'_> {
    /// A key at unit length, or `None` if it is lost.
    #[inline(always)]
    pub fn key<S: Precision>(&self, index: usize) -> Option<Quaternion<S>> {
        let key = read_key::<S, Quat>(&self.track, index);
        S::is_finite_key(key).then(|| S::quaternion(key))
    }
}

/// What is read from the keys around each result.
#[derive(Clone, Copy)]
pub enum Reading {
    /// The keys of its window.
    Keys,
    /// The world-frame turn from each key to the first valid one that is at least `lag` later. Both
    /// keys are within `reach` of the result.
    Turns { lag: usize, reach: usize },
}

/// A key, or the turn between two.
#[derive(Clone, Copy)]
pub struct Term<S> {
    pub rotation: Quaternion<S>,
    /// A time, in keys. For a key it is the time from there to the centre of the first result's window,
    /// and for a turn it is the time that the turn takes.
    pub steps: S,
    /// Its weight in each result.
    pub weights: [S; BLOCK],
}

/// The terms of up to a block of adjacent results, a chunk at a time.
pub struct TermReader<'a, S> {
    windowed: &'a WindowedTrack<'a>,
    results: Range<usize>,
    reading: Reading,
    /// The keys that any of the results reaches.
    keys: Range<usize>,
    /// Where the search for the second key of a turn goes on, so that a gap is crossed only once.
    second: usize,
    terms: [Term<S>; CHUNK],
    count: usize,
}

impl<'a, S: Precision> TermReader<'a, S> {
    #[inline(always)]
    pub fn new(windowed: &'a WindowedTrack<'a>, results: Range<usize>) -> Self {
        let term = Term {
            rotation: Quaternion::identity(),
            steps: S::zero(),
            weights: [S::zero(); BLOCK],
        };
        Self {
            windowed,
            results,
            reading: Reading::Keys,
            keys: 0..0,
            second: 0,
            terms: [term; CHUNK],
            count: 0,
        }
    }

    /// Chooses what to read, and returns the number of chunks.
    #[inline(never)]
    pub fn start(&mut self, reading: Reading) -> usize {
        let reach = match reading {
            Reading::Keys => self.windowed.reach,
            Reading::Turns { reach, .. } => reach,
        };
        self.reading = reading;
        self.keys = self.results.start.saturating_sub(reach)
            ..self.windowed.keys.min(self.results.end + reach);
        self.keys.len().div_ceil(CHUNK)
    }

    /// The terms of the chunk that was read last.
    #[inline(always)]
    pub fn terms(&self) -> &[Term<S>] {
        &self.terms[..self.count]
    }

    /// Reads a chunk, which is the first or follows the last one. Lost keys are left out.
    #[inline(never)]
    pub fn read(&mut self, chunk: usize) {
        let first = self.keys.start + chunk * CHUNK;
        let keys = first..self.keys.end.min(first + CHUNK);
        self.count = 0;
        if chunk == 0 {
            self.second = first;
        }
        match self.reading {
            Reading::Keys => self.read_keys(keys),
            Reading::Turns { lag, reach } => self.read_turns(keys, lag, reach),
        }
    }

    #[inline(always)]
    fn push(&mut self, term: Term<S>) {
        self.terms[self.count] = term;
        self.count += 1;
    }

    #[inline(always)]
    fn read_keys(&mut self, keys: Range<usize>) {
        let (windowed, first_result) = (self.windowed, self.results.start);
        let &WindowedTrack { ref window, reach, total, centre, .. } = windowed;
        // Each later key, and each earlier result, is one row further down the window. The rows that
        // this chunk needs are stored from the last up, so that a key's weights are adjacent.
        let last_row = keys.end - 1 + reach - first_result;
        let mut shares = [S::zero(); CHUNK + BLOCK];
        for (up, share) in shares.iter_mut().enumerate().take(keys.len() + BLOCK - 1) {
            if let Some(row) = last_row.checked_sub(up).filter(|&row| row <= 2 * reach) {
                *share = S::nearest(weight_in::<S>(window, row) / total);
            }
        }
        for key in keys.clone() {
            let Some(rotation) = windowed.key(key) else { continue };
            let steps = S::nearest(centre + (first_result as f64 - key as f64));
            let own_shares = &shares[keys.end - 1 - key..][..BLOCK];
            self.push(Term { rotation, steps, weights: each!(BLOCK, |result| own_shares[result]) });
        }
    }

    #[inline(always)]
    fn read_turns(&mut self, keys: Range<usize>, lag: usize, reach: usize) {
        let (windowed, end, first_result) = (self.windowed, self.keys.end, self.results.start);
        for first in keys {
            let Some(a) = windowed.key::<S>(first) else { continue };
            let mut later = self.second.max(first + lag)..end;
            let Some((second, b)) = later.find_map(|key| Some((key, windowed.key(key)?))) else {
                self.second = end;
                return;
            };
            self.second = second;
            let steps = S::nearest((second - first) as f64);
            // A pair that spans lost keys may hide a full turn, so it counts for less.
            let weight = (steps * steps).recip();
            let from = second.saturating_sub(first_result + reach).min(BLOCK) as i32;
            let to = (first + reach - first_result).min(BLOCK) as i32;
            let weights = each!(BLOCK, |result| weight
                .keep_if((from <= result as i32) & (result as i32 <= to)));
            self.push(Term { rotation: b.mul_conjugate(a), steps, weights });
        }
    }
}
