//! A palette in the form that vertices gather from.

use super::SkinningMethod;
use crate::animation::kernel::affine::{Affine, affine};
use crate::animation::kernel::skin::{Deformation, DualQuaternion, is_similarity, strain};
use crate::animation::pose::Scratch;
use crate::animation::run::influences::MaskedList;
use crate::animation::view::AffineGrid;
use crate::kernel::Vector;
use crate::kernel::matrix::Linear;
use crate::simd::{Flat, Isa, MOST_LANES, Mask, Quads, dispatch_quads, each};
use crate::view::Components;
use crate::{ErrorKind, Result};

/// A palette that has been prepared for one call. Each matrix has a cache line of its own, and a
/// last row of (0, 0, 0, 1).
#[derive(Clone, Copy)]
pub struct Entries<'a> {
    /// The skinning matrices, or with dual quaternions the stretches.
    pub matrices: MaskedList<'a, Affine>,
    /// The inverse transposes of `matrices`, which are filled only if normals need them.
    pub for_normals: MaskedList<'a, Affine>,
    /// The real and the dual parts, which are filled only for that method.
    pub dual_quats: MaskedList<'a, [[f32; 4]; 2]>,
    /// Float [`SIGN`] is −1 for a mirror, else 1. Float [`FLATNESS`] is 1 for an entry that is flat
    /// (has a scale of 0), else 0. They are filled only if `needs` says that some entry is either.
    pub facts: MaskedList<'a, [f32; 4]>,
    pub needs: Needs,
}

pub const SIGN: usize = 0;
pub const FLATNESS: usize = 1;

/// The extra work that at least one entry of the palette makes necessary.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// With dual quaternions, an entry scales, shears or mirrors.
    pub stretches: bool,
    /// An entry has a scale of 0, so its rotation is unknown.
    pub borrowed_rotations: bool,
    /// An entry changes angles, so normals need its inverse transpose.
    pub normal_matrices: bool,
    /// An entry mirrors, so the handedness of tangents can flip.
    pub signs: bool,
}

impl<'a> Entries<'a> {
    /// Prepares the first `count` matrices of the first row of `palette`. An error names an entry
    /// that is not finite.
    pub fn new(
        isa: Isa,
        palette: &AffineGrid<'_>,
        count: usize,
        method: SkinningMethod,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (room, padded) =
            (count.next_power_of_two().max(MOST_LANES), count.next_multiple_of(MOST_LANES));
        let mut lists = Lists {
            matrices: scratch.take(room)?,
            for_normals: scratch.take(room)?,
            dual_quats: scratch.take(room)?,
            facts: scratch.take(room)?,
            needs: Needs::default(),
        };
        // Few palettes need the facts or the matrices for normals, so a second pass makes them only
        // if the first finds the need.
        for in_full in [false, true] {
            palette.read_first_row(isa, &mut lists.matrices[..count])?;
            lists.matrices[count..padded].fill(affine(|c| f32::from(c % 4 == 0)));
            if !dispatch_quads!(isa, L => lists.fill::<L>(padded, method, in_full)) {
                let row = palette.top_rows().row(0)?;
                let is_bad = |&entry: &usize| row.get(entry).is_some_and(|m| !m.all_finite());
                return Err(ErrorKind::NonFinite.at((0..count).find(is_bad).unwrap_or(0)));
            }
            let Needs { borrowed_rotations, normal_matrices, signs, .. } = lists.needs;
            if !(borrowed_rotations || normal_matrices || signs) {
                break;
            }
        }
        let Lists { matrices, for_normals, dual_quats, facts, needs } = lists;
        Ok(Self {
            matrices: MaskedList::new(matrices).ok_or(ErrorKind::Internal)?,
            for_normals: MaskedList::new(for_normals).ok_or(ErrorKind::Internal)?,
            dual_quats: MaskedList::new(dual_quats).ok_or(ErrorKind::Internal)?,
            facts: MaskedList::new(facts).ok_or(ErrorKind::Internal)?,
            needs,
        })
    }
}

/// [`Entries`] while they are being made.
struct Lists<'a> {
    matrices: &'a mut [Affine],
    for_normals: &'a mut [Affine],
    dual_quats: &'a mut [[[f32; 4]; 2]],
    facts: &'a mut [[f32; 4]],
    needs: Needs,
}

impl Lists<'_> {
    /// Fills the lists from the first `count` skinning matrices, and returns whether all of those
    /// were finite.
    #[inline(always)]
    fn fill<L: Quads>(&mut self, count: usize, method: SkinningMethod, in_full: bool) -> bool {
        let (mut taint, mut needs) = (L::zero(), self.needs);
        for step in 0..count / L::WIDTH {
            let first = step * L::WIDTH;
            let matrices = &mut self.matrices[first..][..L::WIDTH];
            let [x, y, z, origin] = load_columns::<L>(matrices);
            taint = taint + taint_of(origin);
            if method == SkinningMethod::Linear && !in_full && is_similarity([x, y, z]).all() {
                continue;
            }
            taint = taint + (taint_of(x) + taint_of(y) + taint_of(z));
            let mut deformation = Deformation::of([x, y, z]);
            needs.signs |= deformation.mirrors.any();
            needs.borrowed_rotations |= deformation.is_flat.any();
            if in_full {
                let mut facts = [L::zero(); 4];
                facts[SIGN] = L::one().negate_if(deformation.mirrors);
                facts[FLATNESS] = L::one().keep_if(deformation.is_flat);
                spread(&mut self.facts[first..], 1, facts);
            }
            if method == SkinningMethod::DualQuat {
                let (rotation, stretch) = deformation.split();
                let DualQuaternion { real, dual } = DualQuaternion::new(rotation, origin);
                for part in 0..2 {
                    let quads = &mut self.dual_quats.flat_mut()[2 * first + part..];
                    spread(quads, 2, [real, dual][part].to_array());
                }
                spread_matrices(matrices, stretch);
                if strain(stretch).gt(L::zero()).any() || in_full {
                    needs.stretches |= strain(stretch).gt(L::zero()).any();
                    deformation = Deformation::of(stretch);
                }
            }
            needs.normal_matrices |= !deformation.keeps_angles.all();
            if in_full {
                spread_matrices(&mut self.for_normals[first..], deformation.for_normals());
            }
        }
        self.needs = needs;
        taint.eq(L::zero()).all()
    }
}

/// 0 for a finite vector, else NaN.
#[inline(always)]
fn taint_of<L: Quads>(Vector { x, y, z }: Vector<L>) -> L {
    L::zero().tainted_by(x).tainted_by(y).tainted_by(z)
}

/// The columns of `L::WIDTH` matrices, with one matrix in each lane.
#[inline(always)]
fn load_columns<L: Quads>(matrices: &[Affine]) -> [Vector<L>; 4] {
    let rows = each!(4, |row| L::by_columns(each!(4, |register| {
        let (quad, first) = L::place_in_matrices(register);
        L::load(&matrices[row + 4 * quad].flat()[first..])
    })));
    each!(4, |column| {
        let [x, y, z, _] = L::transpose_quads(each!(4, |row| rows[row][column]));
        Vector::new(x, y, z)
    })
}

/// Transposes four registers, and stores each lane's four floats in every `step`th quad.
#[inline(always)]
fn spread<L: Quads>(quads: &mut [[f32; 4]], step: usize, columns: [L; 4]) {
    let quads = &mut quads[..=step * (L::WIDTH - 1)];
    L::to_rows(
        columns,
        #[inline(always)]
        |lane, row| quads[step * lane] = row.to_array(),
    );
}

/// Stores the matrix of each lane as an entry that does not translate.
#[inline(always)]
fn spread_matrices<L: Quads>(entries: &mut [Affine], matrix: Linear<L>) {
    let entries = &mut entries[..L::WIDTH];
    for column in 0..3 {
        let Vector { x, y, z } = matrix[column];
        spread(&mut entries.flat_mut()[column..], 4, [x, y, z, L::zero()]);
    }
    for lane in 0..L::WIDTH {
        entries[lane][3] = [0.0, 0.0, 0.0, 1.0];
    }
}
