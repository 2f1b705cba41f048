//! Samples the layers of each character and combines them into one pose. Each lane is a joint.
//!
//! The layers that have weight are sampled for several characters at once, ahead of their turn. A
//! character's blend layers then become the terms of an average, to which its override and additive
//! layers are applied in their order.

use super::arguments::Arguments;
use super::double_translations::DoubleTranslations;
use super::{Layer, LayerMode, Source};
use crate::animation::clip::{SampledPoses, Sampler};
use crate::animation::pose::flerp;
use crate::animation::pose::layers::{self, Averaging, Term};
use crate::animation::pose::{
    GROUP_BLOCKS, PoseBlocks, PoseBlocksMut, SAMPLED_CHARACTERS, Scratch, block_count,
    fill_unit_scales,
};
use crate::animation::skeleton::ModelRotations;
use crate::animation::view::Poses;
use crate::run::tile;
use crate::simd::{BLOCK, Flat, Isa, dispatch, dispatch_any_width};
use crate::view::Block;
use crate::{AverageMethod, Kernels, Result};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

/// What has been sampled for one character. It has a place for a term and a pose for each layer. Its
/// blend layers that have weight take the first places in their order, and the others the last
/// places, from the end backwards.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sampled {
    /// Where its first pose is, and the number of blocks in each.
    start: usize,
    pose_len: usize,
    blend_terms: usize,
    other_terms: usize,
}

pub struct Blender<'a> {
    arguments: Arguments<'a>,
    /// One past the last character of the call, which is as far as sampling may run ahead.
    end: usize,
    /// Whether every layer is an F-lerp blend layer without masks.
    is_plain: bool,
    averaging: Averaging<'a>,
    /// It is there if any layer is in model space.
    model: Option<ModelRotations<'a>>,
    /// The characters whose layers are in `poses`, and an entry of `sampled` for each.
    characters: Range<usize>,
    sampled: &'a mut [Sampled],
    /// For each of those characters, room for a term per layer.
    terms: &'a mut [Term],
    poses: SampledPoses<'a>,
}

impl<'a> Blender<'a> {
    /// The arguments must have been checked.
    #[inline(always)]
    pub fn new(
        isa: Isa,
        arguments: Arguments<'a>,
        end: usize,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (Arguments { skeleton, layers, .. }, options) = (arguments, &arguments.options.blend);
        let (joints, settings) = (skeleton.joint_count(), options.average.unchecked_settings());
        let groups = joints.div_ceil(BLOCK);
        let rest = PoseBlocks::of_groups(skeleton.rest_blocks(), groups);
        let (masks, totals) = (scratch.take(layers.len() * groups)?, scratch.take(groups)?);
        let (mut is_plain, mut in_model_space) = (settings.method == AverageMethod::Flerp, false);
        for (index, layer) in layers.iter().enumerate() {
            is_plain &= layer.is_plain();
            in_model_space |= layer.mode.is_in_model_space();
            if let Some(mask) = &layer.shared_mask() {
                tile::load(isa, mask, (0, 0), joints, &mut masks[index * groups..][..groups]);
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
        let rest_threshold = options.rest_threshold;
        Ok(Self {
            arguments,
            end,
            is_plain,
            averaging: Averaging { rest, settings, rest_threshold, reference, masks, totals },
            model: if in_model_space {
                Some(ModelRotations::new(skeleton, scratch)?)
            } else {
                None
            },
            characters: 0..0,
            sampled: scratch.take(SAMPLED_CHARACTERS)?,
            terms: scratch.take(SAMPLED_CHARACTERS * layers.len())?,
            poses: SampledPoses::new(layers.len() * groups * GROUP_BLOCKS, scratch)?,
        })
    }

    /// Combines a character's layers into `out`, which has the groups of the joints that it
    /// animates. Returns true if the scales are all 1, in which case they are not written.
    ///
    /// Each sampled pose is also given to `doubles`, so that no layer has to be sampled again.
    #[inline(always)]
    pub fn blend(
        &mut self,
        isa: Isa,
        character: usize,
        out: &mut [Block],
        doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<bool> {
        // The length differs only if an output has overwritten the joint counts.
        if !self.characters.contains(&character)
            || self.sampled[character - self.characters.start].pose_len != out.len()
        {
            self.sample_from(isa, character, out.len())?;
        }
        let (slot, layers) = (character - self.characters.start, self.arguments.layers);
        let Sampled { start, blend_terms, other_terms, .. } = self.sampled[slot];
        let mut layers = SampledLayers {
            isa,
            layers,
            character,
            terms: &self.terms[slot * layers.len()..][..layers.len()],
            poses: &mut self.poses.blocks[start..],
            averaging: &mut self.averaging,
            model: &mut self.model,
        };
        if self.is_plain
            && doubles.is_none()
            && let Some(total) = layers.plain_total(blend_terms)
        {
            return Ok(layers.mix_plainly(blend_terms, total, out));
        }
        layers.combine(
            [blend_terms, other_terms],
            self.arguments.skeleton.joint_count(),
            out,
            doubles,
        )
    }

    /// Samples the layers of as many characters from `first` as there is room for. Each pose of the
    /// first has `pose_len` blocks.
    #[inline(never)]
    fn sample_from(&mut self, isa: Isa, first: usize, mut pose_len: usize) -> Result<()> {
        let (Arguments { skeleton, layers, options, .. }, kernels) =
            (self.arguments, Kernels { isa });
        let (joints, sampler) = (skeleton.joint_count(), &mut Sampler::new());
        let (mut character, mut start, mut terms) = (first, 0, &mut *self.terms);
        for sampled in &mut *self.sampled {
            let own = terms.split_off_mut(..layers.len()).unwrap_or_default();
            let (mut blend_terms, mut others_from) = (0, own.len());
            for (index, layer) in
                layers[..if pose_len > 0 { own.len() } else { 0 }].iter().enumerate()
            {
                let Some(weight) = layer.weight(character) else { continue };
                let is_blend = layer.mode == LayerMode::Blend;
                let place = if is_blend { blend_terms } else { others_from - 1 };
                (blend_terms, others_from) =
                    if is_blend { (place + 1, others_from) } else { (blend_terms, place) };
                let (at, mut unscaled) = (start + place * pose_len, false);
                match &layer.source {
                    Source::Clips(playback) => {
                        let request =
                            playback.request(character, joints, at, pose_len / GROUP_BLOCKS)?;
                        unscaled = request.leaves_out_scales();
                        sampler.add(kernels, request, &mut self.poses)?;
                    }
                    Source::Poses(poses) => {
                        read_pose(isa, poses, character, self.poses.blocks, (at, pose_len))
                    }
                }
                own[place] = Term { layer: index as u32, weight, unscaled: unscaled.into() };
            }
            *sampled =
                Sampled { start, pose_len, blend_terms, other_terms: own.len() - others_from };
            (character, start) = (character + 1, start + layers.len() * pose_len);
            if character >= self.end {
                break;
            }
            if options.joint_counts.is_some() {
                pose_len = block_count(options.animated_joints(character, joints));
            }
            if start + layers.len() * pose_len > self.poses.blocks.len() {
                break;
            }
        }
        self.characters = first..character;
        sampler.finish(kernels, &mut self.poses)
    }
}

#[inline(never)]
fn read_pose(
    isa: Isa,
    from: &Poses<'_>,
    row: usize,
    to: &mut [Block],
    (start, len): (usize, usize),
) {
    PoseBlocksMut::new(&mut to[start..][..len]).read_from(isa, from, row);
}

/// One character's terms and their poses, in the places that [`Sampled`] describes.
struct SampledLayers<'a, 's> {
    isa: Isa,
    layers: &'a [Layer<'a>],
    character: usize,
    terms: &'s [Term],
    /// It starts with a pose for each term.
    poses: &'s mut [Block],
    averaging: &'s mut Averaging<'a>,
    model: &'s mut Option<ModelRotations<'a>>,
}

impl SampledLayers<'_, '_> {
    /// The sum of the weights of the first `count` terms, or `None` if it needs the general average.
    #[inline(always)]
    fn plain_total(&self, count: usize) -> Option<f32> {
        let mut total = 0.0;
        for term in &self.terms[..count] {
            total += term.weight;
        }
        flerp::is_plain_total(total, self.averaging.rest_threshold).then_some(total)
    }

    /// F-lerps the first `count` terms, which have no masks, and returns whether it left out scales
    /// of 1.
    #[inline(always)]
    fn mix_plainly(&mut self, count: usize, total: f32, out: &mut [Block]) -> bool {
        flerp::mix_plainly(self.isa, (&self.terms[..count], total), self.poses, out)
    }

    /// Averages the first `blend_terms` terms, with any masks and by any method, and applies the
    /// last `other_terms`. Returns whether it left out scales of 1.
    #[inline(never)]
    fn combine(
        &mut self,
        [blend_terms, other_terms]: [usize; 2],
        joints: usize,
        out: &mut [Block],
        mut doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<bool> {
        let len = out.len();
        let is_flerp = self.averaging.settings.method == AverageMethod::Flerp;
        let is_masked = self.terms[..blend_terms]
            .iter()
            .any(|term| self.layers[term.layer as usize].is_masked());
        let plain_total = if is_flerp && !is_masked { self.plain_total(blend_terms) } else { None };
        // A plain mix reads no masks, and fills in the scales that it needs.
        if plain_total.is_none() || doubles.is_some() {
            for place in 0..blend_terms {
                self.complete(place, len, joints, doubles.as_deref_mut())?;
            }
        }
        match plain_total {
            Some(total) => {
                if self.mix_plainly(blend_terms, total, out) {
                    fill_unit_scales(out);
                }
            }
            None => self.average(blend_terms, is_flerp && is_masked, out),
        }
        if let Some(doubles) = &mut doubles {
            doubles.take_mean();
        }
        for place in (self.terms.len() - other_terms..self.terms.len()).rev() {
            self.complete(place, len, joints, doubles.as_deref_mut())?;
            let (term, pose) = (self.terms[place], &mut self.poses[place * len..][..len]);
            let (mode, mask) =
                (self.layers[term.layer as usize].mode, self.averaging.mask(term.layer as usize));
            let mut model = self.model.as_mut().filter(|_| mode.is_in_model_space());
            if let Some(model) = &mut model {
                model.enter(pose, mode.overrides());
                model.enter(out, true);
            }
            let (additive, pose) = (mode.added_in(), PoseBlocks::new(pose));
            dispatch_any_width!(self.isa, L => layers::apply::<L>(additive, PoseBlocksMut::new(out), pose, mask, term.weight));
            if let Some(model) = model {
                model.leave(out, true, |joint| {
                    mask[joint / BLOCK].0[joint % BLOCK] * term.weight == 0.0
                });
            }
        }
        Ok(false)
    }

    /// Gives the pose of a term, which has `len` blocks, all its channels, and its layer the
    /// character's mask. Then passes it to `doubles`.
    #[inline(never)]
    fn complete(
        &mut self,
        place: usize,
        len: usize,
        joints: usize,
        doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<()> {
        let (term, pose) = (self.terms[place], &mut self.poses[place * len..][..len]);
        let (layer, rest) = (&self.layers[term.layer as usize], self.averaging.rest);
        let mask = self.averaging.mask_mut(term.layer as usize);
        if term.unscaled != 0 {
            fill_unit_scales(pose);
        }
        match &layer.masks {
            None => {
                for block in &mut *mask {
                    *block = Block::ONE;
                }
            }
            Some((masks, indices)) if layer.has_mask_per_character() => {
                tile::load(self.isa, masks, (indices.get(self.character), 0), joints, mask);
            }
            Some(_) => {}
        }
        // Clips are always finite, but the caller's poses may hold NaN in joints that are masked
        // out.
        if matches!(layer.source, Source::Poses(_)) && layer.is_masked() {
            layers::forget_unweighted(PoseBlocksMut::new(pose), mask, rest);
        }
        layer.leave_out_rest(self.character, pose)?;
        doubles.map_or(Ok(()), |doubles| doubles.add_layer(layer, pose))
    }

    /// Averages the first `count` terms, which are complete and cannot be mixed plainly.
    #[inline(always)]
    fn average(&mut self, count: usize, is_masked_flerp: bool, out: &mut [Block]) {
        let (isa, terms) = (self.isa, &self.terms[..count]);
        let (averaging, poses, mut is_done) = (&mut *self.averaging, &*self.poses, false);
        if is_masked_flerp && count > 1 {
            dispatch_any_width!(isa, L => is_done = averaging.masked_flerp::<L>(terms, poses, out));
        }
        if count == 0 {
            PoseBlocksMut::new(out).copy_from(averaging.rest);
        } else if !is_done {
            dispatch!(isa, L => averaging.average::<L>(terms, poses, out));
        }
    }
}
