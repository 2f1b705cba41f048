//! The quaternion exponential and logarithm, on half-angle vectors, and what is built on them.

use super::{Quaternion, Vector};
use crate::Frame;
use crate::math::{self, Scaled, rate};
use crate::simd::{Lanes, Mask, Scalar, cold_path, each};
use core::f64::consts::FRAC_PI_2;

/// The rotation of a half-angle vector. Up to a half turn it takes two
/// polynomials in |v|², with no root and no division.
#[inline(always)]
pub fn exp<L: Lanes>(v: Vector<L>) -> Quaternion<L> {
    let square = v.dot(v);
    let near = math::is_in_polynomial_range(square);
    let short = Quaternion::new(v * math::sinc_of_square(square), math::cos_of_square(square));
    if near.all() {
        return short;
    }
    cold_path();
    Quaternion::select(
        near,
        short,
        L::out_of_line(
            #[inline(always)]
            move || long_exp(v),
        ),
    )
}

#[inline(always)]
fn long_exp<L: Lanes>(v: Vector<L>) -> Quaternion<L> {
    // A number so large that it needs rescaling cannot resolve one turn, so any angle will do and
    // the scale is dropped.
    let scaled = v.rescale();
    let length = scaled.square.sqrt();
    let (sin, cos) = math::sin_cos(length);
    Quaternion::new(Vector::from_array(scaled.vector) * (sin / length), cos)
}

/// `gain`·atan2(|s|, c)/|s| for c ≥ 0, given s² and 1/(c + the length of (s, c)).
///
/// Halving the angle, tan(θ/2) = |s|/(length + c), keeps the arctangent's argument within 1.
#[inline(always)]
fn angle_per_sine<L: Lanes>(sine_square: L, inverse: L, gain: f64) -> L {
    (inverse * L::constant(2.0 * gain)) * math::atan_ratio(sine_square * inverse, inverse)
}

/// log(q) with q flipped to w ≥ 0, for any length.
#[inline(always)]
pub fn short_log<L: Lanes>(q: Quaternion<L>) -> Vector<L> {
    let scaled = q.rescale();
    let q = Quaternion::from_array(scaled.vector);
    let factor = angle_per_sine(q.v.dot(q.v), (scaled.square.sqrt() + q.w.abs()).recip(), 1.0);
    q.v * factor.negate_if(q.w.is_negative())
}

/// log(q) for either sign of w and any length.
#[inline(always)]
pub fn log<L: Lanes>(q: Quaternion<L>) -> Vector<L> {
    let (square, sine_square) = (q.dot(q), q.v.dot(q.v));
    if math::are_safe(L::select(q.w.is_negative(), sine_square, square), square) {
        return log_in_range(q, square, Scaled::as_it_is(q.v.to_array(), sine_square));
    }
    cold_path();
    L::out_of_line(
        #[inline(always)]
        move || {
            let scaled = q.rescale();
            let q = Quaternion::from_array(scaled.vector);
            log_in_range(q, scaled.square, q.v.rescale())
        },
    )
}

/// [`log`] of a quaternion whose squared length, `square`, is safely within range. `axis` is its
/// rescaled vector part, which is read only where w is negative.
#[inline(always)]
fn log_in_range<L: Lanes>(q: Quaternion<L>, square: L, axis: Scaled<L, 3>) -> Vector<L> {
    let (length, long_way) = (square.sqrt(), q.w.is_negative());
    if !long_way.any() {
        return q.v * angle_per_sine(q.v.dot(q.v), (length + q.w).recip(), 1.0);
    }
    // Where w < 0, measure the angle from π/2 with sine and cosine swapped. That avoids the
    // cancellation in length + w.
    let factor = angle_per_sine(
        L::select(long_way, q.w * q.w, q.v.dot(q.v)),
        (length + L::select(long_way, axis.length(), q.w)).recip(),
        1.0,
    );
    let long_factor = q.w.neg_mul_add(factor, L::constant(FRAC_PI_2)) / axis.square.sqrt();
    let direction = Vector::select(long_way, Vector::from_array(axis.vector), q.v);
    direction * L::select(long_way, long_factor, factor)
}

#[inline(always)]
pub fn pow<L: Lanes>(q: Quaternion<L>, exponent: L) -> Quaternion<L> {
    exp(short_log(q) * exponent)
}

#[inline(always)]
pub fn from_rotation_vector<L: Lanes>(v: Vector<L>) -> Quaternion<L> {
    exp(v * L::constant(0.5))
}

#[inline(always)]
pub fn to_rotation_vector<L: Lanes>(q: Quaternion<L>) -> Vector<L> {
    short_log(q) * L::constant(2.0)
}

/// [`short_log`] of products of rotations, times `gain`.
///
/// A product of rotations needs no rescaling, and an infinite factor makes all of it non-finite, so
/// there is no branch. The `N` logarithms advance a stage at a time, so that their latencies
/// overlap.
#[inline(always)]
pub fn logs_of_products<L: Lanes, const N: usize>(
    turns: [Quaternion<L>; N],
    gain: f64,
) -> [Vector<L>; N] {
    let sines = each!(N, |i| turns[i].v.dot(turns[i].v));
    // The offset is far below rounding, and gives zero for a zero product.
    let offset = L::by_precision(1e-36, 1e-300);
    let lengths = each!(N, |i| (sines[i] + turns[i].w.mul_add(turns[i].w, offset)).sqrt());
    let inverses = each!(N, |i| (lengths[i] + turns[i].w.abs()).recip());
    let factors = each!(N, |i| angle_per_sine(sines[i], inverses[i], gain)
        .negate_if(turns[i].w.is_negative()));
    each!(N, |i| turns[i].v * factors[i])
}

/// The rotation from `a` to `b` in `frame`, with either sign. Floats take the plain product, whose error
/// is absolute. Doubles are chosen for their accuracy, so they pay for a [`difference`].
#[inline(always)]
pub fn turn_between<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, frame: Frame) -> Quaternion<L> {
    match frame {
        _ if L::Scalar::IS_DOUBLE => difference(a, b, frame),
        Frame::Body => a.conjugate_mul(b),
        Frame::World => b.mul_conjugate(a),
    }
}

/// log(a*·b): the half-angle vector of the short way from `a` to `b`, in the frame of `a`. In floats
/// its error is absolute, so use [`difference`] where tiny angles need relative accuracy.
#[inline(always)]
pub fn log_between<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>) -> Vector<L> {
    logs_of_products([turn_between(a, b, Frame::Body)], 1.0)[0]
}

/// The short rotation from `a` to `b`, accurate however close they are.
///
/// a*·a has no vector part, so a*·(b − a) has the same one as a*·b. For close rotations b − a is
/// exact, and nothing cancels in the product.
#[inline(always)]
pub fn difference<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>, frame: Frame) -> Quaternion<L> {
    let dot = a.dot(b);
    let step = b.negate_if(dot.is_negative()) - a;
    let turn = match frame {
        Frame::Body => a.conjugate_mul(step),
        Frame::World => step.mul_conjugate(a),
    };
    Quaternion::new(turn.v, dot.abs())
}

/// |log(a*·b)|²: the square of half the angle between two rotations.
#[inline(always)]
pub fn half_angle_square<L: Lanes>(a: Quaternion<L>, b: Quaternion<L>) -> L {
    let way = short_log(difference(a, b, Frame::Body));
    way.dot(way)
}

/// `q` after `turn`, which is given in `frame`.
#[inline(always)]
pub fn turned<L: Lanes>(q: Quaternion<L>, turn: Quaternion<L>, frame: Frame) -> Quaternion<L> {
    match frame {
        Frame::Body => q * turn,
        Frame::World => turn * q,
    }
}

#[inline(always)]
pub fn angular_velocity<L: Lanes>(
    a: Quaternion<L>,
    b: Quaternion<L>,
    duration: L,
    frame: Frame,
) -> Vector<L> {
    to_rotation_vector(difference(a, b, frame)) * rate(duration)
}

#[inline(always)]
pub fn integrate<L: Lanes>(
    q: Quaternion<L>,
    velocity: Vector<L>,
    duration: L,
    frame: Frame,
) -> Quaternion<L> {
    turned(q, exp(velocity * (duration * L::constant(0.5))), frame).normalize()
}

#[inline(always)]
pub fn integrate_cheap<L: Lanes>(
    q: Quaternion<L>,
    velocity: Vector<L>,
    duration: L,
    frame: Frame,
) -> Quaternion<L> {
    turned(q, Quaternion::new(velocity * (duration * L::constant(0.5)), L::one()), frame)
        .normalize()
}
