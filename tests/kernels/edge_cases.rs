//! Inputs that have broken other libraries, and singular geometry with its documented answers.

use crate::formulas::{ORDERS, from_euler};
use crate::support::reference::*;
use crate::support::{assert_within, every_backend};
use glam::{DQuat, DVec3};
use quatkern::*;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI};

const ZERO: Quat = Quat::new(0.0, 0.0, 0.0, 0.0);
const X: Vec3 = Vec3::new(1.0, 0.0, 0.0);

fn q(components: [f64; 4]) -> Quat {
    narrow(DQuat::from_array(components))
}

/// The one result of a call, from each back end.
pub fn results<T: Value>(call: impl Fn(Kernels, &mut [T; 1]) -> Result<()>) -> [T; 5] {
    every_backend().map(|kernels| {
        let mut out = [T::zeroed()];
        call(kernels, &mut out).unwrap();
        out[0]
    })
}

#[track_caller]
pub fn gives(expected: DQuat, bound: f64, call: impl Fn(Kernels, &mut [Quat; 1]) -> Result<()>) {
    for found in results(call).map(wide) {
        assert_within(angle(found, expected), bound, found);
        assert_within((found.length() - 1.0).abs(), 1e-6, found);
    }
}

#[track_caller]
pub fn gives_vector(
    expected: DVec3,
    bound: f64,
    call: impl Fn(Kernels, &mut [Vec3; 1]) -> Result<()>,
) {
    for found in results(call).map(wide_vector) {
        assert_within(found.distance(expected), bound, found);
    }
}

#[test]
fn slerp_of_nearly_equal_inputs_is_not_nan() {
    let a = q([-0.011218898, -0.0367633253, -0.00361495349, -0.999254525]);
    let b = q([-0.0114078531, -0.0367971063, -0.00342923636, -0.999251783]);
    let expected =
        DQuat::from_xyzw(-0.011349515824, -0.036786676101, -0.003486573629, -0.999252607080);
    gives(expected, 2e-6, |k, out| k.slerp(out, a, b, 0.691_265_17));
}

#[test]
fn slerp_survives_a_dot_product_below_minus_one() {
    let c = 0.707106829;
    gives(rx(90.0), 2e-6, |k, out| k.slerp(out, q([c, 0.0, 0.0, c]), q([-c, 0.0, 0.0, -c]), 0.01));
}

#[test]
fn a_dot_product_of_zero_negates_nothing() {
    let expected = DQuat::from_xyzw((PI / 8.0).cos(), (PI / 8.0).sin(), 0.0, 0.0);
    for zero in [0.0, -0.0] {
        let (a, b) = (q([1.0, 0.0, 0.0, 0.0]), q([zero, 1.0, zero, zero]));
        for found in results::<Quat>(|k, out| k.slerp(out, a, b, 0.25)) {
            assert_within((wide(found) - expected).length(), 1e-6, found);
        }
        assert_eq!(
            results::<Quat>(|k, out| k.align(
                out,
                q([-1.0, zero, zero, zero]),
                q([0.0, 1.0, 0.0, 0.0])
            ))
            .map(|q| q.x),
            [-1.0; 5]
        );
    }
}

#[test]
fn rotate_towards_arrives_from_very_close() {
    let (a, b) =
        (q([0.0, 0.0, 0.6051864057, 0.7960837985]), q([0.0, 0.0, 0.6052063076, 0.7960686686]));
    assert_eq!(results::<Quat>(|k, out| k.rotate_towards(out, a, b, 0.1)), [b; 5]);
    assert_eq!(results::<Quat>(|k, out| k.rotate_towards(out, a, a, -0.1)), [a; 5]);
}

#[test]
fn logarithms_use_half_angles_and_survive_the_poles() {
    gives_vector(DVec3::ZERO, 1e-7, |k, out| {
        k.to_rotation_vector(out, q([0.0, 0.0, 0.0, 1.0000001]))
    });
    gives_vector(DVec3::Z * 0.5, 1e-6, |k, out| {
        k.log(out, q([0.0, 0.0, 0.5f64.sin(), 0.5f64.cos()]))
    });
    gives_vector(DVec3::X * PI, 3e-7, |k, out| k.log(out, q([0.0, 0.0, 0.0, -1.0])));
    gives_vector(DVec3::Y * -PI, 1e-6, |k, out| k.log(out, q([0.0, -1e-42, 0.0, -1.0])));
    gives_vector(DVec3::ZERO, 0.0, |k, out| k.log(out, ZERO));
    gives_vector(DVec3::ZERO, 0.0, |k, out| k.to_rotation_vector(out, q([0.0, 0.0, 0.0, -1.0])));
    gives(DQuat::IDENTITY, 0.0, |k, out| k.exp(out, Vec3::ZERO));
    assert_eq!(results::<f32>(|k, out| k.sinc(out, 0.0)), [1.0; 5]);
}

#[test]
fn a_half_turn_matrix_is_a_half_turn() {
    let matrix = Mat3 { columns: [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]] };
    gives(DQuat::from_xyzw(0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0), 2e-6, |k, out| {
        k.from_matrix(out, matrix)
    });
    gives(DQuat::IDENTITY, 0.0, |k, out| k.from_matrix(out, Mat3::ZERO));
}

fn narrow_matrix(matrix: glam::DMat3) -> Mat3 {
    Mat3 { columns: matrix.as_mat3().to_cols_array_2d() }
}

#[test]
fn a_matrix_gives_its_rotation_under_any_positive_scales() {
    let mut random = crate::support::random::Random(1);
    for round in 0..200 {
        let scale = match round {
            0..4 => DVec3::splat([1.1, 0.01, 1.000_001, 100.0][round]),
            _ if round % 2 == 0 => DVec3::splat(random.magnitude(1e-15, 1e15)),
            _ => DVec3::from_array([(); 3].map(|()| random.magnitude(1e-15, 1e15))),
        };
        let (rotation, scale) = (random.rotation(), glam::DMat3::from_diagonal(scale));
        let turn = glam::DMat3::from_quat(rotation);
        for matrix in [turn * scale, scale * turn] {
            for found in results::<Quat>(|k, out| k.from_matrix(out, narrow_matrix(matrix))) {
                assert_within(angle(wide(found), rotation), 4e-6, scale);
            }
        }
    }
}

#[test]
fn a_mirror_has_no_rotation() {
    let turn = glam::DMat3::from_quat(rx(40.0) * ry(110.0));
    for scale in [[-1.0, 1.0, 1.0], [-1.0; 3], [0.01, -0.01, 0.01], [1e-9, 1e9, -3.0]] {
        let scale = glam::DMat3::from_diagonal(scale.into());
        let sheared = glam::DMat3::from_diagonal(DVec3::new(1.0, 2.0, 3.0)) * turn * scale;
        for matrix in [scale, turn * scale, scale * turn, sheared] {
            for found in results::<Quat>(|k, out| k.from_matrix(out, narrow_matrix(matrix))) {
                assert!(found.to_array().iter().all(|c| c.is_nan()), "{matrix}");
            }
        }
    }
}

#[test]
fn opposite_vectors_get_a_half_turn_whatever_their_direction() {
    for from in [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE, DVec3::new(0.3, -2.0, 0.0)] {
        for stretch in [-1.0, -3.0, -1e20] {
            for turn in results(|k, out| {
                k.rotation_between(out, narrow_vector(from), narrow_vector(from * stretch))
            })
            .map(wide)
            {
                assert_within(
                    (turn * from.normalize() + from.normalize()).length(),
                    2e-6,
                    (from, turn),
                );
            }
        }
    }
}

#[test]
fn gimbal_lock_gives_angles_that_rebuild_the_rotation() {
    let near_the_pole = q([0.0, 0.707101047039032, 0.0, 0.7071126103401184]);
    let on_the_lower_pole =
        q([0.2705980500730985, -0.6532814824381883, 0.2705980500730985, 0.6532814824381883]);
    for rotation in [near_the_pole, on_the_lower_pole] {
        for angles in
            results::<Vec3>(|k, out| k.to_euler(out, rotation, EulerOrder::Zyx, Frame::Body))
        {
            assert_within(
                angle(
                    from_euler(wide_vector(angles), EulerOrder::Zyx, Frame::Body),
                    wide(rotation),
                ),
                2e-6,
                angles,
            );
        }
    }
    for (index, order) in ORDERS.into_iter().enumerate() {
        for frame in [Frame::Body, Frame::World] {
            for middle in if index < 6 { [-FRAC_PI_2, FRAC_PI_2] } else { [0.0, PI] } {
                let locked = DVec3::new(0.7, middle, 0.0);
                gives_vector(locked, 1e-6, |k, out| {
                    k.to_euler(out, narrow(from_euler(locked, order, frame)), order, frame)
                });
            }
        }
    }
}

#[test]
fn a_half_turn_swing_has_no_twist() {
    let half_turn = q([0.0, 1.0, 0.0, 0.0]);
    for (rotation, axis) in [(half_turn, X), (narrow(rx(-200.0)), Vec3::ZERO)] {
        gives(wide(rotation), 0.0, |k, out| k.swing_twist(out, &mut [ZERO], rotation, axis));
        gives(DQuat::IDENTITY, 0.0, |k, out| k.swing_twist(&mut [ZERO], out, rotation, axis));
    }
}

#[test]
fn zeros_get_their_documented_answers() {
    gives(DQuat::IDENTITY, 0.0, |k, out| k.normalize(out, ZERO));
    gives(DQuat::IDENTITY, 0.0, |k, out| k.inverse(out, ZERO));
    gives(rx(180.0), 1e-9, |k, out| k.normalize(out, Quat::new(1e-45, 0.0, 0.0, 0.0)));
    gives(DQuat::IDENTITY, 0.0, |k, out| k.rotation_between(out, Vec3::ZERO, Vec3::ONE));
    gives(DQuat::IDENTITY, 0.0, |k, out| {
        k.rotation_between(out, Vec3::new(-1.0, 0.0, 0.0), Vec3::ZERO)
    });
    gives_vector(DVec3::ZERO, 0.0, |k, out| {
        k.angular_velocity(out, Quat::IDENTITY, narrow(rx(9.0)), 0.0, Frame::Body)
    });
    assert_eq!(results::<Quat>(|k, out| k.nlerp(out, ZERO, ZERO, 0.5)), [ZERO; 5]);
}

#[test]
fn the_mean_keeps_its_components_in_order() {
    let set = [0.4, 0.2, 0.3].map(|angle| narrow(DQuat::from_rotation_z(angle)));
    gives(DQuat::from_rotation_z(0.3), 2e-6, |k, out| {
        k.mean(set, 1.0).map(|mean| out[0] = mean.rotation)
    });
}

#[test]
fn a_normalised_sum_does_not_depend_on_the_order_of_layers() {
    let (layers, weights) = ([rx(80.0), ry(70.0), rz(60.0)].map(narrow), [0.5f32, 0.3, 0.2]);
    let expected = DQuat::from_xyzw(0.362500533575, 0.194081305635, 0.112790143466, 0.904546402070);
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        for method in [AverageMethod::Nlerp, AverageMethod::Flerp] {
            let blend = |k: Kernels| {
                k.average(order.map(|i| layers[i]), order.map(|i| weights[i]), &method.into())
            };
            gives(expected, 2e-6, |k, out| blend(k).map(|average| out[0] = average.rotation));
        }
    }
}

#[test]
fn a_gltf_cubic_is_normalised_and_scales_its_tangents() {
    let (keys, tangents) = (
        [DQuat::IDENTITY, rz(120.0)].map(narrow),
        [q([0.2, 0.0, 0.3, 0.0]), q([0.0, 0.1, 0.1, -0.2])],
    );
    let expected =
        DQuat::from_xyzw(0.058257778154, -0.009709629692, 0.217823470455, 0.974199512469);
    gives(expected, 2e-6, |k, out| {
        k.gltf_cubic(out, None, keys[0], keys[1], tangents[0], tangents[1], 0.25, 2.0)
    });
    let mut options = ResampleOptions::from(Interpolation::GltfCubic);
    (options.leaving_tangents, options.arriving_tangents) =
        (Some((&tangents[0]).into()), Some((&tangents[1]).into()));
    gives(expected, 2e-6, |k, out| k.resample(out, None, [0.0, 2.0], keys, 0.5, &options));
}

#[test]
fn a_key_of_the_other_sign_does_not_send_a_spline_the_long_way() {
    let about_diagonal = |degrees: f64| {
        DQuat::from_axis_angle(DVec3::new(1.0, 1.0, 0.0).normalize(), degrees.to_radians())
    };
    let keys =
        [about_diagonal(0.0), about_diagonal(40.0), -about_diagonal(80.0), about_diagonal(120.0)]
            .map(narrow);
    for interpolation in [Interpolation::CatmullRom, Interpolation::Squad, Interpolation::Linear] {
        gives(about_diagonal(50.0), 5e-6, |k, out| {
            k.resample(out, None, [0.0, 1.0, 2.0, 3.0], keys, 1.25, &interpolation.into())
        });
    }
}

#[test]
fn a_squad_control_point_is_a_product() {
    let [previous, key, next] =
        [DQuat::from_rotation_x(-0.5), DQuat::from_rotation_y(0.4), DQuat::from_rotation_z(0.9)]
            .map(narrow);
    let expected =
        DQuat::from_xyzw(0.062640343174, 0.289304736984, -0.112723305810, 0.948510628772);
    gives(expected, 2e-6, |k, out| k.squad_control(out, previous, key, next));
}

#[test]
fn zero_quaternions_in_a_set_or_a_track_carry_no_direction() {
    for kernels in every_backend() {
        let mean = kernels.mean([ZERO], 1.0).unwrap();
        assert_eq!((mean.rotation, mean.doubt, mean.gap), (Quat::IDENTITY, 0.75, 0.0));
        let mut unrolled = [ZERO; 3];
        kernels.unroll(&mut unrolled, [narrow(rx(9.0)), ZERO, narrow(-rx(9.0))]).unwrap();
        assert_eq!(unrolled[2], unrolled[0]);
    }
}
