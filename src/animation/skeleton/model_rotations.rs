//! Takes the rotations of one pose to model space and back, for the layers that act there.
//! Translations and scales stay relative to the parents.
//!
//! Each joint waits for its parent, so joints go in order of depth, and the four lanes are the
//! components of one rotation. Every back end runs the same four-lane code.

use super::Skeleton;
use crate::animation::kernel::transform::mirrored;
use crate::animation::pose::{PoseBlocks, PoseBlocksMut, Scratch};
use crate::kernel::Quaternion;
use crate::kernel::interpolate::{kept_unit, normalize_near_unit};
use crate::simd::portable::X4;
use crate::simd::{BLOCK, Flat, Moves, Quad, lane_starts};
use crate::view::Block;
use crate::{Quat, Result, Vec3};

type Four = X4<false>;

const IDENTITY: Quad = Quad::from_array([0.0, 0.0, 0.0, 1.0]);
const CONJUGATE: Quad = Quad::from_array([-1.0, -1.0, -1.0, 1.0]);

/// The Hamilton product, with x, y, z and w in the lanes.
#[inline(always)]
fn product(a: Quad, b: Quad) -> Quad {
    let (a, [x, y, z, w]) = (a.to_array(), b.to_array());
    let term = |c: usize, of_b: [f32; 4], signs: [f32; 4]| {
        Quad::splat(a[c]) * (Quad::from(of_b) * Quad::from(signs))
    };
    (Quad::splat(a[3]) * b + term(0, [w, z, y, x], [1.0, -1.0, 1.0, -1.0]))
        + (term(1, [z, w, x, y], [1.0, 1.0, -1.0, -1.0])
            + term(2, [y, x, w, z], [-1.0, 1.0, 1.0, -1.0]))
}

/// Working memory, with a place for each joint of whole groups.
pub struct ModelRotations<'a> {
    skeleton: &'a Skeleton,
    local: &'a mut [Quad],
    model: &'a mut [Quad],
    /// For each joint, the signs that the mirrors above it give to the components of its rotation.
    signs: &'a mut [Quad],
}

impl<'a> ModelRotations<'a> {
    pub fn new(skeleton: &'a Skeleton, scratch: &mut Scratch<'a>) -> Result<Self> {
        let len = skeleton.joint_count().next_multiple_of(BLOCK);
        Ok(Self {
            skeleton,
            local: scratch.take(len)?,
            model: scratch.take(len)?,
            signs: scratch.take(len)?,
        })
    }

    /// Replaces the local rotations of `pose` with those in model space, and remembers the local ones.
    /// Its negative scales count as mirrors if it `is_pose`, and not a difference.
    #[inline(never)]
    pub fn enter(&mut self, pose: &mut [Block], is_pose: bool) {
        let pose = PoseBlocksMut::new(pose);
        let is_mirrored = is_pose && self.find_signs(pose.read());
        let joints = pose.rotations.len() * BLOCK;
        let (local, model, signs) =
            (&mut self.local[..joints], &mut self.model[..joints], &self.signs[..joints]);
        read(pose.rotations, local);
        model.copy_from_slice(local);
        for link in self.skeleton.links() {
            let (joint, parent) =
                (usize::from(link.joint), usize::from(link.parent_slot).wrapping_sub(1));
            if joint < joints && parent < joints {
                let own = if is_mirrored { local[joint] * signs[joint] } else { local[joint] };
                model[joint] = product(model[parent], own);
            }
        }
        // A long chain of products drifts in length.
        write(model, pose.rotations, normalize_near_unit);
    }

    /// The inverse of [`Self::enter`]. A joint that `follows` its parent gets back the local rotation
    /// that the last pose had when it entered.
    #[inline(always)]
    pub fn leave(&mut self, pose: &mut [Block], is_pose: bool, follows: impl Fn(usize) -> bool) {
        let pose = PoseBlocksMut::new(pose);
        let is_mirrored = is_pose && self.find_signs(pose.read());
        let joints = pose.rotations.len() * BLOCK;
        let (local, model, signs) =
            (&mut self.local[..joints], &mut self.model[..joints], &self.signs[..joints]);
        read(pose.rotations, model);
        for link in self.skeleton.links() {
            let (joint, parent) =
                (usize::from(link.joint), usize::from(link.parent_slot).wrapping_sub(1));
            if joint >= joints {
                continue;
            }
            let (parent, signs) = (
                *model.get(parent).unwrap_or(&IDENTITY),
                if is_mirrored { signs[joint] } else { Quad::ONE },
            );
            if follows(joint) {
                model[joint] = product(parent, local[joint] * signs);
            } else {
                local[joint] = product(parent * CONJUGATE, model[joint]) * signs;
            }
        }
        write(local, pose.rotations, kept_unit);
    }

    /// Fills `signs` and returns true, if the pose has a negative scale.
    fn find_signs(&mut self, pose: PoseBlocks<'_>) -> bool {
        let scales: &[u32] = bytemuck::cast_slice(pose.scales.flat());
        if scales.iter().fold(0, |bits, scale| bits | scale) >> 31 == 0 {
            return false;
        }
        for joint in 0..pose.groups() * BLOCK {
            self.signs[joint] = self.skeleton.parent(joint).map_or(Quad::ONE, |parent| {
                let scale = Block::load::<Vec3, f32>(&pose.scales[parent / BLOCK], parent % BLOCK);
                mirrored(Quaternion::from_array(self.signs[parent].to_array()), scale)
                    .to_array()
                    .into()
            });
        }
        true
    }
}

#[inline(never)]
fn read(groups: &[[Block; 4]], out: &mut [Quad]) {
    for (group, out) in groups.iter().zip(out.as_chunks_mut::<BLOCK>().0) {
        for first in lane_starts::<Four>(BLOCK) {
            Four::to_rows(Block::load::<Quat, Four>(group, first).to_array(), |lane, own| {
                out[first + lane] = own
            });
        }
    }
}

#[inline(never)]
fn write(
    rotations: &[Quad],
    out: &mut [[Block; 4]],
    unit: impl Fn(Quaternion<Four>) -> Quaternion<Four>,
) {
    for (rotations, out) in rotations.as_chunks::<BLOCK>().0.iter().zip(out) {
        for first in lane_starts::<Four>(BLOCK) {
            let all = Quaternion::from_array(Four::from_rows(|lane| rotations[first + lane]));
            Block::store::<Quat, Four>(out, first, unit(all));
        }
    }
}
