//! The vectors of a run between being moved and being written.

use super::VerticesMut;
use super::terms::{RunTerms, SharedJoints, Terms, column};
use crate::animation::kernel::affine::Affine;
use crate::animation::kernel::skin::moved_coordinate;
use crate::animation::run::influences::{MaskedList, WideInfluences};
use crate::animation::run::vertices::{Plane, VectorRun, VectorRunMut, copy_out, steps};
use crate::kernel::Vector;
use crate::simd::{Isa, Quads, dispatch_quads, each};
use core::ops::Range;

/// Which attributes a pass takes, by these indices.
pub type Chosen = [bool; 3];
pub const POSITIONS: usize = 0;
pub const NORMALS: usize = 1;
pub const TANGENTS: usize = 2;

/// The positions, the normals and the tangents of a run. All are read before any is written, so an
/// output may share memory with any input.
pub struct Moved {
    /// How many vertices the run has.
    pub count: usize,
    /// The x, y and z of each attribute, or its rows.
    planes: [[Plane; 4]; 3],
    /// The handedness of each vertex. The mesh fills it before each run, if it is wanted.
    pub handedness: Plane,
    /// Whether an attribute's planes hold the four [rows](crate::animation::run::vertices::RowCursor) of each step.
    in_rows: [bool; 3],
    /// Whether the positions have yet to be divided by the fourth floats of their rows.
    needs_dividing: bool,
}

impl Moved {
    pub const EMPTY: Self = Self {
        count: 0,
        planes: [[Plane::ZERO; 4]; 3],
        handedness: Plane::ZERO,
        in_rows: [false; 3],
        needs_dividing: false,
    };

    /// The step from vertex `first`, and the fourth floats of its rows if it has rows.
    #[inline(always)]
    pub fn get<L: Quads>(&self, attribute: usize, first: usize) -> (Vector<L>, L) {
        let planes = &self.planes[attribute];
        let [x, y, z] = each!(3, |c| planes[c].get::<L>(first));
        if !self.in_rows[attribute] {
            return (Vector::new(x, y, z), L::one());
        }
        let [x, y, z, w] = L::transpose_quads([x, y, z, planes[3].get(first)]);
        (Vector::new(x, y, z), w)
    }

    /// Sets a step. Once all of an attribute's are set, [`Self::now_in_planes`] must be called.
    #[inline(always)]
    pub fn set<L: Quads>(&mut self, attribute: usize, first: usize, vector: Vector<L>) {
        for c in 0..3 {
            self.planes[attribute][c].set(first, vector.to_array()[c]);
        }
    }

    #[inline(always)]
    pub fn now_in_planes(&mut self, attribute: usize) {
        self.in_rows[attribute] = false;
        self.needs_dividing &= attribute != POSITIONS;
    }

    /// Takes an attribute as it is.
    pub fn copy_rows(&mut self, isa: Isa, attribute: usize, from: &VectorRun<'_>) {
        let (planes, count) = (&mut self.planes[attribute], self.count);
        dispatch_quads!(isa, L => for first in steps::<L>(count) {
            let rows = from.rows::<L>(first);
            for row in 0..4 {
                planes[row].set(first, rows[row]);
            }
        });
        self.in_rows[attribute] = true;
    }

    /// Takes an attribute as it is.
    pub fn copy_planes(&mut self, attribute: usize, from: &[Plane; 3]) {
        self.planes[attribute][..3].copy_from_slice(from);
        self.now_in_planes(attribute);
    }

    /// Linear blending of vertices that have joints of their own. Unless `is_normalized`, positions
    /// will be divided by the sums of their weights. It returns false if a vertex is weightless.
    #[inline(never)]
    pub fn blend_own(
        &mut self,
        isa: Isa,
        influences: &WideInfluences<'_>,
        is_normalized: bool,
        (vectors, chosen): (&[VectorRun<'_>; 3], &Chosen),
        palette: &MaskedList<'_, Affine>,
    ) -> bool {
        for attribute in 0..3 {
            self.in_rows[attribute] |= chosen[attribute];
        }
        if chosen[POSITIONS] {
            self.needs_dividing = !is_normalized;
        }
        let (planes, count) = (&mut self.planes, self.count);
        dispatch_quads!(isa, L => influences.move_vectors::<L>(planes, (vectors, *chosen), *palette, count))
    }

    /// Linear blending of vertices that share their joints, and whose weights sum to 1. It does the
    /// arithmetic of [`Self::blend_own`], with terms of weight 0 in between.
    #[inline(never)]
    pub fn blend_shared(
        &mut self,
        isa: Isa,
        joints: &SharedJoints<'_>,
        (vectors, chosen): (&[&[Plane; 3]; 3], &Chosen),
        palette: &MaskedList<'_, Affine>,
    ) {
        dispatch_quads!(isa, L => self.sum_shared::<L>(*joints, (*vectors, *chosen), *palette));
        for attribute in 0..3 {
            if chosen[attribute] {
                self.now_in_planes(attribute);
            }
        }
    }

    #[inline(always)]
    fn sum_shared<L: Quads>(
        &mut self,
        joints: SharedJoints<'_>,
        (vectors, chosen): ([&[Plane; 3]; 3], Chosen),
        palette: MaskedList<'_, Affine>,
    ) {
        for first in steps::<L>(self.count) {
            let (terms, mut sum) = (joints.step::<L>(first), [Vector::<L>::zero(); 4]);
            for slot in terms.slots() {
                let weight = terms.weight(slot);
                for c in 0..4 {
                    sum[c] = column(&terms, slot, palette, c).mul_add(weight, sum[c]);
                }
            }
            for attribute in 0..3 {
                if chosen[attribute] {
                    let vector = each!(3, |c| vectors[attribute][c].get(first));
                    for axis in 0..3 {
                        let [x, y, z, origin] = each!(4, |c| sum[c].to_array()[axis]);
                        let translation = if attribute == POSITIONS { Some(origin) } else { None };
                        self.planes[attribute][axis]
                            .set(first, moved_coordinate([x, y, z], vector, translation));
                    }
                }
            }
        }
    }

    /// Finishes the vertices that follow the first `skip`, and writes them to a `run` of `out`.
    #[inline(never)]
    pub fn write(&mut self, isa: Isa, out: &VerticesMut<'_>, run: &Range<usize>, skip: usize) {
        dispatch_quads!(isa, L => self.finish::<L>(isa, out, run, skip));
    }

    #[inline(always)]
    fn finish<L: Quads>(
        &mut self,
        isa: Isa,
        out: &VerticesMut<'_>,
        run: &Range<usize>,
        skip: usize,
    ) {
        let mut unwritten = POSITIONS;
        if skip == 0
            && let Some(normals) = &out.normals
            && let Some(normals) = VectorRunMut::of(normals, run)
            && let Some(positions) = VectorRunMut::of(&out.positions, run)
            && let Some(pair) = positions.paired_with(normals)
        {
            for first in steps::<L>(self.count) {
                pair.write(
                    first,
                    self.finished::<L>(POSITIONS, first),
                    self.finished(NORMALS, first),
                );
            }
            unwritten = TANGENTS;
        }
        for attribute in unwritten..3 {
            let view = match attribute {
                POSITIONS => Some(&out.positions),
                NORMALS => out.normals.as_ref(),
                _ => out.tangents.as_ref(),
            };
            let Some(view) = view else { continue };
            let direct = if skip == 0 { VectorRunMut::of(view, run) } else { None };
            for first in steps::<L>(self.count) {
                let vector = self.finished::<L>(attribute, first);
                match direct {
                    Some(direct) => direct.write(first, vector),
                    None => self.set(attribute, first, vector),
                }
            }
            if direct.is_none() {
                copy_out(isa, view, run, &self.planes[attribute], skip);
            }
        }
    }

    /// Positions that are divided by the sums of their weights, or directions of unit length.
    #[inline(always)]
    fn finished<L: Quads>(&self, attribute: usize, first: usize) -> Vector<L> {
        let (vector, weight) = self.get::<L>(attribute, first);
        // Adding zero turns −0 into 0. The terms of weight 0 that a vertex gets from its neighbours'
        // joints can change the sign of a zero, and nothing else.
        if attribute != POSITIONS {
            let scaled = vector.rescale();
            Vector::from_array(scaled.vector).mul_add(scaled.square.sqrt().recip(), Vector::zero())
        } else if self.needs_dividing {
            vector.mul_add(weight.recip(), Vector::zero())
        } else {
            vector + Vector::zero()
        }
    }
}
