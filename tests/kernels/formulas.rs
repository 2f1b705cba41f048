//! The reference formulas for calls in floats, on glam's types.

use crate::support::exact::{Real, curves};
use crate::support::reference::*;
use glam::{DQuat, DVec3};
use quatkern::{AverageMethod, EulerOrder, Frame, SplineForm};

pub const ORDERS: [EulerOrder; 12] = {
    use EulerOrder::*;
    [Xyz, Xzy, Yxz, Yzx, Zxy, Zyx, Xyx, Xzx, Yxy, Yzy, Zxz, Zyz]
};

pub fn from_euler(angles: DVec3, order: EulerOrder, frame: Frame) -> DQuat {
    curves::from_euler(angles.into(), order, frame).into()
}

/// The rotation vector from `a` to `b` in the world frame.
pub fn displacement(a: DQuat, b: DQuat) -> DVec3 {
    log(positive(b * a.conjugate())) * 2.0
}

/// The value of a curve, and its angular velocity by finite differences.
pub fn with_spin(curve: impl Fn(f64) -> DQuat, x: f64, duration: f64) -> (DQuat, DVec3) {
    const STEP: f64 = 1e-6;
    (curve(x), displacement(curve(x - STEP), curve(x + STEP)) / (2.0 * STEP * duration))
}

fn exact<A, B: From<A>, const N: usize>(values: [A; N]) -> [B; N] {
    values.map(B::from)
}

fn rounded<A, B: From<A>>((value, velocity): (A, impl Into<DVec3>)) -> (B, DVec3) {
    (value.into(), velocity.into())
}

pub fn hermite(
    keys: [DQuat; 2],
    velocities: [DVec3; 2],
    x: f64,
    h: f64,
    form: SplineForm,
) -> (DQuat, DVec3) {
    rounded(curves::hermite(exact(keys), exact(velocities), x.into(), h.into(), form))
}

pub fn catmull_rom(keys: [DQuat; 4], x: f64, times: [f64; 3], form: SplineForm) -> (DQuat, DVec3) {
    rounded(curves::catmull_rom(exact(keys), x.into(), exact(times), form))
}

/// (value, velocity) of positions.
pub fn hermite_vector(keys: [DVec3; 2], velocities: [DVec3; 2], x: f64, h: f64) -> (DVec3, DVec3) {
    rounded(curves::hermite_vector(exact(keys), exact(velocities), x.into(), h.into()))
}

pub fn catmull_rom_vector(keys: [DVec3; 4], x: f64, times: [f64; 3]) -> (DVec3, DVec3) {
    rounded(curves::catmull_rom_vector(exact(keys), x.into(), exact(times)))
}

pub fn squad_control(previous: DQuat, key: DQuat, next: DQuat) -> DQuat {
    curves::squad_control(previous.into(), key.into(), next.into()).into()
}

pub fn squad(keys: [DQuat; 2], controls: [DQuat; 2], x: f64) -> DQuat {
    curves::squad(exact(keys), exact(controls), Real::from(x)).into()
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
