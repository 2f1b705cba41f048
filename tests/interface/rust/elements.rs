//! The element-wise calls, against values from geometry.

use super::*;
use quatkern::{EulerOrder, Frame, Mat3, SpeedCorrection, SplineForm, VectorSpace};
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

/// A quarter turn.
const ABOUT_X: Quat = Quat::new(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);
const X: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const Y: Vec3 = Vec3::new(0.0, 1.0, 0.0);

#[test]
fn algebra() {
    let (k, quarter) = (kernels(), turn(FRAC_PI_2));
    let product = Quat::new(0.5, -0.5, 0.5, 0.5);
    assert_rotation(one(|out| k.mul(out, ABOUT_X, quarter)), product);
    assert_rotation(one(|out| k.conjugate_mul(out, ABOUT_X, product)), quarter);
    assert_rotation(one(|out| k.mul_conjugate(out, product, quarter)), ABOUT_X);
    assert_rotation(one(|out| k.conjugate(out, turn(0.3))), turn(-0.3));
    assert_number(one(|out| k.dot(out, ABOUT_X, quarter)), 0.5);
    assert_vector(one(|out| k.rotate(out, quarter, X)), Y);

    let real = |w| Quat::new(0.0, 0.0, 0.0, w);
    assert_rotation(one(|out| k.inverse(out, real(2.0))), real(0.5));
    assert_rotation(one(|out| k.normalize(out, real(2.0))), real(1.0));
    assert_rotation(one(|out| k.normalize_near_unit(out, real(1.001))), real(1.0));
    assert_rotation_within(one(|out| k.normalize_blow(out, real(0.9))), real(1.0), 6e-4);
    assert_eq!(one::<Quat>(|out| k.make_positive(out, real(-1.0))), real(1.0));
    assert_eq!(one::<Quat>(|out| k.align(out, real(1.0), real(-2.0))), real(-1.0));
}

#[test]
fn geometry() {
    let (k, a, b) = (kernels(), turn(0.2), turn(1.0));
    assert_number(one(|out| k.angle_between(out, a, b)), 0.8);
    assert_number(one(|out| k.sine_distance(out, a, b)), 0.4f32.sin());
    assert_number(one(|out| k.chordal_distance(out, a, b)), 8f32.sqrt() * 0.4f32.sin());
    assert_rotation(one(|out| k.rotation_between(out, X, Y)), turn(FRAC_PI_2));
    assert_rotation(one(|out| k.rotate_towards(out, a, b, 0.1)), turn(0.3));

    let (mut twist, both) = ([Quat::IDENTITY], one::<Quat>(|out| k.mul(out, ABOUT_X, b)));
    assert_rotation(one(|swing| k.swing_twist(swing, &mut twist, both, along_z(1.0))), ABOUT_X);
    assert_rotation(twist[0], b);
}

#[test]
fn exponentials() {
    let (k, a, b) = (kernels(), turn(0.2), turn(1.0));
    assert_number(one(|out| k.sinc(out, 2.0)), 2f32.sin() / 2.0);
    assert_rotation(one(|out| k.exp(out, along_z(0.5))), b);
    assert_vector(one(|out| k.log(out, b)), along_z(0.5));
    assert_vector(one(|out| k.log_between(out, a, b)), along_z(0.4));
    assert_rotation(one(|out| k.pow(out, a, 5.0)), b);
    assert_rotation(one(|out| k.from_rotation_vector(out, along_z(1.0))), b);
    assert_vector(one(|out| k.to_rotation_vector(out, b)), along_z(1.0));
    assert_vector(one(|out| k.angular_velocity(out, a, b, 0.5, Frame::Body)), along_z(1.6));
    assert_rotation(one(|out| k.integrate(out, a, along_z(1.6), 0.5, Frame::World)), b);
    let cheap = one(|out| k.integrate_cheap(out, a, along_z(1.6), 0.5, Frame::World));
    assert_rotation(cheap, turn(0.2 + 2.0 * 0.4f32.atan()));
}

#[test]
fn interpolation() {
    let (k, a, b) = (kernels(), turn(0.2), turn(1.0));
    assert_rotation(one(|out| k.slerp(out, a, b, 0.25)), turn(0.4));
    assert_rotation_within(one(|out| k.nlerp(out, a, b, 0.25)), turn(0.4), 2e-3);
    assert_rotation_within(one(|out| k.nlerp_blow(out, a, b, 0.25)), turn(0.4), 2e-3);
    use SpeedCorrection::*;
    for correction in [Kapoulkine, Blow, BlowMirrored, BlowMinimax] {
        let corrected = one(|out| k.nlerp_corrected(out, a, b, 0.25, correction));
        assert_rotation_within(corrected, turn(0.4), 5e-3);
    }
}

#[test]
fn conversions() {
    let (k, quarter) = (kernels(), turn(FRAC_PI_2));
    let matrix: Mat3 = one(|out| k.to_matrix(out, quarter));
    assert_vector(matrix.columns[0].into(), Y);
    assert_rotation(one(|out| k.from_matrix(out, matrix)), quarter);
    let angles = Vec3::new(0.3, 0.0, 0.0);
    assert_rotation(one(|out| k.from_euler(out, angles, EulerOrder::Zyx, Frame::Body)), turn(0.3));
    assert_vector(one(|out| k.to_euler(out, turn(0.3), EulerOrder::Zyx, Frame::Body)), angles);
    assert_vector(one(|out| k.copy::<Vec3>(out, angles)), angles);
}

/// Every curve through keys of a steady turn is that turn.
#[test]
fn splines_of_rotations() {
    let (k, [a, b, c, d], wanted) = (kernels(), [0.0, 0.4, 0.8, 1.2].map(turn), turn(0.5));
    let mut spin = [Vec3::ZERO];
    assert_rotation(one(|q| k.catmull_rom(q, Some((&mut spin).into()), a, b, c, d, 0.25)), wanted);
    assert_vector(spin[0], along_z(0.4));
    for (form, bound) in
        [(SplineForm::Exact, 1e-5), (SplineForm::Holden, 1e-5), (SplineForm::Raw, 2e-3)]
    {
        let timed = one(|q| k.catmull_rom_timed(q, None, a, b, c, d, 0.25, 2.0, 2.0, 2.0, form));
        assert_rotation_within(timed, wanted, bound);
        let hermite =
            one(|q| k.hermite(q, None, b, c, along_z(0.2), along_z(0.2), 0.25, 2.0, form));
        assert_rotation_within(hermite, wanted, bound);
    }
    assert_rotation(one(|q| k.squad_control(q, a, b, c)), b);
    assert_rotation(one(|q| k.squad(q, b, c, b, c, 0.25)), wanted);
    let flat = Quat::new(0.0, 0.0, 0.0, 0.0);
    assert_rotation(one(|q| k.gltf_cubic(q, None, b, c, flat, flat, 0.5, 2.0)), turn(0.6));
}

#[test]
fn splines_of_vectors() {
    let (k, position) = (kernels(), VectorSpace::Position);
    let [a, b, c, d] = [1.0, 2.0, 4.0, 8.0].map(|x| Vec3::new(x, x, x));
    let scale = one(|v| k.catmull_rom_vectors(v, None, a, b, c, d, 0.5, VectorSpace::Scale));
    assert_vector(scale, [8f32.sqrt(); 3]);
    let timed =
        one(|v| k.catmull_rom_vectors_timed(v, None, a, b, c, d, 0.25, 1.0, 2.0, 4.0, position));
    assert_vector(timed, [2.5; 3]);
    assert_vector(one(|v| k.hermite_vectors(v, None, b, c, a, a, 0.25, 2.0, position)), [2.5; 3]);
}
