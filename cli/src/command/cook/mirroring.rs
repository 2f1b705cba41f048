//! The mirror image of an animation.

use super::keys;
use super::target::Target;
use anyhow::{Context, Result};
use glam::Vec3;
use quatkern::rig::Rig;
use quatkern::skeleton::{Mirror, Skeleton};
use quatkern::{Kernels, Transform};
use quatkern_tool::body::poses;
use quatkern_tool::import::{Animation, Model};

/// Exchanges left and right, in the joints and in curves such as `blinkLeft` and `blinkRight`.
pub fn mirrored(target: &Target, animation: &Animation) -> Result<Animation> {
    let (model, skeleton) = (&target.model, &target.body.skeleton);
    let mirror = mirror(target).context("the rig cannot be mirrored")?;
    let (clip, joints) =
        (model.clip(skeleton, animation, &Default::default())?, model.joints.len());
    let map: keys::PoseMap<'_> = &|out, poses| {
        Kernels::reproducible().mirror_poses(out, &mirror, poses, &mut poses::scratch(joints))
    };
    let mut image = keys::map_poses((animation, &clip), (joints, map), f64::INFINITY)?;

    let curves: Vec<_> = image.channels.extract_if(.., |own| !own.moves_joint()).collect();
    if !curves.is_empty() {
        let partners = curve_partners(model)?;
        let partner_of = &mut |curve: usize| partners[curve] as usize;
        image.channels.extend(curves.iter().flat_map(|own| keys::renumbered(own, partner_of)));
    }
    Ok(image)
}

fn mirror(Target { model, body, .. }: &Target) -> Result<Mirror> {
    let partners = model.rig()?.partners()?;
    let across =
        |axis: Vec3| Mirror::new(&body.skeleton, &model.rest(), &partners, axis.to_array().into());
    // The sides are found from the standing pose, which may face another way than the rest pose.
    let mirror = across(body.left().unwrap_or(Vec3::X));
    let mirror = mirror
        .or_else(|error| Vec3::AXES.into_iter().find_map(|axis| across(axis).ok()).ok_or(error));
    Ok(mirror.map_err(|error| model.joint_error(error))?)
}

/// Curves are paired by the rules for joints, as the joints of a skeleton that has only roots.
fn curve_partners(model: &Model) -> Result<Vec<u32>> {
    let names: Vec<_> = model.curves.iter().map(|curve| &curve.name).collect();
    let flat = Skeleton::new(&vec![None; names.len()], &vec![Transform::IDENTITY; names.len()])?;
    Ok(Rig::new(flat, &names)?.partners()?)
}
