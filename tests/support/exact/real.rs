//! A number of about 32 digits, as the sum of two doubles, after Dekker's *A Floating-Point Technique
//! for Extending the Available Precision*.

use std::cmp::Ordering;
use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Real(f64, f64);

/// The sum of two doubles, with no rounding.
fn exact_sum(a: f64, b: f64) -> Real {
    let sum = a + b;
    let part = sum - a;
    Real(sum, (a - (sum - part)) + (b - part))
}

/// The product of two doubles, with no rounding. An emulator's fused multiply-add would be slow.
fn exact_product(a: f64, b: f64) -> Real {
    let halves = |x: f64| {
        let high = f64::from_bits(x.to_bits().wrapping_add(1 << 26) >> 27 << 27);
        (high, x - high)
    };
    let (product, (a_high, a_low), (b_high, b_low)) = (a * b, halves(a), halves(b));
    Real(product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low)
}

/// The angles in a whole turn at which the sine and cosine are tabulated.
const TABULATED: usize = 256;

impl Real {
    pub const ZERO: Self = Self(0.0, 0.0);
    pub const ONE: Self = Self(1.0, 0.0);
    pub const PI: Self = Self(std::f64::consts::PI, 1.224_646_799_147_353_2e-16);

    /// The nearest double.
    pub fn rounded(self) -> f64 {
        self.0
    }

    /// How far this is from `other`.
    pub fn distance(self, other: impl Into<Self>) -> f64 {
        (self - other.into()).0.abs()
    }

    pub fn abs(self) -> Self {
        if self.0 < 0.0 { -self } else { self }
    }

    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        let (low, high) = (low.into(), high.into());
        if self < low {
            low
        } else if self > high {
            high
        } else {
            self
        }
    }

    pub fn sqrt(self) -> Self {
        let guess = self.0.sqrt();
        if guess == 0.0 {
            return Self::ZERO;
        }
        exact_sum(guess, (self - exact_product(guess, guess)).0 / (2.0 * guess))
    }

    /// Taylor's series, with so many terms of each.
    fn series(self, terms: u32) -> (Self, Self) {
        let (mut sinc, mut cos, square) = (Self::ONE, Self::ONE, self * self);
        for n in (1..terms).rev().map(|n| f64::from(2 * n)) {
            sinc = 1.0 - sinc * square / (n * (n + 1.0));
            cos = 1.0 - cos * square / (n * (n - 1.0));
        }
        (sinc * self, cos)
    }

    /// Beyond 1e9 it has only the accuracy of a double.
    pub fn sin_cos(self) -> (Self, Self) {
        static TABLE: LazyLock<[(Real, Real); TABULATED]> = LazyLock::new(|| {
            std::array::from_fn(|i| (Real::PI * (2.0 * i as f64 / TABULATED as f64)).series(36))
        });
        if self.0.abs() > 1e9 {
            return (self.0.sin().into(), self.0.cos().into());
        }
        let spacing = Self::PI * (2.0 / TABULATED as f64);
        let steps = (self.0 / spacing.0).round();
        let (sin, cos) = TABLE[(steps as i64).rem_euclid(TABULATED as i64) as usize];
        let (rest_sin, rest_cos) = (self - spacing * steps).series(6);
        (sin * rest_cos + cos * rest_sin, cos * rest_cos - sin * rest_sin)
    }

    pub fn sin(self) -> Self {
        self.sin_cos().0
    }

    pub fn cos(self) -> Self {
        self.sin_cos().1
    }

    /// One step of Newton's method from the platform's answer.
    pub fn atan2(self, x: impl Into<Self>) -> Self {
        let x = x.into();
        if self.0 == 0.0 && x.0 == 0.0 {
            return Self::ZERO;
        }
        let guess = Self::from(self.0.atan2(x.0));
        let (sin, cos) = guess.sin_cos();
        guess + (self * cos - x * sin) / (x * cos + self * sin)
    }

    pub fn exp(self) -> Self {
        const HALVINGS: u32 = 10;
        let part = self / f64::from(1 << HALVINGS);
        let series = (1..14).rev().fold(Self::ONE, |sum, n| 1.0 + sum * part / f64::from(n));
        (0..HALVINGS).fold(series, |power, _| power * power)
    }

    /// One step of Newton's method from the platform's answer.
    pub fn ln(self) -> Self {
        let guess = Self::from(self.0.ln());
        guess + (self * (-guess).exp() - 1.0)
    }
}

impl From<f64> for Real {
    fn from(value: f64) -> Self {
        Self(value, 0.0)
    }
}

impl Neg for Real {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Into<Real>> Add<T> for Real {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let (high, low) = (exact_sum(self.0, other.0), exact_sum(self.1, other.1));
        let sum = exact_sum(high.0, high.1 + low.0);
        exact_sum(sum.0, sum.1 + low.1)
    }
}

impl<T: Into<Real>> Sub<T> for Real {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl<T: Into<Real>> Mul<T> for Real {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let product = exact_product(self.0, other.0);
        exact_sum(product.0, product.1 + (self.0 * other.1 + self.1 * other.0))
    }
}

impl<T: Into<Real>> Div<T> for Real {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        let guess = self.0 / other.0;
        exact_sum(guess, (self - other * guess).0 / other.0)
    }
}

macro_rules! after_a_double {
    ($($trait:ident::$method:ident),*) => {$(
        impl $trait<Real> for f64 {
            type Output = Real;
            fn $method(self, other: Real) -> Real {
                Real::from(self).$method(other)
            }
        }
    )*};
}

after_a_double!(Add::add, Sub::sub, Mul::mul, Div::div);

impl PartialEq<f64> for Real {
    fn eq(&self, other: &f64) -> bool {
        *self == Self::from(*other)
    }
}

impl PartialOrd<f64> for Real {
    fn partial_cmp(&self, other: &f64) -> Option<Ordering> {
        self.partial_cmp(&Self::from(*other))
    }
}

impl Sum for Real {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}
