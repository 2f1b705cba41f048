//! The weighted mean of packed poses. Each lane is a joint.

use crate::kernel::average::{self, Set, Settings, Sums, add_aligned};
use crate::kernel::rig::Placement;
use crate::kernel::rig::transform::add_offset;
use crate::kernel::{Quaternion, Vector};
use crate::layout::Block;
use crate::simd::{BLOCK, Lanes, Mask, cold_path, inlined};
use crate::skeleton::packed::{self, CHANNELS, Packed, PackedMut, Partial};
use crate::{AverageMethod, Quat, Vec3};

/// A smaller sum of weights counts as none, since its reciprocal could overflow.
pub const LEAST_WEIGHT: f32 = 1e-30;

/// A blend layer that has weight for the character at hand.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Term {
    pub layer: u32,
    pub weight: f32,
}

/// What the means of all characters share.
pub struct Averaging<'a> {
    pub rest: &'a [Block],
    pub settings: Settings,
    pub rest_threshold: f32,
    pub reference: Option<&'a [[Block; 4]]>,
    /// For each layer, a block per group of joints.
    pub masks: &'a [Block],
}

/// F-lerp of at least two terms without masks, whose weights sum to `total`. `partials` says
/// where each of `poses` has its vectors. If they are `unscaled`, no scales are written.
#[inline(always)]
pub fn flerp<L: Lanes>(
    (terms, total): (&[Term], f32),
    (poses, partials): (&[Block], &[Partial<'_>]),
    unscaled: bool,
    out: &mut [Block],
) {
    let (len, inverse) = (out.len(), total.recip());
    let (groups, out) = (len / CHANNELS, PackedMut::new(out));
    let (first, mut vectors) = (Packed::of_groups(poses, groups), [out.translations, out.scales]);
    // The second term meets the first; each later one meets the result so far.
    let mut add = inlined(
        #[inline(always)]
        |index: usize, is_second: bool| {
            let (pose, weight) = (&poses[index * len..][..len], terms[index].weight);
            let rotations = Packed::of_groups(pose, groups).rotations;
            for group in 0..groups {
                for part in 0..BLOCK / L::WIDTH {
                    let (out, lane) = (&mut out.rotations[group], part * L::WIDTH);
                    let sum = if is_second {
                        let first = Block::load::<Quat, L>(&first.rotations[group], lane);
                        first.scaled(L::splat(terms[0].weight))
                    } else {
                        Block::load::<Quat, L>(out, lane)
                    };
                    let q = Block::load::<Quat, L>(&rotations[group], lane);
                    let sum = add_aligned(sum.to_array(), q, L::splat(weight), sum);
                    Block::store::<Quat, L>(out, lane, Quaternion::from_array(sum));
                }
            }
            for channel in 0..if unscaled { 1 } else { 2 } {
                let first = Vectors::of(poses, &partials[0], channel, groups);
                let term = Vectors::of(pose, &partials[index], channel, groups);
                for (group, out) in vectors[channel][..groups].iter_mut().enumerate() {
                    for part in 0..BLOCK / L::WIDTH {
                        let lane = part * L::WIDTH;
                        let (first, term) = (first.load::<L>(group, lane), term.load(group, lane));
                        let mean =
                            if is_second { first } else { Block::load::<Vec3, L>(out, lane) };
                        let mean = add_offset(mean, term, first, L::splat(weight * inverse));
                        Block::store::<Vec3, L>(out, lane, mean);
                    }
                }
            }
        },
    );
    add(1, true);
    for index in 2..terms.len() {
        add(index, false);
    }
    // In a loop of their own, the roots and divisions of several groups overlap.
    for blocks in out.rotations {
        for part in 0..BLOCK / L::WIDTH {
            let lane = part * L::WIDTH;
            let unit = Block::load::<Quat, L>(blocks, lane).normalize();
            Block::store::<Quat, L>(blocks, lane, unit);
        }
    }
}

/// The translations (channel 0) or the scales of a partial pose.
struct Vectors<'a> {
    written: usize,
    own: &'a [[Block; 3]],
    still: &'a [[Block; 3]],
}

impl<'a> Vectors<'a> {
    #[inline(always)]
    fn of(pose: &'a [Block], partial: &Partial<'a>, channel: usize, groups: usize) -> Self {
        let start = packed::starts(groups)[1 + channel];
        let within = |pose: &'a [Block]| &pose[start..][..3 * groups].as_chunks().0[..groups];
        Self { written: partial.written[channel], own: within(pose), still: within(partial.still) }
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, group: usize, lane: usize) -> Vector<L> {
        let blocks = if group < self.written { &self.own[group] } else { &self.still[group] };
        Block::load::<Vec3, L>(blocks, lane)
    }
}

impl Averaging<'_> {
    #[inline(always)]
    pub fn mask(&self, layer: usize, groups: usize) -> &[Block] {
        &self.masks[layer * groups..][..groups]
    }

    /// By any method, of whole poses.
    #[inline(always)]
    pub fn average<L: Lanes>(&self, terms: &[Term], poses: &[Block], out: &mut [Block]) {
        let (mut out, rest) = (PackedMut::new(out), Packed::new(self.rest));
        let (groups, free_weights) = (rest.groups(), self.settings.method == AverageMethod::Slime);
        for group in 0..groups {
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let weight = inlined(
                    #[inline(always)]
                    |term: Term| {
                        L::load(&self.mask(term.layer as usize, groups)[group].0[lane..])
                            * term.weight
                    },
                );
                let (mut given, mut magnitude) = (L::zero(), L::zero());
                for &term in terms {
                    (given, magnitude) = (given + weight(term), magnitude + weight(term).abs());
                }
                // The rest pose is a last term, with the weight that is missing.
                let missing = if free_weights {
                    L::one() - given
                } else {
                    L::zero().max(L::splat(self.rest_threshold) - given)
                };
                let term = inlined(
                    #[inline(always)]
                    |i: usize| match terms.get(i) {
                        Some(&term) => (
                            Packed::of_groups(&poses[i * self.rest.len()..], groups)
                                .load::<L>(group, lane),
                            weight(term),
                        ),
                        None => (rest.load(group, lane), missing),
                    },
                );
                let mut set = Terms {
                    count: terms.len() + usize::from(free_weights || self.rest_threshold > 0.0),
                    term,
                };
                let (mean, total) = set.mean_vectors::<L>();
                // One term alone has not met its weight yet.
                let taint = L::one().tainted_by(total);
                let mean = Placement {
                    translation: mean.translation * taint,
                    scale: mean.scale * taint,
                    ..mean
                };
                set.count -= usize::from(free_weights);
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

#[inline(always)]
fn or_rest<L: Lanes>(
    mean: Placement<L>,
    weight: L,
    rest: Packed<'_>,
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

/// At least one weighted transform per lane.
struct Terms<F> {
    count: usize,
    term: F,
}

impl<F> Terms<F> {
    /// The mean translation and scale, and the sum of the weights.
    #[inline(always)]
    fn mean_vectors<L: Lanes>(&self) -> (Placement<L>, L)
    where
        F: Fn(usize) -> (Placement<L>, L),
    {
        let (first, mut total) = (self.term)(0);
        for index in 1..self.count {
            total = total + (self.term)(index).1;
        }
        let (mut mean, inverse) = (first, total.recip());
        for index in 1..self.count {
            let (term, weight) = (self.term)(index);
            let share = weight * inverse;
            mean.translation =
                add_offset(mean.translation, term.translation, first.translation, share);
            mean.scale = add_offset(mean.scale, term.scale, first.scale, share);
        }
        (mean, total)
    }
}

impl<L: Lanes, F: Fn(usize) -> (Placement<L>, L)> Set<L, Quaternion<L>> for Terms<F> {
    #[inline(always)]
    fn sum<const K: usize>(
        &mut self,
        add: impl Fn([L; K], Quaternion<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        let mut sums = Sums { terms: [L::zero(); K], weight: L::zero() };
        for index in 0..self.count {
            let (term, weight) = (self.term)(index);
            sums = Sums {
                terms: add(sums.terms, term.rotation, weight),
                weight: sums.weight + weight,
            };
        }
        sums
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], Quaternion<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        self.sum(
            #[inline(always)]
            |sums, rotation, weight| add(sums, sums, rotation, weight),
        )
    }
}
