//! Differences for the additive layers that act in model space.

use super::{ModelRotations, Skeleton};
use crate::animation::pose::{PoseBlocks, PoseBlocksMut, Scratch, block_count};
use crate::animation::view::{Poses, PosesMut};
use crate::run::tile;
use crate::simd::portable::X4;
use crate::simd::{BLOCK, Flat, Isa, lane_starts};
use crate::view::Block;
use crate::{Frame, Grid, Kernels, Quat, Result};

type Four = X4<false>;

impl Kernels {
    /// The poses that a [`ModelAdditive`](crate::crowd::LayerMode::ModelAdditive) layer adds to
    /// `reference` to give `poses`. It may work in place. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
    ///
    /// Each rotation is a turn about the axes of model space, beyond the turn of the joint's parent.
    /// So the identity means that the joint turns with its parent. Translations and scales are as in
    /// [`make_additive`](Self::make_additive).
    pub fn make_model_additive(
        self,
        out: PosesMut<'_>,
        skeleton: &Skeleton,
        poses: Poses<'_>,
        reference: Poses<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        write_rotations(self.isa, &out, skeleton, [&poses, &reference], scratch)?;
        // The rotations are done, and taking the identity from them leaves them as they are.
        let poses = Poses { rotations: out.rotations.into(), ..poses };
        let reference = Poses { rotations: Grid::shared(&Quat::IDENTITY), ..reference };
        self.make_additive(out, poses, reference, Frame::World)
    }
}

/// Checks the shapes, and writes only the rotations of the differences.
fn write_rotations(
    isa: Isa,
    out: &PosesMut<'_>,
    skeleton: &Skeleton,
    given: [&Poses<'_>; 2],
    scratch: &mut [u8],
) -> Result<()> {
    let (joints, groups) = (skeleton.joint_count(), skeleton.joint_count().div_ceil(BLOCK));
    let (scratch, rows) = (&mut Scratch::new(scratch, joints, 0)?, out.checked_rows(joints)?);
    given.iter().try_for_each(|poses| poses.expect_shape(rows, joints))?;
    let mut model = ModelRotations::new(skeleton, scratch)?;
    let (pose, reference) =
        (scratch.take(block_count(joints))?, scratch.take(block_count(joints))?);
    // A row that all share, such as the first frame, may be one of those that are written.
    let mut shared = [None; 2];
    for (from, shared) in given.into_iter().zip(&mut shared) {
        if from.rotations.outer_stride == 0 {
            let copy = scratch.take::<[Block; 4]>(groups)?;
            tile::load(isa, &from.rotations, (0, 0), joints, copy.flat_mut());
            *shared = Some(&*copy);
        }
    }
    for row in 0..rows {
        for (side, to) in [&mut *pose, &mut *reference].into_iter().enumerate() {
            PoseBlocksMut::new(to).read_from(isa, given[side], row);
            if let Some(rotations) = shared[side] {
                PoseBlocksMut::new(to).rotations.copy_from_slice(rotations);
            }
            model.enter(to, true);
        }
        let (mut difference, reference) = (PoseBlocksMut::new(pose), PoseBlocks::new(reference));
        for first in lane_starts::<Four>(groups * BLOCK) {
            let (group, lane) = (first / BLOCK, first % BLOCK);
            let own = difference.read().load::<Four>(group, lane);
            difference.store(group, lane, own.minus(reference.load(group, lane), Frame::World));
        }
        model.leave(pose, false, |_| false);
        tile::store(isa, &out.rotations, (row, 0), joints, PoseBlocks::new(pose).rotations.flat());
    }
    Ok(())
}
