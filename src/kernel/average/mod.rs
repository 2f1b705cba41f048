//! Weighted averages, written against a [`Set`] so that each serves one large set and many small
//! ones alike.
//!
//! A lane whose set is unusable (no positive weight sum, or data that is not finite) gets NaN.

mod angles;
mod logarithms;
mod median;
mod set;
mod shared;
mod sums;

use super::Quaternion;
use crate::AverageMethod;
use crate::simd::Lanes;

pub use angles::{by_angles, circular_angle};
pub use logarithms::{by_iteration, by_logarithms, slime_of_logs};
pub use median::median;
pub use set::{Fold, Set, Sums, Terms};
pub use shared::{Averaged, Settings, limits_of_iteration};
pub use sums::{
    add_aligned, by_sums, direction, eigenvector, outer_products, sum_plain, sum_towards,
    sum_towards_total,
};

/// The average of a set by any method. `reference` defaults to the identity, or for `Sasquatch` and
/// `Median` to the eigenvector mean.
#[inline(always)]
pub fn average<L: Lanes>(
    set: &mut impl Set<L, Quaternion<L>>,
    settings: Settings,
    reference: Option<Quaternion<L>>,
) -> Averaged<L> {
    match Family::of(settings.method) {
        Family::Sums => by_sums(set, settings.method, reference.unwrap_or(Quaternion::identity())),
        Family::Iterations => by_iteration(set, settings, reference),
        Family::Angles => by_angles(set, settings),
        Family::Median => L::out_of_line(
            #[inline(always)]
            move || median(set, settings, reference),
        ),
    }
}

/// Groups of methods that share their code. Each group is compiled once for each kind of set.
pub enum Family {
    Sums,
    /// `Eigenvector`, `Sasquatch`, which starts from it, and `Logarithmic` and `Slime`, which are
    /// one step of `Sasquatch`.
    Iterations,
    Angles,
    Median,
}

impl Family {
    #[inline(always)]
    pub fn of(method: AverageMethod) -> Self {
        use AverageMethod::*;
        match method {
            Nlerp | NlerpPositive | Linear | Flerp => Self::Sums,
            Eigenvector | Logarithmic | Slime | Sasquatch => Self::Iterations,
            Circular | SmoothedCircular => Self::Angles,
            Median => Self::Median,
        }
    }
}
