//! Moving a file's animations onto the rig: by copying their keys, or by retargeting them.

use super::keys;
use super::matching::{Figure, Matches};
use super::target::Target;
use crate::values::{find_joint, listed};
use anyhow::{Context, Result, ensure};
use quatkern::Kernels;
use quatkern::skeleton::{Poses, PosesMut, Retarget, RetargetOptions};
use quatkern_tool::body::{Body, poses};
use quatkern_tool::import::{Animation, Channel, Curve, Model};
use std::collections::{BTreeMap, BTreeSet};

/// How one file's animations reach the rig.
pub struct Transfer<'a> {
    source: &'a Model,
    body: Body,
    /// For each joint of the source, the joint of the rig that follows it.
    followers: Vec<Option<usize>>,
    /// `None` if the two have one skeleton.
    retarget: Option<Retarget>,
}

impl<'a> Transfer<'a> {
    /// `names` has, for some joints of the rig, the name of the joint that each follows.
    pub fn new(
        target: &Target,
        source: &'a Model,
        names: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let (body, mut given) = (Body::of(source)?, Vec::new());
        for (own, other) in names {
            let joint = target.find_joint(own)?;
            given.extend(find_joint(source, other).map(|other| (joint, other)));
        }
        let (rig, other) = (
            Figure { model: &target.model, body: &target.body },
            Figure { model: source, body: &body },
        );
        let (followers, retarget) = match Matches::of_same_skeleton(rig, other, &given) {
            Some(matches) => (matches.followers, None),
            None => {
                let Matches { sources, followers, .. } =
                    Matches::for_retargeting(rig, other, &given);
                (
                    followers,
                    Some(
                        retarget(rig, other, &sources)
                            .context("it cannot be retargeted onto the rig")?,
                    ),
                )
            }
        };
        Ok(Self { source, body, followers, retarget })
    }

    pub fn retargets(&self) -> bool {
        self.retarget.is_some()
    }

    /// What the user should know of how the joints were matched, if anything.
    pub fn warning(&self) -> Option<String> {
        // Retargeting passes a joint's motion on to any joint below it that is followed.
        let mut is_used: Vec<_> = self.followers.iter().map(Option::is_some).collect();
        for joint in (0..is_used.len()).rev() {
            if let Some(parent) = self.source.joints[joint].parent {
                is_used[parent] |= is_used[joint];
            }
        }
        let channels = self.source.animations.iter().flat_map(|own| &own.channels);
        let lost =
            channels.filter(|own| own.moves_joint() && !is_used[own.target] && !own.is_constant());
        let lost: BTreeSet<_> = lost.map(|channel| channel.target).collect();
        let names = listed(lost.iter().map(|&joint| &self.source.joints[joint].name));
        (!lost.is_empty())
            .then(|| format!("no joint of the rig follows {names}; --joint can pair them"))
    }

    /// One of the source's animations, as an animation of the rig.
    pub fn apply(&self, target: &mut Target, animation: &Animation) -> Result<Animation> {
        let mut moved = match &self.retarget {
            None => self.copied(target, animation),
            Some(retarget) => {
                let clip = self.source.clip(&self.body.skeleton, animation, &Default::default())?;
                let (joints, others) = (target.model.joints.len(), self.source.joints.len());
                let map: keys::PoseMap<'_> = &|out, poses| {
                    let (moved, poses) =
                        (PosesMut::new(&mut *out, joints)?, Poses::new(poses, others)?);
                    let scratch = &mut poses::scratch(joints.max(others));
                    Kernels::reproducible().retarget_poses(moved, retarget, poses, scratch)?;
                    Ok(target.body.attach_loose_ends(out)?)
                };
                keys::map_poses((animation, &clip), (joints, map), keys::TURN_SPACING)?
            }
        };
        let curves: Vec<_> = moved.channels.extract_if(.., |own| !own.moves_joint()).collect();
        let number_of = &mut |curve: usize| {
            let curve = &self.source.curves[curve];
            target.curve_number(Curve {
                joint: self.followers[curve.joint].unwrap_or(0),
                ..curve.clone()
            })
        };
        moved
            .channels
            .extend(curves.iter().flat_map(|channel| keys::renumbered(channel, number_of)));
        Ok(moved)
    }

    /// The same keys on the rig's joints. Where the source has no keys and rests differently from
    /// the rig, its rest value becomes a key.
    fn copied(&self, target: &Target, animation: &Animation) -> Animation {
        let follow = |channel: &Channel| {
            let joint = if channel.moves_joint() {
                self.followers[channel.target]?
            } else {
                channel.target
            };
            Some(Channel { target: joint, ..channel.clone() })
        };
        let channels = animation.channels.iter().filter_map(follow).collect();
        let mut copy = Animation { name: animation.name.clone(), channels, ..*animation };
        let rest = target.model.rest();
        let mut own_rest = rest.clone();
        for (other, joint) in self.source.joints.iter().zip(&self.followers) {
            joint.iter().for_each(|&joint| own_rest[joint] = other.rest);
        }
        copy.hold(&own_rest, &rest);
        copy
    }
}

fn retarget(rig: Figure<'_>, source: Figure<'_>, sources: &[Option<usize>]) -> Result<Retarget> {
    // The hips are always paired, so they alone show nothing.
    ensure!(
        sources.iter().flatten().count() > 1,
        "the names of its joints match none of the rig's; pair them with --joint RIG_JOINT=OTHER_JOINT"
    );
    let mut options = RetargetOptions::default();
    // A rig that does not stand on legs shows no up axis of its own.
    options.up = rig.body.up.to_array().into();
    let source = source.body.standing_skeleton()?;
    Ok(Retarget::new(&rig.body.skeleton, &source, sources, rig.body.hips(), &options)?)
}
