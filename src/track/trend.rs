//! Smoothing a key whose window is incomplete, or turns too far for a plain average.
//!
//! If part of a window is missing, the remaining keys lie to one side, and on a turning track their
//! average is biased to that side. So the turn is removed first:
//!
//! 1. The rate of turn around the key is estimated from pairs of keys. Adjacent pairs come first,
//!    since those cannot be confused by a full turn. Pairs further apart then refine it, since
//!    noise disturbs them less.
//! 2. Each key of the window is carried along that steady turn to the time of the window's centre.
//! 3. The carried keys are averaged by the chosen method.
//!
//! On a steady turn all the carried keys are equal, so the turn comes out unchanged. Otherwise this
//! is close to fitting a line to the keys that are there.

use super::keys::read_key;
use crate::kernel::Quaternion;
use crate::kernel::average::{self, Fold, Set, Settings, Sums};
use crate::kernel::exponential::{exp, pow, short_log};
use crate::run::elements;
use crate::simd::{Isa, each};
use crate::view::Components;
use crate::{AverageMethod, Floats, Kernels, Quat, Quats, QuatsMut, Result, Vec3};
use core::ops::Range;

/// The most pairs of keys in one estimate of the rate of turn. This bounds the stack.
const MOST_PAIRS: usize = 64;
/// Each refinement of the rate uses pairs this many times as far apart as the one before.
const LAG_GROWTH: usize = 8;
/// How many keys are carried at a time, and summed in `f32` before joining a total in `f64`.
const CHUNK: usize = 32;

/// A track and a window that have been checked.
pub struct WindowedTrack<'a> {
    pub kernels: Kernels,
    pub track: Quats<'a>,
    pub keys: usize,
    pub window: Floats<'a>,
    /// How many keys the window reaches on each side.
    pub reach: usize,
    /// The sum of the weights.
    pub total: f64,
    /// The offset, in keys, from the window's middle to its centre of weight.
    pub centre: f32,
    pub settings: Settings,
}

impl WindowedTrack<'_> {
    /// The smoothed key at `index`, with that key's sign, and the doubt. A lost key gives NaN.
    pub fn smooth_along_turn(&self, index: usize, reference: Option<Quat>) -> Result<(Quat, f32)> {
        let Some(own) = self.key(index) else { return Ok(([f32::NAN; 4].into(), f32::NAN)) };
        let members = &mut CarriedKeys { windowed: self, index, rate: self.rate_of_turn(index)? };
        let mean = average::average(members, self.settings, reference.map(Quat::broadcast));
        Ok((Quat::from_first(mean.rotation.normalize().aligned_to(own.broadcast())), mean.doubt))
    }

    /// `None` for a key that is lost.
    #[inline]
    fn key(&self, index: usize) -> Option<Quat> {
        Some(read_key::<f32, _>(&self.track, index)).filter(|key| key.all_finite())
    }

    fn around(&self, index: usize, reach: usize) -> Range<usize> {
        index.saturating_sub(reach)..self.keys.min(index + reach + 1)
    }

    /// The half-angle vector of the world-frame turn from one key to the next, around key `index`.
    fn rate_of_turn(&self, index: usize) -> Result<Vec3> {
        // A median needs more keys than half a window has, so that good pairs outvote a spike's.
        let (method, keys) = match self.settings.method {
            AverageMethod::Median => (AverageMethod::Median, self.around(index, 2 * self.reach)),
            _ => (AverageMethod::Logarithmic, self.around(index, self.reach)),
        };
        let (mut lag, longest_lag) = (1, (self.reach / 2).max(1));
        let mut rate = self.refined(Vec3::ZERO, &keys, lag, method)?;
        loop {
            lag = longest_lag.min(lag * LAG_GROWTH);
            rate = self.refined(rate, &keys, lag, method)?;
            if lag == longest_lag {
                return Ok(rate);
            }
        }
    }

    /// Corrects a `rate` by the average of its errors over pairs of `keys` that are `lag` apart.
    fn refined(
        &self,
        rate: Vec3,
        keys: &Range<usize>,
        lag: usize,
        method: AverageMethod,
    ) -> Result<Vec3> {
        let [mut firsts, mut seconds] = [[Quat::IDENTITY; MOST_PAIRS]; 2];
        let ([mut apart, mut weights], mut count) = ([[0.0f32; MOST_PAIRS]; 2], 0);
        let (stride, mut earliest) = (keys.len().div_ceil(MOST_PAIRS), keys.start);
        let next_valid = |from: usize| (from..keys.end).find_map(|key| Some((key, self.key(key)?)));
        while let Some((first, a)) = next_valid(earliest)
            && let Some((second, b)) = next_valid(first + lag)
        {
            (firsts[count], seconds[count], apart[count]) = (a, b, (second - first) as f32);
            // A pair that spans lost keys may hide a full turn, so it counts for less.
            weights[count] = (apart[count] * apart[count]).recip();
            (earliest, count) = (first + stride, count + 1);
        }
        if count == 0 {
            return Ok(rate);
        }
        let (errors, apart) = (QuatsMut::from(&mut firsts[..count]), Floats::from(&apart[..count]));
        carry(self.kernels.isa, errors, rate, apart)?;
        let (expected, found) = (errors, &seconds[..count]);
        elements!(in f32; self.kernels.isa, (errors: Quat) = (expected: Quat, found: Quat, apart: f32) => {
            pow(found.mul_conjugate(expected), apart.recip())
        })?;
        let error = self.kernels.average(errors, &weights[..count], &method.into())?.rotation;
        Ok(Vec3::from_first(rate.broadcast::<f32>() + short_log(error.broadcast::<f32>())))
    }
}

/// Moves each of `keys` along a steady turn at `rate`, by its number of `steps`.
#[inline(never)]
fn carry(isa: Isa, keys: QuatsMut<'_>, rate: Vec3, steps: Floats<'_>) -> Result<()> {
    let key = keys;
    elements!(in f32; isa, (keys: Quat) = (key: Quat, rate: Vec3, steps: f32) => exp(rate * steps) * key)
}

/// The keys of the window around key `index`, carried to its centre at `rate`. A window may have any
/// length, so they are worked out a chunk at a time as they are needed.
struct CarriedKeys<'a> {
    windowed: &'a WindowedTrack<'a>,
    index: usize,
    rate: Vec3,
}

/// Members with their weights.
type Chunk<'a> = (&'a [Quat], &'a [f32]);

impl CarriedKeys<'_> {
    /// Gives `take` each chunk of the keys that are not lost.
    fn for_each_chunk(&self, take: &mut dyn FnMut(Chunk<'_>)) -> Result<()> {
        let (&Self { windowed, index, rate }, reach) = (self, self.windowed.reach);
        let (keys, mut members) = (windowed.around(index, reach), [Quat::IDENTITY; CHUNK]);
        let [mut weights, mut steps] = [[0.0f32; CHUNK]; 2];
        for first in keys.clone().step_by(CHUNK) {
            let mut count = 0;
            for key in first..keys.end.min(first + CHUNK) {
                let Some(member) = windowed.key(key) else { continue };
                let weight = windowed.window.get(key + reach - index).unwrap_or(0.0);
                (members[count], weights[count]) =
                    (member, (f64::from(weight) / windowed.total) as f32);
                steps[count] = windowed.centre - (key as f64 - index as f64) as f32;
                count += 1;
            }
            carry(
                windowed.kernels.isa,
                (&mut members[..count]).into(),
                rate,
                (&steps[..count]).into(),
            )?;
            take((&members[..count], &weights[..count]));
        }
        Ok(())
    }

    /// Adds up `sum_of(chunk, total so far)` over all chunks. One long sum in `f32` would drift.
    fn in_chunks<const K: usize>(
        &self,
        sum_of: impl Fn(Chunk<'_>, [f32; K]) -> Sums<f32, K>,
    ) -> Sums<f32, K> {
        let (mut terms, mut weight) = ([0.0f64; K], 0.0f64);
        let walked = self.for_each_chunk(&mut |chunk| {
            let part = sum_of(chunk, terms.map(|sum| sum as f32));
            terms = each!(K, |k| terms[k] + f64::from(part.terms[k]));
            weight += f64::from(part.weight);
        });
        Sums {
            terms: terms.map(|sum| sum as f32),
            weight: walked.map_or(f32::NAN, |()| weight as f32),
        }
    }
}

fn fold_chunk<const K: usize>(
    fold: &impl Fold<f32, Quaternion<f32>, K>,
    (members, weights): Chunk<'_>,
) -> Sums<f32, K> {
    fold.over(members.len(), |place| (members[place].broadcast(), weights[place]))
}

impl Set<f32, Quaternion<f32>> for CarriedKeys<'_> {
    fn fold<const K: usize>(&mut self, fold: impl Fold<f32, Quaternion<f32>, K>) -> Sums<f32, K> {
        self.in_chunks(|chunk, _| fold_chunk(&fold, chunk))
    }

    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([f32; K], [f32; K], Quaternion<f32>, f32) -> [f32; K],
    ) -> Sums<f32, K> {
        self.in_chunks(|chunk, earlier: [f32; K]| {
            let fold = |sums: [f32; K], member: Quaternion<f32>, weight: f32| {
                add(sums, each!(K, |k| earlier[k] + sums[k]), member, weight)
            };
            fold_chunk(&fold, chunk)
        })
    }
}
