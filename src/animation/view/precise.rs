//! Transforms and matrices read and written without narrowing.

use super::{AffineGrid, AffineGridMut};
use crate::Result;
use crate::animation::kernel::Placement;
use crate::kernel::Quaternion;
use crate::kernel::Vector;
use crate::kernel::matrix::Columns;
use crate::view::{Transforms, TransformsMut};

impl Transforms<'_> {
    /// As [`View::exact_reader`] gives each.
    pub(crate) fn precise_reader(self) -> impl Fn(usize) -> Placement<f64> {
        let (rotations, translations, scales) = (
            self.rotations.exact_reader(),
            self.translations.exact_reader(),
            self.scales.exact_reader(),
        );
        move |index| Placement {
            rotation: Quaternion::from_array(rotations(index)),
            translation: Vector::from_array(translations(index)),
            scale: Vector::from_array(scales(index)),
        }
    }
}

impl AffineGrid<'_> {
    /// As [`View::exact_reader`] gives each of a row.
    pub(crate) fn precise_reader(&self, row: usize) -> Result<impl Fn(usize) -> Columns<f64>> {
        let entries = self.top_rows().row(row)?.exact_reader();
        Ok(move |column| bytemuck::cast(entries(column)))
    }
}

impl AffineGridMut<'_> {
    #[inline]
    pub(crate) fn is_double(&self) -> bool {
        AffineGrid::from(*self).is_double()
    }

    pub(crate) fn set_precise(
        &self,
        row: usize,
        column: usize,
        matrix: Columns<f64>,
    ) -> Result<()> {
        let Some(all_rows) = self.all_rows() else {
            return self.top_rows().row(row)?.set_f64(column, bytemuck::cast(matrix));
        };
        let entry =
            |i: usize| matrix[i / 4].to_array().get(i % 4).copied().unwrap_or(f64::from(i == 15));
        all_rows.row(row)?.set_f64(column, core::array::from_fn(entry))
    }
}

impl TransformsMut<'_> {
    pub(crate) fn set_precise(&self, index: usize, value: Placement<f64>) -> Result<()> {
        self.rotations.set_f64(index, value.rotation.to_array())?;
        self.translations.set_f64(index, value.translation.to_array())?;
        self.scales.map_or(Ok(()), |scales| scales.set_f64(index, value.scale.to_array()))
    }
}
