//! Products of single values, for the odd rotation outside a batch.

use crate::kernel::{Quaternion, Vector};
use crate::{Quat, Vec3};
use core::ops::Mul;

/// The rotation by `other` and then by `self`, with the bits of a reproducible [`mul`](crate::Kernels::mul).
///
/// ```
/// use quatkern::{Quat, Vec3};
/// let quarter_turn = Quat::new(0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt());
/// let turned = quarter_turn * quarter_turn * Vec3::new(1.0, 0.0, 0.0);
/// assert!((turned.x + 1.0).abs() < 1e-6);
/// ```
impl Mul for Quat {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let [a, b] = [self, other].map(|q| Quaternion::from_array(q.to_array()));
        (a * b).to_array().into()
    }
}

/// The vector after a rotation of unit length, with the bits of a reproducible
/// [`rotate`](crate::Kernels::rotate).
impl Mul<Vec3> for Quat {
    type Output = Vec3;
    #[inline]
    fn mul(self, v: Vec3) -> Vec3 {
        Quaternion::from_array(self.to_array())
            .rotate(Vector::from_array(v.to_array()))
            .to_array()
            .into()
    }
}
