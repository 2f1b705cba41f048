//! Skinning matrices in `f64`, for model matrices that come in and go out as doubles.

use super::Skin;
use crate::Result;
use crate::animation::view::AffineGridMut;
use crate::kernel::matrix::Columns;
use crate::kernel::matrix::affine_product;

impl Skin<'_> {
    /// One character's palette, whose shape has been checked.
    pub(crate) fn write_precisely(
        &self,
        out: &AffineGridMut<'_>,
        row: usize,
        model: &[Columns<f64>],
    ) -> Result<()> {
        let inverse_binds = self.inverse_binds.precise_reader(0)?;
        (0..out.shape().1).try_for_each(|entry| {
            let model = model[self.joint_of(entry, model.len())?];
            out.set_precise(row, entry, affine_product(model, inverse_binds(entry)))
        })
    }
}
