//! Transforms read and written without narrowing.

use super::TransformsMut;
use crate::Result;
use crate::kernel::precise::Precise;

impl TransformsMut<'_> {
    pub(crate) fn set_precise(&self, index: usize, value: Precise) -> Result<()> {
        self.rotations.set_f64(index, value.rotation.to_array())?;
        self.translations.set_f64(index, value.translation.0)?;
        self.scales.map_or(Ok(()), |scales| scales.set_f64(index, value.scale.0))
    }
}
