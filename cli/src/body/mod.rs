//! What a model's joints and meshes show about its body: its size, its limbs, which way is up and
//! which way it faces, and when its feet land.

mod bind_pose;
mod loose_ends;
mod names;
pub mod poses;
mod stance;
mod steps;

pub use names::{BoneName, Side};
pub use steps::{Footfall, Steps};

use crate::import::{Animation, Channel, Error, Format, Joint, Model, Property, Result, Surface};
use glam::{Mat4, Vec3};
use quatkern::Transform;
use quatkern::skeleton::Skeleton;
use std::collections::{HashMap, HashSet};

/// A vertex counts in full towards a joint's reach from this weight up, and in proportion below it.
/// Stray weights on far vertices then do little.
const FULL_WEIGHT: f32 = 0.25;

/// A joint moves if it goes further than this share of the body's size.
pub const LEAST_TRAVEL: f32 = 0.02;

/// Hips that rest within this share of the body's height of the middle belong in the middle.
const MOST_SWAY: f32 = 0.1;

/// Two directions of a standing body count as in line if their cosine is above this.
const UPRIGHT: f32 = 0.7;

/// Facts about a model that its file does not state.
#[derive(Clone, Debug)]
pub struct Body {
    /// The model's skeleton.
    pub skeleton: Skeleton,
    /// The model's meshes.
    pub surface: Surface,
    /// For each joint, whether it is a bone of the body, unlike a camera or the node of a mesh.
    pub is_bone: Vec<bool>,
    /// What each joint's name says.
    pub names: Vec<BoneName>,
    /// A local pose in which it stands. That is the bind pose of a skinned model, and otherwise the
    /// rest pose. A BVH file whose rest pose is not upright has its first frame, straightened.
    pub standing: Vec<Transform>,
    /// Where each joint then is, in model space.
    pub places: Vec<Vec3>,
    /// For each joint, the distance in model space to the furthest vertex that it moves, or 0.
    pub reach: Vec<f32>,
    /// The diagonal of a box around the standing body, or 1 if that is a single point.
    pub size: f32,
    /// The y axis, or z for a BVH file that stands along it.
    pub up: Vec3,
}

impl Body {
    /// Measures a model.
    pub fn of(model: &Model) -> Result<Self> {
        let (is_bone, surface) = (bones(model), Surface::of(model)?);
        let mut body = Self {
            skeleton: model.skeleton()?,
            names: BoneName::of_joints(model, &is_bone),
            standing: model.rest(),
            places: Vec::new(),
            reach: vec![0.0; model.joints.len()],
            size: 1.0,
            up: Vec3::Y,
            is_bone,
            surface,
        };
        body.stand(model.rest())?;
        if let Some(pose) =
            bind_pose::bind_pose(model, &poses::matrices(&body.skeleton, &body.standing)?)
        {
            body.stand(pose)?;
            // The top joint keeps its place from the nodes' frame, in which it may have swayed.
            if let Some(left) = body.left()
                && body.places[body.hips()].dot(left).abs() < MOST_SWAY * body.height()
            {
                body.stand(body.centred(left)?)?;
            }
        } else if model.format == Format::Bvh
            && let Some(animation) = model.animations.first()
        {
            let is_heap =
                body.legs_and_spine().is_some_and(|[legs, spine]| legs.dot(spine) < UPRIGHT);
            if is_heap {
                let clip = model.clip(&body.skeleton, animation, &Default::default())?;
                let turned = |(joint, frame): (&Joint, Transform)| Transform {
                    rotation: frame.rotation,
                    ..joint.rest
                };
                body.stand(
                    model.joints.iter().zip(poses::local(&clip, &[0.0])?).map(turned).collect(),
                )?;
            }
            if body.legs_and_spine().is_some_and(|[legs, spine]| legs.z.min(spine.z) > UPRIGHT) {
                body.up = Vec3::Z;
            }
            if is_heap {
                body.straighten()?;
            }
        }
        body.measure(&poses::matrices(&body.skeleton, &body.standing)?);
        Ok(body)
    }

    /// Takes a local pose as the standing one.
    fn stand(&mut self, pose: Vec<Transform>) -> Result<()> {
        let matrices = poses::matrices(&self.skeleton, &pose)?;
        self.places = matrices.iter().map(|matrix| matrix.w_axis.truncate()).collect();
        self.standing = pose;
        Ok(())
    }

    /// Finds the reach of the joints and the size. Scenery, which hangs from no bone, adds nothing
    /// to the size.
    fn measure(&mut self, matrices: &[Mat4]) {
        let mut is_carried = self.is_bone.clone();
        for joint in 0..is_carried.len() {
            is_carried[joint] |= self.skeleton.parent(joint).is_some_and(|above| is_carried[above]);
        }
        let [mut low, mut high] = [Vec3::MAX, Vec3::MIN];
        for place in self.bones().map(|bone| self.places[bone]) {
            (low, high) = (low.min(place), high.max(place));
        }
        let Surface { positions, influences, entries, weights, joints, .. } = &self.surface;
        let palette = poses::palette(&self.surface, matrices);
        for (index, (&entry, &weight)) in entries.iter().zip(weights).enumerate() {
            let (joint, vertex) = (joints[usize::from(entry)], positions[index / influences]);
            let place = palette[usize::from(entry)].transform_point3(vertex.into());
            let distance = place.distance(self.places[joint]) * (weight / FULL_WEIGHT).min(1.0);
            if distance.is_finite() {
                self.reach[joint] = self.reach[joint].max(distance);
            }
            if is_carried[joint] && index % influences == 0 {
                (low, high) = (low.min(place), high.max(place));
            }
        }
        self.size = Some(low.distance(high)).filter(|size| size.is_normal()).unwrap_or(1.0);
    }

    /// The distance along the up axis from the lowest bone to the highest.
    fn height(&self) -> f32 {
        let heights = self.bones().map(|bone| self.places[bone].dot(self.up));
        heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min)
    }

    /// The standing pose with its hips on the plane through the origin whose normal is `left`. Hips
    /// that rest a little to one side would shift every mirrored pose by twice as much.
    pub fn centred(&self, left: Vec3) -> Result<Vec<Transform>> {
        let (mut pose, hips) = (self.standing.clone(), self.hips());
        if let Some(parent) = self.skeleton.parent(hips) {
            let into_parent = poses::matrices(&self.skeleton, &pose)?[parent].inverse();
            let place =
                into_parent.transform_point3(self.places[hips].reject_from_normalized(left));
            pose[hips].translation = place.to_array().into();
        }
        Ok(pose)
    }

    /// The skeleton with the standing pose as its rest pose.
    pub fn standing_skeleton(&self) -> Result<Skeleton> {
        let parents: Vec<_> =
            (0..self.standing.len()).map(|own| self.skeleton.parent(own)).collect();
        Skeleton::new(&parents, &self.standing).map_err(Error::new)
    }

    /// The joints that are bones. There is at least one.
    pub fn bones(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.is_bone.len()).filter(|&joint| self.is_bone[joint])
    }

    /// A joint, its parent, and so on to a root.
    pub fn ancestry(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&own| self.skeleton.parent(own))
    }

    /// The first bone that is this part of a humanoid, as [`BoneName::part`] names them.
    pub fn find(&self, side: Side, part: &str) -> Option<usize> {
        self.bones().find(|&bone| self.names[bone].is(side, part))
    }

    /// The joint that both legs hang from. If their names do not show the legs, it is the bone that
    /// is named as the hips, or else the first bone that has several children.
    pub fn hips(&self) -> usize {
        let fork_of_legs = || {
            let left: HashSet<_> = self.ancestry(self.find(Side::Left, "upperleg")?).collect();
            self.ancestry(self.find(Side::Right, "upperleg")?).find(|own| left.contains(own))
        };
        let first_fork = || {
            let mut children = vec![0usize; self.is_bone.len()];
            self.bones().filter_map(|own| self.skeleton.parent(own)).for_each(|p| children[p] += 1);
            self.bones().find(|&bone| children[bone] > 1).or(self.bones().next())
        };
        fork_of_legs().or_else(|| self.find(Side::Middle, "hips")).or_else(first_fork).unwrap_or(0)
    }

    /// The joint to take an animation's root motion from. That is the highest joint which carries
    /// the whole body and moves, such as a game's root bone. Otherwise it is the lowest that carries
    /// the whole body, which is usually the hips.
    pub fn root_joint(&self, animation: &Animation) -> usize {
        let translations =
            animation.channels.iter().filter(|own| own.property == Property::Translation);
        let travel = |channel: &Channel| {
            let mut keys = channel.keys().map(Vec3::from_slice);
            let first = keys.next().unwrap_or_default();
            keys.map(|key| key.distance(first)).fold(0.0, f32::max)
        };
        let travels: HashMap<_, _> = translations.map(|own| (own.target, travel(own))).collect();
        let (trunk, mut scale_above) = (self.trunk(), 1.0);
        for &joint in trunk.iter().rev() {
            if travels.get(&joint).is_some_and(|own| own * scale_above > LEAST_TRAVEL * self.size) {
                return joint;
            }
            scale_above *= Vec3::from(self.standing[joint].scale.to_array()).abs().max_element();
        }
        trunk[0]
    }

    /// The joints that carry the whole body, from the lowest up. They start above the hips if some
    /// bones do not hang from those, as the feet of a rig that was animated with IK may not.
    fn trunk(&self) -> Vec<usize> {
        let mut trunk: Vec<_> = self.ancestry(self.hips()).collect();
        // For each joint, the place in `trunk` of the nearest joint there that carries it.
        let (mut carriers, mut lowest) = (vec![None; self.is_bone.len()], 0);
        trunk.iter().enumerate().for_each(|(place, &joint)| carriers[joint] = Some(place));
        let mut is_on_limb = vec![false; carriers.len()];
        for joint in 0..carriers.len() {
            if let (None, Some(parent)) = (carriers[joint], self.skeleton.parent(joint)) {
                carriers[joint] = carriers[parent];
                is_on_limb[joint] = self.is_bone[joint] || is_on_limb[parent];
                if is_on_limb[joint] && self.reach[joint] > 0.0 {
                    lowest = lowest.max(carriers[joint].unwrap_or(0));
                }
            }
        }
        trunk.split_off(lowest)
    }

    /// The axis of model space that points to the standing body's left, if names show its sides.
    pub fn left(&self) -> Option<Vec3> {
        let mean = |side| {
            let bones = self.bones().filter(|&bone| self.names[bone].side == side);
            bones.clone().map(|bone| self.places[bone]).sum::<Vec3>() / bones.count() as f32
        };
        nearest_axis((mean(Side::Left) - mean(Side::Right)).reject_from_normalized(self.up))
    }

    /// The axis of model space that the standing body faces along, if names show its sides.
    pub fn forward(&self) -> Option<Vec3> {
        self.left().map(|left| left.cross(self.up))
    }

    /// The left foot and the right, by their names. Otherwise they are the lowest bone, and the
    /// lowest one of another limb if that is on the ground too.
    pub fn feet(&self) -> Vec<usize> {
        let height = |bone: usize| self.places[bone].dot(self.up);
        let lowest = |is_wanted: &dyn Fn(usize) -> bool| {
            let wanted = self.bones().filter(|&bone| is_wanted(bone));
            wanted.min_by(|&a, &b| height(a).total_cmp(&height(b)))
        };
        let named = |side| lowest(&|bone| self.names[bone].is(side, "foot"));
        if let [Some(left), Some(right)] = [Side::Left, Side::Right].map(named) {
            return vec![left, right];
        }
        let Some(first) = lowest(&|_| true) else { return Vec::new() };
        let left = self.left().unwrap_or(Vec3::X);
        let leftwards = |bone: usize| (self.places[bone] - self.places[first]).dot(left);
        let second = lowest(&|bone| {
            leftwards(bone).abs() > 0.04 * self.size
                && height(bone) < height(first) + 0.1 * self.size
        });
        match second {
            Some(second) if leftwards(second) > 0.0 => vec![second, first],
            second => [first].into_iter().chain(second).collect(),
        }
    }
}

/// The positive or negative axis that is nearest to a direction. Zero and NaN have none.
pub fn nearest_axis(direction: Vec3) -> Option<Vec3> {
    let direction = direction.try_normalize()?;
    let axis = Vec3::AXES[direction.abs().max_position()];
    Some(axis * axis.dot(direction).signum())
}

/// The joints of the skins and of a VRM humanoid. Without those, the joints that are animated, or
/// else all.
fn bones(model: &Model) -> Vec<bool> {
    let mut is_bone: Vec<_> = model.joints.iter().map(|own| own.humanoid_bone.is_some()).collect();
    model.skins.iter().flat_map(|skin| &skin.joints).for_each(|&joint| is_bone[joint] = true);
    if !is_bone.contains(&true) {
        let channels = model.animations.iter().flat_map(|animation| &animation.channels);
        channels.filter(|own| own.moves_joint()).for_each(|own| is_bone[own.target] = true);
    }
    if !is_bone.contains(&true) {
        is_bone.fill(true);
    }
    is_bone
}
