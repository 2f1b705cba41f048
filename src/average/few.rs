//! The cheap sums of up to four poses with a weight per pose, which is most blending. They run as
//! element-wise kernels, since the loop over a set would cost more than their arithmetic. The
//! bits are the same either way.

use crate::kernel::Quaternion;
use crate::kernel::average::{self, Set, Terms};
use crate::run::elements;
use crate::simd::{Isa, Lanes, inlined};
use crate::{AverageMethod, AverageOptions, Grid, Quat, Quats, QuatsMut, Result};

const MOST: usize = 4;

/// `None` if the call is not of this kind.
pub fn blend(
    isa: Isa,
    out: QuatsMut<'_>,
    poses: Grid<'_, Quat>,
    per_pose: Grid<'_, f32>,
    options: &AverageOptions<'_>,
) -> Option<Result<()>> {
    use AverageMethod::*;
    if !matches!(options.method, Nlerp | Flerp | Linear | NlerpPositive) || !per_pose.is_per_row() {
        return None;
    }
    let count =
        poses.rows_with(&per_pose, out.len()).ok().filter(|count| (1..=MOST).contains(count))?;
    let (mut rows, mut weights) = ([poses.row(0).ok()?; MOST], [0.0; MOST]);
    for i in 0..count {
        (rows[i], weights[i]) = (poses.row(i).ok()?, per_pose.row(i).ok()?.get(0)?);
    }
    let [a, b, c, d] = &rows;
    Some(match options.method {
        Nlerp => elements!(isa, [each_layout] (out: Quat) = (
            a: Quat, b: Quat, c: Quat, d: Quat; weights: [f32; MOST], count: usize
        ) => average::nlerp(&mut few([a, b, c, d], weights, count)).rotation),
        Flerp => elements!(isa, [each_layout] (out: Quat) = (
            a: Quat, b: Quat, c: Quat, d: Quat; weights: [f32; MOST], count: usize
        ) => average::flerp(&mut few([a, b, c, d], weights, count)).rotation),
        method => {
            let about = options
                .reference
                .filter(|_| method == Linear)
                .unwrap_or(Quats::one(&Quat::IDENTITY));
            elements!(isa, [each_layout] (out: Quat) = (
                a: Quat, b: Quat, c: Quat, d: Quat, about: Quat; weights: [f32; MOST], count: usize
            ) => average::linear(&mut few([a, b, c, d], weights, count), about).rotation)
        }
    })
}

#[inline(always)]
fn few<L: Lanes>(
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
