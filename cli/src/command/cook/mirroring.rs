//! The mirror image of an animation.

use super::keys;
use super::target::Target;
use anyhow::{Context, Result, ensure};
use glam::Vec3;
use quatkern::rig::Rig;
use quatkern::skeleton::{Mirror, Poses, PosesMut, Skeleton};
use quatkern::{Kernels, Transform};
use quatkern_tool::body::poses;
use quatkern_tool::import::{Animation, Channel, Model};

/// Exchanges left and right, in the joints and in curves such as `blinkLeft` and `blinkRight`.
pub fn mirrored(target: &Target, animation: &Animation) -> Result<Animation> {
    let (model, skeleton) = (&target.model, &target.body.skeleton);
    ensure!(
        !target.has_made_up_rest,
        "the rig cannot be mirrored, since its file has no symmetric pose; cook for another rig with --rig"
    );
    let partners = model.rig()?.partners()?;
    let is_mirrored = mirrored_joints(target, animation, &partners);
    let mirror = mirror(target, partners, &is_mirrored).context("the rig cannot be mirrored")?;
    let (clip, joints) =
        (model.clip(skeleton, animation, &Default::default())?, model.joints.len());
    let map: keys::PoseMap<'_> = &|out, poses| {
        let (out, poses) = (PosesMut::new(out, joints)?, Poses::new(poses, joints)?);
        Ok(Kernels::reproducible().mirror_poses(
            out,
            &mirror,
            poses,
            &mut poses::scratch(joints),
        )?)
    };
    let mut image = keys::map_poses((animation, &clip), (joints, map), f64::INFINITY)?;

    let stays = |own: &Channel| own.moves_joint() && !is_mirrored[own.target];
    image.channels.retain(|own| !stays(own));
    image.channels.extend(animation.channels.iter().filter(|own| stays(own)).cloned());

    let curves: Vec<_> = image.channels.extract_if(.., |own| !own.moves_joint()).collect();
    if !curves.is_empty() {
        let partners = curve_partners(model)?;
        let partner_of = &mut |curve: usize| partners[curve] as usize;
        image.channels.extend(curves.iter().flat_map(|own| keys::renumbered(own, partner_of)));
    }
    Ok(image)
}

/// For each joint, whether it or its partner leads to a bone or to something that moves. Any other,
/// such as the node of a rigid mesh, just stays on its parent.
fn mirrored_joints(
    Target { model, body, .. }: &Target,
    animation: &Animation,
    partners: &[u32],
) -> Vec<bool> {
    let mut is_mirrored = body.is_bone.clone();
    let moving = animation.channels.iter().filter(|own| own.moves_joint() && !own.is_constant());
    moving.for_each(|channel| is_mirrored[channel.target] = true);
    for joint in (0..is_mirrored.len()).rev() {
        if let Some(parent) = model.joints[joint].parent {
            is_mirrored[parent] |= is_mirrored[joint];
        }
    }
    (0..partners.len()).map(|own| is_mirrored[own] || is_mirrored[partners[own] as usize]).collect()
}

/// The reference is the standing pose, or else the file's rest pose, whichever is symmetric.
fn mirror(
    Target { model, body, file_rest, .. }: &Target,
    mut partners: Vec<u32>,
    is_mirrored: &[bool],
) -> Result<Mirror> {
    let left = body.left().unwrap_or(Vec3::X);
    let mut references = [body.centred(left)?, file_rest.clone()];
    // The joints that are not mirrored may be anywhere, so they are kept out of the library's checks.
    for (joint, partner) in partners.iter_mut().enumerate() {
        if !is_mirrored[joint] {
            *partner = joint as u32;
            references.iter_mut().for_each(|pose| pose[joint] = Transform::IDENTITY);
        }
    }
    let [standing, resting] = references
        .map(|pose| Mirror::new(&body.skeleton, &pose, &partners, left.to_array().into()));
    Ok(standing
        .or_else(|error| resting.or(Err(error)))
        .map_err(|error| model.joint_error(error))?)
}

/// Curves are paired by the rules for joints, as the joints of a skeleton that has only roots.
fn curve_partners(model: &Model) -> Result<Vec<u32>> {
    let names: Vec<_> = model.curves.iter().map(|curve| &curve.name).collect();
    let flat = Skeleton::new(&vec![None; names.len()], &vec![Transform::IDENTITY; names.len()])?;
    Ok(Rig::new(flat, &names)?.partners()?)
}
