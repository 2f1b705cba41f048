//! With default options, references may stand anywhere, face any way and differ in stance.

use super::{Rig, call};
use crate::humanoid::*;
use crate::rig::*;
use crate::support::allocations::fail_each;

/// The target's height over the source's.
const SCALE: f64 = 0.57;

fn places(rig: &Rig, pose: &[Transform]) -> Vec<DVec3> {
    model(&rig.0, pose).into_iter().map(position).collect()
}

/// All the joints from the hips on follow their own number.
fn retargeted(
    target: &Rig,
    source: &Rig,
    options: &RetargetOptions<'_>,
    pose: &[Transform],
) -> (f64, Vec<DVec3>) {
    let joints = pose.len();
    let sources: Vec<_> = (0..joints).map(|joint| (joint >= HIPS).then_some(joint)).collect();
    let build =
        || Retarget::new(&target.0, &source.0, &sources, HIPS, options).map_err(|e| e.kind());
    let retarget = fail_each(0, ErrorKind::OutOfMemory, build);
    let local = result(Kernels::fastest(), &call(&retarget), pose, [joints; 2]);
    (retarget.travel_scale(), places(target, &local))
}

/// The target has the source's shape, so each of its joints must be at the image of the source's.
fn assert_copies(
    target: &Rig,
    source: &Rig,
    options: &RetargetOptions<'_>,
    turn: DQuat,
    random: &mut Random,
) {
    let pose = posed(random, &source.1, 2, 1);
    let (scale, found) = retargeted(target, source, options, &pose);
    assert_within((scale - SCALE).abs(), 1e-5, turn);
    for (joint, given) in places(source, &pose).into_iter().enumerate().skip(HIPS) {
        assert_within(found[joint].distance(turn * given * SCALE), 2e-5, (joint, turn));
    }
}

fn both_given<'a>(target: &'a Rig, source: &'a Rig) -> RetargetOptions<'a> {
    let mut options = RetargetOptions::default();
    (options.source_reference, options.target_reference) =
        (Some(source.0.rest()), Some(target.0.rest()));
    options
}

/// Its lowest joints are ankles, a little above the ground.
fn standing(joint: usize) -> DVec3 {
    stance(joint) + DVec3::Y * 0.08
}

#[test]
fn a_rest_pose_with_its_hips_at_the_origin_is_stood_on_the_ground() {
    let random = &mut Random(1);
    for sunk in [[0.0, 1.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.12]] {
        let [target, source] = [(SCALE, sunk[0]), (1.0, sunk[1])].map(|(scale, share)| {
            body(random, |j| (standing(j) - DVec3::Y * standing(HIPS).y * share) * scale, true)
        });
        assert_copies(&target, &source, &Default::default(), DQuat::IDENTITY, random);
        assert_copies(&target, &source, &both_given(&target, &source), DQuat::IDENTITY, random);
    }
}

#[test]
fn given_references_may_stand_on_a_ground_of_their_own() {
    let (random, lowered) = (&mut Random(8), |joint| standing(joint) - DVec3::Y * 0.9);
    let (target, source) = (body(random, lowered, true), body(random, standing, true));
    let (_, found) = retargeted(&target, &source, &both_given(&target, &source), &source.1);
    assert_within(found[HIPS].distance(lowered(HIPS)), 1e-5, "the hips stay low");
}

#[test]
fn up_axes_and_facings_are_found() {
    let (random, z_up) = (&mut Random(2), rx(90.0));
    let none = DQuat::IDENTITY;
    for [to, from] in
        [[z_up; 2], [z_up, none], [ry(180.0), none], [rz(-90.0) * z_up, ry(37.0)], [rz(90.0), z_up]]
    {
        for lowered in [DVec3::ZERO, DVec3::Y * standing(HIPS).y] {
            let source = body(random, |j| from * (standing(j) - lowered), true);
            let target = body(random, |j| to * standing(j) * SCALE, true);
            assert_copies(&target, &source, &Default::default(), to * from.inverse(), random);
        }
    }
}

#[test]
fn the_other_identity_insists_on_no_turn() {
    let (random, mut options) = (&mut Random(9), RetargetOptions::default());
    let (target, source) =
        (body(random, |j| ry(180.0) * standing(j), false), body(random, standing, false));
    let sources: Vec<_> = (0..BODY).map(Some).collect();
    for (w, forwards) in [(1.0, -1.0), (-1.0, 1.0)] {
        options.rotation.w = w;
        let retarget = Retarget::new(&target.0, &source.0, &sources, HIPS, &options).unwrap();
        let (mut out, step) =
            ([Transform::IDENTITY], Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.0, 1.0)));
        Kernels::fastest().retarget_root_motion(&mut out, &retarget, &step).unwrap();
        assert_within(wide_vector(out[0].translation).distance(DVec3::Z * forwards), 1e-5, w);
    }
}

#[test]
fn a_quadruped_is_up_along_its_legs_and_not_its_length() {
    let on_all_fours = |joint: usize| match (joint, stance(joint)) {
        (0, _) => DVec3::ZERO,
        (1..5, _) => DVec3::new(0.0, 0.5, 0.4 * joint as f64 - 0.8),
        (_, at) => {
            let height = 0.15 * (3 - (joint - 5) % 4) as f64;
            DVec3::new(0.1 * at.x.signum(), height, if joint < 13 { 0.4 } else { -0.4 })
        }
    };
    let random = &mut Random(3);
    for turn in [ry(180.0), rx(90.0)] {
        let [target, source] =
            [SCALE, 1.0].map(|scale| body(random, |j| turn * on_all_fours(j) * scale, false));
        assert_copies(&target, &source, &Default::default(), DQuat::IDENTITY, random);
    }
}

#[test]
fn references_that_stand_elsewhere_are_brought_to_the_origin() {
    let random = &mut Random(4);
    let centred = |joint| standing(joint) - DVec3::Z * standing(HIPS).z;
    let source = body(random, |j| centred(j) + DVec3::new(0.4, 0.0, 0.0), false);
    let target = body(random, |j| centred(j) * SCALE + DVec3::new(-3.0, 0.0, 2.0), false);
    assert_copies(&target, &source, &Default::default(), DQuat::IDENTITY, random);
}

#[test]
fn an_a_pose_follows_a_t_pose_unless_both_references_are_given() {
    let a_pose = |joint: usize| {
        if !(5..13).contains(&joint) {
            return standing(joint);
        }
        let shoulder = standing(if joint < 9 { 5 } else { 9 });
        shoulder + rz(-45.0 * shoulder.x.signum()) * (standing(joint) - shoulder)
    };
    let random = &mut Random(5);
    let (source, target) =
        (body(random, standing, true), body(random, |j| a_pose(j) * SCALE, true));
    assert_copies(&target, &source, &Default::default(), DQuat::IDENTITY, random);
    let (_, found) = retargeted(&target, &source, &both_given(&target, &source), &source.1);
    assert_within(found[8].distance(a_pose(8) * SCALE), 1e-5, "the hand stays low");
}

#[test]
fn joints_with_several_children_are_aligned() {
    // Three fingers on the left hand, and a twist joint along the right forearm.
    let extra = [
        (8, [0.95, 0.0, 0.03]),
        (8, [0.96, 0.0, 0.0]),
        (8, [0.9, -0.02, 0.06]),
        (11, [-0.7, 0.0, 0.0]),
    ];
    let parents: Vec<_> = (0..BODY).map(body_parent).chain(extra.map(|own| Some(own.0))).collect();
    let fingers = extra.map(|own| DVec3::from(own.1) + DVec3::Y * standing(8).y);
    let given: Vec<_> = (0..BODY).map(standing).chain(fingers).collect();
    let random = &mut Random(6);
    let source = rigged(random, &parents, &given, true);
    let mut bent = source.1.clone();
    for (joint, angle) in [(HIPS, 0.1), (3, 0.4), (8, 1.5), (11, 0.7)] {
        let turn = DQuat::from_axis_angle(random.direction(), angle);
        bent[joint].rotation = narrow(wide(bent[joint].rotation) * turn);
    }
    let target = rigged(random, &parents, &places(&source, &bent), true);
    let mut options = RetargetOptions::default();
    options.align_bones = true;
    let pose = posed(random, &source.1, 2, 1);
    let ((_, found), wanted) =
        (retargeted(&target, &source, &options, &pose), places(&source, &pose));
    for end in HIPS + 1..parents.len() {
        let [own, wanted] = [&found, &wanted].map(|all| all[end] - all[parents[end].unwrap()]);
        assert_within(own.normalize().distance(wanted.normalize()), 2e-5, end);
    }
}

#[test]
fn a_map_without_legs_still_travels_by_their_length() {
    let random = &mut Random(7);
    let [target, source] = [SCALE, 1.0].map(|scale| body(random, |j| standing(j) * scale, false));
    let sources: Vec<_> = (0..BODY).map(|joint| (joint < 13).then_some(joint)).collect();
    let retarget = Retarget::new(&target.0, &source.0, &sources, HIPS, &Default::default());
    assert_within((retarget.unwrap().travel_scale() - SCALE).abs(), 1e-5, ());
}
