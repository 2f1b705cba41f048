//! Parents and a rest pose, checked once.

use super::signature::Identity;
use crate::animation::pose::{self, PoseBlocks, check_joint_count};
use crate::types::{Transform, sort_by, try_filled};
use crate::view::{Block, Transforms};
use crate::{Error, ErrorKind, Result};
use alloc::vec::Vec;
use core::fmt;

/// A joint and its parent.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub joint: u16,
    /// One more than the parent, so that 0 is the character's root transform.
    pub parent_slot: u16,
}

/// Where a joint and its descendants lie in depth-first order.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u16,
    len: u16,
}

/// The parent and the rest transform of each joint. It is immutable, so threads can share it.
///
/// ```
/// use quatkern::skeleton::{Skeleton, Transform};
/// use quatkern::{Quat, Vec3};
/// let bone = Transform::new(Quat::IDENTITY, Vec3::new(0.0, -0.4, 0.0));
/// let leg = Skeleton::new(&[None, Some(0), Some(1)], &[Transform::IDENTITY, bone, bone])?;
/// assert_eq!((leg.joint_count(), leg.parent(2)), (3, Some(1)));
/// # Ok::<(), quatkern::Error>(())
/// ```
#[derive(Clone)]
pub struct Skeleton {
    /// For each joint, its parent plus one, or 0 for a root.
    parent_slots: Vec<u16>,
    /// The links with shallow joints first, so that a product seldom waits for the one before it.
    by_depth: Vec<Link>,
    depth_first: Vec<u16>,
    spans: Vec<Span>,
    rest: Vec<Block>,
    pub(crate) identity: Identity,
}

impl Skeleton {
    /// The most joints that a skeleton or a clip can have.
    pub const MAX_JOINTS: usize = 32_768;

    /// Builds a skeleton. Each parent comes before its children, and there may be several roots.
    /// [`JointOrder`](super::JointOrder) sorts joints that come in another order.
    /// `rest` is relative to the parents; its rotations are normalised.
    ///
    /// An error names the joint whose parent is out of range, comes after it or closes a cycle,
    /// or whose rest transform is not finite.
    pub fn new<'a>(parents: &[Option<usize>], rest: impl Into<Transforms<'a>>) -> Result<Self> {
        Self::build(parents.len(), &|joint| parents[joint], rest.into())
    }

    pub(crate) fn build(
        joints: usize,
        parent_of: &dyn Fn(usize) -> Option<usize>,
        rest: Transforms<'_>,
    ) -> Result<Self> {
        check_joint_count(joints, Skeleton::MAX_JOINTS)?;
        let mut parent_slots = try_filled(0, joints)?;
        for (joint, slot) in parent_slots.iter_mut().enumerate() {
            *slot = match parent_of(joint) {
                None => 0,
                Some(parent) if parent < joint => parent as u16 + 1,
                Some(parent) => return Err(misplaced(joint, parent, joints, parent_of).at(joint)),
            };
        }
        let spans = spans(&parent_slots)?;
        let mut depth_first = try_filled(0, joints)?;
        for (joint, span) in spans.iter().enumerate() {
            depth_first[usize::from(span.start)] = joint as u16;
        }
        rest.expect_len(joints).map_err(Error::of_joints)?;
        let (by_depth, rest) =
            (by_depth(&parent_slots)?, pose::checked_copy(joints, &|joint| rest.get(joint))?);
        let identity = Identity::of(&parent_slots, PoseBlocks::new(&rest));
        Ok(Self { parent_slots, by_depth, depth_first, spans, rest, identity })
    }

    /// The number of joints, which is at least 1.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.parent_slots.len()
    }

    /// The parent of a joint. It is `None` for a root, and for a joint that the skeleton does not
    /// have.
    #[inline]
    pub fn parent(&self, joint: usize) -> Option<usize> {
        usize::from(*self.parent_slots.get(joint)?).checked_sub(1)
    }

    /// The rest pose, relative to the parents.
    pub fn rest(&self) -> Transforms<'_> {
        let view = PoseBlocks::new(&self.rest).view(self.joint_count());
        view.unwrap_or((&Transform::IDENTITY).into())
    }

    #[inline]
    pub(crate) fn rest_blocks(&self) -> &[Block] {
        &self.rest
    }

    /// Every joint, each after its parent.
    #[inline]
    pub(crate) fn links(&self) -> &[Link] {
        &self.by_depth
    }

    /// Every joint, each followed by all of its descendants.
    #[cfg(feature = "cook")]
    pub(crate) fn depth_first(&self) -> &[u16] {
        &self.depth_first
    }

    /// Whether `joint` is `top` or a descendant of it. Both must exist.
    #[inline]
    pub(crate) fn is_within(&self, joint: usize, top: usize) -> bool {
        let Span { start, len } = self.spans[top];
        self.spans[joint].start.wrapping_sub(start) < len
    }

    /// The joints from a root down to `joint`, which must exist and is the last.
    #[inline]
    pub(crate) fn path_to(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        let (mut next, end) = (0, usize::from(self.spans[joint].start));
        core::iter::from_fn(
            #[inline(always)]
            move || {
                while next <= end {
                    let candidate = usize::from(self.depth_first[next]);
                    let len = usize::from(self.spans[candidate].len);
                    if end < next + len {
                        next += 1;
                        return Some(candidate);
                    }
                    next += len;
                }
                None
            },
        )
    }
}

/// The error for a `parent` that does not come before its `joint`.
fn misplaced(
    joint: usize,
    parent: usize,
    joints: usize,
    parent_of: &dyn Fn(usize) -> Option<usize>,
) -> ErrorKind {
    if parent >= joints {
        return ErrorKind::ParentOutOfRange;
    }
    let ancestors = core::iter::successors(Some(parent), |&j| parent_of(j).filter(|&p| p < joints));
    if ancestors.take(joints).any(|ancestor| ancestor == joint) {
        ErrorKind::ParentCycle
    } else {
        ErrorKind::ParentAfterChild
    }
}

/// The place of each joint's subtree in depth-first order. A backward pass counts the joints of
/// each subtree, and a forward pass gives each child the next free range within its parent's.
fn spans(parent_slots: &[u16]) -> Result<Vec<Span>> {
    let mut spans = try_filled(Span { start: 0, len: 1 }, parent_slots.len())?;
    for (joint, &slot) in parent_slots.iter().enumerate().rev() {
        if let Some(parent) = usize::from(slot).checked_sub(1) {
            spans[parent].len += spans[joint].len;
        }
    }
    let mut next_child = try_filled(0u16, parent_slots.len() + 1)?;
    for (joint, &slot) in parent_slots.iter().enumerate() {
        spans[joint].start = next_child[usize::from(slot)];
        next_child[usize::from(slot)] += spans[joint].len;
        next_child[joint + 1] = spans[joint].start + 1;
    }
    Ok(spans)
}

fn by_depth(parent_slots: &[u16]) -> Result<Vec<Link>> {
    let mut depths = try_filled(0u16, parent_slots.len() + 1)?;
    let mut links = try_filled(Link::default(), parent_slots.len())?;
    for (joint, &parent_slot) in parent_slots.iter().enumerate() {
        depths[joint + 1] = depths[usize::from(parent_slot)] + 1;
        links[joint] = Link { joint: joint as u16, parent_slot };
    }
    let depth = |link: &Link| depths[usize::from(link.joint) + 1];
    sort_by(&mut links, |a, b| depth(a).cmp(&depth(b)))?;
    Ok(links)
}

impl fmt::Debug for Skeleton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skeleton").field("joints", &self.joint_count()).finish_non_exhaustive()
    }
}

// The C header takes the number from the public constant, so it is spelled out there.
const _: () = assert!(Skeleton::MAX_JOINTS == pose::MAX_JOINTS);
