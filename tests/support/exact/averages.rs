//! The formulas of the averages in about 32 digits.

use super::*;
use glam::DMat3;
use quatkern::{AverageMethod, EulerOrder, Frame};

/// A member and its weight.
pub type Member = (Quaternion, f64);

fn total<T>(set: &[(T, f64)]) -> Real {
    set.iter().map(|&(_, weight)| Real::from(weight)).sum()
}

/// The circular mean, and the length of the mean direction.
pub fn circular_mean(set: &[(Real, f64)], smoothing: f64) -> (Real, f64) {
    let sum = |f: fn(Real) -> Real| set.iter().map(|&(angle, w)| f(angle) * w).sum::<Real>();
    let (sin, cos) = (sum(Real::sin) / total(set), sum(Real::cos) / total(set) + smoothing);
    (sin.atan2(cos), sin.rounded().hypot(cos.rounded()))
}

/// The yaw, the pitch and the roll.
fn euler_angles(q: Quaternion) -> [Real; 3] {
    let [x, y, z] = to_matrix(q).map(|column| column.0);
    [x[1].atan2(x[0]), (-x[2]).atan2((x[0] * x[0] + x[1] * x[1]).sqrt()), y[2].atan2(z[2])]
}

fn sum_of_logs(set: &[Member], about: Quaternion) -> Vector {
    set.iter().map(|&(q, weight)| log_between(about, q) * weight).sum()
}

/// The median, from a guess that is close to it: the member there if the others cannot pull it away,
/// and otherwise one step of Newton's method.
fn median(set: &[Member], guess: Quaternion) -> Quaternion {
    let is_there = |q: Quaternion| angle(q, guess) < 1e-9;
    let (mut pull, mut curvature, mut hold) = (Vector::ZERO, DMat3::ZERO, 0.0);
    for &(q, weight) in set {
        if is_there(q) {
            hold += weight;
            continue;
        }
        let log = log_between(guess, q);
        let (towards, distance) = (DVec3::from(log.normalize()), log.length().rounded());
        let along = DMat3::from_cols(towards * towards.x, towards * towards.y, towards * towards.z);
        pull = pull + log.normalize() * weight;
        curvature += (DMat3::IDENTITY - along) * (weight / distance.tan());
    }
    match set.iter().find(|&&(q, _)| is_there(q)) {
        Some(&(member, _)) if pull.length() <= hold => member.normalize(),
        Some(_) => panic!("the guess is at a member that is not the median"),
        None => guess * exp((curvature.inverse() * DVec3::from(pull)).into()),
    }
}

/// The average with the default options. The iterations refine `guess`, which is the answer under
/// test: if that is off, they move away from it by about as much.
pub fn average(
    method: AverageMethod,
    set: &[Member],
    reference: Quaternion,
    guess: Quaternion,
) -> Quaternion {
    use AverageMethod::*;
    let sum = |term: &dyn Fn(Quaternion, Quaternion) -> Quaternion| {
        set.iter().fold(Quaternion::ZERO, |sum, &(q, w)| sum + term(q, sum) * w).normalize()
    };
    let step = |from: Quaternion| from * exp(sum_of_logs(set, from) / total(set));
    match method {
        Nlerp => sum(&|q, _| q),
        NlerpPositive => positive(sum(&|q, _| positive(q))),
        Flerp => positive(sum(&align)),
        Linear => positive(sum(&|q, _| align(q, reference))),
        Logarithmic => positive(step(reference)),
        Slime => reference * exp(sum_of_logs(set, reference)),
        Eigenvector => eigenvector_mean(set.iter().copied()).0,
        Sasquatch => positive(step(step(guess.normalize()))),
        Median => positive(median(set, guess.normalize())),
        Circular | SmoothedCircular => {
            let smoothing = if method == Circular { 0.0 } else { 0.25 };
            let angles: Vec<_> = set.iter().map(|&(q, w)| (euler_angles(q), w)).collect();
            let one = |i: usize| angles.iter().map(|&(all, w)| (all[i], w)).collect::<Vec<_>>();
            let means = Tuple(from_fn(|i| circular_mean(&one(i), smoothing).0));
            positive(curves::from_euler(means, EulerOrder::Zyx, Frame::Body))
        }
        _ => unreachable!("a method without a reference formula"),
    }
}
