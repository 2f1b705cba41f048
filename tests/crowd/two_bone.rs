use crate::fixtures::*;
use quatkern::ik::{Limb, TwoBoneGoals};

#[derive(Clone, Copy, Debug)]
struct Case {
    middle: DVec3,
    end: DVec3,
    target: DVec3,
    pole: DVec3,
    hinge: DVec3,
    weight: f32,
    softening: f32,
}

#[derive(Debug, PartialEq)]
struct Posed {
    middle: DVec3,
    end: DVec3,
    turns: [DQuat; 2],
    reached: bool,
}

const LEG: Case = Case {
    middle: DVec3::new(0.0, -0.4, 0.3),
    end: DVec3::new(0.0, -0.8, 0.0),
    target: DVec3::new(0.0, -0.6, 0.0),
    pole: DVec3::Z,
    hinge: DVec3::ZERO,
    weight: 1.0,
    softening: 0.0,
};

impl Case {
    /// The first joint is at the origin.
    fn solve(self) -> [Posed; 5] {
        let [middle, end, target, pole, hinge] =
            [self.middle, self.end, self.target, self.pole, self.hinge].map(narrow_vector);
        let all = every_backend().map(|kernels| {
            let (mut upper, mut lower, mut reached) =
                ([Quat::IDENTITY], [Quat::IDENTITY], [9.0f32]);
            let mut goals = TwoBoneGoals::new(&target).with_poles(&pole);
            (goals.weights, goals.softening, goals.reached) =
                ((&self.weight).into(), self.softening, Some((&mut reached).into()));
            kernels
                .two_bone_turns(&mut upper, &mut lower, Vec3::ZERO, middle, end, hinge, &goals)
                .unwrap();
            let turns = [wide(upper[0]), wide(lower[0])];
            turns.iter().for_each(|turn| assert_within((turn.length() - 1.0).abs(), 1e-6, self));
            let middle = turns[0] * self.middle;
            Posed {
                middle,
                end: middle + turns[1] * (self.end - self.middle),
                turns,
                reached: reached[0] == 1.0,
            }
        });
        assert!(all[1..].iter().all(|posed| *posed == all[1]));
        all
    }

    #[track_caller]
    fn expect(self, middle: [f64; 3], end: [f64; 3], reached: bool, bound: f64) {
        for posed in self.solve() {
            assert_within(
                posed.middle.distance(middle.into()) + posed.end.distance(end.into()),
                bound,
                (self, &posed),
            );
            assert_eq!(posed.reached, reached, "{self:?}");
        }
    }
}

#[test]
fn random_limbs_match_the_law_of_cosines() {
    let mut random = Random(17);
    for _ in 0..1500 {
        let size = random.magnitude(1e-5, 1e5);
        let [a, b] = [(); 2].map(|()| size * random.uniform(0.3, 1.0));
        let middle = random.direction() * a;
        let (toward, pole) = (random.direction(), random.direction());
        let distance = (a - b).abs() + 2.0 * a.min(b) * random.uniform(0.02, 0.98);
        let case = Case {
            middle,
            end: middle + random.direction() * b,
            target: toward * distance,
            pole: pole * size,
            ..LEG
        };
        let along = (distance * distance + a * a - b * b) / (2.0 * distance);
        let knee =
            toward * along + pole.reject_from(toward).normalize() * (a * a - along * along).sqrt();
        for posed in case.solve() {
            assert_within(posed.end.distance(case.target) / (a + b), 3e-6, case);
            assert_within(posed.middle.distance(knee) / (a + b), 3e-5, case);
            assert!(posed.reached);
        }
    }
}

#[test]
fn a_target_out_of_reach_is_pointed_at() {
    Case { target: DVec3::new(1.2, -1.6, 0.0), ..LEG }.expect(
        [0.3, -0.4, 0.0],
        [0.6, -0.8, 0.0],
        false,
        1e-6,
    );
    Case { target: DVec3::new(1e30, 0.0, 0.0), ..LEG }.expect(
        [0.5, 0.0, 0.0],
        [1.0, 0.0, 0.0],
        false,
        1e-6,
    );
    let unequal = Case { end: DVec3::new(0.0, -0.6, 0.3), target: DVec3::X * 0.1, ..LEG };
    unequal.expect([0.5, 0.0, 0.0], [0.3, 0.0, 0.0], false, 1e-6);
}

#[test]
fn the_bones_roll_into_the_plane_of_the_pole() {
    for hinge in [DVec3::X, DVec3::ZERO] {
        let case = Case { pole: DVec3::X, hinge, ..LEG };
        case.expect([0.4, -0.3, 0.0], [0.0, -0.6, 0.0], true, 1e-6);
        for turn in case.solve().iter().flat_map(|posed| posed.turns) {
            assert_within((turn * DVec3::X).distance(-DVec3::Z), 1e-6, case);
        }
    }
}

#[test]
fn a_pole_in_line_with_the_target_leaves_the_roll() {
    for pole in [DVec3::Y, -DVec3::Y, DVec3::ZERO] {
        Case { pole, ..LEG }.expect([0.0, -0.3, 0.4], [0.0, -0.6, 0.0], true, 1e-6);
    }
}

#[test]
fn a_straight_or_overstretched_limb_bends_the_right_way() {
    let straight = Case { middle: DVec3::Y * -0.5, end: -DVec3::Y, ..LEG };
    straight.expect([0.0, -0.3, 0.4], [0.0, -0.6, 0.0], true, 1e-6);
    Case { hinge: DVec3::X, pole: DVec3::ZERO, ..straight }.expect(
        [0.0, -0.3, 0.4],
        [0.0, -0.6, 0.0],
        true,
        1e-6,
    );
    assert!(
        Case { pole: DVec3::Y, ..straight }
            .solve()
            .iter()
            .all(|posed| posed.end.distance(LEG.target) < 1e-6)
    );
    let backwards = Case { middle: DVec3::new(0.0, -0.4, -0.3), hinge: DVec3::X, ..LEG };
    assert!(backwards.solve().iter().all(|posed| (posed.turns[0] * DVec3::X).x > 0.999));
}

#[test]
fn a_skew_hinge_still_reaches() {
    let case =
        Case { hinge: DVec3::new(1.0, 0.3, -0.2), target: DVec3::new(0.3, -0.5, 0.1), ..LEG };
    for posed in case.solve() {
        assert_within(posed.end.distance(case.target), 1e-6, case);
        assert_within(
            (posed.turns[0] * case.hinge).distance(posed.turns[1] * case.hinge),
            1e-6,
            case,
        );
    }
}

#[test]
fn zero_length_bones_and_targets_at_the_start_are_finite() {
    let (zero, target) = ([0.0; 3], DVec3::X * 0.8);
    Case { middle: DVec3::ZERO, target, ..LEG }.expect(zero, [0.8, 0.0, 0.0], true, 1e-6);
    Case { middle: LEG.end, target: DVec3::X, ..LEG }.expect(
        [0.8, 0.0, 0.0],
        [0.8, 0.0, 0.0],
        false,
        1e-6,
    );
    for (target, reached) in [(target, false), (DVec3::ZERO, true)] {
        let all = Case { middle: DVec3::ZERO, end: DVec3::ZERO, target, ..LEG }.solve();
        assert!(
            all.iter().all(|posed| posed.turns == [DQuat::IDENTITY; 2] && posed.reached == reached)
        );
    }
    assert!(
        Case { target: DVec3::ZERO, ..LEG }
            .solve()
            .iter()
            .all(|posed| posed.reached && posed.end.length() < 1e-6)
    );
    Case { end: DVec3::ZERO, ..LEG }.expect([0.0, -0.3, 0.4], [0.0, -0.6, 0.0], true, 1e-6);
}

#[test]
fn a_weight_takes_its_share_of_the_turn() {
    let case = Case { target: DVec3::new(0.8, 0.0, 0.0), ..LEG };
    for (weight, degrees) in [(0.0, 0.0), (-1.0, 0.0), (0.5, 45.0), (1.0, 90.0), (7.0, 90.0)] {
        let turn = rz(degrees);
        Case { weight, ..case }.expect(
            (turn * LEG.middle).into(),
            (turn * LEG.end).into(),
            weight >= 1.0,
            1e-6,
        );
    }
}

#[test]
fn softening_eases_into_full_stretch() {
    let mut previous = 0.69;
    for step in 0..60 {
        let distance = 0.7 + f64::from(step) * 0.01;
        let [posed, ..] = Case { target: DVec3::Y * -distance, softening: 0.2, ..LEG }.solve();
        let length = posed.end.length();
        assert!(
            length > previous && length < (previous + 0.010_001).min(1.0),
            "{distance}: {length}"
        );
        assert_eq!(posed.reached, distance < 0.805, "{distance}");
        previous = length;
    }
    assert!(previous > 0.98);
}

#[test]
fn what_is_not_finite_never_looks_like_a_rotation() {
    for (kernels, bad) in every_backend().into_iter().zip([f32::NAN, f32::INFINITY].repeat(3)) {
        for which in 0..6 {
            let mut inputs = [LEG.middle, LEG.end, LEG.target, LEG.pole, DVec3::X, DVec3::ONE]
                .map(|v| [narrow_vector(v); 2]);
            inputs[which][0].x = bad;
            let (weights, mut upper, mut lower) =
                (inputs[5].map(|v| v.x), [Quat::IDENTITY; 2], [Quat::IDENTITY; 2]);
            let mut goals = TwoBoneGoals::new(&inputs[2]).with_poles(&inputs[3]);
            goals.weights = (&weights).into();
            kernels
                .two_bone_turns(
                    &mut upper,
                    &mut lower,
                    Vec3::ZERO,
                    inputs[0],
                    inputs[1],
                    inputs[4],
                    &goals,
                )
                .unwrap();
            assert_eq!(
                [upper, lower].map(|turns| turns.map(|turn| turn.w.is_nan())),
                [[true, false]; 2],
                "{which}"
            );
        }
    }
}

#[test]
fn limbs_of_poses_reach_targets_in_world_space() {
    let (mut random, rows) = (Random(18), 11);
    let parents = [None, Some(0), Some(0), Some(2), Some(1), Some(3), Some(5), Some(6), Some(7)];
    let skeleton = Skeleton::new(&parents, &Transform::IDENTITY).unwrap();
    let [mut before, mut roots] =
        [rows * 9, rows].map(|count| random_transforms(&mut random, count));
    // The first character keeps scales that shear, so its matrices miss.
    before[9..].iter_mut().chain(&mut roots[1..]).for_each(|t| t.scale = [t.scale.x; 3].into());
    let model =
        |poses: &[Transform], row: usize| exact_model(&skeleton, roots[row], &poses[row * 9..]);
    let far = DVec3::splat(1e7);
    let mut target = |row| {
        let [start, middle, end] = [2, 5, 7].map(|joint| model(&before, row)[joint].translation);
        start + random.direction() * start.distance(middle).max(middle.distance(end))
    };
    let targets: Vec<_> = (0..rows).map(&mut target).collect();
    let far_targets: Vec<_> = targets.iter().map(|&target| (target + far).to_array()).collect();
    let far_roots: Vec<_> =
        roots.iter().map(|root| (wide_vector(root.translation) + far).to_array()).collect();
    let far_roots = Transforms { translations: (&far_roots).into(), ..Transforms::from(&roots) };
    for kernels in every_backend() {
        let (mut after, mut reached) = (before.clone(), vec![0.0f32; rows]);
        let mut limb = Limb::new([2, 5, 7], TwoBoneGoals::new(&far_targets).with_poles(&Vec3::ONE));
        (limb.keep_end_rotation, limb.goals.reached) = (true, Some((&mut reached).into()));
        kernels
            .two_bone_ik(PosesMut::new(&mut after, 9).unwrap(), &skeleton, &limb, Some(far_roots))
            .unwrap();
        assert_eq!((reached[0], &reached[1..]), (0.0, &[1.0; 10][..]));
        for (row, &target) in targets.iter().enumerate() {
            assert_close(
                model(&after, row)[7].narrow(),
                Exact { translation: target, ..model(&before, row)[7] },
                3e-6,
            );
        }
        assert!((0..after.len()).all(|i| (after[i] == before[i]) != [2, 5, 7].contains(&(i % 9))));
    }

    let mut poses = PoseBuffer::new(1, 9).unwrap();
    for (joints, kind, joint) in [
        ([0, 2, 9], ErrorKind::IndexOutOfRange, 9),
        ([0, 1, 3], ErrorKind::NotAChain, 3),
        ([2, 2, 3], ErrorKind::NotAChain, 2),
    ] {
        let limb = Limb::new(joints, TwoBoneGoals::new(&Vec3::ONE));
        assert_fails(
            Kernels::fastest().two_bone_ik(poses.poses_mut(), &skeleton, &limb, None),
            kind,
            Some(joint),
        );
    }
}
