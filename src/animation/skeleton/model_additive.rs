//! Differences for the additive layers that act in model space.

use super::{ModelRotations, Skeleton};
use crate::animation::pose::{PoseBlocks, PoseBlocksMut, PoseWriter, Scratch, block_count};
use crate::animation::view::{Poses, PosesMut};
use crate::simd::portable::X4;
use crate::simd::{BLOCK, Isa, lane_starts};
use crate::{Frame, Kernels, Result};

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
        make_model_additive(self.isa, &out, skeleton, [&poses, &reference], scratch)
    }
}

fn make_model_additive(
    isa: Isa,
    out: &PosesMut<'_>,
    skeleton: &Skeleton,
    given: [&Poses<'_>; 2],
    scratch: &mut [u8],
) -> Result<()> {
    let (joints, writer) = (skeleton.joint_count(), PoseWriter::new(out));
    let (scratch, rows) = (&mut Scratch::new(scratch, joints, 0)?, out.checked_rows(joints)?);
    given.iter().try_for_each(|poses| poses.expect_shape(rows, joints))?;
    let mut model = ModelRotations::new(skeleton, scratch)?;
    let (pose, reference) =
        (scratch.take(block_count(joints))?, scratch.take(block_count(joints))?);
    for row in 0..rows {
        for (from, to) in given.into_iter().zip([&mut *pose, &mut *reference]) {
            PoseBlocksMut::new(to).read_from(isa, from, row);
            model.enter(to, true);
        }
        let (mut difference, reference) = (PoseBlocksMut::new(pose), PoseBlocks::new(reference));
        for first in lane_starts::<Four>(joints.next_multiple_of(BLOCK)) {
            let (group, lane) = (first / BLOCK, first % BLOCK);
            let own = difference.read().load::<Four>(group, lane);
            difference.store(group, lane, own.minus(reference.load(group, lane), Frame::World));
        }
        model.leave(pose, false, |_| false);
        writer.write(isa, pose, row, joints);
    }
    Ok(())
}
