//! Transforms to and from the form that they take inside a kernel.

use super::Components;
use crate::kernel::Placement;
use crate::simd::FloatLanes;
use crate::types::Transform;
use crate::{Quat, Vec3};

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
