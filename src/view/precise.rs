//! Positions and transforms read and written without narrowing.

use super::TransformsMut;
use crate::kernel::precise::Precise;
use crate::{Result, Value, Vec3s, Vec3sMut, View};

impl TransformsMut<'_> {
    pub(crate) fn set_precise(&self, index: usize, value: Precise) -> Result<()> {
        self.rotations.set_f64(index, value.rotation.to_array())?;
        self.translations.set_f64(index, value.translation.0)?;
        self.scales.map_or(Ok(()), |scales| scales.set_f64(index, value.scale.0))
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
        move |index| shared.or_else(|| self.get_f64(index)).unwrap_or(T::repeat(f64::NAN))
    }
}
