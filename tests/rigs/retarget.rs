//! Poses carried between skeletons.

mod stances;

use crate::humanoid::*;
use crate::rig::*;
use crate::support::allocations::fail_each;

pub fn call(retarget: &Retarget) -> impl Call {
    |kernels: Kernels, out: PosesMut<'_>, poses: Poses<'_>, scratch: &mut [u8]| {
        kernels.retarget_poses(out, retarget, poses, scratch)
    }
}

/// A skeleton and its rest pose.
type Rig = (Skeleton, Vec<Transform>);

/// Each mapped joint turns as its source does, and the hips travel `scale` times as far.
fn assert_follows(
    [target, source]: [&Rig; 2],
    (sources, hips): (&[Option<usize>], usize),
    (options, scale): (&RetargetOptions<'_>, f64),
    poses: &[Transform],
) {
    let retarget = Retarget::new(&target.0, &source.0, sources, hips, options).unwrap();
    assert_within((retarget.travel_scale() / scale - 1.0).abs(), 1e-5, "travel scale");
    let joints = [retarget.joint_count(), retarget.source_joint_count()];
    let (turn, [to, from]) = (
        DMat3::from_quat(wide(options.rotation)),
        [target, source].map(|rig| model(&rig.0, &rig.1)),
    );
    for kernels in every_backend() {
        let results = result(kernels, &call(&retarget), poses, joints);
        for (local, given) in results.chunks(joints[0]).zip(poses.chunks(joints[1])) {
            let (found, given) = (model(&target.0, local), model(&source.0, given));
            for (joint, (own, rest)) in local.iter().zip(&target.1).enumerate() {
                assert!(
                    own.scale == rest.scale
                        && (joint <= hips || own.translation == rest.translation)
                );
                let Some(other) = sources[joint] else {
                    assert_within(angle(wide(own.rotation), wide(rest.rotation)), 3e-7, joint);
                    continue;
                };
                let truth = turn * change(given[other], from[other]) * turn.transpose();
                assert_within(difference(change(found[joint], to[joint]), truth), 1e-5, joint);
            }
            let other = sources[hips].unwrap();
            let travel = turn * (position(given[other]) - position(from[other])) * scale;
            assert_within(
                position(found[hips]).distance(position(to[hips]) + travel),
                5e-6 * scale.max(1.0),
                hips,
            );
        }
    }
    assert_layouts_agree(&call(&retarget), poses, joints);
}

#[test]
fn other_axes_units_mirrors_and_joints_are_followed() {
    for seed in 0..16 {
        let random = &mut Random(seed);
        let (facing, mirrored) = (random.rotation(), seed % 2 == 1);
        let source = body(random, stance, mirrored);
        // Twice as tall, with other arms.
        let target = body(random, |j| facing * (stance(j) * DVec3::new(3.0, 2.0, 2.0)), mirrored);
        let mut sources: Vec<_> = (0..BODY)
            .map(|joint| Some(joint).filter(|_| [HIPS, 16].contains(&joint) || random.below(4) > 0))
            .collect();
        let mut options = RetargetOptions::default();
        if seed % 4 == 0 {
            // The map need not keep the order of the hierarchy. Crossed arms would look like
            // another stance, so both references are given.
            (options.source_reference, options.target_reference) =
                (Some(source.0.rest()), Some(target.0.rest()));
            sources.swap(6, 11);
            sources[8] = Some(2);
        }
        (options.rotation, options.up) = (narrow(facing), narrow_vector(facing * DVec3::Y));
        let poses = posed(random, &source.1, 2, 11);
        assert_follows([&target, &source], (&sources, HIPS), (&options, 2.0), &poses);
    }
}

#[test]
fn hips_travel_whatever_is_above_them() {
    let random = &mut Random(1);
    let (body, mut options) = (body(random, stance, true), RetargetOptions::default());
    let places = [DVec3::Y, DVec3::Y * 0.4, DVec3::ZERO];
    let leg = rigged(random, &[None, Some(0), Some(1)], &places, true);
    options.travel_scale = Some(0.5);
    let poses = posed(random, &body.1, 2, 2);
    assert_follows([&leg, &body], (&[Some(HIPS), Some(14), Some(16)], 0), (&options, 0.5), &poses);
    let mut sources = [None; BODY];
    (sources[HIPS], sources[14], sources[16]) = (Some(0), Some(1), Some(2));
    let poses = posed(random, &leg.1, 1, 2);
    assert_follows([&body, &leg], (&sources, HIPS), (&options, 0.5), &poses);
}

#[test]
fn a_retargeted_step_carries_a_retargeted_pose_as_the_source_is_carried() {
    let random = &mut Random(8);
    let facing = random.rotation();
    let source = body(random, |j| stance(j) + DVec3::new(3.0, 0.0, -2.0), false);
    let target = body(random, |j| facing * (stance(j) * 2.0 + DVec3::new(-1.0, 0.0, 5.0)), false);
    let mut options = RetargetOptions::default();
    (options.rotation, options.up) = (narrow(facing), narrow_vector(facing * DVec3::Y));
    options.center_references = true;
    let sources: Vec<_> = (0..BODY).map(|joint| (joint >= HIPS).then_some(joint)).collect();
    let retarget = Retarget::new(&target.0, &source.0, &sources, HIPS, &options).unwrap();
    let step = transform(DQuat::from_rotation_y(2.0), DVec3::new(0.5, 0.0, 1.5), DVec3::ONE);
    let on_the_spot = posed(random, &source.1, 2, 1);
    let root = matrix(step) * matrix(on_the_spot[0]);
    let mut carried = on_the_spot.clone();
    carried[0].rotation = narrow(wide(step.rotation) * wide(on_the_spot[0].rotation));
    carried[0].translation = narrow_vector(position(root));
    for kernels in every_backend() {
        let mut steps = [Transform::IDENTITY; 9];
        kernels.retarget_root_motion(&mut steps, &retarget, &step).unwrap();
        let [own, whole] = [&on_the_spot, &carried]
            .map(|pose| model(&target.0, &result(kernels, &call(&retarget), pose, [BODY; 2])));
        for joint in HIPS..BODY {
            let found = position(matrix(steps[8]) * own[joint]);
            assert_within(found.distance(position(whole[joint])), 3e-5, joint);
        }
    }
}

#[test]
fn one_reference_gives_the_other() {
    let random = &mut Random(2);
    let [source, target] = [(); 2].map(|()| body(random, stance, true));
    let [from, to] = [&source, &target].map(|rig| {
        // Whatever its limbs do, it must stay above the ground.
        let mut pose = posed(random, &rig.1, BODY, 1);
        pose[0].translation = Vec3::new(0.0, 4.0, 0.0);
        pose
    });
    let mut options = RetargetOptions::default();
    (options.source_reference, options.target_reference) =
        (Some((&from).into()), Some((&to).into()));
    // Random poses do not stand, so nothing is left to be found from them.
    (options.up.y, options.rotation.w, options.travel_scale) = (1.0, -1.0, Some(3.0));
    let sources: Vec<_> = (0..BODY).map(Some).collect();
    let build =
        || Retarget::new(&target.0, &source.0, &sources, HIPS, &options).map_err(|e| e.kind());
    let retarget = fail_each(0, ErrorKind::OutOfMemory, build);
    for (found, expected) in
        result(Kernels::fastest(), &call(&retarget), &from, [BODY; 2]).into_iter().zip(to)
    {
        assert_within(matrix_error(matrix(found), matrix(expected), 100.0), 3e-6, ());
    }
}

#[test]
fn aligned_bones_point_as_the_sources_do() {
    let random = &mut Random(3);
    let lowered = |joint| stance(joint) - DVec3::Y * stance(joint).x.abs();
    let (source, target) = (body(random, stance, true), body(random, lowered, true));
    let mut sources: Vec<_> = (0..BODY).map(Some).collect();
    let mut options = RetargetOptions::default();
    (sources[10], options.align_bones) = (None, true);
    let retarget = Retarget::new(&target.0, &source.0, &sources, HIPS, &options).unwrap();
    let mut pose = posed(random, &source.1, 2, 1);
    pose[10] = source.1[10];
    let local = result(Kernels::fastest(), &call(&retarget), &pose, [BODY; 2]);
    let (found, given) = (model(&target.0, &local), model(&source.0, &pose));
    for (start, end) in [(5, 6), (6, 7), (7, 8), (9, 11), (11, 12), (14, 15)] {
        let [own, wanted] = [&found, &given].map(|all| position(all[end]) - position(all[start]));
        assert_within(own.angle_between(wanted), 5e-6, end);
    }
}

#[test]
fn what_cannot_be_retargeted_is_an_error() {
    let leg = line(&[Transform::IDENTITY, bone(1.0)]);
    let fault = |sources: &[Option<usize>], hips, change: fn(&mut RetargetOptions<'_>)| {
        let mut options = RetargetOptions::default();
        change(&mut options);
        let error = Retarget::new(&leg, &leg, sources, hips, &options).unwrap_err();
        (error.kind(), error.index())
    };
    let (same, invalid) = ([Some(0), Some(1)], (ErrorKind::InvalidOption, None));
    assert_eq!(fault(&[Some(0)], 0, |_| ()), (ErrorKind::JointCountMismatch, None));
    assert_eq!(fault(&[Some(0), Some(2)], 0, |_| ()), (ErrorKind::IndexOutOfRange, Some(1)));
    assert_eq!(fault(&[None, Some(1)], 0, |_| ()), (ErrorKind::IndexOutOfRange, Some(0)));
    assert_eq!(fault(&same, 2, |_| ()), (ErrorKind::IndexOutOfRange, Some(2)));
    // The leg lies flat, so it shows no up axis, and along y it has no height to compare.
    assert_eq!(fault(&same, 0, |_| ()), (ErrorKind::AmbiguousUp, None));
    assert_eq!(fault(&same, 0, |options| options.up.y = 1.0), (ErrorKind::NotPositive, Some(0)));
    assert_eq!(fault(&same, 0, |options| options.up.y = f32::NAN), invalid);
    assert_eq!(fault(&same, 0, |options| options.rotation.w = 0.0), invalid);
    assert_eq!(fault(&same, 0, |options| options.travel_scale = Some(f32::NAN)), invalid);
}
