//! The last stage of a frame: forward kinematics and skinning, from local poses to the outputs.

use super::Outputs;
use super::arguments::Arguments;
use super::batch::Batch;
use super::double_translations::DoublePose;
use crate::Result;
use crate::animation::pose::{PoseWriter, Scratch};
use crate::animation::skeleton::{Detail, LocalPose, ModelMatrices, Traversal};
use crate::animation::skin::{Palette, Skin};
use crate::simd::{BLOCK, Isa};
use crate::view::Block;

/// Makes the palette in `place`, if an output needs one. A frame without one then has nothing large
/// to move.
#[inline(always)]
pub fn palette_in<'a, 'p>(
    place: &'p mut Option<Palette<'a>>,
    &Arguments { out, skeleton, options, .. }: &Arguments<'a>,
    scratch: &mut Scratch<'a>,
) -> Result<Option<&'p mut Palette<'a>>> {
    let Some(skin) = options.skin.as_ref().filter(|_| out.has_palette()) else { return Ok(None) };
    let (dual_quats, joints) = (out.dual_quats.as_ref(), skeleton.joint_count());
    Ok(Some(place.insert(Palette::new(out.skinning, dual_quats, skin, joints, scratch)?)))
}

pub struct OutputWriter<'a> {
    out: &'a Outputs<'a>,
    skin: Option<&'a Skin<'a>>,
    detail: Detail<'a>,
    local: Option<PoseWriter<'a>>,
    /// Characters go down the hierarchy in pairs.
    matrices: [ModelMatrices<'a>; 2],
    palette: Option<&'a mut Palette<'a>>,
}

impl<'a> OutputWriter<'a> {
    /// The arguments must have been checked. `palette` comes from [`palette_in`].
    #[inline(always)]
    pub fn new(
        Arguments { out, skeleton, options, .. }: Arguments<'a>,
        palette: Option<&'a mut Palette<'a>>,
        may_leave_out_joints: bool,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (joints, skin) = (skeleton.joint_count(), options.skin.as_ref());
        let whole = Traversal::new(skeleton, &options.kinematics, scratch)?;
        Ok(Self {
            out,
            skin,
            local: out.local.as_ref().map(PoseWriter::new),
            matrices: [ModelMatrices::new(joints, scratch)?, ModelMatrices::new(joints, scratch)?],
            palette,
            detail: Detail::new(whole, may_leave_out_joints, scratch)?,
        })
    }

    /// Writes every output of a batch. `poses` has room for eight poses, and starts with those of
    /// the batch, which this may overwrite. The scales of a pose whose bit is set in `unscaled` are 1, and are
    /// not read.
    #[inline(always)]
    pub fn write(
        &mut self,
        isa: Isa,
        batch: Batch<'_>,
        poses: &mut [Block],
        unscaled: u8,
    ) -> Result<()> {
        let (traversal, len) = (self.detail.of_first(batch.joints), batch.pose_len());
        let local = |slot: usize| LocalPose {
            blocks: &poses[slot * len..][..len],
            unscaled: unscaled >> slot & 1 == 1,
            written_joints: batch.animated[slot],
        };
        if let Some(out) = &self.local {
            for (slot, &joints) in batch.animated.iter().enumerate() {
                out.write(isa, local(slot).blocks, batch.first + slot, joints);
            }
        }
        let (out, mut slot) = (self.out.matrices.as_ref(), 0);
        while slot < batch.animated.len() && (out.is_some() || self.palette.is_some()) {
            let (first, count) = (batch.first + slot, (batch.animated.len() - slot).min(2));
            let [a, b] = &mut self.matrices;
            match count {
                2 => traversal.matrices(isa, [a, b], first, [local(slot), local(slot + 1)], out)?,
                _ => traversal.matrices(isa, [a], first, [local(slot)], out)?,
            }
            if let Some(palette) = &mut self.palette {
                for own in 0..count {
                    palette.write(isa, &self.matrices[own], first + own)?;
                }
            }
            slot += count;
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
            let (matrices, local) = (
                &mut self.matrices[0],
                LocalPose { blocks: pose.floats, unscaled: false, written_joints: 0 },
            );
            traversal.matrices(isa, [matrices], character, [local], None)?;
            palette.write(isa, &self.matrices[0], character)?;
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
