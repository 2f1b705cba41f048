//! A character whose translations come in and go out as doubles. Its rotations and scales are
//! blended as floats, like any other's. Its translations and kinematics are done here, in `f64`.

use super::{AnimateOptions, Layer, LayerMode, Outputs, Source};
use crate::animation::kernel::Placement;
use crate::animation::pose::{self, PoseBlocks, block_count};
use crate::animation::skeleton::{PreciseKinematics, Skeleton, Traversal, precise_blocks};
use crate::animation::view::PosesMut;
use crate::kernel::Vector;
use crate::simd::BLOCK;
use crate::view::Block;
use crate::{AverageMethod, GridMut, Kernels, QuatsMut, Result};
use core::ops::Range;

/// The arguments of a call, which have been checked.
pub struct PreciseFrame<'a> {
    pub kernels: Kernels,
    pub out: &'a Outputs<'a>,
    pub skeleton: &'a Skeleton,
    pub layers: &'a [Layer<'a>],
    pub options: &'a AnimateOptions<'a>,
}

/// A joint's weighted sum of translations.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Sum {
    translation: Vector<f64>,
    weight: f64,
}

/// The pose in floats, a sum for each joint, and what is left to work in.
fn parts(chunk: &mut [Block], joints: usize) -> (&mut [Block], &mut [Sum], &mut [Block]) {
    let (pose, memory) = chunk.split_at_mut(block_count(joints));
    let (sums, memory) = memory.split_at_mut(joints * size_of::<Sum>() / size_of::<Block>());
    (pose, bytemuck::cast_slice_mut(sums), memory)
}

impl PreciseFrame<'_> {
    /// Whether it serves any of the characters.
    #[inline(always)]
    pub fn is_needed(&self, mut characters: Range<usize>) -> bool {
        let Outputs { local, model, matrices, skinning, .. } = self.out;
        let in_doubles = local.as_ref().is_some_and(|out| out.translations.0.is_double())
            || model.as_ref().is_some_and(|out| out.translations.0.is_double())
            || matrices.as_ref().is_some_and(|out| out.is_double())
            || skinning.as_ref().is_some_and(|out| out.is_double());
        in_doubles && characters.any(|character| self.serves(character))
    }

    /// Whether a layer with weight gives a character translations in doubles.
    #[inline(never)]
    pub fn serves(&self, character: usize) -> bool {
        let joints = self.skeleton.joint_count();
        let mut weighted = self.layers.iter().filter(|layer| layer.weight(character).is_some());
        weighted.any(|layer| match &layer.source {
            Source::Poses(poses) => poses.translations.is_double(),
            Source::Clips(playback) => {
                playback.cue(character, joints).is_ok_and(|cue| cue.is_precise())
            }
        })
    }

    /// Finds the translations of a character's first `wanted` joints, and gives its pose of `worked`
    /// joints with those. `chunk` has room for eight poses, and starts with that pose in floats.
    #[inline(never)]
    pub fn pose<'c>(
        &self,
        character: usize,
        (wanted, worked): (usize, usize),
        chunk: &'c mut [Block],
    ) -> Result<PosesMut<'c>> {
        let (pose, sums, memory) = parts(chunk, worked);
        if wanted > 0 {
            self.blend(character, &mut sums[..wanted], memory)?;
        }
        if let Some(running) = self.options.transitions.and_then(|all| all.of(character)) {
            for (joint, sum) in sums[..wanted].iter_mut().enumerate() {
                sum.translation = sum.translation + running.displacement(joint);
            }
        }
        for joint in wanted..worked {
            sums[joint].translation = PoseBlocks::new(pose).get(joint).translation.into();
        }
        let translations = QuatsMut::from(bytemuck::cast_slice_mut::<_, [f64; 4]>(sums));
        let translations = GridMut::new(translations.vector_parts(), worked)?;
        Ok(PosesMut { translations, ..pose::poses_over(pose, worked) })
    }

    /// Writes the first `wanted` joints of the [`pose`](Self::pose) in `chunk`.
    #[inline(never)]
    pub fn write(
        &self,
        traversal: &Traversal<'_>,
        character: usize,
        wanted: usize,
        chunk: &mut [Block],
    ) -> Result<()> {
        let (pose, sums, memory) = parts(chunk, traversal.joints);
        let local = |joint: usize| Placement {
            translation: sums[joint].translation,
            ..PoseBlocks::new(pose).load::<f32>(joint / BLOCK, joint % BLOCK).into()
        };
        let kinematics = PreciseKinematics::new(traversal, &self.options.kinematics, character);
        let memory = &mut memory[..precise_blocks(traversal.joints)];
        if let Some(out) = &self.out.local {
            let out = out.row(character)?;
            (0..wanted).try_for_each(|joint| out.set_precise(joint, local(joint)))?;
        }
        if let Some(out) = &self.out.model {
            let (out, model) = (out.row(character)?, kinematics.model(&local, memory));
            kinematics
                .written(wanted)
                .try_for_each(|joint| out.set_precise(joint, model[joint]))?;
        }
        if self.out.matrices.is_none() && self.out.skinning.is_none() {
            return Ok(());
        }
        let model = kinematics.matrices(&local, memory);
        if let Some(out) = &self.out.matrices {
            kinematics
                .written(wanted)
                .try_for_each(|joint| out.set_precise(character, joint, model[joint]))?;
        }
        let skinning = self.out.skinning.as_ref().zip(self.options.skin.as_ref());
        skinning.map_or(Ok(()), |(out, skin)| skin.write_precisely(out, character, model))
    }

    /// Leaves the translation of each joint in its sum.
    fn blend(&self, character: usize, sums: &mut [Sum], memory: &mut [Block]) -> Result<()> {
        sums.fill(Sum { translation: Vector::zero(), weight: 0.0 });
        for layer in self.layers.iter().filter(|layer| layer.mode == LayerMode::Blend) {
            self.visit(layer, character, sums, memory, |sum, translation, weight| {
                *sum = Sum {
                    translation: sum.translation + translation * weight,
                    weight: sum.weight + weight,
                };
            })?;
        }
        let (options, rest) = (&self.options.blend, PoseBlocks::new(self.skeleton.rest_blocks()));
        for (joint, sum) in sums.iter_mut().enumerate() {
            let missing = match options.average.method {
                AverageMethod::Slime => 1.0 - sum.weight,
                _ if options.rest_threshold > 0.0 => {
                    (f64::from(options.rest_threshold) - sum.weight).max(0.0)
                }
                _ => 0.0,
            };
            let (rest, total) = (Vector::from(rest.get(joint).translation), sum.weight + missing);
            sum.translation = if total <= 0.0 {
                rest
            } else {
                (sum.translation + rest * missing) * total.recip()
            };
        }
        for layer in self.layers.iter().filter(|layer| layer.mode != LayerMode::Blend) {
            self.visit(
                layer,
                character,
                sums,
                memory,
                |Sum { translation: own, .. }, other, weight| {
                    *own = match layer.mode {
                        LayerMode::Additive(_) => *own + other * weight,
                        _ if !weight.is_finite() => Vector::from_array([f64::NAN; 3]),
                        _ if weight >= 1.0 => other,
                        _ if weight > 0.0 => *own + (other - *own) * weight,
                        _ => *own,
                    };
                },
            )?;
        }
        Ok(())
    }

    /// Gives `add` the sum of each joint that a layer has weight for, with its translation and weight.
    fn visit(
        &self,
        layer: &Layer<'_>,
        character: usize,
        sums: &mut [Sum],
        memory: &mut [Block],
        add: impl Fn(&mut Sum, Vector<f64>, f64),
    ) -> Result<()> {
        let Some(weight) = layer.weight(character) else { return Ok(()) };
        let translations = self.translations(layer, character, sums.len(), memory)?;
        let mask = layer.mask_of(character);
        for (joint, (sum, &translation)) in sums.iter_mut().zip(translations).enumerate() {
            let mask = mask.and_then(|mask| mask.get(joint)).unwrap_or(1.0);
            let weight = f64::from(weight) * f64::from(mask);
            if weight != 0.0 {
                add(sum, translation, weight);
            }
        }
        Ok(())
    }

    /// Those of a layer's first `joints`.
    fn translations<'m>(
        &self,
        layer: &Layer<'_>,
        character: usize,
        joints: usize,
        memory: &'m mut [Block],
    ) -> Result<&'m [Vector<f64>]> {
        let (pose, memory) = memory.split_at_mut(block_count(joints));
        let numbers = &mut bytemuck::cast_slice_mut::<_, f64>(memory)[..3 * joints];
        let points = bytemuck::cast_slice_mut::<_, Vector<f64>>(numbers);
        match &layer.source {
            Source::Poses(poses) => {
                let given = poses.translations.row(character)?.exact_reader();
                points
                    .iter_mut()
                    .enumerate()
                    .for_each(|(joint, point)| *point = Vector::from_array(given(joint)));
            }
            Source::Clips(playback) => {
                let cue = playback.cue(character, self.skeleton.joint_count())?;
                cue.sample(self.kernels, pose, None)?;
                layer.leave_out_rest(character, pose)?;
                for (joint, point) in points.iter_mut().enumerate() {
                    *point = PoseBlocks::new(pose).get(joint).translation.into();
                }
                cue.precise_translations(self.kernels, &mut |joint, translation, _| {
                    if let Some(point) = points.get_mut(joint) {
                        *point = translation;
                    }
                    Ok(())
                })?;
            }
        }
        Ok(points)
    }
}
