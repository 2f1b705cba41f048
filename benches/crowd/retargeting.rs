//! Mirroring and retargeting, against glam. The elements are characters.

use crate::support::{Bench, backends, random::Random};
use glam::{Affine3A, Mat3A, Quat, Vec3A};
use quatkern::skeleton::{
    Mirror, PoseBuffer, Poses, PosesMut, Retarget, RetargetOptions, Skeleton, Transform,
};
use quatkern::{Kernels, crowd};
use std::hint::black_box;

/// The hierarchies of the CMU and the ACCAD recordings. A root is its own parent.
const PARENTS: [usize; 31] = [
    0, 0, 1, 2, 3, 4, 0, 6, 7, 8, 9, 0, 11, 12, 13, 14, 15, 13, 17, 18, 19, 20, 21, 20, 13, 24, 25,
    26, 27, 28, 27,
];
const TARGET_PARENTS: [usize; 22] =
    [0, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20];
const SOURCES: [usize; 22] =
    [0, 11, 12, 13, 15, 16, 17, 18, 19, 20, 24, 25, 26, 27, 2, 3, 4, 5, 7, 8, 9, 10];

fn partner(joint: usize) -> usize {
    match joint {
        1..6 => joint + 5,
        6..11 => joint - 5,
        17..24 => joint + 7,
        24.. => joint - 7,
        _ => joint,
    }
}

#[derive(Clone, Copy, Default)]
struct Joint {
    rotation: Quat,
    translation: Vec3A,
    scale: Vec3A,
}

impl Joint {
    fn ours(&self) -> Transform {
        let rigid =
            Transform::new(self.rotation.to_array().into(), self.translation.to_array().into());
        Transform { scale: self.scale.to_array().into(), ..rigid }
    }
}

/// A body that is symmetric in x, whose joints have random axes.
struct Rig {
    skeleton: Skeleton,
    rest: Vec<Joint>,
    axes: Vec<Quat>,
    axes_above: Vec<Quat>,
}

impl Rig {
    fn new(parents: &[usize], random: &mut Random) -> Self {
        let parents: Vec<_> =
            parents.iter().enumerate().map(|(j, &p)| (j > 0).then_some(p)).collect();
        let axes: Vec<_> = parents.iter().map(|_| random.rotation().as_quat()).collect();
        let axes_above: Vec<_> =
            parents.iter().map(|p| p.map_or(Quat::IDENTITY, |p| axes[p])).collect();
        let joint = |j: usize| Joint {
            rotation: axes_above[j].conjugate() * axes[j],
            translation: axes_above[j].conjugate()
                * Vec3A::new(0.1 * partner(j).cmp(&j) as i8 as f32, -0.2, 0.0),
            scale: Vec3A::ONE,
        };
        let rest: Vec<_> = (0..parents.len()).map(joint).collect();
        let skeleton = Skeleton::new(&parents, &rest.iter().map(Joint::ours).collect::<Vec<_>>());
        Self { skeleton: skeleton.unwrap(), rest, axes, axes_above }
    }

    fn poses(&self, count: usize, random: &mut Random) -> Vec<Joint> {
        let posed = |rest: &Joint| Joint {
            rotation: random.near(rest.rotation.as_dquat(), 1.0).as_quat(),
            translation: rest.translation + random.direction().as_vec3a() * 0.1,
            ..*rest
        };
        (0..count).flat_map(|_| &self.rest).map(posed).collect()
    }
}

/// Times `ours` on blocks and on transforms, and `peer`, which does one pose and must agree.
fn race(
    bench: &mut Bench,
    (operation, [to, from]): (&str, [usize; 2]),
    poses: &[Joint],
    ours: impl Fn(Kernels, PosesMut<'_>, Poses<'_>, &mut [u8]) -> quatkern::Result<()>,
    peer: impl Fn(&mut [Joint], &[Joint]),
) {
    let (count, given) = (poses.len() / from, poses.iter().map(Joint::ours).collect::<Vec<_>>());
    let scratch = &mut vec![0; crowd::scratch_size(from, 0)];
    let [mut out, mut blocks] = [to, from].map(|joints| PoseBuffer::new(count, joints).unwrap());
    for (i, &joint) in given.iter().enumerate() {
        blocks.poses_mut().row(i / from).unwrap().set(i % from, joint).unwrap();
    }
    for (name, kernels) in backends() {
        bench.case(operation, name, count, || {
            || ours(kernels, out.poses_mut(), black_box(&blocks).poses(), scratch).unwrap()
        });
    }
    let mut records = vec![Transform::IDENTITY; count * to];
    let mut on_records = |records: &mut [Transform]| {
        let (out, given) =
            (PosesMut::new(records, to).unwrap(), Poses::new(black_box(&given), from).unwrap());
        ours(Kernels::fastest(), out, given, scratch).unwrap();
    };
    bench.case(operation, "transforms", count, || || on_records(&mut records));

    let mut theirs = vec![Joint::default(); count * to];
    let run_peer = |out: &mut [Joint]| {
        out.chunks_exact_mut(to)
            .zip(black_box(poses).chunks_exact(from))
            .for_each(|(out, pose)| peer(out, pose));
    };
    on_records(&mut records);
    run_peer(&mut theirs);
    for (ours, theirs) in records.iter().zip(&theirs) {
        let [a, b] = [*ours, theirs.ours()].map(bytemuck::cast::<_, [f32; 10]>);
        assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-5), "{operation}: glam disagrees");
    }
    bench.case(operation, "glam", count, || || run_peer(black_box(&mut theirs)));
}

fn mirror(bench: &mut Bench, rig: &Rig, poses: &[Joint]) {
    let partners: Vec<_> = (0..PARENTS.len()).map(partner).collect();
    let mirror =
        Mirror::new(&rig.skeleton, rig.skeleton.rest(), &partners, [1.0, 0.0, 0.0].into()).unwrap();
    // A reflection is a half turn about its normal, negated.
    let half_turn = Quat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    let table = |(joint, &other): (usize, &usize)| {
        let before = rig.axes_above[joint].conjugate() * half_turn * rig.axes_above[other];
        let after = (before * rig.rest[other].rotation).conjugate() * rig.rest[joint].rotation;
        (other, before, after, -Mat3A::from_quat(before))
    };
    let table: Vec<_> = partners.iter().enumerate().map(table).collect();
    let peer = |out: &mut [Joint], pose: &[Joint]| {
        for (out, &(other, before, after, flip)) in out.iter_mut().zip(&table) {
            let Joint { rotation, translation, scale } = pose[other];
            *out = Joint {
                rotation: before * rotation * after,
                translation: flip * translation,
                scale,
            };
        }
    };
    let ours = |kernels: Kernels, out: PosesMut<'_>, poses: Poses<'_>, scratch: &mut [u8]| {
        kernels.mirror_poses(out, &mirror, poses, scratch)
    };
    race(bench, ("mirror", [PARENTS.len(); 2]), poses, ours, peer);
}

/// The peer needs no kinematics either: it multiplies in the one joint that the map skips.
fn retarget(bench: &mut Bench, [target, source]: [&Rig; 2], poses: &[Joint]) {
    let mut options = RetargetOptions::default();
    options.travel_scale = Some(2.0);
    // The peer takes the rest poses as they are, so no limb may be aligned.
    options.source_reference = Some(source.skeleton.rest());
    options.target_reference = Some(target.skeleton.rest());
    let retarget =
        Retarget::new(&target.skeleton, &source.skeleton, &SOURCES.map(Some), 0, &options).unwrap();
    let table = |(joint, &from): (usize, &usize)| {
        let skipped = Some(PARENTS[from]).filter(|&above| above != SOURCES[TARGET_PARENTS[joint]]);
        let before =
            target.axes_above[joint].conjugate() * source.axes_above[skipped.unwrap_or(from)];
        (
            from,
            skipped,
            before,
            source.axes[from].conjugate() * target.axes[joint],
            target.rest[joint],
        )
    };
    let table: Vec<_> = SOURCES.iter().enumerate().map(table).collect();
    let offset = target.rest[0].translation - source.rest[0].translation * 2.0;
    let travel = Affine3A { matrix3: Mat3A::IDENTITY * 2.0, translation: offset };
    let peer = |out: &mut [Joint], pose: &[Joint]| {
        for (out, &(from, skipped, before, after, rest)) in out.iter_mut().zip(&table) {
            let before = skipped.map_or(before, |joint| before * pose[joint].rotation);
            *out = Joint { rotation: before * pose[from].rotation * after, ..rest };
        }
        out[0].translation = travel.transform_point3a(pose[0].translation);
    };
    let ours = |kernels: Kernels, out: PosesMut<'_>, poses: Poses<'_>, scratch: &mut [u8]| {
        kernels.retarget_poses(out, &retarget, poses, scratch)
    };
    race(bench, ("retarget", [SOURCES.len(), PARENTS.len()]), poses, ours, peer);
}

pub fn compare(bench: &mut Bench) {
    let random = &mut Random(1);
    let (source, target) = (Rig::new(&PARENTS, random), Rig::new(&TARGET_PARENTS, random));
    for count in [1, 100, 1000] {
        let poses = source.poses(count, random);
        mirror(bench, &source, &poses);
        retarget(bench, [&target, &source], &poses);
    }
}
