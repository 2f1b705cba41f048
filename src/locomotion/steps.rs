//! The root motion of a mix.

use super::MixedClip;
use crate::clip::{Clip, Playback};
use crate::kernel::precise::Point;
use crate::types::Transform;
use crate::view::{Lookup, TransformsMut};
use crate::{ErrorKind, Kernels, Quat, Result, Vec3, field};
use core::borrow::Borrow;

/// The characters, and the steps of clips, that are worked on at once.
const BATCH: usize = 16;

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
    let playing = |character| {
        (0..slots).map(move |slot| slot_of(character, slot)).filter(|slot| slot.weight != 0.0)
    };
    for character in 0..characters {
        for slot in playing(character) {
            clips
                .get(slot.clip as usize)
                .flatten()
                .ok_or(ErrorKind::ClipOutOfRange.at(character))?;
            if !(slot.time.is_finite() && slot.previous_time.is_finite()) {
                return Err(ErrorKind::NonFiniteTime.at(character));
            }
        }
    }
    for first in (0..characters).step_by(BATCH) {
        let (count, mut means) = (BATCH.min(characters - first), Means::default());
        for owner in 0..count {
            for slot in playing(first + owner) {
                (means.waiting[means.count], means.owners[means.count]) = (slot, owner);
                means.count += 1;
                if means.count == BATCH {
                    means.add_waiting(kernels, clips)?;
                }
            }
        }
        means.add_waiting(kernels, clips)?;
        means.write(kernels, &out, first, count)?;
    }
    Ok(())
}

/// The weighted sums of a batch of characters, and the slots that are still to be added.
#[derive(Default)]
struct Means {
    turns: [Point; BATCH],
    moves: [Point; BATCH],
    weights: [f64; BATCH],
    waiting: [MixedClip; BATCH],
    owners: [usize; BATCH],
    count: usize,
}

impl Means {
    #[allow(unsafe_code, reason = "it is inside `field!`, which is safe")]
    fn add_waiting(&mut self, kernels: Kernels, clips: Clips<'_>) -> Result<()> {
        let waiting = &self.waiting[..core::mem::take(&mut self.count)];
        let (mut steps, mut turns) = ([Transform::IDENTITY; BATCH], [Vec3::ZERO; BATCH]);
        let (steps, turns) = (&mut steps[..waiting.len()], &mut turns[..waiting.len()]);
        let from = Playback {
            clips,
            indices: crate::clip::Indices::field(waiting, |slot| slot.clip as usize),
            times: field!(waiting, MixedClip, previous_time),
        };
        kernels.root_motion(&mut *steps, from, field!(waiting, MixedClip, time))?;
        kernels.to_rotation_vector(&mut *turns, field!(&*steps, Transform, rotation))?;
        for (index, slot) in waiting.iter().enumerate() {
            let (owner, weight) = (self.owners[index], f64::from(slot.weight));
            self.turns[owner] = self.turns[owner] + Point::from(turns[index]) * weight;
            self.moves[owner] = self.moves[owner] + Point::from(steps[index].translation) * weight;
            self.weights[owner] += weight;
        }
        Ok(())
    }

    fn write(
        &self,
        kernels: Kernels,
        out: &TransformsMut<'_>,
        first: usize,
        count: usize,
    ) -> Result<()> {
        let mean = |sums: &[Point; BATCH], owner: usize| match self.weights[owner] {
            total if !total.is_finite() => [f32::NAN; 3].into(),
            total if total > 0.0 => sums[owner].0.map(|sum| (sum / total) as f32).into(),
            _ => Vec3::ZERO,
        };
        let (mut turns, mut rotations) = ([Vec3::ZERO; BATCH], [Quat::IDENTITY; BATCH]);
        (0..count).for_each(|owner| turns[owner] = mean(&self.turns, owner));
        let whole_groups = count.next_multiple_of(crate::simd::BLOCK);
        kernels.from_rotation_vector(&mut rotations[..whole_groups], &turns[..whole_groups])?;
        (0..count).try_for_each(|owner| {
            out.set(first + owner, Transform::new(rotations[owner], mean(&self.moves, owner)))
        })
    }
}
