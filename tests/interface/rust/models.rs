//! The stored models against their stored results, and the rest of `model`.

use super::*;
use quatkern::model::{
    BlendSpace, BlendSpaceInputs, BlendSpaceMethod, BlendSpaceOptions, Eigenpostures, JointModel,
    JointModels, LimitOptions, Projection,
};
use quatkern::{Grid, GridMut};

const FRAMES: usize = 8;
const JOINTS: usize = 4;

/// The numbers in a file of `tests/released/1.0.0/models`.
macro_rules! stored {
    ($name:literal) => {
        include_str!(concat!("../../released/1.0.0/models/", $name, ".txt"))
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect::<Vec<f32>>()
    };
}

fn rotations(numbers: Vec<f32>) -> Vec<Quat> {
    numbers.chunks(4).map(|q| Quat::new(q[0], q[1], q[2], q[3])).collect()
}

/// The grid that `call` writes.
#[track_caller]
fn table<T: Value + quatkern::Stored<T>>(
    rows: usize,
    columns: usize,
    call: impl FnOnce(GridMut<'_, T>) -> Result<()>,
) -> Vec<T> {
    let mut out = vec![T::default(); rows * columns];
    call(GridMut::new(&mut out, columns).unwrap()).unwrap();
    out
}

#[track_caller]
fn assert_poses(found: &[Quat], wanted: &[Quat]) {
    assert_eq!(found.len(), wanted.len());
    found.iter().zip(wanted).for_each(|(&a, &b)| assert_rotation_within(a, b, 1e-4));
}

#[test]
fn stored_joint_models() -> Result<()> {
    let (k, frames) = (kernels(), rotations(stored!("poses")));
    let models = JointModels::from_parameters(&stored!("joint_models"))?;
    let (models, poses) =
        (JointModels::from_parameters(models.parameters())?, Grid::new(&frames, JOINTS)?);
    assert_eq!(models.joint_count(), JOINTS);
    let distances = table(FRAMES, JOINTS, |out| k.mahalanobis_distance(out, &models, poses));
    assert!(near(&distances, &stored!("distances"), 1e-4));
    assert_eq!(table(FRAMES, JOINTS, |out| k.within_limits(out, &models, poses)), [1.0; 32]);

    let tangents = table(FRAMES, JOINTS, |out| k.to_scaled_tangents(out, &models, poses));
    let tangents = Grid::new(&tangents, JOINTS)?;
    assert_poses(
        &table(FRAMES, JOINTS, |out| k.from_scaled_tangents(out, &models, tangents)),
        &frames,
    );
    assert_number(models.joint(3).unwrap().hinge_axis().unwrap().x.abs(), 1.0);
    Ok(())
}

#[test]
fn stored_blend_space() -> Result<()> {
    let (k, frames, numbers) = (kernels(), rotations(stored!("poses")), stored!("inputs"));
    let space = BlendSpace::from_parameters(&stored!("blend_space"))?;
    let space = BlendSpace::from_parameters(space.parameters())?;
    assert_eq!((space.example_count(), space.joint_count()), (FRAMES, JOINTS));
    assert_eq!((space.number_count(), space.rotation_count()), (2, 1));
    let roots = Grid::new(&frames, JOINTS)?.slice_columns(0, 1)?;
    let examples = BlendSpaceInputs::new(Grid::new(&numbers, 2)?, roots);
    use BlendSpaceMethod::*;
    for method in [Slime, Sasquatch, ClampedSasquatch] {
        let mut options = BlendSpaceOptions::from(method);
        (options.tolerance, options.max_steps) = (1e-6, 20);
        let poses =
            table(FRAMES, JOINTS, |out| k.blend_space_poses(out, None, &space, examples, &options));
        assert_poses(&poses, &frames);
    }

    let mut query = BlendSpaceInputs::from(roots.slice_rows(0, 1)?);
    query.numbers = BlendSpaceInputs::from(Grid::<f32>::new(&[0.3f32, 0.6], 2)?).numbers;
    let mut options = BlendSpaceOptions::default();
    let pose = table(1, JOINTS, |out| k.blend_space_poses(out, None, &space, query, &options));
    assert_poses(&pose, &rotations(stored!("blended")));
    options.method = ClampedSasquatch;
    let weights = table(1, FRAMES, |out| k.blend_space_weights(out, &space, query, &options));
    assert!(query.rotations.is_some() && (weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);
    Ok(())
}

#[test]
fn stored_eigenpostures() -> Result<()> {
    let (k, frames) = (kernels(), rotations(stored!("poses")));
    let postures = Eigenpostures::from_parameters(&stored!("eigenpostures"))?;
    let postures = Eigenpostures::from_parameters(postures.parameters())?;
    assert_eq!((postures.joint_count(), postures.component_count()), (JOINTS, 3));
    assert_number(postures.error_curve()[3], 0.101282);
    let poses = Grid::new(&frames, JOINTS)?;
    let coefficients = table(FRAMES, 3, |out| k.encode_postures(out, &postures, poses));
    assert!(near(&coefficients, &stored!("coefficients"), 1e-4));

    let (coefficients, mut wanted) = (Grid::new(&coefficients, 3)?, rotations(stored!("decoded")));
    assert_poses(
        &table(FRAMES, JOINTS, |out| k.decode_postures(out, &postures, coefficients)),
        &wanted,
    );
    // A projection keeps the joint that was left out.
    (0..FRAMES).for_each(|frame| wanted[frame * JOINTS] = frames[frame * JOINTS]);
    assert_poses(&table(FRAMES, JOINTS, |out| k.project_postures(out, &postures, poses)), &wanted);
    Ok(())
}

#[test]
fn a_hinge_entered_by_hand() -> Result<()> {
    let hinge = JointModel::hinge(Quat::IDENTITY, along_z(1.0), 0.2, 1.0);
    let JointModel { mean, axes, deviations, radius, lock_threshold, play, .. } = hinge;
    assert_eq!(JointModel::new(mean, axes, deviations, radius), hinge);
    assert_eq!((hinge.degrees_of_freedom(), lock_threshold, play), (1, 1e-4, 1e-4));

    let (k, models, turns) = (kernels(), JointModels::new(&[hinge])?, [0.6, 0.8, 1.4].map(turn));
    let [middle, inside, outside] = turns.each_ref().map(Grid::<Quat>::shared);
    assert_number(table(1, 1, |out| k.mahalanobis_between(out, &models, middle, inside))[0], 1.0);
    assert_number(table(1, 1, |out| k.joint_density(out, &models, inside))[0], (-0.5f32).exp());
    let pulled = table(1, 1, |out| k.pull_to_means(out, &models, outside, Grid::shared(&0.25)));
    assert_rotation(pulled[0], turn(1.2));
    let mut options = LimitOptions::default();
    (options.projection, options.softness) = (Projection::Nearest, 0.0);
    assert_poses(
        &table(1, 1, |out| k.project_to_limits(out, &models, outside, &options)),
        &[turn(1.0)],
    );

    let sampled = table(9, 1, |out| k.random_poses(out, &models, 7, 0));
    let sampled = Grid::new(&sampled, 1)?;
    assert_eq!(table(9, 1, |out| k.within_limits(out, &models, sampled)), [1.0; 9]);
    assert_rotation(
        table(1, 1, |out| k.random_motion(out, &models, turns[1], 0.0, 7))[0],
        turns[1],
    );
    let mut pair = [Quat::IDENTITY; 2];
    k.random_rotations(&mut pair, 7, 0)?;
    assert!(pair[0] != pair[1] && pair[1] == one(|out| k.random_rotations(out, 7, 1)));
    Ok(())
}

const _: () = {
    assert!(JointModels::MAX_JOINTS >= 32_768 && Eigenpostures::MAX_JOINTS >= 256);
    assert!(BlendSpace::MAX_EXAMPLES >= 1024 && BlendSpace::MAX_DIMENSIONS >= 256);
    assert!(BlendSpace::MAX_JOINTS >= 4096);
};

/// The fits that made the stored models.
#[cfg(feature = "fit")]
#[test]
fn fits() -> Result<()> {
    use quatkern::model::{BlendSpaceFitOptions, EigenpostureFitOptions, JointFitOptions};
    let (k, frames, numbers) = (kernels(), rotations(stored!("poses")), stored!("inputs"));
    let poses = Grid::new(&frames, JOINTS)?;

    let mut options = JointFitOptions::default();
    options.lock_threshold = 1e-4;
    let models = JointModels::fit(poses, &options)?;
    let distances = table(FRAMES, JOINTS, |out| k.mahalanobis_distance(out, &models, poses));
    assert!(near(&distances, &stored!("distances"), 1e-3));

    let mut options = BlendSpaceFitOptions::default();
    (options.width, options.smoothing) = (0.0, 0.0);
    let inputs = BlendSpaceInputs::new(Grid::new(&numbers, 2)?, poses.slice_columns(0, 1)?);
    let (space, options) = (BlendSpace::fit(inputs, poses, &options)?, Default::default());
    assert_poses(
        &table(FRAMES, JOINTS, |out| k.blend_space_poses(out, None, &space, inputs, &options)),
        &frames,
    );

    let mut options = EigenpostureFitOptions::default();
    (options.max_components, options.target_error, options.left_out) = (3, 0.0, &[0]);
    assert_number(Eigenpostures::fit(poses, &options)?.error_curve()[3], 0.101282);
    Ok(())
}
