//! Forward kinematics as matrices one character at a time, and skinning.
//!
//! Local matrices are made with a joint in each lane. They are then multiplied with a row in each
//! lane, taking each entry straight from its block, which needs no transposing.

use super::kinematics::Plan;
use super::packed::Packed;
use super::scratch::Scratch;
use super::{AffineGrid, AffineGridMut, Link, Transform};
use crate::kernel::Vector;
use crate::kernel::rig::transform::product_entry;
use crate::layout::rig::{Affine, Indices, Origin};
use crate::layout::{ANY, Block};
use crate::simd::{BLOCK, Isa, Lanes, dispatch, each};
use crate::{ErrorKind, Kernels, Mat3x4, Mat4, Result};

/// What turns model matrices into skinning matrices.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Skin<'a> {
    /// One shared row with a matrix per entry of the palette: `Grid::shared(&inverse_binds)`.
    pub inverse_binds: AffineGrid<'a>,
    /// The joint of each entry. Without them, entry `i` is joint `i`. There are at most as many
    /// entries as joints.
    pub joints: Option<Indices<'a>>,
}

impl<'a> Skin<'a> {
    /// A palette with an entry for each joint, in order.
    pub fn new(inverse_binds: impl Into<AffineGrid<'a>>) -> Self {
        Self { inverse_binds: inverse_binds.into(), joints: None }
    }
}

/// `parent` times the affine matrix whose entry `3 * column + row` is `child(that)`.
#[inline(always)]
fn product<L: Lanes>(parent: &Affine, child: impl Fn(usize) -> f32) -> Affine {
    let (mut out, rows) = ([[0.0; 4]; 4], L::WIDTH.min(4));
    for part in 0..4 / rows {
        let columns = each!(4, |c| {
            let mut lanes = [0.0; BLOCK];
            lanes[..rows].copy_from_slice(&parent[c][part * rows..][..rows]);
            L::load(&lanes)
        });
        for c in 0..4 {
            let weights = Vector::from_array(each!(3, |row| L::splat(child(3 * c + row))));
            let mut lanes = [0.0; BLOCK];
            product_entry(columns, c, weights).store(&mut lanes);
            out[c][part * rows..][..rows].copy_from_slice(&lanes[..rows]);
        }
    }
    out
}

/// In one lane on every back end, so that both paths start from the same bits.
pub fn root_matrix(root: Transform) -> [Vector<f32>; 4] {
    root.broadcast().to_columns()
}

/// The model matrices of one character at a time.
pub struct ModelMatrices<'a> {
    local: &'a mut [[Block; 12]],
    /// The root transform, then the joints. They leave out the origin.
    slots: &'a mut [Affine],
    origin: Origin,
}

impl<'a> ModelMatrices<'a> {
    pub fn new(joints: usize, scratch: &mut Scratch<'a>) -> Result<Self> {
        let (local, slots) = (scratch.take(joints.div_ceil(BLOCK))?, scratch.take(joints + 1)?);
        Ok(Self { local, slots, origin: Origin::default() })
    }

    /// From a packed local pose.
    #[inline]
    pub fn update(&mut self, isa: Isa, plan: &Plan<'_>, character: usize, pose: &[Block]) {
        self.slots[0] = Mat4::IDENTITY.columns;
        if let Some((root, origin)) = plan.root(character) {
            let columns = root_matrix(root);
            (0..3).for_each(|c| self.slots[0][c][..3].copy_from_slice(&columns[c].to_array()));
            self.origin = origin;
        }
        let (local, slots) = (&mut *self.local, &mut *self.slots);
        dispatch!(isa, L => chain::<L>(plan.links, Packed::new(pose), local, slots));
    }

    #[inline]
    pub fn write(
        &self,
        isa: Isa,
        out: &AffineGridMut<'_>,
        plan: &Plan<'_>,
        character: usize,
    ) -> Result<()> {
        let Some(subtree) = plan.subtree else {
            return out.write(isa, character, 0, &self.slots[1..], self.origin);
        };
        subtree.iter().map(|link| usize::from(link.joint)).try_for_each(|joint| {
            out.write(isa, character, joint, &self.slots[joint + 1..][..1], self.origin)
        })
    }
}

#[inline(always)]
fn chain<L: Lanes>(
    links: &[Link],
    pose: Packed<'_>,
    local: &mut [[Block; 12]],
    slots: &mut [Affine],
) {
    for (group, blocks) in local[..pose.groups()].iter_mut().enumerate() {
        for part in 0..BLOCK / L::WIDTH {
            let lane = part * L::WIDTH;
            Block::store::<Mat3x4, L>(blocks, lane, pose.load::<L>(group, lane).to_columns());
        }
    }
    for link in links {
        let joint = usize::from(link.joint);
        let blocks = &local[joint / BLOCK];
        slots[joint + 1] =
            product::<L>(&slots[usize::from(link.parent_slot)], |c| blocks[c].0[joint % BLOCK]);
    }
}

/// A checked [`Skin`] and its output.
pub struct Palette<'a> {
    pub out: AffineGridMut<'a>,
    pub joints: &'a [u32],
    pub inverse_binds: &'a [Affine],
    products: &'a mut [Affine],
}

impl<'a> Palette<'a> {
    pub fn new(
        out: AffineGridMut<'a>,
        skin: &Skin<'_>,
        joint_count: usize,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let entries = out.shape().1;
        ErrorKind::JointCountMismatch
            .unless(entries == joint_count || (entries < joint_count && skin.joints.is_some()))?;
        skin.inverse_binds.expect_shape(1, entries)?;
        skin.joints.map_or(Ok(()), |joints| joints.expect_len(entries))?;
        let (joints, inverse_binds) =
            (scratch.take::<u32>(entries)?, scratch.take::<Affine>(entries)?);
        for (entry, slot) in joints.iter_mut().enumerate() {
            let joint = skin.joints.map_or(entry, |joints| joints.get(entry));
            *slot = if joint < joint_count {
                joint as u32
            } else {
                return Err(ErrorKind::IndexOutOfRange.at(entry));
            };
        }
        skin.inverse_binds.read(0, inverse_binds, Origin::default())?;
        Ok(Self { out, joints, inverse_binds, products: scratch.take(entries)? })
    }

    pub fn write(&mut self, isa: Isa, model: &ModelMatrices<'_>, character: usize) -> Result<()> {
        dispatch!(isa, L => self.multiply::<L>(&model.slots[1..]));
        self.out.write(isa, character, 0, self.products, model.origin)
    }

    #[inline(always)]
    fn multiply<L: Lanes>(&mut self, model: &[Affine]) {
        for ((out, &joint), bind) in
            self.products.iter_mut().zip(self.joints).zip(self.inverse_binds)
        {
            *out = product::<L>(&model[joint as usize], |c| bind[c / 3][c % 3]);
        }
    }
}

impl Kernels {
    /// Each character's model matrices times the inverse bind matrices. `out` has a column per
    /// entry of the palette, and may be `model`. An error names an entry whose joint is out of
    /// range. `scratch` needs [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
    pub fn skinning_matrices<'a>(
        self,
        out: impl Into<AffineGridMut<'a>>,
        model: impl Into<AffineGrid<'a>>,
        skin: &Skin<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        skinning_matrices(self.isa, out.into(), model.into(), skin, scratch)
    }
}

fn skinning_matrices(
    isa: Isa,
    out: AffineGridMut<'_>,
    model: AffineGrid<'_>,
    skin: &Skin<'_>,
    scratch: &mut [u8],
) -> Result<()> {
    let (characters, entries) = out.shape();
    let joints = if model.shape().1 == ANY { entries } else { model.shape().1 };
    model.expect_shape(characters, joints)?;
    let mut scratch = Scratch::new(scratch, joints, 0)?;
    let mut palette = Palette::new(out, skin, joints, &mut scratch)?;
    let mut matrices = ModelMatrices::new(joints, &mut scratch)?;
    for character in 0..if entries == 0 { 0 } else { characters } {
        matrices.origin = model.far_origin(character)?;
        model.read(character, &mut matrices.slots[1..], matrices.origin)?;
        palette.write(isa, &matrices, character)?;
    }
    Ok(())
}
