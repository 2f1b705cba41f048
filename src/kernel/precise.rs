//! Positions in `f64`, one at a time, for callers that hold them as doubles. Far from the origin a
//! float is too coarse: at 5,000 km its steps are half a metre.

use super::{Placement, Quaternion, Vector};
use crate::Vec3;
use crate::simd::each;
use bytemuck::{Pod, Zeroable};
use core::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Point(pub [f64; 3]);

impl Point {
    pub const ZERO: Self = Self([0.0; 3]);
    pub const ONE: Self = Self([1.0; 3]);

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        let [x, y, z] = self.scaled_by(other).0;
        x + y + z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(each!(3, |i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]))
    }

    #[inline]
    pub fn narrowed(self) -> Vec3 {
        each!(3, |i| self.0[i] as f32).into()
    }

    /// Axis by axis.
    #[inline]
    pub fn scaled_by(self, other: Self) -> Self {
        Self(each!(3, |i| self.0[i] * other.0[i]))
    }
}

impl From<Vec3> for Point {
    #[inline]
    fn from(v: Vec3) -> Self {
        Self([v.x.into(), v.y.into(), v.z.into()])
    }
}

impl Add for Point {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(each!(3, |i| self.0[i] + other.0[i]))
    }
}

impl Sub for Point {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(each!(3, |i| self.0[i] - other.0[i]))
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        self.scaled_by(Self([factor; 3]))
    }
}

/// 1/`x`, but 0 for 0, and NaN unless it is finite.
#[inline]
pub fn rate(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { 1.0 / x + x * 0.0 }
}

/// (value, velocity) at `t` in 0..1, as [`super::spline::hermite_vector`] gives for positions.
pub fn hermite([a, b]: [Point; 2], velocities: [Point; 2], t: f64, duration: f64) -> [Point; 2] {
    cubic(a, [b - a, velocities[0] * duration, velocities[1] * duration], t, duration)
}

/// Likewise for [`super::spline::catmull_rom_vector`] from `a`, or if `monotone` for
/// [`super::spline::monotone_vector`], given the steps and durations of the three segments.
pub fn catmull_rom(
    a: Point,
    [step_before, step, step_after]: [Point; 3],
    [before, own, after]: [f64; 3],
    t: f64,
    monotone: bool,
) -> [Point; 2] {
    let tangent = |their_step: Point, neighbour: f64| {
        let share = if neighbour <= 0.0 { neighbour * 0.0 } else { own / (neighbour + own) };
        let theirs = their_step * (own * rate(neighbour));
        let free = theirs * share + step * (1.0 - share);
        if !monotone || neighbour <= 0.0 {
            return free;
        }
        Point(each!(3, |i| {
            let (free, sign) = (free.0[i], step.0[i].signum());
            let most = 3.0 * (theirs.0[i] * sign).max(0.0).min(step.0[i].abs());
            if free.is_finite() { free.abs().min(most) * sign } else { free }
        }))
    };
    cubic(a, [step, tangent(step_before, before), tangent(step_after, after)], t, own)
}

fn cubic(a: Point, [step, start, end]: [Point; 3], t: f64, duration: f64) -> [Point; 2] {
    let (square, cube) = (step * 3.0 - start * 2.0 - end, start + end - step * 2.0);
    [
        a + (start + (square + cube * t) * t) * t,
        (start + (square * 2.0 + cube * (3.0 * t)) * t) * rate(duration),
    ]
}

/// A rotation of any length. A float's is off 1 by enough to stretch a far point.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Turn {
    v: Point,
    w: f64,
}

impl Turn {
    #[inline]
    pub fn from_array([x, y, z, w]: [f64; 4]) -> Self {
        Self { v: Point([x, y, z]), w }
    }

    #[inline]
    pub fn to_array(self) -> [f64; 4] {
        let [x, y, z] = self.v.0;
        [x, y, z, self.w]
    }

    #[inline]
    fn square(self) -> f64 {
        self.v.dot(self.v) + self.w * self.w
    }

    #[inline]
    fn scaled(self, factor: f64) -> Self {
        Self { v: self.v * factor, w: self.w * factor }
    }

    #[inline]
    fn conjugate(self) -> Self {
        Self { v: self.v * -1.0, ..self }
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        let v = other.v * self.w + self.v * other.w + self.v.cross(other.v);
        Self { v, w: self.w * other.w - self.v.dot(other.v) }
    }

    #[inline]
    fn rotate(self, point: Point) -> Point {
        let across = self.v.cross(point) * (2.0 * rate(self.square()));
        point + across * self.w + self.v.cross(across)
    }

    /// As it composes under a parent with this scale.
    #[inline]
    fn mirrored(self, scale: Point) -> Self {
        let [x, y, z] = each!(3, |i| if scale.0[i] < 0.0 { -1.0 } else { 1.0 });
        Self { v: self.v.scaled_by(Point([y * z, x * z, x * y])), ..self }
    }
}

/// A [`Placement`] in `f64`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Precise {
    pub rotation: Turn,
    pub translation: Point,
    pub scale: Point,
}

impl From<Placement<f32>> for Precise {
    fn from(Placement { rotation, translation, scale }: Placement<f32>) -> Self {
        let [translation, scale] = [translation, scale].map(|v| Point(v.to_array().map(f64::from)));
        Self { rotation: Turn::from_array(rotation.to_array().map(f64::from)), translation, scale }
    }
}

impl Precise {
    pub fn narrowed(self) -> Placement<f32> {
        let [translation, scale] =
            [self.translation, self.scale].map(|v| Vector::from_array(v.narrowed().to_array()));
        let rotation = Quaternion::from_array(self.rotation.to_array().map(|c| c as f32));
        Placement { rotation, translation, scale }
    }

    /// Where it takes a point.
    pub fn of_point(self, point: Point) -> Point {
        self.translation + self.rotation.rotate(self.scale.scaled_by(point))
    }

    pub fn to_columns(self) -> Columns {
        let [x, y, z] = self.scale.0;
        let [x, y, z] = [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]]
            .map(|axis| self.rotation.rotate(Point(axis)));
        Columns([x, y, z, self.translation])
    }
}

/// An affine matrix.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Columns(pub [Point; 4]);

impl Columns {
    pub fn times(self, other: Self) -> Self {
        let [x, y, z, origin] = self.0;
        let [a, b, c, offset] = other.0.map(|Point(v)| x * v[0] + y * v[1] + z * v[2]);
        Self([a, b, c, origin + offset])
    }
}

/// What code that serves both precisions needs of a transform.
pub trait Composable: Copy {
    fn identity() -> Self;
    /// `self ∘ child`
    fn compose(self, child: Self) -> Self;
    /// The child that [`Self::compose`] turns into `whole`.
    fn child_giving(self, whole: Self) -> Self;
    /// With a rotation of unit length.
    fn normalized(self) -> Self;
    /// With a rotation whose w is not negative.
    fn positive(self) -> Self;
}

impl Composable for Precise {
    fn identity() -> Self {
        Self {
            rotation: Turn { v: Point::ZERO, w: 1.0 },
            translation: Point::ZERO,
            scale: Point::ONE,
        }
    }

    fn compose(self, child: Self) -> Self {
        Self {
            rotation: self.rotation.times(child.rotation.mirrored(self.scale)),
            translation: self.of_point(child.translation),
            scale: self.scale.scaled_by(child.scale),
        }
    }

    fn child_giving(self, whole: Self) -> Self {
        let (back, shrink) = (self.rotation.conjugate(), Point(self.scale.0.map(rate)));
        Self {
            rotation: back.times(whole.rotation).mirrored(self.scale),
            translation: back.rotate(whole.translation - self.translation).scaled_by(shrink),
            scale: whole.scale.scaled_by(shrink),
        }
    }

    fn normalized(self) -> Self {
        Self { rotation: self.rotation.scaled(rate(self.rotation.square().sqrt())), ..self }
    }

    fn positive(self) -> Self {
        let sign = if self.rotation.w < 0.0 { -1.0 } else { 1.0 };
        Self { rotation: self.rotation.scaled(sign), ..self }
    }
}

impl Composable for Placement<f32> {
    #[inline]
    fn identity() -> Self {
        Self::identity()
    }

    #[inline]
    fn compose(self, child: Self) -> Self {
        self.compose(child)
    }

    #[inline]
    fn child_giving(self, whole: Self) -> Self {
        self.child_giving(whole)
    }

    #[inline]
    fn normalized(self) -> Self {
        Self { rotation: self.rotation.normalize(), ..self }
    }

    #[inline]
    fn positive(self) -> Self {
        Self { rotation: self.rotation.positive(), ..self }
    }
}
