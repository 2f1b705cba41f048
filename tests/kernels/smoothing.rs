//! `smooth_track` against the average of each window in `f64`.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::formulas;
use crate::sets::METHODS;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{allocations, assert_within, bits, every_backend};
use glam::DQuat;
use quatkern::AverageMethod::*;
use quatkern::ffi::*;
use quatkern::{AverageOptions, ErrorKind, Kernels, Quat, QuatsMut};

/// Noisy keys near the identity with either sign, of which some are lost, and a lopsided window.
fn log(keys: usize, weights: usize) -> (Vec<Quat>, Vec<f32>) {
    let mut random = Random((keys * 1000 + weights) as u64);
    let mut key = |_| match random.below(30) {
        0 => Quat::new(0.0, f32::NAN, 0.0, 1.0),
        1 => Quat::new(0.0, 0.0, 0.0, 0.0),
        _ => narrow(random.near(DQuat::IDENTITY, 0.6) * random.sign()),
    };
    let track = (0..keys).map(&mut key).collect();
    (track, (0..weights).map(|_| random.uniform(0.1, 1.0) as f32).collect())
}

const SHAPES: [(usize, usize); 9] =
    [(1, 1), (1, 5), (3, 41), (8, 3), (300, 1), (300, 3), (67, 31), (70, 33), (130, 101)];

#[test]
fn each_key_is_the_average_of_its_window() {
    for method in METHODS.into_iter().filter(|method| ![Slime, Nlerp, Median].contains(method)) {
        for ((keys, weights), kernels) in
            SHAPES.into_iter().zip(every_backend().into_iter().cycle())
        {
            let ((track, window), mut out) = (log(keys, weights), vec![Quat::IDENTITY; keys]);
            kernels.smooth_track(&mut out, None, &track, &window, &method.into()).unwrap();
            let usable = |key: usize| track.get(key).map(|&q| wide(q)).filter(|q| q.length() > 0.0);
            for (index, &found) in out.iter().enumerate() {
                let Some(own) = usable(index) else {
                    assert!(found.w.is_nan(), "{method:?} {index}");
                    continue;
                };
                let member = |row: usize| {
                    Some((usable((index + row).checked_sub(weights / 2)?)?, window[row].into()))
                };
                let set: Vec<_> = (0..weights).filter_map(member).collect();
                let truth = align(formulas::average(method, &set, DQuat::IDENTITY), own);
                assert_within(
                    2.0 * (wide(found) - truth).length(),
                    2e-6,
                    (method, keys, weights, index),
                );
            }
        }
    }
}

#[test]
fn layout_and_the_scale_of_the_window_change_no_bit() {
    for ((keys, weights), method) in
        SHAPES.into_iter().zip([QK_AVERAGE_EIGENVECTOR, QK_AVERAGE_MEDIAN].repeat(5))
    {
        let (track, window) = log(keys, weights);
        let run = |backend: u32, layout: Layout, scale: f32| {
            let track = Buffer::new(layout, 4, keys).filled(bytemuck::cast_slice(&track).chunks(4));
            let window: Vec<_> = window.iter().map(|weight| weight * scale).collect();
            let window = Buffer::new(layout, 1, weights).filled(window.chunks(1));
            let (out, doubt) = (Buffer::new(layout, 4, keys), Buffer::new(layout, 1, keys));
            let options = qk_average_options { method, ..Default::default() };
            let allocated = allocations::during(|| {
                // SAFETY: the buffers have the lengths that are passed.
                let status = unsafe {
                    qk_smooth_track(
                        backend,
                        keys,
                        weights,
                        (&out).into(),
                        (&doubt).into(),
                        (&track).into(),
                        (&window).into(),
                        &options,
                    )
                };
                assert_eq!(status, QK_OK);
            });
            assert!(allocated == 0 && out.guards_are_intact() && doubt.guards_are_intact());
            bits(&[out.values(), doubt.values()].concat())
        };
        let [fastest, scalar] =
            [QK_FASTEST, QK_SCALAR].map(|backend| run(backend, Layout::Arrays, 1.0));
        for (layout, backend) in LAYOUTS.into_iter().zip([QK_SIMD4, QK_SIMD8].repeat(5)) {
            assert!(run(QK_FASTEST, layout, 1.0) == fastest, "{keys} {weights} {layout:?}");
            assert!(run(backend, layout, 1.0) == scalar, "{keys} {weights} {layout:?}");
        }
        for scale in [1.0 / (1u128 << 100) as f32, (1u128 << 100) as f32] {
            assert!(run(QK_FASTEST, Layout::Packed, scale) == fastest, "{keys} {weights} {scale}");
        }
    }
}

#[test]
fn the_median_removes_spikes_and_keeps_a_step() {
    let clean: Vec<_> =
        (0..40).map(|key| narrow(if key < 20 { rx(10.0) } else { ry(70.0) })).collect();
    let (mut track, mut out) = (clean.clone(), vec![Quat::IDENTITY; 40]);
    for key in [0, 7, 8, 30, 39] {
        track[key] = narrow(rz(120.0));
    }
    for kernels in every_backend() {
        kernels.smooth_track(&mut out, None, &track, [1.0; 5], &Median.into()).unwrap();
        for key in 0..40 {
            assert_within(angle(wide(out[key]), wide(clean[key])), 2e-6, key);
        }
    }
}

#[test]
fn bad_windows_and_overlap_are_refused() {
    use ErrorKind::*;
    let (kernels, track, mut out) = (Kernels::fastest(), [narrow(rx(5.0)); 4], [Quat::IDENTITY; 4]);
    let (out, mean) = (QuatsMut::from(&mut out), &AverageOptions::default());
    let windows: [(&[f32], _); 4] = [
        (&[], InvalidOption),
        (&[1.0; 2], InvalidOption),
        (&[f32::NAN], NonFinite),
        (&[1.0, -2.0, 1.0], WeightSumNotPositive),
    ];
    for (window, kind) in windows {
        assert_eq!(kernels.smooth_track(out, None, track, window, mean), Err(kind.into()));
    }
    assert_eq!(
        kernels.smooth_track(out, None, track, 1.0, &Slime.into()),
        Err(InvalidOption.into())
    );
    assert_eq!(kernels.smooth_track(out, None, &track[1..], 1.0, mean), Err(LengthMismatch.into()));
    assert_eq!(kernels.smooth_track(out, None, out, 1.0, mean), Err(OverlappingOutput.into()));
    assert_eq!(out.get(0), Some(Quat::IDENTITY));
    kernels.smooth_track(out.slice(0, 0).unwrap(), None, &track[..0], [1.0; 3], mean).unwrap();
    kernels.smooth_track(out, None, track[0], [1.0; 3], mean).unwrap();
    assert_within(angle(wide(out.get(3).unwrap()), rx(5.0)), 2e-6, "one key for all");
}
