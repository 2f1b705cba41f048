//! The cheap sums of up to four poses with a weight per pose, which is most blending. They run as
//! element-wise kernels, since the loop over a set would cost more than their arithmetic. The
//! bits are the same either way.

use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Sums, Terms};
use crate::run::elements;
use crate::run::sets::Weighing;
use crate::simd::{FloatLanes, Isa, inlined};
use crate::{AverageMethod, AverageOptions, Grid, Quat, Quats, QuatsMut, Result};

const MOST: usize = 4;

/// `None` if the call is not of this kind.
#[inline(never)]
pub fn blend(
    isa: Isa,
    out: &QuatsMut<'_>,
    (poses, per_pose): (&Grid<'_, Quat>, &Grid<'_, f32>),
    options: &AverageOptions<'_>,
) -> Option<Result<()>> {
    use AverageMethod::*;
    if !matches!(options.method, Nlerp | Flerp | Linear | NlerpPositive) || !per_pose.is_per_row() {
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
    // So are those that give no average.
    (weights.iter().sum::<f32>() > 0.0).then_some(())?;
    let (out, row) = (*out, |term: usize| poses.row(kept[term]).ok());
    let (a, b, c, d) = (&row(0)?, &row(1)?, &row(2)?, &row(3)?);
    Some(match options.method {
        Nlerp => elements!(isa, [each_layout] (out: Quat) = (
            a: Quat, b: Quat, c: Quat, d: Quat; weights: [f32; MOST], count: usize
        ) => unit(average::sum_plain(&mut few([a, b, c, d], weights, count)), false)),
        Flerp => elements!(isa, [each_layout] (out: Quat) = (
            a: Quat, b: Quat, c: Quat, d: Quat; weights: [f32; MOST], count: usize
        ) => unit(average::sum_towards_total(&mut few([a, b, c, d], weights, count)), true)),
        method => {
            let about = options
                .reference
                .filter(|_| method == Linear)
                .unwrap_or(Quats::one(&Quat::IDENTITY));
            elements!(isa, [each_layout] (out: Quat) = (
                a: Quat, b: Quat, c: Quat, d: Quat, about: Quat; weights: [f32; MOST], count: usize
            ) => unit(average::sum_towards(&mut few([a, b, c, d], weights, count), about), true))
        }
    })
}

/// The direction of a sum whose weights are known to be usable.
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
