//! Interpolation, Euler angles and splines, written from their definitions. Velocities are finite
//! differences.

use super::*;
use quatkern::{EulerOrder, Frame, SpeedCorrection, SplineForm};

pub fn nlerp(a: Quaternion, b: Quaternion, t: Real) -> Quaternion {
    (a * (1.0 - t) + b * t).normalize()
}

pub fn warp(correction: SpeedCorrection, d: Real, t: Real) -> Real {
    let blow = |gain: f64, attenuation: f64| {
        t * (1.0
            + gain
                * (1.0 - attenuation * d)
                * (1.0 - attenuation * d)
                * (1.0 - t)
                * (1.0 - 2.0 * t))
    };
    match correction {
        SpeedCorrection::Blow => blow(0.5069269, 0.7878088),
        SpeedCorrection::BlowMirrored => blow(0.5855064, 0.8228677),
        SpeedCorrection::BlowMinimax => blow(0.469355, 0.748751),
        _ => {
            let p = 1.0904 - 3.2452 * d + 3.55645 * d * d - 1.43519 * d * d * d;
            let q = 0.848013 - 1.06021 * d + 0.215638 * d * d;
            t + t * (t - 0.5) * (t - 1.0) * (p * (t - 0.5) * (t - 0.5) + q)
        }
    }
}

/// Reads the axes from the order's name.
pub fn from_euler(angles: Vector, order: EulerOrder, frame: Frame) -> Quaternion {
    let name = format!("{order:?}").to_lowercase();
    let turns = name.bytes().zip(angles.0);
    turns.fold(Quaternion::IDENTITY, |q, (axis, angle)| {
        turned(q, exp(Vector::axis(usize::from(axis - b'x')) * angle * 0.5), frame)
    })
}

pub fn turned(q: Quaternion, turn: Quaternion, frame: Frame) -> Quaternion {
    if frame == Frame::Body { q * turn } else { turn * q }
}

/// The rotation vector from `a` to `b` in the world frame.
pub fn displacement(a: Quaternion, b: Quaternion) -> Vector {
    log(positive(b * a.conjugate())) * 2.0
}

pub fn cubic<const N: usize>(
    displacement: Tuple<N>,
    start: Tuple<N>,
    end: Tuple<N>,
    x: Real,
) -> Tuple<N> {
    displacement * (3.0 * x * x - 2.0 * x * x * x)
        + start * (x * x * x - 2.0 * x * x + x)
        + end * (x * x * x - x * x)
}

/// The velocity at a key between two steps of the given durations; one-sided if one is absent.
pub fn key_velocity<const N: usize>(
    neighbour: Tuple<N>,
    neighbour_time: Real,
    own: Tuple<N>,
    own_time: Real,
) -> Tuple<N> {
    if neighbour_time == 0.0 {
        return own * (1.0 / own_time);
    }
    (neighbour * (own_time / neighbour_time) + own * (neighbour_time / own_time))
        * (1.0 / (neighbour_time + own_time))
}

/// Finite differences over this are good to about 1e-18.
const STEP: f64 = 1e-9;

pub fn slope(curve: impl Fn(Real) -> Vector, x: Real) -> Vector {
    (curve(x + STEP) - curve(x - STEP)) / (2.0 * STEP)
}

/// The value of a curve, and its angular velocity by finite differences.
pub fn with_spin(
    curve: impl Fn(Real) -> Quaternion,
    x: Real,
    duration: Real,
) -> (Quaternion, Vector) {
    (curve(x), displacement(curve(x - STEP), curve(x + STEP)) / (2.0 * STEP * duration))
}

pub fn raw_cubic(
    [a, b]: [Quaternion; 2],
    [start, end]: [Quaternion; 2],
    x: Real,
    h: Real,
) -> (Quaternion, Vector) {
    with_spin(|x| (a + cubic(b - a, start * h, end * h, x)).normalize(), x, h)
}

pub fn hermite(
    [a, b]: [Quaternion; 2],
    [v0, v1]: [Vector; 2],
    x: Real,
    h: Real,
    form: SplineForm,
) -> (Quaternion, Vector) {
    let d = displacement(a, b);
    if form == SplineForm::Raw {
        let rate = |q: Quaternion, v: Vector| Quaternion::new(v, Real::ZERO) * q * 0.5;
        return raw_cubic([a, align(b, a)], [rate(a, v0), rate(align(b, a), v1)], x, h);
    }
    // The exact end tangent is how the logarithm moves while the end key spins at its velocity.
    let spun = |s: Real| log(exp(v1 * (0.5 * h * s)) * exp(d * 0.5)) * 2.0;
    let end = if form == SplineForm::Exact { slope(spun, Real::ZERO) } else { v1 * h };
    let p = |x: Real| cubic(d, v0 * h, end, x);
    let (value, spin) = with_spin(|x| exp(p(x) * 0.5) * a, x, h);
    (value, if form == SplineForm::Exact { spin } else { slope(p, x) / h })
}

pub fn catmull_rom(
    [q0, q1, q2, q3]: [Quaternion; 4],
    x: Real,
    [before, h, after]: [Real; 3],
    form: SplineForm,
) -> (Quaternion, Vector) {
    if form == SplineForm::Raw {
        let (q0, q2) = (align(q0, q1), align(q2, q1));
        let rates = [
            key_velocity(q1 - q0, before, q2 - q1, h),
            key_velocity(align(q3, q2) - q2, after, q2 - q1, h),
        ];
        return raw_cubic([q1, q2], rates, x, h);
    }
    let own = displacement(q1, q2);
    let rates = [
        key_velocity(displacement(q0, q1), before, own, h),
        key_velocity(displacement(q2, q3), after, own, h),
    ];
    hermite([q1, q2], rates, x, h, form)
}

/// (value, velocity) of positions.
pub fn hermite_vector(
    [a, b]: [Vector; 2],
    [v0, v1]: [Vector; 2],
    x: Real,
    h: Real,
) -> (Vector, Vector) {
    let curve = |x: Real| a + cubic(b - a, v0 * h, v1 * h, x);
    (curve(x), slope(curve, x) / h)
}

pub fn catmull_rom_vector(
    [p0, p1, p2, p3]: [Vector; 4],
    x: Real,
    [before, h, after]: [Real; 3],
) -> (Vector, Vector) {
    let rates =
        [key_velocity(p1 - p0, before, p2 - p1, h), key_velocity(p3 - p2, after, p2 - p1, h)];
    hermite_vector([p1, p2], rates, x, h)
}

pub fn squad_control(previous: Quaternion, key: Quaternion, next: Quaternion) -> Quaternion {
    key * exp((log_between(key, previous) + log_between(key, next)) / -4.0)
}

pub fn squad([a, b]: [Quaternion; 2], [start, end]: [Quaternion; 2], x: Real) -> Quaternion {
    let along = |a: Quaternion, b: Quaternion, t: Real| a * exp(log(a.conjugate() * b) * t);
    let b = align(b, a);
    along(along(a, b, x), along(align(start, a), align(end, b), x), 2.0 * x * (1.0 - x))
}
