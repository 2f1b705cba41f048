//! The layout of one character's transition state, in the caller's floats.
//!
//! The first block is a header. Its first two floats count the leading groups of joints that have
//! offsets in their translations, and in their scales; later groups are neither written nor read.
//! Its third float is the [`OvershootLimit`] of the translations. Then come the offsets of every
//! group's rotations, then those of the translations, and then those of the scales.

use crate::animation::kernel::transition::{MOST_GROWTH, Offset, OvershootLimit};
use crate::animation::pose::{Channel, MAX_JOINTS};
use crate::animation::run::PackedRow;
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, Flat, FloatLanes, Isa};
use crate::view::Block;
use crate::{ErrorKind, Grid, GridMut, Result};

const OFFSET_BLOCKS: usize = 6;

/// The offsets of one channel of a group of joints: three blocks for their values at the switch,
/// and three for their rates.
pub type OffsetBlocks = [Block; OFFSET_BLOCKS];

/// The number of floats in one character's transition state. A state may be copied and moved, but
/// its contents are private, and may change between versions of the library. A state of all zeros
/// is a transition that changes nothing.
pub const fn transition_size(joints: usize) -> usize {
    let groups = if joints > MAX_JOINTS { MAX_JOINTS } else { joints }.div_ceil(BLOCK);
    (1 + Channel::ALL.len() * groups * OFFSET_BLOCKS) * BLOCK
}

/// Checks that `states` has a row of adjacent floats, of the right size, for each character.
pub fn check(states: &Grid<'_, f32>, characters: usize, joints: usize) -> Result<()> {
    ErrorKind::TooManyJoints.unless(joints <= MAX_JOINTS)?;
    ErrorKind::JointCountMismatch
        .unless_equal(transition_size(joints), states.columns().unwrap_or(1))?;
    states.expect_shape(characters, transition_size(joints))?;
    ErrorKind::LayoutMismatch.unless(characters == 0 || PackedRow::new(states, 0).is_some())
}

/// The number of groups of joints in a state of this many floats.
#[inline(always)]
fn groups_in(floats: usize) -> usize {
    floats / (Channel::ALL.len() * OFFSET_BLOCKS * BLOCK)
}

#[inline(always)]
fn first_block(channel: Channel, group: usize, groups: usize) -> usize {
    1 + (channel as usize * groups + group) * OFFSET_BLOCKS
}

/// One character's state, to read.
#[derive(Clone, Copy)]
pub struct State<'a> {
    row: PackedRow<'a>,
    /// For each channel, how many leading groups have offsets. Every group has rotation offsets.
    moved: [usize; 3],
}

impl<'a> State<'a> {
    #[inline(always)]
    pub fn new(states: &Grid<'a, f32>, character: usize) -> Option<Self> {
        let (row, groups) = (PackedRow::new(states, character)?, groups_in(states.columns()?));
        let count = |lane: usize| (row.load::<f32, 1>(0, lane)[0] as u32 as usize).min(groups);
        Some(Self { row, moved: [groups, count(0), count(1)] })
    }

    /// How many of the first groups have offsets in a channel.
    #[inline(always)]
    pub fn moved(&self, channel: Channel) -> usize {
        self.moved[channel as usize]
    }

    /// What limits the overshoot of the translations or of the scales.
    #[inline(always)]
    pub fn overshoot_limit(&self, channel: Channel) -> OvershootLimit {
        match channel {
            Channel::Scale => OvershootLimit::within(MOST_GROWTH),
            _ => OvershootLimit(self.row.load::<f32, 1>(0, 2)[0]),
        }
    }

    /// The offsets of the joints from `lane` in a group, which must be below
    /// [`moved`](Self::moved).
    #[inline(always)]
    pub fn offset<L: FloatLanes>(&self, channel: Channel, group: usize, lane: usize) -> Offset<L> {
        let block = first_block(channel, group, self.moved[0]);
        if lane == 0 {
            self.row.prefetch_next::<OFFSET_BLOCKS>(block - 1);
        }
        let [x, y, z, rate @ ..] = self.row.load::<L, OFFSET_BLOCKS>(block, lane);
        Offset { start: Vector::new(x, y, z), rate: Vector::from_array(rate) }
    }
}

/// One character's state, to write.
pub struct StateMut<'a> {
    isa: Isa,
    states: &'a GridMut<'a, f32>,
    character: usize,
    moved: [usize; 3],
}

impl<'a> StateMut<'a> {
    pub fn new(isa: Isa, states: &'a GridMut<'a, f32>, character: usize) -> Self {
        Self { isa, states, character, moved: [0; 3] }
    }

    /// Stores one channel's offsets for the groups from `first`. Calls must come in the order of
    /// the groups. Trailing groups of zeros are left out of translations and scales.
    pub fn set(&mut self, channel: Channel, first: usize, offsets: &[OffsetBlocks]) {
        let moves = |blocks: &OffsetBlocks| {
            blocks.iter().fold(false, |any, block| any | (*block != Block::ZERO))
        };
        let count = match channel {
            Channel::Rotation => offsets.len(),
            _ => offsets.iter().rposition(moves).map_or(0, |last| last + 1),
        };
        if count == 0 {
            return;
        }
        for still in self.moved[channel as usize]..first {
            self.write(channel, still, &[[Block::ZERO; OFFSET_BLOCKS]]);
        }
        self.write(channel, first, &offsets[..count]);
        self.moved[channel as usize] = first + count;
    }

    fn write(&self, channel: Channel, group: usize, offsets: &[OffsetBlocks]) {
        let first = first_block(channel, group, groups_in(self.states.columns())) * BLOCK;
        tile::store(self.isa, self.states, (self.character, first), usize::MAX, offsets.flat());
    }

    /// Writes the header. Translations have no natural unit, so their overshoot is limited to the
    /// `longest_bone`.
    pub fn finish(self, longest_bone: f32) {
        let mut head = Block::ZERO;
        (head.0[0], head.0[1]) = (self.moved[1] as f32, self.moved[2] as f32);
        head.0[2] = OvershootLimit::within(longest_bone).0;
        tile::store(self.isa, self.states, (self.character, 0), BLOCK, &[head]);
    }
}
