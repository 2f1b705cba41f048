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

/// The Fox's hips have axes of their own, under two turned parents.
#[test]
#[ignore = "needs Fox.glb in QUATKERN_SHARED"]
fn the_fox_faces_forward_by_default() {
    use gltf::animation::util::ReadOutputs;
    let shared = std::path::PathBuf::from(std::env::var_os("QUATKERN_SHARED").unwrap());
    let file = gltf::Gltf::open(shared.join("data/gltf/Fox.glb")).unwrap();
    let parent = |node: &gltf::Node<'_>| {
        file.nodes().find(|own| own.children().any(|child| child.index() == node.index()))
    };
    let hips = file.nodes().find(|node| node.name() == Some("b_Hip_01")).unwrap();
    let mut rest: Vec<_> = std::iter::successors(Some(hips.clone()), parent)
        .map(|node| node.transform().decomposed())
        .map(|(place, turn, scale)| Transform {
            scale: scale.into(),
            ..Transform::new(turn.into(), place.into())
        })
        .collect();
    rest.reverse();
    let parents: Vec<_> = (0..rest.len()).map(|joint| joint.checked_sub(1)).collect();
    let (skeleton, root) = (Skeleton::new(&parents, &rest).unwrap(), rest.len() - 1);
    let in_model =
        |pose: &[Transform]| exact_model(&skeleton, Transform::IDENTITY, pose)[root].rotation;

    let mut checked = 0;
    let channels = file.animations().flat_map(|animation| animation.channels());
    for channel in channels.filter(|own| own.target().node().index() == hips.index()) {
        let reader = channel.reader(|_| file.blob.as_deref());
        let Some(ReadOutputs::Rotations(keys)) = reader.read_outputs() else { continue };
        let (times, keys): (Vec<f32>, Vec<[f32; 4]>) =
            (reader.read_inputs().unwrap().collect(), keys.into_f32().collect());
        let track =
            Track::new(root, &times, Keys::Rotations((&keys).into()), Interpolation::Linear);
        let [absolute, default] = [Heading::Absolute, Heading::default()].map(|heading| {
            let mut options = ClipOptions::default();
            options.root_motion = RootMotion::Ground(Vec3::new(0.0, 1.0, 0.0));
            (options.root_joint, options.heading) = (root, heading);
            let clip = Clip::from_tracks(&skeleton, &[track], &options).unwrap();
            crate::support::worst(times.iter().map(|&time| {
                let shown = in_model(&sample(Kernels::fastest(), &clip, time.into()));
                let nose = shown * in_model(&rest).conjugate() * DVec3::Z;
                nose.x.atan2(nose.z).abs().to_degrees()
            }))
        });
        println!("sideways by {default:.2}°, and by {absolute:.2}° from the axes of model space");
        assert_within(default, 2.0, "the degrees sideways");
        checked += 1;
    }
    assert_eq!(checked, 3);
}
