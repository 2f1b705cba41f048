use crate::fixtures::*;
use quatkern::skeleton::PoseBuffer;

fn marked(character: usize, joint: usize) -> Transform {
    let (a, b) = (character as f32, joint as f32);
    let (rotation, translation) = (Quat::new(a, b, 1.0, 2.0), Vec3::new(3.0, a, b));
    Transform { rotation, translation, scale: Vec3::new(b, 4.0, a) }
}

#[test]
fn chunks_cover_a_buffer_once_from_their_own_threads() {
    for (characters, joints, per_job) in
        [(10, 31, 4), (8, 8, 4), (3, 1, 0), (2, 9, usize::MAX), (5, 0, 2), (0, 3, 2)]
    {
        let mut buffer = PoseBuffer::new(characters, joints).unwrap();
        let chunks = buffer.chunks_mut(per_job);
        assert_eq!(chunks.len(), characters.div_ceil(per_job.max(1)));
        std::thread::scope(|scope| {
            for (job, mut chunk) in chunks.enumerate() {
                scope.spawn(move || {
                    for row in 0..chunk.poses().rotations.rows().unwrap() {
                        let pose = chunk.poses_mut().row(row).unwrap();
                        for joint in 0..joints {
                            assert_eq!(
                                quatkern::skeleton::Transforms::from(pose).get(joint),
                                Some(Transform::IDENTITY)
                            );
                            pose.set(joint, marked(job * per_job.max(1) + row, joint)).unwrap();
                        }
                    }
                });
            }
        });
        assert_eq!(buffer.poses().scales.rows(), Some(characters));
        for character in 0..characters {
            let pose = buffer.poses().row(character).unwrap();
            assert!((0..joints).all(|joint| pose.get(joint) == Some(marked(character, joint))));
            assert_eq!(pose.get(joints), None);
        }
    }
}

#[test]
fn a_buffer_that_cannot_exist_is_an_error() {
    assert_fails(PoseBuffer::new(usize::MAX, 1), ErrorKind::SizeOverflow, None);
    assert_fails(PoseBuffer::new(usize::MAX / 4, 64), ErrorKind::SizeOverflow, None);
}
