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
