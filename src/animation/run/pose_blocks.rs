//! Writes poses to the caller's blocks of 8, as a `PoseBuffer` has them.

use super::poses::channels;
use crate::animation::view::PosesMut;
use crate::run::tile::copy_few;
use crate::simd::{BLOCK, Isa, Moves, dispatch_moves, each, lane_starts};
use crate::view::{Block, Form};
use crate::{Grid, Value};
use core::marker::PhantomData;

/// Poses whose channels are all in blocks, with their components in order. A group is then copied
/// whole, with no work for each channel but to step a pointer.
pub struct BlockPoses<'a> {
    /// The rotations, translations and scales.
    channels: [Channel; 3],
    /// The rows and the joints that every channel has.
    rows: usize,
    joints: usize,
    memory: PhantomData<&'a PosesMut<'a>>,
}

#[derive(Clone, Copy)]
struct Channel {
    first: *mut u8,
    stride: usize,
    outer_stride: usize,
}

impl Channel {
    /// It is `None` unless the grid is in blocks and has this shape.
    #[inline(always)]
    fn of<T: Value>(grid: &Grid<'_, T>, shape: (usize, usize)) -> Option<Self> {
        let (row, outer_stride) = (&grid.first_row, grid.outer_stride);
        let channel =
            Self { first: row.pointers[0], stride: row.layout.spacing.stride, outer_stride };
        (row.layout.form == Form::Blocks && grid.shape() == shape).then_some(channel)
    }
}

impl<'a> BlockPoses<'a> {
    #[inline]
    pub fn of(poses: &'a PosesMut<'a>) -> Option<Self> {
        let shape @ (rows, joints) = poses.rotations.0.shape();
        let channels = [
            Channel::of(&poses.rotations.0, shape)?,
            Channel::of(&poses.translations.0, shape)?,
            Channel::of(&poses.scales.as_ref()?.0, shape)?,
        ];
        Some(Self { channels, rows, joints, memory: PhantomData })
    }

    /// Writes up to `count` joints of a row, if it exists. If the pose is `unscaled`, its scales are 1
    /// and are not read.
    #[inline]
    pub fn store(&self, isa: Isa, (row, count): (usize, usize), pose: &[Block], unscaled: bool) {
        dispatch_moves!(isa, L => self.store_with::<L>(row, count, pose, unscaled))
    }

    #[inline(always)]
    fn store_with<L: Moves>(&self, row: usize, count: usize, pose: &[Block], unscaled: bool) {
        let (rotations, [translations, scales]) = channels(pose, pose.len() / 10);
        let mut left = if row < self.rows { count.min(self.joints) } else { 0 };
        let mut starts = each!(3, |i| self.channels[i]
            .first
            .wrapping_add(row.wrapping_mul(self.channels[i].outer_stride)));
        for group in 0..rotations.len() {
            let scales = if unscaled { &[Block::ONE; 3] } else { &scales[group] };
            let from = [rotations[group].as_ptr(), translations[group].as_ptr(), scales.as_ptr()];
            // Each of a group's ten blocks is this block of this channel.
            let place = |i: usize| if i < 4 { (0, i) } else { ((i - 1) / 3, (i - 1) % 3) };
            let from = each!(10, |i| from[place(i).0].wrapping_add(place(i).1).cast::<f32>());
            let to =
                each!(10, |i| starts[place(i).0].cast::<f32>().wrapping_add(place(i).1 * BLOCK));
            debug_assert!(left == 0 || to[0].is_aligned());
            if left < BLOCK {
                if left > 0 {
                    // SAFETY: the row has `left` more joints, which are writable.
                    unsafe { copy_few(from, to, left) };
                }
                return;
            }
            for i in 0..10 {
                for lane in lane_starts::<L>(BLOCK) {
                    // SAFETY: the row has this whole group, which is writable.
                    unsafe { L::read(from[i].add(lane)).write(to[i].add(lane)) };
                }
            }
            (starts, left) =
                (each!(3, |i| starts[i].wrapping_add(self.channels[i].stride)), left - BLOCK);
        }
    }
}
