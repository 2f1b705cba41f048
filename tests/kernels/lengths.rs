//! A mismatch says which lengths differ.

use quatkern::skeleton::{Skeleton, Transform};
use quatkern::*;
use std::collections::HashSet;

fn lengths<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind) -> Option<(usize, usize)> {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), error.index()), (kind, None));
    error.lengths()
}

#[test]
fn views_grids_and_joints_name_both_lengths() {
    let (kernels, q) = (Kernels::fastest(), [Quat::IDENTITY; 12]);
    let (mut out, kind) = (q, ErrorKind::LengthMismatch);
    assert_eq!(lengths(kernels.slerp(&mut out, q, &q[..7], 0.5), kind), Some((12, 7)));
    assert_eq!(lengths(kernels.mul(&mut out[..0], q[0], q), kind), Some((0, 12)));
    assert_eq!(lengths(kernels.mul(&mut out, &q[..0], q[0]), kind), Some((12, 0)));
    assert_eq!(lengths(kernels.mean(q, [1.0; 3]), kind), Some((12, 3)));
    assert_eq!(lengths(Grid::<Quat>::new(&q, 5), kind), Some((5, 12)));
    let poses = Grid::new(&q, 4).unwrap();
    let weights = Grid::per_row(&[1.0; 2]).unwrap();
    assert_eq!(
        lengths(kernels.mean_poses(&mut out[..4], None, poses, weights), kind),
        Some((3, 2))
    );

    let skeleton = Skeleton::new(&[None, Some(0)], &[Transform::IDENTITY; 3]);
    assert_eq!(lengths(skeleton.map(drop), ErrorKind::JointCountMismatch), Some((2, 3)));
}

#[test]
fn a_length_beyond_any_memory_is_left_out_rather_than_cut() {
    let result = Grid::<Quat>::new(&[Quat::IDENTITY], usize::MAX);
    assert_eq!(lengths(result, ErrorKind::LengthMismatch), None);
}

#[test]
fn lengths_do_not_make_errors_differ() {
    let error = Grid::<f32>::new(&[0.0; 3], 2).unwrap_err();
    let plain = Error::from(ErrorKind::LengthMismatch);
    assert_eq!((error, plain.lengths()), (plain, None));
    assert!(HashSet::from([error]).contains(&plain));
}
