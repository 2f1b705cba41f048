//! Forward kinematics as matrices with a character in each lane: the path of a crowd. It gives
//! the bits of [`super::matrices`].

use super::AffineGridMut;
use super::Skeleton;
use super::kinematics::Plan;
use super::matrices::{Palette, root_matrix};
use super::packed::{self, CHANNELS};
use super::scratch::Scratch;
use crate::kernel::rig::Placement;
use crate::kernel::rig::transform::affine_product;
use crate::kernel::{Quaternion, Vector};
use crate::layout::rig::{MatrixRows, turn_joints};
use crate::layout::{Block, Components, lane_starts};
use crate::simd::{BLOCK, Isa, Lanes, dispatch, each};
use crate::{Mat3x4, Result, Vec3};

/// The model matrices of eight characters at a time.
pub struct MatrixChunk<'a> {
    skeleton: &'a Skeleton,
    /// The root transform, then the joints. They leave out the origin.
    slots: &'a mut [[Block; 12]],
    roots: [Block; 12],
    origins: [Block; 3],
}

impl<'a> MatrixChunk<'a> {
    pub fn new(skeleton: &'a Skeleton, scratch: &mut Scratch<'a>) -> Result<Self> {
        let roots = core::array::from_fn(|c| Block([Mat3x4::NEUTRAL[c]; BLOCK]));
        let slots = scratch.take(skeleton.joint_count() + 1)?;
        Ok(Self { skeleton, slots, roots, origins: [Block([0.0; BLOCK]); 3] })
    }

    /// From eight packed local poses, to the rows from `first`. It declines, with false, what only
    /// one character at a time can do: a subtree, doubles, and matrices that are not in one piece.
    pub fn write(
        &mut self,
        isa: Isa,
        plan: &Plan<'_>,
        first: usize,
        poses: &[Block],
        out: Option<&AffineGridMut<'_>>,
        palette: Option<&Palette<'_>>,
    ) -> bool {
        let (rows, skin_rows) = (
            out.map(|out| out.eight_rows(first)),
            palette.map(|palette| palette.out.eight_rows(first)),
        );
        if plan.subtree.is_some() || matches!(rows, Some(None)) || matches!(skin_rows, Some(None)) {
            return false;
        }
        for lane in 0..BLOCK {
            let Some((root, origin)) = plan.root(first + lane) else { break };
            let Some(origin) = origin.narrow() else { return false };
            Block::store::<Mat3x4, f32>(&mut self.roots, lane, root_matrix(root));
            Block::store::<Vec3, f32>(&mut self.origins, lane, origin.broadcast());
        }
        let (rows, skin) = (rows.flatten(), palette.zip(skin_rows.flatten()));
        dispatch!(isa, L => self.run::<L>(poses, rows, skin));
        true
    }

    #[inline(always)]
    fn run<L: Lanes>(
        &mut self,
        poses: &[Block],
        out: Option<MatrixRows<'_>>,
        skin: Option<(&Palette<'_>, MatrixRows<'_>)>,
    ) {
        let (steps, slots) = (self.skeleton.steps(), &mut *self.slots);
        let (len, mut locals) = (packed::len(steps.len()), [[L::zero(); CHANNELS]; BLOCK]);
        for lane in lane_starts::<L>(BLOCK) {
            let origin = Block::load::<Vec3, L>(&self.origins, lane);
            Block::store::<Mat3x4, L>(
                &mut slots[0],
                0,
                Block::load::<Mat3x4, L>(&self.roots, lane),
            );
            for (group, steps) in steps.chunks(BLOCK).enumerate() {
                let (poses, blocks) =
                    (&poses[lane * len..], packed::blocks_of_group(group, len / CHANNELS));
                turn_joints::<L, 4, CHANNELS>(poses, len, blocks[0], &mut locals, 0);
                turn_joints::<L, 3, CHANNELS>(poses, len, blocks[4], &mut locals, 4);
                turn_joints::<L, 3, CHANNELS>(poses, len, blocks[7], &mut locals, 7);
                for (i, (step, c)) in steps.iter().zip(&locals).enumerate() {
                    let local = Placement {
                        rotation: Quaternion::from_array([c[0], c[1], c[2], c[3]]),
                        translation: Vector::new(c[4], c[5], c[6]),
                        scale: Vector::new(c[7], c[8], c[9]),
                    };
                    // Skinning needs every joint afterwards; otherwise a few slots stay in cache.
                    let joint = BLOCK * group + i;
                    let (from, to) = match skin {
                        Some(_) => (step.parent_slot.into(), joint + 1),
                        None => (usize::from(step.reused_parent_slot), step.reused_slot.into()),
                    };
                    let model = affine_product(
                        Block::load::<Mat3x4, L>(&slots[from], 0),
                        local.to_columns(),
                    );
                    Block::store::<Mat3x4, L>(&mut slots[to], 0, model);
                    if let Some(out) = &out {
                        out.store(lane, joint, model, origin);
                    }
                }
            }
            let Some((palette, out)) = &skin else { continue };
            for (entry, (&joint, bind)) in
                palette.joints.iter().zip(palette.inverse_binds).enumerate()
            {
                let bind = each!(4, |c| Vector::from_array(each!(3, |row| L::splat(bind[c][row]))));
                let model = Block::load::<Mat3x4, L>(&slots[joint as usize + 1], 0);
                out.store(lane, entry, affine_product(model, bind), origin);
            }
        }
    }
}
