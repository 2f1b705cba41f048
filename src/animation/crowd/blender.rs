//! Samples the layers of one character and combines them into one pose. Each lane is a joint.
//!
//! The blend layers that have weight become the terms of an average. The usual case, an F-lerp of
//! up to four unmasked terms, has a quick path that never copies what a clip keeps constant.
//! Override and additive layers are then applied to the average in their order.

use super::double_translations::DoubleTranslations;
use super::{BlendOptions, Layer, LayerMode, Source};
use crate::animation::clip::Lookahead;
use crate::animation::pose::layers::{self, Averaging, FEW, ORDINARY, Term};
use crate::animation::pose::{
    GROUP_BLOCKS, PartialPose, PoseBlocks, PoseBlocksMut, Scratch, block_count,
};
use crate::animation::skeleton::Skeleton;
use crate::run::tile;
use crate::simd::{BLOCK, Flat, Isa, dispatch};
use crate::view::Block;
use crate::{AverageMethod, Kernels, Result};

pub struct Blender<'a, 's> {
    layers: &'a [Layer<'a>],
    joints: usize,
    /// One past the last character of the call, which is as far as clips are prefetched.
    end: usize,
    averaging: Averaging<'a>,
    /// Room for one pose in blocks per layer.
    poses: &'a mut [Block],
    /// The current character's blend layers that have weight.
    terms: &'a mut [Term],
    /// A clip prefetcher for each of the first layers. Any further layers share the last one.
    lookaheads: &'s mut [Lookahead<'a>; FEW],
}

impl<'a, 's> Blender<'a, 's> {
    /// The layers and the options must have been checked.
    #[inline(always)]
    pub fn new(
        isa: Isa,
        skeleton: &'a Skeleton,
        layers: &'a [Layer<'a>],
        end: usize,
        options: &BlendOptions<'_>,
        (scratch, lookaheads): (&mut Scratch<'a>, &'s mut [Lookahead<'a>; FEW]),
    ) -> Result<Self> {
        let (joints, rest) = (skeleton.joint_count(), PoseBlocks::new(skeleton.rest_blocks()));
        let (settings, rest_threshold) =
            (options.average.unchecked_settings(), options.rest_threshold);
        let groups = joints.div_ceil(BLOCK);
        let masks = scratch.take::<Block>(layers.len() * groups)?;
        for (index, layer) in layers.iter().enumerate() {
            let blocks = &mut masks[index * groups..][..groups];
            match &layer.shared_mask() {
                Some(mask) => tile::load(isa, mask, (0, 0), joints, blocks),
                None => blocks.iter_mut().for_each(|block| *block = Block::ONE),
            }
        }
        let reference = match &options.average.reference {
            Some(reference) => {
                let blocks = scratch.take::<[Block; 4]>(groups)?;
                tile::load(isa, reference, (0, 0), joints, blocks.flat_mut());
                Some(&*blocks)
            }
            None if matches!(settings.method, AverageMethod::Sasquatch | AverageMethod::Median) => {
                None
            }
            None => Some(rest.rotations),
        };
        let (poses, terms) =
            (scratch.take(layers.len() * block_count(joints))?, scratch.take(layers.len())?);
        let averaging = Averaging { rest, settings, rest_threshold, reference, masks };
        Ok(Self { layers, joints, end, averaging, poses, terms, lookaheads })
    }

    /// Samples a character's layers and combines them into `out`, which may have fewer groups of
    /// joints than the skeleton. The result says which parts of `out` are still to be filled.
    ///
    /// Each sampled pose is also given to `doubles`, so that no layer has to be sampled again.
    #[inline(always)]
    pub fn blend(
        &mut self,
        isa: Isa,
        character: usize,
        out: &mut [Block],
        mut doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<PartialPose<'a>> {
        let (mut count, mut total, mut masked, mut has_others) = (0, 0.0, false, false);
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode != LayerMode::Blend {
                has_others = true;
            } else if let Some(weight) = layer.weight(character) {
                self.terms[count] = Term { layer: index as u32, weight };
                (count, total, masked) = (count + 1, total + weight, masked | layer.is_masked());
            }
        }
        let plain = self.averaging.settings.method == AverageMethod::Flerp
            && !masked
            && ORDINARY.contains(&total)
            && total >= self.averaging.rest_threshold;
        let (poses, len) = (core::mem::take(&mut self.poses), out.len());
        let partial = if plain && count <= FEW {
            self.mix_few(isa, character, (count, total), poses, out, doubles.as_deref_mut())?
        } else {
            self.mix_any(isa, character, count, poses, out, doubles.as_deref_mut())?;
            PartialPose::WHOLE
        };
        if let Some(doubles) = &mut doubles {
            doubles.take_mean();
        }
        if has_others {
            partial.complete(out);
            self.apply_others(isa, character, &mut poses[..len], out, doubles)?;
        }
        self.poses = poses;
        Ok(if has_others { PartialPose::WHOLE } else { partial })
    }

    /// The quick path: an F-lerp of the first `count` terms, at most [`FEW`], which have no masks
    /// and whose weights sum to `total`.
    #[inline(always)]
    fn mix_few(
        &mut self,
        isa: Isa,
        character: usize,
        (count, total): (usize, f32),
        poses: &mut [Block],
        out: &mut [Block],
        mut doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<PartialPose<'a>> {
        let mut partials = [PartialPose::WHOLE; FEW];
        let (len, mut unscaled) = (out.len(), true);
        for term in 0..count {
            let pose = if count == 1 { &mut *out } else { &mut poses[term * len..][..len] };
            let index = self.terms[term].layer as usize;
            // The fields are copied one by one. Copying the whole struct would load its padding
            // too, and that load stalls until the stores of the fields have finished.
            let PartialPose { written, still, unscaled: own } =
                self.fetch(isa, index, character, pose)?;
            (partials[term].written, partials[term].still, partials[term].unscaled) =
                (written, still, own);
            unscaled &= own;
            if let Some(doubles) = &mut doubles {
                partials[term].complete(pose);
                doubles.add_layer(&self.layers[index], pose)?;
            }
        }
        if count == 1 {
            return Ok(partials[0]);
        }
        // If any term has scales, the terms that left out their scales of 1 need them too.
        for term in 0..if unscaled { 0 } else { count } {
            if partials[term].unscaled {
                partials[term].fill(&mut poses[term * len..][..len], len / GROUP_BLOCKS);
            }
        }
        let (terms, poses) = (&self.terms[..count], &*poses);
        dispatch!(isa, L => layers::flerp::<L>((terms, total), (poses, &partials), unscaled, out));
        let written = [usize::MAX, if unscaled { 0 } else { usize::MAX }];
        Ok(PartialPose { written, unscaled, ..PartialPose::WHOLE })
    }

    /// The general path: the average of the first `count` terms, by any method and with any weights
    /// and masks.
    #[inline(never)]
    fn mix_any(
        &mut self,
        isa: Isa,
        character: usize,
        count: usize,
        poses: &mut [Block],
        out: &mut [Block],
        mut doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<()> {
        if count == 0 {
            PoseBlocksMut::new(out).copy_from(self.averaging.rest);
            return Ok(());
        }
        for term in 0..count {
            let pose = &mut poses[term * out.len()..][..out.len()];
            let index = self.terms[term].layer as usize;
            self.fetch_whole(isa, index, character, pose)?;
            if let Some(doubles) = &mut doubles {
                doubles.add_layer(&self.layers[index], pose)?;
            }
        }
        let (terms, poses) = (&self.terms[..count], &*poses);
        dispatch!(isa, L => self.averaging.average::<L>(terms, poses, out));
        Ok(())
    }

    /// Applies the override and additive layers to `out`. Each is sampled into `pose` first.
    #[inline(never)]
    fn apply_others(
        &mut self,
        isa: Isa,
        character: usize,
        pose: &mut [Block],
        out: &mut [Block],
        mut doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<()> {
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode != LayerMode::Blend
                && let Some(weight) = layer.weight(character)
            {
                self.fetch_whole(isa, index, character, pose)?;
                layer.leave_out_rest(character, pose)?;
                if let Some(doubles) = &mut doubles {
                    doubles.add_layer(layer, pose)?;
                }
                let mask = self.averaging.mask(index);
                let additive =
                    if let LayerMode::Additive(frame) = layer.mode { Some(frame) } else { None };
                dispatch!(isa, L => layers::apply::<L>(additive, PoseBlocksMut::new(out), PoseBlocks::new(pose), mask, weight));
            }
        }
        Ok(())
    }

    /// Fills a whole pose from a layer, and loads the character's own mask if it has one.
    #[inline(never)]
    fn fetch_whole(
        &mut self,
        isa: Isa,
        index: usize,
        character: usize,
        pose: &mut [Block],
    ) -> Result<()> {
        self.fetch(isa, index, character, pose)?.complete(pose);
        let layer = &self.layers[index];
        if let Some((masks, indices)) = &layer.masks
            && layer.has_mask_per_character()
        {
            let row = (indices.get(character), 0);
            tile::load(isa, masks, row, self.joints, self.averaging.mask_mut(index));
        }
        // Clips are always finite, but the caller's poses may hold NaN in joints that are masked
        // out.
        if matches!(layer.source, Source::Poses(_)) && layer.is_masked() {
            let (mask, rest) = (self.averaging.mask(index), self.averaging.rest);
            layers::forget_unweighted(PoseBlocksMut::new(pose), mask, rest);
        }
        Ok(())
    }

    /// Samples or reads a layer's pose. It may leave out what a clip keeps constant, and the result
    /// says where that is.
    #[inline(always)]
    fn fetch(
        &mut self,
        isa: Isa,
        index: usize,
        character: usize,
        pose: &mut [Block],
    ) -> Result<PartialPose<'a>> {
        let playback = match &self.layers[index].source {
            Source::Clips(playback) => playback,
            Source::Poses(poses) => {
                PoseBlocksMut::new(pose).read_from(isa, poses, character);
                return Ok(PartialPose::WHOLE);
            }
        };
        // A prefetcher that several layers share must not run ahead of the current character.
        let characters =
            if index < FEW - 1 || self.layers.len() <= FEW { self.end } else { character + 1 };
        let (cursor, ahead) = self.lookaheads[index.min(FEW - 1)].cursor(
            playback,
            character,
            characters,
            self.joints,
        )?;
        cursor.sample_partly(Kernels { isa }, pose, ahead)
    }
}
