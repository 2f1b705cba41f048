//! The root motion of a mix.

use super::{MixedClip, SlotOf};
use crate::animation::clip::{BATCH, BATCH_GROUPS, Carriers, Clip, RigidGroups};
use crate::animation::kernel::Placement;
use crate::animation::view::Lookup;
use crate::kernel::Vector;
use crate::simd::{BLOCK, each};
use crate::view::{Components, Group, TransformsMut};
use crate::{ErrorKind, Kernels, Quat, Result, Vec3, View, ViewMut};
use core::borrow::Borrow;

type Clips<'a> = Lookup<'a, Option<&'a Clip>>;

impl Kernels {
    /// [`root_motion`](Self::root_motion) for mixes: the weighted mean of each clip's step from its
    /// previous time to its time. Turns are averaged as rotation vectors, so that rates of turning
    /// blend linearly. Weights whose sum is not positive give the identity, and one that is not
    /// finite gives NaN.
    ///
    /// An error names a character that gives weight to a clip which is out of range, or whose times
    /// are not finite.
    pub fn blend_root_motion<'a, C: Borrow<Clip>, const N: usize>(
        self,
        out: impl Into<TransformsMut<'a>>,
        clips: &[C],
        mixes: &[[MixedClip; N]],
    ) -> Result<()> {
        let (clips, all) = (Lookup::new(clips, |clip| Some(clip.borrow())), mixes.as_flattened());
        let slot = |character: usize, slot: usize| all[character * N + slot];
        blend_root_motion(self, out.into(), clips, (mixes.len(), N), &slot)
    }
}

pub(crate) fn blend_root_motion(
    kernels: Kernels,
    out: TransformsMut<'_>,
    clips: Clips<'_>,
    (characters, slots): (usize, usize),
    slot_of: SlotOf<'_>,
) -> Result<()> {
    ErrorKind::LengthMismatch.unless_equal(out.checked_len()?, characters)?;
    for character in 0..characters {
        for slot in 0..slots {
            played(clips, &slot_of(character, slot), character)?;
        }
    }
    // In a tuple, these would take their stack twice.
    let mut carriers = Carriers::new();
    let mut steps = RigidGroups::default();
    let mut precise = [None; BATCH];
    for first in (0..characters).step_by(BATCH) {
        let count = BATCH.min(characters - first);
        let mut sums = Sums::default();
        for slot in 0..slots {
            let mut weights = [0.0; BATCH];
            for own in 0..count {
                let slot = slot_of(first + own, slot);
                weights[own] = slot.weight;
                let Some(clip) = played(clips, &slot, first + own)? else {
                    carriers.hold(own, Placement::identity());
                    continue;
                };
                let between = [slot.previous_time, slot.time];
                let between = each!(2, |end| clip.playhead(between[end], true));
                let mut step = None;
                carriers.set(kernels, own, (clip, &between), &mut step)?;
                precise[own] = step.map(|step| step.translation);
            }
            if weights != [0.0; BATCH] {
                carriers.steps(kernels.isa, count, &mut steps);
                sums.add(kernels, &steps, &weights[..count], &mut precise)?;
            }
        }
        sums.write_means(kernels, &out, first, count)?;
    }
    Ok(())
}

/// The clip of a slot, if it has any weight.
#[inline(always)]
fn played<'a>(clips: Clips<'a>, slot: &MixedClip, character: usize) -> Result<Option<&'a Clip>> {
    if slot.weight == 0.0 {
        return Ok(None);
    }
    let clip = clips.get(slot.clip as usize).flatten();
    let clip = clip.ok_or(ErrorKind::ClipOutOfRange.at(character))?;
    if !(slot.time.is_finite() && slot.previous_time.is_finite()) {
        return Err(ErrorKind::NonFiniteTime.at(character));
    }
    Ok(Some(clip))
}

/// The weighted sums of a batch. As doubles, they hold any weights and any positions.
#[derive(Default)]
struct Sums {
    /// Rotation vectors, and then translations.
    parts: [[Vector<f64>; BATCH]; 2],
    weights: [f64; BATCH],
    /// The characters that have a clip whose positions are doubles.
    are_precise: [bool; BATCH],
}

impl Sums {
    /// It takes the translations that are `precise`, in place of their floats.
    #[inline(never)]
    fn add(
        &mut self,
        kernels: Kernels,
        steps: &RigidGroups,
        weights: &[f32],
        precise: &mut [Option<Vector<f64>>; BATCH],
    ) -> Result<()> {
        let (mut turns, groups) =
            ([Group::<Vec3>::default(); BATCH_GROUPS], weights.len().div_ceil(BLOCK));
        let out = ViewMut::<Vec3>::of_blocks(bytemuck::cast_slice_mut(&mut turns[..groups]), 3);
        let rotations = View::<Quat>::of_blocks(bytemuck::cast_slice(&steps.rotations[..groups]));
        kernels.to_rotation_vector(out, rotations)?;
        for (own, &weight) in weights.iter().enumerate().take(BATCH) {
            let [turn, mut moved] = [&turns, &steps.translations]
                .map(|part| each!(3, |c| f64::from(part[own / BLOCK].0[c].0[own % BLOCK])));
            if let Some(translation) = precise[own].take() {
                (moved, self.are_precise[own]) = (translation.to_array(), true);
            }
            for (sums, term) in self.parts.iter_mut().zip([turn, moved]) {
                sums[own] = sums[own] + Vector::from_array(term) * weight.into();
            }
            self.weights[own] += f64::from(weight);
        }
        Ok(())
    }

    /// Into `count` transforms from `first`.
    #[inline(never)]
    fn write_means(
        &self,
        kernels: Kernels,
        out: &TransformsMut<'_>,
        first: usize,
        count: usize,
    ) -> Result<()> {
        let mean = |part: usize, own: usize| match self.weights[own] {
            total if !total.is_finite() => [f64::NAN; 3],
            total if total > 0.0 => self.parts[part][own].to_array().map(|sum| sum / total),
            _ => [0.0; 3],
        };
        let (mut turns, mut means) =
            ([Group::<Vec3>::default(); BATCH_GROUPS], RigidGroups::default());
        for own in 0..count.min(BATCH) {
            for (part, groups) in [&mut turns, &mut means.translations].into_iter().enumerate() {
                let mean = Vector::from_array(mean(part, own)).narrowed().broadcast();
                groups[own / BLOCK].set::<f32>(own % BLOCK, mean);
            }
        }
        let rotations =
            ViewMut::<Quat>::of_blocks(bytemuck::cast_slice_mut(&mut means.rotations), 4);
        kernels.from_rotation_vector(
            rotations,
            View::<Vec3>::of_blocks(bytemuck::cast_slice(&turns)),
        )?;
        means.write(kernels.isa, out, first, count);
        let mut precise = (0..count).filter(|&own| self.are_precise[own]);
        precise.try_for_each(|own| out.translations.set_f64(first + own, mean(1, own)))
    }
}
