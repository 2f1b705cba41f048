//! The loop over weighted sets in memory, in the two shapes that averages come in.
//!
//! Both add up chunks of [`CHUNK`] terms in `f32` and the chunks in `f64`, since one long `f32`
//! sum shifts the mean of a tight cluster by degrees. Only the innermost loop is compiled for
//! each formula.
//!
//! That loop tests nothing. Sums that a member of no weight or the scale of the weights may have
//! spoiled are noticed afterwards, and made again from cleaned tiles.

mod columns;
mod one;
mod sliding;
mod source;

pub use columns::{ColumnSets, with_columns, with_sliding_window};
pub use one::OneSet;
pub use sliding::Sliding;
pub use source::SetTiles;

use super::stream::Stream;
use crate::Value;
use crate::kernel::average::{Fold, Sums};
use crate::simd::{FloatLanes, each};
use crate::view::Block;

/// Terms per lane in one `f32` sum, and groups in a tile.
const CHUNK: usize = 32;

/// Room for the ten sums of a matrix and the sum of the weights, in whole fours.
const MOST_SUMS: usize = 12;

/// Weights of this size, or of its reciprocal, are still far from overflow and underflow.
const HEAVIEST: f32 = (1u128 << 80) as f32;
/// Brings any other weight between those two. It is a power of two, so scaling is exact.
const RESCALE: f32 = (1u128 << 100) as f32;

/// What the weights of a set mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Weighing {
    /// Only their ratios matter, so all sums may come back times one positive factor.
    Ratios,
    /// They count as they are.
    Absolute,
}

impl Weighing {
    /// The sums of weights that need no second look.
    #[inline(always)]
    fn trusted(self) -> Trusted {
        match self {
            Self::Ratios => Trusted { least: 1.0 / HEAVIEST, most: HEAVIEST },
            Self::Absolute => Trusted { least: f32::NEG_INFINITY, most: f32::INFINITY },
        }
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
struct Trusted {
    least: f32,
    most: f32,
}

impl Trusted {
    const NOTHING: Self = Self { least: 1.0, most: 0.0 };

    /// Whether sums can stand, given that of the weights and a `total` of the others.
    #[inline(always)]
    fn has<L: FloatLanes>(self, weight: L, total: L) -> L::Mask {
        let weight = weight.tainted_by(total);
        L::splat(self.least).le(weight) & weight.le(L::splat(self.most))
    }
}

/// The sum of `steps` terms.
///
/// # Safety
/// Both streams are planar, with `L::WIDTH` readable lanes at each of `steps` steps.
#[inline(always)]
unsafe fn add_chunk<T: Value, L: FloatLanes, const K: usize>(
    (members, weights): (Stream<T>, Stream<f32>),
    steps: usize,
    fold: &impl Fold<L, T::Lanes<L>, K>,
) -> Sums<L, K> {
    fold.over(
        steps,
        #[inline(always)]
        move |step| {
            assert!(step < steps);
            // SAFETY: it is one of the steps.
            unsafe { (members.after(step).read::<L>(), weights.after(step).read::<L>()) }
        },
    )
}

/// The sums of each lane, out of their registers: the terms, and then the weights.
struct Spilled([Block; MOST_SUMS]);

impl Spilled {
    const ZERO: Self = Self([Block::ZERO; MOST_SUMS]);

    #[inline(always)]
    fn load<L: FloatLanes, const K: usize>(&self, lane: usize) -> Sums<L, K> {
        Sums {
            terms: each!(K, |k| L::load(&self.0[k].0[lane..])),
            weight: L::load(&self.0[K].0[lane..]),
        }
    }

    #[inline(always)]
    fn store<L: FloatLanes, const K: usize>(&mut self, lane: usize, sums: Sums<L, K>) {
        const { assert!(K < MOST_SUMS) };
        sums.weight.store(&mut self.0[K].0[lane..]);
        for k in 0..K {
            sums.terms[k].store(&mut self.0[k].0[lane..]);
        }
    }
}
