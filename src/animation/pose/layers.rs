//! The arithmetic of layers: weighted means of poses, overrides and additions. Each lane is a
//! joint.

use super::blocks::is_finite;
use super::{GROUP_BLOCKS, PoseBlocks, PoseBlocksMut};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::add_offset;
use crate::animation::run::steps;
use crate::kernel::average::{self, Settings, Terms};
use crate::simd::{BLOCK, FloatLanes, Mask, Moves, cold_path, inlined, lane_starts};
use crate::view::Block;
use crate::{AverageMethod, Frame, Quat};
use core::ops::RangeInclusive;

/// A sum of weights below this counts as zero, since its reciprocal could overflow.
pub const LEAST_WEIGHT: f32 = 1e-30;

/// The range of weights whose sums and reciprocals are far from overflow.
pub const ORDINARY: RangeInclusive<f32> = 1e-18..=1e18;

/// A layer that has weight for the current character.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Term {
    pub layer: u32,
    pub weight: f32,
    /// Not 0 if the scales of its pose are all 1, and have not been written.
    pub unscaled: u32,
}

/// The settings and data for averaging poses, which all characters of a call share.
pub struct Averaging<'a> {
    /// The rest pose of the whole skeleton. The poses that are averaged may have fewer groups.
    pub rest: PoseBlocks<'a>,
    pub settings: Settings,
    pub rest_threshold: f32,
    pub reference: Option<&'a [[Block; 4]]>,
    /// The current character's mask for each layer, as one block per group of joints.
    pub masks: &'a mut [Block],
    /// Room for the sum of the weights at each joint.
    pub totals: &'a mut [Block],
}

impl Averaging<'_> {
    #[inline(always)]
    pub fn mask(&self, layer: usize) -> &[Block] {
        &self.masks[layer * self.rest.groups()..][..self.rest.groups()]
    }

    #[inline(always)]
    pub fn mask_mut(&mut self, layer: usize) -> &mut [Block] {
        &mut self.masks[layer * self.rest.groups()..][..self.rest.groups()]
    }

    /// Averages whole poses by any method. `poses` holds one for each term.
    ///
    /// For each joint, the weights are multiplied by the masks and scaled away from overflow. The
    /// rest pose joins as a last term with any weight that is missing. Translations and scales take
    /// the weighted mean, and rotations the chosen average. A joint without weight takes the rest
    /// pose.
    #[inline(always)]
    pub fn average<L: FloatLanes>(&self, terms: &[Term], poses: &[Block], out: &mut [Block]) {
        let (len, mut out, rest) = (out.len(), PoseBlocksMut::new(out), self.rest);
        let (groups, free_weights) =
            (len / GROUP_BLOCKS, self.settings.method == AverageMethod::Slime);
        for group in 0..groups {
            for lane in lane_starts::<L>(BLOCK) {
                let stated = inlined(
                    #[inline(always)]
                    |term: Term| {
                        L::load(&self.mask(term.layer as usize)[group].0[lane..]) * term.weight
                    },
                );
                let mut largest = L::splat(self.rest_threshold);
                for &term in terms {
                    largest = largest.max(stated(term).abs());
                }
                let scale = if free_weights { L::one() } else { moderating_scale(largest) };
                let weight = inlined(
                    #[inline(always)]
                    |term: Term| stated(term) * scale,
                );
                let (mut given, mut magnitude) = (L::zero(), L::zero());
                for &term in terms {
                    (given, magnitude) = (given + weight(term), magnitude + weight(term).abs());
                }
                // The rest pose is a last term, with the weight that is missing.
                let missing = if free_weights {
                    L::one() - given
                } else {
                    L::zero().max(scale * self.rest_threshold - given)
                };
                let term = inlined(
                    #[inline(always)]
                    |i: usize| match terms.get(i) {
                        Some(&term) => (
                            PoseBlocks::of_groups(&poses[i * len..], groups).load::<L>(group, lane),
                            weight(term),
                        ),
                        None => (rest.load(group, lane), missing),
                    },
                );
                let count = terms.len() + usize::from(free_weights || self.rest_threshold > 0.0);
                let (mean, total) = mean_vectors(count, term);
                // The mean of a single term never uses its weight, so a NaN weight must be passed
                // on here.
                let taint = L::one().tainted_by(total);
                let mean = Placement {
                    translation: mean.translation * taint,
                    scale: mean.scale * taint,
                    ..mean
                };
                let rotation = inlined(
                    #[inline(always)]
                    |i: usize| {
                        let (term, weight) = term(i);
                        (term.rotation, weight)
                    },
                );
                let mut set: Terms<_> =
                    Terms { count: count - usize::from(free_weights), term: rotation };
                let reference =
                    Block::load::<Quat, L>(&self.reference.unwrap_or(rest.rotations)[group], lane);
                let average = average::average(
                    &mut set,
                    self.settings,
                    self.reference.is_some().then_some(reference),
                );
                let (mean, total) = (
                    Placement { rotation: average.rotation, ..mean },
                    if free_weights { magnitude } else { total },
                );
                out.store(group, lane, or_rest(mean, total, rest, group, lane));
            }
        }
    }
}

/// A power of two that brings the `largest` of some weights into the [`ORDINARY`] range.
/// Multiplying all the weights by it keeps their ratios exactly.
#[inline(always)]
pub fn moderating_scale<L: FloatLanes>(largest: L) -> L {
    const STEP: f32 = (1u128 << 90) as f32;
    let scale = L::select(largest.lt(L::splat(*ORDINARY.start())), L::splat(STEP), L::one());
    L::select(largest.gt(L::splat(*ORDINARY.end())), L::splat(1.0 / STEP), scale)
}

/// Replaces each joint that is masked out and not finite with its rest transform, since a weight of
/// 0 would not cancel a NaN.
#[inline(never)]
pub fn forget_unweighted(mut pose: PoseBlocksMut<'_>, mask: &[Block], rest: PoseBlocks<'_>) {
    for joint in 0..pose.rotations.len() * BLOCK {
        if mask[joint / BLOCK].0[joint % BLOCK] == 0.0 && !is_finite(pose.read().get(joint)) {
            pose.set(joint, rest.get(joint));
        }
    }
}

/// The `mean`, or the rest pose in lanes whose total `weight` counts as zero.
#[inline(always)]
fn or_rest<L: FloatLanes>(
    mean: Placement<L>,
    weight: L,
    rest: PoseBlocks<'_>,
    group: usize,
    lane: usize,
) -> Placement<L> {
    let unweighted = weight.tainted_by(weight).lt(L::splat(LEAST_WEIGHT));
    if !unweighted.any() {
        return mean;
    }
    cold_path();
    Placement::select(unweighted, rest.load(group, lane), mean)
}

/// The mean translation and scale of at least one term, and the sum of the weights.
#[inline(always)]
fn mean_vectors<L: FloatLanes>(
    count: usize,
    term: impl Fn(usize) -> (Placement<L>, L),
) -> (Placement<L>, L) {
    let (first, mut total) = term(0);
    for index in 1..count {
        total = total + term(index).1;
    }
    let (mut mean, inverse) = (first, total.recip());
    for index in 1..count {
        let (term, weight) = term(index);
        let share = weight * inverse;
        mean.translation = add_offset(mean.translation, term.translation, first.translation, share);
        mean.scale = add_offset(mean.scale, term.scale, first.scale, share);
    }
    (mean, total)
}

/// Applies a layer's `pose` to `out`: added in the given frame if it is `additive`, and otherwise
/// as an override.
#[inline(always)]
pub fn apply<L: Moves>(
    additive: Option<Frame>,
    mut out: PoseBlocksMut<'_>,
    pose: PoseBlocks<'_>,
    mask: &[Block],
    weight: f32,
) {
    for step in steps::<L>(pose.groups()) {
        let weight = step.number(mask) * weight;
        let idle = weight.eq(L::zero());
        if idle.all() {
            continue;
        }
        let (base, layer) = (out.read().at(step), pose.at(step));
        let result = match additive {
            Some(frame) => Placement::select(idle, base, base.plus(layer, weight, frame)),
            None => base.towards(layer, weight),
        };
        out.store_step(step, result);
    }
}
