//! The rows of the core kernels.

use super::Domain::*;
use super::domains::outer;
use super::*;
use crate::formulas::{self, ORDERS, nlerp, turned};
use crate::support::reference::*;
use crate::support::worst;
use glam::{DMat3, DVec3};
use quatkern::ffi::*;
use quatkern::{Frame, SpeedCorrection};
use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};
use std::ptr::null;

const ANY_LENGTH: Domain = Scaled(1e-25, 1e25);
const FRAMES: [(u32, Frame); 2] = [(QK_FRAME_BODY, Frame::Body), (QK_FRAME_WORLD, Frame::World)];

fn vector_error(found: Element, truth: DVec3, bound: f64) -> f64 {
    relative(found.v().distance(truth), truth.length()) / bound
}

fn length_error(found: Element, bound: f64) -> f64 {
    (found.q().length() - 1.0).abs() / bound
}

fn normalizer_error(found: Element, q: DQuat, bound: f64) -> f64 {
    worst([length_error(found, bound), angle(found.q(), q) / 2e-7, exactly(found.q().dot(q) > 0.0)])
}

/// With no change of sign.
fn arc(a: DQuat, b: DQuat, t: f64) -> DQuat {
    a * exp(log(a.conjugate() * b) * t)
}

/// The error of a small difference: relative, but for what the lengths' mismatch adds.
fn difference_error(error: f64, size: f64, a: Element, b: Element) -> f64 {
    relative(error, 1e-6 * size + 4e-7 * (a.q().length() - b.q().length()).abs())
}

pub fn rows() -> Vec<Operation> {
    let mut rows = algebra();
    rows.extend(
        [geometry(), exponentials(), interpolation(), conversions(), eigenvectors()]
            .into_iter()
            .flatten(),
    );
    rows
}

#[rustfmt::skip]
fn algebra() -> Vec<Operation> {
    vec![
        row!(qk_mul(4; NearlyUnit, Partner) |[a, b], [out]| rotation_error(out, a.q() * b.q(), 5e-7)),
        row!(qk_mul(4; Scaled(1e-9, 1e9), Scaled(1e-9, 1e9)) |[a, b], [out]| {
            (out.q() - a.q() * b.q()).length() / (a.q() * b.q()).length() / 2.5e-7
        }),
        row!(qk_conjugate_mul(4; Unit, Partner) |[a, b], [out]| rotation_error(out, a.q().conjugate() * b.q(), 5e-7)),
        row!(qk_mul_conjugate(4; Unit, Partner) |[a, b], [out]| rotation_error(out, a.q() * b.q().conjugate(), 5e-7)),
        row!(qk_conjugate(4; ANY_LENGTH) |[q], [out]| exactly(out.q() == q.q().conjugate())),
        row!(qk_inverse(4; ANY_LENGTH) |[q], [out]| (out.q() * q.q() - DQuat::IDENTITY).length() / 3e-7),
        row!(qk_dot(1; Scaled(1e-9, 1e9), Partner) |[a, b], [out]| (out.x() - a.q().dot(b.q())).abs() / a.q().length() / 2e-7),
        row!(qk_normalize(4; Scaled(1e-28, 1e38)) |[q], [out]| normalizer_error(out, q.q(), 2.5e-7)),
        row!(qk_normalize_near_unit(4; Scaled(0.995, 1.00498)) |[q], [out]| normalizer_error(out, q.q(), 4e-5)),
        row!(qk_normalize_near_unit(4; Scaled(0.9487, 1.0488)) |[q], [out]| normalizer_error(out, q.q(), 4e-3)),
        row!(qk_normalize_blow(4; Scaled(SQRT_2 / 2.0, 1.0)) |[q], [out]| normalizer_error(out, q.q(), 5e-4)),
        row!(qk_rotate(3; NearlyUnit, Vector(1e-9, 1e9)) |[q, v], [out]| {
            vector_error(out, q.q().normalize() * v.v(), 6e-7 + 4.0 * (q.q().length() - 1.0).abs())
        }),
        row!(qk_make_positive(4; ANY_LENGTH) |[q], [out]| exactly(out.q() == positive(q.q()))),
        row!(qk_align(4; Unit, Partner) |[q, r], [out]| either_arc(r.q(), q.q(), |q| exactly(out.q() == q))),
    ]
}

#[rustfmt::skip]
fn geometry() -> Vec<Operation> {
    let sine = |a: Element, b: Element| (angle(a.q(), b.q()) / 2.0).sin();
    vec![
        row!(qk_angle_between(1; NearlyUnit, NearlyUnitPartner) |[a, b], [out]| {
            let truth = 2.0 * log_between(a.q(), b.q()).length();
            worst([(out.x() - truth).abs() / 8e-7, difference_error((out.x() - truth).abs(), truth + 1e-9, a, b)])
        }),
        row!(qk_sine_distance(1; NearlyUnit, Partner) |[a, b], [out]| (out.x() - sine(a, b)).abs() / 3e-7),
        row!(qk_chordal_distance(1; NearlyUnit, Partner) |[a, b], [out]| {
            let gap = DMat3::from_quat(a.q().normalize()) - DMat3::from_quat(b.q().normalize());
            (out.x() - gap.to_cols_array().iter().map(|x| x * x).sum::<f64>().sqrt()).abs() / 1e-6
        }),
        row!(qk_rotation_between(4; Vector(1e-30, 1e30), PartnerVector) |[from, to], [out]| {
            let (from, to, q) = (from.v().normalize(), to.v().normalize(), out.q().normalize());
            let shortest = from.cross(to).length().atan2(from.dot(to));
            let excess = (angle(q, DQuat::IDENTITY) - shortest).abs();
            worst([(q * from).distance(to) / 1e-6, excess / 1e-6, length_error(out, 1e-6)])
        }),
        row!(qk_rotate_towards(4; Unit, Partner, Magnitude(1e-9, 4.0)) |[a, b, most], [out]| {
            let gap = angle(a.q(), b.q());
            if most.x() > gap + 1e-6 {
                return exactly(out == b);
            }
            // Away from a rotation that is this close, the direction is rounding noise.
            if most.x() < 0.0 && gap < 1e-6 {
                return length_error(out, 1e-6);
            }
            let t = most.x().clamp(gap - PI, gap) / gap;
            either_arc(a.q(), b.q(), |b| rotation_error(out, arc(a.q(), b, if gap == 0.0 { 0.0 } else { t }), 1e-6))
        }),
        row!(qk_swing_twist(4, 4; Unit, Vector(1e-30, 1e30)) |[q, axis], [swing, twist]| {
            let axis = axis.v().normalize();
            let (off_axis, on_axis) = (twist.q().xyz().cross(axis).length(), swing.q().xyz().dot(axis).abs());
            let product = (swing.q() * twist.q() - q.q()).length() * 2.0;
            worst([product / 1e-6, off_axis / 5e-7, on_axis / 5e-7, exactly(twist.q().w >= 0.0)])
        }),
    ]
}

#[rustfmt::skip]
fn exponentials() -> Vec<Operation> {
    let exp_error = |out: Element, v: DVec3| {
        let bound = if v.length() <= FRAC_PI_2 { 5e-7 } else { 6e-7 * v.length() };
        worst([rotation_error(out, exp(v), bound), exactly(v.length() > 1e3 || out.q().dot(exp(v)) > 0.0)])
    };
    let mut rows = vec![
        row!(qk_sinc(1; Magnitude(1e-30, 7.0)) |[x], [out]| (out.x() - x.x().sin() / x.x()).abs() / 2.5e-7),
        row!(qk_sinc(1; Magnitude(1.0, 1e38)) |[x], [out]| (out.x() - x.x().sin() / x.x()).abs() / 2.5e-7),
        row!(qk_exp(4; Vector(1e-12, FRAC_PI_2)) |[v], [out]| exp_error(out, v.v())),
        row!(qk_exp(4; Vector(1.0, 100.0)) |[v], [out]| exp_error(out, v.v())),
        row!(qk_exp(4; Vector(100.0, 1e38)) |[v], [out]| exp_error(out, v.v())),
        row!(qk_from_rotation_vector(4; Vector(1e-9, 7.0)) |[v], [out]| exp_error(out, v.v() / 2.0)),
        row!(qk_log(3; Unit) |[q], [out]| vector_error(out, log(q.q()), 5e-7)),
        row!(qk_log(3; Scaled(1e-20, 1e30)) |[q], [out]| vector_error(out, log(q.q()), 5e-7)),
        row!(qk_to_rotation_vector(3; Scaled(1e-20, 1e30)) |[q], [out]| vector_error(out, log(positive(q.q())) * 2.0, 5e-7)),
        row!(qk_log_between(3; NearlyUnit, Partner) |[a, b], [out]| {
            either_arc(a.q(), b.q(), |b| out.v().distance(log(a.q().conjugate() * b)) / 6e-7)
        }),
        row!(qk_pow(4; ANY_LENGTH, Magnitude(1e-3, 20.0)) |[q, power], [out]| {
            rotation_error(out, exp(log(positive(q.q())) * power.x()), 1e-6 * (1.0 + power.x().abs()))
        }),
    ];
    for (code, frame) in FRAMES {
        rows.extend([
            row!(qk_angular_velocity(3; Unit, Partner, Magnitude(1e-4, 10.0); code) |[a, b, time], [out]| {
                either_arc(a.q(), b.q(), |end| {
                    let turn = if frame == Frame::Body { a.q().conjugate() * end } else { end * a.q().conjugate() };
                    let error = (out.v() * time.x()).distance(log(turn) * 2.0);
                    difference_error(error, 2.0 * log(turn).length() + 1e-9, a, b)
                })
            }),
            row!(qk_integrate(4; NearlyUnit, Vector(1e-9, 31.4), Number(-0.1, 0.1); code) |[q, spin, time], [out]| {
                rotation_error(out, turned(q.q(), exp(spin.v() * time.x() / 2.0), frame), 1e-6)
            }),
            row!(qk_integrate_cheap(4; NearlyUnit, Vector(1e-9, 100.0), Number(-0.1, 0.1); code) |[q, spin, time], [out]| {
                let angle = 2.0 * (spin.v().length() * time.x() / 2.0).atan();
                rotation_error(out, turned(q.q(), DQuat::from_axis_angle(spin.v().normalize(), angle), frame), 1e-6)
            }),
        ]);
    }
    rows
}

#[rustfmt::skip]
fn interpolation() -> Vec<Operation> {
    let mut rows = vec![
        row!(qk_slerp(4; NearlyUnit, NearlyUnitPartner, Number(0.0, 1.0)) |[a, b, t], [out]| {
            either_arc(a.q(), b.q(), |b| rotation_error(out, arc(a.q(), b, t.x()), 5e-7))
        }),
        row!(qk_slerp(4; NearlyUnit, NearlyUnitPartner, Number(-2.0, 3.0)) |[a, b, t], [out]| {
            either_arc(a.q(), b.q(), |b| rotation_error(out, arc(a.q(), b, t.x()), 5e-6))
        }),
        row!(qk_nlerp(4; NearlyUnit, NearlyUnitPartner, Number(0.0, 1.0)) |[a, b, t], [out]| {
            either_arc(a.q(), b.q(), |b| rotation_error(out, nlerp(a.q(), b, t.x()), 5e-7))
        }),
        row!(qk_nlerp_blow(4; NearlyUnit, Partner, Number(-0.2, 1.2)) |[a, b, t], [out]| {
            let turn = either_arc(a.q(), b.q(), |b| angle(out.q(), nlerp(a.q(), b, t.x().clamp(0.0, 1.0))));
            worst([turn / 5e-7, length_error(out, 5e-4)])
        }),
    ];
    use SpeedCorrection::*;
    for (code, correction) in (0u32..).zip([Kapoulkine, Blow, BlowMirrored, BlowMinimax]) {
        rows.push(row!(qk_nlerp_corrected(4; Unit, Partner, Number(-0.2, 1.2); code) |[a, b, t], [out]| {
            either_arc(a.q(), b.q(), |b| {
                let warped = formulas::warp(correction, a.q().dot(b), t.x().clamp(0.0, 1.0));
                rotation_error(out, nlerp(a.q(), b, warped), 1e-6)
            })
        }));
    }
    rows
}

#[rustfmt::skip]
fn conversions() -> Vec<Operation> {
    let mut rows = vec![
        row!(qk_to_matrix(9; NearlyUnit) |[q], [out]| {
            let gap = out.mat3() - DMat3::from_quat(q.q().normalize());
            worst(gap.to_cols_array().map(f64::abs)) / (3e-7 + 4.0 * (q.q().length() - 1.0).abs())
        }),
        row!(qk_from_matrix(4; RotationMatrix) |[m], [out]| {
            worst([rotation_error(out, DQuat::from_mat3(&m.mat3()), 6e-7), exactly(out.q().w >= 0.0)])
        }),
        row!(qk_from_matrix(4; StretchedMatrix) |[m], [out]| {
            worst([rotation_error(out, polar_rotation(m.mat3()), 1e-5), exactly(out.q().w >= 0.0)])
        }),
        row!(qk_nearest_rotation(4; StretchedMatrix) |[m], [out]| {
            worst([rotation_error(out, polar_rotation(m.mat3()), 1e-5), exactly(out.q().w >= 0.0)])
        }),
        row!(qk_copy_quats(4; ANY_LENGTH) |[q], [out]| exactly(out == q)),
        row!(qk_copy_vec3s(3; Vector(1e-30, 1e30)) |[v], [out]| exactly(out == v)),
        row!(qk_copy_floats(1; Magnitude(1e-30, 1e30)) |[x], [out]| exactly(out == x)),
        row!(qk_copy_matrices(9; RotationMatrix; QK_MAT3) |[m], [out]| exactly(out == m)),
        row!(qk_copy_matrices(16; Moments; QK_MAT4) |[m], [out]| exactly(out == m)),
    ];
    for (order_code, order) in (0u32..).zip(ORDERS) {
        for (code, frame) in FRAMES {
            let most = if code == QK_FRAME_BODY { PI } else { 100.0 };
            rows.push(row!(qk_from_euler(4; Cube(-most, most); order_code, code) |[angles], [out]| {
                rotation_error(out, formulas::from_euler(angles.v(), order, frame), 1e-6)
            }));
            rows.push(row!(qk_to_euler(3; Scaled(1e-20, 1e20); order_code, code) |[q], [out]| {
                let middle = if order_code < 6 { 0.0 } else { FRAC_PI_2 };
                let in_range = out.v().abs().max_element() <= PI + 1e-7 && (out.v().y - middle).abs() <= FRAC_PI_2 + 1e-7;
                worst([angle(formulas::from_euler(out.v(), order, frame), q.q()) / 1e-6, exactly(in_range)])
            }));
        }
    }
    rows
}

#[rustfmt::skip]
fn eigenvectors() -> Vec<Operation> {
    vec![
        row!(qk_add_outer_product(16; Moments, Unit, Number(-2.0, 2.0)) |[sums, q, weight], [out]| {
            let gap = out.mat4() - sums.mat4() - outer(q.q()) * weight.x();
            let size = worst(sums.mat4().to_cols_array().map(f64::abs)) + weight.x().abs();
            worst(gap.to_cols_array().map(f64::abs)) / size / 2e-7
        }),
        row!(qk_eigenvector(4, 1; Moments; null::<qk_squaring_options>()) |[m], [out, doubt]| {
            let (truth, gap) = top_eigenvector(m.mat4().to_cols_array_2d());
            if gap < 1e-3 {
                return length_error(out, 1e-6);
            }
            worst([rotation_error(out, truth, 1e-6 + 5e-7 / gap), doubt.x() / 1e-6, exactly(out.q().w >= 0.0)])
        }),
        row!(qk_power_iteration(4, 1; Moments, Unit; null::<qk_power_options>()) |[m, _], [out, residual]| {
            let (truth, gap) = top_eigenvector(m.mat4().to_cols_array_2d());
            if residual.x() > 1.001e-6 {
                return worst([length_error(out, 1e-6), exactly(gap < 0.5)]);
            }
            rotation_error(out, truth, 3e-6 / gap)
        }),
    ]
}
