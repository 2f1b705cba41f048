//! One input or output of an operation, in either precision.

use crate::support::exact::{Matrix, Quaternion, Real, Tuple, Vector};
use std::array::from_fn;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Floats,
    Doubles,
}

pub const PRECISIONS: [Precision; 2] = [Precision::Floats, Precision::Doubles];

impl Precision {
    /// The size of a rounding, as a multiple of that in floats.
    pub fn fineness(self) -> f64 {
        self.pick(1.0, f64::EPSILON / f64::from(f32::EPSILON))
    }

    pub fn pick<T>(self, for_floats: T, for_doubles: T) -> T {
        if self == Self::Floats { for_floats } else { for_doubles }
    }

    /// A bound that is stated for floats. Doubles get four times as many roundings, for their longer
    /// polynomials, and never more than the 1e-14 that the manual promises.
    pub fn bound(self, for_floats: f64) -> f64 {
        self.pick(for_floats, (4.0 * for_floats * self.fineness()).min(1e-14))
    }
}

/// Up to 16 components.
#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub values: [f64; 16],
    len: usize,
    pub precision: Precision,
}

impl Element {
    pub fn rounded(values: &[f64], precision: Precision) -> Self {
        let round = |&x: &f64| precision.pick(f64::from(x as f32), x);
        Self { values: from_fn(|i| values.get(i).map_or(0.0, round)), len: values.len(), precision }
    }

    pub fn numbers(&self) -> &[f64] {
        &self.values[..self.len]
    }

    /// See [`Precision::bound`].
    pub fn bound(self, for_floats: f64) -> f64 {
        self.precision.bound(for_floats)
    }

    pub fn x(self) -> Real {
        self.values[0].into()
    }

    pub fn all<const N: usize>(self) -> Tuple<N> {
        from_fn(|i| self.values[i]).into()
    }

    pub fn v(self) -> Vector {
        self.all()
    }

    pub fn q(self) -> Quaternion {
        self.all()
    }

    fn columns<const N: usize>(self) -> [Tuple<N>; N] {
        from_fn(|c| from_fn(|row| self.values[N * c + row]).into())
    }

    pub fn mat3(self) -> Matrix {
        self.columns()
    }

    pub fn mat4(self) -> [Tuple<4>; 4] {
        self.columns()
    }

    /// How far the length of a quaternion is from 1.
    pub fn off_unit(self) -> f64 {
        self.q().length().distance(1.0)
    }
}

impl std::fmt::Debug for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.numbers().fmt(f)
    }
}
