//! The element-wise kernels, averages and splines.

use super::arguments::{Argument, Shape, Values, Values::*, infos, options};
use super::case::{Case, Mood, Slot};
use super::entries;
use quatkern::ffi::*;
use std::ffi::CStr;

entries! { c;
    qk_copy_quats(backend, count, _, _);
    qk_copy_vec3s(backend, count, _, _);
    qk_copy_floats(backend, count, _, _);
    qk_copy_matrices {
        let shape = c.integer(0..3);
        let size = matrix_of(shape);
        c.check(qk_copy_matrices(c.backend, c.count, c.all(size), c.all(size), shape))
    };
    qk_sinc(backend, count, _, {c.all(Signed)});
    qk_pow(backend, count, _, _, {c.all(Signed)});
    qk_mean(backend, count, {c.output(&[0.0; 4])}, _, {c.optional(c.any())}, _);
    qk_accumulate(backend, count, {accumulator(c)}, _, {c.optional(c.any())});
    qk_mean_accumulator_merge({accumulator(c)}, {accumulator(c)});
    qk_accumulated_mean(backend, {c.output(&[0.0; 4])}, {accumulator(c)}, _);
    qk_average(backend, count, {c.output(&[0.0; 4])}, _, {c.optional(c.any())}, _, _);
    qk_mean_f64(backend, count, {c.double_output(4)}, _, {c.optional(c.any())}, _);
    qk_accumulated_mean_f64(backend, {c.double_output(4)}, {accumulator(c)}, _);
    qk_average_f64(backend, count, {c.double_output(4)}, _, {c.optional(c.any())}, _, _);
    qk_average_angle_f64(
        backend, count, {c.double_output(1)}, {c.all(Signed)}, {c.optional(c.any())},
        {c.number(-1.0, 1.0)}, _
    );
    qk_slime_poses_from_logs(backend, rows, count, _, _, _, _);
    qk_average_angle(
        backend, count, {c.output(&[0.0; 1])}, {c.all(Signed)}, {c.optional(c.any())},
        {c.number(-1.0, 1.0)}, _
    );
    qk_average_angle_poses(
        backend, rows, count, _, {c.optional(c.any())}, {c.all(Signed)}, {c.optional(c.any())},
        {c.number(-1.0, 1.0)}
    );
    qk_hemispherize(backend, count, _, {c.output(&[0.0; 4])}, _, {c.optional(c.any())}, _);
    qk_catmull_rom_vectors(
        backend, count, _, {c.optional(c.any())}, {c.all(Positive)}, {c.all(Positive)},
        {c.all(Positive)}, {c.all(Positive)}, _, {c.integer(0..2)}
    );
    qk_catmull_rom_vectors_timed(
        backend, count, _, {c.optional(c.any())}, {c.all(Positive)}, {c.all(Positive)},
        {c.all(Positive)}, {c.all(Positive)}, _, _, _, _, {c.integer(0..2)}
    );
    qk_hermite_vectors(
        backend, count, _, {c.optional(c.any())}, {c.all(Positive)}, {c.all(Positive)}, _, _, _, _,
        {c.integer(0..2)}
    );
    qk_resample {
        let options = resample_options(c);
        let velocity = if options.interpolation == QK_INTERPOLATION_SQUAD && c.mood == Mood::Tame {
            Default::default()
        } else {
            c.optional(c.any())
        };
        let (times, keys) = (c.holding(Rising, 1, c.rows), c.view(c.rows));
        c.check(qk_resample(
            c.backend, c.count, c.rows, c.any(), velocity, times, keys, c.all(Signed),
            c.nullable(c.input(&[options])), c.any(),
        ))
    };
    qk_resample_vectors {
        let mut options = resample_options(c);
        if options.interpolation == QK_INTERPOLATION_SQUAD && c.mood == Mood::Tame {
            options.interpolation = QK_INTERPOLATION_LINEAR;
        }
        let (times, keys) = (c.holding(Rising, 1, c.rows), c.holding(Positive, 1, c.rows));
        c.check(qk_resample_vectors(
            c.backend, c.count, c.rows, c.any(), c.optional(c.any()), times, keys, c.all(Signed),
            c.nullable(c.input(&[options])), c.any(),
        ))
    };
    qk_integrate_track(backend, count, _, [1], _, _, {c.integer(0..2)});
    qk_smooth_track {
        let (weights, mut options) = (c.size(&[1, 3, 9, 35], &[0, 2]), qk_average_options::default());
        options.method = c.pick(&[QK_AVERAGE_EIGENVECTOR, QK_AVERAGE_FLERP, QK_AVERAGE_MEDIAN]);
        let options = if c.misbehaves(2) { c.any() } else { c.input(&[options]) };
        c.check(qk_smooth_track(
            c.backend, c.count, weights, c.any(), c.optional(c.any()), c.any(), c.view(weights),
            options,
        ))
    };
    qk_fit_rotation(backend, count, {c.output(&[0.0; 4])}, _, _, {c.optional(c.any())}, _);
    qk_fit_rotation_f64(backend, count, {c.double_output(4)}, _, _, {c.optional(c.any())}, _);
    qk_fit_rotations(
        backend, rows, count, [c.rows], {c.optional(c.view(c.rows))}, _, _, {c.optional(c.any())}
    );
    qk_fit_transform {
        let (out, kind) = fitted(c, 1);
        c.check(qk_fit_transform(
            c.backend, c.count, out, c.any(), c.any(), c.optional(c.any()), kind, c.any(),
        ))
    };
    qk_fit_transforms {
        let (out, kind) = fitted(c, c.rows);
        c.check(qk_fit_transforms(
            c.backend, c.rows, c.count, out, c.optional(c.view(c.rows)), c.optional(c.view(c.rows)),
            c.any(), c.any(), c.optional(c.any()), kind,
        ))
    };

    qk_version { assert_eq!(qk_version(), QK_VERSION) };
    qk_version_string { assert!(!CStr::from_ptr(qk_version_string()).is_empty()) };
    qk_check_version({c.integer(QK_VERSION..QK_VERSION + 1)});
    qk_backend_name { assert!(!CStr::from_ptr(qk_backend_name(c.backend)).is_empty()) };
    qk_status_message {
        assert!(!CStr::from_ptr(qk_status_message(c.integer(0..99) as i32)).is_empty())
    };
    qk_view_offset {
        let (stride, first) = (c.size(&[128], &[usize::MAX - 7]), c.size(&[0, 24], &[3, 16]));
        let (lanes, mut bytes) = (c.pick(&[1, 4, 8]), 0);
        if c.check(qk_view_offset(&mut bytes, stride, lanes, c.integer(0..2), first)) {
            assert_eq!(bytes, first / lanes as usize * stride);
        }
    };
}

infos!(qk_mean_info, qk_fit_info, qk_average_info);

options! { c;
    qk_squaring_options { max_squarings: c.integer(1..65) }
    qk_power_options { max_steps: c.integer(1..100), tolerance: c.number(0.0, 1e-5) }
    qk_average_options {
        method: c.integer(0..11),
        step: c.number(0.5, 1.5),
        tolerance: c.number(0.0, 1e-5),
        max_steps: c.integer(1..40),
        smoothing: c.number(-1.0, 1.0),
        reference: c.optional(c.view(c.count.max(1))),
    }
}

fn resample_options(c: &Case) -> qk_resample_options {
    qk_resample_options {
        size: c.struct_size::<qk_resample_options>(),
        interpolation: c.integer(0..7),
        ends: c.integer(0..2),
        form: c.integer(0..3),
        space: c.integer(0..2),
        reserved: c.integer(0..1),
        leaving_velocities: c.view(c.rows),
        arriving_velocities: c.optional(c.view(c.rows)),
        leaving_tangents: c.view(c.rows),
        arriving_tangents: c.optional(c.view(c.rows)),
        repeated_times: c.integer(0..3),
        outside: c.integer(0..if c.misbehaves(4) { 3 } else { 2 }),
        gaps: c.integer(0..2),
        normalize_keys: c.integer(0..2),
        longest_gap: c.optional(c.number(0.0, 2.0).into()),
    }
}

/// Transforms to write, and a kind of fit that they have room for.
fn fitted(c: &Case, count: usize) -> (qk_transforms_mut, qk_fit_kind) {
    let out: qk_transforms_mut = c.view(count);
    (out, c.integer(0..if out.scales.lanes == 0 && c.mood == Mood::Tame { 1 } else { 2 }))
}

pub fn matrix_of(shape: qk_matrix_shape) -> Values {
    match shape {
        QK_MAT3 => Matrices(3, 3),
        QK_MAT3X4 => Matrices(3, 4),
        _ => Matrices(4, 4),
    }
}

fn accumulator(c: &Case) -> *mut qk_mean_accumulator {
    let sums = std::array::from_fn(|_| c.number(0.0, 1.0).into());
    let count = if c.misbehaves(4) { c.pick(&[0, u64::MAX]) } else { 5 };
    let sum = qk_mean_accumulator { sums, weight: c.number(1.0, 4.0).into(), count };
    let words = (0..size_of_val(&sum)).step_by(8);
    c.array(&[sum], words.map(|offset| Slot { offset, double: true }).collect())
}
