//! The stops of joint limits, which fit a range that is not centred on the mean.

use crate::joint::{
    PROJECTIONS, all_inside, deviations, fit, inside, project, random_model, tangent,
};
use crate::mocap::{bvh, recorded_clips};
use crate::recording::Recording;
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend, worst};
use crate::{failure, narrowed, worst_angle, written};
use glam::DVec3;
use quatkern::ik::{Chain, ChainOptions};
use quatkern::model::{JointModel, JointModels, Projection};
use quatkern::skeleton::{Poses, Skeleton, Transform};
use quatkern::{ErrorKind, Kernels, Quat, Vec3};

/// A knee that bends from 0° to 120°, and is mostly near 0°. Its mean is at about 23°.
fn knee() -> JointModels {
    fit(&narrowed((0..=200).map(|i| rx(120.0 * (f64::from(i) / 200.0).powi(4)))), 1)
}

fn degrees_about_x(q: Quat) -> f64 {
    2.0 * f64::from(q.x / q.w).atan().to_degrees()
}

fn assert_knees_in_range(rotations: &[Quat]) {
    let bends = rotations.iter().map(|&q| degrees_about_x(q));
    assert_within(worst(bends.map(|bend| (bend - 60.0).abs())), 60.001, "from the middle");
}

#[test]
fn a_fitted_knee_stops_at_the_ends_of_its_range() {
    // 215° is nearer to 120° than to 0°, though it is more than a half turn past the mean.
    let given = narrowed([-40.0, -0.01, 0.0, 120.0, 120.01, 215.0, 250.0].map(rx));
    let wanted = narrowed([0.0, 0.0, 0.0, 120.0, 120.0, 120.0, 0.0].map(rx));
    for kernels in every_backend() {
        assert_eq!(inside(kernels, &knee(), &given), [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
        for projection in PROJECTIONS {
            let found = project(kernels, &knee(), &given, projection, 0.0);
            assert_within(worst_angle(&found, &wanted), 5e-6, projection);
        }
        let densities =
            written(1, 1, |out| kernels.joint_density(out, &knee(), crate::grid(&given[..1], 1)));
        assert_eq!(densities, [0.0]);
    }
}

#[test]
fn samples_of_a_fitted_knee_follow_its_gaussian_between_the_stops() {
    let (models, count) = (knee(), 20_000);
    let samples = written(count, 1, |out| Kernels::fastest().random_poses(out, &models, 3, 0));
    assert_knees_in_range(&samples);
    let model = models.joint(0).unwrap();
    let (mean, deviation) = (degrees_about_x(model.mean), 2.0 * deviations(&model).x.to_degrees());
    let bends = (0..1200).map(|i| (f64::from(i) + 0.5) / 10.0);
    let density = |bend: f64| (-0.5 * ((bend - mean) / deviation).powi(2)).exp();
    let wanted = bends.clone().map(|bend| bend * density(bend)).sum::<f64>()
        / bends.map(density).sum::<f64>();
    let found = samples.iter().map(|&q| degrees_about_x(q)).sum::<f64>() / count as f64;
    assert_within((found - wanted).abs(), 0.5, "the mean bend");
}

#[test]
fn random_motion_and_chains_keep_a_fitted_knee_in_its_range() {
    let times: Vec<f32> = (0..600).map(|i| i as f32 / 20.0).collect();
    let shin = Transform::new(Quat::IDENTITY, Vec3::new(0.0, -1.0, 0.0));
    let skeleton = Skeleton::new(&[None, Some(0)], &[Transform::IDENTITY, shin]).unwrap();
    let chain = Chain::new(&skeleton, 0, 1, &Default::default()).unwrap();
    let models = JointModels::new(&[knee().joint(0).unwrap(), JointModel::default()]).unwrap();
    let goals = [-20.0, 100.0].map(|bend| narrow_vector(rx(bend) * -DVec3::Y));
    for kernels in every_backend() {
        assert_knees_in_range(&written(times.len(), 1, |out| {
            kernels.random_motion(out, &knee(), Quat::IDENTITY, &times, 5)
        }));
        let solved = written(2, 2, |out| {
            let (poses, options) = (Poses::shared(skeleton.rest()), ChainOptions::from(&models));
            kernels.solve_chain(out, None, None, &chain, poses, (&goals).into(), &options)
        });
        assert_within(
            worst_angle(&[solved[0], solved[2]], &narrowed([rx(0.0), rx(100.0)])),
            1e-3,
            kernels,
        );
    }
}

/// The reference bisects the Lagrange multiplier, with each axis clamped to its stops.
#[test]
fn the_nearest_projection_between_stops_matches_a_bisection() {
    let mut random = Random(33);
    for _ in 0..300 {
        let mut model = random_model(&mut random);
        model.radius = model.radius.max(0.05);
        let reach = deviations(&model) * f64::from(model.radius);
        let mut stops =
            || reach.to_array().map(|reach| (reach * random.uniform(0.05, 1.1)).min(0.5) as f32);
        (model.low_stops, model.high_stops) = (stops().map(|size| -size), stops());
        let [low, high] =
            [model.low_stops, model.high_stops].map(|s| DVec3::from(s.map(f64::from)));
        let models = JointModels::new(&[model]).unwrap();
        let poses = narrowed((0..16).map(|_| random.near(wide(model.mean), 2.0)));
        for kernels in &every_backend()[..2] {
            let projected = project(*kernels, &models, &poses, Projection::Nearest, 0.0);
            for (&q, &result) in poses.iter().zip(&projected) {
                let given = tangent(&model, q);
                let point = |multiplier: f64| {
                    (reach * reach * given / (reach * reach + multiplier)).clamp(low, high)
                };
                let (mut least, mut most) = (1e-30f64, 100.0);
                for _ in 0..60 {
                    let middle = (least * most).sqrt();
                    let is_outside = (point(middle) / (reach + 1e-30)).length() > 1.0;
                    *if is_outside { &mut least } else { &mut most } = middle;
                }
                // The play of a locked axis may leave a rotation alone.
                let bound = if result == q { 2e-4 } else { 2e-5 };
                assert_within(tangent(&model, result).distance(point(most)), bound, model);
            }
        }
    }
}

#[test]
fn stops_that_shut_out_the_mean_and_hinges_with_no_axis_are_refused() {
    let mut past_the_mean = JointModel::default();
    (past_the_mean.low_stops[1], past_the_mean.high_stops[1]) = (0.1, 0.2);
    for model in [past_the_mean, JointModel::hinge(Quat::IDENTITY, Vec3::ZERO, 0.0, 1.0)] {
        assert_eq!(failure(JointModels::new(&[model])), (ErrorKind::InvalidParameters, Some(0)));
    }
}

/// Both files hold a hinge about x whose mean is at 30° and whose ellipsoid reaches 80° either way.
/// In layout 2 it has stops at 0° and 100°.
#[test]
fn each_stored_layout_keeps_its_meaning() {
    for (text, ends) in [
        (include_str!("stored/joint_models_1.txt"), [-50.0, 110.0]),
        (include_str!("stored/joint_models_2.txt"), [0.0, 100.0]),
    ] {
        let stored: Vec<f32> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let models = JointModels::from_parameters(&stored).unwrap();
        assert_eq!(models.parameters(), stored);
        for models in [&models, &JointModels::new(&[models.joint(0).unwrap()]).unwrap()] {
            let beyond = narrowed([rx(-70.0), rx(130.0)]);
            let found = project(Kernels::fastest(), models, &beyond, Projection::Nearest, 0.0);
            assert_within(worst_angle(&found, &narrowed(ends.map(rx))), 5e-6, ends);
        }
    }
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn limits_of_the_cmu_clips_fit_the_range_of_every_joint() {
    let is_cmu =
        |path: &std::path::PathBuf| path.parent().is_some_and(|folder| folder.ends_with("cmu"));
    let clips: Vec<_> =
        recorded_clips().into_iter().filter(is_cmu).map(|p| bvh::read(p).unwrap()).collect();
    let (all, mut random) = (Recording::of(&clips), Random(34));
    let joints = all.joints.len();
    let models = fit(&all.rotations, joints);
    assert!(all_inside(&models, &all.rotations));
    let anything = narrowed((0..3000 * joints).map(|_| random.rotation()));
    let allowed = project(Kernels::fastest(), &models, &anything, Projection::Nearest, 0.0);
    let mut widest = 0.0f64;
    for joint in 0..joints {
        let model = models.joint(joint).unwrap();
        let [(low, high), (least, most)] = [&allowed, &all.rotations].map(|poses| {
            let tangents = poses.chunks(joints).map(|pose| tangent(&model, pose[joint]));
            tangents.fold((DVec3::ZERO, DVec3::ZERO), |(low, high), y| (low.min(y), high.max(y)))
        });
        let excess = 2.0 * (least - low).max(high - most).max_element().to_degrees();
        assert_within(excess, 0.02, &all.joints[joint].name);
        widest = widest.max(excess);
    }
    println!("no limit is more than {widest:.3} degrees wider than the recordings");
}
