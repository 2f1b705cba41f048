//! Skinning matrices: model matrices times inverse bind matrices.

use super::{DualQuatGridMut, dual_quats};
use crate::kernel::affine::{Affine, product};
use crate::pose::Scratch;
use crate::simd::{Isa, Shuffles, dispatch};
use crate::skeleton::ModelMatrices;
use crate::view::{ANY, AffineGrid, AffineGridMut, Indices, MatrixRow, Origin};
use crate::{ErrorKind, Kernels, Result};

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

    pub(crate) fn check(&self, entries: usize, joint_count: usize) -> Result<()> {
        ErrorKind::JointCountMismatch
            .unless(entries == joint_count || (entries < joint_count && self.joints.is_some()))?;
        self.inverse_binds.expect_poses(1, entries)?;
        self.joints.map_or(Ok(()), |joints| joints.expect_len(entries))
    }
}

/// A [`Skin`] and its outputs.
pub struct Palette<'a> {
    matrices: Option<AffineGridMut<'a>>,
    dual_quats: Option<&'a DualQuatGridMut<'a>>,
    joints: &'a [u32],
    inverse_binds: &'a [Affine],
    products: &'a mut [Affine],
}

impl<'a> Palette<'a> {
    /// For a skin that has been checked against each output. Both share the scratch memory.
    pub fn new(
        matrices: Option<AffineGridMut<'a>>,
        dual_quats: Option<&'a DualQuatGridMut<'a>>,
        skin: &Skin<'_>,
        joint_count: usize,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let entries = dual_quats.map_or(0, |out| out.real.columns());
        let entries = matrices.as_ref().map_or(entries, |out| out.shape().1);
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
        Ok(Self { matrices, dual_quats, joints, inverse_binds, products: scratch.take(entries)? })
    }

    pub fn write(&mut self, isa: Isa, model: &ModelMatrices<'_>, character: usize) -> Result<()> {
        let (matrices, dual_quats) = (self.matrices, self.dual_quats);
        let direct = matrices.as_ref().filter(|_| dual_quats.is_none());
        let row = direct.and_then(|out| out.plain_row(character, model.origin));
        dispatch!(isa, L => self.multiply::<L>(model.of_joints(), row));
        if let Some(out) = dual_quats {
            dual_quats::write(isa, out, character, self.products, model.origin);
        }
        match &matrices {
            Some(out) if row.is_none() => out.write(character, 0, self.products, model.origin),
            _ => Ok(()),
        }
    }

    /// For each of the first rows of the caller's model matrices.
    fn write_all(
        &mut self,
        isa: Isa,
        model: &AffineGrid<'_>,
        (characters, joints): (usize, usize),
        scratch: &mut Scratch<'_>,
    ) -> Result<()> {
        let mut matrices = ModelMatrices::new(joints, scratch)?;
        for character in 0..if self.joints.is_empty() { 0 } else { characters } {
            matrices.read(model, character, joints)?;
            self.write(isa, &matrices, character)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn multiply<L: Shuffles>(&mut self, model: &[Affine], out: Option<MatrixRow<'_>>) {
        for (entry, &joint) in self.joints.iter().enumerate() {
            let skinning = product::<L>(&model[joint as usize], &self.inverse_binds[entry]);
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

    /// [`skinning_matrices`](Self::skinning_matrices) as dual quaternions, for skinning on a GPU.
    /// Each matrix is its [stretch](DualQuatGridMut::stretches) and then its dual quaternion. The
    /// errors and the scratch memory are the same.
    pub fn skinning_dual_quats<'a>(
        self,
        out: &DualQuatGridMut<'_>,
        model: impl Into<AffineGrid<'a>>,
        skin: &Skin<'_>,
        scratch: &mut [u8],
    ) -> Result<()> {
        skinning_dual_quats(self.isa, out, model.into(), skin, scratch)
    }
}

/// The joints of `model`, which must suit palettes of this shape, and the scratch memory for them.
fn check<'a>(
    (characters, entries): (usize, usize),
    model: &AffineGrid<'_>,
    skin: &Skin<'_>,
    scratch: &'a mut [u8],
) -> Result<(usize, Scratch<'a>)> {
    let joints = if model.shape().1 == ANY { entries } else { model.shape().1 };
    model.expect_poses(characters, joints)?;
    let scratch = Scratch::new(scratch, joints, 0)?;
    skin.check(entries, joints).map(|()| (joints, scratch))
}

fn skinning_dual_quats(
    isa: Isa,
    out: &DualQuatGridMut<'_>,
    model: AffineGrid<'_>,
    skin: &Skin<'_>,
    scratch: &mut [u8],
) -> Result<()> {
    let shape = out.checked_shape()?;
    let (joints, mut scratch) = check(shape, &model, skin, scratch)?;
    let mut palette = Palette::new(None, Some(out), skin, joints, &mut scratch)?;
    palette.write_all(isa, &model, (shape.0, joints), &mut scratch)
}

fn skinning_matrices(
    isa: Isa,
    out: AffineGridMut<'_>,
    model: AffineGrid<'_>,
    skin: &Skin<'_>,
    scratch: &mut [u8],
) -> Result<()> {
    let (characters, entries) = out.shape();
    let (joints, mut scratch) = check(out.shape(), &model, skin, scratch)?;
    let mut palette = Palette::new(Some(out), None, skin, joints, &mut scratch)?;
    if model.is_double() && out.is_double() && entries > 0 {
        let copy = scratch.take(joints)?;
        return (0..characters).try_for_each(|character| {
            let given = model.precise_reader(character)?;
            copy.iter_mut().enumerate().for_each(|(joint, matrix)| *matrix = given(joint));
            skin.write_precisely(&out, character, copy)
        });
    }
    palette.write_all(isa, &model, (characters, joints), &mut scratch)
}
