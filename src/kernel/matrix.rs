//! Rotation matrices, as three columns.

use super::{Quaternion, Vector};
use crate::simd::Lanes;

/// For a unit quaternion.
#[inline(always)]
pub fn to_matrix<L: Lanes>(q: Quaternion<L>) -> [Vector<L>; 3] {
    let (Vector { x, y, z }, twice) = (q.v, q.v + q.v);
    let spin = twice * q.w;
    let without_x = x.neg_mul_add(twice.x, L::one());
    let without_y = y.neg_mul_add(twice.y, L::one());
    let (xy, xz, yz) = (x * twice.y, x * twice.z, y * twice.z);
    [
        Vector::new(z.neg_mul_add(twice.z, without_y), xy + spin.z, xz - spin.y),
        Vector::new(xy - spin.z, z.neg_mul_add(twice.z, without_x), yz + spin.x),
        Vector::new(xz + spin.y, yz - spin.x, y.neg_mul_add(twice.y, without_x)),
    ]
}

/// The entries of 4qqᵀ are sums of the matrix's, and its heaviest column is q to full accuracy.
#[inline(always)]
pub fn from_matrix<L: Lanes>([x, y, z]: [Vector<L>; 3]) -> Quaternion<L> {
    let (plus, minus) = (L::one() + z.z, L::one() - z.z);
    let (sum, gap) = (x.x + y.y, x.x - y.y);
    let (xy, xz, yz) = (x.y + y.x, x.z + z.x, y.z + z.y);
    let (xw, yw, zw) = (y.z - z.y, z.x - x.z, x.y - y.x);
    let outer = super::eigen::Symmetric([
        minus + gap,
        xy,
        xz,
        xw,
        minus - gap,
        yz,
        yw,
        plus - sum,
        zw,
        plus + sum,
    ]);
    outer.heaviest_column().normalize().positive()
}
