//! The layout in which poses are worked on. A *group* is 8 joints, and a *block* is one float of
//! each. A pose is a slice of blocks: the rotations of every group, then their translations, and
//! then their scales.

use crate::animation::kernel::Placement;
use crate::animation::run::{Step, poses};
use crate::animation::view::{BlockRows, Poses, PosesMut};
use crate::simd::{BLOCK, Flat, FloatLanes, Isa, Moves};
use crate::types::{Transform, try_filled};
use crate::view::{Block, Components, Transforms};
use crate::{ErrorKind, Quat, Result, Vec3, View};
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;

/// Blocks per group of 8 joints.
pub const GROUP_BLOCKS: usize = 10;

/// The number of blocks in a pose of this many joints.
#[inline]
pub const fn block_count(joints: usize) -> usize {
    joints.div_ceil(BLOCK) * GROUP_BLOCKS
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Rotation,
    Translation,
    Scale,
}

impl Channel {
    pub const ALL: [Self; 3] = [Self::Rotation, Self::Translation, Self::Scale];

    /// The number of blocks that one group of joints has for this channel.
    #[inline(always)]
    pub fn width(self) -> usize {
        if self == Self::Rotation { 4 } else { 3 }
    }

    /// The blocks of this channel for one `group`, in a pose of `groups` groups.
    #[inline(always)]
    pub fn blocks(self, group: usize, groups: usize) -> Range<usize> {
        let start = [0, 4, 7][self as usize] * groups + group * self.width();
        start..start + self.width()
    }
}

/// Sets every scale of a pose to 1. Most motion has no other scales, so the stages of a frame leave
/// them out until one needs them.
#[inline]
pub fn fill_unit_scales(pose: &mut [Block]) {
    for group in PoseBlocksMut::new(pose).scales {
        *group = [Block::ONE; 3];
    }
}

/// A pose in blocks to read.
#[derive(Clone, Copy)]
pub struct PoseBlocks<'a> {
    pub rotations: &'a [[Block; 4]],
    pub translations: &'a [[Block; 3]],
    pub scales: &'a [[Block; 3]],
}

/// A pose in blocks to write.
pub struct PoseBlocksMut<'a> {
    pub rotations: &'a mut [[Block; 4]],
    pub translations: &'a mut [[Block; 3]],
    pub scales: &'a mut [[Block; 3]],
}

impl<'a> PoseBlocks<'a> {
    #[inline(always)]
    pub fn new(blocks: &'a [Block]) -> Self {
        Self::of_groups(blocks, blocks.len() / GROUP_BLOCKS)
    }

    /// The pose of `groups` groups at the start of `blocks`.
    #[inline(always)]
    pub fn of_groups(blocks: &'a [Block], groups: usize) -> Self {
        let (rotations, [translations, scales]) = poses::channels(blocks, groups);
        Self { rotations, translations, scales }
    }

    #[inline(always)]
    pub fn groups(self) -> usize {
        self.rotations.len()
    }

    #[inline(always)]
    pub fn load<L: FloatLanes>(self, group: usize, lane: usize) -> Placement<L> {
        Placement {
            rotation: Block::load::<Quat, L>(&self.rotations[group], lane),
            translation: Block::load::<Vec3, L>(&self.translations[group], lane),
            scale: Block::load::<Vec3, L>(&self.scales[group], lane),
        }
    }

    #[inline(always)]
    pub fn at<L: Moves>(self, step: Step<L>) -> Placement<L> {
        Placement {
            rotation: step.rotation(self.rotations),
            translation: step.vector(self.translations),
            scale: step.vector(self.scales),
        }
    }

    #[inline(always)]
    pub fn get(self, joint: usize) -> Transform {
        Transform::from_first(self.load::<f32>(joint / BLOCK, joint % BLOCK))
    }

    /// A view of the first `joints` joints.
    pub fn view(self, joints: usize) -> Result<Transforms<'a>> {
        let all = Transforms {
            rotations: View::of_blocks(self.rotations.flat()),
            translations: View::of_blocks(self.translations.flat()),
            scales: View::of_blocks(self.scales.flat()),
        };
        all.slice(0, joints)
    }

    /// Writes the first `joints` joints to a row of `out`.
    pub fn write_first(self, isa: Isa, out: &PosesMut<'_>, row: usize, joints: usize) {
        poses::store(isa, out, (row, joints), self.rotations, [self.translations, self.scales]);
    }
}

impl<'a> PoseBlocksMut<'a> {
    #[inline(always)]
    pub fn new(blocks: &'a mut [Block]) -> Self {
        Self::of_groups(blocks, blocks.len() / GROUP_BLOCKS)
    }

    /// The pose of `groups` groups at the start of `blocks`.
    #[inline(always)]
    pub fn of_groups(blocks: &'a mut [Block], groups: usize) -> Self {
        let (rotations, [translations, scales]) = poses::channels_mut(blocks, groups);
        Self { rotations, translations, scales }
    }

    #[inline(always)]
    pub fn read(&self) -> PoseBlocks<'_> {
        PoseBlocks {
            rotations: self.rotations,
            translations: self.translations,
            scales: self.scales,
        }
    }

    #[inline(always)]
    pub fn store<L: FloatLanes>(&mut self, group: usize, lane: usize, value: Placement<L>) {
        Block::store::<Quat, L>(&mut self.rotations[group], lane, value.rotation);
        Block::store::<Vec3, L>(&mut self.translations[group], lane, value.translation);
        Block::store::<Vec3, L>(&mut self.scales[group], lane, value.scale);
    }

    #[inline(always)]
    pub fn store_step<L: Moves>(&mut self, step: Step<L>, value: Placement<L>) {
        step.store(self.rotations, value.rotation.to_array());
        step.store(self.translations, value.translation.to_array());
        step.store(self.scales, value.scale.to_array());
    }

    #[inline(always)]
    pub fn set(&mut self, joint: usize, value: Transform) {
        self.store::<f32>(joint / BLOCK, joint % BLOCK, value.broadcast());
    }

    /// Fills this pose from the leading groups of another, which may be longer.
    #[inline]
    pub fn copy_from(&mut self, other: PoseBlocks<'_>) {
        for group in 0..self.rotations.len() {
            self.rotations[group] = other.rotations[group];
            self.translations[group] = other.translations[group];
            self.scales[group] = other.scales[group];
        }
    }

    pub fn read_from(&mut self, isa: Isa, from: &Poses<'_>, row: usize) {
        poses::load(isa, from, row, self.rotations, [self.translations, self.scales]);
    }
}

/// Where the rotations, translations and scales lie in `rows` consecutive poses in blocks.
#[inline]
pub(super) fn channel_rows(rows: usize, joints: usize) -> [BlockRows; 3] {
    let (row_len, groups) = (block_count(joints), joints.div_ceil(BLOCK));
    let of = |channel: Channel| BlockRows {
        rows,
        columns: joints,
        row_len,
        skip: channel.blocks(0, groups).start,
    };
    [of(Channel::Rotation), of(Channel::Translation), of(Channel::Scale)]
}

/// A view of consecutive poses in blocks, with a row for each.
pub fn poses_over(blocks: &mut [Block], joints: usize) -> PosesMut<'_> {
    first_poses_over(blocks.len() / block_count(joints), blocks, joints)
}

/// A view of the first `rows` poses in `blocks`. Unlike [`poses_over`], it allows poses of no
/// joints.
pub(super) fn first_poses_over(rows: usize, blocks: &mut [Block], joints: usize) -> PosesMut<'_> {
    let cells = Cell::from_mut(blocks).as_slice_of_cells();
    let [rotations, translations, scales] = channel_rows(rows, joints);
    PosesMut {
        rotations: rotations.grid_mut(cells),
        translations: translations.grid_mut(cells),
        scales: Some(scales.grid_mut(cells)),
    }
}

/// Normalises `q`. A quaternion that is already of unit length, within rounding, keeps its bits.
/// So does every result, which lets a rest pose be stored and built again without changing.
pub fn unit(q: Quat) -> Quat {
    // A rare normalisation rounds to just outside the allowance, and a second mends it.
    normalized_if_needed(normalized_if_needed(q))
}

#[inline]
fn normalized_if_needed(q: Quat) -> Quat {
    let lanes = q.broadcast::<f32>();
    if (lanes.dot(lanes) - 1.0).abs() <= 3e-7 { q } else { Quat::from_first(lanes.normalize()) }
}

pub(super) fn is_finite(Transform { rotation, translation, scale }: Transform) -> bool {
    rotation.all_finite() && translation.all_finite() && scale.all_finite()
}

/// A copy of a pose in blocks, with unit rotations. An error names a joint that is not finite.
pub fn checked_copy(
    joints: usize,
    pose: &dyn Fn(usize) -> Option<Transform>,
) -> Result<Vec<Block>> {
    let mut blocks = try_filled(Block::ZERO, block_count(joints))?;
    let mut copy = PoseBlocksMut::new(&mut blocks);
    for joint in 0..joints.next_multiple_of(BLOCK) {
        let value = if joint < joints { pose(joint) } else { Some(Transform::IDENTITY) };
        let value =
            value.filter(|&value| is_finite(value)).ok_or(ErrorKind::NonFinite.at(joint))?;
        copy.set(joint, Transform { rotation: unit(value.rotation), ..value });
    }
    Ok(blocks)
}
