//! Joint models: the fit, distances, limits and pulls.

use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, bits, every_backend, property_config, worst};
use crate::{failure, grid, narrowed, worst_angle, written};
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use quatkern::model::{JointModel, JointModels, LimitOptions, Projection};
use quatkern::{ErrorKind, Grid, Kernels, Quat, Vec3};

pub const PROJECTIONS: [Projection; 2] = [Projection::Nearest, Projection::Radial];

pub fn tangent(model: &JointModel, q: Quat) -> DVec3 {
    wide(model.axes).normalize().inverse() * log_between(wide(model.mean), wide(q))
}

pub fn deviations(model: &JointModel) -> DVec3 {
    DVec3::from(model.deviations.map(f64::from))
}

pub fn fit(poses: &[Quat], joints: usize) -> JointModels {
    JointModels::fit(grid(poses, joints), &Default::default()).unwrap()
}

pub fn inside(kernels: Kernels, models: &JointModels, poses: &[Quat]) -> Vec<f32> {
    let joints = models.joint_count();
    written(poses.len() / joints, joints, |out| {
        kernels.within_limits(out, models, grid(poses, joints))
    })
}

pub fn all_inside(models: &JointModels, poses: &[Quat]) -> bool {
    every_backend()
        .iter()
        .all(|&kernels| inside(kernels, models, poses).iter().all(|&flag| flag == 1.0))
}

pub fn project(
    kernels: Kernels,
    models: &JointModels,
    poses: &[Quat],
    projection: Projection,
    softness: f32,
) -> Vec<Quat> {
    let (joints, mut options) = (models.joint_count(), LimitOptions::default());
    (options.projection, options.softness) = (projection, softness);
    written(poses.len() / joints, joints, |out| {
        kernels.project_to_limits(out, models, grid(poses, joints), &options)
    })
}

/// The projection of anything passes the test everywhere, and is then left alone.
pub fn assert_projection_settles(models: &JointModels, poses: &[Quat]) {
    for (kernels, projection) in
        every_backend().into_iter().flat_map(|k| PROJECTIONS.map(|p| (k, p)))
    {
        let once = project(kernels, models, poses, projection, 0.0);
        assert!(all_inside(models, &once), "{kernels:?} {projection:?}");
        assert_eq!(bits(&project(kernels, models, &once, projection, 0.0)), bits(&once));
    }
}

/// Any shape: thin, flat, locked, tiny or larger than all rotations.
pub fn random_model(random: &mut Random) -> JointModel {
    let deviations =
        [0; 3].map(|_| if random.below(5) == 0 { 0.0 } else { random.magnitude(1e-4, 1.0) as f32 });
    let radius = if random.below(10) == 0 { 0.0 } else { random.magnitude(0.05, 8.0) as f32 };
    JointModel::new(narrow(random.rotation()), narrow(random.rotation()), deviations, radius)
}

/// A [`random_model`], which half of the time has stops of any size.
pub fn random_model_with_stops(random: &mut Random) -> JointModel {
    let mut model = random_model(random);
    if random.below(2) == 0 {
        let mut stops = || [0; 3].map(|_| (random.magnitude(1e-4, 3.0) - 2e-4).max(0.0) as f32);
        (model.low_stops, model.high_stops) = (stops().map(|size| -size), stops());
    }
    model
}

/// Limits in degrees of rotation, about x, y and z.
fn limited_to(degrees: [f32; 3]) -> JointModels {
    let deviations = degrees.map(|limit| limit.to_radians() / 2.0);
    JointModels::new(&[JointModel::new(Quat::IDENTITY, Quat::IDENTITY, deviations, 1.0)]).unwrap()
}

fn gaussian_cloud(count: usize) -> (DQuat, DQuat, Vec<Quat>) {
    let mut random = Random(1);
    let (mean, axes) = (random.rotation(), random.rotation());
    let sample = |_| {
        let y = DVec3::new(0.3 * random.normal(), 0.1 * random.normal(), 0.03 * random.normal());
        mean * exp(axes * y) * random.sign()
    };
    (mean, axes, narrowed((0..count).map(sample)))
}

#[test]
fn a_fit_finds_the_gaussian_and_whitens_it() {
    let count = 20_000;
    let (mean, axes, samples) = gaussian_cloud(count);
    let models = fit(&samples, 1);
    let model = models.joint(0).unwrap();
    let exact_mean = eigenvector_mean(samples.iter().map(|&q| (wide(q), 1.0))).0;
    assert_within(angle(wide(model.mean), exact_mean), 3e-7, "mean");
    assert_within(angle(wide(model.mean), mean), 0.02, "true mean");
    assert_within(
        (deviations(&model) / DVec3::new(0.3, 0.1, 0.03) - 1.0).abs().max_element(),
        0.02,
        "deviations",
    );
    assert!((wide(model.axes) * DVec3::X).dot(axes * DVec3::X).abs() > 0.999);

    let scaled: Vec<DVec3> =
        samples.iter().map(|&q| tangent(&model, q) / deviations(&model)).collect();
    for (a, b) in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)] {
        let covariance = scaled.iter().map(|s| s[a] * s[b]).sum::<f64>() / (count - 1) as f64;
        assert_within((covariance - f64::from(a == b)).abs(), 1e-5, (a, b));
    }
    assert_within(
        (worst(scaled.iter().map(|s| s.length())) - f64::from(model.radius)).abs(),
        1e-4,
        "radius",
    );
    assert!(all_inside(&models, &samples));
}

#[test]
fn the_mean_square_distance_of_the_training_data_is_three_times_n_minus_one_over_n() {
    let samples = gaussian_cloud(50).2;
    let models = fit(&samples, 1);
    for kernels in every_backend() {
        let distances =
            written(50, 1, |out| kernels.mahalanobis_distance(out, &models, grid(&samples, 1)));
        let mean = distances.iter().map(|&d| f64::from(d * d)).sum::<f64>() / 50.0;
        assert_within((mean - 3.0 * 49.0 / 50.0).abs(), 1e-4, kernels);
    }
}

#[test]
fn tangents_distances_densities_and_pulls_match_their_formulas() {
    let (mut random, rows, joints) = (Random(2), 40, 11);
    let mut model = || {
        JointModel::new(narrow(random.rotation()), narrow(random.rotation()), [0.4, 0.2, 0.1], 3.0)
    };
    let list: Vec<_> = (0..joints).map(|_| model()).collect();
    let models = JointModels::new(&list).unwrap();
    let poses = narrowed(
        (0..rows * joints).map(|i| random.near(wide(list[i % joints].mean), 2.0) * random.sign()),
    );
    let (all, first) = (grid(&poses, joints), Grid::shared(&poses[..joints]));
    for kernels in every_backend() {
        let tangents = written(rows, joints, |out| kernels.to_scaled_tangents(out, &models, all));
        let back = written(rows, joints, |out| {
            kernels.from_scaled_tangents(out, &models, grid(&tangents, joints))
        });
        assert_within(worst_angle(&back, &poses), 2e-6, kernels);
        let distances =
            written(rows, joints, |out| kernels.mahalanobis_distance(out, &models, all));
        let between =
            written(rows, joints, |out| kernels.mahalanobis_between(out, &models, all, first));
        let densities = written(rows, joints, |out| kernels.joint_density(out, &models, all));
        let pulled = written(rows, joints, |out| {
            kernels.pull_to_means(out, &models, all, Grid::shared(&0.3f32))
        });
        let flags = inside(kernels, &models, &poses);
        assert!(flags.contains(&0.0) && flags.contains(&1.0));
        for (i, &q) in poses.iter().enumerate() {
            let model = &list[i % joints];
            let [s, other] = [q, poses[i % joints]].map(|q| tangent(model, q) / deviations(model));
            let within = f64::from(s.length() <= 3.0);
            assert_within(
                ((wide_vector(tangents[i]) - s) * deviations(model)).abs().max_element(),
                1e-6,
                "tangent",
            );
            assert_within((f64::from(distances[i]) - s.length()).abs(), 1e-5, "distance");
            assert_within((f64::from(between[i]) - s.distance(other)).abs(), 2e-5, "between");
            assert_within(
                (f64::from(densities[i]) - within * (-0.5 * s.length_squared()).exp()).abs(),
                1e-5,
                "density",
            );
            assert_eq!(f64::from(flags[i]), within);
            assert_within(
                angle(wide(pulled[i]), slerp(wide(q), wide(model.mean), 0.3)),
                2e-6,
                "pull",
            );
            assert!(wide(pulled[i]).dot(wide(q)) > 0.0);
        }
    }
}

#[test]
fn hinges_and_fixed_joints_are_found_and_refuse_other_turns() {
    let tilt = rz(40.0) * ry(25.0);
    let poses = narrowed(
        (0..200).flat_map(|i| [rx(f64::from(i - 100) * 0.6), tilt * rx(f64::from(i) * 0.6), tilt]),
    );
    let models = fit(&poses, 3);
    let joints = [0, 1, 2].map(|joint| models.joint(joint).unwrap());
    assert_eq!(joints.map(|model| model.degrees_of_freedom()), [1, 1, 0]);
    assert!(
        joints[1].hinge_axis().unwrap().x.abs() > 0.999_999 && joints[2].hinge_axis().is_none()
    );
    assert!(all_inside(&models, &poses));
    let sideways = narrowed([ry(90.0), tilt * rx(30.0) * ry(1.0), tilt * ry(1.0)]);
    for kernels in every_backend() {
        assert_eq!(inside(kernels, &models, &sideways), [0.0; 3]);
        // A valid angle is not pushed out to the boundary.
        let projected = project(kernels, &models, &sideways, Projection::Radial, 0.0);
        assert_within(
            worst_angle(&projected, &narrowed([wide(joints[0].mean), tilt * rx(30.0), tilt])),
            5e-3,
            kernels,
        );
    }
}

#[test]
fn an_outlier_on_a_locked_axis_still_passes() {
    let poses =
        narrowed((0..5000).map(|i| rx(f64::from(i % 50)) * ry(if i == 7 { 0.3 } else { 0.0 })));
    let models = fit(&poses, 1);
    assert_eq!(models.joint(0).unwrap().degrees_of_freedom(), 1);
    assert!(all_inside(&models, &poses));
}

#[test]
fn a_hinge_by_hand_stops_at_its_ends() {
    let rest = rz(30.0);
    let hinge =
        JointModel::hinge(narrow(rest), Vec3::new(0.0, -2.0, 0.0), 0.0, 140f32.to_radians());
    let models = JointModels::new(&[hinge]).unwrap();
    let turns = |degrees: [f64; 3]| narrowed(degrees.map(|turn| rest * ry(-turn)));
    let projected = project(
        Kernels::fastest(),
        &models,
        &turns([-20.0, 60.0, 170.0]),
        Projection::Nearest,
        0.0,
    );
    assert_within(worst_angle(&projected, &turns([0.0, 60.0, 140.0])), 5e-6, "ends");
}

#[test]
fn the_projections_give_their_check_values() {
    let models = limited_to([60.0, 2.0, 2.0]);
    let q = [narrow(exp(DVec3::new(40.0, 10.0, 0.0) * 0.5f64.to_radians()))];
    let cases = [
        (Projection::Radial, [7.9298, 1.9825, 0.0], 33.06),
        (Projection::Nearest, [39.7494, 1.4981, 0.0], 8.34),
    ];
    for kernels in every_backend() {
        for (projection, expected, moved) in cases {
            let result = project(kernels, &models, &q, projection, 0.0);
            assert_within(
                (log(wide(result[0])) * 2f64.to_degrees()).distance(expected.into()),
                4e-4,
                projection,
            );
            assert_within((worst_angle(&result, &q).to_degrees() - moved).abs(), 0.01, projection);
        }
    }
}

#[test]
fn the_nearest_projection_matches_a_bisection() {
    let mut random = Random(3);
    for _ in 0..200 {
        let mut model = random_model(&mut random);
        model.radius = model.radius.max(0.05);
        let (models, reach) =
            (JointModels::new(&[model]).unwrap(), deviations(&model) * f64::from(model.radius));
        let poses = narrowed((0..16).map(|_| random.near(wide(model.mean), 3.0)));
        let projected = project(Kernels::fastest(), &models, &poses, Projection::Nearest, 0.0);
        for (&q, &result) in poses.iter().zip(&projected) {
            let share = |multiplier: f64| reach * tangent(&model, q) / (reach * reach + multiplier);
            let (mut low, mut high) = (1e-30f64, 100.0);
            for _ in 0..60 {
                let middle = (low * high).sqrt();
                *if share(middle).length() > 1.0 { &mut low } else { &mut high } = middle;
            }
            // The play of a locked axis may leave a rotation alone.
            let bound = if result == q { 2e-4 } else { 2e-5 };
            assert_within(tangent(&model, result).distance(share(high) * reach), bound, model);
        }
    }
}

#[test]
fn a_soft_limit_gives_way_by_at_most_its_softness() {
    let (models, degrees) = (limited_to([60.0, 30.0, 15.0]), [59.0, 60.5, 70.0, 170.0]);
    let expected =
        degrees.map(|d: f64| rx(if d < 60.0 { d } else { 60.0 + (d - 60.0) * 10.0 / (d - 50.0) }));
    for projection in PROJECTIONS {
        let soft = project(
            Kernels::fastest(),
            &models,
            &narrowed(degrees.map(rx)),
            projection,
            10f32.to_radians(),
        );
        assert_within(worst_angle(&soft, &narrowed(expected)), 5e-6, projection);
    }
}

#[test]
fn the_default_model_has_no_limit() {
    let (models, mut random) = (JointModels::new(&[JointModel::default()]).unwrap(), Random(4));
    assert!(all_inside(&models, &narrowed((0..500).map(|_| random.rotation()).chain([rx(180.0)]))));
}

#[test]
fn bad_fits_and_models_get_specific_errors() {
    let fit = |poses: &[Quat], joints| {
        failure(JointModels::fit(grid(poses, joints), &Default::default()))
    };
    let mut poses = [Quat::IDENTITY; 6];
    assert_eq!(fit(&poses, 6), (ErrorKind::TooFewSamples, None));
    assert_eq!(fit(&[], 3), (ErrorKind::TooFewSamples, None));
    poses[5] = Quat::new(0.0, 0.0, 0.0, 0.0);
    assert_eq!(fit(&poses, 2), (ErrorKind::NotPositive, Some(2)));
    poses[3].y = f32::INFINITY;
    assert_eq!(fit(&poses, 2), (ErrorKind::NonFinite, Some(1)));
    let (good, backwards) =
        (JointModel::default(), JointModel::hinge(Quat::IDENTITY, Vec3::ONE, 1.0, 0.0));
    assert_eq!(
        failure(JointModels::new(&[good, backwards])),
        (ErrorKind::InvalidParameters, Some(1))
    );
    assert_eq!(failure(JointModels::new(&[])), (ErrorKind::Empty, None));
    let too_many = vec![good; JointModels::MAX_JOINTS + 1];
    assert_eq!(failure(JointModels::new(&too_many)), (ErrorKind::TooManyJoints, None));
}

proptest! {
    #![proptest_config(property_config(crate::support::long_run(40) as u32))]

    #[test]
    fn any_projection_passes_the_test_and_settles(seed: u64) {
        let mut random = Random(seed);
        let list: Vec<_> = (0..16).map(|_| random_model_with_stops(&mut random)).collect();
        let mut rotation = |i: usize| {
            let turn = random.magnitude(1e-5, 3.2);
            random.turned(wide(list[i % 16].mean), turn) * random.sign()
        };
        assert_projection_settles(&JointModels::new(&list).unwrap(), &narrowed((0..1600).map(&mut rotation)));
    }

    #[test]
    fn every_training_frame_passes(seed: u64, frames in 2usize..40) {
        let mut random = Random(seed);
        let list: Vec<_> = (0..8).map(|_| random_model(&mut random)).collect();
        let poses = narrowed((0..frames * 8).map(|i| {
            let (model, s) = (&list[i % 8], random.direction() * random.normal());
            wide(model.mean) * exp(wide(model.axes) * (s * deviations(model)))
        }));
        prop_assert!(all_inside(&fit(&poses, 8), &poses));
    }
}
