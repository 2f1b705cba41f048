//! From plain motion data to the library's skeletons and clips.

// Each program that includes this module uses its own part of it.
#![allow(dead_code)]

use crate::motion_data::motion::Motion;
use quatkern::clip::{Clip, ClipOptions};
use quatkern::skeleton::{Poses, Skeleton, Transforms};
use quatkern::{Quat, Result};

pub fn skeleton(motion: &Motion) -> Result<Skeleton> {
    let parents: Vec<_> = motion.joints.iter().map(|joint| joint.parent).collect();
    let offsets: Vec<_> = motion.joints.iter().map(|joint| joint.offset).collect();
    Skeleton::new(&parents, Transforms::new(&Quat::IDENTITY, &offsets))
}

pub fn clip(motion: &Motion, options: &ClipOptions<'_>) -> Result<Clip> {
    let frames = Transforms::new(&motion.rotations, &motion.translations);
    Clip::from_frames(Poses::new(frames, motion.joint_count())?, 1.0 / motion.frame_time, options)
}
