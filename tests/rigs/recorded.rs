//! Recorded motion, mirrored and retargeted.

use crate::humanoid::*;
use crate::motion_data::motion::{Motion, narrow as narrow_all};
use crate::motion_data::{bvh, recorded_clips};
use crate::rig::*;

/// A file's skeleton, whose rest pose is its first frame, and all its frames.
fn load(name: &str) -> (Motion, Skeleton, Vec<Transform>) {
    let path = recorded_clips().into_iter().find(|path| path.ends_with(name)).expect(name);
    let motion = bvh::read(path).unwrap();
    let joint = |(&q, &t)| Transform::new(narrow_all(q).into(), narrow_all(t).into());
    let frames: Vec<_> = motion.rotations.iter().zip(&motion.translations).map(joint).collect();
    let parents: Vec<_> = motion.joints.iter().map(|joint| joint.parent).collect();
    let skeleton = Skeleton::new(&parents, &frames[..parents.len()]).unwrap();
    (motion, skeleton, frames)
}

/// The file's own rest pose: its offsets, with no rotations.
fn at_rest(motion: &Motion) -> Skeleton {
    let (parents, rest): (Vec<_>, Vec<_>) = (motion.joints.iter())
        .map(|joint| {
            (joint.parent, Transform::new(Quat::IDENTITY, narrow_all(joint.offset).into()))
        })
        .unzip();
    Skeleton::new(&parents, &rest).unwrap()
}

fn sources_of(accad: &Motion, cmu: &Motion) -> Vec<Option<usize>> {
    let source_of = |name: &str| {
        cmu.joint_named(match name {
            "ToSpine" => "LowerBack",
            "Neck" => "Neck1",
            same => same,
        })
    };
    accad.joints.iter().map(|joint| source_of(&joint.name)).collect()
}

fn lowest(places: &[DVec3]) -> f64 {
    places.iter().map(|place| place.y).fold(f64::MAX, f64::min)
}

fn places(skeleton: &Skeleton, pose: &[Transform]) -> Vec<DVec3> {
    model(skeleton, pose).into_iter().map(position).collect()
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn cmu_clips_play_on_the_accad_skeleton() {
    let (accad, target, standing) = load("accad_Male1_B15_WalkTurnAround.bvh");
    let (named, stand) = (|name| accad.joint_named(name).unwrap(), places(&target, &standing));
    let left = stand[named("LeftUpLeg")] - stand[named("RightUpLeg")];
    let mut options = RetargetOptions::default();
    options.rotation = narrow(DQuat::from_rotation_y((-left.z).atan2(left.x)));
    options.align_bones = true;
    for name in ["02_01_walk.bvh", "02_03_run.bvh", "05_02_dance_pirouette.bvh"] {
        let (cmu, source, frames) = load(name);
        let sources = sources_of(&accad, &cmu);
        let retarget = Retarget::new(&target, &source, &sources, 0, &options).unwrap();
        // A unit of the CMU files is 5.64 cm, and the ACCAD actor is a little taller.
        let (scale, turn) = (retarget.travel_scale(), wide(options.rotation));
        assert!((5.0..6.5).contains(&scale), "{scale}");
        let poses =
            result(Kernels::fastest(), &crate::retarget::call(&retarget), &frames, [22, 31]);
        let (start, hips, mut worst_foot) =
            (places(&source, &frames), places(&target, &poses)[0], 0.0);
        for (pose, frame) in poses.chunks(22).zip(frames.chunks(31)) {
            let (found, given) = (places(&target, pose), places(&source, frame));
            let follows = |joint: usize| turn * given[sources[joint].unwrap()];
            for end in [
                "LeftForeArm",
                "LeftHand",
                "RightHand",
                "RightLeg",
                "LeftFoot",
                "RightToeBase",
                "Head",
            ]
            .map(named)
            {
                let top = target.parent(end).unwrap();
                assert_within(
                    (found[end] - found[top]).angle_between(follows(end) - follows(top)),
                    1e-5,
                    end,
                );
            }
            assert_within(
                found[0].distance(hips + turn * (given[0] - start[0]) * scale),
                1e-3,
                name,
            );
            // The first frame, which is the reference, has its feet below the ground.
            worst_foot = worst([worst_foot, (lowest(&found) - lowest(&given) * scale).abs()]);
        }
        println!(
            "{name}: travel scale {scale:.2}, the lower foot is within {worst_foot:.1} cm of its height"
        );
        assert_within(worst_foot, 4.0, name);
    }
}

/// A CMU file's rest pose has its hips at the origin and its legs apart. ACCAD's has its spine on its
/// side, and its first frame stands metres away and faces a corner.
#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn bvh_rest_poses_need_no_options() {
    let (accad, standing, _) = load("accad_Male1_B15_WalkTurnAround.bvh");
    for (target, foot_bound) in [(standing, 4.0), (at_rest(&accad), 6.0)] {
        for name in ["02_01_walk.bvh", "02_03_run.bvh", "05_02_dance_pirouette.bvh"] {
            let (cmu, _, frames) = load(name);
            let (source, sources) = (at_rest(&cmu), sources_of(&accad, &cmu));
            let retarget =
                Retarget::new(&target, &source, &sources, 0, &Default::default()).unwrap();
            let poses =
                result(Kernels::fastest(), &crate::retarget::call(&retarget), &frames, [22, 31]);
            let (mut worst_foot, mut worst_limb) = (0.0, 0.0);
            for (pose, frame) in poses.chunks(22).zip(frames.chunks(31)).skip(1) {
                let (found, given) = (places(&target, pose), places(&source, frame));
                let height = lowest(&given) * retarget.travel_scale();
                worst_foot = worst([worst_foot, (lowest(&found) - height).abs()]);
                for end in ["LeftForeArm", "RightHand", "RightLeg", "LeftFoot"] {
                    let end = accad.joint_named(end).unwrap();
                    let top = target.parent(end).unwrap();
                    let wanted = given[sources[end].unwrap()] - given[sources[top].unwrap()];
                    let slopes =
                        [found[end] - found[top], wanted].map(|way| way.angle_between(DVec3::Y));
                    worst_limb = worst([worst_limb, (slopes[0] - slopes[1]).abs()]);
                }
            }
            println!(
                "{name}: the lower foot is within {worst_foot:.1} cm, limbs {worst_limb:.1e} rad"
            );
            assert_within(worst_foot, foot_bound, name);
            assert_within(worst_limb, 1e-6, name);
        }
    }
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn a_cmu_clip_is_mirrored() {
    let (cmu, skeleton, frames) = load("02_09_swordplay.bvh");
    let opposite = |name: &str| {
        let sides = [("Left", "Right"), ("Right", "Left"), ("L", "R"), ("R", "L")];
        sides.iter().find_map(|(own, other)| {
            cmu.joint_named(&format!("{other}{}", name.strip_prefix(own)?))
        })
    };
    let partners: Vec<_> = cmu
        .joints
        .iter()
        .enumerate()
        .map(|(j, joint)| opposite(&joint.name).unwrap_or(j))
        .collect();
    let mirror =
        Mirror::new(&skeleton, skeleton.rest(), &partners, Vec3::new(1.0, 0.0, 0.0)).unwrap();
    let images = result(Kernels::fastest(), &crate::mirror::call(&mirror), &frames, [31; 2]);
    for (image, frame) in images.chunks(31).zip(frames.chunks(31)) {
        let (found, given) = (places(&skeleton, image), places(&skeleton, frame));
        // The actor's two sides differ by up to 0.4 units, of a height of 25.
        let error = |(joint, &other): (usize, &usize)| {
            found[joint].distance(given[other].reflect(DVec3::X))
        };
        assert_within(worst(partners.iter().enumerate().map(error)), 0.6, "sides");
    }
}
