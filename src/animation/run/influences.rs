//! Reads the joints and weights of a run of vertices.

use super::vertices::{RUN, RUN_GROUPS};
use crate::animation::view::influences::{
    Influences, JointIndex, JointWeight, MAX_INFLUENCES, Number,
};
use crate::simd::{
    BLOCK, FloatLanes, Lanes, Mask, Quad, Shuffles, cold_path, each, inlined, lane_starts,
};
use crate::view::Block;

/// A vertex whose weights sum to less than this follows its first joint.
const LEAST_SUM: f32 = f32::MIN_POSITIVE;

/// A list whose indices are masked into range, so that reading it is sound even if an output
/// overwrites the indices after they were checked. Its length must be a power of two, so that
/// masking leaves valid indices unchanged.
#[derive(Clone, Copy)]
pub struct MaskedList<'a, T> {
    items: &'a [T],
    mask: usize,
}

impl<'a, T> MaskedList<'a, T> {
    #[inline(always)]
    pub fn new(items: &'a [T]) -> Option<Self> {
        debug_assert!(items.is_empty() || items.len().is_power_of_two());
        Some(Self { items, mask: items.len().checked_sub(1)? })
    }

    #[inline(always)]
    pub fn get(&self, index: u16) -> &'a T {
        // SAFETY: a masked index is at most `mask`, which is the last index of `items`.
        unsafe { self.items.get_unchecked(usize::from(index) & self.mask) }
    }
}

/// Linear blending: for each vertex, the weighted sum of the palette's matrices. A matrix is a row
/// of 16 floats, of which the first twelve are used. The lanes hold the floats of one matrix, so
/// nothing has to be transposed.
pub struct RowSums<'a> {
    pub palette: MaskedList<'a, [f32; 16]>,
    pub sums: &'a mut [[f32; 16]; RUN],
    /// What each sum must be multiplied by, for its weights to sum to 1.
    pub gains: &'a mut [f32; RUN],
}

impl RowSums<'_> {
    /// Blends the first [`RUN`] vertices of `run`.
    #[inline(always)]
    pub fn fill<L: FloatLanes>(mut self, run: &Influences<'_>) {
        // SAFETY: each arm passes the types that it matched. Joints that are not `u8` are `u16`.
        unsafe {
            match (run.joints.number, run.weights.number) {
                (Number::U8, Number::U8) => self.add::<L, u8, u8>(run),
                (Number::U8, Number::U16) => self.add::<L, u8, u16>(run),
                (Number::U8, Number::F32) => self.add::<L, u8, f32>(run),
                (_, Number::U8) => self.add::<L, u16, u8>(run),
                (_, Number::U16) => self.add::<L, u16, u16>(run),
                (_, Number::F32) => self.add::<L, u16, f32>(run),
            }
        }
        let count = run.len.min(RUN);
        for first in lane_starts::<L>(count) {
            if L::load(&self.gains[first..]).lt(L::splat(LEAST_SUM)).any() {
                cold_path();
                self.follow_first_joints(run, first..count.min(first + L::WIDTH));
            }
            L::load(&self.gains[first..]).recip().store(&mut self.gains[first..]);
        }
    }

    /// Fills `sums`, and leaves the sum of each vertex's weights in `gains`.
    ///
    /// # Safety
    /// The joints of `run` must be of type `J`, and its weights of type `W`.
    #[inline(always)]
    unsafe fn add<L: FloatLanes, J: JointIndex, W: JointWeight>(&mut self, run: &Influences<'_>) {
        debug_assert!(run.joints.number == J::NUMBER && run.weights.number == W::NUMBER);
        let (Influences { joints, weights, .. }, palette) = (*run, self.palette);
        let (sums, gains) = (&mut *self.sums, &mut *self.gains);
        let mut add_all = inlined(
            #[inline(always)]
            |slots: usize| {
                for vertex in 0..run.len.min(RUN) {
                    // Adding to −0 changes nothing, so the first term costs no addition.
                    let (mut sum, mut total) = ([L::splat(-0.0); 12], L::splat(-0.0));
                    for slot in 0..slots {
                        // SAFETY: `vertex` is below the run's length and `slot` is below its
                        // influences per vertex. The caller guarantees the types.
                        let (joint, weight) = unsafe {
                            (joints.read::<J, J>(vertex, slot), weights.read::<W, W>(vertex, slot))
                        };
                        let (row, weight) = (palette.get(joint.entry()), L::splat(weight.weight()));
                        for first in lane_starts::<L>(12) {
                            sum[first] = L::load(&row[first..]).mul_add(weight, sum[first]);
                        }
                        total = total + weight;
                    }
                    for first in lane_starts::<L>(12) {
                        sum[first].store(&mut sums[vertex][first..]);
                    }
                    gains[vertex] = total.first();
                }
            },
        );
        // Nearly every mesh has four influences per vertex, and a loop of constant length is
        // unrolled.
        if L::WIDTH > 1 && run.per_vertex == 4 { add_all(4) } else { add_all(run.per_vertex) }
    }

    /// Gives each of `vertices` whose weights sum to nothing the matrix of its first joint.
    #[inline(never)]
    fn follow_first_joints(&mut self, run: &Influences<'_>, vertices: core::ops::Range<usize>) {
        for vertex in vertices.filter(|&vertex| vertex < run.len) {
            if self.gains[vertex] < LEAST_SUM {
                // SAFETY: `vertex` is in the run, every vertex has a slot 0, and each arm reads the
                // type that it matched.
                let joint = unsafe {
                    match run.joints.number {
                        Number::U8 => run.joints.read::<u8, u8>(vertex, 0).into(),
                        _ => run.joints.read::<u16, u16>(vertex, 0),
                    }
                };
                self.sums[vertex] = *self.palette.get(joint);
                self.gains[vertex] = 1f32.tainted_by(self.gains[vertex]);
            }
        }
    }
}

/// The influences of a run of vertices, with the weights transposed to have a vertex in each lane.
/// Lanes beyond the run hold stale values.
pub struct InfluenceTile {
    per_vertex: usize,
    groups: usize,
    pub joints: [[[u16; MAX_INFLUENCES]; BLOCK]; RUN_GROUPS],
    /// The weights of each vertex have a positive sum.
    pub weights: [[Block; MAX_INFLUENCES]; RUN_GROUPS],
}

impl InfluenceTile {
    pub const EMPTY: Self = Self {
        per_vertex: 0,
        groups: 0,
        joints: [[[0; MAX_INFLUENCES]; BLOCK]; RUN_GROUPS],
        weights: [[Block::ZERO; MAX_INFLUENCES]; RUN_GROUPS],
    };

    /// Reads the first [`RUN`] vertices of `run`.
    #[inline(always)]
    pub fn read<L: Shuffles>(&mut self, run: &Influences<'_>) {
        let count = run.len.min(RUN);
        (self.per_vertex, self.groups) = (run.per_vertex, count.div_ceil(BLOCK));
        // SAFETY: `count` is at most the run's length, `self` now has the run's shape, and each arm
        // passes the type that it matched.
        unsafe {
            match run.joints.number {
                Number::U8 => self.read_joints::<u8>(run, count),
                _ => self.read_joints::<u16>(run, count),
            }
            match run.weights.number {
                Number::U8 => self.read_weights::<L, u8>(run, count),
                Number::U16 => self.read_weights::<L, u16>(run, count),
                Number::F32 => self.read_weights::<L, f32>(run, count),
            }
        }
        self.follow_first_joints::<L>();
    }

    /// The numbers of influences per vertex and of groups. They are clamped so that the compiler
    /// can drop the bounds checks of loops over them.
    #[inline(always)]
    pub fn shape(&self) -> (usize, usize) {
        (self.per_vertex.min(MAX_INFLUENCES), self.groups.min(RUN_GROUPS))
    }

    /// # Safety
    /// `run` must have at least `count` vertices, with `self.per_vertex` joints of type `J` each.
    #[inline(always)]
    unsafe fn read_joints<J: JointIndex>(&mut self, run: &Influences<'_>, count: usize) {
        debug_assert!(count <= run.len && self.per_vertex == run.per_vertex);
        debug_assert_eq!(run.joints.number, J::NUMBER);
        let (slots, joints) = (self.shape().0, run.joints);
        let tile: &mut [[u16; MAX_INFLUENCES]; RUN] = bytemuck::cast_mut(&mut self.joints);
        for quad in 0..slots / 4 {
            for vertex in 0..count {
                // SAFETY: `vertex` is below `count`, and slots `4 * quad` to `4 * quad + 3` are
                // below `slots`.
                let four = unsafe { joints.read::<J, [J; 4]>(vertex, 4 * quad) };
                tile[vertex].as_chunks_mut().0[quad] = each!(4, |i| four[i].entry());
            }
        }
        for slot in slots / 4 * 4..slots {
            for vertex in 0..count {
                // SAFETY: `vertex` is below `count`, and `slot` is below `slots`.
                tile[vertex][slot] = unsafe { joints.read::<J, J>(vertex, slot) }.entry();
            }
        }
    }

    /// # Safety
    /// `run` must have at least `count` vertices, with `self.per_vertex` weights of type `W` each.
    /// `self.groups` must be the number of groups that `count` vertices take up.
    #[inline(always)]
    unsafe fn read_weights<L: Shuffles, W: JointWeight>(
        &mut self,
        run: &Influences<'_>,
        count: usize,
    ) {
        debug_assert!(count <= run.len && self.per_vertex == run.per_vertex);
        debug_assert!(run.weights.number == W::NUMBER && self.groups == count.div_ceil(BLOCK));
        let ((slots, groups), weights) = (self.shape(), run.weights);
        let four = inlined(
            #[inline(always)]
            // SAFETY: the loop below calls this only if all groups are whole, so `vertex` is below
            // `count`, and only for four slots that are below `slots`.
            |vertex: usize, slot: usize| unsafe {
                if W::NUMBER == Number::F32 {
                    return weights.read::<W, Quad>(vertex, slot);
                }
                let integers = weights.read::<W, [W; 4]>(vertex, slot);
                Quad::from(each!(4, |i| integers[i].weight()))
            },
        );
        let quads = if count.is_multiple_of(BLOCK) { slots / 4 } else { 0 };
        for quad in 0..quads {
            for group in 0..groups {
                for first in lane_starts::<L>(BLOCK) {
                    let columns = L::from_rows(
                        #[inline(always)]
                        |lane| four(group * BLOCK + first + lane, 4 * quad),
                    );
                    for i in 0..4 {
                        columns[i].store(&mut self.weights[group][4 * quad + i].0[first..]);
                    }
                }
            }
        }
        for slot in 4 * quads..slots {
            for vertex in 0..count {
                // SAFETY: `vertex` is below `count`, and `slot` is below `slots`.
                let weight = unsafe { weights.read::<W, W>(vertex, slot) };
                self.weights[vertex / BLOCK][slot].0[vertex % BLOCK] = weight.weight();
            }
        }
    }

    /// Gives each vertex whose weights sum to nothing a weight of 1 for its first joint, and 0 for
    /// the others.
    #[inline(always)]
    fn follow_first_joints<L: FloatLanes>(&mut self) {
        let (slots, groups) = self.shape();
        for group in 0..groups {
            let weights = &mut self.weights[group];
            for first in lane_starts::<L>(BLOCK) {
                let mut sum = L::zero();
                for slot in 0..slots {
                    sum = sum + L::load(&weights[slot].0[first..]);
                }
                let nothing = sum.lt(L::splat(LEAST_SUM));
                for slot in 0..if nothing.any() { slots } else { 0 } {
                    cold_path();
                    let weight = &mut weights[slot].0[first..];
                    let alone = L::splat(f32::from(slot == 0)).tainted_by(sum);
                    L::select(nothing, alone, L::load(weight)).store(weight);
                }
            }
        }
    }
}
