//! Checking a mirror's partners, and finding the joints that are on one side only.

use super::plane::reflected;
use crate::animation::skeleton::reference::{Reference, length};
use crate::animation::view::Indices;
use crate::kernel::Vector;
use crate::types::try_filled;
use crate::{ErrorKind, Result};
use alloc::vec::Vec;

/// How far a joint may be from the mirror image of its partner, as a fraction of the skeleton's
/// reach: the greatest distance from a root to a joint.
const ASYMMETRY: f32 = 0.1;
/// Two bones mirror each other if one differs from the other's image by less than this fraction of
/// its length.
const ALIKE: f32 = 0.1;

/// For each joint, whether it has no partner and hangs from a joint that has one, as a sword does
/// from a hand. Partners that cannot be right are an error.
pub fn one_sided_joints(
    reference: &Reference<'_>,
    partners: &Indices<'_>,
    normal: Vector<f32>,
) -> Result<Vec<bool>> {
    let (skeleton, joints) = (reference.skeleton, reference.model.len());
    if let Some(joint) = (0..joints).find(|&joint| partners.get(joint) >= joints) {
        return Err(ErrorKind::IndexOutOfRange.at(joint));
    }
    let blame = |is_at_fault: &dyn Fn(usize) -> bool| match (0..joints).find(|&j| is_at_fault(j)) {
        Some(joint) => Err(ErrorKind::NotSymmetric.at(joint.min(partners.get(joint)))),
        None => Ok(()),
    };
    let is_paired = |joint: usize| partners.get(joint) != joint;
    let parents_are_partners = |a: usize, b: usize| {
        skeleton.parent(b) == skeleton.parent(a).map(|above| partners.get(above))
    };
    blame(&|joint| partners.get(partners.get(joint)) != joint)?;

    // Positions are measured from the roots, which may stand anywhere.
    let bone = |joint: usize| reference.parent(joint).offset_of(reference.local(joint).translation);
    let (mut places, mut is_one_sided) =
        (try_filled(Vector::zero(), joints)?, try_filled(false, joints)?);
    for joint in 0..joints {
        let Some(parent) = skeleton.parent(joint) else { continue };
        places[joint] = places[parent] + bone(joint);
        is_one_sided[joint] = !is_paired(joint) && (is_paired(parent) || is_one_sided[parent]);
    }
    let is_below_one_side = |joint| skeleton.parent(joint).is_some_and(|above| is_one_sided[above]);
    blame(&|joint| {
        is_paired(joint)
            && (is_below_one_side(joint) || !parents_are_partners(joint, partners.get(joint)))
    })?;

    let mut leads_to_pair = try_filled(false, joints)?;
    for joint in (0..joints).rev() {
        leads_to_pair[joint] |= is_paired(joint);
        if let Some(parent) = skeleton.parent(joint) {
            leads_to_pair[parent] |= leads_to_pair[joint];
        }
    }
    let has_pairs = (0..joints).any(is_paired);
    let reach = places.iter().map(|&place| length(place)).fold(0.0, f32::max);
    let has_twin = |joint: usize| {
        let image = reflected(bone(joint), normal);
        (0..joints).any(|other| {
            other != joint
                && !is_paired(other)
                && parents_are_partners(joint, other)
                && length(bone(other) - image) < ALIKE * length(image)
        })
    };
    blame(&|joint| {
        let miss = length(places[joint] - reflected(places[partners.get(joint)], normal));
        // An unpaired prop, such as a scabbard, may be off the plane, as long as there are pairs to
        // confirm the plane. But two unpaired joints that mirror each other are a pair that the
        // caller forgot.
        let is_prop = || has_pairs && !leads_to_pair[joint] && !has_twin(joint);
        miss > ASYMMETRY * reach && !is_prop()
    })?;
    Ok(is_one_sided)
}
