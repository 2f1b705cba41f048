//! Poses of one skeleton, carried to another.
//!
//! A mapped joint turns from its reference, in model space, as its source does. Its rotation
//! relative to its nearest mapped ancestor depends only on the source joints between their two
//! sources. So each target rotation is a short product of local source rotations, times a fixed
//! matrix, and no forward kinematics is needed.

mod align;
mod build;
mod options;
mod rigs;
mod stance;

pub use options::RetargetOptions;

use super::reference::mapped;
use super::rows::{Channels, InputRows, OutputRows, checked_rows};
use crate::animation::kernel::Placement;
use crate::animation::pose::PoseBlocks;
use crate::animation::run::picks::Pick;
use crate::animation::run::rows::Rows;
use crate::animation::view::{Poses, PosesMut};
use crate::kernel::matrix::times;
use crate::kernel::{Quaternion, Vector};
use crate::run::elements;
use crate::simd::{BLOCK, Isa, Shuffles, dispatch, lane_starts};
use crate::view::{Block, Components, Group, Transforms, TransformsMut};
use crate::{Kernels, Mat4, Quat, Result, Vec3};
use alloc::vec::Vec;
use core::fmt;

/// For each of eight target joints, the source joint that is the next factor of its product.
#[derive(Clone, Copy)]
struct Factors {
    joints: Pick,
    /// Factors for the rotation's components, which invert or mirror it. They are zero in a lane
    /// whose product has ended.
    signs: Group<Quat>,
}

/// The tables for the rotations of eight target joints: the factors of each one's product, and the
/// matrix that turns the product into its local rotation.
#[derive(Clone)]
struct RotationTable {
    factors: Vec<Factors>,
    maps: Group<Mat4>,
}

/// A target joint whose translation follows its source: the hips, or a mapped joint above them.
#[derive(Clone)]
struct Traveller {
    joint: usize,
    /// The source's joints, from a root down to this one's source.
    path: Vec<usize>,
    /// An affine map to the joint's local translation. Its input is the source's position relative
    /// to the source of the traveller above.
    translation: [Vector<f32>; 4],
}

/// The tables that retarget poses from a source skeleton to a target skeleton, which may have other
/// proportions, joint axes and joints. It is immutable, so threads can share it.
#[derive(Clone)]
pub struct Retarget {
    joints: usize,
    source_joints: usize,
    travel_scale: f32,
    rotation: Quat,
    reference: Vec<Block>,
    rotations: Vec<RotationTable>,
    travellers: Vec<Traveller>,
}

impl Retarget {
    /// The number of joints of the target.
    pub fn joint_count(&self) -> usize {
        self.joints
    }

    /// The number of joints of the source.
    pub fn source_joint_count(&self) -> usize {
        self.source_joints
    }

    /// How far the target travels for each unit that the source does.
    pub fn travel_scale(&self) -> f64 {
        self.travel_scale.into()
    }

    #[inline(always)]
    fn apply<L: Shuffles>(&self, isa: Isa, out: &mut OutputRows<'_>, poses: &mut InputRows<'_>) {
        let reference = PoseBlocks::new(&self.reference);
        let mut row = 0;
        while let count @ 1.. = out.chunk_at(row) {
            let (rotations, translations, scales) = poses.rows_from(isa, row);
            let (to_rotations, to_translations, to_scales) = out.rows_from(row);
            for first in lane_starts::<L>(self.joints) {
                let (group, lane) = (&self.rotations[first / BLOCK], first % BLOCK);
                to_rotations.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |row| group.of(&rotations, row, lane),
                );
                let Placement { translation, scale, .. } = reference.load::<L>(first / BLOCK, lane);
                to_translations.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |_| translation,
                );
                to_scales.fill::<L>(
                    count,
                    first,
                    #[inline(always)]
                    |_| scale,
                );
            }
            for row in 0..count {
                match &self.travellers[..] {
                    [hips] if hips.path.len() == 1 => {
                        let position = translations.get(row, hips.path[0]);
                        to_translations.set(row, hips.joint, hips.moved(position));
                    }
                    _ => self.travel(to_translations, (rotations, translations, scales), row),
                }
            }
            out.finish(isa, row);
            row += count;
        }
    }

    /// Writes the translations of all travellers in one row. This is the general case, in which
    /// their sources have ancestors.
    #[inline(never)]
    fn travel(
        &self,
        to: Rows<'_, Vec3, true>,
        (rotations, translations, scales): Channels<'_, false>,
        row: usize,
    ) {
        let local = |&joint: &usize| Placement {
            rotation: rotations.get(row, joint),
            translation: translations.get(row, joint),
            scale: scales.get(row, joint),
        };
        let mut before = Placement::identity();
        for traveller in &self.travellers {
            let model =
                traveller.path.iter().map(local).reduce(Placement::compose).unwrap_or(before);
            to.set(row, traveller.joint, traveller.moved(seen_from(before, model)));
            before = model;
        }
    }
}

/// The vector from the joint `before` to another, in the axes of `before` but at the scale of model
/// space.
fn seen_from(before: Placement<f32>, joint: Placement<f32>) -> Vector<f32> {
    before.rotation.conjugate().rotate(joint.translation - before.translation)
}

impl Traveller {
    #[inline(always)]
    fn moved(&self, position: Vector<f32>) -> Vector<f32> {
        let [x, y, z, offset] = self.translation;
        times([x, y, z], position) + offset
    }
}

impl RotationTable {
    #[inline(always)]
    fn of<L: Shuffles>(
        &self,
        source: &Rows<'_, Quat, false>,
        row: usize,
        lane: usize,
    ) -> Quaternion<L> {
        let mut product = Quaternion::identity();
        for index in 0..self.factors.len() {
            let Factors { joints, signs } = &self.factors[index];
            let (q, signs) = (source.pick::<L>(row, joints, lane), signs.get::<L>(lane));
            let factor = Quaternion::new(q.v.scaled_by(signs.v), q.w);
            let longer = if index == 0 { factor } else { product * factor };
            product = Quaternion::select(signs.w.eq(L::zero()), product, longer);
        }
        mapped(self.maps.get(lane), product)
    }
}

impl fmt::Debug for Retarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Retarget");
        summary.field("joints", &self.joints).field("source_joints", &self.source_joints);
        summary.field("travel_scale", &self.travel_scale).finish_non_exhaustive()
    }
}

impl Kernels {
    /// Converts local poses of the source skeleton to local poses of the target. Each mapped joint
    /// turns from its reference pose by the same model-space rotation as its source joint does. The
    /// hips, and mapped joints above them, also move as their sources do, times the travel scale.
    /// All other translations, and all scales, are those of the target's reference.
    ///
    /// `scratch` needs [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes, where
    /// joints is the larger of the two skeletons' joint counts.
    pub fn retarget_poses(
        self,
        out: PosesMut<'_>,
        retarget: &Retarget,
        poses: Poses<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        let isa = self.isa;
        let (out, poses) = &mut checked_rows(
            isa,
            (&out, retarget.joints),
            (&poses, retarget.source_joints),
            scratch,
        )?;
        dispatch!(isa, L => retarget.apply::<L>(isa, out, poses));
        Ok(())
    }

    /// Retargets steps from [`root_motion`](Self::root_motion), to go with retargeted poses. Each
    /// step is rotated into the target's model space, and its translation is multiplied by the
    /// travel scale. Scales are copied. It may work in place.
    pub fn retarget_root_motion<'a>(
        self,
        out: impl Into<TransformsMut<'a>>,
        retarget: &Retarget,
        steps: impl Into<Transforms<'a>>,
    ) -> Result<()> {
        retarget_root_motion(self, out.into(), retarget, steps.into())
    }
}

fn retarget_root_motion(
    kernels: Kernels,
    out: TransformsMut<'_>,
    &Retarget { rotation, travel_scale, .. }: &Retarget,
    steps: Transforms<'_>,
) -> Result<()> {
    steps.expect_len(out.checked_len()?)?;
    let (turns, moves, q, v) =
        (out.rotations, out.translations, steps.rotations, steps.translations);
    elements!(kernels.isa, (turns: Quat, moves: Vec3) = (q: Quat, v: Vec3; rotation: Quat, travel_scale: f32) => {
        let rotation = rotation.broadcast::<L>();
        (Quaternion::new(rotation.rotate(q.v), q.w), rotation.rotate(v) * L::constant(travel_scale.into()))
    })?;
    out.scales.map_or(Ok(()), |scales| kernels.copy(scales, steps.scales))
}
