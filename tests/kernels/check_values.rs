//! Published figures for the core kernels, on every back end.

use crate::support::reference::*;
use crate::support::{assert_within, every_backend, worst};
use glam::DQuat;
use quatkern::{Frame, Kernels, Quat, QuatsMut, SpeedCorrection, Vec3};

/// The angle in degrees that an interpolation from the identity to a turn about z has covered.
fn covered(
    kernels: Kernels,
    correction: Option<SpeedCorrection>,
    apart: f64,
    t: &[f64],
) -> Vec<f64> {
    // Just short of a half turn, rounding must not pick the other arc.
    let (end, mut out) = (narrow(rz(apart.min(179.9999))), vec![Quat::IDENTITY; t.len()]);
    match correction {
        Some(correction) => kernels.nlerp_corrected(&mut out, Quat::IDENTITY, end, t, correction),
        None => kernels.nlerp(&mut out, Quat::IDENTITY, end, t),
    }
    .unwrap();
    out.into_iter().map(|q| angle(wide(q), DQuat::IDENTITY).to_degrees()).collect()
}

#[test]
fn speed_corrections_stray_from_slerp_as_published() {
    use SpeedCorrection::*;
    let table: [(_, &[(f64, f64)], _); 5] = [
        (
            None,
            &[(10.0, 0.0012), (30.0, 0.033), (60.0, 0.268), (90.0, 0.919), (180.0, 8.149)],
            Some(1.395e-2),
        ),
        (
            Some(Blow),
            &[(10.0, 0.021), (30.0, 0.051), (60.0, 0.053), (90.0, 0.060), (180.0, 1.055)],
            Some(1.240e-3),
        ),
        (
            Some(BlowMirrored),
            &[(10.0, 0.017), (30.0, 0.038), (60.0, 0.039), (90.0, 0.039), (180.0, 2.444)],
            Some(2.830e-3),
        ),
        (Some(BlowMinimax), &[(180.0, 0.450)], None),
        (
            Some(Kapoulkine),
            &[(10.0, 0.0009), (30.0, 0.0019), (60.0, 0.0019), (90.0, 0.0042), (180.0, 0.0445)],
            Some(5.55e-5),
        ),
    ];
    let t: Vec<f64> = (0..200).map(|i| (f64::from(i) + 0.5) / 200.0).collect();
    for kernels in every_backend() {
        for (correction, limits, rms) in table {
            let errors = |apart: f64| {
                covered(kernels, correction, apart, &t)
                    .into_iter()
                    .zip(&t)
                    .map(move |(found, t)| (found - apart * t).abs())
            };
            for &(most, published) in limits {
                let found = worst((1..=most as u32).flat_map(|apart| errors(apart.into())));
                assert_within(
                    (found - published).abs(),
                    0.03 * published + 5e-5,
                    (correction, most, found),
                );
            }
            if let Some(rms) = rms {
                let shares = (0..180)
                    .map(|i| f64::from(i) + 0.5)
                    .flat_map(|apart| errors(apart).map(move |e| e / apart));
                let found = (shares.map(|e| e * e).sum::<f64>() / (180.0 * 200.0)).sqrt();
                assert_within((found / rms - 1.0).abs(), 0.03, (correction, found));
            }
        }
        for (correction, expected) in
            [(None, 36.8699), (Some(Blow), 45.9089), (Some(BlowMirrored), 47.3668)]
        {
            assert_within(
                (covered(kernels, correction, 180.0, &[0.25])[0] - expected).abs(),
                2e-4,
                correction,
            );
        }
    }
}

#[test]
fn blows_normalisers_give_the_published_errors() {
    let inputs: Vec<_> =
        (0..=1000).map(|i| narrow(rx(50.0) * (0.5 + f64::from(i) / 2000.0).sqrt())).collect();
    for kernels in every_backend() {
        let mut out = inputs.clone();
        kernels.normalize_blow(&mut out, &inputs).unwrap();
        let errors: Vec<_> = out.iter().map(|&q| (wide(q).length() - 1.0).abs()).collect();
        assert_within((worst(errors.iter().copied()) - 3.83e-4).abs(), 2e-6, "largest");
        assert_within(
            ((errors.iter().map(|e| e * e).sum::<f64>() / 1001.0).sqrt() - 3.18e-4).abs(),
            2e-6,
            "rms",
        );
        kernels.normalize_near_unit(&mut out, &inputs).unwrap();
        assert_within((1.0 - wide(out[0]).length() - 0.116).abs(), 5e-4, "one step at one half");
    }
}

#[test]
fn a_second_of_integration_is_exact_or_short_as_published() {
    for kernels in every_backend() {
        for frame in [Frame::Body, Frame::World] {
            let (mut q, spin) = ([Quat::IDENTITY; 2], Vec3::new(0.0, 0.0, 10.0));
            let [exact, cheap] = [0, 1].map({
                let both = QuatsMut::from(&mut q);
                move |i| both.slice(i, 1).unwrap()
            });
            for _ in 0..60 {
                kernels.integrate(exact, exact, spin, 1.0 / 60.0, frame).unwrap();
                kernels.integrate_cheap(cheap, cheap, spin, 1.0 / 60.0, frame).unwrap();
            }
            let turned = 10f64.to_degrees();
            assert_within(angle(wide(q[0]), rz(turned)), 3e-6, "exact");
            assert_within(angle(wide(q[1]), rz(turned - 1.3208)), 4e-6, "cheap");
        }
    }
}
