//! Splits the characters of a frame into batches, and applies their levels of detail.

use super::AnimateOptions;
use super::arguments::Arguments;
use crate::animation::pose::block_count;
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
    /// Whether characters of different levels of detail may share a batch.
    mixes_details: bool,
    options: &'a AnimateOptions<'a>,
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
        // IK and model transforms have a character in each lane, so they need eight, however
        // many joints those have. Otherwise a few poses stay in cache better.
        let fills_lanes = options.has_ik() || out.model.is_some();
        Self {
            remaining: characters,
            size: if in_doubles {
                1
            } else if fills_lanes {
                BLOCK
            } else {
                BLOCK / 2
            },
            mixes_details: fills_lanes,
            options,
            skeleton_joints,
            least_joints: if out.has_palette() { skeleton_joints } else { for_ik },
        }
    }

    /// Whether a batch may hold fewer joints than the skeleton has.
    #[inline(always)]
    pub fn may_leave_out_joints(&self) -> bool {
        self.options.joint_counts.is_some() && self.least_joints < self.skeleton_joints
    }

    /// The next batch, which keeps its joint counts in `counts`.
    #[inline(always)]
    pub fn next<'c>(&mut self, counts: &'c mut [usize; BLOCK]) -> Option<Batch<'c>> {
        if self.remaining.is_empty() {
            return None;
        }
        let (first, all) = (self.remaining.start, self.skeleton_joints);
        let (mut len, mut joints) = (0, self.least_joints);
        while len < self.size.min(self.remaining.end - first).min(BLOCK) {
            let count = self.options.animated_joints(first + len, all);
            if len > 0 && !self.mixes_details && count.max(self.least_joints) != joints {
                break;
            }
            (counts[len], joints, len) = (count, joints.max(count), len + 1);
        }
        let animated = &counts[..len];
        self.remaining.start += animated.len();
        Some(Batch { first, animated, joints })
    }
}
