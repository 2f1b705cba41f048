//! Random rotations, poses and motion.

use crate::joint::{all_inside, deviations, random_model_with_stops, tangent};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, bits};
use crate::{is_nan, narrowed, worst_angle, written};
use quatkern::model::{JointModel, JointModels};
use quatkern::{Kernels, Quat};
use std::f64::consts::PI;

fn sample(models: &JointModels, rows: usize, seed: u64, first: u64) -> Vec<Quat> {
    written(rows, models.joint_count(), |out| {
        Kernels::fastest().random_poses(out, models, seed, first)
    })
}

/// Of one component of a standard normal in some dimensions, cut off at a radius.
fn cut_variance(dimensions: i32, radius: f64) -> f64 {
    let radii = (0..4000).map(|i| (f64::from(i) + 0.5) / 4000.0 * radius);
    let moment = |power| radii.clone().map(|r| r.powi(power) * (-0.5 * r * r).exp()).sum::<f64>();
    moment(dimensions + 1) / moment(dimensions - 1) / f64::from(dimensions)
}

#[test]
fn samples_have_the_variance_of_a_truncated_gaussian() {
    assert_within((cut_variance(3, 2.0) - 0.610).abs(), 1e-3, "the check value");
    let (mut random, count) = (Random(5), 30_000);
    for (shape, dimensions) in
        [([0.15, 0.1, 0.03], 3), ([0.15, 0.0, 0.1], 2), ([0.15, 0.0, 0.0], 1)]
    {
        for radius in [0.1, 1.0, 1.3, 2.0, 6.0] {
            let model = JointModel::new(
                narrow(random.rotation()),
                narrow(random.rotation()),
                shape,
                radius,
            );
            let samples = sample(&JointModels::new(&[model]).unwrap(), count, 9, 0);
            let expected = cut_variance(dimensions, radius.into());
            for k in (0..3).filter(|&k| shape[k] > 0.0) {
                let values = samples.iter().map(|&q| tangent(&model, q)[k] / deviations(&model)[k]);
                let [mean, variance] = [1, 2]
                    .map(|power| values.clone().map(|s| s.powi(power)).sum::<f64>() / count as f64);
                assert_within((variance / expected - 1.0).abs(), 0.035, (shape, radius, k));
                assert_within(mean.abs() / expected.sqrt(), 0.025, (shape, radius, k));
            }
        }
    }
}

#[test]
fn samples_of_any_model_are_within_its_limits() {
    let mut random = Random(6);
    let models =
        JointModels::new(&[(); 200].map(|()| random_model_with_stops(&mut random))).unwrap();
    assert!(all_inside(&models, &sample(&models, 100, 1, 0)));
}

#[test]
fn sampling_ends_for_degenerate_and_huge_models() {
    let mean = narrow(rx(50.0));
    let shapes = [([0.3; 3], 0.0), ([0.0; 3], 3.0), ([1e6; 3], 1e6)];
    let models = JointModels::new(
        &shapes.map(|(shape, radius)| JointModel::new(mean, Quat::IDENTITY, shape, radius)),
    )
    .unwrap();
    for pose in sample(&models, 100, 2, 0).chunks(3) {
        assert_within(worst_angle(&pose[..2], &[mean; 2]), 3e-7, "the mean");
        assert!(worst_angle(&pose[2..], &[mean]) > 1e-3);
    }
}

#[test]
fn a_sample_depends_on_its_seed_and_place_alone() {
    let models = JointModels::new(&[JointModel::default(); 3]).unwrap();
    let all = sample(&models, 50, 7, 0);
    assert_eq!(bits(&sample(&models, 3, 7, 41)), bits(&all[41 * 3..44 * 3]));
    let mut distinct: Vec<u32> =
        all.iter().chain(&sample(&models, 50, 8, 0)).map(|q| q.x.to_bits()).collect();
    distinct.sort_unstable();
    distinct.dedup();
    assert_eq!(distinct.len(), 300);
}

#[test]
fn random_rotations_are_uniform() {
    let (kernels, count) = (Kernels::fastest(), 40_000);
    let (mut all, mut some) = (vec![Quat::IDENTITY; count], [Quat::IDENTITY; 5]);
    kernels.random_rotations(&mut all, 3, 0).unwrap();
    kernels.random_rotations(&mut some, 3, 101).unwrap();
    assert_eq!(some, all[101..106]);
    assert!(all.iter().all(|&q| (wide(q).length() - 1.0).abs() < 1e-6));
    for centre in [rx(0.0), rx(180.0), ry(70.0) * rz(130.0)] {
        let mut angles: Vec<f64> = all.iter().map(|&q| angle(centre, wide(q))).collect();
        angles.sort_by(f64::total_cmp);
        for (rank, turn) in angles.into_iter().enumerate() {
            assert_within(
                ((turn - turn.sin()) / PI - rank as f64 / count as f64).abs(),
                0.01,
                centre,
            );
        }
    }
}

#[test]
fn random_motion_passes_smoothly_through_its_samples_and_back() {
    let model = JointModel::new(narrow(ry(20.0)), Quat::IDENTITY, [0.3, 0.2, 0.1], 2.5);
    let (models, start) = (JointModels::new(&[model; 9]).unwrap(), narrowed([-rx(10.0); 9]));
    let at = |times: &[f32]| {
        written(times.len(), 9, |out| {
            Kernels::fastest().random_motion(out, &models, &start, times, 4)
        })
    };
    let samples = sample(&models, 6, 4, 0);
    for key in 0..6 {
        let expected = if key % 3 == 0 { &start } else { &samples[9 * key..][..9] };
        let step = 1.0 / 1024.0;
        let near = at(&[key as f32 - step, key as f32, key as f32 + step]);
        assert_within(worst_angle(&near[9..18], expected), 2e-6, key);
        for joint in 0..9 {
            let [before, here, after] = [0, 9, 18].map(|row| wide(near[row + joint]));
            let kink = log_between(here, after) + log_between(here, before);
            assert_within(kink.length() / f64::from(step), 0.02, key);
        }
    }
    assert!(at(&[f32::NAN, f32::INFINITY]).into_iter().all(is_nan));
    assert!(!at(&[-1e30, 1e30]).into_iter().any(is_nan));
}
