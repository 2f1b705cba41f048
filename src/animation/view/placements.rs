//! Conversions between the caller's transforms and the [`Placement`]s that kernels work on.

use crate::animation::kernel::Placement;
use crate::kernel::{Quaternion, Vector};
use crate::simd::FloatLanes;
use crate::types::Transform;
use crate::view::{Components, Transforms, TransformsMut};
use crate::{Quat, Result, Vec3};
use bytemuck::{Pod, Zeroable};

impl Transform {
    #[inline(always)]
    pub(crate) fn broadcast<L: FloatLanes>(self) -> Placement<L> {
        Placement {
            rotation: self.rotation.broadcast(),
            translation: self.translation.broadcast(),
            scale: self.scale.broadcast(),
        }
    }

    #[inline(always)]
    pub(crate) fn from_first<L: FloatLanes>(lanes: Placement<L>) -> Self {
        Self {
            rotation: Quat::from_first(lanes.rotation),
            translation: Vec3::from_first(lanes.translation),
            scale: Vec3::from_first(lanes.scale),
        }
    }
}

impl Transforms<'_> {
    /// A function that reads each transform as doubles. A value that all elements share is read
    /// now, before an output can overwrite it.
    pub(crate) fn reader_of_doubles(self) -> impl Fn(usize) -> Placement<f64> {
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

impl TransformsMut<'_> {
    /// Writes one transform from doubles.
    pub(crate) fn set_doubles(&self, index: usize, value: Placement<f64>) -> Result<()> {
        self.rotations.set_f64(index, value.rotation.to_array())?;
        self.translations.set_f64(index, value.translation.to_array())?;
        self.scales.map_or(Ok(()), |scales| scales.set_f64(index, value.scale.to_array()))
    }
}

// SAFETY: `Placement` is `repr(C)` and holds nothing but values of `L`. So it has no padding, and
// any bits are valid for it because they are for `L`.
unsafe impl<L: Pod> Pod for Placement<L> {}
// SAFETY: `Placement` holds nothing but values of `L`, for which all zeros are valid.
unsafe impl<L: Zeroable> Zeroable for Placement<L> {}
