//! Layers into one packed pose, a character at a time. Each lane is a joint.

use super::{BlendOptions, Layer, LayerMode, Source};
use crate::clip::Cue;
use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Settings, Sums};
use crate::kernel::rig::Placement;
use crate::layout::Block;
use crate::layout::rig::load_part;
use crate::simd::{BLOCK, Isa, Lanes, Mask, cold_path, dispatch, each, inlined};
use crate::skeleton::Skeleton;
use crate::skeleton::packed::{self, Packed, PackedMut};
use crate::skeleton::scratch::Scratch;
use crate::{AverageMethod, ErrorKind, Quat, Result};

/// A smaller sum of weights counts as none, since its reciprocal could overflow.
const LEAST_WEIGHT: f32 = 1e-30;

/// A blend layer that has weight for the character at hand.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Term {
    layer: u32,
    weight: f32,
}

pub struct Blender<'a> {
    layers: &'a [Layer<'a>],
    joints: usize,
    rest: &'a [Block],
    settings: Settings,
    rest_threshold: f32,
    reference: Option<&'a [[Block; 4]]>,
    /// For each layer, a block per group of joints.
    masks: &'a [Block],
    /// For each layer, a packed pose.
    poses: &'a mut [Block],
    terms: &'a mut [Term],
    characters: usize,
    /// For the first layers, a character and its cue, found early to fetch its keys.
    cued: [Option<(usize, Cue<'a>)>; 4],
}

impl<'a> Blender<'a> {
    #[inline(always)]
    pub fn new(
        isa: Isa,
        skeleton: &'a Skeleton,
        layers: &'a [Layer<'a>],
        characters: usize,
        options: &BlendOptions<'_>,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (joints, rest) = (skeleton.joint_count(), skeleton.packed_rest());
        let (settings, rest_threshold) =
            (options.average.settings(joints)?, options.rest_threshold);
        ErrorKind::InvalidOption.unless((0.0..=f32::MAX).contains(&rest_threshold))?;
        layers.iter().try_for_each(|layer| layer.check(characters, joints))?;

        let groups = joints.div_ceil(BLOCK);
        let masks = scratch.take::<Block>(layers.len() * groups)?;
        for (layer, blocks) in layers.iter().zip(masks.chunks_exact_mut(groups)) {
            match layer.mask {
                Some(mask) => load_part(isa, mask, 0, joints, blocks),
                None => blocks.fill(Block([1.0; BLOCK])),
            }
        }
        let reference = match options.average.reference {
            Some(reference) => {
                let blocks = scratch.take::<[Block; 4]>(groups)?;
                load_part(isa, reference, 0, joints, blocks.as_flattened_mut());
                Some(&*blocks)
            }
            None if settings.method == AverageMethod::Sasquatch => None,
            None => Some(Packed::new(rest).rotations),
        };
        let (poses, terms) =
            (scratch.take(layers.len() * rest.len())?, scratch.take(layers.len())?);
        Ok(Self {
            layers,
            joints,
            rest,
            settings,
            rest_threshold,
            reference,
            masks,
            poses,
            terms,
            characters,
            cued: [None; 4],
        })
    }

    #[inline]
    pub fn blend(&mut self, isa: Isa, character: usize, out: &mut [Block]) -> Result<()> {
        let (len, groups) = (self.rest.len(), self.joints.div_ceil(BLOCK));
        let (mut count, mut has_others) = (0, false);
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode != LayerMode::Blend {
                has_others = true;
            } else if let Some(weight) = layer.weight(character) {
                (self.terms[count], count) = (Term { layer: index as u32, weight }, count + 1);
            }
        }
        let poses = core::mem::take(&mut self.poses);
        let alone = count == 1 && self.passes_through(self.terms[0]);
        for term in 0..count {
            let pose = if alone { &mut *out } else { &mut poses[term * len..][..len] };
            self.fetch(isa, self.terms[term].layer as usize, character, pose)?;
        }
        let (terms, default) = (
            &self.terms[..count],
            self.settings.method == AverageMethod::Flerp && self.rest_threshold == 0.0,
        );
        match count {
            0 => out.copy_from_slice(self.rest),
            1 if alone => {}
            2 if default => dispatch!(isa, L => self.average_few::<L, 2>(terms, poses, out)),
            3 if default => dispatch!(isa, L => self.average_few::<L, 3>(terms, poses, out)),
            4 if default => dispatch!(isa, L => self.average_few::<L, 4>(terms, poses, out)),
            _ => dispatch!(isa, L => self.average_any::<L>(terms, poses, out)),
        }
        for (index, layer) in self.layers.iter().enumerate().filter(|_| has_others) {
            if layer.mode != LayerMode::Blend
                && let Some(weight) = layer.weight(character)
            {
                self.fetch(isa, index, character, &mut poses[..len])?;
                apply(
                    isa,
                    layer.mode,
                    out,
                    &poses[..len],
                    &self.masks[index * groups..][..groups],
                    weight,
                );
            }
        }
        self.poses = poses;
        Ok(())
    }

    /// Fills a packed pose from a layer.
    #[inline(always)]
    fn fetch(
        &mut self,
        isa: Isa,
        index: usize,
        character: usize,
        pose: &mut [Block],
    ) -> Result<()> {
        let layer = &self.layers[index];
        if let Source::Poses(poses) = &layer.source {
            PackedMut::new(pose).read_from(isa, poses.row(character)?, self.joints);
            return Ok(());
        }
        let cue = match self.cued.get(index) {
            Some(&Some((cued, cue))) if cued == character => Some(cue),
            _ => layer.cue(character, self.joints),
        };
        let cue = cue.ok_or(ErrorKind::ClipOutOfRange.at(character))?;
        let mut ahead: &[Block] = &[];
        if character + 1 < self.characters
            && index < self.cued.len()
            && let Some(next) = layer.cue(character + 1, self.joints)
        {
            (self.cued[index], ahead) = (Some((character + 1, next)), next.keys());
        }
        cue.sample(isa, pose, None, ahead);
        Ok(())
    }

    /// Whether the average of this term alone is its pose.
    #[inline]
    fn passes_through(&self, term: Term) -> bool {
        self.settings.method == AverageMethod::Flerp
            && self.layers[term.layer as usize].mask.is_none()
            && (self.rest_threshold.max(LEAST_WEIGHT)..=f32::MAX).contains(&term.weight)
    }

    #[inline(always)]
    fn mask(&self, term: Term, groups: usize) -> &[Block] {
        &self.masks[term.layer as usize * groups..][..groups]
    }

    /// F-lerp of `N` terms that stay in registers, for the default options.
    #[inline(always)]
    fn average_few<L: Lanes, const N: usize>(
        &self,
        terms: &[Term],
        poses: &[Block],
        out: &mut [Block],
    ) {
        let groups = self.joints.div_ceil(BLOCK);
        let (mut out, rest) =
            (PackedMut::of_groups(out, groups), Packed::of_groups(self.rest, groups));
        let poses =
            each!(N, |i| Packed::of_groups(&poses[i * groups * packed::CHANNELS..], groups));
        let (masks, weights) =
            (each!(N, |i| self.mask(terms[i], groups)), each!(N, |i| L::splat(terms[i].weight)));

        for group in 0..groups {
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let few = each!(N, |i| (
                    poses[i].load::<L>(group, lane),
                    L::load(&masks[i][group].0[lane..]) * weights[i]
                ));
                let (mean, total) = Terms {
                    count: N,
                    term: inlined(
                        #[inline(always)]
                        |i: usize| few[i],
                    ),
                }
                .mean_vectors::<L>();
                let mut rotation = few[0].0.rotation.scaled(few[0].1);
                for (term, weight) in &few[1..] {
                    rotation = term.rotation.aligned_to(rotation).mul_add(*weight, rotation);
                }
                out.store(
                    group,
                    lane,
                    or_rest(Placement { rotation, ..mean }, total, rest, group, lane),
                );
            }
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

    #[inline(always)]
    fn average_any<L: Lanes>(&self, terms: &[Term], poses: &[Block], out: &mut [Block]) {
        let (mut out, rest) = (PackedMut::new(out), Packed::new(self.rest));
        let (groups, free_weights) = (rest.groups(), self.settings.method == AverageMethod::Slime);
        for group in 0..groups {
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let weight = inlined(
                    #[inline(always)]
                    |term: Term| L::load(&self.mask(term, groups)[group].0[lane..]) * term.weight,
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
    /// The mean translation and scale, and the sum of the weights. Adding up offsets from the
    /// first term keeps a value that all terms share, such as a bone's length, exact.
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
            mean.translation =
                (term.translation - first.translation).mul_add(weight * inverse, mean.translation);
            mean.scale = (term.scale - first.scale).mul_add(weight * inverse, mean.scale);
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

/// Applies an override or additive layer to `out`.
#[inline(never)]
fn apply(
    isa: Isa,
    mode: LayerMode,
    out: &mut [Block],
    pose: &[Block],
    mask: &[Block],
    weight: f32,
) {
    dispatch!(isa, L => apply_lanes::<L>(mode, PackedMut::new(out), Packed::new(pose), mask, weight));
}

#[inline(always)]
fn apply_lanes<L: Lanes>(
    mode: LayerMode,
    mut out: PackedMut<'_>,
    pose: Packed<'_>,
    mask: &[Block],
    weight: f32,
) {
    for (group, mask) in mask.iter().enumerate() {
        for part in 0..BLOCK / L::WIDTH {
            let lane = part * L::WIDTH;
            let weight = L::load(&mask.0[lane..]) * weight;
            let idle = weight.eq(L::zero());
            if idle.all() {
                continue;
            }
            let (base, layer) = (out.read().load::<L>(group, lane), pose.load(group, lane));
            let result = match mode {
                LayerMode::Additive(frame) => {
                    Placement::select(idle, base, base.plus(layer, weight, frame))
                }
                _ => base.towards(layer, weight),
            };
            out.store(group, lane, result);
        }
    }
}
