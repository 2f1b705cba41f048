//! Matching the joints of another file to those of the rig, by their names.

use crate::values::comparable;
use glam::Vec3;
use quatkern::Transform;
use quatkern_tool::body::Body;
use quatkern_tool::import::{Model, Property};
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// Two bones are the same if they differ by less than this share of their length.
const SAME_BONE: f32 = 0.01;

/// A model with what is known of its body.
#[derive(Clone, Copy)]
pub struct Figure<'a> {
    pub model: &'a Model,
    pub body: &'a Body,
}

/// For each joint of the rig, the joint of the source that it follows.
pub struct Matches<'a> {
    rig: Figure<'a>,
    source: Figure<'a>,
    pub sources: Vec<Option<usize>>,
    /// The other way round.
    pub followers: Vec<Option<usize>>,
}

impl<'a> Matches<'a> {
    /// `given` has pairs of a joint of the rig and one of the source.
    fn new(rig: Figure<'a>, source: Figure<'a>, given: &[(usize, usize)]) -> Self {
        let [sources, followers] = [rig, source].map(|own| vec![None; own.model.joints.len()]);
        let mut matches = Self { rig, source, sources, followers };
        for &(joint, other) in given {
            (matches.sources[joint], matches.followers[other]) = (Some(other), Some(joint));
        }
        matches
    }

    /// Pairs two joints, unless either is in a pair already.
    fn pair(&mut self, joint: usize, other: usize) {
        if self.sources[joint].is_none() && self.followers[other].is_none() {
            (self.sources[joint], self.followers[other]) = (Some(other), Some(joint));
        }
    }

    /// Pairs joints whose keys are equal. Of several with one key, the first bone is taken.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(Figure<'a>, usize) -> Option<K>) {
        let bones_first = |body: &'a Body| {
            body.bones().chain((0..body.is_bone.len()).filter(|&joint| !body.is_bone[joint]))
        };
        let mut known = HashMap::new();
        for other in bones_first(self.source.body).filter(|&own| self.followers[own].is_none()) {
            if let Some(key) = key(self.source, other) {
                known.entry(key).or_insert(other);
            }
        }
        for joint in bones_first(self.rig.body) {
            if let Some(&other) = key(self.rig, joint).and_then(|key| known.get(&key)) {
                self.pair(joint, other);
            }
        }
    }

    fn pair_by_name(&mut self) {
        self.pair_by(|own, joint| Some(comparable(&own.model.joints[joint].name)));
        self.pair_by(|own, joint| Some((own.body.names[joint].side, &own.body.names[joint].stem)));
    }

    /// The matches of two files that have one skeleton, so that keys can be copied from one to the
    /// other. It is `None` if their hierarchies or their bones differ.
    pub fn of_same_skeleton(
        rig: Figure<'a>,
        source: Figure<'a>,
        given: &[(usize, usize)],
    ) -> Option<Self> {
        let mut matches = Self::new(rig, source, given);
        matches.pair_by_name();
        // The nodes above the bones are named by the exporter, as `Armature` or `Armature.001`.
        for joint in (0..matches.sources.len()).rev() {
            let other = matches.sources[joint].and_then(|other| source.model.joints[other].parent);
            if let Some((parent, other)) = rig.model.joints[joint].parent.zip(other) {
                matches.pair(parent, other);
            }
        }
        matches.is_same_skeleton().then_some(matches)
    }

    fn is_same_skeleton(&self) -> bool {
        let (rig, source) = (self.rig, self.source);
        let channels = || source.model.animations.iter().flat_map(|own| &own.channels);
        let moving: HashSet<_> = channels()
            .filter(|own| !own.is_constant())
            .map(|own| (own.target, own.property))
            .collect();
        let trunk: HashSet<_> = source.body.ancestry(source.body.hips()).collect();
        // A node that only groups the others may be in one file and not in the other.
        let is_still =
            |joint| Property::OF_JOINTS.iter().all(|&own| !moving.contains(&(joint, own)));
        let source_parent = |joint| {
            let is_idle = |&own: &usize| {
                source.model.joints[own].rest == Transform::IDENTITY && is_still(own)
            };
            source
                .body
                .ancestry(joint)
                .skip(1)
                .find(|own| self.followers[*own].is_some() || !is_idle(own))
        };
        let rig_parent = |joint| {
            let is_idle = |&own: &usize| rig.model.joints[own].rest == Transform::IDENTITY;
            rig.body
                .ancestry(joint)
                .skip(1)
                .find(|own| self.sources[*own].is_some() || !is_idle(own))
        };
        let agrees = |other: usize| {
            let Some(joint) = self.followers[other] else { return true };
            let [own, others] = [rig.model.joints[joint].rest, source.model.joints[other].rest];
            let is_near = |a: quatkern::Vec3, b: quatkern::Vec3| {
                let [a, b] = [a, b].map(|own| Vec3::from(own.to_array()));
                a.distance(b) <= SAME_BONE * a.length() + 1e-5
            };
            // The rest position of a joint that travels is often just its first frame.
            let travels =
                trunk.contains(&other) || moving.contains(&(other, Property::Translation));
            rig_parent(joint).map(|parent| self.sources[parent]) == source_parent(other).map(Some)
                && (travels || is_near(own.translation, others.translation))
                && (is_near(own.scale, others.scale) || moving.contains(&(other, Property::Scale)))
        };
        let matched = source.body.bones().filter(|&bone| self.followers[bone].is_some()).count();
        2 * matched > source.body.bones().count()
            && source.body.bones().chain(trunk.iter().copied()).all(agrees)
    }

    /// The matches for retargeting. A part of a humanoid follows the same part, whatever each rig
    /// calls it. Joints that are not part of the body stay at rest unless they are in `given`.
    pub fn for_retargeting(rig: Figure<'a>, source: Figure<'a>, given: &[(usize, usize)]) -> Self {
        let mut matches = Self::new(rig, source, given);
        let hips = rig.body.hips();
        matches.pair(hips, source.body.hips());
        matches.pair_by(|own, joint| {
            let name = &own.body.names[joint];
            name.part.as_ref().filter(|_| own.body.is_bone[joint]).map(|part| (name.side, part))
        });
        matches.pair_by_name();
        let mut is_in_body = vec![false; matches.sources.len()];
        is_in_body[hips] = true;
        rig.body.loose_ends().for_each(|[end, _]| is_in_body[end] = true);
        for joint in 0..is_in_body.len() {
            is_in_body[joint] |= rig.model.joints[joint].parent.is_some_and(|own| is_in_body[own]);
            let is_wanted = is_in_body[joint] && rig.body.is_bone[joint];
            if !is_wanted
                && given.iter().all(|pair| pair.0 != joint)
                && let Some(other) = matches.sources[joint].take()
            {
                matches.followers[other] = None;
            }
        }
        matches
    }
}
