//! Poses of fewer joints than their skeleton has.

use super::{Channel, GROUP_BLOCKS, PoseBlocks, PoseBlocksMut};
use crate::simd::BLOCK;
use crate::view::Block;

/// `pose` starts with a shorter pose of `joints` joints. This moves that pose's channels to their
/// places in the whole slice, and fills the later joints from `rest`.
pub fn extend_at_rest(pose: &mut [Block], joints: usize, rest: PoseBlocks<'_>) {
    let (own, groups) = (joints.div_ceil(BLOCK), pose.len() / GROUP_BLOCKS);
    for channel in [Channel::Scale, Channel::Translation] {
        let from = channel.blocks(0, own).start;
        pose.copy_within(from..from + 3 * own, channel.blocks(0, groups).start);
    }
    let mut pose = PoseBlocksMut::new(pose);
    for joint in joints..own * BLOCK {
        pose.set(joint, rest.get(joint));
    }
    pose.rotations[own..].copy_from_slice(&rest.rotations[own..groups]);
    pose.translations[own..].copy_from_slice(&rest.translations[own..groups]);
    pose.scales[own..].copy_from_slice(&rest.scales[own..groups]);
}
