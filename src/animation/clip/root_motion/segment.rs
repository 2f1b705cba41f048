//! The keys that a carrier can be interpolated from, without sampling the root joint.

use crate::animation::kernel::Placement;
use crate::kernel::Vector;
use crate::simd::Quad;

/// The carrier at one frame: its rotation and its translation, as rows that can be transposed into
/// lanes.
#[derive(Clone, Copy)]
pub struct CarrierKey(pub [Quad; 2]);

impl From<Placement<f32>> for CarrierKey {
    #[inline(always)]
    fn from(Placement { rotation, translation: Vector { x, y, z }, .. }: Placement<f32>) -> Self {
        Self([rotation.to_array().into(), [x, y, z, 0.0].into()])
    }
}

/// A carrier that lies between two keys.
#[derive(Clone, Copy)]
pub struct CarrierSegment<'a> {
    pub keys: &'a [CarrierKey; 2],
    pub t: f32,
    /// If there is an axis, the carrier's rotation is only the keys' twist about it.
    pub twist_axis: Option<Vector<f32>>,
    /// The angle about the twist axis that `close_heading` adds.
    pub closing: f32,
}
