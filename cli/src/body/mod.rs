//! What a model's joints and meshes show about its body: its size, its limbs, which way is up and
//! which way it faces, and when its feet land.

mod names;
pub mod poses;
mod steps;

pub use names::{BoneName, Side};
pub use steps::{Footfall, Steps};

use crate::import::{Animation, Format, Model, Property, Result, Surface};
use glam::{Mat4, Vec3};
use quatkern::Transform;
use quatkern::skeleton::Skeleton;

/// A vertex counts in full towards a joint's reach from this weight up, and in proportion below it.
/// Stray weights on far vertices then do little.
const FULL_WEIGHT: f32 = 0.25;

/// A joint moves if it goes further than this share of the body's size.
const LEAST_TRAVEL: f32 = 0.02;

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
    /// A local pose in which it stands. That is the rest pose, or the first frame of a BVH file
    /// whose rest pose is not upright.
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
        let mut matrices = body.stand(model.rest())?;
        if model.format == Format::Bvh
            && let Some(animation) = model.animations.first()
        {
            if body.upright_direction().is_none() {
                let clip = model.clip(&body.skeleton, animation, &Default::default())?;
                matrices = body.stand(poses::local(&clip, &[0.0])?)?;
            }
            if body.upright_direction().is_some_and(|way| way.z > 0.9) {
                body.up = Vec3::Z;
            }
        }
        body.measure(&matrices);
        Ok(body)
    }

    /// Takes a local pose as the standing one, and gives its matrices in model space.
    fn stand(&mut self, pose: Vec<Transform>) -> Result<Vec<Mat4>> {
        let matrices = poses::matrices(&self.skeleton, &pose)?;
        self.places = matrices.iter().map(|matrix| matrix.w_axis.truncate()).collect();
        self.standing = pose;
        Ok(matrices)
    }

    /// The direction from the feet to the head, if the legs and the spine are in line along it.
    fn upright_direction(&self) -> Option<Vec3> {
        let place = |side, bone| self.find(side, bone).map(|joint| self.places[joint]);
        let feet = place(Side::Left, "foot")?.midpoint(place(Side::Right, "foot")?);
        let (hips, head) = (self.places[self.hips()], place(Side::Middle, "head")?);
        let [legs, spine] = [hips - feet, head - hips].map(Vec3::normalize_or_zero);
        (legs.dot(spine) > 0.7).then(|| (head - feet).normalize())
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
            let left: Vec<_> = self.ancestry(self.find(Side::Left, "upperleg")?).collect();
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
        let mut trunk: Vec<_> = self.ancestry(self.hips()).collect();
        // For each joint, the place in `trunk` of the nearest joint there that carries it.
        let mut carriers = vec![None; self.is_bone.len()];
        trunk.iter().enumerate().for_each(|(place, &joint)| carriers[joint] = Some(place));
        let mut lowest = 0;
        for joint in 0..carriers.len() {
            if carriers[joint].is_none() {
                carriers[joint] = self.skeleton.parent(joint).and_then(|parent| carriers[parent]);
                if self.is_bone[joint] && self.reach[joint] > 0.0 {
                    lowest = lowest.max(carriers[joint].unwrap_or(0));
                }
            }
        }
        trunk.drain(..lowest);
        let scale_above = |joint| -> f32 {
            let scales = self.ancestry(joint).skip(1).map(|above| self.standing[above].scale);
            scales.map(|scale| Vec3::from(scale.to_array()).abs().max_element()).product()
        };
        let translations = animation.channels.iter().filter(|channel| {
            let first = channel.keys().next().unwrap_or_default();
            let is_far = |key: &[f32], limit| {
                Vec3::from_slice(key).distance(Vec3::from_slice(first)) > limit
            };
            channel.property == Property::Translation && trunk.contains(&channel.target) && {
                let limit = LEAST_TRAVEL * self.size / scale_above(channel.target);
                channel.keys().any(|key| is_far(key, limit))
            }
        });
        translations.map(|channel| channel.target).min().unwrap_or(trunk[0])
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
