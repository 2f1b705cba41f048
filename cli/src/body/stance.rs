//! A standing pose for a recording whose rest pose is not one.
//!
//! Some BVH files give every bone axes of its own, so that with all angles at zero the body is a
//! heap. A frame of the motion shows how the bones fit together, and straightening that frame gives
//! a neutral stance.

use super::{Body, Side, poses};
use crate::import::Result;
use glam::{Mat3, Quat, Vec3};
use quatkern::Transform;

/// The bones that hang straight down, each from one part to the next.
const HANGING: [[&str; 2]; 4] = [
    ["upperleg", "lowerleg"],
    ["lowerleg", "foot"],
    ["upperarm", "lowerarm"],
    ["lowerarm", "hand"],
];
/// How far a flat foot drops from the ankle to the toes, for each unit that it goes forward.
const FOOT_SLOPE: f32 = 0.45;

impl Body {
    /// The directions of the legs and of the spine, if names show the feet and the head.
    pub(super) fn legs_and_spine(&self) -> Option<[Vec3; 2]> {
        let place = |side, part| self.find(side, part).map(|joint| self.places[joint]);
        let feet = place(Side::Left, "foot")?.midpoint(place(Side::Right, "foot")?);
        let (hips, head) = (self.places[self.hips()], place(Side::Middle, "head")?);
        Some([hips - feet, head - hips].map(Vec3::normalize_or_zero))
    }

    /// Straightens the standing pose. The hips go to the origin, upright and with +x to their left.
    pub(super) fn straighten(&mut self) -> Result<()> {
        let (hips, up, forward) = (self.hips(), self.up, Vec3::X.cross(self.up));
        let across = |body: &Self, part| {
            let [left, right] = [Side::Left, Side::Right].map(|side| body.find(side, part));
            Some(body.places[left?] - body.places[right?])
        };
        if let (Some(across), Some([_, spine])) = (across(self, "upperleg"), self.legs_and_spine())
            && let Some(left) = across.try_normalize()
            && let Some(spine) = spine.reject_from_normalized(left).try_normalize()
        {
            let axes = |left: Vec3, up| Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up)));
            self.turn_joint(hips, axes(Vec3::X, up) * axes(left, spine).inverse())?;
        }
        if let Some(chest) = self.find(Side::Middle, "chest")
            && let Some(shoulders) = across(self, "upperarm").and_then(Vec3::try_normalize)
        {
            self.turn_joint(chest, Quat::from_rotation_arc(shoulders, Vec3::X))?;
        }
        let foot = (["foot", "toes"], (forward - FOOT_SLOPE * up).normalize());
        for (parts, wanted) in HANGING.map(|parts| (parts, -up)).into_iter().chain([foot]) {
            for side in [Side::Left, Side::Right] {
                if let [Some(start), Some(end)] = parts.map(|part| self.find(side, part))
                    && let Some(way) = (self.places[end] - self.places[start]).try_normalize()
                {
                    self.turn_joint(start, Quat::from_rotation_arc(way, wanted))?;
                }
            }
        }
        let mut pose = self.standing.clone();
        let root = self.ancestry(hips).last().unwrap_or(hips);
        pose[root].translation = (self.places[root] - self.places[hips]).to_array().into();
        self.stand(pose)
    }

    /// Turns a joint of the standing pose, by a rotation in model space.
    fn turn_joint(&mut self, joint: usize, turn: Quat) -> Result<()> {
        let mut pose: Vec<Transform> = self.standing.clone();
        let own = Quat::from_mat4(&poses::matrices(&self.skeleton, &pose)?[joint]).normalize();
        let local = Quat::from_array(pose[joint].rotation.to_array());
        pose[joint].rotation = (local * own.inverse() * turn * own).normalize().to_array().into();
        self.stand(pose)
    }
}
