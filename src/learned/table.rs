//! The tables that a learned model is evaluated from, and weighted sums down their columns.

use crate::kernel::average::{Set, Terms, slime_of_logs};
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, FloatLanes, inlined};
use crate::types::try_filled;
use crate::view::Block;
use crate::{Result, Value, Vec3};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// Values in blocks of 8 columns. All rows of a block are adjacent, so a sum down a column reads
/// straight through memory.
#[derive(Clone)]
pub struct Table<T> {
    blocks: Vec<Block>,
    rows: usize,
    values: PhantomData<T>,
}

impl<T: Value> Table<T> {
    /// Builds a table from `values`, which are stored row after row. The last block is padded with
    /// `T::default()`.
    pub fn new(values: &[T], rows: usize, columns: usize) -> Result<Self> {
        let padded = columns.next_multiple_of(BLOCK);
        let mut blocks = try_filled(Block([0.0; BLOCK]), padded / BLOCK * rows * T::COUNT)?;
        for row in 0..rows {
            for column in 0..padded {
                let value =
                    if column < columns { values[row * columns + column] } else { T::default() };
                let place = &mut blocks[(column / BLOCK * rows + row) * T::COUNT..];
                for (block, &component) in place.iter_mut().zip(value.floats()) {
                    block.0[column % BLOCK] = component;
                }
            }
        }
        Ok(Self { blocks, rows, values: PhantomData })
    }

    /// Columns `first..first + L::WIDTH` of a row.
    #[inline(always)]
    pub fn load<L: FloatLanes>(&self, row: usize, first: usize) -> T::Lanes<L> {
        let blocks = &self.blocks[(first / BLOCK * self.rows + row) * T::COUNT..];
        Block::load::<T, L>(blocks, lane_of::<L>(first))
    }

    /// The columns from `first`, one in each lane, as sets to average. Row i has the weight
    /// `weights[i]`, and rows beyond the weights are left out.
    #[inline(always)]
    pub fn weighted<L: FloatLanes>(
        &self,
        first: usize,
        weights: &[f32],
    ) -> impl Set<L, T::Lanes<L>> {
        let blocks =
            &self.blocks[first / BLOCK * self.rows * T::COUNT..][..weights.len() * T::COUNT];
        let term = inlined(
            #[inline(always)]
            move |row: usize| {
                (
                    Block::load::<T, L>(&blocks[row * T::COUNT..], lane_of::<L>(first)),
                    L::splat(weights[row]),
                )
            },
        );
        Terms::<_> { count: weights.len(), term }
    }
}

/// The place of `first` in its block. Rounding it down to a multiple of the width lets the compiler
/// drop the bounds check.
#[inline(always)]
fn lane_of<L: FloatLanes>(first: usize) -> usize {
    first % BLOCK / L::WIDTH * L::WIDTH
}

/// The most joints that a [`FewJoints`] can sum for. Its callers also pass it this many weights at
/// a time.
pub const FEW: usize = 32;

/// A weighted sum of logarithms (slime) for a few chosen joints. The weights arrive a few at a
/// time, so it takes little stack.
pub struct FewJoints<'a> {
    logs: &'a Table<Vec3>,
    joints: &'a [usize],
    sums: [Vector<f32>; FEW],
}

impl<'a> FewJoints<'a> {
    #[inline(always)]
    pub fn new(logs: &'a Table<Vec3>, joints: &'a [usize]) -> Self {
        Self { logs, joints, sums: [Vector::zero(); FEW] }
    }

    /// Adds the rows from `first`, each times its weight. Rows must be added in rising order, so
    /// that the sums round as those of a whole pose do.
    #[inline(never)]
    pub fn add(&mut self, first: usize, weights: &[f32]) {
        let groups = self.logs.blocks.as_chunks::<3>().0;
        for (index, &joint) in self.joints.iter().enumerate() {
            let rows = &groups[joint / BLOCK * self.logs.rows + first..][..weights.len()];
            let mut sum = self.sums[index];
            for row in 0..weights.len() {
                sum =
                    Block::load::<Vec3, f32>(&rows[row], joint % BLOCK).mul_add(weights[row], sum);
            }
            self.sums[index] = sum;
        }
    }

    /// The blended rotation of `joints[index]`, whose logarithms were taken about `mean`.
    #[inline(always)]
    pub fn rotation(&self, index: usize, mean: Quaternion<f32>) -> Quaternion<f32> {
        slime_of_logs(&mut Terms::<_> { count: 1, term: |_| (self.sums[index], 1.0) }, mean)
    }
}
