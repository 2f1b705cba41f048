//! Skinning matrices: model matrices times inverse bind matrices.

use super::{DualQuatGridMut, dual_quats};
use crate::animation::kernel::affine::{Affine, affine, product};
use crate::animation::pose::Scratch;
use crate::animation::skeleton::ModelMatrices;
use crate::animation::view::{AffineGrid, AffineGridMut, Indices, MatrixRow, Origin};
use crate::kernel::matrix::{Columns, affine_product};
use crate::simd::{BLOCK, Isa, MatrixLanes, dispatch, dispatch_any_width};
use crate::view::{ANY, Components};
use crate::{ErrorKind, Kernels, Result};

/// A mesh's inverse bind matrices and their joints, which turn model matrices into a palette of
/// skinning matrices.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Skin<'a> {
    /// One shared row with a matrix per entry of the palette: `Grid::shared(&inverse_binds)`.
    pub inverse_binds: AffineGrid<'a>,
    /// The joint of each entry. Without them, entry `i` is joint `i`. With them, a palette may
    /// have any length, and several entries may share a joint.
    pub joints: Option<Indices<'a>>,
}

impl<'a> Skin<'a> {
    /// A palette with an entry for each joint, in order.
    pub fn new(inverse_binds: impl Into<AffineGrid<'a>>) -> Self {
        Self { inverse_binds: inverse_binds.into(), joints: None }
    }

    pub(crate) fn check(&self, entries: usize, joint_count: usize) -> Result<()> {
        ErrorKind::JointCountMismatch.unless(entries == joint_count || self.joints.is_some())?;
        self.inverse_binds.expect_poses(1, entries)?;
        self.joints.map_or(Ok(()), |joints| joints.expect_len(entries))
    }

    /// The joint of an entry, or an error that names the entry if the skeleton lacks that joint.
    #[inline]
    fn joint_of(&self, entry: usize, joint_count: usize) -> Result<usize> {
        let joint = self.joints.map_or(entry, |joints| joints.get(entry));
        if joint < joint_count { Ok(joint) } else { Err(ErrorKind::IndexOutOfRange.at(entry)) }
    }

    /// Computes and writes one character's palette in `f64`, for model matrices that come in and go
    /// out as doubles. The shapes have been checked.
    pub(crate) fn write_in_doubles(
        &self,
        out: &AffineGridMut<'_>,
        row: usize,
        model: &[Columns<f64>],
    ) -> Result<()> {
        let inverse_binds = self.inverse_binds.reader_of_doubles(0)?;
        (0..out.shape().1).try_for_each(|entry| {
            let model = model[self.joint_of(entry, model.len())?];
            out.set_doubles(row, entry, affine_product(model, inverse_binds(entry)))
        })
    }

    /// Reads the inverse bind matrices of the entries from `first` on.
    fn read_inverse_binds(&self, first: usize, out: &mut [Affine]) -> Result<()> {
        let row = self.inverse_binds.top_rows().row(0)?;
        for (entry, slot) in (first..).zip(out) {
            let matrix = row.get(entry).ok_or(ErrorKind::Internal)?;
            *slot = affine(|c| matrix.floats()[c]);
        }
        Ok(())
    }
}

/// A [`Skin`] and its outputs.
///
/// Scratch memory is sized by the joints, so it holds about as many entries as there are joints. A
/// longer palette is made in parts of that length, and the parts after the first read their joints
/// and inverse binds from the caller's memory for each character.
pub struct Palette<'a> {
    matrices: Option<AffineGridMut<'a>>,
    dual_quats: Option<&'a DualQuatGridMut<'a>>,
    skin: &'a Skin<'a>,
    entries: usize,
    joint_count: usize,
    /// The joints and the inverse binds of the first part.
    joints: &'a [u32],
    inverse_binds: &'a [Affine],
    /// The skinning matrices of one part.
    products: &'a mut [Affine],
}

impl<'a> Palette<'a> {
    /// The skin must have been checked against each output.
    pub fn new(
        matrices: Option<AffineGridMut<'a>>,
        dual_quats: Option<&'a DualQuatGridMut<'a>>,
        skin: &'a Skin<'a>,
        joint_count: usize,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let entries = dual_quats.map_or(0, |out| out.real.columns());
        let entries = matrices.as_ref().map_or(entries, |out| out.shape().1);
        let part = entries.min(joint_count.next_multiple_of(BLOCK));
        let (joints, inverse_binds) = (scratch.take::<u32>(part)?, scratch.take::<Affine>(part)?);
        for entry in 0..entries {
            let joint = skin.joint_of(entry, joint_count)?;
            if let Some(slot) = joints.get_mut(entry) {
                *slot = joint as u32;
            }
        }
        skin.inverse_binds.read(0, inverse_binds, Origin::default())?;
        let products = scratch.take(part)?;
        Ok(Self {
            matrices,
            dual_quats,
            skin,
            entries,
            joint_count,
            joints,
            inverse_binds,
            products,
        })
    }

    /// Computes and writes one character's palette in each form that is wanted.
    pub fn write(&mut self, isa: Isa, model: &ModelMatrices<'_>, character: usize) -> Result<()> {
        let (matrices, dual_quats) = (self.matrices, self.dual_quats);
        let direct =
            matrices.as_ref().filter(|_| dual_quats.is_none() && self.entries == self.joints.len());
        if let Some([row]) = direct.and_then(|out| out.plain_rows(character, [model.shift])) {
            dispatch_any_width!(isa, L => self.multiply::<L>(model.of_joints(), Some(row)));
            return Ok(());
        }
        self.for_each_part(isa, model, &|first, products| {
            if let Some(out) = dual_quats {
                check_stretches(isa, out, products, character)?;
                dual_quats::write(isa, out, (character, first), products, model.origin);
            }
            matrices
                .as_ref()
                .map_or(Ok(()), |out| out.write(character, first, products, model.origin))
        })
    }

    /// Computes the palette part by part. `take` gets the index of each part's first entry, and its
    /// skinning matrices.
    fn for_each_part(
        &mut self,
        isa: Isa,
        model: &ModelMatrices<'_>,
        take: &dyn Fn(usize, &[Affine]) -> Result<()>,
    ) -> Result<()> {
        let (model, part) = (model.of_joints(), self.joints.len());
        dispatch_any_width!(isa, L => self.multiply::<L>(model, None));
        take(0, self.products)?;
        for first in (part..self.entries).step_by(part.max(1)) {
            let products = &mut self.products[..part.min(self.entries - first)];
            self.skin.read_inverse_binds(first, products)?;
            for (entry, matrix) in (first..).zip(&mut *products) {
                let joint = &model[self.skin.joint_of(entry, self.joint_count)?];
                dispatch!(isa, L => *matrix = product::<L>(joint, matrix));
            }
            take(first, products)?;
        }
        Ok(())
    }

    /// Writes a palette for each of the first `characters` rows of the caller's model matrices.
    fn write_all(
        &mut self,
        isa: Isa,
        model: &AffineGrid<'_>,
        characters: usize,
        scratch: &mut Scratch<'_>,
    ) -> Result<()> {
        let (characters, joints) =
            (if self.entries == 0 { 0 } else { characters }, self.joint_count);
        let mut matrices = ModelMatrices::new(joints, scratch)?;
        // A call that fails must have written nothing, so all characters are checked first.
        if let Some(out) = self.dual_quats.filter(|out| out.stretches.is_none()) {
            for character in 0..characters {
                matrices.read(model, character, joints)?;
                self.for_each_part(isa, &matrices, &|_, products| {
                    check_stretches(isa, out, products, character)
                })?;
            }
        }
        for character in 0..characters {
            matrices.read(model, character, joints)?;
            self.write(isa, &matrices, character)?;
        }
        Ok(())
    }

    /// Computes the first part of the palette, straight into `out` if that is given, and otherwise
    /// into `products`.
    #[inline(always)]
    fn multiply<L: MatrixLanes>(&mut self, model: &[Affine], out: Option<MatrixRow<'_>>) {
        for (entry, &joint) in self.joints.iter().enumerate() {
            let skinning = product::<L>(&model[joint as usize], &self.inverse_binds[entry]);
            match out {
                Some(out) => out.store::<L>(entry, &skinning),
                None => self.products[entry] = skinning,
            }
        }
    }
}

/// An error names the `character` if its skinning matrices need stretches that `out` lacks.
fn check_stretches(
    isa: Isa,
    out: &DualQuatGridMut<'_>,
    matrices: &[Affine],
    character: usize,
) -> Result<()> {
    match out.stretches.is_none() && dual_quats::need_stretches(isa, matrices) {
        true => Err(ErrorKind::NeedsStretches.at(character)),
        false => Ok(()),
    }
}

impl Kernels {
    /// Computes each character's skinning palette: its model matrices times the skin's inverse bind
    /// matrices. `out` has a column per entry of the palette, and may be `model`. An error names an
    /// entry whose joint is out of range. `scratch` needs
    /// [`scratch_size`](crate::crowd::scratch_size)`(joints, 0)` bytes.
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
    /// Each skinning matrix is split into a [stretch](DualQuatGridMut::stretches), which applies
    /// first, and a dual quaternion. The errors and the scratch memory are the same. If `out` has
    /// no stretches, an error also names a character that is scaled or mirrored.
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

/// Checks that `model` and `skin` suit palettes of this shape. Returns the number of joints, and
/// the scratch memory.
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
    palette.write_all(isa, &model, shape.0, &mut scratch)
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
            let given = model.reader_of_doubles(character)?;
            copy.iter_mut().enumerate().for_each(|(joint, matrix)| *matrix = given(joint));
            skin.write_in_doubles(&out, character, copy)
        });
    }
    palette.write_all(isa, &model, characters, &mut scratch)
}
