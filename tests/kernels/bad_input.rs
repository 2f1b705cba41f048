//! Each kind of bad argument gets its own error, before anything is written.

use crate::buffers::{Buffer, Layout};
use crate::sets::METHODS;
use crate::support::{every_backend, property_config};
use proptest::prelude::*;
use quatkern::ffi::*;
use quatkern::{
    AverageMethod, AverageOptions, ErrorKind, Grid, Kernels, MeanAccumulator, PowerOptions, Quat,
};
use std::collections::HashSet;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

fn identities(len: usize) -> Buffer {
    Buffer::new(Layout::Packed, 4, len).filled(std::iter::repeat(&[0.0, 0.0, 0.0, 1.0][..]))
}

/// The status of a multiplication whose arguments `spoil` has changed.
fn multiply(spoil: impl FnOnce(&mut u32, &mut usize, &mut qk_quats_mut, &mut qk_quats)) -> i32 {
    let (out, input) = (Buffer::new(Layout::Packed, 4, 20), identities(20));
    let (mut backend, mut count, mut out_view, mut view) =
        (QK_FASTEST, 20, (&out).into(), (&input).into());
    spoil(&mut backend, &mut count, &mut out_view, &mut view);
    // SAFETY: every change makes the call fail its checks or do nothing.
    let status = unsafe { qk_mul(backend, count, out_view, (&input).into(), view) };
    assert!(out.values().iter().all(|x| x.is_nan()) && out.guards_are_intact());
    status
}

#[test]
fn bad_views_get_specific_errors() {
    assert_eq!(multiply(|_, _, _, q| q.z = null()), QK_ERROR_NULL_POINTER);
    assert_eq!(multiply(|_, _, out, _| out.w = null_mut()), QK_ERROR_NULL_POINTER);
    assert_eq!(multiply(|_, _, _, q| q.y = q.y.wrapping_byte_add(1)), QK_ERROR_MISALIGNED);
    assert_eq!(multiply(|_, _, _, q| q.stride = 18), QK_ERROR_MISALIGNED);
    assert_eq!(multiply(|_, _, _, q| q.element = QK_F64), QK_ERROR_MISALIGNED);
    assert_eq!(multiply(|_, _, _, q| q.lanes = 0), QK_ERROR_ZERO_LANES);
    assert_eq!(multiply(|_, _, _, q| q.element = 2), QK_ERROR_UNKNOWN_ELEMENT);
    assert_eq!(multiply(|backend, _, _, _| *backend = 7), QK_ERROR_UNKNOWN_BACKEND);
    assert_eq!(multiply(|_, count, _, _| *count = usize::MAX), QK_ERROR_SIZE_OVERFLOW);
    assert_eq!(multiply(|_, count, _, _| *count = usize::MAX / 8), QK_ERROR_SIZE_OVERFLOW);
    assert_eq!(multiply(|_, _, _, q| q.stride = 16usize.wrapping_neg()), QK_ERROR_SIZE_OVERFLOW);
    assert_eq!(multiply(|_, _, out, _| out.stride = 0), QK_ERROR_OVERLAPPING_OUTPUT);
    assert_eq!(multiply(|_, _, out, _| out.stride = 12), QK_ERROR_OVERLAPPING_OUTPUT);
    assert_eq!(multiply(|_, _, out, _| out.y = out.x), QK_ERROR_OVERLAPPING_OUTPUT);
    assert_eq!(
        multiply(|_, count, out, q| (*count, *out, q.element) = (0, qk_quats_mut::default(), 9)),
        QK_OK
    );
}

proptest! {
    #![proptest_config(property_config(3000))]

    /// Against marking every float, so that interleaved layouts are neither refused nor missed.
    #[test]
    fn an_output_is_refused_exactly_if_it_overlaps_itself(
        starts in prop::array::uniform4(0..48usize),
        (stride, lanes, outer) in (0..40usize, 1..5usize, 0..90usize),
        (rows, columns) in (1..4usize, 1..7usize),
    ) {
        let mut taken = HashSet::new();
        let cells = (0..rows * columns).map(|i| i / columns * outer + i % columns / lanes * stride + i % columns % lanes);
        let disjoint = cells.flat_map(|cell| starts.map(|start| start + cell)).all(|float| taken.insert(float));
        let (mut memory, input) = ([0.0f32; 512], identities(columns));
        let first = memory.as_mut_ptr();
        let [x, y, z, w] = starts.map(|start| first.wrapping_add(start).cast());
        let row = qk_quats_mut { x, y, z, w, stride: 4 * stride, lanes: lanes as u32, element: QK_F32 };
        let (out, poses) = (qk_quat_grid_mut { row, outer_stride: 4 * outer }, qk_quat_grid { row: (&input).into(), outer_stride: 0 });
        let expected = if disjoint { QK_OK } else { QK_ERROR_OVERLAPPING_OUTPUT };
        // SAFETY: the furthest float is within `memory`.
        unsafe {
            prop_assert_eq!(qk_unroll_poses(QK_FASTEST, rows, columns, out, poses), expected);
            prop_assert!(rows > 1 || qk_copy_quats(QK_FASTEST, columns, row, poses.row) == expected);
        }
    }
}

#[test]
fn unknown_choices_and_unsized_structs_are_refused() {
    let (q, angles) = (identities(3), Buffer::new(Layout::Packed, 3, 3));
    let mut mean = [7.0f32; 4];
    // SAFETY: the views have the lengths that are passed.
    unsafe {
        assert_eq!(
            qk_to_euler(QK_FASTEST, 3, (&angles).into(), (&q).into(), 12, QK_FRAME_BODY),
            QK_ERROR_UNKNOWN_CHOICE
        );
        assert_eq!(
            qk_to_euler(QK_FASTEST, 3, (&angles).into(), (&q).into(), QK_EULER_XYZ, 2),
            QK_ERROR_UNKNOWN_CHOICE
        );
        let mean_of =
            |out, info| qk_mean(QK_FASTEST, 3, out, (&q).into(), qk_floats::default(), info);
        assert_eq!(mean_of(mean.as_mut_ptr(), &mut qk_mean_info::default()), QK_ERROR_STRUCT_SIZE);
        assert_eq!(mean_of(null_mut(), null_mut()), QK_ERROR_NULL_POINTER);
        assert_eq!(mean, [7.0; 4]);

        // A caller that knows only the first field of a struct keeps the bytes after it.
        let mut older = qk_mean_info { size: 8, doubt: 5.0, gap: 5.0 };
        assert_eq!(mean_of(mean.as_mut_ptr(), &mut older), QK_OK);
        assert!(older.doubt < 1e-6 && older.gap == 5.0 && mean == [0.0, 0.0, 0.0, 1.0]);
        let older = qk_average_options { size: 8, max_steps: 0, ..Default::default() };
        assert_eq!(
            qk_average(
                QK_FASTEST,
                3,
                mean.as_mut_ptr(),
                (&q).into(),
                qk_floats::default(),
                &older,
                null_mut()
            ),
            QK_OK
        );
    }
}

#[test]
fn a_size_may_not_cut_a_field_or_hide_a_request() {
    #[repr(C)]
    struct Newer(qk_average_options, [u32; 2]);
    let (q, mut mean) = (identities(3), [0.0f32; 4]);
    let mut newer = Newer(Default::default(), [7; 2]);
    let options = (&raw mut newer).cast::<qk_average_options>();
    // SAFETY: the struct is at least as large as each size, and the view has three elements.
    unsafe {
        let mut average = || {
            qk_average(
                QK_FASTEST,
                3,
                mean.as_mut_ptr(),
                (&q).into(),
                Default::default(),
                options,
                null_mut(),
            )
        };
        assert_eq!(qk_average_options_init(options, size_of::<Newer>() as u32), QK_OK);
        assert_eq!(average(), QK_OK);
        (*options.cast::<Newer>()).1[1] = 1;
        assert_eq!(average(), QK_ERROR_STRUCT_SIZE);
        let cuts_a_pointer = 8 + align_of::<usize>() as u32 / 2;
        assert_eq!(qk_average_options_init(options, cuts_a_pointer), QK_ERROR_STRUCT_SIZE);
    }
}

#[test]
fn an_empty_grid_still_has_its_counts_checked() {
    let (out, poses) = Default::default();
    // SAFETY: a grid with no columns describes no memory.
    let status = unsafe { qk_unroll_poses(QK_FASTEST, usize::MAX, 0, out, poses) };
    assert_eq!(status, QK_ERROR_SIZE_OVERFLOW);
}

#[test]
fn every_status_has_its_own_constant_and_message() {
    let header = include_str!("../../include/quatkern.h");
    let mut messages = HashSet::new();
    let errors = header.lines().filter_map(|line| line.strip_prefix("#define QK_ERROR_"));
    let codes: Vec<i32> =
        errors.map(|line| line.split(' ').nth(1).unwrap().parse().unwrap()).collect();
    assert_eq!(codes, (1..=codes.len() as i32).collect::<Vec<_>>());
    // The one past the last is unknown, and so is like any other unknown one.
    for status in 0..=codes.len() as i32 + 1 {
        // SAFETY: the messages are static C strings.
        assert!(messages.insert(unsafe { CStr::from_ptr(qk_status_message(status)) }), "{status}");
    }
    assert!(messages.contains(c"unknown status") && messages.contains(c"success"));
    assert_eq!(ErrorKind::WeightSumNotPositive as i32, QK_ERROR_WEIGHT_SUM_NOT_POSITIVE);
}

#[test]
fn the_versions_agree() {
    assert_eq!(
        format!("{QK_VERSION_MAJOR}.{QK_VERSION_MINOR}.{QK_VERSION_PATCH}"),
        env!("CARGO_PKG_VERSION")
    );
    assert_eq!(
        (qk_check_version(qk_version()), qk_check_version(QK_VERSION + 1000)),
        (QK_OK, QK_ERROR_VERSION_MISMATCH)
    );
}

#[test]
fn unusable_sets_get_specific_errors() {
    let (good, nan) = (Quat::IDENTITY, Quat::new(f32::NAN, 0.0, 0.0, 1.0));
    let cases: [(&[Quat], &[f32], ErrorKind); 8] = [
        (&[], &[], ErrorKind::Empty),
        (&[good, good], &[1.0], ErrorKind::LengthMismatch),
        (&[good, nan], &[1.0, 1e-45], ErrorKind::NonFinite),
        (&[nan, nan], &[0.0, 0.0], ErrorKind::WeightSumNotPositive),
        (&[good, Quat::new(0.0, 0.0, 0.0, f32::INFINITY)], &[1.0, 1.0], ErrorKind::NonFinite),
        (&[good, good], &[1.0, f32::NEG_INFINITY], ErrorKind::NonFinite),
        (&[good, good], &[0.0, 0.0], ErrorKind::WeightSumNotPositive),
        (&[good, good], &[1.0, -2.0], ErrorKind::WeightSumNotPositive),
    ];
    for (kernels, (set, weights, kind)) in
        every_backend().into_iter().flat_map(|k| cases.map(|case| (k, case)))
    {
        assert_eq!(kernels.mean(set, weights).unwrap_err().kind(), kind);
        let angles: Vec<f32> = set.iter().map(|q| q.x + q.w).collect();
        assert_eq!(kernels.average_angle(&angles, weights, 0.0).unwrap_err().kind(), kind);
        for method in METHODS {
            let is_free = method == AverageMethod::Slime && kind == ErrorKind::WeightSumNotPositive;
            let found =
                kernels.average(set, weights, &method.into()).err().map(|error| error.kind());
            assert_eq!(found, (!is_free).then_some(kind), "{method:?}");
        }
        if kind == ErrorKind::NonFinite {
            let mut sum = MeanAccumulator::default();
            assert!(
                kernels.accumulate(&mut sum, set, weights).is_err()
                    && sum == MeanAccumulator::default()
            );
        }
    }
}

#[test]
fn lengths_and_options_are_checked_in_rust() {
    let (kernels, mut out) = (Kernels::fastest(), [Quat::IDENTITY; 3]);
    let kind = |result: quatkern::Result<()>| result.unwrap_err().kind();
    assert_eq!(
        kind(kernels.mul(&mut out, [Quat::IDENTITY; 4], Quat::IDENTITY)),
        ErrorKind::LengthMismatch
    );
    assert_eq!(
        kind(kernels.slerp(&mut out, Quat::IDENTITY, Quat::IDENTITY, [0.5])),
        ErrorKind::LengthMismatch
    );
    let poses = Grid::<Quat>::new(&[Quat::IDENTITY; 6], 3).unwrap();
    assert_eq!(
        kind(kernels.mean_poses(&mut out, None, poses, Grid::per_row(&[1.0f32; 3]).unwrap())),
        ErrorKind::LengthMismatch
    );
    assert_eq!(
        kind(kernels.mean_poses(&mut out, Some((&mut [0.0f32]).into()), poses, Grid::shared(&1.0))),
        ErrorKind::LengthMismatch
    );

    let changes: [fn(&mut AverageOptions); 5] = [
        |o| o.step = 2.0,
        |o| o.step = f32::NAN,
        |o| o.tolerance = -1.0,
        |o| o.max_steps = 10_001,
        |o| o.smoothing = 1.5,
    ];
    for change in changes {
        let mut options = AverageOptions::default();
        change(&mut options);
        assert_eq!(
            kind(kernels.average_poses(&mut out, None, poses, Grid::shared(&1.0), &options)),
            ErrorKind::InvalidOption
        );
    }
    let mut options = PowerOptions::default();
    options.max_steps = 0;
    assert_eq!(
        kind(kernels.power_iteration(
            &mut out,
            None,
            quatkern::Mat4::ZERO,
            Quat::IDENTITY,
            &options
        )),
        ErrorKind::InvalidOption
    );
}
