//! The averages and splines as plain glam loops, and the eigenvector mean in nalgebra.

use crate::blends::WEIGHTS;
use crate::data::*;
use crate::peer_types::in_glam;
use crate::peers::peer;
use crate::work::{Race, work};
use glam::{Quat, Vec3A, Vec4};
use nalgebra::{Matrix4, Vector4};
use std::hint::black_box;

/// `q`, negated if `sign` is negative. A branch here would be mispredicted half the time.
#[inline(always)]
fn flipped(q: Quat, sign: f32) -> Quat {
    q * 1f32.copysign(sign)
}

#[inline(always)]
fn log(q: Quat) -> Vec3A {
    let vector = Vec3A::from_vec4(q.into());
    let sine = vector.length();
    if sine > 1e-10 { vector * (sine.atan2(q.w) / sine) } else { vector }
}

#[inline(always)]
fn short_log(q: Quat) -> Vec3A {
    log(flipped(q, q.w))
}

#[inline(always)]
fn exp(v: Vec3A) -> Quat {
    let angle = v.length();
    let (sin, cos) = angle.sin_cos();
    Quat::from_vec4((v * if angle > 1e-10 { sin / angle } else { 1.0 }).extend(cos))
}

#[inline(always)]
fn sum_logs(about: Quat, poses: [Quat; 4], weights: &[f32; 8]) -> Vec3A {
    poses.iter().zip(weights).map(|(&q, &weight)| short_log(about.conjugate() * q) * weight).sum()
}

#[inline(always)]
fn sasquatch(mut mean: Quat, poses: [Quat; 4], weights: &[f32; 8]) -> Quat {
    for _ in 0..32 {
        let pull = sum_logs(mean, poses, weights);
        mean *= exp(pull);
        if pull.length_squared() <= 1e-12 {
            break;
        }
    }
    flipped(mean.normalize(), mean.w)
}

#[inline(always)]
fn catmull_rom([q0, q1, q2, q3]: [Quat; 4], t: f32) -> Quat {
    let step = |a: Quat, b: Quat| short_log(b * a.conjugate()) * 2.0;
    let own = step(q1, q2);
    let (start, end) = ((step(q0, q1) + own) * 0.5, (own + step(q2, q3)) * 0.5);
    let square = own.length_squared();
    let bend = if square < 1.0 {
        1.0 / 12.0 + square * (1.0 / 720.0 + square * (1.0 / 30240.0 + square / 1209600.0))
    } else {
        let half = square.sqrt() * 0.5;
        (1.0 - half / half.tan()) / square
    };
    let end = end - own.cross(end) * 0.5 + own.cross(own.cross(end)) * bend;
    let p = own * (t * t * (3.0 - 2.0 * t))
        + start * (t * (t - 1.0) * (t - 1.0))
        + end * (t * t * (t - 1.0));
    exp(p * 0.5) * q1
}

/// glam's slerp is its quickest, and takes the same arc for keys this close.
#[inline(always)]
fn squad([a, b, start, end]: [Quat; 4], t: f32) -> Quat {
    a.slerp(b, t).slerp(start.slerp(end, t), 2.0 * t * (1.0 - t))
}

#[inline(always)]
fn add_outer(sum: &mut Matrix4<f32>, q: Quat, weight: f32) {
    let q = Vector4::from(q.to_array());
    *sum += (q * weight) * q.transpose();
}

#[inline(always)]
fn eigenvector<const N: usize>(poses: [Quat; N], weights: &[f32; 8]) -> Vector4<f32> {
    let mut sum = Matrix4::zeros();
    poses.iter().zip(weights).for_each(|(&q, &weight)| add_outer(&mut sum, q, weight));
    let eigen = sum.symmetric_eigen();
    eigen.eigenvectors.column(eigen.eigenvalues.imax()).into()
}

pub fn run(race: &mut Race, count: usize) {
    macro_rules! row {
        ($name:literal, $contender:literal, $($formula:tt)*) => { race.case($name, $contender, count, peer!(in_glam, $($formula)*)) };
    }
    // The first four add up to 1, so the loops are spared the division.
    let w = black_box(WEIGHTS);
    let (pose, rest, x) = (nearby, |count, _| rotations(count, 0), fractions);

    row!("blend_nlerp", "glam", |a = pose, b = pose, c = pose, d = pose| (a * w[0] + b * w[1] + c * w[2] + d * w[3]).normalize());
    row!("blend_flerp", "glam", |a = pose, b = pose, c = pose, d = pose| {
        let add = |sum: Quat, (&q, &weight): (&Quat, &f32)| sum + q * weight.copysign(sum.dot(q));
        let sum = [b, c, d].iter().zip(&w[1..]).fold(a * w[0], add);
        flipped(Quat::from_vec4(Vec4::from(sum).normalize()), sum.w)
    });
    row!("blend_logarithmic", "glam", |a = pose, b = pose, c = pose, d = pose, r = rest| {
        let mean = r * exp(sum_logs(r, [a, b, c, d], &w));
        flipped(mean, mean.w)
    });
    row!("blend_slime", "glam", |a = pose, b = pose, c = pose, d = pose, r = rest| r * exp(sum_logs(r, [a, b, c, d], &w)));
    row!("blend_sasquatch", "glam", |a = pose, b = pose, c = pose, d = pose, r = rest| sasquatch(r, [a, b, c, d], &w));
    row!("catmull_rom", "glam", |a = pose, b = pose, c = pose, d = pose, t = x| catmull_rom([a, b, c, d], t));
    row!("squad", "glam", |a = pose, b = pose, c = pose, d = pose, t = x| squad([a, b, c, d], t));

    row!("blend_eigenvector", "nalgebra", |a = pose, b = pose, c = pose, d = pose| eigenvector([a, b, c, d], &w));
    row!("means_of_8", "nalgebra", |a = pose, b = pose, c = pose, d = pose, e = pose, f = pose, g = pose, h = pose| {
        eigenvector([a, b, c, d, e, f, g, h], &w)
    });
    race.case("accumulate", "nalgebra", count, &|count| {
        let (q, weights) = (in_glam(rotations(count, 0)), fractions(count, 1));
        work(Matrix4::zeros(), move |out| {
            let mut sum = Matrix4::zeros();
            black_box(&q)
                .iter()
                .zip(&weights)
                .for_each(|(&q, &weight)| add_outer(&mut sum, q, weight));
            *out = sum;
        })
    });
}
