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

/// A list that no index can leave, even if an output overwrites the indices after their check. With
/// a length that is a power of two, those inside it are left as they are.
#[derive(Clone, Copy)]
pub struct Masked<'a, T> {
    items: &'a [T],
    mask: usize,
}

impl<'a, T> Masked<'a, T> {
    #[inline(always)]
    pub fn new(items: &'a [T]) -> Option<Self> {
        Some(Self { items, mask: items.len().checked_sub(1)? })
    }

    #[inline(always)]
    pub fn get(&self, index: u16) -> &'a T {
        // SAFETY: the result is at most the mask, which is the last index.
        unsafe { self.items.get_unchecked(usize::from(index) & self.mask) }
    }
}

/// Weighted sums of a palette's rows, of which twelve floats matter. The lanes hold the floats of
/// one row, so that it is read whole.
pub struct RowSums<'a> {
    pub palette: Masked<'a, [f32; 16]>,
    pub sums: &'a mut [[f32; 16]; RUN],
    /// What each sum must be multiplied by, for its weights to sum to 1.
    pub gains: &'a mut [f32; RUN],
}

impl RowSums<'_> {
    /// For the first [`RUN`] vertices.
    #[inline(always)]
    pub fn fill<L: FloatLanes>(mut self, run: &Influences<'_>) {
        // SAFETY: each arm names the types of the run.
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

    /// Leaves the sum of the weights in each gain.
    ///
    /// # Safety
    /// The joints are `J`s, and the weights `W`s.
    #[inline(always)]
    unsafe fn add<L: FloatLanes, J: JointIndex, W: JointWeight>(&mut self, run: &Influences<'_>) {
        let (Influences { joints, weights, .. }, palette) = (*run, self.palette);
        let (sums, gains) = (&mut *self.sums, &mut *self.gains);
        let mut add_all = inlined(
            #[inline(always)]
            |slots: usize| {
                for vertex in 0..run.len.min(RUN) {
                    // Adding to −0 changes nothing, so the first term costs no addition.
                    let (mut sum, mut total) = ([L::splat(-0.0); 12], L::splat(-0.0));
                    for slot in 0..slots {
                        // SAFETY: the vertex has this slot.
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
        // Nearly every mesh has four, and a loop of known length is unrolled.
        if L::WIDTH > 1 && run.per_vertex == 4 { add_all(4) } else { add_all(run.per_vertex) }
    }

    #[inline(never)]
    fn follow_first_joints(&mut self, run: &Influences<'_>, vertices: core::ops::Range<usize>) {
        for vertex in vertices.filter(|&vertex| vertex < run.len) {
            if self.gains[vertex] < LEAST_SUM {
                // SAFETY: the vertex exists, and each arm names the type of its joints.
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

/// The influences of a run, for a vertex in each lane. Vertices beyond it have any joints.
pub struct InfluenceTile {
    per_vertex: usize,
    groups: usize,
    pub joints: [[[u16; MAX_INFLUENCES]; BLOCK]; RUN_GROUPS],
    /// Those of a vertex have a positive sum.
    pub weights: [[Block; MAX_INFLUENCES]; RUN_GROUPS],
}

impl InfluenceTile {
    pub const EMPTY: Self = Self {
        per_vertex: 0,
        groups: 0,
        joints: [[[0; MAX_INFLUENCES]; BLOCK]; RUN_GROUPS],
        weights: [[Block::ZERO; MAX_INFLUENCES]; RUN_GROUPS],
    };

    /// Takes the first [`RUN`] vertices.
    #[inline(always)]
    pub fn read<L: Shuffles>(&mut self, run: &Influences<'_>) {
        let count = run.len.min(RUN);
        (self.per_vertex, self.groups) = (run.per_vertex, count.div_ceil(BLOCK));
        // SAFETY: the run has that many vertices, and each arm names their type.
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

    /// (slots, groups), in a form that spares the loops over them their bounds checks.
    #[inline(always)]
    pub fn shape(&self) -> (usize, usize) {
        (self.per_vertex.min(MAX_INFLUENCES), self.groups.min(RUN_GROUPS))
    }

    /// # Safety
    /// The run has `count` vertices, whose joints are `J`s.
    #[inline(always)]
    unsafe fn read_joints<J: JointIndex>(&mut self, run: &Influences<'_>, count: usize) {
        let (slots, joints) = (self.shape().0, run.joints);
        let tile: &mut [[u16; MAX_INFLUENCES]; RUN] = bytemuck::cast_mut(&mut self.joints);
        for quad in 0..slots / 4 {
            for vertex in 0..count {
                // SAFETY: the vertex has these four.
                let four = unsafe { joints.read::<J, [J; 4]>(vertex, 4 * quad) };
                tile[vertex].as_chunks_mut().0[quad] = each!(4, |i| four[i].entry());
            }
        }
        for slot in slots / 4 * 4..slots {
            for vertex in 0..count {
                // SAFETY: the vertex has this one.
                tile[vertex][slot] = unsafe { joints.read::<J, J>(vertex, slot) }.entry();
            }
        }
    }

    /// # Safety
    /// The run has `count` vertices, whose weights are `W`s.
    #[inline(always)]
    unsafe fn read_weights<L: Shuffles, W: JointWeight>(
        &mut self,
        run: &Influences<'_>,
        count: usize,
    ) {
        let ((slots, groups), weights) = (self.shape(), run.weights);
        let four = inlined(
            #[inline(always)]
            // SAFETY: it is only asked for four weights that a vertex has.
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
                // SAFETY: the vertex has this one.
                let weight = unsafe { weights.read::<W, W>(vertex, slot) };
                self.weights[vertex / BLOCK][slot].0[vertex % BLOCK] = weight.weight();
            }
        }
    }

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
