//! The same work in glam, ultraviolet and nalgebra, each in its own quickest layout.

use crate::data::*;
use crate::peer_types::{in_glam, in_nalgebra, in_ultraviolet};
use crate::work::{Race, time};
use nalgebra::{SimdPartialOrd, SimdValue};
use simba::simd::{SimdComplexField, SimdRealField, WideF32x8};
use ultraviolet::{Bivec3x8, Lerp, Rotor3x8, Slerp, f32x8};

/// `peer!(convert, |input = source, …| formula)` prepares a plain loop over the sources, which
/// `convert` puts into a peer's types.
macro_rules! peer {
    ($convert:path, |$($input:ident = $source:ident),+| $formula:expr) => {
        &|count| {
            let mut seeds = 0..;
            $(let $input = $convert($source(count, seeds.next().unwrap()));)+
            let len = [$($input.len()),+][0];
            let out = vec![{ $(let $input = $input[0];)+ $formula }; len];
            crate::work::work(out, move |out| {
                $(let $input = &std::hint::black_box(&$input)[..len];)+
                for (i, out) in out[..len].iter_mut().enumerate() {
                    $(let $input = $input[i];)+
                    *out = $formula;
                }
            })
        }
    };
}
pub(crate) use peer;

pub fn run(race: &mut Race, count: usize) {
    glam_rows(race, count);
    ultraviolet_rows(race, count);
    nalgebra_rows(race, count);

    // The floor for large batches: the same bytes in and out, and next to no arithmetic.
    let (q, x) = (rotations, fractions);
    time(race.bench, "mul", "stream", count, peer!(in_glam, |a = q, b = q| a + b));
    time(race.bench, "nlerp", "stream", count, peer!(in_glam, |a = q, b = q, t = x| a + b * t));
}

pub fn glam_rows(race: &mut Race, count: usize) {
    use glam::{EulerRot, Mat3A, Quat};
    macro_rules! row {
        ($name:literal, $($formula:tt)*) => { race.case($name, "glam", count, peer!(in_glam, $($formula)*)) };
    }
    let (q, v, x) = (rotations, vectors, fractions);
    row!("mul", |a = q, b = q| a * b);
    row!("conjugate_mul", |a = q, b = q| a.conjugate() * b);
    row!("mul_conjugate", |a = q, b = q| a * b.conjugate());
    row!("conjugate", |a = q| a.conjugate());
    row!("inverse", |a = q| a.conjugate() / a.length_squared());
    row!("dot", |a = q, b = q| a.dot(b));
    row!("normalize", |a = q| a.normalize());
    row!("rotate", |a = q, b = v| a * b);
    row!("angle_between", |a = q, b = q| a.angle_between(b));
    row!("rotation_between", |a = v, b = v| Quat::from_rotation_arc(a.normalize().into(), b.normalize().into()));
    row!("rotate_towards", |a = q, b = q, most = x| a.rotate_towards(b, most));
    row!("exp", |a = v| Quat::from_scaled_axis((a * 2.0).into()));
    row!("log", |a = positive| a.to_scaled_axis() * 0.5);
    row!("from_rotation_vector", |a = v| Quat::from_scaled_axis(a.into()));
    // By itself, glam goes the long way round where w is negative.
    row!("to_rotation_vector", |a = q| (a * 1f32.copysign(a.w)).to_scaled_axis());
    row!("nlerp", |a = q, b = q, t = x| a.lerp(b, t));
    row!("slerp", |a = q, b = q, t = x| a.slerp(b, t));
    row!("to_matrix", |a = q| glam::Mat3::from_quat(a));
    row!("from_euler", |a = v| Quat::from_euler(EulerRot::ZYX, a.x, a.y, a.z));
    row!("to_euler", |a = q| a.to_euler(EulerRot::ZYX));
    let convert = |all: Vec<quatkern::Mat3>| {
        all.iter().map(|m| Mat3A::from_cols_array_2d(&m.columns)).collect::<Vec<_>>()
    };
    race.case("from_matrix", "glam", count, peer!(convert, |m = matrices| Quat::from_mat3a(&m)));
}

/// ultraviolet's wide interpolation does not take the short way by itself.
#[inline(always)]
fn aligned(b: Rotor3x8, a: Rotor3x8) -> Rotor3x8 {
    let sign = a.dot(b) & f32x8::splat(-0.0);
    Rotor3x8::new(b.s ^ sign, Bivec3x8::new(b.bv.xy ^ sign, b.bv.xz ^ sign, b.bv.yz ^ sign))
}

fn ultraviolet_rows(race: &mut Race, count: usize) {
    macro_rules! row {
        ($name:expr, $($formula:tt)*) => { race.case($name, "ultraviolet", count, peer!(in_ultraviolet, $($formula)*)) };
    }
    let (q, v, x) = (rotations, vectors, fractions);
    row!("mul", |a = q, b = q| a * b);
    row!("conjugate", |a = q| a.reversed());
    row!("dot", |a = q, b = q| a.dot(b));
    row!("normalize", |a = q| a.normalized());
    row!("rotate", |a = q, b = v| a * b);
    row!("to_matrix", |a = q| a.into_matrix());
    row!("rotation_between", |a = v, b = v| Rotor3x8::from_rotation_between(a.normalized(), b.normalized()));
    row!("nlerp", |a = q, b = q, t = x| a.lerp(aligned(b, a), t).normalized());
    row!("slerp", |a = q, b = q, t = x| a.slerp(aligned(b, a), t));
    row!("exp", |a = v| {
        let length = a.mag();
        Rotor3x8::from_angle_plane(length + length, Bivec3x8::from_normalized_axis(a * (f32x8::ONE / length)))
    });
    for (name, source) in [("log", positive as fn(_, _) -> _), ("log_either_sign", rotations)] {
        row!(name, |a = source| {
            let (angle, plane) = a.into_angle_plane();
            plane * (angle * 0.5)
        });
    }
}

// Constants, so that the loops need not load them from their closures.
const ZERO: WideF32x8 = WideF32x8::ZERO;
const ONE: WideF32x8 = WideF32x8::ONE;

/// Interpolation, exp and log are written out on nalgebra's wide types, which is quicker than its
/// general methods where it has them for those types.
fn nalgebra_rows(race: &mut Race, count: usize) {
    macro_rules! row {
        ($name:expr, $($formula:tt)*) => { race.case($name, "nalgebra", count, peer!(in_nalgebra, $($formula)*)) };
    }
    let (q, v, x) = (rotations, vectors, fractions);
    row!("mul", |a = q, b = q| a * b);
    row!("conjugate", |a = q| a.conjugate());
    row!("dot", |a = q, b = q| a.coords.dot(&b.coords));
    row!("normalize", |a = q| a.normalize());
    row!("rotate", |a = q, b = v| a * b);
    row!("nlerp", |a = q, b = q, t = x| {
        let toward_b = (-t).select(a.coords.dot(&b.coords).simd_lt(ZERO), t);
        (a.coords * (ONE - t) + b.coords * toward_b).normalize()
    });
    row!("slerp", |a = q, b = q, t = x| {
        let dot = a.coords.dot(&b.coords);
        let angle = dot.simd_abs().simd_min(ONE).simd_acos();
        let inverse = ONE / (ONE - dot * dot).simd_sqrt();
        let toward_b = (angle * t).simd_sin() * inverse;
        a.coords * ((angle * (ONE - t)).simd_sin() * inverse) + b.coords * (-toward_b).select(dot.simd_lt(ZERO), toward_b)
    });
    row!("exp", |a = v| {
        let length = a.norm();
        let (sin, cos) = length.simd_sin_cos();
        nalgebra::Quaternion::from_parts(cos, a * (sin / length))
    });
    for (name, source) in [("log", positive as fn(_, _) -> _), ("log_either_sign", rotations)] {
        row!(name, |a = source| {
            let sine = a.imag().norm();
            a.imag() * (sine.simd_atan2(a.w) / sine)
        });
    }
}
