//! Reads one joint of a few characters' poses at a time, for a walk down a skeleton.
//!
//! A function call would make the walk spill its transform from the registers at every joint. So
//! the usual layouts are read inline, and the walk is compiled once for each implementation of
//! [`Joints`].

use super::Characters;
use super::strided::read_row;
use crate::animation::kernel::Placement;
use crate::animation::view::PosesMut;
use crate::simd::{BLOCK, Shuffles, each};
use crate::view::{FLOAT, Form};
use crate::{Grid, Quat, Value, Vec3};
use core::marker::PhantomData;

/// The local transforms of the characters in the lanes.
pub trait Joints {
    fn get<L: Shuffles>(&self, joint: usize) -> Placement<L>;
}

/// Poses in any layout.
pub struct AnyJoints<'a>(pub &'a PosesMut<'a>, pub Characters);

impl Joints for AnyJoints<'_> {
    #[inline(always)]
    fn get<L: Shuffles>(&self, joint: usize) -> Placement<L> {
        let Self(poses, rows) = self;
        let mut local = Placement::rigid(
            rows.load_joint::<Quat, L>(&poses.rotations.0, joint),
            rows.load_joint::<Vec3, L>(&poses.translations.0, joint),
        );
        if let Some(scales) = &poses.scales {
            local.scale = rows.load_joint::<Vec3, L>(&scales.0, joint);
        }
        local
    }
}

/// Poses of floats whose components are in order, either in structs or in blocks of 8. If `LONE`,
/// only the first character is read, into every lane.
pub struct UsualJoints<'a, const LONE: bool> {
    rotations: ChannelRows<Quat>,
    translations: ChannelRows<Vec3>,
    scales: Option<ChannelRows<Vec3>>,
    last_joint: usize,
    last_lane: usize,
    memory: PhantomData<&'a PosesMut<'a>>,
}

impl<'a, const LONE: bool> UsualJoints<'a, LONE> {
    #[inline(always)]
    pub fn new(poses: &'a PosesMut<'a>, rows: Characters) -> Option<Self> {
        let (rows, joints) = (rows.range(), poses.rotations.columns());
        let (first, last_lane) = (rows.start, rows.len().checked_sub(1)?);
        Some(Self {
            rotations: ChannelRows::new(&poses.rotations.0, first, rows.end, joints)?,
            translations: ChannelRows::new(&poses.translations.0, first, rows.end, joints)?,
            scales: match &poses.scales {
                Some(scales) => Some(ChannelRows::new(&scales.0, first, rows.end, joints)?),
                None => None,
            },
            last_joint: joints.checked_sub(1)?,
            last_lane,
            memory: PhantomData,
        })
    }
}

impl<const LONE: bool> Joints for UsualJoints<'_, LONE> {
    #[inline(always)]
    fn get<L: Shuffles>(&self, joint: usize) -> Placement<L> {
        let (joint, last) = (joint.min(self.last_joint), self.last_lane);
        // SAFETY: `new` checked that each channel has every joint up to `last_joint` in rows 0 to
        // `last_lane`, and `self` borrows the poses.
        unsafe {
            let mut local = Placement::rigid(
                self.rotations.read::<L, LONE>(joint, last),
                self.translations.read::<L, LONE>(joint, last),
            );
            if let Some(scales) = &self.scales {
                local.scale = scales.read::<L, LONE>(joint, last);
            }
            local
        }
    }
}

/// The rotations, translations or scales of some characters. `start` points to the first
/// character's row.
struct ChannelRows<T> {
    start: *const u8,
    stride: usize,
    outer_stride: usize,
    in_blocks: bool,
    values: PhantomData<T>,
}

impl<T: Value> ChannelRows<T> {
    #[inline(always)]
    fn new(grid: &Grid<'_, T>, first: usize, end: usize, joints: usize) -> Option<Self> {
        let (layout, outer_stride) = (&grid.first_row.layout, grid.outer_stride);
        let usual = matches!(layout.form, Form::Packed | Form::Records | Form::Blocks);
        (usual && end <= grid.rows && joints <= layout.len).then_some(Self {
            start: grid.first_row.pointers[0].wrapping_add(first.wrapping_mul(outer_stride)),
            stride: layout.spacing.stride,
            outer_stride,
            in_blocks: layout.form == Form::Blocks,
            values: PhantomData,
        })
    }

    /// Reads one joint, with row `lane` in each lane. Lanes after `last` repeat that row.
    ///
    /// # Safety
    /// The grid must have this joint in each of the rows 0 to `last` from `start`, and its memory
    /// must still be borrowed.
    #[inline(always)]
    unsafe fn read<L: Shuffles, const LONE: bool>(&self, joint: usize, last: usize) -> T::Lanes<L> {
        let (offset, step) = if self.in_blocks {
            (joint / BLOCK * self.stride + joint % BLOCK * FLOAT, BLOCK)
        } else {
            (joint * self.stride, 1)
        };
        let (first, mut components) = (self.start.wrapping_add(offset), T::repeat(L::zero()));
        let element =
            |lane: usize| first.wrapping_add(lane.min(last) * self.outer_stride).cast::<f32>();
        debug_assert!(last < BLOCK && element(0).is_aligned() && element(last).is_aligned());
        // SAFETY: `element` points to the joint's first component in one of the rows 0 to `last`,
        // which the caller guarantees. Its other components follow `step` floats apart.
        unsafe {
            if LONE || L::WIDTH == 1 {
                for c in 0..T::COUNT {
                    components[c] = L::splat(element(0).add(c * step).read());
                }
            } else if self.in_blocks {
                for c in 0..T::COUNT {
                    components[c] =
                        L::load(&each!(BLOCK, |lane| element(lane).add(c * BLOCK).read()));
                }
            } else {
                let columns = L::from_rows(
                    #[inline(always)]
                    |lane| read_row::<T>(element(lane)),
                );
                for c in 0..T::COUNT {
                    components[c] = columns[c];
                }
            }
        }
        T::assemble(components)
    }
}
