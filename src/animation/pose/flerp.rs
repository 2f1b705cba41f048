//! The quick average of poses: F-lerp, with weights that need no care. Each lane is a joint.

use super::layers::{Averaging, ORDINARY, Term};
use super::{GROUP_BLOCKS, PoseBlocks, PoseBlocksMut, fill_unit_scales};
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::add_offset;
use crate::animation::run::{Step, steps};
use crate::kernel::Quaternion;
use crate::kernel::average::add_aligned;
use crate::simd::{Isa, Mask, Moves, dispatch_any_width, inlined};
use crate::view::Block;

/// The weights of the terms at each joint.
trait Weights: Copy {
    fn of<L: Moves>(&self, term: Term, step: Step<L>) -> L;
    /// One over the sum of the weights.
    fn inverse_total<L: Moves>(&self, step: Step<L>) -> L;
}

/// Weights that are the same at every joint.
#[derive(Clone, Copy)]
struct Unmasked {
    inverse_total: f32,
}

impl Weights for Unmasked {
    #[inline(always)]
    fn of<L: Moves>(&self, term: Term, _: Step<L>) -> L {
        L::splat(term.weight)
    }

    #[inline(always)]
    fn inverse_total<L: Moves>(&self, _: Step<L>) -> L {
        L::splat(self.inverse_total)
    }
}

impl Weights for &Averaging<'_> {
    #[inline(always)]
    fn of<L: Moves>(&self, term: Term, step: Step<L>) -> L {
        step.number(self.mask(term.layer as usize)) * term.weight
    }

    #[inline(always)]
    fn inverse_total<L: Moves>(&self, step: Step<L>) -> L {
        step.number(self.totals).recip()
    }
}

/// Whether weights with this sum suit [`mix_plainly`]. Others need the general average.
#[inline(always)]
pub fn is_plain_total(total: f32, rest_threshold: f32) -> bool {
    ORDINARY.contains(&total) && total >= rest_threshold
}

/// F-lerps terms that have no masks, and whose weights sum to a [plain](is_plain_total) `total`.
/// `poses` holds a pose for each. Returns whether it left out scales of 1.
#[inline(always)]
pub fn mix_plainly(
    isa: Isa,
    (terms, total): (&[Term], f32),
    poses: &mut [Block],
    out: &mut [Block],
) -> bool {
    let (len, mut unscaled) = (out.len(), true);
    for term in terms {
        unscaled &= term.unscaled != 0;
    }
    if terms.len() == 1 {
        let written = if unscaled { len / GROUP_BLOCKS * 7 } else { len };
        out[..written].copy_from_slice(&poses[..written]);
        return unscaled;
    }
    for (index, term) in terms.iter().enumerate() {
        if !unscaled && term.unscaled != 0 {
            fill_unit_scales(&mut poses[index * len..][..len]);
        }
    }
    let (weights, poses) = (Unmasked { inverse_total: total.recip() }, &*poses);
    dispatch_any_width!(isa, L => flerp::<L>((terms, weights), poses, unscaled, out));
    unscaled
}

/// F-lerp of two or more terms. `poses` holds a pose for each. If they are `unscaled`, no scales are
/// read or written.
#[inline(always)]
fn flerp<L: Moves>(
    (terms, weights): (&[Term], impl Weights),
    poses: &[Block],
    unscaled: bool,
    out: &mut [Block],
) {
    let (len, groups) = (out.len(), out.len() / GROUP_BLOCKS);
    let out = PoseBlocksMut::of_groups(out, groups);
    let pose = inlined(
        #[inline(always)]
        |index: usize| PoseBlocks::of_groups(&poses[index * len..], groups),
    );
    let mut sums = Sums { out, first: (terms[0], pose(0)), weights, unscaled };
    sums.add::<L, true>(terms[1], pose(1));
    for index in 2..terms.len() {
        sums.add::<L, false>(terms[index], pose(index));
    }
    let out = sums.out;
    // Normalising in a loop of its own lets the square roots and divisions of several groups
    // overlap.
    for step in steps::<L>(groups) {
        let unit: Quaternion<L> = step.rotation(out.rotations).normalize();
        step.store(out.rotations, unit.to_array());
    }
}

/// The sums of the rotations and the means of the vectors, over the terms so far.
struct Sums<'a, W> {
    out: PoseBlocksMut<'a>,
    first: (Term, PoseBlocks<'a>),
    weights: W,
    unscaled: bool,
}

impl<W: Weights> Sums<'_, W> {
    /// Adds a term. The `SECOND` starts from the first, and later ones from `out`.
    #[inline(always)]
    fn add<L: Moves, const SECOND: bool>(&mut self, term: Term, pose: PoseBlocks<'_>) {
        let Self { ref mut out, first: (first_term, first), weights, unscaled } = *self;
        for step in steps::<L>(first.groups()) {
            let sum = match SECOND {
                true => step.rotation(first.rotations).scaled(weights.of(first_term, step)),
                false => step.rotation(out.rotations),
            };
            let weight = weights.of(term, step);
            step.store(
                out.rotations,
                add_aligned(sum.to_array(), step.rotation(pose.rotations), weight, sum),
            );
            let share = weight * weights.inverse_total(step);
            add_vectors::<L, SECOND>(
                step,
                out.translations,
                [first.translations, pose.translations],
                share,
            );
            if !unscaled {
                add_vectors::<L, SECOND>(step, out.scales, [first.scales, pose.scales], share);
            }
        }
    }
}

#[inline(always)]
fn add_vectors<L: Moves, const SECOND: bool>(
    step: Step<L>,
    means: &mut [[Block; 3]],
    [first, term]: [&[[Block; 3]]; 2],
    share: L,
) {
    let first = step.vector(first);
    let mean = if SECOND { first } else { step.vector(means) };
    step.store(means, add_offset(mean, step.vector(term), first, share).to_array());
}

impl Averaging<'_> {
    /// [`flerp`] with the masks. It writes nothing and returns false if the weights of some joint
    /// need [`Self::average`], because they are extreme or below the rest threshold.
    #[inline(always)]
    pub fn masked_flerp<L: Moves>(
        &mut self,
        terms: &[Term],
        poses: &[Block],
        out: &mut [Block],
    ) -> bool {
        let (groups, mut any_unweighted) = (out.len() / GROUP_BLOCKS, false);
        let least = L::splat(ORDINARY.start().max(self.rest_threshold));
        for step in steps::<L>(groups) {
            let mut total = L::zero();
            for &term in terms {
                total = total + (&*self).of(term, step);
            }
            let ordinary = least.le(total) & total.le(L::splat(*ORDINARY.end()));
            if !ordinary.all() {
                if self.rest_threshold > 0.0 || !(ordinary | total.eq(L::zero())).all() {
                    return false;
                }
                any_unweighted = true;
            }
            step.store(self.totals.as_chunks_mut().0, [total]);
        }
        flerp::<L>((terms, &*self), poses, false, out);
        let mut out = PoseBlocksMut::of_groups(out, groups);
        for step in steps::<L>(if any_unweighted { groups } else { 0 }) {
            let unweighted = step.number(self.totals).eq(L::zero());
            out.store_step(
                step,
                Placement::select(unweighted, self.rest.at(step), out.read().at(step)),
            );
        }
        true
    }
}
