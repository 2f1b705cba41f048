//! Euler angles in every order. Extraction works on half-angle sums and differences, so it needs
//! no arcsine and stays accurate up to gimbal lock.

use super::{Quaternion, Vector};
use crate::math;
use crate::simd::{Lanes, Mask, cold_path};
use crate::{EulerOrder, Frame};

/// An order, reduced to intrinsic x-y-z or x-y-x by relabelling the axes.
#[derive(Clone, Copy)]
pub struct Axes {
    /// The first axis, the second, and the one that is neither.
    indices: [usize; 3],
    /// −1 if those three are left-handed, else 1.
    handedness: f64,
    repeats_first: bool,
    /// Extrinsic angles are the intrinsic ones of the reversed order, reversed.
    reversed: bool,
}

impl Axes {
    #[inline]
    pub fn new(order: EulerOrder, frame: Frame) -> Self {
        let [mut first, second, mut last] = order.axes();
        let reversed = frame == Frame::World;
        if reversed {
            core::mem::swap(&mut first, &mut last);
        }
        Self {
            indices: [first, second, 3 - first - second],
            handedness: if second == (first + 1) % 3 { 1.0 } else { -1.0 },
            repeats_first: first == last,
            reversed,
        }
    }

    #[inline(always)]
    fn in_order<T>(self, [first, second, third]: [T; 3]) -> [T; 3] {
        if self.reversed { [third, second, first] } else { [first, second, third] }
    }
}

#[inline(always)]
pub fn from_euler<L: Lanes>(angles: Vector<L>, axes: Axes) -> Quaternion<L> {
    let [first, second, third] = axes.in_order((angles * L::constant(0.5)).to_array());
    let ((s1, c1), (s2, c2), (s3, c3)) =
        (math::sin_cos(first), math::sin_cos(second), math::sin_cos(third));
    let (x, y, z, w) = (s1 * c2, c1 * s2, s1 * s2, c1 * c2);
    let (x, y, z, w) = if axes.repeats_first {
        let (x, w) = turn_in_plane(x, w, s3, c3);
        let (y, z) = turn_in_plane(y, z, s3, c3);
        (x, y, z, w)
    } else {
        let s3 = s3 * L::constant(axes.handedness);
        let (x, y) = turn_in_plane(x, y, s3, c3);
        let (z, w) = turn_in_plane(z, w, s3, c3);
        (x, y, z, w)
    };
    let mut vector = [x; 3];
    vector[axes.indices[1] % 3] = y;
    vector[axes.indices[2] % 3] = z * L::constant(axes.handedness);
    Quaternion::new(Vector::from_array(vector), w)
}

/// Adds the angle (`sin`, `cos`) to the angle (`y`, `x`).
#[inline(always)]
fn turn_in_plane<L: Lanes>(y: L, x: L, sin: L, cos: L) -> (L, L) {
    (x.mul_add(sin, y * cos), y.neg_mul_add(sin, x * cos))
}

/// Each angle as a (sine, cosine) pair of some positive length.
#[inline(always)]
pub fn euler_directions<L: Lanes>(q: Quaternion<L>, axes: Axes) -> [(L, L); 3] {
    // Fourth powers appear below, so the length has to be near 1.
    let q = q.normalize();
    let vector = q.v.to_array();
    let [i, j, k] = axes.indices;
    let (x, y, z, w) =
        (vector[i % 3], vector[j % 3], vector[k % 3] * L::constant(axes.handedness), q.w);
    // The (sine, cosine) pairs of half the sum and half the difference of the first and third
    // angles.
    let (mut sum, mut gap) =
        if axes.repeats_first { ((x, w), (z, y)) } else { ((x + z, w + y), (x - z, w - y)) };
    let sum_square = math::dot([sum.0, sum.1], [sum.0, sum.1]);
    let gap_square = math::dot([gap.0, gap.1], [gap.0, gap.1]);
    let product = (sum_square * gap_square).sqrt();
    let second = if axes.repeats_first {
        (product + product, sum_square - gap_square)
    } else {
        (math::dot([w, x], [y, z]) * L::constant(2.0), product)
    };

    // Below this ratio of squares, the split between the first and third angles is rounding noise.
    let locked = L::by_precision(2e-14, 1e-30);
    let no_gap = gap_square.lt(sum_square * locked);
    let no_sum = sum_square.lt(gap_square * locked);
    if (no_gap | no_sum).any() {
        cold_path();
        // Choose the missing direction so that the angle listed last is zero.
        let sign = L::constant(if axes.reversed { -1.0 } else { 1.0 });
        gap = (L::select(no_gap, sum.0 * sign, gap.0), L::select(no_gap, sum.1, gap.1));
        sum = (L::select(no_sum, gap.0 * sign, sum.0), L::select(no_sum, gap.1, sum.1));
    }
    // Not fused, so that equal products cancel exactly at the lock.
    let (cross, along) = (sum.0 * gap.1, sum.1 * gap.0);
    let (cosines, sines) = (sum.1 * gap.1, sum.0 * gap.0);
    let third_sign = L::constant(if axes.repeats_first { 1.0 } else { axes.handedness });
    axes.in_order([
        (cross + along, cosines - sines),
        second,
        ((cross - along) * third_sign, cosines + sines),
    ])
}

#[inline(always)]
pub fn to_euler<L: Lanes>(q: Quaternion<L>, axes: Axes) -> Vector<L> {
    let [a, b, c] = euler_directions(q, axes);
    Vector::new(math::atan2(a.0, a.1), math::atan2(b.0, b.1), math::atan2(c.0, c.1))
}
