//! One row for each element-wise operation.

use crate::data::*;
use crate::work::{Row, work};
use quatkern::*;

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    /// `row!(name, layouts, |kernels, out: Type, input = source, …| call)`
    macro_rules! row {
        ($name:expr, $layouts:expr, |$kernels:ident, $out:ident: $Out:ty, $($input:ident = $source:ident),+| $call:expr) => {
            rows.push(Row::new($name, $layouts, move |$kernels, layout, count| {
                let mut seeds = 0..;
                $(let $input = crate::data::Stored::new(layout, $source(count, seeds.next().unwrap()));)+
                work(crate::data::Stored::new(layout, vec![<$Out>::default(); count]), move |out| {
                    $(let $input = $input.input();)+
                    let $out = out.output();
                    $call.unwrap()
                })
            }));
        };
    }
    let (all, packed) = (&[Layout::Arrays, Layout::Packed], &[Layout::Packed]);
    let (q, v, x) = (rotations, vectors, fractions);

    row!("mul", all, |k, out: Quat, a = q, b = q| k.mul(out, a, b));
    row!("conjugate_mul", packed, |k, out: Quat, a = q, b = q| k.conjugate_mul(out, a, b));
    row!("mul_conjugate", packed, |k, out: Quat, a = q, b = q| k.mul_conjugate(out, a, b));
    row!("conjugate", packed, |k, out: Quat, a = q| k.conjugate(out, a));
    row!("inverse", packed, |k, out: Quat, a = q| k.inverse(out, a));
    row!("dot", packed, |k, out: f32, a = q, b = q| k.dot(out, a, b));
    row!("normalize", packed, |k, out: Quat, a = q| k.normalize(out, a));
    row!("normalize_near_unit", packed, |k, out: Quat, a = q| k.normalize_near_unit(out, a));
    row!("normalize_blow", packed, |k, out: Quat, a = q| k.normalize_blow(out, a));
    row!("rotate", all, |k, out: Vec3, a = q, b = v| k.rotate(out, a, b));
    row!("transform_points", all, |k, out: Vec3, a = q, t = v, s = v, p = v| {
        k.transform_points(out, Transforms { rotations: a, translations: t, scales: s }, p)
    });
    row!("transform_points_by_one", all, |k, out: Vec3, p = v| {
        k.transform_points(out, std::hint::black_box(&Transform::IDENTITY), p)
    });
    row!("make_positive", packed, |k, out: Quat, a = q| k.make_positive(out, a));
    row!("align", packed, |k, out: Quat, a = q, b = q| k.align(out, a, b));
    row!("copy", packed, |k, out: Quat, a = q| k.copy(out, a));

    row!("angle_between", packed, |k, out: f32, a = q, b = q| k.angle_between(out, a, b));
    row!("sine_distance", packed, |k, out: f32, a = q, b = q| k.sine_distance(out, a, b));
    row!("chordal_distance", packed, |k, out: f32, a = q, b = q| k.chordal_distance(out, a, b));
    row!("rotation_between", packed, |k, out: Quat, a = v, b = v| k.rotation_between(out, a, b));
    row!("rotate_towards", packed, |k, out: Quat, a = q, b = q, most = x| k.rotate_towards(out, a, b, most));
    row!("swing_twist", packed, |k, out: Quat, a = q, axis = v| k.swing_twist(out, out, a, axis));

    row!("sinc", packed, |k, out: f32, a = x| k.sinc(out, a));
    row!("exp", all, |k, out: Quat, a = v| k.exp(out, a));
    row!("log", all, |k, out: Vec3, a = positive| k.log(out, a));
    row!("log_either_sign", packed, |k, out: Vec3, a = q| k.log(out, a));
    row!("log_between", packed, |k, out: Vec3, a = q, b = q| k.log_between(out, a, b));
    row!("pow", packed, |k, out: Quat, a = q, t = x| k.pow(out, a, t));
    row!("from_rotation_vector", packed, |k, out: Quat, a = v| k.from_rotation_vector(out, a));
    row!("to_rotation_vector", packed, |k, out: Vec3, a = q| k.to_rotation_vector(out, a));
    row!("angular_velocity", packed, |k, out: Vec3, a = q, b = q| k.angular_velocity(out, a, b, 0.1, Frame::World));
    row!("integrate", packed, |k, out: Quat, a = q, spin = v| k.integrate(out, a, spin, 0.1, Frame::World));
    row!("integrate_cheap", packed, |k, out: Quat, a = q, spin = v| k.integrate_cheap(out, a, spin, 0.1, Frame::World));

    row!("nlerp", all, |k, out: Quat, a = q, b = q, t = x| k.nlerp(out, a, b, t));
    row!("nlerp_blow", packed, |k, out: Quat, a = q, b = q, t = x| k.nlerp_blow(out, a, b, t));
    for (name, correction) in [
        ("nlerp_corrected", SpeedCorrection::Kapoulkine),
        ("nlerp_corrected_blow", SpeedCorrection::Blow),
    ] {
        row!(name, packed, |k, out: Quat, a = q, b = q, t = x| k.nlerp_corrected(out, a, b, t, correction));
    }
    row!("slerp", all, |k, out: Quat, a = q, b = q, t = x| k.slerp(out, a, b, t));

    row!("to_matrix", packed, |k, out: Mat3, a = q| k.to_matrix(out, a));
    row!("from_matrix", packed, |k, out: Quat, m = matrices| k.from_matrix(out, m));
    row!("nearest_rotation", packed, |k, out: Quat, m = matrices| k.nearest_rotation(out, m));
    row!("from_euler", packed, |k, out: Quat, a = v| k.from_euler(out, a, EulerOrder::Zyx, Frame::Body));
    row!("to_euler", packed, |k, out: Vec3, a = q| k.to_euler(out, a, EulerOrder::Zyx, Frame::Body));

    let (squaring, power) = (SquaringOptions::default(), PowerOptions::default());
    row!("add_outer_product", packed, |k, out: Mat4, a = q, w = x| k.add_outer_product(out, out, a, w));
    row!("eigenvector", packed, |k, out: Quat, m = moments| k.eigenvector(out, None, m, &squaring));
    row!("power_iteration", packed, |k, out: Quat, m = moments, start = nearby| k.power_iteration(out, None, m, start, &power));

    let key = nearby;
    row!("catmull_rom", packed, |k, out: Quat, a = key, b = key, c = key, d = key, t = x| k.catmull_rom(out, None, a, b, c, d, t));
    for (name, form) in [
        ("catmull_rom_timed", SplineForm::Exact),
        ("catmull_rom_holden", SplineForm::Holden),
        ("catmull_rom_raw", SplineForm::Raw),
    ] {
        row!(name, packed, |k, out: Quat, a = key, b = key, c = key, d = key, t = x| {
            k.catmull_rom_timed(out, None, a, b, c, d, t, 1.0, 1.0, 1.0, form)
        });
    }
    row!("hermite", packed, |k, out: Quat, a = key, b = key, from = v, to = v, t = x| {
        k.hermite(out, None, a, b, from, to, t, 1.0, SplineForm::Exact)
    });
    row!("gltf_cubic", packed, |k, out: Quat, a = key, b = key, c = key, d = key, t = x| k.gltf_cubic(out, None, a, b, c, d, t, 1.0));
    row!("squad", packed, |k, out: Quat, a = key, b = key, c = key, d = key, t = x| k.squad(out, a, b, c, d, t));
    row!("squad_control", packed, |k, out: Quat, a = key, b = key, c = key| k.squad_control(out, a, b, c));
    row!("catmull_rom_vectors", packed, |k, out: Vec3, a = v, b = v, c = v, d = v, t = x| {
        k.catmull_rom_vectors(out, None, a, b, c, d, t, VectorSpace::Position)
    });
    rows
}
