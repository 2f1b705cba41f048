//! The root motion of a mix.

use super::MixedClip;
use crate::clip::{BATCH, Carriers, Clip, RigidGroups};
use crate::kernel::exponential::{from_rotation_vector, to_rotation_vector};
use crate::kernel::{Placement, precise};
use crate::simd::{BLOCK, Lanes, dispatch, each, lane_starts};
use crate::view::{Group, Lookup, TransformsMut};
use crate::{ErrorKind, Kernels, Result, Vec3};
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
    slot_of: &dyn Fn(usize, usize) -> MixedClip,
) -> Result<()> {
    ErrorKind::LengthMismatch.unless_equal(out.checked_len()?, characters)?;
    for character in 0..characters {
        for slot in 0..slots {
            played(clips, &slot_of(character, slot), character)?;
        }
    }
    let (mut carriers, mut steps) = (Carriers::new(), RigidGroups::default());
    for first in (0..characters).step_by(BATCH) {
        let count = BATCH.min(characters - first);
        let (mut gains, mut means) = ([0.0; BATCH], Means::default());
        for own in 0..count {
            let total: f64 =
                (0..slots).map(|slot| f64::from(slot_of(first + own, slot).weight)).sum();
            gains[own] = precise::rate(if total > 0.0 || !total.is_finite() { total } else { 0.0 });
        }
        for slot in 0..slots {
            let mut shares = [0.0; BATCH];
            for own in 0..count {
                let slot = slot_of(first + own, slot);
                shares[own] = (f64::from(slot.weight) * gains[own]) as f32;
                let clip = played(clips, &slot, first + own)?;
                let Some(clip) = clip.filter(|_| shares[own] != 0.0) else {
                    carriers.hold(own, Placement::identity());
                    continue;
                };
                let between = [slot.previous_time, slot.time];
                let between = each!(2, |end| clip.playhead(between[end], true));
                carriers.set(kernels, own, (clip, &between), &mut None)?;
            }
            if shares != [0.0; BATCH] {
                carriers.steps(kernels.isa, count, &mut steps);
                dispatch!(kernels.isa, L => means.add::<L>(&steps, &shares, count));
            }
        }
        dispatch!(kernels.isa, L => means.finish::<L>(&mut steps, count));
        steps.write(kernels.isa, &out, first, count);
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

/// The rotation vectors and the translations of a batch of characters.
#[derive(Default)]
struct Means([[Group<Vec3>; 2]; BATCH / BLOCK]);

impl Means {
    #[inline(always)]
    fn add<L: Lanes>(&mut self, steps: &RigidGroups, shares: &[f32; BATCH], count: usize) {
        for first in lane_starts::<L>(count.min(BATCH)) {
            let (group, lane, share) = (first / BLOCK, first % BLOCK, L::load(&shares[first..]));
            let turn = to_rotation_vector(steps.rotations[group].get::<L>(lane));
            let terms = [turn, steps.translations[group].get::<L>(lane)];
            for part in 0..2 {
                let mean = &mut self.0[group][part];
                mean.set::<L>(lane, terms[part].mul_add(share, mean.get::<L>(lane)));
            }
        }
    }

    #[inline(always)]
    fn finish<L: Lanes>(&self, out: &mut RigidGroups, count: usize) {
        for first in lane_starts::<L>(count.min(BATCH)) {
            let ([turns, moves], group, lane) =
                (&self.0[first / BLOCK], first / BLOCK, first % BLOCK);
            out.rotations[group].set::<L>(lane, from_rotation_vector(turns.get::<L>(lane)));
            out.translations[group].set::<L>(lane, moves.get::<L>(lane));
        }
    }
}
