//! Poses of one character at many times, for measuring and drawing it.

use crate::import::{Error, Result, Surface};
use glam::Mat4;
use quatkern::clip::{Clip, Playback};
use quatkern::crowd::{Layer, Outputs, scratch_size};
use quatkern::skeleton::{Poses, PosesMut, Skeleton};
use quatkern::{GridMut, Kernels, Transform};

/// The local pose at each time, one after another.
pub fn local(clip: &Clip, times: &[f64]) -> Result<Vec<Transform>> {
    let (joints, clips) = (clip.joint_count(), [clip]);
    let mut poses = vec![Transform::IDENTITY; times.len() * joints];
    let (playback, scratch) = (Playback::new(&clips, 0, times), &mut scratch(joints));
    PosesMut::new(&mut poses, joints)
        .and_then(|out| Kernels::reproducible().sample(out, None, playback, scratch))
        .map_err(Error::new)?;
    Ok(poses)
}

/// The matrices in model space of one local pose after another.
pub fn matrices(skeleton: &Skeleton, poses: &[Transform]) -> Result<Vec<Mat4>> {
    let (joints, mut matrices) = (skeleton.joint_count(), vec![quatkern::Mat4::ZERO; poses.len()]);
    let mut fill = || {
        let out = Outputs::matrices(GridMut::<quatkern::Mat4>::new(&mut matrices, joints)?);
        let (layers, options) = ([Layer::new(Poses::new(poses, joints)?)], Default::default());
        Kernels::reproducible().animate(&out, skeleton, &layers, &options, &mut scratch(joints))
    };
    fill().map_err(Error::new)?;
    Ok(matrices.iter().map(|matrix| Mat4::from_cols_array_2d(&matrix.columns)).collect())
}

/// A joint's local transform, from the matrices of one pose in model space.
pub fn local_of(skeleton: &Skeleton, matrices: &[Mat4], joint: usize) -> Transform {
    let above = skeleton.parent(joint).map_or(Mat4::IDENTITY, |parent| matrices[parent]);
    let (scale, rotation, translation) =
        (above.inverse() * matrices[joint]).to_scale_rotation_translation();
    Transform {
        rotation: rotation.normalize().to_array().into(),
        translation: translation.to_array().into(),
        scale: scale.to_array().into(),
    }
}

/// The skinning matrix of each entry of a surface's palette, from the matrices of one pose.
pub fn palette(surface: &Surface, matrices: &[Mat4]) -> Vec<Mat4> {
    let entries = surface.joints.iter().zip(&surface.inverse_binds);
    entries.map(|(&joint, bind)| matrices[joint] * Mat4::from_cols_array_2d(bind)).collect()
}

/// Scratch memory for a call on this many joints, with at most one layer.
pub fn scratch(joints: usize) -> Vec<u8> {
    vec![0; scratch_size(joints, 1)]
}
