//! A symmetric body whose joints have any axes, units and mirrors, and the layouts of its poses.

use crate::rig::*;
use crate::support::{allocations, reproducible_backends};
use quatkern::crowd::scratch_size;

/// A root, hips, a spine of three, and then arms and legs of four, left before right.
pub const BODY: usize = 21;
pub const HIPS: usize = 1;

pub fn body_parent(joint: usize) -> Option<usize> {
    match joint {
        5 | 9 => Some(3),
        13 | 17 => Some(HIPS),
        _ => joint.checked_sub(1),
    }
}

pub fn partner(joint: usize) -> usize {
    if joint < 5 { joint } else { 5 + ((joint - 5) ^ 4) }
}

/// Where a joint is in a T-pose that has y up and is symmetric in x.
pub fn stance(joint: usize) -> DVec3 {
    let Some(limb) = joint.checked_sub(5) else {
        return DVec3::new(0.0, [0.0, 1.0, 1.2, 1.4, 1.6][joint], 0.01 * joint as f64);
    };
    let (along, side) = ((limb % 4) as f64, [1.0, -1.0][limb / 4 % 2]);
    match limb / 8 {
        0 => DVec3::new(side * (0.1 + 0.25 * along), 1.45, 0.0),
        _ => DVec3::new(side * 0.1, 0.9 - 0.3 * along, 0.02 * along),
    }
}

/// Joints at these places, each with random axes and scale. If `mirrored`, some scales are negative.
pub fn rigged(
    random: &mut Random,
    parents: &[Option<usize>],
    places: &[DVec3],
    mirrored: bool,
) -> (Skeleton, Vec<Transform>) {
    let (mut model, mut rest) = (Vec::<DMat4>::new(), Vec::new());
    for (joint, (parent, &place)) in parents.iter().zip(places).enumerate() {
        let above = parent.map_or(DMat4::IDENTITY, |parent| model[parent]);
        let signs = DVec3::from_array([(); 3].map(|()| if mirrored { random.sign() } else { 1.0 }));
        let size = if joint == 0 { 0.01 } else { random.uniform(0.8, 1.25) };
        rest.push(transform(
            random.rotation(),
            above.inverse().transform_point3(place),
            signs * size,
        ));
        model.push(above * matrix(rest[joint]));
    }
    (Skeleton::new(parents, &rest).unwrap(), rest)
}

pub fn body(
    random: &mut Random,
    place: impl Fn(usize) -> DVec3,
    mirrored: bool,
) -> (Skeleton, Vec<Transform>) {
    let places: Vec<_> = (0..BODY).map(place).collect();
    rigged(random, &(0..BODY).map(body_parent).collect::<Vec<_>>(), &places, mirrored)
}

/// Poses in which every joint turns, and the first `moving` also move.
pub fn posed(
    random: &mut Random,
    rest: &[Transform],
    moving: usize,
    count: usize,
) -> Vec<Transform> {
    let joint = |(joint, rest): (usize, &Transform)| {
        let offset = wide_vector(rest.translation);
        let reach = if joint < moving { 0.3 * offset.length().max(1.0) } else { 0.0 };
        let rotation = random.near(wide(rest.rotation), 2.0) * random.sign();
        transform(rotation, offset + random.direction() * reach, wide_vector(rest.scale))
    };
    (0..count).flat_map(|_| rest.iter().enumerate()).map(joint).collect()
}

pub fn model(skeleton: &Skeleton, local: &[Transform]) -> Vec<DMat4> {
    drawn(skeleton, Transform::IDENTITY, local)
}

/// How a joint has turned and scaled from its reference, in model space.
pub fn change(posed: DMat4, reference: DMat4) -> DMat3 {
    DMat3::from_mat4(posed) * DMat3::from_mat4(reference).inverse()
}

pub fn difference(a: DMat3, b: DMat3) -> f64 {
    worst((a - b).to_cols_array().map(f64::abs))
}

pub fn collected(poses: Poses<'_>, count: usize, joints: usize) -> Vec<Transform> {
    (0..count * joints).map(|i| poses.row(i / joints).unwrap().get(i % joints).unwrap()).collect()
}

pub trait Call: Fn(Kernels, PosesMut<'_>, Poses<'_>, &mut [u8]) -> quatkern::Result<()> {}
impl<F: Fn(Kernels, PosesMut<'_>, Poses<'_>, &mut [u8]) -> quatkern::Result<()>> Call for F {}

/// What `call` makes of `poses`, which has `from` joints, with `to` joints. It must allocate nothing.
pub fn result(
    kernels: Kernels,
    call: &impl Call,
    poses: &[Transform],
    [to, from]: [usize; 2],
) -> Vec<Transform> {
    let (mut out, scratch) = (
        vec![Transform::IDENTITY; poses.len() / from * to],
        &mut vec![0xff; scratch_size(to.max(from), 0)],
    );
    let (written, given) = (PosesMut::new(&mut out, to).unwrap(), Poses::new(poses, from).unwrap());
    assert_eq!(allocations::during(|| call(kernels, written, given, scratch).unwrap()), 0);
    out
}

/// Blocks, doubles, one pose for all, in place, and the back ends that promise it, give one answer.
pub fn assert_layouts_agree(call: &impl Call, poses: &[Transform], [to, from]: [usize; 2]) {
    let (count, scratch) = (poses.len() / from, &mut vec![0xff; scratch_size(to.max(from), 0)]);
    let expected = result(Kernels::reproducible(), call, poses, [to, from]);
    for kernels in reproducible_backends() {
        assert_eq!(bits(&result(kernels, call, poses, [to, from])), bits(&expected));
        let [mut out, mut given] = [to, from].map(|joints| PoseBuffer::new(count, joints).unwrap());
        for (i, &joint) in poses.iter().enumerate() {
            given.poses_mut().row(i / from).unwrap().set(i % from, joint).unwrap();
        }
        call(kernels, out.poses_mut(), given.poses(), scratch).unwrap();
        assert_eq!(bits(&collected(out.poses(), count, to)), bits(&expected));

        let (mut turns, mut moves) = (vec![[0.0f64; 4]; count * to], vec![[0.0f64; 3]; count * to]);
        let doubles = PosesMut::new(TransformsMut::new(&mut turns, &mut moves), to).unwrap();
        call(kernels, doubles, Poses::shared(&poses[..from]), scratch).unwrap();
        for (i, found) in collected(doubles.into(), count, to).into_iter().enumerate() {
            assert_eq!(found, Transform { scale: Vec3::ONE, ..expected[i % to] });
        }
        if to == from {
            let mut records = poses.to_vec();
            for both in [given.poses_mut(), PosesMut::new(&mut records, to).unwrap()] {
                call(kernels, both, both.into(), scratch).unwrap();
                assert_eq!(bits(&collected(both.into(), count, to)), bits(&expected));
            }
        }
    }
}
