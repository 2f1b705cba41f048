//! Chain IK.

use crate::joint::{PROJECTIONS, all_inside, random_model};
use crate::support::random::Random;
use crate::support::reference::*;
use crate::support::{assert_within, bits, every_backend, reproducible_backends, worst};
use crate::{failure, grid, is_nan, narrowed, worst_angle, written};
use glam::{DQuat, DVec3};
use quatkern::ik::{Chain, ChainBuildOptions, ChainGoals, ChainOptions, Sweep};
use quatkern::model::{JointModel, JointModels};
use quatkern::skeleton::{Poses, Skeleton, Transform};
use quatkern::{ErrorKind, Grid, Kernels, Quat, Vec3};

const SWEEPS: [Sweep; 2] = [Sweep::BaseToTip, Sweep::TipToBase];
const X: Vec3 = Vec3::new(1.0, 0.0, 0.0);
const Y: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const Z: Vec3 = Vec3::new(0.0, 0.0, 1.0);

/// A skeleton without branches, whose chain runs from some joint to the last.
pub struct Rig {
    rest: Vec<Transform>,
    effector: Vec3,
    pub skeleton: Skeleton,
    pub chain: Chain,
}

struct Answer {
    rotations: Vec<Quat>,
    residuals: Vec<f32>,
    angles: Vec<f32>,
}

impl Answer {
    fn share_within(&self, distance: f32) -> f64 {
        self.residuals.iter().filter(|&&miss| miss <= distance).count() as f64
            / self.residuals.len() as f64
    }
}

impl Rig {
    fn new(rest: Vec<Transform>, base: usize, effector: Vec3, stiffness: &[f32]) -> Self {
        let parents: Vec<_> = (0..rest.len()).map(|joint| joint.checked_sub(1)).collect();
        let (skeleton, mut settings) =
            (Skeleton::new(&parents, &rest).unwrap(), ChainBuildOptions::default());
        (settings.effector, settings.stiffness) = (effector, stiffness);
        let chain = Chain::new(&skeleton, base, rest.len() - 1, &settings).unwrap();
        Self { rest, effector, skeleton, chain }
    }

    /// Bones of length 1 along x, from the origin.
    pub fn straight(joints: usize, stiffness: &[f32]) -> Self {
        let mut rest = vec![Transform::new(Quat::IDENTITY, X); joints];
        rest[0] = Transform::IDENTITY;
        Self::new(rest, 0, X, stiffness)
    }

    /// Each joint in model space, and then the effector with the tip's rotation.
    fn places(&self, pose: &[Quat]) -> Vec<(DQuat, DVec3)> {
        let (mut turn, mut origin, mut scale) = (DQuat::IDENTITY, DVec3::ZERO, DVec3::ONE);
        let end = Transform::new(Quat::IDENTITY, self.effector);
        let joints = self.rest.iter().chain([&end]).zip(pose.iter().chain([&Quat::IDENTITY]));
        let place = |(rest, &q): (&Transform, &Quat)| {
            origin += turn * (scale * wide_vector(rest.translation));
            (turn, scale) = (turn * wide(q).normalize(), scale * wide_vector(rest.scale));
            (turn, origin)
        };
        joints.map(place).collect()
    }

    /// Where matrices put it, which differs under shear.
    fn drawn_effector(&self, pose: &[Quat]) -> DVec3 {
        self.rest.iter().zip(pose).rfold(wide_vector(self.effector), |point, (rest, &q)| {
            wide_vector(rest.translation) + wide(q).normalize() * (wide_vector(rest.scale) * point)
        })
    }

    fn ends(&self, poses: &[Quat]) -> (Vec<Quat>, Vec<Vec3>) {
        let end = |pose| self.places(pose)[self.rest.len()];
        poses.chunks(self.rest.len()).map(end).map(|(q, p)| (narrow(q), narrow_vector(p))).unzip()
    }

    /// From one pose for all. The residuals are checked against forward kinematics in `f64`.
    fn solve(
        &self,
        kernels: Kernels,
        start: &[Quat],
        goals: ChainGoals<'_>,
        options: &ChainOptions<'_>,
    ) -> Answer {
        let (count, joints) = (goals.targets.count().unwrap_or(1), self.rest.len());
        let (mut rotations, mut residuals, mut angles) =
            (start.repeat(count), vec![0.0f32; count], vec![0.0f32; count]);
        let out = quatkern::GridMut::new(&mut rotations, joints).unwrap();
        let poses = Poses { rotations: out.into(), ..Poses::shared(&self.rest) };
        kernels
            .solve_chain(
                out,
                Some((&mut residuals).into()),
                Some((&mut angles).into()),
                &self.chain,
                poses,
                goals,
                options,
            )
            .unwrap();
        let (turns, ends) = self.ends(&rotations);
        for row in (0..count).filter(|&row| !residuals[row].is_nan()) {
            let goal = wide_vector(goals.targets.get(row).unwrap());
            let drawn = self.drawn_effector(&rotations[row * joints..]);
            let miss = wide_vector(ends[row]).distance(goal).max(drawn.distance(goal));
            assert_within(
                (f64::from(residuals[row]) - miss).abs(),
                3e-6 * (joints as f64 + miss),
                "residual",
            );
            let askew = goals
                .orientations
                .map_or(0.0, |all| angle(wide(turns[row]), wide(all.get(row).unwrap())));
            assert_within((f64::from(angles[row]) - askew).abs(), 3e-6, "angle");
            assert!(
                rotations[row * joints..][..joints]
                    .iter()
                    .all(|&q| (wide(q).length() - 1.0).abs() < 1e-6)
            );
        }
        Answer { rotations, residuals, angles }
    }
}

fn options<'a>(choose: impl FnOnce(&mut ChainOptions<'a>)) -> ChainOptions<'a> {
    let mut options = ChainOptions::default();
    choose(&mut options);
    options
}

fn sample(models: &JointModels, count: usize) -> Vec<Quat> {
    written(count, models.joint_count(), |out| {
        Kernels::reproducible().random_poses(out, models, 1, 0)
    })
}

/// A shoulder, a hinged elbow and two more joints.
pub fn arm_limits() -> JointModels {
    let ball = |deviations| JointModel::new(Quat::IDENTITY, Quat::IDENTITY, deviations, 2.0);
    let elbow = JointModel::hinge(Quat::IDENTITY, Z, 0.0, 2.5);
    JointModels::new(&[ball([0.2, 0.4, 0.3]), elbow, ball([0.3, 0.1, 0.15]), ball([0.0, 0.1, 0.2])])
        .unwrap()
}

#[test]
fn a_joint_turns_towards_its_goal_by_its_share() {
    let goal = narrow_vector(rz(30.0) * DVec3::X);
    for (stiffness, degrees) in [(0.0, 30.0), (0.75, 7.5), (1.0, 0.0)] {
        for kernels in every_backend() {
            let once = options(|o| o.max_sweeps = 1);
            let answer = Rig::straight(1, &[stiffness]).solve(
                kernels,
                &[Quat::IDENTITY],
                (&goal).into(),
                &once,
            );
            assert_within(worst_angle(&answer.rotations, &[narrow(rz(degrees))]), 1e-6, stiffness);
        }
    }
}

#[test]
fn a_sweep_in_either_direction_matches_the_formula_under_scaled_ancestors() {
    let (mut random, stiffness) = (Random(15), [0.5, 0.0, 0.2, 0.0]);
    let mut rest: Vec<_> =
        (0..6).map(|_| Transform::new(Quat::IDENTITY, narrow_vector(random.direction()))).collect();
    (rest[0].scale, rest[3].scale) = (Vec3::new(0.5, 0.7, 0.9), Vec3::new(1.5, 1.0, 1.2));
    let (rig, start) =
        (Rig::new(rest, 2, Y, &stiffness), narrowed((0..6).map(|_| random.rotation())));
    let base = rig.places(&start)[2].1;
    let goals: Vec<Vec3> =
        (0..20).map(|_| narrow_vector(base + random.direction() * 2.0)).collect();
    for (sweep, order) in SWEEPS.into_iter().zip([[2, 3, 4, 5], [5, 4, 3, 2]]) {
        let mut expected = start.repeat(20);
        for (pose, &goal) in expected.chunks_mut(6).zip(&goals) {
            for joint in order {
                let places = rig.places(pose);
                let local = |point: DVec3| {
                    (places[joint].0.inverse() * (point - places[joint].1)).normalize()
                };
                let turn = DQuat::from_rotation_arc(local(places[6].1), local(wide_vector(goal)));
                pose[joint] = narrow(
                    wide(pose[joint]) * exp(log(turn) * f64::from(1.0 - stiffness[joint - 2])),
                );
            }
        }
        for kernels in every_backend() {
            let answer = rig.solve(
                kernels,
                &start,
                (&goals).into(),
                &options(|o| (o.sweep, o.max_sweeps) = (sweep, 1)),
            );
            assert_within(worst_angle(&answer.rotations, &expected), 2e-5, (kernels, sweep));
        }
    }
}

#[test]
fn unconstrained_chains_reach_99_percent_of_reachable_goals() {
    let mut random = Random(16);
    for joints in [2, 3, 4, 8, 32] {
        let rig = Rig::straight(joints, &[]);
        // Nearly straight poses are the slowest to find, the more so the longer the chain.
        for bend in [if joints <= 8 { 0.1 } else { 1.0 }, 0.5, 3.2] {
            let turn = |i| {
                if i % joints == 0 { random.rotation() } else { random.near(DQuat::IDENTITY, bend) }
            };
            let goals = rig.ends(&narrowed((0..400 * joints).map(turn))).1;
            for sweep in SWEEPS {
                let answer = rig.solve(
                    Kernels::fastest(),
                    &vec![Quat::IDENTITY; joints],
                    (&goals).into(),
                    &options(|o| o.sweep = sweep),
                );
                let share = answer.share_within(1e-3 * joints as f32);
                println!("{joints} joints, bent {bend}, {sweep:?}: {share}");
                assert!(share >= 0.99, "{joints} joints, bent {bend}, {sweep:?}: {share}");
            }
        }
    }
}

#[test]
fn a_straight_chain_finds_goals_on_its_own_line() {
    let goals = [1.5, 1.0, 0.0, -1.0, -3.0].map(|x| Vec3::new(x, 0.0, 0.0));
    for sweep in SWEEPS {
        let answer = Rig::straight(3, &[]).solve(
            Kernels::fastest(),
            &[Quat::IDENTITY; 3],
            (&goals).into(),
            &options(|o| o.sweep = sweep),
        );
        assert_eq!(answer.share_within(3e-3), 1.0, "{sweep:?}: {:?}", answer.residuals);
    }
}

#[test]
fn a_chain_stretches_towards_a_goal_out_of_reach() {
    let goals = [4.0, 50.0, 1e6, 1e30].map(|y| Vec3::new(0.0, y, 0.0));
    let (rig, start) = (Rig::straight(3, &[]), narrowed([rx(10.0), ry(50.0), rz(-60.0)]));
    for sweep in SWEEPS {
        let answer =
            rig.solve(Kernels::fastest(), &start, (&goals).into(), &options(|o| o.sweep = sweep));
        assert!(rig.ends(&answer.rotations).1.iter().all(|end| end.y > 2.996), "{sweep:?}");
    }
}

#[test]
fn a_chain_at_its_goal_or_of_no_length_stays_as_it_is() {
    let (rig, start) = (Rig::straight(3, &[]), narrowed([rx(10.0), ry(50.0), -rz(-60.0)]));
    let answer =
        rig.solve(Kernels::fastest(), &start, (&rig.ends(&start).1).into(), &Default::default());
    assert_eq!(answer.rotations, start);
    let point = Rig::new(vec![Transform::IDENTITY; 3], 0, Vec3::ZERO, &[]);
    let answer = point.solve(Kernels::fastest(), &start, (&Y).into(), &Default::default());
    assert_eq!(answer.rotations, start);
}

#[test]
fn a_hinge_takes_its_best_angle_in_one_step() {
    let models = JointModels::new(&[JointModel::hinge(Quat::IDENTITY, Z, -2.0, 2.0)]).unwrap();
    for out_of_plane in [0.0, 45.0, 80.0] {
        let effector = ry(-out_of_plane) * DVec3::X;
        let rig = Rig::new(vec![Transform::IDENTITY], 0, narrow_vector(effector), &[]);
        let once = options(|o| (o.models, o.max_sweeps) = (Some(&models), 1));
        let answer = rig.solve(
            Kernels::fastest(),
            &[Quat::IDENTITY],
            (&narrow_vector(rz(60.0) * effector)).into(),
            &once,
        );
        assert_within(worst_angle(&answer.rotations, &[narrow(rz(60.0))]), 1e-5, out_of_plane);
    }
}

#[test]
fn limited_chains_reach_goals_that_their_limits_allow() {
    let hinges =
        JointModels::new(&[Z, Y, Z].map(|axis| JointModel::hinge(Quat::IDENTITY, axis, -2.0, 2.0)))
            .unwrap();
    for models in [hinges, arm_limits()] {
        let (joints, poses) = (models.joint_count(), sample(&models, 500));
        let rig = Rig::straight(joints, &[]);
        for (sweep, projection) in SWEEPS.into_iter().flat_map(|s| PROJECTIONS.map(|p| (s, p))) {
            let limited =
                options(|o| (o.models, o.sweep, o.projection) = (Some(&models), sweep, projection));
            let answer = rig.solve(
                Kernels::fastest(),
                &vec![Quat::IDENTITY; joints],
                (&rig.ends(&poses).1).into(),
                &limited,
            );
            let share = answer.share_within(1e-3 * joints as f32);
            println!("{joints} limited joints, {sweep:?}, {projection:?}: {share}");
            assert!(
                share >= 0.95 && all_inside(&models, &answer.rotations),
                "{joints} {sweep:?} {projection:?}: {share}"
            );
        }
    }
}

#[test]
fn limited_chains_never_leave_any_limits() {
    let (mut random, rig) = (Random(17), Rig::straight(4, &[0.0, 0.5, 1.0, 0.0]));
    for trial in 0..40 {
        let models = JointModels::new(&[(); 4].map(|()| random_model(&mut random))).unwrap();
        let (start, turns) = (
            narrowed([(); 4].map(|()| random.rotation())),
            narrowed([(); 12].map(|()| random.rotation())),
        );
        let positions =
            [(); 12].map(|()| narrow_vector(random.direction() * random.uniform(0.0, 5.0)));
        let goals = ChainGoals::from(&positions);
        let goals = if trial % 3 == 0 { goals.with_orientations(&turns) } else { goals };
        let limited = options(|o| {
            (o.models, o.sweep, o.projection) =
                (Some(&models), SWEEPS[trial % 2], PROJECTIONS[trial / 2 % 2]);
            o.pull = (trial % 5) as f32 * 0.2;
        });
        assert!(all_inside(
            &models,
            &rig.solve(every_backend()[trial % 5], &start, goals, &limited).rotations
        ));
    }
}

#[test]
fn the_tip_meets_a_goal_orientation() {
    let (mut random, rig) = (Random(18), Rig::straight(4, &[]));
    let (turns, positions) =
        rig.ends(&narrowed((0..800).map(|_| random.near(DQuat::IDENTITY, 2.0))));
    for sweep in SWEEPS {
        let goals = ChainGoals::from(&positions).with_orientations(&turns);
        let answer = rig.solve(
            Kernels::fastest(),
            &[Quat::IDENTITY; 4],
            goals,
            &options(|o| o.sweep = sweep),
        );
        assert!(answer.share_within(4e-3) >= 0.99);
        assert_within(worst(answer.angles.into_iter().map(f64::from)), 2e-6, sweep);
    }
}

#[test]
fn the_pull_finds_poses_nearer_the_means() {
    let (rig, models) = (Rig::straight(4, &[]), arm_limits());
    let (start, goals) =
        (narrowed([rx(120.0), ry(70.0), rz(-80.0), ry(-90.0)]), rig.ends(&sample(&models, 200)).1);
    let [free, pulled] = [0.0, 0.5].map(|pull| {
        let pulling = options(|o| (o.models, o.limits, o.pull) = (Some(&models), false, pull));
        let answer = rig.solve(Kernels::fastest(), &start, (&goals).into(), &pulling);
        assert!(answer.share_within(4e-3) >= 0.99);
        let from_mean =
            |(i, &q): (usize, &Quat)| angle(wide(q), wide(models.joint(i % 4).unwrap().mean));
        answer.rotations.iter().enumerate().map(from_mean).sum::<f64>()
    });
    assert!(pulled < 0.5 * free, "{pulled} {free}");
}

#[test]
fn a_character_depends_on_neither_its_neighbours_nor_the_back_end() {
    let (mut random, rig, models) =
        (Random(19), Rig::straight(4, &[0.3, 0.0, 0.0, 0.0]), arm_limits());
    let mut goals = [(); 37].map(|()| narrow_vector(random.direction() * random.uniform(0.0, 5.0)));
    (goals[3].x, goals[20].z) = (f32::NAN, f32::INFINITY);
    for options in [ChainOptions::default(), options(|o| (o.models, o.pull) = (Some(&models), 0.2))]
    {
        let solve = |kernels, goals: &[Vec3]| {
            rig.solve(kernels, &[Quat::IDENTITY; 4], goals.into(), &options).rotations
        };
        for kernels in every_backend() {
            let together = solve(kernels, &goals);
            let alone: Vec<Quat> = goals.chunks(1).flat_map(|goal| solve(kernels, goal)).collect();
            assert_eq!(bits(&together), bits(&alone));
            assert!(
                together.iter().enumerate().all(|(i, &q)| is_nan(q) == [3, 20].contains(&(i / 4)))
            );
        }
        let all = reproducible_backends().map(|kernels| bits(&solve(kernels, &goals)));
        assert!(all.iter().all(|bits| *bits == all[0]));
    }
}

#[test]
fn effectors_are_relative_to_the_base() {
    let mut random = Random(20);
    let rest =
        (0..5).map(|_| Transform::new(Quat::IDENTITY, narrow_vector(random.direction()))).collect();
    let (rig, pose, mut found) =
        (Rig::new(rest, 2, Y, &[]), narrowed([(); 5].map(|()| random.rotation())), [Vec3::ZERO]);
    let poses = Poses { rotations: Grid::shared(&pose), ..Poses::shared(&rig.rest) };
    Kernels::fastest().chain_effectors(&mut found, &rig.chain, poses).unwrap();
    let places = rig.places(&pose);
    assert_within(
        wide_vector(found[0]).distance(places[1].0.inverse() * (places[5].1 - places[2].1)),
        2e-6,
        "effector",
    );
}

#[test]
fn bad_chains_and_calls_get_specific_errors() {
    let rig = Rig::straight(4, &[]);
    let chain = |skeleton, base, tip| failure(Chain::new(skeleton, base, tip, &Default::default()));
    assert_eq!(chain(&rig.skeleton, 3, 1), (ErrorKind::NotAChain, None));
    assert_eq!(chain(&rig.skeleton, 1, 4), (ErrorKind::IndexOutOfRange, Some(4)));
    let long = Rig::new(vec![Transform::IDENTITY; 33], 1, X, &[]);
    assert_eq!(chain(&long.skeleton, 0, 32), (ErrorKind::TooManyJoints, None));

    let solve = |columns, goals: &[Vec3], options: ChainOptions<'_>| {
        let (mut out, start) = (vec![Quat::new(7.0, 7.0, 7.0, 7.0); columns], [Quat::IDENTITY; 4]);
        let poses = Poses { rotations: grid(&start, 4), ..Poses::shared(&rig.rest) };
        let grid = quatkern::GridMut::new(&mut out, columns).unwrap();
        let kind = failure(Kernels::fastest().solve_chain(
            grid,
            None,
            None,
            &rig.chain,
            poses,
            goals.into(),
            &options,
        ))
        .0;
        assert!(out.iter().all(|q| q.x == 7.0));
        kind
    };
    let three = JointModels::new(&[JointModel::default(); 3]).unwrap();
    assert_eq!(solve(3, &[Y], Default::default()), ErrorKind::JointCountMismatch);
    assert_eq!(solve(4, &[Y], (&three).into()), ErrorKind::JointCountMismatch);
    assert_eq!(solve(4, &[Y, Y], Default::default()), ErrorKind::LengthMismatch);
    assert_eq!(solve(4, &[Y], options(|o| o.max_sweeps = 0)), ErrorKind::InvalidOption);
    assert_eq!(solve(4, &[Y], options(|o| o.pull = 0.5)), ErrorKind::InvalidOption);
}

#[test]
fn models_of_the_chain_alone_act_like_those_of_the_whole_skeleton() {
    let (rig, alone) =
        (Rig::new(vec![Transform::new(Quat::IDENTITY, X); 6], 2, X, &[]), arm_limits());
    let list = (0..6usize)
        .map(|joint| joint.checked_sub(2).and_then(|link| alone.joint(link)).unwrap_or_default());
    let whole = JointModels::new(&list.collect::<Vec<_>>()).unwrap();
    let goals = [Vec3::new(4.0, 2.0, 1.0), Vec3::new(0.0, -1.0, 0.0)];
    let [a, b] = [&alone, &whole].map(|models| {
        rig.solve(Kernels::fastest(), &[Quat::IDENTITY; 6], (&goals).into(), &models.into())
    });
    assert_eq!(a.rotations, b.rotations);
}
