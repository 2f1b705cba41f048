//! Rotations in about 32 digits: the reference for calls in doubles. It shares nothing with the library.

pub mod averages;
pub mod curves;
mod matrices;
mod real;

use glam::{DQuat, DVec3};
#[allow(unused_imports)]
pub use matrices::*;
pub use real::Real;
use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuple<const N: usize>(pub [Real; N]);

pub type Vector = Tuple<3>;
/// The components are x, y, z, w.
pub type Quaternion = Tuple<4>;

impl<const N: usize> Tuple<N> {
    pub const ZERO: Self = Self([Real::ZERO; N]);

    pub fn rounded(self) -> [f64; N] {
        self.0.map(Real::rounded)
    }

    pub fn dot(self, other: Self) -> Real {
        (0..N).map(|i| self.0[i] * other.0[i]).sum()
    }

    /// It scales the components first, so that their squares cannot overflow.
    pub fn length(self) -> Real {
        let size: f64 = self.0.iter().map(|c| c.rounded().abs()).sum();
        if size == 0.0 {
            return Real::ZERO;
        }
        let scaled = self * (1.0 / Real::from(size));
        scaled.dot(scaled).sqrt() * size
    }

    pub fn normalize(self) -> Self {
        self / self.length()
    }

    pub fn distance(self, other: impl Into<Self>) -> f64 {
        (self - other.into()).length().rounded()
    }
}

impl Vector {
    pub fn axis(index: usize) -> Self {
        from_fn(|i| f64::from(i == index)).into()
    }

    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self(from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]))
    }
}

impl Quaternion {
    pub const IDENTITY: Self = Self([Real::ZERO, Real::ZERO, Real::ZERO, Real::ONE]);

    pub fn new(Tuple([x, y, z]): Vector, w: Real) -> Self {
        Self([x, y, z, w])
    }

    pub fn xyz(self) -> Vector {
        Tuple(from_fn(|i| self.0[i]))
    }

    pub fn w(self) -> Real {
        self.0[3]
    }

    pub fn conjugate(self) -> Self {
        Self::new(-self.xyz(), self.w())
    }

    /// For a quaternion of any length.
    pub fn rotate(self, v: Vector) -> Vector {
        (self * Self::new(v, Real::ZERO) * self.conjugate()).xyz() / self.dot(self)
    }
}

impl<const N: usize> From<[f64; N]> for Tuple<N> {
    fn from(components: [f64; N]) -> Self {
        Self(components.map(Real::from))
    }
}

macro_rules! with_glam {
    ($($exact:ident: $glam:ident),*) => {$(
        impl From<$glam> for $exact {
            fn from(value: $glam) -> Self {
                value.to_array().into()
            }
        }

        impl From<$exact> for $glam {
            fn from(value: $exact) -> Self {
                Self::from_array(value.rounded())
            }
        }
    )*};
}

with_glam!(Vector: DVec3, Quaternion: DQuat);

impl<const N: usize> Add for Tuple<N> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl<const N: usize> Sub for Tuple<N> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] - other.0[i]))
    }
}

impl<const N: usize> Neg for Tuple<N> {
    type Output = Self;
    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl<const N: usize, T: Into<Real>> Mul<T> for Tuple<N> {
    type Output = Self;
    fn mul(self, factor: T) -> Self {
        let factor = factor.into();
        Self(self.0.map(|c| c * factor))
    }
}

impl<const N: usize, T: Into<Real>> Div<T> for Tuple<N> {
    type Output = Self;
    fn div(self, divisor: T) -> Self {
        self.mul(Real::ONE.div(divisor))
    }
}

impl Mul for Quaternion {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.xyz(), other.xyz());
        Self::new(b * self.w() + a * other.w() + a.cross(b), self.w() * other.w() - a.dot(b))
    }
}

impl<const N: usize> std::iter::Sum for Tuple<N> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

pub fn positive(q: Quaternion) -> Quaternion {
    if q.w() < 0.0 { -q } else { q }
}

pub fn align(q: Quaternion, reference: Quaternion) -> Quaternion {
    if q.dot(reference) < 0.0 { -q } else { q }
}

/// Of a half-angle vector.
pub fn exp(v: Vector) -> Quaternion {
    let angle = v.length();
    let (sin, cos) = angle.sin_cos();
    Quaternion::new(if angle == 0.0 { v } else { v * (sin / angle) }, cos)
}

pub fn log(q: Quaternion) -> Vector {
    let sine = q.xyz().length();
    (if sine == 0.0 { Vector::axis(0) } else { q.xyz() / sine }) * sine.atan2(q.w())
}

/// The short way from `a` to `b`, in the frame of `a`.
pub fn log_between(a: Quaternion, b: Quaternion) -> Vector {
    log(positive(a.conjugate() * b))
}

/// The rotation angle between two quaternions of any length and sign.
pub fn angle(a: Quaternion, b: Quaternion) -> Real {
    let turn = a.normalize().conjugate() * b.normalize();
    turn.xyz().length().atan2(turn.w().abs()) * 2.0
}
