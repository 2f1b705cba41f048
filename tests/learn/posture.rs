//! Eigenpostures.

use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, every_backend};
use crate::{failure, grid, is_nan, narrowed, worst_angle, written};
use glam::{DQuat, DVec3};
use quatkern::model::{EigenpostureFitOptions, Eigenpostures};
use quatkern::{ErrorKind, Kernels, Quat};

const JOINTS: usize = 10;
const FRAMES: usize = 300;

pub fn fit<'a>(
    poses: &[Quat],
    joints: usize,
    choose: impl FnOnce(&mut EigenpostureFitOptions<'a>),
) -> Eigenpostures {
    let mut options = EigenpostureFitOptions::default();
    choose(&mut options);
    Eigenpostures::fit(grid(poses, joints), &options).unwrap()
}

pub fn project(kernels: Kernels, postures: &Eigenpostures, poses: &[Quat]) -> Vec<Quat> {
    let joints = postures.joint_count();
    written(poses.len() / joints, joints, |out| {
        kernels.project_postures(out, postures, grid(poses, joints))
    })
}

/// Three skewed causes move all the joints, with a little noise.
fn coupled_poses() -> Vec<Quat> {
    let mut random = Random(12);
    let joints: Vec<(DQuat, [DVec3; 3])> = (0..JOINTS)
        .map(|_| (random.rotation(), [0.9, 0.4, 0.2].map(|size| random.direction() * size)))
        .collect();
    let mut poses = Vec::new();
    for _ in 0..FRAMES {
        let causes = [(); 3].map(|()| random.uniform(0.0, 1.0).powi(4));
        for (rest, effects) in &joints {
            let turn: DVec3 =
                effects.iter().zip(causes).map(|(effect, cause)| *effect * cause).sum();
            poses.push(*rest * exp(turn + random.direction() * 0.005) * random.sign());
        }
    }
    narrowed(poses)
}

#[test]
fn all_components_return_skewed_data_and_any_other_pose() {
    let poses = coupled_poses();
    let postures = fit(&poses, JOINTS, |_| {});
    assert_eq!(postures.component_count(), 3 * JOINTS);
    let mut random = Random(13);
    let others = narrowed((0..20 * JOINTS).map(|_| random.rotation()));
    for kernels in every_backend() {
        for poses in [&poses, &others] {
            let back = project(kernels, &postures, poses);
            assert_within(worst_angle(&back, poses), 1e-5, kernels);
            assert!(back.iter().zip(poses).all(|(&a, &b)| wide(a).dot(wide(b)) > 0.0));
        }
    }
}

#[test]
fn coefficients_are_uncorrelated_and_their_variances_are_the_error_curve() {
    let poses = coupled_poses();
    let postures = fit(&poses, JOINTS, |options| options.max_components = 5);
    let curve: Vec<f64> =
        postures.error_curve().iter().map(|&error| f64::from(error).powi(2)).collect();
    for kernels in every_backend() {
        let code =
            written(FRAMES, 5, |out| kernels.encode_postures(out, &postures, grid(&poses, JOINTS)));
        for (a, b) in (0..5).flat_map(|a| (0..5).map(move |b| (a, b))) {
            let product =
                code.chunks(5).map(|c| f64::from(c[a] * c[b])).sum::<f64>() / FRAMES as f64;
            let expected = if a == b { (curve[a] - curve[a + 1]) * JOINTS as f64 } else { 0.0 };
            assert_within((product - expected).abs(), 1e-6, (a, b));
        }
        let decoded =
            written(FRAMES, JOINTS, |out| kernels.decode_postures(out, &postures, grid(&code, 5)));
        assert_within(worst_angle(&decoded, &project(kernels, &postures, &poses)), 1e-7, kernels);
    }
}

#[test]
fn the_error_curve_is_the_distance_that_projection_leaves() {
    let poses = coupled_poses();
    for components in [0, 1, 2, 3, 20] {
        let postures = fit(&poses, JOINTS, |options| options.max_components = components);
        let back = project(Kernels::fastest(), &postures, &poses);
        let squares =
            back.iter().zip(&poses).map(|(&a, &b)| log_between(wide(a), wide(b)).length_squared());
        let ratio = (squares.sum::<f64>() / poses.len() as f64).sqrt()
            / f64::from(postures.error_curve()[components]);
        assert!((0.97..1.0001).contains(&ratio), "{components}: {ratio}");
        let none = vec![0.0f32; components];
        written(1, JOINTS, |out| {
            Kernels::fastest().decode_postures(out, &postures, quatkern::Grid::shared(&none))
        });
    }
}

#[test]
fn a_target_error_keeps_the_fewest_components_that_meet_it() {
    let postures = fit(&coupled_poses(), JOINTS, |options| options.target_error = 0.01);
    let curve = postures.error_curve();
    assert_eq!(
        (postures.component_count(), curve.len(), curve[3 * JOINTS]),
        (3, 3 * JOINTS + 1, 0.0)
    );
    assert!(curve[3] <= 0.01 && curve[2] > 0.01 && curve.is_sorted_by(|a, b| a >= b));
}

#[test]
fn a_joint_that_is_left_out_has_no_say_and_is_copied() {
    let (mut poses, mut random) = (coupled_poses(), Random(14));
    poses.iter_mut().step_by(JOINTS).for_each(|root| *root = narrow(random.rotation()));
    let postures =
        fit(&poses, JOINTS, |options| (options.left_out, options.target_error) = (&[0], 0.01));
    assert_eq!(postures.component_count(), 3);
    poses[JOINTS].x = f32::NAN;
    poses[2 * JOINTS + 4].x = f32::NAN;
    let back = project(Kernels::fastest(), &postures, &poses);
    assert_eq!((back[0], back[2 * JOINTS]), (poses[0], poses[2 * JOINTS]));
    assert_within(
        worst_angle(&back[JOINTS + 1..2 * JOINTS], &poses[JOINTS + 1..2 * JOINTS]),
        0.1,
        "beside a NaN",
    );
    assert!(
        back[2 * JOINTS + 1..3 * JOINTS].iter().all(|&q| is_nan(q))
            && !is_nan(back[3 * JOINTS + 1])
    );
}

#[test]
fn still_frames_and_fewer_frames_than_dimensions_are_fine() {
    for poses in [&[Quat::IDENTITY; 2 * JOINTS], &coupled_poses()[..2 * JOINTS]] {
        assert_within(
            worst_angle(&project(Kernels::fastest(), &fit(poses, JOINTS, |_| {}), poses), poses),
            1e-5,
            "two frames",
        );
    }
}

#[test]
fn bad_frames_get_specific_errors() {
    let fit = |poses: &[Quat], joints, left_out| {
        let mut options = EigenpostureFitOptions::default();
        options.left_out = left_out;
        failure(Eigenpostures::fit(grid(poses, joints), &options))
    };
    let mut poses = vec![Quat::IDENTITY; 2 * 257];
    assert_eq!(fit(&poses[..3], 3, &[]), (ErrorKind::TooFewSamples, None));
    assert_eq!(fit(&poses, 257, &[]), (ErrorKind::TooManyJoints, None));
    assert_eq!(fit(&poses, 2, &[2]), (ErrorKind::IndexOutOfRange, Some(2)));
    assert_eq!(fit(&poses, 2, &[0, 1]), (ErrorKind::Empty, None));
    poses[9].w = f32::NAN;
    assert_eq!(fit(&poses, 2, &[]), (ErrorKind::NonFinite, Some(4)));
}
