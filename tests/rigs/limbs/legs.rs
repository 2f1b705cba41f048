//! Feet on uneven ground: goals for the foot's rotation, relative goals, and the pelvis.

use crate::rig::*;
use crate::support::{allocations, reproducible_backends};
use quatkern::crowd::{AnimateOptions, Layer, Outputs};
use quatkern::ik::{Aim, Legs, Limb, TwoBoneGoals};

const PELVIS: usize = 2;
const LEGS: [[usize; 3]; 2] = [LEG, [7, 8, 9]];

/// The crowd with a second leg in place of its spine.
fn bipeds(crowd: Crowd) -> Crowd {
    let mut parents = PARENTS;
    (parents[7], parents[8], parents[9]) = (Some(PELVIS), Some(7), Some(8));
    Crowd { skeleton: Skeleton::new(&parents, &Transform::IDENTITY).unwrap(), ..crowd }
}

/// For each leg and character, how the ground moves and turns the foot.
struct Ground {
    up: DVec3,
    offsets: [Vec<Vec3>; 2],
    tilts: [Vec<Quat>; 2],
}

impl Ground {
    fn new(random: &mut Random) -> Self {
        let up = wide_vector(narrow_vector(random.direction()));
        let mut offset =
            |_| narrow_vector(up * random.uniform(-0.2, 0.1) + random.direction() * 0.1);
        let offsets = [(); 2].map(|()| (0..CHARACTERS).map(&mut offset).collect());
        let mut tilt = |_| narrow(random.near(DQuat::IDENTITY, 0.5) * random.sign());
        Self { up, offsets, tilts: [(); 2].map(|()| (0..CHARACTERS).map(&mut tilt).collect()) }
    }

    fn limbs(&self) -> [Limb<'_>; 2] {
        [0, 1].map(|leg| Limb::on_ground(LEGS[leg], &self.offsets[leg], &self.tilts[leg]))
    }

    /// The same goals as positions and rotations in the world.
    fn absolute(&self, crowd: &Crowd) -> ([Vec<Vec3>; 2], [Vec<Quat>; 2]) {
        let mut model = crowd.poses.clone();
        let (out, placed) = (
            PosesMut::new(&mut model, JOINTS).unwrap(),
            KinematicsOptions::default().with_roots(&crowd.roots),
        );
        Kernels::reproducible()
            .local_to_model(out, &crowd.skeleton, crowd.view(), &placed, &mut scratch())
            .unwrap();
        let target = |leg: usize, row: usize| {
            narrow_vector(
                position(crowd.drawn(row)[LEGS[leg][2]]) + wide_vector(self.offsets[leg][row]),
            )
        };
        // Goals need not have unit length.
        let rotation = |leg: usize, row: usize| {
            narrow(
                wide(self.tilts[leg][row])
                    * wide(model[row * JOINTS + LEGS[leg][2]].rotation)
                    * 3.0,
            )
        };
        (
            [0, 1].map(|leg| (0..CHARACTERS).map(|row| target(leg, row)).collect()),
            [0, 1].map(|leg| (0..CHARACTERS).map(|row| rotation(leg, row)).collect()),
        )
    }

    /// The drop that a leg asks for, found by bisection.
    fn drop_for(&self, drawn: &[DMat4], leg: usize, row: usize, softening: f64) -> f64 {
        let [hip, knee, ankle] = LEGS[leg].map(|joint| position(drawn[joint]));
        let (offset, length) =
            (wide_vector(self.offsets[leg][row]), hip.distance(knee) + knee.distance(ankle));
        let span = (length * (1.0 - softening)).max(hip.distance(ankle));
        let (mut low, mut high) = (0.0, 0.5 * length);
        for _ in 0..50 {
            let drop = (low + high) / 2.0;
            let way = ankle + offset - (hip - self.up * drop);
            let sinking_helps = way.length() > span && way.dot(self.up) < 0.0;
            *if sinking_helps || drop < -offset.dot(self.up) { &mut low } else { &mut high } = drop;
        }
        low
    }
}

/// The crowd after `plant_feet`, and the drops. `animate` must agree, and neither may allocate.
fn planted(kernels: Kernels, crowd: &Crowd, legs: Legs<'_>) -> (Crowd, Vec<f32>) {
    let (mut after, mut staged) = (crowd.clone(), crowd.clone());
    let (mut drops, mut staged_drops, memory) =
        (vec![9.0f32; CHARACTERS], [9.0f32; CHARACTERS], &mut scratch());
    let allocated = allocations::during(|| {
        let mut legs = legs;
        legs.drops = Some((&mut drops).into());
        let poses = PosesMut::new(&mut after.poses, JOINTS).unwrap();
        kernels.plant_feet(poses, &crowd.skeleton, &legs, Some((&crowd.roots).into())).unwrap();

        legs.drops = Some((&mut staged_drops).into());
        let (mut out, layers) = (Outputs::default(), [Layer::new(crowd.view())]);
        out.local = PosesMut::new(&mut staged.poses, JOINTS).ok();
        let options = AnimateOptions::default().with_legs(legs).with_roots(&crowd.roots);
        kernels.animate(&out, &crowd.skeleton, &layers, &options, memory).unwrap();
    });
    assert_eq!(allocated, 0);
    for row in (0..CHARACTERS).filter(|&row| drops[row].is_finite()) {
        assert_within((drops[row] - staged_drops[row]).abs().into(), 1e-5, "the drop in animate");
        for [.., ankle] in LEGS {
            let [own, other] = [&after, &staged].map(|crowd| crowd.drawn(row)[ankle]);
            assert_within(matrix_error(own, other, 1.0), 2e-5, "the foot in animate");
        }
    }
    (after, drops)
}

/// Checks each foot's drawn matrix. One that cannot reach must be as near to its target as it can be.
fn assert_on_the_ground(ground: &Ground, before: &Crowd, after: &Crowd, legs: &[usize]) {
    for row in 0..CHARACTERS {
        let (old, new) = (before.drawn(row), after.drawn(row));
        for &leg in legs {
            let [hip, knee, ankle] = LEGS[leg].map(|joint| position(old[joint]));
            let (a, b, sunk) =
                (hip.distance(knee), knee.distance(ankle), position(new[LEGS[leg][0]]));
            let way = ankle + wide_vector(ground.offsets[leg][row]) - sunk;
            let mut foot =
                DMat4::from_quat(wide(ground.tilts[leg][row]).normalize()) * old[LEGS[leg][2]];
            foot.w_axis = (sunk + way.clamp_length((a - b).abs(), a + b)).extend(1.0);
            assert_within(matrix_error(new[LEGS[leg][2]], foot, 1.0), 5e-6, (row, leg));
        }
    }
}

#[test]
fn the_pelvis_sinks_and_both_feet_land_for_relative_and_absolute_goals() {
    for_crowds(3, |kernels, crowd, random| {
        let (crowd, ground) = (bipeds(crowd), Ground::new(random));
        let (targets, rotations) = ground.absolute(&crowd);
        for (relative_targets, relative_rotations) in
            [(true, true), (false, true), (true, false), (false, false)]
        {
            let mut limbs = ground.limbs();
            for (leg, limb) in limbs.iter_mut().enumerate() {
                if !relative_targets {
                    (limb.relative_targets, limb.goals.targets) = (false, (&targets[leg]).into());
                }
                if !relative_rotations {
                    (limb.relative_rotations, limb.end_rotations) =
                        (false, Some((&rotations[leg]).into()));
                }
            }
            let (after, drops) =
                planted(kernels, &crowd, Legs::new(PELVIS, narrow_vector(ground.up * 4.0), &limbs));
            assert_on_the_ground(&ground, &crowd, &after, &[0, 1]);
            for (row, &drop) in drops.iter().enumerate() {
                let (old, new) = (crowd.drawn(row), after.drawn(row));
                let truth = worst([0, 1].map(|leg| ground.drop_for(&old, leg, row, 0.0)));
                assert_within((f64::from(drop) - truth).abs(), 2e-5, (row, truth));
                let sunk = DMat4::from_translation(ground.up * -f64::from(drop)) * old[PELVIS];
                assert_within(matrix_error(new[PELVIS], sunk, 1.0), 1e-6, row);
            }
            assert!(drops.iter().filter(|&&drop| drop > 0.05).count() > CHARACTERS / 3);
        }
    });
}

#[test]
fn a_limb_alone_takes_relative_goals_and_turns_its_end_by_its_weight() {
    for_crowds(2, |kernels, crowd, random| {
        let (crowd, ground) = (bipeds(crowd), Ground::new(random));
        let solved = |limb: &Limb<'_>| super::solved(kernels, &crowd, *limb).0;
        let [mut limb, _] = ground.limbs();
        assert_on_the_ground(&ground, &crowd, &solved(&limb), &[0]);

        let weights: Vec<f32> = (0..CHARACTERS).map(|row| row as f32 / 16.0).collect();
        limb.goals.weights = (&weights).into();
        let after = solved(&limb);
        for (row, &weight) in weights.iter().enumerate() {
            let part = slerp(
                DQuat::IDENTITY,
                positive(wide(ground.tilts[0][row])),
                weight.min(1.0).into(),
            );
            let foot = DMat4::from_quat(part.normalize()) * crowd.drawn(row)[LEG[2]];
            assert_within(matrix_error(after.drawn(row)[LEG[2]], foot, f64::INFINITY), 5e-6, row);
        }
    });
}

#[test]
fn softening_and_weights_scale_what_each_leg_asks_of_the_pelvis() {
    for_crowds(2, |kernels, crowd, random| {
        let (crowd, ground, weights) = (bipeds(crowd), Ground::new(random), [0.3f32, 0.8]);
        let mut limbs = ground.limbs();
        for (limb, weight) in limbs.iter_mut().zip(&weights) {
            (limb.goals.softening, limb.goals.weights) = (0.1, weight.into());
        }
        let drops = planted(kernels, &crowd, Legs::new(PELVIS, narrow_vector(ground.up), &limbs)).1;
        for (row, &drop) in drops.iter().enumerate() {
            let asked = |leg: usize| {
                f64::from(weights[leg]) * ground.drop_for(&crowd.drawn(row), leg, row, 0.1)
            };
            assert_within((f64::from(drop) - asked(0).max(asked(1))).abs(), 2e-5, row);
        }
    });
}

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const STANDING_LEGS: [[usize; 3]; 2] = [[1, 2, 3], [4, 5, 6]];

/// A pelvis at a height of 1, two legs of length 1 whose knees are `forward` of straight, and a head.
fn standing(forward: f32) -> (Skeleton, [Transform; 8]) {
    let (at, down) = (
        |x, y, z| Transform::new(Quat::IDENTITY, Vec3::new(x, y, z)),
        -(0.25 - forward * forward).sqrt(),
    );
    let (knee, ankle) = (at(0.0, down, forward), at(0.0, down, -forward));
    let pose = [
        at(0.0, 1.0, 0.0),
        at(0.1, 0.0, 0.0),
        knee,
        ankle,
        at(-0.1, 0.0, 0.0),
        knee,
        ankle,
        at(0.0, 0.6, 0.0),
    ];
    let parents = [None, Some(0), Some(1), Some(2), Some(0), Some(4), Some(5), Some(0)];
    (Skeleton::new(&parents, &pose).unwrap(), pose)
}

fn standing_limbs(offsets: &[Vec3; 2]) -> [Limb<'_>; 2] {
    [0, 1].map(|leg| Limb::on_ground(STANDING_LEGS[leg], &offsets[leg], &Quat::IDENTITY))
}

#[test]
fn on_a_step_the_lower_leg_keeps_its_bend_and_on_a_cliff_the_pelvis_stops() {
    let (skeleton, rest) = standing(0.2);
    for kernels in every_backend() {
        for (heights, most, wanted, reaches) in [
            ([0.0, 0.0], 0.5f32, 0.0, 1.0),
            ([0.1, 0.2], 0.5, 0.0, 1.0),
            ([-0.25, 0.05], 0.5, 0.25, 1.0),
            ([-30.0, 0.0], 0.5, 0.5, 0.0),
            ([-0.25, 0.0], 0.1, 0.1, 0.0),
            ([-0.25, 0.0], -1.0, 0.0, 0.0),
        ] {
            let (mut pose, mut reached) = (rest, [9.0f32]);
            let offsets = heights.map(|height| Vec3::new(0.0, height, 0.0));
            let mut limbs = standing_limbs(&offsets);
            limbs[0].goals.reached = Some((&mut reached).into());
            let mut legs = Legs::new(0, UP, &limbs);
            legs.max_drops = (&most).into();
            kernels
                .plant_feet(PosesMut::new(&mut pose, 8).unwrap(), &skeleton, &legs, None)
                .unwrap();
            assert_within((pose[0].translation.y - (1.0 - wanted)).abs().into(), 2e-7, heights);
            assert_eq!(reached, [reaches], "{heights:?}");
            if heights[0] == -wanted {
                assert_within(angle(wide(pose[2].rotation), DQuat::IDENTITY), 2e-6, heights);
            }
        }
    }
}

#[test]
fn the_pelvis_allows_for_a_hinge_that_shortens_the_reach() {
    let ((skeleton, rest), offsets) = (standing(0.2), [Vec3::new(0.0, 0.0, 0.5), Vec3::ZERO]);
    for kernels in every_backend() {
        let (mut pose, mut reached, mut limbs) = (rest, [9.0f32], standing_limbs(&offsets));
        (limbs[0].hinge, limbs[0].goals.reached) =
            (Vec3::new(1.0, 0.0, 0.8), Some((&mut reached).into()));
        let poses = PosesMut::new(&mut pose, 8).unwrap();
        kernels.plant_feet(poses, &skeleton, &Legs::new(0, UP, &limbs), None).unwrap();
        assert_eq!(reached, [1.0]);
    }
}

#[test]
fn a_nan_spoils_its_own_character_unless_its_leg_has_no_weight() {
    for_crowds(1, |kernels, crowd, random| {
        let (crowd, mut ground, mut weights) =
            (bipeds(crowd), Ground::new(random), [1.0f32; CHARACTERS]);
        (ground.offsets[0][3].x, ground.offsets[1][4].y, ground.offsets[0][9].z) =
            (f32::NAN, f32::INFINITY, f32::NAN);
        (weights[9], weights[12]) = (0.0, f32::NAN);
        let mut limbs = ground.limbs();
        limbs[0].goals.weights = (&weights).into();
        let (mut poses, mut drops) = (crowd.poses.clone(), [0.0f32; CHARACTERS]);
        let mut legs = Legs::new(PELVIS, UP, &limbs);
        legs.drops = Some((&mut drops).into());
        kernels
            .plant_feet(PosesMut::new(&mut poses, JOINTS).unwrap(), &crowd.skeleton, &legs, None)
            .unwrap();
        let spoilt: Vec<_> = (0..CHARACTERS).filter(|&row| !drops[row].is_finite()).collect();
        assert_eq!(spoilt, [3, 4, 12]);
    });
}

#[test]
fn the_reproducible_back_ends_give_the_same_bits() {
    let random = &mut Random(5);
    let (crowd, ground) = (bipeds(Crowd::new(random)), Ground::new(random));
    let limbs = ground.limbs();
    let [first, others @ ..] = reproducible_backends()
        .map(|kernels| bits(&planted(kernels, &crowd, Legs::new(PELVIS, UP, &limbs)).0.poses));
    assert!(others.iter().all(|other| *other == first));
}

#[test]
fn poses_in_doubles_keep_their_precision_far_from_the_origin() {
    let ((skeleton, rest), far) = (standing(0.2), DVec3::new(5e6, 4e6, -3e6));
    let offsets = [Vec3::new(0.0, -0.123, 0.0), Vec3::new(0.02, 0.05, 0.0)];
    let start = rest.map(|joint| wide_vector(joint.translation).to_array());
    for (kernels, in_animate) in
        every_backend().into_iter().flat_map(|own| [(own, false), (own, true)])
    {
        let (mut rotations, mut translations, mut scales) =
            ([Quat::IDENTITY; 8], start, [Vec3::ONE; 8]);
        translations[0] = (far + DVec3::Y).to_array();
        // A scale that could shear, but does not, makes `reached` check the matrices.
        scales[2].x = 1.5;
        let (mut reached, mut limbs) = ([9.0f32], standing_limbs(&offsets));
        limbs[0].goals.reached = Some((&mut reached).into());
        let mut pose = PosesMut::from(TransformsMut::new(&mut rotations, &mut translations));
        pose.scales = GridMut::new(&mut scales, 8).ok();
        let (legs, mut out) = (Legs::new(0, UP, &limbs), Outputs::default());
        out.local = Some(pose);
        let (layers, options) =
            ([Layer::new(Poses::from(pose))], AnimateOptions::default().with_legs(legs));
        match in_animate {
            true => kernels.animate(&out, &skeleton, &layers, &options, &mut scratch()).unwrap(),
            false => kernels.plant_feet(pose, &skeleton, &legs, None).unwrap(),
        }
        assert_eq!(reached, [1.0]);
        let near = DVec3::from(translations[0]) - far;
        assert_within(near.distance(DVec3::Y * 0.877), 2e-7, "the pelvis");
        let mut solved: Vec<_> =
            (0..8).map(|joint| Transform { rotation: rotations[joint], ..rest[joint] }).collect();
        solved[0].translation = narrow_vector(near);
        let [old, new] = [&rest[..], &solved]
            .map(|pose| position(drawn(&skeleton, Transform::IDENTITY, pose)[6]));
        assert_within(new.distance(old + wide_vector(offsets[1])), 1e-6, "the upper foot");
    }
}

#[test]
fn aims_start_from_the_lowered_pelvis_and_any_level_of_detail_has_room_for_the_legs() {
    let ((skeleton, rest), offsets) = (standing(0.2), [Vec3::new(0.0, -0.3, 0.0), Vec3::ZERO]);
    let (limbs, target) = (standing_limbs(&offsets), Vec3::new(0.0, 1.3, 2.0));
    let aims = [Aim::new(&[7], Vec3::new(0.0, 0.0, 1.0), &target)];
    let legs = AnimateOptions::default().with_legs(Legs::new(0, UP, &limbs));
    for kernels in every_backend() {
        for options in [legs.with_aims(&aims), legs.with_joint_counts(1)] {
            let (mut pose, mut out) = (rest, Outputs::default());
            out.local = PosesMut::new(&mut pose, 8).ok();
            kernels
                .animate(
                    &out,
                    &skeleton,
                    &[Layer::new(Poses::shared(&rest))],
                    &options,
                    &mut scratch(),
                )
                .unwrap();
            assert_within((pose[0].translation.y - 0.7).abs().into(), 2e-7, "the pelvis");
            assert_within(angle(wide(pose[7].rotation), DQuat::IDENTITY), 1e-6, "the head");
        }
    }
}

#[test]
fn faults_are_found_before_anything_is_written() {
    let (skeleton, rest) = standing(0.0);
    let mut offsets = [Vec3::ZERO; 11];
    // Only the other leg's drop makes the straight second leg bend.
    offsets[9].y = -0.2;
    let limbs = [
        Limb::on_ground(STANDING_LEGS[0], &offsets, &Quat::IDENTITY),
        Limb::on_ground(STANDING_LEGS[1], &Vec3::ZERO, &Quat::IDENTITY),
    ];
    let short = [Limb::on_ground(STANDING_LEGS[0], &offsets, &[Quat::IDENTITY; 3])];
    let hand = [Limb::new([0, 1, 2], TwoBoneGoals::new(&offsets))];
    for kernels in every_backend() {
        for (legs, kind, index) in [
            (Legs::new(0, UP, &limbs), ErrorKind::NeedsHinge, Some(9)),
            (Legs::new(8, UP, &limbs), ErrorKind::IndexOutOfRange, Some(8)),
            (Legs::new(7, UP, &limbs), ErrorKind::NotAChain, Some(1)),
            (Legs::new(0, UP, &hand), ErrorKind::NotAChain, Some(0)),
            (Legs::new(0, Vec3::ZERO, &limbs), ErrorKind::InvalidOption, None),
            (Legs::new(0, UP, &short), ErrorKind::LengthMismatch, None),
        ] {
            let mut poses = rest.repeat(11);
            let error = kernels
                .plant_feet(PosesMut::new(&mut poses, 8).unwrap(), &skeleton, &legs, None)
                .unwrap_err();
            assert_eq!((error.kind(), error.index()), (kind, index));
            assert_eq!(poses, rest.repeat(11));
        }
    }
}
