//! The form that a pose is worked on in: a run of blocks that holds the rotations of each group
//! of 8 joints, then their translations, then their scales.

use super::{Transform, Transforms, TransformsMut};
use crate::kernel::rig::Placement;
use crate::layout::rig::{load_part, store_part};
use crate::layout::{Block, Components, try_filled};
use crate::simd::{BLOCK, Isa, Lanes};
use crate::{ErrorKind, Quat, Result, SoaBlock, Vec3, View};
use bytemuck::{Zeroable, cast_slice};

/// Blocks per group of 8 joints.
pub const CHANNELS: usize = 10;

pub const fn len(joints: usize) -> usize {
    joints.div_ceil(BLOCK) * CHANNELS
}

/// The first block of the rotations, the translations and the scales.
#[inline(always)]
pub fn starts(groups: usize) -> [usize; 3] {
    [0, 4 * groups, 7 * groups]
}

/// Where a pose is when what its source keeps still has not been copied into it.
#[derive(Clone, Copy)]
pub struct Partial<'a> {
    /// How many groups have their translations in the pose, and how many their scales.
    pub written: [usize; 2],
    /// A packed pose that has those of the later groups.
    pub still: &'a [Block],
    /// Whether every scale is known to be 1, as in most motion.
    pub unscaled: bool,
}

impl<'a> Partial<'a> {
    /// For a pose that has everything, and is as long as `any`.
    #[inline(always)]
    pub fn whole(any: &'a [Block]) -> Self {
        Self { written: [usize::MAX; 2], still: any, unscaled: false }
    }

    /// Copies what the first `groups` groups of `pose` lack.
    #[inline(always)]
    pub fn fill(&mut self, pose: &mut [Block], groups: usize) {
        let [_, starts @ ..] = starts(pose.len() / CHANNELS);
        for (written, start) in self.written.iter_mut().zip(starts) {
            if *written < groups {
                let lacking = start + 3 * *written..start + 3 * groups;
                pose[lacking.clone()].copy_from_slice(&self.still[lacking]);
                *written = groups;
            }
        }
    }

    #[inline(always)]
    pub fn complete(mut self, pose: &mut [Block]) {
        self.fill(pose, pose.len() / CHANNELS);
    }

    /// Completes all but scales of 1, and says whether those are what it left out.
    #[inline(always)]
    pub fn complete_unless_unscaled(mut self, pose: &mut [Block]) -> bool {
        if self.unscaled {
            self.written[1] = usize::MAX;
        }
        self.complete(pose);
        self.unscaled
    }
}

/// A packed pose to read.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    pub rotations: &'a [[Block; 4]],
    pub translations: &'a [[Block; 3]],
    pub scales: &'a [[Block; 3]],
}

/// A packed pose to write.
pub struct PackedMut<'a> {
    pub rotations: &'a mut [[Block; 4]],
    pub translations: &'a mut [[Block; 3]],
    pub scales: &'a mut [[Block; 3]],
}

impl<'a> Packed<'a> {
    #[inline(always)]
    pub fn new(blocks: &'a [Block]) -> Self {
        Self::of_groups(blocks, blocks.len() / CHANNELS)
    }

    /// The pose that `blocks` starts with.
    #[inline(always)]
    pub fn of_groups(blocks: &'a [Block], groups: usize) -> Self {
        let (rotations, vectors) = blocks.split_at(4 * groups);
        let (translations, scales) = vectors.split_at(3 * groups);
        Self {
            rotations: &rotations.as_chunks().0[..groups],
            translations: &translations.as_chunks().0[..groups],
            scales: &scales[..3 * groups].as_chunks().0[..groups],
        }
    }

    #[inline(always)]
    pub fn groups(self) -> usize {
        self.rotations.len()
    }

    #[inline(always)]
    pub fn load<L: Lanes>(self, group: usize, lane: usize) -> Placement<L> {
        Placement {
            rotation: Block::load::<Quat, L>(&self.rotations[group], lane),
            translation: Block::load::<Vec3, L>(&self.translations[group], lane),
            scale: Block::load::<Vec3, L>(&self.scales[group], lane),
        }
    }

    #[inline(always)]
    pub fn get(self, joint: usize) -> Transform {
        Transform::from_first(self.load::<f32>(joint / BLOCK, joint % BLOCK))
    }

    /// The first `joints` joints.
    pub fn view(self, joints: usize) -> Result<Transforms<'a>> {
        let all = Transforms {
            rotations: View::from(cast_slice::<_, SoaBlock<4>>(self.rotations)),
            translations: View::from(cast_slice::<_, SoaBlock<3>>(self.translations)),
            scales: View::from(cast_slice::<_, SoaBlock<3>>(self.scales)),
        };
        all.slice(0, joints)
    }

    pub fn write_to(self, isa: Isa, out: TransformsMut<'_>) {
        self.write_part(isa, out, 0, true);
    }

    /// To the transforms from `first`.
    pub fn write_part(
        self,
        isa: Isa,
        out: TransformsMut<'_>,
        first: usize,
        with_translations: bool,
    ) {
        store_part(isa, out.rotations, first, self.rotations.as_flattened());
        if with_translations {
            store_part(isa, out.translations, first, self.translations.as_flattened());
        }
        if let Some(scales) = out.scales {
            store_part(isa, scales, first, self.scales.as_flattened());
        }
    }
}

impl<'a> PackedMut<'a> {
    #[inline(always)]
    pub fn new(blocks: &'a mut [Block]) -> Self {
        Self::of_groups(blocks, blocks.len() / CHANNELS)
    }

    /// The pose that `blocks` starts with.
    #[inline(always)]
    pub fn of_groups(blocks: &'a mut [Block], groups: usize) -> Self {
        let (rotations, vectors) = blocks.split_at_mut(4 * groups);
        let (translations, scales) = vectors.split_at_mut(3 * groups);
        Self {
            rotations: &mut rotations.as_chunks_mut().0[..groups],
            translations: &mut translations.as_chunks_mut().0[..groups],
            scales: &mut scales[..3 * groups].as_chunks_mut().0[..groups],
        }
    }

    #[inline(always)]
    pub fn read(&self) -> Packed<'_> {
        Packed { rotations: self.rotations, translations: self.translations, scales: self.scales }
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, group: usize, lane: usize, value: Placement<L>) {
        Block::store::<Quat, L>(&mut self.rotations[group], lane, value.rotation);
        Block::store::<Vec3, L>(&mut self.translations[group], lane, value.translation);
        Block::store::<Vec3, L>(&mut self.scales[group], lane, value.scale);
    }

    #[inline(always)]
    pub fn set(&mut self, joint: usize, value: Transform) {
        self.store::<f32>(joint / BLOCK, joint % BLOCK, value.broadcast());
    }

    pub fn read_from(&mut self, isa: Isa, pose: Transforms<'_>, joints: usize) {
        load_part(isa, pose.rotations, 0, joints, self.rotations.as_flattened_mut());
        load_part(isa, pose.translations, 0, joints, self.translations.as_flattened_mut());
        load_part(isa, pose.scales, 0, joints, self.scales.as_flattened_mut());
    }
}

/// A packed pose of identities.
pub fn identities(joints: usize) -> Result<Vec<Block>> {
    let mut blocks = try_filled(Block::zeroed(), len(joints))?;
    let mut pose = PackedMut::new(&mut blocks);
    (0..joints.next_multiple_of(BLOCK)).for_each(|joint| pose.set(joint, Transform::IDENTITY));
    Ok(blocks)
}

/// `q` at unit length. One that is already there keeps its bits.
pub fn unit(q: Quat) -> Quat {
    let lanes = q.broadcast::<f32>();
    if (lanes.dot(lanes) - 1.0).abs() <= 3e-7 { q } else { Quat::from_first(lanes.normalize()) }
}

pub fn is_finite(floats: &[f32]) -> bool {
    floats.iter().all(|float| float.is_finite())
}

/// A packed copy of a pose with unit rotations. An error names a joint that is not finite.
pub fn checked_copy(
    joints: usize,
    pose: &dyn Fn(usize) -> Option<Transform>,
) -> Result<Vec<Block>> {
    let mut blocks = identities(joints)?;
    let mut copy = PackedMut::new(&mut blocks);
    for joint in 0..joints {
        let value = pose(joint).filter(|value| is_finite(cast_slice(&[*value])));
        let value = value.ok_or(ErrorKind::NonFinite.at(joint))?;
        copy.set(joint, Transform { rotation: unit(value.rotation), ..value });
    }
    Ok(blocks)
}
