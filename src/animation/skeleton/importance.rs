//! Ordering joints for level of detail.
//!
//! A joint's importance estimates how much of the picture changes if it is left at rest: how far
//! the body that hangs from it reaches, times the fraction of the body's girth that it carries. That
//! fraction is divided wherever the hierarchy branches. It is what puts a short head or foot ahead
//! of a long finger, which is only one of five.

use super::JointOrder;
use crate::animation::pose::{MAX_JOINTS, check_joint_count};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::types::{sorted_indices, try_collect, try_filled};
use crate::view::Transforms;
use crate::{Error, ErrorKind, Result};
use alloc::vec::Vec;

impl JointOrder {
    /// Sorts joints for level of detail, so that the first joints are those that move the most of
    /// the body, and each parent still comes before its children. On a humanoid, the spine, the
    /// limbs and the head come before the fingers and the face. Names play no part.
    ///
    /// `rest` is the rest pose relative to the parents, in the given order. `skin_reach`, if there
    /// is a mesh, has for each joint the distance in model space to the furthest vertex that it
    /// moves, or 0 if it moves none. Without it, a joint with no children is taken to reach as far
    /// as the bone that leads to it.
    ///
    /// An error names a joint whose parent is out of range, that is part of a cycle, or whose
    /// translation, scale or reach is not finite.
    pub fn by_importance<'a>(
        parents: &[Option<usize>],
        rest: impl Into<Transforms<'a>>,
        skin_reach: Option<&[f32]>,
    ) -> Result<Self> {
        Self::sort_by_importance(parents.len(), &|joint| parents[joint], rest.into(), skin_reach)
    }

    pub(crate) fn sort_by_importance(
        joints: usize,
        parent_of: &dyn Fn(usize) -> Option<usize>,
        rest: Transforms<'_>,
        skin_reach: Option<&[f32]>,
    ) -> Result<Self> {
        check_joint_count(joints, MAX_JOINTS)?;
        rest.expect_len(joints).map_err(Error::of_joints)?;
        if let Some(reach) = skin_reach {
            ErrorKind::JointCountMismatch.unless_equal(joints, reach.len())?;
            if let Some(joint) = reach.iter().position(|reach| !reach.is_finite()) {
                return Err(ErrorKind::NonFinite.at(joint));
            }
        }
        let tree = Self::sort(joints, parent_of)?;
        let importance = importance(&tree, &bone_lengths(&tree, &rest)?, skin_reach)?;
        // The sort is stable and no child is more important than its parent, so parents stay first.
        let ranked = sorted_indices(joints, &|a, b| importance[b].total_cmp(&importance[a]))?;
        Self::gathering(try_collect(ranked.iter().map(|&own| tree.old_of_new[own]))?, parent_of)
    }
}

/// The distance in model space from each joint of `tree` to its parent, or 0 for a root.
fn bone_lengths(tree: &JointOrder, rest: &Transforms<'_>) -> Result<Vec<f64>> {
    let joints = tree.parents.len();
    let (mut scales, mut bones) = (try_filled([1.0; 3], joints)?, try_filled(0.0, joints)?);
    for (joint, &given) in tree.old_of_new.iter().enumerate() {
        let own = rest.get(given).unwrap_or_default();
        let above = tree.parents[joint].map_or([1.0; 3], |parent| scales[parent]);
        let scaled = |v: [f32; 3]| [0, 1, 2].map(|axis| above[axis] * f64::from(v[axis]));
        let length = scaled(own.translation.to_array()).iter().map(|x| x * x).sum::<f64>().sqrt();
        scales[joint] = scaled(own.scale.to_array());
        if !(length.is_finite() && scales[joint].iter().all(|scale| scale.is_finite())) {
            return Err(ErrorKind::NonFinite.at(given));
        }
        bones[joint] = tree.parents[joint].map_or(0.0, |_| length);
    }
    Ok(bones)
}

/// The branches that leave a joint, each measured from that joint to the branch's far end.
#[derive(Clone, Copy, Default)]
struct Branches {
    count: usize,
    longest: f64,
    total: f64,
}

impl Branches {
    /// The fraction of the joint's girth that each branch carries. It is 1/n for n branches of one
    /// length, and short helpers such as twist joints hardly lower it.
    fn share(self) -> f64 {
        if self.total > 0.0 { self.longest / self.total } else { 1.0 }
    }
}

fn importance(tree: &JointOrder, bones: &[f64], skin_reach: Option<&[f32]>) -> Result<Vec<f64>> {
    let joints = bones.len();
    let (mut branches, mut reach) =
        (try_filled(Branches::default(), joints)?, try_filled(0.0, joints)?);
    for joint in (0..joints).rev() {
        let own = match skin_reach {
            Some(given) => f64::from(given[tree.old_of_new[joint]]),
            None if branches[joint].count == 0 => bones[joint],
            None => 0.0,
        };
        reach[joint] = own.max(branches[joint].longest);
        // A branch that moves nothing, such as an end marker or a camera, adds nothing.
        if let Some(parent) = tree.parents[joint].filter(|_| reach[joint] > 0.0) {
            let (length, all) = (bones[joint] + reach[joint], &mut branches[parent]);
            *all = Branches {
                count: all.count + 1,
                longest: all.longest.max(length),
                total: all.total + length,
            };
        }
    }
    let mut girth = try_filled(1.0, joints)?;
    for joint in 0..joints {
        if let Some(parent) = tree.parents[joint] {
            girth[joint] = girth[parent] * branches[parent].share();
        }
    }
    // Adding 0 turns a reach of -0 into +0, which `total_cmp` would otherwise tell apart.
    try_collect((0..joints).map(|joint| reach[joint] * girth[joint] + 0.0))
}
