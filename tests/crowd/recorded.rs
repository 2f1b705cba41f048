//! Whole files: BVH clips as the `pose` example plays them.

use crate::fixtures::*;
use crate::motion_data::motion::Motion;
use crate::motion_data::{bvh, generated, recorded_clips};

fn check_positions(motion: &Motion) {
    let skeleton = crate::rig::skeleton(motion).unwrap();
    let last = motion.frame_count() - 1;
    for position in [-3.0, 0.0, 0.5, 1.0, last as f64 * 0.37, last as f64 * 0.81, last as f64, 1e6]
    {
        let frame = (position as usize).min(last - 1);
        let key = |frame, joint| {
            Exact::rigid(
                DQuat::from_array(motion.rotation(frame, joint)),
                motion.translation(frame, joint).into(),
            )
        };
        let local = |joint| {
            key(frame, joint)
                .towards(key(frame + 1, joint), (position - frame as f64).clamp(0.0, 1.0))
        };
        let wanted = accumulate(&skeleton, Transform::IDENTITY.into(), local, Exact::compose);
        let size = wanted.iter().map(|joint| joint.translation.length()).fold(0.0, f64::max);
        for (got, wanted) in crate::rig::positions(motion, position * motion.frame_time)
            .unwrap()
            .into_iter()
            .zip(wanted)
        {
            assert_within(
                wide_vector(got.into()).distance(wanted.translation) / size,
                1e-6,
                position,
            );
        }
    }
}

#[test]
fn generated_clips_match_the_reference() {
    generated::all().iter().for_each(|(_, motion)| check_positions(motion));
}

#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn every_recorded_clip_matches_the_reference() {
    recorded_clips().into_iter().for_each(|path| check_positions(&bvh::read(path).unwrap()));
}

/// The same walk on a root bone whose axes point down, as some rigs have it.
#[test]
#[ignore = "needs QUATKERN_SHARED"]
fn a_recorded_walk_goes_straight_whichever_way_its_root_bone_points() {
    let path = recorded_clips().into_iter().find(|path| path.ends_with("02_01_walk.bvh")).unwrap();
    let motion = bvh::read(path).unwrap();
    // The first frame is a T-pose.
    let frames = 1..motion.frame_count();
    let headings = |bone: DQuat, heading| {
        let root = |frame| {
            let rotation = DQuat::from_array(motion.rotation(frame, 0)) * bone;
            Exact::rigid(rotation, motion.translation(frame, 0).into()).narrow()
        };
        let skeleton = Skeleton::new(&[None], &Transform::new(narrow(bone), Vec3::ZERO)).unwrap();
        let mut options = ClipOptions::default();
        options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
        (options.heading, options.skeleton) = (heading, Some(&skeleton));
        let clip = clip_of(&frames.clone().map(root).collect::<Vec<_>>(), 1, 1.0, &options);
        let turned =
            |frame| crate::root_motion::increment(Kernels::fastest(), &clip, 0.0, frame as f64);
        (0..frames.len())
            .map(|frame| 2.0 * log(wide(turned(frame).rotation)).y.to_degrees())
            .collect::<Vec<_>>()
    };
    let upright = headings(DQuat::IDENTITY, Heading::Absolute);
    for bone in [rx(180.0), rz(180.0)] {
        for (heading, bound) in
            [(Heading::FromRest, 1e-3), (Heading::FromFirstFrame, 1.0), (Heading::Absolute, 1.0)]
        {
            let found = headings(bone, heading);
            let worst =
                crate::support::worst(found.iter().zip(&upright).map(|(a, b)| (a - b).abs()));
            println!("{heading:?}: within {worst:.5}° of the upright bone's heading");
            assert_within(worst, bound, heading);
        }
    }
}
