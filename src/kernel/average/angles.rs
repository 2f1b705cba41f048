//! Circular means, of plain angles and of Euler angles.

use super::set::{Set, Sums};
use super::shared::{Averaged, Settings, closed_form, inline_if, is_hot, unless_zero};
use crate::kernel::euler::{Axes, euler_directions, from_euler};
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{Lanes, each};
use crate::{AverageMethod, EulerOrder, Frame};

/// The angle of a mean (sine, cosine) pair, and its doubt: how far the pair is short of unit
/// length.
#[inline(always)]
fn resultant<L: Lanes>(sin: L, cos: L, smoothing: f32) -> (L, L) {
    let cos = cos + L::constant(smoothing.into());
    let length = math::dot([sin, cos], [sin, cos]).sqrt();
    (math::atan2(sin, cos).tainted_by(length), L::zero().max(L::one() - length))
}

/// The circular mean of plain angles, and its doubt.
#[inline(always)]
pub fn circular_angle<L: Lanes>(set: &mut impl Set<L, L>, smoothing: f32) -> (L, L) {
    let sums = set.sum(
        #[inline(always)]
        |[sines, cosines]: [L; 2], angle: L, weight: L| {
            let (sin, cos) = math::sin_cos(angle);
            [sin.mul_add(weight, sines), cos.mul_add(weight, cosines)]
        },
    );
    let [sin, cos] = sums.means();
    resultant(sin, cos, smoothing)
}

#[inline(always)]
fn yaw_pitch_roll() -> Axes {
    Axes::new(EulerOrder::Zyx, Frame::Body)
}

/// `Circular` and `SmoothedCircular`: the circular mean of the yaws, the pitches and the rolls.
#[inline(always)]
pub fn by_angles<L: Lanes, S: Set<L, Quaternion<L>>>(
    set: &mut S,
    settings: Settings,
) -> Averaged<L> {
    let smoothing =
        if settings.method == AverageMethod::Circular { 0.0 } else { settings.smoothing };
    let sums = set.sum(
        #[inline(always)]
        |sums: [L; 6], q: Quaternion<L>, weight: L| {
            let directions = unit_directions(const { is_hot::<L, S>() }, q);
            let weight = unless_zero(q, weight);
            each!(6, |i| directions[i].mul_add(weight, sums[i]))
        },
    );
    from_directions(const { is_hot::<L, S>() }, sums, smoothing)
}

/// The sine and cosine of the yaw, of the pitch and of the roll.
#[inline(always)]
fn unit_directions<L: Lanes>(in_line: bool, q: Quaternion<L>) -> [L; 6] {
    inline_if::<L, _>(
        in_line,
        #[inline(always)]
        move || {
            let directions = euler_directions(q, yaw_pitch_roll());
            let units =
                each!(3, |i| math::normalize([directions[i].0, directions[i].1], [0.0, 1.0]));
            each!(6, |i| units[i / 2][i % 2])
        },
    )
}

#[inline(always)]
fn from_directions<L: Lanes>(in_line: bool, sums: Sums<L, 6>, smoothing: f32) -> Averaged<L> {
    inline_if::<L, _>(
        in_line,
        #[inline(always)]
        move || {
            let (means, axes) = (sums.means(), yaw_pitch_roll());
            let [yaw, pitch, roll] =
                each!(3, |i| resultant(means[2 * i], means[2 * i + 1], smoothing));
            let rotation = from_euler(Vector::new(yaw.0, pitch.0, roll.0), axes).positive();
            closed_form(rotation, yaw.1.max(pitch.1).max(roll.1).tainted_by(rotation.w))
        },
    )
}
