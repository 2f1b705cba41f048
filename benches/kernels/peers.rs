//! The same work in glam, ultraviolet and nalgebra, each in its own quickest layout.

use crate::data::*;
use crate::ours::positive;
use crate::support::Bench;
use nalgebra::{SimdPartialOrd, SimdValue, UnitQuaternion};
use simba::simd::{SimdComplexField, SimdRealField, WideF32x8};
use std::hint::black_box;
use ultraviolet::{Bivec3x8, Lerp, Rotor3x8, Slerp, Vec3x8, f32x8};

/// `peer!(bench, count, name, contender, convert, |input = source, …| formula)` times a plain loop
/// over the sources after `convert`, which is one of the traits below.
macro_rules! peer {
    ($bench:expr, $count:expr, $name:expr, $contender:expr, $convert:path, |$($input:ident = $source:ident),+| $formula:expr) => {
        $bench.case($name, $contender, $count, || {
            let mut seeds = 0..;
            $(let $input = $convert($source($count, seeds.next().unwrap()));)+
            let len = [$($input.len()),+][0];
            let mut out = vec![{ $(let $input = $input[0];)+ $formula }; len];
            move || {
                let out = &mut black_box(&mut out)[..len];
                $(let $input = &black_box(&$input)[..len];)+
                for (i, out) in out.iter_mut().enumerate() {
                    $(let $input = $input[i];)+
                    *out = $formula;
                }
            }
        });
    };
}
pub(crate) use peer;

/// A value in each peer's types: one, or eight at a time.
pub trait Peers: bytemuck::Pod {
    type Glam: Copy;
    type Ultraviolet: Copy;
    type Nalgebra: Copy;
    fn glam(self) -> Self::Glam;
    fn ultraviolet(component: impl Fn(usize) -> f32x8) -> Self::Ultraviolet;
    fn nalgebra(component: impl Fn(usize) -> WideF32x8) -> Self::Nalgebra;
}

macro_rules! peers {
    ($value:ty, |$one:ident| $glam:ty = $to_glam:expr, |$c:ident| $uv:ty = $to_uv:expr, $na:ty = $to_na:expr) => {
        impl Peers for $value {
            type Glam = $glam;
            type Ultraviolet = $uv;
            type Nalgebra = $na;

            fn glam(self) -> $glam {
                let $one = self;
                $to_glam
            }

            fn ultraviolet($c: impl Fn(usize) -> f32x8) -> $uv {
                $to_uv
            }

            fn nalgebra($c: impl Fn(usize) -> WideF32x8) -> $na {
                $to_na
            }
        }
    };
}

type Quat8 = UnitQuaternion<WideF32x8>;
peers!(f32, |x| f32 = x, |c| f32x8 = c(0), WideF32x8 = c(0));
peers!(
    quatkern::Vec3,
    |v| glam::Vec3A = v.to_array().into(),
    |c| Vec3x8 = Vec3x8::new(c(0), c(1), c(2)),
    nalgebra::Vector3<WideF32x8> = nalgebra::Vector3::new(c(0), c(1), c(2))
);
peers!(
    quatkern::Quat,
    |q| glam::Quat = glam::Quat::from_array(q.to_array()),
    |c| Rotor3x8 = Rotor3x8::from_quaternion_array([0, 1, 2, 3].map(c)),
    Quat8 = Quat8::new_unchecked(nalgebra::Quaternion::new(c(3), c(0), c(1), c(2)))
);

pub fn in_glam<T: Peers>(values: Vec<T>) -> Vec<T::Glam> {
    values.into_iter().map(T::glam).collect()
}

fn component<T: Peers>(eight: &[T], index: usize) -> [f32; 8] {
    std::array::from_fn(|lane| bytemuck::cast_slice(&eight[lane..=lane])[index])
}

fn in_ultraviolet<T: Peers>(values: Vec<T>) -> Vec<T::Ultraviolet> {
    values.chunks(8).map(|eight| T::ultraviolet(|c| component(eight, c).into())).collect()
}

fn in_nalgebra<T: Peers>(values: Vec<T>) -> Vec<T::Nalgebra> {
    values.chunks(8).map(|eight| T::nalgebra(|c| component(eight, c).into())).collect()
}

pub fn run(bench: &mut Bench, count: usize) {
    glam_rows(bench, count);
    ultraviolet_rows(bench, count);
    nalgebra_rows(bench, count);

    // The floor for large batches: the same bytes in and out, and next to no arithmetic.
    let (q, x) = (rotations, fractions);
    peer!(bench, count, "mul", "stream", in_glam, |a = q, b = q| a + b);
    peer!(bench, count, "nlerp", "stream", in_glam, |a = q, b = q, t = x| a + b * t);
}

fn glam_rows(bench: &mut Bench, count: usize) {
    use glam::{EulerRot, Mat3A, Quat};
    macro_rules! row {
        ($name:literal, $($formula:tt)*) => { peer!(bench, count, $name, "glam", in_glam, $($formula)*) };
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
    row!("to_rotation_vector", |a = q| a.to_scaled_axis());
    row!("nlerp", |a = q, b = q, t = x| a.lerp(b, t));
    row!("slerp", |a = q, b = q, t = x| a.slerp(b, t));
    row!("to_matrix", |a = q| glam::Mat3::from_quat(a));
    row!("from_euler", |a = v| Quat::from_euler(EulerRot::ZYX, a.x, a.y, a.z));
    row!("to_euler", |a = q| a.to_euler(EulerRot::ZYX));
    let convert = |all: Vec<quatkern::Mat3>| {
        all.iter().map(|m| Mat3A::from_cols_array_2d(&m.columns)).collect::<Vec<_>>()
    };
    peer!(bench, count, "from_matrix", "glam", convert, |m = matrices| Quat::from_mat3a(&m));
}

/// ultraviolet's wide interpolation does not take the short way by itself.
#[inline(always)]
fn aligned(b: Rotor3x8, a: Rotor3x8) -> Rotor3x8 {
    let sign = a.dot(b) & f32x8::splat(-0.0);
    Rotor3x8::new(b.s ^ sign, Bivec3x8::new(b.bv.xy ^ sign, b.bv.xz ^ sign, b.bv.yz ^ sign))
}

fn ultraviolet_rows(bench: &mut Bench, count: usize) {
    macro_rules! row {
        ($name:expr, $($formula:tt)*) => { peer!(bench, count, $name, "ultraviolet", in_ultraviolet, $($formula)*) };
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

/// Interpolation, exp and log are written out on nalgebra's wide types, which is quicker than its
/// general methods where it has them for those types.
fn nalgebra_rows(bench: &mut Bench, count: usize) {
    macro_rules! row {
        ($name:expr, $($formula:tt)*) => { peer!(bench, count, $name, "nalgebra", in_nalgebra, $($formula)*) };
    }
    let (q, v, x) = (rotations, vectors, fractions);
    let (zero, one) = (WideF32x8::splat(0.0), WideF32x8::splat(1.0));
    row!("mul", |a = q, b = q| a * b);
    row!("conjugate", |a = q| a.conjugate());
    row!("dot", |a = q, b = q| a.coords.dot(&b.coords));
    row!("normalize", |a = q| a.normalize());
    row!("rotate", |a = q, b = v| a * b);
    row!("nlerp", |a = q, b = q, t = x| {
        let toward_b = (-t).select(a.coords.dot(&b.coords).simd_lt(zero), t);
        (a.coords * (one - t) + b.coords * toward_b).normalize()
    });
    row!("slerp", |a = q, b = q, t = x| {
        let dot = a.coords.dot(&b.coords);
        let angle = dot.simd_abs().simd_min(one).simd_acos();
        let inverse = one / (one - dot * dot).simd_sqrt();
        let toward_b = (angle * t).simd_sin() * inverse;
        a.coords * ((angle * (one - t)).simd_sin() * inverse) + b.coords * (-toward_b).select(dot.simd_lt(zero), toward_b)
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
