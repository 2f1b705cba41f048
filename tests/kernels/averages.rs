//! What each averaging method promises, and where it jumps.

use crate::sets::METHODS;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend, property_config, worst};
use glam::DQuat;
use proptest::prelude::*;
use quatkern::AverageMethod::*;
use quatkern::{Average, AverageMethod, AverageOptions, Grid, GridMut, Kernels, Quat};

/// From every back end, in both shapes.
fn averages(options: AverageOptions, set: &[DQuat], weights: &[f64]) -> Vec<DQuat> {
    let set: Vec<Quat> = set.iter().copied().map(narrow).collect();
    let both_shapes = |kernels: Kernels| {
        let mut out = [Quat::IDENTITY];
        kernels
            .average_poses(
                &mut out,
                None,
                Grid::new(&set, 1).unwrap(),
                Grid::per_row(weights).unwrap(),
                &options,
            )
            .unwrap();
        [out[0], kernels.average(&set, weights, &options).unwrap().rotation]
    };
    every_backend().into_iter().flat_map(both_shapes).map(wide).collect()
}

fn smoothed(smoothing: f32) -> AverageOptions<'static> {
    let mut options = AverageOptions::from(SmoothedCircular);
    options.smoothing = smoothing;
    options
}

/// Asserts that turns about z average to a turn about z, within `slack` degrees.
#[track_caller]
fn about_z(
    options: impl Into<AverageOptions<'static>>,
    inputs: &[f64],
    weights: &[f64],
    expected: f64,
    slack: f64,
) {
    let (options, set) =
        (options.into(), inputs.iter().map(|&degrees| rz(degrees)).collect::<Vec<_>>());
    for found in averages(options, &set, weights) {
        assert_within(
            angle(found, rz(expected)).to_degrees(),
            slack,
            (options.method, inputs, weights),
        );
    }
}

const EQUAL: &[f64] = &[0.5, 0.5];

#[test]
fn three_rotations_give_the_check_values() {
    let expected = [
        (Eigenvector, [0.223040, 0.138057, 0.0, 0.964984]),
        (Nlerp, [0.238132, 0.158755, 0.0, 0.958170]),
        (Logarithmic, [0.232483, 0.154989, 0.0, 0.960172]),
        (Sasquatch, [0.242121, 0.164665, 0.0, 0.956171]),
    ];
    for (method, q) in expected {
        for found in
            averages(method.into(), &[DQuat::IDENTITY, rx(90.0), ry(90.0)], &[0.5, 0.3, 0.2])
        {
            assert_within((found - DQuat::from_array(q)).length(), 1.5e-6, method);
        }
    }
}

#[test]
fn turns_about_one_axis_give_the_check_values() {
    about_z(Flerp, &[0.0, 100.0, 200.0], &[1.0; 3], 100.0, 1e-3);
    // At 100° the last input ties with the sum, so it is nudged to the side that keeps its sign.
    about_z(Flerp, &[0.0, 200.0, 99.9999], &[1.0; 3], -13.735, 1e-3);
    about_z(Flerp, &[200.0, 0.0, 100.0001], &[1.0; 3], -146.265, 1e-3);
    about_z(Linear, &[170.0, -170.0], EQUAL, 0.0, 1e-3);
    about_z(Logarithmic, &[170.0, -170.0], EQUAL, 0.0, 1e-3);
    about_z(Eigenvector, &[170.0, -170.0], EQUAL, 180.0, 1e-3);
    about_z(Eigenvector, &[0.0, 0.0, 90.0], &[1.0; 3], 26.565, 1e-3);
    about_z(Sasquatch, &[0.0, 0.0, 90.0], &[1.0; 3], 30.0, 1e-3);
    about_z(Eigenvector, &[0.0, 90.0], &[0.75, 0.25], 18.435, 1e-3);
    for method in [Circular, Eigenvector] {
        about_z(method, &[10.0, 50.0, 120.0], &[0.5, 0.3, 0.2], 39.92913, 1e-4);
    }
    about_z(smoothed(0.1), &[10.0, 50.0, 120.0], &[5.0, 3.0, 2.0], 35.559, 1e-4);
    about_z(SmoothedCircular, &[90.0], &[7.0], 75.964, 1e-3);
    // Slime's weights are free; the logarithmic average's are not.
    about_z(Slime, &[40.0], &[2.0], 80.0, 1e-4);
    about_z(Slime, &[40.0, 70.0], &[0.0, 0.0], 0.0, 0.0);
    about_z(Logarithmic, &[40.0], &[2.0], 40.0, 1e-4);
    for kernels in every_backend() {
        let mean = kernels
            .average_angle([10.0, 50.0, 120.0].map(f64::to_radians), [0.5, 0.3, 0.2], 0.1)
            .unwrap();
        assert_within((f64::from(mean.angle).to_degrees() - 35.559).abs(), 1e-4, kernels);
    }
}

#[test]
fn each_method_jumps_where_the_continuity_table_says() {
    let sweep =
        |options: AverageOptions<'static>, first: f64, weights: &[f64], steps: [(f64, f64); 2]| {
            steps.into_iter().for_each(|(theta, expected)| {
                about_z(options, &[first, theta], weights, expected, 0.02)
            });
        };
    sweep(Nlerp.into(), 90.0, EQUAL, [(359.9, -135.05), (0.1, 45.05)]);
    for method in [Flerp, Eigenvector] {
        sweep(method.into(), 90.0, EQUAL, [(359.9, 44.95), (0.1, 45.05)]);
    }
    for method in [NlerpPositive, Sasquatch, Flerp, Eigenvector, Circular] {
        sweep(method.into(), 0.0, EQUAL, [(179.9, 89.95), (180.1, -89.95)]);
    }
    sweep(Flerp.into(), 0.0, &[0.6, 0.4], [(179.9, 67.35), (180.1, -67.35)]);
    sweep(Eigenvector.into(), 0.0, &[0.6, 0.4], [(179.9, 0.2), (180.1, -0.2)]);
    sweep(smoothed(0.1), 0.0, EQUAL, [(179.9, 0.5), (180.1, -0.5)]);
    sweep(smoothed(0.1), 0.0, &[0.45, 0.55], [(179.9, 89.95), (180.1, -89.95)]);
    sweep(smoothed(0.1), 95.73917, EQUAL, [(-95.64, -5.69), (-95.84, 174.21)]);

    // A turn by 360° more is the same rotation with the other sign.
    for (w, expected) in [(0.49, 65.89), (0.5, -89.5), (0.51, 115.11)] {
        about_z(Nlerp, &[90.0, 451.0], &[1.0 - w, w], expected, 0.02);
    }
    for w in [0.49, 0.51] {
        about_z(Nlerp, &[30.0, 390.0], &[1.0 - w, w], 30.0, 0.02);
    }
    for (w, expected) in [(0.2083, -34.34), (0.2084, 114.34)] {
        about_z(Flerp, &[0.0, 120.0, 220.0], &[0.6 - w, w, 0.4], expected, 0.02);
    }
    for (w, expected) in [(0.499, 0.0), (0.501, 180.0)] {
        about_z(Eigenvector, &[0.0, 180.0], &[1.0 - w, w], expected, 0.02);
    }
    for (kernels, (theta, expected)) in
        every_backend().into_iter().flat_map(|k| [(k, (179.9, 89.95)), (k, (180.1, -89.95))])
    {
        let mut out = [Quat::IDENTITY];
        kernels.slerp(&mut out, Quat::IDENTITY, narrow(rz(theta)), 0.5).unwrap();
        assert_within(angle(wide(out[0]), rz(expected)).to_degrees(), 0.02, "slerp");
    }
}

#[test]
fn a_sum_that_vanishes_gives_the_identity_with_full_doubt() {
    for kernels in every_backend() {
        let average =
            kernels.average([rz(30.0), -rz(30.0)].map(narrow), 0.5, &Nlerp.into()).unwrap();
        assert_eq!((average.rotation, average.doubt), (Quat::IDENTITY, 1.0));
        assert!(
            kernels.average_angle([0.0, std::f32::consts::PI], 1.0, 0.0).unwrap().doubt > 0.999_999
        );
    }
}

fn sasquatch(
    set: &[Quat],
    weights: &[f64],
    start: DQuat,
    change: impl Fn(&mut AverageOptions),
) -> Average {
    let start = narrow(start);
    let mut options = AverageOptions::from(Sasquatch).with_reference(&start);
    change(&mut options);
    Kernels::fastest().average(set, weights, &options).unwrap()
}

/// The published counts are to 1e-12, which only `f64` reaches. So the same iteration in `f64`
/// must give them, and must take as many steps as the library to a tolerance that `f32` can reach.
#[test]
fn sasquatch_takes_the_published_steps() {
    let table = [
        (0.5, 45.7),
        (0.8, 23.5),
        (1.0, 15.4),
        (1.1, 12.4),
        (1.125, 12.1),
        (1.15, 12.1),
        (1.175, 12.5),
        (1.25, 14.7),
        (1.5, 27.3),
        (1.9, 101.0),
    ];
    for (step, published) in table {
        let (mut random, trials) = (Random(7), 200);
        let mut totals = [0.0; 3];
        for _ in 0..trials {
            let set: Vec<_> = (0..5).map(|_| narrow(random.rotation())).collect();
            let raw: Vec<_> = (0..5).map(|_| random.uniform(0.0, 1.0)).collect();
            let weights: Vec<_> = raw.iter().map(|w| w / raw.iter().sum::<f64>()).collect();
            let start =
                eigenvector_mean(set.iter().map(|&q| wide(q)).zip(weights.iter().copied())).0;
            let steps_to = |tolerance: f64| {
                let mut mean = start;
                let converged = |_: &u32| {
                    let pull: glam::DVec3 = set
                        .iter()
                        .zip(&weights)
                        .map(|(&q, w)| log_between(mean, wide(q)) * w)
                        .sum();
                    mean *= exp(pull * step);
                    pull.length() < tolerance
                };
                (1..1000).find(converged).unwrap()
            };
            let ours = sasquatch(&set, &weights, start, |o| {
                (o.step, o.tolerance, o.max_steps) = (step as f32, 1e-5, 1000)
            });
            assert!(ours.doubt <= 1e-5);
            for (total, steps) in
                totals.iter_mut().zip([steps_to(1e-12), steps_to(1e-5), ours.steps])
            {
                *total += f64::from(steps) / f64::from(trials);
            }
        }
        assert_within((totals[0] / published - 1.0).abs(), 0.1, (step, totals));
        assert_within((totals[2] / totals[1] - 1.0).abs(), 0.01, (step, totals));
    }
}

#[test]
fn sasquatch_gains_digits_at_a_fixed_cost_and_reports_its_cap() {
    let mut random = Random(8);
    for (steps, bound) in [(1, 5e-4), (2, 1.4e-5), (3, 1e-6)] {
        let error = |_| {
            let centre = random.rotation();
            let set: Vec<_> = (0..5)
                .map(|_| wide(narrow(random.near(centre, 60f64.to_radians()))))
                .map(|q| (q, 0.2))
                .collect();
            let (narrowed, start) = (
                set.iter().map(|&(q, _)| narrow(q)).collect::<Vec<_>>(),
                crate::formulas::average(Nlerp, &set, centre),
            );
            let found = sasquatch(&narrowed, &[0.2; 5], start, |o| {
                (o.tolerance, o.max_steps) = (0.0, steps)
            });
            assert!(found.steps == steps && (steps > 1 || found.doubt > 1e-6));
            angle(wide(found.rotation), crate::formulas::average(Sasquatch, &set, start))
        };
        assert_within(worst((0..100).map(error)), bound, steps);
    }
}

#[test]
fn slime_is_as_close_to_sasquatch_as_published() {
    let mut random = Random(9);
    for (spread, at_centre, far_off) in [(30.0f64, 0.17, 1.7), (60.0, 1.4, 7.4), (90.0, 5.1, 16.0)]
    {
        for _ in 0..200 {
            let centre = random.rotation();
            let set: Vec<_> =
                (0..5).map(|_| narrow(random.near(centre, spread.to_radians()))).collect();
            let geodesic = wide(sasquatch(&set, &[0.2; 5], centre, |_| {}).rotation);
            for (reference, bound) in [(centre, at_centre), (random.turned(centre, 1.57), far_off)]
            {
                let reference = narrow(reference);
                let slime = Kernels::fastest()
                    .average(&set, 0.2, &AverageOptions::from(Slime).with_reference(&reference))
                    .unwrap();
                assert_within(angle(wide(slime.rotation), geodesic).to_degrees(), bound, spread);
            }
        }
    }
}

/// A centre, and up to 12 rotations within 80° of it with weights that add up to 1.
fn clustered(seed: u64, random: &mut Random) -> (DQuat, Vec<DQuat>, Vec<f64>) {
    let (centre, len) = (random.rotation(), 1 + seed as usize % 12);
    let set = (0..len).map(|_| random.near(centre, 1.4)).collect();
    (centre, set, (0..len).map(|_| random.uniform(0.1, 1.9) / len as f64).collect())
}

fn about(method: AverageMethod, reference: DQuat, set: &[DQuat], weights: &[f64]) -> Vec<DQuat> {
    averages(AverageOptions::from(method).with_reference(&narrow(reference)), set, weights)
}

fn assert_same(a: &[DQuat], b: impl IntoIterator<Item = DQuat>, method: AverageMethod) {
    let bound = if matches!(method, Circular | SmoothedCircular) { 1e-4 } else { 3e-6 };
    assert_within(worst(a.iter().zip(b).map(|(&a, b)| angle(a, b))), bound, method);
}

proptest! {
    #![proptest_config(property_config(48))]

    #[test]
    fn order_matters_only_to_flerp(seed: u64) {
        let (centre, set, weights) = clustered(seed, &mut Random(seed));
        let (reversed, reversed_weights): (Vec<_>, Vec<_>) = set.iter().copied().zip(weights.iter().copied()).rev().unzip();
        for method in METHODS.into_iter().filter(|&method| method != Flerp) {
            assert_same(&about(method, centre, &set, &weights), about(method, centre, &reversed, &reversed_weights), method);
        }
    }

    #[test]
    fn signs_matter_only_to_nlerp(seed: u64) {
        let mut random = Random(seed);
        let (centre, set, weights) = clustered(seed, &mut random);
        let flipped: Vec<_> = set.iter().map(|&q| q * random.sign()).collect();
        for method in METHODS.into_iter().filter(|&method| method != Nlerp) {
            assert_same(&about(method, centre, &set, &weights), about(method, -centre, &flipped, &weights), method);
        }
    }

    #[test]
    fn the_frame_matters_only_to_methods_that_name_one(seed: u64) {
        let mut random = Random(seed);
        let (centre, set, weights) = clustered(seed, &mut random);
        let (left, right) = (random.rotation(), random.rotation());
        let moved = |q: DQuat| left * q * right;
        let moved_set: Vec<_> = set.iter().copied().map(moved).collect();
        for method in [Eigenvector, Nlerp, Flerp, Linear, Logarithmic, Slime, Sasquatch] {
            let expected = about(method, centre, &set, &weights).into_iter().map(moved);
            assert_same(&about(method, moved(centre), &moved_set, &weights), expected, method);
        }
    }

    #[test]
    fn the_scale_of_the_weights_matters_only_to_slime(seed: u64, exponent in -29..29) {
        let (centre, set, weights) = clustered(seed, &mut Random(seed));
        let scaled: Vec<_> = weights.iter().map(|w| w * 10f64.powi(exponent)).collect();
        for method in METHODS.into_iter().filter(|&method| method != Slime) {
            assert_same(&about(method, centre, &set, &weights), about(method, centre, &set, &scaled), method);
        }
    }

    #[test]
    fn sasquatch_of_two_is_slerp(seed: u64, t in 0.0..1.0) {
        let mut random = Random(seed);
        let (a, b) = (random.rotation(), random.rotation());
        assert_same(&averages(Sasquatch.into(), &[a, b], &[1.0 - t, t]), [slerp(a, b, t); 10], Sasquatch);
    }

    #[test]
    fn hemispherizing_flips_a_set_towards_its_mean(seed: u64) {
        let mut random = Random(seed);
        let set: Vec<_> = clustered(seed, &mut random).1.into_iter().map(|q| narrow(q * random.sign())).collect();
        let mean = eigenvector_mean(set.iter().map(|&q| (wide(q), 1.0))).0;
        for kernels in every_backend() {
            let mut out = set.clone();
            assert_within(angle(wide(kernels.hemispherize(&mut out, &set, 1.0).unwrap().rotation), mean), 3e-6, kernels);
            prop_assert!(out.iter().zip(&set).all(|(&found, &q)| wide(found) == align(wide(q), mean)));
        }
    }

    #[test]
    fn unrolling_follows_each_track_past_a_gap(seed: u64, joints in 1..20usize) {
        let mut random = Random(seed);
        let mut smooth: Vec<_> = (0..joints).map(|_| random.rotation()).collect();
        (0..30 * joints).for_each(|i| smooth.push(random.near(smooth[i], 1.5)));
        let mut expected: Vec<_> = smooth.iter().copied().map(narrow).collect();
        let mut keys: Vec<_> = smooth.iter().enumerate().map(|(i, &q)| narrow(q * if i < joints { 1.0 } else { random.sign() })).collect();
        (keys[9 * joints], expected[9 * joints]) = ([f32::NAN; 4].into(), [f32::NAN; 4].into());
        for kernels in every_backend() {
            let mut clip = keys.clone();
            let grid = GridMut::<Quat>::new(&mut clip, joints).unwrap();
            let mut first_track = [Quat::IDENTITY; 31];
            kernels.unroll(&mut first_track, grid.transposed().unwrap().row(0).unwrap()).unwrap();
            kernels.unroll_poses(grid, grid.into()).unwrap();
            prop_assert_eq!(crate::support::bits(&clip), crate::support::bits(&expected));
            prop_assert_eq!(crate::support::bits(&first_track), crate::support::bits(&expected.iter().copied().step_by(joints).collect::<Vec<_>>()));
        }
    }
}
