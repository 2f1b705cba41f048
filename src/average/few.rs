//! A fast path for the commonest blend: up to four poses, one weight per pose, and a method that is
//! a plain sum. It runs as an element-wise kernel, because the general loop over sets would cost
//! more than the arithmetic. Both paths give the same bits.

use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Sums, Terms};
use crate::run::elements;
use crate::run::sets::Weighing;
use crate::simd::{FloatLanes, Isa, inlined};
use crate::{AverageMethod, Grid, Quat, Quats, QuatsMut, Result};

const MOST: usize = 4;

/// Blends the poses, or returns `None` if the call needs the general loop.
#[inline(never)]
pub fn blend(
    isa: Isa,
    out: &QuatsMut<'_>,
    (poses, per_pose): (&Grid<'_, Quat>, &Grid<'_, f32>),

    method: AverageMethod,
    reference: Option<Quats<'_>>,
) -> Option<Result<()>> {
    use AverageMethod::*;
    if !matches!(method, Nlerp | Flerp | Linear | NlerpPositive) || !per_pose.is_per_row() {
        return None;
    }
    let rows = poses.rows_with(per_pose, out.len()).ok().filter(|&rows| rows <= MOST)?;
    let (mut kept, mut weights, mut count) = ([0; MOST], [0.0; MOST], 0);
    for row in 0..rows {
        let weight = per_pose.row(row).ok()?.get(0)?;
        if weight != 0.0 {
            (kept[count], weights[count], count) = (row, weight, count + 1);
            // Weights that may need scaling are left to the general loop.
            (Weighing::Ratios.factor(weight.abs()) == 1.0).then_some(())?;
        }
    }
    // The general loop also handles weights whose sum is not positive.
    (weights.iter().sum::<f32>() > 0.0).then_some(())?;
    let (out, row) = (*out, |term: usize| poses.row(kept[term]).ok());
    let (a, b, c, d) = (&row(0)?, &row(1)?, &row(2)?, &row(3)?);
    Some(match method {
        Nlerp => elements!(in f32; isa, [each_layout] (out: Quat) = (
            a: Quat, b: Quat, c: Quat, d: Quat; weights: [f32; MOST], count: usize
        ) => unit(average::sum_plain(&mut few([a, b, c, d], weights, count)), false)),
        Flerp => elements!(in f32; isa, [each_layout] (out: Quat) = (
            a: Quat, b: Quat, c: Quat, d: Quat; weights: [f32; MOST], count: usize
        ) => unit(average::sum_towards_total(&mut few([a, b, c, d], weights, count)), true)),
        _ => {
            let about =
                reference.filter(|_| method == Linear).unwrap_or(Quats::one(&Quat::IDENTITY));
            elements!(in f32; isa, [each_layout] (out: Quat) = (
                a: Quat, b: Quat, c: Quat, d: Quat, about: Quat; weights: [f32; MOST], count: usize
            ) => unit(average::sum_towards(&mut few([a, b, c, d], weights, count), about), true))
        }
    })
}

/// Normalises a sum whose weights are known to have a positive total.
#[inline(always)]
fn unit<L: FloatLanes>(sums: Sums<L, 4>, make_positive: bool) -> Quaternion<L> {
    average::direction(Sums { weight: L::one(), ..sums }, make_positive).rotation
}

#[inline(always)]
fn few<L: FloatLanes>(
    members: [Quaternion<L>; MOST],
    weights: [f32; MOST],
    count: usize,
) -> impl Set<L, Quaternion<L>> {
    let term = inlined(
        #[inline(always)]
        move |i: usize| (members[i], L::splat(weights[i])),
    );
    Terms::<_, MOST> { count: count.max(1), term }
}
