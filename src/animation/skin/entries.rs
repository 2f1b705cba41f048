//! A palette in the form that vertices gather from.

use super::SkinningMethod;
use crate::animation::kernel::skin::{Deformation, DualQuaternion, strain};
use crate::animation::pose::Scratch;
use crate::animation::view::AffineGrid;
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, Isa, Mask, Quad, Shuffles, dispatch, each, lane_starts};
use crate::view::{Components, Group};
use crate::{ErrorKind, Mat3x4, Result};

/// The twelve entries of an affine matrix by columns, in a cache line of their own.
pub type Entry = [Quad; 4];

/// A palette that has been prepared for one call. The length of each list is a power of two, so
/// that indices can be [`MaskedList`](crate::animation::run::influences::MaskedList) into range.
pub struct PreparedPalette<'a> {
    /// The skinning matrices, or with dual quaternions the stretches. A stretch has no translation,
    /// so the x of that column is a flag: 1 if the entry is flat (has a scale of 0), and otherwise
    /// 0.
    pub matrices: &'a mut [Entry],
    /// The inverse transposes of `matrices`, which are filled only if normals need them.
    pub for_normals: &'a mut [Entry],
    pub dual_quats: &'a mut [[Quad; 2]],
    /// −1 for a mirror, else 1.
    pub signs: &'a mut [f32],
    pub needs: Needs,
}

/// The extra work that at least one entry of the palette makes necessary.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    /// With dual quaternions, an entry scales, shears or mirrors.
    pub stretches: bool,
    /// With dual quaternions, an entry has a scale of 0, so its rotation is unknown.
    pub borrowed_rotations: bool,
    /// An entry changes angles, so normals need its inverse transpose.
    pub normal_matrices: bool,
    /// An entry mirrors, so the handedness of tangents can flip.
    pub signs: bool,
}

impl<'a> PreparedPalette<'a> {
    /// Prepares the first `count` matrices of the first row of `palette`. An error names an entry
    /// that is not finite.
    pub fn new(
        isa: Isa,
        palette: &AffineGrid<'_>,
        count: usize,
        method: SkinningMethod,
        scratch: &mut Scratch<'a>,
    ) -> Result<Self> {
        let (given, room) = (palette.top_rows(), count.next_power_of_two().max(BLOCK));
        let groups = scratch.take::<Group<Mat3x4>>(count.div_ceil(BLOCK))?;
        tile::load(isa, &given, (0, 0), count, bytemuck::cast_slice_mut(groups));
        let mut entries = Self {
            matrices: scratch.take(room)?,
            for_normals: scratch.take(room)?,
            dual_quats: scratch.take(room)?,
            signs: scratch.take(room)?,
            needs: Needs::default(),
        };
        let fill = |entries: &mut Self| dispatch!(isa, L => entries.fill::<L>(groups, method));
        // Matrices for normals are rarely needed, so a second pass makes them only if the first
        // finds the need.
        if fill(&mut entries) && (!entries.needs.normal_matrices || fill(&mut entries)) {
            return Ok(entries);
        }
        let row = given.row(0)?;
        let not_finite = (0..count).find(|&entry| row.get(entry).is_some_and(|m| !m.all_finite()));
        Err(ErrorKind::NonFinite.at(not_finite.unwrap_or(0)))
    }

    /// Fills the lists from the matrices in `groups`, and returns whether all of those were finite.
    #[inline(always)]
    fn fill<L: Shuffles>(&mut self, groups: &[Group<Mat3x4>], method: SkinningMethod) -> bool {
        let (mut taint, with_normals) = (L::zero(), self.needs.normal_matrices);
        for first in lane_starts::<L>(groups.len() * BLOCK) {
            let mut matrix = groups[first / BLOCK].get::<L>(first % BLOCK);
            let mut own = L::zero();
            for entry in 0..12 {
                own = own.tainted_by(Mat3x4::split(matrix)[entry]);
            }
            taint = taint + own;
            let mut deformation = Deformation::of([matrix[0], matrix[1], matrix[2]]);
            L::one().negate_if(deformation.mirrors).store(&mut self.signs[first..]);
            self.needs.signs |= deformation.mirrors.any();
            if method == SkinningMethod::DualQuat {
                let (rotation, stretch) = deformation.split();
                let DualQuaternion { real, dual } = DualQuaternion::new(rotation, matrix[3]);
                spread::<L, 2>(&mut self.dual_quats[first..], 0, real.to_array());
                spread::<L, 2>(&mut self.dual_quats[first..], 1, dual.to_array());
                let flatness =
                    Vector::new(L::one().keep_if(deformation.is_flat), L::zero(), L::zero());
                self.needs.borrowed_rotations |= deformation.is_flat.any();
                matrix = [stretch[0], stretch[1], stretch[2], flatness];
                if strain(stretch).gt(L::zero()).any() || with_normals {
                    (self.needs.stretches, deformation) = (true, Deformation::of(stretch));
                }
            }
            self.needs.normal_matrices |= !deformation.keeps_angles.all();
            if with_normals {
                let [x, y, z] = deformation.for_normals();
                spread_matrices::<L>(&mut self.for_normals[first..], [x, y, z, Vector::zero()]);
            }
            spread_matrices::<L>(&mut self.matrices[first..], matrix);
        }
        taint.eq(L::zero()).all()
    }
}

/// Transposes four registers, and stores each lane's four floats as quad number `quad` of that
/// lane's row.
#[inline(always)]
fn spread<L: Shuffles, const N: usize>(rows: &mut [[Quad; N]], quad: usize, columns: [L; 4]) {
    let rows = &mut rows[..L::WIDTH];
    L::to_rows(
        columns,
        #[inline(always)]
        |lane, row| rows[lane][quad] = row,
    );
}

/// Stores the matrix of each lane as an entry.
#[inline(always)]
fn spread_matrices<L: Shuffles>(entries: &mut [Entry], matrix: [Vector<L>; 4]) {
    let floats = Mat3x4::split(matrix);
    for quad in 0..3 {
        spread::<L, 4>(entries, quad, each!(4, |i| floats[4 * quad + i]));
    }
    // With eight lanes, blending also multiplies the unused last quad. Stale subnormals there would
    // be slow.
    for lane in 0..L::WIDTH {
        entries[lane][3] = Quad::ZERO;
    }
}

/// The inverse of [`spread_matrices`], with an entry for each lane.
#[inline(always)]
pub fn gather_matrices<'a, L: Shuffles>(entry: impl Fn(usize) -> &'a Entry) -> [Vector<L>; 4] {
    let quads = each!(3, |quad| L::from_rows(
        #[inline(always)]
        |lane| entry(lane)[quad]
    ));
    Mat3x4::assemble(each!(12, |i| quads[i / 4][i % 4]))
}
