//! Sorting joints so that each comes after its parent.

use crate::types::{try_collect, try_filled};
use crate::{ErrorKind, Result};
use alloc::vec::Vec;

/// The values of `new_of_old` for a joint that has no new index yet: before it is visited, and
/// while its ancestors are being collected.
const UNSEEN: usize = usize::MAX;
const WAITING: usize = usize::MAX - 1;

/// An order of joints that a [`Skeleton`](super::Skeleton) accepts, with the mappings between it
/// and the original order.
///
/// ```
/// use quatkern::skeleton::JointOrder;
/// let order = JointOrder::parents_first(&[Some(1), Some(2), None])?;
/// assert_eq!(order.parents, [None, Some(0), Some(1)]);
/// assert_eq!(order.old_of_new, [2, 1, 0]);
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JointOrder {
    /// The parent of each sorted joint, as a new index.
    pub parents: Vec<Option<usize>>,
    /// The original index of each sorted joint. Use it to reorder names and the rest pose.
    pub old_of_new: Vec<usize>,
    /// The new index of each original joint. Use it to remap the joint indices of tracks and skins.
    pub new_of_old: Vec<usize>,
}

impl JointOrder {
    /// Sorts the joints of a hierarchy, which may have several roots, so that each comes after its
    /// parent. It takes linear time. A joint moves only to get ahead of a descendant, so an order
    /// that is already parent-first stays as it is.
    ///
    /// An error names a joint whose parent is out of range, or that is part of a cycle.
    pub fn parents_first(parents: &[Option<usize>]) -> Result<Self> {
        Self::sort(parents.len(), &|joint| parents[joint])
    }

    pub(crate) fn sort(joints: usize, parent_of: &dyn Fn(usize) -> Option<usize>) -> Result<Self> {
        let (mut old_of_new, mut new_of_old) =
            (try_filled(0, joints)?, try_filled(UNSEEN, joints)?);
        let mut placed = 0;
        for joint in 0..joints {
            // Collect the joint and its unplaced ancestors, going up. Reversed, they are in order.
            let (mut end, mut next) = (placed, Some(joint));
            while let Some(own) = next.filter(|&own| new_of_old[own] >= WAITING) {
                next = parent_of(own);
                if new_of_old[own] == WAITING {
                    return Err(ErrorKind::ParentCycle.at(own));
                } else if next.is_some_and(|parent| parent >= joints) {
                    return Err(ErrorKind::ParentOutOfRange.at(own));
                }
                (old_of_new[end], new_of_old[own]) = (own, WAITING);
                end += 1;
            }
            old_of_new[placed..end].reverse();
            (placed..end).for_each(|new| new_of_old[old_of_new[new]] = new);
            placed = end;
        }
        Self::gathering(old_of_new, parent_of)
    }

    /// The order that puts the joint `old_of_new[new]` at the index `new`.
    pub(super) fn gathering(
        old_of_new: Vec<usize>,
        parent_of: &dyn Fn(usize) -> Option<usize>,
    ) -> Result<Self> {
        let mut new_of_old = try_filled(0, old_of_new.len())?;
        old_of_new.iter().enumerate().for_each(|(new, &old)| new_of_old[old] = new);
        let new_parent = |&old: &usize| parent_of(old).map(|parent| new_of_old[parent]);
        Ok(Self {
            parents: try_collect(old_of_new.iter().map(new_parent))?,
            old_of_new,
            new_of_old,
        })
    }
}
