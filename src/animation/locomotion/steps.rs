//! The root motion of a mix.
//!
//! 1. Each clip's step is sampled from its previous time to its time, for a batch of characters at
//!    once. The turns and the translations are averaged by weight.
//! 2. The mean is [steered](super::steering) onto the clips' mean velocity and rate of turning.
//! 3. A mean of steps is only right for short steps, because a turn wraps at 180° and a curved path
//!    is longer than its chord. So a long step is blended again in pieces, which are then composed.

use super::influence::top_speed;
use super::steering::FrameTime;
use super::{MixedClip, SlotOf};
use crate::animation::clip::{BATCH, BATCH_GROUPS, Carriers, Clip, RigidGroups};
use crate::animation::kernel::Placement;
use crate::animation::view::Lookup;
use crate::kernel::Vector;
use crate::kernel::exponential::exp;
use crate::simd::{BLOCK, each};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::FloatMethods;
use crate::view::{Components, Group, TransformsMut};
use crate::{ErrorKind, Kernels, Quat, Result, Vec3, View, ViewMut};
use core::borrow::Borrow;

type Clips<'a> = Lookup<'a, Option<&'a Clip>>;

/// The most seconds of any clip in one piece of a step. A root would have to turn twice a second
/// for its turn to wrap in that time.
const LONGEST_PIECE: f64 = 0.25;
/// The most pieces in a step, which bounds the time of a call. They cover 17 minutes.
const MOST_PIECES: usize = 4096;

impl Kernels {
    /// [`root_motion`](Self::root_motion) for mixes: the blend of each clip's step from its previous
    /// time to its time. Turns are averaged as rotation vectors. The character moves and turns at
    /// the weighted mean of the clips' rates, whatever the lengths of their cycles. A step of over
    /// 0.25 s is blended in up to 4,096 pieces, so it follows the path that short steps would.
    /// `clips` is the list that the [`Cycles`](super::Cycles) were made from.
    ///
    /// Weights whose sum is not positive give the identity, and one that is not finite gives NaN.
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
    let mut has_long_step = false;
    for character in 0..characters {
        for slot in 0..slots {
            let slot = slot_of(character, slot);
            has_long_step |=
                played(clips, &slot, character)?.is_some() && seconds_played(&slot) > LONGEST_PIECE;
        }
    }
    let top_speed = top_speed((0..).map_while(|index| clips.get(index)).flatten())?;
    blend_checked(kernels, out, (clips, top_speed), (characters, slots), slot_of, has_long_step)
}

/// This is a function of its own, so that its batches are not on the stack while [`top_speed`]
/// measures a clip for the first time.
#[inline(never)]
fn blend_checked(
    kernels: Kernels,
    out: TransformsMut<'_>,
    (clips, top_speed): (Clips<'_>, f64),
    (characters, slots): (usize, usize),
    slot_of: SlotOf<'_>,
    has_long_step: bool,
) -> Result<()> {
    let blender = &mut Blender { kernels, clips, top_speed, slots, carriers: &mut Carriers::new() };
    for first in (0..characters).step_by(BATCH) {
        let (count, sums) = (BATCH.min(characters - first), &mut Sums::default());
        blender.add_batch(sums, first, count, slot_of)?;
        sums.write_means(kernels, &out, first, count)?;
    }
    if has_long_step {
        blender.redo_long_steps(&out, slot_of)?;
    }
    Ok(())
}

#[inline(always)]
fn seconds_played(slot: &MixedClip) -> f64 {
    (slot.time - slot.previous_time).abs()
}

/// What every batch of one call shares.
struct Blender<'a> {
    kernels: Kernels,
    clips: Clips<'a>,
    top_speed: f64,
    slots: usize,
    carriers: &'a mut Carriers,
}

impl Blender<'_> {
    /// Adds the steps of `count` mixes, starting with mix `first`, to `sums`.
    #[inline(never)]
    fn add_batch(
        &mut self,
        sums: &mut Sums,
        first: usize,
        count: usize,
        slot_of: SlotOf<'_>,
    ) -> Result<()> {
        // Declared in one tuple, these would take twice the stack.
        let mut steps = RigidGroups::default();
        let mut precise = [None; BATCH];
        let frame_times = self.frame_times(first, count, slot_of)?;
        for slot in 0..self.slots {
            let mut weights = [0.0; BATCH];
            for own in 0..count {
                let slot = slot_of(first + own, slot);
                weights[own] = slot.weight;
                let Some(clip) = played(self.clips, &slot, first + own)? else {
                    self.carriers.hold(own, Placement::identity());
                    continue;
                };
                let seconds = slot.time - slot.previous_time;
                if let Some(correction) = frame_times[own].correction(clip.pace()?, seconds) {
                    sums.add_motion(own, correction, slot.weight.into());
                }
                let between = [slot.previous_time, slot.time];
                let between = each!(2, |end| clip.playhead(between[end], true));
                let mut step = None;
                self.carriers.set(self.kernels, own, (clip, &between), &mut step)?;
                precise[own] = step.map(|step| step.translation);
            }
            if weights != [0.0; BATCH] {
                self.carriers.steps(self.kernels.isa, count, &mut steps);
                sums.add(self.kernels, &steps, &weights[..count], &mut precise)?;
            }
        }
        Ok(())
    }

    /// The frame time of each of `count` mixes, starting with mix `first`.
    #[inline(always)]
    fn frame_times(
        &self,
        first: usize,
        count: usize,
        slot_of: SlotOf<'_>,
    ) -> Result<[FrameTime; BATCH]> {
        let mut times = [FrameTime::default(); BATCH];
        for (time, character) in times.iter_mut().zip(first..first + count) {
            for slot in (0..self.slots).map(|slot| slot_of(character, slot)) {
                if let Some(clip) = played(self.clips, &slot, character)? {
                    time.add(
                        clip.pace()?,
                        self.top_speed,
                        seconds_played(&slot),
                        slot.weight.into(),
                    );
                }
            }
        }
        Ok(times)
    }

    /// Replaces the result of each character whose step is too long to blend at once.
    #[inline(never)]
    fn redo_long_steps(&mut self, out: &TransformsMut<'_>, slot_of: SlotOf<'_>) -> Result<()> {
        for character in 0..out.rotations.len() {
            let mix = (0..self.slots).map(|slot| slot_of(character, slot));
            let playing = mix.filter(|slot| slot.weight != 0.0);
            let longest = playing.clone().map(|slot| seconds_played(&slot)).fold(0.0, f64::max);
            // The step of a single clip is exact at any length.
            if longest > LONGEST_PIECE && playing.count() > 1 {
                let pieces = ((longest / LONGEST_PIECE).ceil() as usize).min(MOST_PIECES);
                let step = self.step_in_pieces(pieces, &|slot| slot_of(character, slot))?;
                out.rotations.set_f64(character, step.rotation.to_array())?;
                out.translations.set_f64(character, step.translation.to_array())?;
            }
        }
        Ok(())
    }

    /// The step of one mix, composed from equal pieces. Each piece is a mix of its own in a batch.
    fn step_in_pieces(
        &mut self,
        pieces: usize,
        mix: &dyn Fn(usize) -> MixedClip,
    ) -> Result<Placement<f64>> {
        let slot_of_piece = |piece: usize, slot: usize| {
            let whole = mix(slot);
            let [previous_time, time] = [piece, piece + 1].map(|end| {
                let t = end as f64 / pieces as f64;
                whole.previous_time * (1.0 - t) + whole.time * t
            });
            MixedClip { previous_time, time, ..whole }
        };
        let mut step = Placement::identity();
        for first in (0..pieces).step_by(BATCH) {
            let (count, sums) = (BATCH.min(pieces - first), &mut Sums::default());
            self.add_batch(sums, first, count, &slot_of_piece)?;
            for [turn, translation] in (0..count).map(|own| sums.means(own)) {
                step = step.compose(Placement::rigid(exp(turn * 0.5), translation));
            }
        }
        Ok(step.normalized().positive())
    }
}

/// The clip that a slot plays, or `None` if its weight is 0. Fails if the slot is invalid.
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

/// The weighted sums of a batch. They are doubles, so that any weights and any positions fit.
#[derive(Default)]
struct Sums {
    /// Rotation vectors.
    turns: [Vector<f64>; BATCH],
    translations: [Vector<f64>; BATCH],
    weights: [f64; BATCH],
    /// The characters that have a clip whose positions are doubles.
    are_precise: [bool; BATCH],
}

impl Sums {
    /// Adds one slot of each mix. A translation in `precise` is used in place of its floats, and is
    /// removed from there.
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
            let parts = [&turns, &steps.translations];
            let [turn, mut moved] =
                each!(2, |i| each!(3, |c| f64::from(parts[i][own / BLOCK].0[c].0[own % BLOCK])));
            if let Some(translation) = precise[own].take() {
                (moved, self.are_precise[own]) = (translation.to_array(), true);
            }
            self.add_motion(
                own,
                [Vector::from_array(turn), Vector::from_array(moved)],
                weight.into(),
            );
            self.weights[own] += f64::from(weight);
        }
        Ok(())
    }

    #[inline(always)]
    fn add_motion(&mut self, own: usize, [turn, moved]: [Vector<f64>; 2], weight: f64) {
        self.turns[own] = self.turns[own] + turn * weight;
        self.translations[own] = self.translations[own] + moved * weight;
    }

    /// The blended rotation vector and translation of one mix.
    #[inline(always)]
    fn means(&self, own: usize) -> [Vector<f64>; 2] {
        let sums = [self.turns[own], self.translations[own]];
        match self.weights[own] {
            total if !total.is_finite() => [Vector::from_array([f64::NAN; 3]); 2],
            total if total > 0.0 => each!(2, |part| {
                Vector::from_array(each!(3, |c| sums[part].to_array()[c] / total))
            }),
            _ => [Vector::zero(); 2],
        }
    }

    /// Writes the means to `count` transforms of `out`, starting at `first`.
    #[inline(never)]
    fn write_means(
        &self,
        kernels: Kernels,
        out: &TransformsMut<'_>,
        first: usize,
        count: usize,
    ) -> Result<()> {
        let (mut turns, mut means) =
            ([Group::<Vec3>::default(); BATCH_GROUPS], RigidGroups::default());
        for own in 0..count.min(BATCH) {
            let ([turn, translation], group, lane) = (self.means(own), own / BLOCK, own % BLOCK);
            turns[group].set::<f32>(lane, turn.narrowed().broadcast());
            means.translations[group].set::<f32>(lane, translation.narrowed().broadcast());
        }
        let rotations =
            ViewMut::<Quat>::of_blocks(bytemuck::cast_slice_mut(&mut means.rotations), 4);
        kernels.from_rotation_vector(
            rotations,
            View::<Vec3>::of_blocks(bytemuck::cast_slice(&turns)),
        )?;
        means.write(kernels.isa, out, first, count);
        let mut precise = (0..count).filter(|&own| self.are_precise[own]);
        precise.try_for_each(|own| {
            out.translations.set_f64(first + own, self.means(own)[1].to_array())
        })
    }
}
