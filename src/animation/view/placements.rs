//! Transforms to and from the form that they take inside a kernel.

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

impl TransformsMut<'_> {
    pub(crate) fn set_precise(&self, index: usize, value: Placement<f64>) -> Result<()> {
        self.rotations.set_f64(index, value.rotation.to_array())?;
        self.translations.set_f64(index, value.translation.to_array())?;
        self.scales.map_or(Ok(()), |scales| scales.set_f64(index, value.scale.to_array()))
    }
}

// SAFETY: it is `repr(C)` and holds nothing but values of `L`, so it has no padding, and it accepts
// the bits that they accept.
unsafe impl<L: Pod> Pod for Placement<L> {}
// SAFETY: zero bits are a value of each `L` in it.
unsafe impl<L: Zeroable> Zeroable for Placement<L> {}
