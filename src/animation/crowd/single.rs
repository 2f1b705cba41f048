//! A lean frame for one character whose layers are plain.
//!
//! Many engines make a call for each character. Setting up batches, masks and every kind of output
//! would be a fifth of such a call. The formulas are those of the whole frame, so the bits are too.

use super::Source;
use super::arguments::Arguments;
use super::writer::palette_in;
use crate::animation::clip::{SampledPoses, Sampler};
use crate::animation::pose::flerp;
use crate::animation::pose::layers::Term;
use crate::animation::pose::{Scratch, block_count};
use crate::animation::skeleton::{LocalPose, ModelMatrices, Traversal};
use crate::simd::{BLOCK, Isa};
use crate::{AverageMethod, Kernels, Result};

/// Animates a character and returns true, if its clips are only to be F-lerped, given any
/// transition, and turned into matrices or palettes. Otherwise, or if a layer's clip or time is wrong,
/// it writes no output and returns false. The whole frame must then do the work, or name the fault.
#[inline(never)]
pub fn animate(
    isa: Isa,
    arguments: &Arguments<'_>,
    character: usize,
    scratch: &mut [u8],
) -> Result<bool> {
    let Arguments { out, skeleton, layers, options } = *arguments;
    if !is_plain(arguments) {
        return Ok(false);
    }
    let (kernels, joints) = (Kernels { isa }, skeleton.joint_count());
    let (scratch, len) = (&mut Scratch::new(scratch, joints, layers.len())?, block_count(joints));
    let (terms, pose) = (scratch.take::<Term>(layers.len())?, scratch.take(len)?);
    let (poses, sampler) =
        (&mut SampledPoses::new(layers.len() * len, scratch)?, &mut Sampler::new());

    let (mut count, mut total) = (0, 0.0);
    for (index, layer) in layers.iter().enumerate() {
        let Source::Clips(playback) = &layer.source else { return Ok(false) };
        let Some(weight) = layer.weight(character) else { continue };
        let request = match playback.request(character, joints, count * len, joints.div_ceil(BLOCK))
        {
            Ok(request) if request.time.is_finite() => request,
            _ => return Ok(false),
        };
        if layer.objection(request.clip, skeleton, true).is_some() {
            return Ok(false);
        }
        terms[count] =
            Term { layer: index as u32, weight, unscaled: request.leaves_out_scales().into() };
        (count, total) = (count + 1, total + weight);
        sampler.add(kernels, request, poses)?;
    }
    if !flerp::is_plain_total(total, options.blend.rest_threshold) {
        return Ok(false);
    }
    let transitions = options.transitions.as_ref();
    transitions.map_or(Ok(()), |all| all.check_times(character..character + 1))?;
    sampler.finish(kernels, poses)?;
    let mut unscaled = flerp::mix_plainly(isa, (&terms[..count], total), poses.blocks, pose);
    if let Some(transitions) = transitions {
        unscaled = transitions.apply(isa, character, pose, unscaled);
    }

    let traversal = Traversal::new(skeleton, &options.kinematics, scratch)?;
    let matrices = &mut ModelMatrices::new(joints, scratch)?;
    let local = LocalPose { blocks: pose, unscaled, written_joints: joints };
    // Making the palette checks its joints, so that comes before any output is written.
    let place = &mut None;
    let palette = palette_in(place, arguments, scratch)?;
    traversal.matrices(isa, [matrices], character, [local], out.matrices.as_ref())?;
    if let Some(palette) = palette {
        palette.write(isa, matrices, character)?;
    }
    Ok(true)
}

/// Whether the frame is only an F-lerp of clips at all the joints, any transition, and matrices in floats.
#[inline(always)]
fn is_plain(Arguments { out, skeleton, layers, options }: &Arguments<'_>) -> bool {
    options.blend.average.unchecked_settings().method == AverageMethod::Flerp
        && out.local.is_none()
        && out.model.is_none()
        && !out.has_doubles()
        && !options.has_ik()
        && options.joint_counts.is_none()
        && skeleton.joint_count() > 0
        && layers.iter().all(|layer| layer.is_plain() && matches!(layer.source, Source::Clips(_)))
}
