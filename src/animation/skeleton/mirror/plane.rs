//! Reflections in a plane through the origin, which is given by its unit normal.

use crate::kernel::{Quaternion, Vector};
use crate::simd::Lanes;

#[inline(always)]
pub fn reflected<L: Lanes>(v: Vector<L>, normal: Vector<L>) -> Vector<L> {
    normal.mul_add(v.dot(normal) * L::constant(-2.0), v)
}

#[inline(always)]
pub fn reflected_turn<L: Lanes>(q: Quaternion<L>, normal: Vector<L>) -> Quaternion<L> {
    Quaternion::new(-reflected(q.v, normal), q.w)
}
