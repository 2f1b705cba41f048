//! The eigenvector mean, its accumulator and its solvers.

use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend, long_run, reproducible_backends};
use glam::DQuat;
use quatkern::{
    Grid, Kernels, Mat4, MeanAccumulator, PowerOptions, Quat, SquaringOptions, ViewMut,
};

fn cluster(random: &mut Random, count: usize, spread: f64) -> Vec<Quat> {
    let centre = random.rotation();
    (0..count).map(|_| narrow(random.near(centre, spread) * random.sign())).collect()
}

fn truth(set: &[Quat], weights: impl IntoIterator<Item = f32>) -> (DQuat, f64) {
    eigenvector_mean(set.iter().zip(weights).map(|(&q, w)| (wide(q), w.into())))
}

fn moments(kernels: Kernels, set: &[Quat], weights: &[f32]) -> [Mat4; 1] {
    let mut sum = [Mat4::ZERO];
    let view = ViewMut::<Mat4>::from(&mut sum);
    set.iter().zip(weights).for_each(|(q, w)| kernels.add_outer_product(view, view, q, w).unwrap());
    sum
}

#[test]
fn the_mean_of_millions_is_within_2e_6() {
    let mut random = Random(1);
    for spread in [0.0, 1e-4, 0.3] {
        let distinct = cluster(&mut random, 20_011, spread);
        let (set, expected) =
            (distinct.repeat(long_run(100)), truth(&distinct, std::iter::repeat(1.0)).0);
        for kernels in every_backend() {
            assert_within(
                angle(wide(kernels.mean(&set, 1.0).unwrap().rotation), expected),
                2e-6,
                (kernels, spread),
            );
        }
    }
}

/// Repeating one sample makes every rounding error lean the same way.
#[test]
fn the_mean_of_one_repeated_rotation_is_that_rotation() {
    let mut random = Random(2);
    for _ in 0..long_run(500) {
        let (q, weight) = (narrow(random.rotation()), random.magnitude(1e-30, 1e30) as f32);
        for kernels in every_backend() {
            assert_within(
                angle(wide(kernels.mean([q; 512], weight).unwrap().rotation), wide(q)),
                2e-6,
                q,
            );
        }
    }
}

#[test]
fn an_accumulator_stays_accurate_over_1e8_samples_on_two_threads() {
    let chunk = cluster(&mut Random(3), 10_000, 0.01);
    let (blocks, kernels) =
        (chunk.iter().copied().collect::<quatkern::Soa<_>>(), Kernels::fastest());
    let half = || {
        let mut sum = MeanAccumulator::default();
        (0..long_run(5000)).for_each(|_| kernels.accumulate(&mut sum, &blocks, 1.0).unwrap());
        sum
    };
    let (mut mine, theirs) = std::thread::scope(|scope| {
        let other = scope.spawn(half);
        (half(), other.join().unwrap())
    });
    mine.merge(&theirs);
    let total = long_run(100_000_000) as f64;
    assert_eq!((mine.count() as f64, mine.weight()), (total, total));
    assert_within((0..4).map(|i| mine.matrix()[i][i]).sum::<f64>() / total - 1.0, 1e-6, "trace");
    let mean = kernels.accumulated_mean(&mine).unwrap();
    assert_within(
        angle(wide(mean.rotation), truth(&chunk, std::iter::repeat(1.0)).0),
        2e-6,
        "mean",
    );
}

#[test]
fn accumulators_have_identical_bits() {
    let set = cluster(&mut Random(4), 1003, 2.0);
    let sums = reproducible_backends().map(|kernels| {
        let mut sum = MeanAccumulator::default();
        kernels.accumulate(&mut sum, &set, 0.3).unwrap();
        sum
    });
    assert_eq!(sums, [sums[0]; 4]);
}

#[test]
fn scattered_sets_with_signed_weights_are_right_in_every_solver() {
    let mut random = Random(5);
    for trial in 0..long_run(1500) {
        let len = [2, 3, 4, 8, 64][trial % 5];
        let set: Vec<_> = (0..len).map(|_| narrow(random.rotation())).collect();
        let lowest = if trial % 2 == 0 { 0.0 } else { -1.0 };
        let weights: Vec<_> = (0..len).map(|_| random.uniform(lowest, 1.0) as f32).collect();
        let (expected, gap) = truth(&set, weights.iter().copied());
        if gap < 2e-3 || weights.iter().sum::<f32>() < 1e-3 {
            continue;
        }
        for kernels in every_backend() {
            let mean = kernels.mean(&set, &weights).unwrap();
            let [mut batched, mut squared, mut stepped] = [[Quat::IDENTITY]; 3];
            kernels
                .mean_poses(
                    &mut batched,
                    None,
                    Grid::new(&set, 1).unwrap(),
                    Grid::per_row(&weights).unwrap(),
                )
                .unwrap();
            let matrix = moments(kernels, &set, &weights);
            kernels.eigenvector(&mut squared, None, matrix, &SquaringOptions::default()).unwrap();
            for found in [mean.rotation, batched[0], squared[0]] {
                assert_within(angle(wide(found), expected), 1e-6 + 1e-6 / gap, (&set, &weights));
            }
            assert_within((f64::from(mean.gap) - gap).abs(), 1e-3, "gap");
            assert_within(mean.doubt.into(), 1e-6, "doubt");

            let mut options = PowerOptions::default();
            options.max_steps = 10_000;
            kernels.power_iteration(&mut stepped, None, matrix, Quat::IDENTITY, &options).unwrap();
            assert_within(angle(wide(stepped[0]), expected), 1e-5 + 1e-5 / gap, "classic");
        }
    }
}

/// Close or equal eigenvalues are where a closed form would lose its digits.
#[test]
fn the_gap_is_right_for_any_spacing_of_the_eigenvalues() {
    let (mut random, levels) = (Random(7), [0.99f32, 0.9899, 0.5, 1e-3, 0.0, -0.3]);
    for choice in 0..levels.len().pow(3) {
        let [a, b, c] = [1, 6, 36].map(|place| levels[choice / place % 6]);
        let (left, right) = (random.rotation(), random.rotation());
        let set = [rx(0.0), rx(180.0), ry(180.0), rz(180.0)].map(|q| narrow(left * q * right));
        for kernels in every_backend() {
            let gap = kernels.mean(set, [1.0, a, b, c]).unwrap().gap;
            assert_within((gap - (1.0 - a.max(b).max(c))).abs().into(), 2e-5, (kernels, a, b, c));
        }
    }
}

#[test]
fn half_turn_means_are_found_even_from_the_identity() {
    let sets = [vec![Quat::new(1.0, 0.0, 0.0, 0.0)], vec![narrow(rz(170.0)), narrow(rz(-170.0))]];
    for (set, expected) in sets.iter().zip([rx(180.0), rz(180.0)]) {
        for kernels in every_backend() {
            let (mut stepped, matrix) = ([Quat::IDENTITY], moments(kernels, set, &[1.0; 2]));
            kernels
                .power_iteration(
                    &mut stepped,
                    None,
                    matrix,
                    Quat::IDENTITY,
                    &PowerOptions::default(),
                )
                .unwrap();
            for found in [kernels.mean(set, 1.0).unwrap().rotation, stepped[0]] {
                assert_within(angle(wide(found), expected), 1e-6, set);
            }
        }
    }
}

#[test]
fn ties_give_a_unit_answer_and_say_so() {
    let axes =
        [[1.0f32, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
    let frame = Random(6).rotation();
    for (ways, doubt) in [(2, 0.5), (3, 2.0 / 3.0), (4, 0.75)] {
        for frame in [DQuat::IDENTITY, frame] {
            let set: Vec<_> =
                axes[..ways].iter().map(|&q| narrow(frame * wide(q.into()))).collect();
            for kernels in every_backend() {
                let mean = kernels.mean(&set, 1.0).unwrap();
                assert_within((f64::from(mean.doubt) - doubt).abs(), 0.01, mean);
                assert_within(mean.gap.into(), 1e-5, mean);
                assert_within((wide(mean.rotation).length() - 1.0).abs(), 1e-6, mean);
            }
        }
    }
}

#[test]
fn a_warm_start_converges_at_once_and_a_cap_is_reported() {
    let set = [rz(0.0), rz(150.0), rx(40.0)].map(narrow);
    for kernels in every_backend() {
        let (matrix, answer) =
            (moments(kernels, &set, &[1.0, 1.5, 1.0]), kernels.mean(set, [1.0, 1.5, 1.0]).unwrap());
        let (mut options, mut out, mut residual) =
            (PowerOptions::default(), [Quat::IDENTITY; 2], [0.0f32; 2]);
        options.max_steps = 1;
        kernels
            .power_iteration(
                &mut out,
                Some((&mut residual).into()),
                matrix[0],
                [answer.rotation, narrow(ry(90.0))],
                &options,
            )
            .unwrap();
        assert!(residual[0] <= 1e-6 && residual[1] > 0.1, "{residual:?}");

        let mut options = SquaringOptions::default();
        options.max_squarings = 1;
        kernels.eigenvector(&mut out, Some((&mut residual).into()), matrix[0], &options).unwrap();
        assert!(residual[0] > 0.05, "{residual:?}");
    }
}

#[test]
fn the_zero_matrix_gives_the_identity_with_full_doubt() {
    for kernels in every_backend() {
        let (mut out, mut doubt) = ([Quat::new(1.0, 0.0, 0.0, 0.0)], [0.0f32]);
        kernels
            .eigenvector(
                &mut out,
                Some((&mut doubt).into()),
                Mat4::ZERO,
                &SquaringOptions::default(),
            )
            .unwrap();
        assert_eq!((out[0], doubt[0]), (Quat::IDENTITY, 0.75));
    }
}

#[test]
#[ignore = "needs recorded motion in QUATKERN_SHARED"]
fn joint_means_of_recorded_clips_match_the_reference() {
    for path in crate::mocap::recorded_clips() {
        let clip = crate::mocap::bvh::read(&path).unwrap();
        let (rotations, joints) = (clip.rotations_f32(), clip.joint_count());
        for kernels in every_backend() {
            let mut means = vec![Quat::IDENTITY; joints];
            kernels
                .mean_poses(
                    &mut means,
                    None,
                    Grid::new(&rotations, joints).unwrap(),
                    Grid::shared(&1.0),
                )
                .unwrap();
            for (joint, &mean) in means.iter().enumerate() {
                let (expected, gap) = eigenvector_mean(
                    clip.track_f32(joint).into_iter().map(|q| (wide(q.into()), 1.0)),
                );
                assert_within(angle(wide(mean), expected), 1e-6 + 1e-6 / gap, (&path, joint));
            }
        }
    }
}
