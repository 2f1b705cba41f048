//! From plain motion data to the library's skeletons and clips.

// Each program that includes this module uses its own part of it.
#![allow(dead_code)]

use crate::motion_data::motion::Motion;
use quatkern::clip::{Clip, ClipOptions, Playback};
use quatkern::crowd::{Layer, Outputs, scratch_size};
use quatkern::skeleton::{Poses, Skeleton, Transforms, TransformsMut};
use quatkern::{Kernels, Quat, Result, View};

pub fn skeleton(motion: &Motion) -> Result<Skeleton> {
    let parents: Vec<_> = motion.joints.iter().map(|joint| joint.parent).collect();
    let offsets: Vec<_> = motion.joints.iter().map(|joint| joint.offset).collect();
    Skeleton::new(&parents, Transforms::new(&Quat::IDENTITY, &offsets))
}

pub fn clip(motion: &Motion, options: &ClipOptions<'_>) -> Result<Clip> {
    let frames = Transforms::new(&motion.rotations, &motion.translations);
    Clip::from_frames(Poses::new(frames, motion.joint_count())?, 1.0 / motion.frame_time, options)
}

/// Where each joint is in model space.
pub fn positions(motion: &Motion, seconds: f64) -> Result<Vec<[f32; 3]>> {
    let (skeleton, clips) = (skeleton(motion)?, [clip(motion, &ClipOptions::default())?]);
    let joints = skeleton.joint_count();
    let (mut rotations, mut positions) = (vec![Quat::IDENTITY; joints], vec![[0.0; 3]; joints]);
    let mut out = Outputs::default();
    out.model = Some(TransformsMut::new(&mut rotations, &mut positions).into());
    let layers = [Layer::new(Playback::new(&clips, 0, View::one(&seconds)))];
    let mut scratch = vec![0; scratch_size(joints, layers.len())];
    Kernels::reproducible().animate(&out, &skeleton, &layers, &Default::default(), &mut scratch)?;
    Ok(positions)
}
