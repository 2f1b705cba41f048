//! Rotates the bones of the target's reference pose to point as the source's do.
//!
//! A bone runs from a mapped joint to the next mapped joint below it. Joints are visited parents
//! first, and each takes the rotation that best lays its bones along the source's. A single bone
//! does not determine the twist about itself, so it gets the smallest rotation. Several bones, as
//! in a hand or a chest, determine the twist too.

use super::rigs::RigPair;
use super::seen_from;
use crate::animation::skeleton::reference::{length, unit};
use crate::kernel::geometry::rotation_between;
use crate::kernel::{Quaternion, Vector};
use crate::types::{try_collect, try_extend, try_filled};
use crate::view::Components;
use crate::{Kernels, Result, Vec3};
use alloc::vec::Vec;
use core::iter::once;

/// Stances differ where aligning would move the end of a bone by this fraction of the body's reach.
/// That is 10° for a thigh and 15° for an upper arm. Feet and collar bones, which rigs lay out in
/// different ways even in one stance, need about 30°.
const OTHER_STANCE: f32 = 0.08;
/// A joint's bones do not determine its twist if none leaves the line of the longest by this
/// fraction of its length.
const IN_LINE: f32 = 0.08;
/// Two pelvises have the same shape if, after aligning, no bone is off by more than this many
/// radians.
const SAME_SHAPE: f32 = 0.05;
/// A bone shorter than this fraction of the body's reach has no reliable direction.
const NO_LENGTH: f32 = 1e-4;

/// Which bones to align.
#[derive(Clone, Copy, PartialEq)]
pub enum Bones {
    All,
    /// Only bones whose stance clearly differs, and all bones below them.
    OfDifferingLimbs,
}

/// A bone of the target and the same bone of the source, each divided by its body's reach.
type Pair = [Vector<f32>; 2];

impl RigPair<'_> {
    pub(super) fn align(&mut self, which: Bones) -> Result<()> {
        let (skeleton, joints) = (self.target.skeleton, self.target.model.len());
        let (mut bones_from, mut is_aligned) = (self.bones(which)?, try_filled(false, joints)?);
        for (joint, bones) in bones_from.iter_mut().enumerate() {
            self.target.place(joint);
            is_aligned[joint] = skeleton.parent(joint).is_some_and(|above| is_aligned[above]);
            let axes = self.target.model[joint].rotation;
            bones.iter_mut().for_each(|[own, _]| *own = axes.rotate(*own));
            let Some(turn) = best_turn(bones)? else { continue };

            let moves_far = |&[own, _]: &Pair| length(turn.rotate(own) - own) > OTHER_STANCE;
            let fits =
                |&[own, wanted]: &Pair| length(unit(turn.rotate(own)) - unit(wanted)) < SAME_SHAPE;
            // Both bodies are upright already. A pelvis of another shape would only be tipped over.
            let may_turn = joint != self.hips || (bones.len() > 1 && bones.iter().all(fits));
            if may_turn && (which == Bones::All || is_aligned[joint] || bones.iter().any(moves_far))
            {
                self.target.swing(joint, turn);
                is_aligned[joint] = true;
            }
        }
        Ok(())
    }

    /// For each joint of the body, the bones that start at it. The target's are in that joint's
    /// axes.
    fn bones(&self, which: Bones) -> Result<Vec<Vec<Pair>>> {
        let (skeleton, model) = (self.target.skeleton, &self.target.model);
        let reaches = self.bodies().map(|body| body.reach());
        let mut bones_from = try_filled(Vec::new(), model.len())?;
        for end in 0..model.len() {
            let Some(start) = self.mapped_parent(end) else { continue };
            let [Some(from), Some(to)] = [start, end].map(self.sources) else { continue };
            let ways = [seen_from(model[start], model[end]), self.ways(start, end)[1]];
            let pair = [0, 1].map(|side| ways[side] * reaches[side].recip());
            // If the end's source is not below the start's, the source has no such bone to take a
            // direction from.
            let is_bone = which == Bones::All || self.source.skeleton.is_within(to, from);
            let has_length = pair.iter().all(|&bone| length(bone) > NO_LENGTH);
            if is_bone && has_length && skeleton.is_within(start, self.hips) {
                try_extend(&mut bones_from[start], once(pair))?;
            }
        }
        Ok(bones_from)
    }
}

/// The rotation that best lays the target's bones along the source's, or `None` if there are no
/// bones.
fn best_turn(bones: &[Pair]) -> Result<Option<Quaternion<f32>>> {
    let by_length = |a: &&Pair, b: &&Pair| length(a[0]).total_cmp(&length(b[0]));
    let Some(longest) = bones.iter().max_by(by_length) else { return Ok(None) };
    let is_spread = |side: usize| {
        let line = longest[side];
        bones.iter().any(|bone| length(bone[side].cross(line)) > IN_LINE * line.dot(line))
    };
    if !(is_spread(0) && is_spread(1)) {
        return Ok(Some(rotation_between(longest[0], longest[1])));
    }
    let side = |side: usize| try_collect(bones.iter().map(|bone| Vec3::from_first(bone[side])));
    let fit = Kernels::reproducible().fit_rotation(&side(0)?, &side(1)?, 1.0)?;
    Ok(Some(fit.rotation.broadcast::<f32>()))
}
