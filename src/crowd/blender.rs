//! Layers into one pose, a character at a time. Each lane is a joint.

use super::{BlendOptions, Layer, LayerMode, Source};
use crate::clip::Cue;
use crate::pose::layers::{self, Averaging, FEW, LEAST_WEIGHT, Term};
use crate::pose::{Partial, PoseBlocks, PoseBlocksMut, Scratch};
use crate::run::tile;
use crate::simd::{BLOCK, Isa, dispatch};
use crate::skeleton::Skeleton;
use crate::view::Block;
use crate::{AverageMethod, ErrorKind, Kernels, Result};

pub struct Blender<'a> {
    layers: &'a [Layer<'a>],
    joints: usize,
    characters: usize,
    averaging: Averaging<'a>,
    /// For each layer, a pose in blocks.
    poses: &'a mut [Block],
    terms: &'a mut [Term],
    /// For the first layers, the character whose cue was found early, and that cue.
    cued: [(usize, Option<Cue<'a>>); FEW],
}

impl<'a> Blender<'a> {
    #[inline(always)]
    pub fn new(
        isa: Isa,
        skeleton: &'a Skeleton,
        layers: &'a [Layer<'a>],
        characters: usize,
        options: &BlendOptions<'_>,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (joints, rest) = (skeleton.joint_count(), skeleton.rest_blocks());
        let (settings, rest_threshold) =
            (options.average.settings(joints)?, options.rest_threshold);
        ErrorKind::InvalidOption.unless((0.0..=f32::MAX).contains(&rest_threshold))?;
        layers.iter().try_for_each(|layer| layer.check(characters, joints))?;

        let groups = joints.div_ceil(BLOCK);
        let masks = scratch.take::<Block>(layers.len() * groups)?;
        for (layer, blocks) in layers.iter().zip(masks.chunks_exact_mut(groups)) {
            match layer.mask {
                Some(mask) => tile::load(isa, &mask, (0, 0), joints, blocks),
                None => blocks.fill(Block([1.0; BLOCK])),
            }
        }
        let reference = match options.average.reference {
            Some(reference) => {
                let blocks = scratch.take::<[Block; 4]>(groups)?;
                tile::load(isa, &reference, (0, 0), joints, blocks.as_flattened_mut());
                Some(&*blocks)
            }
            None if settings.method == AverageMethod::Sasquatch => None,
            None => Some(PoseBlocks::new(rest).rotations),
        };
        let (poses, terms) =
            (scratch.take(layers.len() * rest.len())?, scratch.take(layers.len())?);
        let averaging = Averaging { rest, settings, rest_threshold, reference, masks };
        let cued = [(usize::MAX, None); FEW];
        Ok(Self { layers, joints, characters, averaging, poses, terms, cued })
    }

    #[inline(always)]
    pub fn blend(&mut self, isa: Isa, character: usize, out: &mut [Block]) -> Result<Partial<'a>> {
        let (mut count, mut total, mut masked, mut has_others) = (0, 0.0, false, false);
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode != LayerMode::Blend {
                has_others = true;
            } else if let Some(weight) = layer.weight(character) {
                self.terms[count] = Term { layer: index as u32, weight };
                (count, total, masked) = (count + 1, total + weight, masked | layer.mask.is_some());
            }
        }
        let Averaging { rest, settings, rest_threshold, .. } = self.averaging;
        let plain = settings.method == AverageMethod::Flerp
            && !masked
            && (rest_threshold.max(LEAST_WEIGHT)..=f32::MAX).contains(&total);
        let (poses, len) = (core::mem::take(&mut self.poses), rest.len());
        let partial = match count {
            0 => {
                out.copy_from_slice(rest);
                Partial::whole(rest)
            }
            1 if plain => self.fetch(isa, self.terms[0].layer as usize, character, out)?,
            _ => {
                let (few, mut partials) = (plain && count <= FEW, [Partial::whole(rest); FEW]);
                let mut unscaled = few;
                for term in 0..count {
                    let pose = &mut poses[term * len..][..len];
                    let partial =
                        self.fetch(isa, self.terms[term].layer as usize, character, pose)?;
                    unscaled &= partial.unscaled;
                    if few { partials[term] = partial } else { partial.complete(pose) }
                }
                let (terms, poses) = (&self.terms[..count], &*poses);
                if few {
                    dispatch!(isa, L => layers::flerp::<L>((terms, total), (poses, &partials), unscaled, out));
                } else {
                    dispatch!(isa, L => self.averaging.average::<L>(terms, poses, out));
                }
                let written = [usize::MAX, if unscaled { 0 } else { usize::MAX }];
                Partial { written, still: partials[0].still, unscaled }
            }
        };
        if has_others {
            partial.complete(out);
            self.apply_others(isa, character, &mut poses[..len], out)?;
        }
        self.poses = poses;
        Ok(if has_others { Partial::whole(rest) } else { partial })
    }

    /// The override and additive layers, each sampled into `pose`.
    #[inline(never)]
    fn apply_others(
        &mut self,
        isa: Isa,
        character: usize,
        pose: &mut [Block],
        out: &mut [Block],
    ) -> Result<()> {
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode != LayerMode::Blend
                && let Some(weight) = layer.weight(character)
            {
                self.fetch(isa, index, character, pose)?.complete(pose);
                let mask = self.averaging.mask(index, self.joints.div_ceil(BLOCK));
                let additive =
                    if let LayerMode::Additive(frame) = layer.mode { Some(frame) } else { None };
                dispatch!(isa, L => layers::apply::<L>(additive, PoseBlocksMut::new(out), PoseBlocks::new(pose), mask, weight));
            }
        }
        Ok(())
    }

    /// Fills a pose in blocks from a layer.
    #[inline(always)]
    fn fetch(
        &mut self,
        isa: Isa,
        index: usize,
        character: usize,
        pose: &mut [Block],
    ) -> Result<Partial<'a>> {
        let playback = match &self.layers[index].source {
            Source::Clips(playback) => playback,
            Source::Poses(poses) => {
                PoseBlocksMut::new(pose).read_from(isa, poses, character);
                return Ok(Partial::whole(self.averaging.rest));
            }
        };
        let cue = match self.cued.get(index) {
            Some(&(cued, Some(cue))) if cued == character => cue,
            _ => playback.cue(character, self.joints)?,
        };
        let mut ahead: &[Block] = &[];
        if character + 1 < self.characters && index < FEW {
            let next = playback.cue(character + 1, self.joints)?;
            (self.cued[index], ahead) = ((character + 1, Some(next)), next.keys());
        }
        cue.sample_partly(Kernels { isa }, pose, ahead)
    }
}
