//! The rows of the core kernels.

use super::Domain::*;
use super::*;
use crate::formulas::ORDERS;
use crate::support::exact::curves::{from_euler, nlerp, turned, warp};
use crate::support::exact::{
    self, Real, Tuple, exp, log, outer, polar_rotation, positive, to_matrix, top_eigenvector,
};
use crate::support::worst;
use quatkern::ffi::*;
use quatkern::{Frame, SpeedCorrection};
use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};
use std::ptr::null;

const ANY_LENGTH: Domain = Scaled(1e-25, 1e25);
const FRAMES: [(u32, Frame); 2] = [(QK_FRAME_BODY, Frame::Body), (QK_FRAME_WORLD, Frame::World)];

fn size<const N: usize>(value: Tuple<N>) -> f64 {
    value.length().rounded()
}

fn relative_error(found: Element, truth: exact::Vector) -> f64 {
    relative(found.v().distance(truth), size(truth))
}

fn vector_error(found: Element, truth: exact::Vector, bound: f64) -> f64 {
    relative_error(found, truth) / found.bound(bound)
}

fn length_error(found: Element, bound: f64) -> f64 {
    found.off_unit() / found.bound(bound)
}

/// `length_bound` suits the precision already, since an approximation has one bound for both.
fn normalizer_error(found: Element, q: Quaternion, length_bound: f64) -> f64 {
    let turn = angle(found.q(), q).rounded() / found.bound(2e-7);
    worst([found.off_unit() / length_bound, turn, exactly(found.q().dot(q) > 0.0)])
}

/// The error of a rotation that must have w ≥ 0.
fn positive_error(found: Element, truth: Quaternion, bound: f64) -> f64 {
    worst([rotation_error(found, truth, bound), exactly(found.q().w() >= 0.0)])
}

/// With no change of sign.
fn arc(a: Quaternion, b: Quaternion, t: Real) -> Quaternion {
    a * exp(log(a.conjugate() * b) * t)
}

/// The error of a small difference: relative, but for what the lengths' mismatch adds.
fn difference_error(error: f64, size: f64, a: Element, b: Element) -> f64 {
    let least = 1e-9 * a.precision.fineness();
    let mismatch = a.q().length().distance(b.q().length());
    relative(error, a.bound(1e-6) * (size + least) + a.bound(4e-7) * mismatch)
}

fn largest_gap<const N: usize>(found: [Tuple<N>; N], truth: [Tuple<N>; N]) -> f64 {
    worst((0..N).flat_map(|c| (found[c] - truth[c]).rounded()).map(f64::abs))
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
            out.q().distance(a.q() * b.q()) / size(a.q() * b.q()) / out.bound(2.5e-7)
        }),
        row!(qk_conjugate_mul(4; Unit, Partner) |[a, b], [out]| rotation_error(out, a.q().conjugate() * b.q(), 5e-7)),
        row!(qk_mul_conjugate(4; Unit, Partner) |[a, b], [out]| rotation_error(out, a.q() * b.q().conjugate(), 5e-7)),
        row!(qk_conjugate(4; ANY_LENGTH) |[q], [out]| exactly(out.q() == q.q().conjugate())),
        row!(qk_inverse(4; ANY_LENGTH) |[q], [out]| (out.q() * q.q()).distance(Quaternion::IDENTITY) / out.bound(3e-7)),
        row!(qk_dot(1; Scaled(1e-9, 1e9), Partner) |[a, b], [out]| out.x().distance(a.q().dot(b.q())) / size(a.q()) / out.bound(2e-7)),
        row!(qk_normalize(4; Scaled(1e-28, 1e38)) |[q], [out]| normalizer_error(out, q.q(), out.bound(2.5e-7))),
        row!(qk_normalize_near_unit(4; Scaled(0.995, 1.00498)) |[q], [out]| normalizer_error(out, q.q(), 4e-5)),
        row!(qk_normalize_near_unit(4; Scaled(0.9487, 1.0488)) |[q], [out]| normalizer_error(out, q.q(), 4e-3)),
        row!(qk_normalize_blow(4; Scaled(SQRT_2 / 2.0, 1.0)) |[q], [out]| normalizer_error(out, q.q(), 5e-4)),
        row!(qk_rotate(3; NearlyUnit, Vector(1e-9, 1e9)) |[q, v], [out]| {
            relative_error(out, q.q().rotate(v.v())) / (out.bound(6e-7) + 4.0 * q.off_unit())
        }),
        row!(qk_transform_points(3; NearlyUnit, Vector(1e-9, 1e9), Cube(-4.0, 4.0), Vector(1e-9, 1e9)) |[q, t, s, p], [out]| {
            let scaled = Tuple([0, 1, 2].map(|c| p.v().0[c] * s.v().0[c]));
            let size = (scaled.length() + t.v().length()).rounded();
            relative(out.v().distance(q.q().rotate(scaled) + t.v()), size) / (out.bound(1e-6) + 4.0 * q.off_unit())
        }),
        row!(qk_make_positive(4; ANY_LENGTH) |[q], [out]| exactly(out.q() == positive(q.q()))),
        row!(qk_align(4; Unit, Partner) |[q, r], [out]| either_arc(r, q, |q| exactly(out.q() == q))),
    ]
}

#[rustfmt::skip]
fn geometry() -> Vec<Operation> {
    let sine = |a: Element, b: Element| (angle(a.q(), b.q()) / 2.0).sin();
    vec![
        row!(qk_angle_between(1; NearlyUnit, NearlyUnitPartner) |[a, b], [out]| {
            let truth = angle(a.q(), b.q());
            let error = out.x().distance(truth);
            worst([error / out.bound(8e-7), difference_error(error, truth.rounded(), a, b)])
        }),
        row!(qk_sine_distance(1; NearlyUnit, Partner) |[a, b], [out]| out.x().distance(sine(a, b)) / out.bound(3e-7)),
        row!(qk_chordal_distance(1; NearlyUnit, Partner) |[a, b], [out]| {
            let (a, b) = (to_matrix(a.q()), to_matrix(b.q()));
            out.x().distance(Tuple([0, 1, 2].map(|c| (a[c] - b[c]).length())).length()) / out.bound(1e-6)
        }),
        row!(qk_rotation_between(4; Vector(1e-30, 1e30), PartnerVector) |[from, to], [out]| {
            let (from, to, q) = (from.v().normalize(), to.v().normalize(), out.q());
            let excess = angle(q, Quaternion::IDENTITY).distance(from.cross(to).length().atan2(from.dot(to)));
            worst([q.rotate(from).distance(to), excess, out.off_unit()]) / out.bound(1e-6)
        }),
        row!(qk_rotate_towards(4; Unit, Partner, Magnitude(1e-9, 4.0)) |[a, b, most], [out]| {
            let (gap, noise) = (angle(a.q(), b.q()), out.bound(1e-6));
            if most.x() > gap + noise {
                return exactly(out == b);
            }
            // Away from a rotation that is this close, the direction is rounding noise.
            if most.x() < 0.0 && gap < noise {
                return length_error(out, 1e-6);
            }
            let t = if gap == 0.0 { gap } else { most.x().clamp(gap - Real::PI, gap) / gap };
            either_arc(a, b, |b| rotation_error(out, arc(a.q(), b, t), 1e-6))
        }),
        row!(qk_swing_twist(4, 4; Unit, Vector(1e-30, 1e30)) |[q, axis], [swing, twist]| {
            let axis = axis.v().normalize();
            let (off_axis, on_axis) = (size(twist.q().xyz().cross(axis)), swing.q().xyz().dot(axis).distance(0.0));
            let product = (swing.q() * twist.q()).distance(q.q()) * 2.0;
            worst([product / q.bound(1e-6), worst([off_axis, on_axis]) / q.bound(5e-7), exactly(twist.q().w() >= 0.0)])
        }),
    ]
}

#[rustfmt::skip]
fn exponentials() -> Vec<Operation> {
    let exp_error = |out: Element, v: exact::Vector| {
        let bound = if size(v) <= FRAC_PI_2 { out.bound(5e-7) } else { out.bound(6e-7) * size(v) };
        let if_small = if size(v) < 0.1 { vector_error(out, exp(v).xyz(), 5e-7) } else { 0.0 };
        worst([rotation_error_within(out, exp(v), bound), if_small, exactly(size(v) > 1e3 || out.q().dot(exp(v)) > 0.0)])
    };
    let sinc_error = |out: Element, x: Element| out.x().distance(x.x().sin() / x.x()) / out.bound(2.5e-7);
    let mut rows = vec![
        row!(qk_sinc(1; Magnitude(1e-30, 7.0)) |[x], [out]| sinc_error(out, x)),
        row!(qk_sinc(1; Magnitude(1.0, 1e38)) |[x], [out]| sinc_error(out, x)),
        row!(qk_exp(4; Vector(1e-12, FRAC_PI_2)) |[v], [out]| exp_error(out, v.v())),
        row!(qk_exp(4; Vector(1.0, 100.0)) |[v], [out]| exp_error(out, v.v())),
        row!(qk_exp(4; Vector(100.0, 1e38)) |[v], [out]| exp_error(out, v.v())),
        row!(qk_from_rotation_vector(4; Vector(1e-9, 7.0)) |[v], [out]| exp_error(out, v.v() / 2.0)),
        row!(qk_log(3; Unit) |[q], [out]| vector_error(out, log(q.q()), 5e-7)),
        row!(qk_log(3; Scaled(1e-20, 1e30)) |[q], [out]| vector_error(out, log(q.q()), 5e-7)),
        row!(qk_to_rotation_vector(3; Scaled(1e-20, 1e30)) |[q], [out]| vector_error(out, log(positive(q.q())) * 2.0, 5e-7)),
        row!(qk_log_between(3; NearlyUnit, Partner) |[a, b], [out]| either_arc(a, b, |end| {
            let truth = log(a.q().conjugate() * end);
            let error = out.v().distance(truth);
            worst([error / out.bound(6e-7), out.precision.pick(0.0, difference_error(error, size(truth), a, b))])
        })),
        row!(qk_pow(4; ANY_LENGTH, Magnitude(1e-3, 20.0)) |[q, power], [out]| {
            let bound = out.bound(1e-6) * (1.0 + power.x().abs().rounded());
            rotation_error_within(out, exp(log(positive(q.q())) * power.x()), bound)
        }),
    ];
    for (code, frame) in FRAMES {
        rows.extend([
            row!(qk_angular_velocity(3; Unit, Partner, Magnitude(1e-4, 10.0); code) |[a, b, time], [out]| {
                either_arc(a, b, |end| {
                    let truth = log(turned(a.q().conjugate(), end, frame)) * 2.0;
                    difference_error((out.v() * time.x()).distance(truth), size(truth), a, b)
                })
            }),
            row!(qk_integrate(4; NearlyUnit, Vector(1e-9, 31.4), Number(-0.1, 0.1); code) |[q, spin, time], [out]| {
                rotation_error(out, turned(q.q(), exp(spin.v() * time.x() / 2.0), frame), 1e-6)
            }),
            row!(qk_integrate_cheap(4; NearlyUnit, Vector(1e-9, 100.0), Number(-0.1, 0.1); code) |[q, spin, time], [out]| {
                let half_angle = (spin.v().length() * time.x() / 2.0).atan2(1.0);
                rotation_error(out, turned(q.q(), exp(spin.v().normalize() * half_angle), frame), 1e-6)
            }),
        ]);
    }
    rows
}

#[rustfmt::skip]
fn interpolation() -> Vec<Operation> {
    let mut rows = vec![
        row!(qk_slerp(4; NearlyUnit, NearlyUnitPartner, Number(0.0, 1.0)) |[a, b, t], [out]| {
            either_arc(a, b, |b| rotation_error(out, arc(a.q(), b, t.x()), 5e-7))
        }),
        row!(qk_slerp(4; NearlyUnit, NearlyUnitPartner, Number(-2.0, 3.0)) |[a, b, t], [out]| {
            either_arc(a, b, |b| rotation_error(out, arc(a.q(), b, t.x()), 5e-6))
        }),
        row!(qk_nlerp(4; NearlyUnit, NearlyUnitPartner, Number(0.0, 1.0)) |[a, b, t], [out]| {
            either_arc(a, b, |b| rotation_error(out, nlerp(a.q(), b, t.x()), 5e-7))
        }),
        row!(qk_nlerp_blow(4; NearlyUnit, Partner, Number(-0.2, 1.2)) |[a, b, t], [out]| {
            let turn = either_arc(a, b, |b| angle(out.q(), nlerp(a.q(), b, t.x().clamp(0.0, 1.0))).rounded());
            worst([turn / out.bound(5e-7), out.off_unit() / 5e-4])
        }),
    ];
    use SpeedCorrection::*;
    for (code, correction) in (0u32..).zip([Kapoulkine, Blow, BlowMirrored, BlowMinimax]) {
        rows.push(row!(qk_nlerp_corrected(4; Unit, Partner, Number(-0.2, 1.2); code) |[a, b, t], [out]| {
            either_arc(a, b, |b| {
                let warped = warp(correction, a.q().dot(b), t.x().clamp(0.0, 1.0));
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
            largest_gap(out.mat3(), to_matrix(q.q())) / (out.bound(3e-7) + 4.0 * q.off_unit())
        }),
        row!(qk_from_matrix(4; RotationMatrix) |[m], [out]| positive_error(out, polar_rotation(m.mat3()), 6e-7)),
        row!(qk_from_matrix(4; StretchedMatrix) |[m], [out]| positive_error(out, polar_rotation(m.mat3()), 1e-5)),
        row!(qk_nearest_rotation(4; StretchedMatrix) |[m], [out]| positive_error(out, polar_rotation(m.mat3()), 1e-5)),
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
                rotation_error(out, from_euler(angles.v(), order, frame), 1e-6)
            }));
            rows.push(row!(qk_to_euler(3; Scaled(1e-20, 1e20); order_code, code) |[q], [out]| {
                let (middle, slack) = (if order_code < 6 { 0.0 } else { FRAC_PI_2 }, out.bound(1e-7));
                let [a, b, c] = out.v().rounded();
                let in_range = a.abs().max(c.abs()) <= PI + slack && (b - middle).abs() <= FRAC_PI_2 + slack;
                worst([angle(from_euler(out.v(), order, frame), q.q()).rounded() / out.bound(1e-6), exactly(in_range)])
            }));
        }
    }
    rows
}

#[rustfmt::skip]
fn eigenvectors() -> Vec<Operation> {
    vec![
        row!(qk_add_outer_product(16; Moments, Unit, Number(-2.0, 2.0)) |[sums, q, weight], [out]| {
            let truth = [0, 1, 2, 3].map(|c| sums.mat4()[c] + outer(q.q())[c] * weight.x());
            let size = worst(sums.values.map(f64::abs)) + weight.x().abs().rounded();
            largest_gap(out.mat4(), truth) / size / out.bound(2e-7)
        }),
        row!(qk_eigenvector(4, 1; Moments; null::<qk_squaring_options>()) |[m], [out, doubt]| {
            let (truth, gap) = top_eigenvector(m.mat4());
            if gap < 1e-3 {
                return length_error(out, 1e-6);
            }
            let error = rotation_error_within(out, truth, out.bound(1e-6) + out.bound(5e-7) / gap);
            worst([error, doubt.x().rounded() / out.bound(1e-6), exactly(out.q().w() >= 0.0)])
        }),
        row!(qk_power_iteration(4, 1; Moments, Unit; null::<qk_power_options>()) |[m, _], [out, residual]| {
            let ((truth, gap), tolerance) = (top_eigenvector(m.mat4()), out.precision.pick(1e-6, 1e-14));
            if residual.x() > 1.001 * tolerance {
                return worst([length_error(out, 1e-6), exactly(gap < 0.5)]);
            }
            rotation_error_within(out, truth, 3.0 * tolerance / gap)
        }),
    ]
}

/// The export of this name, with a view for each part of the transforms, as a row passes them.
///
/// # Safety
/// Each view has `count` elements.
unsafe fn qk_transform_points(
    backend: qk_backend,
    count: usize,
    out: qk_vec3s_mut,
    rotations: qk_quats,
    translations: qk_vec3s,
    scales: qk_vec3s,
    points: qk_vec3s,
) -> qk_status {
    let transforms = qk_transforms { rotations, translations, scales };
    // SAFETY: the caller guarantees the views.
    unsafe { quatkern::ffi::qk_transform_points(backend, count, out, transforms, points) }
}
