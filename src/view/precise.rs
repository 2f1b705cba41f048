//! Positions and transforms read and written without narrowing.

use super::{AffineGrid, AffineGridMut, Transforms, TransformsMut};
use crate::kernel::Placement;
use crate::kernel::Quaternion;
use crate::kernel::Vector;
use crate::kernel::matrix::Columns;
use crate::simd::inlined;
use crate::{Result, Value, Vec3s, Vec3sMut, View};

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

impl Vec3sMut<'_> {
    /// Whether positions come in as doubles and go out as doubles, here or as velocities.
    #[inline]
    pub(crate) fn wants_doubles(
        self,
        velocity: Option<Vec3sMut<'_>>,
        inputs: &[Vec3s<'_>],
    ) -> bool {
        let is_double = |output: Vec3sMut<'_>| View::from(output).is_double();
        (is_double(self) || velocity.is_some_and(is_double)) && inputs.iter().any(View::is_double)
    }
}

impl<T: Value> View<'_, T> {
    /// Gives each element without narrowing, or NaN for one that is not there. One value for all
    /// is read now, before an output can overwrite it.
    #[inline]
    pub(crate) fn exact_reader(self) -> impl Fn(usize) -> T::Array<f64> {
        let shared = self.shared_f64();
        inlined(
            #[inline(always)]
            move |index| shared.or_else(|| self.get_f64(index)).unwrap_or(T::repeat(f64::NAN)),
        )
    }
}
