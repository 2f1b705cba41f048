//! Interpolation between two rotations, and the quick normalisers of Blow's *Hacking Quaternions*.

use super::Quaternion;
use super::exponential::{exp, log_between};
use crate::SpeedCorrection;
use crate::math::{self, coefficients};
use crate::simd::{Lanes, Mask, cold_path};

/// One Newton step towards unit length.
#[inline(always)]
pub fn normalize_near_unit<L: Lanes>(q: Quaternion<L>) -> Quaternion<L> {
    q.scaled(q.dot(q).neg_mul_add(L::constant(0.5), L::constant(1.5)))
}

/// Blow's refined normaliser, for squared lengths in ½..1. Always taking both refinements needs
/// no comparison and has a smaller worst error than his thresholds.
#[inline(always)]
pub fn normalize_blow<L: Lanes>(q: Quaternion<L>) -> Quaternion<L> {
    project_blow(q, q.dot(q))
}

/// [`normalize_blow`], given the squared length.
#[inline(always)]
pub fn project_blow<L: Lanes>(q: Quaternion<L>, square: L) -> Quaternion<L> {
    let intercept = L::constant(1.532_152_7);
    let slope = square * L::constant(0.532_515_6);
    let mut factor = intercept - slope;
    for _ in 0..2 {
        factor = factor * (factor * factor).neg_mul_add(slope, intercept);
    }
    q.scaled(factor)
}

/// The point at `t` on the straight line (the chord) from `a` to `b`, or to −`b` if `dot` is
/// negative.
#[inline(always)]
fn chord<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, dot: L, t: L) -> Quaternion<L> {
    b.mul_add(t.negate_if(dot.is_negative()), a.scaled(L::one() - t))
}

/// A point and its squared length, for [`project`].
#[inline(always)]
fn measured<L: Lanes>(point: Quaternion<L>) -> (Quaternion<L>, L) {
    // The offset is far below rounding, and turns 0/0 into 0 for a zero input.
    let [x, y, z, w] = point.to_array();
    (point, y.mul_add(y, x.mul_add(x, L::by_precision(1e-36, 1e-300))) + w.mul_add(w, z * z))
}

/// Normalises a point on a chord, given its squared length. It skips the range checks of
/// `normalize`, because a chord between unit quaternions on one hemisphere never comes near zero.
#[inline(always)]
pub fn project<L: Lanes>(point: Quaternion<L>, square: L) -> Quaternion<L> {
    // √s·(1/s) lets the root and the division run side by side, where 1/√s would not.
    point.scaled(square.sqrt() * square.recip())
}

/// The first half of nlerp: the point on the chord and its squared length. [`project`] finishes it.
#[inline(always)]
pub fn nlerp_chord<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, t: L) -> (Quaternion<L>, L) {
    measured(chord(a, b, a.dot(b), t))
}

/// The first half of Blow's nlerp. [`project_blow`] finishes it.
#[inline(always)]
pub fn blow_chord<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, t: L) -> (Quaternion<L>, L) {
    let point = chord(a, b, a.dot(b), t.clamp_fraction());
    (point, point.dot(point))
}

/// [`nlerp_chord`] with `t` warped so that the angular speed is nearly constant. Every correction
/// warps it to t + t(t − ½)(t − 1)·strength, and they differ in the strength.
#[inline(always)]
pub fn corrected_chord<L: Lanes>(
    a: Quaternion<L>,
    b: Quaternion<L>,
    t: L,
    correction: SpeedCorrection,
) -> (Quaternion<L>, L) {
    let (dot, t) = (a.dot(b), t.clamp_fraction());
    let (cos, centred) = (dot.abs(), t - L::constant(0.5));
    let strength = match correction {
        SpeedCorrection::Blow => blow_strength(cos, 0.506_926_9, 0.787_808_8),
        SpeedCorrection::BlowMirrored => blow_strength(cos, 0.585_506_4, 0.822_867_7),
        SpeedCorrection::BlowMinimax => blow_strength(cos, 0.469_355, 0.748_751),
        SpeedCorrection::Kapoulkine => {
            let quintic = math::polynomial(cos, &[1.0904, -3.2452, 3.556_45, -1.435_19]);
            let cubic = math::polynomial(cos, &[0.848_013, -1.060_21, 0.215_638]);
            quintic.mul_add(centred * centred, cubic)
        }
    };
    measured(chord(a, b, dot, (t * centred * (t - L::one())).mul_add(strength, t)))
}

#[inline(always)]
fn blow_strength<L: Lanes>(cos: L, gain: f64, attenuation: f64) -> L {
    let falloff = cos.neg_mul_add(L::constant(attenuation), L::one());
    falloff * falloff * L::constant(2.0 * gain)
}

/// [`slerp`] for `t` in 0..1, given a·b. There is no root, division or special case: the weights
/// sin(sθ)/sin θ are s·sinc(sθ)·θ/sin θ, and each factor is a polynomial.
#[inline(always)]
pub fn slerp_within<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, dot: L, t: L) -> Quaternion<L> {
    let versine = L::one() - dot.abs();
    let stretch = coefficients::ANGLE_OVER_SINE.interleaved_at(versine);
    let angle_square = (stretch * stretch) * dot.neg_mul_add(dot, L::one());
    let s = L::one() - t;
    // Correct for `a` and `b` differing in length. A difference of 1e-6 would otherwise move the
    // result that far along the arc.
    let balance = (a.dot(a) - b.dot(b)).mul_add(t * L::constant(0.5), t);
    let weight_a = math::sinc_of_square((s * s) * angle_square) * (s * stretch);
    let weight_b = math::sinc_of_square((t * t) * angle_square)
        * (balance.negate_if(dot.is_negative()) * stretch);
    b.mul_add(weight_b, a.scaled(weight_a))
}

/// Slerp for any `t`. Outside 0..1 it extrapolates with the slower exponential and logarithm.
#[inline(always)]
pub fn slerp<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, t: L) -> Quaternion<L> {
    let inside = slerp_within(a, b, a.dot(b), t);
    let beyond = t.or_bits(L::one() - t).has_sign_bit();
    if !beyond.any() {
        return inside;
    }
    cold_path();
    let outside = L::out_of_line(
        #[inline(always)]
        move || a * exp(log_between(a, b) * t),
    );
    Quaternion::select(beyond, outside, inside)
}

/// `q`, normalised only if its length has drifted by more than a few roundings. For results that come back as the next input.
#[inline(always)]
pub fn kept_unit<L: Lanes>(q: Quaternion<L>) -> Quaternion<L> {
    let unit = (q.dot(q) - L::one()).abs().le(L::by_precision(1e-6, 2e-15));
    if unit.all() {
        return q;
    }
    cold_path();
    let normalized = L::out_of_line(
        #[inline(always)]
        move || q.normalize(),
    );
    Quaternion::select(unit, q, normalized)
}
