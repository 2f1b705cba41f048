//! The stages of a frame, in order, a few characters at a time.

use super::blender::Blender;
use super::precise::PreciseFrame;
use super::{AnimateOptions, Layer, Outputs};
use crate::animation::clip::{Clip, Lookahead};
use crate::animation::ik;
use crate::animation::pose::{self, PoseBlocks, PoseWriter, Scratch, block_count};
use crate::animation::skeleton::{Detail, ModelMatrices, Skeleton, Traversal};
use crate::animation::skin::Palette;
use crate::simd::{BLOCK, Isa};
use crate::view::Block;
use crate::{ErrorKind, Kernels, Result};
use core::ops::Range;

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub out: &'a Outputs<'a>,
    pub skeleton: &'a Skeleton,
    pub layers: &'a [Layer<'a>],
    pub options: &'a AnimateOptions<'a>,
}

/// Checks all but what the views hold, and returns the number of characters.
pub fn check(Arguments { out, skeleton, layers, options }: Arguments<'_>) -> Result<usize> {
    let joints = skeleton.joint_count();
    let characters = out.checked_rows(joints)?;
    options.blend.check(joints)?;
    for layer in layers {
        layer.check_shape(characters, joints)?;
    }
    if let Some(transitions) = &options.transitions {
        transitions.check_shape(characters, joints)?;
    }
    options.kinematics.check(characters, joints)?;
    for aim in options.aims {
        aim.check(skeleton, characters)?;
    }
    for limb in options.limbs {
        limb.check(skeleton, characters)?;
    }
    let [of_matrices, of_dual_quats] = out.palette_sizes();
    if let Some(entries) = of_matrices.or(of_dual_quats) {
        ErrorKind::JointCountMismatch.unless_equal(entries, of_dual_quats.unwrap_or(entries))?;
        let skin = options.skin.as_ref().filter(|_| options.kinematics.subtree.is_none());
        skin.ok_or(ErrorKind::InvalidOption)?.check(entries, joints)?;
    }
    options.joint_counts.as_ref().map_or(Ok(()), |counts| counts.expect_len(characters))?;
    Ok(characters)
}

/// Animates some of the characters of arguments that passed [`check`].
pub fn run(
    isa: Isa,
    Arguments { out, skeleton, layers, options }: Arguments<'_>,
    characters: Range<usize>,
    scratch: &mut [u8],
) -> Result<()> {
    let joints = skeleton.joint_count();
    let mut scratch = Scratch::new(scratch, joints, layers.len())?;
    let in_model_space = out.reach_model_space();
    for layer in layers {
        let suits = |clip: &Clip| layer.suits(clip, skeleton, in_model_space);
        layer.check_clips(characters.clone(), joints, suits)?;
    }
    if let Some(transitions) = &options.transitions {
        transitions.check_times(characters.clone())?;
    }
    let lookaheads = &mut [Lookahead::new(), Lookahead::new(), Lookahead::new(), Lookahead::new()];
    let memory = (&mut scratch, lookaheads);
    let mut blender = Blender::new(isa, skeleton, layers, characters.end, &options.blend, memory)?;
    let whole = Traversal::new(skeleton, &options.kinematics, &mut scratch)?;
    let mut matrices = ModelMatrices::new(joints, &mut scratch)?;
    // The joints that are worked on whatever the level of detail.
    let mut least = options.limbs.iter().fold(0, |least, limb| least.max(limb.joints[2] + 1));
    least = options.aims.iter().fold(least, |least, aim| least.max(aim.tip() + 1));
    let has_ik = least > 0;
    let mut palette = None;
    if let Some(skin) = options.skin.as_ref().filter(|_| out.palette_sizes() != [None; 2]) {
        let dual_quats = out.dual_quats.as_ref();
        palette = Some(Palette::new(out.skinning, dual_quats, skin, joints, &mut scratch)?);
        least = joints;
    }
    let counts = options.joint_counts.as_ref();
    let mut detail = Detail::new(whole, counts.is_some() && least < joints, &mut scratch)?;
    let local = out.local.as_ref().map(PoseWriter::new);
    let precise = PreciseFrame { kernels: Kernels { isa }, out, skeleton, layers, options };
    let in_doubles = precise.is_needed(characters.clone());

    let chunk = scratch.take::<Block>(BLOCK * block_count(joints))?;
    // Only the stages that have a character in each lane need eight at a time.
    let together = if in_doubles || !has_ik && out.model.is_none() { 1 } else { BLOCK };
    let matrices_alone = together == 1 && local.is_none() && !in_doubles;
    let (mut first, mut wanted) = (characters.start, [joints; BLOCK]);
    while first < characters.end {
        let (wanted, mut worked) = (&mut wanted[..together.min(characters.end - first)], least);
        for (slot, wanted) in wanted.iter_mut().enumerate() {
            *wanted = counts.map_or(joints, |counts| counts.get(first + slot).min(joints));
            worked = worked.max(*wanted);
        }
        let (len, mut unscaled) = (block_count(worked), false);
        for (slot, &wanted) in wanted.iter().enumerate() {
            let pose = &mut chunk[slot * len..][..len];
            if wanted > 0 {
                let own = &mut pose[..block_count(wanted)];
                let partial = blender.blend(isa, first + slot, own)?;
                let only_matrices = matrices_alone && wanted == worked;
                unscaled = partial.complete_unless(only_matrices, own);
                if let Some(transitions) = &options.transitions {
                    unscaled = transitions.apply(isa, first + slot, own, unscaled);
                }
            }
            if wanted < worked {
                pose::extend_at_rest(pose, wanted, PoseBlocks::new(skeleton.rest_blocks()));
            }
        }
        let is_precise = in_doubles && worked > 0 && precise.serves(first);
        if has_ik || is_precise {
            let poses = match is_precise {
                true => precise.pose(first, (wanted[0], worked), chunk)?,
                false => pose::poses_over(&mut chunk[..wanted.len() * len], worked),
            };
            let roots = options.kinematics.roots.as_ref();
            for aim in options.aims {
                ik::solve_aim(isa, &poses, skeleton, aim, roots, first);
            }
            for limb in options.limbs {
                ik::solve_limb(isa, &poses, skeleton, limb, roots, first);
            }
        }
        let traversal = detail.of_first(worked);
        if is_precise {
            // Any skinning matrices that this writes are then replaced.
            if let Some(palette) = palette.as_mut().filter(|_| out.dual_quats.is_some()) {
                matrices.update(isa, &traversal, first, &chunk[..len], unscaled, None)?;
                palette.write(isa, &matrices, first)?;
            }
            precise.write(&traversal, first, wanted[0], chunk)?;
            first += 1;
            continue;
        }
        for (slot, &wanted) in wanted.iter().enumerate() {
            let (pose, character) = (&chunk[slot * len..][..len], first + slot);
            if let Some(local) = &local {
                local.write(isa, pose, character, wanted);
            }
            if out.matrices.is_some() || palette.is_some() {
                let out = out.matrices.as_ref().map(|out| (out, wanted));
                matrices.update(isa, &traversal, character, pose, unscaled, out)?;
            }
            if let Some(palette) = &mut palette {
                palette.write(isa, &matrices, character)?;
            }
        }
        if let Some(model) = out.model.as_ref().filter(|_| worked > 0) {
            traversal.write_model(isa, model, &mut chunk[..BLOCK * len], first, wanted)?;
        }
        first += wanted.len();
    }
    Ok(())
}
