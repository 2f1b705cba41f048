//! The longer formulas in `f64`, written from their definitions.

use crate::support::reference::*;
use glam::{DQuat, DVec3};
use quatkern::{AverageMethod, EulerOrder, Frame, SpeedCorrection, SplineForm};

pub fn nlerp(a: DQuat, b: DQuat, t: f64) -> DQuat {
    (a * (1.0 - t) + b * t).normalize()
}

pub fn warp(correction: SpeedCorrection, d: f64, t: f64) -> f64 {
    let blow = |gain: f64, attenuation: f64| {
        t * (1.0 + gain * (1.0 - attenuation * d).powi(2) * (1.0 - t) * (1.0 - 2.0 * t))
    };
    match correction {
        SpeedCorrection::Blow => blow(0.5069269, 0.7878088),
        SpeedCorrection::BlowMirrored => blow(0.5855064, 0.8228677),
        SpeedCorrection::BlowMinimax => blow(0.469355, 0.748751),
        _ => {
            let p = 1.0904 - 3.2452 * d + 3.55645 * d * d - 1.43519 * d * d * d;
            let q = 0.848013 - 1.06021 * d + 0.215638 * d * d;
            t + t * (t - 0.5) * (t - 1.0) * (p * (t - 0.5).powi(2) + q)
        }
    }
}

pub const ORDERS: [EulerOrder; 12] = {
    use EulerOrder::*;
    [Xyz, Xzy, Yxz, Yzx, Zxy, Zyx, Xyx, Xzx, Yxy, Yzy, Zxz, Zyz]
};

/// Reads the axes from the order's name.
pub fn from_euler(angles: DVec3, order: EulerOrder, frame: Frame) -> DQuat {
    let name = format!("{order:?}").to_lowercase();
    let turns = name.bytes().zip(angles.to_array());
    turns.fold(DQuat::IDENTITY, |q, (axis, angle)| {
        turned(q, DQuat::from_axis_angle(DVec3::AXES[usize::from(axis - b'x')], angle), frame)
    })
}

pub fn turned(q: DQuat, turn: DQuat, frame: Frame) -> DQuat {
    if frame == Frame::Body { q * turn } else { turn * q }
}

/// The rotation vector from `a` to `b` in the world frame.
pub fn displacement(a: DQuat, b: DQuat) -> DVec3 {
    log(positive(b * a.conjugate())) * 2.0
}

pub fn cubic<T>(displacement: T, start: T, end: T, x: f64) -> T
where
    T: std::ops::Mul<f64, Output = T> + std::ops::Add<Output = T>,
{
    displacement * (3.0 * x * x - 2.0 * x * x * x)
        + start * (x * x * x - 2.0 * x * x + x)
        + end * (x * x * x - x * x)
}

/// The velocity at a key between two steps of the given durations; one-sided if one is absent.
pub fn key_velocity<T>(neighbour: T, neighbour_time: f64, own: T, own_time: f64) -> T
where
    T: std::ops::Mul<f64, Output = T> + std::ops::Add<Output = T>,
{
    if neighbour_time == 0.0 {
        return own * (1.0 / own_time);
    }
    (neighbour * (own_time / neighbour_time) + own * (neighbour_time / own_time))
        * (1.0 / (neighbour_time + own_time))
}

const STEP: f64 = 1e-6;

pub fn slope(curve: impl Fn(f64) -> DVec3, x: f64) -> DVec3 {
    (curve(x + STEP) - curve(x - STEP)) / (2.0 * STEP)
}

/// The value of a curve, and its angular velocity by finite differences.
pub fn with_spin(curve: impl Fn(f64) -> DQuat, x: f64, duration: f64) -> (DQuat, DVec3) {
    (curve(x), displacement(curve(x - STEP), curve(x + STEP)) / (2.0 * STEP * duration))
}

pub fn raw_cubic([a, b]: [DQuat; 2], [start, end]: [DQuat; 2], x: f64, h: f64) -> (DQuat, DVec3) {
    with_spin(|x| (a + cubic(b - a, start * h, end * h, x)).normalize(), x, h)
}

pub fn hermite(
    [a, b]: [DQuat; 2],
    [v0, v1]: [DVec3; 2],
    x: f64,
    h: f64,
    form: SplineForm,
) -> (DQuat, DVec3) {
    let d = displacement(a, b);
    if form == SplineForm::Raw {
        let rate = |q: DQuat, v: DVec3| DQuat::from_vec4(v.extend(0.0)) * q * 0.5;
        return raw_cubic([a, align(b, a)], [rate(a, v0), rate(align(b, a), v1)], x, h);
    }
    // The exact end tangent is how the logarithm moves while the end key spins at its velocity.
    let spun = |s: f64| log(exp(v1 * (0.5 * h * s)) * exp(d * 0.5)) * 2.0;
    let end = if form == SplineForm::Exact { slope(spun, 0.0) } else { v1 * h };
    let p = |x: f64| cubic(d, v0 * h, end, x);
    let (value, spin) = with_spin(|x| exp(p(x) * 0.5) * a, x, h);
    (value, if form == SplineForm::Exact { spin } else { slope(p, x) / h })
}

pub fn catmull_rom(
    [q0, q1, q2, q3]: [DQuat; 4],
    x: f64,
    [before, h, after]: [f64; 3],
    form: SplineForm,
) -> (DQuat, DVec3) {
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
pub fn hermite_vector([a, b]: [DVec3; 2], [v0, v1]: [DVec3; 2], x: f64, h: f64) -> (DVec3, DVec3) {
    let curve = |x: f64| a + cubic(b - a, v0 * h, v1 * h, x);
    (curve(x), slope(curve, x) / h)
}

pub fn catmull_rom_vector(
    [p0, p1, p2, p3]: [DVec3; 4],
    x: f64,
    [before, h, after]: [f64; 3],
) -> (DVec3, DVec3) {
    let rates =
        [key_velocity(p1 - p0, before, p2 - p1, h), key_velocity(p3 - p2, after, p2 - p1, h)];
    hermite_vector([p1, p2], rates, x, h)
}

pub fn squad_control(previous: DQuat, key: DQuat, next: DQuat) -> DQuat {
    key * exp((log_between(key, previous) + log_between(key, next)) / -4.0)
}

pub fn squad([a, b]: [DQuat; 2], [start, end]: [DQuat; 2], x: f64) -> DQuat {
    let along = |a: DQuat, b: DQuat, t: f64| a * exp(log(a.conjugate() * b) * t);
    let b = align(b, a);
    along(along(a, b, x), along(align(start, a), align(end, b), x), 2.0 * x * (1.0 - x))
}

pub fn circular_mean(set: impl Iterator<Item = (f64, f64)> + Clone, smoothing: f64) -> f64 {
    let mean = |f: fn(f64) -> f64| {
        set.clone().map(|(a, w)| w * f(a)).sum::<f64>() / set.clone().map(|(_, w)| w).sum::<f64>()
    };
    mean(f64::sin).atan2(mean(f64::cos) + smoothing)
}

/// How far `found` is from [`average`]. A median need not be unique, so its mean angle is compared.
pub fn average_error(
    method: AverageMethod,
    set: &[(DQuat, f64)],
    reference: DQuat,
    found: DQuat,
) -> f64 {
    let truth = average(method, set, reference);
    if method == AverageMethod::Median {
        let form = (found - positive(found.normalize())).length();
        return form + mean_angle(set, found) - mean_angle(set, truth);
    }
    // Comparing components checks the sign and the length too.
    2.0 * (found - truth).length()
}

pub fn mean_angle(set: &[(DQuat, f64)], from: DQuat) -> f64 {
    let total: f64 = set.iter().map(|(_, w)| w).sum();
    set.iter().map(|&(q, w)| angle(from, q) * w / total).sum()
}

/// Weiszfeld's iteration, or else a member that does better, since it only crawls towards those.
fn median(set: &[(DQuat, f64)], mut at: DQuat) -> DQuat {
    for _ in 0..2000 {
        let (mut pull, mut total) = (DVec3::ZERO, 0.0);
        for &(q, weight) in set {
            let log = log_between(at, q);
            let share = weight / (log.length() + 1e-30);
            (pull, total) = (pull + log * share, total + share);
        }
        at *= exp(pull / total);
        if pull.length() < 1e-10 * total {
            break;
        }
    }
    let nearest =
        set.iter().map(|&(q, _)| q).min_by(|&a, &b| angle(at, a).total_cmp(&angle(at, b)));
    nearest.filter(|&q| mean_angle(set, q) < mean_angle(set, at)).unwrap_or(at).normalize()
}

/// With the default options.
pub fn average(method: AverageMethod, set: &[(DQuat, f64)], reference: DQuat) -> DQuat {
    use AverageMethod::*;
    let total: f64 = set.iter().map(|(_, w)| w).sum();
    let sum = |term: &dyn Fn(DQuat, DQuat) -> DQuat| {
        set.iter().fold(DQuat::IDENTITY * 0.0, |s, &(q, w)| s + term(q, s) * w).normalize()
    };
    let logs = |about: DQuat| set.iter().map(|&(q, w)| log_between(about, q) * w).sum::<DVec3>();
    match method {
        Nlerp => sum(&|q, _| q),
        NlerpPositive => positive(sum(&|q, _| positive(q))),
        Flerp => positive(sum(&align)),
        Linear => positive(reference * sum(&|q, _| positive(reference.conjugate() * q))),
        Logarithmic => positive(reference * exp(logs(reference) / total)),
        Slime => reference * exp(logs(reference)),
        Eigenvector => eigenvector_mean(set.iter().copied()).0,
        Sasquatch => positive((0..40).fold(reference, |mean, _| mean * exp(logs(mean) / total))),
        Median => positive(median(set, reference)),
        Circular | SmoothedCircular => {
            let smoothing = if method == Circular { 0.0 } else { 0.25 };
            let angles: Vec<_> = set
                .iter()
                .map(|&(q, w)| (DVec3::from(q.normalize().to_euler(glam::EulerRot::ZYX)), w))
                .collect();
            let means =
                [0, 1, 2].map(|i| circular_mean(angles.iter().map(|&(a, w)| (a[i], w)), smoothing));
            positive(from_euler(means.into(), EulerOrder::Zyx, Frame::Body))
        }
        _ => unreachable!("a method without a reference formula"),
    }
}
