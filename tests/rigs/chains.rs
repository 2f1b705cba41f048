//! Chain IK.

use crate::rig::*;
use quatkern::ik::{Chain, ChainGoals, ChainOptions, ExpressiveOptions, Sweep};
use quatkern::model::{JointModel, JointModels};

const CHAIN: [usize; 4] = [3, 4, 5, 6];
const TIP: usize = 6;

fn chain_of(crowd: &Crowd) -> Chain {
    Chain::new(&crowd.skeleton, CHAIN[0], TIP, &Default::default()).unwrap()
}

/// The crowd after the solve, and each drawn tip's distance from its goal, which the residual must
/// never be below.
fn solved(
    kernels: Kernels,
    crowd: &Crowd,
    goals: ChainGoals<'_>,
    options: &ExpressiveOptions<'_>,
) -> (Crowd, Vec<f64>) {
    let (mut after, mut residuals) = (crowd.clone(), vec![0.0f32; CHARACTERS]);
    let (poses, out) =
        (PosesMut::new(&mut after.poses, JOINTS).unwrap(), Some((&mut residuals).into()));
    kernels
        .solve_expressive(
            poses.rotations,
            out,
            None,
            &chain_of(crowd),
            poses.into(),
            goals,
            options,
        )
        .unwrap();
    let miss = |(row, tip)| wide_vector(tip).distance(wide_vector(goals.targets.get(row).unwrap()));
    let misses: Vec<_> = after.positions(TIP).into_iter().enumerate().map(miss).collect();
    for (&miss, &residual) in misses.iter().zip(&residuals) {
        assert_within(miss - f64::from(residual), 2e-5, "the residual");
    }
    (after, misses)
}

fn reached(misses: &[f64]) -> usize {
    misses.iter().filter(|&&miss| miss < 1.5e-3).count()
}

fn limits() -> JointModels {
    let ball = JointModel::new(Quat::IDENTITY, narrow(rx(30.0)), [0.35, 0.25, 0.2], 2.0);
    let hinge = JointModel::hinge(Quat::IDENTITY, Vec3::new(1.0, 2.0, 3.0), -1.0, 3.0);
    JointModels::new(&[ball, ball, hinge, ball]).unwrap()
}

fn rotations_of(crowd: &Crowd) -> Vec<Quat> {
    crowd.poses.chunks(JOINTS).flat_map(|pose| CHAIN.map(|joint| pose[joint].rotation)).collect()
}

fn within(models: &JointModels, crowd: &Crowd, seed: u64) -> Crowd {
    let mut samples = rotations_of(crowd);
    Kernels::reproducible()
        .random_poses(GridMut::new(&mut samples, 4).unwrap(), models, seed, 0)
        .unwrap();
    let mut samples = samples.into_iter();
    crowd.turned(&CHAIN, |_| wide(samples.next().unwrap()))
}

fn assert_allowed(models: &JointModels, crowd: &Crowd) {
    let (rotations, mut inside) = (rotations_of(crowd), [0.0f32; 4 * CHARACTERS]);
    let (out, poses) = (GridMut::new(&mut inside, 4).unwrap(), Grid::new(&rotations, 4).unwrap());
    Kernels::reproducible().within_limits(out, models, poses).unwrap();
    assert_eq!(inside, [1.0; _]);
}

#[test]
fn the_drawn_tip_meets_its_goal_and_its_orientation() {
    for_crowds(4, |kernels, crowd, random| {
        let crowd = crowd.without_roots();
        let wanted = crowd.turned(&CHAIN, |q| random.near(q, 1.0));
        let mut model = wanted.poses.clone();
        let out = PosesMut::new(&mut model, JOINTS).unwrap();
        kernels
            .local_to_model(
                out,
                &crowd.skeleton,
                wanted.view(),
                &Default::default(),
                &mut scratch(),
            )
            .unwrap();
        let orientations: Vec<_> = model.chunks(JOINTS).map(|pose| pose[TIP].rotation).collect();
        let targets = wanted.positions(TIP);
        for sweep in [Sweep::BaseToTip, Sweep::TipToBase] {
            let mut options = ChainOptions::default();
            options.sweep = sweep;
            assert_eq!(
                reached(&solved(kernels, &crowd, (&targets).into(), &options.into()).1),
                CHARACTERS
            );
            let goals = ChainGoals::from(&targets).with_orientations(&orientations);
            let after = solved(kernels, &crowd, goals, &options.into()).0;
            for row in 0..CHARACTERS {
                assert_within(
                    matrix_error(after.drawn(row)[TIP], wanted.drawn(row)[TIP], 300.0),
                    5e-6,
                    row,
                );
            }
        }
    });
}

#[test]
fn limits_hold_for_the_rotations_as_they_are_stored() {
    let models = limits();
    for_crowds(3, |kernels, crowd, _| {
        let crowd = within(&models, &crowd.without_roots(), 1);
        let (targets, options) =
            (within(&models, &crowd, 2).positions(TIP), ChainOptions::from(&models));
        let (after, misses) = solved(kernels, &crowd, (&targets).into(), &options.into());
        assert_allowed(&models, &after);
        assert!(reached(&misses) >= CHARACTERS - 2, "{misses:?}");
    });
}

#[test]
fn effectors_are_in_the_mirrored_frame_of_the_base() {
    for_crowds(3, |kernels, crowd, _| {
        let (crowd, mut effectors) = (crowd.without_roots(), [Vec3::ZERO; CHARACTERS]);
        kernels.chain_effectors(&mut effectors, &chain_of(&crowd), crowd.view()).unwrap();
        for (row, effector) in effectors.into_iter().enumerate() {
            let model = crowd.drawn(row);
            let axes = DMat3::from_mat4(model[2]) / model[2].x_axis.length();
            let truth = axes.transpose() * (position(model[TIP]) - position(model[CHAIN[0]]));
            assert_within(wide_vector(effector).distance(truth), 2e-6, row);
        }
    });
}

#[cfg(feature = "fit")]
#[test]
fn a_style_learned_on_one_side_serves_its_mirror_image() {
    use quatkern::model::{BlendSpace, Eigenpostures};
    let (models, kernels) = (limits(), Kernels::reproducible());
    let mut crowd = Crowd::new(&mut Random(5)).without_roots();
    crowd.poses = crowd.poses[..JOINTS].repeat(CHARACTERS);
    let (examples, mut effectors) = (within(&models, &crowd, 1), [Vec3::ZERO; CHARACTERS]);
    kernels.chain_effectors(&mut effectors, &chain_of(&crowd), examples.view()).unwrap();
    let inputs = Grid::new(bytemuck::cast_slice::<_, f32>(&effectors), 3).unwrap();
    let space =
        BlendSpace::fit(inputs.into(), examples.view().rotations, &Default::default()).unwrap();
    let postures = Eigenpostures::fit(examples.view().rotations, &Default::default()).unwrap();
    let mut options = ExpressiveOptions::from(ChainOptions::from(&models));
    (options.blend_space, options.postures) = (Some(&space), Some(&postures));
    for _ in 0..2 {
        let targets = within(&models, &crowd, 1).positions(TIP);
        let (after, misses) = solved(kernels, &crowd, (&targets).into(), &options);
        assert_eq!(reached(&misses), CHARACTERS);
        for (found, example) in
            rotations_of(&after).into_iter().zip(rotations_of(&examples)).step_by(2)
        {
            assert_within(angle(wide(found), wide(example)), 1e-3, "an example");
        }
        crowd.poses.iter_mut().step_by(JOINTS).for_each(|node| node.scale.x *= -1.0);
    }
}

#[test]
fn under_shear_the_residual_does_not_hide_a_miss() {
    for_crowds(4, |kernels, crowd, random| {
        let mut crowd = crowd.without_roots();
        crowd.shear(random, TIP);
        let targets = crowd.turned(&CHAIN, |q| random.near(q, 0.5)).positions(TIP);
        let misses = solved(kernels, &crowd, (&targets).into(), &Default::default()).1;
        assert!((CHARACTERS / 2..CHARACTERS).contains(&reached(&misses)), "{misses:?}");
    });
}

fn largest_turn(before: &Crowd, after: &Crowd) -> f64 {
    let pairs = rotations_of(before).into_iter().zip(rotations_of(after));
    worst(pairs.map(|(a, b)| angle(wide(a), wide(b))))
}

#[test]
fn a_cap_stops_a_limited_chain_from_jumping_after_a_miss() {
    let models = limits();
    for_crowds(1, |kernels, crowd, random| {
        let mut crowd = within(&models, &crowd.without_roots(), 1);
        let mut targets = crowd.turned(&CHAIN, |_| random.rotation()).positions(TIP);
        let (mut options, mut uncapped) = (ChainOptions::from(&models), 0.0f64);
        for cap in [0.0, 0.01, 0.1, 0.1, 0.5, 2.0] {
            targets.iter_mut().for_each(|target| target.x += 1e-3);
            options.max_turn = f32::INFINITY;
            let free = solved(kernels, &crowd, (&targets).into(), &options.into()).0;
            options.max_turn = cap;
            let after = solved(kernels, &crowd, (&targets).into(), &options.into()).0;
            assert_within(largest_turn(&crowd, &after), f64::from(cap) + 1e-6, cap);
            assert_allowed(&models, &after);
            (uncapped, crowd) = (uncapped.max(largest_turn(&crowd, &free)), after);
        }
        assert!(uncapped > 2.0, "{uncapped}");
    });
}

#[test]
fn a_capped_chain_gets_there_over_several_calls() {
    for_crowds(1, |kernels, crowd, random| {
        let (mut crowd, mut misses) = (crowd.without_roots(), vec![f64::INFINITY; CHARACTERS]);
        let targets = crowd.turned(&CHAIN, |q| random.near(q, 1.0)).positions(TIP);
        let mut options = ChainOptions::default();
        options.max_turn = 0.2;
        for _ in 0..8 {
            let (after, now) = solved(kernels, &crowd, (&targets).into(), &options.into());
            assert_within(largest_turn(&crowd, &after), 0.200_001, "a call");
            assert!(now.iter().zip(&misses).all(|(now, before)| *now <= before + 1e-5));
            (crowd, misses) = (after, now);
        }
        assert_eq!(reached(&misses), CHARACTERS);
    });
}

#[test]
fn a_cap_must_be_an_angle() {
    let mut crowd = Crowd::new(&mut Random(1));
    let (chain, mut options) = (chain_of(&crowd), ChainOptions::default());
    let poses = PosesMut::new(&mut crowd.poses, JOINTS).unwrap();
    for cap in [-0.1, f32::NAN] {
        options.max_turn = cap;
        let result = Kernels::fastest().solve_chain(
            poses.rotations,
            None,
            None,
            &chain,
            poses.into(),
            (&Vec3::ONE).into(),
            &options,
        );
        assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidOption);
    }
}

/// The solver lends the memory of such a chain's bones to the pull.
#[cfg(feature = "fit")]
#[test]
fn the_longest_chain_is_pulled_in_a_large_skeleton() {
    let (mut random, joints) = (Random(6), 140);
    let (rest, mut options) = (vec![bone(0.1); joints], ExpressiveOptions::default());
    let frames: Vec<_> = (0..3 * joints).map(|_| narrow(random.near(rx(0.0), 0.3))).collect();
    let mut fit = quatkern::model::EigenpostureFitOptions::default();
    let left_out: Vec<_> = (8..joints).collect();
    (fit.max_components, fit.left_out) = (2, &left_out);
    let postures =
        quatkern::model::Eigenpostures::fit(Grid::new(&frames, joints).unwrap(), &fit).unwrap();
    options.postures = Some(&postures);
    let skeleton = line(&rest);
    let chain = Chain::new(&skeleton, 0, Chain::MAX_JOINTS - 1, &Default::default()).unwrap();
    let (targets, mut poses) =
        ([Vec3::new(1.0, 1.0, 0.0), Vec3::new(0.0, -1.0, 1.5)], rest.repeat(2));
    let both = PosesMut::new(&mut poses, joints).unwrap();
    Kernels::fastest()
        .solve_expressive(
            both.rotations,
            None,
            None,
            &chain,
            both.into(),
            (&targets).into(),
            &options,
        )
        .unwrap();
    for (pose, target) in poses.chunks(joints).zip(targets) {
        let tip = position(drawn(&skeleton, Transform::IDENTITY, pose)[Chain::MAX_JOINTS - 1]);
        assert_within(tip.distance(wide_vector(target)), 3.2e-3, target);
    }
}
