//! Layers into one packed pose, a character at a time. Each lane is a joint.

use super::{BlendOptions, Layer, LayerMode};
use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Settings, Sums};
use crate::kernel::rig::Placement;
use crate::layout::Block;
use crate::layout::rig::load_part;
use crate::simd::{BLOCK, Isa, Lanes, Mask, cold_path, dispatch};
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
}

impl<'a> Blender<'a> {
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
        Ok(Self { layers, joints, rest, settings, rest_threshold, reference, masks, poses, terms })
    }

    #[inline]
    pub fn blend(&mut self, isa: Isa, character: usize, out: &mut [Block]) -> Result<()> {
        let (len, groups) = (self.rest.len(), self.joints.div_ceil(BLOCK));
        let weight_of =
            |layer: &Layer<'_>| layer.weights.get(character).filter(|&weight| weight != 0.0);
        let mut count = 0;
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode == LayerMode::Blend
                && let Some(weight) = weight_of(layer)
            {
                (self.terms[count], count) = (Term { layer: index as u32, weight }, count + 1);
            }
        }
        match self.terms[..count] {
            [] => out.copy_from_slice(self.rest),
            [only] if self.passes_through(only) => {
                self.layers[only.layer as usize].fetch(isa, character, self.joints, out)?
            }
            _ => {
                for term in &self.terms[..count] {
                    let layer = term.layer as usize;
                    self.layers[layer].fetch(
                        isa,
                        character,
                        self.joints,
                        &mut self.poses[layer * len..][..len],
                    )?;
                }
                if self.settings.method == AverageMethod::Flerp && self.rest_threshold == 0.0 {
                    dispatch!(isa, L => self.average::<L, true>(count, out));
                } else {
                    self.average_any(isa, count, out);
                }
            }
        }
        for (index, layer) in self.layers.iter().enumerate() {
            if layer.mode != LayerMode::Blend
                && let Some(weight) = weight_of(layer)
            {
                layer.fetch(isa, character, self.joints, &mut self.poses[..len])?;
                let (pose, mask) = (&self.poses[..len], &self.masks[index * groups..][..groups]);
                apply(isa, layer.mode, out, pose, mask, weight);
            }
        }
        Ok(())
    }

    /// Whether the average of this term alone is its pose.
    #[inline]
    fn passes_through(&self, term: Term) -> bool {
        self.settings.method == AverageMethod::Flerp
            && self.layers[term.layer as usize].mask.is_none()
            && (self.rest_threshold.max(LEAST_WEIGHT)..=f32::MAX).contains(&term.weight)
    }

    #[inline(never)]
    fn average_any(&self, isa: Isa, count: usize, out: &mut [Block]) {
        dispatch!(isa, L => self.average::<L, false>(count, out));
    }

    /// `DEFAULT` says that the options are the defaults, which leaves a much shorter loop.
    #[inline(always)]
    fn average<L: Lanes, const DEFAULT: bool>(&self, count: usize, out: &mut [Block]) {
        let (mut out, rest) = (PackedMut::new(out), Packed::new(self.rest));
        let free_weights = !DEFAULT && self.settings.method == AverageMethod::Slime;
        for group in 0..rest.groups() {
            for part in 0..BLOCK / L::WIDTH {
                let lane = part * L::WIDTH;
                let mut set = Terms::<L> {
                    blender: self,
                    terms: &self.terms[..count],
                    groups: rest.groups(),
                    group,
                    lane,
                    rest_weight: None,
                };
                let (mut mean, mut total, mut magnitude) =
                    (set.weighted_vectors(), L::zero(), L::zero());
                for term in set.terms {
                    let weight = set.weight(term);
                    (total, magnitude) = (total + weight, magnitude + weight.abs());
                }
                if !DEFAULT && (free_weights || self.rest_threshold > 0.0) {
                    let missing = if free_weights {
                        L::one() - total
                    } else {
                        L::zero().max(L::splat(self.rest_threshold) - total)
                    };
                    mean = add_vectors(mean, rest.load(group, lane), missing);
                    total = total + missing;
                    set.rest_weight = (!free_weights).then_some(missing);
                }
                let inverse = total.recip();
                (mean.translation, mean.scale) = (mean.translation * inverse, mean.scale * inverse);
                mean.rotation = if DEFAULT {
                    average::flerp(&mut set).rotation
                } else {
                    let blocks = &self.reference.unwrap_or(rest.rotations)[group];
                    let reference =
                        self.reference.is_some().then_some(Block::load::<Quat, L>(blocks, lane));
                    average::average(&mut set, self.settings, reference).rotation
                };
                let unweighted =
                    (if free_weights { magnitude } else { total }).lt(L::splat(LEAST_WEIGHT));
                if unweighted.any() {
                    cold_path();
                    mean = Placement::select(unweighted, rest.load(group, lane), mean);
                }
                out.store(group, lane, mean);
            }
        }
    }
}

#[inline(always)]
fn add_vectors<L: Lanes>(sum: Placement<L>, term: Placement<L>, weight: L) -> Placement<L> {
    Placement {
        translation: term.translation.mul_add(weight, sum.translation),
        scale: term.scale.mul_add(weight, sum.scale),
        ..sum
    }
}

/// The terms of the average of some lanes of one group of joints.
struct Terms<'a, L> {
    blender: &'a Blender<'a>,
    terms: &'a [Term],
    groups: usize,
    group: usize,
    lane: usize,
    rest_weight: Option<L>,
}

impl<L: Lanes> Terms<'_, L> {
    #[inline(always)]
    fn weight(&self, term: &Term) -> L {
        L::load(&self.blender.masks[term.layer as usize * self.groups + self.group].0[self.lane..])
            * term.weight
    }

    #[inline(always)]
    fn pose(&self, term: &Term) -> Placement<L> {
        let start = term.layer as usize * self.groups * packed::CHANNELS;
        Packed::of_groups(&self.blender.poses[start..], self.groups).load(self.group, self.lane)
    }

    #[inline(always)]
    fn weighted_vectors(&self) -> Placement<L> {
        let mut sum = Placement::<L>::identity();
        sum.scale = sum.translation;
        for term in self.terms {
            sum = add_vectors(sum, self.pose(term), self.weight(term));
        }
        sum
    }
}

impl<L: Lanes> Set<L, Quaternion<L>> for Terms<'_, L> {
    #[inline(always)]
    fn sum<const K: usize>(
        &mut self,
        add: impl Fn([L; K], Quaternion<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        let mut sums = Sums { terms: [L::zero(); K], weight: L::zero() };
        // One call site for `add`, which may be long.
        for index in 0..self.terms.len() + usize::from(self.rest_weight.is_some()) {
            let (rotation, weight) = match self.terms.get(index) {
                Some(term) => (self.pose(term).rotation, self.weight(term)),
                None => (
                    Packed::new(self.blender.rest).load(self.group, self.lane).rotation,
                    self.rest_weight.unwrap_or(L::zero()),
                ),
            };
            sums = Sums { terms: add(sums.terms, rotation, weight), weight: sums.weight + weight };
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
