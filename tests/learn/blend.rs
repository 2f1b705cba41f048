//! Blend spaces.

use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend, property_config, worst};
use crate::{failure, grid, is_nan, narrowed, worst_angle, written};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use quatkern::model::BlendSpaceMethod::{self, *};
use quatkern::model::{BlendSpace, BlendSpaceFitOptions, BlendSpaceInputs, BlendSpaceOptions};
use quatkern::{ErrorKind, Kernels, Quat};

pub const METHODS: [BlendSpaceMethod; 3] = [Slime, Sasquatch, ClampedSasquatch];

pub fn fit(inputs: BlendSpaceInputs<'_>, poses: &[Quat], joints: usize) -> BlendSpace {
    BlendSpace::fit(inputs, grid(poses, joints), &Default::default()).unwrap()
}

fn rows(queries: BlendSpaceInputs<'_>) -> usize {
    queries.numbers.and_then(|grid| grid.rows()).or_else(|| queries.rotations?.rows()).unwrap()
}

fn blend(
    kernels: Kernels,
    space: &BlendSpace,
    queries: BlendSpaceInputs<'_>,
    method: BlendSpaceMethod,
) -> Vec<Quat> {
    written(rows(queries), space.joint_count(), |out| {
        kernels.blend_space_poses(out, None, space, queries, &method.into())
    })
}

fn weights(
    kernels: Kernels,
    space: &BlendSpace,
    queries: BlendSpaceInputs<'_>,
    method: BlendSpaceMethod,
) -> Vec<f32> {
    written(rows(queries), space.example_count(), |out| {
        kernels.blend_space_weights(out, space, queries, &method.into())
    })
}

pub fn assert_returns_examples(inputs: BlendSpaceInputs<'_>, poses: &[Quat], joints: usize) {
    let space = fit(inputs, poses, joints);
    for kernels in [Kernels::fastest(), Kernels::reproducible()] {
        for method in METHODS {
            assert_within(
                worst_angle(&blend(kernels, &space, inputs, method), poses),
                1e-4,
                (kernels, method),
            );
        }
    }
}

pub fn square(side: usize) -> Vec<f32> {
    (0..side * side).flat_map(|i| [(i % side) as f32, (i / side) as f32]).collect()
}

pub fn random_poses(random: &mut Random, count: usize, joints: usize, spread: f64) -> Vec<Quat> {
    let centres: Vec<DQuat> = (0..joints).map(|_| random.rotation()).collect();
    narrowed((0..count * joints).map(|i| random.near(centres[i % joints], spread) * random.sign()))
}

#[test]
fn by_default_a_root_that_faces_every_way_blends_the_short_way() {
    for count in [4, 5, 8] {
        let headings = |offset: f64| {
            (0..count).map(move |i| 360.0 * (f64::from(i) + offset) / f64::from(count))
        };
        let inputs = |offset| -> Vec<f32> {
            headings(offset)
                .flat_map(|h| [h.to_radians().cos() as f32, h.to_radians().sin() as f32])
                .collect()
        };
        let poses = narrowed(headings(0.0).flat_map(|heading| [rx(20.0), ry(heading)]));
        let (space, between) = (fit(grid(&inputs(0.0), 2).into(), &poses, 2), inputs(0.5));
        assert_returns_examples(grid(&inputs(0.0), 2).into(), &poses, 2);
        let wanted = narrowed(headings(0.5).flat_map(|heading| [rx(20.0), ry(heading)]));
        for kernels in every_backend() {
            let found = blend(kernels, &space, grid(&between, 2).into(), Default::default());
            assert_within(worst_angle(&found, &wanted), 1e-4, count);
            assert!(
                blend(kernels, &space, grid(&[f32::NAN; 2], 2).into(), Slime)
                    .into_iter()
                    .all(is_nan)
            );
        }
    }
}

#[test]
fn the_weights_give_their_check_value() {
    let mut options = BlendSpaceFitOptions::default();
    options.width = 4.0 / 9.0;
    let space =
        BlendSpace::fit(grid(&[0.0, 0.5, 1.0], 1).into(), grid(&[Quat::IDENTITY; 3], 1), &options)
            .unwrap();
    for kernels in every_backend() {
        let found = weights(kernels, &space, grid(&[0.25], 1).into(), Slime);
        for (found, expected) in found.into_iter().zip([0.515_009, 0.660_274, -0.150_852]) {
            assert_within((f64::from(found) - expected).abs(), 2e-6, kernels);
        }
    }
}

/// Solves a positive definite system by Gauss-Seidel iteration, which the library does not use.
fn solve(rows: &[Vec<f64>], goal: &[f64]) -> Vec<f64> {
    let residual =
        |x: &[f64], i: usize| goal[i] - rows[i].iter().zip(x).map(|(a, x)| a * x).sum::<f64>();
    let mut x = vec![0.0; goal.len()];
    for i in (0..goal.len()).cycle().take(500 * goal.len()) {
        x[i] += residual(&x, i) / rows[i][i];
    }
    assert!((0..goal.len()).all(|i| residual(&x, i).abs() < 1e-12));
    x
}

#[test]
fn queries_between_the_examples_match_the_formulas() {
    let (mut random, joints, points) = (Random(7), 11, square(3));
    let poses = random_poses(&mut random, 9, joints, 0.6);
    let space = fit(grid(&points, 2).into(), &poses, joints);
    let basis = |x: &[f32]| {
        let value =
            |p: &[f32]| (-0.5 * f64::from((x[0] - p[0]).powi(2) + (x[1] - p[1]).powi(2))).exp();
        Vec::from_iter(points.chunks(2).map(value))
    };
    let system = Vec::from_iter(points.chunks(2).map(basis));
    let queries: Vec<f32> = (0..60).map(|_| random.uniform(0.0, 2.0) as f32).collect();
    for (kernels, method) in every_backend().into_iter().flat_map(|k| METHODS.map(|m| (k, m))) {
        let found_weights = weights(kernels, &space, grid(&queries, 2).into(), method);
        let found = blend(kernels, &space, grid(&queries, 2).into(), method);
        for (row, query) in queries.chunks(2).enumerate() {
            let mut w = solve(&system, &basis(query));
            if method == ClampedSasquatch {
                w.iter_mut().for_each(|weight| *weight = weight.max(0.0));
            }
            if method != Slime {
                let sum: f64 = w.iter().sum();
                w.iter_mut().for_each(|weight| *weight /= sum);
            }
            let errors =
                w.iter().zip(&found_weights[9 * row..]).map(|(a, &b)| (a - f64::from(b)).abs());
            assert_within(worst(errors), 1e-5, (kernels, method));
            for joint in 0..joints {
                let members = || (0..9).map(|example| wide(poses[example * joints + joint]));
                let pull = |from| {
                    members()
                        .zip(&w)
                        .map(|(q, weight)| log_between(from, q) * *weight)
                        .sum::<DVec3>()
                };
                let mean = eigenvector_mean(members().map(|q| (q, 1.0))).0;
                let steps = if method == Slime { 1 } else { 20 };
                let expected = (0..steps).fold(mean, |q, _| q * exp(pull(q)));
                assert_within(
                    angle(wide(found[row * joints + joint]), expected),
                    1e-5,
                    (kernels, method),
                );
            }
        }
    }
}

#[test]
fn grids_and_lines_return_their_examples() {
    let mut random = Random(8);
    let cube: Vec<f32> =
        (0..125).flat_map(|i| [i % 5, i / 5 % 5, i / 25]).map(|i| i as f32).collect();
    let collinear: Vec<f32> =
        (0..20).flat_map(|i| [1.0, 2.0, -3.0].map(|c| 1000.0 + c * i as f32)).collect();
    for (points, dimensions) in [(square(7), 2), (cube, 3), (collinear, 3), (vec![4.0], 1)] {
        let poses = random_poses(&mut random, points.len() / dimensions, 10, 1.5);
        assert_returns_examples(grid(&points, dimensions).into(), &poses, 10);
    }
}

#[test]
fn a_width_that_is_too_large_for_floats_is_narrowed() {
    let (points, poses) = (square(7), random_poses(&mut Random(9), 49, 3, 0.6));
    let mut options = BlendSpaceFitOptions::default();
    options.width = 2.5;
    let space = BlendSpace::fit(grid(&points, 2).into(), grid(&poses, 3), &options).unwrap();
    assert_within(
        worst_angle(&blend(Kernels::fastest(), &space, grid(&points, 2).into(), Slime), &poses),
        1e-4,
        "7x7",
    );
}

#[test]
fn rotations_are_inputs_whatever_their_signs() {
    let mut random = Random(10);
    let (aims, poses) =
        (narrowed((0..30).map(|_| random.rotation())), random_poses(&mut random, 30, 4, 0.8));
    assert_returns_examples(grid(&aims, 1).into(), &poses, 4);
    let speeds: Vec<f32> = (0..30).map(|i| (i % 3) as f32).collect();
    assert_returns_examples(BlendSpaceInputs::new(grid(&speeds, 1), grid(&aims, 1)), &poses, 4);

    // With one example, the weight is the Gaussian itself, of width 1.
    let space = fit(grid(&[Quat::IDENTITY], 1).into(), &[Quat::IDENTITY], 1);
    for weight in weights(
        Kernels::fastest(),
        &space,
        grid(&narrowed([ry(100.0), -ry(100.0)]), 1).into(),
        Slime,
    ) {
        assert_within(
            (f64::from(weight) - (-2.0 * 50f64.to_radians().sin().powi(2)).exp()).abs(),
            1e-6,
            "chord",
        );
    }
}

#[test]
fn duplicates_share_their_weight() {
    let poses = narrowed([rz(0.0), rz(20.0), rz(40.0), rz(70.0)]);
    let (space, at) =
        (fit(grid(&[0.0, 1.0, 1.0, 2.0], 1).into(), &poses, 1), grid(&[1.0], 1).into());
    for method in METHODS {
        let found = weights(Kernels::fastest(), &space, at, method);
        assert_within(
            worst(found.iter().zip([0.0, 0.5, 0.5, 0.0]).map(|(a, b)| f64::from((a - b).abs()))),
            1e-5,
            method,
        );
        assert_within(
            worst_angle(&blend(Kernels::fastest(), &space, at, method), &narrowed([rz(30.0)])),
            1e-5,
            method,
        );
    }
    let all_alike = fit(grid(&[1.0; 4], 1).into(), &poses, 1);
    assert_eq!(weights(Kernels::fastest(), &all_alike, at, Sasquatch), [0.25; 4]);
}

#[test]
fn leaving_the_examples_fades_to_the_mean_or_the_nearest() {
    let poses = narrowed([rz(0.0), rz(30.0), rz(60.0)]);
    let space = fit(grid(&[0.0, 1.0, 2.0], 1).into(), &poses, 1);
    let outward: Vec<f32> = (0..2000).map(|i| 2.0 + i as f32 * 0.005).collect();
    for kernels in every_backend() {
        for (method, end) in [(Slime, 1), (Sasquatch, 2), (ClampedSasquatch, 2)] {
            let path = blend(kernels, &space, grid(&outward, 1).into(), method);
            assert_within(worst_angle(&path[1..], &path[..1999]), 0.02, "continuity");
            assert_within(worst_angle(&path[1999..], &poses[end..=end]), 1e-5, method);
            let extremes = blend(
                kernels,
                &space,
                grid(&[f32::MAX, -1e20, f32::NAN, f32::INFINITY], 1).into(),
                method,
            );
            assert_eq!(
                extremes.into_iter().map(is_nan).collect::<Vec<_>>(),
                [false, false, true, true]
            );
        }
    }
}

#[test]
fn smoothing_passes_among_examples_that_disagree() {
    let points: Vec<f32> = (0..60).map(|i| i as f32).collect();
    let poses = narrowed((0..60).map(|i| rz(f64::from(i) + if i % 2 == 0 { 5.0 } else { -5.0 })));
    let mut options = BlendSpaceFitOptions::default();
    (options.width, options.smoothing) = (6.0, 0.1);
    let space = BlendSpace::fit(grid(&points, 1).into(), grid(&poses, 1), &options).unwrap();
    let found = blend(Kernels::fastest(), &space, grid(&[20.0, 41.0], 1).into(), Slime);
    assert_within(worst_angle(&found, &narrowed([rz(20.0), rz(41.0)])).to_degrees(), 0.5, "trend");
}

#[test]
fn the_residual_shows_when_the_cap_ended_sasquatch() {
    let (points, poses) = (square(3), random_poses(&mut Random(11), 9, 5, 1.5));
    let space = fit(grid(&points, 2).into(), &poses, 5);
    let [capped, converged] = [1, 100].map(|max_steps| {
        let (mut options, mut residual) = (BlendSpaceOptions::from(Sasquatch), [0.0f32]);
        options.max_steps = max_steps;
        let at = grid(&[0.4, 1.3], 2).into();
        written(1, 5, |out| {
            Kernels::fastest().blend_space_poses(
                out,
                Some((&mut residual).into()),
                &space,
                at,
                &options,
            )
        });
        residual[0]
    });
    assert!(capped > 1e-3 && converged <= 1e-6, "{capped} {converged}");
}

#[test]
fn bad_examples_get_specific_errors() {
    let fit = |points: &[f32], dimensions, count: usize| {
        let poses = vec![Quat::IDENTITY; count];
        failure(BlendSpace::fit(
            grid(points, dimensions).into(),
            grid(&poses, 1),
            &Default::default(),
        ))
    };
    assert_eq!(fit(&[], 1, 0), (ErrorKind::TooFewSamples, None));
    assert_eq!(fit(&[0.0, 1.0], 1, 3), (ErrorKind::LengthMismatch, None));
    assert_eq!(fit(&[0.0, f32::NAN], 1, 2), (ErrorKind::NonFinite, Some(1)));
    assert_eq!(fit(&[0.0, 1e20], 1, 2), (ErrorKind::TooLarge, Some(1)));
    assert_eq!(fit(&[0.0; 1025], 1, 1025), (ErrorKind::TooLarge, None));
    assert_eq!(fit(&[0.0; 257], 257, 1), (ErrorKind::TooLarge, None));
}

proptest! {
    #![proptest_config(property_config(24))]

    #[test]
    fn scattered_and_crowded_examples_come_back(seed: u64, dimensions in 1usize..5, count in 2usize..40) {
        let (mut random, mut place) = (Random(seed), 0.0);
        let mut points = Vec::new();
        for _ in 0..count {
            place += random.magnitude(1e-3, 1.0);
            points.extend((0..dimensions).map(|d| if d == 0 { place } else { (place * d as f64).sin() } as f32));
        }
        assert_returns_examples(grid(&points, dimensions).into(), &random_poses(&mut random, count, 3, 1.0), 3);
    }
}
