//! Blending dual quaternions, with a vertex in each lane.

use super::entries::{Entries, FLATNESS};
use super::moved::{Chosen, Moved, POSITIONS};
use super::terms::{RunTerms, Terms, column, facts};
use crate::animation::kernel::skin::DualQuaternion;
use crate::animation::run::vertices::{Plane, steps};
use crate::kernel::matrix::{times, to_matrix};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{Isa, MOST_LANES, Quads, dispatch_quads, each, inlined};

/// A palette entry is *flat* if it has a scale of 0, and then its rotation is unknown. Its weight
/// is multiplied by this when the pivot is chosen, so that it wins only if no other entry has
/// weight.
const FLAT_PIVOT_SHARE: f32 = 1e-20;

/// The real and the dual part of the sum of each vertex of a run. The real part first holds
/// the vertex's pivot, and in the end the two hold its rotation and its translation.
pub type Sums = [[Plane; 4]; 2];

/// Moves the `wanted` attributes of `moved` by the blends of their dual quaternions. If the palette
/// has stretches, the directions must have been stretched already.
#[inline(never)]
pub fn blend(
    isa: Isa,
    moved: &mut Moved,
    wanted: Chosen,
    terms: &impl RunTerms,
    entries: &Entries<'_>,
    sums: &mut Sums,
) {
    dispatch_quads!(isa, L => sum_run::<L>(sums, moved, *terms, *entries));
    apply(isa, moved, wanted, sums, entries.needs.stretches);
}

#[inline(always)]
fn sum_run<L: Quads>(sums: &mut Sums, moved: &Moved, terms: impl RunTerms, entries: Entries<'_>) {
    for first in steps::<L>(moved.count) {
        set(&mut sums[0], first, pivot(&terms.step::<L>(first), &entries));
    }
    let mut sum_all = inlined(
        #[inline(always)]
        |has_stretches: bool| {
            for first in steps::<L>(moved.count) {
                let position =
                    if has_stretches { Some(moved.get(POSITIONS, first).0) } else { None };
                let DualQuaternion { real, dual } =
                    sum(&terms.step::<L>(first), &entries, get(&sums[0], first), position);
                set(&mut sums[0], first, real);
                set(&mut sums[1], first, dual);
            }
        },
    );
    // Rigid palettes get a loop of their own, whose sums fit in the registers.
    if entries.needs.stretches { sum_all(true) } else { sum_all(false) }
}

#[inline(always)]
fn get<L: Quads>(planes: &[Plane; 4], first: usize) -> Quaternion<L> {
    Quaternion::from_array(each!(4, |c| planes[c].get(first)))
}

#[inline(always)]
fn set<L: Quads>(planes: &mut [Plane; 4], first: usize, value: Quaternion<L>) {
    for c in 0..4 {
        planes[c].set(first, value.to_array()[c]);
    }
}

/// The rotation of each vertex's heaviest influence that is not flat.
#[inline(always)]
fn pivot<L: Quads>(terms: &impl Terms<L>, entries: &Entries<'_>) -> Quaternion<L> {
    let (mut heaviest, mut most) = (L::zero(), L::zero());
    for slot in terms.slots() {
        let mut claim = terms.weight(slot);
        if entries.needs.borrowed_rotations {
            let is_flat = facts(terms, slot, entries.facts)[FLATNESS].gt(L::zero());
            claim = L::select(is_flat, claim * FLAT_PIVOT_SHARE, claim);
        }
        // The slot number travels as the bits of a float. A select copies bits, and does no
        // arithmetic on them.
        let number = L::splat(f32::from_bits(slot as u32));
        (heaviest, most) = (L::select(claim.gt(most), number, heaviest), claim.max(most));
    }
    let mut slots = [0.0; MOST_LANES];
    heaviest.store(&mut slots);
    Quaternion::from_array(L::from_rows(
        #[inline(always)]
        |lane| entries.dual_quats.get(terms.joint(lane, slots[lane].to_bits() as usize))[0].into(),
    ))
}

/// Sums each vertex's dual quaternions on the hemisphere of its `pivot`. The `position` is given if
/// the palette has stretches.
///
/// With stretches, each influence first translates by its own stretched vertex, S·v. The sum then
/// takes the origin to the skinned position. Blending the stretches separately would pull the skin
/// off a scaled joint. Translating by S·v − v and then transforming v would lose digits where v is
/// far larger than S·v, as quantised positions are.
///
/// A flat entry still says where it takes the vertex, but not how it is turned. It borrows the
/// pivot's rotation, since any fixed one would make the result depend on the character's heading.
#[inline(always)]
fn sum<L: Quads>(
    terms: &impl Terms<L>,
    entries: &Entries<'_>,
    pivot: Quaternion<L>,
    position: Option<Vector<L>>,
) -> DualQuaternion<L> {
    let mut sum = DualQuaternion::zero();
    for slot in terms.slots() {
        let [real, dual] = each!(2, |part| Quaternion::from_array(terms.gather(
            slot,
            #[inline(always)]
            |joint| &entries.dual_quats.get(joint)[part]
        )));
        let (mut term, weight) = (DualQuaternion { real, dual }, terms.weight(slot));
        if let Some(position) = position {
            let stretched = times(each!(3, |c| column(terms, slot, entries.matrices, c)), position);
            // A joint of weight 0 must not spoil the vertex by stretching it beyond the floats.
            let counts = !weight.eq(L::zero());
            term = term
                .after(Vector::from_array(each!(3, |c| stretched.to_array()[c].keep_if(counts))));
            if entries.needs.borrowed_rotations {
                let is_flat = facts(terms, slot, entries.facts)[FLATNESS].gt(L::zero());
                term = term.with_rotation_if(is_flat, pivot);
            }
        }
        sum = term.added_to(sum, weight, pivot);
    }
    sum
}

/// Normalises the sums, and moves the vectors by them. If they `hold_positions`, as they do with
/// stretches, their translations are the skinned positions already.
fn apply(isa: Isa, moved: &mut Moved, wanted: Chosen, sums: &mut Sums, hold_positions: bool) {
    dispatch_quads!(isa, L => apply_run::<L>(moved, wanted, sums, hold_positions));
    for attribute in 0..3 {
        moved.now_in_planes(attribute);
    }
}

#[inline(always)]
fn apply_run<L: Quads>(moved: &mut Moved, wanted: Chosen, sums: &mut Sums, hold_positions: bool) {
    for first in steps::<L>(moved.count) {
        let (real, dual) = (get::<L>(&sums[0], first), get(&sums[1], first));
        let (rotation, origin) = DualQuaternion { real, dual }.to_rigid();
        set(&mut sums[0], first, rotation);
        set(&mut sums[1], first, Quaternion::new(origin, L::zero()));
    }
    // This is a loop of its own, so that it does not wait for each root and division.
    for first in steps::<L>(moved.count) {
        let ([x, y, z], origin) = (to_matrix(get::<L>(&sums[0], first)), get(&sums[1], first).v);
        for attribute in 0..3 {
            if wanted[attribute] {
                let turned = times([x, y, z], moved.get(attribute, first).0);
                let result = match attribute {
                    POSITIONS if hold_positions => origin,
                    POSITIONS => turned + origin,
                    _ => turned,
                };
                moved.set(attribute, first, result);
            }
        }
    }
}
