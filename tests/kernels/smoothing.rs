//! `smooth_track` against the average of each window in `f64`.

use crate::buffers::{Buffer, LAYOUTS, Layout};
use crate::formulas;
use crate::sets::METHODS;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{allocations, assert_within, double_bits, every_backend, worst};
use glam::DQuat;
use quatkern::AverageMethod::*;
use quatkern::ffi::*;
use quatkern::{AverageOptions, ErrorKind, Kernels, Quat, QuatsMut};

/// Noisy keys near the identity with either sign, of which some are lost, and a lopsided window.
fn log(keys: usize, weights: usize) -> (Vec<Quat>, Vec<f32>) {
    let mut random = Random((keys * 1000 + weights) as u64);
    // Long windows get fewer lost keys, so that some of them are whole.
    let mut key = |_| match random.below(30.max(8 * weights)) {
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
fn each_key_with_a_whole_window_is_its_average() {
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
                if set.len() < weights {
                    assert!(wide(found).is_normalized() && wide(found).dot(own) > 0.0);
                    continue;
                }
                let truth = align(formulas::average(method, &set, own), own);
                assert_within(
                    2.0 * (wide(found) - truth).length(),
                    2e-6,
                    (method, keys, weights, index),
                );
            }
        }
    }
}

fn steady_turn(keys: usize, degrees_per_key: f64) -> Vec<DQuat> {
    let half_step = glam::DVec3::new(0.6, -0.48, 0.64) * (degrees_per_key.to_radians() / 2.0);
    (0..keys).map(|key| exp(half_step * key as f64) * rx(160.0) * ry(40.0)).collect()
}

/// The largest angle between a smoothed track and the truth. Exactly the lost keys must be NaN.
fn worst_error(
    kernels: Kernels,
    track: &[Quat],
    truth: &[DQuat],
    window: &[f32],
    options: &AverageOptions,
) -> f64 {
    let mut out = vec![Quat::IDENTITY; track.len()];
    kernels.smooth_track(&mut out, None, track, window, options).unwrap();
    let is_valid = |key: usize| wide(track[key]).length() > 0.0;
    assert!((0..track.len()).all(|key| out[key].w.is_nan() != is_valid(key)));
    worst(
        (0..track.len()).filter(|&key| is_valid(key)).map(|key| angle(wide(out[key]), truth[key])),
    )
}

#[test]
fn a_steady_turn_is_unchanged_at_ends_and_gaps() {
    let triangle: Vec<_> = (-4..=4i8).map(|offset| f32::from(5 - offset.abs())).collect();
    let windows: [&[f32]; 4] = [&[1.0; 21], &triangle, &[1.0; 3], &[1.0; 131]];
    let mut backends = every_backend().into_iter().cycle();
    // The first is 90° a second at 100 Hz, and the last wraps around within a window.
    for (degrees_per_key, window) in
        [0.9, 0.0, 7.0, 25.0].into_iter().flat_map(|rate| windows.map(|w| (rate, w)))
    {
        let (truth, mut random) = (steady_turn(90, degrees_per_key), Random(1));
        let mut track: Vec<_> = truth.iter().map(|&q| narrow(q * random.sign())).collect();
        track[25..33].fill(Quat::new(0.0, 0.0, 0.0, 0.0));
        [1, 34, 70, 89].into_iter().for_each(|key| track[key].x = f32::NAN);
        track[50] = narrow(truth[50] * 3.0);
        for method in [Eigenvector, Sasquatch, Median, Logarithmic, Linear, Flerp] {
            let error =
                worst_error(backends.next().unwrap(), &track, &truth, window, &method.into());
            assert_within(error, 1e-5, (method, degrees_per_key, window.len()));
        }
    }
}

#[test]
fn noise_is_reduced_at_the_ends_too() {
    let (truth, mut random, mut squares) = (steady_turn(30, 3.0), Random(2), [0.0; 2]);
    for _ in 0..200 {
        let track: Vec<_> = truth.iter().map(|&q| narrow(random.turned(q, 0.02))).collect();
        let mut out = [Quat::IDENTITY; 30];
        Kernels::fastest()
            .smooth_track(&mut out, None, &track, [1.0; 21], &Default::default())
            .unwrap();
        for (sum, key) in squares.iter_mut().zip([0, 29]) {
            *sum += (angle(wide(out[key]), truth[key]) / 0.02).powi(2) / 200.0;
        }
    }
    // A line fitted to 11 keys by least squares keeps 0.32 of the variance at its end.
    assert_within(worst(squares), 0.45, squares);
}

#[test]
fn the_median_removes_a_spike_at_the_end_of_a_turn() {
    let truth = steady_turn(20, 2.0);
    for spike in [0, 1, 18, 19] {
        let mut track: Vec<_> = truth.iter().map(|&q| narrow(q)).collect();
        track[spike] = narrow(rz(100.0) * truth[spike]);
        for kernels in every_backend() {
            assert_within(
                worst_error(kernels, &track, &truth, &[1.0; 5], &Median.into()),
                1e-5,
                spike,
            );
        }
    }
}

#[test]
fn layout_and_the_scale_of_the_window_change_no_bit() {
    let cases = SHAPES.into_iter().zip([QK_AVERAGE_EIGENVECTOR, QK_AVERAGE_MEDIAN].repeat(5));
    for (((keys, weights), method), doubles) in cases.flat_map(|case| [(case, false), (case, true)])
    {
        let (track, window) = log(keys, weights);
        let run = |backend: u32, layout: Layout, scale: f32| {
            let buffer =
                |components, len| Buffer::with_precision(layout, doubles, components, 1, len);
            let track = buffer(4, keys).filled(bytemuck::cast_slice(&track).chunks(4));
            let window: Vec<_> = window.iter().map(|weight| weight * scale).collect();
            let window = buffer(1, weights).filled(window.chunks(1));
            let (out, doubt) = (buffer(4, keys), buffer(1, keys));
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
            double_bits(&[out.doubles(), doubt.doubles()].concat())
        };
        let [fastest, scalar] =
            [QK_FASTEST, QK_SCALAR].map(|backend| run(backend, Layout::Arrays, 1.0));
        let layouts = LAYOUTS.into_iter().filter(|layout| doubles || !layout.is_always_doubles());
        for (layout, backend) in layouts.zip([QK_SIMD4, QK_SIMD8].repeat(5)) {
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
    assert_eq!(kernels.smooth_track(out, None, track, 9.0, mean), Err(InvalidWindow.into()));
    let windows: [(&[f32], _); 4] = [
        (&[], InvalidWindow),
        (&[1.0; 2], InvalidWindow),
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
