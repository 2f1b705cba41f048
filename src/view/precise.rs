//! Transforms read and written without narrowing.

use super::{Transforms, TransformsMut};
use crate::Result;
use crate::kernel::precise::{Point, Precise, Turn};

impl Transforms<'_> {
    pub(crate) fn get_precise(&self, index: usize) -> Option<Precise> {
        Some(Precise {
            rotation: Turn::from_array(self.rotations.get_f64(index)?),
            translation: Point(self.translations.get_f64(index)?),
            scale: Point(self.scales.get_f64(index)?),
        })
    }
}

impl TransformsMut<'_> {
    pub(crate) fn set_precise(&self, index: usize, value: Precise) -> Result<()> {
        self.rotations.set_f64(index, value.rotation.to_array())?;
        self.translations.set_f64(index, value.translation.0)?;
        self.scales.map_or(Ok(()), |scales| scales.set_f64(index, value.scale.0))
    }
}
