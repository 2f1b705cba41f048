//! Forward kinematics as matrices, and skinning.
//!
//! Local matrices are made with a joint in each lane, and multiplied with an entry in each lane.
//! A character in each lane would take less arithmetic, but lose more in transposing the poses in
//! and the matrices out.

use super::kinematics::Plan;
use super::packed::Packed;
use super::scratch::Scratch;
use super::{AffineGrid, AffineGridMut, Link};
use crate::kernel::rig::Placement;
use crate::kernel::rig::affine::{Affine, product};
use crate::layout::rig::{Indices, Origin, PlainRow, store_affines};
use crate::layout::{ANY, Block};
use crate::simd::{BLOCK, Isa, Lanes, dispatch, inlined};
use crate::{ErrorKind, Kernels, Mat4, Result};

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

/// The model matrices of one character at a time.
pub struct ModelMatrices<'a> {
    /// The root transform, then whole groups of joints. They leave out the origin.
    slots: &'a mut [Affine],
    origin: Origin,
}

impl<'a> ModelMatrices<'a> {
    #[inline(always)]
    pub fn new(joints: usize, scratch: &mut Scratch<'a>) -> Result<Self> {
        let slots = scratch.take(1 + joints.next_multiple_of(BLOCK))?;
        slots[0] = Mat4::IDENTITY.columns;
        Ok(Self { slots, origin: Origin::default() })
    }

    /// From a packed local pose, and on to the character's row of `out`. If it is `unscaled`, its
    /// scales are not read.
    #[inline(always)]
    pub fn update(
        &mut self,
        isa: Isa,
        plan: &Plan<'_>,
        character: usize,
        pose: &[Block],
        unscaled: bool,
        out: Option<&AffineGridMut<'_>>,
    ) -> Result<()> {
        if let Some((root, origin)) = plan.root(character) {
            let columns = root.broadcast::<f32>().to_columns();
            (0..3).for_each(|c| self.slots[0][c][..3].copy_from_slice(&columns[c].to_array()));
            self.origin = origin;
        }
        let row = out
            .filter(|_| plan.subtree.is_none())
            .and_then(|out| out.plain_row(character, self.origin));
        let (slots, links, row) = (&mut *self.slots, plan.links, row.as_ref());
        dispatch!(isa, L => chain::<L>(links, pose, unscaled, slots, row));
        match (out, plan.subtree) {
            (Some(out), None) if row.is_none() => {
                out.write(character, 0, &self.slots[1..][..plan.joints], self.origin)
            }
            (Some(out), Some(subtree)) => subtree.iter().try_for_each(|link| {
                let joint = usize::from(link.joint);
                out.write(character, joint, &self.slots[joint + 1..][..1], self.origin)
            }),
            _ => Ok(()),
        }
    }
}

#[inline(always)]
fn chain<L: Lanes>(
    links: &[Link],
    pose: &[Block],
    unscaled: bool,
    slots: &mut [Affine],
    out: Option<&PlainRow<'_>>,
) {
    let pose = Packed::new(pose);
    for (group, local) in slots[1..].as_chunks_mut().0[..pose.groups()].iter_mut().enumerate() {
        for part in 0..BLOCK / L::WIDTH {
            let lane = part * L::WIDTH;
            let transform = pose.load::<L>(group, lane);
            let rigid = Placement::rigid(transform.rotation, transform.translation);
            let columns = if unscaled { rigid.to_columns() } else { transform.to_columns() };
            store_affines::<L>(local, lane, columns);
        }
    }
    let mut place = inlined(
        #[inline(always)]
        |link: &Link| {
            let (own, parent) = (usize::from(link.joint) + 1, usize::from(link.parent_slot));
            let model = product::<L>(&slots[parent], &slots[own]);
            slots[own] = model;
            model
        },
    );
    if let Some(&out) = out {
        for link in links {
            out.store::<L>(link.joint.into(), &place(link));
        }
    } else {
        for link in links {
            place(link);
        }
    }
}

/// A checked [`Skin`] and its output.
pub struct Palette<'a> {
    out: AffineGridMut<'a>,
    joints: &'a [u32],
    inverse_binds: &'a [Affine],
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
        let out = self.out;
        let row = out.plain_row(character, model.origin);
        dispatch!(isa, L => self.multiply::<L>(&model.slots[1..], row));
        if row.is_some() { Ok(()) } else { out.write(character, 0, self.products, model.origin) }
    }

    #[inline(always)]
    fn multiply<L: Lanes>(&mut self, model: &[Affine], out: Option<PlainRow<'_>>) {
        for (entry, (&joint, bind)) in self.joints.iter().zip(self.inverse_binds).enumerate() {
            let skinning = product::<L>(&model[joint as usize], bind);
            match out {
                Some(out) => out.store::<L>(entry, &skinning),
                None => self.products[entry] = skinning,
            }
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
        model.read(character, &mut matrices.slots[1..][..joints], matrices.origin)?;
        palette.write(isa, &matrices, character)?;
    }
    Ok(())
}
