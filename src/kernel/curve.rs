//! Formulas for sampling tracks: step and slerp between keys, and the detection of lost keys.

use super::interpolate::{kept_unit, slerp_within};
use super::{Quaternion, Vector};
use crate::simd::{FloatLanes, Lanes, Mask, cold_path, each};

/// (value, velocity): `a` until `t` is 1, and then `b`.
#[inline(always)]
pub fn step<L: Lanes>([a, b]: [Quaternion<L>; 2], t: L) -> (Quaternion<L>, Vector<L>) {
    let (key, fault) = (
        Quaternion::select(t.lt(L::one()), a, b).to_array(),
        L::constant(f64::NAN).keep_if(!t.eq(t)),
    );
    (Quaternion::from_array(each!(4, |c| key[c].or_bits(fault))), Vector::from_array([fault; 3]))
}

/// Terms of the series of [`SharedSlerp`].
const TERMS: usize = 5;
/// The largest 1 − cos θ at which those terms are within 3e-8: keys 45° apart.
const SERIES_LIMIT: f32 = 0.076;

/// Slerp of unit keys on one hemisphere, with the work on `t` shared by all keys.
///
/// sin(tθ)/sin θ is a series in 1 − cos θ whose coefficients depend on `t` alone, as in Eberly's
/// *A Fast and Accurate Algorithm for Computing SLERP*. Frames are close, so few terms are needed,
/// and this takes less time than nlerp's root and division.
pub struct SharedSlerp<L> {
    pub t: L,
    series: [[L; TERMS]; 2],
}

/// The numbers in a [`SharedSlerp`]: the series of both keys, the second of which starts with `t`.
pub const SLERP_COEFFICIENTS: usize = 2 * TERMS;

impl<L: FloatLanes> SharedSlerp<L> {
    #[inline(always)]
    pub fn new(t: L) -> Self {
        Self { t, series: [Self::series(L::one() - t), Self::series(t)] }
    }

    /// With these, the series of several `t` can be made together, one in each lane, and then used
    /// one at a time.
    #[inline(always)]
    pub fn coefficients(&self) -> [L; SLERP_COEFFICIENTS] {
        each!(SLERP_COEFFICIENTS, |i| self.series[i / TERMS][i % TERMS])
    }

    #[inline(always)]
    pub fn from_coefficients(all: [L; SLERP_COEFFICIENTS]) -> Self {
        Self { t: all[TERMS], series: each!(2, |key| each!(TERMS, |i| all[key * TERMS + i])) }
    }

    #[inline(always)]
    fn series(t: L) -> [L; TERMS] {
        let mut terms = [t; TERMS];
        for i in 1..TERMS {
            let (square, divisor) = ((i * i) as f32, (i * (2 * i + 1)) as f32);
            terms[i] = terms[i - 1] * (t.neg_mul_add(t, L::splat(square)) * (1.0 / divisor));
        }
        terms
    }

    /// The result by the series, and the lanes whose keys are too far apart for that.
    #[inline(always)]
    pub fn by_series(&self, a: Quaternion<L>, b: Quaternion<L>) -> (Quaternion<L>, L::Mask) {
        let versine = L::one() - a.dot(b);
        let mut weights = [self.series[0][TERMS - 1], self.series[1][TERMS - 1]];
        for i in 2..TERMS + 1 {
            weights = each!(2, |key| weights[key].mul_add(versine, self.series[key][TERMS - i]));
        }
        (b.mul_add(weights[1], a.scaled(weights[0])), versine.gt(L::splat(SERIES_LIMIT)))
    }

    #[inline(always)]
    pub fn between(&self, a: Quaternion<L>, b: Quaternion<L>) -> Quaternion<L> {
        let (near, far) = self.by_series(a, b);
        if !far.any() {
            return near;
        }
        cold_path();
        Quaternion::select(far, slerp_within(a, b, a.dot(b), self.t), near)
    }
}

/// `key`, or all NaN if it is four zeros. Trackers write those for a key that they have lost, and
/// other formulas would take them for the identity.
#[inline(always)]
pub fn nan_if_zero<L: Lanes>(key: Quaternion<L>) -> Quaternion<L> {
    let [x, y, z, w] = key.to_array();
    let is_zero = x.or_bits(y).or_bits(z.or_bits(w)).eq(L::zero());
    let fault = L::constant(f64::NAN).keep_if(is_zero);
    Quaternion::from_array(each!(4, |c| [x, y, z, w][c].or_bits(fault)))
}

/// A key of a log at unit length, or all NaN if it is lost: zero, or not finite. A key that has unit
/// length already keeps its bits.
#[inline(always)]
pub fn unit_key<L: Lanes>(key: Quaternion<L>) -> Quaternion<L> {
    kept_unit(nan_if_zero(key))
}
