//! Skinning matrices in `f64`, for model matrices that come in and go out as doubles.

use super::Skin;
use crate::kernel::precise::Columns;
use crate::view::AffineGridMut;
use crate::{ErrorKind, Result};

impl Skin<'_> {
    /// One character's palette, whose shape has been checked.
    pub(crate) fn write_precisely(
        &self,
        out: &AffineGridMut<'_>,
        row: usize,
        model: &[Columns],
    ) -> Result<()> {
        let inverse_binds = self.inverse_binds.precise_reader(0)?;
        (0..out.shape().1).try_for_each(|entry| {
            let joint = self.joints.map_or(entry, |joints| joints.get(entry));
            let model = model.get(joint).ok_or(ErrorKind::IndexOutOfRange.at(entry))?;
            out.set_precise(row, entry, model.times(inverse_binds(entry)))
        })
    }
}
