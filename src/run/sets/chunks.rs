//! Summing a chunk of a set in floats, and deciding whether the sums can be trusted.

use super::planar::GroupStream;
use crate::Value;
use crate::kernel::average::{Fold, Sums};
use crate::simd::{BLOCK, FloatLanes, MOST_LANES, Quad, each};

/// Terms per lane in one `f32` sum, and groups in a tile.
pub const CHUNK: usize = 32;

/// Room for the ten sums of a matrix and the sum of the weights, in whole fours.
pub const MOST_SUMS: usize = 12;

/// Adding across lanes is slow enough to be worth doing only this often.
pub const CHUNKS_PER_FOLD: usize = 4;

/// The sums of the terms, then that of the weights, then zeros.
pub type Totals<F> = [F; MOST_SUMS];

/// Weights of this size, or of its reciprocal, are still far from overflow and underflow.
const HEAVIEST: f32 = (1u128 << 80) as f32;
/// Brings any other weight between those two. It is a power of two, so scaling is exact.
const RESCALE: f32 = (1u128 << 100) as f32;

/// What the weights of a set mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Weighing {
    /// Only their ratios matter, so all sums may come back times one positive factor.
    Ratios,
    /// Their sizes matter, as in an accumulator, so they are never scaled.
    Absolute,
}

impl Weighing {
    /// The range in which the sum of the weights shows that no term overflowed or underflowed.
    #[inline(always)]
    pub fn trusted(self) -> TrustedWeights {
        match self {
            Self::Ratios => TrustedWeights { least: 1.0 / HEAVIEST, most: HEAVIEST },
            Self::Absolute => TrustedWeights { least: f32::NEG_INFINITY, most: f32::INFINITY },
        }
    }

    /// Whether the totals of one set show that no term overflowed, underflowed or was not finite.
    #[inline(always)]
    pub fn trusts<const K: usize>(self, weight: f64, sums: &[f64; K]) -> bool {
        let mut sizes = [0.0; 4];
        for k in 0..K {
            sizes[k % 4] += sums[k].abs();
        }
        let size = (sizes[0] + sizes[2]) + (sizes[1] + sizes[3]);
        // Negative weights take rotations back out of an accumulator.
        self.trusted().has(weight.abs() as f32, size as f32)
    }

    /// What to multiply weights by, given the largest in magnitude.
    #[inline]
    pub fn factor(self, largest: f32) -> f32 {
        match self {
            Self::Ratios if largest > HEAVIEST => 1.0 / RESCALE,
            Self::Ratios if largest < 1.0 / HEAVIEST => RESCALE,
            _ => 1.0,
        }
    }
}

/// A range for the sum of a set's weights.
#[derive(Clone, Copy)]
pub struct TrustedWeights {
    least: f32,
    most: f32,
}

impl TrustedWeights {
    pub const NOTHING: Self = Self { least: 1.0, most: 0.0 };

    /// Whether the sums are usable: that of the weights is in range, and the `total` of the other
    /// sums is finite.
    #[inline(always)]
    pub fn has<L: FloatLanes>(self, weight: L, total: L) -> L::Mask {
        let weight = weight.tainted_by(total);
        L::splat(self.least).le(weight) & weight.le(L::splat(self.most))
    }
}

/// Where a lane's terms are: a stream for the members and one for the weights.
#[derive(Clone, Copy)]
pub struct TermStreams<T: Value> {
    pub members: GroupStream<T>,
    pub weights: GroupStream<f32>,
    /// For sixteen lanes, the bytes from the first group of a step to the second, in each stream.
    pub gaps: [usize; 2],
}

impl<T: Value> TermStreams<T> {
    /// # Safety
    /// Both streams have `L::WIDTH` readable lanes at that step.
    #[inline(always)]
    pub unsafe fn term<L: FloatLanes>(self, step: usize) -> (T::Lanes<L>, L) {
        // SAFETY: the caller guarantees the step in both streams.
        unsafe {
            (
                self.members.after(step).read::<L>(self.gaps[0]),
                self.weights.after(step).read::<L>(self.gaps[1]),
            )
        }
    }

    /// The sum of the first `steps` terms.
    ///
    /// # Safety
    /// Both streams have `L::WIDTH` readable lanes at each of those steps.
    #[inline(always)]
    pub unsafe fn sum<L: FloatLanes, const K: usize>(
        self,
        steps: usize,
        fold: &impl Fold<L, T::Lanes<L>, K>,
    ) -> Sums<L, K> {
        fold.over(
            steps,
            #[inline(always)]
            move |step| {
                assert!(step < steps);
                // SAFETY: `step` is below `steps`, and the caller guarantees that many.
                unsafe { self.term::<L>(step) }
            },
        )
    }
}

/// The sums of each lane, out of their registers: the terms, and then the weights.
#[repr(C, align(32))]
pub struct SpilledSums<const LANES: usize>(pub [[f32; LANES]; MOST_SUMS]);

impl<const LANES: usize> SpilledSums<LANES> {
    pub const ZERO: Self = Self([[0.0; LANES]; MOST_SUMS]);

    #[inline(always)]
    pub fn load<L: FloatLanes, const K: usize>(&self, lane: usize) -> Sums<L, K> {
        Sums {
            terms: each!(K, |k| L::load(&self.0[k][lane..])),
            weight: L::load(&self.0[K][lane..]),
        }
    }

    #[inline(always)]
    pub fn store<L: FloatLanes, const K: usize>(&mut self, lane: usize, sums: Sums<L, K>) {
        const { assert!(K < MOST_SUMS) };
        sums.weight.store(&mut self.0[K][lane..]);
        for k in 0..K {
            sums.terms[k].store(&mut self.0[k][lane..]);
        }
    }
}

impl SpilledSums<BLOCK> {
    /// Adds the sums of a chunk to those from `lane` on. Sixteen lanes are first added down to eight.
    #[inline(always)]
    pub fn add<L: FloatLanes, const WEIGHTED: bool, const K: usize>(
        &mut self,
        lane: usize,
        sums: Sums<L, K>,
    ) {
        for k in 0..K + usize::from(WEIGHTED) {
            let sum = if k < K { sums.terms[k] } else { sums.weight };
            if const { L::WIDTH > BLOCK } {
                let mut lanes = [0.0; MOST_LANES];
                sum.store(&mut lanes);
                self.0[k] = each!(BLOCK, |i| self.0[k][i] + (lanes[i] + lanes[BLOCK + i]));
            } else {
                (L::load(&self.0[k][lane..]) + sum).store(&mut self.0[k][lane..]);
            }
        }
    }

    /// Adds all lanes of each sum to its total, in a fixed order.
    #[inline(always)]
    pub fn add_across_lanes(&self, totals: &mut Totals<f64>) {
        for four in 0..MOST_SUMS / 4 {
            let [a, b, c, d] = Quad::transpose(each!(4, |i| {
                let [low, high]: [Quad; 2] = bytemuck::cast(self.0[4 * four + i]);
                low + high
            }));
            let folded = ((a + c) + (b + d)).to_array();
            for i in 0..4 {
                totals[4 * four + i] += f64::from(folded[i]);
            }
        }
    }
}
