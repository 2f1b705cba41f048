//! Whether a clip holds poses or differences, which decides the layers that can play it.
//!
//! An additive layer takes a clip's keys as differences. Two things would add the rest pose twice:
//!
//! - A channel without keys, which a clip fills from the rest pose. The clip records which channels
//!   have keys, and an additive layer leaves the others out.
//! - Keys that are poses. Where a channel is the identity at rest, its pose is also its difference,
//!   so either reading is right. Elsewhere the clip is refused, unless it was built as `additive`.
//!
//! A clip that takes nothing from a rest pose, such as one from frames, could hold either. It is
//! taken to hold poses if it has the bones of the skeleton that it is played on.

use super::bytes::Bytes;
use crate::animation::pose::{Channel, GROUP_BLOCKS, PoseBlocks};
use crate::animation::skeleton::Skeleton;
use crate::simd::BLOCK;
use crate::types::{Transform, try_filled};
use crate::view::{Block, Components};
use crate::{ErrorKind, Result, Vec3};
use core::ops::Range;

/// The values of the first byte of a cooked clip's content section.
pub const POSES: u8 = 0;
pub const DIFFERENCES: u8 = 1;
pub const KEYS_OVER_REST: u8 = 2;

/// How far each component of a rest pose may be from the identity's, since exporters leave noise.
const NEAR_IDENTITY: f32 = 1e-6;
/// A clip's bone counts as the skeleton's if they differ by at most this share of its length.
const SAME_BONE: f32 = 1e-3;

#[derive(Clone)]
pub enum Content {
    /// The clip could hold poses or differences. To tell which on a given skeleton, this keeps two
    /// bones: the last two joints whose first translation is not zero, with those translations.
    Unstated(Option<[(usize, Vec3); 2]>),
    Poses,
    Differences,
    /// Poses whose keyed channels are differences too. Each group of joints has a byte for each
    /// channel, with a bit set for each joint that has keys.
    KeysOverRest(Bytes),
}

fn mask_len(joints: usize) -> usize {
    joints.div_ceil(BLOCK) * Channel::ALL.len()
}

fn mask_byte(joint: usize, channel: Channel) -> usize {
    joint / BLOCK * Channel::ALL.len() + channel as usize
}

/// Whether one channel of a transform is the identity, give or take an exporter's noise.
pub fn is_identity(
    Transform { rotation, translation, scale }: &Transform,
    channel: Channel,
) -> bool {
    let (floats, identity) = match channel {
        Channel::Rotation => (&rotation.floats()[..3], 0.0),
        Channel::Translation => (translation.floats(), 0.0),
        Channel::Scale => (scale.floats(), 1.0),
    };
    floats.iter().all(|float| (float - identity).abs() <= NEAR_IDENTITY)
}

impl Content {
    /// The content of a clip that takes nothing from a rest pose, given its pose at the start.
    pub fn unstated(start: PoseBlocks<'_>, joints: usize) -> Self {
        let all = (0..joints).map(|joint| (joint, start.get(joint)));
        let mut bones = (all.rev())
            .filter(|(_, local)| !is_identity(local, Channel::Translation))
            .map(|(joint, local)| (joint, local.translation));
        Self::Unstated(bones.next().zip(bones.next()).map(Into::into))
    }

    /// The content of a clip that takes all but the `keyed` channels from the skeleton's rest pose.
    /// It is `None` if all that the clip takes is the identity, since the rest pose then tells
    /// nothing.
    pub fn over_rest(
        skeleton: &Skeleton,
        keyed: &mut dyn Iterator<Item = (usize, Channel)>,
        has_root_motion: bool,
    ) -> Result<Option<Self>> {
        let mut masks = try_filled(0u8, mask_len(skeleton.joint_count()))?;
        keyed.for_each(|(joint, channel)| masks[mask_byte(joint, channel)] |= 1 << (joint % BLOCK));
        let (mut borrows_rest, mut is_ambiguous) = (false, has_root_motion);
        for joint in 0..skeleton.joint_count() {
            let rest = PoseBlocks::new(skeleton.rest_blocks()).get(joint);
            for channel in Channel::ALL.into_iter().filter(|&own| !is_identity(&rest, own)) {
                match masks[mask_byte(joint, channel)] >> (joint % BLOCK) & 1 {
                    0 => borrows_rest = true,
                    _ => is_ambiguous = true,
                }
            }
        }
        match (borrows_rest, is_ambiguous) {
            (false, _) => Ok(None),
            (true, true) => Ok(Some(Self::Poses)),
            (true, false) => Ok(Some(Self::KeysOverRest(masks.into()))),
        }
    }

    /// Whether the keys are poses of this skeleton, and not differences. The skeleton must have the
    /// clip's number of joints.
    #[inline]
    pub fn is_poses_of(&self, skeleton: &Skeleton) -> bool {
        let is_bone = |&(joint, own): &(usize, Vec3)| {
            let rest = PoseBlocks::new(skeleton.rest_blocks()).get(joint).translation;
            let (rest, miss) = (rest.broadcast::<f32>(), own.broadcast::<f32>() - rest.broadcast());
            miss.dot(miss) <= SAME_BONE * SAME_BONE * rest.dot(rest)
        };
        match self {
            Self::Unstated(bones) => bones.is_some_and(|bones| bones.iter().all(is_bone)),
            Self::Poses => true,
            Self::Differences | Self::KeysOverRest(_) => false,
        }
    }

    #[inline(always)]
    pub fn is_differences(&self) -> bool {
        matches!(self, Self::Differences)
    }

    /// Makes a sampled pose a difference, by putting the identity in each channel without keys.
    /// The pose may have fewer groups than the clip.
    #[inline(never)]
    pub fn leave_out_rest(&self, pose: &mut [Block]) {
        let Self::KeysOverRest(masks) = self else { return };
        let groups = pose.len() / GROUP_BLOCKS;
        for (group, masks) in masks.as_chunks::<3>().0.iter().take(groups).enumerate() {
            for (channel, &keyed) in Channel::ALL.into_iter().zip(masks) {
                for (component, block) in pose[channel.blocks(group, groups)].iter_mut().enumerate()
                {
                    let identity = f32::from(channel == Channel::Scale || component == 3);
                    for lane in 0..BLOCK {
                        block.0[lane] =
                            if keyed & 1 << lane == 0 { identity } else { block.0[lane] };
                    }
                }
            }
        }
    }

    /// Checks and reads the content section of a cooked clip's file.
    pub fn read(file: &Bytes, section: Range<usize>, joints: usize) -> Result<Self> {
        match file.get(section.clone()).ok_or(ErrorKind::Damaged)? {
            [] => Ok(Self::Unstated(None)),
            [POSES] => Ok(Self::Poses),
            [DIFFERENCES] => Ok(Self::Differences),
            [KEYS_OVER_REST, masks @ ..] if masks.len() == mask_len(joints) => {
                file.part(section.start + 1..section.end).map(Self::KeysOverRest)
            }
            _ => Err(ErrorKind::Damaged.into()),
        }
    }

    /// The bytes of heap memory that the content owns.
    pub fn size(&self) -> usize {
        if let Self::KeysOverRest(masks) = self { masks.owned_len() } else { 0 }
    }
}
