//! The stages of a frame, in order.
//!
//! Characters go through in batches of up to eight, so that their poses stay in cache:
//!
//! 1. Each character's layers are blended, and its transition is applied. The blender samples the
//!    layers of several characters at a time, whatever the batch.
//! 2. Legs, aims and limbs are solved for the whole batch.
//! 3. Kinematics and skinning make the outputs that were asked for.
//!
//! A character whose translations come in and go out as doubles takes the same stages alone, with
//! those translations in `f64`. A call for one character with plain layers goes to [`single`].

use super::arguments::Arguments;
use super::batch::{Batch, Batches};
use super::blender::Blender;
use super::double_translations::{self, DoublePose, DoubleTranslations};
use super::single;
use super::writer::{OutputWriter, palette_in};
use crate::animation::ik;
use crate::animation::pose::{self, PoseBlocks, Scratch, block_count};
use crate::animation::view::PosesMut;
use crate::simd::{BLOCK, Isa};
use crate::view::Block;
use crate::{Kernels, Result};
use core::ops::Range;

/// Animates some of the characters. The arguments must have passed [`Arguments::check_shapes`].
#[inline]
pub fn run(
    isa: Isa,
    arguments: Arguments<'_>,
    characters: Range<usize>,
    scratch: &mut [u8],
) -> Result<()> {
    if characters.len() == 1 && single::animate(isa, &arguments, characters.start, scratch)? {
        return Ok(());
    }
    run_stages(isa, arguments, characters, scratch)
}

#[inline(never)]
fn run_stages(
    isa: Isa,
    arguments: Arguments<'_>,
    characters: Range<usize>,
    scratch: &mut [u8],
) -> Result<()> {
    let Arguments { skeleton, layers, .. } = arguments;
    let mut scratch = Scratch::new(scratch, skeleton.joint_count(), layers.len())?;
    arguments.check_values(characters.clone())?;

    let stages = Stages::new(isa, arguments, characters.clone());
    let mut blender = Blender::new(isa, arguments, characters.end, &mut scratch)?;
    let mut batches = Batches::new(arguments, characters, stages.any_in_doubles);
    let place = &mut None;
    let palette = palette_in(place, &arguments, &mut scratch)?;
    let mut writer =
        OutputWriter::new(arguments, palette, batches.may_leave_out_joints(), &mut scratch)?;
    let poses = scratch.take::<Block>(BLOCK * block_count(skeleton.joint_count()))?;

    let joint_counts = &mut [0; BLOCK];
    while let Some(batch) = batches.next(joint_counts) {
        if stages.is_in_doubles(batch) {
            stages.run_in_doubles(batch, &mut blender, &mut writer, poses)?;
        } else {
            let unscaled = stages.make_local_poses(batch, &mut blender, poses, None)?;
            stages.solve_ik(batch, poses);
            writer.write(isa, batch, poses, unscaled)?;
        }
    }
    Ok(())
}

/// What the stages know about the whole call.
#[derive(Clone, Copy)]
struct Stages<'a> {
    isa: Isa,
    arguments: Arguments<'a>,
    /// Whether any character has translations that come in and go out as doubles.
    any_in_doubles: bool,
    /// Whether poses are only turned into matrices, which can do without scales that are all 1.
    only_matrices: bool,
}

impl<'a> Stages<'a> {
    #[inline(always)]
    fn new(isa: Isa, arguments: Arguments<'a>, mut characters: Range<usize>) -> Self {
        let Arguments { out, skeleton, layers, options } = arguments;
        let has_doubles = |own| double_translations::are_given(layers, own, skeleton.joint_count());
        let any_in_doubles = out.has_doubles() && characters.any(has_doubles);
        let only_matrices =
            out.local.is_none() && out.model.is_none() && !options.has_ik() && !any_in_doubles;
        Self { isa, arguments, any_in_doubles, only_matrices }
    }

    /// Whether the batch is one character whose translations need `f64`.
    #[inline(always)]
    fn is_in_doubles(self, batch: Batch<'_>) -> bool {
        let Arguments { skeleton, layers, .. } = self.arguments;
        self.any_in_doubles
            && batch.joints > 0
            && double_translations::are_given(layers, batch.first, skeleton.joint_count())
    }

    /// Fills `poses` with each character's blended layers, followed by its transition. Returns a bit
    /// for each, which is set if it left out the scales because they are all 1.
    #[inline(always)]
    fn make_local_poses(
        self,
        batch: Batch<'_>,
        blender: &mut Blender<'_>,
        poses: &mut [Block],
        mut doubles: Option<&mut DoubleTranslations<'_>>,
    ) -> Result<u8> {
        let Arguments { skeleton, options, .. } = self.arguments;
        let (len, mut left_out) = (batch.pose_len(), 0);
        for (slot, &joints) in batch.animated.iter().enumerate() {
            let (pose, character) = (&mut poses[slot * len..][..len], batch.first + slot);
            if joints > 0 {
                let animated = &mut pose[..block_count(joints)];
                let mut unscaled =
                    blender.blend(self.isa, character, animated, doubles.as_deref_mut())?;
                if unscaled && !(self.only_matrices && joints == batch.joints) {
                    pose::fill_unit_scales(animated);
                    unscaled = false;
                }
                if let Some(transitions) = &options.transitions {
                    unscaled = transitions.apply(self.isa, character, animated, unscaled);
                }
                left_out |= u8::from(unscaled) << slot;
            }
            if joints < batch.joints {
                pose::extend_at_rest(pose, joints, PoseBlocks::new(skeleton.rest_blocks()));
            }
        }
        Ok(left_out)
    }

    #[inline(always)]
    fn solve_ik(self, batch: Batch<'_>, poses: &mut [Block]) {
        if self.arguments.options.has_ik() {
            let poses = &mut poses[..batch.animated.len() * batch.pose_len()];
            self.solve_aims_and_limbs(&pose::poses_over(poses, batch.joints), batch.first);
        }
    }

    /// `poses` has a row for each character from `first`.
    #[inline(always)]
    fn solve_aims_and_limbs(self, poses: &PosesMut<'_>, first: usize) {
        let Arguments { skeleton, options, .. } = self.arguments;
        let roots = options.kinematics.roots.as_ref();
        if let Some(legs) = &options.legs {
            ik::solve_legs(self.isa, poses, skeleton, legs, roots, first);
        }
        for aim in options.aims {
            ik::solve_aim(self.isa, poses, skeleton, aim, roots, first);
        }
        for limb in options.limbs {
            ik::solve_limb(self.isa, poses, skeleton, limb, roots, first);
        }
    }

    /// All the stages for a batch of one character in doubles. `memory` has room for eight poses in
    /// floats, which is enough for one pose in doubles and its kinematics.
    #[inline(never)]
    fn run_in_doubles(
        self,
        batch: Batch<'_>,
        blender: &mut Blender<'_>,
        writer: &mut OutputWriter<'_>,
        memory: &mut [Block],
    ) -> Result<()> {
        let Self { isa, arguments: Arguments { skeleton, options, .. }, .. } = self;
        let (character, animated) = (batch.first, batch.animated[0]);
        let (mut pose, memory) = DoublePose::carve(memory, batch.joints);
        let joints = &mut pose.translations[..animated];
        let mut translations = DoubleTranslations::new(
            Kernels { isa },
            skeleton,
            &options.blend,
            character,
            joints,
            memory,
        );
        self.make_local_poses(batch, blender, pose.floats, Some(&mut translations))?;
        if let Some(transitions) = &options.transitions {
            translations.add_transition(transitions);
        }
        pose.widen_from(animated);
        self.solve_aims_and_limbs(&pose.view_mut()?, character);
        writer.write_in_doubles(isa, batch, &pose, memory)
    }
}
