//! A loop over groups of joints in blocks, on any number of lanes. Each lane is a joint.
//!
//! Sixteen lanes take two groups a step. A last group that has no partner fills both halves.

use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, Moves, each};
use crate::view::Block;
use core::marker::PhantomData;

/// The joints that the lanes hold at one step.
#[derive(Clone, Copy)]
pub struct Step<L> {
    /// The group of the first lane, which is below `groups`.
    group: usize,
    /// The place of the first lane in its block, which is a multiple of the width.
    lane: usize,
    groups: usize,
    lanes: PhantomData<L>,
}

pub struct Steps<L>(Step<L>);

/// The steps that cover this many groups.
#[inline(always)]
pub fn steps<L: Moves>(groups: usize) -> Steps<L> {
    Steps(Step { group: 0, lane: 0, groups, lanes: PhantomData })
}

impl<L: Moves> Iterator for Steps<L> {
    type Item = Step<L>;

    #[inline(always)]
    fn next(&mut self) -> Option<Step<L>> {
        let step = self.0;
        if step.group >= step.groups {
            return None;
        }
        let lane = step.lane() + L::WIDTH;
        (self.0.group, self.0.lane) = (step.group + lane / BLOCK, lane % BLOCK);
        Some(step)
    }
}

impl<L: Moves> Step<L> {
    #[inline(always)]
    pub fn first_joint(self) -> usize {
        self.group * BLOCK + self.lane()
    }

    /// The groups of the first lane and of the last.
    #[inline(always)]
    fn groups(self) -> [usize; 2] {
        let group = self.group;
        [group, if L::WIDTH > BLOCK { (group + 1).min(self.groups - 1) } else { group }]
    }

    #[inline(always)]
    fn lane(self) -> usize {
        if L::HOLDS_A_BLOCK { 0 } else { self.lane }
    }

    #[inline(always)]
    pub fn load<const N: usize>(self, from: &[[Block; N]]) -> [L; N] {
        // This does not depend on the step, so the compiler checks it once, before the loop.
        assert!(self.groups <= from.len());
        let [low, high] = self.groups();
        let gap = (high - low) * size_of::<[Block; N]>();
        // SAFETY: both groups are below `self.groups`, and the lanes lie within their blocks.
        unsafe {
            let first = from.as_ptr().add(low).cast::<f32>().add(self.lane());
            each!(N, |c| L::read_blocks(first.add(c * BLOCK), gap))
        }
    }

    #[inline(always)]
    pub fn store<const N: usize>(self, to: &mut [[Block; N]], values: [L; N]) {
        assert!(self.groups <= to.len());
        let [low, high] = self.groups();
        // SAFETY: both groups are below `self.groups`.
        unsafe { self.write(to.as_mut_ptr().cast(), [N * low, N * high], values) }
    }

    /// Stores the first group of this step at the first of these blocks of `to`, and the last at the
    /// second.
    #[inline(always)]
    pub fn scatter<const N: usize>(
        self,
        to: &mut [Block],
        [low, high]: [usize; 2],
        values: [L; N],
    ) {
        let starts = to.len().saturating_sub(N - 1);
        assert!(low < starts && high < starts);
        // SAFETY: `N` blocks follow each offset below `starts`.
        unsafe { self.write(to.as_mut_ptr(), [low, high], values) }
    }

    /// # Safety
    /// `N` blocks are writable at each of the two offsets from `to`.
    #[inline(always)]
    unsafe fn write<const N: usize>(self, to: *mut Block, [low, high]: [usize; 2], values: [L; N]) {
        let gap = high.wrapping_sub(low).wrapping_mul(size_of::<Block>());
        for c in 0..N {
            // SAFETY: the caller guarantees both groups, and the lanes lie within their blocks.
            unsafe { values[c].write_blocks(to.add(low + c).cast::<f32>().add(self.lane()), gap) };
        }
    }

    #[inline(always)]
    pub fn rotation(self, from: &[[Block; 4]]) -> Quaternion<L> {
        Quaternion::from_array(self.load(from))
    }

    #[inline(always)]
    pub fn vector(self, from: &[[Block; 3]]) -> Vector<L> {
        Vector::from_array(self.load(from))
    }

    /// One number for each joint.
    #[inline(always)]
    pub fn number(self, from: &[Block]) -> L {
        self.load::<1>(from.as_chunks().0)[0]
    }
}
