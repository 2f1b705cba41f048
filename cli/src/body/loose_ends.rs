//! Feet and hands that do not hang from their limbs, as in a rig that was animated with IK controls.

use super::{Body, Side, poses};
use crate::import::Result;
use quatkern::Transform;

impl Body {
    /// Each foot or hand that is outside the hierarchy of the hips, with the shin or forearm that it ends.
    pub fn loose_ends(&self) -> impl Iterator<Item = [usize; 2]> {
        let hips = self.hips();
        let is_in_body = move |joint| self.ancestry(joint).any(|own| own == hips);
        let limbs = [("foot", "lowerleg"), ("hand", "lowerarm")];
        let sided = limbs.into_iter().flat_map(|limb| [(Side::Left, limb), (Side::Right, limb)]);
        sided.filter_map(move |(side, (end, limb))| {
            // A rig may have both a control and a foot in the leg, and then the control moves nothing.
            let mut named = self.bones().filter(|&bone| self.names[bone].is(side, end));
            let pair = [self.find(side, end)?, self.find(side, limb)?];
            (!named.any(is_in_body) && is_in_body(pair[1])).then_some(pair)
        })
    }

    /// Moves each of the [`loose_ends`](Self::loose_ends) to where its limb would carry it, in one local
    /// pose after another. Its rotation stays as it is.
    pub fn attach_loose_ends(&self, local_poses: &mut [Transform]) -> Result<()> {
        let standing = poses::matrices(&self.skeleton, &self.standing)?;
        for [end, limb] in self.loose_ends() {
            let on_limb = standing[limb].inverse() * standing[end].w_axis;
            for pose in local_poses.chunks_exact_mut(standing.len()) {
                let mut matrices = poses::matrices(&self.skeleton, pose)?;
                matrices[end].w_axis = matrices[limb] * on_limb;
                pose[end].translation = poses::local_of(&self.skeleton, &matrices, end).translation;
            }
        }
        Ok(())
    }
}
