//! Splits the characters of a frame into batches, and applies their levels of detail.

use super::arguments::Arguments;
use crate::animation::pose::block_count;
use crate::animation::view::Indices;
use crate::simd::BLOCK;
use core::ops::Range;

/// Up to eight consecutive characters that go through the stages together.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The index of the first character.
    pub first: usize,
    /// For each character, how many of the first joints are animated and written.
    pub animated: &'a [usize],
    /// How many joints every pose of the batch holds. Those that are not animated are at rest.
    pub joints: usize,
}

impl Batch<'_> {
    /// The number of blocks in each pose.
    #[inline(always)]
    pub fn pose_len(self) -> usize {
        block_count(self.joints)
    }
}

pub struct Batches<'a> {
    remaining: Range<usize>,
    /// The most characters in a batch.
    size: usize,
    joint_counts: Option<&'a Indices<'a>>,
    skeleton_joints: usize,
    /// How many joints a pose must hold at any level of detail, for IK and for palettes.
    least_joints: usize,
}

impl<'a> Batches<'a> {
    /// If any character is `in_doubles`, each batch is one character.
    #[inline(always)]
    pub fn new(arguments: Arguments<'a>, characters: Range<usize>, in_doubles: bool) -> Self {
        let Arguments { out, skeleton, options, .. } = arguments;
        let skeleton_joints = skeleton.joint_count();
        let for_legs = options.legs.as_ref().map_or(0, |legs| legs.joints_needed());
        let for_limbs =
            options.limbs.iter().fold(for_legs, |least, limb| least.max(limb.joints[2] + 1));
        let for_ik = options.aims.iter().fold(for_limbs, |least, aim| least.max(aim.tip() + 1));
        // IK and model transforms have a character in each lane, so only they gain from eight.
        let fills_lanes = options.has_ik() || out.model.is_some();
        Self {
            remaining: characters,
            size: if fills_lanes && !in_doubles { BLOCK } else { 1 },
            joint_counts: options.joint_counts.as_ref(),
            skeleton_joints,
            least_joints: if out.has_palette() { skeleton_joints } else { for_ik },
        }
    }

    /// Whether a batch may hold fewer joints than the skeleton has.
    #[inline(always)]
    pub fn may_leave_out_joints(&self) -> bool {
        self.joint_counts.is_some() && self.least_joints < self.skeleton_joints
    }

    /// The next batch, which keeps its joint counts in `counts`.
    #[inline(always)]
    pub fn next<'c>(&mut self, counts: &'c mut [usize; BLOCK]) -> Option<Batch<'c>> {
        if self.remaining.is_empty() {
            return None;
        }
        let (first, all) = (self.remaining.start, self.skeleton_joints);
        let animated = &mut counts[..self.size.min(self.remaining.end - first)];
        let mut joints = self.least_joints;
        for (slot, count) in animated.iter_mut().enumerate() {
            *count = self.joint_counts.map_or(all, |counts| counts.get(first + slot).min(all));
            joints = joints.max(*count);
        }
        self.remaining.start += animated.len();
        Some(Batch { first, animated, joints })
    }
}
