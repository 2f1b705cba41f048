//! Transforms to and from the form that they take inside a kernel.

use crate::animation::kernel::Placement;
use crate::simd::FloatLanes;
use crate::types::Transform;
use crate::view::Components;
use crate::{Quat, Vec3};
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

// SAFETY: it is `repr(C)` and holds nothing but values of `L`, so it has no padding, and it accepts
// the bits that they accept.
unsafe impl<L: Pod> Pod for Placement<L> {}
// SAFETY: zero bits are a value of each `L` in it.
unsafe impl<L: Zeroable> Zeroable for Placement<L> {}
