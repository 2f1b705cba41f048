//! The two precisions in which a call on a track holds its intermediate values.

use crate::kernel::Quaternion;
use crate::simd::{Lanes, Scalar};
use crate::{Quat, Stored, Vec3};
use bytemuck::Zeroable;

/// `f32` or `f64`. The element-wise kernels compute in the precision of their outputs, so code that
/// keeps its buffers in these types runs wholly in that precision.
pub trait Precision: Scalar + Lanes<Scalar = Self, Mask = bool> + Stored<f32> {
    /// A rotation, or a vector padded with a zero.
    type Key: Stored<Quat> + Zeroable + From<[Self; 4]> + Into<[Self; 4]>;
    type Velocity: Stored<Vec3> + Zeroable + From<[Self; 3]>;

    #[inline(always)]
    fn key(quaternion: Quaternion<Self>) -> Self::Key {
        quaternion.to_array().into()
    }

    #[inline(always)]
    fn quaternion(key: Self::Key) -> Quaternion<Self> {
        Quaternion::from_array(key.into())
    }

    #[inline(always)]
    fn is_finite_key(key: Self::Key) -> bool {
        let [x, y, z, w] = Self::quaternion(key).to_array();
        let is_finite = |component: Self| component.abs().lt(Self::constant(f64::INFINITY));
        is_finite(x) & is_finite(y) & is_finite(z) & is_finite(w)
    }
}

impl Precision for f32 {
    type Key = Quat;
    type Velocity = Vec3;
}

#[cfg(feature = "doubles")]
impl Precision for f64 {
    type Key = [f64; 4];
    type Velocity = [f64; 3];
}

/// Evaluates `$work` with `$S` naming `f64` if any of the outputs holds doubles, and else `f32`.
macro_rules! in_precision_of {
    ([$($output:expr),+], $S:ident => $work:expr) => {
        match $($output.is_double())||+ {
            #[cfg(feature = "doubles")]
            true => {
                type $S = f64;
                $work
            }
            _ => {
                type $S = f32;
                $work
            }
        }
    };
}
pub(super) use in_precision_of;
