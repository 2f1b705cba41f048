//! Pose algebra in `f64`, for translations that come in and go out as doubles. The shapes of the
//! arguments have been checked.

use crate::Result;
use crate::animation::kernel::Placement;
use crate::animation::view::{AffineGridMut, Poses, PosesMut};
use crate::kernel::Vector;
use crate::view::{Transforms, TransformsMut};

#[inline(never)]
pub fn combine(
    out: &TransformsMut<'_>,
    [a, b]: [Transforms<'_>; 2],
    formula: fn(Placement<f64>, Placement<f64>) -> Placement<f64>,
) -> Result<()> {
    let [a, b] = [a, b].map(Transforms::precise_reader);
    (0..out.translations.len())
        .try_for_each(|index| out.set_precise(index, formula(a(index), b(index))))
}

#[inline(never)]
pub fn subtract_translations(out: &PosesMut<'_>, a: &Poses<'_>, b: &Poses<'_>) -> Result<()> {
    for row in 0..out.translations.rows() {
        let [a, b] = [a.translations.row(row)?, b.translations.row(row)?].map(|v| v.exact_reader());
        let out = out.translations.row(row)?;
        (0..out.len()).try_for_each(|joint| {
            out.set_f64(
                joint,
                (Vector::from_array(a(joint)) - Vector::from_array(b(joint))).to_array(),
            )
        })?;
    }
    Ok(())
}

#[inline(never)]
pub fn to_matrices(out: &AffineGridMut<'_>, poses: &Poses<'_>) -> Result<()> {
    let (rows, joints) = out.shape();
    (0..rows).try_for_each(|row| {
        let pose = poses.row(row)?.precise_reader();
        (0..joints).try_for_each(|joint| out.set_precise(row, joint, pose(joint).to_columns()))
    })
}
