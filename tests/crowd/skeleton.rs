use crate::fixtures::*;

fn build(parents: &[Option<usize>]) -> quatkern::Result<Skeleton> {
    Skeleton::new(parents, &Transform::IDENTITY)
}

#[test]
fn a_bad_parent_is_named() {
    assert_fails(build(&[None, Some(0), Some(3)]), ErrorKind::ParentOutOfRange, Some(2));
    assert_fails(build(&[None, Some(usize::MAX)]), ErrorKind::ParentOutOfRange, Some(1));
    assert_fails(build(&[None, Some(2), Some(0)]), ErrorKind::ParentAfterChild, Some(1));
    assert_fails(build(&[None, Some(1)]), ErrorKind::ParentCycle, Some(1));
    assert_fails(build(&[None, Some(3), Some(1), Some(2)]), ErrorKind::ParentCycle, Some(1));
    assert_fails(build(&[Some(1), Some(2), Some(1)]), ErrorKind::ParentAfterChild, Some(0));
    assert_fails(build(&[]), ErrorKind::Empty, None);
}

#[test]
fn the_rest_pose_is_checked_and_normalised() {
    let mut rest = [Transform::new(Quat::new(0.0, 0.0, 2.0, 0.0), Vec3::ONE); 2];
    let skeleton = Skeleton::new(&[None, None], &rest).unwrap();
    assert_eq!(
        skeleton.rest().get(1),
        Some(Transform::new(Quat::new(0.0, 0.0, 1.0, 0.0), Vec3::ONE))
    );
    assert_eq!(
        (skeleton.rest().get(2), skeleton.parent(1), skeleton.parent(2)),
        (None, None, None)
    );
    assert_fails(Skeleton::new(&[None], &rest), ErrorKind::JointCountMismatch, None);
    rest[1].scale.y = f32::INFINITY;
    assert_fails(Skeleton::new(&[None, None], &rest), ErrorKind::NonFinite, Some(1));
}

#[test]
fn a_chain_at_the_joint_limit_works() {
    let joints = Skeleton::MAX_JOINTS;
    let parents: Vec<_> = (0..=joints).map(|joint| joint.checked_sub(1)).collect();
    assert_fails(build(&parents), ErrorKind::TooManyJoints, None);
    let skeleton =
        Skeleton::new(&parents[..joints], &Transform::new(Quat::IDENTITY, Vec3::ONE)).unwrap();
    let mut matrices = vec![Mat4::ZERO; joints];
    let mut out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, joints).unwrap());
    let model = poses_from(1, joints, |model| {
        let mut out = std::mem::take(&mut out);
        out.model = Some(model);
        Kernels::fastest().animate(
            &out,
            &skeleton,
            &[],
            &Default::default(),
            &mut scratch(joints, 0),
        )
    });
    assert_eq!(
        [matrices[joints - 1].columns[3][0], model[joints - 1].translation.x],
        [joints as f32; 2]
    );
}

#[test]
fn skeletons_and_clips_are_shared_between_threads() {
    fn share(_: impl Send + Sync) {}
    let skeleton = build(&[None]).unwrap();
    let clip = Clip::from_tracks(&skeleton, &[], &Ends::Loop.into()).unwrap();
    let pose =
        std::thread::scope(|scope| scope.spawn(|| sample(Kernels::fastest(), &clip, 1.0)).join());
    assert_eq!(pose.unwrap(), [Transform::IDENTITY]);
    share((skeleton, clip));
}
