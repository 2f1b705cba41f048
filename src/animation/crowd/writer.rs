//! The last stage of a frame: forward kinematics and skinning, from local poses to the outputs.

use super::Outputs;
use super::arguments::Arguments;
use super::batch::Batch;
use super::double_translations::DoublePose;
use crate::Result;
use crate::animation::pose::{PoseWriter, Scratch};
use crate::animation::skeleton::{Detail, ModelMatrices, Traversal};
use crate::animation::skin::{Palette, Skin};
use crate::simd::{BLOCK, Isa};
use crate::view::Block;

pub struct OutputWriter<'a> {
    out: &'a Outputs<'a>,
    skin: Option<&'a Skin<'a>>,
    detail: Detail<'a>,
    local: Option<PoseWriter<'a>>,
    matrices: ModelMatrices<'a>,
    palette: Option<Palette<'a>>,
}

impl<'a> OutputWriter<'a> {
    /// The arguments must have been checked.
    #[inline(always)]
    pub fn new(
        Arguments { out, skeleton, options, .. }: Arguments<'a>,
        may_leave_out_joints: bool,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (joints, skin) = (skeleton.joint_count(), options.skin.as_ref());
        let whole = Traversal::new(skeleton, &options.kinematics, scratch)?;
        Ok(Self {
            out,
            skin,
            local: out.local.as_ref().map(PoseWriter::new),
            matrices: ModelMatrices::new(joints, scratch)?,
            palette: match skin.filter(|_| out.has_palette()) {
                Some(skin) => Some(Palette::new(
                    out.skinning,
                    out.dual_quats.as_ref(),
                    skin,
                    joints,
                    scratch,
                )?),
                None => None,
            },
            detail: Detail::new(whole, may_leave_out_joints, scratch)?,
        })
    }

    /// Writes every output of a batch. `poses` has room for eight poses, and starts with those of
    /// the batch, which this may overwrite. If they are `unscaled`, their scales are 1 and are not
    /// read.
    #[inline(always)]
    pub fn write(
        &mut self,
        isa: Isa,
        batch: Batch<'_>,
        poses: &mut [Block],
        unscaled: bool,
    ) -> Result<()> {
        let (traversal, len) = (self.detail.of_first(batch.joints), batch.pose_len());
        for (slot, &joints) in batch.animated.iter().enumerate() {
            let (pose, character) = (&poses[slot * len..][..len], batch.first + slot);
            if let Some(local) = &self.local {
                local.write(isa, pose, character, joints);
            }
            if self.out.matrices.is_some() || self.palette.is_some() {
                let out = self.out.matrices.as_ref().map(|out| (out, joints));
                self.matrices.update(isa, &traversal, character, pose, unscaled, out)?;
            }
            if let Some(palette) = &mut self.palette {
                palette.write(isa, &self.matrices, character)?;
            }
        }
        if let Some(model) = self.out.model.as_ref().filter(|_| batch.joints > 0) {
            let poses = &mut poses[..BLOCK * len];
            traversal.write_model(isa, model, poses, batch.first, batch.animated)?;
        }
        Ok(())
    }

    /// Writes every output of a batch of one character, with kinematics in `f64`. `memory` needs
    /// [`Traversal::blocks_for_doubles`].
    pub fn write_in_doubles(
        &mut self,
        isa: Isa,
        batch: Batch<'_>,
        pose: &DoublePose<'_>,
        memory: &mut [Block],
    ) -> Result<()> {
        let (character, joints) = (batch.first, batch.animated[0]);
        let (traversal, local) = (self.detail.of_first(batch.joints), |joint| pose.get(joint));
        // Dual quaternions are made in floats. Any skinning matrices that come with them are
        // replaced below.
        if let Some(palette) = self.palette.as_mut().filter(|_| self.out.dual_quats.is_some()) {
            self.matrices.update(isa, &traversal, character, pose.floats, false, None)?;
            palette.write(isa, &self.matrices, character)?;
        }
        if let Some(out) = &self.out.local {
            let out = out.row(character)?;
            (0..joints).try_for_each(|joint| out.set_doubles(joint, local(joint)))?;
        }
        if let Some(out) = &self.out.model {
            let (out, model) =
                (out.row(character)?, traversal.model_in_doubles(character, &local, memory));
            traversal.written(joints).try_for_each(|joint| out.set_doubles(joint, model[joint]))?;
        }
        if self.out.matrices.is_none() && self.out.skinning.is_none() {
            return Ok(());
        }
        let model = traversal.matrices_in_doubles(character, &local, memory);
        if let Some(out) = &self.out.matrices {
            traversal
                .written(joints)
                .try_for_each(|joint| out.set_doubles(character, joint, model[joint]))?;
        }
        let skinning = self.out.skinning.as_ref().zip(self.skin);
        skinning.map_or(Ok(()), |(out, skin)| skin.write_in_doubles(out, character, model))
    }
}
